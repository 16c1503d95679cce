"""Perfect play."""

from __future__ import annotations

from collections.abc import Callable
from threading import Lock
from typing import Any
from weakref import WeakValueDictionary

import attrs

from ..._play.listeners import check_progress
from ..._rules.enums import HOLD, ROLL, Action
from ..._rules.rules import PIG, Rules
from ..._rules.state import State, active_from
from .._positions import check_position, check_two_players, head_to_head
from .._turn.odds import check_rules
from .cache import solved_table
from .export import export
from .table import ScoreTable
from .termination import check_finishes


class Solution:
    """Perfect play for two active players under one set of rules. Get one from :func:`solve`.

    A solution is a policy. Of two equally good actions, it holds.
    """

    def __init__(self, rules: Rules, table: ScoreTable) -> None:
        self._rules, self._table = rules, table

    @property
    def rules(self) -> Rules:
        """The rules that were solved."""
        return self._rules

    def __call__(self, state: State, /) -> Action:
        check_position(state, self._rules)
        if not state.can_hold:
            return ROLL
        if not state.is_final_round and len(state.scores) == 2:  # The common case, kept quick.
            mover = state.current
            holds = self._table.holds[mover != state.first][state.scores[1 - mover]][state.score]
            if holds:  # From their end on, holding is right.
                total = state.turn_total
                return ROLL if total < len(holds) and not holds[total] else HOLD
        return self._table.action(_opener_first(state))

    def action_values(self, state: State) -> dict[Action, float]:
        """Return the mover's expected share after each legal action, with perfect play after it."""
        check_position(state, self._rules)
        if state.is_over:
            return {}
        table, state = self._table, _opener_first(state)
        if self._rules.house_rules:
            check_finishes(table, state)
        values = {ROLL: _as_share(table.roll_value(state))}
        if state.can_hold:
            values[HOLD] = _as_share(table.hold_value(state))
        return values

    def win_chances(self, state: State) -> tuple[float, ...]:
        """Return each seat's expected share of the win, if both play perfectly from here."""
        if not (values := self.action_values(state)):
            return state.shares
        mover, other = active_from(state, state.current)
        best, shares = max(values.values()), [0.0] * len(state.scores)
        shares[mover], shares[other] = best, 1 - best
        return tuple(shares)

    def to_dict(self) -> dict[str, Any]:
        """Return all of perfect play as JSON data, for a frontend in another language.

        :ref:`The format <solution-format>` is in the manual. It cannot hold house rules.
        """
        return export(self._rules, self._table)

    def __deepcopy__(self, memo: object) -> Solution:
        return self

    def __reduce__(self) -> tuple[object, ...]:
        return solve, (self.rules,)  # A worker solves once, rather than be sent the tables often.

    def __repr__(self) -> str:
        return f"<Solution of {self.rules}>"


def _opener_first(state: State) -> State:
    if len(state.scores) == 2 and not state.first:
        return state
    return head_to_head(state, active_from(state, state.first))


def _as_share(value: float) -> float:
    """Take off rounding error that lies outside the range of a share."""
    return value if 0.0 <= value <= 1.0 else min(1.0, max(0.0, value))


def solve(rules: Rules = PIG, *, progress: Callable[[int, int], object] | None = None) -> Solution:
    """Solve a game for two players, up to a target of 500.

    The latest solutions are kept, in up to about 200 MB, and :class:`Optimal` and :class:`Expert`
    use them. Threads may call it at once, and share a solution. While it works, it calls
    ``progress(done, total)``.

    >>> rules = PIGLET.replace(target=2)
    >>> first, second = solve(rules).win_chances(State((0, 0), rules=rules))
    >>> round(first * 7, 9)
    4.0
    """
    global _latest
    check_progress(progress)
    latest = _latest  # `Optimal` comes here at every move, mostly with the same rules.
    if latest and (latest.rules is rules or latest.rules == rules):
        return latest
    table = solved_table(check_rules(rules), progress)
    with _lock:
        _latest = _in_use.setdefault(rules, Solution(rules, table))
        return _latest


_lock = Lock()
_in_use: WeakValueDictionary[Rules, Solution] = WeakValueDictionary()
_latest: Solution | None = None


@attrs.frozen
class Optimal:
    """Perfect play under whatever rules the state has, which it solves on first use.

    It refuses three or more active players: :class:`Expert` plays those.
    """

    def __call__(self, state: State, /) -> Action:
        check_two_players(state)
        return solve(state.rules)(state) if state.can_hold else ROLL

    def action_values(self, state: State) -> dict[Action, float]:
        """As :meth:`Solution.action_values`."""
        check_two_players(state)
        return {} if state.is_over else solve(state.rules).action_values(state)

    def win_chances(self, state: State) -> tuple[float, ...]:
        """As :meth:`Solution.win_chances`."""
        check_two_players(state)
        return state.shares or solve(state.rules).win_chances(state)
