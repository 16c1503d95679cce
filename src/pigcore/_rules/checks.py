"""The limits, and the checks on what users pass in: arguments, JSON data or pickles."""

import inspect
import operator
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from itertools import islice
from typing import Any, TypeVar

import attrs

from .._support.text import keyword
from .._support.text import show as show
from .enums import Word
from .errors import CODES, KINDS, PigError, SetupError, coded, type_word

MAX_TARGET = 100_000
MAX_ROUNDS = 1000
MAX_PLAYERS = 100
MAX_THROWS = 10_000
MAX_FACES = 100
MAX_HOUSE_RULES = 100
MAX_POINTS = 1_000_000
MAX_TEXT = 100
MAX_NUMBER = 2**53 - 1  # The largest whole number that every JSON reader keeps exact.

# These reorder the text around them, so a name could pass for another on screen.
_DIRECTION_CONTROLS = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
_IN_WORDS = {dict: "an object", list: "a list", str: "text", int: "a whole number"}

_T = TypeVar("_T")
_W = TypeVar("_W", bound=Word)


def as_integer(value: Any) -> int | None:
    """Return a Python or NumPy integer as an int. A bool, like all else, gives None."""
    if type(value) is int:
        return value
    if type(value).__name__ in ("bool", "bool_"):
        return None
    try:
        return int(operator.index(value))
    except TypeError:
        return None


def whole(what: str, value: object, low: int = 0, high: int = MAX_NUMBER) -> int:
    """Return an integer from low to high."""
    number = as_integer(value)
    if number is None or not low <= number <= high:
        span = f"from {low:,} to {high:,}"
        if high == MAX_NUMBER and (number is None or number < low):
            span = f"of at least {low:,}"
        raise SetupError(f"{what} must be a whole number {span}, not {show(value)}")
    return number


def member(what: str, value: object, words: type[_W]) -> _W:
    """Return an enum's member, given as such or as text in any letter case."""
    if isinstance(value, words):
        return value
    try:
        return words(keyword(value))
    except ValueError:
        raise SetupError(
            f"{what} must be one of {', '.join(words)}, not {show(value)}"
        ) from None


def instance(what: str, value: object, kind: type[_T]) -> _T:
    """Return a value of the given class."""
    if not isinstance(value, kind):
        wanted = _IN_WORDS.get(kind, f"a {kind.__name__}")
        raise SetupError(f"{what} must be {wanted}, not {show(value)}")
    return value


def several(what: str, values: Iterable[_T], most: int) -> tuple[_T, ...]:
    """Return the items of an ordered collection, reading no more than the limit."""
    if type(values) in (list, tuple) and len(values) <= most:  # type: ignore[arg-type]
        return tuple(values)
    is_unfit = isinstance(values, (str, bytes, Mapping, set, frozenset))
    if is_unfit or not hasattr(type(values), "__iter__"):
        raise SetupError(f"{what} must be a list or a tuple, not {show(values)}")
    items = tuple(islice(values, most + 1))
    if len(items) > most:
        raise SetupError(f"too many {what}: the limit is {most:,}")
    return items


def label(what: str, value: object) -> str:
    """Return text that is fit to show: short, not blank, with no control characters."""
    # This also turns a subclass of `str`, such as an enum's member, into plain text.
    text = visible = str.__str__(instance(what, value, str))
    if len(text) > MAX_TEXT:
        message = f"{what} must have at most {MAX_TEXT} characters, not {show(text)}"
        raise coded(SetupError(message), "name-too-long", most=MAX_TEXT)
    if not text.isprintable():
        visible = ""
        for char in text:
            kind = unicodedata.category(char)
            if kind in ("Cc", "Cs", "Zl", "Zp") or char in _DIRECTION_CONTROLS:
                fault = f"must have no control characters, but {show(text)} has"
                raise coded(SetupError(f"{what} {fault}"), "bad-name")
            if kind != "Cf":  # A format character, such as a joiner, shows as nothing.
                visible += char
    if not visible.strip():
        message = f"{what} must not be blank, but {show(text)} is"
        raise coded(SetupError(message), "blank-name")
    return text


# Reading JSON data that a person may have typed. Every fault is a `SetupError`.


def choice(what: str, value: object, known: Collection[str]) -> str:
    """Return the known word that was meant."""
    meant = keyword(value)
    for word in known:
        if keyword(word) == meant:
            return word
    close = nearest(meant, known)
    if close:
        raise SetupError(f'{show(value)} is no {what}: did you mean "{close}"?')
    raise SetupError(f"{show(value)} is no {what}: choose one of {', '.join(known)}")


def nearest(word: str, known: Collection[str], likeness: float = 0.6) -> str | None:
    """Return the known word that is most like a mistyped one, if any is like enough."""
    import difflib  # It is slow to import, and only a mistake needs it.

    matches = difflib.get_close_matches(word[:MAX_TEXT], known, 1, likeness)
    return matches[0] if matches else None


def _items(what: str, data: object) -> Iterable[tuple[Any, Any]]:
    if not isinstance(data, Mapping):
        raise SetupError(f"{what} must be an object with keys, not {show(data)}")
    return data.items()


def fields(
    what: str, data: object, required: Collection[str], optional: Collection[str] = ()
) -> dict[str, Any]:
    """Return an object's values under their exact keys. Any other key is refused."""
    known = [*required, *optional]
    found = {}
    for key, value in _items(what, data):
        name = key if key in known else choice(f"key of {what}", key, known)
        if name in found:
            raise SetupError(f'"{name}" is given twice in {what}: leave one out')
        found[name] = value
    for name in required:
        if name not in found:
            raise SetupError(f'"{name}" is missing from {what}')
    return found


def tag(what: str, data: Any, key: str, known: Collection[str]) -> str:
    """Return the value of the key that says which kind of object this is."""
    for given, value in _items(what, data):
        if keyword(given) == key:
            return choice(f'"{key}" of {what}', value, known)
    raise SetupError(f'"{key}" is missing from {what}, which has {show(list(data))}')


def check_follows(
    what: str, given: Mapping[str, Any], worked_out: Mapping[str, Any]
) -> None:
    """Refuse data in which a value that follows from the others is wrong."""
    for name, value in worked_out.items():
        if name in given and given[name] != value:
            raise SetupError(
                f'"{name}" is {show(given[name])} in {what}, but the other keys make '
                f"it {value}: see that the rules are the game's own, or leave the key "
                "out"
            )


def error_from_dict(data: Mapping[str, Any]) -> PigError:
    """Return the error whose ``to_dict()`` this is, of its own class, to be raised.

    >>> error_from_dict(StaleMoveError("too late").to_dict())
    StaleMoveError('too late')
    """
    kinds = {type_word(kind): kind for kind in KINDS}
    kind = kinds[tag("an error", data, "type", kinds)]
    given = fields("an error", data, ["type", "code", "message", "details"])
    code = label('"code"', given["code"])
    details = dict(instance('"details"', given["details"], dict))
    message = instance('"message"', given["message"], str)
    # A code from a later release is kept as it is.
    for name, wanted in (CODES.get(code, {}) | CODES[kind.code]).items():
        if type(details.get(name)) is not wanted:
            found = show(details[name]) if name in details else "missing"
            raise SetupError(
                f'"{name}" in the details must be {_IN_WORDS[wanted]}, but is {found}'
            )
    # After the message, a class's constructor takes the details of its own code.
    values = [details[name] for name in CODES[kind.code]]
    arguments = [tuple(value) if type(value) is list else value for value in values]
    error = kind(message, *arguments)
    error.code = code
    error.details = details
    return error


# What the frozen values share. Their constructors check them, and know their defaults.


def evolved(value: _T, changes: dict[str, Any], what: str) -> _T:
    """Return a frozen value with some of its fields changed."""
    frozen: Any = value
    known = [field.name for field in attrs.fields(type(frozen)) if field.init]
    for name in changes:
        if name not in known:
            raise SetupError(
                f"there is no {what} {name!r}: choose from {', '.join(known)}"
            )
    return attrs.evolve(frozen, **changes)  # type: ignore[no-any-return]


def loadable(kind: type[_T]) -> type[_T]:
    """Let a frozen class load the pickles of releases in which it had fewer fields."""
    frozen: Any = kind
    set_fields = frozen.__setstate__
    known = attrs.fields_dict(frozen)

    def __setstate__(self: _T, stored: dict[str, Any]) -> None:
        if stored.keys() >= known.keys():
            set_fields(self, stored)
        else:
            arguments = {name: stored[name] for name in stored if known[name].init}
            frozen.__init__(self, **arguments)

    frozen.__setstate__ = __setstate__
    return kind


def short_repr(kind: type, value: object, *first: object) -> str:
    """Return the call that makes a value: `first`, and then all but the defaults."""
    arguments = [repr(argument) for argument in first]
    for name, parameter in inspect.signature(kind).parameters.items():
        if parameter.default not in (parameter.empty, getattr(value, name)):
            arguments.append(f"{name}={getattr(value, name)!r}")
    return f"{kind.__name__}({', '.join(arguments)})"
