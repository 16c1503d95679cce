"""Choosing a language, saying in it what happened and how to play, and reading a throw in it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from types import MappingProxyType
from typing import TypeGuard

from .._game.events import Event, describe_event
from .._game.protocols import Policy
from .._rules import checks
from .._rules.built_in_rules import (
    Consolation,
    ExactTarget,
    MinimumHold,
    TwiceInARow,
    least_points,
)
from .._rules.checks import show
from .._rules.dice import Dice, Throw, the_one_meant
from .._rules.enums import Action, Effect, Ending, Ties
from .._rules.errors import CODES, PigError, SetupError, UnknownThrowError
from .._rules.rules import VARIANTS, HouseRule, Rules, is_built_in, name_of_rule
from .._support import takes
from .._support.text import folded
from .._text.language import (
    ENGLISH,
    Language,
    describe_faces,
    describe_throw,
    in_words,
    join,
    say,
)
from ..analysis import LEVELS, Advice, Decision, Review
from ._polish import POLISH

LANGUAGES: Mapping[str, Language] = MappingProxyType({"en": ENGLISH, "pl": POLISH})

# Windows names a locale in English, as in Polish_Poland.1250.
_WINDOWS_NAMES = {"english": "en", "polish": "pl"}

_Happening = Event | PigError | Throw | Review | Decision | Advice

_VERDICTS = ("best", "slip", "mistake", "blunder")
_MOST_LISTED = 12
_VARIANT_OF = {rules.dice: name for name, rules in VARIANTS.items()}
_KNOWN_DICE = {
    Dice.pair(): ["rules.two-dice"],
    Dice.pair(doubles_force=True): ["rules.two-dice", "rules.doubles-force"],
    VARIANTS["big-pig"].dice: ["rules.big-pig"],
    VARIANTS["pass-the-pigs"].dice: ["rules.pass-the-pigs"],
    VARIANTS["piglet"].dice: ["rules.piglet"],
}


def find_language(tag: str) -> Language | None:
    """Return the built-in language for a tag from a person, a locale or a browser, if there is one.

    >>> find_language("pl_PL.UTF-8"), find_language("EN-gb"), find_language("de")
    (<Language pl>, <Language en>, None)
    """
    if not isinstance(tag, str):
        raise SetupError(f"a language's tag is text, such as 'pl', not {show(tag)}")
    name = re.split(r"[\W_]", tag.strip().lower(), maxsplit=1)[0]
    return LANGUAGES.get(_WINDOWS_NAMES.get(name, name))


def describe(
    thing: _Happening | Rules | Dice | Ending | Ties | HouseRule,
    language: str | Language = "en",
) -> str:
    """Say to a player what happened, what went wrong, what was thrown, or what a rule means.

    ``language`` is a tag, as for :func:`find_language`, or your own :class:`Language`. For a tag
    that no language has, the answer is in English. It is plain text, which a page must escape.

    >>> game = PigGame(["Ada", "Bo"], first="Ada")
    >>> [describe(event, "pl") for event in game.roll(5) + game.hold()]
    ['Ada rzuca: 5. Suma tury to 5.', 'Ada zapisuje 5 punktów i ma 5.', 'Runda 1: gra Bo.']
    """
    language = _chosen(language)
    if isinstance(thing, Event):
        return describe_event(thing, language)
    if isinstance(thing, PigError):
        return _describe_error(thing, language)
    if isinstance(thing, Throw):
        return describe_throw(thing, language)
    if isinstance(thing, (Review, Decision, Advice)):
        return in_words(thing, language)
    if isinstance(thing, Rules):
        return _describe_rules(thing, language)
    if isinstance(thing, Dice):
        return " ".join(_describe_dice(thing, language))
    if isinstance(thing, Ending):
        return say(language, f"choice.{thing}")
    if isinstance(thing, Ties):
        return say(language, f"rules.ties-{thing}")
    if _is_house_rule(thing):
        return _describe_house_rule(thing, language)
    raise SetupError(
        "describe takes an event, a PigError, a Throw, a Review, a Decision, Advice, "
        f"Rules, Dice, an Ending, Ties or a house rule, not {show(thing)}"
    )


def title(
    thing: Rules | Dice | Ending | Ties | HouseRule | Action | Policy | str,
    language: str | Language = "en",
) -> str:
    """Return a short label, for a menu or a button.

    Rules and their dice are called after the variant that has those dice. One of
    :data:`~pigcore.analysis.LEVELS` is given as its name or as its policy.

    >>> title(BIG_PIG), title(HOUSE_RULES["minimum"]), title(Action.ROLL, "pl"), title("easy", "pl")
    ('Big Pig', 'Hold at 25 or more', 'Rzuć', 'Łatwy')
    """
    language = _chosen(language)
    if isinstance(dice := thing.dice if isinstance(thing, Rules) else thing, Dice):
        die = _as_one_die(dice)
        return say(
            language,
            f"title.{_VARIANT_OF.get(dice, 'odd-die' if die else 'own')}",
            **die,
        )
    for word in (*Ending, *Ties, *Action, *LEVELS, *_VERDICTS):
        if thing in (word, LEVELS.get(word, word)):
            return say(language, f"title.{word}")
    if _is_house_rule(thing):
        return _title_of_house_rule(thing, language)
    raise SetupError(
        "title takes Rules, Dice, an Ending, Ties, a house rule, an Action or one of LEVELS, "
        f"not {show(thing)}"
    )


def parse_throw(dice: Dice, text: str, language: str | Language = "en") -> Throw:
    """Return the throw that a player called, in this language or as :meth:`.Dice.parse` reads it.

    It reads all that :func:`describe` writes of these dice, in any case and also without accents.

    >>> parse_throw(PIGLET.dice, "Orzel", "pl"), parse_throw(Dice.pair(), "4 i 2", "pl")
    (Throw(('heads',), points=1), Throw((4, 2), points=6))
    """
    language, throws = _chosen(language), checks.instance("dice", dice, Dice).throws
    given = checks.instance("text", text, str).strip()
    written = [(describe_throw(throw, language), throw) for throw in throws]
    written += [(describe_faces(throw.faces, language), throw) for throw in throws]
    if matches := [throw for call, throw in written if call == given]:
        return the_one_meant(matches, given)
    try:
        return dice.parse(given)
    except UnknownThrowError:
        typed = folded(given)
        if matches := [throw for call, throw in written if folded(call) == typed]:
            return the_one_meant(matches, given)
        with suppress(UnknownThrowError):
            return dice.parse(_in_english(typed, language))
        raise


def _chosen(language: str | Language) -> Language:
    return (
        language
        if isinstance(language, Language)
        else find_language(language) or ENGLISH
    )


def _is_house_rule(thing: object) -> TypeGuard[HouseRule]:
    """Whether it takes a turn and a throw. A policy is callable too, but with one argument."""
    return takes(thing, 2) and not isinstance(thing, type)


def _in_english(call: str, language: Language) -> str:
    words = {folded(word): english for english, word in language.words.items()}
    words[folded(join(language, ["", ""]))] = " and "
    longest_first = "|".join(
        map(re.escape, sorted(filter(None, words), key=len, reverse=True))
    )
    return re.sub(
        rf"\b(?:{longest_first})\b", lambda word: words.get(word[0], ""), call
    )


def _describe_error(error: PigError, language: Language) -> str:
    """Go by the error's code, or by its class's if that code is a user's or a later release's."""
    details = dict(getattr(error, "details", {}))
    codes = [error.code, *(vars(kind).get("code", "") for kind in type(error).__mro__)]
    code = next(code for code in codes if _has_details(code, details))
    key = f"misfit.{details.get('reason')}"  # An error stored by 0.2.0 has no reason.
    if code == "house-rule-misfit" and key in ENGLISH.messages:
        return say(language, key)
    fields = {name: details[name] for name in CODES[code]}
    if "example" in fields:
        fields["example"] = describe_faces(fields["example"], language)
    return say(language, f"error.{code}", **fields)


def _has_details(code: str, details: Mapping[str, object]) -> bool:
    return code in CODES and all(
        type(details.get(name)) is t for name, t in CODES[code].items()
    )


def _describe_rules(rules: Rules, language: Language) -> str:
    sentences = [say(language, "rules.turn"), *_describe_dice(rules.dice, language)]
    sentences += _describe_house_rules(rules, language)
    goal, is_alone = "rounds" if rules.rounds else rules.ending, rules.max_players == 1
    if is_alone:
        goal = "rounds-alone" if rules.rounds else "target-alone"
    sentences.append(
        say(language, f"rules.{goal}", target=rules.target, count=rules.rounds)
    )
    if goal is not Ending.FIRST_TO_TARGET and not is_alone:
        sentences.append(say(language, f"rules.ties-{rules.ties}"))
    return " ".join(sentences)


def _describe_dice(dice: Dice, language: Language) -> list[str]:
    if dice in _KNOWN_DICE:
        return [say(language, key) for key in _KNOWN_DICE[dice]]
    if die := _as_one_die(dice):
        return [
            say(
                language,
                "rules.one-die" if die["sides"] == 6 else "rules.odd-die",
                **die,
            )
        ]
    return list(_list_throws(dice, language))


def _as_one_die(dice: Dice) -> dict[str, int]:
    """Return the arguments from which `Dice.single` makes these dice, or none if it cannot."""
    sides = len(dice.throws)
    bust = next(place for place, throw in enumerate(dice.throws, 1) if not throw.points)
    return (
        {"sides": sides, "bust": bust} if dice == Dice.single(sides, bust=bust) else {}
    )


def _list_throws(dice: Dice, language: Language) -> Iterator[str]:
    """Yield a sentence for each effect that the throws have."""
    listed: dict[Effect, list[str]] = {effect: [] for effect in Effect}
    for throw in dice.throws:
        text = describe_throw(throw, language)
        if throw.points:
            worth = say(language, "rules.throw-points", points=throw.points, throw=text)
            listed[Effect.SCORE].append(worth)
        if throw.effect is not Effect.SCORE:
            listed[throw.effect].append(text)
    for effect, texts in listed.items():
        if len(texts) > _MOST_LISTED:
            texts[_MOST_LISTED:] = [
                say(language, "list.more", count=len(texts) - _MOST_LISTED)
            ]
        if texts:  # Semicolons, since a throw of two dice has an "and" of its own.
            yield say(language, f"rules.throws-that-{effect}", throws="; ".join(texts))


def _describe_house_rules(rules: Rules, language: Language) -> Iterator[str]:
    """Yield each rule's sentence, and what follows from the other rules."""
    kinds = [type(rule) for rule in rules.house_rules]
    for place, rule in enumerate(rules.house_rules):
        if type(rule) is ExactTarget:
            yield say(language, "rules.exact-target", target=rules.target)
            if (least := least_points(rules.dice)) > 1:
                yield say(language, "rules.too-close", least=least)
        elif type(rule) is MinimumHold and rules.rounds:
            key = (
                "rules.opening-in-rounds"
                if rule.opening_only
                else "rules.minimum-in-rounds"
            )
            yield say(language, key, points=rule.points)
        else:
            yield _describe_house_rule(rule, language)
        # A consolation applies only to the rules before it.
        is_unconsoled = Consolation in kinds and Consolation not in kinds[place:]
        if type(rule) is TwiceInARow and rule.effect is Effect.BUST and is_unconsoled:
            yield say(language, "rules.no-consolation")


def _describe_house_rule(rule: HouseRule, language: Language) -> str:
    if is_built_in(rule):
        key, fields = _key_and_fields(rule, language)
        return say(language, f"rules.{key}", **fields)
    name, line = (
        name_of_rule(rule),
        (rule.__doc__ or "").strip().partition("\n")[0].strip(),
    )
    is_pythons = name == "partial" or line.startswith(
        f"{name}("
    )  # A dataclass gets a docstring.
    if text := _words_for(name, language) or ("" if is_pythons else line):
        return f"{text}." if text[-1].isalnum() else text
    return say(
        language, "rules.own" if name.isidentifier() else "rules.own-unnamed", rule=name
    )


def _title_of_house_rule(rule: HouseRule, language: Language) -> str:
    if is_built_in(rule):
        key, fields = _key_and_fields(rule, language)
        return say(language, f"title.{key}", **fields)
    name = name_of_rule(rule)
    if not name.isidentifier() or name == "partial":
        return say(language, "title.own-unnamed")
    spaced = re.sub(r"_+|(?<=[a-z])(?=[A-Z])", " ", name).strip()
    return _words_for(name, language) or spaced.capitalize()


def _key_and_fields(rule: object, language: Language) -> tuple[str, dict[str, object]]:
    """Return how the keys of a built-in rule's sentence and title end, and what fills them."""
    if isinstance(rule, TwiceInARow):
        return f"twice-{rule.effect}s", {"throw": describe_faces(rule.faces, language)}
    if isinstance(rule, MinimumHold):
        return "opening" if rule.opening_only else "minimum", {"points": rule.points}
    return (
        ("consolation", {"points": rule.points})
        if type(rule) is Consolation
        else ("exact", {})
    )


def _words_for(name: str, language: Language) -> str:
    """Return what a language calls a user's own rule. A face's translation is not meant."""
    return "" if name in ENGLISH.words else language.words.get(name, "")
