"""Policies and house rules from users' functions, files and modules, which any worker can run."""

from __future__ import annotations

import contextlib
import copy
import importlib
import inspect
import os
import re
import sys
from collections.abc import Callable, Iterable
from functools import partial, reduce
from operator import attrgetter
from types import ModuleType
from typing import Any, Literal

import attrs

from .._game.bot import PlayerAsPolicy, PolicyView, Wrapper, check_policy_type, view_of
from .._game.listeners import is_async
from .._game.protocols import Policy
from .._rules import checks
from .._rules.checks import show
from .._rules.dice import Throw
from .._rules.enums import HOLD, ROLL, Action
from .._rules.errors import PolicyError, SetupError
from .._rules.rules import HouseRule, TurnSoFar, is_built_in, name_of_rule, target_of
from .._rules.state import State
from .._support import signature_of, takes
from .._support.tracebacks import shown_path, what_happened
from .importer import IPYTHON_COMMAND, SUFFIXES, run_file, text_of

# A house rule that 0.2.0 pickled looks for `_house_rule_from` and `Origin` under these names.
sys.modules["pigcore._play.loading"] = sys.modules["pigcore._play.origins"] = (
    sys.modules[__name__]
)

_Adaptation = tuple[
    tuple[str, ...], Action | None
]  # The arguments, and what True means.

USUAL_NAME = "bot"
"""What a policy is called, and its file too, to be chosen from among others."""
MAIN_GUARD = '[put a game at the top level under `if __name__ == "__main__":`]'


def _target(state: State) -> int:
    if state.rounds_left and state.is_final_round:
        return max(state.opponent_scores) + 1
    return target_of(state.rules)


_GETTERS: dict[str, Callable[[State], object]] = {
    **{
        name: attrgetter(name)
        for name, member in sorted(vars(State).items())
        if not name.startswith("_") and inspect.isdatadescriptor(member)
    },
    "best_opponent_score": lambda state: max(state.opponent_scores or [0]),
    "target": _target,
}


def adapt(
    function: Callable[..., object],
    *arguments: str,
    true_means: Action | Literal["roll", "hold"] | None = None,
) -> Policy:
    """Make a policy of a function that takes other arguments than the state, or answers a bool.

    >>> def choice(turn_total, mine, theirs):
    ...     return turn_total < 20
    >>> policy = adapt(choice, "turn_total", "score", "best_opponent_score", true_means="roll")
    >>> policy(State((0, 0), turn_total=21))
    Action.HOLD

    The result pickles if the function does.

    :param arguments: What the function takes, in order: any attributes of :class:`State`,
        ``"best_opponent_score"`` and ``"target"``. With none, it takes the state. Alone, the best
        opponent has 0. With rounds, the target is 100,000, or in the last round the score to lead.
    :param true_means: The action for a true answer, while a false one, or None, is the other
        action. An action stays so, as do ``"roll"`` and ``"hold"`` in any letter case, and other
        text is an error. Without this, the function must answer actions.
    """
    return _adapted(function, *check_adaptation(arguments, true_means))


def check_adaptation(arguments: Iterable[str], true_means: object) -> _Adaptation:
    names = checks.several("arguments", arguments, len(_GETTERS))
    for name in names:
        if not isinstance(name, str) or name not in _GETTERS:
            known = ", ".join(sorted(_GETTERS))
            raise SetupError(f"there is no argument {show(name)}: choose from {known}")
    return names, None if true_means is None else checks.member(
        "true_means", true_means, Action
    )


class _AdaptedPolicy(Wrapper):
    def __init__(
        self, function: Any, arguments: tuple[str, ...], if_true: Action | None
    ) -> None:
        self.__name__: str = (
            getattr(function, "__name__", None) or type(function).__name__
        )
        self._function, self._arguments, self._if_true = function, arguments, if_true
        self._if_false = HOLD if if_true is ROLL else ROLL
        self._ask, self._getters = (
            view_of(function).ask,
            [_GETTERS[name] for name in arguments],
        )
        self.notes: tuple[str, ...] = ()

    def __call__(self, state: State, /) -> Any:
        answer = self._ask(*[get(state) for get in self._getters] or [state])
        if self._if_true is None:
            return answer
        if answer is not True and answer is not False:
            if isinstance(answer, str | bytes):
                return self._action_for(answer)
            if not self.notes and answer not in (True, False):
                truth = (
                    f"true: {self._if_true}" if answer else f"false: {self._if_false}"
                )
                self.notes = (
                    f"It answers {show(answer)} at times, which counts as {truth}.",
                )
        return self._if_true if answer else self._if_false

    def _action_for(self, text: str | bytes) -> Action:
        if (word := text.strip().lower()) in (ROLL, HOLD):
            return ROLL if word == ROLL else HOLD
        way_out = 'answer True or False, or "roll" or "hold"'
        raise PolicyError(
            f"{self.__name__} answered {show(text)}, which is no action: {way_out}"
        )

    def view(self) -> PolicyView:
        inner, arguments, if_true = (
            view_of(self._function),
            self._arguments,
            self._if_true,
        )
        kind = type(inner.policy)
        answers_actions = kind.__module__.startswith("pigcore.") and not issubclass(
            kind, Wrapper
        )
        if not arguments and (
            if_true is None or answers_actions
        ):  # No answer would change.
            return inner
        view = attrs.evolve(inner, policy=self, ask=self.__call__)
        if draw := inner.drawing_from:
            view.drawing_from = lambda rng: _AdaptedPolicy(
                draw(rng), arguments, if_true
            )
        return view

    def __reduce__(self) -> tuple[object, ...]:
        return _AdaptedPolicy, (self._function, self._arguments, self._if_true)

    def __repr__(self) -> str:
        truth = [f"true_means={self._if_true.value!r}"] if self._if_true else []
        return (
            f"adapt({', '.join([self.__name__, *map(repr, self._arguments), *truth])})"
        )


def notes_of(view: PolicyView) -> tuple[str, ...]:
    """Return what was assumed of the answers that this copy of a policy has given so far."""
    return view.policy.notes if isinstance(view.policy, _AdaptedPolicy) else ()


def _adapted(
    function: Any, arguments: tuple[str, ...], if_true: Action | None
) -> Policy:
    if isinstance(function, type) or not callable(function):
        raise SetupError(f"adapt takes a function, not {show(function)}")
    policy = _AdaptedPolicy(function, arguments, if_true)
    asked = view_of(function).ask if isinstance(function, Wrapper) else function
    if is_async(asked) or inspect.isgeneratorfunction(
        asked
    ):  # All its answers would be true.
        way_out = "write it without async and yield"
        raise SetupError(f"{policy.__name__} must return its answer: {way_out}")
    try:
        signature = signature_of(asked)
        signature.bind(*arguments or ["state"])
    except ValueError:  # Some functions in C do not say what they take.
        pass
    except TypeError:
        given = ", ".join(arguments) or "the state"
        raise SetupError(
            f"{policy.__name__}({', '.join(signature.parameters)}) cannot be called with {given}: "
            "name one argument for each that it takes, in adapt(...) or with --arguments"
        ) from None
    return policy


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
    its own: another bot's ``helper.py`` is another module. After an edit to one, load it again.

    A notebook (``.ipynb``) serves as a file, by its code cells.

    This runs the file: load only code that you trust.
    """
    adaptation = check_adaptation(arguments, true_means)
    loaded = LoadedPolicy(Origin.parse(spec, "policy"), adaptation)
    loaded.load()
    return loaded


@attrs.frozen
class Label:
    """What is known of a policy's source before it runs, for its row in the results."""

    file: str | None = None
    """As the user knows it: by its path in the class's folder or zip, or as they gave it."""
    id: str | None = None
    """The student's, in a download from Canvas or Moodle."""
    notes: tuple[str, ...] = ()


def label_of(policy: Policy) -> Label:
    return policy.label if isinstance(policy, LoadedPolicy) else Label()


class LoadedPolicy(Wrapper):
    """A user's policy, and how to find it again in another process. It loads at its first use."""

    def __init__(
        self,
        origin: Origin,
        adaptation: _Adaptation,
        policy: Any = None,
        edition: int = 0,
    ) -> None:
        self._origin, self._adaptation, self.label = origin, adaptation, origin.label
        self._policy: Policy | None = policy
        self._edition = edition

    @property
    def is_loaded(self) -> bool:
        return self._policy is not None

    def load(self) -> Policy:
        """Return the user's own object, or its adapter."""
        if self._policy is None:
            arguments, true_means = self._adaptation
            name, found, self._edition = self._origin.find(
                "policy", len(arguments) or 1
            )
            if not callable(found):
                if not callable(getattr(found, "decide", None)):
                    way_out = "name a function of the state"
                    raise SetupError(
                        f"{name} is {show(found)}, not a policy: {way_out}"
                    )
                found = PlayerAsPolicy(found)
            if arguments or true_means:
                found = _adapted(found, arguments, true_means)
            self._policy = check_policy_type(found)
        return self._policy

    def __call__(self, state: State, /) -> Action | Literal["roll", "hold"]:
        return self.load()(state)

    def view(self) -> PolicyView:
        return view_of(self.load())

    def __deepcopy__(self, memo: dict[int, Any]) -> LoadedPolicy:
        policy = copy.deepcopy(self._policy, memo)
        return LoadedPolicy(self._origin, self._adaptation, policy, self._edition)

    def __reduce__(self) -> tuple[object, ...]:
        import pickle  # Only now, as it is slow to import.

        if self._policy is None:
            return LoadedPolicy, (self._origin, self._adaptation)
        self._origin.check_unedited(self._edition)
        try:
            pickled = pickle.dumps(self._policy)
        except Exception:  # A lambda or a closure: it is looked up by its name instead.
            pickled = None
        return _unpickle, (self._origin, self._adaptation, pickled)

    def __repr__(self) -> str:
        return f"load_policy({str(self._origin)!r})"


def _unpickle(
    origin: Origin, adaptation: _Adaptation, pickled: bytes | None
) -> LoadedPolicy:
    import pickle

    _, edition = origin.run()  # The pickle names classes and functions in that module.
    policy = None if pickled is None else pickle.loads(pickled)
    loaded = LoadedPolicy(origin, adaptation, policy, edition)
    loaded.load()
    return loaded


def load_house_rule(spec: str) -> HouseRule:
    """Load a house rule, named as ``"family.py:unlucky_13"`` or ``"package.module:name"``.

    It is found as a policy is by :func:`load_policy`. The result pickles with its file's source,
    and equals any other load of the same name from the same source and helpers.

    This runs the file: load only code that you trust.
    """
    return _house_rule_from(Origin.parse(spec, "house rule"))


def _house_rule_from(origin: Origin) -> HouseRule:
    name, found, edition = origin.find("house rule", 2)
    if not callable(found):
        way_out = "name a function of (turn, throw)"
        raise SetupError(f"{name} is {show(found)}, not a house rule: {way_out}")
    rule: HouseRule = found
    if is_built_in(rule):
        return rule  # Records and the solver know it by its class.
    return _LoadedHouseRule(attrs.evolve(origin, name=name), edition, rule)


@attrs.define(slots=False, unsafe_hash=True, repr=False)
class _LoadedHouseRule:
    _origin: Origin
    _edition: int
    _rule: HouseRule = attrs.field(eq=False)

    def __attrs_post_init__(self) -> None:
        name = name_of_rule(self._rule)
        self.__name__ = str(self._origin.name) if name == "<lambda>" else name
        self.__doc__ = (
            self._rule.__doc__
        )  # Its first line describes the rule to players.

    def __call__(self, turn: TurnSoFar, throw: Throw, /) -> Throw:
        return self._rule(turn, throw)

    def __deepcopy__(self, memo: dict[int, Any]) -> _LoadedHouseRule:
        return self

    def __reduce__(self) -> tuple[object, ...]:
        self._origin.check_unedited(self._edition)
        return _house_rule_from, (self._origin,)

    def __repr__(self) -> str:
        return f"load_house_rule({str(self._origin)!r})"


@checks.loadable
@attrs.frozen
class Origin:
    """All that another process needs to find the same object."""

    where: str
    """A file's absolute path, or a module's name."""
    source: bytes | None
    """The file's content, or None for a module."""
    name: str | None
    """None, if the file or module is to have only one object that can be meant."""
    helpers_first: bool = True
    label: Label = attrs.field(default=Label(), eq=False)
    levels: int = 0
    """How many folders above the file's own belong to its author too."""
    keeper: object = attrs.field(default=None, eq=False)
    """What keeps the file from being deleted, if it is a temporary one."""

    @classmethod
    def parse(cls, spec: str, what: str) -> Origin:
        """Read FILE.py, FILE.py:NAME or module:NAME."""
        spec = checks.instance("spec", spec, str).strip()
        where, _, name = (part.strip() for part in spec.rpartition(":"))
        if spec.lower().endswith(SUFFIXES) and not where.lower().endswith(SUFFIXES):
            return cls.of_file(spec, None)
        if not where or not is_name(name):
            ways = "FILE.py:NAME or package.module:NAME"
            raise SetupError(f"{show(spec)} names no {what}: write {ways}")
        is_file = where.lower().endswith(SUFFIXES)
        return cls.of_file(where, name) if is_file else cls(where, None, name)

    @classmethod
    def of_file(cls, where: str, name: str | None) -> Origin:
        try:
            path = os.path.abspath(os.path.expanduser(where))
            with open(path, "rb") as file:
                source = file.read()
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise SetupError(
                f"cannot read {where!r} ({reason}): check the path"
            ) from error
        command = rf"(?m)^{IPYTHON_COMMAND}|get_ipython\(\)\."
        has_commands = re.search(command, text_of(path, source))
        notes = (
            "Its commands for IPython, such as %matplotlib or !pip, are left out.",
        )
        return cls(
            path, source, name, label=Label(where, notes=notes if has_commands else ())
        )

    @property
    def _shown(self) -> str:
        return repr(shown_path(self.where))

    def __str__(self) -> str:
        return ":".join(filter(None, [os.path.basename(self.where), self.name]))

    def run(self) -> tuple[ModuleType, int]:
        """Return the module, and the edition of the helpers with which it ran."""
        try:
            if self.source is None:
                return importlib.import_module(self.where), 0
            return run_file(self.where, self.source, self.helpers_first, self.levels)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            if isinstance(
                error, EOFError | SystemExit
            ):  # It has asked for input, or has ended.
                vars(error)["__notes__"] = [MAIN_GUARD]
            cause = what_happened(error)
            raise SetupError(
                f"cannot load {self._shown}, as it raised {cause}"
            ) from error

    def check_unedited(self, edition: int) -> None:
        """Refuse to send a worker what it would run with other helpers than it has here."""
        if self.run()[1] != edition:
            raise SetupError(
                f"a module that {str(self)!r} imports was edited: load it again"
            )

    def find(self, what: str, arguments: int) -> tuple[str, Any, int]:
        """Return the name, a new object that takes so many arguments, and the helpers' edition."""
        module, edition = self.run()
        name = self.name or self._only_name(module, what, arguments)
        try:
            found: Any = reduce(getattr, name.split("."), module)
        except AttributeError:
            own = ", ".join([*_candidates(module)][:10])
            way_out = f"it has {own}" if own else "define it there"
            raise SetupError(f"{self._shown} has no {name!r}: {way_out}") from None
        if not isinstance(found, type):
            with contextlib.suppress(Exception):  # What cannot be copied is shared.
                found = copy.deepcopy(found)
            return name, found, edition
        try:
            return name, found(), edition
        except (Exception, SystemExit) as error:
            message = (
                f"{name}() raised {what_happened(error)}; name an instance instead"
            )
            raise SetupError(message) from error

    def _only_name(self, module: ModuleType, what: str, arguments: int) -> str:
        if what == "policy" and _entry_point(vars(module).get(USUAL_NAME)):
            return USUAL_NAME
        candidates = _candidates(module)
        names = [name for name, value in candidates.items() if _takes(value, arguments)]
        if len(names := names or [*candidates]) == 1:
            return names[0]
        if not names:
            raise SetupError(
                f"{self._shown} defines no {what}: write one, as a function"
            )
        flag = ", or with --name" if what == "policy" else ""
        raise SetupError(
            f"{self._shown} has {', '.join(names[:10])}: say which is the {what}, "
            f"as in {os.path.basename(self.where)}:{names[0]}{flag}"
        )


def is_name(text: str) -> bool:
    return all(part.isidentifier() for part in text.split("."))


def _candidates(module: ModuleType) -> dict[str, Any]:
    """Return the public things to call that a module has defined or made, rather than imported."""
    found: dict[str, Any] = {}
    for name, value in vars(module).items():
        # From Python 3.14, a `partial` counts as a routine, though it is at home in functools.
        if (
            inspect.isroutine(value) and not isinstance(value, partial)
        ) or inspect.isclass(value):
            is_own = (
                getattr(getattr(value, "__self__", value), "__module__", "")
                == module.__name__
            )
        else:  # An object that is at home in a library, such as typing.Optional, has a name there.
            home = inspect.getmodule(type(value))
            is_type_hint = type(value).__module__ in (
                "typing",
                "types",
                "collections.abc",
            )
            is_own = home is module or not (hasattr(home, name) or is_type_hint)
        is_new = all(value is not other for other in found.values())
        if is_own and is_new and not name.startswith("_") and _entry_point(value):
            found[name] = value
    # A class whose instance is there is only the means to make that.
    kinds = [type(value) for value in found.values()]
    return {
        name: value
        for name, value in found.items()
        if not any(value is k for k in kinds)
    }


def _entry_point(value: Any) -> Any:
    """Return what would be called to ask this function, object or class, or None."""
    if not isinstance(value, type):
        return value if callable(value) else getattr(value, "decide", None)
    if any("__call__" in vars(base) for base in value.__mro__):
        return value.__call__
    return getattr(value, "decide", None)


def _takes(value: Any, arguments: int) -> bool:
    return takes(_entry_point(value), arguments + isinstance(value, type))
