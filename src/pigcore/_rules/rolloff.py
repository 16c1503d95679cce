"""The throws that pick who starts."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count
from typing import SupportsIndex

import attrs

from . import checks
from .dice import D6, Rng
from .errors import IllegalMoveError, SetupError, UnknownThrowError, coded

_MAX_ROUNDS = 1000


@attrs.frozen(init=False, repr=False)
class RollOff:
    """Everyone throws a six-sided die, and the highest starts. A tie throws again.

    >>> roll_off = RollOff(3)
    >>> for face in (6, 6, 2, 3, 5):
    ...     roll_off = roll_off.roll(face)
    >>> roll_off.winner
    1
    """

    players: int
    """How many seats there are."""
    current: int
    """The seat to throw, or once there is one the winner, who opens the game."""
    winner: int | None
    """The seat that starts, or ``None`` while that is open."""
    _throws: tuple[tuple[int, int], ...]

    def __init__(self, players: SupportsIndex) -> None:
        players = checks.whole("players", players, 2, checks.MAX_PLAYERS)
        self.__attrs_init__(players, 0, None, ())

    def roll(self, face: SupportsIndex) -> RollOff:
        """Return the roll-off after the current seat has thrown ``face``."""
        if self.winner is not None:
            message = f"seat {self.winner} has won the roll-off: start the game"
            raise coded(IllegalMoveError(message), "roll-off-over")
        earlier = [earlier_face for _, earlier_face in self._throws]
        return thrown(self.players, iter([*earlier, check_face(face)]))

    def __repr__(self) -> str:
        stage = "current" if self.winner is None else "winner"
        return f"<RollOff players={self.players} {stage}={self.current}>"


def throws_in(roll_off: RollOff) -> tuple[tuple[int, int], ...]:
    """Return the seat and the face of every throw so far. They are not public."""
    return roll_off._throws  # noqa: SLF001


def check_face(face: object) -> int:
    number = checks.as_integer(face)
    if number is None or not 1 <= number <= 6:
        message = (
            f"a roll-off throw is a whole number from 1 to 6, not {checks.show(face)}"
        )
        raise coded(UnknownThrowError(message, (face,)), "bad-roll-off-throw")
    return number


def drawn(players: int, rng: Rng) -> RollOff:
    """Return a finished roll-off, with one draw for each throw."""
    return thrown(players, (int(D6.draw(rng).faces[0]) for _ in count()))


def thrown(players: int, faces: Iterator[int]) -> RollOff:
    """Return the roll-off that takes these faces until it is won, or they run out."""
    throws: list[tuple[int, int]] = []
    seats = list(range(players))
    for _ in range(_MAX_ROUNDS):
        this_round = list(zip(seats, faces, strict=False))
        throws += this_round
        waiting = seats[len(this_round) :]
        if not waiting:
            highest = max(face for _, face in this_round)
            seats = [seat for seat, face in this_round if face == highest]
        if waiting or len(seats) == 1:
            winner = None if waiting else seats[0]
            roll_off = RollOff.__new__(RollOff)
            current = (waiting or seats)[0]
            roll_off.__attrs_init__(players, current, winner, tuple(throws))
            return roll_off
    raise SetupError(
        f"the roll-off is still tied after {_MAX_ROUNDS:,} rounds: "
        "use dice that vary, or name who starts with first="
    )
