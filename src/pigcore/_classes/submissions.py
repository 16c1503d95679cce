"""Finding each student's bot in a folder or a zip, without running any."""

from __future__ import annotations

import os
import re
import shutil
import sys
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Literal

import attrs

from .._game.listeners import check_callback
from .._game.protocols import Policy
from .._loading.adapters import AdapterSpec
from .._loading.labels import Label, Scratch
from .._loading.load import Adaptation, LoadedPolicy
from .._loading.origin import USUAL_NAME, Origin, is_name, split_spec
from .._loading.source import SUFFIXES, cells_of, require_ipython
from .._rules.enums import Action
from .._rules.errors import SetupError
from .._support.text import show, unused
from .candidates import Choice, CodeFile, TwoBotsError
from .layouts import PLAIN, SINGLE, SYSTEMS, Layout, Upload, choose
from .scratch import Pairs, own_files, within_limits
from .unpacking import Allowance, Entry, Store, listed

_MOST_CHARACTERS = 90  # A name has at most 100, and may need a number.
# How many files, and how many MiB, may be unpacked.
_MOST_IN_A_CLASS = 100_000, 4096
_MOST_OF_A_STUDENT = 20_000, 256
_COURSE_DATA = ".png", ".jpg", ".gif", ".svg", ".csv", ".json", ".npy", ".pkl"
_GARBLED = "has names in no known encoding, as an old Windows writes them"


def submissions(
    folder: str | os.PathLike[str],
    *,
    name: str | None = None,
    arguments: Iterable[str] = (),
    true_means: Action | Literal["roll", "hold"] | None = None,
    file: str | None = None,
    layout: str | None = None,
    adapter: AdapterSpec | None = None,
    on_skip: Callable[[str, str], object] | None = None,
) -> dict[str, Policy]:
    """Return a policy for each student in a folder or a zip, by name, in their order.

    None is run until it plays, so a broken one is found out by :func:`grade` or
    :func:`tournament`, and blamed there. What had to be unpacked stays in a temporary
    folder for as long as this process has one of the policies.

    A student's bot is in the file that defines ``bot``, or the ``name``. Without a
    ``name``, ``bot.py`` counts too, and so does an unrelated file with a function of
    ``state``. Failing all those, it is in the file that no other imports. Tests never
    count, nor does a file that ``bot.py`` imports or is imported by.

    The bot can import from its own folder, and from the student's folders above it. A
    lone file can import a file beside it, such as one that was handed out, but that
    hides no installed module. A folder with only pictures or data is no student.

    :param folder: The folder or the zip. ``FILE.py[:NAME]`` is one student.
    :param name: What each calls its policy, or :func:`~pigcore.load_policy` chooses.
    :param arguments: What each function takes, as for :func:`~pigcore.adapt`.
    :param true_means: The action for a true answer, likewise.
    :param file: Which of a student's files has the policy, by the end of its path, as
        ``"src/a.py"`` or ``"*.ipynb"``. Of two, one in a folder above the other wins.
    :param layout: How a path names a student: ``"plain"``, ``"single"``, ``"canvas"``,
        ``"moodle"``, ``"blackboard"``, or a pattern such as ``"hw_3_{name}_{file}"``.
        Without it, a class that could be read in two ways is refused.
    :param adapter: What makes a policy of each bot: see :func:`~pigcore.load_policy`.
    :param on_skip: Gets the path and the reason, for each file that is passed over.
    """
    adaptation = Adaptation.checked(arguments, true_means, adapter)
    if name is not None and not (isinstance(name, str) and is_name(name)):
        raise SetupError(
            f"name must be a name in Python, such as 'choice', not {show(name)}"
        )
    if not isinstance(folder, str | os.PathLike):
        raise SetupError(f"folder must be a path, not {show(folder)}")
    if file is not None and not str(file).lower().endswith(SUFFIXES):
        raise SetupError(f"file must name a .py file or a notebook, not {show(file)}")
    check_callback("on_skip", on_skip, "(path, reason)")
    stated = None if layout is None else Layout.parse(layout)

    search = _Search(os.fspath(folder), name, file and str(file))
    students = search.students(stated)
    if not students:
        raise SetupError(
            f"{os.fspath(folder)!r} has no .py file or notebook: check the path"
        )
    found: dict[str, Policy] = {}
    for student in sorted(students, key=lambda student: student.name.casefold()):
        title = unused(_fit_to_show(student.name), found.__contains__)
        found[title] = LoadedPolicy(student.origin, adaptation, search.label(student))
    if on_skip:
        for path, reason in sorted(set(search.store.skipped)):
            on_skip(path, reason)
    return found


@attrs.define
class _Student:
    """What has been found of one student so far."""

    name: str
    origin: Origin
    id: str | None = None
    file: str | None = None
    notes: list[str] = attrs.Factory(list)
    problem: str | None = None
    scratch: Scratch | None = None
    imports: set[str] = attrs.Factory(set)
    """What the bot imports, and the student has not handed in."""
    may_be_a_class: bool = False
    """Whether it is a folder with code that is unrelated to its bot."""


class _Search:
    """The search of one class."""

    def __init__(self, given: str, name: str | None, file: str | None) -> None:
        self.store = Store(given)
        self._given = given
        self._name = name
        self._file = file
        self._layout: str | None = None
        self._notes: tuple[str, ...] = ()
        self._shared: Pairs = ()

    def students(self, stated: Layout | None) -> list[_Student]:
        file, name = split_spec(self._given)
        if file.lower().endswith(SUFFIXES) and not os.path.isdir(self._given):
            return [_named_by_itself(file, name or self._name)]
        path = Path(os.path.abspath(os.path.expanduser(self._given)))
        top = Entry("", str(path), None if path.is_dir() else 0)
        root = top
        if top.is_zip:
            root = self.store.unpacked(top, Allowance(*_MOST_IN_A_CLASS))
        if root.is_zip or not self.store.entries(root):
            return []
        if stated is SINGLE:
            self._layout = SINGLE.name
            upload = Upload(root, path.stem if top.is_zip else path.name)
            return [self._student([upload])]
        if self.store.garbled:
            raise SetupError(
                f"{self._given!r} {_GARBLED}: unpack it with a program that shows them "
                "right, and name the folder"
            )
        return self._class(self._class_folder(root, stated, top.is_zip), stated)

    def label(self, student: _Student) -> Label:
        """Return a student's label, once the whole class has been searched."""
        origin = student.origin
        is_notebook = False
        with suppress(Exception):  # Loading it will say why it cannot be read.
            is_notebook = cells_of(origin.where, origin.source or b"") is not None
        if is_notebook:
            require_ipython(student.file or student.name)
        scratch = student.scratch and attrs.evolve(student.scratch, shared=self._shared)
        return Label(
            file=student.file,
            id=student.id,
            notes=tuple(student.notes),
            problem=student.problem,
            is_notebook=is_notebook,
            scratch=scratch,
            layout=self._layout,
            class_notes=self._notes,
        )

    def _class_folder(self, root: Entry, stated: Layout | None, is_zip: bool) -> Entry:
        """Return the folder that has the students, past any that only encloses it."""
        entries = self.store.entries(root)
        meant = [entry for entry in entries if self._may_be_a_student(entry)]
        if len(meant) != 1 or not meant[0].is_folder:
            return root
        inner = self._class_folder(meant[0]._replace(shown=""), stated, False)
        outside = self._upload_count(root, stated)
        if self._upload_count(inner, stated) > outside or (is_zip and not outside):
            entries.remove(meant[0])
            self.store.skipped += [(e.shown, "outside the class") for e in entries]
            return inner
        return root

    def _upload_count(self, folder: Entry, stated: Layout | None) -> int:
        """Return how many entries are named as a download's, or by the pattern."""
        if stated is PLAIN:
            return 0
        entries = self._entries(folder, stated)
        layouts = [stated] if stated else SYSTEMS
        return max(len(layout.read(entries)) for layout in layouts)

    def _entries(self, folder: Entry, layout: Layout | None) -> list[Entry]:
        """Return all that is as far down in a folder as the layout's uploads."""
        entries = self.store.entries(folder)
        for _ in range(layout.depth if layout else 0):
            deeper = [self.store.entries(e) if e.is_folder else [e] for e in entries]
            entries = [entry for each in deeper for entry in each]
        return [entry for entry in entries if entry.name != "__init__.py"]

    def _has_code(self, entry: Entry) -> bool:
        with suppress(SetupError):  # A folder that cannot be read gets a broken row.
            return not all(file.is_document for file in self.store.files(entry, None))
        return True

    def _may_be_a_student(self, entry: Entry) -> bool:
        """Whether it is somebody's, and no document, course data or environment."""
        if self._has_code(entry) or not entry.is_folder:
            return not entry.is_document
        names = [file.name.lower() for file in self.store.files(entry, None)]
        if not names:
            return not entry.name.endswith("env")
        is_data = all(name.endswith(_COURSE_DATA) for name in names)
        return not is_data and entry.name.lower() != "data"

    def _class(self, folder: Entry, stated: Layout | None) -> list[_Student]:
        entries = self._entries(folder, stated)
        with_code = [entry for entry in entries if self._has_code(entry)]
        layout, uploads = choose(stated, entries, with_code)
        self._layout = layout.name
        groups: dict[tuple[str, str | None], list[Upload]] = {}
        taken = set()
        for upload in uploads:
            if layout is not PLAIN or self._may_be_a_student(upload.entry):
                groups.setdefault(upload.student, []).append(upload)
                taken.add(upload.entry)
        rest: list[Entry] = []
        for entry in entries:
            if entry not in taken:
                owner = _owner(entry, groups) if layout is PLAIN else None
                if owner:
                    owner.append(Upload(entry, owner[0].name))
                else:
                    rest += self.store.files(entry, None)
        for file in rest:
            self._skip(file, "the layout gives it no student")

        students = [self._student(own) for own in groups.values()]
        if layout is PLAIN and stated is None:
            self._check_not_enclosed(students)
        namesakes = Counter(student.name for student in students)
        for student in students:
            if namesakes[student.name] > 1:
                student.name = f"{student.name} {student.id}"

        # A module that students import was handed out, and is there for them all.
        imported = {module for student in students for module in student.imports}
        for module in sorted(imported - sys.stdlib_module_names):
            for upload in groups.get((module, None), []):
                rest += self.store.files(upload.entry, None)
        self._shared, notes = within_limits({file.shown: file for file in rest}, set())
        strays = [entry.shown for entry in with_code if entry not in taken]
        if strays:
            notes.append(f"The layout gives no student for {listed(strays)}.")
        if len(students) == 1 or (USUAL_NAME, None) in groups:
            notes.append(
                f"{self._given} was read as a class of {len(students)}. If it is all "
                "one student's work, use --layout single."
            )
        self._notes = tuple(notes)
        return students

    def _check_not_enclosed(self, students: list[_Student]) -> None:
        """Refuse a class whose only student with code may be the class itself."""
        suspects = [student for student in students if student.may_be_a_class]
        names = {student.name for student in students if student.file}
        if len(suspects) == 1 and names <= {suspects[0].name, USUAL_NAME}:
            raise SetupError(
                f"all the bots of {self._given!r} are in {suspects[0].name!r}: if "
                "that is the class, name it instead. If it is a student, use "
                "--layout plain"
            )

    def _skip(self, file: Entry, reason_for_code: str) -> None:
        reason = reason_for_code if file.is_code else "not a .py file or a notebook"
        self.store.skipped.append((file.shown, reason))

    def _student(self, uploads: list[Upload]) -> _Student:
        """Return a student. One who has no bot that can be read is broken."""
        latest = max(uploads, key=lambda upload: upload.version)
        student = _Student(latest.name, Origin(latest.name, None, None), latest.id)
        if latest.is_late:
            student.notes.append("Canvas marks it as late.")
        try:
            self._find_bot(student, uploads)
        except (OSError, SetupError) as error:
            student.problem = str(error)
            is_enclosed = len(uploads) == 1 and not latest.entry.is_code
            student.may_be_a_class = is_enclosed and isinstance(error, TwoBotsError)
        return student

    def _find_bot(self, student: _Student, uploads: list[Upload]) -> None:
        allowance = Allowance(*_MOST_OF_A_STUDENT)
        files = {each: [*self.store.files(each.entry, allowance)] for each in uploads}
        entries = {entry: upload for upload in uploads for entry in files[upload]}
        code = [CodeFile(entry, entries[entry]) for entry in entries if entry.is_code]
        visible = [each for each in entries if not (each.is_hidden or each.is_folder)]
        if not code:
            rest = listed([entry.shown for entry in visible]) or "nothing"
            raise SetupError(f"there is no .py file or notebook: it has {rest}")
        choice = Choice(code, self._name, self._file)
        main = choice.main
        student.file = main.entry.shown
        if main.problem:
            raise SetupError(main.problem)
        for entry in {*visible} - {each.entry for each in choice.needed}:
            if entry.name != "__init__.py":
                self._skip(entry, f"the bot is in {student.file}")

        student.scratch, notes = own_files(choice, files)
        student.notes += choice.notes + notes
        for archive in self.store.garbled & {each.entry.shown for each in uploads}:
            student.notes.append(f"{archive or self._given} {_GARBLED}.")
        is_renamed = any(upload.files for upload in uploads)
        is_lone = main.is_loose and not is_renamed
        imports = {module for each in choice.needed for module in each.imports}
        student.imports = imports - {student.name, *(each.module for each in code)}
        student.may_be_a_class = not main.is_loose and choice.has_unrelated_code
        student.origin = Origin(
            self._gathered(student.scratch) if is_renamed else main.entry.path,
            main.source,
            self._name,
            # A lone file's neighbours are classmates', and one may be called random.py.
            helpers_first=not is_lone,
            levels=student.file[len(main.upload.entry.shown) + 1 :].count("/"),
            keeper=self.store,
        )

    def _gathered(self, scratch: Scratch) -> str:
        """Copy a student's uploads to their own names, and return the bot's path."""
        folder = self.store.new_folder()
        for place, path in scratch.files:
            copy = os.path.join(folder, place)
            if os.path.isfile(path):
                os.makedirs(os.path.dirname(copy), exist_ok=True)
                shutil.copyfile(path, copy)
        return os.path.normpath(os.path.join(folder, scratch.main))


def _named_by_itself(file: str, name: str | None) -> _Student:
    path = Path(os.path.abspath(os.path.expanduser(file)))
    try:
        origin = Origin.of_file(file, name)
    except SetupError as error:
        if not path.exists():
            raise
        return _Student(path.stem, Origin(file, None, None), problem=str(error))
    # Its author may give it from the top of their repository, as src/pig/bot.py.
    if Path.cwd() in path.parents:
        origin = attrs.evolve(origin, levels=path.parents.index(Path.cwd()))
    return _Student(path.stem, origin, file=file)


def _owner(
    entry: Entry, students: dict[tuple[str, str | None], list[Upload]]
) -> list[Upload] | None:
    """Return the uploads of the student whose name begins the data's: ada_odds.json."""
    for end in reversed([*re.finditer(r"[._ -]|$", entry.name)]):
        name = entry.name[: end.start()]
        if (name, None) in students and name != USUAL_NAME:
            return students[name, None]
    return None


def _fit_to_show(title: str) -> str:
    """Return a file's name as an entrant's. A Mac spells accents apart."""
    letters = unicodedata.normalize("NFC", " ".join(title.split()))
    printable = "".join(char if char.isprintable() else "?" for char in letters)
    return printable[:_MOST_CHARACTERS] or "?"
