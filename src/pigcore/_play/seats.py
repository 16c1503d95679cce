"""Who sits where: names, who decides for them, and their streams of chance."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from random import Random
from types import FunctionType
from typing import Any

from .._rules import checks
from .._rules.checks import show
from .._rules.enums import ROLL
from .._rules.errors import IllegalMoveError, SetupError
from .._rules.rules import Rules, check_table_size
from .._rules.state import State
from .audience import Audience, check_listener, is_async
from .bot import Bot
from .loading import unwrap
from .policies import RandomPolicy
from .protocols import AsyncPlayer, Player, Policy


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
    if type(policy) is RandomPolicy:
        return policy._drawing_from(player_stream(seed, revision, seat))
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
        raise SetupError(f"two players are called {twice!r}: give each a name of its own")
    return names


class Seats:
    """The players of one game."""

    __slots__ = ("names", "observers", "players", "policies")

    def __init__(self, players: Iterable[str | Player | AsyncPlayer], rules: Rules) -> None:
        self.players = checks.several("players", players, checks.MAX_PLAYERS)
        check_table_size(len(self.players), checks.instance("rules", rules, Rules))
        self.names = names_of(self.players)
        # A Bot only passes things on, so the game goes straight to its policy.
        self.policies: list[Callable[[State], object] | None] = [None] * len(self.players)
        self.observers = Audience()

    def prepare(self, seed: int | None, revision: int) -> None:
        """Get every player ready for a game that is made or resumed."""
        resets: dict[int, tuple[Any, int]] = {}
        for seat, player in enumerate(self.players):
            mind: object = player
            if type(player) is Bot:
                mind = player.policy
                self.policies[seat] = policy_for_seat(player.policy, seed, revision, seat)
            if hasattr(mind, "observe"):
                check_listener(mind.observe)
                self.observers.subscribe(mind.observe)
            if hasattr(mind, "reset"):
                if id(mind) in resets:
                    raise SetupError(
                        f"{self.names[resets[id(mind)][1]]} and {self.names[seat]} share "
                        f"{show(mind)}, which has reset: give each seat an object of its own"
                    )
                resets[id(mind)] = mind.reset, seat
        for reset, seat in resets.values():
            reset(player_stream(seed, revision, seat), seat)

    def can_ask(self, state: State) -> bool:
        """Whether somebody is up, and is not a plain name."""
        return not state.is_over and not isinstance(self.players[state.current], str)

    def ask(self, state: State, *, can_await: bool) -> object:
        """Return the mover's answer, unchecked."""
        if policy := self.policies[state.current]:
            return policy(state) if state.can_hold else ROLL
        player, name = self.players[state.current], self.names[state.current]
        if isinstance(player, str):
            raise IllegalMoveError(f"{name} is a plain name, with nobody to ask: roll() or hold()")
        if not can_await and is_async(player.decide):
            raise IllegalMoveError(f"{name} is an async player: await game.play_async() instead")
        return player.decide(state)
