"""Opponents for a family."""

from collections.abc import Mapping
from functools import lru_cache
from types import MappingProxyType

import attrs

from .._game.policies import HoldAt
from .._game.protocols import Policy
from .._judging.races import break_even
from .._rules.enums import HOLD, ROLL, Action
from .._rules.rules import Rules
from .._rules.state import State
from ._expert import Expert

_HARD = Expert(instant=True)

# How far `gentle` lets itself fall behind for each opponent after the first, as a part
# of the dice's break-even total. Several of them would otherwise crowd a child out.
_MARGIN_PER_OPPONENT = 1 / 8

_break_even = lru_cache(maxsize=64)(break_even)


@attrs.frozen(repr=False)
class _Gentle:
    """Plays its best while it is behind, and otherwise holds as soon as it may."""

    def __call__(self, state: State, /) -> Action:
        if not state.can_hold:
            return ROLL
        would_not_lead = state.is_final_round and state.needed > 0
        return _HARD(state) if would_not_lead or _is_behind(state) else HOLD

    def __repr__(self) -> str:
        return "LEVELS['gentle']"


def _is_behind(state: State) -> bool:
    rivals = state.opponent_scores
    margin = (len(rivals) - 1) * _MARGIN_PER_OPPONENT * _break_even(state.rules)
    return bool(rivals) and max(rivals) - state.score - state.turn_total >= margin


@attrs.frozen(repr=False)
class _Cautious:
    """Holds too early, but banks a win and plays a final round out, like `HoldAt`."""

    name: str
    daring: float
    """The turn total that it holds at, as a part of the dice's break-even total."""
    least_total: int
    """Keeps the levels apart, where the dice give so few points that all round to 1."""

    def __call__(self, state: State, /) -> Action:
        return _fitted(self.daring, self.least_total, state.rules)(state)

    def __repr__(self) -> str:
        return f"LEVELS[{self.name!r}]"


@lru_cache(maxsize=64)
def _fitted(daring: float, least_total: int, rules: Rules) -> HoldAt:
    return HoldAt(max(least_total, round(daring * break_even(rules))))


LEVELS: Mapping[str, Policy] = MappingProxyType(
    {
        "gentle": _Gentle(),
        "easy": _Cautious("easy", daring=0.35, least_total=1),
        "medium": _Cautious("medium", daring=0.75, least_total=2),
        "hard": _HARD,
    }
)
"""Four opponents for a family, each of which answers at once under any rules."""
