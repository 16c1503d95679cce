"""Where a user's policy or house rule is, and which object in that file is meant."""

from __future__ import annotations

import copy
import importlib
import inspect
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial, reduce
from importlib.util import find_spec
from types import ModuleType
from typing import Any, NamedTuple

import attrs

from .._rules import checks
from .._rules.errors import SetupError
from .._support import takes
from .._support.text import show
from .._support.tracebacks import PACKAGE_PREFIX, shown_path, what_happened
from .importer import Package, compiled, run_once
from .source import SUFFIXES, Run, read_source, require_ipython

USUAL_NAME = "bot"
"""What a policy is called, and its file too, to be chosen from among others."""
MAIN_GUARD = '[put a game at the top level under `if __name__ == "__main__":`]'


class Found(NamedTuple):
    name: str
    value: Any
    edition: int
    """It rises when a helper of the file is edited."""
    notes: tuple[str, ...]


@attrs.frozen
class Origin:
    """All that another process needs to find the same object."""

    where: str
    """A file's absolute path, or a module's name."""
    source: bytes | None
    """The file's content, or None for a module."""
    name: str | None
    """None, if the file or module is to have only one object that can be meant."""
    helpers_first: bool = True
    """Whether a module beside the file hides an installed one, as for a script."""
    levels: int = 0
    """How many folders above the file's own belong to its author too."""
    copy_at: str | None = None
    """The path of a copy of the file and its helpers, to run in their place."""
    is_alone: bool = False
    """Whether it runs in a process of its own."""
    partner: str | None = None
    """For an adapter: the package of the bot, whose copies of its helpers it uses."""
    keeper: object = attrs.field(default=None, eq=False)
    """What keeps the file from being deleted, if it is a temporary one."""

    def __getstate__(self) -> dict[str, Any]:
        return attrs.asdict(self, recurse=False)

    def __setstate__(self, stored: dict[str, Any]) -> None:
        """Load a pickle of any release, as one is part of a stored house rule."""
        known = stored.keys() & attrs.fields_dict(Origin).keys()
        Origin.__init__(self, **{name: stored[name] for name in known})

    @classmethod
    def parse(cls, spec: str, what: str) -> Origin:
        """Read FILE.py, FILE.py:NAME or module:NAME."""
        where, name = split_spec(checks.instance("spec", spec, str))
        is_file = where.lower().endswith(SUFFIXES)
        if is_file and (name is None or is_name(name)):
            return cls.of_file(where, name)
        if not is_name(where) or not is_name(name or ""):
            raise SetupError(
                f"{show(spec)} names no {what}: "
                "write FILE.py:NAME or package.module:NAME"
            )
        return cls(where, None, name)

    @classmethod
    def of_file(cls, where: str, name: str | None) -> Origin:
        path = os.path.abspath(os.path.expanduser(where))
        return cls(path, read_source(path, where), name)

    @property
    def package(self) -> str:
        """The top-level package in which its code runs."""
        if self.source is None:
            return self.where.partition(".")[0]
        import hashlib  # Only now, as it is slow to import.

        # All processes agree on it, as their pickles must.
        settings = ascii((self.where, self.helpers_first, self.levels)).encode()
        settings += (self.partner or "").encode()
        return PACKAGE_PREFIX + hashlib.sha256(settings + self.source).hexdigest()[:16]

    @property
    def _shown(self) -> str:
        return repr(shown_path(self.where))

    def __str__(self) -> str:
        return ":".join(filter(None, [os.path.basename(self.where), self.name]))

    def check(self) -> bool:
        """Refuse what is missing or does not compile. Return if it is a notebook."""
        with self._reporting():
            if self.source is None:
                if self.package not in sys.modules and not find_spec(self.package):
                    raise ModuleNotFoundError(f"No module named {self.package!r}")
                return False
            is_notebook = isinstance(compiled(self.where, self.source), list)
        if is_notebook:
            require_ipython(self.where)
        return is_notebook

    def run(self) -> Run:
        with self._reporting():
            if self.source is None:
                return Run(importlib.import_module(self.where))
            path = self.copy_at or self.where
            package = Package(
                self.package,
                path,
                self.source,
                self.helpers_first,
                self.levels,
                self.is_alone,
                self.partner,
            )
            return run_once(package)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            if isinstance(error, EOFError | SystemExit):
                # It has asked for input, or has ended: it was written as a script.
                vars(error)["__notes__"] = [MAIN_GUARD]
            raise SetupError(
                f"cannot load {self._shown}, as it raised {what_happened(error)}"
            ) from error

    def check_unedited(self, edition: int) -> None:
        """Refuse to send a worker what it would run with other helpers than here."""
        if self.run().edition != edition:
            raise SetupError(
                f"a module that {str(self)!r} imports was edited: load it again"
            )

    def find(self, what: str, arguments: int | None) -> Found:
        """Return a new object that takes so many arguments.

        With None for `arguments`, any function or class will do, and stays as it is.
        """
        run = self.run()
        module = run.module
        name = self.name or self._only_name(run, what, arguments)
        self._check_defined(run, name.partition(".")[0])
        try:
            value: Any = reduce(getattr, name.split("."), module)
        except AttributeError:
            own = ", ".join([*_candidates(module, arguments)][:10])
            way_out = f"it has {own}" if own else "define it there"
            raise SetupError(f"{self._shown} has no {name!r}: {way_out}") from None
        # Nor may it have been made from an older definition, as by `bot = Player()`.
        self._check_defined(run, getattr(value, "__name__", type(value).__name__))
        if isinstance(value, type) and arguments is not None:
            try:
                value = value()
            except (Exception, SystemExit) as error:
                raise SetupError(
                    f"{name}() raised {what_happened(error)}; name an instance instead"
                ) from error
        else:
            with suppress(Exception):  # What cannot be copied is shared.
                value = copy.deepcopy(value)
        return Found(name, value, run.edition, tuple(run.notes))

    def _check_defined(self, run: Run, name: str) -> None:
        if name in run.missed:
            raise SetupError(
                f"{self._shown} did not get to define {name!r}, "
                f"as it raised {what_happened(run.missed[name].error)}"
            )

    def _only_name(self, run: Run, what: str, arguments: int | None) -> str:
        self._check_defined(run, USUAL_NAME)
        usual = vars(run.module).get(USUAL_NAME)
        is_for_an_adapter = arguments is None and usual is not None
        if what == "policy" and (is_for_an_adapter or _entry_point(usual)):
            return USUAL_NAME
        for name, missed in run.missed.items():
            if missed.is_function:  # It could have been the one.
                self._check_defined(run, name)
        candidates = _candidates(run.module, arguments)
        fitting = [name for name in candidates if _takes(candidates[name], arguments)]
        names = fitting or [*candidates]
        if len(names) == 1:
            return names[0]
        if not names:
            raise SetupError(
                f"{self._shown} defines no {what}: write one, as a function"
            )
        flag = ", or with --name" if what == "policy" else ""
        raise SetupError(
            f"{self._shown} has {', '.join(names[:10])}: say which is the {what}, "
            f"as in {os.path.basename(self.where)}:{names[0]}{flag}"
        )


def split_spec(spec: str) -> tuple[str, str | None]:
    """Return a file or a module, and the name after its colon, if there is one."""
    where, _, name = (part.strip() for part in spec.rpartition(":"))
    # The colon may be part of a path, as in C:\bots\ada.py.
    is_path = name.lower().endswith(SUFFIXES) and not where.lower().endswith(SUFFIXES)
    if is_path or not where:
        return spec.strip(), None
    return where, name


def is_name(text: str) -> bool:
    return all(part.isidentifier() for part in text.split("."))


def _candidates(module: ModuleType, arguments: int | None) -> dict[str, Any]:
    """Return the public things to call that a module has defined or made."""
    found: dict[str, Any] = {}
    for name, value in vars(module).items():
        if name.startswith("_") or not _can_be_asked(value, arguments):
            continue
        is_new = all(value is not other for other in found.values())
        if is_new and _is_own(module, name, value):
            found[name] = value
    # A class whose instance is there is only the means to make that.
    kinds = {id(type(value)) for value in found.values()}
    return {name: value for name, value in found.items() if id(value) not in kinds}


def _is_own(module: ModuleType, name: str, value: object) -> bool:
    """Whether the module defined or made a value, and did not just import it."""
    # From Python 3.14, a `partial` counts as a routine, though its home is functools.
    is_function = inspect.isroutine(value) and not isinstance(value, partial)
    if is_function or inspect.isclass(value):
        owner = getattr(value, "__self__", value)
        return getattr(owner, "__module__", "") == module.__name__
    if type(value).__module__ in ("typing", "types", "collections.abc"):
        return False  # It is a type hint.
    # An object that a library made has a name in that library.
    home = inspect.getmodule(type(value))
    return type(value).__module__ == module.__name__ or not hasattr(home, name)


def _entry_point(value: Any) -> Any:
    """Return what would be called to ask this function, object or class, or None."""
    if not isinstance(value, type):
        return value if callable(value) else getattr(value, "decide", None)
    if any("__call__" in vars(base) for base in value.__mro__):
        return value.__call__
    return getattr(value, "decide", None)


def _can_be_asked(value: Any, arguments: int | None) -> bool:
    return _entry_point(value) is not None or (arguments is None and callable(value))


def _takes(value: Any, arguments: int | None) -> bool:
    if arguments is None:
        return True
    if isinstance(value, type):
        arguments += 1  # Its method takes `self` too.
    return takes(_entry_point(value), arguments)
