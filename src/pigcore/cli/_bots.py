"""Bots on the command line: what a spec means, and what its seat is called."""

import argparse
import os
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from pigcore import (
    Bot,
    HoldAt,
    KeepPace,
    Policy,
    RandomPolicy,
    Rules,
    SetupError,
    load_policy,
)
from pigcore._support.text import one_line, unused
from pigcore.analysis import LEVELS, Expert, Optimal, solve
from pigcore.arena import submissions

from ._terminal import decoded, progress_bar
from ._wording import ENGLISH, MODULES, Wording

SPECS = (
    "gentle, easy, medium, hard, expert, optimal, hold:N, pace, random:CHANCE, "
    "FILE.py, FILE.py:NAME or MODULE:NAME"
)

_BY_NAME = {**LEVELS, "expert": Expert(), "optimal": Optimal(), "pace": KeepPace()}
_BUILT_IN = "|".join(_BY_NAME) + r"|(?:hold|random)(?::[-+.\d][-+.\de]*)?"
_NUMBERS = {"hold": "a whole number of at least 1", "random": "a number from 0 to 1"}
_FILES = ".py", ".ipynb"
_OUTSIDE = r"(?i).*\.(py|ipynb)|(.*\.(py|ipynb)|[\w.]+):[^\W\d][\w.]*"
_SPEC_OF_NAME: dict[str, str] = {
    name: spec for module in MODULES.values() for spec, name in module.BOT_NAMES.items()
}
_MOST_CHARACTERS = 90  # A name has at most 100, and may need a number.


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("bots in files").add_argument
    add(
        "--name",
        metavar="NAME",
        help="what the policy is called, where a file has several",
    )
    add(
        "--arguments",
        type=lambda text: text.lower().replace("-", "_").replace(",", " ").split(),
        default=[],
        metavar="A,B,C",
        help="what it takes in place of the state, "
        "such as turn_total,score,best_opponent_score",
    )
    add(
        "--true-means",
        type=str.lower,
        choices=["roll", "hold"],
        help="what it means by True, if it answers a bool",
    )
    add(
        "--adapter",
        metavar="FILE.py",
        help="defines adapter(bot), which makes a policy of any other kind of bot",
    )


def is_folder(spec: str) -> bool:
    """Whether a spec stands for a class of bots, in a folder or a zip."""
    if is_built_in(spec):
        return False
    looks_like_one = spec.lower().endswith(("/", os.sep, ".zip"))
    return looks_like_one or os.path.isdir(os.path.expanduser(spec))


def is_built_in(spec: str) -> bool:
    return re.fullmatch(_BUILT_IN, _tidy(spec)) is not None


def _built_in(spec: str) -> Policy:
    """Return one of pigcore's own bots. This never runs a file."""
    if not is_built_in(spec):
        raise SetupError(f"there is no bot {spec!r}: choose from {SPECS}")
    kind, _, number = _tidy(spec).partition(":")
    try:
        if kind == "hold":
            return HoldAt(int(number or 20))
        if kind == "random":
            return RandomPolicy(float(number or 0.5))
    except ValueError:
        raise SetupError(f"{spec!r} needs {_NUMBERS[kind]} after the colon") from None
    return _BY_NAME[kind]


def policy_for(spec: str, options: argparse.Namespace) -> Policy:
    """Return one bot. A file must be there and compile, but is not run yet."""
    is_module = ":" in spec or options.name
    if is_built_in(spec) or not (is_module or _is_file(spec)):
        return _built_in(spec)
    adaptation = _adaptation(options)
    is_flagged_as_code = options.name or any(adaptation.values())
    if _tidy(spec).startswith(("hold:", "random:")) and not is_flagged_as_code:
        raise SetupError(f"{spec!r} needs a number, as in hold:20 or random:0.25")
    has_no_name = ":" not in spec or _tidy(spec).endswith(_FILES)
    if options.name and has_no_name:
        spec = f"{spec}:{options.name}"
    find_modules_here()
    return load_policy(spec, **adaptation)


def gather(
    specs: list[str],
    options: argparse.Namespace,
    *,
    lazily: bool,
    skipped: list[tuple[str, str]],
) -> dict[str, Policy]:
    """Return the bots by name. If `lazily`, a file that does not compile is one too.

    Each path that is passed over joins `skipped`, with the reason.
    """
    entrants: dict[str, Policy] = {}
    names = iter(names_for([spec for spec in specs if not is_folder(spec)]))
    for spec in specs:
        if is_folder(spec):
            found = submissions(
                spec,
                name=options.name,
                file=options.file,
                layout=options.layout,
                on_skip=lambda path, reason: skipped.append((path, reason)),
                **_adaptation(options),
            )
        elif lazily and _is_file(spec):
            lone = submissions(spec, name=options.name, **_adaptation(options))
            found = {next(names): policy for policy in lone.values()}
        else:
            found = {next(names): policy_for(spec, options)}
        for title, policy in found.items():
            entrants[unused(title, entrants.__contains__)] = policy
    return entrants


def layouts(entrants: dict[str, Policy]) -> str:
    """Return the end of a heading, on how a class was read, if there is one."""
    labels = [bot.label for bot in entrants.values() if hasattr(bot, "label")]
    taken = sorted({label.layout for label in labels if label.layout})
    return one_line(f" Layout: {', '.join(taken)}.") if taken else ""


def passed_over(skipped: Sequence[tuple[str, str]]) -> str:
    """Return the list of what `gather` skipped, or nothing."""
    lines = [one_line(f"  {path}: {reason}") for path, reason in skipped]
    return "\n".join(["Passed over:", *lines]) if lines else ""


def find_modules_here() -> None:
    """Let ``MODULE:NAME`` mean a module in this folder, as under ``python -m``."""
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())


def warm_up(rules: Rules, title: str) -> bool:
    """Solve what `Expert` would, with a progress bar. Return whether there is any."""
    if (rules.target > 100 and not rules.rounds) or rules.house_rules:
        return False
    try:
        with progress_bar(title) as progress:
            solve(rules, progress=progress)
    except SetupError:
        return False
    return True


def _adaptation(options: argparse.Namespace) -> dict[str, Any]:
    return {key: vars(options)[key] for key in ("arguments", "true_means", "adapter")}


def _is_file(spec: str) -> bool:
    return re.search(r"\.(py|ipynb)(:|$)", _tidy(spec)) is not None


def _tidy(spec: str) -> str:
    return "".join(spec.lower().split())


# Names. A saved game knows its bots by them.


def names_for(
    specs: Sequence[str], taken: Iterable[str] = (), wording: Wording = ENGLISH
) -> list[str]:
    """Name bots after their specs. A file's folder stays only to tell two apart."""
    specs = [
        _tidy(spec) if is_built_in(spec) else decoded(spec).strip() for spec in specs
    ]
    specs = [wording.bot_names.get(spec, spec) for spec in specs]
    short = {spec: os.path.basename(spec) for spec in specs}
    used, names = set(taken), []
    for spec in specs:
        is_clear = list(short.values()).count(short[spec]) == 1
        name = (short[spec] if is_clear else spec)[-_MOST_CHARACTERS:]
        names.append(unused(name, used.__contains__))
        used.add(names[-1])
    return names


def from_name(name: str) -> Bot | None:
    """Return the built-in bot that a saved seat is named after. A person has None.

    A record is data, so it never gets a file or a module run.
    """
    spec = _spec_named(name)
    if re.fullmatch(_BUILT_IN, spec):
        return Bot(name, _built_in(spec))
    if is_named_like_a_bot(name):
        raise SetupError(
            f"{name!r} is a bot from outside pigcore: give it again with --bot, "
            "or take its seat with --human and that name"
        )
    return None


def is_named_like_a_bot(name: str) -> bool:
    spec = _spec_named(name)
    return bool(re.fullmatch(_BUILT_IN, spec) or re.fullmatch(_OUTSIDE, spec))


def _spec_named(name: str) -> str:
    unnumbered = re.sub(r" #\d+$", "", name)
    return _SPEC_OF_NAME.get(unnumbered, unnumbered)
