"""How fast games are played, beside the peers in baselines.py.

Run: python benchmarks/playing.py
"""

import multiprocessing
import random
from concurrent.futures import ProcessPoolExecutor
from typing import Literal

import baselines
from measure import best_cold, best_times, heading, report

from pigcore import PIG, Action, Bot, HoldAt, PigGame, Policy, Rules, State, TwiceInARow
from pigcore.arena import tournament
from pigcore.batch import Batch

GAMES = 2000
TWO_SIXES = Rules(house_rules=[TwiceInARow(6)])
BOTS = [Bot("Ada", HoldAt(20)), Bot("Bo", HoldAt(20))]


def own_function(state: State) -> Action:
    if not state.needed or (state.turn_total >= 20 and not state.is_final_round):
        return Action.HOLD
    return Action.ROLL


def own_function_in_words(state: State) -> Literal["roll", "hold"]:
    if not state.needed or (state.turn_total >= 20 and not state.is_final_round):
        return "hold"
    return "roll"


def play(rules: Rules = PIG, *, listening: bool = False) -> None:
    rng = random.Random(1)
    for _ in range(GAMES):
        game = PigGame(BOTS, rules, rng=rng)
        if listening:
            game.subscribe(lambda event: None)
        game.play()


def only_seed(games: int) -> None:
    rng = random.Random()
    for seed in range(games):
        super(random.Random, rng).seed(seed)
        rng.random()


def self_play(
    policy: Policy, games: int, executor: ProcessPoolExecutor | None = None
) -> None:
    tournament({"a": policy, "b": policy}, games=games, seed=1, executor=executor)


def python_loops() -> None:
    heading("Speed, as a multiple of the bare Python loop's")
    jobs = {
        "bare loop": (10_000, lambda: baselines.bare_loop(10_000)),
        "only seeding a Random for each game": (10_000, lambda: only_seed(10_000)),
        "OpenSpiel from Python": (GAMES, lambda: baselines.open_spiel_loop(GAMES)),
        "PigGame.play()": (GAMES, play),
        "PigGame.play(), with a listener": (GAMES, lambda: play(listening=True)),
        "PigGame.play(), under two sixes": (GAMES, lambda: play(TWO_SIXES)),
        "tournament, own function": (10_000, lambda: self_play(own_function, 10_000)),
        "tournament, own function that answers in words": (
            10_000,
            lambda: self_play(own_function_in_words, 10_000),
        ),
        "tournament, built-in policies": (
            10_000,
            lambda: self_play(HoldAt(20), 10_000),
        ),
    }
    times = best_times({name: job for name, (_, job) in jobs.items()}, rounds=15)
    rates = {name: games / times[name] for name, (games, _) in jobs.items()}
    for name, rate in rates.items():
        goal = 0.4 if name.startswith("tournament, own function") else 0
        report(name, rate / rates["bare loop"], f"{rate:,.0f} games/s", least=goal)


def arrays() -> None:
    heading("Speed, as a multiple of hand-written NumPy's")
    games = 1_000_000
    jobs = {
        "hand-written NumPy": lambda: baselines.numpy_loop(games),
        "Batch.play": lambda: Batch(games, seed=1).play(HoldAt(20), HoldAt(20)),
    }
    times = best_times(jobs, rounds=7)
    for name, seconds in times.items():
        ratio, goal = times["hand-written NumPy"] / seconds, name == "Batch.play"
        report(name, ratio, f"{games / seconds:,.0f} games/s", least=goal)


def scaling() -> None:
    heading("Scaling")
    games, spawn = 100_000, multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawn) as one, ProcessPoolExecutor(2, spawn) as two:
        jobs = {
            "one": lambda: self_play(own_function, games, one),
            "two": lambda: self_play(own_function, games, two),
        }
        times = best_times(jobs, rounds=5)
    detail = f"{games / times['two']:,.0f} games/s"
    report(
        "two worker processes, speed over one",
        times["one"] / times["two"],
        detail,
        least=1.7,
    )

    setup = "from pigcore import HoldAt; from pigcore.arena import tournament"
    work = "tournament(dict(a=HoldAt(), b=HoldAt()), games={}, seed=1)"
    few, many = best_cold(
        {n: (setup, work.format(n)) for n in ("50_000", "500_000")}, 3
    ).values()
    report(
        "ten times the games, time", many.seconds / few.seconds, f"{many.seconds:.1f} s"
    )
    detail = f"{many.megabytes:.0f} MB"
    report(
        "ten times the games, memory", many.megabytes / few.megabytes, detail, most=1.1
    )

    peer, ours = best_cold(
        {n: ("", f"import {n}") for n in ("attrs", "pigcore")}, 60
    ).values()
    detail = f"{ours.seconds * 1000:.0f} ms"
    report(
        "import pigcore, time over import attrs",
        ours.seconds / peer.seconds,
        detail,
        most=1.7,
    )


if __name__ == "__main__":
    python_loops()
    arrays()
    scaling()
