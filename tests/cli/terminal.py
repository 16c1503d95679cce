"""The pigcore command: as a live process on pipes or a terminal, or in this one."""

import io
import os
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress

import pytest

from pigcore.cli import main

COMMAND = [sys.executable, "-m", "pigcore"]
PEOPLE = ("play", "--human", "Ann", "--human", "Bo")

posix = pytest.mark.skipif(
    sys.platform == "win32", reason="needs POSIX signals and terminals"
)


class Screen(io.StringIO):
    encoding = "utf-8"

    def isatty(self):
        return True


def in_process(*arguments, typed="", on_screen=False):
    """Run the command as `helpers.pigcore` does, but without a new interpreter."""
    stdout = Screen() if on_screen else io.StringIO()
    streams = {"stdin": io.StringIO(typed), "stdout": stdout, "stderr": io.StringIO()}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "path", [*sys.path])
        for name, stream in streams.items():
            patch.setattr(sys, name, stream)
        status = main([str(argument) for argument in arguments])
    output, errors = streams["stdout"].getvalue(), streams["stderr"].getvalue()
    return subprocess.CompletedProcess(arguments, status, output, errors)


@contextmanager
def running(*arguments, **options):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*COMMAND, *arguments], **pipes | options) as process:
        try:
            yield process
        finally:
            process.kill()


def read_until(stream, text, seconds=60):
    """Return a process's output once it has this text. Fail if that never comes."""
    seen = bytearray()

    def read():
        # An OSError is how Linux says that a terminal's other end has closed.
        with suppress(OSError):
            for more in iter(lambda: os.read(stream.fileno(), 4096), b""):
                seen.extend(more)
                if text.encode() in seen:
                    break

    # A thread, since Windows cannot wait on a pipe with a time limit. It ends with the
    # process.
    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    reader.join(seconds)
    assert text.encode() in seen, f"no {text!r} in the output: {bytes(seen)!r}"
    return seen.decode()


def on_a_terminal(*arguments):
    """Return all that the command writes to a pseudo-terminal."""
    ours, theirs = os.openpty()
    seen = b""
    with running(
        *arguments, stdin=subprocess.DEVNULL, stdout=theirs, stderr=theirs
    ) as process:
        os.close(theirs)
        with suppress(OSError):  # This is how Linux says that the other end has closed.
            for more in iter(lambda: os.read(ours, 4096), b""):
                seen += more
        os.close(ours)
        assert process.wait() == 0
    return seen.decode()


def assert_refused(result, says):
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.startswith("pigcore: ")
    assert result.stderr.count("\n") == 1
    assert says in result.stderr
