"""Simple policies: baselines to play against, and to beat."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from random import Random, SystemRandom
from typing import Any

import attrs

from .._rules import checks
from .._rules.enums import HOLD, ROLL, Action
from .._rules.errors import SetupError
from .._rules.state import State


@attrs.frozen(init=False)
class HoldAt:
    """Hold at a turn total of ``threshold``, or as soon as that banks the target.

    In a final round it holds only once that leads alone.

    >>> HoldAt(20)(State((0, 0), turn_total=21))
    Action.HOLD
    """

    threshold: int

    def __init__(self, threshold: int = 20) -> None:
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
class RandomPolicy:
    """Hold with probability ``hold_chance`` wherever holding is legal.

    In a game or a tournament it draws from its seat's stream, so a seed repeats its choices.
    Called directly, it draws from the operating system.
    """

    hold_chance: float

    def __init__(self, hold_chance: float = 0.5) -> None:
        is_number = isinstance(hold_chance, float) or checks.as_integer(hold_chance) is not None
        if not is_number or not 0 <= hold_chance <= 1:
            given = checks.show(hold_chance)
            raise SetupError(f"hold_chance must be a number from 0 to 1, not {given}")
        self.__attrs_init__(float(hold_chance))

    def __call__(self, state: State, /) -> Action:
        return self._choose(SystemRandom(), state)

    def _choose(self, stream: Random, state: State) -> Action:
        return HOLD if state.can_hold and stream.random() < self.hold_chance else ROLL

    def _drawing_from(self, stream: Random) -> Callable[[State], Action]:
        """Return this policy for one seat. The value itself stays free to sit at any number."""
        return partial(self._choose, stream)
