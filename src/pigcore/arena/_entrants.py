"""Entrants: how they are checked, packed for a worker and loaded there, and their faults."""

import copy
import math
import pickle
import sys
from collections.abc import Callable, Mapping
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any, Generic, TypeVar

import attrs

from .._game.bot import (
    PolicyView,
    check_callable,
    check_policy_type,
    to_action,
    view_of,
)
from .._game.listeners import check_listener
from .._game.policies import HoldAt, KeepPace, RandomPolicy
from .._game.protocols import Policy
from .._loading.labels import Label
from .._loading.load import LoadedPolicy, label_of
from .._loading.origin import MAIN_GUARD
from .._rules import checks
from .._rules.enums import HOLD, ROLL
from .._rules.errors import PolicyError, SetupError
from .._rules.rules import Rules, name_of_rule, refuse_solitaire
from .._rules.state import State, opening
from .._support.text import show
from .._support.tracebacks import what_happened
from ..analysis import Expert, Optimal, Solution

_T = TypeVar("_T")

_BUILT_IN = HoldAt, KeepPace, RandomPolicy, Expert, Optimal, Solution
_TO_COPY = "keep locks and open files out of it"
_TO_PICKLE = (
    f"{_TO_COPY}. For a lambda, or what a notebook or the running script defines, install "
    "cloudpickle, or put it in a file for load_policy or load_house_rule"
)


@attrs.frozen
class Pickled(Generic[_T]):
    """A value on its way to another process. If it cannot get there, a `SetupError` names it."""

    what: str
    versions: list[bytes]
    """The receiver takes the first that it can load."""

    def load(self) -> _T:
        for version in self.versions:
            try:
                return pickle.loads(version)  # type: ignore[no-any-return]
            except Exception as error:
                failure = error
        message = (
            f"{self.what} cannot be unpickled by a worker ({failure}): {_TO_PICKLE}"
        )
        raise SetupError(message) from failure


def pickled(value: _T, what: str, *, by_name: bool = False) -> Pickled[_T]:
    """Pickle with cloudpickle, if it is installed, which sends a notebook's functions as code.

    With `by_name`, a receiver that has functions of the same names uses its own.
    """
    picklers: list[Any] = [pickle]
    with suppress(ImportError):
        picklers.insert(1 if by_name else 0, import_module("cloudpickle"))
    versions = []
    for pickler in picklers:
        try:
            versions.append(pickler.dumps(value))
        except Exception as error:
            failure = error
        if (
            versions and b"__main__" not in versions[0]
        ):  # Any other module can be imported there.
            break
    if not versions:
        raise SetupError(
            f"{what} cannot be pickled ({failure}): {_TO_PICKLE}"
        ) from failure
    return Pickled(what, versions)


def pickler_for(
    executor: Executor | None, time_limit: float | None
) -> Callable[[_T, str], Pickled[_T]] | None:
    """Return how to pickle for an executor's workers, or None where that is not for us to do."""
    if isinstance(executor, ProcessPoolExecutor):
        # Its workers have run the script, and perhaps an initializer that has set its globals.
        return partial(pickled, by_name=time_limit is None)
    is_local = executor is None or isinstance(executor, ThreadPoolExecutor)
    return None if is_local or "cloudpickle" not in sys.modules else pickled


@attrs.frozen
class PackedPolicy:
    name: str
    content: Policy | Pickled[Policy]
    is_built_in: bool
    """Whether it runs no user's code. Then it is never timed, as it may have to solve first."""
    label: Label = attrs.Factory(Label)

    def unpack(self) -> Policy:
        """Return a copy of the policy. A submission has still to be loaded."""
        if isinstance(self.content, Pickled):
            return self.content.load()
        try:
            return copy.deepcopy(self.content)
        except Exception as error:
            raise SetupError(
                f"{self.name!r} cannot be copied ({error}): {_TO_COPY}"
            ) from error


def pack(
    entrants: Mapping[str, Policy],
    rules: Rules,
    executor: Executor | None,
    time_limit: float | None,
) -> list[PackedPolicy]:
    """Check and pack all entrants here, where a failure can be put down to one of them."""
    refuse_solitaire(rules, "the arena cannot play")
    if not isinstance(entrants, Mapping):
        raise SetupError(
            f"entrants must be a dict of policies by name, not {show(entrants)}"
        )
    pickler: Callable[[Any, str], Pickled[Any]] | None
    if pickler := pickler_for(executor, time_limit) or (
        pickled if time_limit else None
    ):
        for rule in rules.house_rules:
            pickler(rule, f"the house rule {name_of_rule(rule)!r}")
    field = []
    for name, policy in entrants.items():
        try:
            if not isinstance(policy, LoadedPolicy) or policy.is_loaded:
                _checked_view(policy)
        except SetupError as error:
            raise SetupError(f"{show(name)} cannot enter: {error}") from None
        label = checks.label("an entrant's name", name)
        content = pickler(policy, repr(name)) if pickler else policy
        field.append(
            PackedPolicy(label, content, type(policy) in _BUILT_IN, label_of(policy))
        )
        if not pickler:
            field[-1].unpack()
    return field


def _checked_view(policy: Policy) -> PolicyView:
    view = view_of(check_callable(policy))
    if view.observe is not None:
        check_listener(view.observe)
    return view


class Fault(Exception):
    """An entrant's failure, which any worker can send home. It ends its job, or forfeits a game."""

    def __init__(
        self,
        entrants: tuple[int, ...],
        message: str,
        cause: BaseException | None = None,
    ) -> None:
        super().__init__(message)
        self.entrants = entrants
        """Who is to blame: one entrant, or two whose games never end."""
        self.cause = cause

    def public(self) -> PolicyError:
        error = PolicyError(str(self))
        error.__cause__ = self.cause
        return error

    def __reduce__(self) -> tuple[object, ...]:
        # The message says all that the cause would, so a cause that cannot travel is left behind.
        try:
            cause = pickle.dumps(self.cause)
        except Exception:
            cause = pickle.dumps(None)
        return _unpickle, (self.entrants, str(self), cause)


def _unpickle(entrants: tuple[int, ...], message: str, cause: bytes) -> Fault:
    with suppress(Exception):
        return Fault(entrants, message, pickle.loads(cause))
    return Fault(entrants, message)


class Stopped(Exception):
    """Stands in for a call that ran out of time, or took its process down. It says which."""


class TooSlow(Stopped):
    """No single call ran out of time, but all of them together did."""


class Monitor:
    """A job makes every call of an entrant through a monitor.

    This one adds nothing to those calls. The one in a child process times them.
    """

    is_halted = False
    """Whether nobody is waiting for the job any more. Only threads get to see this change."""

    def timed(self, entrant: int, function: Callable[[Any], _T]) -> Callable[[Any], _T]:
        """Return what to call in place of one of the entrant's functions."""
        return function

    def allow(self, seconds: float, per_call: float = math.inf) -> None:
        """Have an entrant's calls raise `TooSlow` once its further calls have taken this long.

        They also do once it is a whole time limit behind the pace of `per_call` seconds a call.
        """

    def spent(self, entrant: int) -> float:
        """Return the seconds that an entrant's calls have taken in this job, if they are timed."""
        return 0.0

    def seed(self, seed: int) -> None:
        """Make the global random numbers repeat from here on, where they are ours to seed."""

    def has_drawn(self) -> bool:
        """Whether an entrant is known to have used the global `random` since it loaded."""
        return False

    def load(self, entrant: int, packed: PackedPolicy) -> PolicyView:
        """Return the job's own copy of an entrant's policy, or raise `Fault`."""
        if packed.is_built_in:
            return view_of(packed.unpack())
        policy = None
        try:
            policy = self.timed(entrant, PackedPolicy.unpack)(packed)
            return self.timed(entrant, _checked_view)(check_policy_type(policy))
        except KeyboardInterrupt as error:
            raise KeyboardInterrupt(f"{packed.name!r} was loading") from error
        except SetupError as error:
            if policy is None:  # It cannot be sent here, which is the caller's mistake.
                raise
            cause = error.__cause__ or error
            reason = _describe(error.__cause__) if error.__cause__ else str(error)
        except BaseException as error:
            cause, reason = error, _describe(error)
            if isinstance(
                error, Stopped
            ):  # A game at the top level may be waiting for input.
                reason += f" {MAIN_GUARD}"
        raise Fault(
            (entrant,), f"{packed.name!r} failed while loading: {reason}.", cause
        )


def blamed(
    key: int, packed: PackedPolicy, view: PolicyView, monitor: Monitor, rules: Rules
) -> PolicyView:
    """Return a policy that goes by its entrant's name, and whose every failure is a `Fault`."""
    if type(view.policy) is Optimal:  # Analysis need not ask it, if it sees what it is.
        return view

    def guarded(function: Callable[[State], Any], doing: str = "deciding") -> Any:
        timed = function if packed.is_built_in else monitor.timed(key, function)
        is_action = function is view.ask

        def call(state: State) -> Any:
            try:
                answer = timed(state)
                is_checked = answer is ROLL or answer is HOLD or not is_action
                return answer if is_checked else to_action(answer)
            except BaseException as error:
                message = failed_call(packed.name, doing, state, error)
                way_out = (
                    " To see it again, call it with that state"
                    if doing == "deciding"
                    else ""
                )
                raise Fault((key,), message + way_out, error) from None

        return call

    ask, chance = (
        guarded(view.ask),
        view.chance_to_hold and guarded(view.chance_to_hold),
    )
    new = attrs.evolve(
        view, policy=ask, ask=ask, chance_to_hold=chance, alias=repr(packed.name)
    )
    if reset := view.reset:
        start = opening(2, 0, rules)
        new.reset = lambda rng, seat: guarded(
            lambda _: reset(rng, seat), "running reset()"
        )(start)
    if hear := view.observe:
        new.observe = lambda event: guarded(lambda _: hear(event), "running observe()")(
            event.state
        )
    if draw := view.drawing_from:
        new.drawing_from = lambda rng: blamed(
            key, packed, view_of(draw(rng)), monitor, rules
        )
    return new


def failed_call(name: str, doing: str, state: State, error: BaseException) -> str:
    """Return what to tell of an error from an entrant, or raise it if it is not the entrant's."""
    if isinstance(error, KeyboardInterrupt):
        raise KeyboardInterrupt(f"{name!r} was {doing} at {state}") from error
    if _is_a_house_rules(error, state.rules):
        raise error
    return f"{name!r} failed while {doing} at {state}: {_describe(error)}."


def _is_a_house_rules(error: BaseException, rules: Rules) -> bool:
    """Whether a house rule of this game failed, as an entrant looked ahead with `State.roll`."""
    return (
        isinstance(error, SetupError)
        and error.code == "house-rule-failed"
        and error.details.get("rule") in [*map(name_of_rule, rules.house_rules)]
        and not isinstance(
            error.__cause__, RecursionError | MemoryError
        )  # Its search caused that.
    )


def _describe(error: BaseException) -> str:
    return str(error) if isinstance(error, Stopped) else what_happened(error)
