"""Filling a table in, and proving that its best play ends the game.

A pair of scores depends on pairs where a score is higher, and on itself, as a bust puts the other
player up. So one pass takes the pairs from the top down, and settles each exactly.

A wipe points back down to a score of 0. The shares there start as guesses. Passes, which improve
the plans, then alternate with solving for the guesses under fixed plans, which is much cheaper.
While the guesses are still far off, exact plans would be wasted, so the first pass is rough.
"""

from collections.abc import Callable, Iterator
from functools import partial
from math import hypot
from operator import mul, sub

from .._rules.errors import SetupError
from .._rules.state import State
from ._seats import alternate, settle
from ._table import ScoreTable
from ._turn import MIN_SURVIVAL, Plan, Turn, names_of_rules, survival_of, worth

Progress = Callable[[int, int], object]
Vector = list[float]

_USUAL_PASSES, _MAX_PASSES = 4, 200
_ROUGH_STRIDE = 5  # A rough pass improves the plans at one pair of scores in this many.
_MAX_CALLS = 200
_NO_SHARE = 1e-9
_NO_CHANCE = 1e-13  # Plans are cut off at less than this, which can look like a bank.
_LEAST_MOVES = (
    1e-5  # If a round changes a score more rarely, rounding error grows past 1e-9.
)


def fill(table: ScoreTable, progress: Progress | None = None) -> ScoreTable:
    """Solve a new table, and return it."""
    rows, has_wipes = len(table.scores[0]), _has_wipes(table)
    total = rows * (_USUAL_PASSES if has_wipes else 1)
    guesses = _Guesses(table)
    for passes in range(_MAX_PASSES):
        before, is_rough = guesses.read(), has_wipes and not passes
        for done in _settle_all(table, _ROUGH_STRIDE if is_rough else 1):
            if progress and passes * rows + done < total:
                progress(passes * rows + done, total)
        if not _has_wipes(
            table
        ):  # House rules may show their first wipe during a pass.
            break
        # An error in the guesses is multiplied by the number of wipes that a game may see.
        survives = _survival(table)
        is_done = guesses.improve(before, max(1e-11 * survives, 1e-14)) and not is_rough
        if survives < MIN_SURVIVAL and (is_done or passes > 3 * _USUAL_PASSES):
            _check_termination(table)
            raise _too_many_wipes()
        if is_done:
            break
    else:
        raise _too_many_wipes()
    _check_termination(table)
    if progress:
        progress(total, total)
    return table


def _has_wipes(table: ScoreTable) -> bool:
    return any(seat.throws.has_wiped for seat in table.seats)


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
            if (
                (a + b) % stride
                and sides[0].take_over(turns[0])
                and sides[1].take_over(turns[1])
            ):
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
        self._rows, self._plans = table.shares[seat], table.plans[seat]
        self._holds = table.holds[seat]
        self._extends = [
            partial(self._extend, theirs) for theirs in range(self._target)
        ]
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


class _Guesses:
    """The first entry of each row of a table: a seat's share once its turn has ended on 0."""

    def __init__(self, table: ScoreTable) -> None:
        self._table = table
        seats = (0,) if table.is_mirrored else (0, 1)
        against = [
            (seat, theirs) for seat in seats for theirs in table.scores[1 - seat]
        ]
        self._rows = [table.shares[seat][theirs] for seat, theirs in against]
        self._write([0.5 - 0.5 * theirs / table.rules.target for _, theirs in against])
        self._least_change = 1.0

    def read(self) -> Vector:
        return [row[0] for row in self._rows]

    def improve(self, before: Vector, tolerance: float) -> bool:
        """Return True if a pass has hardly moved them from `before`. Otherwise guess better."""
        change = max(map(abs, map(sub, before, self.read())))
        if change <= tolerance:
            return True
        # Solve for them only while the error falls. With both players' plans changing, that can
        # overshoot, while passes alone always converge.
        if change < self._least_change:
            self._least_change = change
            aim = max(
                change**2 / 100, tolerance / 4
            )  # The next plans will move them again.
            self._write(fixed_point(self._replay, self.read(), aim))
        return False

    def _write(self, guesses: Vector) -> None:
        for row, guess in zip(self._rows, guesses, strict=True):
            row[0] = guess

    def _replay(self, guesses: Vector) -> Vector:
        """Return the shares after a wipe that follow from these guesses, under the same plans."""
        self._write(guesses)
        table = self._table
        (rows_0, rows_1), (plans_0, plans_1) = table.shares, table.plans
        for a in table.scores[0]:
            row_1, plans_against_a = rows_1[a], plans_1[a]
            for b in table.scores_beside(a):
                row_0 = rows_0[b]
                up_0, up_1 = alternate(
                    worth(plans_0[b][a], row_0, a), worth(plans_against_a[b], row_1, b)
                )
                row_0[a], row_1[b] = 1 - up_1, 1 - up_0
        return self.read()


def _check_termination(table: ScoreTable) -> None:
    """Note the scores from which a seat may never finish. Refuse the rules if 0 is one.

    House rules can put the target out of reach, or make waiting better than banking. The solver's
    equations then have many solutions, none of which means anything. But if each seat's plans would
    bring it to the target whatever the other did, then each can secure its share, and so the
    solution is the right one. A seat whose share is 0 has nothing to secure.
    """
    if not table.rules.house_rules:
        return
    for seat in (0, 1):
        if not table.is_fixed(seat):
            table.stuck[seat] = _stuck_scores(table, seat)
            if 0 in table.stuck[seat]:
                raise _never_ends(table, "")


def check_finishes(table: ScoreTable, state: State) -> None:
    """Refuse a position that best play never gets to, and from which it may never finish."""
    stuck = [
        seat for seat, score in enumerate(state.scores) if score in table.stuck[seat]
    ]
    if stuck and not state.is_final_round:
        share = max(
            table.roll_value(state), table.hold_value(state) if state.can_hold else 0.0
        )
        if any(
            (share if seat == state.current else 1 - share) > _NO_SHARE
            for seat in stuck
        ):
            raise _never_ends(table, f" from the scores {state.scores}")


def _survival(table: ScoreTable) -> float:
    """Return about the chance that a player gets from 0 to the target before the next wipe."""
    if not table.rules.house_rules:
        return survival_of(table.rules)
    return max(_survival_by_plans(plans[0]) for plans in table.plans)


def _survival_by_plans(plans: list[Plan]) -> float:
    target = len(plans)
    chances = [0.0] * target + [1.0]
    for mine in reversed(range(target)):
        banks, _, wipe = plans[mine]
        moves = sum([chance for _, chance in banks]) + (wipe if mine else 0.0)
        onwards = sum(
            [chance * chances[min(mine + points, target)] for points, chance in banks]
        )
        chances[mine] = onwards / moves if moves else 0.0
    return chances[0]


def _stuck_scores(table: ScoreTable, seat: int) -> frozenset[int]:
    target, falling = table.rules.target, table.scores[seat]
    plans: dict[int, set[Plan]] = {mine: set() for mine in falling}
    too_slow = set()
    for mine in falling:
        for theirs in table.scores[1 - seat]:
            if table.share_when_up(seat, mine, theirs) > _NO_SHARE:
                plans[mine].add(table.plans[seat][theirs][mine])
                moves = _moves(table, seat, mine, theirs) + _moves(
                    table, 1 - seat, theirs, mine
                )
                if moves < _LEAST_MOVES:
                    too_slow.add(mine)

    def ends(plan: Plan, mine: int) -> set[int]:
        """Return the other scores on which a plan can end, with all that finish as the target."""
        scores = {
            min(mine + points, target) for points, p in plan.banks if p > _NO_CHANCE
        }
        return scores | {0} if mine and plan.wipe > _NO_CHANCE else scores

    # A score leads on if each plan for it may end on one that does. The second round finds those
    # that lead on only by a wipe.
    leads_on = {target}
    for mine in falling * 2:
        if mine not in too_slow and all(
            ends(plan, mine) & leads_on for plan in plans[mine]
        ):
            leads_on.add(mine)
    stuck = {*falling} - leads_on
    for mine in falling:
        if any(ends(plan, mine) & stuck for plan in plans[mine]):
            stuck.add(mine)
    return frozenset(stuck)


def _moves(table: ScoreTable, seat: int, mine: int, theirs: int) -> float:
    """Return the chance that a turn changes the seat's score."""
    return worth(table.plans[seat][theirs][mine], table.shares[seat][theirs], mine)[1]


def _never_ends(table: ScoreTable, where: str) -> SetupError:
    return SetupError(
        f"under {names_of_rules(table.rules)}, a game{where} may never end, as a player cannot get "
        f"to {table.rules.target} or does best not to: change the rules so that banking leads there"
    )


def fixed_point(
    step: Callable[[Vector], Vector], start: Vector, tolerance: float
) -> Vector:
    """Return x with step(x) near x, for an affine step, by generalised conjugate residuals.

    Merely repeating `step` takes one call for each wipe that a game might still see.
    """
    image = step(start)
    best, residual = start, _add(image, -1.0, start)
    tried: list[tuple[Vector, Vector]] = []
    while max(map(abs, residual), default=0.0) > tolerance and len(tried) < _MAX_CALLS:
        move = _scale(residual, 1 / hypot(*residual))
        effect = _add(move, -1.0, _add(step(_add(start, 1.0, move)), -1.0, image))
        for old_move, old_effect in tried:
            overlap = _dot(effect, old_effect)
            move, effect = (
                _add(move, -overlap, old_move),
                _add(effect, -overlap, old_effect),
            )
        if (size := hypot(*effect)) < 1e-12:
            break
        tried.append(
            (move := _scale(move, 1 / size), effect := _scale(effect, 1 / size))
        )
        length = _dot(residual, effect)
        best, residual = _add(best, length, move), _add(residual, -length, effect)
    return best


def _add(one: Vector, times: float, other: Vector) -> Vector:
    return [a + times * b for a, b in zip(one, other, strict=True)]


def _scale(vector: Vector, times: float) -> Vector:
    return [times * value for value in vector]


def _dot(one: Vector, other: Vector) -> float:
    return float(sum(map(mul, one, other)))
