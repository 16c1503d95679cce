"""Getting work done: in the caller, or in pieces on any executor."""

import concurrent.futures
import os
import sys
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from itertools import islice
from queue import Empty, SimpleQueue
from random import SystemRandom
from typing import Any, TypeVar

from .._game.listeners import check_callback
from .._game.seats import check_seed
from .._process.launcher import Launcher
from .._process.pickling import Pickled, pickled
from .._rules.errors import PigError, SetupError
from .._support.text import show

_T = TypeVar("_T")
_R = TypeVar("_R")

Task = Callable[[Launcher, Iterable[_T]], Generator[_R, None, None]]
"""Yields a result for each item. The launcher starts any processes that it needs."""

_PIECES_IN_FLIGHT = 64


def check_run(executor: object, progress: object, seed: int | None) -> int:
    """Check how work is to be done. Return the seed, or else a new one."""
    if executor is not None and not isinstance(executor, Executor):
        raise SetupError(
            f"executor must be a concurrent.futures.Executor, not {show(executor)}: "
            "for Dask, pass client.get_executor()"
        )
    if isinstance(executor, getattr(concurrent.futures, "InterpreterPoolExecutor", ())):
        raise SetupError(
            "executor cannot be an InterpreterPoolExecutor, in which NumPy and bots' "
            "own processes do not work: pass a ProcessPoolExecutor"
        )
    check_callback("progress", progress, "(done, total)")
    seed = check_seed(seed)
    return SystemRandom().getrandbits(32) if seed is None else seed


def needs_pickling(executor: Executor | None) -> bool:
    """Whether to pickle for an executor, so that an error can name what fails to."""
    if executor is None or isinstance(executor, ThreadPoolExecutor):
        return False
    return isinstance(executor, ProcessPoolExecutor) or "cloudpickle" in sys.modules


def piece_size(total: int) -> int:
    """Return how much of some work a piece should have, to keep all cores busy."""
    return max(1, total // (4 * (os.cpu_count() or 1)))


def in_lots(items: Iterable[_T], size: int) -> Iterator[list[_T]]:
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, size)), [])


def results_of(
    task: Task[_T, _R],
    pieces: Iterable[list[_T]],
    executor: Executor | None,
    *,
    in_order: bool = True,
) -> closing[Generator[_R, None, None]]:
    """Return the results for all items, in a context that stops the work at its end.

    In order, sums and first faults are the same on any executor.
    """
    return closing(_results(task, pieces, executor, in_order))


def _results(
    task: Task[_T, _R],
    pieces: Iterable[list[_T]],
    executor: Executor | None,
    in_order: bool,
) -> Generator[_R, None, None]:
    with closing(Launcher()) as launcher:
        if executor is None:
            yield from task(launcher, (item for piece in pieces for item in piece))
            return
        # Each future is put in its queue when it is done.
        queues: dict[Future[Any], SimpleQueue[Future[Any]]] = {}
        shared_queue: SimpleQueue[Future[Any]] = SimpleQueue()
        try:
            for piece in pieces:
                work: Any = task, launcher, piece
                if needs_pickling(executor):
                    by_name = isinstance(executor, ProcessPoolExecutor)
                    work = pickled(work, "the rules", by_name=by_name)
                # Without the token, Dask could take this for an earlier run's piece.
                future = executor.submit(partial(_do_piece, work), os.urandom(16))
                queues[future] = SimpleQueue() if in_order else shared_queue
                future.add_done_callback(queues[future].put)
                if len(queues) == _PIECES_IN_FLIGHT:
                    yield from _next_results(queues)
            while queues:
                yield from _next_results(queues)
        finally:
            for future in reversed(queues):
                future.cancel()


def _do_piece(work: Any, token: bytes) -> Any:
    """Return an error rather than raise it, which a cluster would log as its own."""
    try:
        task, launcher, piece = work.load() if isinstance(work, Pickled) else work
        try:
            results = list(task(launcher, piece))
        finally:
            if launcher.is_a_copy:
                launcher.close()
        return pickled(results, "a result") if isinstance(work, Pickled) else results
    except PigError as error:
        return error


def _next_results(queues: dict[Future[Any], SimpleQueue[Future[Any]]]) -> Any:
    """Wait on a queue, since Ctrl-C in `futures.wait` can leave a pool locked."""
    done = None
    while done is None:
        with suppress(Empty):  # On Windows, Ctrl-C takes effect only after a wait.
            done = next(iter(queues.values())).get(timeout=0.1)
    del queues[done]
    results = done.result()
    if isinstance(results, PigError):
        raise results
    return results.load() if isinstance(results, Pickled) else results
