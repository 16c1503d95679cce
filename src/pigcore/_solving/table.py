"""A solved game: the shares and plans at every pair of scores, and what follows.

Only what holds between turns is stored, so memory grows with the square of the target.
A position within a turn takes one sweep, which is kept for a while.

Once the solver has filled a table in, it changes only by remembering results that can
be worked out again. So threads may share it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from functools import cache, partial

import attrs

from .._rules.dice import Throw
from .._rules.enums import HOLD, ROLL, Action, Ending
from .._rules.rules import Rules, is_plain
from .._rules.state import State, after_bust, after_turn, with_points
from .graph import SharesAfter
from .seats import FixedSeat, HouseRuleSeat, PlainSeat, Seat, settle, turn_from
from .tracer import PolicyTracer
from .turn import BestTurn, Memo, Plan, Turn, best_action, has_tie_breaks, odds_of

_EVEN = (0.5, 0.5)

Values = Callable[[int, Throw | None], tuple[float, float]]
"""The shares of rolling and of holding, by the turn total and the last throw."""


class Table(ABC):
    """The mover's best play in positions of two seats."""

    is_mirrored = True
    """Whether the table serves whichever seat opens the round."""

    def __init__(self) -> None:
        self._turns: Memo[Hashable, BestTurn] = Memo()

    @property
    @abstractmethod
    def size(self) -> int:
        """About how many bytes it holds."""

    @abstractmethod
    def _key_of(self, state: State) -> Hashable:
        """Return what all positions in this turn, and in equal turns, have alike."""

    @abstractmethod
    def shares_after(self, state: State) -> SharesAfter:
        """Return the mover's share by the score on which this turn ends."""

    @abstractmethod
    def _sweep(self, state: State, ahead: int = 0) -> BestTurn:
        """Find the best play from this position, for at least `ahead` more points."""

    def action(self, state: State) -> Action:
        """Return the best action, where the mover can hold."""
        hold = self.hold_value(state)
        if hold in (0, 1):  # A hold would decide the game.
            return HOLD if hold else ROLL
        return best_action({ROLL: self.roll_value(state), HOLD: hold})

    def hold_value(self, state: State) -> float:
        """Return the mover's share after holding."""
        return self.shares_after(state)(state.score + state.turn_total)

    def roll_value(self, state: State) -> float:
        """Return the mover's share after rolling, and playing on perfectly."""
        turn = self._turns.get(self._key_of(state))
        if turn is None:
            start = attrs.evolve(state, turn_total=0, forced=False, last_throw=None)
            # With no turn total, an opener's final round reads as the end of the game.
            if start.is_over:
                return self._sweep(state).share
            turn = self.best_turn(start)
        share = turn.roll_value(state.turn_total, state.last_throw, state.can_hold)
        # The sweep from the start of the turn may have had no need to come this way.
        return self._sweep(state).share if share is None else share

    def values_in_turn(self, start: State, furthest: int) -> Values:
        """Return the shares of both actions in one turn, up to the `furthest` total."""
        turn = self.best_turn(start, furthest)
        after = self.shares_after(start)
        score = start.score

        def values(total: int, last_throw: Throw | None) -> tuple[float, float]:
            roll = turn.roll_value(total, last_throw, True)
            if roll is None:
                roll = self.roll_value(with_points(start, total, False, last_throw))
            return roll, after(score + total)

        return values

    def plan(self, start: State) -> Plan:
        """Return how a turn that starts here ends."""
        return self.best_turn(start).plan()

    def best_turn(self, start: State, ahead: int = 0) -> BestTurn:
        """Return the best play from the start of a turn, for `ahead` points or more."""
        key = self._key_of(start)
        turn = self._turns.get(key)
        if turn is None or turn.ahead < ahead:
            turn = self._sweep(start, ahead)
            turn.ahead = ahead
            self._turns.keep(key, turn, turn.size)
        return turn


class ScoreTable(Table):
    """Both seats' best play to a target. Or, given a tracer for one, the best reply.

    It answers for positions in which the seat `first` opens the round, and the mover is
    a seat that plays its best. A seat with a tracer covers only the scores that it can
    reach from those in `starts`.
    """

    def __init__(
        self,
        rules: Rules,
        tracers: tuple[PolicyTracer | None, PolicyTracer | None] = (None, None),
        first: int = 0,
        starts: tuple[int, ...] = (0,),
    ) -> None:
        super().__init__()
        self.rules = rules
        self.first = first
        self._best = PlainSeat(rules) if is_plain(rules) else HouseRuleSeat(rules)
        one, other = (FixedSeat(tracer) if tracer else self._best for tracer in tracers)
        self.seats: tuple[Seat, Seat] = one, other
        self.final_round = _FinalRound(self)
        self._rows: Memo[tuple[int, int], SharesAfter] = Memo()
        self.is_mirrored = rules.ending is not Ending.FINISH_ROUND and one is other
        self.stuck: list[set[int]] = [set(), set()]
        """The scores from which each seat may never finish, under house rules."""

        self.scores: list[list[int]] = []
        """The scores that each seat can have, falling."""
        # The next three are indexed [seat][theirs][mine]. An innermost list is a row.
        self.shares: list[list[list[float]]] = []
        """The share once the seat's turn has ended. A row grows past the target."""
        self.plans: list[list[list[Plan]]] = []
        self.holds: list[list[list[bytes]]] = []
        """Under plain rules, where to hold. Otherwise the patterns are empty."""

        scores = range(rules.target)
        for seat in (0,) if self.is_mirrored else (0, 1):
            plans = self.seats[seat].first_plans(partial(self.state_at, seat), starts)
            # A score that the seat cannot have is never read, so any plan will do.
            by_mine = [plans.get(mine, plans[0]) for mine in scores]
            self.scores.append(sorted(plans, reverse=True))
            self.shares.append([[0.5] * rules.target for _ in scores])
            self.plans.append([list(row) for row in zip(*by_mine, strict=True)])
            self.holds.append([[b""] * rules.target for _ in scores])
        if self.is_mirrored:  # Both seats play alike, so they share the same lists.
            self.scores *= 2
            self.shares *= 2
            self.plans *= 2
            self.holds *= 2

    @property
    def size(self) -> int:
        pairs = sum(map(len, self.shares[0]))
        bytes_per_pair = 70 if self.is_mirrored else 140
        memos = self._turns.size + self._rows.size + self.final_round.last_turns.size
        return pairs * bytes_per_pair + self._best.size + memos

    def is_fixed(self, seat: int) -> bool:
        """Whether a seat keeps to a policy."""
        return self.seats[seat] is not self._best

    def scores_beside(self, score: int) -> list[int]:
        """Return the scores of seat 1 to pair with this one of seat 0, falling.

        In a mirrored table, each pair stands for its reverse too.
        """
        return self.scores[1][-score - 1 :] if self.is_mirrored else self.scores[1]

    def state_at(self, seat: int, mine: int, theirs: int) -> State:
        """Return the start of a seat's turn."""
        scores = (theirs, mine) if seat else (mine, theirs)
        return State(scores, current=seat, first=self.first, rules=self.rules)

    def share_when_up(self, seat: int, mine: int, theirs: int) -> float:
        """Return a seat's share as its turn starts, while nobody has the target."""
        return 1 - self.shares[1 - seat][mine][theirs]

    def action(self, state: State) -> Action:
        if not state.is_final_round:
            mover = state.current
            holds = self.holds[mover][state.scores[1 - mover]][state.scores[mover]]
            if state.turn_total < len(holds):
                return HOLD if holds[state.turn_total] else ROLL
        return super().action(state)

    def hold_value(self, state: State) -> float:
        mover = state.current
        score = state.scores[mover] + state.turn_total
        if state.is_final_round or score >= self.rules.target:
            return super().hold_value(state)
        return self.shares[mover][state.scores[1 - mover]][score]

    def plan(self, start: State) -> Plan:
        if start.is_final_round:
            return super().plan(start)
        return self.plans[start.current][start.scores[1 - start.current]][start.score]

    def _key_of(self, state: State) -> Hashable:
        return state.scores, state.current, state.first

    def _sweep(self, state: State, ahead: int = 0) -> BestTurn:
        return self._best.best_turn(state, self.shares_after(state), ahead)

    def shares_after(self, state: State) -> SharesAfter:
        beyond = self.final_round.shares_after(state)
        if state.is_final_round:
            return beyond
        # Turns against one score share the work beyond its row. A critique of a bot
        # that rolls far past the target takes twice as long without that.
        theirs = state.scores[1 - state.current]
        row = self.shares[state.current][theirs]
        key = state.current, theirs
        after = self._rows.get(key)
        if after is None:
            after = cache(lambda end: row[end] if end < len(row) else beyond(end))
            self._rows.keep(key, after, 200 * len(row))
        return after


class _FinalRound:
    """The share in any position, given those in which nobody has the target yet.

    Scores in a final round have no bound, so these are worked out on demand, through
    `State`. There are two kinds of turn: the last turn of a round, and the opening of a
    tie-break.
    """

    def __init__(self, table: ScoreTable) -> None:
        self._table = table
        self.has_tie_breaks = has_tie_breaks(table.rules)
        self._horizon = odds_of(table.rules).horizon if self.has_tie_breaks else 0
        self.last_turns: Memo[tuple[tuple[int, ...], int], float] = Memo()
        # To perfect players every tie is the same position, but a policy may play each
        # one differently.
        self._are_ties_alike = table.seats[0] is table.seats[1]
        self._any_tie = _EVEN
        self._ties: dict[tuple[int, int], tuple[float, float]] = {}

    def share(self, state: State, seat: int) -> float:
        """Return a seat's share at the start of a turn, or at the end of the game."""
        if state.is_over:
            return state.shares[seat]
        mover = state.current
        if state.is_final_round:
            share = self._final_turn(state)
        else:
            theirs = state.scores[1 - mover]
            share = self._table.share_when_up(mover, state.score, theirs)
        return share if seat == mover else 1 - share

    def shares_after(self, state: State) -> SharesAfter:
        """Return the mover's share by the score on which this turn ends."""
        mover = state.current
        theirs = state.scores[1 - mover]
        is_last_turn = mover != state.first and theirs >= state.rules.target

        def after(score: int) -> float:
            if is_last_turn and score != theirs:
                return float(score > theirs)
            return self.share(after_turn(state, score), mover)

        return after

    def restart(self) -> None:
        """Work tie-breaks out afresh. Two wipes lead from them back to the table."""
        self.last_turns.clear()
        self._ties.clear()
        if not self._are_ties_alike:
            return
        # A tie-break can end in another, so repeat it until its shares stand still.
        for _ in range(self._horizon):
            guess = self._any_tie
            self._any_tie = self._settle_tie(0, self._table.rules.target)
            self.last_turns.clear()
            if abs(self._any_tie[0] - guess[0]) < 1e-15:
                break

    def _final_turn(self, state: State) -> float:
        """Return the mover's share as a turn of a final round starts."""
        if self.has_tie_breaks and state.scores[0] == state.scores[1]:
            opener, other = self._tie(state.first, state.score)
            return opener if state.current == state.first else other
        key = state.scores, state.current
        share = self.last_turns.get(key)
        if share is None:
            seat = self._table.seats[state.current]
            share = seat.share(state, self.shares_after(state))
            self.last_turns.keep(key, share, 250)
        return share

    def _tie(self, first: int, score: int) -> tuple[float, float]:
        """Return the shares of the opener and the other, as each starts a tie-break."""
        if self._are_ties_alike:
            return self._any_tie
        if (first, score) not in self._ties:
            # A tie leads only to higher ones, so work down from those out of reach.
            highest = self._table.rules.target + self._horizon
            for tied_at in range(highest, score - 1, -1):
                if (first, tied_at) not in self._ties:
                    self._ties[first, tied_at] = self._settle_tie(first, tied_at)
        return self._ties.get((first, score), _EVEN)

    def _settle_tie(self, first: int, score: int) -> tuple[float, float]:
        table = self._table
        tie = State((score, score), current=first, first=first, rules=table.rules)
        turns = self._turn(tie), self._turn(after_bust(tie))
        return settle(turns, (table.seats[first], table.seats[1 - first]))

    def _turn(self, state: State) -> Turn:
        turn = turn_from(state, self.shares_after(state))
        turn.plan = self._table.seats[state.current].first_plan(state)
        return turn
