"""A solved game: the shares and plans at every pair of scores, and the answers that follow.

Only what holds between turns is stored, so memory grows with the square of the target. A position
within a turn takes one sweep, which is kept for a while.

Once the solver has filled a table in, all that changes in it is a `Memo` or like one. So threads
may share it.
"""

from collections.abc import Callable
from functools import cache, partial

import attrs

from .._rules.dice import Throw
from .._rules.enums import HOLD, ROLL, Action, Ending
from .._rules.rules import Rules, is_plain
from .._rules.state import State, after_bust, after_turn, with_points
from ._graph import SharesAfter
from ._seats import (
    FixedSeat,
    HouseRuleSeat,
    PlainSeat,
    Seat,
    is_chasing,
    settle,
    turn_from,
)
from ._tracer import PolicyTracer
from ._turn import BestTurn, Memo, Plan, Turn, best_action, has_tie_breaks, odds_of

_EVEN = (0.5, 0.5)

Values = Callable[[int, Throw | None], tuple[float, float]]
"""The shares of rolling and of holding, by the total and the last throw."""


class ScoreTable:
    """Both seats' best play. Or, given a tracer for one seat, the other's best reply.

    It answers for two-seat positions in which `first` opens the round and the mover plays its
    best. A fixed seat covers only the scores that it can reach from `starts`.
    """

    def __init__(
        self,
        rules: Rules,
        tracers: tuple[PolicyTracer | None, PolicyTracer | None] = (None, None),
        first: int = 0,
        starts: tuple[int, ...] = (0,),
    ) -> None:
        self.rules, self.first = rules, first
        self._best = PlainSeat(rules) if is_plain(rules) else HouseRuleSeat(rules)
        one, other = (FixedSeat(tracer) if tracer else self._best for tracer in tracers)
        self.seats: tuple[Seat, Seat] = one, other
        self.final_round = _FinalRound(self)
        self.is_mirrored = rules.ending is not Ending.FINISH_ROUND and one is other
        """Whether both seats play alike. They then share their rows."""

        self.scores: list[list[int]] = []
        """The scores that each seat can have, falling."""
        self.shares: list[list[list[float]]] = []
        """A seat's share once its turn has ended on these scores. Rows grow past the target."""
        self.plans: list[list[list[Plan]]] = []
        self.holds: list[list[list[bytes]]] = []
        """Under plain rules, where to hold. Otherwise these are empty."""
        size = range(rules.target)
        for seat in (0,) if self.is_mirrored else (0, 1):
            plans = self.seats[seat].first_plans(partial(self.state_at, seat), starts)
            # A score that the seat cannot have is never read, so any plan may fill its place.
            by_mine = [plans.get(mine, plans[0]) for mine in size]
            copies = 2 if self.is_mirrored else 1
            self.scores += [sorted(plans, reverse=True)] * copies
            self.shares += [[[0.5 for _ in size] for _ in size]] * copies
            self.plans += [[[*row] for row in zip(*by_mine, strict=True)]] * copies
            self.holds += [[[b"" for _ in size] for _ in size]] * copies
        self.stuck: list[frozenset[int]] = [frozenset(), frozenset()]
        """The scores from which a seat may never finish the game. Only house rules have any."""
        self._turns: Memo[tuple[tuple[int, ...], int, int], BestTurn] = Memo()
        self._rows: Memo[tuple[int, int], SharesAfter] = Memo()

    @property
    def size(self) -> int:
        """About how many bytes it holds."""
        rows = [
            row for rows in self.shares[: 1 if self.is_mirrored else 2] for row in rows
        ]
        memos = self._turns.size + self._rows.size + self.final_round.last_turns.size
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

    def share_when_up(self, seat: int, mine: int, theirs: int) -> float:
        """Return a seat's share at the start of its turn, while nobody has the target."""
        return 1 - self.shares[1 - seat][mine][theirs]

    def action(self, state: State) -> Action:
        """Return the best action, where the mover can hold."""
        mover, total = state.current, state.turn_total
        mine, theirs = state.scores[mover], state.scores[1 - mover]
        if not state.is_final_round:
            holds = self.holds[mover][theirs][mine]
            if total < len(holds):
                return HOLD if holds[total] else ROLL
        elif (
            is_chasing(state) and mine + total != theirs
        ):  # A hold ends the game: won, or lost.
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

    def values_in_turn(self, start: State, furthest: int) -> Values:
        """Return the shares of rolling and of holding in one turn, up to the `furthest` total."""
        after = self._shares_after(start)
        roll_value = self._best.best_turn(start, after, furthest).roll_value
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
        key = mover, theirs = state.current, state.scores[1 - state.current]
        if after := self._rows.get(
            key
        ):  # Turns against one score share the work beyond its row.
            return after
        row = self.shares[mover][theirs]
        after = cache(lambda score: row[score] if score < len(row) else beyond(score))
        return self._rows.keep(key, after, 200 * len(row))


class _FinalRound:
    """The share in any two-player position, given those in which nobody has the target yet.

    Scores in a final round have no bound, so these are worked out on demand, through `State`.
    There are two kinds of turn: the last turn of a round, and the opening of a tie-break.
    """

    def __init__(self, table: ScoreTable) -> None:
        rules, seats = table.rules, table.seats
        self._rules, self._seats, self._below_target = rules, seats, table.share_when_up
        self.has_tie_breaks = has_tie_breaks(rules)
        self._horizon = odds_of(rules).horizon if self.has_tie_breaks else 0
        self.last_turns: Memo[tuple[tuple[int, ...], int], float] = Memo()
        # To perfect players every tie is the same position, but a policy may play each differently.
        self._are_ties_alike = not any(isinstance(seat, FixedSeat) for seat in seats)
        self._any_tie = _EVEN
        self._ties: dict[tuple[int, int], tuple[float, float]] = {}

    def share(self, state: State, seat: int) -> float:
        """Return a seat's share at the start of a turn, or at the end of the game."""
        if state.is_over:
            return state.shares[seat]
        if state.is_final_round:
            share = self._final_turn(state)
        else:
            share = self._below_target(
                state.current, state.score, state.scores[1 - state.current]
            )
        return share if seat == state.current else 1 - share

    def shares_after(self, state: State) -> SharesAfter:
        """Return the mover's share by the score on which this turn ends."""
        mover = state.current

        def through_state(score: int) -> float:
            return self.share(after_turn(state, score), mover)

        theirs = state.scores[1 - mover]
        if mover == state.first or theirs < self._rules.target:
            return through_state
        # This turn completes the round, so it ends the game unless it ends level.
        return lambda score: (
            through_state(score) if score == theirs else float(score > theirs)
        )

    def restart(self) -> None:
        """Work tie-breaks out afresh. They depend on the table, as two wipes lead back to it."""
        self.last_turns.clear()
        self._ties.clear()
        if not self._are_ties_alike:
            return
        # A tie-break can end in another, so its shares are repeated until they stand still.
        tie = State((self._rules.target,) * 2, rules=self._rules)
        for _ in range(self._horizon):
            guess, self._any_tie = self._any_tie, self._settle_tie(tie)
            self.last_turns.clear()
            if abs(self._any_tie[0] - guess[0]) < 1e-15:
                break

    def _final_turn(self, state: State) -> float:
        """Return the mover's share as a final round's turn starts."""
        mover, scores = state.current, state.scores
        if self.has_tie_breaks and scores[0] == scores[1]:
            return self._tie(state)[mover != state.first]
        share = self.last_turns.get((scores, mover))
        if share is None:
            share = self._seats[mover].share(state, self.shares_after(state))
            self.last_turns.keep((scores, mover), share, 250)
        return share

    def _tie(self, state: State) -> tuple[float, float]:
        """Return the shares of the opener and of the other, each when up, in a tie-break."""
        if self._are_ties_alike:
            return self._any_tie
        # One tie leads only to higher ones, so work downwards from those that are out of reach.
        highest, first = self._rules.target + self._horizon, state.first
        if (first, state.score) not in self._ties:
            for score in range(highest, state.score - 1, -1):
                if (first, score) not in self._ties:
                    tie = State(
                        (score, score), current=first, first=first, rules=self._rules
                    )
                    self._ties[first, score] = self._settle_tie(tie)
        return self._ties.get((first, state.score), _EVEN)

    def _settle_tie(self, tie: State) -> tuple[float, float]:
        seats = self._seats[tie.first], self._seats[1 - tie.first]
        return settle((self._turn(tie), self._turn(after_bust(tie))), seats)

    def _turn(self, state: State) -> Turn:
        turn = turn_from(state, self.shares_after(state))
        turn.plan = self._seats[state.current].first_plan(state)
        return turn
