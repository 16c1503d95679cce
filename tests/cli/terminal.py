"""The pigcore command: as a live process on pipes or a real terminal, or in this process."""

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
    """Run the command as `helpers.pigcore` does, but without the wait for a new interpreter."""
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
    """Return a live process's output, once it has this text. Fail if it ends or falls silent."""
    seen = bytearray()

    def read():
        with suppress(
            OSError
        ):  # This is how Linux says that a terminal's other end has closed.
            while text.encode() not in seen and (
                more := os.read(stream.fileno(), 4096)
            ):
                seen.extend(more)

    # A thread, since Windows cannot wait on a pipe with a time limit. It ends with the process.
    (reader := threading.Thread(target=read, daemon=True)).start()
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
            while more := os.read(ours, 4096):
                seen += more
        os.close(ours)
        assert process.wait() == 0
    return seen.decode()


def assert_refused(result, says):
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.startswith("pigcore: ")
    assert result.stderr.count("\n") == 1
    assert says in result.stderr
