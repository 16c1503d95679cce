"""Opponents for a family."""

from collections.abc import Mapping
from functools import lru_cache
from types import MappingProxyType

import attrs

from .._game.policies import HoldAt
from .._game.protocols import Policy
from .._rules.enums import Action
from .._rules.rules import Rules
from .._rules.state import State
from ._expert import Expert
from ._races import break_even


@attrs.frozen(repr=False)
class _Cautious:
    """Holds too early, but banks a win and plays a final round out, as `HoldAt` does."""

    name: str
    daring: float
    """The turn total that it holds at, as a part of the dice's break-even total."""
    least_total: int
    """Keeps the levels apart where the dice give so few points that all parts round to 1."""

    def __call__(self, state: State, /) -> Action:
        return _fitted(self.daring, self.least_total, state.rules)(state)

    def __repr__(self) -> str:
        return f"LEVELS[{self.name!r}]"


@lru_cache(maxsize=64)
def _fitted(daring: float, least_total: int, rules: Rules) -> HoldAt:
    return HoldAt(max(least_total, round(daring * break_even(rules))))


LEVELS: Mapping[str, Policy] = MappingProxyType(
    {
        "easy": _Cautious("easy", daring=0.35, least_total=1),
        "medium": _Cautious("medium", daring=0.75, least_total=2),
        "hard": Expert(instant=True),
    }
)
"""Three opponents for a family, each of which answers at once under any rules."""
