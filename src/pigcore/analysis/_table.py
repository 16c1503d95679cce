"""A solved game: the shares and plans at every pair of scores, and the answers that follow.

Only what holds between turns is stored, so memory grows with the square of the target. A position
within a turn takes one sweep, which is kept for a while.

Once passes.py has filled a table in, all that changes in it is a `Memo` or like one. So threads may
share it.
"""

from __future__ import annotations

from collections.abc import Callable

import attrs

from ..._rules.dice import Throw
from ..._rules.enums import HOLD, ROLL, Action, Ending
from ..._rules.gate import is_plain
from ..._rules.rules import Rules
from ..._rules.state import State, with_points
from .._memo import Memo
from .._turn.graph import SharesAfter
from .._turn.odds import Odds, odds_of
from .._turn.plans import Plan, best_action
from .._turn.tracer import PolicyTracer
from .final_round import FinalRound
from .house_rule_seat import HouseRuleSeat
from .plain_seat import PlainSeat
from .seats import BestTurn, FixedSeat, Seat, is_chasing

Tracers = tuple[PolicyTracer | None, PolicyTracer | None]


class ScoreTable:
    """Both seats' best play. Or, given a tracer for one seat, the other's best reply.

    It answers for two-seat positions in which `first` opens the round and the mover plays its
    best. A fixed seat covers only the scores that it can reach from `starts`.
    """

    def __init__(
        self,
        rules: Rules,
        tracers: Tracers = (None, None),
        first: int = 0,
        starts: tuple[int, ...] = (0,),
    ) -> None:
        self.rules, self.first = rules, first
        self._best = PlainSeat(rules) if is_plain(rules) else HouseRuleSeat(rules)
        one, other = (FixedSeat(tracer) if tracer else self._best for tracer in tracers)
        self.seats: tuple[Seat, Seat] = one, other
        self.final_round = FinalRound(rules, self.seats, self._share_below_target)
        self.is_mirrored = rules.ending is not Ending.FINISH_ROUND and one is other
        """Whether both seats play alike. They then share their rows."""

        own = [_Rows(self, seat, starts) for seat in ((0,) if self.is_mirrored else (0, 1))]
        by_seat = own[0], own[-1]
        self.scores = [rows.scores for rows in by_seat]
        """The scores that each seat can have, falling."""
        self.shares = [rows.shares for rows in by_seat]
        """A seat's share once its turn has ended on these scores. Rows grow past the target."""
        self.plans = [rows.plans for rows in by_seat]
        self.holds = [rows.holds for rows in by_seat]
        """Under plain rules, where to hold. Otherwise these are empty."""
        self.stuck: list[frozenset[int]] = [frozenset(), frozenset()]
        """The scores from which a seat may never finish the game. Only house rules have any."""
        self._turns: Memo[tuple[tuple[int, ...], int, int], BestTurn] = Memo()

    @property
    def odds(self) -> Odds:
        """The odds of a roll, under plain rules."""
        return odds_of(self.rules)

    @property
    def size(self) -> int:
        """About how many bytes it holds."""
        rows = [row for rows in self.shares[: 1 if self.is_mirrored else 2] for row in rows]
        memos = self._turns.size + self.final_round.last_turns.size
        return 70 * sum(map(len, rows)) + self._best.size + memos

    def is_fixed(self, seat: int) -> bool:
        return self.seats[seat] is not self._best

    def scores_beside(self, score: int) -> list[int]:
        """Return the scores of seat 1 that make the pairs with this one of seat 0, falling."""
        return self.scores[1][-score - 1 :] if self.is_mirrored else self.scores[1]

    def state_at(self, seat: int, mine: int, theirs: int) -> State:
        """Return the start of a seat's turn."""
        scores = (theirs, mine) if seat else (mine, theirs)
        return State(scores, current=seat, first=self.first, rules=self.rules)

    def action(self, state: State) -> Action:
        """Return the best action, where the mover can hold."""
        mover, total = state.current, state.turn_total
        mine, theirs = state.scores[mover], state.scores[1 - mover]
        if not state.is_final_round:
            holds = self.holds[mover][theirs][mine]
            if total < len(holds):
                return HOLD if holds[total] else ROLL
        elif is_chasing(state) and mine + total != theirs:  # A hold ends the game: won, or lost.
            return ROLL if state.needed else HOLD
        if (hold := self.hold_value(state)) == 1:
            return HOLD
        return best_action({ROLL: self.roll_value(state), HOLD: hold})

    def hold_value(self, state: State) -> float:
        """Return the mover's share after holding."""
        mover = state.current
        score = state.scores[mover] + state.turn_total
        if not state.is_final_round:
            row = self.shares[mover][state.scores[1 - mover]]
            if score < len(row):
                return row[score]
        return self.final_round.shares_after(state)(score)

    def roll_value(self, state: State) -> float:
        """Return the mover's share after rolling, and playing on perfectly."""
        turn = self._turns.get((state.scores, state.current, state.first))
        if turn is None:
            start = attrs.evolve(state, turn_total=0, forced=False, last_throw=None)
            # With no turn total, an opener's final round can read as the end of the game.
            turn = None if start.is_over else self.best_turn(start)
        if turn is not None:
            share = turn.roll_value(state.turn_total, state.last_throw, state.can_hold)
            if share is not None:
                return share
        # The sweep from the start of the turn had no need to come this way.
        return self._best.best_turn(state, self._shares_after(state)).share

    def values_in_turn(self, start: State) -> Callable[[int, Throw | None], tuple[float, float]]:
        """Return the shares of rolling and of holding in one turn, by total and last throw."""
        roll_value, after = self.best_turn(start).roll_value, self._shares_after(start)
        score = start.score

        def values(total: int, last_throw: Throw | None) -> tuple[float, float]:
            roll = roll_value(total, last_throw, True)
            if roll is None:
                roll = self.roll_value(with_points(start, total, False, last_throw))
            return roll, after(score + total)

        return values

    def plan(self, start: State) -> Plan:
        """Return how a turn that starts here ends."""
        if start.is_final_round:
            return self.best_turn(start).plan()
        return self.plans[start.current][start.scores[1 - start.current]][start.score]

    def best_turn(self, start: State) -> BestTurn:
        """Return the best play in a turn that starts here."""
        key = start.scores, start.current, start.first
        turn = self._turns.get(key)
        if turn is None:
            turn = self._best.best_turn(start, self._shares_after(start))
            self._turns.keep(key, turn, turn.size)
        return turn

    def _shares_after(self, state: State) -> SharesAfter:
        beyond = self.final_round.shares_after(state)
        if state.is_final_round:
            return beyond
        row = self.shares[state.current][state.scores[1 - state.current]]
        return lambda score: row[score] if score < len(row) else beyond(score)

    def _share_below_target(self, state: State) -> float:
        other = 1 - state.current
        return 1 - self.shares[other][state.score][state.scores[other]]


class _Rows:
    """One seat's part of a table, before it is solved."""

    def __init__(self, table: ScoreTable, seat: int, starts: tuple[int, ...]) -> None:
        size = range(table.rules.target)
        plans = table.seats[seat].first_plans(lambda *pair: table.state_at(seat, *pair), starts)
        self.scores = sorted(plans, reverse=True)
        self.shares = [[0.5 for _ in size] for _ in size]
        self.holds = [[b"" for _ in size] for _ in size]
        # A score that the seat cannot have is never read, so any plan may fill its place.
        by_mine = [plans.get(mine, plans[0]) for mine in size]
        self.plans = [[by_theirs[theirs] for by_theirs in by_mine] for theirs in size]
