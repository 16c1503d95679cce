"""A policy with a name, and the one view through which pigcore asks any policy."""

from __future__ import annotations

import copy
import inspect
from abc import abstractmethod
from collections.abc import Callable
from functools import partial
from random import Random, SystemRandom
from types import CoroutineType, FunctionType, MethodWrapperType
from typing import Any, TypeVar

import attrs

from .._rules import checks
from .._rules.checks import show
from .._rules.enums import HOLD, ROLL, Action
from .._rules.errors import PolicyError, SetupError
from .._rules.state import State
from .._support import signature_of
from .events import Event
from .listeners import check_listener
from .protocols import Policy

_T = TypeVar("_T")


@attrs.frozen(init=False)
class Bot:
    """A :class:`Player` that asks a policy, wherever it has a choice.

    >>> Bot("Ada", HoldAt(20)).decide(State((0, 0)))
    Action.ROLL
    """

    name: str
    policy: Policy

    def __init__(self, name: str, policy: Policy) -> None:
        self.__attrs_init__(checks.label("a name", name), check_policy_type(policy))

    def decide(self, state: State, /) -> Action:
        """Choose a move."""
        return to_action(self.policy(state), self.name) if state.can_hold else ROLL

    def reset(self, rng: Random, seat: int) -> None:
        """Pass a new game's stream and seat on, if the policy has a ``reset``."""
        reset = view_of(self.policy).reset
        if reset:
            reset(rng, seat)

    def observe(self, event: Event) -> None:
        """Pass an event on, if the policy has an ``observe``."""
        observe = view_of(self.policy).observe
        if observe:
            check_listener(observe)
            observe(event)


@attrs.define(eq=False, repr=False)
class PolicyView:
    """All that pigcore knows of a policy, however wrapped. It is that policy too."""

    policy: Any
    """The policy, without the wrappers that change none of its answers."""
    ask: Callable[..., Any]
    """The quickest way to its answer, which is unchecked."""
    owner: Any
    """The object inside all wrappers, whose memory the hooks keep."""
    reset: Callable[[Random, int], object] | None
    observe: Callable[[Event], object] | None
    chance_to_hold: Callable[[State], Any] | None
    drawing_from: Callable[[Random], Policy] | None
    """If it draws from its seat's stream: how to copy it for one stream."""
    alias: str | None = None
    ask_turns: Callable[..., Any] | None = None
    """For a policy in another process: `questions.AskTurns`, in one round trip."""

    def __call__(self, state: State, /) -> Any:
        return self.ask(state)

    @property
    def name(self) -> str:
        """What a message calls it."""
        return self.alias or getattr(self.owner, "__name__", None) or show(self.owner)

    @property
    def is_random(self) -> bool:
        """Whether it draws from its seat's stream, and so has to be `seated`."""
        return self.drawing_from is not None

    @property
    def has_hooks(self) -> bool:
        return self.reset is not None or self.observe is not None

    def seated(self, seed: int | None, revision: int, seat: int) -> PolicyView:
        """Return the view for one seat of one game. The policy is left as it is."""
        if self.drawing_from is None:
            return self
        return view_of(self.drawing_from(player_stream(seed, revision, seat)))


def view_of(policy: Any) -> PolicyView:
    """Work out what a policy is. This loads one that has not been loaded yet."""
    if isinstance(policy, Wrapper):
        return policy.view()
    if type(policy) is PolicyView:
        return policy
    # Calling an object takes a detour that its bound method does not.
    ask = policy if type(policy) is FunctionType else policy.__call__
    return _plain_view(policy, ask)


def _plain_view(owner: Any, ask: Callable[..., Any]) -> PolicyView:
    chance_to_hold = getattr(owner, "chance_to_hold", None)
    draw: Callable[[Random], Any] = partial(_twin, owner, "_stream")
    return PolicyView(
        owner,
        ask,
        owner,
        getattr(owner, "reset", None),
        getattr(owner, "observe", None),
        chance_to_hold if callable(chance_to_hold) else None,
        draw if isinstance(owner, HoldsByChance) else None,
    )


class Wrapper:
    """The base of what changes how a policy is called, and nothing else about it."""

    @abstractmethod
    def view(self) -> PolicyView:
        """Return the view of what it wraps, with as little changed as can be."""

    def __getattr__(self, name: str) -> Any:
        is_hook = name in ("reset", "observe", "chance_to_hold")
        hook = is_hook and getattr(self.view(), name)
        if hook:
            return hook
        raise AttributeError(f"this policy has no attribute {name!r}")


class PlayerAsPolicy(Wrapper):
    """A player's `decide` and hooks, without its name."""

    def __init__(self, player: Any) -> None:
        self.player = player

    def __call__(self, *arguments: object) -> Any:
        return self.player.decide(*arguments)

    def view(self) -> PolicyView:
        player = self.player
        if type(player) is Bot:  # It only passes things on.
            return view_of(player.policy)
        view = _plain_view(player, player.decide)
        view.policy = self
        if isinstance(player, Bot):
            # A subclass is like its policy in all that it has not changed.
            kind, inner = type(player), view_of(player.policy)
            if kind.decide is Bot.decide:
                view.chance_to_hold = view.chance_to_hold or inner.chance_to_hold
            if kind.reset is Bot.reset:
                view.reset, view.owner = inner.reset, inner.owner
            if kind.observe is Bot.observe:
                view.observe = inner.observe
            draw = inner.drawing_from
            if draw:
                view.drawing_from = lambda rng: PlayerAsPolicy(
                    _twin(player, "policy", draw(rng))
                )
        return view


class HoldsByChance:
    """The base of the policies that draw from a `_stream`, once they have one."""

    __slots__ = ()

    def __call__(self: Any, state: State, /) -> Action:
        random = (self._stream or SystemRandom()).random
        holds = state.can_hold and random() < self.chance_to_hold(state)
        return HOLD if holds else ROLL


def player_stream(seed: int | None, revision: int, seat: int) -> Random:
    """Return a seat's own stream, which tells nothing of the dice's."""
    return Random(None if seed is None else f"player:{seed:x}:{revision}:{seat}")


def _twin(frozen: _T, name: str, value: object) -> _T:
    """Copy a frozen value, with one field changed.

    `attrs.evolve` would not do: it calls the constructor, and that of a user's subclass
    may take other arguments.
    """
    twin = copy.copy(frozen)
    if hasattr(frozen, "__dict__"):
        vars(twin).update(vars(frozen))
    object.__setattr__(twin, name, value)
    return twin


def check_callable(policy: Policy) -> Policy:
    if isinstance(policy, type):
        raise SetupError(
            f"{policy.__name__} is a class: pass an instance, {policy.__name__}()"
        )
    if not callable(policy):
        raise SetupError(
            f"a policy must be a function of the state, not {show(policy)}"
        )
    return policy


def check_policy_type(policy: Policy) -> Policy:
    """Refuse what cannot be called with a state to give an answer."""
    function = policy if inspect.isroutine(policy) else check_callable(policy).__call__
    if function is not policy and isinstance(function, MethodWrapperType):
        # A `__call__` in C, as `partial` has, takes anything, and is slow to say so.
        return policy
    try:
        parameters = signature_of(function).parameters.values()
    except (TypeError, ValueError):  # Some functions in C do not say what they take.
        return policy
    needed = [
        p.name for p in parameters if p.default is p.empty and p.kind < p.VAR_POSITIONAL
    ]
    if len(needed) > 1:
        name = getattr(policy, "__name__", "policy")
        raise SetupError(
            f"{name} takes ({', '.join(needed)}), but a policy takes just the state: "
            f'say what each argument is, as in adapt({name}, "turn_total", "score", '
            '"best_opponent_score"), or with --arguments on the command line'
        )
    return policy


def to_action(answer: object, who: str = "the policy") -> Action:
    """Return an answer as an action, or raise `PolicyError`."""
    if isinstance(answer, str):
        if answer == ROLL:
            return ROLL
        if answer == HOLD:
            return HOLD
    way_out = 'answer Action.ROLL or Action.HOLD, or "roll" or "hold"'
    if type(answer).__name__ in ("bool", "bool_"):
        way_out += (
            '; or say what True means, with adapt(function, true_means="roll") or '
            '"hold", or with --true-means on the command line'
        )
    if isinstance(answer, CoroutineType):
        answer.close()
        way_out = "make it an AsyncPlayer, and await game.play_async()"
    raise PolicyError(f"{who} answered {show(answer)}, which is no action: {way_out}")
