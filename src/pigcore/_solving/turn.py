"""One turn under plain rules: the odds of its throws, and the best plan for it.

The dice are reduced to `Odds`, which is all that the choice between rolling and holding
depends on. A sweep down the turn totals then finds where to hold, and a `Plan` says how
such a turn ends.
"""

from abc import ABC, abstractmethod
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from math import ceil, exp, log
from typing import NamedTuple, TypeVar

from .._rules import checks
from .._rules.dice import Dice, Throw
from .._rules.enums import (
    BUST,
    FIRST_TO_TARGET,
    FORCE,
    HOLD,
    ROLL,
    SCORE,
    SHARED,
    WIPE,
    Action,
    Effect,
)
from .._rules.errors import SetupError
from .._rules.rules import Rules, name_of_rule, refuse_solitaire

MAX_TARGET = 500
MAX_HORIZON = 20_000
MIN_SURVIVAL = 1e-6
NEGLIGIBLE = 1e-16
TIE = 1 + 1e-13
"""A player holds unless rolling is better by this factor. Less is rounding error."""

_MAX_BYTES = 40_000_000
_STRIDE = 6  # A sweep looks for its start in steps of this many points.

_K = TypeVar("_K")
_V = TypeVar("_V")

Gains = tuple[tuple[int, float], ...]
"""Points with their probability, by rising points."""


class Memo(dict[_K, _V]):
    """Results that can be worked out again. It forgets them all when it is full.

    Threads may share one without a lock: at worst, two of them work out the same
    result.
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
        return type(self), ()  # It is sent to another process empty.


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
    """The single throws that force another. A sweep uses these, as `gains` is long."""

    @property
    def reach(self) -> int:
        """The most points that one choice to roll can bring."""
        return self.gains[-1][0]

    @property
    def scoring(self) -> float:
        """The chance that a roll scores."""
        return 1 - self.bust - self.wipe


def has_tie_breaks(rules: Rules) -> bool:
    return rules.ties is not SHARED and rules.ending is not FIRST_TO_TARGET


def check_rules(rules: Rules) -> Rules:
    """Refuse rules under which whole games cannot be worked out exactly."""
    checks.instance("rules", rules, Rules)
    refuse_solitaire(rules, "exact analysis for two cannot take")
    if rules.rounds:  # The limits below are those of a game to the target.
        return rules
    if rules.house_rules and has_tie_breaks(rules):
        raise SetupError(
            "exact analysis cannot play ties on under house rules: use Ties.SHARED, "
            "or use Expert to play, and pigcore.arena to measure"
        )
    if rules.target > MAX_TARGET:
        raise SetupError(
            f"exact analysis takes a target of at most {MAX_TARGET}, not "
            f"{rules.target:,}: use Expert to play, and pigcore.arena to measure"
        )
    return rules


def names_of_rules(rules: Rules) -> str:
    noun = "rules" if len(rules.house_rules) > 1 else "rule"
    names = " and ".join(map(name_of_rule, rules.house_rules))
    return f"the house {noun} {names}"


def merged(gains: Iterable[tuple[int, float]]) -> Gains:
    """Add up the chances of equal points, and leave out those with no chance."""
    by_points: defaultdict[int, float] = defaultdict(float)
    for points, chance in gains:
        if chance:
            by_points[points] += chance
    return tuple(sorted(by_points.items()))


def gains_of(dice: Dice, *effects: Effect) -> Gains:
    return merged(
        (throw.points, chance)
        for throw, chance in dice.chances
        if throw.effect in effects
    )


def chance_of(dice: Dice, *effects: Effect) -> float:
    return sum(chance for _, chance in gains_of(dice, *effects))


def decay(gains: Gains) -> float:
    """Return the rate at which long runs of these throws become unlikely.

    A run gathers n points with a chance of at most exp(-rate * n).
    """
    low = 0.0
    high = min(-log(chance) / points for points, chance in gains)
    for _ in range(80):
        rate = (low + high) / 2
        if sum(chance * exp(rate * points) for points, chance in gains) < 1:
            low = rate
        else:
            high = rate
    return max(low, 1e-30)


def horizon_of(gains: Gains, chance: float = NEGLIGIBLE) -> int:
    """Return the points that a run of these throws gathers with at most this chance."""
    return ceil(-log(chance) / decay(gains))


def odds_of(rules: Rules) -> Odds:
    """Return the odds of the rules' dice, or refuse dice that take too long."""
    dice = check_rules(rules).dice
    free = gains_of(dice, SCORE)
    forcing = gains_of(dice, FORCE)
    if survival_of(rules) < MIN_SURVIVAL:
        raise SetupError(
            f"these dice wipe so often that a game to {rules.target} all but never "
            "ends: lower the target"
        )
    if rules.ending is FIRST_TO_TARGET:
        horizon = most = rules.target
    else:
        horizon = horizon_of(gains_of(dice, SCORE, FORCE))
        if horizon > MAX_HORIZON:
            raise SetupError(
                f"with these dice a final round can run {horizon:,} points past the "
                f"target, and the solver's limit is {MAX_HORIZON:,}: use "
                "Ending.FIRST_TO_TARGET, or Expert"
            )
        most = free[-1][0]
        if forcing:
            most += horizon_of(forcing, 1e-12)
    unforced = chance_of(dice, SCORE, BUST, WIPE)
    bust = chance_of(dice, BUST) / unforced
    wipe = chance_of(dice, WIPE) / unforced
    free = merged((min(points, most), chance) for points, chance in free)
    if not forcing:
        return Odds(free, bust, wipe, horizon)
    forcing = merged((min(points, most), chance) for points, chance in forcing)

    # One choice to roll is a run of forcing throws, and then a throw of another kind.
    # `forced[n]` is the chance that the run gathers n points, and `ended[n]` that a
    # free throw ends it on n points. Any gain beyond `most` counts as `most`.
    forced = [1.0] + [0.0] * most
    ended = [0.0] * most
    for so_far in range(most):
        for throws, chances in ((forcing, forced), (free, ended)):
            for points, chance in throws:
                if so_far + points < most:
                    chances[so_far + points] += forced[so_far] * chance
    ended.append(max(0.0, chance_of(dice, SCORE) / unforced - sum(ended)))
    return Odds(merged(enumerate(ended)), bust, wipe, horizon, free, forcing)


def survival_of(rules: Rules) -> float:
    """Return about the chance to gather the target before a wipe, ignoring busts."""
    if not chance_of(rules.dice, WIPE):
        return 1.0
    not_bust = chance_of(rules.dice, SCORE, FORCE, WIPE)
    gains = merged(
        (points, chance / not_bust)
        for points, chance in gains_of(rules.dice, SCORE, FORCE)
    )
    return exp(-decay(gains) * rules.target)


class Plan(NamedTuple):
    """How a turn ends when it is played in a certain way."""

    banks: Gains
    """The points that join the score, by a hold or by a bust that banks some."""
    bust: float
    wipe: float


def with_wins_merged(plan: Plan, rules: Rules, score: int) -> Plan:
    """Let one bank stand for all that win at once. Forced throws make dozens."""
    needed = rules.target - score
    banks = plan.banks
    if rules.ending is not FIRST_TO_TARGET or not banks or banks[-1][0] <= needed:
        return plan
    first_win = bisect_left(banks, (needed, 0.0))
    wins = needed, sum([chance for _, chance in banks[first_win:]])
    return Plan((*banks[:first_win], wins), plan.bust, plan.wipe)


def best_action(values: dict[Action, float]) -> Action:
    """Choose as a sweep does. A hold that surely loses is never as good as a roll."""
    return HOLD if values.get(HOLD) and values[ROLL] <= values[HOLD] * TIE else ROLL


def worth(plan: Plan, row: list[float], at: int) -> tuple[float, float]:
    """Return a plan's share from the endings that change the score, and their chance.

    `row` and `at` are as in a `Turn`.
    """
    share = moves = 0.0
    for points, chance in plan.banks:
        share += chance * row[at + points]
        moves += chance
    if at:  # At a score of 0, a wipe is just a bust.
        return share + plan.wipe * row[0], moves + plan.wipe
    return share, moves


class Plans(dict[bytes, Plan]):
    """The plan that follows from each pattern of holds, worked out on first use.

    A pattern has a byte for each turn total: 1 to hold, and 0 to roll. Past its end,
    the player holds. A few patterns serve many pairs of scores.
    """

    def __init__(self, odds: Odds) -> None:
        self.odds = odds

    def __missing__(self, holds: bytes) -> Plan:
        odds = self.odds
        mean_rolls = 0.0
        banks = []
        reaches = [1.0] + [0.0] * (len(holds) + odds.reach)
        for total, reach in enumerate(reaches):
            if not reach:
                continue
            if total >= len(holds) or holds[total]:
                banks.append((total, reach))
            else:
                mean_rolls += reach
                for points, chance in odds.gains:
                    reaches[total + points] += reach * chance
        self[holds] = Plan(tuple(banks), mean_rolls * odds.bust, mean_rolls * odds.wipe)
        return self[holds]


class BestTurn(ABC):
    """The best play in a turn, from one position on."""

    ahead = 0
    """The points that a table has asked it to cover. It may cover more."""

    def __init__(self, rolls: list[float]) -> None:
        self.rolls = array("d", rolls)
        self.share = rolls[0]
        """The share of rolling at that position."""
        self.size = 500 + 10 * len(rolls)
        """About how many bytes it holds."""

    @abstractmethod
    def roll_value(
        self, total: int, last_throw: Throw | None, can_hold: bool
    ) -> float | None:
        """Return the share of rolling later in the turn, if it is known exactly."""

    @abstractmethod
    def plan(self) -> Plan:
        """Return how the turn ends, if that position is its start."""


def landings(odds: Odds) -> Iterator[list[float]]:
    """Yield what comes of rolling up to a turn total of 0, of 1, and so on.

    Each time, that is the chances to pass it by 0, 1, 2... points.
    """
    passes = [1.0] + [0.0] * (odds.reach - 1)
    for _ in range(odds.horizon + 1):
        yield passes
        rolls_again = passes[0]
        passes = [*passes[1:], 0.0]
        for points, chance in odds.gains:
            passes[points - 1] += rolls_again * chance


class Chases:
    """Last turns that start behind. Under plain rules, only the gap matters to them."""

    def __init__(self, odds: Odds) -> None:
        self._scoring = odds.scoring
        # By the gap: the chances that rolling on draws level, and that it gets ahead.
        self._by_gap = [(passes[0], sum(passes[1:])) for passes in landings(odds)]

    def share(self, gap: int, tie: float) -> float:
        """Return the share of best play this far behind, if a tie is worth `tie`."""
        if gap >= len(self._by_gap):
            return 0.0
        level, ahead = self._by_gap[gap]
        return ahead + level * max(tie, self._scoring)


class Turn:
    """One player's turn, and the mover's share after each way that it can end.

    `row[at + n]` is the share after banking n more points, and `row[0]` the share after
    a wipe. Scores have no bound, so `extend(length)` makes the row as long as is
    needed. A sweep starts at the index `unsure` of the row, or higher.
    """

    plan: Plan
    """How the turn is played for now."""
    rolls: list[float]
    """The share of rolling at each turn total, as far as the last sweep was exact."""
    holds = b""
    """Where the last sweep holds, as a pattern for `Plans`."""

    def __init__(
        self,
        row: list[float],
        at: int,
        extend: Callable[[int], object],
        unsure: int = 0,
    ) -> None:
        self.row = row
        self.at = at
        self.extend = extend
        self.unsure = unsure

    def worth(self) -> tuple[float, float]:
        """Return the `worth` of the present plan."""
        banks = self.plan.banks
        highest = self.at + banks[-1][0] if banks else 0
        if highest >= len(self.row):
            self.extend(highest + 1)
        return worth(self.plan, self.row, self.at)

    def sweep(self, odds: Odds, bust: float) -> float:
        """Find the best `holds`, and return the share of rolling now.

        `bust` is the mover's share after a bust.
        """
        wipe = self.row[0] if self.at else bust
        failing = odds.bust * bust + odds.wipe * wipe
        free = odds.free or odds.gains
        forcing = odds.forcing
        longest_forcing = forcing[-1][0] if forcing else 0
        margin = odds.reach + longest_forcing
        top, is_sure = self._where_to_start(odds, failing, margin)

        # The share at each turn total is that of holding, until rolling proves better.
        best = self.row[self.at : self.at + top + margin]
        best[0] = 0.0  # A turn cannot start with a hold.
        holds = bytearray(b"\1") * (top + odds.reach)
        rolls = [0.0] * top
        if forcing:
            # A forcing throw can pass the top. The mover then holds at the next chance.
            for total in range(top, top + longest_forcing):
                held = [chance * best[total + points] for points, chance in odds.gains]
                rolls.append(failing + sum(held))
            # Below the top, the sweep goes by single throws.
            failing *= 1 - sum([chance for _, chance in forcing])
        for total in reversed(range(top)):
            roll = failing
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
        self.holds = bytes(holds)
        self.rolls = rolls if is_sure else rolls[:1]
        return rolls[0]

    def _where_to_start(
        self, odds: Odds, failing: float, margin: int
    ) -> tuple[int, bool]:
        """Return a turn total from which on to hold, and whether that is sure.

        It is sure where holding beats even a roll that would win the game whenever it
        scored, at so many totals in a row that no throw can jump them. If there is no
        such total, it is the horizon. The row then reaches `margin` points past it.
        """
        row = self.row
        reach = odds.reach
        best_roll = (failing + odds.scoring) / TIE
        top = max(self.at + 1, self.unsure)
        while True:
            if len(row) < top + margin:
                self.extend(top + margin)
            is_sure = row[top] >= best_roll and min(row[top : top + reach]) >= best_roll
            if is_sure or top >= self.at + odds.horizon:
                return top - self.at, is_sure
            top += _STRIDE
