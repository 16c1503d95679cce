"""Running a user's file so that the modules beside it are its own.

Two bots may each have a `helper.py`, but `sys.modules` has room for only one `helper`.
So each file gets a private package, whose modules are the file and its helpers. They
all run with their own `__import__`, which looks in that package, also when a function
imports long after loading.
"""

from __future__ import annotations

import builtins
import os
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from threading import RLock
from types import CodeType, ModuleType
from typing import Any

from .._support.tracebacks import shown_path
from .source import Run, cells_of, require_ipython, text_of

# No thread may see a module that another has only half run.
_RUNNING_A_FILE = RLock()
# For each package: how often it was found to be out of date.
_EDITS: Counter[str] = Counter()


def run_once(package: Package) -> Run:
    """Run a package, unless one of its name has run with the same helpers."""
    with _RUNNING_A_FILE:
        for earlier in sys.meta_path.copy():
            if isinstance(earlier, Package) and earlier.name == package.name:
                if not earlier.is_edited():
                    return earlier.result
                earlier.forget()
                _EDITS[package.name] += 1
        package.run()
        return package.result


def compiled(path: str, source: bytes) -> CodeType | list[str]:
    """Return a file's code, or the cells of a notebook, which compile as they run."""
    cells = cells_of(path, source)
    if cells is None:
        return compile(text_of(path, source), path, "exec", dont_inherit=True)
    return cells


class Package:
    """The private package of one file: the finder of its modules, and their importer.

    With `helpers_first`, a module beside the file hides an installed one. What is found
    nowhere else is looked for in so many `levels` of folders above the file's own.
    """

    def __init__(
        self, name: str, path: str, source: bytes, helpers_first: bool, levels: int
    ) -> None:
        self.name = name
        stem = os.path.basename(path).rpartition(".")[0].replace(".", "_") or "_"
        self._main = f"{name}.{stem}"
        self._path = path
        self._source = source
        self._helpers_first = helpers_first
        self._folders = [os.path.dirname(path)]
        for _ in range(levels):
            self._folders.append(os.path.dirname(self._folders[-1]))
        self._helpers: dict[str, bytes] = {}
        """Each file that it has imported, as it was then."""
        self._owns = cache(self._look_for)  # A function may import at every decision.

    def run(self) -> None:
        # A notebook's export may call `display` without importing it.
        self._builtins = {"display": lambda *_, **__: None, **vars(builtins)}
        self._builtins["__import__"] = self._import
        spec = ModuleSpec(self.name, None, is_package=True)
        spec.submodule_search_locations = self._folders
        sys.modules[self.name] = module_from_spec(spec)
        self.result = Run(sys.modules[self.name], _EDITS[self.name])
        sys.meta_path.insert(0, self)
        try:
            with self._on_the_path():
                self._import_main()
        except BaseException:
            self.forget()
            raise
        self.result.module = sys.modules[self._main]
        self._owns.cache_clear()  # The file may have added folders.

    def forget(self) -> None:
        """Have the file and its helpers run afresh when they are next loaded."""
        sys.meta_path.remove(self)
        for module in sys.modules.copy():
            if module.startswith(self.name):
                del sys.modules[module]

    def _import_main(self) -> None:
        """Run the file, and the `__init__.py` beside it if it wants a name from it."""
        spec = self.find_spec(self._main, None)
        assert spec
        module = sys.modules[self._main] = module_from_spec(spec)
        try:
            # An import would hold a lock, for which a pool that the file starts waits.
            self.execute(module, self._path)
        except ImportError as error:
            path = os.path.join(self._folders[0], "__init__.py")
            if error.name != self.name or not os.path.isfile(path):
                raise
            del sys.modules[self._main]
            sys.modules[self.name].__file__ = path
            self.execute(sys.modules[self.name], path)
            import_module(self._main)

    def execute(self, module: ModuleType, path: str) -> None:
        """Run one of the package's files in its module."""
        vars(module)["__builtins__"] = self._builtins
        code = compiled(path, self._read(path))
        if isinstance(code, CodeType):
            exec(code, vars(module))
            return
        require_ipython(shown_path(path))
        from .notebooks import run_cells

        if path == self._path:
            module.__name__ = "__main__"
        run_cells(module, code, path, self.result)

    def _read(self, path: str) -> bytes:
        if path == self._path:
            return self._source
        with open(path, "rb") as file:
            self._helpers[path] = file.read()
        return self._helpers[path]

    def is_edited(self) -> bool:
        """Whether a helper has changed since it ran. One that is gone still serves."""
        for path, source in self._helpers.copy().items():
            with suppress(OSError), open(path, "rb") as file:
                if file.read() != source:
                    return True
        return False

    def find_spec(
        self, name: str, folders: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        if name == self._main:
            loader = _Loader(name, self._path, self)
            return spec_from_file_location(name, self._path, loader=loader)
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
            # It reaches above the file's folder, as in `from ..dice import odds`.
            above = os.path.basename(self._folders[level - 1])
            globals = {"__package__": f"{self.name}.{above}"}
            level = 1
        # C code, such as pickle's, passes an empty list, and then reads sys.modules.
        if level or fromlist == [] or not self._owns(name.partition(".")[0]):
            return builtins.__import__(name, globals, locals, fromlist, level)
        return builtins.__import__(name, {"__package__": self.name}, None, fromlist, 1)

    def _look_for(self, name: str) -> bool:
        """Whether a top-level name means one of the package's modules."""
        own = PathFinder.find_spec(name, self._folders)
        if own is None or name == "pigcore":
            return False
        if own.origin and own.origin == _file_of(name):
            return False  # The program has imported that very file, to share it.
        # Neither a folder of data nor a random.py that imports random hides a module.
        is_beside = own.origin and _is_within(self._folders[0], own.origin)
        if self._helpers_first and is_beside and own.origin != self._path:
            return True
        if name in sys.modules:
            return False
        usual = find_spec(name)
        return usual is None or usual.origin == own.origin

    @contextmanager
    def _on_the_path(self) -> Iterator[None]:
        """Serve the imports that bypass `_import`, and hide them from other files.

        Such are `importlib.import_module`, and imports from a subfolder that the file
        has put on `sys.path`.
        """
        old_path = sys.path.copy()
        old_modules = set(sys.modules)
        old_setting = sys.dont_write_bytecode
        sys.path.append(self._folders[0])
        # Bytecode would hide an edit that was made within the same second.
        sys.dont_write_bytecode = True
        try:
            yield
        finally:
            sys.dont_write_bytecode = old_setting
            self._take_folders(old_path)
            self._take_modules(sys.modules.keys() - old_modules)

    def _take_folders(self, old_path: list[str]) -> None:
        """Move the file's own folders from `sys.path` to the package."""
        added = [entry for entry in sys.path if entry not in old_path]
        sys.path[:] = old_path
        for entry in added:
            folder = os.path.abspath(entry)
            if not _is_within(self._folders[0], folder):
                sys.path.append(entry)
            elif folder != self._folders[0]:
                self._folders.append(folder)

    def _take_modules(self, names: set[str]) -> None:
        """Remove from `sys.modules` those that come from the package's folders."""
        own = set()
        for top in {name for name in names if "." not in name}:
            spec = PathFinder.find_spec(top, self._folders)
            if spec and spec.origin == _file_of(top):
                own.add(top)
        for name in names:
            if name.partition(".")[0] in own:
                with suppress(OSError):  # A folder has no file.
                    self._read(_file_of(name) or "")
                del sys.modules[name]


def _file_of(module: str) -> str | None:
    return getattr(sys.modules.get(module), "__file__", None)


def _is_within(folder: str, path: str) -> bool:
    folder, path = (os.path.normcase(os.path.join(each, "")) for each in (folder, path))
    return path.startswith(folder)


class _Loader(SourceFileLoader):
    """Has a package run its modules, and so leaves no bytecode in users' folders."""

    def __init__(self, name: str, path: str, package: Package) -> None:
        super().__init__(name, path)
        self._package = package

    def exec_module(self, module: ModuleType) -> None:
        self._package.execute(module, self.path)
