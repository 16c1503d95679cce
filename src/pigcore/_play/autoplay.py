"""The tuned loop behind `PigGame.play`, for bots that nobody is listening to.

It writes the same log as `PigGame.step` would, and the tests hold it to that. It gains its speed
by keeping all that a turn shares in locals, and by building the common states and events in line,
as drafts. How a turn ends, and with it the game, is still left to `State`.
"""

from __future__ import annotations

from collections.abc import Sized
from typing import NamedTuple

from .._rules.dice import Rng, bad_draw
from .._rules.drafts import draft_of
from .._rules.enums import FORCE, HOLD, ROLL, WIPE
from .._rules.state import State
from .allowance import MAX_THROWS_IN_A_TURN, Allowance
from .bot import to_action
from .events import Rolled, TurnEnd, TurnEnded, TurnStarted
from .log import Log
from .seats import Seats

_A_TURN = range(MAX_THROWS_IN_A_TURN)
_HELD, _BUSTED, _WIPED = TurnEnd.HELD, TurnEnd.BUSTED, TurnEnd.WIPED
_state, _rolled, _turn_ended, _turn_started = map(draft_of, (State, Rolled, TurnEnded, TurnStarted))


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
    state, events, names, revision = log.state, log.events, log.names, log.revision
    rules, resigned, starter, random = state.rules, state.resigned, log.opening.first, rng.random
    throws, place, total = rules.dice.throws, rules.dice._place, rules.dice._total
    while allowance.turns and not state.is_over and (ask := seats.policies[seat := state.current]):
        name, scores, first = names[seat], state.scores, state.first
        turn_total, forced, is_final_round = state.turn_total, state.forced, state.is_final_round
        goal = turn_total + state.needed
        for _ in _A_TURN:
            if turn_total and not forced:
                action = ask(state)
                if listeners or log.revision != revision:
                    return Answer(seat, revision, action)
                if action is not ROLL and (action is HOLD or to_action(action, name) is HOLD):
                    log.state = state = state.hold()
                    log.revision = revision = revision + 1
                    reason, banked, lost = _HELD, turn_total, 0
                    break

            draw = random()
            try:
                if not 0.0 <= draw < 1.0:
                    raise ValueError
                throw = throws[place(draw * total)]
            except (TypeError, ValueError):
                raise bad_draw(draw) from None
            log.draws += 1

            if points := throw.points:
                state = _state()
                state.scores = scores
                state.current = seat
                state.turn_total = turn_total = turn_total + points
                state.first = first
                state.forced = forced = throw.effect is FORCE
                state.resigned = resigned
                state.rules = rules
                state.needed = goal - turn_total if goal > turn_total else 0
                state.is_final_round = is_final_round
                state.is_over = False
                state.__class__ = State
            else:
                state = state._end_turn(0 if throw.effect is WIPE else scores[seat], first)
            event = _rolled()
            event.state = log.state = state
            event.revision = log.revision = revision = revision + 1
            event.seat = seat
            event.player = name
            event.throw = throw
            event.turn_total = state.turn_total
            event.__class__ = Rolled
            events.append(event)
            if not points:
                reason = _WIPED if throw.effect is WIPE else _BUSTED
                banked, lost = 0, turn_total + scores[seat] - state.scores[seat]
                break
        else:
            allowance.moves = 0
            break

        allowance.turns -= 1
        event = _turn_ended()
        event.state = state
        event.revision = revision
        event.seat = seat
        event.player = name
        event.reason = reason
        event.banked = banked
        event.lost = lost
        event.__class__ = TurnEnded
        events.append(event)
        if state.is_final_round or state.is_over or resigned:
            log.pass_on(seat, is_final_round)
            continue
        if state.current == starter:
            log.round += 1
        event = _turn_started()
        event.state = state
        event.revision = revision
        event.seat = state.current
        event.player = names[state.current]
        event.round = log.round
        event.__class__ = TurnStarted
        events.append(event)
    return None
