"""Measuring a policy by games that it has played, with the luck cancelled.

A game's result is split into *skill* and *luck*, so that luck is 0 on average. Skill
plus any part of luck then estimates the policy's share. The part taken is the one that
varies least: none for a good policy, and all for one that never wins.

Against perfect play, skill is one half, less what the policy's mistakes gave away. At
a larger table the judge only estimates, and its errors must not reach the result. So
there, luck is added up from events whose chances are known exactly, and the judge says
only how much each of them weighs.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from math import sqrt
from operator import mul

from .._game.protocols import Policy
from .._rules.enums import HOLD, ROLL, Action
from .._rules.rules import Rules, check_table_size
from .._rules.state import State, after_turn
from .._solving.chain import endings_of
from .._solving.solution import solve
from .._solving.tracer import PolicyTracer
from .._support.statistics import Z_95, margin_between
from .habits import Critique, Habits
from .judge import Judge

# With no number of games given, sampling stops at this margin, or after so many games.
_MARGIN = 0.005
MOST_GAMES = 20_000

ROUNDING = 1e-10  # Actions whose shares differ by less are equally good.
_RARE_COST = 2 / 3  # What a mistake is taken to cost, if it is too rare to be seen.

Choices = Sequence[tuple[State, Action]]


def opponent_at(rules: Rules, table_size: int) -> Policy:
    """Return the policy for all other seats: perfect play, or that of `Expert`."""
    return solve(rules) if table_size == 2 else Judge(rules, "if quick").best


class Sample:
    """What a policy's games have shown. Play them from each seat in turn."""

    def __init__(self, rules: Rules, table_size: int = 2) -> None:
        check_table_size(table_size, rules)
        self._rules, self._table_size = rules, table_size
        self._judge = Judge(rules, "if possible" if table_size == 2 else "if quick")
        self.opponent = opponent_at(rules, table_size)
        self._expert = PolicyTracer(self.opponent, rules)
        self._holder = PolicyTracer(lambda state: HOLD, rules)
        self._skills: list[float] = []
        self._lucks: list[float] = []
        self._match_starts = [0]
        self._mistakes: Counter[tuple[State, Action, float]] = Counter()

    @property
    def games(self) -> int:
        return len(self._skills)

    @property
    def margin(self) -> float:
        """How far the 95% interval goes either way. It takes a pass over all games."""
        return self._estimate()[1]

    @property
    def is_precise(self) -> bool:
        """Whether the share is known to half a percentage point either way."""
        return self.margin <= _MARGIN

    def add(self, seat: int, positions: Sequence[State], choices: Choices) -> None:
        """Count a game, by its positions between turns and the seat's choices."""
        share = (positions[-1].shares or self._judge.chances(positions[-1]))[seat]
        given_away = sum([self._price(state, action) for state, action in choices])
        if self._table_size == 2:
            skill = 0.5 - given_away
        else:
            skill = share - self._luck(seat, positions, choices)
        self.add_result(skill, share)

    def add_result(self, skill: float, share: float) -> None:
        self._skills.append(skill)
        self._lucks.append(share - skill)

    def end_match(self) -> None:
        """Say that one copy of the policy played the games since the last such call.

        With no calls, games count as independent. One match alone has no finite margin.
        """
        if self.games > self._match_starts[-1]:
            self._match_starts.append(self.games)

    def critique(self) -> Critique:
        """Return what two games or more have shown."""
        share, margin = self._estimate()
        most = 0.5 if self._table_size == 2 else 1.0
        share = min(most, max(0.0, share))
        scale = 1 / self.games
        if self._table_size == 2 and self._mistakes:
            # The costs add up to the estimate, in which luck has a part too.
            scale = (0.5 - share) / (self.games / 2 - sum(self._skills))
        turns = []
        for (state, best, loss), times in self._mistakes.items():
            cost, visits = scale * loss * times, times / self.games
            wrong = cost, visits, state.turn_total, state.last_throw, best
            turns.append((state.replace(turn_total=0, last_throw=None), [wrong]))
        habits = Habits(turns, self._rules)
        return Critique(
            share,
            habits.with_fixes({}),
            habits.mistakes(),
            interval=(max(0.0, share - margin), min(most, share + margin)),
            games=self.games,
            table_size=self._table_size,
        )

    def _estimate(self) -> tuple[float, float]:
        """Return the share, and the margin of its interval."""
        skills, lucks, games = self._skills, self._lucks, self.games
        if games < 2:
            return 1 / self._table_size, 1.0
        # Luck is measured from its true mean of 0. Otherwise two lost games could
        # outweigh skill.
        against_luck = sum(skills) * sum(lucks) / games - sum(map(mul, skills, lucks))
        part = min(1.0, max(0.0, against_luck / (sum(map(mul, lucks, lucks)) or 1)))
        results = [s + part * luck for s, luck in zip(skills, lucks, strict=True)]
        mean = sum(results) / games
        variance = sum([(result - mean) ** 2 for result in results]) / games
        # As in Wilson's interval, a share that lies further off is allowed the variance
        # that it would have, if rare and costly games made up the difference.
        room = _RARE_COST * Z_95**2 / (2 * games)
        margin = room + sqrt(room**2 + Z_95**2 * variance / (games - 1))
        if len(self._match_starts) > 1:
            bounds = pairwise([*self._match_starts, games])
            matches = [(b - a, sum(results[a:b])) for a, b in bounds if a < b]
            margin = max(margin, margin_between(matches))
        return mean, margin

    def _price(self, state: State, action: Action) -> float:
        """Take note of a choice, and return the share that it gave away."""
        best = self._judge.best(state)
        if action is best:
            return 0.0
        values = self._judge.rough_values(state)
        loss = values[best] - values[action]
        if loss <= ROUNDING:
            return 0.0
        self._mistakes[state, best, loss] += 1
        return loss

    def _luck(self, seat: int, positions: Sequence[State], choices: Choices) -> float:
        """Return what the dice gave a seat in a game at a table of three or more."""
        own = [start for start in positions[:-1] if start.current == seat]
        others = [turn for turn in pairwise(positions) if turn[0].current != seat]
        return self._own_luck(own, choices) + self._luck_from(others, seat)

    def _own_luck(self, starts: list[State], choices: Choices) -> float:
        """Return the stakes that the policy's rolls got to, less what was to expect."""
        stakes = {(at.scores, at.rounds_left): self._judge.stakes(at) for at in starts}
        luck = 0.0
        for state, _ in choices:
            luck += stakes[state.scores, state.rounds_left](state.turn_total)
        rolls = starts + [state for state, action in choices if action is ROLL]
        once = [(ROLL, state.turn_total + 1) for state in rolls]
        for state, trace in zip(rolls, self._holder.traces(rolls, once), strict=True):
            stake = stakes[state.scores, state.rounds_left]
            luck -= sum([c.reach * stake(c.total) for c in trace.choices if c.holds])
        return luck

    def _luck_from(self, turns: list[tuple[State, State]], seat: int) -> float:
        """Return what a seat gained by how Experts' turns ended, above the mean."""
        luck = 0.0
        plans = self._expert.plans([start for start, _ in turns])
        for (start, end), plan in zip(turns, plans, strict=True):
            for score, chance in endings_of(plan, start.score):
                chances = self._judge.rough_chances(after_turn(start, score))
                luck -= chance * chances[seat]
            luck += self._judge.rough_chances(end)[seat]
        return luck
