"""Talking to a terminal, a pipe, or nothing at all."""

from __future__ import annotations

import io
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_BAR = 30


class Quit(Exception):
    """The person typed q, or there is no more input."""


def tolerate_any_encoding() -> None:
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace" if stream is sys.stdin else "backslashreplace")


def one_line(text: str) -> str:
    """Return text with all that a terminal would obey, rather than show, spelled out."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def complain(message: str, *, after_prompt: bool = False) -> None:
    start = "\n" if after_prompt and sys.stderr.isatty() else ""
    print(f"{start}pigcore: {one_line(message)}", file=sys.stderr)


def ask(prompt: str) -> str:
    """Return the next line of input, in lower case."""
    print(f"{prompt} ", end="", flush=True)
    line = sys.stdin.readline() if sys.stdin else ""
    answer = line.lstrip("\ufeff").strip().lower()
    if not line or not sys.stdin.isatty():  # Nothing has echoed the answer and its line break.
        print(one_line(answer))
    if not line or answer in ("q", "quit"):
        raise Quit
    return answer


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None] | None]:
    """Give a `progress` callback that draws on a terminal, and None anywhere else."""
    if not (sys.stderr.isatty() and sys.stdout.isatty()):
        yield None
        return
    shown = ""

    def draw(done: int, total: int) -> None:
        nonlocal shown
        line = f"{title} [{'#' * (_BAR * done // total):<{_BAR}}] {done / total:4.0%}"
        if line != shown:
            print(f"\r{(shown := line)}", end="", file=sys.stderr, flush=True)

    try:
        yield draw
    finally:
        if shown:
            print(f"\r{' ' * len(shown)}\r", end="", file=sys.stderr, flush=True)
