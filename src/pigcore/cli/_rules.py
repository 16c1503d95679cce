"""The flags that choose the rules."""

from __future__ import annotations

import argparse
from collections.abc import Iterable

from pigcore import VARIANTS, Ending, Rules, Ties

FLAGS = ("variant", "target", "ending", "ties")


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("rules")

    def add_choice(flag: str, words: Iterable[str], default: str) -> None:
        choices = [str(word) for word in words]
        text = f"{', '.join(choices)} (default: {default})"
        group.add_argument(flag, type=_word, choices=choices, metavar="NAME", help=text)

    add_choice("--variant", VARIANTS, "pig")
    group.add_argument("--target", type=int, metavar="N", help="the score that brings on the end")
    add_choice("--ending", Ending, "the variant's")
    add_choice("--ties", Ties, "shared")


def chosen(options: argparse.Namespace) -> Rules:
    given = {flag: value for flag in FLAGS if (value := getattr(options, flag)) is not None}
    return VARIANTS[given.pop("variant", "pig")].replace(**given)


def describe(rules: Rules) -> str:
    dice = next((name for name, known in VARIANTS.items() if known.dice == rules.dice), "own dice")
    return f"Rules: {dice}, target {rules.target}, {rules.ending}, ties {rules.ties}."


def _word(text: str) -> str:
    return "-".join(text.lower().replace("_", " ").split())
