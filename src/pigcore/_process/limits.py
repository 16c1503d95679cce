"""The limits on time, memory and output, as a bot's process puts them on itself."""

import math
import os
import struct
import sys
from contextlib import suppress
from faulthandler import dump_traceback, dump_traceback_later
from os import _exit, lseek, write
from time import monotonic, process_time, sleep
from traceback import walk_stack
from typing import NoReturn

HEAD_OF_LOG = struct.Struct("3q")
"""A process's log opens with the protocol's `place`, and whether its allowance ran out.

What the bot prints follows, and then any report of how the process ended.
"""

TIMEOUT = "Timeout ("
"""How such a report begins if time ran out. These are `faulthandler`'s own words."""

_GRACE = (
    3.0  # A call that keeps even the watchdog from running gets these seconds more.
)
_LEAST_CPU = 0.05  # A process that gets less of a core is taken to sleep or wait.
_MOST_OUTPUT = 2**20


class Watchdog:
    """Ends the process once the bot has stayed too long at one place of a request."""

    def __init__(self, time_limit: float, log: int, head: memoryview) -> None:
        self._time_limit = self._limit = time_limit
        self._log = log
        self._head = head
        self.request: object = None
        """Any object that stands for the request in progress, if there is one."""
        self.spent = 0.0
        """The seconds that the bot has been charged so far."""
        self.allowance = math.inf
        """The value of `spent` at which to end the process, even between two calls."""

    def set_limit(self, seconds: float) -> None:
        """Allow this long for each call. It is still charged as one time limit."""
        if seconds != self._limit:
            self._limit = seconds
            self._set_alarm()

    def _set_alarm(self) -> None:
        # A long operation in C keeps this thread waiting, but not faulthandler's own.
        dump_traceback_later(self._limit + _GRACE, file=self._log, exit=True)

    def watch(self) -> NoReturn:
        pause = min(self._time_limit / 10, 0.25)
        last_call = None
        in_this_call = 0.0
        limit = self._limit
        while in_this_call < limit:
            self._set_alarm()
            charge = _charge_for_a_pause(pause)
            if lseek(self._log, 0, os.SEEK_CUR) > _MOST_OUTPUT:
                self.forget_output()
            if self.request is None or _is_solving():
                continue
            # The time that loading took is never held to a decision's shorter limit.
            limit = self._limit
            call = self.request, self._head[0], self._head[1], limit
            in_this_call = in_this_call + charge if call == last_call else 0.0
            last_call = call
            self.spent += charge * self._time_limit / limit
            if self.spent > self.allowance:
                self._head[2] = True
                break
        write(self._log, f"\n{TIMEOUT})\n".encode())
        dump_traceback(self._log)
        _exit(1)

    def forget_output(self) -> None:
        lseek(self._log, HEAD_OF_LOG.size, os.SEEK_SET)


def _charge_for_a_pause(seconds: float) -> float:
    """Sleep, and return how much of that time to hold against the bot.

    A bot that computes is charged only for the time in which the machine let it run.
    """
    wall, cpu = monotonic(), process_time()
    sleep(seconds)
    wall, cpu = monotonic() - wall, process_time() - cpu
    return min(wall, cpu) if cpu > _LEAST_CPU * seconds else seconds


def _is_solving() -> bool:
    """Whether the bot is waiting for pigcore's solver, which is not its own time."""
    solve = getattr(sys.modules.get("pigcore.analysis"), "solve", None)
    if solve is None:
        return False
    stacks = map(walk_stack, sys._current_frames().values())  # noqa: SLF001
    return any(frame.f_code is solve.__code__ for stack in stacks for frame, _ in stack)


if sys.platform == "win32":
    import ctypes

    def limit_memory(size: int | None) -> None:
        """Put the process in a job, which also ends its descendants along with it."""
        flags = 0x2000  # JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
        if size is not None:
            flags |= 0x100  # JOB_OBJECT_LIMIT_PROCESS_MEMORY
        # This is a JOBOBJECT_EXTENDED_LIMIT_INFORMATION, whose class is number 9.
        fields = [0, 0, flags, *[0] * 12, size or 0, 0, 0, 0]
        limits = struct.pack("qqINNINII6Q4N", *fields)
        kernel = ctypes.windll.kernel32
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        kernel.SetInformationJobObject(job, 9, limits, len(limits))
        kernel.AssignProcessToJobObject(job, ctypes.c_void_p(-1))  # -1 is this process.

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
