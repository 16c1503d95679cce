"""The choices that set one game of Pig apart, with their presets and their JSON."""

# The hooks of `BuiltInRule` are private, as public ones could never change.
# ruff: noqa: SLF001

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Mapping
from itertools import product, starmap
from types import MappingProxyType
from typing import Any, ClassVar, Protocol, SupportsIndex, TypeGuard, runtime_checkable

import attrs

from . import checks
from .checks import show
from .dice import D6, Dice, Throw, read_throw, write_throw
from .enums import BUST, WIPE, Ending, Ties
from .errors import SetupError, coded

RESTATED_RULES = frozenset({"target", "dice", "ending", "ties", "max_players"})
"""The fields of `Rules` that the arena's loop, `Batch` and the plain solver know."""

# Each way for one pig to land: its points, and how often it did among 11,954 in Kern,
# Journal of Statistics Education 14(3), 2006.
_LANDINGS = {
    "dot": (0, 3607),
    "plain": (0, 4180),
    "razorback": (5, 2674),
    "trotter": (5, 1057),
    "snouter": (10, 363),
    "jowler": (15, 73),
}
# The pigs touched in 23 of Kern's 6,000 throws, so this is 23/6000 of all the weight.
_OINKER_WEIGHT = 549_884


@checks.loadable
@attrs.frozen(init=False, repr=False)
class Rules:
    """The rules of a game. With no arguments, they equal :data:`PIG`."""

    target: int
    """The score that brings on the end, from 1 to 100,000."""
    dice: Dice
    """What is thrown."""
    ending: Ending
    """What happens once somebody banks the target."""
    ties: Ties
    """What happens when the top score is tied at the end."""
    max_players: int
    """How many may sit at the table, up to 100. With 1, the game is played alone."""
    house_rules: tuple[HouseRule, ...] = attrs.field(kw_only=True)
    """What throws count as. Each rule applies to the result of the one before."""
    rounds: int | None = attrs.field(kw_only=True)
    """How many turns everybody has, up to 1,000, or ``None`` to play to the target.

    With rounds, the highest score wins, and :attr:`target` and :attr:`ending` play no
    part.
    """

    def __init__(
        self,
        *,
        target: SupportsIndex = 100,
        dice: Dice = D6,
        ending: Ending | str = Ending.FINISH_ROUND,
        ties: Ties | str = Ties.SHARED,
        max_players: SupportsIndex = 6,
        house_rules: Iterable[HouseRule] = (),
        rounds: SupportsIndex | None = None,
    ) -> None:
        house_rules = checks.several("house_rules", house_rules, checks.MAX_HOUSE_RULES)
        if rounds is not None:
            rounds = checks.whole("rounds", rounds, 1, checks.MAX_ROUNDS)
        self.__attrs_init__(
            _check_target(target),
            checks.instance("dice", dice, Dice),
            checks.member("ending", ending, Ending),
            checks.member("ties", ties, Ties),
            checks.whole("max_players", max_players, 1, checks.MAX_PLAYERS),
            house_rules=tuple(map(_check_house_rule, house_rules)),
            rounds=rounds,
        )
        for rule in house_rules:
            if isinstance(rule, BuiltInRule):
                rule._check_fit(self)

    def replace(self, **changes: Any) -> Rules:
        """Return these rules with some of them changed.

        >>> PIG.replace(target=50, ties="play-on")
        Rules(target=50, ties=Ties.PLAY_ON)
        """
        return checks.evolved(self, changes, "rule")

    def to_dict(self) -> dict[str, Any]:
        """Return the rules as JSON data. Your own house rule is there by name only."""
        _by_name(self.house_rules)  # This refuses rules that share a name.
        data = {
            "target": self.target,
            "ending": self.ending.value,
            "ties": self.ties.value,
            "max_players": self.max_players,
            "dice": _write_dice(self.dice),
            "house_rules": [_write_house_rule(rule) for rule in self.house_rules],
        }
        if self.rounds:
            data["rounds"] = self.rounds
        return data

    @classmethod
    def from_dict(
        cls, data: Mapping[str, Any], *, house_rules: Iterable[HouseRule] = ()
    ) -> Rules:
        """Read rules from JSON data, in which every key is optional.

        Data never holds code, so pass any rules of your own that it names as
        ``house_rules``.

        >>> Rules.from_dict({"target": 50, "house_rules": ["two-sixes"]})
        Rules(target=50, house_rules=(TwiceInARow(6),))
        """
        most = checks.MAX_HOUSE_RULES
        own = _by_name(checks.several("house_rules", house_rules, most))
        keys = ["variant", *attrs.fields_dict(Rules)]
        fields = checks.fields("the rules", data, [], keys)
        variant = checks.choice("variant", fields.pop("variant", "pig"), VARIANTS)
        if "dice" in fields:
            fields["dice"] = _read_dice(fields["dice"])
        listed = checks.several("house_rules", fields.get("house_rules", ()), most)
        fields["house_rules"] = [_read_house_rule(rule, own) for rule in listed]
        return VARIANTS[variant].replace(**fields)

    def __deepcopy__(self, memo: object) -> Rules:
        return self  # The copy of a user's house rule might not equal it.

    def __repr__(self) -> str:
        return checks.short_repr(Rules, self)


@attrs.frozen
class TurnSoFar:
    """All that a house rule sees: the thrower's own turn, before this throw."""

    score: int
    """The thrower's banked score."""
    turn_total: int
    """The points thrown this turn."""
    last_throw: Throw | None
    """The throw before this one, as it landed, or ``None`` at the start of a turn."""
    rules: Rules
    """The rules of the game."""


@runtime_checkable
class HouseRule(Protocol):
    """What a throw counts as. A plain function of these two arguments is a house rule.

    It must be pure, with no memory and no chance, and is asked twice for each throw. If
    it raises, gives no valid throw or disagrees with itself, a :class:`SetupError`
    names it, and the game stays as it was. A skipped turn is no throw, so no rule sees
    it. With rounds, ``turn.rules.target`` plays no part, so a rule that reads it should
    look at ``turn.rules.rounds`` first.
    """

    def __call__(self, turn: TurnSoFar, throw: Throw, /) -> Throw:
        """Return the throw, or ``throw.replace(...)`` with the same faces."""
        ...


class BuiltInRule:
    """A house rule of pigcore's own, which knows its JSON and the rules it fits."""

    __slots__ = ()

    __attrs_attrs__: ClassVar[Any]  # Every kind is an attrs class.
    _word: ClassVar[str]
    """Its "rule" in JSON. The other keys are its fields."""
    _required: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def __call__(self, turn: TurnSoFar, throw: Throw, /) -> Throw: ...

    def _check_fit(self, rules: Rules) -> None:
        """Raise `SetupError` if it does not fit the other rules."""


BUILT_IN_RULES: dict[str, BuiltInRule] = {}
"""Each by its word on the command line. `built_in_rules.py` fills this in."""


def _check_target(target: object) -> int:
    try:
        return checks.whole("target", target, 1, checks.MAX_TARGET)
    except SetupError as error:
        raise coded(error, "bad-target", least=1, most=checks.MAX_TARGET) from None


def _check_house_rule(rule: HouseRule) -> HouseRule:
    if isinstance(rule, type):
        raise SetupError(
            f"{rule.__name__} is a class: pass an instance, {rule.__name__}(...)"
        )
    if not callable(rule):
        raise SetupError(
            f"a house rule must be a function of (turn, throw), not {show(rule)}"
        )
    try:
        hash(rule)
    except TypeError:
        raise SetupError(
            f"the house rule {show(rule)} is not hashable: make it frozen, or a "
            "function"
        ) from None
    return rule


def is_built_in(rule: object) -> TypeGuard[BuiltInRule]:
    """Whether a house rule is pigcore's own, and not a user's subclass of one."""
    return type(rule) in map(type, BUILT_IN_RULES.values())


def name_of_rule(rule: HouseRule) -> str:
    """Return the name under which a user's own rule is stored and shown."""
    return str(getattr(rule, "__name__", type(rule).__name__))


def check_table_size(players: int, rules: Rules) -> None:
    """Refuse a number of players that the rules do not seat."""
    most = rules.max_players
    least = min(2, most)
    if least <= players <= most:
        return
    takes = "solitaire takes 1 player"
    if most > 1:
        takes = f"a game takes 2 to {most} players"
    if players < least:
        code = "too-few-players"
        way_out = "add a player"
    else:
        code = "too-many-players"
        way_out = "seat fewer, or raise Rules.max_players"
    error = SetupError(f"{takes}, not {players}: {way_out}")
    raise coded(error, code, least=least, most=most)


def refuse_solitaire(rules: Rules, cannot: str) -> None:
    """Refuse rules for one seat. `cannot`, as "Batch cannot play", opens the error."""
    if rules.max_players == 1:
        raise SetupError(
            f"{cannot} a game with one seat, as in {rules}: use PigGame or "
            "pigcore.analysis.solitaire, or raise Rules.max_players"
        )


def refuse_rounds_or_solitaire(rules: Rules, cannot: str) -> None:
    """Refuse all but a race of two or more to the target, in the same way."""
    refuse_solitaire(rules, cannot)
    if rules.rounds:
        raise SetupError(
            f"{cannot} fixed rounds, as in {rules}: use PigGame, pigcore.arena or "
            "pigcore.analysis.solve, or play to a target"
        )


def target_of(rules: Rules) -> int:
    """Return the target, or with rounds one that is out of reach."""
    return checks.MAX_TARGET if rules.rounds else rules.target


def is_plain(rules: Rules) -> bool:
    """Whether the tuned loops know all of these rules. If not, use `State`, or refuse.

    A field that `RESTATED_RULES` lacks must be at its default, so a new rule is never
    ignored. None of the loops knows a game with one seat.
    """
    return rules.max_players > 1 and all(
        getattr(rules, field.name) == getattr(PIG, field.name)
        for field in attrs.fields(Rules)
        if field.name not in RESTATED_RULES
    )


# The well-known variants, each as a table of throws.


def _big_pig(one: int, other: int) -> Throw:
    faces = one, other
    if one == other:
        return Throw(faces, 25 if one == 1 else 2 * sum(faces))
    return Throw(faces, effect=BUST) if 1 in faces else Throw(faces, sum(faces))


def _two_pigs(one: str, other: str) -> Throw:
    faces = one, other
    points = _LANDINGS[one][0] + _LANDINGS[other][0]
    weight = _LANDINGS[one][1] * _LANDINGS[other][1]
    if points and one == other:
        return Throw(faces, 2 * points, weight=weight, name=f"double {one}")
    if points:
        return Throw(faces, points, weight=weight)
    if one == other:
        return Throw(faces, 1, weight=weight, name="sider")
    return Throw(faces, effect=BUST, weight=weight, name="pig out")


PIG = Rules()

TWO_DICE_PIG = Rules(dice=Dice.pair())

BIG_PIG = Rules(dice=Dice(starmap(_big_pig, product(range(1, 7), repeat=2))))

PASS_THE_PIGS = Rules(
    dice=Dice(
        [
            *starmap(_two_pigs, product(_LANDINGS, repeat=2)),
            Throw(("oinker",), effect=WIPE, weight=_OINKER_WEIGHT, name="oinker"),
        ]
    ),
    ending=Ending.FIRST_TO_TARGET,
)

PIGLET = Rules(
    target=10,
    dice=Dice([Throw(("tails",), effect=BUST), Throw(("heads",), 1)]),
    ending=Ending.FIRST_TO_TARGET,
)

VARIANTS: Mapping[str, Rules] = MappingProxyType(
    {
        "pig": PIG,
        "two-dice": TWO_DICE_PIG,
        "big-pig": BIG_PIG,
        "pass-the-pigs": PASS_THE_PIGS,
        "piglet": PIGLET,
    }
)


# Asking house rules what a throw counts as, and checking what they answer.


def counted_as(turn: TurnSoFar, throw: Throw) -> Throw:
    """Return a throw as it counts, after each house rule in turn.

    Each rule is asked twice, since one with a memory or with chance would make records
    and exact answers silently wrong.
    """
    for rule in turn.rules.house_rules:
        try:
            answer = rule(turn, throw)
            again = rule(turn, throw)
        except Exception as error:
            fault = f"raised {type(error).__name__}: {error}: mend it"
            raise _rule_failed(rule, turn, throw, fault) from error
        if answer is not throw or again is not throw:
            fault = _fault_in(throw, answer, again)
            if fault:
                raise _rule_failed(rule, turn, throw, fault)
            throw = answer
    return throw


def _fault_in(throw: Throw, answer: object, again: object) -> str:
    """Say what is wrong with a rule's two answers for a throw, if anything is."""
    if not isinstance(answer, Throw):
        return (
            f"answered {show(answer)}: "
            "return the throw, or throw.replace(...), on every path"
        )
    if answer.faces != throw.faces:
        return (
            f"changed the faces to {answer.faces}: "
            "change only the points, the effect or the name"
        )
    if answer != again:
        return (
            f"answered {answer!r}, then {show(again)}: "
            "make it a pure function of its two arguments"
        )
    return ""


def _rule_failed(
    rule: HouseRule, turn: TurnSoFar, throw: Throw, fault: str
) -> SetupError:
    name = name_of_rule(rule)
    message = (
        f"the house rule {name}, given {throw} on a score of {turn.score} with a turn "
        f"total of {turn.turn_total}, {fault}"
    )
    return coded(SetupError(message), "house-rule-failed", rule=name)


# Dice and house rules as JSON data: for frontends, typed files and records.


def _write_dice(dice: Dice) -> str | list[dict[str, Any]]:
    for name, preset in VARIANTS.items():
        if preset.dice == dice:
            return name  # A preset's table never changes, so its name stands for it.
    return [write_throw(throw) for throw in dice.throws]


def _read_dice(given: Any) -> Dice:
    if isinstance(given, str):
        return VARIANTS[checks.choice("name of dice", given, VARIANTS)].dice
    return Dice(map(read_throw, checks.several("dice", given, checks.MAX_THROWS)))


def _by_name(house_rules: Iterable[HouseRule]) -> dict[str, HouseRule]:
    """Return a user's own rules by the names that stand for them in data."""
    own: dict[str, HouseRule] = {}
    for rule in house_rules:
        if is_built_in(rule):
            continue
        if not callable(rule):
            raise SetupError(
                f"house_rules takes the rules themselves, not {show(rule)}"
            )
        name = name_of_rule(rule)
        if name == "<lambda>":
            raise SetupError(
                "a house rule is stored by its name, and a lambda has none: use def"
            )
        if own.setdefault(name, rule) != rule:
            raise SetupError(
                f"two different house rules are called {show(name)}: rename one"
            )
    return own


def _write_house_rule(rule: HouseRule) -> dict[str, Any]:
    if not is_built_in(rule):
        return {"rule": "own", "name": name_of_rule(rule)}
    data = {"rule": rule._word, **attrs.asdict(rule)}
    if "faces" in data:
        data["faces"] = list(data["faces"])
        data["effect"] = data["effect"].value
    return data


def _read_house_rule(given: object, own: dict[str, HouseRule]) -> HouseRule:
    if isinstance(given, str):
        if given.strip() in own:
            return own[given.strip()]
        given = _expand(given)
    kinds = {rule._word: type(rule) for rule in BUILT_IN_RULES.values()}
    word = checks.tag("a house rule", given, "rule", [*kinds, "own"])
    what = f"the house rule {word}"
    if word == "own":
        fields = checks.fields(what, given, ["name"], ["rule"])
        name = checks.label("a house rule's name", fields["name"])
        if name not in own:
            fault = f"is stored by name only: pass house_rules=[{name}]"
            error = SetupError(f"the house rule {name} {fault}")
            raise coded(error, "missing-house-rule", rule=name)
        return own[name]
    kind = kinds[word]
    optional = [key for key in attrs.fields_dict(kind) if key not in kind._required]
    fields = checks.fields(what, given, kind._required, ["rule", *optional])
    del fields["rule"]
    faces = checks.several("faces", fields.pop("faces", ()), checks.MAX_FACES)
    return kind(*faces, **fields)


def _expand(text: str) -> dict[str, object]:
    """Return the full form of a built-in rule that is written as "minimum:25"."""
    word, colon, number = text.partition(":")
    rule = BUILT_IN_RULES[checks.choice("built-in house rule", word, BUILT_IN_RULES)]
    form = _write_house_rule(rule)
    if colon or "points" in rule._required:
        if not number.strip().isdecimal() or len(number) > checks.MAX_TEXT:
            raise SetupError(
                f"{show(text)} needs a whole number after a colon, as in minimum:25"
            )
        form["points"] = int(number)
    return form
