"""Every error that pigcore raises, and the codes that tell them apart."""

import re
from typing import Any, TypeVar

from .._support.text import shown

_E = TypeVar("_E", bound="PigError")

CODES: dict[str, dict[str, type]] = {
    # Each class has a code for errors that have none of their own.
    "error": {},
    "bad-setup": {},
    "illegal-move": {},
    "game-over": {},
    "out-of-turn": {"player": str, "expected": str},
    "must-roll": {},
    "stale-move": {},
    "bad-throw": {"faces": list},
    "bad-policy": {},
    "turn-limit": {},
    "bad-record": {},
    # Mistakes in setting a game up.
    "blank-name": {},
    "name-too-long": {"most": int},
    "bad-name": {},
    "duplicate-name": {"name": str},
    "unknown-player": {"player": str},
    "too-few-players": {"least": int},
    "too-many-players": {"most": int},
    "bad-target": {"least": int, "most": int},
    "bad-head-start": {"player": str, "most": int},
    "house-rule-misfit": {"rule": str},
    "house-rule-failed": {"rule": str},
    "missing-house-rule": {"rule": str},
    "adapter-failed": {"adapter": str},
    "newer-record": {},
    # Mistakes in play.
    "must-roll-again": {},
    "unknown-throw": {"given": str, "example": list},
    "ambiguous-throw": {"given": str},
    "bad-roll-off-throw": {},
    "roll-off-over": {},
    "already-resigned": {"player": str},
    "nothing-to-undo": {},
}
"""Every code, with the details that it always has. Both stay for good."""


def type_word(kind: type) -> str:
    """Return a class's name as JSON has it: `TurnEnded` is "turn-ended"."""
    return "-".join(re.findall("[A-Z][a-z]+", kind.__name__)).lower()


def coded(error: _E, code: str, **details: object) -> _E:
    """Give an error a code of its own, and the details that go with it."""
    error.code = code
    error.details = error.details | details
    return error


class PigError(Exception):
    """The base of all pigcore errors. ``str()`` speaks to the programmer.

    Errors are equal if their :meth:`to_dict` is.
    """

    code: str = "error"
    """A stable word for what went wrong, such as ``"duplicate-name"``."""
    details: dict[str, Any]
    """JSON data with all that a sentence about it needs."""

    def __init__(self, *args: object) -> None:
        super().__init__(*args)
        self.details = {}

    def to_dict(self) -> dict[str, Any]:
        """Return the error as JSON data, which :func:`error_from_dict` reads."""
        kind = next(kind for kind in type(self).__mro__ if kind in KINDS)
        details = dict(getattr(self, "details", {}))  # A subclass may have set none.
        return {
            "type": type_word(kind),
            "code": self.code,
            "message": str(self),
            "details": details,
        }

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, PigError):
            return NotImplemented
        return self.to_dict() == other.to_dict()

    def __hash__(self) -> int:
        return hash(str(self))

    def __reduce__(self) -> tuple[object, ...]:
        # This goes past the constructor, as a subclass's may take more.
        return type(self).__new__, (type(self), *self.args), vars(self)


class SetupError(PigError, ValueError):
    """Rules, dice, players, a state or another argument cannot be used as given."""

    code = "bad-setup"


class IllegalMoveError(PigError):
    """A move was refused. The game is as it was."""

    code = "illegal-move"


class GameOverError(IllegalMoveError):
    """The game has ended."""

    code = "game-over"


class OutOfTurnError(IllegalMoveError):
    """Somebody moved during another player's turn."""

    code = "out-of-turn"
    player: str
    """Who tried to move."""
    expected: str
    """Whose turn it is."""

    def __init__(self, message: str, player: str, expected: str) -> None:
        super().__init__(message)
        self.player = player
        self.expected = expected
        self.details = {"player": shown(player), "expected": expected}


class MustRollError(IllegalMoveError):
    """The mover held before the turn's first throw, or after a forcing one."""

    code = "must-roll"


class StaleMoveError(IllegalMoveError):
    """The move was meant for another revision of the game."""

    code = "stale-move"


class UnknownThrowError(IllegalMoveError):
    """The dice cannot land this way."""

    code = "bad-throw"
    faces: tuple[object, ...]
    """The faces as they were given."""

    def __init__(self, message: str, faces: tuple[object, ...]) -> None:
        super().__init__(message)
        self.faces = faces
        data = [
            face if type(face) is int and abs(face) < 2**53 else shown(face)
            for face in faces
        ]
        self.details = {"faces": data}


class PolicyError(PigError):
    """A player or policy answered with no action, or is unfit for what was asked."""

    code = "bad-policy"


class TurnLimitError(PigError):
    """The game does not come to an end, as when nobody ever holds."""

    code = "turn-limit"


class RecordError(PigError):
    """The data is not a game that this release can open."""

    code = "bad-record"


KINDS: list[type[PigError]] = [
    PigError,
    *PigError.__subclasses__(),
    *IllegalMoveError.__subclasses__(),
]
"""The classes by which JSON knows an error. A user's subclass goes by its base."""
