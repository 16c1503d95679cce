"""Values that users gave, made short and safe for a message."""

import reprlib

_JOINERS = "\xa0\u200c\u200d"  # Not printable to Python, but part of many names.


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
    """Like `show`, but for a player to read: text stays as it is, without quotes, if it is safe."""
    if not isinstance(value, str):
        return show(value)
    text = value if len(value) <= 100 else f"{value[:60]}..."
    return "".join(char if char.isprintable() or char in _JOINERS else "?" for char in text)
