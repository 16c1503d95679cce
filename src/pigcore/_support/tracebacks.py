"""Saying what went wrong in a user's code, and where."""

from __future__ import annotations

import os
import sysconfig
import traceback
from collections.abc import Iterable
from functools import cache

from .user_files import without_package_names


def what_happened(error: BaseException) -> str:
    """Return an exception in one line, with the place in the user's code that raised it."""
    places = [(f.f_code.co_filename, line) for f, line in traceback.walk_tb(error.__traceback__)]
    try:
        message = str(error)
    except Exception:  # A user's class may have a broken __str__.
        message = ""
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        message, places = error.msg, [*places, (error.filename, error.lineno)]
    # The class goes without its module, whose name differs from one executor to another.
    summary = f"{type(error).__name__}: {message}" if message else type(error).__name__
    summary = " ".join([summary, *map(str, getattr(error, "__notes__", ()))])
    return _printable(" ".join(without_package_names(summary).split())[:400]) + users_place(places)


def users_place(places: Iterable[tuple[str, int]]) -> str:
    """Return " (file, line 3)" for the last of these places that is in no library, or nothing."""
    own = [
        f" ({_printable(file)}, line {line})"
        for file, line in places
        if not file.startswith(_libraries())
    ]
    return "".join(own[-1:])


@cache
def _libraries() -> tuple[str, ...]:
    """Return how the names of files in Python, pigcore and installed packages begin."""
    folders = [sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib")]
    folders.append(os.path.dirname(os.path.dirname(__file__)))
    return "<frozen ", "<attrs ", *(os.path.join(folder, "") for folder in folders)


def _printable(text: str) -> str:
    """Return text with all that a terminal would obey, rather than show, spelled out."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
