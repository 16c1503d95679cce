"""Saying what went wrong in a user's code, and where."""

import os
import re
from collections.abc import Iterable

from .text import one_line

PACKAGE_PREFIX = "_pigcore_file_"
"""How the name begins of the private package in which a user's file runs."""
FOLDER_PREFIX = "pigcore-class-"
"""How the name begins of the temporary folder for a class's files."""

_PIGCORE = os.path.join(os.path.dirname(os.path.dirname(__file__)), "")
_PYTHON = "<frozen ", "<attrs ", os.path.join(os.path.dirname(os.__file__), "")
# Cython's paths are relative, so its files are known by their extensions.
_INSTALLED = r"[/\\](site|dist)-packages[/\\]|\.(pyx|pxd|pxi)$"


def what_happened(error: BaseException) -> str:
    """Return an exception in one line, with its place in the user's code."""
    try:
        message = str(error)
    except Exception:  # A user's class may have a broken __str__.
        message = ""
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        message = error.msg
    # The class goes without its module, whose name depends on the executor.
    summary = f"{type(error).__name__}: {message}" if message else type(error).__name__
    summary = " ".join([summary, *map(str, getattr(error, "__notes__", ()))])
    summary = without_package(summary)
    return one_line(" ".join(summary.split())[:400]) + place_of(error)


def place_of(error: BaseException) -> str:
    """Return the `users_place` that an exception came through."""
    import traceback  # Only now, as it is slow to import.

    places = [
        (f.f_code.co_filename, line)
        for f, line in traceback.walk_tb(error.__traceback__)
    ]
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        places.append((error.filename, error.lineno))
    return users_place(places)


def without_package(text: str) -> str:
    """Return text in which users' modules have the names that they gave them."""
    return re.sub(rf"{PACKAGE_PREFIX}[0-9a-f]{{16}}\.", "", text)


def shown_path(path: str) -> str:
    """Return a path without the temporary folder, which would tell nothing."""
    return re.sub(rf".*{FOLDER_PREFIX}\w{{8}}[/\\]", "", path)


def is_installed(file: str) -> bool:
    """Whether a frame's file belongs to Python or to a library."""
    return file.startswith(_PYTHON) or re.search(_INSTALLED, file) is not None


def users_place(places: Iterable[tuple[str, int]]) -> str:
    """Return " (file, line 3)" for the user's place in a stack, or nothing.

    The outermost place comes first. The user's is the last place in a file of their
    own. If there is none, it is the last in code without a file, such as a prompt's, or
    else the first in an installed package: the bot is that package.
    """
    files: list[str] = []
    fileless: list[str] = []
    installed: list[str] = []
    for file, line in places:
        place = f" ({one_line(shown_path(file))}, line {line})"
        if file.startswith(_PIGCORE):
            continue
        if re.search(_INSTALLED, file):
            installed.append(place)
        elif not file.startswith(_PYTHON):
            # What a library generates, as for a dataclass, has no file either.
            kind = fileless if file.startswith("<") else files
            kind.append(place)
    return "".join(files[-1:] or fileless[-1:] or installed[:1])
