"""The two kinds of seat in a table: one that plays its best, and one that keeps to a policy.

Best play has a quick form in plain_seat.py, and a general one in house_rule_seat.py.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Protocol

from ..._rules.dice import Throw
from ..._rules.enums import FIRST_TO_TARGET
from ..._rules.state import State
from .._memo import Memo
from .._turn.graph import MAX_POINTS_AHEAD, SharesAfter, too_far_ahead
from .._turn.plans import Plan, Turn
from .._turn.throws import Throws
from .._turn.tracer import PolicyTracer

StateAt = Callable[[int, int], State]
"""The start of a seat's turn, from `mine` and `theirs`."""

WORTHWHILE = 1e-14  # A smaller gain from another plan is rounding error.


class Seat(Protocol):
    """How one of the two players plays."""

    @property
    def has_wipes(self) -> bool:
        """Whether it has come across a wipe, so far."""
        ...

    def first_plan(self, state: State) -> Plan:
        """Return a plan for this turn that banks if it can, for `better_plan` to start from."""
        ...

    def first_plans(self, state_at: StateAt, starts: Iterable[int]) -> dict[int, list[Plan]]:
        """Likewise by `mine` and `theirs`, for at least the scores that follow from `starts`."""
        ...

    def better_plan(self, turn: Turn, bust: float, share: float) -> Plan | None:
        """Return a plan for this turn that is worth more than `share`, if the seat has one."""
        ...

    def share(self, state: State, after: SharesAfter) -> float:
        """Return the share of the turn that starts here."""
        ...


class BestTurn(Protocol):
    """The best play in a turn, from one position on."""

    @property
    def size(self) -> int:
        """About how many bytes it holds."""
        ...

    @property
    def share(self) -> float:
        """The share of rolling at that position."""
        ...

    def roll_value(self, total: int, last_throw: Throw | None, can_hold: bool) -> float | None:
        """Return the share of rolling later in the turn, if it is known exactly."""
        ...

    def plan(self) -> Plan:
        """Return how the turn ends, if that position is its start."""
        ...


def is_chasing(state: State) -> bool:
    """Whether this is the last turn of a round, and it started behind a score of the target."""
    mover, scores = state.current, state.scores
    return state.is_final_round and mover != state.first and scores[mover] < scores[1 - mover]


def turn_from(state: State, after: SharesAfter, unsure: int = 0) -> Turn:
    """Return the rest of a turn, with a row of its own."""
    row, reached = [after(0)], state.score + state.turn_total

    def extend(length: int) -> None:
        row.extend(map(after, range(reached + len(row) - 1, reached + length - 1)))

    row.append(0.0)  # Banking no further points is not a way to end a turn that rolls now.
    return Turn(row, 1, extend, unsure)


class FixedSeat:
    """A seat that keeps to a policy."""

    def __init__(self, tracer: PolicyTracer) -> None:
        self._tracer, self._rules = tracer, tracer.throws.rules
        self._plans: Memo[State, Plan] = Memo()

    @property
    def has_wipes(self) -> bool:
        return self._tracer.throws.has_wiped

    def first_plan(self, state: State) -> Plan:
        return self._plans.get(state) or self._plans.keep(state, self._tracer.plan(state), 300)

    def first_plans(self, state_at: StateAt, starts: Iterable[int]) -> dict[int, list[Plan]]:
        scores, reached, plans = range(self._rules.target), {*starts}, {}
        for mine in scores:
            if mine in reached:
                traced = [self._tracer.plan(state_at(mine, theirs)) for theirs in scores]
                reached.update([mine + points for plan in traced for points, _ in plan.banks])
                plans[mine] = [fit_for_table(plan, self._tracer.throws) for plan in traced]
        return plans

    def better_plan(self, turn: Turn, bust: float, share: float) -> None:
        return None

    def share(self, state: State, after: SharesAfter) -> float:
        banks, bust, wipe = self.first_plan(state)
        share = sum([chance * after(state.score + points) for points, chance in banks])
        return share + bust * after(state.score) + wipe * after(0)


def fit_for_table(plan: Plan, throws: Throws) -> Plan:
    """Keep a plan from making the table's rows longer than they have to be, or can be."""
    rules, highest = throws.rules, plan.banks[-1][0] if plan.banks else 0
    if rules.ending is FIRST_TO_TARGET and highest > rules.target:
        return plan._replace(banks=tuple((min(n, rules.target), p) for n, p in plan.banks))
    if rules.house_rules and highest > 2 * MAX_POINTS_AHEAD:
        raise too_far_ahead(throws)
    return plan
