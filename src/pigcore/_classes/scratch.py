"""What a student's bot finds in its scratch folder, and under which names."""

import os
import posixpath
from collections.abc import Iterable

from .._loading.labels import Scratch
from .._loading.source import LARGEST_FILE
from .candidates import Choice
from .layouts import Upload
from .unpacking import Entry, common_start, listed

Pairs = tuple[tuple[str, str], ...]

_MOST_FILES = 2000


def own_files(
    choice: Choice, files: dict[Upload, list[Entry]]
) -> tuple[Scratch, list[str]]:
    """Return the student's own part of the scratch folder, and notes on it.

    A folder is there whole. The bot runs where its file is, so the files that were
    handed in beside the folder, and the data at the folder's top, are put there too.
    """
    main = choice.main.entry
    main_path = main.name if choice.main.is_loose else main.shown
    working = posixpath.dirname(main_path)
    places = {main_path: main}
    notes = []
    for upload in sorted(files, key=lambda upload: upload.version, reverse=True):
        if files[upload] != [upload.entry]:
            places |= {entry.shown: entry for entry in files[upload]}
            continue
        for name in dict.fromkeys(upload.files or [upload.entry.name]):
            newer = places.setdefault(posixpath.join(working, name), upload.entry)
            if newer not in (upload.entry, main):
                notes.append(f"{newer.shown} takes the place of {upload.entry.shown}.")
    if not choice.main.is_loose:
        places |= _data_from_above(working, files[choice.main.upload], places)
    needed = {each.entry for each in choice.needed}
    pairs, left_out = within_limits(places, needed)
    return Scratch(main_path, pairs), notes + left_out


def _data_from_above(
    working: str, entries: list[Entry], taken: Iterable[str]
) -> dict[str, Entry]:
    """Return the data of a student's folder, as if the bot ran from its top."""
    start = len(common_start([entry.shown for entry in entries], "/"))
    inside = f"{working}/"
    names = {
        path.removeprefix(inside).partition("/")[0]
        for path in taken
        if path.startswith(inside)
    }
    return {
        inside + entry.shown[start:]: entry
        for entry in entries
        if working
        and not entry.is_code
        and entry.shown[start:].partition("/")[0] not in names
    }


def within_limits(
    places: dict[str, Entry], needed: set[Entry]
) -> tuple[Pairs, list[str]]:
    """Return what fits a scratch folder, small files first, and a note if not all."""
    room = LARGEST_FILE
    pairs: list[tuple[str, str]] = []
    left_out = []
    for place in sorted(places, key=lambda place: places[place].size or 0):
        entry = places[place]
        if not (entry.is_folder or os.path.isfile(entry.path)):  # Such as a dead link.
            continue
        size = entry.size or 0
        has_room = size <= room and len(pairs) < _MOST_FILES
        if has_room or (entry in needed and size <= LARGEST_FILE):
            room -= size
            pairs.append((place, entry.path))
        else:
            left_out.append(entry.shown)
    if not left_out:
        return tuple(pairs), []
    note = (
        f"A bot's folder holds {LARGEST_FILE >> 20} MiB and {_MOST_FILES:,} files, "
        f"so it lacks {listed(list(dict.fromkeys(left_out)), 3)}."
    )
    return tuple(pairs), [note]
