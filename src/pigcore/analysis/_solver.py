"""Filling a table in.

A pair of scores depends on pairs where a score is higher, and on itself, as a bust puts the other
player up. So one pass takes the pairs from the top down, and settles each exactly: see pair.py.

A wipe points back down to a score of 0. The shares there start as guesses. Passes, which improve
the plans, then alternate with solving for the guesses under fixed plans, which is much cheaper.
While the guesses are still far off, exact plans would be wasted, so the first pass is rough.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from ..._rules.errors import SetupError
from .._turn.odds import MIN_SURVIVAL
from .._turn.plans import Plan, Turn
from .pair import alternate, settle
from .table import ScoreTable
from .termination import check_termination, survival
from .wipes import Guesses

Progress = Callable[[int, int], object]

_USUAL_PASSES, _MAX_PASSES = 4, 200
_ROUGH_STRIDE = 5  # A rough pass improves the plans at one pair of scores in this many.


def fill(table: ScoreTable, progress: Progress | None = None) -> ScoreTable:
    """Solve a new table, and return it."""
    rows, has_wipes = len(table.scores[0]), _has_wipes(table)
    total = rows * (_USUAL_PASSES if has_wipes else 1)
    guesses = Guesses(table)
    for passes in range(_MAX_PASSES):
        before, is_rough = guesses.read(), has_wipes and not passes
        for done in _settle_all(table, _ROUGH_STRIDE if is_rough else 1):
            if progress and passes * rows + done < total:
                progress(passes * rows + done, total)
        if not _has_wipes(table):  # House rules may show their first wipe during a pass.
            break
        # An error in the guesses is multiplied by the number of wipes that a game may see.
        survives = survival(table)
        is_done = guesses.improve(before, max(1e-11 * survives, 1e-14)) and not is_rough
        if survives < MIN_SURVIVAL and (is_done or passes > 3 * _USUAL_PASSES):
            check_termination(table)
            raise _too_many_wipes()
        if is_done:
            break
    else:
        raise _too_many_wipes()
    check_termination(table)
    if progress:
        progress(total, total)
    return table


def _has_wipes(table: ScoreTable) -> bool:
    return any(seat.has_wipes for seat in table.seats)


def _too_many_wipes() -> SetupError:
    return SetupError("wipes make these games too long to solve: lower the target")


def _settle_all(table: ScoreTable, stride: int) -> Iterator[int]:
    """Settle one pair in every `stride`, and yield how many scores of seat 0 are done.

    The pairs between take over the plans that were last found for the same own score.
    """
    if table.final_round.has_tie_breaks:
        table.final_round.restart()
        for row in (*table.shares[0], *table.shares[1]):
            del row[table.rules.target :]
    sides = _Side(table, 0), _Side(table, 1)
    for done, a in enumerate(table.scores[0], 1):
        for b in table.scores_beside(a):
            turns = sides[0].turn(a, b), sides[1].turn(b, a)
            if (a + b) % stride and sides[0].take_over(turns[0]) and sides[1].take_over(turns[1]):
                up_0, up_1 = alternate(turns[0].worth(), turns[1].worth())
            else:
                up_0, up_1 = settle(turns, table.seats)
            sides[0].store(turns[0], b, 1 - up_1)
            sides[1].store(turns[1], a, 1 - up_0)
        yield done


class _Side:
    """One seat's part in a pass."""

    def __init__(self, table: ScoreTable, seat: int) -> None:
        self._table, self._seat, self._target = table, seat, table.rules.target
        self._rows, self._plans, self._holds = (
            table.shares[seat],
            table.plans[seat],
            table.holds[seat],
        )
        self._extends = [partial(self._extend, theirs) for theirs in range(self._target)]
        self._is_fixed = table.is_fixed(seat)
        self._patterns: dict[bytes, bytes] = {}
        self._last_change: dict[int, tuple[Plan, Plan]] = {}

    def turn(self, mine: int, theirs: int) -> Turn:
        turn = Turn(self._rows[theirs], mine, self._extends[theirs], self._target)
        turn.plan = self._plans[theirs][mine]
        # If this same plan was just improved against a neighbouring score, start from the result.
        change = self._last_change.get(mine)
        if change and change[0] is turn.plan and not self._is_fixed:
            turn.plan = change[1]
        return turn

    def take_over(self, turn: Turn) -> bool:
        """Give a turn the plan from the neighbouring score. Return False if there is none yet."""
        change = self._last_change.get(turn.at)
        if change and not self._is_fixed:
            turn.plan = change[1]
        return change is not None

    def store(self, turn: Turn, theirs: int, share: float) -> None:
        mine, plans = turn.at, self._plans[theirs]
        turn.row[mine] = share
        self._last_change[mine], plans[mine] = (plans[mine], turn.plan), turn.plan
        self._holds[theirs][mine] = self._patterns.setdefault(turn.holds, turn.holds)

    def _extend(self, theirs: int, length: int) -> None:
        row, start = self._rows[theirs], self._table.state_at(self._seat, 0, theirs)
        row += map(self._table.final_round.shares_after(start), range(len(row), length))
