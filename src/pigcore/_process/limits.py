"""The limits on time, memory and output, as a bot's process puts them on itself."""

import struct
import sys
from contextlib import suppress
from faulthandler import dump_traceback, dump_traceback_later
from os import SEEK_CUR, SEEK_SET, _exit, lseek, read, write
from time import monotonic, process_time, sleep
from traceback import walk_stack
from typing import NamedTuple, NoReturn

HEAD_OF_LOG = struct.Struct("3q")
"""A process's log opens with the protocol's `place`, and whether its allowance ran out.

What the bot prints follows, and then any report of how the process ended.
"""

TIMEOUT = "Timeout ("
"""How such a report begins if time ran out. These are `faulthandler`'s own words."""

_GRACE = 3.0  # The seconds more for a call that keeps even the watchdog from running.
_LEAST_CPU = 0.05  # Failing a better sign, a process with less of a core is asleep.
_MOST_OUTPUT = 2**20  # Past this, only the end of the output is kept.
_KEPT_OUTPUT = 2**12


class _Request(NamedTuple):
    identity: object
    limit: float
    most_spent: float


class Watchdog:
    """Ends the process once the bot has stayed too long at one place of a request."""

    def __init__(self, time_limit: float, log: int, head: memoryview) -> None:
        self._time_limit = self._alarm_for = time_limit
        self._log = log
        self._head = head
        self.request: _Request | None = None
        self.spent = 0.0
        """The seconds that the bot has been charged so far."""

    def begin(self, limit: float, allowance: float) -> None:
        """Allow so many seconds for each call of a request, and so many for all."""
        self.request = _Request(object(), limit, self.spent + allowance)
        if limit != self._alarm_for:
            self._alarm_for = limit
            self._set_alarm()

    def _set_alarm(self) -> None:
        # A long operation in C keeps this thread waiting, but not faulthandler's own.
        # That one cannot start while the bot has all the memory. This one must go on.
        with suppress(RuntimeError):
            dump_traceback_later(self._alarm_for + _GRACE, file=self._log, exit=True)

    def watch(self) -> NoReturn:
        pause = min(self._time_limit / 10, 0.25)
        last_call = None
        in_this_call = 0.0
        while True:
            self._set_alarm()
            charge = _charge_for_a_pause(pause)
            self._shorten_output()
            request = self.request
            if request is None or _is_solving():
                continue
            call = request.identity, self._head[0], self._head[1]
            in_this_call = in_this_call + charge if call == last_call else 0.0
            last_call = call
            # A notebook's longer time to load still counts as one time limit.
            self.spent += charge * self._time_limit / request.limit
            self._head[2] = self.spent > request.most_spent
            if self._head[2] or in_this_call >= request.limit:
                break
        write(self._log, f"\n{TIMEOUT})\n".encode())
        dump_traceback(self._log)
        _exit(1)

    def _shorten_output(self) -> None:
        if lseek(self._log, 0, SEEK_CUR) > _MOST_OUTPUT:
            lseek(self._log, -_KEPT_OUTPUT, SEEK_CUR)
            end = read(self._log, _KEPT_OUTPUT)
            lseek(self._log, HEAD_OF_LOG.size, SEEK_SET)
            write(self._log, end)


def _charge_for_a_pause(seconds: float) -> float:
    """Sleep, and return how much of that time to hold against the bot.

    A bot is charged for computing and for sleeping, but not for the time in which the
    machine ran something else.
    """
    wall, cpu, queued = monotonic(), process_time(), _seconds_queued()
    sleep(seconds)
    wall, cpu = monotonic() - wall, process_time() - cpu
    if queued is None:
        return min(wall, cpu) if cpu > _LEAST_CPU * seconds else seconds
    queued = (_seconds_queued() or queued) - queued
    return max(min(wall, cpu), min(seconds, wall - queued))


def _seconds_queued() -> float | None:
    """Return how long the main thread has waited for a core, if the system tells."""
    with suppress(OSError), open("/proc/self/schedstat", "rb", buffering=0) as file:
        return int(file.read(100).split()[1]) / 1e9
    return None


def _is_solving() -> bool:
    """Whether the bot is waiting for pigcore's solver, which is not its own time."""
    solve = getattr(sys.modules.get("pigcore.analysis"), "solve", None)
    if solve is None:
        return False
    stacks = map(walk_stack, sys._current_frames().values())  # noqa: SLF001
    return any(frame.f_code is solve.__code__ for stack in stacks for frame, _ in stack)


if sys.platform == "win32":
    import ctypes
    import os
    from collections.abc import Callable

    def new_job(memory_limit: int | None = None) -> Callable[[int], object]:
        """Return how to put a process in a new job, by its id.

        Windows ends a job's processes, and their descendants, when its maker ends.
        """
        flags = 0x2000  # JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
        if memory_limit is not None:
            flags |= 0x100  # JOB_OBJECT_LIMIT_PROCESS_MEMORY
        # This is a JOBOBJECT_EXTENDED_LIMIT_INFORMATION, whose class is number 9.
        fields = [0, 0, flags, *[0] * 12, memory_limit or 0, 0, 0, 0]
        limits = struct.pack("qqINNINII6Q4N", *fields)
        kernel = ctypes.windll.kernel32
        job = kernel.CreateJobObjectW(None, None)
        kernel.SetInformationJobObject(job, 9, limits, len(limits))

        def add(process: int) -> None:
            handle = kernel.OpenProcess(
                0x101, False, process
            )  # To limit and to end it.
            kernel.AssignProcessToJobObject(job, handle)
            kernel.CloseHandle(handle)

        return add

    def limit_memory(size: int | None) -> None:
        new_job(size)(os.getpid())

else:
    import resource

    def limit_memory(size: int | None) -> None:
        """Limit the memory that the process may write to, and forbid core dumps.

        A limit on its address space would not do, as libraries reserve far more of
        that than they use.
        """
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if size is not None:
            with suppress(ValueError, OSError):  # A lower limit is in force already.
                resource.setrlimit(resource.RLIMIT_DATA, (size, size))
