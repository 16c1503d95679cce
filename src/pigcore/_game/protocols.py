"""What a policy, a player and a game are. A class fits without inheriting."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, Protocol, TypeAlias, runtime_checkable

from .._rules.enums import Action
from .._rules.state import State
from .events import Event


@runtime_checkable
class Policy(Protocol):
    """A way to decide. A plain function of the state is a policy."""

    def __call__(self, state: State, /) -> Action | Literal["roll", "hold"]:
        """Choose for the mover. pigcore asks only where holding is legal."""
        ...


@runtime_checkable
class Player(Protocol):
    """Somebody with a name who decides."""

    @property
    def name(self) -> str:
        """The player's name. A plain attribute fits."""
        ...

    def decide(self, state: State, /) -> Action | Literal["roll", "hold"]:
        """Choose a move. It is asked before every throw, also where it must roll."""
        ...


@runtime_checkable
class AsyncPlayer(Protocol):
    """A player whose answer is awaited, by :meth:`PigGame.play_async`."""

    @property
    def name(self) -> str:
        """The player's name. A plain attribute fits."""
        ...

    async def decide(self, state: State, /) -> Action | Literal["roll", "hold"]:
        """Choose a move. It is asked before every throw, also where it must roll."""
        ...


Participant: TypeAlias = str | Player | AsyncPlayer


@runtime_checkable
class Game(Protocol):
    """What a frontend needs of a :class:`PigGame`, or of a proxy of a remote game.

    This protocol never grows.
    """

    @property
    def names(self) -> tuple[str, ...]:
        """The players' names, by seat."""
        ...

    @property
    def state(self) -> State:
        """The position now."""
        ...

    @property
    def revision(self) -> int:
        """A number that rises with every change."""
        ...

    def roll(
        self, *, by: str | None = None, at: int | None = None
    ) -> tuple[Event, ...]:
        """Throw for the mover."""
        ...

    def hold(
        self, *, by: str | None = None, at: int | None = None
    ) -> tuple[Event, ...]:
        """Bank the mover's turn total."""
        ...

    def resign(self, name: str) -> tuple[Event, ...]:
        """Take a player out of the game."""
        ...

    def subscribe(self, listener: Callable[[Event], object]) -> Callable[[], None]:
        """Call ``listener`` with every event, until the returned function is called."""
        ...
