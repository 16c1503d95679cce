"""The odds in a race of two players, from which `Expert` judges a whole table.

They are looked up in a solution, or estimated from the dice. A race never changes once
it is built, so threads may share it.

Before the final round, a seat's share at a table is 1 / (1 + the sum of the odds
against it in each of its races). With the target banked, it is the product of the
chances that each of the last turns falls short.
"""

import contextlib
from abc import ABC, abstractmethod
from array import array
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations
from math import asinh, ceil, exp, expm1, hypot, inf, log, prod, sqrt
from typing import NamedTuple, cast

from .._rules.dice import Dice
from .._rules.enums import BUST, FORCE, SCORE, WIPE, Ending
from .._rules.errors import SetupError
from .._rules.rules import Rules, TurnSoFar, counted_as, is_plain
from .._rules.state import State, active_from
from .._solving.graph import likely_graph
from .._solving.solution import solved_table
from .._solving.table import ScoreTable
from .._solving.turn import (
    Chases,
    Odds,
    Plans,
    chance_of,
    decay,
    gains_of,
    merged,
    odds_of,
)

_MAX_SOLVED_TARGET = 100

# An estimate counts points in steps, of which a turn has at most so many: to its
# break-even total, and in all.
_STEPS_TO_BREAK_EVEN = 40
_STEPS_AHEAD = 200

# Where house rules make finishing hard, this many of the last scores are worked out,
# in this many sweeps each. A score that leads nowhere counts as the most turns.
_LAST_POINTS = 20
_SWEEPS = 12
_MOST_TURNS = 30.0
# About the part of a share that is left after losing one turn in a close game.
_DISCOUNT = 0.8

# The turns that a lone player needs just short of the target.
_LEAST_TURNS_ALONE = 1.2

# These three are fitted for games of fixed rounds.
_SLOPE = 1.6  # How fast the log odds grow with each standard deviation of a deficit.
_WORTH_OF_MOVING_LAST = 0.8  # In turns.
_LAST_TURN_VARIANCE = 1.0


class Race(ABC):
    """How one player fares against one other, just after the first one's turn."""

    def __init__(self, rules: Rules, odds: Odds, unit: int) -> None:
        self.rules = rules
        self.unit = unit
        self.odds = odds
        """The dice, with points counted in steps of `unit`."""
        scoring = chance_of(rules.dice, SCORE, FORCE)
        self.mean_throw = _points_per_throw(rules.dice) / scoring
        """The mean points of a throw that scores."""

    @abstractmethod
    def odds_against(
        self, scores: Sequence[int], theirs: int, opens: bool, turns: int
    ) -> Sequence[float]:
        """Return the odds against a player on each of these scores below the target.

        The scores rise in steps of `unit`, but for house rules, which are never solved.
        `opens` says whether the player comes earlier in the round. With fixed rounds,
        the player has this many `turns` left, and the other one more if `opens`.
        """

    @abstractmethod
    def lead_survives(self, lead: int) -> float:
        """Return the share of a player with this lead, before the other's last turn."""


@lru_cache(maxsize=64)  # A race takes at most 200 kB, and keeps no solution alive.
def race_for(rules: Rules, may_solve: bool) -> Race:
    if may_solve and is_quick_to_solve(rules) and is_plain(rules):
        with contextlib.suppress(SetupError):  # What the solver refuses is estimated.
            return SolvedRace(rules, cast(ScoreTable, solved_table(rules)))
    return _RaceOverRounds(rules) if rules.rounds else EstimatedRace(rules)


def is_quick_to_solve(rules: Rules) -> bool:
    """Whether these rules may be solved unasked."""
    is_short = bool(rules.rounds) or rules.target <= _MAX_SOLVED_TARGET
    return is_short and not rules.house_rules


def break_even(rules: Rules) -> float:
    """Return the turn total at which a throw gains as much on average as it loses."""
    total = _points_per_throw(rules.dice) / chance_of(rules.dice, BUST, WIPE)
    # Only when banking the target ends the game are points past it of no use.
    ends_there = rules.ending is Ending.FIRST_TO_TARGET or rules.max_players == 1
    return min(total, rules.target) if ends_there and not rules.rounds else total


def _points_per_throw(dice: Dice) -> float:
    return sum(points * chance for points, chance in gains_of(dice, SCORE, FORCE))


class SolvedRace(Race):
    """The exact odds between two perfect players."""

    def __init__(self, rules: Rules, table: ScoreTable) -> None:
        super().__init__(rules, odds_of(rules), 1)
        self._against = [
            [_odds_from(row[: rules.target]) for row in rows] for rows in table.shares
        ]
        chases = Chases(self.odds)
        gaps = range(self.odds.horizon + 1)
        self._chases = array("d", [chases.share(gap, tie=0.5) for gap in gaps])

    def odds_against(
        self, scores: Sequence[int], theirs: int, opens: bool, turns: int
    ) -> Sequence[float]:
        seat = 0 if opens else 1
        return self._against[seat][theirs][scores[0] : scores[-1] + 1]

    def lead_survives(self, lead: int) -> float:
        return 1 - self._chases[lead] if lead < len(self._chases) else 1.0


def _odds_from(shares: Sequence[float]) -> Sequence[float]:
    return array("d", [(1 - share) / max(share, 1e-15) for share in shares])


class _Fit(NamedTuple):
    """The estimate's constants, fitted to lose least to perfect play of Pig to 101."""

    tempo: tuple[float, float]
    """The turns that a player is ahead on equal scores: moving later, and opening."""
    least_turns: tuple[float, float]
    """The turns that still count just short of the target: one's own, and theirs."""
    least_variance: float
    """The variance of the difference in turns, with both just short of the target."""
    slope: float
    """How fast the log odds grow with each standard deviation that a player lags."""
    sudden_loss: float
    """How much an opener minds that the other could end the game in the next turn."""


_FITS = {
    Ending.FINISH_ROUND: _Fit((1.0, -1.5), (1.3, 1.1), 0.85, 1.5, 0.2),
    Ending.FIRST_TO_TARGET: _Fit((-0.5, -0.5), (1.2, 1.2), 0.5, 1.7, 0.0),
    Ending.ONE_MORE_TURN: _Fit((-0.6, -0.6), (1.35, 1.8), 1.5, 1.4, 0.0),
}


class EstimatedRace(Race):
    """Takes the turns that each player still needs as roughly normal."""

    def __init__(self, rules: Rules) -> None:
        unit = ceil(break_even(rules) / _STEPS_TO_BREAK_EVEN)
        super().__init__(rules, _coarse_odds(rules.dice, unit), unit)
        self._target = rules.target
        self._fit = _FITS[rules.ending]
        self._decay = decay(gains_of(rules.dice, SCORE, FORCE))

        # The pace is the mean points of a turn that holds at break-even, and the
        # scatter is their variance over the square of their mean.
        rolls_to_break_even = bytes(ceil(break_even(rules) / unit))
        banks = Plans(self.odds)[rolls_to_break_even].banks
        mean = sum(total * chance for total, chance in banks)
        mean_square = sum(total**2 * chance for total, chance in banks)
        self._pace = mean * unit
        self._scatter = max(0.0, mean_square / mean**2 - 1)

        # The turns that house rules add at each of the last scores. The lowest score
        # from which the target can be hit stands for all those below it.
        last = _turns_to_finish(rules) if is_hard_to_finish(rules) else {}
        self._delays = {}
        for score, turns in last.items():
            by_the_dice = (self._target - score) / self._pace
            self._delays[score] = turns - hypot(by_the_dice, self._fit.least_turns[0])
        hopeful = [score for score, turns in last.items() if turns < _MOST_TURNS]
        self._usual_delay = self._delays[min(hopeful)] if hopeful else 0.0

    def odds_against(
        self, scores: Sequence[int], theirs: int, opens: bool, turns: int
    ) -> Sequence[float]:
        tempo, (my_least, their_least), least_variance, slope, sudden_loss = self._fit
        delay, usual = self._delays.get, self._usual_delay
        least_variance += usual**2
        their_turns = (self._target - theirs) / self._pace
        allowed = hypot(their_turns, their_least) + tempo[opens] + delay(theirs, usual)
        sudden = 0.0
        if opens:
            falls_short = self.lead_survives(self._target - theirs - 1)
            sudden = sudden_loss * (1 / falls_short - 1)
        odds = []
        for score in scores:
            my_turns = (self._target - score) / self._pace
            needed = hypot(my_turns, my_least) + delay(score, usual)
            spread = sqrt((my_turns + their_turns) * self._scatter + least_variance)
            odds.append(_soft_odds(slope * (needed - allowed) / spread) + sudden)
        return odds

    def lead_survives(self, lead: int) -> float:
        return -expm1(-self._decay * (lead + 0.5 + self.mean_throw / 2))

    @property
    def most_turns(self) -> float:
        """More turns than a lone player is estimated to need from any score."""
        return 2 * (self._target / self._pace + _MOST_TURNS)

    def worth_alone(self, score: int, turns: int) -> float:
        """Return a number from 0 to 1 that rises with a lone player's prospects."""
        if score >= self._target:
            return 1.0
        left = hypot((self._target - score) / self._pace, _LEAST_TURNS_ALONE)
        return 1 - (left + self._delays.get(score, self._usual_delay)) / self.most_turns


class _RaceOverRounds(EstimatedRace):
    """Takes the lead at the end of the game as roughly normal."""

    def odds_against(
        self, scores: Sequence[int], theirs: int, opens: bool, turns: int
    ) -> Sequence[float]:
        both_turns = 2 * turns + 1 if opens else 2 * turns
        spread = self._pace * sqrt(both_turns * self._scatter + _LAST_TURN_VARIANCE)
        turns_behind = 1 + _WORTH_OF_MOVING_LAST if opens else -_WORTH_OF_MOVING_LAST
        level = theirs + self._pace * turns_behind
        return [_soft_odds(_SLOPE * (level - score) / spread) for score in scores]

    def worth_alone(self, score: int, turns: int) -> float:
        return (score + turns * self._pace) / 1e18  # Any final score stays below 1.


def _soft_odds(lag: float) -> float:
    """Grow more slowly than exp(lag), by which all moves look alike in a large lead."""
    return exp(4 * asinh(lag / 4))


def _coarse_odds(dice: Dice, unit: int) -> Odds:
    """Count the dice's points in steps of `unit`, to keep long turns quick to plan.

    A throw is split between the two nearest steps, so that its mean is kept. One that
    makes no step changes nothing, and is left out.
    """
    steps = []
    for points, chance in gains_of(dice, SCORE, FORCE):
        whole, part = divmod(min(points / unit, _STEPS_AHEAD), 1)
        steps += [(int(whole), chance * (1 - part)), (int(whole) + 1, chance * part)]
    steps = [(step, chance) for step, chance in steps if step]
    counted = chance_of(dice, BUST, WIPE) + sum(chance for _, chance in steps)
    gains = merged((step, chance / counted) for step, chance in steps)
    bust = chance_of(dice, BUST) / counted
    wipe = chance_of(dice, WIPE) / counted
    return Odds(gains, bust, wipe, _STEPS_AHEAD)


def goal_of(state: State) -> float:
    """Return the least score that can win, if it is banked in this round."""
    if state.rules.rounds:
        return 0 if state.is_final_round else inf
    return state.rules.target


def movers_shares(race: Race, state: State, scores: Sequence[int]) -> list[float]:
    """Estimate the mover's share if the turn ends on each of these rising scores."""
    mover = state.current
    order = active_from(state, state.first)
    turns = (state.rounds_left or 1) - 1
    if len(order) == 1 and isinstance(race, EstimatedRace):
        return [race.worth_alone(score, turns) for score in scores]
    rivals = {seat: state.scores[seat] for seat in order if seat != mover}
    goal, top = goal_of(state), max(rivals.values())

    # With these scores the race goes on, or is lost if a rival has the target.
    short = scores[: bisect_left(scores, max(goal, top))]
    shares = [0.0] * len(short)
    if short and top < goal:
        odds = []
        for seat, theirs in rivals.items():
            opens = order.index(mover) < order.index(seat)
            odds.append(race.odds_against(short, theirs, opens, turns))
        shares = [1 / (1 + against) for against in map(sum, zip(*odds, strict=True))]

    leading = scores[len(short) :]
    if leading:
        chasers = [rivals.pop(seat) for seat in state.seats_to_follow]
        finished = [*rivals.values()]
        for score in leading:
            survives = prod([race.lead_survives(score - chaser) for chaser in chasers])
            shares.append(survives / (1 + finished.count(score)))
    return shares


def all_shares(race: Race, state: State) -> tuple[float, ...]:
    """Estimate each seat's share at the start of a turn, or give it at the end."""
    if state.is_over:
        return state.shares
    if state.is_final_round:
        weights = _in_final_round(race, state)
    else:
        weights = _before_final_round(race, state)
    total = sum(weights.values())
    return tuple([weights.get(seat, 0.0) / total for seat in range(len(state.scores))])


def _before_final_round(race: Race, state: State) -> dict[int, float]:
    scores = state.scores
    order = active_from(state, state.first)
    have_played = order[: order.index(state.current)]
    rounds = state.rounds_left or 1
    against = dict.fromkeys(order, 0.0)
    for sooner, later in combinations(active_from(state, state.current), 2):
        opens = order.index(later) < order.index(sooner)
        turns = rounds - 1 if later in have_played else rounds
        odds = race.odds_against([scores[later]], scores[sooner], opens, turns)[0]
        against[later] += odds
        against[sooner] += 1 / max(odds, 1e-15)
    return {seat: 1 / (1 + odds) for seat, odds in against.items()}


def _in_final_round(race: Race, state: State) -> dict[int, float]:
    scores = state.scores
    active = active_from(state, 0)
    top = max([scores[seat] for seat in active])
    leaders = [seat for seat in active if scores[seat] == top]
    shares = dict.fromkeys(leaders, 1 / len(leaders))
    to_beat = float(top)
    for seat in (state.current, *state.seats_to_follow):
        fails = race.lead_survives(round(to_beat) - scores[seat])
        shares = {leader: share * fails for leader, share in shares.items()}
        shares[seat] = shares.get(seat, 0.0) + 1 - fails
        # Whoever takes the lead does so by some points.
        to_beat += (1 - fails) * race.mean_throw
    return shares


def is_hard_to_finish(rules: Rules) -> bool:
    """Whether house rules spoil a scoring throw from just short of the target."""
    if rules.rounds or not rules.house_rules:
        return False
    turn = TurnSoFar(rules.target - 1, 0, None, rules)
    return any(
        throw.points and not counted_as(turn, throw).points
        for throw in rules.dice.throws
    )


def _turns_to_finish(rules: Rules) -> dict[int, float]:
    """Return about how many turns a lone player needs from each of the last scores.

    An estimate from the dice takes a higher score to be a better one. Under an exact
    target that is wrong near the end, where 94 is better than 98. So the last scores
    are played through the rules.
    """
    worth: dict[int, float] = {}
    for score in reversed(range(max(0, rules.target - _LAST_POINTS), rules.target)):
        graph = likely_graph(rules, score, 0, None)
        guess = 0.0  # A bust leads back to this score, so its worth is approached.
        for _ in range(_SWEEPS):
            ends = {
                end: 1.0 if end >= rules.target else worth.get(end, guess)
                for end in graph.scores
            }
            guess = _DISCOUNT * graph.best_turn(ends).share
        worth[score] = guess
    return {
        score: min(log(value, _DISCOUNT), _MOST_TURNS) if value else _MOST_TURNS
        for score, value in worth.items()
    }
