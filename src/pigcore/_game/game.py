"""A game in progress."""

from __future__ import annotations

import copy
import inspect
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal, SupportsIndex, TypeVar

from .._rules import checks
from .._rules.checks import show
from .._rules.dice import Rng
from .._rules.enums import HOLD, ROLL, Action
from .._rules.errors import (
    GameOverError,
    IllegalMoveError,
    OutOfTurnError,
    SetupError,
    StaleMoveError,
    coded,
)
from .._rules.rolloff import RollOff, drawn, throws_in
from .._rules.rules import PIG, Rules, check_table_size
from .._rules.state import State, active_from
from .bot import Bot, to_action
from .events import Event, TurnEnded, TurnStarted
from .listeners import EventDispatcher, check_listener
from .log import MAX_TURNS, Log, TurnBudget
from .protocols import Participant
from .record import Record, copy_of_metadata, log_of, record_of
from .seats import (
    Seat,
    check_owners_apart,
    check_seed,
    dice_stream,
    first_seat,
    name_of,
    names_of,
    opening_scores,
    seat_of,
)

if sys.version_info < (3, 11):
    from typing_extensions import Self
else:
    from typing import Self

_E = TypeVar("_E", bound=Event)


class PigGame:
    """A game of Pig, from the roll-off to the winners.

    A move is whole or absent: whatever is refused or raises, the game stays playable.
    Every call that moves returns the events of its own moves. One game belongs to one
    thread at a time. A copy or a pickle is an independent game, without the listeners.
    It throws the same dice only if the game was given a ``seed`` or an ``rng``.

    :param players: In seat order. A plain name is a seat that your frontend drives.
    :param rules: The variant to play.
    :param seed: Gives the dice of ``random.Random(seed)``, and seeds the players'
        streams.
    :param rng: Replaces the dice's stream.
    :param first: A name, which skips the roll-off, or a finished roll-off thrown at the
        table.
    :param head_start: Scores to begin on, by name. Each is below the target. One from
        which :class:`ExactTarget` lets nobody finish, such as 99, is refused.
    :param metadata: Your app's own data, to be saved with the game. It is copied.

    >>> game = PigGame(["Ada", "Bo"], first="Ada")
    >>> for event in game.roll(6) + game.hold():
    ...     print(event)
    Ada throws 6, for a turn total of 6.
    Ada banks 6 and has 6.
    Round 1: Bo is up.
    """

    metadata: dict[str, Any]
    """Your app's own JSON data, which a record keeps. Changing it is no move."""

    def __init__(
        self,
        players: Sequence[Participant],
        rules: Rules = PIG,
        *,
        seed: SupportsIndex | None = None,
        rng: Rng | None = None,
        first: str | RollOff | None = None,
        head_start: Mapping[str, int] | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> None:
        seed = check_seed(seed)
        rng = dice_stream(seed, rng)
        players = checks.several("players", players, checks.MAX_PLAYERS)
        check_table_size(len(players), checks.instance("rules", rules, Rules))
        names, draws = names_of(players), 0
        scores = opening_scores({} if head_start is None else head_start, names, rules)
        if first is None and len(names) == 1:
            first = names[0]
        elif first is None:
            first = drawn(len(names), rng)
            draws = len(throws_in(first))
        starter = first_seat(first, names)
        state = State(scores, current=starter, first=starter, rules=rules)
        log = Log(names, state, first if isinstance(first, RollOff) else None)
        log.draws = draws
        self._set_up(log, players, seed, rng, metadata)

    @classmethod
    def from_state(
        cls,
        state: State,
        players: Sequence[Participant],
        *,
        seed: SupportsIndex | None = None,
        rng: Rng | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Self:
        """Start a game at any position, with a player for each of its seats."""
        players = checks.several("players", players, checks.MAX_PLAYERS)
        log = Log(names_of(players), checks.instance("state", state, State))
        seed = check_seed(seed)
        dice = dice_stream(seed, rng)
        return cls._set_up(cls.__new__(cls), log, players, seed, dice, metadata)

    @classmethod
    def resume(
        cls,
        record: Record,
        players: Sequence[Participant] = (),
        *,
        seed: SupportsIndex | None = None,
        rng: Rng | None = None,
    ) -> Self:
        """Go on with a recorded game. Its history is rebuilt, but not announced again.

        ``players`` are matched to seats by name, and your frontend drives the other
        seats. With the original ``seed``, the dice go on as if the game had never
        stopped. An ``rng`` is used as it stands.
        """
        seated = checks.instance("record", record, Record).names
        players = checks.several("players", players, checks.MAX_PLAYERS)
        given = dict(zip(names_of(players), players, strict=True))
        for name in given:
            seat_of(name, seated)
        log, seed = log_of(record), check_seed(seed)
        dice = dice_stream(seed, rng)
        if seed is not None and rng is None:
            for _ in range(log.draws):
                dice.random()
        players = [given.get(name, name) for name in seated]
        return cls._set_up(cls.__new__(cls), log, players, seed, dice, record.metadata)

    def _set_up(
        self,
        log: Log,
        players: Sequence[Participant],
        seed: int | None,
        rng: Rng,
        metadata: object,
    ) -> Self:
        self.metadata = {}
        if metadata is not None:
            self.metadata = copy_of_metadata(metadata, SetupError)
        self._log, self._seed, self._rng = log, seed, rng
        self._seats = [
            Seat(player, n, seed, log.revision) for n, player in enumerate(players)
        ]
        check_owners_apart(self._seats)
        # Players observe through a dispatcher of their own, so that they are up to date
        # even when a listener, with events still waiting behind it, asks them to move.
        self._observers, self._listeners = EventDispatcher(log), EventDispatcher(log)
        for number, seat in enumerate(self._seats):
            self._welcome(number, seat)
        return self

    def _welcome(self, number: int, seat: Seat) -> None:
        """Run a player's hooks, as the player sits down."""
        seat.reset()
        if seat.observe:
            seat.unsubscribe = self._observers.subscribe(seat.observe)
        is_bot = isinstance(seat.player, Bot)
        self._log.hand_over(number, self.revision + 1, to_bot=is_bot)

    def replace_player(self, player: Participant) -> None:
        """Give the seat of the same name to another player. A plain name takes it back.

        The history, the dice, the listeners and the revision stay as they are. An
        answer that the replaced player is still working on is dropped.
        """
        number = seat_of(name_of(player), self.names)
        old, new = self._seats[number], Seat(player, number, self._seed, self.revision)
        check_owners_apart([*self._seats, new])
        self._welcome(number, new)
        self._seats[number] = new
        if old.unsubscribe:
            old.unsubscribe()

    # What can be read off a game.

    @property
    def names(self) -> tuple[str, ...]:
        """The players' names, by seat."""
        return self._log.names

    @property
    def players(self) -> tuple[Participant, ...]:
        """Who has each seat now. A plain name is a seat that your frontend drives."""
        return tuple([seat.player for seat in self._seats])

    @property
    def rules(self) -> Rules:
        """The rules of this game."""
        return self._log.opening.rules

    @property
    def state(self) -> State:
        """The position now."""
        return self._log.journal[-1].state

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
        """The round, from 1. It rises when play passes the seat that started.

        With rounds, those that a starting position has behind it count too.
        """
        return self._log.round

    @property
    def is_over(self) -> bool:
        """Whether the game has ended."""
        return self._log.journal[-1].state.is_over

    @property
    def winners(self) -> tuple[str, ...]:
        """The winners' names: none before the end, or if a lone player resigned."""
        return tuple(self.names[seat] for seat in self.state.winners)

    @property
    def history(self) -> tuple[Event, ...]:
        """Every event so far, less those of moves that were taken back."""
        return self._log.history

    @property
    def score_sheet(self) -> tuple[Mapping[str, TurnEnded], ...]:
        """The game as on paper: for each round, the turns that have ended, by name."""
        rows: dict[int, dict[str, TurnEnded]] = {}
        round = 1
        for event in self.history:
            if isinstance(event, TurnStarted):
                round = event.round
            elif isinstance(event, TurnEnded):
                rows.setdefault(round, {})[event.player] = event
        return tuple(rows.values())

    @property
    def record(self) -> Record:
        """The game so far, to save and to :meth:`resume`."""
        return record_of(self._log, self.metadata)

    @property
    def revision(self) -> int:
        """A number that starts at 0, and rises with every move and every undo."""
        return self._log.revision

    @property
    def can_undo(self) -> bool:
        """Whether there is a move to take back."""
        return bool(self._log.moves_back_to(None))

    def can_undo_by(self, name: str) -> bool:
        """Whether ``undo(by=name)`` has a move to take back."""
        return bool(self._moves_back_by(name))

    def _moves_back_by(self, name: str) -> list[tuple[int, int]]:
        seat = seat_of(name, self.names, IllegalMoveError)
        return self._log.moves_back_to(seat, only_past_bots=True)

    def events_since(self, revision: int) -> tuple[Event, ...]:
        """Return what a client needs that has seen this revision, or -1 for none.

        If moves that it may have seen were taken back, an :class:`Undone` comes first.
        The last event has the game's state and revision. One from the future is a
        :class:`StaleMoveError`.
        """
        if (checks.as_integer(revision) or 0) > self.revision:
            self._check_revision("catch up", revision)
        return self._log.events_since(checks.whole("revision", revision, -1))

    def __repr__(self) -> str:
        stage = "over" if self.is_over else f"{self.current_player} to move"
        return f"<PigGame {self.scoreboard}, {stage}>"

    # Listening.

    def subscribe(self, listener: Callable[[Event], object]) -> Callable[[], None]:
        """Call ``listener`` with all later events. Return how to unsubscribe.

        Events are delivered in order, after their move is made. A listener may itself
        move, subscribe or unsubscribe. The game may be further on by the time it runs,
        so one that moves passes ``at=event.revision``.

        If a listener raises, the others still get every event, the move stands, and
        then the error reaches whoever moved. Ctrl-C does not wait for that: the
        remaining events go out with the next move.
        """
        check_listener(listener)
        return self._listeners.subscribe(listener)

    def on(
        self, kind: type[_E], listener: Callable[[_E], object]
    ) -> Callable[[], None]:
        """Subscribe to one kind of event. Return how to unsubscribe."""
        if not (isinstance(kind, type) and issubclass(kind, Event)):
            raise SetupError(
                f"on() takes an event class, such as TurnEnded, not {show(kind)}"
            )
        check_listener(listener)
        return self._listeners.subscribe(
            lambda event: isinstance(event, kind) and listener(event)
        )

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_listeners": EventDispatcher(self._log)}

    def __copy__(self) -> Self:
        # Events cannot change, and players without hooks follow no game, so the copy
        # shares them.
        shared = [
            seat.owner for seat in self._seats if not (seat.has_reset or seat.observe)
        ]
        memo = {id(value): value for value in (*shared, *self._log.journal)}
        # A stream with no state to copy, such as `SystemRandom`, is shared too.
        memo[id(self._rng)] = self._rng
        with suppress(TypeError, NotImplementedError):
            memo[id(self._rng)] = copy.deepcopy(self._rng)
        return copy.deepcopy(self, memo)

    # Moving.

    def start(self) -> tuple[Event, ...]:
        """Announce the opening, and return its events. A second call does nothing.

        Any move does this first, but returns only its own events.
        """
        return () if self._log.is_open else self._announce(self._log.open())

    def roll(
        self, *faces: SupportsIndex | str, by: str | None = None, at: int | None = None
    ) -> tuple[Event, ...]:
        """Throw for the mover.

        :param faces: What real dice showed at the table. With none, the game throws.
        :param by: Who is moving. If it is not their turn: :class:`OutOfTurnError`.
        :param at: The revision that they saw. If it is not the latest:
            :class:`StaleMoveError`.
        """
        self._check("roll", by, at)
        source = self.rules.dice.find(*faces) if faces else self._rng
        return self._announce(self._log.roll(source))

    def hold(
        self, *, by: str | None = None, at: int | None = None
    ) -> tuple[Event, ...]:
        """Bank the mover's turn total. ``by`` and ``at`` are as for :meth:`roll`."""
        self._check("hold", by, at)
        return self._announce(self._log.hold())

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

    def skip_turn(
        self, *, by: str | None = None, at: int | None = None
    ) -> tuple[Event, ...]:
        """End the mover's turn like a bust, even at zero: for a turn that timed out."""
        self._check("skip the turn", by, at)
        return self._announce(self._log.skip_turn())

    def resign(self, name: str) -> tuple[Event, ...]:
        """Take a player out of the game, in turn or not."""
        self._check("resign", None, None)
        seat = seat_of(name, self.names, IllegalMoveError)
        if seat in self.state.resigned:
            active = tuple(self.names[seat] for seat in active_from(self.state, 0))
            message = f"{show(name)} cannot resign: those still playing are {active}"
            raise coded(IllegalMoveError(message), "already-resigned", player=name)
        return self._announce(self._log.resign(seat))

    def undo(
        self, *, at: int | None = None, to: str | None = None, by: str | None = None
    ) -> tuple[Event, ...]:
        """Take back the last move. The dice are not rewound, so nobody can peek.

        :param at: As for :meth:`roll`.
        :param to: A name. Go back to before that player's last move, with one
            :class:`Undone` for each move, newest first.
        :param by: Like ``to``, but only through moves that were made while a
            :class:`Bot` had the seat. This is the undo that a person wants: it takes
            the bots' replies back too, and never another person's move.
        """
        self._check_revision("undo", at)
        if to is not None and by is not None:
            raise SetupError(
                f"undo takes to={show(to)} or by={show(by)}: leave one of them out"
            )
        if by is not None:
            moves = self._moves_back_by(by)
            way_out = f" for {by}: check can_undo_by first"
        elif to is not None:
            moves = self._log.moves_back_to(seat_of(to, self.names, IllegalMoveError))
            way_out = f" that is {to}'s: leave out to="
        else:
            moves = self._log.moves_back_to(None)
            way_out = ": check can_undo first"
        if not moves:
            message = f"there is no move to take back{way_out}"
            raise coded(IllegalMoveError(message), "nothing-to-undo")
        return self._announce(self._log.undo(moves))

    def _check(self, verb: str, by: str | None, at: int | None) -> None:
        if at is not None:
            self._check_revision(verb, at)
        state = self._log.journal[-1].state
        if state.is_over:
            winners = " and ".join(self.winners)
            raise GameOverError(
                f"cannot {verb}, as {winners} won: start a new game, or undo"
            )
        if by is not None and by != self.names[state.current]:
            mover = self.names[state.current]
            who = by if by in self.names else f"{show(by)}, who has no seat,"
            raise OutOfTurnError(
                f"{who} cannot {verb}: it is {mover}'s turn", by, mover
            )
        if self._observers.is_delivering:
            self._observers.check_listener_may_move()
        if self._listeners.is_delivering:
            self._listeners.check_listener_may_move()

    def _check_revision(self, verb: str, at: int | None) -> None:
        if at is not None and checks.as_integer(at) != self.revision:
            raise StaleMoveError(
                f"cannot {verb} at revision {show(at)}, as the game is at "
                f"{self.revision}: look at it again first"
            )

    def _announce(
        self, events: tuple[Event, ...], budget: TurnBudget | None = None
    ) -> tuple[Event, ...]:
        """Deliver all that is new in the log, and return `events`."""
        try:
            if self._observers.subscriptions:
                self._observers.deliver(budget)
        finally:
            if self._listeners.subscriptions:
                self._listeners.deliver(budget)
        return events

    # Letting the players move.

    def step(self) -> tuple[Event, ...]:
        """Ask the current :class:`Player` for one move, and make it."""
        seat, last = self._player_to_ask()
        return self._obey(seat, last, seat.ask(last.state), None)

    async def step_async(self) -> tuple[Event, ...]:
        """Like :meth:`step`, and await an async player.

        If the game or the seat changes meanwhile, the answer is dropped and there are
        no events.
        """
        seat, last = self._player_to_ask()
        answer = seat.ask(last.state, can_await=True)
        if inspect.isawaitable(answer):
            answer = await answer
        return self._obey(seat, last, answer, None)

    def _player_to_ask(self) -> tuple[Seat, Event]:
        if not self.is_over and not self._seats[self.state.current].is_plain_name:
            self.start()
        self._check("step", None, None)
        last = self._log.journal[-1]
        return self._seats[last.state.current], last

    def play(self, *, max_turns: int = MAX_TURNS) -> tuple[Event, ...]:
        """Let the players move until the game ends, or until a plain name is up.

        If neither has happened after ``max_turns`` turns: :class:`TurnLimitError`.
        Turns that listeners play or skip meanwhile count too. With rounds, the default
        allows for all of their turns besides.
        """
        budget = self._start_within(max_turns)
        events: list[Event] = []
        for seat, last in self._players_to_ask(budget):
            events += self._obey(seat, last, seat.ask(last.state), budget)
        return tuple(events)

    async def play_async(self, *, max_turns: int = MAX_TURNS) -> tuple[Event, ...]:
        """Like :meth:`play`, and await async players, under any event loop.

        An answer is dropped if the revision has changed meanwhile, and whoever is up is
        asked afresh. A pending ``decide`` is never interrupted: after :meth:`resign`,
        :meth:`skip_turn`, :meth:`undo` or :meth:`replace_player`, cancel this call and
        make it again.
        """
        budget = self._start_within(max_turns)
        events: list[Event] = []
        for seat, last in self._players_to_ask(budget):
            answer = seat.ask(last.state, can_await=True)
            if inspect.isawaitable(answer):
                answer = await answer
            events += self._obey(seat, last, answer, budget)
        return tuple(events)

    def _start_within(self, max_turns: int) -> TurnBudget:
        budget = TurnBudget(self._log, max_turns)
        if not self._log.is_open:
            self._announce(self._log.open(), budget)
        return budget

    def _obey(
        self, seat: Seat, last: Event, answer: object, budget: TurnBudget | None
    ) -> tuple[Event, ...]:
        """Make a player's move, unless the game or the seat has changed meanwhile."""
        log = self._log
        if log.journal[-1] is not last or self._seats[last.state.current] is not seat:
            return ()
        if answer is not ROLL and to_action(answer, seat.name) is HOLD:
            return self._announce(log.hold(), budget)
        return self._announce(log.roll(self._rng), budget)

    def _players_to_ask(self, budget: TurnBudget) -> Iterator[tuple[Seat, Event]]:
        """Yield the mover and the last event, until the end or a plain name is up."""
        journal, seats, safe_until = self._log.journal, self._seats, 0
        is_in_listener = self._observers.is_delivering or self._listeners.is_delivering
        while True:
            last = journal[-1]
            seat = seats[last.state.current]
            if last.state.is_over or seat.is_plain_name:
                return
            if last.revision >= safe_until:
                safe_until = last.revision + budget.moves_left()
            if is_in_listener:
                self._check("play", None, None)
            yield seat, last
