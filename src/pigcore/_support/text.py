"""Text that users gave: reading it, and making it fit for a message or a terminal."""

import json
import reprlib
import unicodedata
from collections.abc import Callable
from itertools import chain, count, filterfalse

_JOINERS = "\xa0\u200c\u200d"  # Not printable to Python, but part of many names.


def from_unicode(data: bytes) -> str:
    """Return a file's text, which may be in UTF-8, UTF-16 or UTF-32."""
    return data.decode(json.detect_encoding(data))


def keyword(value: object) -> str:
    """Return a word as JSON has it, whatever its case, spaces or underscores."""
    if not isinstance(value, str):
        return ""
    return "-".join(value.lower().replace("_", " ").split())


def folded(text: str) -> str:
    """Return text as it may be typed in a hurry: in any case, and without accents."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("ł", "l"))
    plain = "".join(filterfalse(unicodedata.combining, letters))
    return " ".join(plain.split())


def show(value: object) -> str:
    """Return a repr that is short and safe in a message, whatever the value."""
    brief = reprlib.Repr()
    brief.maxstring = brief.maxother = 60
    brief.maxlevel = 2
    try:
        return brief.repr(value)
    except ValueError:  # Python refuses to print an integer of thousands of digits.
        return "a huge number"


def shown(value: object) -> str:
    """Like `show`, but for a player to read: safe text stays, without quotes."""
    if not isinstance(value, str):
        return show(value)
    text = value if len(value) <= 100 else f"{value[:60]}..."
    return "".join(
        char if char.isprintable() or char in _JOINERS else "?" for char in text
    )


def one_line(text: str) -> str:
    """Return text with all that a terminal would obey spelled out."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def width(text: str) -> int:
    """Return the columns that text takes: none for an accent, two for an emoji."""
    spacing = [
        char for char in text if unicodedata.category(char) not in ("Mn", "Me", "Cf")
    ]
    return len(spacing) + sum(
        unicodedata.east_asian_width(char) in "WF" for char in spacing
    )


def unused(name: str, is_taken: Callable[[str], bool]) -> str:
    """Return the name, with a number if it needs one, as in "Ada #2"."""
    numbered = (f"{name} #{number}" for number in count(2))
    return next(filterfalse(is_taken, chain([name], numbered)))


class Displayed:
    """The base of a result that IPython shows whole, rather than by its repr."""

    __slots__ = ()

    def _repr_html_(self) -> str:
        import html  # Only now, as it is slow to import.

        return f"<pre>{html.escape(str(self))}</pre>"

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return {"text/plain": str(self), "text/html": self._repr_html_()}
