"""A game as a value that can be stored: its moves, and their JSON.

The manual gives every field. Only the newest version is written, and all are read.
"""

from __future__ import annotations

import copy
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple, NoReturn, cast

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
_VERSION = 4

_KINDS = ("roll", "hold", "skip-turn", "resign")
_RULES_FIELDS = ("dice", "target", "ending", "ties", "max_players")
_THROW_FIELDS = ("faces", "points", "effect", "weight", "name")
_STATE_FIELDS = ("scores", "current", "turn_total", "first", "forced", "resigned")
_KIND_OF_TURN_END = {TurnEnd.HELD: "hold", TurnEnd.SKIPPED: "skip-turn"}


class Move(NamedTuple):
    """A move as a record keeps it."""

    kind: str
    seat: int
    revision: int
    faces: tuple[int | str, ...] = ()
    counts_as: tuple[int, str] | None = None
    """The points and the effect of a throw, if house rules changed them."""


@attrs.frozen(repr=False)
class Record:
    """A game so far, move by move. It holds no seed, and no bot's policy or memory.

    Get one from :attr:`PigGame.record`, :meth:`from_json` or :meth:`load`. The
    constructor is private.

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
    _by_bots: frozenset[int]  # The revisions of the moves made while a bot had a seat.
    _draws: int

    @property
    def rules(self) -> Rules:
        """The rules of the game."""
        return self.state.rules

    def to_json(self) -> str:
        """Return the record as JSON, in ASCII.

        :class:`RecordError` refuses what could not be loaded again: a game that is too
        long, a house rule that is a lambda, two different house rules of one name, and
        metadata that would not come back equal from JSON.
        """
        try:
            text = json.dumps(self._to_data(), separators=(",", ":"))
        except PigError as error:
            raise RecordError(f"the game cannot be saved: {error}") from error
        if len(text) >= _MAX_BYTES or self._draws > _MAX_DRAWS:
            raise RecordError(
                f"a game of {len(self._moves):,} moves and {self._draws:,} draws is "
                "past the limits of a record: cut its metadata, or go on with "
                "PigGame.from_state(...)"
            )
        return text

    @classmethod
    def from_json(
        cls, data: str | bytes, *, house_rules: Iterable[HouseRule] = ()
    ) -> Record:
        """Read a record by replaying its moves. Any fault is a :class:`RecordError`.

        Bytes may be UTF-8, UTF-16 or UTF-32, with or without a byte order mark. Opening
        a record never runs code, so pass any rules of your own that the game had as
        ``house_rules``.
        """
        try:
            return _read(_parse(data), house_rules)
        except RecordError:
            raise
        except PigError as error:
            is_whole = error.code == "missing-house-rule"
            opening = "" if is_whole else "the record is invalid: "
            raise _because(opening, error) from error

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the record to a file. If that fails, the old file stays whole.

        A read-only file is refused. A program that is killed while it saves may leave
        a ``.pigcore-*.tmp`` beside the file.
        """
        write_atomically(path, f"{self.to_json()}\n".encode("ascii"))

    @classmethod
    def load(
        cls, path: str | os.PathLike[str], *, house_rules: Iterable[HouseRule] = ()
    ) -> Record:
        """Read a record from a file. One that cannot be read is an :class:`OSError`."""
        with open(os.fspath(path), "rb") as file:
            data = file.read(_MAX_BYTES + 1)
        try:
            return cls.from_json(data, house_rules=house_rules)
        except RecordError as error:
            raise _because(f"cannot open {os.fspath(path)!r}: ", error) from error

    def _to_data(self) -> dict[str, Any]:
        data = {
            "format": _FORMAT,
            "version": _VERSION,
            "rules": self.rules.to_dict() | {"rounds": self.rules.rounds},
            "names": self.names,
            "opening": _write_opening(self._opening, self._roll_off),
            "started": self._started,
            "revision": self.revision,
            "draws": self._draws,
            "moves": [_write_move(move, self._by_bots) for move in self._moves],
            "scores": self.state.scores,
        }
        if self.metadata:
            data["metadata"] = _write_metadata(self.metadata)
        return data

    def __repr__(self) -> str:
        return (
            f"<Record of {self.names} at {self.state.scores}, {len(self._moves)} moves>"
        )


def record_of(log: Log, metadata: object) -> Record:
    moves = tuple(moves_in(log.history))
    by_bots = [m.revision for m in moves if log.is_by_bot(m.seat, m.revision)]
    return Record(
        log.names,
        log.state,
        log.revision,
        log.opening,
        log.roll_off,
        log.is_open,
        moves,
        frozenset(by_bots),
        log.draws,
        metadata=copy_of_metadata(metadata, RecordError),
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
    fields = attrs.astuple(record, recurse=False)
    *_, opening, roll_off, started, moves, by_bots, draws = fields
    log = Log(record.names, opening, roll_off)
    if started:
        log.open()
    for number, move in enumerate(moves, 1):
        _replay(number, move, move.revision in by_bots, log)
    log.skip_to(record.revision)
    log.draws = draws
    return log


def _because(opening: str, cause: PigError) -> RecordError:
    """Return an error, with its cause's code if that says how to open the record."""
    error = RecordError(f"{opening}{cause}")
    can_be_opened = cause.code in ("missing-house-rule", "newer-record")
    return coded(error, cause.code, **cause.details) if can_be_opened else error


# Moves: read off a log, and played back into one.


def moves_in(events: Iterable[Event]) -> Iterator[Move]:
    for event in events:
        if type(event) is Rolled:
            faces = event.throw.faces
            yield Move("roll", event.seat, event.revision, faces, _counts_as(event))
        elif type(event) is TurnEnded and event.reason in _KIND_OF_TURN_END:
            yield Move(_KIND_OF_TURN_END[event.reason], event.seat, event.revision)
        elif type(event) is Resigned:
            yield Move("resign", event.seat, event.revision)


def _counts_as(event: Rolled) -> tuple[int, str] | None:
    rules, counted = event.state.rules, event.throw
    landed = rules.dice.find(*counted.faces) if rules.house_rules else counted
    if landed.points == counted.points and landed.effect is counted.effect:
        return None
    return counted.points, counted.effect.value


def _replay(number: int, move: Move, is_by_bot: bool, log: Log) -> None:
    try:
        _make(move, log)
    except PigError as error:
        message = f"move {number} ({move.kind}) is impossible: {error}"
        raise RecordError(message) from error
    log.hand_over(move.seat, move.revision, to_bot=is_by_bot)


def _make(move: Move, log: Log) -> None:
    state, revision = log.state, log.revision
    refuse_if_over(state)
    if move.revision <= revision:
        raise RecordError(f"its revision must be above {revision}, not {move.revision}")
    if move.kind != "resign" and move.seat != state.current:
        raise RecordError(f"it is by seat {move.seat}, but seat {state.current} is up")
    if move.revision > revision + 1:
        log.skip_to(move.revision - 1)
    if move.kind == "roll":
        rolled = cast("Rolled", log.roll(state.rules.dice.find(*move.faces))[0])
        if _counts_as(rolled) != move.counts_as:
            names = ", ".join(map(name_of_rule, state.rules.house_rules))
            raise RecordError(
                f"the house rules ({names}) now count its throw otherwise, and give "
                "other scores: pass them as they were when the game was played"
            )
    elif move.kind == "hold":
        log.hold()
    elif move.kind == "skip-turn":
        log.skip_turn()
    else:
        log.resign(move.seat)


# Writing JSON.


def _write_opening(state: State, roll_off: RollOff | None) -> dict[str, Any]:
    if roll_off:
        faces = [face for _, face in throws_in(roll_off)]
        return {"roll_off": faces, "scores": state.scores}
    fields = state.to_dict()
    stored = {name: fields[name] for name in _STATE_FIELDS}
    stored["last_throw"] = state.last_throw and state.last_throw.faces
    stored["rounds_left"] = state.rounds_left
    return {"state": stored}


def _write_metadata(metadata: dict[str, Any]) -> dict[str, Any]:
    for key, value in metadata.items():
        entry = {key: value}
        with suppress(TypeError, ValueError, RecursionError):
            if json.loads(json.dumps(entry, allow_nan=False)) == entry:
                continue
        raise RecordError(
            f"its metadata has {show(key)}: {show(value)}, which is not JSON: use only "
            "lists, dicts with text keys, text, finite numbers, bools and None"
        )
    return metadata


def _write_move(move: Move, by_bots: frozenset[int]) -> dict[str, Any]:
    kind, seat, revision, faces, counts_as = move
    data: dict[str, Any] = {"move": kind, "seat": seat, "revision": revision}
    if faces:
        data["faces"] = faces
    if counts_as:
        data["counts_as"] = {"points": counts_as[0], "effect": counts_as[1]}
    if revision in by_bots:
        data["bot"] = True
    return data


# Reading JSON.


def _parse(data: object) -> object:
    if not isinstance(data, (str, bytes, bytearray)):
        raise RecordError(f"a record is read from text or bytes, not from {show(data)}")
    if len(data) > _MAX_BYTES:
        raise RecordError("the data is larger than 16 MiB, the limit for a record")
    try:
        return json.loads(data.lstrip("\ufeff") if isinstance(data, str) else data)
    except UnicodeDecodeError as error:
        problem = f"is not Unicode text ({error}): save it as UTF-8"
    except json.JSONDecodeError as error:
        problem = f"is cut short, or is not JSON: {error}"
    except ValueError:  # Python refuses to convert thousands of digits.
        problem = "has a huge number"
    except RecursionError:
        problem = "is nested far more deeply than a record is"
    raise RecordError(f"the data {problem}")


class _Object(dict[str, Any]):
    """A JSON object whose keys may be in any letter case. An exact one comes first."""

    def __init__(self, what: str, data: object) -> None:
        for key, value in checks.instance(what, data, dict).items():
            tidy = key.strip().lower()
            if key == tidy or tidy not in self:
                self[tidy] = value

    def __missing__(self, name: str) -> NoReturn:
        raise RecordError(f'"{name}" is missing from {show(dict(self))}')

    def of_kind(self, name: str, kind: type) -> Any:
        return checks.instance(f'"{name}"', self[name], kind)

    def part(self, name: str) -> _Object:
        return _Object(f'"{name}"', self[name])


def _read(parsed: object, house_rules: Iterable[HouseRule]) -> Record:
    """Return the record that JSON data describes. Raises any `PigError`."""
    data = _Object("a record", parsed if isinstance(parsed, dict) else {})
    if keyword(data.get("format")) != _FORMAT:
        raise RecordError(
            f'this is not a pigcore game, which has "format": "{_FORMAT}"'
        )
    version = checks.whole("version", data["version"], 1)
    if version > _VERSION:
        message = (
            f"the record is of version {version}, and this release reads up to "
            f"{_VERSION}: upgrade pigcore"
        )
        raise coded(RecordError(message), "newer-record")
    draws = checks.whole("draws", data["draws"], 0, _MAX_DRAWS)
    rules = _read_rules(data.part("rules"), version, house_rules)
    names = data.of_kind("names", list)
    check_table_size(len(names), rules)
    names = names_of(checks.instance("a name", name, str) for name in names)
    log = _read_opening(data.part("opening"), version, names, rules)
    moves = data.of_kind("moves", list)
    if data.of_kind("started", bool):
        log.open()
    elif moves:
        raise RecordError('"started" is false, but there are moves')
    for number, move in enumerate(moves, 1):
        _replay(number, *_read_move(move, number, version), log)
    scores = log.state.scores
    if version > 1 and data["scores"] != list(scores):
        raise RecordError(
            f"the moves give the scores {scores}, not {show(data['scores'])}"
        )
    latest = checks.MAX_NUMBER if log.is_open else 0
    log.skip_to(checks.whole("revision", data["revision"], log.revision, latest))
    log.draws = draws
    # Version 1 lets an app add any key, so a record with other "metadata" must open.
    metadata = data.get("metadata")
    return record_of(log, metadata if isinstance(metadata, dict) else {})


def _read_rules(data: _Object, version: int, house_rules: Iterable[HouseRule]) -> Rules:
    fields = {name: data[name] for name in _RULES_FIELDS}
    if isinstance(data["dice"], list):
        throws = (_Object("a throw", throw) for throw in data["dice"])
        fields["dice"] = [
            {name: throw[name] for name in _THROW_FIELDS} for throw in throws
        ]
    if version > 1:  # Here a key that is not known may be a rule, so it is refused.
        fields = {**data, **fields, "house_rules": data.of_kind("house_rules", list)}
    # No version passes rounds over, as the moves would then be read as another game.
    fields["rounds"] = data["rounds"] if version > 2 else data.get("rounds")
    rules = Rules.from_dict(fields, house_rules=house_rules)
    if version < 3 and (rules.rounds or rules.max_players == 1):
        raise RecordError(
            f"rounds and games with one seat take version 3, but this is {version}"
        )
    return rules


def _read_opening(
    data: _Object, version: int, names: tuple[str, ...], rules: Rules
) -> Log:
    if ("state" in data) == ("roll_off" in data):
        raise RecordError(
            f'the opening must have "roll_off" or "state", but is {show(dict(data))}'
        )
    if "state" in data:
        return Log(names, _read_state(data.part("state"), version, rules))
    if len(names) == 1:
        raise RecordError(
            'a game with one seat has no roll-off: its opening must have "state"'
        )
    faces = data.of_kind("roll_off", list)
    roll_off = thrown(len(names), map(check_face, faces))
    first = roll_off.winner
    if first is None:
        raise RecordError("the roll-off stops before anybody has won it")
    if len(faces) > len(throws_in(roll_off)):
        raise RecordError(f"the roll-off goes on after seat {first} has won it")
    given = data.of_kind("scores", list) if version > 1 else [0] * len(names)
    most = target_of(rules) - 1
    scores = [checks.whole("a head start", score, 0, most) for score in given]
    return Log(names, State(scores, current=first, first=first, rules=rules), roll_off)


def _read_state(data: _Object, version: int, rules: Rules) -> State:
    fields = {name: data[name] for name in _STATE_FIELDS}
    data.of_kind("resigned", list)
    if version > 1 and data["last_throw"] is not None:
        fields["last_throw"] = rules.dice.find(*data.of_kind("last_throw", list))
    if version > 2:
        kind = int if rules.rounds else object
        fields["rounds_left"] = data.of_kind("rounds_left", kind)
    return State(**fields, rules=rules)


def _read_move(given: object, number: int, version: int) -> tuple[Move, bool]:
    """Return a move, and whether a bot had the seat."""
    try:
        data = _Object("it", given)
        kind = data["move"]
        if kind not in _KINDS:
            kind = checks.choice("move", kind, _KINDS)
        seat = checks.whole("its seat", data["seat"])
        revision = checks.whole("its revision", data["revision"])
        faces = data.of_kind("faces", list) if kind == "roll" else ()
        counts_as = None
        if kind == "roll" and version > 1 and "counts_as" in data:
            counted = data.part("counts_as")
            effect = checks.member("its effect", counted["effect"], Effect)
            counts_as = checks.whole("its points", counted["points"]), effect.value
        is_by_bot = version > 3 and "bot" in data and data.of_kind("bot", bool)
    except PigError as error:
        raise RecordError(f"move {number} is malformed: {error}") from error
    return Move(kind, seat, revision, tuple(faces), counts_as), is_by_bot
