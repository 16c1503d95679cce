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
_ROLL_AS_TEXT, _HOLD_AS_TEXT = "roll", "hold"  # Literals are shared. Other text takes longer.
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


def _best_rival(scores: list[int], seat: int) -> int:
    return scores[1 - seat] if len(scores) == 2 else max(scores[:seat] + scores[seat + 1 :])


def _winners(scores: list[int], plays_on: bool) -> tuple[int, ...]:
    """Return who has won after a final round: nobody, if a tie is played on."""
    if scores.count(top := max(scores)) == 1:
        return (scores.index(top),)
    return () if plays_on else tuple([seat for seat, score in enumerate(scores) if score == top])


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
    zeros = [0] * len(minds)
    # Until the end is near, a HoldAt's limit is its threshold. A limit of 0 has to be worked out.
    thresholds = [mind if type(mind) is int and mind < rules.target else 0 for mind in minds]
    reseed = super(Random, rng).seed  # `Random.seed` only wraps this.

    def play(seed: int) -> Winners:
        reseed(seed)
        gains, place, random, total, target = hottest  # Locals are the quickest to read.
        scores, limits, first, is_final = zeros.copy(), thresholds.copy(), 0, False
        for seat in order:
            turn_total = 0
            if not (limit := limits[seat]):
                mind, needed = minds[seat], target - scores[seat]
                if is_final:
                    if seat == first and (winners := _winners(scores, plays_on)):
                        return winners
                    needed = max(needed, _best_rival(scores, seat) + 1 - scores[seat])
                if type(mind) is int:
                    if mind == KEEP_PACE:
                        mine, theirs = scores[seat], _best_rival(scores, seat)
                        racing = mine >= target - END_RACE or theirs >= target - END_RACE
                        mind = needed if racing else pace(mine, theirs)
                    if (limit := needed if needed < mind or is_final else mind) < 1:
                        limit = 1

            if limit:
                while (gain := gains[place(random() * total)]) > 0:
                    if (turn_total := turn_total + gain) >= limit:
                        break
            else:
                frozen_scores = tuple(scores)
                overtime = 0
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
                        if answer is ROLL or answer is _ROLL_AS_TEXT:
                            continue
                        if answer is HOLD or answer is _HOLD_AS_TEXT or to_action(answer) is HOLD:
                            break
                    except BaseException as error:
                        return go_on(seed, state, error)

            if not gain:
                continue
            scores[seat] = score = 0 if gain == _WIPE else scores[seat] + turn_total
            if is_final:
                is_final = max(scores) >= target
            elif score + limit >= target:
                limits[seat] = 0
                if score >= target:
                    if ends_at_once:
                        return (seat,)
                    is_final, first, limits = True, seat if first_moves else first, zeros
        return None

    return play
