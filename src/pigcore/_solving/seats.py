"""The two seats of a table, and settling a pair of scores between them.

A seat keeps to a policy, or plays its best. `PlainSeat` restates how a throw counts,
which makes it about three times as quick as `HouseRuleSeat`, which asks the rules.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable

from .._rules.dice import Throw
from .._rules.enums import FIRST_TO_TARGET
from .._rules.rules import Rules
from .._rules.state import State
from .graph import MAX_POINTS_AHEAD, SharesAfter, TurnGraph, too_far_ahead
from .throws import Throws
from .tracer import PolicyTracer
from .turn import (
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
"""The start of a seat's turn, from its own score and the other's."""

# A smaller gain from another plan is rounding error.
_WORTHWHILE = 1e-14
# Only rounding error could keep two equally good plans taking turns for this long.
_MAX_SWEEPS = 200


class BestSeat(ABC):
    """A seat that plays its best."""

    def __init__(self, rules: Rules) -> None:
        self.throws = Throws(rules)
        self._rules = rules

    @abstractmethod
    def first_plan(self, state: State) -> Plan:
        """Return a plan that banks if it can, for `better_plan` to start from."""

    def first_plans(
        self, state_at: StateAt, starts: Iterable[int]
    ) -> dict[int, list[Plan]]:
        """Return the first plans by the seat's own score, and then by the other's.

        They cover at least the own scores that can follow from those in `starts`.
        """
        target = self._rules.target
        plans = {}
        for mine in range(target):
            plan = self.first_plan(state_at(mine, 0))
            plans[mine] = [_fit_for_table(plan, self._rules)] * target
        return plans

    @abstractmethod
    def better_plan(self, turn: Turn, bust: float, share: float) -> Plan | None:
        """Return a plan for this turn that is worth more than `share`, if any is."""

    @abstractmethod
    def best_turn(self, state: State, after: SharesAfter, ahead: int = 0) -> BestTurn:
        """Return the best play from this position, for at least `ahead` more points."""

    def share(self, state: State, after: SharesAfter) -> float:
        """Return the share of the turn that starts here."""
        return self.best_turn(state, after).share


class PlainSeat(BestSeat):
    """A seat that plays its best under plain rules, where a position is a total."""

    def __init__(self, rules: Rules) -> None:
        self._odds = odds_of(rules)
        super().__init__(rules)
        self._plans = Plans(self._odds)
        self._chases = Chases(self._odds)

    @property
    def size(self) -> int:
        """About how many bytes it holds."""
        plans = list(self._plans.values())  # Another thread may be adding one.
        return sum(400 + 90 * len(plan.banks) for plan in plans)

    def first_plan(self, state: State) -> Plan:
        return self._plans[b"\0"]

    def better_plan(self, turn: Turn, bust: float, share: float) -> Plan | None:
        if turn.sweep(self._odds, bust) > share + _WORTHWHILE:
            return self._plans[turn.holds.rstrip(b"\1")]
        return None

    def best_turn(self, state: State, after: SharesAfter, ahead: int = 0) -> BestTurn:
        is_last_turn = state.is_final_round and state.current != state.first
        if is_last_turn and state.score < state.scores[1 - state.current]:
            return _Chase(self._chases, self._plans, state, after)
        needed = min(state.needed, self._odds.horizon)
        return SweptTurn(self._plans, state, after, max(ahead, needed - 2))


class SweptTurn(BestTurn):
    """The best play under plain rules, for at least `ahead` more points."""

    def __init__(
        self, plans: Plans, state: State, after: SharesAfter, ahead: int
    ) -> None:
        turn = turn_from(state, after)
        turn.unsure = turn.at + ahead + 1
        turn.sweep(plans.odds, after(state.score))
        super().__init__(turn.rolls)
        self.holds = turn.holds
        self._plans = plans
        self._first_total = state.turn_total

    def roll_value(
        self, total: int, last_throw: Throw | None, can_hold: bool
    ) -> float | None:
        index = total - self._first_total
        return self.rolls[index] if index < len(self.rolls) else None

    def plan(self) -> Plan:
        return self._plans[self.holds.rstrip(b"\1")]


class _Chase(BestTurn):
    """The best play in a last turn that starts behind. It needs no sweep."""

    def __init__(
        self, chases: Chases, plans: Plans, state: State, after: SharesAfter
    ) -> None:
        to_beat = state.scores[1 - state.current]
        self._chases = chases
        self._plans = plans
        self._gap = to_beat - state.score
        self._tie = after(to_beat)
        super().__init__([self.roll_value(state.turn_total, None, True)])

    def roll_value(self, total: int, last_throw: Throw | None, can_hold: bool) -> float:
        if total < self._gap:
            return self._chases.share(self._gap - total, self._tie)
        return self._plans.odds.scoring

    def plan(self) -> Plan:
        odds = self._plans.odds
        rolls_when_level = odds.scoring > self._tie * TIE
        holds_from = self._gap + 1 if rolls_when_level else self._gap
        return self._plans[bytes(min(holds_from, odds.horizon))]


class HouseRuleSeat(BestSeat):
    """A seat that plays its best under house rules, on a graph for each own score."""

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self._graphs = [TurnGraph(self.throws, score) for score in range(rules.target)]
        # Asking the rules about one whole turn shows early on whether there are wipes.
        self._graphs[0].part(rules.target)

    @property
    def size(self) -> int:
        """About how many bytes it holds."""
        return sum(graph.size for graph in self._graphs) + self.throws.size

    def first_plan(self, state: State) -> Plan:
        return self._graph(state).timid_plan()

    def better_plan(self, turn: Turn, bust: float, share: float) -> Plan | None:
        rules = self._rules
        row = turn.row
        mine = turn.at

        def after(score: int) -> float:
            if score >= len(row):
                if rules.ending is FIRST_TO_TARGET:
                    return 1.0
                if score > rules.target + 2 * MAX_POINTS_AHEAD:
                    raise too_far_ahead(rules)
                turn.extend(score + 1)
            return row[score]

        wipe = row[0] if mine else bust
        best = self._graphs[mine].sweep(after, mine, bust, wipe, rules.target - mine)
        if best.share > share + _WORTHWHILE:
            return _fit_for_table(best.plan(), rules)
        return None

    def best_turn(self, state: State, after: SharesAfter, ahead: int = 0) -> BestTurn:
        score = state.score
        ahead = max(ahead + 1, state.needed)
        return self._graph(state).sweep(after, score, after(score), after(0), ahead)

    def _graph(self, state: State) -> TurnGraph:
        if state.score < self._rules.target and not state.turn_total:
            return self._graphs[state.score]
        return TurnGraph(self.throws, state.score, self.throws.position_of(state))


class FixedSeat:
    """A seat that keeps to a policy. Its methods are those of a `BestSeat`."""

    def __init__(self, tracer: PolicyTracer) -> None:
        self.throws = tracer.throws
        self._tracer = tracer
        self._plans: Memo[State, Plan] = Memo()

    def first_plan(self, state: State) -> Plan:
        known = self._plans.get(state)
        return known or self._plans.keep(state, self._tracer.plan(state), 300)

    def first_plans(
        self, state_at: StateAt, starts: Iterable[int]
    ) -> dict[int, list[Plan]]:
        rules = self.throws.rules
        reached = set(starts)
        plans: dict[int, list[Plan]] = {}
        for mine in range(rules.target):
            if mine in reached:
                plans[mine] = []
                for theirs in range(rules.target):
                    plan = self._tracer.plan(state_at(mine, theirs))
                    reached.update([mine + points for points, _ in plan.banks])
                    plans[mine].append(_fit_for_table(plan, rules))
        return plans

    def better_plan(self, turn: Turn, bust: float, share: float) -> None:
        return None

    def share(self, state: State, after: SharesAfter) -> float:
        banks, bust, wipe = self.first_plan(state)
        share = sum([chance * after(state.score + points) for points, chance in banks])
        return share + bust * after(state.score) + wipe * after(0)


Seat = BestSeat | FixedSeat


def _fit_for_table(plan: Plan, rules: Rules) -> Plan:
    """Keep a plan from making the table's rows longer than they need be, or can be."""
    plan = with_wins_merged(plan, rules, 0)
    if rules.house_rules and plan.banks and plan.banks[-1][0] > 2 * MAX_POINTS_AHEAD:
        raise too_far_ahead(rules)
    return plan


def turn_from(state: State, after: SharesAfter) -> Turn:
    """Return the rest of a turn, with a row of its own."""
    # The row opens with the share after a wipe. The next entry is for the points that
    # the mover has now. It is never read, as the mover rolls.
    row = [after(0), 0.0]
    offset = state.score + state.turn_total - 1

    def extend(length: int) -> None:
        row.extend(map(after, range(offset + len(row), offset + length)))

    return Turn(row, 1, extend)


def alternate(
    one: tuple[float, float], other: tuple[float, float]
) -> tuple[float, float]:
    """Return each player's share as their turn starts, given each plan's `worth`.

    If neither plan ever changes a score, the game is stuck. That counts as even for
    now, and the solver sees to it that no answer rests on it.
    """
    my_worth, i_move = one
    their_worth, they_move = other
    either_moves = i_move + they_move - i_move * they_move
    mine = 0.5
    if either_moves:
        mine = (my_worth + (1 - i_move) * (they_move - their_worth)) / either_moves
    return mine, their_worth + (1 - they_move) * (1 - mine)


def settle(turns: tuple[Turn, Turn], seats: tuple[Seat, Seat]) -> tuple[float, float]:
    """Improve both plans as far as they go, and return the shares as each turn starts.

    One player's plan is improved until it is stable, then the other's, until neither
    changes. Taking them in turn, not at once, is what rules out a cycle (Hoffman and
    Karp, 1966).
    """
    worths = [turns[0].worth(), turns[1].worth()]
    shares = alternate(*worths)
    side = 0
    is_other_stable = False
    for _ in range(_MAX_SWEEPS):
        turn = turns[side]
        plan = seats[side].better_plan(turn, 1 - shares[1 - side], shares[side])
        if plan is not None and plan != turn.plan:
            turn.plan = plan
            worths[side] = turn.worth()
            shares = alternate(*worths)
            is_other_stable = False
        elif is_other_stable:
            break
        else:
            side = 1 - side
            is_other_stable = True
    return shares
