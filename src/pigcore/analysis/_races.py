"""The odds in a race of two players, from which `Expert` judges a whole table.

They are looked up in a solution, or estimated from the dice. A race never changes once it is
built, so threads may share it.
"""

from __future__ import annotations

import contextlib
from array import array
from collections.abc import Sequence
from functools import lru_cache
from math import asinh, ceil, exp, expm1, hypot, sqrt
from typing import NamedTuple, Protocol

from ..._rules.dice import Dice
from ..._rules.enums import BUST, FORCE, SCORE, WIPE, Ending
from ..._rules.errors import SetupError
from ..._rules.gate import is_plain
from ..._rules.rules import Rules
from .._solver.cache import solved_table
from .._solver.table import ScoreTable
from .._turn.odds import Odds, chance_of, decay, gains_of, merged
from .._turn.plans import Plans
from .finishing import MOST_TURNS, is_hard_to_finish, turns_to_finish

MAX_SOLVED_TARGET = 100

_STEPS_TO_BREAK_EVEN = 40
_STEPS_AHEAD = 200


class Race(Protocol):
    """How one player fares against one other, just after the first one's turn."""

    rules: Rules
    odds: Odds
    """The dice, with points counted in steps of `unit`."""
    unit: int
    mean_throw: float
    """The mean points of a throw that scores."""

    def __hash__(self) -> int: ...

    def odds_against(self, scores: Sequence[int], theirs: int, opens: bool) -> Sequence[float]:
        """Return the odds against a player on each of these rising scores, all below the target.

        Where rules are solved a point is one step, so a solved race takes them to be consecutive.
        """
        ...

    def lead_survives(self, lead: int) -> float:
        """Return the share of a player with this lead, when the other has one last turn."""
        ...


@lru_cache(maxsize=64)  # A race takes at most 200 kB, and does not keep its solution alive.
def race_for(rules: Rules, may_solve: bool) -> Race:
    if may_solve and rules.target <= MAX_SOLVED_TARGET and is_plain(rules):
        with contextlib.suppress(SetupError):  # Dice that the solver refuses are estimated too.
            return SolvedRace(rules, solved_table(rules))
    return EstimatedRace(rules)


def break_even(rules: Rules) -> float:
    """Return the turn total at which one more throw gains on average as much as it loses."""
    total = _points_per_throw(rules.dice) / chance_of(rules.dice, BUST, WIPE)
    # Only when the first to the target wins are points past it of no use.
    return min(total, rules.target) if rules.ending is Ending.FIRST_TO_TARGET else total


def _points_per_throw(dice: Dice) -> float:
    return sum(points * chance for points, chance in gains_of(dice, SCORE, FORCE))


def _mean_throw(dice: Dice) -> float:
    return _points_per_throw(dice) / chance_of(dice, SCORE, FORCE)


class SolvedRace:
    """The exact odds between two perfect players."""

    def __init__(self, rules: Rules, table: ScoreTable) -> None:
        self.rules, self.odds, self.unit = rules, table.odds, 1
        self.mean_throw = _mean_throw(rules.dice)
        target, gains = rules.target, table.odds.gains
        self._against = [
            [array("d", [(1 - p) / max(p, 1e-15) for p in row[:target]]) for row in rows]
            for rows in table.shares
        ]
        # The share of a last turn, by the points still missing to draw level. Once level, the
        # player takes half of the win or rolls once more, whichever is worth more.
        self._chases = chases = array("d", [max(0.5, sum(chance for _, chance in gains))])
        for gap in range(1, self.odds.horizon + 1):
            chases.append(sum([p * chases[gap - n] if n <= gap else p for n, p in gains]))

    def odds_against(self, scores: Sequence[int], theirs: int, opens: bool) -> Sequence[float]:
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


class EstimatedRace:
    """Takes the turns that each player still needs as roughly normal, with nothing to solve."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self._target, self._fit = rules, rules.target, _FITS[rules.ending]
        self._decay = decay(gains_of(rules.dice, SCORE, FORCE))
        self.mean_throw = _mean_throw(rules.dice)
        self.unit = ceil(break_even(rules) / _STEPS_TO_BREAK_EVEN)
        self.odds = _coarse_odds(rules.dice, self.unit)

        # The mean points of a turn that holds at break-even, and their variance over its square.
        banks = Plans(self.odds)[bytes(ceil(break_even(rules) / self.unit))].banks
        mean = sum(total * chance for total, chance in banks)
        self._pace = mean * self.unit
        self._scatter = max(0.0, sum(total**2 * chance for total, chance in banks) / mean**2 - 1)

        # The turns that house rules add at each of the last scores. The lowest score from which
        # the target can be hit stands for all those below it.
        last = turns_to_finish(rules) if is_hard_to_finish(rules) else {}
        self._delays = {
            score: turns - hypot((self._target - score) / self._pace, self._fit.least_turns[0])
            for score, turns in last.items()
        }
        hopeful = [score for score, turns in last.items() if turns < MOST_TURNS]
        self._usual_delay = self._delays[min(hopeful)] if hopeful else 0.0

    def odds_against(self, scores: Sequence[int], theirs: int, opens: bool) -> Sequence[float]:
        tempo, (my_least, their_least), least_variance, slope, sudden_loss = self._fit
        their_turns = (self._target - theirs) / self._pace
        delay, usual = self._delays.get, self._usual_delay
        allowed = hypot(their_turns, their_least) + tempo[opens] + delay(theirs, usual)
        least_variance += usual**2
        sudden = opens * sudden_loss * (1 / self.lead_survives(self._target - theirs - 1) - 1)
        odds = []
        for score in scores:
            turns = (self._target - score) / self._pace
            spread = sqrt((turns + their_turns) * self._scatter + least_variance)
            lag = slope * (hypot(turns, my_least) + delay(score, usual) - allowed) / spread
            # Softer than exp(lag), which would make a large lead certain and all moves look alike.
            odds.append(exp(4 * asinh(lag / 4)) + sudden)
        return odds

    def lead_survives(self, lead: int) -> float:
        return -expm1(-self._decay * (lead + 0.5 + self.mean_throw / 2))


def _coarse_odds(dice: Dice, unit: int) -> Odds:
    """Count the dice's points in steps of `unit`, so that long turns stay quick to plan.

    A throw is split between the two nearest steps, so that its mean is kept. One that makes no
    step changes nothing, and is left out.
    """
    steps = []
    for points, chance in gains_of(dice, SCORE, FORCE):
        whole, part = divmod(min(points / unit, _STEPS_AHEAD), 1)
        steps += [(int(whole), chance * (1 - part)), (int(whole) + 1, chance * part)]
    counted = chance_of(dice, BUST, WIPE) + sum(chance for step, chance in steps if step)
    gains = merged((step, chance / counted) for step, chance in steps if step)
    return Odds(
        gains, chance_of(dice, BUST) / counted, chance_of(dice, WIPE) / counted, _STEPS_AHEAD
    )
