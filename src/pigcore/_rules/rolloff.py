"""The throws that pick who starts."""

from __future__ import annotations

from collections.abc import Iterator

import attrs

from . import checks
from .dice import D6
from .drafts import draft_of
from .errors import IllegalMoveError, SetupError, UnknownThrowError

MAX_ROUNDS = 1000

_Round = tuple[tuple[int, int], ...]


@attrs.frozen(init=False, repr=False)
class RollOff:
    """Everyone throws a six-sided die and the highest starts; those tied for it throw again.

    >>> roll_off = RollOff(3)
    >>> for face in (6, 6, 2, 3, 5):
    ...     roll_off = roll_off.roll(face)
    >>> roll_off.winner
    1
    """

    players: int
    """How many seats there are."""
    _contenders: tuple[int, ...]
    _past_rounds: tuple[_Round, ...]
    _round: _Round

    def __init__(self, players: int) -> None:
        players = checks.whole("players", players, 2, checks.MAX_PLAYERS)
        self.__attrs_init__(players, tuple(range(players)), (), ())

    @property
    def current(self) -> int:
        """The seat to throw. Once there is a winner, that is the winner, who opens the game."""
        return self._contenders[len(self._round)]

    @property
    def winner(self) -> int | None:
        """The seat that starts, or ``None`` while that is open."""
        return self._contenders[0] if len(self._contenders) == 1 else None

    def roll(self, face: int) -> RollOff:
        """Return the roll-off after the current seat has thrown ``face``."""
        if self.winner is not None:
            raise IllegalMoveError(f"seat {self.winner} has won the roll-off: start the game")
        try:
            return self._after(int(D6.find(face).faces[0]))
        except UnknownThrowError:
            message = f"a roll-off throw is a whole number from 1 to 6, not {checks.show(face)}"
            raise UnknownThrowError(message, (face,)) from None

    def _after(self, face: int) -> RollOff:
        contenders, past_rounds = self._contenders, self._past_rounds
        throws: _Round = (*self._round, (self.current, face))
        if len(throws) == len(contenders):
            highest = max([face for _, face in throws])
            contenders = tuple([seat for seat, face in throws if face == highest])
            past_rounds, throws = (*past_rounds, throws), ()
            if len(contenders) > 1 and len(past_rounds) == MAX_ROUNDS:
                raise SetupError(
                    f"the roll-off is still tied after {MAX_ROUNDS:,} rounds: "
                    "use dice that vary, or name who starts with first="
                )
        after = _draft()
        after.players, after._contenders = self.players, contenders
        after._past_rounds, after._round = past_rounds, throws
        after.__class__ = RollOff
        return after  # type: ignore[no-any-return]

    def _throws(self) -> Iterator[tuple[int, int]]:
        """Yield the seat and the face of every throw so far."""
        for throws in (*self._past_rounds, self._round):
            yield from throws

    def __repr__(self) -> str:
        stage = "current" if self.winner is None else "winner"
        return f"<RollOff players={self.players} {stage}={self.current}>"


_draft = draft_of(RollOff)
