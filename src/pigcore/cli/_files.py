"""Writing the files that flags name, and keeping a game, never over another's."""

import argparse
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain, count, filterfalse
from os.path import realpath

from pigcore import Event, PigGame
from pigcore._support.files import is_read_only, write_atomically

from ._wording import RefusalError

_DEFAULT_SAVE = "pig-game.json"
_MOST_BYTES = 16 * 2**20  # No record is larger.
_SHORT_GAME = 500  # In moves. Saving a game of this length takes a few milliseconds.


def check_writable(path: str) -> None:
    """Refuse a file that `write` could not write, before any work is spent on it."""
    folder = os.path.dirname(realpath(path))
    if os.path.isdir(path) or not os.path.basename(path) or not os.path.isdir(folder):
        raise RefusalError("file.no-folder", path=repr(path))
    if not _is_stream(path) and not _can_be_replaced(path):
        raise RefusalError("file.read-only", path=repr(path))


def write(path: str, data: bytes) -> None:
    """Write a file. If that fails, the old file stays, and the `OSError` names it."""
    if _is_stream(path):
        with open(path, "ab") as stream:
            stream.write(data)
    else:
        write_atomically(path, data)


def is_stored(path: str) -> bool:
    """Whether there is a file to lose: not so in a pipe, or in the command's output."""
    if not os.path.isfile(path):
        return False
    return not any(os.path.samestat(os.stat(path), os.fstat(out)) for out in (1, 2))


def _is_stream(path: str) -> bool:
    return os.path.exists(path) and not is_stored(path)


def _can_be_replaced(path: str) -> bool:
    is_folder_writable = os.access(os.path.dirname(realpath(path)), os.W_OK)
    return is_folder_writable and not _is_stream(path) and not is_read_only(path)


def free_path(path: str) -> str:
    """Return the path, with a number if it is taken, as in ``game-2.json``."""
    stem, extension = os.path.splitext(path)
    numbered = (f"{stem}-{number}{extension}" for number in count(2))
    return next(filterfalse(os.path.lexists, chain([path], numbered)))


class SaveFile:
    """The file that ``--save`` or ``--resume`` names, or else one for a game left open.

    Every save writes the whole game. So that a long game of bots takes time in
    proportion to its moves, it is saved before a person is asked, when it stops, and
    otherwise as it grows by a quarter.
    """

    def __init__(
        self, options: argparse.Namespace, resuming: Callable[[str], str]
    ) -> None:
        save, resume = options.save, options.resume
        self._path: str | None = resume if save is None else save
        self._resuming = resuming
        self._game: PigGame | None = None
        self._revision: int | None = None  # That of the game in the file.
        self._content: bytes | None = None  # What the file had when last seen.
        self._is_resumed = False
        if self._path is None:
            return
        self._is_resumed = bool(resume) and realpath(self._path) == realpath(resume)
        if os.path.exists(self._path) and not _can_be_replaced(self._path):
            raise RefusalError("file.cannot-save", path=repr(self._path))
        if save is not None:
            check_writable(save)
        self._content = _content_of(self._path)
        if self._content is not None and not (self._is_resumed or options.overwrite):
            raise RefusalError("file.exists", path=repr(self._path))

    @property
    def can_keep(self) -> bool:
        return self._path is not None or os.access(os.curdir, os.W_OK)

    @property
    def resume_command(self) -> str | None:
        """The command that goes on with the game, if all of it is in the file."""
        if self._path and self._game and self._game.revision == self._revision:
            return self._resuming(self._path)
        return None

    @contextmanager
    def keeping(
        self, game: PigGame, has_person_moved: Callable[[], bool]
    ) -> Iterator[None]:
        """Save this game as it goes on, and once more however it stops.

        Without a file, it gets one if it stops unfinished after a person has moved.
        """
        self._game = game
        self._revision = game.revision if self._is_resumed else None
        game.subscribe(self._save_if_grown)
        try:
            yield
        finally:
            if self._path is None and not game.is_over and has_person_moved():
                if not self.can_keep:
                    raise RefusalError("file.cannot-keep")
                self._path = free_path(_DEFAULT_SAVE)
            self._save()

    def save_before_waiting(self) -> None:
        """Save, unless the answers are a long script, which plays as fast as bots."""
        if self._game and (sys.stdin.isatty() or self._game.revision <= _SHORT_GAME):
            self._save()

    def _save_if_grown(self, event: Event) -> None:
        if self._revision is None or event.revision > 1.25 * self._revision:
            self._save()

    def _save(self) -> None:
        game, path = self._game, self._path
        if game is None or path is None or game.revision == self._revision:
            return
        content = f"{game.record.to_json()}\n".encode("ascii")
        with _folder_locked(path):
            if _content_of(path) not in (self._content, content, None):
                spare = free_path(path)
                write(spare, content)
                self._game = None
                command = self._resuming(spare)
                raise RefusalError(
                    "file.changed", path=repr(path), spare=repr(spare), command=command
                )
            write(path, content)
        self._content, self._revision = content, game.revision


def _content_of(path: str) -> bytes | None:
    with suppress(FileNotFoundError), open(path, "rb") as file:
        return file.read(_MOST_BYTES)
    return None


@contextmanager
def _folder_locked(path: str) -> Iterator[None]:
    """Keep other games from saving between a look at the file and its writing."""
    with ExitStack() as stack:
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):  # Some file systems have no locks.
                folder = os.open(os.path.dirname(realpath(path)), os.O_RDONLY)
                stack.callback(os.close, folder)
                fcntl.flock(folder, fcntl.LOCK_EX)
        yield
