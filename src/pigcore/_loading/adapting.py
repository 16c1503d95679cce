"""Making a policy of a bot that was written for another engine."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import Any

import attrs

from .._game.bot import PolicyView, Wrapper, view_of
from .._game.listeners import is_async
from .._rules import checks
from .._rules.enums import HOLD, ROLL, Action
from .._rules.errors import PolicyError, SetupError
from .._rules.rules import target_of
from .._rules.state import State
from .._support import signature_of
from .._support.text import show


def _target(state: State) -> int:
    if state.rounds_left and state.is_final_round:
        return max(state.opponent_scores) + 1
    return target_of(state.rules)


def _best_opponent_score(state: State) -> int:
    # An analysis asks this a million times, and this way is five times as quick.
    if len(state.scores) == 2 and not state.resigned:
        return state.scores[1 - state.current]
    return max(state.opponent_scores, default=0)


_GETTERS: dict[str, Callable[[State], object]] = {
    name: attrgetter(name)
    for name, member in vars(State).items()
    if not name.startswith("_") and inspect.isdatadescriptor(member)
}
_GETTERS["best_opponent_score"] = _best_opponent_score
_GETTERS["target"] = _target


@attrs.frozen
class Convention:
    """What a function takes in place of the state, and what it means by True."""

    arguments: tuple[str, ...]
    if_true: Action | None

    @classmethod
    def checked(cls, arguments: Iterable[str], true_means: object) -> Convention:
        names = checks.several("arguments", arguments, len(_GETTERS))
        for name in names:
            if not isinstance(name, str) or name not in _GETTERS:
                known = ", ".join(sorted(_GETTERS))
                raise SetupError(
                    f"there is no argument {show(name)}: choose from {known}"
                )
        if true_means is None:
            return cls(names, None)
        return cls(names, checks.member("true_means", true_means, Action))

    def apply(self, function: Any) -> AdaptedPolicy:
        """Return the function as a policy, if it can be called in this way."""
        if isinstance(function, type) or not callable(function):
            raise SetupError(f"adapt takes a function, not {show(function)}")
        policy = AdaptedPolicy(function, self)
        asked = view_of(function).ask if isinstance(function, Wrapper) else function
        if is_async(asked) or inspect.isgeneratorfunction(asked):
            raise SetupError(
                f"{policy.__name__} must return its answer: "
                "write it without async and yield"
            )
        try:
            signature = signature_of(asked)
            signature.bind(*self.arguments or ["state"])
        except ValueError:  # Some functions in C do not say what they take.
            pass
        except TypeError:
            raise SetupError(
                f"{policy.__name__}({', '.join(signature.parameters)}) cannot be "
                f"called with {', '.join(self.arguments) or 'the state'}: name one "
                "argument for each that it takes, in adapt(...) or with --arguments"
            ) from None
        return policy


class AdaptedPolicy(Wrapper):
    """A function that is called by a `Convention`."""

    def __init__(self, function: Any, convention: Convention) -> None:
        self.__name__: str = getattr(function, "__name__", type(function).__name__)
        self.notes: tuple[str, ...] = ()
        self._function = function
        self._convention = convention
        self._ask = view_of(function).ask
        self._getters = [_GETTERS[name] for name in convention.arguments]
        self._if_true = convention.if_true
        self._if_false = HOLD if convention.if_true is ROLL else ROLL

    def __call__(self, state: State, /) -> Any:
        arguments = []
        for get in self._getters:  # Before Python 3.12, a comprehension is slower.
            arguments.append(get(state))
        answer = self._ask(*arguments or [state])
        if self._if_true is None:
            return answer
        if answer is True:
            return self._if_true
        if answer is False:
            return self._if_false
        return self._action_for(answer)

    def _action_for(self, answer: object) -> Action | None:
        """Return what an answer other than True or False means."""
        if answer is None:
            note = f"It answers None at times, which counts as false: {self._if_false}."
            self.notes = (note,)
            return self._if_false
        if isinstance(answer, str) and answer.strip().lower() in (ROLL, HOLD):
            return Action(answer.strip().lower())
        if answer in (0, 1):
            return self._if_true if answer else self._if_false
        raise PolicyError(
            f"{self.__name__} answered {show(answer)}, which is no action: answer True "
            'or False, or "roll" or "hold". Any other kind of answer needs an adapter'
        )

    def view(self) -> PolicyView:
        inner = view_of(self._function)
        kind = type(inner.policy)
        is_built_in = kind.__module__.startswith("pigcore.")
        answers_actions = is_built_in and not issubclass(kind, Wrapper)
        if not self._getters and (self._if_true is None or answers_actions):
            return inner  # No answer would change.
        view = attrs.evolve(inner, policy=self, ask=self.__call__)
        draw = inner.drawing_from
        if draw:
            view.drawing_from = lambda rng: AdaptedPolicy(draw(rng), self._convention)
        return view

    def __reduce__(self) -> tuple[object, ...]:
        return AdaptedPolicy, (self._function, self._convention)

    def __repr__(self) -> str:
        parts = [self.__name__, *map(repr, self._convention.arguments)]
        if self._if_true:
            parts.append(f"true_means={self._if_true.value!r}")
        return f"adapt({', '.join(parts)})"
