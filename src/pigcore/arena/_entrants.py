"""Entrants: how they are checked and packed, and where each is to run."""

import copy
import os
import sys
from collections.abc import Mapping
from concurrent.futures import Executor, ProcessPoolExecutor

import attrs

from .._game.bot import check_callable, view_of
from .._game.listeners import check_listener
from .._game.policies import HoldAt, KeepPace, RandomPolicy
from .._game.protocols import Policy
from .._loading.labels import Label
from .._loading.load import LoadedPolicy, label_of
from .._process.pickling import Pickled, pickled
from .._process.server import Setup
from .._rules import checks
from .._rules.errors import SetupError
from .._rules.rules import Rules, name_of_rule, refuse_solitaire
from .._rules.state import State
from .._support.text import show
from ..analysis import LEVELS, Expert, Optimal, Solution
from ._workers import needs_pickling

TIME_LIMIT = 5.0
"""The seconds that a bot from a file has for each call, unless the caller says."""

_NOTEBOOK_TIME_LIMITS = 12  # A notebook has this many to load, as it may train its bot.
_BUILT_IN = {HoldAt, KeepPace, RandomPolicy, Expert, Optimal, Solution}


@attrs.frozen
class Entrant:
    name: str
    policy: Policy | Pickled[Policy]
    is_built_in: bool = False
    """Whether it runs no user's code. Then it needs no process, test or time limit."""
    label: Label = attrs.Factory(Label)
    setup: Setup | None = None
    """How to start a process of its own, if it is to have one."""
    is_pure: bool = False
    """Whether it is known to answer from the position alone."""
    answers: Mapping[State, float] = attrs.Factory(dict)
    """Some of the chances to hold that it gave in the test of that."""


def built_in(name: str, policy: Policy) -> Entrant:
    return Entrant(name, policy, is_built_in=True, is_pure=True)


def notes_on(field: list[Entrant]) -> list[str]:
    """Return what was assumed or passed over: of classes, and then of each bot."""
    notes = [note for entrant in field for note in entrant.label.class_notes]
    for entrant in field:
        if entrant.label.notes:
            notes.append(f"{entrant.name}: {' '.join(entrant.label.notes)}")
    return list(dict.fromkeys(notes))


def as_impure(field: list[Entrant], name: str) -> list[Entrant]:
    """Return a field in which the entrant of this name no longer counts as pure."""
    return [
        attrs.evolve(entrant, is_pure=False) if entrant.name == name else entrant
        for entrant in field
    ]


def pack(
    policies: Mapping[str, Policy],
    rules: Rules,
    executor: Executor | None,
    time_limit: float | None,
    memory_limit: int | None,
) -> list[Entrant]:
    """Check and pack all entrants here, where a failure can be put down to one."""
    refuse_solitaire(checks.instance("rules", rules, Rules), "the arena cannot play")
    if not isinstance(policies, Mapping):
        raise SetupError(
            f"entrants must be a dict of policies by name, not {show(policies)}"
        )
    time_limit = _check_time_limit(time_limit)
    if memory_limit is not None:
        memory_limit = checks.whole("memory_limit", memory_limit, 64, 2**30) * 2**20

    entrants = []
    sent_rules = None
    for name, policy in policies.items():
        entrant = _checked(name, policy)
        is_from_a_file = isinstance(policy, LoadedPolicy)
        if is_from_a_file or (time_limit and not entrant.is_built_in):
            _refuse_if_python_cannot_start(name)
            sent_rules = sent_rules or _pickled_rules(rules)
            sent = pickled(policy, repr(name))
            seconds = time_limit or TIME_LIMIT
            to_load = _NOTEBOOK_TIME_LIMITS if entrant.label.is_notebook else 1
            limits = seconds, to_load * seconds, memory_limit
            setup = Setup(sent, sent_rules, *limits, os.getcwd())
            entrant = attrs.evolve(entrant, policy=sent, setup=setup)
        elif needs_pickling(executor):
            sent_rules = sent_rules or _pickled_rules(rules)
            # A pool's workers have run the script, and perhaps an initializer too.
            by_name = isinstance(executor, ProcessPoolExecutor)
            sent = pickled(policy, repr(name), by_name=by_name)
            entrant = attrs.evolve(entrant, policy=sent)
        else:
            _refuse_if_it_cannot_be_copied(name, policy)
        entrants.append(entrant)
    return entrants


def _checked(name: str, policy: Policy) -> Entrant:
    name = checks.label("an entrant's name", name)
    if isinstance(policy, LoadedPolicy):  # Any look inside would run its file here.
        return Entrant(name, policy, label=label_of(policy))
    try:
        observe = view_of(check_callable(policy)).observe
        if observe is not None:
            check_listener(observe)
    except SetupError as error:
        raise SetupError(f"{show(name)} cannot enter: {error}") from None
    if type(policy) in _BUILT_IN or any(policy is level for level in LEVELS.values()):
        return built_in(name, policy)
    return Entrant(name, policy)


def _check_time_limit(seconds: object) -> float | None:
    if seconds is None:
        return None
    number = seconds if isinstance(seconds, float) else checks.as_integer(seconds)
    if number is None or not 0.01 <= number <= 86_400:
        raise SetupError(
            f"time_limit must be from 0.01 to 86,400 seconds, not {show(seconds)}"
        )
    return float(number)


def _refuse_if_python_cannot_start(name: str) -> None:
    # In a frozen program, starting `sys.executable` would start that program again.
    if getattr(sys, "frozen", False) or sys.platform in ("emscripten", "wasi"):
        raise SetupError(
            f"{name!r} needs a process of its own, but Python cannot be started here: "
            "import the bot and pass the function itself, with no time_limit"
        )


def _refuse_if_it_cannot_be_copied(name: str, policy: Policy) -> None:
    try:
        copy.deepcopy(policy)
    except Exception as error:
        raise SetupError(
            f"{name!r} cannot be copied ({error}): keep locks and open files out of it"
        ) from error


def _pickled_rules(rules: Rules) -> Pickled[Rules]:
    for rule in rules.house_rules:
        pickled(rule, f"the house rule {name_of_rule(rule)!r}")
    return pickled(rules, "the rules")
