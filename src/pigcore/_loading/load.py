"""Policies and house rules from a user's file or module, in a form that any worker can run.

`import pigcore` reads this module, so what does the work is imported only once it is needed.
"""

from __future__ import annotations

import copy
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Literal

from .._rules.checks import show
from .._rules.dice import Throw
from .._rules.enums import Action
from .._rules.errors import SetupError
from .._rules.house_rules import name_of_rule
from .._rules.rules import BuiltInRule, HouseRule, TurnSoFar
from .._rules.state import State
from .adapting import AdaptedPolicy, check_adaptation
from .bot import check_policy_type
from .protocols import Policy

if TYPE_CHECKING:
    from .origins import Origin

HOOKS = "reset", "observe", "chance_to_hold"
"""What a policy may have besides its answer, and a wrapper must pass on."""


def load_policy(
    spec: str,
    *,
    arguments: Iterable[str] = (),
    true_means: Action | Literal["roll", "hold"] | None = None,
) -> Policy:
    """Load a policy, named as ``"mybot.py"``, ``"mybot.py:careful"`` or ``"package.module:name"``.

    The name may be a function, an object that is callable or has ``decide(state)``, or the class of
    one, if that takes no arguments. A file needs no name if it has only one such thing, or one
    called ``bot``. ``arguments`` and ``true_means`` are those of :func:`adapt`.

    Each call gives an object of its own. The result pickles, a lambda too, and carries a file's
    source with it, so workers can run it. The file can import the modules beside it, and they are
    its own: another bot's ``helper.py`` is another module.

    This runs the file: load only code that you trust.
    """
    from .origins import Origin

    adaptation = check_adaptation(arguments, true_means)
    loaded = LoadedPolicy(Origin.parse(spec, "policy"), adaptation)
    loaded.load()
    return loaded


class LoadedPolicy:
    """A user's policy, and how to find it again in another process. It loads at its first use."""

    def __init__(
        self,
        origin: Origin,
        adaptation: tuple[tuple[str, ...], Action | None],
        policy: Policy | None = None,
    ) -> None:
        self._origin, self._adaptation, self._policy = origin, adaptation, policy

    @property
    def is_loaded(self) -> bool:
        return self._policy is not None

    def load(self) -> Policy:
        """Return the user's own object, or its adapter."""
        if self._policy is None:
            arguments, true_means = self._adaptation
            name, found = self._origin.find("policy", len(arguments) or 1)
            if not callable(found):
                if not callable(getattr(found, "decide", None)):
                    way_out = "name a function of the state"
                    raise SetupError(f"{name} is {show(found)}, not a policy: {way_out}")
                found = _Deciding(found)
            if arguments or true_means:
                found = AdaptedPolicy(found, arguments, true_means)
            self._policy = check_policy_type(found)
        return self._policy

    def __call__(self, state: State, /) -> Action | Literal["roll", "hold"]:
        return self.load()(state)

    def __getattr__(self, name: str) -> Any:
        if name not in HOOKS:
            raise AttributeError(f"a loaded policy has no attribute {name!r}")
        return getattr(self.load(), name)

    def __deepcopy__(self, memo: dict[int, Any]) -> LoadedPolicy:
        return LoadedPolicy(self._origin, self._adaptation, copy.deepcopy(self._policy, memo))

    def __reduce__(self) -> tuple[object, ...]:
        import pickle

        if self._policy is None:
            return LoadedPolicy, (self._origin, self._adaptation)
        try:
            pickled = pickle.dumps(self._policy)
        except Exception:  # A lambda or a closure: it is looked up by its name instead.
            pickled = None
        return _unpickle, (self._origin, self._adaptation, pickled)

    def __repr__(self) -> str:
        return f"load_policy({str(self._origin)!r})"


def unwrap(policy: Policy) -> Policy:
    """Return the user's own object, where the policy was loaded."""
    return policy.load() if isinstance(policy, LoadedPolicy) else policy


def _unpickle(origin: Origin, adaptation: Any, pickled: bytes | None) -> LoadedPolicy:
    import pickle

    origin.run()  # The pickle names classes and functions in that module.
    loaded = LoadedPolicy(origin, adaptation, None if pickled is None else pickle.loads(pickled))
    loaded.load()
    return loaded


class _Deciding:
    """A player, as a policy."""

    def __init__(self, player: Any) -> None:
        self.player = player

    def __call__(self, *arguments: object) -> Any:
        return self.player.decide(*arguments)

    def __getattr__(self, name: str) -> Any:
        if name not in HOOKS:
            raise AttributeError(f"a loaded policy has no attribute {name!r}")
        return getattr(self.player, name)


def load_house_rule(spec: str) -> HouseRule:
    """Load a house rule, named as ``"family.py:unlucky_13"`` or ``"package.module:name"``.

    It is found as a policy is by :func:`load_policy`. The result pickles with its file's source,
    and equals any other load of the same name from the same source.

    This runs the file: load only code that you trust.
    """
    from .origins import Origin

    return _house_rule_from(Origin.parse(spec, "house rule"))


def _house_rule_from(origin: Origin) -> HouseRule:
    name, found = origin.find("house rule", 2)
    if not callable(found):
        way_out = "name a function of (turn, throw)"
        raise SetupError(f"{name} is {show(found)}, not a house rule: {way_out}")
    rule: HouseRule = found
    if isinstance(rule, BuiltInRule) and type(rule).__module__.startswith("pigcore."):
        return rule  # Records and the solver know it by its class.
    return _LoadedHouseRule(origin.named(name), rule)


class _LoadedHouseRule:
    def __init__(self, origin: Origin, rule: HouseRule) -> None:
        self._origin, self._rule = origin, rule
        name = name_of_rule(rule)
        self.__name__ = str(origin.name) if name == "<lambda>" else name

    def __call__(self, turn: TurnSoFar, throw: Throw, /) -> Throw:
        return self._rule(turn, throw)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _LoadedHouseRule) and self._origin == other._origin

    def __hash__(self) -> int:
        return hash(self._origin)

    def __reduce__(self) -> tuple[object, ...]:
        return _house_rule_from, (self._origin,)

    def __repr__(self) -> str:
        return f"load_house_rule({str(self._origin)!r})"
