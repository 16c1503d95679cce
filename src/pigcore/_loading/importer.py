"""Running a user's file so that the modules beside it are its own.

Two bots may each have a `helper.py`, but `sys.modules` has room for only one `helper`. So each file
gets a private package, whose modules are the file and its helpers. They all run with their own
`__import__`, which looks in that package, also when a function imports long after loading.
"""

from __future__ import annotations

import builtins
import hashlib
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from threading import RLock
from types import CodeType, ModuleType
from typing import Any

from .text import wide_encoding

_PREFIX = "_pigcore_file_"

# A worker may unpickle in several threads, and none must see a module that is half run.
_RUNNING_A_FILE = RLock()


def run_file(path: str, source: bytes, *, helpers_first: bool) -> ModuleType:
    """Run a file once for each version of its source, under a name that every process agrees on.

    With `helpers_first`, a module beside the file hides an installed one, as it does for a script.
    """
    digest = hashlib.sha256(b"%b\0%d%b" % (os.fsencode(path), helpers_first, source))
    name = _PREFIX + digest.hexdigest()[:16]
    with _RUNNING_A_FILE:
        if name not in sys.modules:
            package = _Package(name, path, source, helpers_first)
            sys.modules[name] = module_from_spec(package.spec)
            sys.meta_path.insert(0, package)
            try:
                with _on_the_path(package.folders):
                    import_module(package.main)
                package.owns.cache_clear()  # The file may have added folders.
            except BaseException:
                forget_files(name)
                raise
        return sys.modules[f"{name}.{_stem(path)}"]


def forget_files(prefix: str = _PREFIX) -> None:
    """Have files and their helpers run afresh when they are next loaded."""
    for name in sys.modules.copy():
        if name.startswith(prefix):
            del sys.modules[name]
    for finder in sys.meta_path.copy():
        if isinstance(finder, _Package) and finder.spec.name.startswith(prefix):
            sys.meta_path.remove(finder)


def without_package_names(text: str) -> str:
    """Return a message with users' modules named as users know them."""
    return re.sub(rf"{_PREFIX}[0-9a-f]{{16}}\.", "", text)


def decoded(source: bytes) -> str | bytes:
    """Return source in a form that `compile` takes, which UTF-16 and UTF-32 are not."""
    return source.decode(encoding) if (encoding := wide_encoding(source)) else source


def _stem(path: str) -> str:
    return os.path.basename(path)[: -len(".py")].replace(".", "_") or "_"


class _Package:
    """The private package of one file: the finder of its modules, and their `__import__`."""

    def __init__(self, name: str, path: str, source: bytes, helpers_first: bool) -> None:
        self._path, self._source, self._helpers_first = path, source, helpers_first
        self.folders = [os.path.dirname(path)]
        self.spec = ModuleSpec(name, None, is_package=True)
        self.spec.submodule_search_locations = self.folders
        self.main = f"{name}.{_stem(path)}"
        self._builtins = {**vars(builtins), "__import__": self._import}
        self.owns = cache(self._look_for)  # A function may import at every decision.

    def find_spec(
        self, name: str, folders: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        if name == self.main:
            loader = _Loader(name, self._path, self._builtins, self._source)
            return spec_from_file_location(name, self._path, loader=loader)
        if not name.startswith(self.spec.name):
            return None
        spec = PathFinder.find_spec(name, folders)
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path, self._builtins)
        return spec

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        # C code, such as pickle's, passes an empty list, and then reads the name from sys.modules.
        if level or fromlist == [] or not self.owns(name.partition(".")[0]):
            return builtins.__import__(name, globals, locals, fromlist, level)
        return builtins.__import__(name, {"__package__": self.spec.name}, None, fromlist, 1)

    def _look_for(self, name: str) -> bool:
        """Whether a top-level name means one of the package's modules."""
        own = PathFinder.find_spec(name, self.folders)
        if own is None or name == "pigcore":
            return False
        if own.origin and own.origin == getattr(sys.modules.get(name), "__file__", None):
            return False  # The program has imported that very file itself, and means to share it.
        # Neither a folder of data nor a random.py that imports random hides an installed module.
        if self._helpers_first and own.origin not in (None, self._path):
            return True
        if name in sys.modules:
            return False
        return (usual := find_spec(name)) is None or usual.origin == own.origin


class _Loader(SourceFileLoader):
    """Runs a module with its package's `__import__`, and leaves no bytecode in users' folders."""

    def __init__(
        self, name: str, path: str, own_builtins: dict[str, Any], source: bytes | None = None
    ) -> None:
        super().__init__(name, path)
        self._builtins, self._source = own_builtins, source

    def get_code(self, fullname: str) -> CodeType:
        source = self.get_data(self.path) if self._source is None else self._source
        return compile(decoded(source), self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self._builtins
        super().exec_module(module)


@contextmanager
def _on_the_path(folders: list[str]) -> Iterator[None]:
    """Serve the imports that bypass a file's `__import__`, and hide their modules from other files.

    Such are `importlib.import_module`, and imports from a subfolder that the file has put on
    `sys.path`. That subfolder moves to `folders`.
    """
    home, old_path, old_modules = folders[0], sys.path.copy(), set(sys.modules)
    sys.path.append(home)
    try:
        yield
    finally:
        added = [entry for entry in sys.path if entry not in old_path]
        inside = [entry for entry in added if Path(os.path.abspath(entry)).is_relative_to(home)]
        sys.path[:] = [*old_path, *(entry for entry in added if entry not in inside)]
        folders += [folder for entry in inside if (folder := os.path.abspath(entry)) != home]
        new_modules = sys.modules.keys() - old_modules
        own = {name for name in new_modules if "." not in name and _lies_in(folders, name)}
        for name in new_modules:
            if name.partition(".")[0] in own:
                del sys.modules[name]


def _lies_in(folders: list[str], name: str) -> bool:
    """Whether an imported top-level module is the one that these folders have."""
    spec = PathFinder.find_spec(name, folders)
    return spec is not None and spec.origin == getattr(sys.modules[name], "__file__", None)
