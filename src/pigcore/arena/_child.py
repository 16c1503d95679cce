"""The program of a child process, which runs jobs under a time limit.

It reads requests from its standard input and writes replies to its standard output, once it has
moved both out of the entrants' reach. Its standard error is a file, the log, which outlives it.

Each call of an entrant has a number, its mark, which stands at the head of the log while the call
lasts. A watchdog thread ends the process when one mark has stood for too long. So however the
process ends, by the watchdog, `os._exit` or a crash, the parent can tell in which call. It then has
the job run again with a stop at that mark, where an exception is raised in place of the call, and
is dealt with like any other.
"""

from __future__ import annotations

import faulthandler
import math
import mmap
import os
import pickle
import random
import signal
import struct
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count
from queue import SimpleQueue
from time import monotonic, process_time, sleep
from typing import IO, Any, NamedTuple, NoReturn, TypeVar

from .._game.bot import PolicyView
from .._loading.importer import forget_files
from .._rules.errors import PigError
from ._entrants import Fault, Monitor, PackedPolicy, Pickled, Stopped, TooSlow, pickled

_T = TypeVar("_T")

CALL = 2**24
"""A mark is the entrant's number, plus `CALL` for each of its calls so far, this one included."""

BETWEEN_CALLS = -1
"""The mark after a call, if the process is one entrant's own. Otherwise that mark is 0."""

HEAD_OF_LOG = struct.Struct("2q")
"""The log opens with two marks: of the call in progress, and of the one that the watchdog ended."""

TIMEOUT = "Timeout"
"""How a line of the log begins if time ran out. It is also `faulthandler`'s own word."""

_IDLE_SECONDS = 1.0
_GRACE = (
    3.0  # A call that keeps even the watchdog from running gets this many more seconds.
)
_MOST_BETWEEN_CALLS = (
    600.0  # Only an entrant's tampering can keep pigcore busy for this long.
)
_LEAST_CPU = (
    0.05  # A process that gets a smaller part of a core is taken to sleep or wait.
)


class Stop(NamedTuple):
    """A call that is not to be made."""

    mark: int
    error: Stopped
    is_final: bool
    """Whether the entrant's later calls are stopped too."""


class Request(NamedTuple):
    job: Pickled[Any]
    seed: int
    stops: list[Stop]
    is_alone: bool
    """Whether the job's one entrant is the only one ever to run in the process."""


def serve(time_limit: float) -> NoReturn:
    """Answer each job with its result or error, until the parent is gone or sends no more."""
    requests, replies, log = open(os.dup(0), "rb"), open(os.dup(1), "wb"), os.dup(2)  # noqa: SIM115
    null = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1, 2):
        os.dup2(null, standard)
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        # If an entrant's fork kept the pipe open, the parent would not notice our end.
        os.register_at_fork(after_in_child=lambda: os.dup2(null, replies.fileno()))
    faulthandler.enable(log)
    watchdog = _Watchdog(time_limit, log)
    inbox: SimpleQueue[Request] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    threading.Thread(target=watchdog.watch, daemon=True).start()
    surroundings, threads = _Surroundings(), threading.active_count()
    try:
        request = inbox.get()
        while True:
            outcome = _run(request, _TimingMonitor(request, watchdog, surroundings))
            pickle.dump(pickled(outcome, "a result"), replies)
            replies.flush()
            if (
                threading.active_count() > threads
            ):  # An entrant's thread would reach the next job.
                break
            request = inbox.get(timeout=_IDLE_SECONDS)
            forget_files()  # So would what a bot keeps in its globals.
    except (
        BaseException
    ):  # It was idle, or else the parent will show the end of the log.
        os.write(log, traceback.format_exc().encode(errors="replace"))
    _end()


def _run(request: Request, monitor: _TimingMonitor) -> object:
    try:
        return request.job.load().run(monitor)
    except Fault as fault:
        # Any other cause could have the parent run an entrant's code, as it is unpickled.
        fault.cause = fault.cause if isinstance(fault.cause, Stopped) else None
        return fault
    except PigError as error:
        if (
            request.is_alone and monitor.has_loaded
        ):  # The entrant may have brought it about.
            raise
        return error


def _listen(requests: IO[bytes], inbox: SimpleQueue[Request]) -> None:
    """Pass requests on, and end the process once the parent is gone."""
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:
        _end()


def _end() -> NoReturn:
    if sys.platform != "win32":
        os.killpg(
            os.getpid(), signal.SIGKILL
        )  # The group has what the entrants have started.
    os._exit(1)


class _Watchdog:
    def __init__(self, time_limit: float, log: int) -> None:
        self.time_limit, self._log = time_limit, log
        self.charge: Callable[[int, float], None] = lambda mark, seconds: None
        """Is told of the time that passes in each call."""
        self.marks = memoryview(mmap.mmap(log, HEAD_OF_LOG.size)).cast("q")
        os.lseek(
            log, 0, os.SEEK_END
        )  # On Windows, `mmap` has moved to the start of the file.

    def watch(self) -> NoReturn:
        pause, last_mark, in_this_call = min(self.time_limit / 10, 0.05), 0, 0.0
        while True:
            # A long operation in C keeps this thread waiting, but not faulthandler's own.
            patience = min(self.time_limit + _GRACE, 1e6)
            faulthandler.dump_traceback_later(patience, file=self._log, exit=True)
            wall, cpu = monotonic(), process_time()
            sleep(pause)
            mark, wall, cpu = self.marks[0], monotonic() - wall, process_time() - cpu
            # A bot that computes is charged only for the time in which the machine let it run.
            passed = min(wall, cpu) if cpu > _LEAST_CPU * pause else pause
            in_this_call = in_this_call + passed if mark == last_mark else 0.0
            last_mark = mark
            if mark > 0:
                # Short sleeps between short computations count in full towards an allowance.
                # This thread wakes late only if it has to wait for one that is running Python.
                self.charge(
                    mark, passed if wall > pause + sys.getswitchinterval() else pause
                )
            if mark and in_this_call >= (
                self.time_limit if mark > 0 else _MOST_BETWEEN_CALLS
            ):
                self.marks[1] = mark
                os.write(self._log, f"{TIMEOUT}\n".encode())
                faulthandler.dump_traceback(self._log)
                _end()


class _Surroundings:
    """What a script may well change by accident, and pigcore or an opponent at its table needs."""

    def __init__(self) -> None:
        self._folder, self._depth = os.getcwd(), sys.getrecursionlimit()
        self._random = vars(random).copy()

    def restore(self) -> None:
        with suppress(OSError):
            os.chdir(self._folder)
        sys.setrecursionlimit(
            max(self._depth, sys.getrecursionlimit())
        )  # A search may need more.
        vars(random).update(self._random)  # `random.seed = 1` is a common slip.
        sys.argv = [""]
        sys.stdin, sys.stdout, sys.stderr = (
            open(os.devnull, mode, encoding="utf-8", errors="replace")  # noqa: SIM115
            for mode in "rww"
        )


class _TimingMonitor(Monitor):
    def __init__(
        self, request: Request, watchdog: _Watchdog, surroundings: _Surroundings
    ) -> None:
        self._request, self._watchdog, self._surroundings = (
            request,
            watchdog,
            surroundings,
        )
        self._marks: dict[int, Iterator[int]] = {}
        self._seeded, self.has_loaded = random.getstate(), False
        self._spent: dict[int, float] = {}
        self.allow(math.inf)
        self._too_slow: set[int] = set()
        watchdog.charge = self._charge

    def timed(self, entrant: int, function: Callable[[Any], _T]) -> Callable[[Any], _T]:
        if entrant not in self._marks:
            self._marks[entrant] = self._marks_of(entrant)
        head, marks = self._watchdog.marks, self._marks[entrant]
        too_slow, between_calls = (
            self._too_slow,
            BETWEEN_CALLS if self._request.is_alone else 0,
        )

        def call(argument: object) -> _T:
            if entrant in too_slow:
                raise TooSlow(
                    "it keeps the time limit, but is too slow to get through its games: "
                    "take out any sleep, or raise the time limit"
                )
            head[0] = next(marks)
            try:
                return function(argument)
            except KeyboardInterrupt:  # No keyboard reaches this process.
                raise Stopped("it raised KeyboardInterrupt") from None
            finally:
                head[0] = between_calls

        return call

    def _marks_of(self, entrant: int) -> Iterator[int]:
        stops = [stop for stop in self._request.stops if stop.mark % CALL == entrant]

        def unless_stopped(mark: int) -> int:
            for stop in stops:
                if mark == stop.mark or (mark > stop.mark and stop.is_final):
                    raise stop.error.with_traceback(None)
            return mark

        marks = count(CALL + entrant, CALL)
        return map(unless_stopped, marks) if stops else marks

    def allow(self, seconds: float, per_call: float = math.inf) -> None:
        self._allowance = self._spent.copy(), seconds, per_call

    def spent(self, entrant: int) -> float:
        return self._spent.get(entrant, 0.0)

    def _charge(self, mark: int, seconds: float) -> None:
        (calls, entrant), (before, in_all, per_call) = (
            divmod(mark, CALL),
            self._allowance,
        )
        self._spent[entrant] = spent = self.spent(entrant) + seconds
        allowed = min(in_all, self._watchdog.time_limit + per_call * calls)
        # A job that is run again must get as far as its stop.
        if spent - before.get(entrant, 0.0) > allowed and not self._request.stops:
            self._too_slow.add(entrant)

    def seed(self, seed: int) -> None:
        self._surroundings.restore()
        random.seed(f"global:{seed:x}")
        self._seeded = random.getstate()
        if numpy := sys.modules.get("numpy"):
            numpy.random.seed(seed % 2**32)

    def has_drawn(self) -> bool:
        return random.getstate() != self._seeded

    def load(self, entrant: int, packed: PackedPolicy) -> PolicyView:
        self.seed(self._request.seed)
        try:
            view, self.has_loaded = super().load(entrant, packed), True
            return view
        finally:
            self.seed(self._request.seed)
