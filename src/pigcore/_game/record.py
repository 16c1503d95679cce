"""A game as a value that can be stored.

What only storing needs is imported on use, to keep `import pigcore` quick.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import attrs

from .._rules.checks import show
from .._rules.errors import PigError, RecordError, coded
from .._rules.rolloff import RollOff
from .._rules.rules import HouseRule, Rules
from .._rules.state import State
from .log import Log

if TYPE_CHECKING:
    from .moves import Move

MAX_BYTES = 16 * 2**20


@attrs.frozen(repr=False)
class Record:
    """A game so far, move by move. It holds no seed, and nothing of a bot but its name.

    Get one from :attr:`PigGame.record`, :meth:`from_json` or :meth:`load`. The constructor is
    private.

    >>> record = PigGame(["Ada", "Bo"], seed=1).record
    >>> Record.from_json(record.to_json()) == record
    True
    """

    names: tuple[str, ...]
    """The players' names, by seat."""
    state: State
    """The position after the last move."""
    revision: int
    """The game's revision."""
    _opening: State
    _roll_off: RollOff | None
    _started: bool
    _moves: tuple[Move, ...]
    _draws: int

    @property
    def rules(self) -> Rules:
        """The rules of the game."""
        return self.state.rules

    def to_json(self) -> str:
        """Return the record as JSON, in ASCII.

        :class:`RecordError` refuses what could not be loaded again: a game that is too long, a
        house rule that is a lambda, and two different house rules of one name.
        """
        import json

        from . import record_format

        try:
            data = record_format.write(*attrs.astuple(self, recurse=False))
        except PigError as error:
            raise RecordError(f"the game cannot be saved: {error}") from error
        text = json.dumps(data, separators=(",", ":"))
        if len(text) >= MAX_BYTES or self._draws > record_format.MAX_DRAWS:
            raise RecordError(
                f"a game of {len(self._moves):,} moves and {self._draws:,} draws is past the "
                "limits of a record: go on in a new one, with PigGame.from_state(game.state, ...)"
            )
        return text

    @classmethod
    def from_json(cls, data: str | bytes, *, house_rules: Iterable[HouseRule] = ()) -> Record:
        """Read a record by replaying its moves. Any fault in it is a :class:`RecordError`.

        Bytes may be UTF-8, UTF-16 or UTF-32, with or without a byte order mark. Opening a record
        never runs code, so pass any rules of your own that the game had as ``house_rules``.
        """
        from . import record_format

        try:
            return record_of(record_format.read(_parse(data), house_rules))
        except RecordError:
            raise
        except PigError as error:
            is_whole = error.code == "missing-house-rule"
            raise _because("" if is_whole else "the record is invalid: ", error) from error

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the record to a file, atomically: if that fails, the old file stays whole."""
        from .files import write_atomically

        write_atomically(path, f"{self.to_json()}\n".encode("ascii"))

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, house_rules: Iterable[HouseRule] = ()) -> Record:
        """Read a record from a file. One that cannot be opened raises :class:`OSError`."""
        with open(os.fspath(path), "rb") as file:
            data = file.read(MAX_BYTES + 1)
        try:
            return cls.from_json(data, house_rules=house_rules)
        except RecordError as error:
            raise _because(f"cannot open {os.fspath(path)!r}: ", error) from error

    def _replay(self) -> Log:
        from .moves import replay

        log = Log(self.names, self._opening, self._roll_off)
        if self._started:
            log.open()
        replay(self._moves, log)
        log.skip_to(self.revision)
        log.draws = self._draws
        return log

    def __repr__(self) -> str:
        return f"<Record of {self.names} at {self.state.scores}, {len(self._moves)} moves>"


def record_of(log: Log) -> Record:
    from .moves import moves_in

    moves, start = tuple(moves_in(log.history)), (log.opening, log.roll_off, log.is_open)
    return Record(log.names, log.state, log.revision, *start, moves, log.draws)


def log_of(record: Record) -> Log:
    return record._replay()  # noqa: SLF001 - Games and reviews need it, but it is no part of the API.


def _because(opening: str, cause: PigError) -> RecordError:
    """Return a `RecordError`, with its cause's code if that says how the record can be opened."""
    error = RecordError(f"{opening}{cause}")
    can_be_opened = cause.code in ("missing-house-rule", "newer-record")
    return coded(error, cause.code, **cause.details) if can_be_opened else error


def _parse(data: object) -> Any:
    import json

    from .text import wide_encoding

    if not isinstance(data, (str, bytes, bytearray)):
        raise RecordError(f"a record is read from text or bytes, not from {show(data)}")
    if len(data) > MAX_BYTES:
        raise RecordError("the data is larger than 16 MiB, the limit for a record")
    try:
        text = data if isinstance(data, str) else data.decode(wide_encoding(bytes(data)) or "utf-8")
        return json.loads(text.lstrip("\ufeff"), parse_int=_integer, object_pairs_hook=_object)
    except UnicodeDecodeError as error:
        raise RecordError(f"the data is not Unicode text ({error}): save it as UTF-8") from error
    except json.JSONDecodeError as error:
        raise RecordError(f"the data is cut short, or is not JSON: {error}") from error
    except RecursionError:
        raise RecordError("the data is nested far more deeply than a record is") from None


def _integer(digits: str) -> int:
    if len(digits) > 100:  # Converting a long run of digits takes quadratic time.
        raise RecordError(f"the data has a huge number, of {len(digits):,} digits")
    return int(digits)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Read keys in any letter case, but let none stand in for one that is spelled exactly."""
    tidy = [(key.strip().lower(), value) for key, value in pairs]
    return dict(tidy) | {key: value for key, value in pairs if key == key.strip().lower()}
