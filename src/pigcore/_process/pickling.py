"""Getting bots, rules and positions to another process."""

import io
import pickle
from contextlib import suppress
from functools import partial
from importlib import import_module
from operator import attrgetter
from pickle import Pickler, Unpickler, loads
from typing import IO, Any, Generic, TypeVar

import attrs

from .._rules.errors import SetupError
from .._rules.rules import Rules
from .._rules.state import State, draft_of

_T = TypeVar("_T")

_WAY_OUT = (
    "keep locks and open files out of it. For a lambda, or what a notebook or the "
    "running script defines, install cloudpickle, or put it in a file for load_policy "
    "or load_house_rule"
)


class CannotPickleError(SetupError):
    """What the caller passed cannot get to another process. That is no bot's fault."""


@attrs.frozen
class Pickled(Generic[_T]):
    """A value on its way to another process. An error names it as `what`."""

    what: str
    versions: list[bytes]
    """The receiver takes the first that it can load."""

    def load(self) -> _T:
        for version in self.versions:
            try:
                value: _T = loads(version)
                return value
            except Exception as error:
                failure = error
        raise CannotPickleError(
            f"{self.what} cannot be unpickled by a worker ({failure}): {_WAY_OUT}"
        ) from failure


def pickled(value: _T, what: str, *, by_name: bool = False) -> Pickled[_T]:
    """Pickle a value. If cloudpickle is installed, a script's functions go as code.

    With `by_name`, a receiver that has functions of the same names uses its own.
    """
    picklers: list[Any] = [pickle]
    with suppress(ImportError):
        picklers.insert(1 if by_name else 0, import_module("cloudpickle"))
    versions = []
    for pickler in picklers:
        try:
            versions.append(pickler.dumps(value))
        except Exception as error:
            failure = error
        if versions and b"__main__" not in versions[0]:
            break  # Any other module can be imported there.
    if not versions:
        message = f"{what} cannot be pickled ({failure}): {_WAY_OUT}"
        raise CannotPickleError(message) from failure
    return Pickled(what, versions)


# Every position holds the rules, which would be most of each request. So the positions
# travel without them, and the bot's process puts in the rules that it was given once.

_StateDraft = draft_of(State)
_fields_but_the_rules = attrgetter(
    "scores",
    "current",
    "turn_total",
    "first",
    "forced",
    "resigned",
    "last_throw",
    "rounds_left",
    "needed",
    "is_final_round",
    "is_over",
)


def _position(rules: Rules, *fields: Any) -> State:
    state = _StateDraft()
    state.rules = rules
    (
        state.scores,
        state.current,
        state.turn_total,
        state.first,
        state.forced,
        state.resigned,
        state.last_throw,
        state.rounds_left,
        state.needed,
        state.is_final_round,
        state.is_over,
    ) = fields
    state.__class__ = State
    return state  # type: ignore[no-any-return]


def encode(request: object) -> bytes:
    buffer = io.BytesIO()
    pickler = Pickler(buffer)
    pickler.dispatch_table = {
        State: lambda state: (_position, _fields_but_the_rules(state))
    }
    pickler.dump(request)
    return buffer.getvalue()


class Decoder(Unpickler):
    """Reads one request that `encode` has written."""

    def __init__(self, file: IO[bytes], rules: Rules) -> None:
        super().__init__(file)
        self._rules = rules

    def find_class(self, module: str, name: str) -> Any:
        if name == "_position":
            return partial(_position, self._rules)
        return super().find_class(module, name)
