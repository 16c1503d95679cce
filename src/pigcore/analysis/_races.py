"""The odds in a race of two players, from which `Expert` judges a whole table.

They are looked up in a solution, or estimated from the dice. A race never changes once it is
built, so threads may share it.

Before the final round, a seat's share at a table is 1 / (1 + the sum of the odds against it in each
of its races). With the target banked, it is the product of the chances that each reply fails.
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
from .._rules.rules import Rules, TurnSoFar, is_plain
from .._rules.state import State, active_from, counted_as
from ._graph import likely_graph
from ._solution import solved_table
from ._table import ScoreTable
from ._turn import Chases, Odds, Plans, chance_of, decay, gains_of, merged, odds_of

_MAX_SOLVED_TARGET = 100
_STEPS_TO_BREAK_EVEN = 40
_STEPS_AHEAD = 200

_LAST_POINTS, _SWEEPS, _MOST_TURNS = (
    20,
    12,
    30.0,
)  # For house rules that make finishing hard.
_DISCOUNT = (
    0.8  # About the part of a share that is left after losing one turn in a close game.
)
_LEAST_TURNS_ALONE = 1.2  # The turns that a lone player needs just short of the target.

# For fixed rounds: how fast the log odds grow with each standard deviation that a player lags,
# the turns that moving last is worth, and the variance that the last turns add.
_SLOPE, _LAST_WORD, _LAST_TURN_VARIANCE = 1.6, 0.8, 1.0


class Race(ABC):
    """How one player fares against one other, just after the first one's turn."""

    def __init__(self, rules: Rules, odds: Odds, unit: int) -> None:
        self.rules, self.unit = rules, unit
        self.odds = odds
        """The dice, with points counted in steps of `unit`."""
        self.mean_throw = _points_per_throw(rules.dice) / chance_of(
            rules.dice, SCORE, FORCE
        )
        """The mean points of a throw that scores."""

    @abstractmethod
    def odds_against(
        self, scores: Sequence[int], theirs: int, opens: bool, turns: int
    ) -> Sequence[float]:
        """Return the odds against a player on each of these rising scores, all below the target.

        Where rules are solved a point is one step, so a solved race takes them to be consecutive.
        With fixed rounds, the player has this many `turns` left, and the other one more if `opens`.
        """

    @abstractmethod
    def lead_survives(self, lead: int) -> float:
        """Return the share of a player with this lead, when the other has one last turn."""


@lru_cache(
    maxsize=64
)  # A race takes at most 200 kB, and does not keep its solution alive.
def race_for(rules: Rules, may_solve: bool) -> Race:
    if may_solve and is_quick_to_solve(rules) and is_plain(rules):
        with contextlib.suppress(
            SetupError
        ):  # Dice that the solver refuses are estimated too.
            return SolvedRace(rules, cast(ScoreTable, solved_table(rules)))
    return _RaceOverRounds(rules) if rules.rounds else EstimatedRace(rules)


def is_quick_to_solve(rules: Rules) -> bool:
    """Whether these rules may be solved unasked."""
    is_short = bool(rules.rounds) or rules.target <= _MAX_SOLVED_TARGET
    return is_short and not rules.house_rules


def break_even(rules: Rules) -> float:
    """Return the turn total at which one more throw gains on average as much as it loses."""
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
            [
                array("d", [(1 - p) / max(p, 1e-15) for p in row[: rules.target]])
                for row in rows
            ]
            for rows in table.shares
        ]
        chases, gaps = Chases(self.odds), range(self.odds.horizon + 1)
        self._chases = array("d", [chases.share(gap, tie=0.5) for gap in gaps])

    def odds_against(
        self, scores: Sequence[int], theirs: int, opens: bool, turns: int
    ) -> Sequence[float]:
        return self._against[not opens][theirs][scores[0] : scores[-1] + 1]

    def lead_survives(self, lead: int) -> float:
        return 1 - self._chases[lead] if lead < len(self._chases) else 1.0


class _Fit(NamedTuple):
    """The constants of the estimate, fitted to lose least to perfect play of Pig to 101."""

    tempo: tuple[float, float]
    """The turns that a player is ahead on equal scores: later in the round, and opening it."""
    least_turns: tuple[float, float]
    """The turns that still count just short of the target: the player's, and the other's."""
    least_variance: float
    """The variance of the difference in turns, when both are just short of the target."""
    slope: float
    """How fast the log odds grow with each standard deviation that a player lags."""
    sudden_loss: float
    """How much an opener minds that the other could end the game in the very next turn."""


_FITS = {
    Ending.FINISH_ROUND: _Fit((1.0, -1.5), (1.3, 1.1), 0.85, 1.5, 0.2),
    Ending.FIRST_TO_TARGET: _Fit((-0.5, -0.5), (1.2, 1.2), 0.5, 1.7, 0.0),
    Ending.ONE_MORE_TURN: _Fit((-0.6, -0.6), (1.35, 1.8), 1.5, 1.4, 0.0),
}


class EstimatedRace(Race):
    """Takes the turns that each player still needs as roughly normal, with nothing to solve."""

    def __init__(self, rules: Rules) -> None:
        unit = ceil(break_even(rules) / _STEPS_TO_BREAK_EVEN)
        super().__init__(rules, _coarse_odds(rules.dice, unit), unit)
        self._target, self._fit = rules.target, _FITS[rules.ending]
        self._decay = decay(gains_of(rules.dice, SCORE, FORCE))

        # The mean points of a turn that holds at break-even, and their variance over its square.
        banks = Plans(self.odds)[bytes(ceil(break_even(rules) / self.unit))].banks
        mean = sum(total * chance for total, chance in banks)
        self._pace = mean * self.unit
        self._scatter = max(
            0.0, sum(total**2 * chance for total, chance in banks) / mean**2 - 1
        )

        # The turns that house rules add at each of the last scores. The lowest score from which
        # the target can be hit stands for all those below it.
        last = _turns_to_finish(rules) if is_hard_to_finish(rules) else {}
        self._delays = {
            score: turns
            - hypot((self._target - score) / self._pace, self._fit.least_turns[0])
            for score, turns in last.items()
        }
        hopeful = [score for score, turns in last.items() if turns < _MOST_TURNS]
        self._usual_delay = self._delays[min(hopeful)] if hopeful else 0.0

    def odds_against(
        self, scores: Sequence[int], theirs: int, opens: bool, turns: int
    ) -> Sequence[float]:
        tempo, (my_least, their_least), least_variance, slope, sudden_loss = self._fit
        their_turns = (self._target - theirs) / self._pace
        delay, usual = self._delays.get, self._usual_delay
        allowed = hypot(their_turns, their_least) + tempo[opens] + delay(theirs, usual)
        least_variance += usual**2
        sudden = (
            opens
            * sudden_loss
            * (1 / self.lead_survives(self._target - theirs - 1) - 1)
        )
        odds = []
        for score in scores:
            my_turns = (self._target - score) / self._pace
            spread = sqrt((my_turns + their_turns) * self._scatter + least_variance)
            lag = (
                slope
                * (hypot(my_turns, my_least) + delay(score, usual) - allowed)
                / spread
            )
            # Softer than exp(lag), which would make a large lead certain and all moves look alike.
            odds.append(exp(4 * asinh(lag / 4)) + sudden)
        return odds

    def lead_survives(self, lead: int) -> float:
        return -expm1(-self._decay * (lead + 0.5 + self.mean_throw / 2))

    @property
    def most_turns(self) -> float:
        """More turns than a lone player is estimated to need from any score."""
        return 2 * (self._target / self._pace + _MOST_TURNS)

    def worth_alone(self, score: int, turns: int) -> float:
        """Return a number from 0 to 1 that rises evenly with a lone player's prospects."""
        if score >= self._target:
            return 1.0
        left = hypot((self._target - score) / self._pace, _LEAST_TURNS_ALONE)
        return 1 - (left + self._delays.get(score, self._usual_delay)) / self.most_turns


class _RaceOverRounds(EstimatedRace):
    """Takes the lead at the end of the game as roughly normal."""

    def odds_against(
        self, scores: Sequence[int], theirs: int, opens: bool, turns: int
    ) -> Sequence[float]:
        spread = self._pace * sqrt(
            (2 * turns + opens) * self._scatter + _LAST_TURN_VARIANCE
        )
        level = theirs + self._pace * (1 + _LAST_WORD if opens else -_LAST_WORD)
        return [
            exp(4 * asinh(_SLOPE * (level - score) / spread / 4)) for score in scores
        ]

    def worth_alone(self, score: int, turns: int) -> float:
        return (score + turns * self._pace) / 1e18


def _coarse_odds(dice: Dice, unit: int) -> Odds:
    """Count the dice's points in steps of `unit`, so that long turns stay quick to plan.

    A throw is split between the two nearest steps, so that its mean is kept. One that makes no
    step changes nothing, and is left out.
    """
    steps = []
    for points, chance in gains_of(dice, SCORE, FORCE):
        whole, part = divmod(min(points / unit, _STEPS_AHEAD), 1)
        steps += [(int(whole), chance * (1 - part)), (int(whole) + 1, chance * part)]
    counted = chance_of(dice, BUST, WIPE) + sum(
        chance for step, chance in steps if step
    )
    gains = merged((step, chance / counted) for step, chance in steps if step)
    bust, wipe = chance_of(dice, BUST) / counted, chance_of(dice, WIPE) / counted
    return Odds(gains, bust, wipe, _STEPS_AHEAD)


def goal_of(state: State) -> float:
    """Return the least score that can win, if it is banked in this round."""
    if state.rules.rounds:
        return 0 if state.is_final_round else inf
    return state.rules.target


def movers_shares(race: Race, state: State, scores: Sequence[int]) -> list[float]:
    """Estimate the mover's share if the turn ends on each of these rising scores."""
    mover, order, target = (
        state.current,
        active_from(state, state.first),
        goal_of(state),
    )
    turns = (state.rounds_left or 1) - 1
    if len(order) == 1 and isinstance(race, EstimatedRace):
        return [race.worth_alone(score, turns) for score in scores]
    rivals = {seat: state.scores[seat] for seat in order if seat != mover}
    top = max(rivals.values())
    short = scores[: bisect_left(scores, max(target, top))]
    shares = [0.0] * len(short)
    if short and top < target:
        odds = [
            race.odds_against(
                short, score, order.index(mover) < order.index(seat), turns
            )
            for seat, score in rivals.items()
        ]
        shares = [1 / (1 + against) for against in map(sum, zip(*odds, strict=True))]
    if leading := scores[len(short) :]:
        chasers = [rivals.pop(seat) for seat in state.seats_to_follow]
        finished = [*rivals.values()]
        for score in leading:
            survives = prod([race.lead_survives(score - chaser) for chaser in chasers])
            shares.append(survives / (1 + finished.count(score)))
    return shares


def all_shares(race: Race, state: State) -> tuple[float, ...]:
    """Estimate each seat's share at the start of a turn, or give it at the end of the game."""
    if state.is_over:
        return state.shares
    weights = (_in_final_round if state.is_final_round else _before_final_round)(
        race, state
    )
    total = sum(weights.values())
    return tuple([weights.get(seat, 0.0) / total for seat in range(len(state.scores))])


def _before_final_round(race: Race, state: State) -> dict[int, float]:
    scores, order = state.scores, active_from(state, state.first)
    against = dict.fromkeys(order, 0.0)
    for sooner, later in combinations(active_from(state, state.current), 2):
        opens = order.index(later) < order.index(sooner)
        turns = (state.rounds_left or 1) - (
            order.index(later) < order.index(state.current)
        )
        odds = race.odds_against([scores[later]], scores[sooner], opens, turns)[0]
        against[later] += odds
        against[sooner] += 1 / max(odds, 1e-15)
    return {seat: 1 / (1 + odds) for seat, odds in against.items()}


def _in_final_round(race: Race, state: State) -> dict[int, float]:
    scores, active = state.scores, active_from(state, 0)
    top = max([scores[seat] for seat in active])
    leaders = [seat for seat in active if scores[seat] == top]
    shares, to_beat = dict.fromkeys(leaders, 1 / len(leaders)), float(top)
    for seat in (state.current, *state.seats_to_follow):
        fails = race.lead_survives(round(to_beat) - scores[seat])
        shares = {leader: share * fails for leader, share in shares.items()}
        shares[seat] = shares.get(seat, 0.0) + 1 - fails
        to_beat += (
            1 - fails
        ) * race.mean_throw  # Whoever takes the lead does so by some points.
    return shares


def is_hard_to_finish(rules: Rules) -> bool:
    """Whether house rules spoil some throws that would reach the target from just short of it."""
    if rules.rounds or not rules.house_rules:
        return False
    turn = TurnSoFar(rules.target - 1, 0, None, rules)
    return any(
        throw.points and not counted_as(turn, throw).points
        for throw in rules.dice.throws
    )


def _turns_to_finish(rules: Rules) -> dict[int, float]:
    """Return about how many turns a lone player needs from each of the last scores.

    An estimate from the dice takes a higher score to be a better one. Under an exact target that is
    wrong near the end, where 94 is better than 98. So the last scores are played through the rules.
    """
    worth: dict[int, float] = {}
    for score in reversed(range(max(0, rules.target - _LAST_POINTS), rules.target)):
        graph, guess = likely_graph(rules, score, 0, None), 0.0
        for _ in range(
            _SWEEPS
        ):  # A bust leads back to this score, so its worth is approached.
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
