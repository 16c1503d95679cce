"""The ``pigcore`` command. Only its commands and flags are public.

This module picks the command, and turns every way of ending into a status and one line.
"""

import argparse
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NoReturn

from pigcore import PigError, RecordError, SetupError, __version__
from pigcore._support.tracebacks import place_of, what_happened

from . import _arena, _grade, _play, _reports, _wording
from ._terminal import complain, flush_or_discard, is_closed_pipe, prepare_streams

_COMMANDS = (
    ("play", "play a game in the terminal", _play.add_options, _play.run),
    ("replay", "print a saved game", _reports.add_record_options, _reports.replay),
    (
        "review",
        "find luck and mistakes in a saved game",
        _reports.add_record_options,
        _reports.review,
    ),
    ("solve", "show perfect play", _reports.add_solve_options, _reports.run_solve),
    ("arena", "rank bots in a tournament", _arena.add_arena_options, _arena.run_arena),
    (
        "compare",
        "say which of two bots is better",
        _arena.add_compare_options,
        _arena.run_compare,
    ),
    ("grade", "score bots, and say what to fix", _grade.add_options, _grade.run),
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise SetupError(f"{message} (see {self.prog} --help)")


def parser() -> argparse.ArgumentParser:
    # No abbreviations: a later flag could make one that works today ambiguous.
    top = _Parser(prog="pigcore", description="The dice game Pig.", allow_abbrev=False)
    commands = top.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary, add_options, run in _COMMANDS:
        command = commands.add_parser(
            name, help=summary, description=summary, allow_abbrev=False
        )
        add_options(command)
        command.set_defaults(run=run)
    top.add_argument("--version", action="store_true", help="show the version and exit")
    version = f"pigcore {__version__}"
    top.set_defaults(
        run=lambda options: print(version) if options.version else top.print_help()
    )
    return top


def main(arguments: Sequence[str] | None = None) -> int:
    prepare_streams()
    signals: list[int] = []
    wording = _wording.ENGLISH
    try:
        with _termination_as_interrupt(signals):
            options = parser().parse_args(arguments)
            wording = options.wording = _wording.chosen(options)
            status: int = options.run(options) or 0
            sys.stdout.flush()
            return status
    except KeyboardInterrupt as interrupt:
        stopped = wording.say("stopped")
        message = f"{stopped}: {interrupt}" if interrupt.args else stopped
        complain(message, after_prompt=True)
        return 128 + (signals[0] if signals else signal.SIGINT)
    except (Exception, SystemExit) as error:
        if is_closed_pipe(error):
            return 141
        if isinstance(error, (PigError, OSError)):
            complain(wording.complaint(error))
            return 2 if isinstance(error, (SetupError, RecordError, OSError)) else 1
        if not place_of(error):
            raise
        complain(f"a bot or a house rule failed: {what_happened(error)}")
        return 1
    finally:
        flush_or_discard()


@contextmanager
def _termination_as_interrupt(arrived: list[int]) -> Iterator[None]:
    """Have SIGTERM and SIGHUP act as Ctrl-C, which saves games and ends workers."""

    def interrupt(number: int, frame: object) -> None:
        arrived.append(number)
        # They often come in pairs, and the second must not cut the tidying short.
        if len(arrived) != 2:
            raise KeyboardInterrupt

    handled = []
    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        # A signal that is ignored, as SIGHUP is under nohup, stays so.
        if number and signal.getsignal(number) is signal.SIG_DFL:
            with suppress(ValueError):  # Only the main thread may handle signals.
                signal.signal(number, interrupt)
                handled.append(number)
    try:
        yield
    finally:
        for number in handled:
            signal.signal(number, signal.SIG_DFL)
