"""The arena's tuned loop: whole games on plain integers, with no events.

It restates the rules for tables that nobody has left, and the tests hold it to `State`. A user's
policy still gets a real `State`. `HoldAt` and `KeepPace` get none: each comes down to one turn
total at which to hold, so their turns are a bare run of throws.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import partial
from math import floor
from typing import Any

from .._play.allowance import MAX_THROWS_IN_A_TURN, turn_limit
from .._play.bot import to_action
from .._play.policies import END_RACE, pace
from .._rules.drafts import draft_of
from .._rules.enums import FORCE, HOLD, ROLL, WIPE, Ending, Ties
from .._rules.rules import Rules
from .._rules.state import State

KEEP_PACE = 0

Mind = int | Callable[[State], object]
"""How a seat decides: a `HoldAt` threshold, `KEEP_PACE`, or a policy to ask."""

_BUST, _WIPE = 0, -1
_NOBODY: frozenset[int] = frozenset()
_A_TURN = range(MAX_THROWS_IN_A_TURN)
_state = draft_of(State)


class Stumble(Exception):
    """A policy raised, or gave no action. The cause says what went wrong."""

    def __init__(self, state: State) -> None:
        self.state = state


def can_play_by_threshold(rules: Rules) -> bool:
    return all(throw.effect is not FORCE for throw in rules.dice.throws)


def game_loop(
    rules: Rules, players: int, random: Callable[[], float]
) -> Callable[[Sequence[Mind]], tuple[int, ...]]:
    """Return a function that plays a game, which seat 0 opens, and gives the winners' seats.

    Nobody wins a game that reaches the turn limit.
    """
    throws, total, target = rules.dice.throws, rules.dice._total, rules.target
    gains = [throw.points or (_WIPE if throw.effect is WIPE else _BUST) for throw in throws]
    forces = [throw.effect is FORCE for throw in throws]
    place: Callable[[float], int] = floor
    if total != len(throws):
        place = partial(bisect_right, rules.dice._bounds)
    ends_at_once = rules.ending is Ending.FIRST_TO_TARGET
    first_moves = rules.ending is Ending.ONE_MORE_TURN
    plays_on = rules.ties is Ties.PLAY_ON
    after, turns = [*range(1, players), 0], range(turn_limit(rules, players))

    def play(minds: Sequence[Any]) -> tuple[int, ...]:
        scores, seat, first, is_final = [0] * players, 0, 0, False
        for _ in turns:
            mind, score = minds[seat], scores[seat]
            needed = target - score
            if is_final:
                needed = max(needed, max(scores[:seat] + scores[seat + 1 :]) + 1 - score)
            turn_total = 0

            if type(mind) is int:
                if mind == KEEP_PACE:
                    theirs = max(scores[:seat] + scores[seat + 1 :])
                    racing = score >= target - END_RACE or theirs >= target - END_RACE
                    mind = needed if racing else pace(score, theirs)
                if is_final or needed < mind:
                    mind = needed
                while (gain := gains[place(random() * total)]) > 0:
                    turn_total += gain
                    if turn_total >= mind:
                        break
            else:
                frozen_scores = tuple(scores)
                for _ in _A_TURN:
                    if (gain := gains[(throw := place(random() * total))]) <= 0:
                        break
                    turn_total += gain
                    if forces[throw]:
                        continue
                    state = _state()
                    state.scores = frozen_scores
                    state.current = seat
                    state.turn_total = turn_total
                    state.first = first
                    state.forced = state.is_over = False
                    state.resigned = _NOBODY
                    state.rules = rules
                    state.needed = needed - turn_total if needed > turn_total else 0
                    state.is_final_round = is_final
                    state.__class__ = State
                    try:
                        answer = mind(state)
                        if answer is not ROLL and (answer is HOLD or to_action(answer) is HOLD):
                            break
                    except BaseException as error:
                        raise Stumble(state) from error
                else:
                    return ()

            if gain > 0:
                scores[seat] = score = score + turn_total
                if score >= target and not is_final:
                    if ends_at_once:
                        return (seat,)
                    is_final, first = True, seat if first_moves else first
            elif gain == _WIPE:
                scores[seat] = 0
                is_final = max(scores) >= target
            seat = after[seat]
            if is_final and seat == first:
                top = max(scores)
                if scores.count(top) == 1:
                    return (scores.index(top),)
                if not plays_on:
                    return tuple([seat for seat in range(players) if scores[seat] == top])
        return ()

    return play
