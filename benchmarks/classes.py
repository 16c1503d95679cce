"""Finding a class's bots: time and memory, as the class or one student's work grows."""

import tempfile
import time
import tracemalloc
from pathlib import Path

from pigcore.arena import submissions

BOT = "def bot(state):\n    return 'hold' if state.turn_total >= 20 else 'roll'\n"
CLASSES = {
    "lone files and their data": ["student {n}.py", "odds-{tenth}.json"],
    "folders": ["student {n}/src/bot.py", "student {n}/report.txt"],
    "a Canvas download": ["student_{n}1_{n}100_bot.py", "student_{n}1_{n}101_a.txt"],
}


def measure(paths):
    """Return the CPU seconds, and the peak bytes, to find the bots of a class."""
    with tempfile.TemporaryDirectory() as folder:
        for path in paths:
            Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, path).write_text(BOT if "part" not in path else "N = 1")
        seconds = []
        for _ in range(5):
            start = time.process_time()
            found = submissions(folder)
            seconds.append(time.process_time() - start)
            assert not any(policy.label.problem for policy in found.values())
            del found
        tracemalloc.start()
        submissions(folder)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    return min(seconds), peak


def class_of(students, patterns):
    numbers = range(10_000, 10_000 + students)
    return [each.format(n=n, tenth=n // 10) for n in numbers for each in patterns]


def main():
    for title, patterns in CLASSES.items():
        few, few_bytes = measure(class_of(130, patterns))
        many, many_bytes = measure(class_of(1300, patterns))
        print(
            f"{title}: 1,300 students take {many / few:.1f} times as long as 130 "
            f"({many:.2f} s), in {many_bytes / 1300:,.0f} bytes each, "
            f"against {few_bytes / 130:,.0f}"
        )
    parts = [f"ada/part_{n}.py" for n in range(8999)]
    one, _ = measure(["ada/bot.py", "bo.py", *parts])
    many, _ = measure(class_of(9000, ["student {n}.py"]))
    print(
        f"one student with 9,000 files takes {one / many:.2f} times as long as "
        f"9,000 with one ({one:.2f} s)"
    )


if __name__ == "__main__":
    main()
