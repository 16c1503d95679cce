"""Running a notebook's cells through IPython, without its shell commands.

Import this only for a notebook: IPython is optional, and slow to import.
"""

# IPython declares few types, and is meant to be changed by assignment.
# mypy: disable-error-code="assignment, method-assign, no-untyped-call, override"

import atexit
import re
import symtable
import sys
import tempfile
import traceback
from contextlib import suppress
from types import ModuleType
from typing import Any

from IPython.core.builtin_trap import BuiltinTrap
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

from .._support.tracebacks import what_happened
from .source import Missed, Run

# The magics that can define something and start no program. All others are left out.
_MAGICS = {"time", "capture", "writefile", "file", "run", "pwd", "env"}
_DEFINITION = r"[ \t]*(?:%time +)?(?:(?:def|class) +(\w+)|(\w+) *(?::.*)?=[^=])"
_MOST_FAILURES_NOTED = 3


def run_cells(module: ModuleType, cells: list[str], path: str, run: Run) -> None:
    """Run the cells in a module, and add to the run's notes and what it missed."""
    shell = _Shell(module)
    old_main = sys.modules["__main__"]
    old_shell = InteractiveShell._instance  # noqa: SLF001
    # This is where pickle, and `IPython.get_ipython`, look for them.
    sys.modules["__main__"] = module
    InteractiveShell._instance = shell  # noqa: SLF001
    try:
        for number, cell in enumerate(cells, 1):
            shell.place = f"{path}, cell {number}"
            shell.run_cell(cell)
    finally:
        sys.modules["__main__"] = old_main
        InteractiveShell._instance = old_shell  # noqa: SLF001
    failures = shell.failures[:_MOST_FAILURES_NOTED]
    run.notes += [f"A cell failed: {what_happened(error)}." for error in failures]
    if len(shell.failures) > len(failures):
        run.notes.append(f"{len(shell.failures)} cells failed in all.")
    if shell.left_out:
        run.notes.append(f"These were not run: {', '.join(sorted(shell.left_out))}.")
    run.missed |= shell.missed


class _Shell(InteractiveShell):
    """An IPython that starts no program, shows no error and leaves nothing behind."""

    def __init__(self, module: ModuleType) -> None:
        self.place = ""
        """What a traceback calls the cell that is running."""
        self.failures: list[BaseException] = []
        self.missed: dict[str, Missed] = {}
        self.left_out: set[str] = set()
        self._error: BaseException | None = None
        config = Config(
            HistoryManager={"enabled": False, "hist_file": ":memory:"},
            InteractiveShell={"ast_node_interactivity": "none"},
        )
        own = vars(module).copy()
        with tempfile.TemporaryDirectory() as folder:
            super().__init__(folder, user_module=module, config=config)
        self.left_out.clear()  # IPython runs a magic as it starts.
        atexit.unregister(self.atexit_operations)
        self.compile.get_code_name = lambda *_: self.place
        # What IPython adds, such as `exit`, must not pass for the author's own.
        vars(module).clear()
        vars(module).update(own)
        own["__builtins__"]["get_ipython"] = self.get_ipython

    def _do_nothing(self, *arguments: object, **options: object) -> None:
        pass

    init_virtualenv = init_sys_modules = init_prompts = enable_gui = _do_nothing

    def showtraceback(self, *arguments: object, **options: object) -> None:
        """Keep the error. Some magics, such as `%run`, only show theirs."""
        self._error = sys.exc_info()[1]

    showsyntaxerror = showindentationerror = showtraceback

    def init_builtins(self) -> None:
        self.builtin_trap = BuiltinTrap(shell=self)

    def run_cell(self, cell: str, *arguments: Any, **options: Any) -> Any:
        """Run a cell, or the part of one under `%%capture`, and note what it missed."""
        before = self.user_ns.copy()
        missed_before = set(self.missed)
        result = super().run_cell(cell, *arguments, **options)
        error = result.error_before_exec or result.error_in_exec or self._error
        self._error = None
        if isinstance(error, KeyboardInterrupt):
            raise error
        defined = {
            name
            for name, value in self.user_ns.items()
            if name not in before or before[name] is not value
        }
        for name in defined & missed_before:
            self.missed.pop(name, None)
        if error is not None:
            self.failures.append(error)
            failing_line = self._line_of(error)
            for name, (line, is_function) in _definitions(cell).items():
                if name not in defined or line > failing_line:
                    self.missed[name] = Missed(error, is_function)
        return result

    def _line_of(self, error: BaseException) -> int:
        """Return the line of the running cell at which it failed, or 0."""
        frames = traceback.walk_tb(error.__traceback__)
        lines = [line for at, line in frames if at.f_code.co_filename == self.place]
        return lines[0] if lines else 0

    def run_line_magic(self, name: str, line: str, _stack_depth: int = 1) -> Any:
        if name in _MAGICS:
            return super().run_line_magic(name, line, _stack_depth + 1)
        self.left_out.add(f"%{name}")
        return None

    def run_cell_magic(self, name: str, line: str, cell: str) -> Any:
        if name in _MAGICS:
            return super().run_cell_magic(name, line, cell)
        self.left_out.add(f"%%{name}")
        return None

    def magic(self, line: str) -> Any:
        """Run a magic as the exports of old notebooks call it."""
        name, _, rest = line.partition(" ")
        return self.run_line_magic(name, rest, 2)

    def getoutput(self, command: str, *arguments: object, **options: object) -> SList:
        self.left_out.add("shell commands")
        return SList()

    system = system_piped = system_raw = getoutput


def _definitions(cell: str) -> dict[str, tuple[int, bool]]:
    """Return each global that a cell defines: its last line, and if it is by `def`."""
    found = {}
    for number, line in enumerate(cell.lstrip().splitlines(), 1):
        definition = re.match(_DEFINITION, line)
        if definition:
            found[definition[1] or definition[2]] = number, bool(definition[1])
    # Where Python can read the cell, it knows which of them are local.
    with suppress(SyntaxError, ValueError):
        symbols = symtable.symtable(cell, "", "exec").get_symbols()
        names = {symbol.get_name() for symbol in symbols if symbol.is_assigned()}
        return {name: found[name] for name in found if name in names}
    return found
