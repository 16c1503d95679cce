"""The tuned loop: whole games on plain integers, between policies in this process.

It restates the rules for tables that nobody has left, so it runs only under rules that
`is_plain` accepts, and the tests hold it to `State`. A user's policy still gets a real
`State`. `HoldAt` and `KeepPace` get none: each comes down to one turn total at which to
hold, so their turns are a bare run of throws.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import cycle, islice
from random import Random
from typing import Any

from .._game.bot import PolicyView, to_action
from .._game.log import MAX_THROWS_IN_A_TURN, turn_limit
from .._game.policies import END_RACE, HoldAt, KeepPace, pace
from .._rules.dice import Dice, Sampler, Throw
from .._rules.enums import FORCE, HOLD, ROLL, WIPE, Ending, Ties
from .._rules.errors import TurnLimitError
from .._rules.rules import Rules
from .._rules.state import State, draft_of
from ._stalls import IDLE_TURNS

Winners = tuple[int, ...] | None
"""The seats that won, or None for a game that reached the turn limit, or would have."""

_BUST, _WIPE = 0, -1
# Python shares literals, so `is` mostly finds these two.
_ROLL_AS_TEXT, _HOLD_AS_TEXT = "roll", "hold"
_NOBODY: frozenset[int] = frozenset()
_StateDraft = draft_of(State)


class PolicyFailed(Exception):
    """The mover at the state that this carries has failed. Its cause says how."""


class DiceByTurn(Random):
    """Dice whose throws in a turn do not depend on how many came in earlier turns."""

    def next_turn(self) -> Callable[[], float]:
        draw = super().random
        numbers = _numbers(draw(), [draw() for _ in range(12)])
        self.random = numbers.__next__  # type: ignore[method-assign]
        return self.random


def _numbers(seed: float, first: list[float]) -> Iterator[float]:
    # Seeding takes as long as several turns, and few turns need more than the first.
    yield from first
    yield from iter(Random(int(seed * 2**53)).random, None)


class _ForcedGains:
    """Stands in for the list of gains, and adds to a throw those that it forces."""

    def __init__(self, dice: Dice, rng: Random) -> None:
        self._dice, self._rng = dice, rng

    def __getitem__(self, place: int) -> int:
        throw = self._dice.throws[place]
        forced = 0
        for _ in range(MAX_THROWS_IN_A_TURN):
            if throw.effect is not FORCE:
                return forced + throw.points if throw.points else _gain(throw)
            forced += throw.points
            throw = self._dice.draw(self._rng)
        raise TurnLimitError(
            "one throw forces another without end: see that the dice ever bust"
        )


def _gain(throw: Throw) -> int:
    return _WIPE if throw.effect is WIPE else throw.points


def _best_rival(scores: list[int], seat: int) -> int:
    if len(scores) == 2:
        return scores[1 - seat]
    return max(scores[:seat] + scores[seat + 1 :])


def _winners(scores: list[int], plays_on: bool) -> tuple[int, ...]:
    """Return who has won after a final round: nobody, if a tie is played on."""
    top = max(scores)
    if scores.count(top) == 1:
        return (scores.index(top),)
    if plays_on:
        return ()
    return tuple([seat for seat, score in enumerate(scores) if score == top])


class Seats:
    """The policies at a table, in the form in which the loop reads them."""

    def __init__(
        self,
        views: Sequence[PolicyView],
        rules: Rules,
        is_stuck: Callable[[State], bool],
    ) -> None:
        self.deciders: list[Any] = []
        self.limits: list[int | None] = []
        """Where each holds until the end is near, if that is a fixed turn total."""
        self.is_stuck = is_stuck
        """Says whether a position's scores will never change."""
        for view in views:
            policy = view.policy
            is_known = type(policy) is HoldAt or type(policy) is KeepPace
            self.deciders.append(policy if is_known else view.ask)
            is_fixed = type(policy) is HoldAt and policy.threshold < rules.target
            self.limits.append(policy.threshold if is_fixed else None)


def tuned_loop(rules: Rules, size: int, rng: Random) -> Callable[[Seats, int], Winners]:
    """Return a function that seeds `rng` and plays a game, which seat 0 opens."""
    throws = rules.dice.throws
    all_gains: list[int] | _ForcedGains = [_gain(throw) for throw in throws]
    if any(throw.effect is FORCE for throw in throws):
        all_gains = _ForcedGains(rules.dice, rng)
    sampler = Sampler(rules.dice)
    constants = all_gains, sampler.place, rng.random, sampler.total, rules.target
    ends_at_once = rules.ending is Ending.FIRST_TO_TARGET
    first_moves = rules.ending is Ending.ONE_MORE_TURN
    plays_on = rules.ties is Ties.PLAY_ON
    numbers, turns = range(size), turn_limit(rules, size)
    no_limits: list[int | None] = [None] * size
    reseed = super(Random, rng).seed  # `Random.seed` only wraps this.
    next_turn = rng.next_turn if isinstance(rng, DiceByTurn) else None

    def play(seats: Seats, seed: int) -> Winners:
        reseed(seed)
        gains, place, random, total, target = constants  # Locals are quickest to read.
        deciders, limits = seats.deciders, seats.limits.copy()
        scores = [0] * size
        first = idle = 0
        is_final = False
        for seat in islice(cycle(numbers), turns):
            turn_total = 0
            if next_turn:
                random = next_turn()

            limit = limits[seat]
            if limit is None:
                decider = deciders[seat]
                needed = target - scores[seat]
                if is_final:
                    winners = _winners(scores, plays_on) if seat == first else ()
                    if winners:
                        return winners
                    needed = max(needed, _best_rival(scores, seat) + 1 - scores[seat])
                kind = type(decider)
                if kind is HoldAt:
                    limit = decider.threshold
                elif kind is KeepPace:
                    mine, theirs = scores[seat], _best_rival(scores, seat)
                    is_race = mine >= target - END_RACE or theirs >= target - END_RACE
                    limit = needed if is_race else pace(mine, theirs)
                if limit is not None and (is_final or needed < limit):
                    limit = needed

            gain = gains[place(random() * total)]
            if limit is not None:
                while gain > 0:
                    turn_total += gain
                    if turn_total >= limit:
                        break
                    gain = gains[place(random() * total)]
            elif gain > 0:
                banked = tuple(scores)
                spare_throws = 0
                while gain > 0:
                    turn_total += gain
                    state = _StateDraft()
                    if turn_total < needed:
                        state.needed = needed - turn_total
                    else:
                        state.needed = 0
                        spare_throws += 1
                        if spare_throws == MAX_THROWS_IN_A_TURN:
                            return None
                    state.scores = banked
                    state.current = seat
                    state.turn_total = turn_total
                    state.first = first
                    state.forced = False
                    state.resigned = _NOBODY
                    state.rules = rules
                    state.last_throw = None
                    state.rounds_left = None
                    state.is_final_round = is_final
                    state.is_over = False
                    state.__class__ = State
                    try:
                        answer = decider(state)
                        if answer is not ROLL and answer is not _ROLL_AS_TEXT:
                            if answer is HOLD or answer is _HOLD_AS_TEXT:
                                break
                            if to_action(answer, "it") is HOLD:
                                break
                    except BaseException as error:
                        raise PolicyFailed(state) from error
                    gain = gains[place(random() * total)]

            if gain == _BUST or (gain == _WIPE and not scores[seat]):
                idle += 1
                if idle == IDLE_TURNS and seats.is_stuck(State(scores, rules=rules)):
                    break
                continue
            idle = 0
            score = 0 if gain == _WIPE else scores[seat] + turn_total
            scores[seat] = score
            if is_final:
                is_final = max(scores) >= target
            elif score >= target:
                if ends_at_once:
                    return (seat,)
                if first_moves:
                    first = seat
                is_final = True
                limits = no_limits
            elif limit and score + limit >= target:
                limits[seat] = None
        return None

    return play
