"""The flags and the file that choose the rules."""

import argparse
import json
import re
import sys
from collections.abc import Iterable
from typing import Any

import pigcore
from pigcore import (
    VARIANTS,
    Ending,
    HouseRule,
    Record,
    Rules,
    SetupError,
    Ties,
    load_house_rule,
)
from pigcore._support.text import from_unicode, keyword

from ._bots import find_modules_here

SETTINGS = ("variant", "target", "ending", "rounds", "ties")
_BUILT_IN = ("two-sixes", "minimum:N", "opening:N", "exact-target", "consolation:N")
_MOST_BYTES = 4 * 2**20  # Twice what the largest table of dice takes.


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("rules")

    def add_choice(flag: str, words: Iterable[str], default: str) -> None:
        choices = [str(word) for word in words]
        text = f"{', '.join(choices)} (default: {default})"
        group.add_argument(
            flag, type=keyword, choices=choices, metavar="NAME", help=text
        )

    add_choice("--variant", VARIANTS, "pig")
    group.add_argument(
        "--target", type=int, metavar="N", help="the score that brings on the end"
    )
    add_choice("--ending", Ending, "the variant's")
    text = "play N turns each, in place of a target: the highest score wins"
    group.add_argument("--rounds", type=int, metavar="N", help=text)
    add_choice("--ties", Ties, "shared")
    text = f"{', '.join(_BUILT_IN)} or FILE.py:NAME; repeat it for several"
    group.add_argument(
        "--house-rule", action="append", default=[], metavar="RULE", help=text
    )
    group.add_argument(
        "--rules", metavar="FILE", help="JSON or TOML; the other flags override it"
    )


def chosen(options: argparse.Namespace) -> Rules:
    """Return the rules of any ``--rules`` file, as the other flags change them."""
    own = _load_own(options)
    flags = vars(options)
    changes = {key: flags[key] for key in SETTINGS if flags[key] is not None}
    if flags.get("alone"):
        changes["max_players"] = 1
    if any(spec not in own for spec in options.house_rule):
        changes["house_rules"] = []  # Those of the flags take their place, below.
    if options.rules is None:
        rules = Rules.from_dict(changes)
    else:
        rules = _from_file(options.rules, changes, [*own.values()])
    for key in changes:
        if rules.rounds and key in ("target", "ending"):
            raise SetupError(f"--{key} plays no part in a game of rounds: leave it out")
        if rules.max_players == 1 and key in ("ending", "ties"):
            raise SetupError(f"--{key} plays no part in a game for one: leave it out")
    if all(own.get(spec) in rules.house_rules for spec in options.house_rule):
        return rules  # The flags only bring the code of rules that the file names.
    flagged = [
        own[spec] if spec in own else _built_in(spec, rules)
        for spec in options.house_rule
    ]
    return rules.replace(house_rules=flagged)


def load_record(path: str, options: argparse.Namespace) -> Record:
    """Open a saved game, with the code of any house rules that are the user's own."""
    own = _load_own(options)
    record = Record.load(path, house_rules=own.values())
    for spec in options.house_rule:
        if spec not in own or own[spec] not in record.rules.house_rules:
            raise SetupError(
                f"a saved game keeps its rules: leave out --house-rule {spec}"
            )
    return record


def own_house_rules(options: argparse.Namespace) -> list[str]:
    """Return each ``--house-rule`` that names a user's own code."""
    return [spec for spec in options.house_rule if _names_code(spec)]


def describe(rules: Rules) -> str:
    variants = {variant.dice: name for name, variant in VARIANTS.items()}
    dice = variants.get(rules.dice, "own dice")
    parts = [dice, f"target {rules.target}", str(rules.ending), f"ties {rules.ties}"]
    if rules.rounds:
        parts[1:3] = ["1 round" if rules.rounds == 1 else f"{rules.rounds} rounds"]
    if rules.max_players == 1:
        parts[2:] = ["alone"]
    return f"Rules: {', '.join([*parts, *map(_as_flagged, rules.house_rules)])}."


def _as_flagged(rule: HouseRule) -> str:
    match rule:
        case pigcore.MinimumHold():
            word = "opening" if rule.opening_only else "minimum"
            return f"{word}:{rule.points}"
        case pigcore.Consolation():
            return f"consolation:{rule.points}"
        case pigcore.ExactTarget():
            return "exact-target"
        case pigcore.TwiceInARow():
            return "two-sixes" if rule == pigcore.TwiceInARow(6) else repr(rule)
    return str(getattr(rule, "__name__", type(rule).__name__))


def _names_code(spec: str) -> bool:
    """Whether it is a file or ``WHERE:NAME``, and so no built-in rule."""
    where, _, name = spec.strip().rpartition(":")
    if f"{keyword(where)}:N" in _BUILT_IN:
        return False
    has_a_name = bool(where) and name.split(".")[0].isidentifier()
    return has_a_name or name.lower().endswith(".py")


def _from_file(path: str, changes: dict[str, object], own: list[HouseRule]) -> Rules:
    overridden = set(map(keyword, changes))
    if "variant" in changes:
        overridden.add("dice")
    try:
        data = _read(path)
        kept = {
            key: value for key, value in data.items() if keyword(key) not in overridden
        }
        return Rules.from_dict(kept | changes, house_rules=own)
    except SetupError as error:
        if error.code == "missing-house-rule":
            raise
        flags = " with these flags" if changes else ""
        raise SetupError(f"cannot use {path!r}{flags}: {error}") from error


def _built_in(spec: str, rules: Rules) -> HouseRule:
    return Rules.from_dict(rules.to_dict() | {"house_rules": [spec]}).house_rules[0]


def _load_own(options: argparse.Namespace) -> dict[str, HouseRule]:
    specs = own_house_rules(options)
    if specs:
        find_modules_here()
    return {spec: load_house_rule(spec) for spec in specs}


def _read(path: str) -> dict[str, Any]:
    """Return the data of a JSON or TOML file, as people really save it."""
    with open(path, "rb") as file:
        content = file.read(_MOST_BYTES + 1)
    if len(content) > _MOST_BYTES:
        raise SetupError("it is larger than 4 MiB, the limit for a file of rules")
    try:
        text = from_unicode(content)
    except UnicodeDecodeError as error:
        raise SetupError(
            f"it is not Unicode text ({error}): save it as UTF-8"
        ) from None
    text = re.sub(r"\r+\n?", "\n", text.lstrip("\ufeff"))
    text = text.replace("\N{NO-BREAK SPACE}", " ")
    if not text.strip():
        raise SetupError('it is empty: write the rules into it, as in {"target": 50}')
    is_json = text.lstrip().startswith("{") or path.lower().endswith(".json")
    try:
        data = json.loads(text, object_pairs_hook=_object) if is_json else _toml(text)
    except SetupError:
        raise
    except (ValueError, RecursionError) as error:
        form = "TOML"
        if is_json:
            form = "JSON, which has no comments and no comma after a last item"
        raise SetupError(f"it is not valid {form}: {error}") from None
    if not isinstance(data, dict):
        raise SetupError('it must hold one object, as in {"target": 50}')
    return data


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Refuse a repeated key, of which JSON would silently keep the last."""
    data: dict[str, Any] = {}
    for key, value in pairs:
        if key in data:
            raise SetupError(f"{key!r} is given twice: leave one out")
        data[key] = value
    return data


def _toml(text: str) -> dict[str, Any]:
    if sys.version_info < (3, 11):
        raise SetupError(
            "it is not JSON, and reading TOML takes Python 3.11: write it as JSON"
        )
    import tomllib

    return tomllib.loads(text)
