"""The classes of bots that the benchmarks play and grade, and what a command costs."""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from measure import best_cold

BOT = "def bot(total, mine, theirs):\n    return {}\n"
STUDENTS = [
    BOT.format("total < 20 and mine + total < 100"),
    BOT.format("total < 20"),
    BOT.format("True"),
    BOT.format("theirs >= 80 or total < 20"),
]
PLAIN = [BOT.format(f"total < {n} and mine + total < 100") for n in (15, 20, 25, 30)]
BROKEN = [
    "def bot(:",
    BOT.format("1 / 0"),
    BOT.format("totl < 20"),
    "import missing",
    "exit()",
]
FLAGS = [
    "--arguments=turn_total,score,best_opponent_score",
    "--true-means=roll",
    "--ending=first-to-target",
    "--seed=1",
]


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    """The most that all its processes had together. Shared pages count in each."""
    output: str


def some_of(sources: Sequence[str], count: int) -> list[str]:
    return list(islice(cycle(sources), count))


def seconds_to_solve() -> float:
    setup = "from pigcore import PIG; from pigcore.analysis import solve"
    return best_cold({"solve": (setup, "solve(PIG)")}, rounds=3)["solve"].seconds


def cost_of(command: str, sources: Sequence[str], *flags: str) -> Cost:
    """Run a command of pigcore's on a folder of these bots. It needs Linux."""
    with (
        tempfile.TemporaryDirectory() as folder,
        tempfile.TemporaryFile("w+") as output,
    ):
        for number, source in enumerate(sources):
            Path(folder, f"student{number}.py").write_text(source)
        line = [sys.executable, "-m", "pigcore", command, folder, *FLAGS, *flags]
        start, cpu_before, peak = time.perf_counter(), _cpu_of_children(), 0
        with subprocess.Popen(
            line, stdout=output, stderr=subprocess.DEVNULL
        ) as process:
            while process.poll() is None:
                peak = max(peak, _bytes_of_tree(process.pid))
                time.sleep(0.2)
        assert process.returncode == 0
        seconds = time.perf_counter() - start
        output.seek(0)
        return Cost(seconds, _cpu_of_children() - cpu_before, peak / 1e6, output.read())


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _bytes_of_tree(process: int) -> int:
    size = 0
    with suppress(OSError):  # It may have just ended.
        pages = int(Path(f"/proc/{process}/statm").read_text().split()[1])
        size = pages * resource.getpagesize()
        for children in Path(f"/proc/{process}/task").glob("*/children"):
            size += sum(_bytes_of_tree(int(n)) for n in children.read_text().split())
    return size
