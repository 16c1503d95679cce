"""Policies from a user's file or module, in a form that any worker can run."""

from __future__ import annotations

import contextlib
import copy
import importlib
import os
import sys
from functools import reduce
from threading import RLock
from types import ModuleType
from typing import Any, Literal

from .._rules import checks
from .._rules.checks import show
from .._rules.enums import Action
from .._rules.errors import SetupError
from .._rules.state import State
from .protocols import Policy
from .text import wide_encoding

# A worker may unpickle in several threads, and none must see a module that is half run.
_RUNNING_A_FILE = RLock()


def load_policy(spec: str) -> Policy:
    """Load a policy, named as ``"mybot.py:careful"`` or ``"package.module:name"``.

    The name may be a function, a callable object, or a class that takes no arguments. Each call
    gives an object of its own. The result pickles, a lambda too, and carries a file's source with
    it, so workers can run it. While a file is run, it can import the modules beside it.

    This runs the file: load only code that you trust.
    """
    where, _, name = (part.strip() for part in checks.instance("spec", spec, str).rpartition(":"))
    if not where or not all(part.isidentifier() for part in name.split(".")):
        raise SetupError(f"{show(spec)} names no policy: write FILE.py:NAME or package.module:NAME")
    source = None
    if where.lower().endswith(".py"):
        try:
            path = os.path.abspath(os.path.expanduser(where))
            with open(path, "rb") as file:
                source = file.read()
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise SetupError(f"cannot read {where!r} ({reason}): check the path") from error
        where = path
    return _restore(where, source, name, None)


class LoadedPolicy:
    """A user's policy, and how to find it again in another process."""

    def __init__(self, where: str, source: bytes | None, name: str, policy: Policy) -> None:
        self._origin = where, source, name
        self.policy = policy
        for hook in ("reset", "observe"):
            if hasattr(policy, hook):
                setattr(self, hook, getattr(policy, hook))

    def __call__(self, state: State, /) -> Action | Literal["roll", "hold"]:
        return self.policy(state)

    def __deepcopy__(self, memo: dict[int, Any]) -> LoadedPolicy:
        return LoadedPolicy(*self._origin, copy.deepcopy(self.policy, memo))

    def __reduce__(self) -> tuple[object, ...]:
        import pickle

        try:
            pickled = pickle.dumps(self.policy)
        except Exception:  # A lambda or a closure: it is looked up by its name instead.
            pickled = None
        return _restore, (*self._origin, pickled)

    def __repr__(self) -> str:
        where, _, name = self._origin
        return f"load_policy({f'{os.path.basename(where)}:{name}'!r})"


def unwrap(policy: Policy) -> Policy:
    """Return the user's own object, where the policy was loaded."""
    return policy.policy if isinstance(policy, LoadedPolicy) else policy


def _restore(where: str, source: bytes | None, name: str, pickled: bytes | None) -> LoadedPolicy:
    try:
        module = importlib.import_module(where) if source is None else _run_file(where, source)
    except (Exception, SystemExit) as error:
        cause = f"{type(error).__name__}: {error}"
        raise SetupError(f"cannot load {where!r}, as it raised {cause}") from error
    if pickled is None:
        return LoadedPolicy(where, source, name, _pick(module, where, name))
    import pickle

    return LoadedPolicy(where, source, name, pickle.loads(pickled))


def _run_file(path: str, source: bytes) -> ModuleType:
    """Run a file once for each version of its source, under a name that every process agrees on."""
    import hashlib

    name = f"_pigcore_bot_{hashlib.sha256(os.fsencode(path) + source).hexdigest()[:16]}"
    with _RUNNING_A_FILE:
        if name not in sys.modules:
            encoding = wide_encoding(source)
            text = source.decode(encoding) if encoding else source
            code = compile(text, path, "exec", dont_inherit=True)
            sys.modules[name] = module = ModuleType(name)
            module.__file__ = path
            sys.path.insert(0, folder := os.path.dirname(path))
            try:
                exec(code, vars(module))
            except BaseException:
                del sys.modules[name]
                raise
            finally:
                if folder in sys.path:
                    sys.path.remove(folder)
        return sys.modules[name]


def _pick(module: ModuleType, where: str, name: str) -> Policy:
    try:
        found: Any = reduce(getattr, name.split("."), module)
    except AttributeError:
        own = [
            key
            for key, value in vars(module).items()
            if callable(value) and getattr(value, "__module__", None) == module.__name__
        ]
        way_out = f"it has {', '.join(own[:10])}" if own else "define it there"
        raise SetupError(f"{where!r} has no {name!r}: {way_out}") from None
    if isinstance(found, type):
        try:
            found = found()
        except (Exception, SystemExit) as error:
            message = f"{name}() raised {type(error).__name__}: {error}; name an instance instead"
            raise SetupError(message) from error
    else:
        with contextlib.suppress(Exception):  # What cannot be copied is shared.
            found = copy.deepcopy(found)
    if not callable(found):
        raise SetupError(f"{name} is {show(found)}, not a policy: name a function of the state")
    policy: Policy = found
    return policy
