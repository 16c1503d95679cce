"""The two seats of a table, and settling a pair of scores between them.

A seat keeps to a policy, or plays its best. `PlainSeat` restates how a throw counts, which makes it
about three times as quick as `HouseRuleSeat`, which asks the rules.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable

from .._rules.dice import Throw
from .._rules.enums import FIRST_TO_TARGET
from .._rules.rules import Rules
from .._rules.state import State
from ._graph import MAX_POINTS_AHEAD, SharesAfter, Throws, TurnGraph, too_far_ahead
from ._tracer import PolicyTracer
from ._turn import (
    TIE,
    BestTurn,
    Chases,
    Memo,
    Plan,
    Plans,
    Turn,
    odds_of,
    with_wins_merged,
)

StateAt = Callable[[int, int], State]
"""The start of a seat's turn, from `mine` and `theirs`."""

_WORTHWHILE = 1e-14  # A smaller gain from another plan is rounding error.
_MAX_SWEEPS = (
    200  # Only rounding error could keep two equally good plans taking turns this long.
)


class BestSeat(ABC):
    """A seat that plays its best."""

    def __init__(self, rules: Rules) -> None:
        self.throws, self._rules, self._target = Throws(rules), rules, rules.target

    @abstractmethod
    def first_plan(self, state: State) -> Plan:
        """Return a plan for this turn that banks if it can, for `better_plan` to start from."""

    def first_plans(
        self, state_at: StateAt, starts: Iterable[int]
    ) -> dict[int, list[Plan]]:
        """Likewise by `mine` and `theirs`, for at least the scores that follow from `starts`."""
        scores = range(self._target)
        timid = [self.first_plan(state_at(mine, 0)) for mine in scores]
        return {
            mine: [_fit_for_table(timid[mine], self._rules)] * len(scores)
            for mine in scores
        }

    @abstractmethod
    def better_plan(self, turn: Turn, bust: float, share: float) -> Plan | None:
        """Return a plan for this turn that is worth more than `share`, if the seat has one."""

    @abstractmethod
    def best_turn(self, state: State, after: SharesAfter, ahead: int = 0) -> BestTurn:
        """Return the best play from this position on, for at least `ahead` more points."""

    def share(self, state: State, after: SharesAfter) -> float:
        """Return the share of the turn that starts here."""
        return self.best_turn(state, after).share


class PlainSeat(BestSeat):
    """A seat that plays its best under plain rules, where a position is just a turn total."""

    def __init__(self, rules: Rules) -> None:
        self._odds = odds_of(rules)
        super().__init__(rules)
        self._plans, self._chases = Plans(self._odds), Chases(self._odds)

    @property
    def size(self) -> int:
        """About how many bytes it holds. The plans are copied, as another thread may add one."""
        return sum(
            300 + len(holds) + 90 * len(p.banks)
            for holds, p in self._plans.copy().items()
        )

    def first_plan(self, state: State) -> Plan:
        return self._plans[b"\0"]

    def better_plan(self, turn: Turn, bust: float, share: float) -> Plan | None:
        if turn.sweep(self._odds, bust) > share + _WORTHWHILE:
            return self._plans[turn.holds.rstrip(b"\1")]
        return None

    def best_turn(self, state: State, after: SharesAfter, ahead: int = 0) -> BestTurn:
        if is_chasing(state):
            return _Chase(self._chases, self._plans, state, after)
        turn = turn_from(
            state, after, max(ahead + 2, min(state.needed, self._odds.horizon))
        )
        turn.sweep(self._odds, after(state.score))
        return SweptTurn(turn, self._plans, state.turn_total)


class SweptTurn(BestTurn):
    """The best play in any turn but a chase, under plain rules."""

    def __init__(self, turn: Turn, plans: Plans, start: int) -> None:
        super().__init__(turn.rolls)
        self.holds, self._plans, self._start = turn.holds, plans, start
        self.size += len(turn.holds)

    def roll_value(
        self, total: int, last_throw: Throw | None, can_hold: bool
    ) -> float | None:
        index = total - self._start
        return self.rolls[index] if index < len(self.rolls) else None

    def plan(self) -> Plan:
        return self._plans[self.holds.rstrip(b"\1")]


class _Chase(BestTurn):
    def __init__(
        self, chases: Chases, plans: Plans, state: State, after: SharesAfter
    ) -> None:
        leader = state.scores[1 - state.current]
        self._chases, self._plans = chases, plans
        self._gap, self._tie = leader - state.score, after(leader)
        super().__init__([self.roll_value(state.turn_total, None, True)])

    def roll_value(self, total: int, last_throw: Throw | None, can_hold: bool) -> float:
        chases = self._chases
        return (
            chases.share(self._gap - total, self._tie)
            if total < self._gap
            else chases.scoring
        )

    def plan(self) -> Plan:
        rolls_when_level = self._chases.scoring > self._tie * TIE
        return self._plans[
            bytes(min(self._gap + rolls_when_level, self._plans.odds.horizon))
        ]


class HouseRuleSeat(BestSeat):
    """A seat that plays its best under house rules, on a graph of the turn for each own score."""

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        start = self.throws.position(0, None, can_hold=False)
        self._graphs = [
            TurnGraph(self.throws, score, start) for score in range(rules.target)
        ]
        self._graphs[0].part(
            rules.target
        )  # This shows early on whether there are wipes.

    @property
    def size(self) -> int:
        return sum(graph.size for graph in self._graphs) + self.throws.size

    def first_plan(self, state: State) -> Plan:
        return self._graph(state).timid_plan()

    def better_plan(self, turn: Turn, bust: float, share: float) -> Plan | None:
        row, mine, target = turn.row, turn.at, self._target

        def after(score: int) -> float:
            if score < len(row):
                return row[score]
            if self._rules.ending is FIRST_TO_TARGET:
                return 1.0
            if score > target + 2 * MAX_POINTS_AHEAD:
                raise too_far_ahead(self._rules)
            turn.extend(score + 1)
            return row[score]

        swept = self._graphs[mine].sweep(
            after, bust, row[0] if mine else bust, target - mine
        )
        if swept.share > share + _WORTHWHILE:
            return _fit_for_table(swept.plan(), self._rules)
        return None

    def best_turn(self, state: State, after: SharesAfter, ahead: int = 0) -> BestTurn:
        needed = max(ahead + 1, state.needed)
        return self._graph(state).sweep(after, after(state.score), after(0), needed)

    def _graph(self, state: State) -> TurnGraph:
        if state.score < self._target and not state.turn_total:
            return self._graphs[state.score]
        return TurnGraph(self.throws, state.score, self.throws.position_of(state))


class FixedSeat:
    """A seat that keeps to a policy. It is asked what a `BestSeat` is asked."""

    def __init__(self, tracer: PolicyTracer) -> None:
        self.throws, self._rules, self._tracer = (
            tracer.throws,
            tracer.throws.rules,
            tracer,
        )
        self._plans: Memo[State, Plan] = Memo()

    def first_plan(self, state: State) -> Plan:
        return self._plans.get(state) or self._plans.keep(
            state, self._tracer.plan(state), 300
        )

    def first_plans(
        self, state_at: StateAt, starts: Iterable[int]
    ) -> dict[int, list[Plan]]:
        scores, reached, plans = range(self._rules.target), {*starts}, {}
        for mine in scores:
            if mine in reached:
                traced = [
                    self._tracer.plan(state_at(mine, theirs)) for theirs in scores
                ]
                reached.update(
                    [mine + points for plan in traced for points, _ in plan.banks]
                )
                plans[mine] = [_fit_for_table(plan, self._rules) for plan in traced]
        return plans

    def better_plan(self, turn: Turn, bust: float, share: float) -> None:
        return None

    def share(self, state: State, after: SharesAfter) -> float:
        banks, bust, wipe = self.first_plan(state)
        share = sum([chance * after(state.score + points) for points, chance in banks])
        return share + bust * after(state.score) + wipe * after(0)


Seat = BestSeat | FixedSeat


def _fit_for_table(plan: Plan, rules: Rules) -> Plan:
    """Keep a plan from making the table's rows longer than they have to be, or can be."""
    plan = with_wins_merged(plan, rules, 0)
    if rules.house_rules and plan.banks and plan.banks[-1][0] > 2 * MAX_POINTS_AHEAD:
        raise too_far_ahead(rules)
    return plan


def is_chasing(state: State) -> bool:
    """Whether this is the last turn of a round, and it started behind a score of the target."""
    mover, scores = state.current, state.scores
    return (
        state.is_final_round
        and mover != state.first
        and scores[mover] < scores[1 - mover]
    )


def turn_from(state: State, after: SharesAfter, unsure: int = 0) -> Turn:
    """Return the rest of a turn, with a row of its own."""
    row, reached = [after(0)], state.score + state.turn_total

    def extend(length: int) -> None:
        row.extend(map(after, range(reached + len(row) - 1, reached + length - 1)))

    row.append(
        0.0
    )  # Banking no further points is not a way to end a turn that rolls now.
    return Turn(row, 1, extend, unsure)


def alternate(
    one: tuple[float, float], other: tuple[float, float]
) -> tuple[float, float]:
    """Return each player's share when up, given the `worth` of each one's plan.

    If neither plan ever changes a score, the game is stuck. That counts as even for now, and
    the solver sees to it that no answer rests on it.
    """
    (share, moves), (their_share, they_move) = one, other
    leave = moves + they_move - moves * they_move
    first = (share + (1 - moves) * (they_move - their_share)) / leave if leave else 0.5
    return first, their_share + (1 - they_move) * (1 - first)


def settle(turns: tuple[Turn, Turn], seats: tuple[Seat, Seat]) -> tuple[float, float]:
    """Improve both players' plans as far as they go, and return each one's share when up.

    One player's plan is improved until it is stable, then the other's, until neither changes.
    Taking them in turn, not at once, is what rules out a cycle (Hoffman and Karp, 1966).
    """
    worths = [turns[0].worth(), turns[1].worth()]
    shares = alternate(*worths)
    side, is_other_stable = 0, False
    for _ in range(_MAX_SWEEPS):
        turn = turns[side]
        plan = seats[side].better_plan(turn, 1 - shares[1 - side], shares[side])
        if plan is not None and plan != turn.plan:
            turn.plan = plan
            worths[side] = turn.worth()
            shares, is_other_stable = alternate(*worths), False
        elif is_other_stable:
            break
        else:
            side, is_other_stable = 1 - side, True
    return shares
