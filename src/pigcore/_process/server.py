"""The program of a bot's process: it reads requests, and writes replies."""

import faulthandler
import mmap
import os
import sys
import threading
from os import _exit
from pickle import dumps, load
from typing import Any, NamedTuple, NoReturn

from .._game.protocols import Policy
from .._rules.errors import PigError
from .._rules.rules import Rules
from .limits import HEAD_OF_LOG, Watchdog, limit_memory
from .pickling import Decoder, Pickled
from .protocol import BotFailed, Copy, failure_of
from .randomness import Randomness


class Setup(NamedTuple):
    """The first message to a process."""

    policy: Pickled[Policy]
    rules: Pickled[Rules]
    time_limit: float
    load_limit: float
    memory_limit: int | None
    """In bytes."""
    working_folder: str
    scratch_folder: str | None = None
    seed: str = ""


class _CopyInProcess(Copy):
    """Carries out requests under the limits, and with random numbers that repeat."""

    def __init__(self, setup: Setup, rules: Rules, log: int) -> None:
        head = memoryview(mmap.mmap(log, HEAD_OF_LOG.size)).cast("q")
        os.lseek(log, 0, os.SEEK_END)  # On Windows, `mmap` has moved to the start.
        super().__init__(setup.policy, rules, head, setup.scratch_folder)  # type: ignore[arg-type]
        self._setup = setup
        self._randomness = Randomness(setup.seed)
        self._watchdog = Watchdog(setup.time_limit, log, head)
        threading.Thread(target=self._watchdog.watch, daemon=True).start()

    def draws(self) -> object:
        return self._randomness.draws()

    def reply_to(self, request: tuple[Any, ...], allowance: float) -> tuple[Any, float]:
        """Return the result or the error, and the seconds that the bot was charged."""
        watchdog, setup = self._watchdog, self._setup
        before = watchdog.spent
        limit = setup.load_limit if request == ("load",) else setup.time_limit
        watchdog.begin(limit, allowance)
        try:
            reply = self.do(*request)
        except (BotFailed, PigError) as error:
            reply = error
        except KeyboardInterrupt as error:  # No keyboard reaches this process.
            reply = failure_of(error)
        watchdog.request = None
        return reply, watchdog.spent - before


def serve() -> NoReturn:
    """Serve the standard input and output, with the standard error as the log."""
    requests = open(os.dup(0), "rb")  # noqa: SIM115
    replies = open(os.dup(1), "wb")  # noqa: SIM115
    log = os.dup(2)
    _redirect_streams(replies.fileno())
    faulthandler.enable(log)
    _let_pools_fork()
    try:
        setup: Setup = load(requests)
        limit_memory(setup.memory_limit)
        rules = setup.rules.load()
        os.chdir(setup.working_folder)
        copy = _CopyInProcess(setup, rules, log)
        while True:
            request, allowance = Decoder(requests, rules).load()
            replies.write(dumps(copy.reply_to(request, allowance)))
            replies.flush()
    except PigError as error:  # The rules could not be unpickled.
        replies.write(dumps((error, 0.0)))
        replies.flush()
    except BaseException as error:  # The referee is gone, or the bot has broken Python.
        print(f"{type(error).__name__}: {error}", file=sys.stderr)  # noqa: T201
    finally:
        _exit(1)


def _redirect_streams(replies: int) -> None:
    """Give the bot no input, and send all its output to the log."""
    null = os.open(os.devnull, os.O_RDWR)
    os.dup2(null, 0)
    os.dup2(2, 1)
    sys.argv = [""]
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace", line_buffering=True)  # type: ignore[union-attr]
    if sys.platform != "win32":
        # If a bot's fork kept the pipe open, the referee would not notice our end.
        os.register_at_fork(after_in_child=lambda: os.dup2(null, replies))


def _let_pools_fork() -> None:
    """Have a bot's own workers start as forks, as no others can find its file."""
    forks_anyway = sys.platform == "linux" and sys.version_info < (3, 14)
    if sys.platform != "win32" and not forks_anyway:
        import multiprocessing

        multiprocessing.set_start_method("fork")
        multiprocessing.set_start_method = lambda method, force=False: None
