"""Four well-known house rules. Each `__call__` is what a user would write."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from types import MappingProxyType
from typing import SupportsIndex

import attrs

from . import checks
from .dice import Dice, Throw
from .enums import BUST, FIRST_TO_TARGET, FORCE, SCORE, WIPE, Effect
from .errors import SetupError, coded
from .rules import BUILT_IN_RULES, BuiltInRule, HouseRule, Rules, TurnSoFar


@attrs.frozen(init=False, repr=False)
class TwiceInARow(BuiltInRule):
    """This throw, twice running in one turn, wipes the score.

    With ``effect="bust"``, it only busts. The faces may land in any order.
    ``TwiceInARow(6)`` is the well-known two sixes.
    """

    faces: tuple[int | str, ...]
    effect: Effect

    _required = ("faces",)
    _word = "twice-in-a-row"

    def __init__(
        self, *faces: SupportsIndex | str, effect: Effect | str = Effect.WIPE
    ) -> None:
        effect = checks.member("effect", effect, Effect)
        if effect not in (WIPE, BUST):
            raise SetupError(
                f"the effect of TwiceInARow must be wipe or bust, not {effect}"
            )
        self.__attrs_init__(_in_order(Throw(faces, effect=effect).faces), effect)

    def __call__(self, turn: TurnSoFar, throw: Throw, /) -> Throw:
        last = turn.last_throw
        # Looking for one face first spares most throws the sorting.
        face = self.faces[0]
        if last is None or face not in throw.faces or face not in last.faces:
            return throw
        is_twice = _in_order(throw.faces) == _in_order(last.faces) == self.faces
        if is_twice and throw.effect is not WIPE:
            return throw.replace(effect=self.effect, name="twice in a row")
        return throw

    def _check_fit(self, rules: Rules) -> None:
        throws = [
            throw for throw in rules.dice.throws if _in_order(throw.faces) == self.faces
        ]
        if not throws:
            why = "names no throw of these dice: give a face for each die"
            raise _misfit(self, "no-such-throw", why)
        if _all_built_in(rules) and not any(throw.points for throw in throws):
            why = "names a throw that ends the turn: choose one that scores"
            raise _misfit(self, "throw-ends-turn", why)

    def __repr__(self) -> str:
        return checks.short_repr(TwiceInARow, self, *self.faces)


@attrs.frozen(init=False, repr=False)
class MinimumHold(BuiltInRule):
    """A turn total under ``points`` cannot be banked, unless it reaches the target.

    With ``opening_only``, that holds just at a score of 0.
    """

    points: int
    opening_only: bool

    _required = ("points",)
    _word = "minimum-hold"

    def __init__(self, points: SupportsIndex, *, opening_only: bool = False) -> None:
        self.__attrs_init__(
            checks.whole("points", points, 1, checks.MAX_POINTS),
            checks.instance("opening_only", opening_only, bool),
        )

    def __call__(self, turn: TurnSoFar, throw: Throw, /) -> Throw:
        if throw.effect is not SCORE or (self.opening_only and turn.score):
            return throw
        rules = turn.rules
        total = turn.turn_total + throw.points
        if total < self.points and (rules.rounds or turn.score + total < rules.target):
            return throw.replace(effect=FORCE, name="under the minimum")
        return throw

    def __repr__(self) -> str:
        return checks.short_repr(MinimumHold, self, self.points)


@attrs.frozen
class ExactTarget(BuiltInRule):
    """The target must be hit exactly, as in darts.

    A throw busts if it passes the target, or leaves a gap smaller than the least throw
    that does not force another. It needs :attr:`Ending.FIRST_TO_TARGET` or one seat, no
    :class:`Consolation` and no rounds.
    """

    _word = "exact-target"

    def __call__(self, turn: TurnSoFar, throw: Throw, /) -> Throw:
        gap = turn.rules.target - turn.score - turn.turn_total - throw.points
        if throw.points and gap < 0:
            return throw.replace(effect=BUST, name="past the target")
        if throw.points and 0 < gap < least_points(turn.rules.dice):
            return throw.replace(effect=BUST, name="too close to the target")
        return throw

    def _check_fit(self, rules: Rules) -> None:
        if rules.rounds:
            why = "cannot be played with rounds, which have no target: leave it out"
            raise _misfit(self, "rounds", why)
        if rules.ending is not FIRST_TO_TARGET and rules.max_players > 1:
            why = f"cannot be played with {rules.ending}: end by first-to-target"
            raise _misfit(self, "ending", why)
        if any(isinstance(rule, Consolation) for rule in rules.house_rules):
            why = "cannot be played with Consolation: leave one of them out"
            raise _misfit(self, "consolation", why)
        if _all_built_in(rules) and _gaps_left_open(rules, [rules.target]):
            why = f"cannot hit {rules.target} with these dice: change the target"
            raise _misfit(self, "target", why)


@attrs.frozen(init=False, repr=False)
class Consolation(BuiltInRule):
    """A bust loses the turn total but banks ``points``, like any other bank.

    List it after any rule whose busts it is to console.
    """

    points: int

    _word = "consolation"

    def __init__(self, points: SupportsIndex = 1) -> None:
        self.__attrs_init__(checks.whole("points", points, 1, checks.MAX_POINTS))

    def __call__(self, turn: TurnSoFar, throw: Throw, /) -> Throw:
        return throw.replace(points=self.points) if throw.effect is BUST else throw

    def __repr__(self) -> str:
        return f"Consolation({self.points})"


def _in_order(faces: Iterable[int | str]) -> tuple[int | str, ...]:
    return tuple(sorted(faces, key=repr))


@lru_cache(maxsize=8)
def least_points(dice: Dice) -> int:
    """Return the points of the least throw that allows a hold."""
    return min(throw.points for throw in dice.throws if throw.effect is SCORE)


def _gaps_left_open(rules: Rules, gaps: Iterable[int]) -> list[int]:
    """Return the gaps that no throws add up to, of which the last allows a hold."""
    # Bit n of these two numbers is set if some throws add up to n. A set of numbers
    # would be too slow for a high target and many throws.
    sums = 1
    below_target = (1 << rules.target) - 1
    for points in {throw.points for throw in rules.dice.throws if throw.points}:
        while points < rules.target:
            sums |= (sums << points) & below_target
            points *= 2
    closing = 0
    for points in {
        throw.points for throw in rules.dice.throws if throw.effect is SCORE
    }:
        closing |= sums << points
    return [gap for gap in gaps if not (closing >> gap) & 1]


def scores_that_cannot_finish(rules: Rules) -> list[int]:
    """Return the scores from which an exact target is surely never hit, rising."""
    is_exact = ExactTarget() in rules.house_rules and _all_built_in(rules)
    if not is_exact or any(throw.effect is WIPE for throw in rules.dice.throws):
        return []
    gaps = range(rules.target, 0, -1)
    for rule in rules.house_rules:
        if isinstance(rule, TwiceInARow) and rule.effect is WIPE:
            # A wipe gives a new start, unless one throw leaves no room for a second.
            gaps = gaps[-least_points(rules.dice) :]
    return [rules.target - gap for gap in _gaps_left_open(rules, gaps)]


def _all_built_in(rules: Rules) -> bool:
    """Whether the table's points can be relied on, which a user's rule may change."""
    return all(isinstance(rule, BuiltInRule) for rule in rules.house_rules)


def _misfit(rule: BuiltInRule, reason: str, why: str) -> SetupError:
    """Return the error. A language words it for a player as "misfit.REASON"."""
    error = SetupError(f"{rule} {why}")
    return coded(error, "house-rule-misfit", rule=type(rule).__name__, reason=reason)


BUILT_IN_RULES.update(
    {
        "two-sixes": TwiceInARow(6),
        "minimum": MinimumHold(25),
        "opening": MinimumHold(25, opening_only=True),
        "exact-target": ExactTarget(),
        "consolation": Consolation(),
    }
)

HOUSE_RULES: Mapping[str, HouseRule] = MappingProxyType(BUILT_IN_RULES)
