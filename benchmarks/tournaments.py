"""What bots' own processes and stalls cost, and what a comparison saves.

It needs Linux. Run: python benchmarks/tournaments.py
"""

import runpy
import tempfile
from functools import partial
from pathlib import Path

from classroom import BROKEN, PLAIN, STUDENTS, cost_of, seconds_to_solve, some_of
from measure import best_times, heading, report

from pigcore import HoldAt, KeepPace, Policy, load_policy
from pigcore.arena import compare, tournament

PURE = """\
from pigcore import Action
def bot(state):
    if not state.needed or (state.turn_total >= 20 and not state.is_final_round):
        return Action.HOLD
    return Action.ROLL
"""
WITH_A_MEMORY = """\
from pigcore import Action
turns = 0
def bot(state):
    global turns
    limit = 19 + turns % 3
    if not state.needed or (state.turn_total >= limit and not state.is_final_round):
        turns += 1
        return Action.HOLD
    return Action.ROLL
"""


def from_files(what: str, source: str, games: int, goal: float) -> None:
    def play(policy: Policy) -> None:
        tournament({"a": policy, "b": policy}, games=games, seed=1)

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "bot.py")
        path.write_text(source)
        jobs = {
            "here": partial(play, runpy.run_path(str(path))["bot"]),
            "apart": partial(play, load_policy(str(path))),
        }
        here, apart = best_times(jobs, rounds=3).values()
    detail = f"{games / apart:,.0f} and {games / here:,.0f} games/s"
    report(
        f"{what} from files, speed over in-process", here / apart, detail, least=goal
    )


def whole_classes() -> None:
    solve = seconds_to_solve()
    plain = cost_of("arena", some_of(PLAIN, 130), "--games=500")
    detail = f"{plain.cpu_seconds:.1f} s"
    what = "arena of 130, CPU time over solve(PIG)"
    report(what, plain.cpu_seconds / solve, detail, most=60)
    report("its memory in all processes, in GB", plain.megabytes / 1000, "", most=3)
    large = cost_of("arena", some_of(PLAIN, 1000), "--games=500")
    detail = f"{large.cpu_seconds:.0f} s of CPU time"
    report(
        "the memory of 1,000 entrants, in GB", large.megabytes / 1000, detail, most=3
    )

    real = cost_of("arena", some_of(STUDENTS, 130) + BROKEN * 2, "--games=500")
    assert real.output.count("disqualified") == 10
    ratio, detail = real.cpu_seconds / plain.cpu_seconds, f"{real.cpu_seconds:.1f} s"
    report("a class of which a quarter never hold, over that", ratio, detail, most=3)


def same_dice(games: int = 40_000) -> None:
    def squared_width(interval: tuple[float, float]) -> float:
        return (interval[1] - interval[0]) ** 2

    def alone(policy: Policy) -> float:
        field: dict[str, Policy] = {"it": policy, **dict.fromkeys("xyz", KeepPace())}
        standings = tournament(field, games=games, table_size=4, seed=1)
        return squared_width(standings["it"].interval)

    # The games that an interval takes go with its squared width, and those of a
    # difference add up.
    found = compare(HoldAt(21), HoldAt(25), table_size=4, games=games, seed=1)
    ratio = squared_width(found.interval) / (alone(HoldAt(21)) + alone(HoldAt(25)))
    what = "games of compare over two tournaments', at a table of 4"
    report(what, ratio, f"{1 / ratio:.2f} times fewer", most=1 / 3)


if __name__ == "__main__":
    heading("Tournaments")
    from_files("pure bots", PURE, games=40_000, goal=0.25)
    from_files("bots with a memory", WITH_A_MEMORY, games=4000, goal=0.025)
    whole_classes()
    same_dice()
