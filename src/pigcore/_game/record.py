"""A game as a value that can be stored: its moves, and their JSON. The manual gives every field.

Version 2 adds house rules, and a head start with a roll-off. Version 3 adds fixed rounds, and games
with one seat. A game is written in the lowest version that holds it, for older releases to open.
"""

from __future__ import annotations

import copy
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import attrs

from .._rules import checks
from .._rules.enums import Effect
from .._rules.errors import PigError, RecordError, coded
from .._rules.rolloff import RollOff, check_face, thrown, throws_in
from .._rules.rules import HouseRule, Rules, check_table_size, name_of_rule, target_of
from .._rules.state import State, refuse_if_over
from .._support.files import write_atomically
from .._support.text import keyword, show
from .events import Event, Resigned, Rolled, TurnEnd, TurnEnded
from .log import Log
from .seats import names_of

_MAX_BYTES = 16 * 2**20
_MAX_DRAWS = 10_000_000
_FORMAT = "pigcore.game"
_VERSION = 3

_KINDS = ("roll", "hold", "skip-turn", "resign")
_RULES_FIELDS = ("dice", "target", "ending", "ties", "max_players")
_THROW_FIELDS = ("faces", "points", "effect", "weight", "name")
_STATE_FIELDS = ("scores", "current", "turn_total", "first", "forced", "resigned")


class Move(NamedTuple):
    """A move as a record keeps it."""

    kind: str
    seat: int
    revision: int
    faces: tuple[int | str, ...] = ()
    counts_as: tuple[int, str] | None = (
        None  # The points and the effect that house rules gave it.
    )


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
    metadata: dict[str, Any] = attrs.field(factory=dict, kw_only=True, hash=False)
    """A copy of the game's :attr:`~PigGame.metadata`."""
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
        house rule that is a lambda, two different house rules of one name, and metadata that would
        not come back equal from JSON.
        """
        try:
            data = self._to_data()
        except PigError as error:
            raise RecordError(f"the game cannot be saved: {error}") from error
        text = json.dumps(data, separators=(",", ":"))
        if len(text) >= _MAX_BYTES or self._draws > _MAX_DRAWS:
            raise RecordError(
                f"a game of {len(self._moves):,} moves and {self._draws:,} draws is past the "
                "limits of a record: cut its metadata, or go on with PigGame.from_state(...)"
            )
        return text

    @classmethod
    def from_json(
        cls, data: str | bytes, *, house_rules: Iterable[HouseRule] = ()
    ) -> Record:
        """Read a record by replaying its moves. Any fault in it is a :class:`RecordError`.

        Bytes may be UTF-8, UTF-16 or UTF-32, with or without a byte order mark. Opening a record
        never runs code, so pass any rules of your own that the game had as ``house_rules``.
        """
        try:
            log = _read(parsed := _parse(data, _object), house_rules)
            return record_of(log, _read_metadata(data) if "metadata" in parsed else {})
        except RecordError:
            raise
        except PigError as error:
            is_whole = error.code == "missing-house-rule"
            raise _because(
                "" if is_whole else "the record is invalid: ", error
            ) from error

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the record to a file, atomically: if that fails, the old file stays whole."""
        write_atomically(path, f"{self.to_json()}\n".encode("ascii"))

    @classmethod
    def load(
        cls, path: str | os.PathLike[str], *, house_rules: Iterable[HouseRule] = ()
    ) -> Record:
        """Read a record from a file. One that cannot be opened raises :class:`OSError`."""
        with open(os.fspath(path), "rb") as file:
            data = file.read(_MAX_BYTES + 1)
        try:
            return cls.from_json(data, house_rules=house_rules)
        except RecordError as error:
            raise _because(f"cannot open {os.fspath(path)!r}: ", error) from error

    def _to_data(self) -> dict[str, Any]:
        has_head_start = self._roll_off and any(self._opening.scores)
        older = 2 if self.rules.house_rules or has_head_start else 1
        version = 3 if _takes_version_3(self.rules) else older
        data: dict[str, Any] = {
            "format": _FORMAT,
            "version": version,
            "rules": self.rules.to_dict(),
            "names": self.names,
            "opening": _write_opening(self._opening, self._roll_off, version),
            "started": self._started,
            "revision": self.revision,
            "draws": self._draws,
            "moves": [_write_move(move) for move in self._moves],
        }
        if version > 2:
            data["rules"]["rounds"] = self.rules.rounds
        if version == 1:
            del data["rules"]["house_rules"]
        else:
            data["scores"] = self.state.scores
        if self.metadata:
            data["metadata"] = _write_metadata(self.metadata)
        return data

    def __repr__(self) -> str:
        return (
            f"<Record of {self.names} at {self.state.scores}, {len(self._moves)} moves>"
        )


def record_of(log: Log, metadata: object) -> Record:
    own = copy_of_metadata(metadata, RecordError)
    moves, start = (
        tuple(moves_in(log.history)),
        (log.opening, log.roll_off, log.is_open),
    )
    return Record(
        log.names, log.state, log.revision, *start, moves, log.draws, metadata=own
    )


def copy_of_metadata(metadata: object, refusal: type[PigError]) -> dict[str, Any]:
    if not isinstance(metadata, Mapping):
        raise refusal(f"metadata must be a dict of JSON data, not {show(metadata)}")
    try:
        return copy.deepcopy(dict(metadata))
    except (TypeError, RecursionError) as error:
        raise refusal(
            f"metadata must be JSON data, but cannot even be copied: {error}"
        ) from error


def log_of(record: Record) -> Log:
    """Replay a record. Games and reviews need this, but it is no part of the API."""
    *_, opening, roll_off, started, moves, draws = attrs.astuple(record, recurse=False)
    log = Log(record.names, opening, roll_off)
    if started:
        log.open()
    _make_moves(moves, log)
    log.skip_to(record.revision)
    log.draws = draws
    return log


def _takes_version_3(rules: Rules) -> bool:
    return rules.rounds is not None or rules.max_players == 1


def _because(opening: str, cause: PigError) -> RecordError:
    """Return a `RecordError`, with its cause's code if that says how the record can be opened."""
    error = RecordError(f"{opening}{cause}")
    can_be_opened = cause.code in ("missing-house-rule", "newer-record")
    return coded(error, cause.code, **cause.details) if can_be_opened else error


# Moves: read off a log, and played back into one.


def moves_in(events: Iterable[Event]) -> Iterator[Move]:
    for event in events:
        if isinstance(event, Rolled):
            yield Move(
                "roll", event.seat, event.revision, event.throw.faces, _counts_as(event)
            )
        elif isinstance(event, Resigned):
            yield Move("resign", event.seat, event.revision)
        elif isinstance(event, TurnEnded) and event.reason is TurnEnd.HELD:
            yield Move("hold", event.seat, event.revision)
        elif isinstance(event, TurnEnded) and event.reason is TurnEnd.SKIPPED:
            yield Move("skip-turn", event.seat, event.revision)


def _counts_as(event: Rolled) -> tuple[int, str] | None:
    rules, counted = event.state.rules, event.throw
    landed = rules.dice.find(*counted.faces) if rules.house_rules else counted
    if landed.points == counted.points and landed.effect is counted.effect:
        return None
    return counted.points, counted.effect.value


def _make_moves(moves: Iterable[Move], log: Log) -> None:
    """Make the moves in a log, or raise `RecordError` for the first that is illegal."""
    for number, move in enumerate(moves, 1):
        try:
            _make(move, log)
        except PigError as error:
            raise RecordError(
                f"move {number} ({move.kind}) is impossible: {error}"
            ) from error


def _make(move: Move, log: Log) -> None:
    state = log.state
    refuse_if_over(state)
    if move.revision <= log.revision:
        raise RecordError(
            f"its revision must be above {log.revision}, not {move.revision}"
        )
    if move.kind != "resign" and move.seat != state.current:
        raise RecordError(f"it is by seat {move.seat}, but seat {state.current} is up")
    log.skip_to(move.revision - 1)
    if move.kind == "roll":
        (made, *_) = moves_in(log.roll(state.rules.dice.find(*move.faces)))
        if made.counts_as != move.counts_as:
            names = ", ".join(map(name_of_rule, state.rules.house_rules))
            raise RecordError(
                f"the house rules ({names}) now count its throw otherwise, and give other scores: "
                "pass them as they were when the game was played"
            )
    elif move.kind == "hold":
        log.hold()
    elif move.kind == "skip-turn":
        log.skip_turn()
    else:
        log.resign(move.seat)


# Writing JSON.


def _write_opening(
    state: State, roll_off: RollOff | None, version: int
) -> dict[str, Any]:
    if roll_off:
        opening = {"roll_off": [face for _, face in throws_in(roll_off)]}
        return opening if version == 1 else {**opening, "scores": state.scores}
    fields = state.to_dict()
    stored = {name: fields[name] for name in _STATE_FIELDS}
    if version > 1:
        stored["last_throw"] = state.last_throw and state.last_throw.faces
    if version > 2:
        stored["rounds_left"] = state.rounds_left
    return {"state": stored}


def _write_metadata(metadata: dict[str, Any]) -> dict[str, Any]:
    for key, value in metadata.items():
        try:
            text = json.dumps({key: value}, allow_nan=False)
            # The first two releases refuse a record with a number of more than 100 characters.
            is_json = json.loads(text, parse_int=lambda digits: int(digits[:100])) == {
                key: value
            }
        except (TypeError, ValueError, RecursionError):
            is_json = False
        if not is_json:
            raise RecordError(
                f"its metadata has {show(key)}: {show(value)}, which is not JSON: use only lists, "
                "dicts with text keys, text, finite numbers of under 100 digits, bools and None"
            )
    return metadata


def _write_move(move: Move) -> dict[str, Any]:
    data: dict[str, Any] = {
        "move": move.kind,
        "seat": move.seat,
        "revision": move.revision,
    }
    if move.faces:
        data["faces"] = move.faces
    if move.counts_as:
        data["counts_as"] = dict(zip(("points", "effect"), move.counts_as, strict=True))
    return data


# Reading JSON.


def _parse(data: object, make_object: Callable[[list[tuple[str, Any]]], object]) -> Any:
    if not isinstance(data, (str, bytes, bytearray)):
        raise RecordError(f"a record is read from text or bytes, not from {show(data)}")
    if len(data) > _MAX_BYTES:
        raise RecordError("the data is larger than 16 MiB, the limit for a record")
    try:
        text = (
            data if isinstance(data, str) else data.decode(json.detect_encoding(data))
        )
        return json.loads(text.lstrip("\ufeff"), object_pairs_hook=make_object)
    except UnicodeDecodeError as error:
        raise RecordError(
            f"the data is not Unicode text ({error}): save it as UTF-8"
        ) from error
    except json.JSONDecodeError as error:
        raise RecordError(f"the data is cut short, or is not JSON: {error}") from error
    except ValueError:  # Python refuses to convert thousands of digits.
        raise RecordError("the data has a huge number") from None
    except RecursionError:
        raise RecordError(
            "the data is nested far more deeply than a record is"
        ) from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Read keys in any letter case, but let none stand in for one that is spelled exactly."""
    tidy = [(key.strip().lower(), value) for key, value in pairs]
    return dict(tidy) | {
        key: value for key, value in pairs if key == key.strip().lower()
    }


def _read(data: object, house_rules: Iterable[HouseRule]) -> Log:
    """Return the game that JSON data describes. Raises any `PigError`."""
    if not isinstance(data, dict) or keyword(data.get("format")) != _FORMAT:
        raise RecordError(
            f'this is not a pigcore game, which has "format": "{_FORMAT}"'
        )
    version = checks.whole("version", _field(data, "version"), 1)
    if version > _VERSION:
        message = f"the record is of version {version}, and this release reads up to {_VERSION}"
        raise coded(RecordError(f"{message}: upgrade pigcore"), "newer-record")
    draws = checks.whole("draws", _field(data, "draws"), 0, _MAX_DRAWS)
    rules = _read_rules(_field(data, "rules", dict), version, house_rules)
    names = _field(data, "names", list)
    check_table_size(len(names), rules)
    names = names_of(checks.instance("a name", name, str) for name in names)
    log = _read_opening(_field(data, "opening", dict), version, names, rules)
    moves = _field(data, "moves", list)
    if _field(data, "started", bool):
        log.open()
    elif moves:
        raise RecordError('"started" is false, but there are moves')
    _make_moves(
        (_read_move(move, number, version) for number, move in enumerate(moves, 1)), log
    )
    if version > 1 and (scores := _field(data, "scores", list)) != list(
        log.state.scores
    ):
        raise RecordError(
            f"the moves give the scores {log.state.scores}, not {show(scores)}"
        )
    latest = checks.MAX_NUMBER if log.is_open else 0
    log.skip_to(
        checks.whole("revision", _field(data, "revision"), log.revision, latest)
    )
    log.draws = draws
    return log


def _read_metadata(data: object) -> dict[str, Any]:
    """Parse a record again, as the keys inside its metadata must stay as they are spelled."""
    metadata = _object([*_parse(data, dict).items()])["metadata"]
    # Version 1 lets an app add any key, so a record with other "metadata" must still open.
    return metadata if isinstance(metadata, dict) else {}


def _read_rules(
    data: dict[str, Any], version: int, house_rules: Iterable[HouseRule]
) -> Rules:
    fields = {name: _field(data, name) for name in _RULES_FIELDS}
    if isinstance(table := fields["dice"], list):
        throws = (checks.instance("a throw", throw, dict) for throw in table)
        fields["dice"] = [
            {name: _field(throw, name) for name in _THROW_FIELDS} for throw in throws
        ]
    if version > 1:  # Here a key that is not known may be a rule, so it is refused.
        fields = {**data, **fields, "house_rules": _field(data, "house_rules", list)}
    # No version passes rounds over, as the moves would then be read as another game.
    fields["rounds"] = _field(data, "rounds") if version > 2 else data.get("rounds")
    rules = Rules.from_dict(fields, house_rules=house_rules)
    if version < 3 and _takes_version_3(rules):
        raise RecordError(
            f"rounds and games with one seat take version 3, but this is {version}"
        )
    return rules


def _read_opening(
    data: dict[str, Any], version: int, names: tuple[str, ...], rules: Rules
) -> Log:
    if ("state" in data) == ("roll_off" in data):
        raise RecordError(
            f'the opening must have "roll_off" or "state", but is {show(data)}'
        )
    if "state" in data:
        state = _field(data, "state", dict)
        kinds = {"scores": list, "resigned": list}
        fields = {name: _field(state, name, kinds.get(name)) for name in _STATE_FIELDS}
        if version > 1 and _field(state, "last_throw") is not None:
            fields["last_throw"] = rules.dice.find(*_field(state, "last_throw", list))
        if version > 2:
            fields["rounds_left"] = _field(
                state, "rounds_left", int if rules.rounds else None
            )
        return Log(names, State(**fields, rules=rules))
    if len(names) == 1:
        raise RecordError(
            'a game with one seat has no roll-off: its opening must have "state"'
        )
    faces = _field(data, "roll_off", list)
    roll_off = thrown(len(names), map(check_face, faces))
    if len(faces) > len(throws_in(roll_off)):
        raise RecordError(
            f"the roll-off goes on after seat {roll_off.winner} has won it"
        )
    if (first := roll_off.winner) is None:
        raise RecordError("the roll-off stops before anybody has won it")
    scores = _field(data, "scores", list) if version > 1 else [0] * len(names)
    scores = [
        checks.whole("a head start", score, 0, target_of(rules) - 1) for score in scores
    ]
    return Log(names, State(scores, current=first, first=first, rules=rules), roll_off)


def _read_move(data: object, number: int, version: int) -> Move:
    try:
        move = checks.instance("it", data, dict)
        kind = checks.choice("move", _field(move, "move"), _KINDS)
        seat = checks.whole("its seat", _field(move, "seat"))
        revision = checks.whole("its revision", _field(move, "revision"))
        faces = _field(move, "faces", list) if kind == "roll" else ()
        counts_as = None
        if kind == "roll" and version > 1 and "counts_as" in move:
            counted = _field(move, "counts_as", dict)
            points = checks.whole("its points", _field(counted, "points"))
            counts_as = (
                points,
                checks.member("its effect", _field(counted, "effect"), Effect).value,
            )
    except PigError as error:
        raise RecordError(f"move {number} is malformed: {error}") from error
    return Move(kind, seat, revision, tuple(faces), counts_as)


def _field(data: dict[str, Any], name: str, kind: type | None = None) -> Any:
    if name not in data:
        raise RecordError(f'"{name}" is missing from {show(data)}')
    return (
        data[name] if kind is None else checks.instance(f'"{name}"', data[name], kind)
    )
