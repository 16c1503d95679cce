"""The worker processes of ``--jobs``, which the command can end at any moment.

They are referees. A bot from a file runs in a further process, which is its own.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent import futures
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NoReturn, TypeVar

from pigcore import PigError, SetupError

_T = TypeVar("_T")

_MOST_JOBS = 61  # The most that a process pool takes on Windows.


def all_cores() -> int:
    if sys.platform == "linux":
        return min(len(os.sched_getaffinity(0)), _MOST_JOBS)
    return min(os.cpu_count() or 1, _MOST_JOBS)


def executor_for(
    jobs: int, tasks: int = _MOST_JOBS
) -> AbstractContextManager[futures.Executor | None]:
    if not 1 <= jobs <= _MOST_JOBS:
        raise SetupError(f"--jobs must be from 1 to {_MOST_JOBS}, not {jobs}")
    if min(jobs, tasks) > 1:
        return _Pool(jobs)
    # On Windows, Ctrl-C cannot interrupt a wait for a bot, so a thread does the waiting.
    return futures.ThreadPoolExecutor(1) if sys.platform == "win32" else nullcontext()


class _Pool(futures.ProcessPoolExecutor):
    """A pool whose tasks wait in threads, where they can be cancelled safely.

    Before Python 3.12, a pool that loses a worker fails with a traceback if any of its
    own futures was cancelled.
    """

    def __init__(self, jobs: int) -> None:
        super().__init__(jobs, multiprocessing.get_context("spawn"), _prepare_worker)
        self._queue = futures.ThreadPoolExecutor(jobs, initializer=_block_ctrl_c)

    def submit(
        self, function: Callable[..., _T], /, *arguments: Any, **more: Any
    ) -> futures.Future[_T]:
        hand_over = super().submit
        return self._queue.submit(
            lambda: hand_over(_work, function, *arguments, **more).result()
        )

    def __exit__(self, kind: object, error: BaseException | None, _: object) -> None:
        self._queue.shutdown(wait=False, cancel_futures=True)
        for worker in multiprocessing.active_children():
            worker.terminate()  # It may be waiting for a bot that hangs.
        self.shutdown()
        if isinstance(error, futures.BrokenExecutor):
            raise PigError("a worker was killed: try fewer --jobs") from None


def _block_ctrl_c() -> None:
    """Keep Ctrl-C from the workers that this thread starts, until they ignore it."""
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The command ends its workers.
    threading.Thread(target=_end_with_the_command, daemon=True).start()


def _end_with_the_command() -> NoReturn:
    command = multiprocessing.parent_process()
    assert command
    command.join()
    os._exit(1)


def _work(function: Callable[..., _T], *arguments: Any, **more: Any) -> _T:
    """Do a task. If told to end meanwhile, let it first end its bots' processes."""
    try:
        signal.signal(signal.SIGTERM, _interrupt)
        return function(*arguments, **more)
    except KeyboardInterrupt:
        os._exit(1)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _interrupt(number: int, frame: object) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise KeyboardInterrupt
