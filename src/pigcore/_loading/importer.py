"""Running a user's file so that the modules beside it are its own.

Two bots may each have a `helper.py`, but `sys.modules` has room for only one `helper`. So each file
gets a private package, whose modules are the file and its helpers. They all run with their own
`__import__`, which looks in that package, also when a function imports long after loading.
"""

from __future__ import annotations

import builtins
import json
import os
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from threading import RLock
from types import CodeType, ModuleType, SimpleNamespace
from typing import Any

from .._support.tracebacks import PACKAGE_PREFIX

# A worker may unpickle in several threads, and none must see a module that is half run.
_RUNNING_A_FILE = RLock()
_EDITS: Counter[str] = (
    Counter()
)  # For each package: how often it was found to be out of date.

SUFFIXES = ".py", ".ipynb"
IPYTHON_COMMAND = r"[ \t]*(%+[a-z]|![^=]|\w+ *= *[%!]|[\w.]+\?+\r?$)"
# Under most cell magics, such as %%bash, the rest of the cell is not Python.
_FOREIGN_CELL = r"(?s)\A(\s*%%(?!time\b|capture|writefile[^\n]*\.py)\w+).*"


def package_name(path: str, source: bytes, helpers_first: bool, levels: int) -> str:
    """Return the name of a file's private package, on which all processes agree."""
    import hashlib  # Only now, as it is slow to import.

    digest = hashlib.sha256(
        b"%b\0%d%d\0%b" % (os.fsencode(path), helpers_first, levels, source)
    )
    return PACKAGE_PREFIX + digest.hexdigest()[:16]


def run_file(
    name: str, path: str, source: bytes, helpers_first: bool, levels: int
) -> tuple[ModuleType, int]:
    """Run a file once for each version of it and its helpers, in the named package.

    Return its module and its edition, which rises when a helper is edited. What is
    found nowhere else is looked for in so many `levels` of folders above the file's.
    """
    with _RUNNING_A_FILE:
        if any(package.is_edited() for package in _packages(name)):
            forget_files(name)
            _EDITS[name] += 1
        if name not in sys.modules:
            _Package(name, path, source, helpers_first, levels).run()
        return sys.modules[f"{name}.{_stem(path)}"], _EDITS[name]


def forget_files(prefix: str = PACKAGE_PREFIX) -> None:
    """Have files and their helpers run afresh when they are next loaded."""
    for name in sys.modules.copy():
        if name.startswith(prefix):
            del sys.modules[name]
    for package in _packages(prefix):
        sys.meta_path.remove(package)


def text_of(path: str, source: bytes) -> str:
    """Return a file's code, to be searched. What cannot be read has none, and fails as it runs."""
    with suppress(ValueError):
        return "\n".join(map(_as_text, _code_in(path, source).values()))
    return ""


def _as_text(code: str | bytes) -> str:
    return code if isinstance(code, str) else code.decode("utf-8-sig", "replace")


def _code_in(path: str, source: bytes) -> dict[str, str | bytes]:
    """Return a file's code, or each code cell of a notebook, by what a traceback is to call it."""
    if not path.lower().endswith(".ipynb"):
        encoding = json.detect_encoding(
            source
        )  # `compile` takes neither UTF-16 nor UTF-32.
        return {
            path: source if encoding.startswith("utf-8") else source.decode(encoding)
        }
    try:
        return {
            f"{path}, cell {number}": re.sub(
                _FOREIGN_CELL, r"\1", "".join(cell["source"])
            )
            for number, cell in enumerate(json.loads(source)["cells"], 1)
            if cell["cell_type"] == "code"
        }
    except (ValueError, LookupError, TypeError):
        raise ValueError(
            "it is no notebook in Jupyter's format: save it again"
        ) from None


def _compiled(code: str | bytes, place: str) -> CodeType:
    """Compile code without the lines that only IPython takes. What %time would time is kept."""
    while True:
        try:
            return compile(code, place, "exec", dont_inherit=True)
        except SyntaxError as error:
            lines, at = re.split(r"\r\n?|\n", _as_text(code)), (error.lineno or 1) - 1
            if not re.match(IPYTHON_COMMAND, "".join(lines[at : at + 1])):
                raise
            lines[at] = re.sub(
                r"%time +(.+)|\S.*", lambda timed: timed[1] or "pass", lines[at]
            )
            code = "\n".join(lines)


def _run_magic(name: str, line: str = "", cell: str = "") -> None:
    if name in ("time", "capture"):
        exec(_compiled(cell or line, "<magic>"), sys._getframe(1).f_globals)  # noqa: SLF001


# What a notebook, and a file exported from one, use without importing it.
_SHELL = dict.fromkeys(
    ["run_line_magic", "run_cell_magic", "magic", "system"], _run_magic
)
_IPYTHON = {
    "display": lambda *_, **__: None,
    "get_ipython": lambda: SimpleNamespace(**_SHELL),
}


def _packages(prefix: str) -> list[_Package]:
    return [
        p
        for p in sys.meta_path
        if isinstance(p, _Package) and p.name.startswith(prefix)
    ]


def _stem(path: str) -> str:
    return os.path.basename(path).rpartition(".")[0].replace(".", "_") or "_"


class _Package:
    """The private package of one file: the finder of its modules, and their `__import__`."""

    def __init__(
        self, name: str, path: str, source: bytes, helpers_first: bool, levels: int
    ) -> None:
        from pathlib import Path  # Only now, as it is slow to import.

        self.name, self._main = name, f"{name}.{_stem(path)}"
        self._path, self._source, self._helpers_first = path, source, helpers_first
        self._folders = [*map(str, Path(path).parents[: levels + 1])]
        self._helpers: dict[
            str, bytes
        ] = {}  # Each file that it has imported, as it was then.
        self._owns = cache(self._look_for)  # A function may import at every decision.
        self.builtins = {**_IPYTHON, **vars(builtins), "__import__": self._import}

    def run(self) -> None:
        spec = ModuleSpec(self.name, None, is_package=True)
        spec.submodule_search_locations = self._folders
        sys.modules[self.name] = module_from_spec(spec)
        sys.meta_path.insert(0, self)
        try:
            with self._on_the_path():
                self._import_main()
        except BaseException:
            forget_files(self.name)
            raise
        self._owns.cache_clear()  # The file may have added folders.

    def _import_main(self) -> None:
        """Run the file. The `__init__.py` beside it runs only if the file wants a name from it."""
        try:
            import_module(self._main)
        except ImportError as error:
            package, path = (
                sys.modules[self.name],
                os.path.join(self._folders[0], "__init__.py"),
            )
            if error.name != self.name or not os.path.isfile(path):
                raise
            package.__file__ = path
            _Loader(self.name, path, self).exec_module(package)
            import_module(self._main)

    def read(self, path: str) -> bytes:
        if path == self._path:
            return self._source
        with open(path, "rb") as file:
            self._helpers[path] = file.read()
        return self._helpers[path]

    def is_edited(self) -> bool:
        """Whether a helper has changed since it ran. One that is gone still serves as it was."""
        for path, source in self._helpers.copy().items():
            with suppress(OSError), open(path, "rb") as file:
                if file.read() != source:
                    return True
        return False

    def find_spec(
        self, name: str, folders: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        if name == self._main:
            return spec_from_file_location(
                name, self._path, loader=_Loader(name, self._path, self)
            )
        if not name.startswith(self.name):
            return None
        spec = PathFinder.find_spec(name, folders)
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path, self)
        return spec

    def _import(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Any = (),
        level: int = 0,
    ) -> ModuleType:
        if 1 < level <= len(self._folders) and globals["__package__"] == self.name:
            above = os.path.basename(
                self._folders[level - 1]
            )  # As in `from ..dice import odds`.
            globals, level = {"__package__": f"{self.name}.{above}"}, 1
        # C code, such as pickle's, passes an empty list, and then reads the name from sys.modules.
        if level or fromlist == [] or not self._owns(name.partition(".")[0]):
            return builtins.__import__(name, globals, locals, fromlist, level)
        return builtins.__import__(name, {"__package__": self.name}, None, fromlist, 1)

    def _look_for(self, name: str) -> bool:
        """Whether a top-level name means one of the package's modules."""
        own = PathFinder.find_spec(name, self._folders)
        if own is None or name == "pigcore":
            return False
        if own.origin and own.origin == getattr(
            sys.modules.get(name), "__file__", None
        ):
            return False  # The program has imported that very file itself, and means to share it.
        # Neither a folder of data nor a random.py that imports random hides an installed module.
        is_beside = own.origin and _is_within(self._folders[0], own.origin)
        if self._helpers_first and is_beside and own.origin != self._path:
            return True
        if name in sys.modules:
            return False
        return (usual := find_spec(name)) is None or usual.origin == own.origin

    @contextmanager
    def _on_the_path(self) -> Iterator[None]:
        """Serve the imports that bypass `_import`, and hide their modules from other files.

        Such are `importlib.import_module`, and imports from a subfolder that the file has put on
        `sys.path`. That subfolder becomes one of the package's.
        """
        home, old_path, old_modules = (
            self._folders[0],
            sys.path.copy(),
            set(sys.modules),
        )
        sys.path.append(home)
        # Bytecode would hide an edit that was made within the same second.
        old_setting, sys.dont_write_bytecode = sys.dont_write_bytecode, True
        try:
            yield
        finally:
            sys.dont_write_bytecode = old_setting
            added = {
                entry: os.path.abspath(entry)
                for entry in sys.path
                if entry not in old_path
            }
            inside = [entry for entry in added if _is_within(home, added[entry])]
            sys.path[:] = [
                *old_path,
                *(entry for entry in added if entry not in inside),
            ]
            self._folders += [added[entry] for entry in inside if added[entry] != home]
            new_modules = sys.modules.keys() - old_modules
            own = {
                name
                for name in new_modules
                if "." not in name and self._has_file_of(name)
            }
            for name in new_modules:
                if name.partition(".")[0] in own:
                    with suppress(OSError):  # A folder has no file.
                        self.read(
                            getattr(sys.modules.pop(name), "__file__", None) or ""
                        )

    def _has_file_of(self, name: str) -> bool:
        """Whether an imported top-level module is the one that the package's folders have."""
        spec = PathFinder.find_spec(name, self._folders)
        return spec is not None and spec.origin == getattr(
            sys.modules[name], "__file__", None
        )


def _is_within(folder: str, path: str) -> bool:
    folder, path = (os.path.normcase(os.path.join(each, "")) for each in (folder, path))
    return path.startswith(folder)


class _Loader(SourceFileLoader):
    """Runs a module with its package's `__import__`, and leaves no bytecode in users' folders."""

    def __init__(self, name: str, path: str, package: _Package) -> None:
        super().__init__(name, path)
        self._package = package

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self._package.builtins
        for place, code in _code_in(self.path, self._package.read(self.path)).items():
            exec(_compiled(code, place), vars(module))
