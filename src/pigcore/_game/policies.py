"""Simple policies: baselines to play against, and to beat."""

from collections.abc import Callable
from random import Random
from typing import Any, SupportsIndex

import attrs

from .._rules import checks
from .._rules.checks import show
from .._rules.enums import HOLD, ROLL, Action
from .._rules.errors import PolicyError, SetupError
from .._rules.state import State
from .bot import HoldsByChance

END_RACE = 29
"""How near the target either score must be for `KeepPace` to race."""


@attrs.frozen(init=False)
class HoldAt:
    """Hold at a turn total of ``threshold``, or as soon as that banks the target.

    In a final round it holds only once that leads alone.

    >>> HoldAt(20)(State((0, 0), turn_total=21))
    Action.HOLD
    """

    threshold: int

    def __init__(self, threshold: SupportsIndex = 20) -> None:
        self.__attrs_init__(checks.whole("threshold", threshold, 1))

    def __call__(self, state: State, /) -> Action:
        wants_more = state.turn_total < self.threshold or state.is_final_round
        if wants_more and state.needed:
            return ROLL
        return HOLD if state.can_hold else ROLL


def pace(mine: Any, theirs: Any, spread: int = 8) -> Any:
    """Return where `KeepPace` holds before the race. The scores may be arrays."""
    return 21 + (theirs - mine + spread // 2) // spread


@attrs.frozen
class KeepPace:
    """Neller and Presser's "keep pace and end race" (2010), against the best opponent.

    If either score is within 29 of the target, or in a final round, it rolls until a
    hold reaches the target and leads alone. Otherwise it holds at 21 + (theirs - mine)
    / 8, halves rounded up, or as soon as that banks the target. Alone, it plays as if
    level with an opponent.

    With rounds there is no race, and the gap is divided by the rounds left plus 3. In
    the last round it holds only once that leads alone, and at once if nobody follows.
    """

    def __call__(self, state: State, /) -> Action:
        if not state.can_hold:
            return ROLL
        mine, rivals = state.score, state.opponent_scores
        theirs = max(rivals) if rivals else mine
        if state.rounds_left:
            if state.is_final_round and (state.needed or not state.seats_to_follow):
                return ROLL if state.needed else HOLD
            enough = pace(mine, theirs, state.rounds_left + 3)
            return HOLD if state.turn_total >= enough else ROLL
        if not state.needed:
            return HOLD
        if max(mine, theirs) >= state.rules.target - END_RACE:
            return ROLL
        return HOLD if state.turn_total >= pace(mine, theirs) else ROLL


@attrs.frozen(init=False)
class RandomPolicy(HoldsByChance):
    """Hold with probability ``hold_chance`` wherever holding is legal.

    In a game or a tournament it draws from its seat's stream, so a seed repeats its
    choices. Called directly, it draws from the operating system.
    """

    hold_chance: float
    _stream: Random | None = attrs.field(init=False, default=None, eq=False, repr=False)

    def __init__(self, hold_chance: float = 0.5) -> None:
        if not _is_chance(hold_chance):
            raise SetupError(
                f"hold_chance must be a number from 0 to 1, not {show(hold_chance)}"
            )
        self.__attrs_init__(float(hold_chance))

    def chance_to_hold(self, state: State, /) -> float:
        """Return the chance that it holds here."""
        return self.hold_chance if state.can_hold else 0.0


@attrs.frozen(init=False)
class MixedPolicy(HoldsByChance):
    """Hold with the chance that ``function`` gives for the state.

    It draws as :class:`RandomPolicy` does. If the function is pure, analysis is exact.

    >>> MixedPolicy(lambda state: min(1, state.turn_total / 40)).chance_to_hold(
    ...     State((0, 0), turn_total=10)
    ... )
    0.25
    """

    function: Callable[[State], float]
    _stream: Random | None = attrs.field(init=False, default=None, eq=False, repr=False)

    def __init__(self, function: Callable[[State], float]) -> None:
        if isinstance(function, type) or not callable(function):
            raise SetupError(
                f"MixedPolicy takes a function of the state, not {show(function)}"
            )
        self.__attrs_init__(function)

    def chance_to_hold(self, state: State, /) -> float:
        """Return the chance that it holds here, which is 0 where that is illegal."""
        chance = self.function(state) if state.can_hold else 0.0
        if not _is_chance(chance):
            raise PolicyError(
                f"the function of a MixedPolicy answered {show(chance)} at {state}: "
                "answer the chance to hold, as a number from 0 to 1"
            )
        return float(chance)


def _is_chance(value: Any) -> bool:
    """Whether this is a number from 0 to 1, of Python's or NumPy's. A bool is none."""
    is_number = (
        hasattr(value, "as_integer_ratio") or checks.as_integer(value) is not None
    )
    return is_number and not isinstance(value, bool) and 0 <= value <= 1
