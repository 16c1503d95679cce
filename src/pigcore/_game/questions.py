"""Asking a policy about many turns at once, so that it may be in another process.

Whoever asks says where they expect the policy to hold. It is asked until it does
otherwise, since the positions that follow may then no longer arise.
"""

from collections.abc import Callable, MutableSequence, Sequence
from numbers import Real
from typing import Any

from .._rules.checks import show
from .._rules.dice import Throw
from .._rules.enums import HOLD, ROLL
from .._rules.errors import PolicyError
from .._rules.state import State, with_points
from .bot import to_action

Step = tuple[int, Throw | None, bool]
"""A turn total, the last throw, and whether the policy is expected to surely hold."""

Question = tuple[State, Sequence[Step]]
"""A position in a turn, and later positions of it in which the mover may hold."""

Reply = tuple[float, ...]
"""The chance to hold at each step, up to and including the first unexpected one."""

AskTurns = Callable[[Sequence[Question]], list[Reply]]

_CHANCES = {ROLL: 0.0, HOLD: 1.0}


def ask_turns(
    ask: Callable[[State], Any],
    to_chance: Callable[[Any, State], float],
    questions: Sequence[Question],
    place: MutableSequence[int],
) -> list[Reply]:
    """Ask about each turn, until an answer is not the expected one.

    `to_chance` checks an answer, and returns it as a chance to hold. While the policy
    decides, `place` has the numbers of the question and of the step.
    """
    replies = []
    for number, (start, steps) in enumerate(questions):
        place[0] = number
        chances: list[float] = []
        for total, last_throw, holds in steps:
            place[1] = len(chances)
            state = with_points(start, total - start.turn_total, False, last_throw)
            chance = to_chance(ask(state), state)
            chances.append(chance)
            if (chance == 1.0) != holds:
                break
        replies.append(tuple(chances))
    return replies


def action_as_chance(name: str, answer: Any, state: State) -> float:
    """Return 1 if the policy of this name answered that it holds, and 0 if it rolls."""
    try:
        return _CHANCES[answer]
    except (KeyError, TypeError):
        return _CHANCES[to_action(answer, name)]


def stated_chance(name: str, answer: Any, state: State) -> float:
    """Check what the `chance_to_hold` of the policy of this name answered."""
    if not isinstance(answer, (float, Real)) or not 0 <= float(answer) <= 1:
        raise PolicyError(
            f"{name} gives {show(answer)} as its chance to hold at {state}: "
            "give a number from 0 to 1"
        )
    return float(answer)
