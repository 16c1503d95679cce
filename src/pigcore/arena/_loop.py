"""The arena's tuned loop: whole games on plain integers, with no events.

It restates the rules for tables that nobody has left, and the tests hold it to `State`. A user's
policy still gets a real `State`. `HoldAt` and `KeepPace` get none: each comes down to one turn
total at which to hold, so their turns are a bare run of throws.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from random import Random
from typing import Any

from .._play.allowance import MAX_THROWS_IN_A_TURN, turn_limit
from .._play.bot import to_action
from .._play.policies import END_RACE, pace
from .._rules.dice import Dice, Throw
from .._rules.drafts import draft_of
from .._rules.enums import FORCE, HOLD, ROLL, WIPE, Ending, Ties
from .._rules.errors import TurnLimitError
from .._rules.rules import Rules
from .._rules.state import State

KEEP_PACE = 0

Mind = int | Callable[[State], object]
"""How a seat decides: a `HoldAt` threshold, `KEEP_PACE`, or a policy to ask."""

Winners = tuple[int, ...] | None
"""The seats that won, or None for a game that reached the turn limit."""

_BUST, _WIPE = 0, -1
_NOBODY: frozenset[int] = frozenset()
_state = draft_of(State)


class _ForcedGains:
    """Stands in for the list of gains, and adds the throws that a throw forces to its own."""

    def __init__(self, dice: Dice, rng: Random) -> None:
        self._dice, self._rng = dice, rng

    def __getitem__(self, place: int) -> int:
        throw, forced = self._dice.throws[place], 0
        for _ in range(MAX_THROWS_IN_A_TURN):
            if throw.effect is not FORCE:
                return forced + throw.points if throw.points else _gain(throw)
            throw, forced = self._dice.draw(self._rng), forced + throw.points
        raise TurnLimitError("one throw forces another without end: see that the dice ever bust")


def _gain(throw: Throw) -> int:
    return throw.points or (_WIPE if throw.effect is WIPE else _BUST)


@lru_cache(maxsize=8)
def _order(players: int, turns: int) -> bytes:
    """Return the mover of each turn, up to the limit."""
    return bytes(range(players)) * -(-turns // players)


def _seats_on(top: int, scores: list[int]) -> tuple[int, ...]:
    return tuple([seat for seat, score in enumerate(scores) if score == top])


def game_loop(
    rules: Rules,
    minds: Sequence[Any],
    rng: Random,
    go_on: Callable[[int, State, BaseException], Winners],
) -> Callable[[int], Winners]:
    """Return a function that seeds `rng` and plays a game, which seat 0 opens.

    If a policy fails, `go_on` gets the seed, the position and the error, and finishes the game.
    """
    throws = rules.dice.throws
    table: list[int] | _ForcedGains = [*map(_gain, throws)]
    if any(throw.effect is FORCE for throw in throws):
        table = _ForcedGains(rules.dice, rng)
    hottest = table, rules.dice._place, rng.random, rules.dice._total, rules.target
    ends_at_once = rules.ending is Ending.FIRST_TO_TARGET
    first_moves = rules.ending is Ending.ONE_MORE_TURN
    plays_on = rules.ties is Ties.PLAY_ON
    order = _order(len(minds), turn_limit(rules, len(minds)))
    opening, thresholds = [0] * len(minds), [mind if type(mind) is int else 0 for mind in minds]
    reseed = super(Random, rng).seed  # `Random.seed` only wraps this.

    def play(seed: int) -> Winners:
        reseed(seed)
        gains, place, random, total, target = hottest  # Locals are the quickest to read.
        scores, first, is_final = opening.copy(), 0, False
        for seat in order:
            score = scores[seat]
            needed = target - score
            limit = thresholds[seat]
            turn_total = 0
            if is_final:
                top = max(scores)
                if seat == first and scores.count(top) == 1:
                    return (scores.index(top),)
                if seat == first and not plays_on:
                    return _seats_on(top, scores)
                if score == top:
                    top = max(scores[:seat] + scores[seat + 1 :])
                needed = max(needed, top + 1 - score)

            if limit or type(mind := minds[seat]) is int:
                if not limit:
                    theirs = max(scores[:seat] + scores[seat + 1 :])
                    racing = score >= target - END_RACE or theirs >= target - END_RACE
                    limit = needed if racing else pace(score, theirs)
                if needed < limit or is_final:
                    limit = needed
                while (gain := gains[place(random() * total)]) > 0:
                    if (turn_total := turn_total + gain) >= limit:
                        break
            else:
                frozen_scores, overtime = tuple(scores), 0
                while (gain := gains[place(random() * total)]) > 0:
                    state = _state()
                    state.scores = frozen_scores
                    state.current = seat
                    state.turn_total = turn_total = turn_total + gain
                    state.first = first
                    state.forced = state.is_over = False
                    state.resigned = _NOBODY
                    state.rules = rules
                    if turn_total < needed:
                        state.needed = needed - turn_total
                    elif (overtime := overtime + 1) < MAX_THROWS_IN_A_TURN:
                        state.needed = 0
                    else:
                        return None
                    state.is_final_round = is_final
                    state.__class__ = State
                    try:
                        answer = mind(state)
                        if answer is not ROLL and (answer is HOLD or to_action(answer) is HOLD):
                            break
                    except BaseException as error:
                        return go_on(seed, state, error)

            if not gain:
                continue
            if gain == _WIPE:
                scores[seat] = 0
                is_final = max(scores) >= target
            else:
                scores[seat] = score = score + turn_total
                if score >= target and not is_final:
                    if ends_at_once:
                        return (seat,)
                    is_final, first = True, seat if first_moves else first
        return None

    return play
