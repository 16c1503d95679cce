"""The files of a class, in its folders and zips, without the litter."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
import weakref
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

import attrs

from .._loading.source import LARGEST_FILE, SUFFIXES
from .._rules.errors import SetupError
from .._support.tracebacks import FOLDER_PREFIX

_MOST_LEVELS = 10
_LITTER = re.compile(
    r"__MACOSX|__pycache__|site-packages|node_modules|Thumbs\.db|desktop\.ini"
    r"|\.(_.*|DS_Store|git|hg|svn|idea|vs|vscode|venv|tox|ipynb_checkpoints|.*_cache)"
)
# A folder with one of these is a virtual environment, and its usual parts are litter.
_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}
_ENVIRONMENT_PARTS = {"bin", "scripts", "lib", "lib64", "include", "share", "etc"}
_UTF_8_FLAG = 0x800


class Entry(NamedTuple):
    """A file or a folder of a class."""

    shown: str
    """Its path in the class, as the teacher finds it there."""
    path: str
    size: int | None
    """None for a folder."""

    @property
    def name(self) -> str:
        return self.shown.rpartition("/")[2]

    @property
    def is_folder(self) -> bool:
        return self.size is None

    @property
    def is_hidden(self) -> bool:
        """What is hidden may be a bot's data, but is never a student or a bot."""
        return "/." in f"/{self.shown}"

    @property
    def is_code(self) -> bool:
        return self._ends_with(*SUFFIXES)

    @property
    def is_zip(self) -> bool:
        return self._ends_with(".zip")

    @property
    def is_document(self) -> bool:
        return not (self.is_folder or self.is_code or self.is_zip)

    def _ends_with(self, *suffixes: str) -> bool:
        fits = self.path.lower().endswith(suffixes)
        return fits and not self.is_folder and not self.is_hidden


@attrs.define
class Allowance:
    """How much has been unpacked of a class's zip, or of one student's zips."""

    most_files: int
    most_mib: int
    files: int = 0
    size: int = 0

    def spend(self, sizes: list[int]) -> None:
        self.files += len(sizes)
        self.size += sum(sizes)
        if self.files > self.most_files or self.size > self.most_mib * 2**20:
            raise ValueError(
                f"the limit is {self.most_files:,} files and {self.most_mib:,} MiB"
            )


class Store:
    """Reads one class. What it has unpacked or copied is deleted with it."""

    def __init__(self, given: str) -> None:
        self.given = given
        """The class's path, as the teacher wrote it."""
        self.skipped: list[tuple[str, str]] = []
        """Each path that was passed over, with the reason."""
        self.garbled: set[str] = set()
        """The zips that have names in no known encoding."""
        self._root: str | None = None
        self._sizes: dict[str, int] = {}
        """Each unpacked file's size in its zip. One that is too large is left empty."""

    def __reduce__(self) -> tuple[object, ...]:
        return object, ()  # A worker has no say in how long the files stay.

    def new_folder(self) -> str:
        if self._root is None:
            self._root = tempfile.mkdtemp(prefix=FOLDER_PREFIX)
            weakref.finalize(self, shutil.rmtree, self._root, ignore_errors=True)
        return tempfile.mkdtemp(prefix=FOLDER_PREFIX, dir=self._root)

    def entries(self, folder: Entry, *, with_hidden: bool = False) -> list[Entry]:
        """Return what is in a folder, in alphabetical order."""
        with _reporting(f"cannot read the folder {folder.shown or self.given!r}"):
            found = list(os.scandir(folder.path))
        is_environment = any(each.name in _ENVIRONMENT_MARKS for each in found)
        entries = []
        for each in found:
            is_wanted = with_hidden or not each.name.startswith(".")
            if is_wanted and not _is_litter(each.name, is_environment):
                shown = f"{folder.shown}/{each.name}".lstrip("/")
                entries.append(Entry(shown, each.path, self._size(each)))
        return sorted(entries, key=lambda entry: (entry.shown.casefold(), entry.shown))

    def _size(self, entry: os.DirEntry[str]) -> int | None:
        with suppress(OSError):  # A link may lead nowhere.
            if entry.is_dir():
                return None
            return self._sizes.get(entry.path) or entry.stat().st_size
        return 0

    def files(self, entry: Entry, allowance: Allowance | None) -> Iterator[Entry]:
        """Yield a file, or all in a folder.

        With an allowance, that includes what is hidden, what is in zips, and each empty
        folder, as a bot may count on one to write in.
        """
        if entry.shown.count("/") >= _MOST_LEVELS:
            self.skipped.append((entry.shown, f"more than {_MOST_LEVELS} levels down"))
            return
        if allowance and entry.is_zip:
            entry = self.unpacked(entry, allowance)
        if not entry.is_folder:
            yield entry
            return
        within = self.entries(entry, with_hidden=allowance is not None)
        if allowance and not within:
            yield entry
        for inner in within:
            yield from self.files(inner, allowance)

    def unpacked(self, entry: Entry, allowance: Allowance) -> Entry:
        """Return a new folder with a zip's files. A zip with no code stays as it is."""
        with (
            _reporting(f"cannot unpack {entry.shown or self.given!r}"),
            zipfile.ZipFile(entry.path) as archive,
        ):
            members = _without_litter(archive.infolist())
            names = [member.filename.lower() for member in members]
            if not any(name.endswith((*SUFFIXES, ".zip")) for name in names):
                return entry
            if "\N{REPLACEMENT CHARACTER}" in "".join(names):
                self.garbled.add(entry.shown)
            sizes = [member.file_size for member in members]
            for member, name in zip(members, names, strict=True):
                if member.file_size > LARGEST_FILE and not name.endswith(".zip"):
                    member.file_size = member.compress_size = member.CRC = 0
            allowance.spend([member.file_size for member in members])
            folder = os.path.join(self.new_folder(), *entry.shown.split("/"))
            # By inode, as each file system has its own idea of which names are alike.
            written: dict[int, str] = {}
            for member, size in zip(members, sizes, strict=True):
                path = archive.extract(member, folder)  # It is never outside it.
                self._sizes[path] = size
                inode = os.stat(path).st_ino
                shown = f"{entry.shown}/{member.filename}".lstrip("/")
                if inode in written and not member.is_dir():
                    reason = f"{shown}, later in the zip, replaces it"
                    self.skipped.append((written[inode], reason))
                written[inode] = shown
        return Entry(entry.shown, os.path.normpath(folder), None)


def _without_litter(members: list[zipfile.ZipInfo]) -> list[zipfile.ZipInfo]:
    """Return a zip's members under plain paths. Of litter, only its folder stays."""
    paths = [_parts(member) for member in members]
    environments = {
        parts[:depth]
        for parts in paths
        for depth, part in enumerate(parts)
        if part in _ENVIRONMENT_MARKS
    }
    files = []
    folders = set()
    for member, parts in zip(members, paths, strict=True):
        for depth, part in enumerate(parts):
            if not part or _is_litter(part, parts[:depth] in environments):
                folders.add("/".join(parts[:depth]))
                break
        else:
            member.filename = "/".join(parts)
            files.append(member)
    return [zipfile.ZipInfo(f"{folder}/") for folder in folders if folder] + files


def _parts(member: zipfile.ZipInfo) -> tuple[str, ...]:
    name = member.filename
    if not member.flag_bits & _UTF_8_FLAG:  # Macs write UTF-8 without saying so.
        with suppress(UnicodeEncodeError):
            name = name.encode("cp437").decode(errors="replace")
    # PowerShell writes backslashes. A folder's last part is empty.
    *folders, last = re.split(r"[/\\]", name)
    return *(folder for folder in folders if folder.strip(".")), last


def _is_litter(name: str, is_in_an_environment: bool) -> bool:
    is_part = is_in_an_environment and name.lower() in _ENVIRONMENT_PARTS
    return is_part or name in _ENVIRONMENT_MARKS or bool(_LITTER.fullmatch(name))


def common_start(names: list[str], separator: str) -> str:
    """Return what all the names begin with, up to the last separator in that."""
    common, last = min(names, default=""), max(names, default="")
    while not last.startswith(common):
        common = common[:-1]
    return common[: common.rfind(separator) + 1]


def listed(names: list[str], most: int = 10) -> str:
    more = ", ..." if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + more


@contextmanager
def _reporting(failure: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Each kind of damage to a zip has a class of its own.
        reason = getattr(error, "strerror", None) or error
        raise SetupError(f"{failure} ({reason}): check it") from None
