"""Starting and ending bots' processes.

Starting Python and importing pigcore takes as long as a thousand games. So wherever the
system can fork, that is done once, in a process that never holds a bot, and each bot
gets a fork of it. That process also ends all its forks once the referee is gone.
"""

import gc
import os
import shutil
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any

from .._support.tracebacks import FOLDER_PREFIX
from .server import serve

_NUMBER = struct.Struct("i")
_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",  # The order of a set must repeat too.
    "MPLBACKEND": "agg",  # These three keep windows from opening.
    "QT_QPA_PLATFORM": "offscreen",
    "SDL_VIDEODRIVER": "dummy",
}


def _start_python(
    function: str, folder: str, **options: Any
) -> subprocess.Popen[bytes]:
    """Call a function of this module in a new Python, with the caller's `sys.path`.

    Its temporary files go to the folder, so that a bot leaves none behind.
    """
    program = (
        "import sys; sys.path[:] = sys.argv[1:]; "
        f"from {__name__} import {function}; {function}()"
    )
    command = [sys.executable, "-c", program, *map(os.path.abspath, sys.path)]
    return subprocess.Popen(
        command, env=os.environ | _ENVIRONMENT | {"TMPDIR": folder}, **options
    )


class Launcher:
    """Starts processes for any number of threads. Closing it ends them all."""

    def __init__(self, is_a_copy: bool = False) -> None:
        self.is_a_copy = is_a_copy
        """Whether it came to a worker by pickle. It is then the worker's to close."""
        self._lock = threading.RLock()
        self._processes: _Processes | None = None
        self._folder: str | None = None
        self.is_closed = False

    def __reduce__(self) -> tuple[object, ...]:
        return Launcher, (True,)

    def check_open(self) -> None:
        if self.is_closed:
            raise CancelledError

    def start(self, requests: int, replies: int, log: int) -> int:
        """Start a process that serves these files, and return its id."""
        with self._lock:
            return self._ready().start(requests, replies, log)

    def end(self, process: int) -> int:
        """End a process along with all that it has started, and return its status."""
        with self._lock:
            return self._ready().end(process)

    def new_folder(self) -> str:
        """Return an empty folder, which is deleted at the latest by closing."""
        with self._lock:
            self._ready()
            return tempfile.mkdtemp(prefix=FOLDER_PREFIX, dir=self._folder)

    def _ready(self) -> "_Processes":
        self.check_open()
        if self._processes is None:
            self._folder = tempfile.mkdtemp(prefix="pigcore-")
            self._processes = _Processes(self._folder)
        return self._processes

    def close(self) -> None:
        with self._lock:
            self.is_closed = True
            if self._processes:
                self._processes.close()
            if self._folder:
                shutil.rmtree(self._folder, ignore_errors=True)


if sys.platform == "win32":
    from .limits import new_job

    class _Processes:
        """Starts a new Python for each bot."""

        def __init__(self, folder: str) -> None:
            self._folder = folder
            self._running: dict[int, subprocess.Popen[bytes]] = {}
            self._end_it_with_us = new_job()

        def start(self, requests: int, replies: int, log: int) -> int:
            process = _start_python(
                serve.__name__,
                self._folder,
                stdin=requests,
                stdout=replies,
                stderr=log,
                creationflags=subprocess.CREATE_NEW_PROCESS_GROUP,  # No Ctrl-C for it.
            )
            self._end_it_with_us(process.pid)
            self._running[process.pid] = process
            return process.pid

        def end(self, process: int) -> int:
            running = self._running.pop(process)
            running.kill()
            return running.wait()

        def close(self) -> None:
            for process in list(self._running):
                self.end(process)

else:

    class _Processes:
        """Has a process that runs `_fork_on_request` start and end the bots' own."""

        def __init__(self, folder: str) -> None:
            self._socket, theirs = socket.socketpair()
            with theirs:
                self._parent = _start_python(
                    _fork_on_request.__name__,
                    folder,
                    stdin=theirs,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    start_new_session=True,  # Ctrl-C is for the referee to deal with.
                )

        def start(self, requests: int, replies: int, log: int) -> int:
            return self._ask(0, [requests, replies, log])

        def end(self, process: int) -> int:
            return self._ask(process, [])

        def _ask(self, process: int, files: list[int]) -> int:
            socket.send_fds(self._socket, [_NUMBER.pack(process)], files)
            answer = self._socket.recv(_NUMBER.size)
            if not answer:
                raise OSError(f"{sys.executable} cannot start a process for a bot")
            number: int = _NUMBER.unpack(answer)[0]
            return number

        def close(self) -> None:
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)
            self._socket.close()
            self._parent.wait()

    def _fork_on_request() -> None:
        """Answer three files with the id of a new fork, and an id with how it ended."""
        import hashlib, pathlib  # noqa: E401, F401, I001 - Each fork needs them.

        gc.freeze()  # A collection in a fork would have it copy all this memory.
        referee = socket.socket(fileno=0)
        _adopt_orphans()
        forks: set[int] = set()
        try:
            while True:
                message, files, _, _ = socket.recv_fds(referee, _NUMBER.size, 3)
                if not message:
                    break
                if files:
                    answer = _fork(files)
                    forks.add(answer)
                else:
                    (process,) = _NUMBER.unpack(message)
                    forks.remove(process)
                    answer = _end(process)
                referee.sendall(_NUMBER.pack(answer))
        finally:
            forks |= _adopted_orphans()
            while forks:
                for process in forks:
                    _end(process)
                forks = _adopted_orphans()
            shutil.rmtree(os.environ["TMPDIR"], ignore_errors=True)
            os._exit(0)  # There is nothing else to tidy, and the referee is waiting.

    def _adopt_orphans() -> None:
        """On Linux, become the parent of what a bot has started in another session."""
        if sys.platform == "linux":
            with suppress(ImportError):
                import ctypes

                ctypes.CDLL(None).prctl(36, 1, 0, 0, 0)  # PR_SET_CHILD_SUBREAPER

    def _adopted_orphans() -> set[int]:
        with suppress(OSError), open(f"/proc/self/task/{os.getpid()}/children") as file:
            return set(map(int, file.read().split()))
        return set()

    def _fork(files: list[int]) -> int:
        process = os.fork()
        if not process:
            for standard, file in enumerate(files):
                os.dup2(file, standard)
        for file in files:
            os.close(file)
        if not process:
            os.setsid()
            serve()
        return process

    def _end(process: int) -> int:
        # The process leads a group, with all that it starts, unless it is very new.
        for kill in (os.kill, os.killpg):
            with suppress(OSError):
                kill(process, signal.SIGKILL)
        return os.waitstatus_to_exitcode(os.waitpid(process, 0)[1])
