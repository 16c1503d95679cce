"""Choosing a language, saying things in it, and reading a throw in it."""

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

_TITLED_WORDS = (*Ending, *Ties, *Action, *LEVELS, "best", "slip", "mistake", "blunder")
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
    """Return the built-in language, if any, for a tag from a person or a locale.

    >>> find_language("pl_PL.UTF-8"), find_language("EN-gb"), find_language("de")
    (<Language pl>, <Language en>, None)
    """
    if not isinstance(tag, str):
        raise SetupError(f"a language's tag is text, such as 'pl', not {show(tag)}")
    name = re.split(r"[\W_]", tag.strip().lower(), maxsplit=1)[0]
    return LANGUAGES.get(_WINDOWS_NAMES.get(name, name))


def describe(
    thing: Event
    | PigError
    | Throw
    | Review
    | Decision
    | Advice
    | Rules
    | Dice
    | Ending
    | Ties
    | HouseRule,
    language: str | Language = "en",
) -> str:
    """Say to a player what happened, what went wrong, what to do, or what a rule means.

    ``language`` is a tag, as for :func:`find_language`, or your own :class:`Language`.
    For a tag that no language has, the answer is in English. It is plain text, which a
    page must escape.

    A review is several lines. The first are one for each player, in seat order, with
    what their own choices lost.

    >>> game = PigGame(["Ada", "Bo"], first="Ada")
    >>> for event in game.roll(5) + game.hold():
    ...     print(describe(event, "pl"))
    Ada rzuca: 5. Suma tury to 5.
    Ada zapisuje 5 punktów i ma 5.
    Runda 1: gra Bo.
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
    :data:`~pigcore.analysis.LEVELS` is given as its name or as its policy. A move's
    verdict has a label too.

    >>> title(BIG_PIG), title(HOUSE_RULES["minimum"]), title("blunder")
    ('Big Pig', 'Hold at 25 or more', 'Blunder')
    >>> title(Action.ROLL, "pl"), title("easy", "pl")
    ('Rzuć', 'Łatwy')
    """
    language = _chosen(language)
    if isinstance(thing, Rules):
        thing = thing.dice
    if isinstance(thing, Dice):
        die = _as_one_die(thing)
        name = _VARIANT_OF.get(thing, "odd-die" if die else "own")
        return say(language, f"title.{name}", **die)
    for word in _TITLED_WORDS:
        if thing in (word, LEVELS.get(word, word)):
            return say(language, f"title.{word}")
    if _is_house_rule(thing):
        return _title_of_house_rule(thing, language)
    raise SetupError(
        "title takes Rules, Dice, an Ending, Ties, a house rule, an Action, a verdict "
        f"or one of LEVELS, not {show(thing)}"
    )


def parse_throw(dice: Dice, text: str, language: str | Language = "en") -> Throw:
    """Return the throw that a player called, in this language or in English.

    It reads all that :meth:`.Dice.parse` does, and all that :func:`describe` writes of
    these dice, in any case and also without accents.

    >>> parse_throw(PIGLET.dice, "Orzel", "pl")
    Throw(('heads',), points=1)
    >>> parse_throw(Dice.pair(), "4 i 2", "pl")
    Throw((4, 2), points=6)
    """
    language = _chosen(language)
    throws = checks.instance("dice", dice, Dice).throws
    given = checks.instance("text", text, str).strip()
    written = [(describe_throw(throw, language), throw) for throw in throws]
    written += [(describe_faces(throw.faces, language), throw) for throw in throws]
    matches = [throw for call, throw in written if call == given]
    if matches:
        return the_one_meant(matches, given)
    try:
        return dice.parse(given)
    except UnknownThrowError:
        typed = folded(given)
        matches = [throw for call, throw in written if folded(call) == typed]
        if matches:
            return the_one_meant(matches, given)
        with suppress(UnknownThrowError):
            return dice.parse(_in_english(typed, language))
        raise


def _chosen(language: str | Language) -> Language:
    if isinstance(language, Language):
        return language
    return find_language(language) or ENGLISH


def _is_house_rule(thing: object) -> TypeGuard[HouseRule]:
    """Whether it takes a turn and a throw, where a policy takes one argument."""
    return takes(thing, 2) and not isinstance(thing, type)


def _in_english(call: str, language: Language) -> str:
    words = {folded(word): english for english, word in language.words.items()}
    word_for_and = folded(join(language, ["", ""]))
    words[word_for_and] = " and "
    longest_first = sorted(filter(None, words), key=len, reverse=True)
    pattern = "|".join(map(re.escape, longest_first))
    return re.sub(rf"\b(?:{pattern})\b", lambda word: words.get(word[0], ""), call)


def _describe_error(error: PigError, language: Language) -> str:
    """Go by the error's code, or by its class's where that code is unknown here."""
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
        type(details.get(name)) is kind for name, kind in CODES[code].items()
    )


def _describe_rules(rules: Rules, language: Language) -> str:
    sentences = [say(language, "rules.turn"), *_describe_dice(rules.dice, language)]
    sentences += _describe_house_rules(rules, language)
    is_alone = rules.max_players == 1
    if is_alone:
        goal = "rounds-alone" if rules.rounds else "target-alone"
    else:
        goal = "rounds" if rules.rounds else rules.ending
    sentences.append(
        say(language, f"rules.{goal}", target=rules.target, count=rules.rounds)
    )
    if goal is not Ending.FIRST_TO_TARGET and not is_alone:
        sentences.append(say(language, f"rules.ties-{rules.ties}"))
    return " ".join(sentences)


def _describe_dice(dice: Dice, language: Language) -> list[str]:
    if dice in _KNOWN_DICE:
        return [say(language, key) for key in _KNOWN_DICE[dice]]
    die = _as_one_die(dice)
    if die:
        key = "rules.one-die" if die["sides"] == 6 else "rules.odd-die"
        return [say(language, key, **die)]
    return list(_list_throws(dice, language))


def _as_one_die(dice: Dice) -> dict[str, int]:
    """Return the arguments from which `Dice.single` makes these dice, if it can."""
    sides = len(dice.throws)
    bust = next(place for place, throw in enumerate(dice.throws, 1) if not throw.points)
    if dice == Dice.single(sides, bust=bust):
        return {"sides": sides, "bust": bust}
    return {}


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
            more = say(language, "list.more", count=len(texts) - _MOST_LISTED)
            texts[_MOST_LISTED:] = [more]
        if texts:  # Semicolons, since a throw of two dice has an "and" of its own.
            yield say(language, f"rules.throws-that-{effect}", throws="; ".join(texts))


def _describe_house_rules(rules: Rules, language: Language) -> Iterator[str]:
    """Yield each rule's sentence, and what follows from the other rules."""
    kinds = [type(rule) for rule in rules.house_rules]
    for place, rule in enumerate(rules.house_rules):
        if type(rule) is ExactTarget:
            yield say(language, "rules.exact-target", target=rules.target)
            least = least_points(rules.dice)
            if least > 1:
                yield say(language, "rules.too-close", least=least)
        elif type(rule) is MinimumHold and rules.rounds:
            kind = "opening" if rule.opening_only else "minimum"
            yield say(language, f"rules.{kind}-in-rounds", points=rule.points)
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
    name = name_of_rule(rule)
    first_line = (rule.__doc__ or "").strip().partition("\n")[0].strip()
    if name == "partial" or first_line.startswith(f"{name}("):
        first_line = ""  # Python wrote this docstring, for a partial or a dataclass.
    text = _words_for(name, language) or first_line
    if text:
        return f"{text}." if text[-1].isalnum() else text
    key = "rules.own" if name.isidentifier() else "rules.own-unnamed"
    return say(language, key, rule=name)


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
    """Return how the keys of a built-in rule's texts end, and what fills them."""
    if isinstance(rule, TwiceInARow):
        return f"twice-{rule.effect}s", {"throw": describe_faces(rule.faces, language)}
    if isinstance(rule, MinimumHold):
        return "opening" if rule.opening_only else "minimum", {"points": rule.points}
    if type(rule) is Consolation:
        return "consolation", {"points": rule.points}
    return "exact", {}


def _words_for(name: str, language: Language) -> str:
    """Return what a language calls a user's own rule, which is never a face's word."""
    return "" if name in ENGLISH.words else language.words.get(name, "")
