"""Setting a game up: its dice, who sits where, and who decides for each seat."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from random import Random
from typing import Any

from .._rules import checks
from .._rules.built_in_rules import scores_that_cannot_finish
from .._rules.checks import show
from .._rules.dice import Rng
from .._rules.enums import ROLL
from .._rules.errors import IllegalMoveError, PigError, SetupError, coded
from .._rules.rolloff import RollOff
from .._rules.rules import Rules, target_of
from .._rules.state import State
from .._support.text import shown
from .bot import Bot, PlayerAsPolicy, player_stream, view_of
from .listeners import Listener, check_listener, is_async
from .protocols import Participant


def check_seed(seed: object) -> int | None:
    if seed is None:
        return None
    number = checks.as_integer(seed)
    if number is None:
        raise SetupError(f"seed must be a whole number or None, not {show(seed)}")
    return number


class _SecretDice(Random):
    """An unseeded stream whose copies and pickles start afresh, and tell nothing."""

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), ()


def dice_stream(seed: int | None, rng: Rng | None) -> Rng:
    if rng is None:
        return _SecretDice() if seed is None else Random(seed)
    if isinstance(rng, type) or not callable(getattr(rng, "random", None)):
        raise SetupError(
            f"rng must be an object with a random() method, not {show(rng)}"
        )
    return rng


def name_of(player: object) -> str:
    if type(player) is Bot:
        return player.name
    if not isinstance(player, str):
        if isinstance(player, type) or not callable(getattr(player, "decide", None)):
            raise SetupError(
                f"{show(player)} is no player: give a name, Bot(name, policy), "
                "or an object with a name and a decide method"
            )
        player = getattr(player, "name", None)
    return checks.label("a name", player)


def names_of(players: Iterable[object]) -> tuple[str, ...]:
    names = tuple(map(name_of, players))
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        message = f"two players are called {twice!r}: give each a name of its own"
        raise coded(SetupError(message), "duplicate-name", name=twice)
    return names


def seat_of(
    name: object, names: tuple[str, ...], error: type[PigError] = SetupError
) -> int:
    if name not in names:
        message = f"{show(name)} has no seat in this game: its players are {names}"
        raise coded(error(message), "unknown-player", player=shown(name))
    return names.index(name)


def first_seat(first: str | RollOff, names: tuple[str, ...]) -> int:
    if isinstance(first, str):
        return seat_of(first, names)
    fits = isinstance(first, RollOff) and first.players == len(names)
    if not fits or first.winner is None:
        raise SetupError(
            f"first must be a name, or a finished roll-off of {len(names)}, "
            f"not {show(first)}"
        )
    return first.winner


def opening_scores(
    head_start: object, names: tuple[str, ...], rules: Rules
) -> list[int]:
    if not isinstance(head_start, Mapping):
        raise SetupError(
            f"head_start must be a dict of scores by name, not {show(head_start)}"
        )
    scores, most = [0] * len(names), target_of(rules) - 1
    hopeless = scores_that_cannot_finish(rules) if head_start else []
    for name, score in head_start.items():
        seat = seat_of(name, names)
        try:
            scores[seat] = checks.whole(f"the head start of {name}", score, 0, most)
            if scores[seat] in hopeless:
                why = f"no throws lead from {score} to exactly {rules.target}"
                raise SetupError(
                    f"{name} could never win, as {why}: give another head start"
                )
        except SetupError as error:
            if hopeless:  # A player is told only what will work.
                most = hopeless[0] - 1
            raise coded(error, "bad-head-start", player=name, most=most) from None
    return scores


class Seat:
    """One player of one game, who sat down at this revision."""

    def __init__(
        self, player: Participant, number: int, seed: int | None, revision: int
    ) -> None:
        self.player, self.name = player, name_of(player)
        self.is_plain_name = isinstance(player, str)
        self.owner: object = player
        self.has_reset = False
        self._reset: Callable[[], object] | None = None
        self.observe: Listener | None = None
        self.unsubscribe: Callable[[], None] | None = None  # Set once it observes.
        self._policy: Callable[[State], object] | None = None
        self._decider: Any = None
        if self.is_plain_name:
            return
        view = view_of(PlayerAsPolicy(player))
        seated = view.seated(seed, revision, number)
        self.owner, self.observe = view.owner, seated.observe
        if seated.reset:
            stream = player_stream(seed, revision, number)
            self.has_reset, self._reset = True, partial(seated.reset, stream, number)
        if type(player) is Bot:
            self._policy = seated.ask
        else:
            self._decider = seated.policy.player
        if self.observe:
            check_listener(self.observe)

    def reset(self) -> None:
        """Run the player's `reset`, and let go of it, as it may not pickle."""
        reset, self._reset = self._reset, None
        if reset:
            reset()

    def ask(self, state: State, can_await: bool = False) -> object:
        """Return the player's answer, unchecked."""
        if self._policy:
            return self._policy(state) if state.can_hold else ROLL
        if self.is_plain_name:
            message = (
                f"{self.name} is a plain name, with nobody to ask: roll() or hold()"
            )
            raise IllegalMoveError(message)
        if not can_await and is_async(self._decider.decide):
            message = f"{self.name} is an async player: await game.play_async() instead"
            raise IllegalMoveError(message)
        return self._decider.decide(state)


def check_owners_apart(seats: Iterable[Seat]) -> None:
    """Refuse one object with `reset` in two seats: it would know only the last."""
    names: dict[int, str] = {}
    for seat in seats:
        if seat.has_reset and names.setdefault(id(seat.owner), seat.name) != seat.name:
            raise SetupError(
                f"{names[id(seat.owner)]} and {seat.name} share {show(seat.owner)}, "
                "which has reset: give each seat an object of its own"
            )
