"""Speaking and understanding the players' language."""

import argparse
import errno
import locale
import os

from pigcore import Event, PigError, Rules, SetupError
from pigcore._support.text import folded
from pigcore.analysis import Advice, Decision, Review
from pigcore.languages import LANGUAGES, describe, find_language

from . import _english, _polish
from ._terminal import IS_WINDOWS

# Each of the library's languages has a module here.
MODULES = {"en": _english, "pl": _polish}

_PLAYERS_MISTAKES = {
    "blank-name",
    "name-too-long",
    "bad-name",
    "duplicate-name",
    "unknown-player",
    "too-many-players",
    "bad-target",
    "bad-head-start",
    "house-rule-misfit",
    "newer-record",
}
# For these codes, the library's way out is in Python, and the command's is a flag.
_WITH_FLAGS = {
    "missing-house-rule": (
        "the house rule {rule} is stored by name only: add --house-rule FILE.py:{rule}"
    ),
    "too-many-players": (
        "these rules seat at most {most}: seat fewer, "
        "or raise max_players in a --rules file"
    ),
}
_REASONS = {errno.ENOENT: "file.missing", errno.ENOSPC: "file.disk-full"}


class Wording:
    """The library's sentences and the command's own, in one language."""

    def __init__(self, tag: str) -> None:
        self.language, module = LANGUAGES[tag], MODULES[tag]
        self._phrases: dict[str, str] = module.PHRASES
        self.bot_names: dict[str, str] = module.BOT_NAMES
        self._commands: dict[str, str] = {
            folded(answer): command
            for answers in (module.ANSWERS, _english.ANSWERS)
            for command in answers
            for answer in answers[command]
        }

    def say(self, key: str, /, **fields: object) -> str:
        return self.language.fill(self._phrases[key], **fields)

    def describe(
        self, thing: Event | PigError | Rules | Review | Decision | Advice
    ) -> str:
        return describe(thing, self.language)

    def complaint(self, error: PigError | OSError) -> str:
        """Return why the command stops. Faults in flags and code stay in English."""
        if isinstance(error, RefusalError):
            return self.say(error.key, **error.fields)
        if isinstance(error, PigError):
            if self.language.tag != "en" and error.code in _PLAYERS_MISTAKES:
                return self.describe(error)
            if error.code in _WITH_FLAGS:
                return _WITH_FLAGS[error.code].format_map(error.details)
            return str(error)
        if error.filename is None:
            return str(error)
        reason = error.strerror
        if error.errno in _REASONS:
            reason = self.say(_REASONS[error.errno])
        return self.say("file.unusable", path=repr(error.filename), reason=reason)

    def percent(self, chance: float) -> str:
        whole, tenths = f"{100 * chance:.1f}".split(".")
        return self.say("percent", whole=whole, tenths=tenths)

    def command(self, answer: str) -> str | None:
        """Return the key of ``ANSWERS`` that an answer stands for, if any."""
        return self._commands.get(folded(answer))


class RefusalError(SetupError):
    """A refusal that players meet, and so a phrase that every language has."""

    def __init__(self, key: str, /, **fields: object) -> None:
        super().__init__(ENGLISH.say(key, **fields))
        self.key, self.fields = key, fields


def add_options(parser: argparse.ArgumentParser) -> None:
    text = f"{', '.join(MODULES)} (default: the locale's)"
    parser.add_argument("--language", type=_tag, metavar="TAG", help=text)


def chosen(options: argparse.Namespace) -> Wording:
    """Return the wording that the flag or locale asks for, if the command has one."""
    if "language" not in options:
        return ENGLISH
    wanted = [options.language] if options.language else _locale_tags()
    for language in filter(None, map(find_language, wanted)):
        return Wording(language.tag)
    return ENGLISH


def _tag(text: str) -> str:
    if find_language(text) is None:
        raise argparse.ArgumentTypeError(
            f"there is no {text!r}: choose from {', '.join(MODULES)}"
        )
    return text


def _locale_tags() -> list[str]:
    """Return the user's languages, best first, as gettext would find them."""
    names = filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG")))
    name = next(names, locale.setlocale(locale.LC_CTYPE) if IS_WINDOWS else "C")
    if name in ("C", "POSIX"):
        return []
    return [*os.environ.get("LANGUAGE", "").split(":"), name]


ENGLISH = Wording("en")
