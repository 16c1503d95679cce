"""The tuned loop behind `PigGame.play`, for bots that nobody is listening to.

It writes the same log as `PigGame.step` would, and the tests hold it to that. It gains its speed
by throwing the dice and writing scoring throws in line, with all that a turn shares in locals.
Every state still comes from `State`.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sized
from typing import NamedTuple

from .._rules.dice import Rng, bad_draw
from .._rules.drafts import draft_of
from .._rules.enums import HOLD, ROLL
from .._rules.errors import TurnLimitError
from .bot import to_action
from .events import Rolled
from .log import Log
from .seats import Seats

MAX_TURNS = 10_000
MAX_THROWS_IN_A_TURN = 200_000  # Twice what any target takes. Only rigged dice get this far.

_rolled = draft_of(Rolled)


class Allowance:
    """How much longer one call may go on before its game counts as endless."""

    __slots__ = ("max_turns", "moves", "turns")

    def __init__(self, max_turns: int) -> None:
        self.max_turns = self.turns = max_turns
        self.moves = MAX_THROWS_IN_A_TURN

    def spend(self, *, turn_ended: bool) -> None:
        self.turns -= turn_ended
        self.moves = MAX_THROWS_IN_A_TURN if turn_ended else self.moves - 1

    def check(self, log: Log) -> None:
        if not self.turns:
            raise TurnLimitError(
                f"no end after {self.max_turns:,} turns, at {log.state.scores}: "
                "see that the players ever hold, or raise max_turns"
            )
        if not self.moves:
            raise TurnLimitError(
                f"one turn has lasted {MAX_THROWS_IN_A_TURN:,} moves: "
                "see that the player ever holds, or that the dice ever bust"
            )


class Answer(NamedTuple):
    """What a seat answered, and at which revision it was asked."""

    seat: int
    revision: int
    action: object


def autoplay(
    log: Log, seats: Seats, rng: Rng, listeners: Sized, allowance: Allowance
) -> Answer | None:
    """Play while bots are up and the allowance lasts.

    If a policy moves the game or subscribes to it while deciding, stop and return its answer.
    """
    state, append, random = log.state, log.events.append, rng.random
    dice = state.rules.dice
    throws, bounds, total = dice.throws, dice._bounds, dice._total
    a_turn = range(MAX_THROWS_IN_A_TURN)
    while allowance.turns and not state.is_over and (ask := seats.policies[seat := state.current]):
        name, revision = log.names[seat], log.revision
        for _ in a_turn:
            if state.turn_total and not state.forced:
                action = ask(state)
                if listeners or log.revision != revision:
                    return Answer(seat, revision, action)
                if action is not ROLL and (action is HOLD or to_action(action, name) is HOLD):
                    log.hold()
                    break
            draw = random()
            try:
                if not 0.0 <= draw < 1.0:
                    raise ValueError
                throw = throws[bisect_right(bounds, draw * total)]
            except (TypeError, ValueError):
                raise bad_draw(draw) from None
            log.draws += 1
            if not throw.points:
                log.roll(throw)
                break
            event = _rolled()
            event.state = log.state = state = state._after(throw)
            event.revision = log.revision = revision = revision + 1
            event.seat = seat
            event.player = name
            event.throw = throw
            event.turn_total = state.turn_total
            event.__class__ = Rolled
            append(event)
        else:
            allowance.moves = 0
            break
        allowance.turns -= 1
        state = log.state
    return None
