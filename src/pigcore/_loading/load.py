"""Policies and house rules from users' functions, files and modules."""

from __future__ import annotations

import copy
import os
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, Literal

import attrs

from .._game.bot import PlayerAsPolicy, PolicyView, Wrapper, check_policy_type, view_of
from .._game.protocols import Policy
from .._rules.dice import Throw
from .._rules.enums import Action
from .._rules.errors import SetupError
from .._rules.rules import HouseRule, TurnSoFar, is_built_in, name_of_rule
from .._rules.state import State
from .._support.text import show
from .adapters import Adapter, AdapterSpec, notes_of
from .adapting import Convention
from .labels import Label
from .origin import Origin, split_spec

# Stored rules that have a loaded house rule look for `_house_rule_from`, `Origin` and
# `Label` in this module. Those of 0.2.0 know it by these names.
sys.modules["pigcore._play.loading"] = sys.modules[__name__]
sys.modules["pigcore._play.origins"] = sys.modules[__name__]


def adapt(
    function: Callable[..., object],
    *arguments: str,
    true_means: Action | Literal["roll", "hold"] | None = None,
) -> Policy:
    """Make a policy of a function that takes a few numbers, or answers a bool.

    >>> def choice(turn_total, mine):
    ...     return turn_total < 20
    >>> policy = adapt(choice, "turn_total", "score", true_means="roll")
    >>> policy(State((0, 0), turn_total=21))
    Action.HOLD

    The result pickles if the function does.

    :param arguments: What the function takes, in order: any attributes of
        :class:`State`, ``"best_opponent_score"`` and ``"target"``. With none, it takes
        the state. Alone, the best opponent has 0. With rounds, the target is 100,000,
        or in the last round the score to lead.
    :param true_means: The action for True and 1, while False, 0 and None are the other
        action. ``"roll"`` and ``"hold"``, in any letter case, stay as they are. Any
        other answer is an error. Without this, the function must answer actions.
    """
    convention = Convention.checked(arguments, true_means)
    if isinstance(function, LoadedPolicy):
        return function.adapted(convention)
    return convention.apply(function)


def load_policy(
    spec: str,
    *,
    arguments: Iterable[str] = (),
    true_means: Action | Literal["roll", "hold"] | None = None,
    adapter: AdapterSpec | None = None,
) -> Policy:
    """Load a policy: ``"mybot.py"``, ``"mybot.py:careful"`` or ``"my.module:name"``.

    The name may be a function, an object that is callable or has ``decide(state)``, or
    the class of one, if that takes no arguments. A file needs no name if it has only
    one such thing, or one called ``bot``. A notebook serves as a file.

    This checks that the file is there and compiles. The file runs when the policy is
    first used, and a :class:`SetupError` then says if that fails. Load only code that
    you trust.

    Each call gives an object of its own. The result pickles, a lambda too, and carries
    the file's source with it. The file can import the modules beside it, and they are
    its own: another bot's ``helper.py`` is another module. After an edit, load it
    again: a policy that ran before a helper was edited can no longer be pickled.

    :param arguments: What the function takes, as for :func:`adapt`.
    :param true_means: The action for a true answer, likewise.
    :param adapter: A function that takes what the name stands for, as it is, and
        returns a policy. Or the path of a file that defines one, as ``adapter``.
    """
    adaptation = Adaptation.checked(arguments, true_means, adapter)
    origin = Origin.parse(spec, "policy")
    is_notebook = origin.check()
    label = Label()
    if origin.source is not None:
        file, _ = split_spec(spec)
        label = Label(file, is_notebook=is_notebook)
    return LoadedPolicy(origin, adaptation, label)


@attrs.frozen
class Adaptation:
    """How the object in a file becomes a policy: by an adapter, then by conventions."""

    adapter: Adapter | None
    conventions: tuple[Convention, ...]

    @classmethod
    def checked(
        cls, arguments: Iterable[str], true_means: object, adapter: AdapterSpec | None
    ) -> Adaptation:
        convention = Convention.checked(arguments, true_means)
        conventions = (convention,) if convention.arguments or true_means else ()
        if adapter is None:
            return cls(None, conventions)
        if convention.arguments:
            raise SetupError(
                "an adapter calls the bot itself, so it takes no arguments: leave "
                "them out, and call pigcore.adapt(bot, ...) in the adapter"
            )
        return cls(Adapter.checked(adapter), conventions)

    @property
    def argument_count(self) -> int | None:
        """How many arguments the object takes. An adapter may call it with any."""
        if self.adapter:
            return None
        if self.conventions and self.conventions[0].arguments:
            return len(self.conventions[0].arguments)
        return 1

    def apply(self, name: str, bot: Any, package: str) -> Policy:
        if self.adapter:
            bot = self.adapter.apply(bot, package)
        elif not callable(bot):
            if not callable(getattr(bot, "decide", None)):
                raise SetupError(
                    f"{name} is {show(bot)}, not a policy: name a function of the state"
                )
            bot = PlayerAsPolicy(bot)
        for convention in self.conventions:
            bot = convention.apply(bot)
        return check_policy_type(bot)


@attrs.define(eq=False, repr=False, slots=False)
class LoadedPolicy(Wrapper):
    """A policy in a user's file or module, which runs when the policy is first used."""

    origin: Origin
    adaptation: Adaptation
    label: Label
    _memory: bytes | None = None
    """The pickle of a policy that had been used, to carry on from once the file ran."""
    _policy: Policy | None = None
    _edition: int = 0
    _loading_notes: tuple[str, ...] = ()

    @property
    def notes(self) -> tuple[str, ...]:
        """What loading this copy has shown, and its answers so far."""
        if self._policy is None:
            return ()
        return self._loading_notes + notes_of(self._policy)

    def load(self) -> Policy:
        """Return the user's own object, adapted. The first call runs the file."""
        if self._policy is not None:
            return self._policy
        if self.label.problem:
            raise SetupError(self.label.problem)
        found = self.origin.find("policy", self.adaptation.argument_count)
        self._edition = found.edition
        self._loading_notes = found.notes
        # This also runs the adapter's file, whose classes a memory may need.
        policy = self.adaptation.apply(found.name, found.value, self.origin.package)
        if self._memory is not None:
            import pickle  # Only now, as it is slow to import.

            policy = pickle.loads(self._memory)
        self._policy = policy
        return policy

    def moved_to(self, folder: str) -> LoadedPolicy:
        """Return the same bot, to run from a folder with its `label.scratch.files`."""
        if self.label.scratch is None:
            return self
        path = os.path.abspath(os.path.join(folder, self.label.scratch.main))
        origin = attrs.evolve(self.origin, copy_at=path)
        return attrs.evolve(self, origin=origin, policy=None)

    def alone(self) -> LoadedPolicy:
        """Return the same bot, to run in a process that holds no other."""
        return attrs.evolve(self, origin=attrs.evolve(self.origin, is_alone=True))

    def adapted(self, convention: Convention) -> LoadedPolicy:
        conventions = (*self.adaptation.conventions, convention)
        adaptation = attrs.evolve(self.adaptation, conventions=conventions)
        if self._policy is None and self._memory is None:
            return attrs.evolve(self, adaptation=adaptation)
        policy = convention.apply(self.load())
        return attrs.evolve(self, adaptation=adaptation, memory=None, policy=policy)

    def __call__(self, state: State, /) -> Action | Literal["roll", "hold"]:
        return self.load()(state)

    def view(self) -> PolicyView:
        return view_of(self.load())

    def __deepcopy__(self, memo: dict[int, Any]) -> LoadedPolicy:
        return attrs.evolve(self, policy=copy.deepcopy(self._policy, memo))

    def __reduce__(self) -> tuple[object, ...]:
        import pickle  # Only now, as it is slow to import.

        memory = self._memory
        if self._policy is not None:
            self.origin.check_unedited(self._edition)
            # A lambda or a closure does not pickle. It is found again by its name.
            with suppress(Exception):
                memory = pickle.dumps(self._policy)
        return LoadedPolicy, (self.origin, self.adaptation, self.label, memory)

    def __repr__(self) -> str:
        return f"load_policy({str(self.origin)!r})"


def label_of(policy: Policy) -> Label:
    return policy.label if isinstance(policy, LoadedPolicy) else Label()


def load_house_rule(spec: str) -> HouseRule:
    """Load a house rule, named as ``"family.py:unlucky_13"`` or ``"my.module:name"``.

    It is found as a policy is by :func:`load_policy`. The result pickles with its
    file's source, and equals any other load of the same name from the same source and
    helpers.

    This runs the file: load only code that you trust.
    """
    return _house_rule_from(Origin.parse(spec, "house rule"))


def _house_rule_from(origin: Origin) -> HouseRule:
    name, rule, edition, _ = origin.find("house rule", 2)
    if not callable(rule):
        raise SetupError(
            f"{name} is {show(rule)}, not a house rule: "
            "name a function of (turn, throw)"
        )
    loaded: HouseRule = rule
    if is_built_in(loaded):
        return loaded  # Records and the solver know it by its class.
    return _LoadedHouseRule(attrs.evolve(origin, name=name), edition, loaded)


@attrs.define(slots=False, unsafe_hash=True, repr=False)
class _LoadedHouseRule:
    _origin: Origin
    _edition: int
    _rule: HouseRule = attrs.field(eq=False)

    def __attrs_post_init__(self) -> None:
        name = name_of_rule(self._rule)
        self.__name__ = str(self._origin.name) if name == "<lambda>" else name
        # The docstring's first line describes the rule to players.
        self.__doc__ = self._rule.__doc__

    def __call__(self, turn: TurnSoFar, throw: Throw, /) -> Throw:
        return self._rule(turn, throw)

    def __deepcopy__(self, memo: dict[int, Any]) -> _LoadedHouseRule:
        return self

    def __reduce__(self) -> tuple[object, ...]:
        self._origin.check_unedited(self._edition)
        return _house_rule_from, (self._origin,)

    def __repr__(self) -> str:
        return f"load_house_rule({str(self._origin)!r})"
