"""An entrant as the referee deals with it, whichever process it runs in."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from time import perf_counter
from typing import Any

import attrs

from .._game.bot import PolicyView, view_of
from .._game.events import Event
from .._game.questions import Question, Reply
from .._loading.origin import MAIN_GUARD
from .._process.client import BotProcess, ProcessEnded, TimedOut, TooSlow
from .._process.launcher import Launcher
from .._process.protocol import BotFailed, Copy, Traits
from .._rules.enums import HOLD, ROLL, Action
from .._rules.errors import PolicyError, SetupError
from .._rules.rules import Rules
from .._rules.state import State, with_points
from .._support.text import one_line
from ._entrants import Entrant

_PRINTED_LINES = 3
_PRINTED_CHARACTERS = 200  # Of each line.


class BotError(PolicyError):
    """An entrant is at fault. The message says how, and at which position."""

    names: tuple[str, ...] = ()
    """Who is to blame: one entrant, or two whose games never end."""
    question = 0
    """Which of the questions that were put at once it failed on."""
    at: State | None = None
    adapter_error: SetupError | None = None
    """The error, if it arose in an adapter, which may be the one to blame."""

    def add_sentence(self, sentence: str) -> None:
        self.args = (f"{self} {sentence}",)


class NotPure(PolicyError):
    """A bot that passed the test of purity has contradicted itself in real games."""

    name = ""
    impurity = ""
    """What it does, in words that follow "it"."""


def blame(names: Sequence[str], message: str) -> BotError:
    error = BotError(message)
    error.names = tuple(names)
    return error


class _SameProcess:
    """Takes the place of a `BotProcess`, for a policy that the caller passed."""

    printed: Sequence[str] = ()

    def __init__(self, entrant: Entrant, rules: Rules) -> None:
        self.place = [0, 0]
        self.spent = 0.0
        self.copy = Copy(entrant.policy, rules, self.place)

    def send(self, request: tuple[Any, ...], allowance: float) -> None:
        self._request = request

    def receive(self) -> Any:
        start = perf_counter()
        reply = self.copy.do(*self._request)
        self.spent = perf_counter() - start
        return reply

    def close(self) -> None:
        """There is nothing to end."""


class Player:
    """One entrant, and its current copy. All its failures raise `BotError`."""

    traits = Traits(False, False, False, False)

    def __init__(self, entrant: Entrant, rules: Rules, launcher: Launcher) -> None:
        self.entrant = entrant
        self.name = entrant.name
        self.spent = 0.0
        """The seconds that its own code has taken so far."""
        self.allowance = math.inf
        """The value of `spent` at which a call in its own process raises `TooSlow`."""
        self.timeouts = 0
        """How often it has hung in this match."""
        self.never_scores: dict[State, bool] = {}
        """For the starts of some turns, whether it would roll until it busts."""
        self._is_asked = False
        self._replies: list[Reply] | BotError = []
        self._rules = rules
        self._launcher = launcher
        self._process: BotProcess | _SameProcess | None = None

    def close(self) -> None:
        if self._process:
            self._process.close()
            self._process = None

    def renew(self, seed: str) -> None:
        """Have a fresh copy take over. The seed is for the random numbers it draws."""
        self._seed = seed
        self._start()

    @property
    def is_loaded(self) -> bool:
        return self._process is not None

    @property
    def needs_seating(self) -> bool:
        return self.traits.has_reset or self.traits.is_random

    @property
    def is_shared(self) -> bool:
        """Whether one copy of it can play any number of games, and many at once."""
        return self.entrant.is_pure and not self.needs_seating

    @property
    def keeps_its_copy(self) -> bool:
        """Whether a fresh copy would be just the same, and not worth its loading."""
        is_costly = self.entrant.setup is not None or self.entrant.is_built_in
        return self.is_loaded and self.is_shared and is_costly

    def _start(self) -> None:
        self.close()
        entrant = self.entrant
        try:
            if entrant.label.problem:
                raise BotFailed(entrant.label.problem)
            if entrant.setup:
                setup = entrant.setup._replace(seed=self._seed)
                self._process = BotProcess(self._launcher, setup, entrant.label.scratch)
            else:
                self._process = _SameProcess(entrant, self._rules)
            self._process.send(("load",), math.inf)
            self.traits = self._process.receive()
            self.spent += self._process.spent
        except KeyboardInterrupt as interrupt:
            raise KeyboardInterrupt(f"{self.name!r} was loading") from interrupt
        except BotFailed as failure:
            if isinstance(failure, TimedOut):  # It may be playing a game of its own.
                failure.reason += f" {MAIN_GUARD}"
            error = self.error(failure, "loading")
            self.close()
            raise error from failure.__cause__

    # The requests of the protocol.

    def reset(self, seed: int, seat: int, start: State) -> None:
        if self.needs_seating:
            self._send("reset", seed, seat)
            self._receive("running reset()", lambda *place: start)

    def observe(self, events: Sequence[Event]) -> None:
        self._send("observe", events)
        self._receive("running observe()", lambda number, _: events[number].state)

    def put(self, questions: Sequence[Question], *, stated: bool = False) -> None:
        """Ask what it does, or else for the chances that it states, without waiting."""
        self._questions = questions
        self._is_asked = True
        self._send("state_chances" if stated else "decide", questions)

    def replies(self) -> list[Reply]:
        """Wait for the replies to the questions that were `put`."""
        if self._is_asked:
            self._wait_for_replies()
        if isinstance(self._replies, BotError):
            raise self._replies
        return self._replies

    def _wait_for_replies(self) -> None:
        self._is_asked = False
        try:
            self._replies = self._receive("deciding", self._position_asked)
        except BotError as error:
            self._replies = error

    def chances(self, questions: Sequence[Question]) -> list[Reply]:
        """Ask outside a game. A policy that states its chances answers with those."""
        if self._is_asked:  # Other games are waiting, and their replies must be kept.
            self._wait_for_replies()
        for_the_games = self._replies
        try:
            self.put(questions, stated=self.traits.states_chances)
            return self.replies()
        finally:
            self._replies = for_the_games

    def chances_at(self, positions: Iterable[State]) -> dict[State, float]:
        """Ask about each position by itself, and return the chances to hold."""
        positions = list(positions)
        replies = self.chances([question_about(state) for state in positions])
        return {at: reply[0] for at, reply in zip(positions, replies, strict=True)}

    def contradiction(self, answers: Mapping[State, float]) -> str | None:
        """Ask again, in reverse order. Return how it differs, in words after "it"."""
        for state, chance in self.chances_at(reversed(list(answers))).items():
            if chance != answers[state] and self.traits.states_chances:
                return f"gives two chances to hold at {state}"
            if chance != answers[state]:
                return f"both rolls and holds at {state}"
        return None

    def notes(self) -> tuple[str, ...]:
        return tuple(self._look_up("notes"))

    def draws(self) -> object:
        return self._look_up("draws")

    def _look_up(self, request: str) -> Any:
        self._send(request)
        return self._receive("being examined", lambda *place: None)

    def _position_asked(self, number: int, step: int) -> State | None:
        if not self._questions:
            return None
        start, steps = self._questions[number]
        return position_at(start, steps[step])

    def _send(self, *request: object) -> None:
        try:
            if self._process is None:
                self._start()
        except BotError as error:
            self._failure_to_restart = error
        if self._process:
            self._process.send(request, self.allowance - self.spent)

    def _receive(self, doing: str, position: Callable[..., State | None]) -> Any:
        process = self._process
        if process is None:
            raise self._failure_to_restart
        try:
            return process.receive()
        except KeyboardInterrupt as interrupt:
            if self.entrant.setup:  # Its place is known only once it has stopped.
                raise KeyboardInterrupt(f"{self.name!r} was {doing}") from interrupt
            at = position(*process.place)
            raise KeyboardInterrupt(f"{self.name!r} was {doing} at {at}") from interrupt
        except TooSlow:
            self.close()
            self.spent = self.allowance
            raise TooSlow(self.name) from None
        except BotFailed as failure:
            error = self.error(failure, doing, position(*process.place))
            error.question = process.place[0]
            if isinstance(failure, TimedOut):
                self.timeouts += 1
            if isinstance(failure, ProcessEnded):
                self.close()
            raise error from failure.__cause__
        finally:
            self.spent += process.spent

    def error(
        self, failure: BotFailed, doing: str, at: State | None = None
    ) -> BotError:
        where = f" at {at}" if at else ""
        message = f"{self.name!r} failed while {doing}{where}: {failure.reason}."
        printed = self._process.printed[-_PRINTED_LINES:] if self._process else ()
        if printed:
            lines = [f'"{one_line(line[-_PRINTED_CHARACTERS:])}"' for line in printed]
            message += f" It last printed {', '.join(lines)}."
        error = blame([self.name], message)
        error.at = at
        error.adapter_error = failure.adapter_error
        error.__cause__ = failure.__cause__
        return error

    # For those who ask it in their own way.

    @property
    def local_view(self) -> PolicyView | None:
        """Its current copy, if that is in this process."""
        process = self._process
        return process.copy.view if isinstance(process, _SameProcess) else None

    def for_analysis(self) -> PolicyView:
        """Return its current copy as a policy that goes by the entrant's name."""
        if self.entrant.is_built_in and self.local_view:
            return attrs.evolve(self.local_view, alias=repr(self.name))

        def chance_to_hold(state: State) -> float:
            return self.chances([question_about(state)])[0][0]

        def policy(state: State) -> Action:
            return HOLD if chance_to_hold(state) else ROLL

        return attrs.evolve(
            view_of(policy),
            chance_to_hold=chance_to_hold if self.traits.states_chances else None,
            ask_turns=self.chances,
            alias=repr(self.name),
        )


def position_at(start: State, step: tuple[int, Any, bool]) -> State:
    total, last_throw, _ = step
    return with_points(start, total - start.turn_total, False, last_throw)


def question_about(state: State) -> Question:
    return state, [(state.turn_total, state.last_throw, False)]
