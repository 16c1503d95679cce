"""A language: checking and filling its templates, and its words for a throw."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from string import Formatter
from types import MappingProxyType

import attrs

from .._rules import checks
from .._rules.checks import show
from .._rules.dice import Throw
from .._rules.errors import SetupError
from . import english


@attrs.frozen(init=False, eq=False, repr=False)
class Language:
    """What :func:`describe` says in one language. What it lacks is said in English.

    A message with an unknown key or field, or with the wrong number of plural forms, is
    a :class:`~pigcore.SetupError`.

    >>> pirate = Language("en-x-pirate", {"event.resigned": "{player} jumps ship."})
    >>> pirate.fill("{crew} share {n} {n:coin|coins}.", crew=["Ada", "Bo", "Cy"], n=1)
    'Ada, Bo and Cy share 1 coin.'
    """

    tag: str
    """What the language is called in a locale or a browser, such as ``"pl"``."""
    messages: Mapping[str, str]
    """Templates for :meth:`fill`. Their keys and fields are those of English."""
    plural: Callable[[int], int]
    """From a count to its form, numbered from 0. The default is English's rule."""
    words: Mapping[str, str]
    """Translations of faces, such as ``"heads"``, throws' names and your own rules."""

    def __init__(
        self,
        tag: str,
        messages: Mapping[str, str],
        *,
        plural: Callable[[int], int] = english.plural,
        words: Mapping[str, str] = MappingProxyType({}),
    ) -> None:
        tag = checks.label("a language's tag", tag)
        messages = _texts("messages", messages)
        forms = _count_forms(plural)
        for key, template in messages.items():
            _check_message(key, template, forms)
        self.__attrs_init__(tag, messages, plural, _texts("words", words))

    @property
    def missing(self) -> tuple[str, ...]:
        """The keys that ``messages`` and ``words`` lack, which are said in English."""
        messages = [key for key in english.MESSAGES if key not in self.messages]
        return (*messages, *(word for word in english.WORDS if word not in self.words))

    def fill(self, template: str, /, **fields: object) -> str:
        """Format a template as ``str.format`` does, also one of your program's own.

        ``{n:point|points}`` is the form that the count ``n`` takes, and a list or a
        tuple is joined as in "A, B and C". A field's text is never read as a template.
        """
        for name, value in fields.items():
            if isinstance(value, (list, tuple)):
                fields[name] = join(self, [str(item) for item in value])
            elif type(value) is int:
                count = _Count(value)
                count.form = self.plural(value)
                fields[name] = count
        return template.format_map(fields)

    def __reduce__(self) -> tuple[object, ...]:
        make = partial(Language, plural=self.plural, words=dict(self.words))
        return make, (self.tag, dict(self.messages))

    def __repr__(self) -> str:
        return f"<Language {self.tag}>"


def say(language: Language, key: str, /, **fields: object) -> str:
    """Return a message in this language, or else in English, with English plurals."""
    if key not in language.messages:
        language = ENGLISH
    template = language.messages[key]
    if "|" in template:
        return language.fill(template, **fields)
    # Most messages have no plural, and formatting them directly is twice as quick.
    return template.format_map(fields)


class Worded(ABC):
    """The base of a result that `describe` can say. Its `str` is the English."""

    __slots__ = ()

    @abstractmethod
    def _in_words(self, language: Language) -> str: ...

    def __str__(self) -> str:
        return self._in_words(ENGLISH)


def in_words(result: Worded, language: Language) -> str:
    return result._in_words(language)  # noqa: SLF001


def percent(share: float, language: Language, sign: str = "") -> str:
    """Return a share as in "12.5%". With the sign "+", a gain is marked as one."""
    rounded = round(100 * share, 1) or 0.0  # A tiny loss would otherwise be -0.0.
    whole, tenths = format(rounded, f"{sign}.1f").split(".")
    return say(language, "percent", whole=whole, tenths=tenths)


def join(language: Language, items: Sequence[str]) -> str:
    """Return a list in words, as in "A, B and C"."""
    if len(items) < 2:
        return "".join(items)
    return say(language, "list", others=", ".join(items[:-1]), last=items[-1])


def describe_faces(faces: Iterable[int | str], language: Language) -> str:
    text = ""
    for face in faces:
        word = language.words.get(face, face) if isinstance(face, str) else str(face)
        text = join(language, [text, word]) if text else word
    return text


def describe_throw(throw: Throw, language: Language, remark: str = "") -> str:
    faces = describe_faces(throw.faces, language)
    if not throw.name and not remark:
        return faces
    name = language.words.get(throw.name, throw.name)
    remarks = [text for text in (name, remark) if text and text != faces]
    if not remarks:
        return faces
    return say(language, "throw.named", faces=faces, name=", ".join(remarks))


class _Count(int):
    """A number that `str.format` can show as one of the forms that its format lists."""

    form: int

    def __format__(self, spec: str) -> str:
        if "|" not in spec:
            return super().__format__(spec)
        forms = spec.split("|")
        if self.form >= len(forms):
            raise SetupError(
                f"{spec!r} has no form for {self}: give it every plural form"
            )
        return forms[self.form]


def _texts(what: str, texts: Mapping[str, str]) -> Mapping[str, str]:
    if not isinstance(texts, Mapping):
        raise SetupError(f"{what} must be a dict of texts, not {show(texts)}")
    for key, text in texts.items():
        if not (isinstance(key, str) and isinstance(text, str)):
            raise SetupError(
                f"{what} must be a dict of texts, but has {show(key)}: {show(text)}"
            )
    return MappingProxyType(dict(texts))


def _count_forms(plural: Callable[[int], int]) -> int:
    highest = 0
    for count in range(200):
        form = checks.as_integer(plural(count)) if callable(plural) else None
        if form is None or form < 0:
            raise SetupError(
                "plural must give each count the number of its form, from 0: "
                f"{show(plural)} does not"
            )
        highest = max(highest, form)
    return highest + 1


def _check_message(key: str, template: str, forms: int) -> None:
    if key not in english.MESSAGES:
        nearest = checks.nearest(key, english.MESSAGES, likeness=0)
        raise SetupError(f"there is no message {show(key)}: the nearest is {nearest!r}")
    in_english = Formatter().parse(english.MESSAGES[key])
    known = [*dict.fromkeys(name for _, name, _, _ in in_english if name)]
    try:
        parts = list(Formatter().parse(template))
    except ValueError as error:
        raise SetupError(
            f"the message {key!r} is no template ({error}): pair its braces"
        ) from None
    for _, name, spec, conversion in parts:
        if name is None or spec is None:  # The text after the last field.
            continue
        if name not in known:
            choices = f"choose from {', '.join(known)}" if known else "it takes none"
            raise SetupError(
                f"the message {key!r} has no field {show(name)}: {choices}"
            )
        if spec and name not in english.COUNTS:
            raise SetupError(
                f"in the message {key!r}, {name} is no count: write {{{name}}}"
            )
        lists_the_forms = forms > 1 and spec.count("|") == forms - 1 and "{" not in spec
        if conversion or (spec and not lists_the_forms):
            raise SetupError(
                f"in the message {key!r}, write {{{name}}} alone, or with {forms} "
                "plural forms between bars, as this language's plural rule has"
            )


ENGLISH = Language("en", english.MESSAGES, words={word: word for word in english.WORDS})
