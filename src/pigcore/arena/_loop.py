"""Whole games with no events: a plain loop on `State`, and a tuned one on integers.

The tuned loop restates the rules for tables that nobody has left. It runs only under rules that
`is_plain` accepts, and the tests hold it to `State`. A user's policy still gets a real `State`.
`HoldAt` and `KeepPace` get none: each comes down to one turn total at which to hold, so their turns
are a bare run of throws.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import cycle, islice
from random import Random
from typing import Any

from .._game.bot import to_action
from .._game.log import MAX_THROWS_IN_A_TURN, turn_limit
from .._game.policies import END_RACE, HoldAt, KeepPace, pace
from .._rules.dice import Dice, Sampler, Throw
from .._rules.enums import FORCE, HOLD, ROLL, WIPE, Ending, Ties
from .._rules.errors import TurnLimitError
from .._rules.rules import Rules
from .._rules.state import State, after_throw, draft_of, opening

Decider = HoldAt | KeepPace | Callable[[State], object]
"""Who decides for a seat: a policy that the tuned loop knows, or any other, which it must ask."""

Winners = tuple[int, ...] | None
"""The seats that won, or None for a game that reached the turn limit, or would have."""

OnFailure = Callable[[int, State, BaseException], Winners]
"""Finishes a game in which a policy failed, given its seed, the position and the error."""

IsStuck = Callable[[tuple[int, ...]], bool]
"""Says whether these scores will never change, once many turns in a row have left them alone."""

_IDLE_TURNS = 40
_BUST, _WIPE = 0, -1
_ROLL_AS_TEXT, _HOLD_AS_TEXT = (
    "roll",
    "hold",
)  # Python shares literals, so `is` mostly finds them.
_NOBODY: frozenset[int] = frozenset()
_draft = draft_of(State)


class DiceByTurn(Random):
    """Dice whose throws in a turn do not depend on how many were made in the turns before."""

    def next_turn(self) -> Callable[[], float]:
        draw = super().random
        self.random = _numbers(draw(), [draw() for _ in range(12)]).__next__  # type: ignore[method-assign]
        return self.random


def _numbers(seed: float, first: list[float]) -> Iterator[float]:
    yield from first  # Seeding takes as long as several turns, and few turns need more than these.
    yield from iter(Random(int(seed * 2**53)).random, None)


def state_loop(
    rules: Rules,
    deciders: Sequence[Decider],
    rng: Random,
    on_failure: OnFailure,
    is_stuck: IsStuck,
) -> Callable[[int], Winners]:
    """Return a function that seeds `rng` and plays a game, which seat 0 opens.

    Between games, the caller may swap a decider that must be asked for another such.
    """
    start, turns = opening(len(deciders), 0, rules), turn_limit(rules, len(deciders))

    def play(seed: int) -> Winners:
        rng.seed(seed)
        state, idle = start, 0
        for _ in range(turns):
            seat, scores = state.current, state.scores
            if isinstance(rng, DiceByTurn):
                rng.next_turn()
            for _ in range(MAX_THROWS_IN_A_TURN):
                try:
                    holds = state.can_hold and to_action(deciders[seat](state)) is HOLD
                except BaseException as error:
                    return on_failure(seed, state, error)
                state = (
                    state.hold() if holds else after_throw(state, rules.dice.draw(rng))
                )
                if state.is_over:
                    return state.winners
                if state.current != seat:
                    break
            else:
                break
            idle = idle + 1 if state.scores == scores else 0
            if idle == _IDLE_TURNS and is_stuck(scores):
                break
        return None

    return play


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
        raise TurnLimitError(
            "one throw forces another without end: see that the dice ever bust"
        )


def _gain(throw: Throw) -> int:
    return throw.points or (_WIPE if throw.effect is WIPE else _BUST)


def _best_rival(scores: list[int], seat: int) -> int:
    return (
        scores[1 - seat]
        if len(scores) == 2
        else max(scores[:seat] + scores[seat + 1 :])
    )


def _winners(scores: list[int], plays_on: bool) -> tuple[int, ...]:
    """Return who has won after a final round: nobody, if a tie is played on."""
    if scores.count(top := max(scores)) == 1:
        return (scores.index(top),)
    return (
        ()
        if plays_on
        else tuple([seat for seat, score in enumerate(scores) if score == top])
    )


def integer_loop(
    rules: Rules,
    deciders: Sequence[Any],
    rng: Random,
    on_failure: OnFailure,
    is_stuck: IsStuck,
) -> Callable[[int], Winners]:
    throws = rules.dice.throws
    table: list[int] | _ForcedGains = [*map(_gain, throws)]
    if any(throw.effect is FORCE for throw in throws):
        table = _ForcedGains(rules.dice, rng)
    sampler = Sampler(rules.dice)
    constants = table, sampler.place, rng.random, sampler.total, rules.target
    ends_at_once = rules.ending is Ending.FIRST_TO_TARGET
    first_moves = rules.ending is Ending.ONE_MORE_TURN
    plays_on = rules.ties is Ties.PLAY_ON
    seats, turns = range(len(deciders)), turn_limit(rules, len(deciders))
    zeros = [0] * len(deciders)
    # A seat's limit is the turn total at which it holds, or None if that is not known in advance.
    # A HoldAt's is its threshold, until the end is near.
    unknown: list[int | None] = [None] * len(deciders)
    thresholds = [
        decider.threshold
        if type(decider) is HoldAt and decider.threshold < rules.target
        else None
        for decider in deciders
    ]
    reseed = super(Random, rng).seed  # `Random.seed` only wraps this.
    next_turn = rng.next_turn if isinstance(rng, DiceByTurn) else None

    def play(seed: int) -> Winners:
        reseed(seed)
        gains, place, random, total, target = (
            constants  # Locals are the quickest to read.
        )
        scores, limits, first, is_final = zeros.copy(), thresholds.copy(), 0, False
        idle = 0
        for seat in islice(cycle(seats), turns):
            turn_total = 0
            if next_turn:
                random = next_turn()
            if (limit := limits[seat]) is None:
                decider, needed = deciders[seat], target - scores[seat]
                if is_final:
                    if seat == first and (winners := _winners(scores, plays_on)):
                        return winners
                    needed = max(needed, _best_rival(scores, seat) + 1 - scores[seat])
                if (kind := type(decider)) is HoldAt:
                    limit = decider.threshold
                elif kind is KeepPace:
                    mine, theirs = scores[seat], _best_rival(scores, seat)
                    racing = mine >= target - END_RACE or theirs >= target - END_RACE
                    limit = needed if racing else pace(mine, theirs)
                if limit is not None and (is_final or needed < limit):
                    limit = needed

            if limit is not None:
                while (gain := gains[place(random() * total)]) > 0:
                    if (turn_total := turn_total + gain) >= limit:
                        break
            else:
                banked, spare_throws = tuple(scores), 0
                while (gain := gains[place(random() * total)]) > 0:
                    if (turn_total := turn_total + gain) < needed:
                        left = needed - turn_total
                    elif (spare_throws := spare_throws + 1) < MAX_THROWS_IN_A_TURN:
                        left = 0
                    else:
                        return None
                    state = (
                        _draft()
                    )  # As `unchecked` does, whose call would cost a tenth.
                    state.scores = banked
                    state.current = seat
                    state.turn_total = turn_total
                    state.first = first
                    state.forced = False
                    state.resigned = _NOBODY
                    state.rules = rules
                    state.last_throw = state.rounds_left = None
                    state.needed = left
                    state.is_final_round = is_final
                    state.is_over = False
                    state.__class__ = State
                    try:
                        answer = decider(state)
                        if answer is ROLL or answer is _ROLL_AS_TEXT:
                            continue
                        if (
                            answer is HOLD
                            or answer is _HOLD_AS_TEXT
                            or to_action(answer) is HOLD
                        ):
                            break
                    except BaseException as error:
                        return on_failure(seed, state, error)

            if not gain or (gain == _WIPE and not scores[seat]):
                if (idle := idle + 1) == _IDLE_TURNS and is_stuck(tuple(scores)):
                    break
                continue
            idle = 0
            scores[seat] = score = 0 if gain == _WIPE else scores[seat] + turn_total
            if is_final:
                is_final = max(scores) >= target
            elif score >= target:
                if ends_at_once:
                    return (seat,)
                is_final, first, limits = True, seat if first_moves else first, unknown
            elif limit and score + limit >= target:
                limits[seat] = None
        return None

    return play
