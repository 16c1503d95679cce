"""A teacher's adapter, and who is to blame when a bot fails inside it."""

from __future__ import annotations

import inspect
import os
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

import attrs

from .._game.bot import PolicyView, Wrapper, check_policy_type, view_of
from .._game.protocols import Policy
from .._rules.errors import PolicyError, SetupError
from .._rules.state import State
from .._support import takes
from .._support.text import show
from .._support.tracebacks import what_happened, without_package
from .origin import Origin

AdapterSpec = str | os.PathLike[str] | Callable[[Any], Policy]

# An adapter raises these too where a bot has the wrong shape, or gives a wrong answer.
_MISFITS = TypeError, ValueError, LookupError, AttributeError, MemoryError


class AdapterError(SetupError):
    """An error arose in the adapter's own code, and not in the bot's."""

    code = "adapter-failed"

    def __init__(self, adapter: str, reason: str, may_be_the_bots: bool) -> None:
        super().__init__(f"the adapter {adapter!r} failed: {reason}")
        self.details = {"adapter": adapter}
        self.may_be_the_bots = may_be_the_bots
        """Whether a bot that does not fit could cause it, as by answering None."""


@attrs.frozen
class Adapter:
    """A function that makes a policy of a bot, or the file that defines one."""

    name: str
    source: Origin | Callable[[Any], Policy]

    @classmethod
    def checked(cls, spec: AdapterSpec) -> Adapter:
        if isinstance(spec, str | os.PathLike):
            origin = Origin.of_file(os.fspath(spec), "adapter")
            origin.check()
            return cls(os.fspath(spec), origin)
        if not takes(spec, 1):
            raise SetupError(
                f"adapter must be a path, or a function of one bot, not {show(spec)}"
            )
        return cls(getattr(spec, "__name__", show(spec)), spec)

    def apply(self, bot: Any, package: str) -> Policy:
        """Return the policy for a bot, whose own code is in that top-level package."""
        function = self.source
        if isinstance(function, Origin):
            try:
                origin = attrs.evolve(function, partner=package)
                function = origin.find("adapter", 1).value
            except SetupError as error:
                raise AdapterError(self.name, str(error), False) from error
        self._refuse_two_copies(function, package)
        guard = _Guard(self.name, getattr(function, "__module__", None), package)
        policy = guard.around(function)(bot)
        if policy is None:
            raise AdapterError(self.name, "it must return a policy, not None", False)
        return _GuardedPolicy(guard.around(check_policy_type)(policy), guard)

    def _refuse_two_copies(self, function: object, package: str) -> None:
        """Refuse a bot with its own version of a class that the adapter imports.

        Nothing of one class would equal anything of the other, and no error would show.
        """
        for value in list(getattr(function, "__globals__", {}).values()):
            ours = inspect.getmodule(value)
            name = without_package(ours.__name__) if ours else ""
            theirs = sys.modules.get(f"{package}.{name}", ours)
            common = set() if theirs is ours else _classes(ours) & _classes(theirs)
            if common:
                reason = (
                    f"it and the bot each have their own {name}.{min(common)}, and the "
                    f"two would never match. Beside an adapter's file, keep either no "
                    f"{name!r} or one of which the bot has an unchanged copy"
                )
                raise AdapterError(self.name, reason, True)


def _classes(module: ModuleType | None) -> set[str]:
    """Return the names of the classes that a module defines."""
    classes = inspect.getmembers(module, inspect.isclass)
    return {name for name, kind in classes if inspect.getmodule(kind) is module}


@attrs.frozen
class _Guard:
    """Tells the errors of an adapter from those of the bot that it calls."""

    adapter: str
    adapters_module: str | None
    bots_package: str

    def around(self, function: Any) -> Any:
        """Return the function so that it raises `AdapterError` for the adapter."""

        def call(*arguments: object) -> Any:
            try:
                return function(*arguments)
            except Exception as error:
                if self._is_the_bots(error):
                    raise
                is_about_the_state = isinstance(getattr(error, "obj", None), State)
                is_misfit = isinstance(error, _MISFITS) and not is_about_the_state
                reason = what_happened(error)
                raise AdapterError(self.adapter, reason, is_misfit) from error

        return function and call

    def _is_the_bots(self, error: Exception) -> bool:
        """Whether the bot's code ran more recently than the adapter's."""
        import traceback  # Only now, as it is slow to import.

        # A policy from `adapt` raises this for a wrong answer, after the bot returned.
        if isinstance(error, PolicyError):
            return True
        is_the_bots = False
        for frame, _ in traceback.walk_tb(error.__traceback__):
            module = frame.f_globals.get("__name__", "")
            package = frame.f_globals.get("__package__") or module
            if package.partition(".")[0] == self.bots_package:
                is_the_bots = True
            elif module == self.adapters_module:
                is_the_bots = False
        return is_the_bots


class _GuardedPolicy(Wrapper):
    """What an adapter returned, with all its calls under a `_Guard`."""

    def __init__(self, policy: Policy, guard: _Guard) -> None:
        self._policy = policy
        self._guard = guard

    @property
    def notes(self) -> tuple[str, ...]:
        return notes_of(self._policy)

    def __call__(self, state: State, /) -> Any:
        return self._guard.around(self._policy)(state)

    def view(self) -> PolicyView:
        inner = view_of(self._policy)
        view = attrs.evolve(inner, policy=self)
        for name in ("ask", "reset", "observe", "chance_to_hold"):
            setattr(view, name, self._guard.around(getattr(inner, name)))
        draw = inner.drawing_from
        if draw:
            view.drawing_from = lambda rng: _GuardedPolicy(draw(rng), self._guard)
        return view


def notes_of(policy: Any) -> tuple[str, ...]:
    """Return what was assumed of the answers that this copy of a policy has given."""
    inner = view_of(policy).policy
    return getattr(inner, "notes", ()) if isinstance(inner, Wrapper) else ()
