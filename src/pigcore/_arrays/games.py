"""The positions of many games, as arrays that moves change in place.

`Batch` and the vector environment stand on this. A move takes the `rows` of the games
that it is for, as an array of indices, so that it costs nothing for the others.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._game.policies import END_RACE, HoldAt, KeepPace, pace
from .._rules.dice import Dice, Sampler
from .._rules.enums import FORCE, HOLD, WIPE, Ending, Ties
from .._rules.errors import SetupError
from .._rules.rules import Rules
from .._rules.state import State, opening
from .._solving.solution import Solution

Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]
RowPolicy = Callable[["Games", Ints], Bools]
"""Says for each of the given rows whether its mover holds, if that is legal."""

MAX_SEATS = 200_000_000
# Dice whose weights add up to no more than this are looked up in a table.
CELLS = 2**16

_ALL = slice(None)


class Games:
    """New games under plain rules, in which seat 0 starts. Names are as in `State`."""

    def __init__(self, games: int, players: int, rules: Rules) -> None:
        self.rules = rules
        self.players = players
        self.dice = BulkDice(rules.dice)
        self.from_mover = np.zeros((players, games), np.int64)
        """The scores in the order of play: the mover's, the next one's, and so on."""
        self.current = np.zeros(games, np.int8)
        self.first = np.zeros(games, np.int8)
        self.turn_total = np.zeros(games, np.int64)
        self.goal = np.full(games, rules.target, np.int64)
        """The turn total at which nothing more is `needed`."""
        self.forced = np.zeros(games, bool)
        self.is_final_round = np.zeros(games, bool)
        self.is_over = np.zeros(games, bool)
        self.turns_ended = np.zeros(games, np.int32)

    @classmethod
    def from_states(cls, states: Sequence[State]) -> Games:
        """Return these positions. All have equal rules and seats, none resigned."""
        games = cls(len(states), len(states[0].scores), states[0].rules)
        games.from_mover.T[:] = [
            (state.score, *state.opponent_scores) for state in states
        ]
        games.goal[:] = [state.turn_total + state.needed for state in states]
        for name in (
            "current",
            "first",
            "turn_total",
            "forced",
            "is_final_round",
            "is_over",
        ):
            getattr(games, name)[:] = [getattr(state, name) for state in states]
        return games

    def copy_from(self, source: Games, source_rows: Ints, rows: Ints) -> None:
        """Replace some games by those of another set, of the same rules and seats."""
        for name, array in vars(source).items():
            if isinstance(array, np.ndarray):
                getattr(self, name)[..., rows] = array.take(source_rows, axis=-1)

    def __len__(self) -> int:
        return len(self.is_over)

    def check_bools(
        self,
        bools: ArrayLike,
        what: str,
        example: str,
        error: type[Exception] = SetupError,
    ) -> Bools:
        """Return one bool for each game, given that or one for all."""
        array = np.asarray(bools)
        if array.dtype != bool or array.shape not in ((), (len(self),)):
            raise error(
                f"{what} must be a bool array of shape ({len(self)},), such as "
                f"{example}, not {array.dtype} of shape {array.shape}"
            )
        return array if array.ndim else np.full(len(self), array)

    # What can be read off the games.

    def scores(self, rows: Ints | slice = _ALL) -> Ints:
        """Return the scores by seat."""
        seats = np.arange(self.players, dtype=np.int8)[:, None]
        # The seats before the mover's get a negative index, and so count from the end.
        places = seats - self.current[rows]
        return np.take_along_axis(self.from_mover[:, rows], places, axis=0)

    def mine_and_theirs(self, rows: Ints) -> tuple[Ints, Ints]:
        """Return the mover's score, and the best of the others'."""
        scores = self.from_mover.take(rows, axis=1)
        return scores[0], scores[1:].max(axis=0)

    def needed(self) -> Ints:
        needed: Ints = self.goal - self.turn_total
        return np.maximum(needed, 0, out=needed)

    def can_hold(self, rows: Ints | slice = _ALL) -> Bools:
        return (self.turn_total[rows] > 0) & ~(self.forced[rows] | self.is_over[rows])

    def are_new(self) -> bool:
        arrays = self.turn_total, self.current, self.first, self.from_mover
        return not any(array.any() for array in arrays)

    def state(self, row: int) -> State:
        return State(
            np.roll(self.from_mover[:, row], self.current[row]).tolist(),
            current=self.current[row],
            turn_total=self.turn_total[row],
            first=self.first[row],
            forced=bool(self.forced[row]),
            rules=self.rules,
        )

    # The moves, for games in progress.

    def move(self, rows: Ints, holds: Bools, draws: Floats) -> None:
        """Make one move: hold where that is asked and legal, and else roll."""
        ends = holds & self.can_hold(rows)
        rolling = (~ends).nonzero()[0]
        ends[rolling] = ~self.throw(rows.take(rolling), draws.take(rolling))
        self.end_turns(rows.compress(ends))

    def throw(self, rows: Ints, draws: Floats) -> Bools:
        """Throw, and return which games scored.

        The others have lost their points, and the caller must end their turns.
        """
        places = self.dice.places(draws)
        points = self.dice.points.take(places)
        scored = points > 0
        self.turn_total[rows] = (self.turn_total.take(rows) + points) * scored
        if self.dice.can_wipe:
            self.from_mover[0, rows.compress(self.dice.wipes.take(places))] = 0
        self.forced[rows] = self.dice.can_force and self.dice.forces.take(places)
        return scored

    def end_turns(self, rows: Ints) -> None:
        """Bank whatever turn total is left, and pass the dice on."""
        if not len(rows):
            return
        scores = self.from_mover.take(rows, axis=1)
        scores[0] += self.turn_total.take(rows)
        for behind in range(self.players):
            self.from_mover[behind - 1][rows] = scores[behind]
        seat = self.current.take(rows)
        # NumPy multiplies by a mask much faster than it takes a remainder.
        self.current[rows] = (seat + 1) * (seat < self.players - 1)
        self.turn_total[rows] = 0
        self.turns_ended[rows] += 1
        self.goal[rows] = self.rules.target - scores[1]
        # That is all, unless somebody has the target.
        is_late = (scores[0] >= self.rules.target) | self.is_final_round.take(rows)
        if is_late.any():
            self._judge(rows.compress(is_late), seat.compress(is_late))

    def _judge(self, rows: Ints, seat: Ints) -> None:
        """Work out where games stand, after a turn of `seat` that may decide them."""
        rules = self.rules
        scores = self.from_mover.take(rows, axis=1)
        first = first_after_turn(
            rules, self.first[rows], seat, self.is_final_round[rows], scores[-1]
        )
        is_over = has_ended(rules, scores, self.current[rows], first)
        self.first[rows] = first
        self.is_over[rows] = is_over
        self.is_final_round[rows] = (scores.max(axis=0) >= rules.target) & ~is_over
        self.goal[rows] = _goal(rules, scores[0], scores[1:].max(axis=0)) * ~is_over


class BulkDice:
    """A table of throws as arrays. A throw is known by its place in the table."""

    def __init__(self, dice: Dice) -> None:
        sampler = Sampler(dice)
        self._total = sampler.total
        self._bounds = np.array(sampler.bounds)
        self.points = np.array([throw.points for throw in dice.throws], np.int64)
        self.forces = np.array([throw.effect is FORCE for throw in dice.throws])
        self.wipes = np.array([throw.effect is WIPE for throw in dice.throws])
        self.can_force = self.forces.any()
        self.can_wipe = self.wipes.any()
        self.by_weight: Ints | None = None
        """Each place as many times as its weight, if that is few enough to list."""
        if self._total <= CELLS:
            weights = [throw.weight for throw in dice.throws]
            self.by_weight = np.arange(len(weights)).repeat(weights)

    def places(self, draws: Floats) -> Ints:
        """Return the throws that `Dice.draw` picks for these numbers in [0, 1)."""
        if self.by_weight is None:
            return self._bounds.searchsorted(draws * self._total, side="right")
        return self.by_weight.take((draws * self._total).astype(np.intp))


# The rules restated for arrays: for plain rules, and tables that nobody has left.
#
# The tests hold these to `State`. Scores have one row a seat and one column a game.
# `mine` is the mover's score, and `theirs` the best of the others'. A seat may be one
# number, or one for each game.


def _goal(rules: Rules, mine: Ints, theirs: Ints) -> Ints:
    """Return the turn total at which a hold reaches the target and leads alone."""
    points: Ints = np.maximum(theirs + 1, rules.target) - mine
    return points


def first_after_turn(
    rules: Rules, first: Ints, seat: Ints | int, was_final_round: Bools, score: Ints
) -> Ints:
    """Return who opens the round, now that a seat's turn has ended on this score."""
    if rules.ending is not Ending.ONE_MORE_TURN:
        return first
    return np.where(~was_final_round & (score >= rules.target), seat, first)


def has_ended(rules: Rules, scores: Ints, up: Ints | int, first: Ints) -> Bools:
    """Return which games are over, now that the seat `up` has the dice."""
    top = scores.max(axis=0)
    over: Bools = top >= rules.target
    if rules.ending is not Ending.FIRST_TO_TARGET:
        over &= first == up
        if rules.ties is Ties.PLAY_ON:
            over &= (scores == top).sum(axis=0) == 1
    return over


def shares(scores: Ints, is_over: Bools) -> Floats:
    """Return each seat's share of the win, which is 0 until the end."""
    winners = scores == scores.max(axis=0)
    won: Floats = winners * (is_over / winners.sum(axis=0, dtype=np.int8))
    return won


# The built-in policies that run as arrays.


def as_arrays(policy: object, players: int, rules: Rules) -> RowPolicy | None:
    """Return a policy's twin for arrays, if it has one.

    A subclass has none, since it may play differently.
    """
    if type(policy) is HoldAt or type(policy) is KeepPace:
        return partial(_holds_at_threshold, policy)
    if isinstance(policy, Solution):
        # Asking it once makes it refuse a game that it was not solved for.
        policy(opening(players, 0, rules))
        return _SolutionTable(policy)
    return None


def threshold(
    policy: HoldAt | KeepPace, rules: Rules, mine: Ints, theirs: Ints
) -> Ints:
    """Return the turn total at which `HoldAt` or `KeepPace` holds."""
    top = np.maximum(mine, theirs)
    limit = _goal(rules, mine, theirs)
    if isinstance(policy, HoldAt):
        is_early = top < rules.target
        early_limit = min(policy.threshold, rules.target)
    else:
        is_early = top < rules.target - END_RACE
        early_limit = pace(mine, theirs)
    np.minimum(limit, early_limit, out=limit, where=is_early)
    return np.maximum(limit, 1, out=limit)


def _holds_at_threshold(policy: HoldAt | KeepPace, games: Games, rows: Ints) -> Bools:
    limit = threshold(policy, games.rules, *games.mine_and_theirs(rows))
    return games.turn_total[rows] >= limit


class _SolutionTable:
    """`Solution.to_dict()` as arrays. Turns that are played alike share a pattern."""

    def __init__(self, solution: Solution) -> None:
        data = solution.to_dict()
        self._solution = solution
        self._holds_when_level = data["holds_when_level"]
        target = solution.rules.target
        patterns: dict[tuple[int, ...], int] = {}
        self._pattern_at = np.zeros((2, target, target), np.intp)
        """By the mover's side, the mover's score, and the other's."""
        for side, mine, theirs in np.ndindex(2, target, target):
            switches = tuple(data["switches"][side][mine][theirs])
            number = patterns.setdefault(switches, len(patterns))
            self._pattern_at[side, mine, theirs] = number
        self._last_switch = max(max(switches, default=0) for switches in patterns)
        totals = np.arange(self._last_switch + 1)
        passed = [np.searchsorted(switches, totals, "right") for switches in patterns]
        self._holds = np.array(passed) % 2 == 1
        """By the pattern and the turn total."""

    def __call__(self, games: Games, rows: Ints) -> Bools:
        mine, theirs = games.mine_and_theirs(rows)
        total = games.turn_total[rows]
        is_second = games.current[rows] != games.first[rows]
        last = games.rules.target - 1
        patterns = self._pattern_at[
            is_second.view(np.int8), np.minimum(mine, last), np.minimum(theirs, last)
        ]
        holds: Bools = self._holds[patterns, np.minimum(total, self._last_switch)]
        # Those are wrong for a final round, in which the second player must overtake.
        is_final = games.is_final_round[rows]
        is_enough = mine + total + self._holds_when_level > theirs
        np.copyto(holds, is_enough, where=is_final)
        # Only a tie-break brings the opener into a final round, which is rare.
        for at in (is_final & ~is_second).nonzero()[0]:
            holds[at] = self._solution(games.state(rows[at])) is HOLD
        return holds
