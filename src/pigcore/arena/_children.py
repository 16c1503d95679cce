"""Getting jobs done: here or on an executor, and in child processes if there is a time limit.

`_child` is the children's program, and gives the method.
"""

from __future__ import annotations

import concurrent.futures
import os
import pickle
import re
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError, Executor, Future
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from random import SystemRandom
from typing import Any, NamedTuple, TypeVar

from .._game.listeners import check_callback
from .._game.seats import check_seed
from .._rules import checks
from .._rules.errors import PigError, SetupError
from .._support.text import show
from .._support.tracebacks import users_place
from ._child import BETWEEN_CALLS, CALL, HEAD_OF_LOG, TIMEOUT, Request, Stop
from ._entrants import Fault, Monitor, Pickled, Stopped, pickled, pickler_for
from ._jobs import Job

_T = TypeVar("_T")
_R = TypeVar("_R")
_Task = Future[_R | Pickled[_R] | PigError]

_TASKS_IN_FLIGHT = 64
_PROGRAM = (
    "import sys; sys.path[:] = sys.argv[2:]; "
    "from pigcore.arena._child import serve; serve(float(sys.argv[1]))"
)
_CALLS_TO_LOAD = 2
_MOST_STOPS = 3  # Each costs a time limit, so after these an entrant forfeits the rest of the job.
_MOST_STARTS = _MOST_STOPS + 5  # For each entrant of a job.
_WINDOWS_CRASH = (
    0xC0000000  # A status from here up is that of an unhandled system exception.
)

# In a tournament, a child serves one job after another, since it may have solved the game. The
# caller ends those of its own process. It cannot reach a worker's, which end when they are idle.
_CHILDREN: list[_Child] = []
_LOCK = threading.RLock()


def check_series(
    executor: object, time_limit: object, progress: object, seed: int | None
) -> tuple[float | None, int]:
    """Check how jobs are to be run. Return the time limit, and the seed or else a new one."""
    if executor is not None and not isinstance(executor, Executor):
        raise SetupError(
            f"executor must be a concurrent.futures.Executor, not {show(executor)}: "
            "for Dask, pass client.get_executor()"
        )
    if isinstance(executor, getattr(concurrent.futures, "InterpreterPoolExecutor", ())):
        raise SetupError(
            "executor cannot be an InterpreterPoolExecutor, in which NumPy and time limits do not "
            "work: pass a ProcessPoolExecutor"
        )
    check_callback("progress", progress, "(done, total)")
    seed = check_seed(seed)
    return _check_time_limit(time_limit), SystemRandom().getrandbits(
        32
    ) if seed is None else seed


def _check_time_limit(seconds: object) -> float | None:
    if seconds is None:
        return None
    number = seconds if isinstance(seconds, float) else checks.as_integer(seconds)
    if number is None or not 0.01 <= number <= 86_400:
        raise SetupError(
            f"time_limit must be from 0.01 to 86,400 seconds, not {show(seconds)}"
        )
    # In a frozen program, starting `sys.executable` would start that program again.
    if getattr(sys, "frozen", False) or sys.platform in ("emscripten", "wasi"):
        raise SetupError(
            "time_limit needs to start Python, which is not possible here: leave it out"
        )
    return float(number)


class Supervisor:
    """Runs the jobs of one series. A worker in another process gets a copy.

    With `apart`, each job has one entrant, and a new process. Whatever befalls that process once
    the entrant has run is its fault, and no job's result waits for another's.
    """

    def __init__(
        self, time_limit: float | None, seed: int, *, apart: bool = False
    ) -> None:
        self.time_limit, self.seed, self._apart = time_limit, seed, apart
        self._monitor = Monitor()
        # This tells the series' children from others. It also keeps Dask from taking a task for an
        # equal one of an earlier series, which may be in the course of being cancelled.
        self._token = os.urandom(16)

    def map(
        self,
        task: Callable[[Supervisor, _T], _R],
        items: Iterable[_T],
        executor: Executor | None,
    ) -> Generator[_R, None, None]:
        """Yield a result for each item, and close the generator to end the series.

        Unless jobs are `apart`, results come in order, so that sums and first faults repeat.
        """
        if (
            executor is None and self.time_limit
        ):  # On Windows, Ctrl-C cannot interrupt a read.
            with concurrent.futures.ThreadPoolExecutor(1) as reader:
                yield from self.map(task, items, reader)
            return
        pickler = pickler_for(executor, self.time_limit)
        flying: dict[
            _Task[_R], SimpleQueue[_Task[_R]]
        ] = {}  # Each is put in its queue when done.
        shared: SimpleQueue[_Task[_R]] | None = SimpleQueue() if self._apart else None
        try:
            for item in items:
                if executor is None:
                    yield task(self, item)
                    continue
                work: Callable[[], _R] = partial(task, self, item)
                sent = pickler(work, "the rules") if pickler else work
                future = executor.submit(_attempt, sent)
                flying[future] = shared or SimpleQueue()
                future.add_done_callback(flying[future].put)
                if len(flying) == _TASKS_IN_FLIGHT:
                    yield _next_result(flying)
            while flying:
                yield _next_result(flying)
        finally:
            self._monitor.is_halted = True
            for future in reversed(flying):
                future.cancel()
            with _LOCK:
                for child in [
                    child for child in _CHILDREN if child.token == self._token
                ]:
                    child.end()

    def run(self, job: Job[_R]) -> _R | Fault:
        """Return a job's result, or the fault that ended it."""
        if self.time_limit is None:
            try:
                return job.run(self._monitor)
            except Fault as fault:
                return fault
        request = Request(pickled(job, "the rules"), self.seed, [], self._apart)
        for restarts in range(_MOST_STARTS * len(job.entrants)):
            child = self._claim_a_child(
                self.time_limit, is_new=self._apart or restarts > 0
            )
            reply = child.ask(request)
            if isinstance(reply, Pickled):
                try:
                    outcome: _R | Fault | PigError = reply.load()
                except SetupError as error:
                    if not self._apart:
                        raise
                    return _broke_its_process(job, str(error.__cause__))
                if isinstance(outcome, PigError):
                    raise outcome
                return outcome
            details = reply.details
            if reply.mark == BETWEEN_CALLS:
                return _broke_its_process(job, details)
            if reply.mark:
                request.stops.append(_stop_for(reply, request.stops))
            elif (
                restarts - len(request.stops) == 2
            ):  # It may have been idle, or have been killed.
                break
        raise PigError(
            f"a child process keeps ending, and no entrant can be blamed: {details}"
        )

    def _claim_a_child(self, time_limit: float, *, is_new: bool) -> _Child:
        with _LOCK:
            if self._monitor.is_halted:
                raise CancelledError
            for child in [child for child in _CHILDREN if child.is_idle]:
                if child.process.poll() is not None:
                    child.end()
                elif child.token == self._token and not is_new:
                    child.is_idle = False
                    return child
            return _Child(self._token, time_limit)


def _broke_its_process(job: Job[Any], details: str) -> Fault:
    ((key, entrant),) = job.entrants.items()
    way_out = "see that it changes nothing in Python or pigcore"
    return Fault((key,), f"{entrant.name!r} broke its process ({details}): {way_out}.")


def _attempt(
    work: Callable[[], _R] | Pickled[Callable[[], _R]],
) -> _R | Pickled[_R] | PigError:
    """Return an error rather than raise it, as a cluster would log it as a worker's failure."""
    try:
        return (
            pickled(work.load()(), "a result") if isinstance(work, Pickled) else work()
        )
    except PigError as error:
        return error


def _next_result(flying: dict[_Task[_R], SimpleQueue[_Task[_R]]]) -> _R:
    """Wait on a queue, since Ctrl-C in `futures.wait` can leave a lock that a pool needs."""
    first = None
    while first is None:
        with suppress(
            Empty
        ):  # On Windows, Ctrl-C takes effect only once a wait is over.
            first = next(iter(flying.values())).get(timeout=0.1)
    del flying[first]
    result = first.result()
    if isinstance(result, PigError):
        raise result
    return result.load() if isinstance(result, Pickled) else result


class _Death(NamedTuple):
    """How a child ended, before it could reply."""

    mark: int
    """The call in which the child ended, or 0, or `BETWEEN_CALLS`."""
    error: Stopped
    details: str


def _stop_for(death: _Death, earlier: list[Stop]) -> Stop:
    entrant = death.mark % CALL
    stops = 1 + sum(stop.mark % CALL == entrant for stop in earlier)
    if (
        stops > _MOST_STOPS
    ):  # No one call is to blame if it fails somewhere else in each run.
        first_decision = (_CALLS_TO_LOAD + 1) * CALL + entrant
        return Stop(min(death.mark, first_decision), death.error, is_final=True)
    return Stop(death.mark, death.error, is_final=stops >= _MOST_STOPS)


class _Child:
    def __init__(self, token: bytes, time_limit: float) -> None:
        self.token, self._time_limit = token, time_limit
        self.is_idle = False
        self._log = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._log.write(HEAD_OF_LOG.pack(0, 0))
        self.process = subprocess.Popen(
            [
                sys.executable,
                "-c",
                _PROGRAM,
                str(time_limit),
                *map(os.path.abspath, sys.path),
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env={
                **os.environ,
                "PYTHONHASHSEED": "0",
            },  # The order of a set must repeat too.
            # Each system's way to a process group of its own, which Ctrl-C does not reach.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        _CHILDREN.append(self)

    def ask(self, request: Request) -> Pickled[Any] | _Death:
        requests, replies = self.process.stdin, self.process.stdout
        assert requests
        assert replies
        is_reusable = False
        try:
            requests.write(pickle.dumps(request))
            requests.flush()
            reply: Pickled[Any] = pickle.load(replies)
            self.is_idle = is_reusable = not request.is_alone
            return reply
        except (OSError, ValueError, EOFError, pickle.UnpicklingError):
            with _LOCK:
                if self not in _CHILDREN:
                    raise CancelledError from None
                self._kill()
                return self._death()
        finally:
            if not is_reusable:
                self.end()

    def end(self) -> None:
        with _LOCK:
            if self in _CHILDREN:
                self._kill()
                _CHILDREN.remove(self)
                for file in filter(
                    None, [self.process.stdin, self.process.stdout, self._log]
                ):
                    with suppress(OSError):
                        file.close()

    def _kill(self) -> None:
        if self.process.returncode is None:
            with suppress(OSError):
                if sys.platform == "win32":
                    self.process.kill()
                else:  # The group also has any process that an entrant has started.
                    os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def _death(self) -> _Death:
        self._log.seek(0)
        in_progress, ended = HEAD_OF_LOG.unpack(self._log.read(HEAD_OF_LOG.size))
        text = "\n" + self._log.read().decode(errors="replace")
        place, status = _place_in(text), self.process.returncode
        if f"\n{TIMEOUT}" in text:
            error = Stopped(
                f"it took more than the time limit of {self._time_limit:g} s{place}"
            )
        elif not 0 <= status < _WINDOWS_CRASH:
            cause = (
                signal.strsignal(-status) if status < 0 else f"exception {status:#x}"
            )
            error = Stopped(f"it crashed its process: {cause}{place}")
        else:
            error = Stopped(f"it ended its process, with status {status}{place}")
        last_line = text.strip().rpartition("\n")[2] if "\nTraceback" in text else ""
        return _Death(ended or in_progress, error, last_line or str(error))


def _place_in(dump: str) -> str:
    """Return where the entrant's code was, from what `faulthandler` wrote."""
    # The main thread's is the last stack with Python frames. From 3.14 on, a C stack follows it.
    stacks = dump.split("(most recent call first)")
    main_thread = next((stack for stack in reversed(stacks) if 'File "' in stack), "")
    frames = re.findall(r'File "(.*)", line (\d+)', main_thread)
    return users_place((_unescaped(file), int(line)) for file, line in reversed(frames))


def _unescaped(path: str) -> str:
    """Restore the characters beyond ASCII, which `faulthandler` writes as escapes."""
    escapes = r"\\(x[89a-f][0-9a-f]|u[0-9a-f]{4}|U[0-9a-f]{8})"
    return re.sub(escapes, lambda escape: chr(int(escape[1][1:], 16)), path)
