"""Grading a class. It needs Linux, and takes a few minutes.

`python benchmarks/grading.py 13` grades a smaller class than that of 130.
"""

import sys
from pathlib import Path

from classroom import BROKEN, STUDENTS, Cost, cost_of, seconds_to_solve, some_of
from measure import best_cold, heading, report

ADA = Path(__file__).parent.parent / "examples/class/ada.py"
THINKS_FOR_15_MS = """\
import time
def bot(total, mine, theirs):
    start = time.process_time()
    while time.process_time() < start + 0.015: pass
    return total < 20 and mine + total < 100
"""


def cost_of_class(size: int, jobs: int) -> Cost:
    broken = some_of(BROKEN, size // 13)
    sources = [THINKS_FOR_15_MS] * (size // 65) + broken
    sources += some_of(STUDENTS, size - len(sources))
    cost = cost_of("grade", sources, f"--jobs={jobs}")
    assert cost.output.count("  broken") == len(broken)
    return cost


def from_the_shell(solve: float) -> None:
    command = [sys.executable, "-m", "pigcore", "grade", str(ADA)]
    job = "import subprocess", f"subprocess.check_output({command})"
    seconds = best_cold({"grade": job}, rounds=3)["grade"].seconds
    detail = f"{seconds:.2f} s and {solve:.2f} s"
    report(
        "pigcore grade of one bot, over solve(PIG)", seconds / solve, detail, most=3.1
    )


def a_class(size: int, solve: float) -> None:
    alone = cost_of_class(size, jobs=1)
    what = f"CPU time to grade {size} bots, over solve(PIG)"
    detail = f"{alone.cpu_seconds:.0f} s"
    report(what, alone.cpu_seconds / solve, detail, most=300 * size / 130)
    ratio = alone.megabytes / cost_of_class(4, jobs=1).megabytes
    detail = f"{alone.megabytes:.0f} MB in all processes"
    report("their memory, over that of four", ratio, detail, most=1.2)
    shared = cost_of_class(size, jobs=2)
    detail = f"{shared.seconds:.0f} s and {alone.seconds:.0f} s"
    ratio = alone.seconds / shared.seconds
    report("speed of two jobs, over that of one", ratio, detail, least=1.7)


if __name__ == "__main__":
    heading("Grading")
    solve = seconds_to_solve()
    from_the_shell(solve)
    a_class(int(sys.argv[1]) if sys.argv[1:] else 130, solve)
