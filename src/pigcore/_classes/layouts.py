"""Layouts, which say how a path in a class names a student, and the choice of one."""

from __future__ import annotations

import os
import re
import unicodedata
from contextlib import suppress
from datetime import datetime

import attrs

from .._rules.errors import SetupError
from .._support.text import show
from .unpacking import Entry, common_start, listed

Version = tuple[int, ...]

_FIELDS = "{name}", "{id}", "{version}", "{file}"


@attrs.frozen
class Upload:
    """A file, folder or zip at the top of a class, as a layout reads it."""

    entry: Entry
    name: str
    id: str | None = None
    version: Version = ()
    """It is empty where there is none, or none that can be put in order."""
    files: tuple[str, ...] = ()
    """What the student may have called it, if the layout has renamed it."""
    is_late: bool = False

    @property
    def student(self) -> tuple[str, str | None]:
        return self.name, self.id


@attrs.frozen
class Layout:
    """A name or a pattern, and the regular expressions that it stands for.

    Their groups are `name`, `id`, `version` and `file`, and in a system's layout also
    `late`, and the assignment's `title`.
    """

    name: str
    forms: tuple[str, ...]
    copy_mark: str | None = None
    """What the system adds to the name of a file that it has seen before."""

    @classmethod
    def parse(cls, text: object) -> Layout:
        """Return the layout of this name or pattern."""
        if isinstance(text, str) and text.strip().lower() in _NAMED:
            return _NAMED[text.strip().lower()]
        pattern = text.replace("\\", "/") if isinstance(text, str) else ""
        fields = re.findall(r"{[^}]*}?", pattern)
        is_sound = len(set(fields) & set(_FIELDS)) == len(fields)
        if not is_sound or "{name}" not in fields:
            raise SetupError(
                f"there is no layout {show(text)}: choose from {', '.join(_NAMED)}, or "
                "write a pattern with {name}, and if need be {id}, {version} and "
                "{file}, once each"
            )
        # A folder is taken whole, whatever is in it.
        form = re.escape(pattern.removesuffix("/{file}").strip("/"))
        form = re.sub(r"\\{(\w+)\\}", r"(?P<\1>[^/]+?)", form).replace(r"\*", "[^/]*?")
        return cls(pattern, (form,))

    @property
    def depth(self) -> int:
        """How many folders down its uploads are."""
        return self.name.removesuffix("/{file}").strip("/").count("/")

    def read(self, entries: list[Entry]) -> dict[Entry, list[Upload]]:
        """Return the ways to read each entry that fits."""
        matches = {entry: self._matches(entry) for entry in entries}
        # Blackboard puts the assignment's title first. Both it and a user's name may
        # have underscores, so the title is what all the entries have in common.
        titles = [way.get("title", "") for ways in matches.values() for way in ways]
        common = len(common_start(titles, "_"))
        readings = {
            entry: [self._upload(entry, way, common) for way in ways]
            for entry, ways in matches.items()
            if ways
        }
        return _with_likely_versions(readings)

    def _matches(self, entry: Entry) -> list[dict[str, str]]:
        found = []
        for form in self.forms:
            path = unicodedata.normalize("NFC", entry.shown)
            match = re.fullmatch(form, path)
            if "<file>" not in form and not entry.is_folder:
                # The suffix is no part of a name, and a lone document is no student.
                match = re.fullmatch(form, os.path.splitext(path)[0]) or match
                match = None if entry.is_document else match
            if match:
                found.append(match.groupdict(""))
        return found

    def _upload(self, entry: Entry, way: dict[str, str], common: int) -> Upload:
        files = [way["file"]] if way.get("file") else []
        if files and self.copy_mark:
            files.append(re.sub(self.copy_mark, "", way["file"]))
        return Upload(
            entry,
            way.get("title", "")[common:] + (way["name"] or "anon"),
            way.get("id") or None,
            _version(way.get("version", "")),
            tuple(files),
            bool(way.get("late")),
        )


# Canvas writes a name in lower case, and never with a number between underscores.
_CANVAS_NAME = r"(?:(?!_\d+_)[^A-Z .])+"
_CANVAS_FILE = r"(?:(?P<version>[1-9]\d\d+)_|(?=(?:text|link)\.html$))(?P<file>.+)"
_CANVAS_REST = rf"_(?P<late>LATE_)?(?P<id>[1-9]\d*)_{_CANVAS_FILE}"
_BRIGHTSPACE = (
    r"(?P<id>\d+)-\d+ - (?P<name>.+?) - (?P<version>\w+ \d+, \d{4} \d+ [AP]M)"
)

PLAIN = Layout("plain", (r"(?s)(?P<name>.+)",))
SINGLE = Layout("single", ())
_CANVAS = Layout(
    "canvas",
    (
        # moorbo_LATE_42_911_bot.py, and moorbo_42_text.html
        rf"(?!anon_|.*\d_question_\d+_\d+_)(?P<name>{_CANVAS_NAME}){_CANVAS_REST}",
        # A group's name may end with a number: team_1_42_911_bot.py
        rf"(?!.*\d_question_\d+_\d+_)(?P<name>{_CANVAS_NAME}_\d+){_CANVAS_REST}",
        # anon_x7Kq2_911_bot.py
        rf"(?P<name>)(?P<late>LATE_)?(?P<id>anon_[^_]+)_{_CANVAS_FILE}",
        # The answer to a quiz: moor_bo42_question_55_911_bot.py
        rf"(?P<name>[^A-Z .]+?)(?P<id>\d+)_question_\d+_{_CANVAS_FILE}",
    ),
    copy_mark=r"-([1-7]|[0-9a-f-]{36})(?=(\.\w+)+$)",
)
# Bo Moor_42_assignsubmission_file_bot.py, or a folder whose name ends after "file"
_MOODLE = Layout(
    "moodle",
    (r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+_?(?P<file>.*)",),
)
# Pig_bmoor_attempt_2026-03-01-17-05-59_bot.py
_BLACKBOARD = Layout(
    "blackboard",
    (
        r"(?P<title>.+?_)(?P<name>[^_]+)_attempt_(?P<version>\d{4}(?:-\d\d){5})"
        r"(?:_(?P<file>.+)|\.txt)",
    ),
)
_NAMED = {each.name: each for each in (PLAIN, SINGLE, _CANVAS, _MOODLE, _BLACKBOARD)}
SYSTEMS = (
    _CANVAS,
    _MOODLE,
    _BLACKBOARD,
    # Brightspace: 42-900 - Bo Moor - Mar 1, 2026 505 PM, as a folder or before a file
    Layout("{id}-* - {name} - {version}", (_BRIGHTSPACE,)),
    Layout("{id}-* - {name} - {version} - {file}", (f"{_BRIGHTSPACE} - (?P<file>.+)",)),
)


def _version(text: str) -> Version:
    """Return the numbers in a version, or in a date as Brightspace writes it."""
    if re.fullmatch(r"v?[\d\W_T]*", text):
        return tuple(map(int, re.findall(r"\d+", text)))
    with suppress(ValueError):
        padded = re.sub(r" (\d{3} [AP]M)", r" 0\1", text)
        return datetime.strptime(padded, "%b %d, %Y %I%M %p").timetuple()[:5]
    return ()


def _with_likely_versions(
    readings: dict[Entry, list[Upload]],
) -> dict[Entry, list[Upload]]:
    """Settle the names that have two readings, such as ada_41_907_2026_bot.py.

    Canvas numbers all uploads in one sequence, so a class's numbers lie close together.
    """
    clear = [ways[0].version for ways in readings.values() if len(ways) == 1]
    numbers = [version[0] for version in clear if version]
    if numbers:
        least, most = (min(numbers) * 9 // 10,), (max(numbers) * 11 // 10,)
        for entry, ways in readings.items():
            readings[entry] = [w for w in ways if least <= w.version <= most] or ways
    return readings


def choose(
    stated: Layout | None,
    entries: list[Entry],
    with_code: list[Entry],
) -> tuple[Layout, list[Upload]]:
    """Return a class's layout and its uploads, or refuse to guess."""
    readings = {
        layout: layout.read(entries) for layout in ([stated] if stated else SYSTEMS)
    }
    fitting = [layout for layout in readings if readings[layout]]
    if not fitting and stated is None:
        return choose(PLAIN, entries, with_code)
    layout = max(readings, key=lambda layout: len(readings[layout]))
    uploads = [ways[0] for ways in readings[layout].values()]
    doubt = _doubt(readings[layout], with_code if stated is None else None)
    if doubt is None or layout is PLAIN:
        return layout, uploads
    options = [PLAIN, SINGLE, *fitting, *_suggested(with_code)]
    choices = [
        f'--layout "{option.name}" gives {_first_students(option, entries)}'
        for option in options
        if option is not stated
    ]
    raise SetupError(
        f"the files do not fit the layout {layout.name!r}, as {doubt}. "
        f"Say which is meant: {'; '.join(choices)}"
    )


def _doubt(
    readings: dict[Entry, list[Upload]], must_fit: list[Entry] | None
) -> str | None:
    """Return why a layout cannot be taken. Less is asked of one that was stated."""
    if not readings:
        return "none is named in that way"
    for entry, ways in readings.items():
        if len(ways) > 1:
            both = " or of ".join(f"{way.name} (id {way.id})" for way in ways)
            return f"{entry.shown!r} may be a file of {both}"
    if must_fit is None:
        return None
    for entry in must_fit:
        if entry not in readings:
            return f"{entry.shown!r} is named in another way"
    students = {ways[0].student for ways in readings.values()}
    ids = [id for _, id in students if id]
    if len(set(ids)) < len(ids):
        return "two students would have the same id"
    return "they would all be one student's" if len(students) == 1 else None


def _suggested(entries: list[Entry]) -> list[Layout]:
    """Return the pattern with a name after what all entries begin with, if any."""
    prefix = common_start([entry.shown for entry in entries], "_")
    if len(entries) < 2 or not re.fullmatch(r"[^{}*/]+", prefix):
        return []
    return [Layout.parse(prefix + "{name}_{file}")]


def _first_students(layout: Layout, entries: list[Entry]) -> str:
    if layout is SINGLE:
        return "one student"
    readings = layout.read(entries).values()
    names = [name for name, _ in dict.fromkeys(ways[0].student for ways in readings)]
    return f"{listed(names, 3)} ({len(names)} in all)"
