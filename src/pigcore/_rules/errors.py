"""Every error that pigcore raises."""


class PigError(Exception):
    """The base of all pigcore errors."""


class SetupError(PigError, ValueError):
    """Rules, dice, players, a state or another argument cannot be used as given."""


class IllegalMoveError(PigError):
    """A move was refused. The game is as it was."""


class GameOverError(IllegalMoveError):
    """The game has ended."""


class OutOfTurnError(IllegalMoveError):
    """Somebody moved during another player's turn."""

    player: str
    """Who tried to move."""
    expected: str
    """Whose turn it is."""

    def __init__(self, message: str, player: str, expected: str) -> None:
        super().__init__(message)
        self.player = player
        self.expected = expected

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (str(self), self.player, self.expected), vars(self)


class MustRollError(IllegalMoveError):
    """The mover held before the turn's first throw, or after a throw that forces another."""


class StaleMoveError(IllegalMoveError):
    """The move was meant for another revision of the game."""


class UnknownThrowError(IllegalMoveError):
    """The dice cannot land this way."""

    faces: tuple[object, ...]
    """The faces as they were given."""

    def __init__(self, message: str, faces: tuple[object, ...]) -> None:
        super().__init__(message)
        self.faces = faces

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (str(self), self.faces), vars(self)


class PolicyError(PigError):
    """A player or policy gave an answer that is no action, or is unfit for what was asked."""


class TurnLimitError(PigError):
    """The game does not come to an end, as when nobody ever holds."""


class RecordError(PigError):
    """The data is not a game that this release can open."""
