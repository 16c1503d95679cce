"""Finding advice that can be pasted: one `if` statement that mends much of a habit.

A fix says in which turns it applies, by a few conditions, and up to which turn total to
roll there, or from which to hold. What each such limit would gain is estimated in a
sample of the policy's turns. The caller then tries the best fix exactly.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import compress
from operator import attrgetter, mul
from typing import Any, NamedTuple

from .._judging.habits import Mistake
from .._judging.races import break_even
from .._rules.enums import FIRST_TO_TARGET, HOLD, ROLL, Action
from .._rules.rules import Rules
from .._rules.state import State
from .._solving.chain import endings_of
from .._solving.solution import solved_table
from .._solving.tracer import NO_OVERRIDE, Override, PolicyTracer, Trace
from .._solving.turn import Plan

# The limits to try, as parts of the dice's break-even total.
_TURN_TOTALS = (0.4, 0.6, 0.75, 0.9, 1, 1.05, 1.15, 1.25, 1.5, 1.75, 2, 2.5)
_POINTS_PAST_TARGET = (0.25, 0.5, 0.75)

# Conditions are added one at a time. Harm counts less at first, since later ones can
# still remove it. Otherwise the first would shut out most of the gain along with it.
_WEIGHTS_OF_HARM = (0.3, 0.6, 1.0)
# A condition is dropped if this part of the gain remains without it.
_NEARLY_ALL = 0.95


class Condition(NamedTuple):
    """A test that comes out the same all through a turn."""

    code: str
    is_met: Callable[[State], Any]


class Limit(NamedTuple):
    """To roll below a turn total, or to hold from it on."""

    action: Action
    code: str
    total: Callable[[State], int]
    """The turn total, by the start of the turn."""

    def changes(self, start: State, trace: Trace) -> bool:
        """Whether the policy plays this turn otherwise."""
        total = self.total(start)
        if self.action is ROLL:
            return trace.first_hold < total
        return trace.last_roll >= total


class Rule(NamedTuple):
    """A limit for the turns that meet some conditions."""

    conditions: list[Condition]
    limit: Limit

    @property
    def code(self) -> str:
        tests = [condition.code for condition in self.conditions] + [self.limit.code]
        return f'if {" and ".join(tests)}: return "{self.limit.action}"'

    def fits(self, start: State) -> bool:
        return all(condition.is_met(start) for condition in self.conditions)

    def override(self, start: State) -> Override:
        limit = self.limit
        return (limit.action, limit.total(start)) if self.fits(start) else NO_OVERRIDE


_Tested = tuple[Condition, list[bool]]
"""A condition, and whether each of the sampled turns meets it."""

_NOT_FINAL = "not state.is_final_round"


class RuleFinder:
    """Searches for rules by what they would gain in these turns of a policy."""

    def __init__(
        self, starts: Sequence[State], traces: Sequence[Trace], rules: Rules
    ) -> None:
        self._conditions = [
            (condition, [bool(condition.is_met(start)) for start in starts])
            for condition in _conditions(starts)
        ]
        self._longest = round(5 * break_even(rules))
        self._holder = PolicyTracer(lambda state: HOLD, rules)
        self._plans: dict[tuple[int, int], Plan] = {}
        limits = [*_limits(rules)]
        by_turn = map(partial(self._gains_in_turn, limits), starts, traces)
        self._gains = [*zip(limits, zip(*by_turn, strict=True), strict=True)]

    def best(self, example: Mistake, has_habit: list[bool]) -> tuple[float, Rule]:
        """Return the best rule for a habit, after the sum of its gains in these turns.

        A rule gets no credit for mending other habits, but all the blame for its harm.
        """
        # A rule to hold must never bank a loss, though the sample may show none.
        guards: list[_Tested] = []
        rules = example.state.rules
        has_final_round = rules.rounds or rules.ending is not FIRST_TO_TARGET
        holds_before_it = example.best is HOLD and not example.state.is_final_round
        if has_final_round and holds_before_it:
            guards = [t for t in self._conditions if t[0].code == _NOT_FINAL]
        found = []
        for limit, gains in self._gains:
            if limit.action is example.best:
                counted = [
                    gain if is_credited or gain < 0 else 0.0
                    for gain, is_credited in zip(gains, has_habit, strict=True)
                ]
                gain, conditions = self._narrow(_kept(counted, guards))
                rule = Rule([each for each, _ in guards + conditions], limit)
                found.append((gain, rule))
        return max(found, key=lambda pair: pair[0])

    def _narrow(self, gains: list[float]) -> tuple[float, list[_Tested]]:
        """Return the most that conditions keep of these gains, and those conditions."""
        chosen: list[_Tested] = []
        for weight in _WEIGHTS_OF_HARM:
            weighed = [g if g > 0 else weight * g for g in _kept(gains, chosen)]
            totals = [sum(compress(weighed, met)) for _, met in self._conditions]
            chosen.append(self._conditions[totals.index(max(totals))])
        total = sum(_kept(gains, chosen))
        for number in reversed(range(len(chosen))):
            fewer = chosen[:number] + chosen[number + 1 :]
            if sum(_kept(gains, fewer)) >= _NEARLY_ALL * total:
                chosen = fewer
        return sum(_kept(gains, chosen)), chosen

    def _gains_in_turn(
        self, limits: list[Limit], start: State, trace: Trace
    ) -> list[float]:
        """Estimate each limit's gain, as if it made the turn hold from just there."""
        share_after = solved_table(start.rules).shares_after(start)

        def share_of(plan: Plan) -> float:
            endings = endings_of(plan, start.score)
            return sum([chance * share_after(score) for score, chance in endings])

        @cache
        def gain_of(total: int) -> float:
            return share_of(self._plan(start, min(total, self._longest))) - as_played

        as_played = share_of(trace.plan)
        return [
            gain_of(limit.total(start)) if limit.changes(start, trace) else 0.0
            for limit in limits
        ]

    def _plan(self, start: State, total: int) -> Plan:
        """Return how a turn ends that holds from this total."""
        key = start.score if start.rules.house_rules else 0, total
        if key not in self._plans:
            self._plans[key] = self._holder.traces([start], [(ROLL, total)])[0].plan
        return self._plans[key]


def _kept(gains: list[float], conditions: list[_Tested]) -> list[float]:
    """Return the gains, with 0 for each turn that fails one of the conditions."""
    for _, met in conditions:
        gains = [*map(mul, gains, met)]
    return gains


def _limits(rules: Rules) -> Iterator[Limit]:
    """Yield the limits to try, with the simplest first."""
    yield Limit(ROLL, "state.needed", attrgetter("needed"))
    yield Limit(HOLD, "not state.needed", attrgetter("needed"))
    for total in sorted({round(part * break_even(rules)) for part in _TURN_TOTALS}):
        yield from _limits_at_total(total)
    if not rules.rounds:
        for part in _POINTS_PAST_TARGET:
            yield from _limits_at_score(rules.target + round(part * break_even(rules)))


def _limits_at_total(total: int) -> Iterator[Limit]:
    code = f"state.turn_total < {total} and state.needed"
    yield Limit(ROLL, code, lambda start: min(total, start.needed))
    yield Limit(HOLD, f"state.turn_total >= {total}", lambda start: total)


def _limits_at_score(score: int) -> Iterator[Limit]:
    for action, sign in (ROLL, "<"), (HOLD, ">="):
        code = f"state.score + state.turn_total {sign} {score}"
        yield Limit(action, code, lambda start: score - start.score)


def _their_score(state: State) -> int:
    return state.scores[1 - state.current]


_NUMBERS: dict[str, Callable[[State], int]] = {
    "state.score": attrgetter("score"),
    "max(state.opponent_scores)": _their_score,
    "state.score - max(state.opponent_scores)": lambda at: at.score - _their_score(at),
    "state.rounds_left": lambda state: state.rounds_left or 0,
}


def _conditions(starts: Sequence[State]) -> Iterator[Condition]:
    """Yield conditions that tell these turns apart, with round numbers."""
    for name in "is_final_round", "seats_to_follow":
        yield from _either_way(f"state.{name}", f"not state.{name}", attrgetter(name))
    for code, read in _NUMBERS.items():
        values = [*map(read, starts)]
        step = max(n for n in (1, 2, 5, 10, 20, 50) if n <= max(1, max(values) / 8))
        for cut in sorted({value // step * step for value in values})[1:]:
            test = partial(_is_at_least, read, cut)
            yield from _either_way(f"{code} >= {cut}", f"{code} < {cut}", test)


def _is_at_least(read: Callable[[State], int], cut: int, state: State) -> bool:
    return read(state) >= cut


def _either_way(code: str, opposite: str, test: Callable[..., Any]) -> list[Condition]:
    return [Condition(code, test), Condition(opposite, lambda state: not test(state))]
