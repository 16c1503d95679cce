"""The program of a bot's process: it reads requests, and writes replies."""

import faulthandler
import mmap
import os
import sys
import threading
from os import _exit, chdir
from pickle import dumps, load
from typing import Any, NamedTuple, NoReturn

from .._game.protocols import Policy
from .._rules.errors import PigError
from .._rules.rules import Rules
from .limits import HEAD_OF_LOG, Watchdog, limit_memory
from .pickling import Decoder, Pickled
from .protocol import BotFailed, Copy, Traits, failure_of
from .randomness import Randomness


class Setup(NamedTuple):
    """The first message to a process."""

    policy: Pickled[Policy]
    rules: Pickled[Rules]
    time_limit: float
    load_limit: float
    memory_limit: int | None
    """In bytes."""
    scratch_folder: str | None
    working_folder: str


class _CopyInProcess(Copy):
    """Carries out requests under the limits, and with random numbers that repeat."""

    def __init__(self, setup: Setup, rules: Rules, log: int) -> None:
        head = memoryview(mmap.mmap(log, HEAD_OF_LOG.size)).cast("q")
        super().__init__(setup.policy, rules, head)  # type: ignore[arg-type]
        self._setup = setup
        self._randomness = Randomness()
        self.watchdog = Watchdog(setup.time_limit, log, head)
        threading.Thread(target=self.watchdog.watch, daemon=True).start()

    def load(self, seed: str | None = None) -> Traits:
        if threading.active_count() > 2:
            raise RuntimeError("the last copy has left a thread running")
        chdir(self._setup.working_folder)
        self._randomness.seed(seed or "")
        self.watchdog.forget_output()
        self.watchdog.set_limit(self._setup.load_limit)
        try:
            return super().load(self._setup.scratch_folder)
        finally:
            self.watchdog.set_limit(self._setup.time_limit)

    def draws(self) -> object:
        return self._randomness.draws()

    def reply_to(self, request: tuple[Any, ...], allowance: float) -> object:
        self.watchdog.allowance = self.watchdog.spent + allowance
        self.watchdog.request = object()
        try:
            return self.do(*request)
        except (BotFailed, PigError) as error:
            return error
        except KeyboardInterrupt as error:  # No keyboard reaches this process.
            return failure_of(error)
        finally:
            self.watchdog.request = None


def serve() -> NoReturn:
    """Serve the standard input and output, with the standard error as the log.

    Each reply comes with the seconds that the bot was charged for it.
    """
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
        copy = _CopyInProcess(setup, rules, log)
        reserve = bytearray(2**20)
        while True:
            request, allowance = Decoder(requests, rules).load()
            before = copy.watchdog.spent
            reply = copy.reply_to(request, allowance)
            if isinstance(reply, BaseException):
                reserve.clear()  # The bot may have left no memory to report with.
            replies.write(dumps((reply, copy.watchdog.spent - before)))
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
    """Have a bot's own workers start as forks, since no other kind can find its file."""
    forks_anyway = sys.platform == "linux" and sys.version_info < (3, 14)
    if sys.platform != "win32" and not forks_anyway:
        import multiprocessing

        multiprocessing.set_start_method("fork")
        multiprocessing.set_start_method = lambda method, force=False: None
