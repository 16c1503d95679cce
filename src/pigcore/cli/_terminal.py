"""Talking to a terminal, a pipe, or nothing at all."""

import errno
import io
import os
import re
import shlex
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

from pigcore import SetupError
from pigcore._support.text import one_line, width

IS_WINDOWS = sys.platform == "win32"

_BAR = 30


def prepare_streams() -> None:
    """Let the standard streams take any text, and a closed one be the null device."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            # This takes the closed descriptor's number, which a saved file would
            # otherwise get.
            descriptor = os.open(os.devnull, os.O_RDWR)
            os.set_inheritable(descriptor, True)
            setattr(sys, name, os.fdopen(descriptor, mode, closefd=False))
        stream = getattr(sys, name)
        if isinstance(stream, io.TextIOWrapper):
            errors = "surrogateescape" if mode == "r" else "backslashreplace"
            stream.reconfigure(errors=errors)


def flush_or_discard() -> None:
    """Drop output that cannot be written, or Python would complain as it exits."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def is_closed_pipe(error: BaseException) -> bool:
    if IS_WINDOWS and isinstance(error, OSError) and error.filename is None:
        return error.errno in (errno.EINVAL, errno.EPIPE)
    return isinstance(error, BrokenPipeError)


def decoded(argument: str) -> str:
    """Return an argument as text, read as UTF-8 where the locale could not read it."""
    try:
        return argument.encode("utf-8", "surrogateescape").decode("utf-8")
    except UnicodeError:
        raise SetupError(
            f"{argument!a} is not text in UTF-8 or in this locale, which has "
            f"{sys.getfilesystemencoding()}: set LC_ALL to your terminal's locale"
        ) from None


def command_line(words: Iterable[str]) -> str:
    """Return words as a command to paste into this system's shell."""
    if not IS_WINDOWS:
        return one_line(shlex.join(words))
    quoted = (
        w if re.fullmatch(r"[\w.:\\/-]+", w) else '"' + w.replace('"', '""') + '"'
        for w in words
    )
    return one_line(" ".join(quoted))


def complain(message: str, *, after_prompt: bool = False) -> None:
    start = "\n" if after_prompt and sys.stderr.isatty() else ""
    with suppress(OSError):  # With nowhere to say it, the status must still be right.
        print(f"{start}pigcore: {one_line(message)}", file=sys.stderr)


def read_answer(prompt: str) -> str | None:
    """Return the next line of input in lower case, or None at its end."""
    print(f"{prompt} ", end="", flush=True)
    line = ""
    with suppress(OSError):  # Input that cannot be read, as under nohup, has ended.
        line = sys.stdin.readline()
    line = line.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
    answer = line.lstrip("\ufeff").strip().lower()
    if not line or not sys.stdin.isatty():  # Nothing has echoed the answer.
        print(one_line(answer))
    return answer if line else None


def discard_typed_ahead() -> None:
    if sys.platform != "win32" and sys.stdin.isatty():
        import termios

        with suppress(termios.error):
            termios.tcflush(sys.stdin, termios.TCIFLUSH)


@contextmanager
def progress_bar(
    title: str, detail: Callable[[], str] = str
) -> Iterator[Callable[[int, int], None] | None]:
    """Give a `progress` callback that draws on a terminal, and None anywhere else."""
    if not (sys.stderr.isatty() and sys.stdout.isatty()):
        yield None
        return
    shown = ""

    def draw(done: int, total: int) -> None:
        nonlocal shown
        line = f"{title} [{'#' * (_BAR * done // total):<{_BAR}}] {done / total:4.0%}"
        # The detail is cut, as a line that wraps cannot be drawn over.
        line = f"{line} {detail():.30}".rstrip()
        if line != shown:
            blanks = " " * (width(shown) - width(line))
            print(f"\r{line}{blanks}", end="", file=sys.stderr, flush=True)
            shown = line

    try:
        yield draw
    finally:
        if shown:
            print(f"\r{' ' * width(shown)}\r", end="", file=sys.stderr, flush=True)
