"""Timing and reporting, for all benchmarks."""

import os
import platform
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

_PROBE = """
import time
{setup}
start = time.perf_counter()
{work}
seconds = time.perf_counter() - start
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
print(seconds, int(peak.split()[1]) / 1024)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def best_times(
    jobs: Mapping[str, Callable[[], object]], rounds: int
) -> dict[str, float]:
    """Run the jobs in turn, again and again, so that a busy spell favours none."""
    best = dict.fromkeys(jobs, float("inf"))
    for _ in range(rounds):
        for name, job in jobs.items():
            start = time.perf_counter()
            job()
            best[name] = min(best[name], time.perf_counter() - start)
    return best


def best_cold(jobs: Mapping[str, tuple[str, str]], rounds: int) -> dict[str, Cost]:
    """Likewise for pairs of setup and work, each in a new process. It needs Linux."""
    env = {
        key: value
        for key, value in os.environ.items()
        if key != "PYTHONDONTWRITEBYTECODE"
    }
    costs: dict[str, list[Cost]] = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, (setup, work) in jobs.items():
            command = [sys.executable, "-c", _PROBE.format(setup=setup, work=work)]
            output = subprocess.check_output(command, text=True, env=env)
            costs[name].append(Cost(*map(float, output.splitlines()[-1].split())))
    return {name: min(runs) for name, runs in costs.items()}


def heading(title: str) -> None:
    print(f"\n{title} (Python {platform.python_version()}, {os.cpu_count()} cores)")


def report(
    what: str,
    ratio: float,
    detail: str,
    *,
    least: float = 0.0,
    most: float = float("inf"),
) -> None:
    goal = ""
    if least:
        goal = f"at least {least:g}"
    elif most < float("inf"):
        goal = f"at most {most:g}"
    verdict = goal and f"{goal}: {'met' if least <= ratio <= most else 'MISSED'}"
    print(f"{what:<56}{ratio:>9.3f}  {verdict:<22}{detail}", flush=True)


def compare(what: str, job: Cost, peer: Cost, **goal: float) -> None:
    """Report a job's time over its peer's."""
    detail = f"{job.seconds:.3f} s and {peer.seconds:.3f} s"
    report(what, job.seconds / peer.seconds, detail, **goal)
