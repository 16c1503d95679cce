"""Finding advice that can be pasted: one `if` statement that mends much of a habit.

A fix says in which turns it applies, by a few conditions on the scores, and up to which
turn total to roll there, or from which to hold. What each such limit would gain is
estimated in a sample of the policy's turns. The caller then tries the best fix exactly.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import compress
from operator import attrgetter
from typing import Any, NamedTuple

from .._rules.enums import HOLD, ROLL, Action
from .._rules.rules import Rules
from .._rules.state import State
from ._chain import endings_of
from ._races import break_even
from ._solution import solved_table
from ._tracer import PolicyTracer, Trace
from ._turn import Plan

_MOST_CONDITIONS = 3
_LEAST_IMPROVEMENT = 1.03  # One more condition must raise the gain by this factor.
_PARTS_OF_BREAK_EVEN = (0.2, 0.4, 0.6, 0.75, 0.9, 1, 1.1, 1.25, 1.5, 1.75, 2, 2.5)
_STEPS_OF_SCORE = 10


class Condition(NamedTuple):
    """A test that comes out the same all through a turn."""

    code: str
    is_met: Callable[[State], object]


class Limit(NamedTuple):
    """A turn total, by the turn's start, and code that tests for being on either side."""

    below: str
    from_there: str
    total: Callable[[State], int]


class Rule(NamedTuple):
    """In turns that meet the conditions: roll below the limit, or hold from it on."""

    conditions: list[Condition]
    action: Action
    limit: Limit

    @property
    def code(self) -> str:
        tests = [condition.code for condition in self.conditions]
        tests.append(self.limit.below if self.action is ROLL else self.limit.from_there)
        return f'if {" and ".join(tests)}: return "{self.action}"'

    def changes(self, start: State, trace: Trace) -> bool:
        """Whether it changes this turn, which meets the conditions."""
        limit = self.limit.total(start)
        if self.action is ROLL:
            return any(each.holds for each in trace.choices if each.total < limit)
        return any(each.holds < 1 for each in trace.choices if each.total >= limit)


class RuleFinder:
    """Searches for rules by what they would gain in these turns of a policy."""

    def __init__(self, turns: Sequence[tuple[State, Trace]], rules: Rules) -> None:
        self._turns, self._starts = turns, [start for start, _ in turns]
        self._conditions = [
            (condition, [*map(condition.is_met, self._starts)])
            for condition in _conditions(self._starts)
        ]
        self._longest = round(10 * break_even(rules))
        self._holder = PolicyTracer(lambda state: HOLD, rules)
        self._plans: dict[tuple[int, int], Plan] = {}
        table = solved_table(rules)
        self._shares_after = [*map(table.shares_after, self._starts)]
        self._shares = [self._share(n, turns[n][1].plan) for n in range(len(turns))]
        self._gains = [(limit, self._gains_of(limit)) for limit in _limits(rules)]

    def best(self, action: Action, has_habit: list[bool]) -> tuple[float, Rule]:
        """Return the best rule for a habit, and the sum of its gains in these turns.

        A rule gets no credit for mending other habits, but all the blame for its harm.
        """
        found = []
        for limit, gains in self._gains:
            credits = [
                gain if is_credited or gain < 0 else 0.0
                for gain, is_credited in zip(gains[action], has_habit, strict=True)
            ]
            gain, conditions = self._narrow(credits)
            found.append((gain, Rule(conditions, action, limit)))
        return max(found, key=lambda pair: pair[0])

    def _narrow(self, gains: list[float]) -> tuple[float, list[Condition]]:
        """Add the condition that helps most, for as long as one helps."""
        total, chosen = sum(gains), list[Condition]()
        while len(chosen) < _MOST_CONDITIONS and min(gains) < 0 < max(gains):
            totals = [sum(compress(gains, met)) for _, met in self._conditions]
            if max(totals) <= total * _LEAST_IMPROVEMENT:
                break
            total = max(totals)
            condition, met = self._conditions[totals.index(total)]
            chosen.append(condition)
            gains = [g if is_met else 0.0 for g, is_met in zip(gains, met, strict=True)]
        return total, chosen

    def _gains_of(self, limit: Limit) -> dict[Action, list[float]]:
        """Estimate each turn's gain, as if a changed turn held just from the limit."""
        gains = {ROLL: [0.0] * len(self._turns), HOLD: [0.0] * len(self._turns)}
        for number, (start, trace) in enumerate(self._turns):
            plan = self._plan(start, min(limit.total(start), self._longest))
            gain = self._share(number, plan) - self._shares[number]
            for action in gains:
                if Rule([], action, limit).changes(start, trace):
                    gains[action][number] = gain
        return gains

    def _plan(self, start: State, total: int) -> Plan:
        key = start.score if start.rules.house_rules else 0, total
        if key not in self._plans:
            self._plans[key] = self._holder.traces([start], [(ROLL, total)])[0].plan
        return self._plans[key]

    def _share(self, number: int, plan: Plan) -> float:
        after, score = self._shares_after[number], self._starts[number].score
        return sum([chance * after(end) for end, chance in endings_of(plan, score)])


def _limits(rules: Rules) -> Iterator[Limit]:
    yield Limit("state.needed", "not state.needed", attrgetter("needed"))
    totals = sorted({round(part * break_even(rules)) for part in _PARTS_OF_BREAK_EVEN})
    for total in totals:
        yield _turn_total_limit(total)
    if not rules.rounds:
        for total in totals[:4]:
            yield _score_limit(rules.target + total)


def _turn_total_limit(total: int) -> Limit:
    return Limit(
        f"state.turn_total < {total} and state.needed",
        f"(state.turn_total >= {total} or not state.needed)",
        lambda start: min(total, start.needed),
    )


def _score_limit(score: int) -> Limit:
    return Limit(
        f"state.score + state.turn_total < {score}",
        f"state.score + state.turn_total >= {score}",
        lambda start: score - start.score,
    )


_FLAGS: dict[str, Callable[[State], Any]] = {
    "state.is_final_round": attrgetter("is_final_round"),
    "state.seats_to_follow": attrgetter("seats_to_follow"),
}
_NUMBERS: dict[str, Callable[[State], int]] = {
    "state.score": attrgetter("score"),
    "max(state.opponent_scores)": lambda at: at.scores[1 - at.current],
    "state.score - max(state.opponent_scores)": lambda at: (
        2 * at.score - sum(at.scores)
    ),
    "state.rounds_left": lambda at: at.rounds_left or 0,
}


def _conditions(starts: Sequence[State]) -> Iterator[Condition]:
    """Yield conditions that tell these turns apart, with round numbers."""
    for code, read in _FLAGS.items():
        yield from _either_way(code, f"not {code}", read)
    for code, read in _NUMBERS.items():
        values = [*map(read, starts)]
        step = _round_step(max(values) / _STEPS_OF_SCORE)
        for cut in sorted({value // step * step for value in values})[1:]:
            test = _at_least(read, cut)
            yield from _either_way(f"{code} >= {cut}", f"{code} < {cut}", test)


def _round_step(size: float) -> int:
    return min((1, 2, 5, 10, 20, 50, 100), key=lambda step: abs(step - size))


def _at_least(read: Callable[[State], int], cut: int) -> Callable[[State], bool]:
    return lambda state: read(state) >= cut


def _either_way(
    code: str, opposite: str, test: Callable[[State], object]
) -> list[Condition]:
    return [Condition(code, test), Condition(opposite, lambda state: not test(state))]
