"""Running a user's file so that the modules beside it are its own.

Two bots may each have a `helper.py`, but `sys.modules` has room for only one `helper`.
So each file gets a private package, whose modules are the file and its helpers. They
all run with their own `__import__`, which looks in that package, also when a function
imports long after loading.

Some imports bypass that function, such as those of `pickle` and `importlib`. For them,
the file's folders are on `sys.path` while it runs. The plain name `helper` then stands
for the package's own module, since a second copy of it would have other classes.
"""

from __future__ import annotations

import builtins
import os
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from glob import iglob
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from threading import RLock
from types import CodeType, ModuleType
from typing import Any

from .._rules.errors import SetupError
from .._support.tracebacks import shown_path
from .source import Run, cells_of, read_source, require_ipython, text_of

# No thread may see a module that another has only half run.
_RUNNING_A_FILE = RLock()
# For each package: how often it was found to be out of date.
_EDITS: Counter[str] = Counter()


def run_once(package: Package) -> Run:
    """Run a package, unless one of its name has run with the same helpers."""
    with _RUNNING_A_FILE:
        earlier = _package_called(package.name)
        if earlier and not earlier.is_edited():
            return earlier.result
        if earlier:
            earlier.forget()
            _EDITS[package.name] += 1
        package.run()
        return package.result


def _package_called(name: str | None) -> Package | None:
    packages = [each for each in sys.meta_path.copy() if isinstance(each, Package)]
    return next((package for package in packages if package.name == name), None)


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
    If the file `is_alone` in its process, its folders stay on `sys.path`, and it is
    `__main__` and `sys.argv[0]` to those who look there, as if it were the script.
    Where the package named `partner` has a copy of a helper, that copy serves both.
    """

    def __init__(
        self,
        name: str,
        path: str,
        source: bytes,
        helpers_first: bool,
        levels: int,
        is_alone: bool,
        partner: str | None,
    ) -> None:
        self.name = name
        stem = os.path.basename(path).rpartition(".")[0].replace(".", "_") or "_"
        self._main = f"{name}.{stem}"
        self._path = path
        self._source = source
        self._helpers_first = helpers_first
        self._is_alone = is_alone
        self._partner = _package_called(partner)
        self._plain_names: set[str] = set()
        self.folders = [os.path.dirname(path)]
        for _ in range(levels):
            self.folders.append(os.path.dirname(self.folders[-1]))
        self.modules: dict[str, ModuleType] = {}
        """The one module of each file, which may go by both `keys` and `kit.keys`."""
        self._helpers: dict[str, bytes] = {}
        """Each file that it has imported, as it was then."""
        self._home_of = cache(self._look_for)  # A function may import at each decision.

    def run(self) -> None:
        # A notebook's export may call `display` without importing it.
        self._builtins = {"display": lambda *_, **__: None, **vars(builtins)}
        self._builtins["__import__"] = self._import
        spec = ModuleSpec(self.name, None, is_package=True)
        spec.submodule_search_locations = self.folders
        sys.modules[self.name] = module_from_spec(spec)
        self.result = Run(sys.modules[self.name], _EDITS[self.name])
        self._old_path = sys.path.copy()
        self._is_on_the_path = True
        sys.path += self.folders
        sys.meta_path.insert(0, self)
        try:
            self._import_main()
        except BaseException:
            self.forget()
            raise
        finally:
            if not self._is_alone:
                self._leave_the_path()
        self.result.module = sys.modules[self._main]
        self._home_of.cache_clear()  # The file may have added folders.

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
        if self._is_alone:
            sys.modules["__main__"] = module
            sys.argv = [self._path]
        try:
            # An import would hold a lock, for which a pool that the file starts waits.
            self.execute(module, self._path)
        except ImportError as error:
            path = os.path.join(self.folders[0], "__init__.py")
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
        if self._partner and self._partner not in sys.meta_path:
            return True  # The partner has run afresh, and now has other modules.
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
            if not self._is_on_the_path or not self._has_the_plain_name(name):
                return None
            self._plain_names.add(name)
        spec = PathFinder.find_spec(name, folders)
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path, self)
        return spec

    def _has_the_plain_name(self, name: str) -> bool:
        """Whether Python's own import would come to one of the package's modules."""
        if "." in name:
            return name.partition(".")[0] in self._plain_names
        self._take_folders()
        own = PathFinder.find_spec(name, self.folders)
        if own is None or name in sys.builtin_module_names:
            return False
        return _location_of(own) == _location_of(PathFinder.find_spec(name))

    def _import(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Any = (),
        level: int = 0,
    ) -> ModuleType:
        if 1 < level <= len(self.folders) and globals["__package__"] == self.name:
            # It reaches above the file's folder, as in `from ..dice import odds`.
            above = os.path.basename(self.folders[level - 1])
            globals = {"__package__": f"{self.name}.{above}"}
            level = 1
        # C code, such as pickle's, passes an empty list, and then reads sys.modules.
        is_usual = level or fromlist == []
        home = None if is_usual else self._home_of(name.partition(".")[0])
        if home is None:
            return builtins.__import__(name, globals, locals, fromlist, level)
        return builtins.__import__(name, {"__package__": home}, None, fromlist, 1)

    def _look_for(self, name: str) -> str | None:
        """Return the private package whose module a top-level name means, if any."""
        if not self._owns(name):
            return None
        if self._partner:
            theirs = _code_of(name, self._partner.folders)
            if theirs and theirs == _code_of(name, self.folders):
                return self._partner.name
        return self.name

    def _owns(self, name: str) -> bool:
        """Whether a top-level name means one of the package's modules."""
        own = PathFinder.find_spec(name, self.folders)
        if own is None or name == "pigcore":
            return False
        if own.origin and own.origin == _file_of(name):
            return False  # The program has imported that very file, to share it.
        # Neither a folder of data nor a random.py that imports random hides a module.
        is_beside = own.origin and _is_within(self.folders[0], own.origin)
        if self._helpers_first and is_beside and own.origin != self._path:
            return True
        if name in sys.modules:
            return False
        usual = find_spec(name)
        return usual is None or usual.origin == own.origin

    def _take_folders(self) -> None:
        """Add to the package the folders of its own that the file put on `sys.path`."""
        for folder in map(os.path.abspath, self._added_to_the_path()):
            if _is_within(self.folders[0], folder) and folder not in self.folders:
                self.folders.append(folder)

    def _added_to_the_path(self) -> list[str]:
        return [entry for entry in sys.path if entry not in self._old_path]

    def _leave_the_path(self) -> None:
        """Hide the package's folders and plain names from all other code."""
        self._is_on_the_path = False
        self._take_folders()
        sys.path[:] = self._old_path + [
            entry
            for entry in self._added_to_the_path()
            if entry not in self.folders
            and not _is_within(self.folders[0], os.path.abspath(entry))
        ]
        for name in self._plain_names:
            sys.modules.pop(name, None)


def _location_of(spec: ModuleSpec | None) -> object:
    """Return a module's file, or the folders of a package that has none."""
    return spec and (spec.origin or list(spec.submodule_search_locations or ()))


def _code_of(name: str, folders: list[str]) -> dict[str, list[str]]:
    """Return the lines of each file of the module or package of this name, if any."""
    spec = PathFinder.find_spec(name, folders)
    if spec is None:
        return {}
    files = {"": spec.origin} if spec.origin else {}
    for folder in spec.submodule_search_locations or ():
        for file in iglob("**/*.py", root_dir=folder, recursive=True):
            files[file] = os.path.join(folder, file)
    code = {}
    for place, path in files.items():
        with suppress(SetupError):  # Whoever imports such a file is told what is wrong.
            text = text_of(path, read_source(path, place))
            code[place] = [line.rstrip() for line in text.strip().splitlines()]
    return code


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
        package = self._package
        # One who runs a module by hand, and not by an import, wants that very object.
        is_imported = getattr(module.__spec__, "_initializing", False)
        if is_imported and not self.name.startswith(package.name):
            sys.modules[self.name] = import_module(f"{package.name}.{self.name}")
        elif is_imported and self.path in package.modules:
            sys.modules[self.name] = package.modules[self.path]
        else:
            package.execute(module, self.path)
            package.modules.setdefault(self.path, module)
