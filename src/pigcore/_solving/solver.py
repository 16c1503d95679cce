"""Filling a table in, and proving that its best play ends the game.

A pair of scores depends on pairs where a score is higher, and on itself, as a bust
gives the other player the dice. So one pass takes the pairs from the top down, and
settles each exactly.

A wipe points back down to a score of 0. The shares there start as guesses. Passes,
which improve the plans, then alternate with solving for the guesses under fixed plans,
which is much cheaper. While the guesses are still far off, exact plans would be wasted,
so the first pass is rough.
"""

from collections.abc import Callable, Iterator
from functools import partial
from math import hypot
from operator import mul, sub

from .._rules.errors import SetupError
from .._rules.state import State
from .seats import alternate, settle
from .table import ScoreTable
from .turn import MIN_SURVIVAL, Plan, Turn, names_of_rules, survival_of, worth

Progress = Callable[[int, int], object]
Vector = list[float]

_USUAL_PASSES = 4
_MAX_PASSES = 200
_ROUGH_STRIDE = 5
_MAX_STEPS = 200
_NO_SHARE = 1e-9
# Plans are cut off at a smaller chance than this, which can look like a bank.
_NO_CHANCE = 1e-13
# If a round changes a score with a smaller chance, rounding error grows past 1e-9.
_LEAST_MOVES = 1e-5


def fill(table: ScoreTable, progress: Progress | None = None) -> ScoreTable:
    """Solve a new table, and return it."""
    rows = len(table.scores[0])
    total = rows * _USUAL_PASSES if _has_wipes(table) else rows
    done = 0
    guesses = _Guesses(table)
    for passes in range(_MAX_PASSES):
        before = guesses.read()
        is_rough = passes == 0 and _has_wipes(table)
        for _ in _settle_all(table, _ROUGH_STRIDE if is_rough else 1):
            done += 1
            if progress and done < total:
                progress(done, total)
        # Ask again, as house rules may show their first wipe during a pass.
        if not _has_wipes(table):
            break
        # An error in the guesses is multiplied by the number of wipes in a game.
        survival = _survival(table)
        tolerance = max(1e-11 * survival, 1e-14)
        is_done = guesses.improve(before, tolerance) and not is_rough
        if survival < MIN_SURVIVAL and (is_done or passes > 3 * _USUAL_PASSES):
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


def _settle_all(table: ScoreTable, stride: int) -> Iterator[None]:
    """Make one pass over all pairs of scores. Yield after each score of seat 0.

    It improves the plans at one pair in every `stride`, and where a score first comes.
    The other pairs take over the plans that were last found for the same own score.
    """
    if table.final_round.has_tie_breaks:
        table.final_round.restart()
        for row in table.shares[0] + table.shares[1]:
            del row[table.rules.target :]
    side_0 = _Side(table, 0)
    side_1 = _Side(table, 1)
    for down, score_0 in enumerate(table.scores[0]):
        for across, score_1 in enumerate(table.scores_beside(score_0)):
            turn_0 = side_0.turn(score_0, score_1)
            turn_1 = side_1.turn(score_1, score_0)
            if down and across and (score_0 + score_1) % stride:
                share_0, share_1 = alternate(turn_0.worth(), turn_1.worth())
            else:
                share_0, share_1 = settle((turn_0, turn_1), table.seats)
            side_0.store(turn_0, score_1, 1 - share_1)
            side_1.store(turn_1, score_0, 1 - share_0)
        yield


class _Side:
    """One seat's part in a pass: it takes turns from the table, and puts them back."""

    def __init__(self, table: ScoreTable, seat: int) -> None:
        self._table = table
        self._seat = seat
        self._rows = table.shares[seat]
        self._plans = table.plans[seat]
        self._patterns: dict[bytes, bytes] = {}
        """One copy of each pattern of holds, to save memory."""
        self._last_change: dict[int, tuple[Plan, Plan]] = {}
        """By the own score: the plan before and after it was last settled."""

    def turn(self, mine: int, theirs: int) -> Turn:
        extend = partial(self._extend, theirs)
        turn = Turn(self._rows[theirs], mine, extend, self._table.rules.target)
        turn.plan = self._plans[theirs][mine]
        # If this same plan was just improved against a neighbouring score, start from
        # the result. A policy's plan never changes, and so stays as it is.
        if mine in self._last_change:
            before, after = self._last_change[mine]
            if before is turn.plan:
                turn.plan = after
        return turn

    def store(self, turn: Turn, theirs: int, share: float) -> None:
        mine = turn.at
        self._last_change[mine] = self._plans[theirs][mine], turn.plan
        self._plans[theirs][mine] = turn.plan
        self._rows[theirs][mine] = share
        holds = self._patterns.setdefault(turn.holds, turn.holds)
        self._table.holds[self._seat][theirs][mine] = holds

    def _extend(self, theirs: int, length: int) -> None:
        start = self._table.state_at(self._seat, 0, theirs)
        after = self._table.final_round.shares_after(start)
        row = self._rows[theirs]
        row.extend(map(after, range(len(row), length)))


class _Guesses:
    """The first entry of each row of a table: a seat's share after a wipe."""

    def __init__(self, table: ScoreTable) -> None:
        self._table = table
        self._least_change = 1.0
        self._rows = []
        for seat in (0,) if table.is_mirrored else (0, 1):
            for theirs in table.scores[1 - seat]:
                row = table.shares[seat][theirs]
                row[0] = 0.5 - 0.5 * theirs / table.rules.target
                self._rows.append(row)

    def read(self) -> Vector:
        return [row[0] for row in self._rows]

    def improve(self, before: Vector, tolerance: float) -> bool:
        """Return whether a pass has hardly moved them. If it has, guess better."""
        change = max(map(abs, map(sub, before, self.read())))
        if change <= tolerance:
            return True
        # Solve for them only while the error falls. With both players' plans changing,
        # that can overshoot, while passes alone always converge.
        if change < self._least_change:
            self._least_change = change
            # The next plans will move them again, so they need not be exact yet.
            aim = max(change**2 / 100, tolerance / 4)
            self._write(fixed_point(self._replay, self.read(), aim))
        return False

    def _write(self, guesses: Vector) -> None:
        for row, guess in zip(self._rows, guesses, strict=True):
            row[0] = guess

    def _replay(self, guesses: Vector) -> Vector:
        """Return the shares after a wipe that these guesses give, by the same plans."""
        self._write(guesses)
        table = self._table
        rows_0, rows_1 = table.shares
        plans_0, plans_1 = table.plans
        for score_0 in table.scores[0]:
            row_1 = rows_1[score_0]
            for score_1 in table.scores_beside(score_0):
                row_0 = rows_0[score_1]
                share_0, share_1 = alternate(
                    worth(plans_0[score_1][score_0], row_0, score_0),
                    worth(plans_1[score_0][score_1], row_1, score_1),
                )
                row_0[score_0] = 1 - share_1
                row_1[score_1] = 1 - share_0
        return self.read()


def _survival(table: ScoreTable) -> float:
    """Return about the chance that a player gets from 0 to the target unwiped."""
    if not table.rules.house_rules:
        return survival_of(table.rules)
    return max(_survival_by_plans(plans[0]) for plans in table.plans)


def _survival_by_plans(plans: list[Plan]) -> float:
    """Return that chance for a player who has this plan on each score."""
    target = len(plans)
    survivals: dict[int, float] = {}
    for mine in reversed(range(target)):
        onwards = 0.0
        moves = plans[mine].wipe if mine else 0.0
        for points, chance in plans[mine].banks:
            onwards += chance * survivals.get(mine + points, 1.0)
            moves += chance
        survivals[mine] = onwards / moves if moves else 0.0
    return survivals[0]


def _check_termination(table: ScoreTable) -> None:
    """Note the scores from which a seat may never finish. Refuse the rules if 0 is one.

    House rules can put the target out of reach, or make waiting better than banking.
    The solver's equations then have many solutions, none of which means anything. But
    if each seat's plans would bring it to the target whatever the other did, then each
    can secure its share, and so the solution is the right one. A seat whose share is 0
    has nothing to secure.
    """
    for seat in (0, 1):
        if table.rules.house_rules and not table.is_fixed(seat):
            table.stuck[seat] = _stuck_scores(table, seat)
            if 0 in table.stuck[seat]:
                raise _never_ends(table, "a game")


def check_finishes(table: ScoreTable, state: State, share: float) -> None:
    """Refuse a position that best play avoids, and from which it may never finish.

    `share` is what the table gives the mover.
    """
    for seat, score in enumerate(state.scores):
        if score in table.stuck[seat] and not state.is_final_round:
            own_share = share if seat == state.current else 1 - share
            if own_share > _NO_SHARE:
                raise _never_ends(table, f"a game from the scores {state.scores}")


def _stuck_scores(table: ScoreTable, seat: int) -> set[int]:
    """Return the scores from which a seat's plans may never bring it to the target."""
    target = table.rules.target
    falling = table.scores[seat]
    # By the own score: for each of its plans, the other scores on which that can end.
    endings: dict[int, list[set[int]]] = {}
    too_slow = set()
    for mine in falling:
        plans = set()
        for theirs in table.scores[1 - seat]:
            if table.share_when_up(seat, mine, theirs) > _NO_SHARE:
                plans.add(table.plans[seat][theirs][mine])
                i_move = _chance_to_move(table, seat, mine, theirs)
                they_move = _chance_to_move(table, 1 - seat, theirs, mine)
                if i_move + they_move < _LEAST_MOVES:
                    too_slow.add(mine)
        endings[mine] = [_scores_after(plan, mine, target) for plan in plans]

    # A score leads to the target if each of its plans may end on one that does. Going
    # through them a second time finds those that lead there only by a wipe.
    leading = {target}
    for mine in falling * 2:
        if mine not in too_slow and all(ends & leading for ends in endings[mine]):
            leading.add(mine)
    stuck = set(falling) - leading
    for mine in falling:
        if any(ends & stuck for ends in endings[mine]):
            stuck.add(mine)
    return stuck


def _scores_after(plan: Plan, mine: int, target: int) -> set[int]:
    """Return the other scores on which a plan can end, none higher than the target."""
    scores = {
        min(mine + points, target)
        for points, chance in plan.banks
        if chance > _NO_CHANCE
    }
    if mine and plan.wipe > _NO_CHANCE:
        scores.add(0)
    return scores


def _chance_to_move(table: ScoreTable, seat: int, mine: int, theirs: int) -> float:
    """Return the chance that a turn changes the seat's score."""
    return worth(table.plans[seat][theirs][mine], table.shares[seat][theirs], mine)[1]


def _never_ends(table: ScoreTable, game: str) -> SetupError:
    return SetupError(
        f"under {names_of_rules(table.rules)}, {game} may never end, as a player "
        f"cannot get to {table.rules.target} or does best not to: change the rules so "
        "that banking leads there"
    )


def fixed_point(
    step: Callable[[Vector], Vector], start: Vector, tolerance: float
) -> Vector:
    """Return a vector that an affine `step` moves by no more than the tolerance.

    Merely repeating `step` would take one call for each wipe that a game might still
    see. This is the method of generalised conjugate residuals.
    """
    image = step(start)
    best = start
    residual = _add(image, start, -1)
    tried: list[tuple[Vector, Vector]] = []
    while max(map(abs, residual), default=0.0) > tolerance and len(tried) < _MAX_STEPS:
        # Try a move along the residual, and see by how much that lowers the residual.
        move = _divide(residual, hypot(*residual))
        moved_image = _add(step(_add(start, move, 1)), image, -1)
        effect = _add(move, moved_image, -1)
        for old_move, old_effect in tried:
            overlap = _dot(effect, old_effect)
            move = _add(move, old_move, -overlap)
            effect = _add(effect, old_effect, -overlap)
        size = hypot(*effect)
        if size < 1e-12:
            break
        move = _divide(move, size)
        effect = _divide(effect, size)
        tried.append((move, effect))
        length = _dot(residual, effect)
        best = _add(best, move, length)
        residual = _add(residual, effect, -length)
    return best


def _add(one: Vector, other: Vector, times: float) -> Vector:
    """Return one vector plus a multiple of the other."""
    return [mine + times * theirs for mine, theirs in zip(one, other, strict=True)]


def _divide(vector: Vector, divisor: float) -> Vector:
    return [value / divisor for value in vector]


def _dot(one: Vector, other: Vector) -> float:
    return float(sum(map(mul, one, other)))
