"""The value of any two-player position, given those in which nobody has the target yet.

Scores in a final round have no bound, so these values are worked out on demand, through `State`.
There are two kinds of turn: the last turn of the game, and the opening of a tie-break.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable

from .._rules.enums import HOLD, ROLL, Action, Ending, Ties
from .._rules.state import State
from ._follow import Follower
from ._turn import Plan, Plans, Turn, settle

_EVEN = (0.5, 0.5)


class Endgame:
    """Values for a duel. `followers` has a seat's fixed policy, or None where it plays its best."""

    def __init__(
        self,
        plans: Plans,
        followers: tuple[Follower | None, Follower | None],
        below_target: Callable[[State], float],
    ) -> None:
        self._plans = plans
        self._followers = followers
        self._is_perfect = not any(followers)
        self._below_target = below_target
        self._fixed_plans: dict[State, Plan] = {}
        self._last_turns: dict[Hashable, tuple[float, bytes]] = {}
        self._ties: dict[Hashable, tuple[float, float]] = {}

    def share(self, state: State, seat: int) -> float:
        """Return a seat's share at the start of a turn, or at the end of the game."""
        if state.is_over:
            return state.shares[seat]
        share = self.final_turn(state)[0] if state.is_final_round else self._below_target(state)
        return share if seat == state.current else 1 - share

    def action_values(self, state: State) -> dict[Action, float]:
        """Return the share of each legal action, for a mover who plays on perfectly."""
        turn = self._turn(state)
        values = {ROLL: turn.sweep(self._plans.odds, self.share(state.skip_turn(), state.current))}
        if state.can_hold:
            values[HOLD] = self.share(state.hold(), state.current)
        return values

    def final_turn(self, state: State) -> tuple[float, bytes]:
        """Return the mover's share as a final round's turn starts, and where known its holds."""
        rules, mover = state.rules, state.current
        mine, theirs = state.scores[mover], state.scores[1 - mover]
        plays_on = rules.ties is Ties.PLAY_ON
        if plays_on and mine == theirs:
            return self._tie(state)[mover != state.first], b""
        key: Hashable = state
        if theirs >= rules.target and (
            self._is_perfect or not (plays_on or self._followers[mover])
        ):
            key = theirs - mine  # Against the same rival, only the gap matters.
        if key not in self._last_turns:
            turn, bust = self._planned_turn(state), self.share(state.skip_turn(), mover)
            if turn.is_fixed:
                share = turn.worth()[0] + turn.plan.bust * bust
            else:
                share = turn.sweep(self._plans.odds, bust)
            self._last_turns[key] = share, turn.holds
        return self._last_turns[key]

    def restart(self, opening: State) -> None:
        """Work tie-breaks out afresh. Two wipes in one lead back below the target."""
        rules = opening.rules
        if rules.ties is Ties.SHARED or rules.ending is Ending.FIRST_TO_TARGET:
            return
        self._last_turns.clear()
        if not self._is_perfect:
            self._ties.clear()
            return
        # To perfect players every tie is the same position, so its value depends on itself.
        tie = State((rules.target, rules.target), rules=rules)
        for _ in range(self._plans.odds.horizon):
            guess = self._tie(tie)
            self._ties[None] = shares = self._settle_tie(tie)
            self._last_turns.clear()
            if abs(shares[0] - guess[0]) < 1e-15:
                break

    def _tie(self, state: State) -> tuple[float, float]:
        """Return the shares of the opener and of the other, each when up, in a tie-break."""
        if self._is_perfect:
            return self._ties.get(None, _EVEN)
        # A policy may play each tie differently. One leads only to higher ones: work downwards.
        highest, first = state.rules.target + self._plans.odds.horizon, state.first
        if (first, state.score) not in self._ties:
            for score in range(highest, state.score - 1, -1):
                if (first, score) not in self._ties:
                    tie = State((score, score), current=first, first=first, rules=state.rules)
                    self._ties[first, score] = self._settle_tie(tie)
        return self._ties.get((first, state.score), _EVEN)

    def _settle_tie(self, tie: State) -> tuple[float, float]:
        return settle((self._planned_turn(tie), self._planned_turn(tie.skip_turn())), self._plans)

    def _planned_turn(self, state: State) -> Turn:
        turn = self._turn(state)
        if follower := self._followers[state.current]:
            if state not in self._fixed_plans:
                self._fixed_plans[state] = follower.plan(state)
            turn.plan, turn.is_fixed = self._fixed_plans[state], True
            # Fill in only what the plan reads: the rest may cost a tie-break each.
            turn.row += [0.0] * (turn.plan.banks[-1][0] if turn.plan.banks else 0)
            for total, _ in turn.plan.banks:
                turn.row[turn.at + total] = self.share(state._plus(total).hold(), state.current)
        else:
            turn.plan = self._plans[b"\0"]
        return turn

    def _turn(self, state: State) -> Turn:
        mover = state.current
        wipe = self.share(state._end_turn(0, state.first), mover) if self._plans.odds.wipe else 0.0
        row = [wipe, 0.0]

        def extend(length: int) -> None:
            more = range(len(row) - 1, length - 1)
            row.extend([self.share(state._plus(points).hold(), mover) for points in more])

        return Turn(row, 1, extend)
