"""The files that ``grade``, ``arena`` and ``solve`` write, never at another's cost."""

import argparse
import csv
import io
import json
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pigcore import SetupError
from pigcore._support.text import one_line, unused

from . import _files
from ._terminal import complain

# Nobody can tell beforehand which code a bot will import, so none is ever replaced.
_CODE = ".py", ".ipynb"


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--overwrite", action="store_true", help="replace an earlier run's files"
    )


class Outputs:
    """The files that ``--csv``, ``--json`` and ``--feedback`` name.

    Make it before any work. It refuses a path that cannot or must not be written, and
    changes nothing on the disk. `names` are the bots that may get feedback.
    """

    def __init__(self, options: argparse.Namespace, names: Iterable[str] = ()) -> None:
        flags = vars(options)
        self._csv: str | None = flags.get("csv")
        self._json: str | None = flags.get("json")
        self._folder: str | None = flags.get("feedback")
        self._overwrite: bool = options.overwrite
        self._feedback: dict[str, str] = {}
        if self._folder is not None:
            self._check_folder(self._folder)
            self._feedback = _feedback_paths(self._folder, names)
        paths = [self._csv, self._json, *self._feedback.values()]
        self._check([path for path in paths if path is not None], _inputs(flags))

    def write_rows(
        self,
        what: str,
        seed: int | None,
        rows: list[dict[str, Any]],
        *,
        is_partial: bool = False,
        **more: object,
    ) -> None:
        """Write the CSV and the JSON. A partial run's rows go beside an older file."""
        self._write(self._csv, _as_csv(rows), is_partial)
        text = json.dumps({"seed": seed, what: rows, **more}, indent=2)
        self._write(self._json, f"{text}\n".encode(), is_partial)

    def write_json(self, text: str) -> None:
        self._write(self._json, f"{text}\n".encode())

    def write_feedback(self, name: str, text: str) -> None:
        lines = [f"{one_line(line)}\n" for line in text.split("\n")]
        self._write(self._feedback.get(name), "".join(lines).encode())

    def _write(self, path: str | None, data: bytes, is_partial: bool = False) -> None:
        if path is None:
            return
        if self._folder is not None:
            os.makedirs(self._folder, exist_ok=True)
        # Without --overwrite, a file can only be one that was made during the run.
        if _files.is_stored(path) and (is_partial or not self._overwrite):
            spare = _files.free_path(path)
            _files.write(spare, data)
            complain(f"{path!r} is left as it was: this run's results are in {spare!r}")
        else:
            _files.write(path, data)

    def _check_folder(self, folder: str) -> None:
        path = Path(folder).absolute()
        nearest = next(each for each in (path, *path.parents) if os.path.lexists(each))
        if not folder or not nearest.is_dir() or not os.access(nearest, os.W_OK):
            raise SetupError(f"cannot make the folder {folder!r}: name another")
        if nearest == path and os.listdir(path) and not self._overwrite:
            raise SetupError(
                f"{folder!r} has files in it: name another folder, "
                "or replace them by --overwrite"
            )

    def _check(self, paths: list[str], inputs: Iterable[str]) -> None:
        stored = [path for path in paths if _files.is_stored(path)]
        read = {_identity(path) for path in inputs} if stored else set()
        for path in stored:
            real = Path(path).resolve()
            is_read = any(_identity(each) in read for each in (real, *real.parents))
            if is_read or real.suffix.lower() in _CODE:
                raise SetupError(
                    f"{path!r} is code, or among the files that this run reads, "
                    "and is never replaced: name another file"
                )
            if not self._overwrite:
                raise SetupError(
                    f"{path!r} exists: name another file, or replace it by --overwrite"
                )
        folder = self._folder and Path(self._folder).resolve()
        taken = {folder}
        for path in paths:
            real = Path(path).resolve()
            if real in taken:
                raise SetupError(f"{path!r} is named twice: give each its own file")
            taken.add(real)
            if real.parent != folder or real.parent.exists():
                _files.check_writable(path)


def _inputs(flags: dict[str, Any]) -> Iterator[str]:
    """Yield every file and folder that the flags name to be read, and all within."""
    specs = [flags.get("rules"), flags.get("adapter")]
    specs += [*flags.get("bots", ()), *flags["house_rule"]]
    for spec in filter(None, specs):
        for spelling in (spec, spec.rpartition(":")[0]):  # As in FILE.py:NAME.
            path = os.path.expanduser(spelling.strip())
            within = [
                os.path.join(folder, name)
                for folder, folders, files in os.walk(path)
                for name in folders + files
            ]
            yield from filter(os.path.exists, [path, *within])


def _identity(path: str | Path) -> tuple[int, int]:
    """Return what all the spellings of a file, and all links to it, have in common."""
    status = os.stat(path)
    return status.st_dev, status.st_ino


def _feedback_paths(folder: str, names: Iterable[str]) -> dict[str, str]:
    """Return a path in the folder for each bot, which is its own on any system."""
    paths: dict[str, str] = {}
    taken: set[str] = set()
    for name in names:
        plain = re.sub(r'[\\/:*?"<>|]', "_", name)
        # A file name has at most 255 bytes.
        short = plain.encode()[:200].decode(errors="ignore")
        stem = unused(short, lambda each: each.casefold() in taken)
        taken.add(stem.casefold())
        paths[name] = os.path.join(folder, f"{stem}.txt")
    return paths


def _as_csv(rows: list[dict[str, Any]]) -> bytes:
    buffer = io.StringIO()
    writer = csv.DictWriter(buffer, list(rows[0]))
    writer.writeheader()
    writer.writerows({key: _as_cell(row[key]) for key in row} for row in rows)
    text = buffer.getvalue()
    # Without a byte order mark, Excel misreads all that is not ASCII.
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def _as_cell(value: object) -> object:
    """Keep a terminal from obeying text, and a spreadsheet from running it."""
    if not isinstance(value, str):
        return value
    text = one_line(value)
    is_formula = text.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{text}" if is_formula else text
