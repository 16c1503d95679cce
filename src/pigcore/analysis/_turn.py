"""One turn under plain rules: the odds of its throws, and the best plan for it.

The dice are boiled down to `Odds`, which is all that the choice between rolling and holding depends
on. A sweep down the turn totals then finds where to hold, and a `Plan` says how such a turn ends.
"""

from abc import ABC, abstractmethod
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable
from math import ceil, exp, log
from typing import NamedTuple, TypeVar

from .._rules import checks
from .._rules.dice import Dice, Throw
from .._rules.enums import (
    BUST,
    FORCE,
    HOLD,
    ROLL,
    SCORE,
    WIPE,
    Action,
    Effect,
    Ending,
    Ties,
)
from .._rules.errors import SetupError
from .._rules.rules import Rules, name_of_rule, refuse_solitaire

MAX_TARGET = 500
MIN_SURVIVAL = 1e-6
NEGLIGIBLE = 1e-16
TIE = 1 + 1e-13
"""Rolling must be better by more than this factor, which is rounding error, or the player holds."""

_MAX_HORIZON = 20_000
_MAX_BYTES = 40_000_000
_STRIDE = 6  # A sweep looks for its start in steps of this many points.

_K = TypeVar("_K")
_V = TypeVar("_V")

Gains = tuple[tuple[int, float], ...]
"""Points with their probability, by rising points."""


class Memo(dict[_K, _V]):
    """Results that can be worked out again. Add them with `keep`, which forgets all when full.

    Threads may share one without a lock: at worst, two of them work out the same result.
    """

    size = 0
    """About how many bytes it holds."""

    def keep(self, key: _K, value: _V, size: int) -> _V:
        """Store a value of about this many bytes, and return it."""
        self.make_room(size)
        self[key] = value
        return value

    def make_room(self, size: int) -> None:
        """Count this many more bytes."""
        if self.size + size > _MAX_BYTES:
            self.clear()
        self.size += size

    def clear(self) -> None:
        super().clear()
        self.size = 0

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), ()


class Odds(NamedTuple):
    """The outcomes of one choice to roll, along with any throws that it forces."""

    gains: Gains
    bust: float
    wipe: float
    horizon: int
    """How far above a turn total it is worth looking."""
    free: Gains = ()
    """If any throw forces another: the single throws that score and do not."""
    forcing: Gains = ()
    """The single throws that force another. These two tables are much shorter than `gains`."""

    @property
    def reach(self) -> int:
        return self.gains[-1][0]


def has_tie_breaks(rules: Rules) -> bool:
    return rules.ties is Ties.PLAY_ON and rules.ending is not Ending.FIRST_TO_TARGET


def check_rules(rules: Rules) -> Rules:
    """Refuse rules under which whole games cannot be worked out exactly."""
    refuse_solitaire(
        checks.instance("rules", rules, Rules), "exact analysis for two cannot take"
    )
    if rules.rounds:  # The limits below are those of a game to the target.
        return rules
    if rules.house_rules and has_tie_breaks(rules):
        raise SetupError(
            "exact analysis cannot play ties on under house rules: use Ties.SHARED, or use Expert "
            "to play, and pigcore.arena to measure"
        )
    if rules.target > MAX_TARGET:
        raise SetupError(
            f"exact analysis takes a target of at most {MAX_TARGET}, not {rules.target:,}: "
            "use Expert to play, and pigcore.arena to measure"
        )
    return rules


def names_of_rules(rules: Rules) -> str:
    names = " and ".join(map(name_of_rule, rules.house_rules))
    return f"the house rule{'s' if len(rules.house_rules) > 1 else ''} {names}"


def merged(gains: Iterable[tuple[int, float]]) -> Gains:
    by_points: defaultdict[int, float] = defaultdict(float)
    for points, chance in gains:
        by_points[points] += chance
    return tuple(sorted(item for item in by_points.items() if item[1]))


def gains_of(dice: Dice, *effects: Effect) -> Gains:
    return merged(
        (throw.points, p) for throw, p in dice.chances if throw.effect in effects
    )


def chance_of(dice: Dice, *effects: Effect) -> float:
    return sum(chance for throw, chance in dice.chances if throw.effect in effects)


def decay(gains: Gains) -> float:
    """Return r such that a run of these throws gathers n points with chance at most exp(-r n)."""
    low, high = 0.0, min(-log(chance) / points for points, chance in gains)
    for _ in range(80):
        rate = (low + high) / 2
        if sum(chance * exp(rate * points) for points, chance in gains) < 1:
            low = rate
        else:
            high = rate
    return max(low, 1e-30)


def horizon_of(gains: Gains, chance: float = NEGLIGIBLE) -> int:
    """Return the points that a run of these throws has a negligible chance to gather."""
    return ceil(-log(chance) / decay(gains))


def odds_of(rules: Rules) -> Odds:
    """Boil the rules' dice down, or refuse dice that the solver would never get through."""
    dice, target = rules.dice, check_rules(rules).target
    free, forcing = gains_of(dice, SCORE), gains_of(dice, FORCE)
    bust, wipe = chance_of(dice, BUST), chance_of(dice, WIPE)
    if survival_of(rules) < MIN_SURVIVAL:
        raise SetupError(
            f"these dice wipe so often that a game to {target} all but never ends: lower the target"
        )
    if rules.ending is Ending.FIRST_TO_TARGET:
        horizon = most = target
    else:
        horizon = horizon_of(merged(free + forcing))
        most = free[-1][0] + (horizon_of(forcing, 1e-12) if forcing else 0)
        if horizon > _MAX_HORIZON:
            raise SetupError(
                f"with these dice a final round can run {horizon:,} points past the target, and "
                f"the solver's limit is {_MAX_HORIZON:,}: use Ending.FIRST_TO_TARGET, or Expert"
            )
    free, forcing = (
        merged((min(n, most), p) for n, p in table) for table in (free, forcing)
    )
    if not forcing:
        return Odds(free, bust, wipe, horizon)
    unforced = chance_of(dice, SCORE, BUST, WIPE)
    gains = _through_forced_throws(
        free, forcing, chance_of(dice, SCORE) / unforced, most
    )
    return Odds(gains, bust / unforced, wipe / unforced, horizon, free, forcing)


def survival_of(rules: Rules) -> float:
    """Return about the chance to gather the target before a wipe, if no bust cost anything."""
    if not chance_of(rules.dice, WIPE):
        return 1.0
    counted = chance_of(rules.dice, SCORE, FORCE, WIPE)
    gains = merged((n, p / counted) for n, p in gains_of(rules.dice, SCORE, FORCE))
    return exp(-decay(gains) * rules.target)


def _through_forced_throws(
    free: Gains, forcing: Gains, total: float, most: int
) -> Gains:
    """Return the gains of forcing throws up to a free one. All beyond `most` count as `most`."""
    forced, gains = [1.0] + [0.0] * most, [0.0] * most
    for so_far in range(most):
        for table, into in ((forcing, forced), (free, gains)):
            for points, chance in table:
                if so_far + points < most:
                    into[so_far + points] += forced[so_far] * chance
    return merged([*enumerate(gains), (most, max(0.0, total - sum(gains)))])


class Plan(NamedTuple):
    """How a turn ends when it is played in a certain way."""

    banks: Gains
    """The points that join the score, by a hold or by a bust that banks some."""
    bust: float
    wipe: float


def with_wins_merged(plan: Plan, rules: Rules, score: int) -> Plan:
    """Let one bank stand for all that win at once. Forced throws make dozens of them."""
    needed, banks = rules.target - score, plan.banks
    if (
        not banks
        or banks[-1][0] <= needed
        or rules.ending is not Ending.FIRST_TO_TARGET
    ):
        return plan
    first = bisect_left(banks, (needed, 0.0))
    wins = needed, sum([chance for _, chance in banks[first:]])
    return Plan((*banks[:first], wins), plan.bust, plan.wipe)


def best_action(values: dict[Action, float]) -> Action:
    """Choose as a sweep does. A hold that surely loses is never as good as a roll."""
    return HOLD if values.get(HOLD) and values[ROLL] <= values[HOLD] * TIE else ROLL


def worth(plan: Plan, row: list[float], at: int) -> tuple[float, float]:
    """Return a plan's share from the endings that change the score, and their chance."""
    share = moves = 0.0
    for total, chance in plan.banks:
        share += chance * row[at + total]
        moves += chance
    if at:  # At a score of 0, a wipe is just a bust.
        return share + plan.wipe * row[0], moves + plan.wipe
    return share, moves


class Plans(dict[bytes, Plan]):
    """The plan that follows from each pattern of holds. Few patterns recur in many positions."""

    def __init__(self, odds: Odds) -> None:
        self.odds = odds

    def __missing__(self, holds: bytes) -> Plan:
        odds, rolls, banks = self.odds, 0.0, []
        chances = [1.0] + [0.0] * (len(holds) + odds.reach)
        for total, chance in enumerate(chances):
            if chance and (total >= len(holds) or holds[total]):
                banks.append((total, chance))
            elif chance:
                rolls += chance
                for points, step in odds.gains:
                    chances[total + points] += chance * step
        self[holds] = plan = Plan(tuple(banks), rolls * odds.bust, rolls * odds.wipe)
        return plan


class BestTurn(ABC):
    """The best play in a turn, from one position on."""

    def __init__(self, rolls: list[float]) -> None:
        self.rolls = array("d", rolls)
        self.share = rolls[0]
        """The share of rolling at that position."""
        self.size = 500 + 9 * len(rolls)
        """About how many bytes it holds."""

    @abstractmethod
    def roll_value(
        self, total: int, last_throw: Throw | None, can_hold: bool
    ) -> float | None:
        """Return the share of rolling later in the turn, if it is known exactly."""

    @abstractmethod
    def plan(self) -> Plan:
        """Return how the turn ends, if that position is its start."""


class Chases:
    """Last turns that start behind. Under plain rules, the gap is all that matters to them."""

    def __init__(self, odds: Odds) -> None:
        self._odds = odds
        self.scoring = 1 - odds.bust - odds.wipe
        """The chance that a roll scores."""
        # By the gap: the chances that rolling on jumps past it, and that it closes it exactly.
        self._by_gap = [(0.0, 1.0)]

    def share(self, gap: int, tie: float) -> float:
        """Return the share of best play this far behind, if holding when level is worth `tie`."""
        odds, known = self._odds, self._by_gap
        if gap > odds.horizon:
            return 0.0
        if gap >= len(known):
            known = known.copy()  # Another thread may be reading the list.
            for short in range(len(known), min(2 * gap, odds.horizon) + 1):
                steps = [
                    (p, known[short - n] if n <= short else (1, 0))
                    for n, p in odds.gains
                ]
                known.append(
                    (
                        sum(p * a for p, (a, _) in steps),
                        sum(p * b for p, (_, b) in steps),
                    )
                )
            self._by_gap = known
        ahead, level = known[gap]
        return ahead + level * max(tie, self.scoring)


class Turn:
    """One player's turn, and the mover's share after each way that it can end.

    `row[at + n]` is the share after banking n more points, and `row[0]` the share after a wipe.
    Scores have no bound, so `extend(length)` makes the row as long as is needed. `unsure` saves
    time: it is an index of the row below which holding is unlikely to be sure to be right.
    """

    plan: Plan
    """How the turn is played for now."""
    rolls: list[float]
    """From the last sweep: the share of rolling at each turn total, as far as that is exact."""

    def __init__(
        self,
        row: list[float],
        at: int,
        extend: Callable[[int], object],
        unsure: int = 0,
    ) -> None:
        self.row, self.at, self.extend, self.unsure = row, at, extend, unsure
        self.holds = b""

    def worth(self) -> tuple[float, float]:
        plan = self.plan
        if plan.banks and (length := self.at + plan.banks[-1][0] + 1) > len(self.row):
            self.extend(length)
        return worth(plan, self.row, self.at)

    def sweep(self, odds: Odds, bust: float) -> float:
        """Return the share of rolling now and playing on perfectly, and set `holds` to how."""
        row, at, free, forcing = (
            self.row,
            self.at,
            odds.free or odds.gains,
            odds.forcing,
        )
        lose = odds.bust * bust + odds.wipe * (row[0] if at else bust)
        margin = odds.reach + (forcing[-1][0] if forcing else 0)
        top, is_sure = self._where_to_start(odds, lose, margin)

        best = row[
            at : at + top + margin
        ]  # The share at each turn total: at first, of holding.
        best[0] = 0.0  # A turn cannot start with a hold.
        rolls = [0.0] * top
        if forcing:  # A forced throw can pass the top, where the next free one is held.
            for total in range(top, top + forcing[-1][0]):
                rolls.append(lose + sum([p * best[total + n] for n, p in odds.gains]))
            lose *= 1 - sum(
                [chance for _, chance in forcing]
            )  # From here on, of a single throw.
        holds = bytearray(b"\1") * (top + odds.reach)
        for total in range(top - 1, -1, -1):
            roll = lose
            for points, chance in free:
                roll += chance * best[total + points]
            if forcing:
                for points, chance in forcing:
                    roll += chance * rolls[total + points]
            rolls[total] = roll
            hold = best[total]
            if roll > hold * TIE or not hold:
                best[total] = roll
                holds[total] = 0
        self.holds, self.rolls = bytes(holds), rolls if is_sure else rolls[:1]
        return rolls[0]

    def _where_to_start(self, odds: Odds, lose: float, margin: int) -> tuple[int, bool]:
        """Return a turn total from which on to hold, and whether that is sure to be right.

        It is where holding beats even a roll that would win the game whenever it scored, at so
        many totals in a row that no throw can jump them. Failing that, it is the horizon.
        """
        row, at, reach = self.row, self.at, odds.reach
        sure = (lose + 1 - odds.bust - odds.wipe) / TIE
        top = max(at + 1, self.unsure)
        while True:
            if len(row) < top + margin:
                self.extend(top + margin)
            is_sure = row[top] >= sure and min(row[top : top + reach]) >= sure
            if is_sure or top >= at + odds.horizon:
                return top - at, is_sure
            top += _STRIDE
