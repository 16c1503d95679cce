"""Events, errors, throws, rules, hints and reviews in a player's language."""

from .._text.language import Language
from ._describe import LANGUAGES, describe, find_language, parse_throw, title

__all__ = ["LANGUAGES", "Language", "describe", "find_language", "parse_throw", "title"]
