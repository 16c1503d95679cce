"""Bots as the command line names them."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable, Sequence
from itertools import count

from pigcore import HoldAt, KeepPace, Policy, RandomPolicy, SetupError, load_policy
from pigcore.analysis import Expert, Optimal

SPECS = "hold:N, pace, random:CHANCE, optimal, expert, FILE.py:NAME or MODULE:NAME"

_BUILT_IN = r"pace|optimal|expert|(?:hold|random)(?::[-+.\d][-+.\de]*)?"
_MOST_CHARACTERS = 90  # A name has at most 100, and may need a number.


def policy_for(spec: str) -> Policy:
    if not _is_built_in(spec):
        if ":" not in spec:
            raise SetupError(f"there is no bot {spec!r}: choose from {SPECS}")
        if spec.lower().partition(":")[0].strip() in ("hold", "random"):
            raise SetupError(f"{spec!r} needs a number, as in hold:20 or random:0.25")
        if os.getcwd() not in sys.path:  # As under `python -m`, find modules in this folder.
            sys.path.append(os.getcwd())
        return load_policy(spec)
    kind, _, number = _tidy(spec).partition(":")
    try:
        if kind == "hold":
            return HoldAt(int(number or 20))
        if kind == "random":
            return RandomPolicy(float(number or 0.5))
    except ValueError:
        need = "a whole number of at least 1" if kind == "hold" else "a number from 0 to 1"
        raise SetupError(f"{spec!r} needs {need} after the colon") from None
    policies: dict[str, Policy] = {"pace": KeepPace(), "optimal": Optimal(), "expert": Expert()}
    return policies[kind]


def names_for(specs: Sequence[str], taken: Iterable[str] = ()) -> list[str]:
    """Name bots after their specs, without a file's folder unless that tells two apart."""
    specs = [_tidy(spec) if _is_built_in(spec) else spec.strip() for spec in specs]
    short = {spec: os.path.basename(spec) for spec in specs}
    used, names = set(taken), []
    for spec in specs:
        is_clear = list(short.values()).count(short[spec]) == 1
        name = (short[spec] if is_clear else spec)[-_MOST_CHARACTERS:]
        numbered = (f"{name} #{number}" for number in count(2))
        names.append(name if name not in used else next(n for n in numbered if n not in used))
        used.add(names[-1])
    return names


def from_name(name: str) -> Policy | None:
    """Return the built-in bot that a saved seat is named after, or None for a person.

    A record is data, so it never gets a file or a module run.
    """
    spec = re.sub(r" #\d+$", "", name)
    if re.fullmatch(_BUILT_IN, spec):
        return policy_for(spec)
    if re.fullmatch(r"(?i)(.*\.py|[\w.]+):[^\W\d][\w.]*", spec):
        raise SetupError(
            f"{name!r} is a bot from outside pigcore: give it again with --bot, "
            "or take its seat with --human and that name"
        )
    return None


def _tidy(spec: str) -> str:
    return "".join(spec.lower().split())


def _is_built_in(spec: str) -> bool:
    return re.fullmatch(_BUILT_IN, _tidy(spec)) is not None
