"""Grading a class, and what a time limit costs. It needs Linux, and takes about ten minutes.

`python benchmarks/grading.py 13` grades a smaller class than that of 130.
"""

import subprocess
import sys
import tempfile
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from measure import best_cold, best_times, heading, report
from tournaments import BROKEN, STUDENTS

from pigcore import load_policy
from pigcore.arena import tournament

ADA = Path(__file__).parent.parent / "examples/class/ada.py"
THINKS_FOR_15_MS = """\
import time
def bot(total, mine, theirs):
    start = time.process_time()
    while time.process_time() < start + 0.015: pass
    return total < 20 and mine + total < 100
"""
GRADE_A_CLASS = """\
import resource, sys, time
from concurrent.futures import ThreadPoolExecutor
from pigcore import PIG
from pigcore.arena import grade, submissions
folder, jobs, broken = sys.argv[1], *map(int, sys.argv[2:])
field = submissions(
    folder, arguments=["turn_total", "score", "best_opponent_score"], true_means="roll"
)
start, rules = time.perf_counter(), PIG.replace(ending="first-to-target")
grades = grade(field, rules, time_limit=5, seed=1, executor=ThreadPoolExecutor(jobs))
assert sum(row.error is not None for row in grades.values()) == broken
own, children = map(resource.getrusage, [resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN])
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM")).split()[1]
cpu = sum(own[:2] + children[:2])
print(time.perf_counter() - start, cpu, (int(peak) + children.ru_maxrss) / 1024)
"""


def cost_of_class(size: int, jobs: int) -> list[float]:
    """Return the seconds, the CPU seconds and the megabytes, with those of the child processes."""
    broken = [*islice(cycle(BROKEN), size // 13)]
    sources = [THINKS_FOR_15_MS] * (size // 65) + broken
    sources += islice(cycle(STUDENTS), size - len(sources))
    with tempfile.TemporaryDirectory() as folder:
        for number, source in enumerate(sources):
            Path(folder, f"{number}.py").write_text(source)
        command = [
            sys.executable,
            "-c",
            GRADE_A_CLASS,
            folder,
            str(jobs),
            str(len(broken)),
        ]
        return [*map(float, subprocess.check_output(command).split())]


def from_the_shell() -> float:
    """Report on the README's command, and return the seconds of `solve(PIG)`."""
    command = [sys.executable, "-m", "pigcore", "grade", str(ADA)]
    jobs = {
        "solve": (
            "from pigcore import PIG; from pigcore.analysis import solve",
            "solve(PIG)",
        ),
        "grade": ("import subprocess", f"subprocess.check_output({command})"),
    }
    solve, grade = (cost.seconds for cost in best_cold(jobs, rounds=3).values())
    detail = f"{grade:.2f} s and {solve:.2f} s"
    report("pigcore grade of one bot, over solve(PIG)", grade / solve, detail, most=3)
    return solve


def a_class(size: int, solve: float) -> None:
    seconds, cpu, memory = cost_of_class(size, jobs=1)
    what = f"CPU time to grade {size} bots, over solve(PIG)"
    report(what, cpu / solve, f"{cpu:.0f} s", most=400 * size / 130)
    detail = f"{memory:.0f} MB, with the largest child process"
    report(
        "their memory, over that of four",
        memory / cost_of_class(4, 1)[2],
        detail,
        most=1.2,
    )
    shared = cost_of_class(size, jobs=2)[0]
    detail = f"{shared:.0f} s and {seconds:.0f} s"
    report("speed of two jobs, over that of one", seconds / shared, detail, least=1.7)


def time_limit() -> None:
    field = {name: load_policy(str(ADA)) for name in "ab"}
    play = partial(tournament, field, games=40_000, seed=1)
    times = best_times({"without": play, "with": partial(play, time_limit=5)}, rounds=2)
    detail = f"{40_000 / times['with']:,.0f} games a second"
    ratio = times["without"] / times["with"]
    report("speed of a tournament with a time limit", ratio, detail, least=0.5)


if __name__ == "__main__":
    heading("Grading")
    time_limit()
    a_class(int(sys.argv[1]) if sys.argv[1:] else 130, from_the_shell())
