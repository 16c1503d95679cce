"""``pigcore arena`` and ``compare``, and the flags, files and workers that ``grade`` shares."""

import argparse
import faulthandler
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent import futures
from contextlib import contextmanager, nullcontext, suppress
from typing import Any, NoReturn, TypeVar

from pigcore import Bot, PolicyError, SetupError
from pigcore.arena import compare, tournament

from . import _bots, _outputs, _rules
from ._terminal import progress_bar

_T = TypeVar("_T")

_MOST_JOBS = 61  # The most that a process pool takes on Windows.
_real_exit = os._exit


def _add_table_options(parser: argparse.ArgumentParser, seed_help: str) -> None:
    add = parser.add_argument
    add(
        "--games",
        type=int,
        default=10_000,
        metavar="N",
        help="for each bot (default: 10000)",
    )
    add(
        "--table-size",
        type=int,
        default=2,
        metavar="N",
        help="players in a game (default: 2)",
    )
    add("--seed", type=int, metavar="N", help=seed_help)


def add_arena_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    _add_table_options(
        parser,
        "get the same standings again; that takes --time-limit if a bot uses random, "
        "numpy.random or the order of a set",
    )
    add("--exact", action="store_true", help="work the shares out, for tables of two")
    add(
        "--on-error",
        type=str.lower,
        choices=["raise", "forfeit", "disqualify"],
        help="stop at a bot's first fault (default), let it lose that game, "
        "or take it out (default for a folder)",
    )
    add(
        "--time-limit",
        type=float,
        metavar="SECONDS",
        help="for loading a bot, or one decision; also hides what bots print "
        f"(default: none, or {_bots.TIME_LIMIT:g} for a folder)",
    )
    add_shared_options(parser, "standings")


def run_arena(options: argparse.Namespace) -> None:
    rules, on_error, time_limit = (
        _rules.chosen(options),
        options.on_error,
        options.time_limit,
    )
    if any(map(_bots.is_folder, options.bots)):
        on_error = on_error or "disqualify"
        time_limit = _bots.TIME_LIMIT if time_limit is None else time_limit
    outputs = _outputs.Outputs(options)
    lazily = time_limit is not None or on_error == "disqualify"
    skipped: list[tuple[str, str]] = []
    with (
        executor_for(options.jobs, time_limit) as executor,
        progress_bar("Playing") as progress,
    ):
        standings = tournament(
            entrants := _bots.gather(
                options.bots, options, lazily=lazily, skipped=skipped
            ),
            rules,
            games=options.games,
            table_size=options.table_size,
            seed=options.seed,
            exact=options.exact,
            on_error=on_error or "raise",
            time_limit=time_limit,
            executor=executor,
            progress=progress,
        )
    try:
        outputs.write_rows("standings", standings.seed, standings.to_rows())
    finally:
        method = "Exact." if options.exact else f"Seed: {standings.seed}."
        remarks = filter(None, [*_bots.notes(entrants), _bots.passed_over(skipped)])
        print(f"{_rules.describe(rules)} {method}", standings, *remarks, sep="\n\n")


def add_compare_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("bots", nargs=2, metavar="BOT", help=_bots.SPECS)
    add(
        "--against",
        default="pace",
        metavar="BOT",
        help="takes the other seats (default: pace)",
    )
    _add_table_options(parser, "get the same dice again")
    _add_jobs_bots_and_rules(parser)


def run_compare(options: argparse.Namespace) -> None:
    rules, specs = _rules.chosen(options), [*options.bots, options.against]
    names = _bots.names_for(specs[:2]) + _bots.names_for(specs[2:])
    with executor_for(options.jobs, None) as executor:
        a, b, against = map(
            Bot, names, [_bots.policy_for(spec, options) for spec in specs]
        )
        settings = {key: vars(options)[key] for key in ("table_size", "games", "seed")}
        comparison = compare(
            a, b, rules, against=against, executor=executor, **settings
        )
    print(f"{_rules.describe(rules)} Seed: {comparison.seed}.\n\n{comparison}")


def add_shared_options(parser: argparse.ArgumentParser, what: str) -> None:
    add = parser.add_argument
    add(
        "bots",
        nargs="+",
        metavar="BOT",
        help=f"a folder or a zip of bots, {_bots.SPECS}",
    )
    add(
        "--file",
        metavar="PATH",
        help="which of a student's files has the bot, as src/bot.py",
    )
    add("--csv", metavar="FILE", help=f"write the {what} as CSV")
    add("--json", metavar="FILE", help=f"write the {what} as JSON")
    _outputs.add_options(parser)
    _add_jobs_bots_and_rules(parser)


def _add_jobs_bots_and_rules(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--jobs", type=int, default=1, metavar="N", help="processes (default: 1)"
    )
    _bots.add_options(parser)
    _rules.add_options(parser)


@contextmanager
def executor_for(
    jobs: int, time_limit: float | None
) -> Iterator[futures.Executor | None]:
    if not 1 <= jobs <= _MOST_JOBS:
        raise SetupError(f"--jobs must be from 1 to {_MOST_JOBS}, not {jobs}")
    if (
        time_limit is not None
    ):  # The arena starts child processes, and threads only wait for them.
        with futures.ThreadPoolExecutor(jobs) as threads:
            yield threads
    else:
        with _endings_reported(), _Pool(jobs) if jobs > 1 else nullcontext() as pool:
            yield pool


class _Pool(futures.ProcessPoolExecutor):
    """Workers for untimed bots. Unlike the arena's children, they load a file once and show output.

    Before Python 3.12, a pool that loses a worker fails with a traceback if any of its futures was
    cancelled. So tasks wait in a thread pool, where they can be cancelled, until it is their turn.
    """

    def __init__(self, jobs: int) -> None:
        super().__init__(jobs, multiprocessing.get_context("spawn"), _prepare_worker)
        self._queue = futures.ThreadPoolExecutor(2 * jobs, initializer=_block_ctrl_c)

    def submit(
        self, function: Callable[..., _T], /, *arguments: Any, **more: Any
    ) -> futures.Future[_T]:
        hand_over = super().submit
        return self._queue.submit(
            lambda: hand_over(function, *arguments, **more).result()
        )

    def __exit__(
        self, kind: object, error: BaseException | None, traceback: object
    ) -> None:
        self._queue.shutdown(wait=False, cancel_futures=True)
        for worker in multiprocessing.active_children():
            worker.kill()  # A bot may hang.
        self.shutdown()
        if isinstance(error, futures.BrokenExecutor):
            raise PolicyError(
                "a worker died: --time-limit 5 names the bot to blame"
            ) from None


def _block_ctrl_c() -> None:
    """Keep Ctrl-C from the workers that this thread starts, until they can ignore it themselves."""
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])


def _prepare_worker() -> None:
    def end_with_the_command() -> NoReturn:
        if parent := multiprocessing.parent_process():
            parent.join()
        _real_exit(1)

    signal.signal(
        signal.SIGINT, signal.SIG_IGN
    )  # On Ctrl-C, the command ends its workers.
    threading.Thread(target=end_with_the_command, daemon=True).start()
    _report_endings()


def _report_endings() -> None:
    """Make `os._exit` a fault like `sys.exit`, and have a crash show the line that it came from."""
    own_process = os.getpid()

    def exit_by_raising(status: int) -> NoReturn:
        if os.getpid() != own_process:  # A fork of a bot's must be able to end.
            _real_exit(status)
        raise SystemExit(f"os._exit({status})")

    os._exit = exit_by_raising
    with suppress(OSError):  # The stream has no file.
        faulthandler.enable(sys.stderr, all_threads=False)


@contextmanager
def _endings_reported() -> Iterator[None]:
    was_enabled = faulthandler.is_enabled()
    _report_endings()
    try:
        yield
    finally:
        os._exit = _real_exit
        if not was_enabled:
            faulthandler.disable()
