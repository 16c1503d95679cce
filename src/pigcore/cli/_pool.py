"""The worker processes of ``--jobs``, which the command can end at any moment.

They are referees. A bot from a file runs in a further process, which is its own.
"""

import gc
import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent import futures
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from multiprocessing import resource_tracker
from multiprocessing.process import BaseProcess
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
    _collect_garbage_less_often()
    if min(jobs, tasks) > 1:
        return _Pool(jobs)
    # On Windows, Ctrl-C cannot interrupt a wait for a bot, so a thread waits.
    return futures.ThreadPoolExecutor(1) if sys.platform == "win32" else nullcontext()


def _collect_garbage_less_often() -> None:
    """Save a tenth of an analysis, which keeps very many small objects alive."""
    gc.set_threshold(50_000)


class _Pool(futures.Executor):
    """Threads that each hand their tasks to a process of their own.

    A `ProcessPoolExecutor` cannot end a worker that is waiting for a bot that hangs.
    """

    def __init__(self, jobs: int) -> None:
        self._threads = futures.ThreadPoolExecutor(jobs)
        self._of_this_thread = threading.local()
        self._workers: list[BaseProcess] = []
        self._lock = threading.Lock()
        self._is_closed = False
        self._folder = tempfile.mkdtemp(prefix="pigcore-")  # For the workers' files.

    def submit(
        self, function: Callable[..., _T], /, *arguments: Any, **more: Any
    ) -> futures.Future[_T]:
        task = partial(function, *arguments, **more)
        return self._threads.submit(self._hand_over, task)

    def _hand_over(self, task: Callable[[], Any]) -> Any:
        if not hasattr(self._of_this_thread, "pipe"):
            self._of_this_thread.pipe = self._start_a_worker()
        pipe = self._of_this_thread.pipe
        try:
            pipe.send(task)
            result = pipe.recv()
        except (EOFError, OSError):
            raise PigError("a worker was killed: try fewer --jobs") from None
        if isinstance(result, Exception):
            raise result
        return result

    def _start_a_worker(self) -> Any:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        worker = context.Process(target=_work, args=[theirs, self._folder])
        with self._lock, theirs:
            if not self._is_closed:
                if sys.platform != "win32":  # It gets no Ctrl-C until it can ignore it.
                    resource_tracker.ensure_running()  # This would unblock it again.
                    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
                worker.start()
                self._workers.append(worker)
        return ours

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._is_closed = True
        for worker in self._workers:
            worker.kill()  # Its bots' processes end when it does.
        for worker in self._workers:
            worker.join()
        self._threads.shutdown(cancel_futures=True)
        for _ in range(50):  # A bot that is just ending may still be using its folder.
            shutil.rmtree(self._folder, ignore_errors=True)
            if not os.path.exists(self._folder):
                break
            time.sleep(0.1)


def _work(pipe: Any, folder: str) -> NoReturn:
    tempfile.tempdir = folder
    _collect_garbage_less_often()
    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # The command ends its workers.
        threading.Thread(target=_end_with_the_command, daemon=True).start()
        while True:
            task = pipe.recv()
            try:
                result = task()
            except Exception as error:
                result = error
            pipe.send(result)
    finally:
        os._exit(1)


def _end_with_the_command() -> NoReturn:
    command = multiprocessing.parent_process()
    assert command
    command.join()
    os._exit(1)
