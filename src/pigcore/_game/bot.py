"""A policy with a name, and the reading of its answers."""

from __future__ import annotations

import inspect
from random import Random
from types import CoroutineType, MethodWrapperType

import attrs

from .._rules import checks
from .._rules.checks import show
from .._rules.enums import HOLD, ROLL, Action
from .._rules.errors import PolicyError, SetupError
from .._rules.state import State
from .events import Event
from .protocols import Policy


@attrs.frozen(init=False)
class Bot:
    """A :class:`Player` that asks a policy: once for each decision, and only if it can hold.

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
        if hasattr(self.policy, "reset"):
            self.policy.reset(rng, seat)

    def observe(self, event: Event) -> None:
        """Pass an event on, if the policy has an ``observe``."""
        if hasattr(self.policy, "observe"):
            self.policy.observe(event)


def check_callable(policy: Policy) -> Policy:
    if isinstance(policy, type):
        raise SetupError(f"{policy.__name__} is a class: pass an instance, {policy.__name__}()")
    if not callable(policy):
        raise SetupError(f"a policy must be a function of the state, not {show(policy)}")
    return policy


def check_policy_type(policy: Policy) -> Policy:
    """Refuse what cannot be called with a state to give an answer."""
    function = policy if inspect.isroutine(policy) else check_callable(policy).__call__
    if function is not policy and isinstance(function, MethodWrapperType):
        return policy  # A `__call__` in C, as `partial` has, takes anything, and is slow to say so.
    try:
        parameters = inspect.signature(function, follow_wrapped=False).parameters.values()
    except (TypeError, ValueError):  # Some functions written in C do not say what they take.
        return policy
    needed = [p.name for p in parameters if p.default is p.empty and p.kind < p.VAR_POSITIONAL]
    if len(needed) > 1:
        name = getattr(policy, "__name__", "policy")
        raise SetupError(
            f"{name} takes ({', '.join(needed)}), but a policy takes just the state: say what each "
            f'argument is, as in adapt({name}, "turn_total", "score", "best_opponent_score"), or '
            "with --arguments on the command line"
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
            '; or say what True means, with adapt(function, true_means="roll") or "hold", or with '
            "--true-means on the command line"
        )
    if isinstance(answer, CoroutineType):
        answer.close()
        way_out = "make it an AsyncPlayer, and await game.play_async()"
    raise PolicyError(f"{who} answered {show(answer)}, which is no action: {way_out}")
