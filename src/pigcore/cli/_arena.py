"""``pigcore arena``."""

from __future__ import annotations

import argparse
import csv
import io
import json
import multiprocessing
import os
import signal
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from pigcore import PolicyError, SetupError
from pigcore.arena import Standings, tournament

from . import _bots, _rules
from ._terminal import one_line, progress_bar

_MOST_JOBS = 61  # The most that a process pool takes on Windows.


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("bots", nargs="+", metavar="BOT", help=_bots.SPECS)
    add("--games", type=int, default=10_000, metavar="N", help="for each bot (default: 10000)")
    add("--table-size", type=int, default=2, metavar="N", help="players in a game (default: 2)")
    add("--jobs", type=int, default=1, metavar="N", help="worker processes (default: 1)")
    add("--seed", type=int, metavar="N", help="get the same standings again")
    add("--exact", action="store_true", help="work the shares out, for tables of two")
    add(
        "--on-error",
        type=str.lower,
        choices=["raise", "forfeit"],
        default="raise",
        help="stop at a bot's first fault (default), or let it lose that game",
    )
    add("--csv", metavar="FILE", help="write the standings as CSV")
    add("--json", metavar="FILE", help="write the standings as JSON")
    _rules.add_options(parser)


def run(options: argparse.Namespace) -> None:
    rules = _rules.chosen(options)
    if not 1 <= options.jobs <= _MOST_JOBS:
        raise SetupError(f"--jobs must be from 1 to {_MOST_JOBS}, not {options.jobs}")
    wanted = ((options.csv, _as_csv), (options.json, _as_json))
    files = [(Path(path), encode) for path, encode in wanted if path is not None]
    for path, _ in files:  # Find out now, not after the last game.
        if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
            raise SetupError(f"cannot write {str(path)!r}: name a file in a folder that exists")
    if len({path.resolve() for path, _ in files}) < len(files):
        raise SetupError(f"--csv and --json both name {options.csv!r}: give each its own file")
    names = _bots.names_for(options.bots)
    entrants = dict(zip(names, map(_bots.policy_for, options.bots), strict=True))

    with _workers(options.jobs) as executor, progress_bar("Playing") as progress:
        standings = tournament(
            entrants,
            rules,
            games=options.games,
            table_size=options.table_size,
            seed=options.seed,
            exact=options.exact,
            on_error=options.on_error,
            executor=executor,
            progress=progress,
        )
    try:
        for path, encode in files:
            path.write_bytes(encode(standings))
    finally:
        method = "Exact." if options.exact else f"Seed: {standings.seed}."
        print(f"{_rules.describe(rules)} {method}\n\n{standings}")
        for standing in standings.values():
            if standing.first_error:
                print(f"\n{one_line(standing.first_error)}")


@contextmanager
def _workers(jobs: int) -> Iterator[Executor | None]:
    if jobs == 1:
        yield None
        return
    # Workers ignore Ctrl-C. This process ends them instead, even if a bot hangs.
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(jobs, spawn, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        try:
            yield pool
        except BrokenExecutor:
            raise PolicyError("a worker died, perhaps by a bot's doing: try --jobs 1") from None
        except BaseException:
            for worker in multiprocessing.active_children():
                worker.kill()
            raise


def _as_csv(standings: Standings) -> bytes:
    rows = [{key: _inert(cell) for key, cell in row.items()} for row in standings.to_rows()]
    writer = csv.DictWriter(buffer := io.StringIO(), list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    text = buffer.getvalue()
    # Without a byte order mark, Excel misreads all that is not ASCII.
    return text.encode("ascii" if text.isascii() else "utf-8-sig", "backslashreplace")


def _inert(cell: object) -> object:
    """Keep a spreadsheet from running text as a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell


def _as_json(standings: Standings) -> bytes:
    data = {"seed": standings.seed, "standings": standings.to_rows()}
    return f"{json.dumps(data, indent=2)}\n".encode()
