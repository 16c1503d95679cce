"""Perfect play as a policy and as JSON, the cache of solutions, and the best reply."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import cache
from threading import Lock, RLock
from typing import Any, cast

import attrs

from .._game.listeners import check_callback
from .._game.protocols import Policy
from .._rules import checks
from .._rules.enums import FIRST_TO_TARGET, HOLD, ROLL, Action
from .._rules.errors import SetupError
from .._rules.rules import (
    PIG,
    Rules,
    is_plain,
    refuse_rounds_or_solitaire,
    refuse_solitaire,
)
from .._rules.state import State, active_from
from .rounds import LeadTable
from .seats import SweptTurn
from .solver import check_finishes, fill
from .table import ScoreTable, Table
from .tracer import PolicyTracer
from .turn import check_rules

_MAX_BYTES = 200_000_000
# Even the smallest table counts for this much, for its rules and the rest.
_LEAST_BYTES = 100_000
_ROUNDING = 1e-10

_lock = Lock()
_entries: dict[Hashable, _CacheEntry] = {}  # The one that was used last comes last.
_latest: Solution | None = None


class Solution:
    """Perfect play for two active players under one set of rules.

    Get one from :func:`solve`. It is a policy. Of two equally good actions, it holds.
    """

    def __init__(self, rules: Rules, table: Table) -> None:
        self._rules = rules
        self._table = table

    @property
    def rules(self) -> Rules:
        """The rules that were solved."""
        return self._rules

    def __call__(self, state: State, /) -> Action:
        check_position(state, self._rules)
        return self._table.action(_opener_first(state)) if state.can_hold else ROLL

    def action_values(self, state: State) -> dict[Action, float]:
        """Return the mover's expected share after each legal action.

        Both play perfectly after it.
        """
        check_position(state, self._rules)
        if state.is_over:
            return {}
        state = _opener_first(state)
        values = {ROLL: _as_share(self._table.roll_value(state))}
        if state.can_hold:
            values[HOLD] = _as_share(self._table.hold_value(state))
        if self._rules.house_rules:
            check_finishes(cast(ScoreTable, self._table), state, max(values.values()))
        return values

    def win_chances(self, state: State) -> tuple[float, ...]:
        """Return each seat's expected share of the win, if both play perfectly."""
        values = self.action_values(state)
        if not values:
            return state.shares
        mover, other = active_from(state, state.current)
        shares = [0.0] * len(state.scores)
        shares[mover] = max(values.values())
        shares[other] = 1 - shares[mover]
        return tuple(shares)

    def to_dict(self) -> dict[str, Any]:
        """Return all of perfect play as JSON data, for a frontend in another language.

        :ref:`The format <solution-format>` is in the manual. It cannot hold house rules
        or rounds.
        """
        rules = self._rules
        refuse_rounds_or_solitaire(rules, "the JSON of a solution cannot hold")
        if not is_plain(rules):
            raise SetupError(
                f"the JSON of a solution cannot hold house rules, as in {rules}: "
                "ask the solution itself, one position at a time"
            )
        table = cast(ScoreTable, self._table)
        switches_of = cache(_switches)
        switches = []
        for by_theirs in table.holds:
            by_mine = zip(*by_theirs, strict=True)
            # Copy each list, so that a caller who changes one changes no other.
            switches.append(
                [[list(switches_of(holds)) for holds in row] for row in by_mine]
            )
        target = rules.target
        level = State((target, target - 1), current=1, turn_total=1, rules=rules)
        tie = State((target, target), rules=rules)
        tie_break = b"" if tie.is_over else cast(SweptTurn, table.best_turn(tie)).holds
        return {
            "format": "pigcore-solution",
            "version": 1,
            "rules": rules.to_dict(),
            "switches": switches,
            "holds_when_level": not level.is_over and table.action(level) is HOLD,
            "tie_break": _switches(tie_break),
        }

    def __deepcopy__(self, memo: object) -> Solution:
        return self

    def __reduce__(self) -> tuple[object, ...]:
        # A worker solves once, rather than be sent the table with every task.
        return solve, (self.rules,)

    def __repr__(self) -> str:
        return f"<Solution of {self.rules}>"


def _opener_first(state: State) -> State:
    if len(state.scores) == 2 and not state.first:
        return state
    return head_to_head(state, active_from(state, state.first))


def _as_share(value: float) -> float:
    """Take off rounding error that lies outside the range of a share."""
    if 0.0 <= value <= 1.0:  # Nearly all are, and this is much the quicker.
        return value
    return min(1.0, max(0.0, value))


def _switches(holds: bytes) -> list[int]:
    """Return the turn totals at which the action changes, starting from a roll at 0."""
    return [total for total in range(1, len(holds)) if holds[total] != holds[total - 1]]


def solve(
    rules: Rules = PIG, *, progress: Callable[[int, int], object] | None = None
) -> Solution:
    """Solve a game for two players, up to a target of 500.

    It takes up to 100 fixed rounds too, if the dice never wipe and there are no house
    rules. While it works, it calls ``progress(done, total)``.

    The latest solutions are kept, and :class:`Optimal` and :class:`Expert` use them.
    When a new one takes them past about 200 MB, those that have been unused longest are
    dropped. Rules that differ only in ``max_players``, or in ``ties`` when the first to
    the target wins, share one, unless they have house rules or rounds. Threads may
    share a solution, and those that ask for the same one wait for one solve.

    >>> rules = PIGLET.replace(target=2)
    >>> first, second = solve(rules).win_chances(State((0, 0), rules=rules))
    >>> round(first * 7, 9)
    4.0
    """
    global _latest
    check_callback("progress", progress, "(done, total)")
    latest = _latest  # `Optimal` comes here at every move, mostly with the same rules.
    if latest and (latest.rules is rules or latest.rules == rules):
        return latest
    key = _key_of(check_rules(rules))
    with _lock:
        entry = _entries.pop(key, None) or _CacheEntry()
        _entries[key] = entry
    # Whoever finds the table being filled waits, rather than solve too.
    with entry.lock:
        if entry.table is None:
            try:
                if rules.rounds:
                    entry.table = LeadTable(rules, progress)
                else:
                    entry.table = fill(ScoreTable(rules), progress)
            finally:
                _make_room(entry)
        solution = entry.solutions.setdefault(rules, Solution(rules, entry.table))
    _latest = solution
    return solution


def solved_table(rules: Rules) -> Table:
    return solve(rules)._table  # noqa: SLF001


class _CacheEntry:
    """The place for one table, which all rules with one key share."""

    def __init__(self) -> None:
        self.lock = RLock()
        self.table: Table | None = None
        self.solutions: dict[Rules, Solution] = {}


def _make_room(newest: _CacheEntry) -> None:
    """Drop the tables that have been unused longest, until the rest fit."""
    with _lock:
        room = _MAX_BYTES
        for key, entry in reversed(list(_entries.items())):
            room -= _LEAST_BYTES + (entry.table.size if entry.table else 0)
            if room < 0 and entry is not newest:
                del _entries[key]


def _key_of(rules: Rules) -> Hashable:
    """Return all of the rules that play between two depends on."""
    if not is_plain(rules):
        # A house rule can read any of them, and rounds are quick to solve.
        return rules
    ties = None if rules.ending is FIRST_TO_TARGET else rules.ties
    return rules.target, rules.dice, rules.ending, ties


@attrs.frozen
class Optimal:
    """Perfect play under whatever rules the state has, which it solves on first use.

    It refuses three or more active players: :class:`Expert` plays those.
    """

    def __call__(self, state: State, /) -> Action:
        _check_two_players(state)
        return solve(state.rules)(state) if state.can_hold else ROLL

    def action_values(self, state: State) -> dict[Action, float]:
        """As :meth:`Solution.action_values`."""
        _check_two_players(state)
        return {} if state.is_over else solve(state.rules).action_values(state)

    def win_chances(self, state: State) -> tuple[float, ...]:
        """As :meth:`Solution.win_chances`."""
        _check_two_players(state)
        return state.shares or solve(state.rules).win_chances(state)


def best_response(policy: Policy, rules: Rules = PIG) -> Policy:
    """Return the policy that takes the largest share against ``policy``, in any seat.

    ``policy`` must be a pure function of the state, as for :func:`evaluate`. In one
    corner the reply is only nearly best: under ``ONE_MORE_TURN`` with wipes and ties
    played on, against a policy that reads ``state.first`` outside a final round, where
    it decides nothing.
    """
    return _Response(policy, rules)


def exploitability(policy: Policy, rules: Rules = PIG) -> float:
    """Return the best response's mean share over both seats, less one half.

    That is 0 for perfect play.
    """
    response = _Response(policy, rules)
    opening = State((0, 0), rules=rules)
    shares = [response.table(seat).final_round.share(opening, seat) for seat in (0, 1)]
    edge = sum(shares) / 2 - 0.5
    return min(edge, 0.5) if edge > _ROUNDING else 0.0


class _Response:
    """A policy may play each seat differently, so each seating has its own table."""

    def __init__(self, policy: Policy, rules: Rules) -> None:
        self._rules = check_rules(rules)
        refuse_rounds_or_solitaire(rules, "a best response cannot be worked out for")
        self._tracer = PolicyTracer(policy, rules)
        self._tables: dict[tuple[int, int], ScoreTable] = {}
        for seat in (0, 1):
            self.table(seat)

    def __call__(self, state: State, /) -> Action:
        check_position(state, self._rules)
        if not state.can_hold:
            return ROLL
        state = head_to_head(state, active_from(state, 0))
        table = self.table(state.current, state.first, state.opponent_scores[0])
        return table.action(state)

    def table(self, seat: int, first: int = 0, theirs: int = 0) -> ScoreTable:
        """Return the table for replying from a seat, with this score of the other's."""
        table = self._tables.get((seat, first))
        target = self._rules.target
        if table is None or (theirs < target and theirs not in table.scores[1 - seat]):
            tracers = (self._tracer, None) if seat else (None, self._tracer)
            # The first table covers what the policy can reach, and a second all scores.
            starts = tuple(range(target)) if table else (0, theirs)
            table = fill(ScoreTable(self._rules, tracers, first, starts))
            self._tracer.confirm()
            self._tables[seat, first] = table
        return table

    def __deepcopy__(self, memo: object) -> _Response:
        return self

    def __repr__(self) -> str:
        return f"best_response({self._tracer.name})"


def active_players(state: State) -> int:
    return len(state.scores) - len(state.resigned)


def _check_two_players(state: State) -> None:
    players = active_players(checks.instance("state", state, State))
    if players != 2 and not state.is_over:
        refuse_solitaire(state.rules, "perfect play for two cannot play")
        raise SetupError(
            f"perfect play is known for two active players, not {players}: use Expert"
        )


def check_position(state: State, rules: Rules) -> None:
    """Refuse a position that a table for these rules knows nothing about."""
    _check_two_players(state)
    # Comparing by identity first saves time at every move.
    are_equal = state.rules is rules or state.rules == rules
    if not are_equal and _key_of(state.rules) != _key_of(rules):
        raise SetupError(
            f"this was worked out for {rules}, but the state has {state.rules}: "
            "give both the same rules"
        )


def head_to_head(state: State, seats: list[int]) -> State:
    """Return a game in progress with just its two active seats, in the given order."""
    if len(state.scores) == 2 and seats == [0, 1]:
        return state
    return State(
        [state.scores[seat] for seat in seats],
        current=seats.index(state.current),
        turn_total=state.turn_total,
        first=seats.index(active_from(state, state.first)[0]),
        forced=state.forced,
        last_throw=state.last_throw,
        rounds_left=state.rounds_left,
        rules=state.rules,
    )
