"""The referee's end of a bot's process."""

import os
import pickle
import re
import shutil
import signal
import stat
import tempfile
from contextlib import ExitStack, suppress
from typing import Any

from .._loading.labels import Scratch
from .._support.tracebacks import users_place
from .launcher import Launcher
from .limits import HEAD_OF_LOG, TIMEOUT
from .pickling import encode
from .protocol import BotFailed
from .server import Setup

_REPORT = re.compile(f"{re.escape(TIMEOUT)}|Fatal Python error|Windows fatal exception")
_WINDOWS_CRASH = 0xC0000000  # A status from here up is that of an unhandled exception.
_END_OF_LOG = 2**16


class ProcessEnded(BotFailed):
    """A bot's process is gone."""


class TimedOut(ProcessEnded):
    """A bot took more than its time limit for one call."""


class TooSlow(Exception):
    """No single call ran out of time, but together they went past their allowance."""


class BotProcess:
    """One bot's process, and its scratch folder. Close it to be rid of both."""

    def __init__(
        self, launcher: Launcher, setup: Setup, scratch: Scratch | None
    ) -> None:
        self._launcher = launcher
        self._status: int | None = None
        self._folder = None
        self.place = (0, 0)
        """Where in its last request the bot failed."""
        self.printed: list[str] = []
        """The lines that it had last printed then."""
        self.spent = 0.0
        """The seconds that it was charged for its last request."""
        if scratch:
            self._folder = folder = launcher.new_folder()
            _fill(folder, scratch)
            working_folder = os.path.join(folder, scratch.working_folder)
            setup = setup._replace(scratch_folder=folder, working_folder=working_folder)
        self._setup = setup
        self._log = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._log.write(HEAD_OF_LOG.pack(0, 0, 0))
        their_input, requests = os.pipe()
        replies, their_output = os.pipe()
        self._requests = open(requests, "wb")  # noqa: SIM115
        self._replies = open(replies, "rb")  # noqa: SIM115
        with ExitStack() as on_failure:
            on_failure.callback(self._close_files)
            try:
                self._id = launcher.start(their_input, their_output, self._log.fileno())
            finally:
                os.close(their_input)
                os.close(their_output)
            on_failure.pop_all()
        self._write(pickle.dumps(setup))

    def send(self, request: tuple[Any, ...], allowance: float) -> None:
        self._is_loading = request[0] == "load"
        self._write(encode((request, allowance)))

    def _write(self, message: bytes) -> None:
        with suppress(OSError):  # If the process has ended, `receive` finds out how.
            self._requests.write(message)
            self._requests.flush()

    def receive(self) -> Any:
        """Wait for the reply to the last request, and return or raise it."""
        try:
            reply, self.spent = pickle.load(self._replies)
        except Exception:
            raise self._ending() from None
        if isinstance(reply, Exception):
            self._read_log()
            raise reply
        return reply

    def _ending(self) -> Exception:
        self._status = status = self._launcher.end(self._id)
        is_too_slow, report = self._read_log()
        if is_too_slow:
            return TooSlow()
        if report.startswith(TIMEOUT):
            setup = self._setup
            self.spent = setup.time_limit
            limit = setup.load_limit if self._is_loading else setup.time_limit
            reason = f"it took more than the time limit of {limit:g} s"
            return TimedOut(reason + _place_in(report))
        if status < 0:
            reason = f"it crashed its process: {signal.strsignal(-status)}"
        elif status >= _WINDOWS_CRASH:
            reason = f"it crashed its process: exception {status:#x}"
        else:
            reason = f"it ended its process, with status {status}"
        return ProcessEnded(reason + _place_in(report))

    def _read_log(self) -> tuple[bool, str]:
        """Return whether the allowance ran out, and any report of the process's end."""
        end = self._log.tell()  # The process writes through this very position.
        self._log.seek(0)
        head = self._log.read(HEAD_OF_LOG.size)
        question, step, is_too_slow = HEAD_OF_LOG.unpack(head)
        self._log.seek(0)
        self._log.write(bytes(HEAD_OF_LOG.size))
        start = self._log.seek(max(HEAD_OF_LOG.size, end - _END_OF_LOG))
        text = self._log.read(max(0, end - start)).decode(errors="replace")
        reports = [match.start() for match in _REPORT.finditer(text)]
        split = reports[-1] if reports else len(text)
        self.place = question, step
        self.printed = text[:split].strip().splitlines()
        return bool(is_too_slow), text[split:]

    def close(self) -> None:
        try:
            if self._status is None and not self._launcher.is_closed:
                self._status = self._launcher.end(self._id)
        finally:
            self._close_files()

    def _close_files(self) -> None:
        for file in (self._requests, self._replies, self._log):
            with suppress(OSError):
                file.close()
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)


def _fill(folder: str, scratch: Scratch) -> None:
    os.makedirs(os.path.join(folder, scratch.working_folder), exist_ok=True)
    for path, original in scratch.files:
        copy = os.path.join(folder, path)
        try:
            if os.path.isdir(original):
                os.makedirs(copy, exist_ok=True)
                continue
            os.makedirs(os.path.dirname(copy), exist_ok=True)
            shutil.copyfile(original, copy)
            os.chmod(copy, os.stat(original).st_mode | stat.S_IWUSR)
        except OSError as error:
            reason = f"its file {path!r} cannot be copied ({error.strerror})"
            raise BotFailed(reason) from None


def _place_in(report: str) -> str:
    """Return where the bot's code was, from what `faulthandler` wrote."""
    # The main thread's is the last stack with Python frames. A C stack may follow it.
    stacks = report.split("(most recent call first)")
    main_thread = next((stack for stack in reversed(stacks) if 'File "' in stack), "")
    frames = re.findall(r'File "(.*)", line (\d+)', main_thread)
    return users_place((_unescaped(file), int(line)) for file, line in reversed(frames))


def _unescaped(path: str) -> str:
    """Restore the characters beyond ASCII, which `faulthandler` writes as escapes."""
    escapes = r"\\(x[89a-f][0-9a-f]|u[0-9a-f]{4}|U[0-9a-f]{8})"
    return re.sub(escapes, lambda escape: chr(int(escape[1][1:], 16)), path)
