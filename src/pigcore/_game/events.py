"""What a game announces. Each event is a frozen value, a sentence and JSON data."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeAlias, cast, get_args

import attrs

from .._rules import checks
from .._rules.checks import check_follows, fields, tag
from .._rules.dice import Throw, as_listed, read_throw, write_throw
from .._rules.enums import Word
from .._rules.errors import SetupError, UnknownThrowError, type_word
from .._rules.rules import Rules
from .._rules.state import State
from .._text.language import ENGLISH, Language, describe_throw, join, say


class TurnEnd(Word):
    """Why a turn ended."""

    HELD = "held"
    """The player banked the turn total."""
    BUSTED = "busted"
    """A throw lost the turn total."""
    WIPED = "wiped"
    """A throw lost the turn total and the score."""
    SKIPPED = "skipped"
    """The turn timed out."""
    RESIGNED = "resigned"
    """A resignation ended it: the mover's own, or one that ended the game."""


@attrs.frozen(eq=False, repr=False, weakref_slot=False)
class _Event:
    state: State = attrs.field(kw_only=True)
    """The position after the move that caused this event."""
    revision: int = attrs.field(kw_only=True)
    """The game's revision after that move."""

    def to_dict(self) -> dict[str, Any]:
        """Return the event as JSON data, with a ``"type"`` such as ``turn-ended``."""
        values = attrs.asdict(self, recurse=False, value_serializer=_to_json)
        return {"type": type_word(type(self)), **values}

    def __str__(self) -> str:
        return describe_event(cast("Event", self))

    def __repr__(self) -> str:
        names = [*self.__match_args__, "revision"]
        values = ", ".join(f"{name}={getattr(self, name)!r}" for name in names)
        return f"{type(self).__name__}({values})"


def _to_json(_event: object, _field: object, value: object) -> object:
    if isinstance(value, State):
        return value.to_dict()
    if isinstance(value, Throw):
        return write_throw(value)
    if isinstance(value, tuple):
        return list(value)
    return str(value) if isinstance(value, Word) else value


@attrs.frozen(repr=False, weakref_slot=False)
class RolledOff(_Event):
    """A player threw in the roll-off."""

    seat: int
    player: str
    face: int


@attrs.frozen(repr=False, weakref_slot=False)
class GameStarted(_Event):
    """The game began, with this player to move."""

    seat: int
    player: str


@attrs.frozen(repr=False, weakref_slot=False)
class TurnStarted(_Event):
    """A player is up. Each such event gets one :class:`TurnEnded`."""

    seat: int
    player: str
    round: int


@attrs.frozen(repr=False, weakref_slot=False)
class Rolled(_Event):
    """A player threw. After a bust or a wipe, ``turn_total`` is 0."""

    seat: int
    player: str
    throw: Throw
    turn_total: int


@attrs.frozen(repr=False, weakref_slot=False)
class TurnEnded(_Event):
    """A turn is over. ``lost`` is the unbanked turn total, plus any wiped score."""

    seat: int
    player: str
    reason: TurnEnd
    banked: int
    lost: int

    @property
    def score(self) -> int:
        """This seat's score after the turn."""
        return self.state.scores[self.seat]

    def to_dict(self) -> dict[str, Any]:
        """Return the event as JSON data, with its ``score``."""
        return super().to_dict() | {"score": self.score}


@attrs.frozen(repr=False, weakref_slot=False)
class Resigned(_Event):
    """A player left the game."""

    seat: int
    player: str


@attrs.frozen(repr=False, weakref_slot=False)
class FinalRoundStarted(_Event):
    """The target is banked and somebody still has a turn, or the last round opens.

    It can recur: for each tie-break, and after a resignation or a wipe has called one
    off.
    """

    tie_break: bool


@attrs.frozen(repr=False, weakref_slot=False)
class GameEnded(_Event):
    """The game is over. ``winners`` are names: none, if its only player resigned."""

    winners: tuple[str, ...]


@attrs.frozen(repr=False, weakref_slot=False)
class Undone(_Event):
    """A move was taken back. This event is delivered, but not kept in the history.

    From :meth:`PigGame.events_since`, one stands for all moves after ``back_to``.
    """

    seat: int | None = attrs.field(default=None, kw_only=True, eq=False)
    """Whose move it was, unless that was before the game was resumed."""
    player: str | None = attrs.field(default=None, kw_only=True, eq=False)
    back_to: int | None = attrs.field(default=None, kw_only=True, eq=False)
    """The history now ends with this revision. Equality ignores these three."""


Event: TypeAlias = (
    RolledOff
    | GameStarted
    | TurnStarted
    | Rolled
    | TurnEnded
    | Resigned
    | FinalRoundStarted
    | GameEnded
    | Undone
)


def event_from_dict(data: Mapping[str, Any], rules: Rules) -> Event:
    """Return the event whose ``to_dict()`` this is, in a game of these rules.

    >>> (event,) = PigGame(["Ada", "Bo"], first="Ada").roll(4)
    >>> event_from_dict(event.to_dict(), PIG) == event
    True
    """
    kinds = {type_word(kind): kind for kind in get_args(Event)}
    word = tag("an event", data, "type", kinds)
    kind, what = kinds[word], f"a {word} event"
    required, optional = ["type"], ["score"] if kind is TurnEnded else []
    for field in attrs.fields(kind):
        names = required if field.default is attrs.NOTHING else optional
        names.append(field.name)
    given = fields(what, data, required, optional)
    state = State.from_dict(given["state"], rules)
    values = {
        name: _read_field(name, value, state)
        for name, value in given.items()
        if name not in ("type", "state", "score")
        and (name in required or value is not None)
    }
    event: Event = kind(**values, state=state)
    if isinstance(event, TurnEnded):
        check_follows(what, given, {"score": event.score})
    if isinstance(event, Rolled):
        check_follows(what, given, {"turn_total": state.turn_total})
    if isinstance(event, GameEnded) and not state.is_over:
        raise SetupError(
            f'nobody is among the "winners" yet: the game goes on at {state}'
        )
    if isinstance(event, GameEnded) and len(event.winners) != len(state.winners):
        raise SetupError(
            f'"winners" must name the winning seats, which are {state.winners}'
        )
    return event


def _read_field(name: str, value: Any, state: State) -> object:
    what = f'"{name}"'
    match name:
        case "seat":
            return checks.whole(what, value, 0, len(state.scores) - 1)
        case "player":
            return checks.label(what, value)
        case "winners":
            winners = checks.several(what, value, checks.MAX_PLAYERS)
            return tuple(
                checks.label(f"each of the {what}", winner) for winner in winners
            )
        case "throw":
            return _of_the_game(read_throw(value), state.rules)
        case "face":
            return checks.whole(what, value, 1, 6)
        case "reason":
            return checks.member(what, value, TurnEnd)
        case "tie_break":
            return checks.instance(what, value, bool)
        case _:
            return checks.whole(what, value)


def _of_the_game(throw: Throw, rules: Rules) -> Throw:
    try:
        as_listed(
            rules.dice, rules.dice.find(*throw.faces) if rules.house_rules else throw
        )
    except UnknownThrowError as error:
        raise SetupError(f'"throw" does not fit the rules: {error}') from None
    return throw


def describe_event(event: Event, language: Language = ENGLISH) -> str:
    """Return an event as a sentence."""
    state = event.state
    match event:
        case Rolled():
            return _describe_roll(event, language)
        case TurnEnded():
            return _describe_turn_end(event, language)
        case TurnStarted(player=player, round=round):
            key, rounds = "event.turn-started", state.rules.rounds
            if rounds and round <= rounds:
                key = "event.turn-started-of"
            return say(language, key, player=player, round=round, count=rounds)
        case RolledOff(player=player, face=face):
            return say(language, "event.rolled-off", player=player, face=face)
        case GameStarted():
            return say(language, "event.game-started", player=event.player)
        case Resigned():
            return say(language, "event.resigned", player=event.player)
        case FinalRoundStarted():
            key = "event.tie-break" if event.tie_break else "event.final-round"
            return say(language, key, score=max((state.score, *state.opponent_scores)))
        case GameEnded(winners=()):
            return say(language, "error.game-over")
        case GameEnded(winners=winners):
            key = "event.won" if len(winners) == 1 else "event.shared-win"
            if len(state.scores) == 1:
                key = "event.finished-alone"
            score = state.scores[state.winners[0]]
            return say(language, key, winners=join(language, winners), score=score)
        case Undone(player=mover):  # pragma: no branch
            key = "event.undone" if mover is None else "event.undone-by"
            return say(language, key, player=mover)


def _describe_roll(event: Rolled, language: Language) -> str:
    key = "event.rolled"
    if event.turn_total:
        key = "event.rolled-forcing" if event.state.forced else "event.rolled-scoring"
    throw = describe_throw(event.throw, language, _house_rule_remark(event, language))
    return say(
        language, key, player=event.player, throw=throw, turn_total=event.turn_total
    )


def _house_rule_remark(event: Rolled, language: Language) -> str:
    """Say that a throw did not count as it landed, unless its new name explains."""
    counted, rules = event.throw, event.state.rules
    if not rules.house_rules:
        return ""
    landed = rules.dice.find(*counted.faces)
    if event.turn_total and counted.points != landed.points:
        return say(language, "throw.changed-points", points=counted.points)
    if counted.effect is not landed.effect and counted.name in ("", landed.name):
        return say(language, "throw.changed")
    return ""


def _describe_turn_end(event: TurnEnded, language: Language) -> str:
    player, banked, score = event.player, event.banked, event.score
    if event.reason is TurnEnd.HELD:
        return say(language, "event.held", player=player, banked=banked, score=score)
    how = "cut-short" if event.reason is TurnEnd.RESIGNED else event.reason
    key = f"event.{how}-losing" if event.lost else f"event.{how}"
    sentence = say(language, key, player=player, lost=event.lost)
    if banked:
        sentence += " " + say(
            language, "event.consoled", player=player, banked=banked, score=score
        )
    return sentence
