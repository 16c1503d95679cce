"""What stalls cost, and what a comparison saves. Run: python benchmarks/tournaments.py"""

import tempfile
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from measure import best_times, heading, report

from pigcore import PIG, HoldAt, KeepPace, Policy
from pigcore.arena import compare, submissions, tournament

BOT = "def bot(total, mine, theirs):\n    return {}\n"
STUDENTS = [
    BOT.format("total < 20 and mine + total < 100"),
    BOT.format("total < 20"),
    BOT.format("True"),
    BOT.format("theirs >= 80 or total < 20"),
]
PLAIN = [
    BOT.format(f"total < {limit} and mine + total < 100") for limit in (15, 20, 25, 30)
]
BROKEN = [
    "def bot(:",
    BOT.format("1 / 0"),
    BOT.format("totl < 20"),
    "import missing",
    "exit()",
]


def play_class(sources: list[str]) -> None:
    """Do what `pigcore arena` does with a folder of 130 such bots and ten broken ones."""
    with tempfile.TemporaryDirectory() as folder:
        for number, source in enumerate([*islice(cycle(sources), 130), *BROKEN * 2]):
            Path(folder, f"{number}.py").write_text(source)
        arguments = "turn_total", "score", "best_opponent_score"
        field = submissions(folder, arguments=arguments, true_means="roll")
        rules = PIG.replace(ending="first-to-target")
        standings = tournament(
            field, rules, games=500, seed=1, on_error="disqualify", time_limit=5
        )
    assert sum(row.disqualified for row in standings.values()) == 10


def stalling_class() -> None:
    jobs = {"real": partial(play_class, STUDENTS), "plain": partial(play_class, PLAIN)}
    real, plain = best_times(jobs, rounds=1).values()
    detail = f"{real:.1f} s and {plain:.1f} s"
    report(
        "a class of which a quarter never hold, over a plain one",
        real / plain,
        detail,
        most=3,
    )


def same_dice(games: int = 40_000) -> None:
    def squared_width(interval: tuple[float, float]) -> float:
        return (interval[1] - interval[0]) ** 2

    def alone(policy: Policy) -> float:
        field: dict[str, Policy] = {"it": policy, **dict.fromkeys("xyz", KeepPace())}
        return squared_width(
            tournament(field, games=games, table_size=4, seed=1)["it"].interval
        )

    # The games that an interval takes go with its squared width, and those of a difference add up.
    found = compare(HoldAt(21), HoldAt(25), table_size=4, games=games, seed=1)
    ratio = squared_width(found.interval) / (alone(HoldAt(21)) + alone(HoldAt(25)))
    detail = f"{1 / ratio:.2f} times fewer"
    report(
        "games of compare over two tournaments', at a table of 4",
        ratio,
        detail,
        most=1 / 3,
    )


if __name__ == "__main__":
    heading("Tournaments")
    same_dice()
    stalling_class()
