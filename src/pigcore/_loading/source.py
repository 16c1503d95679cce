"""The code in a user's file or notebook, and what came of running it."""

import json
import os
import re
from importlib.util import decode_source, find_spec
from types import ModuleType
from typing import NamedTuple

import attrs

from .._rules.errors import SetupError
from .._support.text import from_unicode

SUFFIXES = ".py", ".ipynb"

LARGEST_FILE = 64 * 2**20
"""The limit for a notebook, which has its pictures in it, and for a bot's data."""
_LARGEST_SCRIPT = 16 * 2**20

_CALLS_IPYTHON = r"(?m)^[ \t]*(\w+ *= *)?get_ipython\(\)\."
_IPYTHON_COMMAND = r"[ \t]*(\w+ *= *)?[%!]+[a-z]"
_START_OF_A_CELL = r"(?m)^(?=# ?(?:In ?\[|%%))"


class Missed(NamedTuple):
    """A definition that a notebook's cell did not get to."""

    error: BaseException
    is_function: bool
    """Whether it is a `def` or a `class`, and no assignment."""


@attrs.define
class Run:
    """What came of running a file."""

    module: ModuleType
    edition: int = 0
    """It rises when a helper of the file is edited."""
    notes: list[str] = attrs.Factory(list)
    missed: dict[str, Missed] = attrs.Factory(dict)


def check_size(shown: str, size: int) -> None:
    most = LARGEST_FILE if _is_ipynb(shown) else _LARGEST_SCRIPT
    if size > most:
        raise SetupError(
            f"{shown!r} is larger than {most >> 20} MiB: clear a notebook's output, "
            "or move data to a file of its own"
        )


def read_source(path: str, shown: str) -> bytes:
    """Return a file's content. A notebook's comes without its text and its output."""
    try:
        check_size(shown, os.path.getsize(path))
        with open(path, "rb") as file:
            source = file.read()
    except SetupError:
        raise
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise SetupError(f"cannot read {shown!r} ({reason}): check the path") from None
    if not _is_ipynb(path):
        return source
    try:
        cells = [{"cell_type": "code", "source": code} for code in _code_cells(source)]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise SetupError(
            f"{shown!r} is no notebook in Jupyter's format, in UTF-8: save it again"
        ) from None
    return json.dumps({"cells": cells}).encode()


def text_of(path: str, source: bytes) -> str:
    """Return all the code of a file or a notebook."""
    if _is_ipynb(path):
        return "\n".join(_code_cells(source))
    try:
        if b"\0" in source[:4]:  # It is UTF-16 or UTF-32, which Python does not read.
            source = from_unicode(source).encode()
        return decode_source(source)
    except (UnicodeDecodeError, SyntaxError):
        name = os.path.basename(path)
        raise SetupError(f"{name!r} is not Unicode text: save it as UTF-8") from None


def cells_of(path: str, source: bytes) -> list[str] | None:
    """Return the cells of a notebook or of its export, or None for plain Python."""
    if _is_ipynb(path):
        return _code_cells(source)
    text = text_of(path, source)
    if re.search(_CALLS_IPYTHON, text) or _has_a_command(text):
        return re.split(_START_OF_A_CELL, text)
    return None


def require_ipython(shown: str) -> None:
    if find_spec("IPython") is None:
        raise SetupError(
            f"{shown!r} is a notebook, or was exported from one, and so needs IPython: "
            'run pip install ".[notebooks]" in the checkout of pigcore'
        )


def _has_a_command(text: str) -> bool:
    """Whether Python stops at a line such as `!pip install`, as Colab exports it."""
    if re.search(f"(?m)^{_IPYTHON_COMMAND}", text):
        try:
            compile(text, "", "exec", dont_inherit=True)
        except SyntaxError as error:
            return bool(re.match(_IPYTHON_COMMAND, error.text or ""))
    return False


def _is_ipynb(path: str) -> bool:
    return path.lower().endswith(".ipynb")


def _code_cells(source: bytes) -> list[str]:
    """Return each cell's code. A cell of text has none, but keeps its number."""
    is_code = {"code": True, "markdown": False, "raw": False}
    return [
        "".join(cell["source"]) if is_code[cell["cell_type"]] else ""
        for cell in json.loads(source)["cells"]
    ]
