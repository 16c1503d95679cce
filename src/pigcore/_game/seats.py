"""Who sits where: names, who decides for them, and their streams of chance."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from random import Random
from types import FunctionType
from typing import Any

from .._rules import checks
from .._rules.checks import show
from .._rules.enums import ROLL
from .._rules.errors import IllegalMoveError, PigError, SetupError, coded
from .._rules.rules import Rules
from .._rules.showing import shown
from .._rules.state import State
from .bot import Bot
from .listeners import Listener, check_listener, is_async
from .loading import unwrap
from .protocols import AsyncPlayer, Player, Policy
from .streams import drawing_from, is_random, twin_with


def check_seed(seed: object) -> int | None:
    if seed is None:
        return None
    if (number := checks.as_integer(seed)) is None:
        raise SetupError(f"seed must be a whole number or None, not {show(seed)}")
    return number


def player_stream(seed: int | None, revision: int, seat: int) -> Random:
    """Return a seat's own stream, which tells nothing of the dice's."""
    return Random(None if seed is None else f"player:{seed:x}:{revision}:{seat}")


def policy_for_seat(
    policy: Policy, seed: int | None, revision: int, seat: int
) -> Callable[[State], object]:
    """Return the quickest way to ask a policy at one seat. The result is never falsy."""
    policy = unwrap(policy)
    if isinstance(policy, FunctionType):
        return policy
    if is_random(policy):
        policy = drawing_from(player_stream(seed, revision, seat), policy)
    return policy.__call__  # Calling an object takes a detour that its bound method does not.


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


def seat_of(name: object, names: tuple[str, ...], error: type[PigError] = SetupError) -> int:
    if name not in names:
        message = f"{show(name)} has no seat in this game: its players are {names}"
        raise coded(error(message), "unknown-player", player=shown(name))
    return names.index(name)


def opening_scores(head_start: object, names: tuple[str, ...], rules: Rules) -> list[int]:
    if not isinstance(head_start, Mapping):
        raise SetupError(f"head_start must be a dict of scores by name, not {show(head_start)}")
    scores, most = [0] * len(names), rules.target - 1
    for name, score in head_start.items():
        seat = seat_of(name, names)
        try:
            scores[seat] = checks.whole(f"the head start of {name}", score, 0, most)
        except SetupError as error:
            raise coded(error, "bad-head-start", player=name, most=most) from None
    return scores


class Seat:
    """One player of one game, who sat down at this revision."""

    __slots__ = ("_policy", "is_plain_name", "mind", "name", "player", "unsubscribe")

    def __init__(
        self, player: str | Player | AsyncPlayer, number: int, seed: int | None, revision: int
    ) -> None:
        self.name = name_of(player)
        self.is_plain_name = isinstance(player, str)
        self.player: Any = player
        self.mind: Any = player  # What may have the hooks `reset` and `observe`.
        self._policy: Callable[[State], object] | None = None
        if type(player) is Bot:  # It only passes things on, so go straight to its policy.
            self.mind = player.policy
            self._policy = policy_for_seat(player.policy, seed, revision, number)
        elif isinstance(player, Bot) and is_random(policy := unwrap(player.policy)):
            seated = drawing_from(player_stream(seed, revision, number), policy)
            self.player = self.mind = twin_with(player, "policy", seated)
        self.unsubscribe: Callable[[], None] | None = None  # Set once it observes the game.
        if self.observer:
            check_listener(self.observer)

    @property
    def observer(self) -> Listener | None:
        return getattr(self.mind, "observe", None)

    def ask(self, state: State, can_await: bool) -> object:
        """Return the player's answer, unchecked."""
        if self._policy:
            return self._policy(state) if state.can_hold else ROLL
        if self.is_plain_name:
            message = f"{self.name} is a plain name, with nobody to ask: roll() or hold()"
            raise IllegalMoveError(message)
        if not can_await and is_async(self.player.decide):
            message = f"{self.name} is an async player: await game.play_async() instead"
            raise IllegalMoveError(message)
        return self.player.decide(state)


def check_minds_apart(seats: Iterable[Seat]) -> None:
    """Refuse one object with `reset` in two seats, as it would know of only the last."""
    names: dict[int, str] = {}
    for seat in seats:
        if hasattr(seat.mind, "reset") and names.setdefault(id(seat.mind), seat.name) != seat.name:
            raise SetupError(
                f"{names[id(seat.mind)]} and {seat.name} share {show(seat.mind)}, which has "
                "reset: give each seat an object of its own"
            )
