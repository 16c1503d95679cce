"""The entry point: picks the command, and turns every way of ending into a status and one line."""

from __future__ import annotations

import argparse
import os
import sys
import traceback
from collections.abc import Sequence
from typing import NoReturn

from pigcore import PigError, RecordError, SetupError

from . import _arena, _play, _records, _solve
from ._terminal import complain, tolerate_any_encoding


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise SetupError(f"{message} (see {self.prog} --help)")


def parser() -> argparse.ArgumentParser:
    # No abbreviations: a later flag could make one that works today ambiguous.
    top = _Parser(prog="pigcore", description="The dice game Pig.", allow_abbrev=False)
    commands = top.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary, add_options, run in (
        ("play", "play a game in the terminal", _play.add_options, _play.run),
        ("replay", "print a saved game", _records.add_options, _records.replay),
        ("review", "find luck and mistakes in a saved game", _records.add_options, _records.review),
        ("solve", "show perfect play for two", _solve.add_options, _solve.run),
        ("arena", "rank bots in a tournament", _arena.add_options, _arena.run),
    ):
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        add_options(command)
        command.set_defaults(run=run)
    top.add_argument("--version", action="store_true", help="show the version and exit")
    top.set_defaults(run=lambda options: _show_version() if options.version else top.print_help())
    return top


def _show_version() -> None:
    from importlib.metadata import version  # Slow to import, and rarely wanted.

    print(f"pigcore {version('pigcore')}")


def main(arguments: Sequence[str] | None = None) -> int:
    tolerate_any_encoding()
    try:
        options = parser().parse_args(arguments)
        options.run(options)
        print(end="", flush=True)
    except KeyboardInterrupt as interrupt:
        complain(f"stopped: {interrupt}" if interrupt.args else "stopped", after_prompt=True)
        return 130
    except BrokenPipeError:
        # Python flushes once more as it exits. Give that somewhere to go.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (Exception, SystemExit) as error:
        if place := _place_in_a_bot(error):
            complain(f"a bot failed at {place}: {type(error).__name__}: {error}")
            return 1
        if isinstance(error, OSError) and error.filename is not None:
            complain(f"cannot use {error.filename!r}: {error.strerror}")
        elif isinstance(error, (PigError, OSError)):
            complain(str(error))
        else:
            raise
        return 2 if isinstance(error, (SetupError, RecordError, OSError)) else 1
    return 0


def _place_in_a_bot(error: BaseException) -> str | None:
    """Return the line of a user's own code that an exception came through, if it did."""
    for frame, line in reversed([*traceback.walk_tb(error.__traceback__)]):
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        if package not in ("pigcore", "attr") and package not in sys.stdlib_module_names:
            return f"{frame.f_code.co_filename}, line {line}"
    return None
