"""A game in progress."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import Any, Literal, TypeVar

from .._rules import checks
from .._rules.checks import show
from .._rules.dice import D6, Rng
from .._rules.enums import HOLD, Action
from .._rules.errors import (
    GameOverError,
    IllegalMoveError,
    OutOfTurnError,
    SetupError,
    StaleMoveError,
)
from .._rules.rolloff import RollOff, thrown
from .._rules.rules import PIG, Rules
from .._rules.state import State
from .allowance import MAX_TURNS, Allowance
from .audience import Audience, check_listener
from .autoplay import Answer, autoplay
from .bot import to_action
from .events import Event
from .log import Log
from .protocols import AsyncPlayer, Player
from .record import Record
from .seats import Seats, check_seed, names_of

if sys.version_info < (3, 11):
    from typing_extensions import Self
else:
    from typing import Self

_E = TypeVar("_E", bound=Event)


def _faces(rng: Rng) -> Iterator[Any]:
    while True:
        yield D6.draw(rng).faces[0]


class PigGame:
    """A game of Pig, from the roll-off to the winners.

    A move is whole or absent: whatever is refused or raises, the game stays playable. Every call
    that moves returns the events of its own moves. One game belongs to one thread at a time.

    :param players: In seat order. A plain name is a seat that your frontend drives.
    :param rules: The variant to play.
    :param seed: Gives the dice of ``random.Random(seed)``, and seeds the players' streams.
    :param rng: Replaces the dice's stream.
    :param first: A name, which skips the roll-off, or a finished roll-off thrown at the table.

    >>> game = PigGame(["Ada", "Bo"], first="Ada")
    >>> for event in game.roll(6) + game.hold():
    ...     print(event)
    Ada throws 6, for a turn total of 6.
    Ada banks 6 and has 6.
    Round 1: Bo is up.
    """

    def __init__(
        self,
        players: Sequence[str | Player | AsyncPlayer],
        rules: Rules = PIG,
        *,
        seed: int | None = None,
        rng: Rng | None = None,
        first: str | RollOff | None = None,
    ) -> None:
        seed = self._set_table(players, rules, seed, rng)
        names = self._seats.names
        draws = 0
        if first is None:
            first = thrown(len(names), _faces(self._rng))
            draws = len(first._throws)
        if not isinstance(first, RollOff):
            if first not in names:
                raise SetupError(f"first must be one of {names} or a RollOff, not {show(first)}")
            self._log = Log(names, State._opening(len(names), names.index(first), rules))
        elif first.players != len(names) or first.winner is None:
            raise SetupError(f"first must be a finished roll-off of {len(names)}, not {first}")
        else:
            self._log = Log(names, State._opening(len(names), first.current, rules), first)
        self._log.draws = draws
        self._seats.prepare(seed, 0)

    @classmethod
    def from_state(
        cls,
        state: State,
        players: Sequence[str | Player | AsyncPlayer],
        *,
        seed: int | None = None,
        rng: Rng | None = None,
    ) -> Self:
        """Start a game at any position, with a player for each of its seats."""
        game = cls.__new__(cls)
        seed = game._set_table(players, checks.instance("state", state, State).rules, seed, rng)
        game._log = Log(game._seats.names, state)
        game._seats.prepare(seed, 0)
        return game

    @classmethod
    def resume(
        cls,
        record: Record,
        players: Sequence[str | Player | AsyncPlayer] = (),
        *,
        seed: int | None = None,
        rng: Rng | None = None,
    ) -> Self:
        """Go on with a recorded game. Its history is rebuilt, but not announced again.

        ``players`` are matched to seats by name, and your frontend drives the other seats. With
        the original ``seed``, the dice go on as if the game had never stopped. An ``rng`` is used
        as it stands.
        """
        seated = checks.instance("record", record, Record).names
        players = checks.several("players", players, checks.MAX_PLAYERS)
        given = dict(zip(names_of(players), players, strict=True))
        for name in given:
            if name not in seated:
                raise SetupError(f"{name!r} has no seat in this game: its players are {seated}")
        game = cls.__new__(cls)
        seed = game._set_table([given.get(name, name) for name in seated], record.rules, seed, rng)
        game._log = record._replay()
        if seed is not None and rng is None:
            for _ in range(game._log.draws):
                game._rng.random()
        game._seats.prepare(seed, record.revision)
        return game

    def _set_table(
        self,
        players: Sequence[str | Player | AsyncPlayer],
        rules: Rules,
        seed: int | None,
        rng: Rng | None,
    ) -> int | None:
        """Set up all but the log, and return the checked seed."""
        seed = check_seed(seed)
        if rng is not None and (isinstance(rng, type) or not callable(getattr(rng, "random", 0))):
            raise SetupError(f"rng must be an object with a random() method, not {show(rng)}")
        self._seats = Seats(players, rules)
        self._rng = Random(seed) if rng is None else rng
        self._audience = Audience()
        return seed

    # What can be read off a game.

    @property
    def names(self) -> tuple[str, ...]:
        """The players' names, by seat."""
        return self._log.names

    @property
    def rules(self) -> Rules:
        """The rules of this game."""
        return self._log.state.rules

    @property
    def state(self) -> State:
        """The position now."""
        return self._log.state

    @property
    def scoreboard(self) -> dict[str, int]:
        """Each name with its banked score, in seat order."""
        return dict(zip(self.names, self.state.scores, strict=True))

    @property
    def current_player(self) -> str | None:
        """The mover's name, or ``None`` at the end."""
        return None if self.is_over else self.names[self.state.current]

    @property
    def round(self) -> int:
        """The round, from 1. It rises when play passes the seat that started."""
        return self._log.round

    @property
    def is_over(self) -> bool:
        """Whether the game has ended."""
        return self._log.state.is_over

    @property
    def winners(self) -> tuple[str, ...]:
        """The winners' names: none, until the game is over."""
        return tuple(self.names[seat] for seat in self.state.winners)

    @property
    def history(self) -> tuple[Event, ...]:
        """Every event so far, less those of moves that were taken back."""
        return tuple(self._log.events)

    @property
    def record(self) -> Record:
        """The game so far, to save and to :meth:`resume`."""
        return Record._of(self._log)

    @property
    def revision(self) -> int:
        """A number that starts at 0, and rises with every move and every undo."""
        return self._log.revision

    @property
    def can_undo(self) -> bool:
        """Whether there is a move to take back."""
        return self._log.can_undo

    def __repr__(self) -> str:
        stage = "over" if self.is_over else f"{self.current_player} to move"
        return f"<PigGame {self.scoreboard}, {stage}>"

    # Listening.

    def subscribe(self, listener: Callable[[Event], object]) -> Callable[[], None]:
        """Call ``listener`` with the events of all later moves. Return how to unsubscribe.

        Events are delivered in order, after their move is made. A listener may itself move,
        subscribe or unsubscribe. If it raises, the others still get every event, the move stands,
        and then the error reaches whoever moved.
        """
        check_listener(listener)
        return self._audience.subscribe(listener)

    def on(self, kind: type[_E], listener: Callable[[_E], object]) -> Callable[[], None]:
        """Subscribe to one kind of event. Return how to unsubscribe."""
        if not (isinstance(kind, type) and issubclass(kind, Event)):
            raise SetupError(f"on() takes an event class, such as TurnEnded, not {show(kind)}")
        check_listener(listener)
        return self._audience.subscribe(lambda event: isinstance(event, kind) and listener(event))

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_audience": Audience()}

    # Moving.

    def start(self) -> tuple[Event, ...]:
        """Announce the opening, and return its events. A second call does nothing.

        Any move does this first, but returns only its own events.
        """
        if self._log.events:
            return ()
        self._log.open()
        return self._announce(tuple(self._log.events))

    def roll(
        self, *faces: int | str, by: str | None = None, at: int | None = None
    ) -> tuple[Event, ...]:
        """Throw for the mover.

        :param faces: What real dice showed at the table. With none, the game throws.
        :param by: Who is moving. If it is not their turn: :class:`OutOfTurnError`.
        :param at: The revision that they saw. If it is not the latest: :class:`StaleMoveError`.
        """
        self._check("roll", by, at)
        if faces:
            return self._move(self._log.roll, self.rules.dice.find(*faces))
        return self._throw()

    def hold(self, *, by: str | None = None, at: int | None = None) -> tuple[Event, ...]:
        """Bank the mover's turn total. ``by`` and ``at`` are as for :meth:`roll`."""
        self._check("hold", by, at)
        return self._move(self._log.hold)

    def act(
        self,
        action: Action | Literal["roll", "hold"],
        *,
        by: str | None = None,
        at: int | None = None,
    ) -> tuple[Event, ...]:
        """Roll or hold, as ``action`` says."""
        if to_action(action, "the caller") is HOLD:
            return self.hold(by=by, at=at)
        return self.roll(by=by, at=at)

    def skip_turn(self, *, by: str | None = None, at: int | None = None) -> tuple[Event, ...]:
        """End the mover's turn like a bust, even at zero: for a turn that timed out."""
        self._check("skip the turn", by, at)
        return self._move(self._log.skip_turn)

    def resign(self, name: str) -> tuple[Event, ...]:
        """Take a player out of the game, in turn or not."""
        self._check("resign", None, None)
        active = tuple(self.names[seat] for seat in self.state._active_from(0))
        if name not in active:
            raise IllegalMoveError(f"{show(name)} cannot resign: those still playing are {active}")
        return self._move(self._log.resign, self.names.index(name))

    def undo(self, *, at: int | None = None) -> tuple[Event, ...]:
        """Take back the last move. The dice are not rewound, so nobody can peek."""
        self._check_revision("undo", at)
        if not self.can_undo:
            raise IllegalMoveError("there is no move to take back: check can_undo first")
        return self._announce((self._log.undo(),))

    def _check(self, verb: str, by: str | None, at: int | None) -> None:
        self._check_revision(verb, at)
        mover = self.current_player
        if mover is None:
            winners = " and ".join(self.winners)
            raise GameOverError(f"cannot {verb}, as {winners} won: start a new game, or undo")
        if by is not None and by != mover:
            who = by if by in self.names else f"{show(by)}, who has no seat,"
            raise OutOfTurnError(f"{who} cannot {verb}: it is {mover}'s turn", by, mover)

    def _check_revision(self, verb: str, at: int | None) -> None:
        if at is not None and checks.as_integer(at) != self.revision:
            raise StaleMoveError(
                f"cannot {verb} at revision {show(at)}, as the game is at {self.revision}: "
                "look at it again first"
            )

    def _throw(self) -> tuple[Event, ...]:
        throw = self._log.state.rules.dice.draw(self._rng)
        self._log.draws += 1
        return self._move(self._log.roll, throw)

    def _move(self, move: Callable[..., None], *details: object) -> tuple[Event, ...]:
        """Write a move to the log, announce what that adds, and return the move's own events."""
        known = len(self._log.events)
        move(*details)
        events = self._announce(tuple(self._log.events[known:]))
        return events if known else tuple(event for event in events if event.revision)

    def _announce(self, events: tuple[Event, ...]) -> tuple[Event, ...]:
        # Players observe from a queue of their own, so that they are up to date even when a
        # listener, with events still queued behind it, asks them to move.
        observers, audience = self._seats.observers, self._audience
        if audience.listeners:
            audience.post(events)
        try:
            if observers.listeners:
                observers.post(events)
                observers.deliver()
        finally:
            if audience.listeners:
                audience.deliver()
        return events

    # Letting the players move.

    def step(self) -> tuple[Event, ...]:
        """Ask the current :class:`Player` for one move, and make it."""
        if self._seats.can_ask(self.state):
            self.start()
        self._check("step", None, None)
        return self._obey(self._ask(can_await=False))

    def play(self, *, max_turns: int = MAX_TURNS) -> tuple[Event, ...]:
        """Let the players move until the game ends, or until a plain name is up.

        If neither has happened after ``max_turns`` turns: :class:`TurnLimitError`.
        """
        allowance = Allowance(checks.whole("max_turns", max_turns, 1))
        self.start()
        log, seats, listeners = self._log, self._seats, self._audience.listeners
        events: list[Event] = []
        while seats.can_ask(log.state):
            allowance.check(log.state)
            if listeners or seats.observers.listeners or not seats.policies[log.state.current]:
                answer = self._ask(can_await=False)
            else:
                known = len(log.events)
                unheeded = autoplay(log, seats, self._rng, listeners, allowance)
                if unheeded is None:
                    events += log.events[known:]
                    continue
                answer = unheeded
                events += [e for e in log.events[known:] if e.revision <= answer.revision]
            events += (moved := self._obey(answer))
            allowance.spend(turn_ended=len(moved) > 1)
        return tuple(events)

    async def play_async(self, *, max_turns: int = MAX_TURNS) -> tuple[Event, ...]:
        """Like :meth:`play`, and await async players, under any event loop.

        An answer is dropped if the revision has changed meanwhile, and whoever is up is asked
        afresh. A pending ``decide`` is never interrupted: after :meth:`resign`, :meth:`skip_turn`
        or :meth:`undo`, cancel this call and make it again.
        """
        allowance = Allowance(checks.whole("max_turns", max_turns, 1))
        self.start()
        events: list[Event] = []
        while self._seats.can_ask(self.state):
            allowance.check(self.state)
            answer = self._ask(can_await=True)
            if inspect.isawaitable(answer.action):
                answer = answer._replace(action=await answer.action)
            events += (moved := self._obey(answer))
            allowance.spend(turn_ended=len(moved) > 1)
        return tuple(events)

    def _ask(self, *, can_await: bool) -> Answer:
        state, revision = self._log.state, self._log.revision
        return Answer(state.current, revision, self._seats.ask(state, can_await=can_await))

    def _obey(self, answer: Answer) -> tuple[Event, ...]:
        """Make the move, unless the game has moved on while the player was deciding."""
        if answer.revision != self._log.revision:
            return ()
        if to_action(answer.action, self._log.names[answer.seat]) is HOLD:
            return self._move(self._log.hold)
        return self._throw()
