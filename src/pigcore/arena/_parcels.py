"""Entrants, packed so that each piece of work gets fresh copies, on whichever executor."""

from __future__ import annotations

import copy
import pickle
import sys
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor

import attrs

from .._play.protocols import Policy
from .._rules.errors import SetupError

_WAY_OUT = (
    "define it at the top level of a module, or in a file for load_policy('FILE.py:NAME'), "
    "and keep locks and open files out of its attributes"
)


@attrs.frozen
class Parcel:
    name: str
    content: Policy | bytes

    def open(self) -> Policy:
        is_pickled = isinstance(self.content, bytes)
        try:
            if isinstance(self.content, bytes):
                policy: Policy = pickle.loads(self.content)
                return policy
            return copy.deepcopy(self.content)
        except Exception as error:
            fails = "unpickled by a worker" if is_pickled else "copied"
            raise SetupError(f"{self.name!r} cannot be {fails} ({error}): {_WAY_OUT}") from error


def pack(name: str, policy: Policy, executor: Executor | None) -> Parcel:
    parcel = Parcel(name, policy)
    if executor is None or isinstance(executor, ThreadPoolExecutor):
        parcel.open()
        return parcel
    # Pickle here, where a failure can be put down to an entrant. Executors such as Dask's bring
    # cloudpickle, and their users count on it for lambdas and for what a notebook defines.
    is_pool = isinstance(executor, ProcessPoolExecutor)
    pickler = pickle if is_pool else sys.modules.get("cloudpickle")
    if pickler is None:
        return parcel
    try:
        return Parcel(name, pickler.dumps(policy))
    except Exception as error:
        raise SetupError(f"{name!r} cannot be pickled ({error}): {_WAY_OUT}") from error
