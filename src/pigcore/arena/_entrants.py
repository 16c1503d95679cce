"""Entrants, checked and packed so that each job gets fresh copies, wherever it runs."""

from __future__ import annotations

import copy
import pickle
import sys
from collections.abc import Mapping
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from types import ModuleType

import attrs

from .._play.bot import check_callable, check_policy_type
from .._play.listeners import check_listener
from .._play.loading import LoadedPolicy, unwrap
from .._play.policies import HoldAt, KeepPace, RandomPolicy
from .._play.protocols import Policy
from .._rules import checks
from .._rules.checks import show
from .._rules.errors import SetupError
from ..analysis import Expert, Optimal, Solution

_BUILT_IN = HoldAt, KeepPace, RandomPolicy, Expert, Optimal, Solution
_WAY_OUT = (
    "define it at the top level of a module, or in a file for load_policy('FILE.py:NAME'), "
    "and keep locks and open files out of its attributes"
)


@attrs.frozen
class PackedPolicy:
    name: str
    content: Policy | bytes
    is_built_in: bool
    """Whether it runs no user's code. Then it is never timed, as it may have to solve first."""

    def unpack(self) -> Policy:
        """Return a copy of the policy. A submission has still to be loaded."""
        is_pickled = isinstance(self.content, bytes)
        try:
            if isinstance(self.content, bytes):
                policy: Policy = pickle.loads(self.content)
                return policy
            return copy.deepcopy(self.content)
        except Exception as error:
            fails = "unpickled by a worker" if is_pickled else "copied"
            raise SetupError(f"{self.name!r} cannot be {fails} ({error}): {_WAY_OUT}") from error


def pack(
    entrants: Mapping[str, Policy], executor: Executor | None, *, for_children: bool
) -> list[PackedPolicy]:
    """Check and pack all entrants here, where a failure can be put down to one of them."""
    if not isinstance(entrants, Mapping):
        raise SetupError(f"entrants must be a dict of policies by name, not {show(entrants)}")
    pickler = _pickler(executor) or (pickle if for_children else None)
    return [_packed(name, policy, pickler) for name, policy in entrants.items()]


def ready(policy: Policy) -> Policy:
    """Return the object to ask, loaded if need be, or refuse one that cannot play."""
    return _check_observer(check_policy_type(unwrap(policy)))


def _check_observer(policy: Policy) -> Policy:
    if hasattr(policy, "observe"):
        check_listener(policy.observe)
    return policy


def _pickler(executor: Executor | None) -> ModuleType | None:
    if executor is None or isinstance(executor, ThreadPoolExecutor):
        return None
    # Executors such as Dask's bring cloudpickle, and their users count on it for lambdas and for
    # what a notebook defines.
    return pickle if isinstance(executor, ProcessPoolExecutor) else sys.modules.get("cloudpickle")


def _packed(name: str, policy: Policy, pickler: ModuleType | None) -> PackedPolicy:
    try:
        if not isinstance(policy, LoadedPolicy) or policy.is_loaded:
            _check_observer(check_callable(policy))
    except SetupError as error:
        raise SetupError(f"{show(name)} cannot enter: {error}") from None
    packed = PackedPolicy(
        checks.label("an entrant's name", name), policy, type(policy) in _BUILT_IN
    )
    if pickler is None:
        packed.unpack()
        return packed
    try:
        return attrs.evolve(packed, content=pickler.dumps(policy))
    except Exception as error:
        raise SetupError(f"{name!r} cannot be pickled ({error}): {_WAY_OUT}") from error
