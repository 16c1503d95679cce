"""Finding each student's bot in a folder or a zip, without running any."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
import unicodedata
import weakref
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

import attrs

from .._game.listeners import check_callback
from .._game.protocols import Policy
from .._loading.adapters import AdapterSpec
from .._loading.importer import SUFFIXES, text_of
from .._loading.labels import Label, Scratch
from .._loading.load import Adaptation, LoadedPolicy
from .._loading.origin import USUAL_NAME, Origin, is_name
from .._rules.enums import Action
from .._rules.errors import SetupError
from .._support.text import show, unused
from .._support.tracebacks import FOLDER_PREFIX

_MOST_CHARACTERS = 90  # A name has at most 100, and may need a number.
_MOST_LEVELS = 10
_MOST_ENTRIES, _MOST_BYTES = 100_000, 2**30

_LITTER = r"\.|__MACOSX|__pycache__|site-packages$|Thumbs\.db$|desktop\.ini$"
_IMPORT = r"(?m)^[ \t]*(?:from|import) [^(\n]*(?:\([^)]*)?"
_TESTS = r"(?i)tests?(_.*)?|.*_tests?"
# As in "Ana Lake_41_assignsubmission_file_bot.py", or in a folder's name, which ends at "file".
_MOODLE = r"(?P<name>.+?)(_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<own>.*)(?P<upload>)(?P<late>)"
# As in "moorbo_LATE_42_911_bot.py", "anon_x7Kq2_911_bot.py" and "moorbo_42_text.html".
_CANVAS = (
    r"((?P<name>[^A-Z .]+?)_|(?=(LATE_)?anon_))(?P<late>LATE_)?(?P<id>anon_[^_]+|[1-9]\d*)_"
    r"((?P<upload>[1-9]\d\d+)_|(?=(text|link)\.html$))(?P<own>.+)"
)
_CANVAS_COPY = (
    r"-(\d+|[0-9a-f-]{36})(?=\.\w+$)"  # The second upload of bot.py is bot-1.py.
)


def submissions(
    folder: str | os.PathLike[str],
    *,
    name: str | None = None,
    arguments: Iterable[str] = (),
    true_means: Action | Literal["roll", "hold"] | None = None,
    file: str | None = None,
    adapter: AdapterSpec | None = None,
    on_skip: Callable[[str, str], object] | None = None,
) -> dict[str, Policy]:
    """Return a policy for each student in a folder or a zip, by name, in alphabetical order.

    A student is a ``.py`` file, a notebook, a folder or a zip, or a name in a download from Canvas
    or Moodle. None is run until it plays, so a broken one is found out by :func:`grade` or
    :func:`tournament`, and blamed there. What had to be unpacked stays in a temporary folder for
    as long as this process has one of the policies.

    :param folder: The folder or the zip. One ``.py`` file or notebook gives just that submission.
    :param name: What each calls its policy. Without it, :func:`~pigcore.load_policy` chooses.
    :param arguments: What each function takes, as for :func:`~pigcore.adapt`.
    :param true_means: The action for a true answer, likewise.
    :param file: Which of a student's files has the policy, by the end of its path: ``"src/a.py"``.
    :param on_skip: Gets the path in the class and the reason, for each file that is passed over.
    """
    adaptation = Adaptation.checked(arguments, true_means, adapter)
    if name is not None and not (isinstance(name, str) and is_name(name)):
        raise SetupError(
            f"name must be a name in Python, such as 'choice', not {show(name)}"
        )
    if not isinstance(folder, str | os.PathLike):
        raise SetupError(f"folder must be a path, not {show(folder)}")
    if file is not None and not (
        isinstance(file, str) and file.lower().endswith(SUFFIXES)
    ):
        raise SetupError(f"file must name a .py file or a notebook, not {show(file)}")
    check_callback("on_skip", on_skip, "(path, reason)")
    path, given = Path(os.path.abspath(os.path.expanduser(folder))), os.fspath(folder)
    finder = _Finder(name, file)
    if _is_code(path):
        # Its author may give it from the top of their repository, as src/pigbot/bot.py.
        levels = path.parents.index(Path.cwd()) if Path.cwd() in path.parents else 0
        origins = [
            (
                path.stem,
                (
                    attrs.evolve(Origin.of_file(given, name), levels=levels),
                    Label(given),
                ),
            )
        ]
    else:
        origins = [*finder.students(finder.entries_of_class(path, given))]
    for skipped in sorted(finder.skipped):
        if on_skip:
            on_skip(*skipped)
    found: dict[str, Policy] = {}
    for title, (origin, label) in sorted(origins, key=lambda pair: pair[0].casefold()):
        found[unused(_fit_to_show(title), found.__contains__)] = LoadedPolicy(
            origin, adaptation, label
        )
    if not found:
        raise SetupError(
            f"{given!r} has no .py file or notebook, nor a folder: check the path"
        )
    return found


class _File:
    """A student's file. It is `shown` by its path in the class, as the teacher finds it there."""

    def __init__(self, shown: str, origin: Origin) -> None:
        self.shown, self.origin, self.path = shown, origin, Path(origin.where)
        self._text = text_of(origin.where, origin.source or b"")
        self.module = (
            self.path.parent.name if self.path.stem == "__init__" else self.path.stem
        )
        self._imported = {
            *re.findall(r"\w+", " ".join(re.findall(_IMPORT, self._text)))
        }

    def has(self, line: str) -> bool:
        return bool(re.search(f"(?m)^({line})", self._text))

    def imports(self, other: _File) -> bool:
        return other is not self and other.module in self._imported


class _Finder:
    """The search of one class. Its temporary folders are deleted with it."""

    def __init__(self, name: str | None, file: str | None) -> None:
        self._name, self._file = name, file
        self._entries = self._bytes = 0  # Of all the zips that have been unpacked.
        self.skipped: list[tuple[str, str]] = []

    def __reduce__(self) -> tuple[object, ...]:
        return object, ()  # A worker has no say in how long the folders stay.

    def entries_of_class(self, path: Path, given: str) -> list[Path]:
        if not _is_zip(path):
            return _entries(path, given)
        match entries := _entries(self._unpacked(path, given, ""), given):
            # Zipping a class often adds a folder, which must not pass for its only student.
            case [only] if only.is_dir() and not re.fullmatch(_MOODLE, only.name):
                return (
                    entries
                    if (only / f"{USUAL_NAME}.py").exists()
                    else _entries(only, given)
                )
        return entries

    def students(
        self, entries: list[Path]
    ) -> Iterator[tuple[str, tuple[Origin, Label]]]:
        """Yield each name with its policy. In a download, one student may have several entries."""
        uploads = [
            re.fullmatch(_MOODLE, e.name) or re.fullmatch(_CANVAS, e.name)
            for e in entries
        ]
        # Canvas numbers each file, so hw_1_101_ada.py and hw_1_101_bo.py are none of its names.
        stems = {
            (*m.group("id", "upload"), m["own"].split(".")[0]) for m in uploads if m
        }
        numbers = Counter((id, number) for id, number, _ in stems if number)
        downloads: dict[tuple[str, str], list[re.Match[str]]] = {}
        for entry, upload in zip(entries, uploads, strict=True):
            if upload and numbers[upload["id"], upload["upload"]] < 2:
                downloads.setdefault(
                    (upload["name"] or "anon", upload["id"]), []
                ).append(upload)
            elif origin := self._origin(self._files(entry, entry.name), Label(), entry):
                yield _title(entry), origin
        namesakes = Counter(name for name, _ in downloads)
        for (name, id), own in downloads.items():
            own.sort(key=lambda upload: int(upload["upload"] or 0), reverse=True)
            label = Label(
                id=id, notes=("Canvas marks it as late.",) if own[0]["late"] else ()
            )
            home = self._new_folder(f"{name}_{id}")
            if origin := self._origin(
                self._latest(entries[0].parent, own, home), label, home
            ):
                yield f"{name} {id}" if namesakes[name] > 1 else name, origin

    def _latest(
        self, folder: Path, uploads: list[re.Match[str]], home: Path
    ) -> Iterator[_File]:
        """Yield the newest of each of a student's files, copied home under its own name."""
        newest: dict[str, str] = {}
        for upload in uploads:
            shown, path = upload.string, folder / upload.string
            own = (
                re.sub(_CANVAS_COPY, "", upload["own"])
                if upload["upload"]
                else upload["own"]
            )
            alike = unicodedata.normalize("NFC", own).casefold()
            if (newer := newest.setdefault(alike or shown, shown)) != shown:
                self.skipped.append((shown, f"{newer} is newer"))
                continue
            if path.is_file() and not _is_zip(path):
                path = shutil.copyfile(path, home / own)
            yield from self._files(path, shown)

    def _files(self, path: Path, shown: str, levels: int = -1) -> Iterator[_File]:
        """Yield a .py file or a notebook, or all of them in a folder or a zip."""
        made = path.with_suffix(
            "" if _is_zip(path) else ".py"
        )  # By unpacking, or by exporting.
        if shown.count("/") >= _MOST_LEVELS:
            self.skipped.append((shown, f"more than {_MOST_LEVELS} levels down"))
        elif (_is_zip(path) or shown == f"{path.stem}.ipynb") and made.exists():
            self.skipped.append((shown, f"{made.name} stands for it"))
        elif _is_zip(path):
            yield from self._files(self._unpacked(path, shown, shown), shown)
        elif path.is_dir():
            for entry in _entries(path, shown):
                yield from self._files(entry, f"{shown}/{entry.name}", levels + 1)
        elif not _is_code(path):
            self.skipped.append((shown, "not a .py file or a notebook"))
        elif shown != "__init__.py":
            origin = Origin.of_file(str(path), self._name)
            yield _File(shown, attrs.evolve(origin, levels=max(levels, 0), keeper=self))

    def _origin(
        self, found: Iterable[_File], label: Label, entry: Path
    ) -> tuple[Origin, Label] | None:
        """Return where a student's policy is, or None for an entry that is no student's."""
        start = len(self.skipped)
        try:
            if not (files := [*found]):
                if not label.id and not _may_be_a_student(entry):
                    return None
                rest = _listed([path for path, _ in self.skipped[start:]]) or "nothing"
                raise SetupError(f"there is no .py file or notebook: it has {rest}")
            main, notes = _main_file(
                files, self._name, None if _is_code(entry) else self._file
            )
            reason = f"the bot is in {main.shown}"
            self.skipped += [
                (file.shown, reason) for file in _not_needed_by(main, files)
            ]
            root = main.path.parents[main.origin.levels]
            paths = [main.path] if _is_code(entry) else root.rglob("*")
            own = {
                path.relative_to(root.parent).as_posix(): str(path)
                for path in paths
                if path.is_file()
            }
            inside = main.path.relative_to(root.parent).as_posix()
            label = Label(
                main.shown,
                label.id,
                (*label.notes, *notes),
                is_notebook=main.path.suffix == ".ipynb",
                scratch=Scratch(inside, tuple(own.items())),
            )
            # A loose file's neighbours are classmates' files, and one may be called random.py.
            return attrs.evolve(main.origin, helpers_first=not _is_code(entry)), label
        except (OSError, SetupError) as error:
            return Origin(str(entry), None, None), attrs.evolve(
                label, problem=str(error)
            )

    def _unpacked(self, path: Path, shown: str, into: str) -> Path:
        try:
            with zipfile.ZipFile(path) as archive:
                members = archive.infolist()
                entries = self._entries + len(members)
                size = self._bytes + sum(member.file_size for member in members)
                if entries > _MOST_ENTRIES or size > _MOST_BYTES:
                    raise ValueError(
                        "a class's zips may hold 100,000 entries and 1 GiB in all"
                    )
                self._entries, self._bytes = entries, size
                return self._extracted(archive, into)
        except (
            Exception
        ) as error:  # Each kind of damage and of compression has its own class.
            reason = getattr(error, "strerror", None) or error
            raise SetupError(
                f"cannot unpack {shown!r} ({reason}): check the file"
            ) from None

    def _extracted(self, archive: zipfile.ZipFile, into: str) -> Path:
        """Return a new folder with the entries. Of two that get the same file, the later stays."""
        folder = self._new_folder(into)
        written: dict[
            int, str
        ] = {}  # By inode, as each file system folds names in its own way.
        for member in archive.infolist():
            # Macs write UTF-8 without saying so, and PowerShell writes backslashes.
            with suppress(UnicodeError):
                member.filename = member.filename.encode("cp437").decode()
            member.filename = member.filename.replace("\\", "/")
            inode = os.stat(
                archive.extract(member, folder)
            ).st_ino  # Never outside the folder.
            shown = f"{into}/{member.filename}".lstrip("/")
            if inode in written and not member.is_dir():
                self.skipped.append(
                    (written[inode], f"{shown}, later in the zip, replaces it")
                )
            written[inode] = shown
        return folder

    def _new_folder(self, name: str) -> Path:
        temporary = tempfile.mkdtemp(prefix=FOLDER_PREFIX)
        weakref.finalize(self, shutil.rmtree, temporary, ignore_errors=True)
        os.makedirs(folder := Path(temporary, name), exist_ok=True)
        return folder


def _main_file(
    files: list[_File], name: str | None, file: str | None
) -> tuple[_File, list[str]]:
    """Return the one of a student's files that has the policy, by reading them, and notes on it."""
    word = re.escape((name or USUAL_NAME).partition(".")[0])
    meant = [
        each for each in files if not re.fullmatch(_TESTS, each.path.stem)
    ] or files
    not_imported = [
        each for each in meant if not any(other.imports(each) for other in meant)
    ]
    bots = [
        each for each in meant if each.has(rf"(def|class)\s+{word}\b|{word}\s*[:=]")
    ]
    if (
        bots and not name
    ):  # A file that stands apart from those may call its policy anything.
        apart = [
            f for f in not_imported if f not in bots and not any(map(f.imports, bots))
        ]
        bots += [
            each for each in apart if each.has(r"[ \t]*def \w+\((self, *)?state\b")
        ]
    named = _called(file, files) if file else []
    usual = _called(f"{USUAL_NAME}.py", bots if name and bots else meant)
    if all(
        re.search(r"(?i)/(example|sample|starter|template)s?/", each.shown)
        for each in usual
    ):
        usual = []  # The course's own bot.py must not win by its name.
    scripts = [each for each in not_imported if each.path.stem != "__init__"]
    main, *more = best = (
        named or usual or bots or scripts or meant
    )  # The surest sign decides.
    if more:
        way_out = f"name one with --file, or call only that one {USUAL_NAME}.py"
        paths = _listed([each.shown for each in best])
        raise SetupError(f"any of {paths} may have the policy: {way_out}")
    notes = (
        [f"There is no {file}, so {main.shown} was taken."]
        if file and not named
        else []
    )
    if others := [
        each.shown for each in bots if each is not main and not main.imports(each)
    ]:
        notes.append(
            f"There may be another bot in {_listed(others)}, which was not run."
        )
    return main, notes


def _not_needed_by(main: _File, files: list[_File]) -> list[_File]:
    used = [main]
    for user in used:  # The list grows as it is read.
        used += [file for file in files if user.imports(file) and file not in used]
    return [file for file in files if file not in used and file.path.stem != "__init__"]


def _called(end: str, files: list[_File]) -> list[_File]:
    """Return the files whose paths end so, or the one of them that lies above all the others."""
    found = [each for each in files if Path(str(each.path).lower()).match(end.lower())]
    folders = {each: each.shown[: each.shown.rfind("/") + 1] for each in found}
    return [
        top for top in found if all(f.shown.startswith(folders[top]) for f in found)
    ] or found


def _listed(paths: list[str]) -> str:
    return ", ".join([*map(repr, sorted(paths)[:10])] + ["..."] * (len(paths) > 10))


def _entries(folder: Path, shown: str) -> list[Path]:
    """Return what is in a folder, but for what systems and tools leave there."""
    try:
        entries = [
            entry for entry in folder.iterdir() if not re.match(_LITTER, entry.name)
        ]
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise SetupError(
            f"cannot read the folder {shown!r} ({reason}): check the path"
        ) from error
    entries = [entry for entry in entries if not os.path.exists(entry / "pyvenv.cfg")]
    return sorted(entries, key=lambda entry: (_title(entry).casefold(), entry.name))


def _may_be_a_student(entry: Path) -> bool:
    """Whether an entry without code is somebody's: not a loose file, nor the course's pictures."""
    if not entry.is_dir():
        return _is_zip(entry) and not entry.with_suffix("").exists()
    suffixes = {each.suffix.lower() for each in _entries(entry, entry.name)}
    return not suffixes or not suffixes <= {
        ".png",
        ".jpg",
        ".gif",
        ".svg",
        ".csv",
        ".json",
    }


def _is_code(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and not path.is_dir()


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and not path.is_dir()


def _title(entry: Path) -> str:
    return (
        entry.stem if entry.suffix.lower() == ".py" or entry.is_file() else entry.name
    )


def _fit_to_show(title: str) -> str:
    """Return a file's name as an entrant's. A Mac spells accents apart from their letters."""
    letters = unicodedata.normalize("NFC", " ".join(title.split()))
    printable = "".join(char if char.isprintable() else "?" for char in letters)
    return printable[:_MOST_CHARACTERS] or "?"
