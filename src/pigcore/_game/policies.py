"""Simple policies: baselines to play against, and to beat."""

from __future__ import annotations

from collections.abc import Callable
from random import Random, SystemRandom
from typing import Any, SupportsIndex

import attrs

from .._rules import checks
from .._rules.checks import show
from .._rules.enums import HOLD, ROLL, Action
from .._rules.errors import PolicyError, SetupError
from .._rules.state import State
from .streams import HoldsByChance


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
        if (state.turn_total < self.threshold or state.is_final_round) and state.needed:
            return ROLL
        return HOLD if state.can_hold else ROLL


END_RACE = 29


def pace(mine: Any, theirs: Any) -> Any:
    """Return the turn total at which `KeepPace` holds before the race: for numbers or arrays."""
    return 21 + (theirs - mine + 4) // 8


@attrs.frozen
class KeepPace:
    """Neller and Presser's "keep pace and end race" (2010), played against the best opponent.

    If either score is within 29 of the target, or in a final round, it rolls until a hold reaches
    the target and leads alone. Otherwise it holds at 21 + (theirs - mine) / 8, halves rounded up,
    or as soon as that banks the target.
    """

    def __call__(self, state: State, /) -> Action:
        if not state.can_hold:
            return ROLL
        if not state.needed:
            return HOLD
        mine, theirs = state.score, max(state.opponent_scores)
        if max(mine, theirs) >= state.rules.target - END_RACE:
            return ROLL
        return HOLD if state.turn_total >= pace(mine, theirs) else ROLL


@attrs.frozen(init=False)
class RandomPolicy(HoldsByChance):
    """Hold with probability ``hold_chance`` wherever holding is legal.

    In a game or a tournament it draws from its seat's stream, so a seed repeats its choices.
    Called directly, it draws from the operating system.
    """

    hold_chance: float
    _stream: Random | None = attrs.field(init=False, default=None, eq=False, repr=False)

    def __init__(self, hold_chance: float = 0.5) -> None:
        if not is_chance(hold_chance):
            raise SetupError(f"hold_chance must be a number from 0 to 1, not {show(hold_chance)}")
        self.__attrs_init__(float(hold_chance))

    def chance_to_hold(self, state: State, /) -> float:
        """Return the chance that it holds here."""
        return self.hold_chance if state.can_hold else 0.0

    def __call__(self, state: State, /) -> Action:
        return _choose(self, self._stream, state)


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
            raise SetupError(f"MixedPolicy takes a function of the state, not {show(function)}")
        self.__attrs_init__(function)

    def chance_to_hold(self, state: State, /) -> float:
        """Return the chance that it holds here. The function is asked only where that is legal."""
        chance = self.function(state) if state.can_hold else 0.0
        if not is_chance(chance):
            raise PolicyError(
                f"the function of a MixedPolicy answered {show(chance)} at {state}: "
                "answer the chance to hold, as a number from 0 to 1"
            )
        return float(chance)

    def __call__(self, state: State, /) -> Action:
        return _choose(self, self._stream, state)


def _choose(policy: RandomPolicy | MixedPolicy, stream: Random | None, state: State) -> Action:
    if not state.can_hold:
        return ROLL
    return HOLD if (stream or SystemRandom()).random() < policy.chance_to_hold(state) else ROLL


def is_chance(value: Any) -> bool:
    """Whether this is a number from 0 to 1, of Python's or NumPy's. A bool is none."""
    is_number = hasattr(value, "as_integer_ratio") or checks.as_integer(value) is not None
    return is_number and not isinstance(value, bool) and 0 <= value <= 1
