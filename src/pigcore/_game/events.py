"""What a game announces. Each event is a frozen value, a sentence and a piece of JSON."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any, TypeAlias

import attrs

from .._rules.dice import Throw, write_throw
from .._rules.enums import Word
from .._rules.errors import type_word
from .._rules.state import State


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
        """Return the event as JSON data. Its ``"type"`` is the class name, as in ``turn-ended``."""
        fields = attrs.asdict(self, recurse=False)
        return {"type": type_word(type(self))} | {
            name: _to_json(value) for name, value in fields.items()
        }

    def __str__(self) -> str:
        return _english()(self)

    # Written once here: having attrs generate them for each class slows `import pigcore`.
    def __eq__(self, other: object) -> bool:
        return self._key() == other._key() if isinstance(other, _Event) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> tuple[object, ...]:
        return type(self), *[getattr(self, f.name) for f in attrs.fields(type(self)) if f.eq]

    def __repr__(self) -> str:
        shown = [*self.__match_args__, "revision"]
        return f"{type(self).__name__}({', '.join(f'{n}={getattr(self, n)!r}' for n in shown)})"


@cache
def _english() -> Callable[[Any], str]:
    """Import the sentences on first use, to keep `import pigcore` quick."""
    from .sentences import describe_event

    return describe_event


def _to_json(value: object) -> object:
    if isinstance(value, State):
        return value.to_dict()
    if isinstance(value, Throw):
        return write_throw(value)
    if isinstance(value, tuple):
        return list(value)
    return str(value) if isinstance(value, Word) else value


@attrs.frozen(eq=False, repr=False, weakref_slot=False)
class RolledOff(_Event):
    """A player threw in the roll-off."""

    seat: int
    player: str
    face: int


@attrs.frozen(eq=False, repr=False, weakref_slot=False)
class GameStarted(_Event):
    """The game began, with this player to move."""

    seat: int
    player: str


@attrs.frozen(eq=False, repr=False, weakref_slot=False)
class TurnStarted(_Event):
    """A player is up. Each such event gets one :class:`TurnEnded`."""

    seat: int
    player: str
    round: int


@attrs.frozen(eq=False, repr=False, weakref_slot=False)
class Rolled(_Event):
    """A player threw. After a bust or a wipe, ``turn_total`` is 0."""

    seat: int
    player: str
    throw: Throw
    turn_total: int


@attrs.frozen(eq=False, repr=False, weakref_slot=False)
class TurnEnded(_Event):
    """A turn is over. ``lost`` is the turn total that was not banked, plus a wiped score."""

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


@attrs.frozen(eq=False, repr=False, weakref_slot=False)
class Resigned(_Event):
    """A player left the game."""

    seat: int
    player: str


@attrs.frozen(eq=False, repr=False, weakref_slot=False)
class FinalRoundStarted(_Event):
    """The target has been banked, and somebody still has a turn.

    It can recur: for each tie-break, and after a resignation or a wipe has called one off.
    """

    tie_break: bool


@attrs.frozen(eq=False, repr=False, weakref_slot=False)
class GameEnded(_Event):
    """The game is over. ``winners`` are names."""

    winners: tuple[str, ...]


@attrs.frozen(eq=False, repr=False, weakref_slot=False)
class Undone(_Event):
    """The last move was taken back. This event is delivered, but not kept in the history."""

    seat: int | None = attrs.field(default=None, kw_only=True, eq=False)
    """Whose move it was. This and ``player`` are no part of equality."""
    player: str | None = attrs.field(default=None, kw_only=True, eq=False)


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
