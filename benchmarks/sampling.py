"""How true a sampled critique is, and how many games it saves.

Run: python benchmarks/sampling.py [N]

Each bot plays N samples of 400 games against perfect play. To spare time, the intervals
are then tried on 2,000 samples of each size that are drawn from all those games.
"""

import sys
import time
from random import Random

from measure import heading, report

from pigcore import PIG, Bot, HoldAt, KeepPace, PigGame, Policy, RandomPolicy
from pigcore._judging.sample import Sample
from pigcore.analysis import LEVELS, Expert, critique, solve
from pigcore.analysis._critique import play_one

BOTS: dict[str, Policy] = {
    "holds at 20, whatever else": lambda state: (
        "hold" if state.turn_total >= 20 else "roll"
    ),
    "HoldAt(20)": HoldAt(20),
    "KeepPace()": KeepPace(),
    'LEVELS["hard"]': LEVELS["hard"],
    "RandomPolicy(0.3)": RandomPolicy(0.3),
    "HoldAt(2)": HoldAt(2),
    "never holds": lambda state: "roll",
}
Games = list[tuple[float, float]]


def play(policy: Policy, samples: int, table_size: int) -> tuple[Games, list[str]]:
    """Return the skill and the share of every game, and each sample's first habit."""
    games: Games = []

    class Recorded(Sample):
        def add_result(self, skill: float, share: float) -> None:
            games.append((skill, share))
            super().add_result(skill, share)

    habits = []
    for _ in range(samples):
        sample = Recorded(PIG, table_size)
        seats = [sample.opponent] * table_size
        for seed in range(len(games), len(games) + 400):
            seat = seed % table_size
            sample.add(seat, *play_one(policy, seat, seats, PIG, seed))
        habits.append(sample.critique().habits[0].kind)
    return games, habits


def coverage(games: Games, size: int, share: float, table_size: int = 2) -> float:
    covered, rng = 0, Random(1)
    for _ in range(2000):
        sample = Sample(PIG, table_size)
        for game in rng.choices(games, k=size):
            sample.add_result(*game)
        low, high = sample.critique().interval
        covered += low <= share <= high
    return covered / 2000


def games_for_a_point(games: Games) -> float:
    """Return the mean number of games that takes the margin to one percentage point."""
    total, rng = 0, Random(1)
    for _ in range(100):
        sample = Sample(PIG)
        while sample.margin > 0.01:
            for game in rng.choices(games, k=1 + sample.games // 100):
                sample.add_result(*game)
        total += sample.games
    return total / 100


def report_saving(share: float, margin: float, games: float, least: float) -> None:
    by_wins = 1.96**2 * share * (1 - share) / margin**2
    detail = f"{by_wins:,.0f} and {games:,.0f} games"
    report("counting wins, over the critique", by_wins / games, detail, least=least)


def at_a_table_of_two(name: str, samples: int) -> None:
    exact = critique(BOTS[name])
    share = exact.strength
    games, habits = play(BOTS[name], samples, 2)
    heading(f"{name}: {share:.2%}, {len(games):,} games")
    for size in (2, 40, 400):
        covered = coverage(games, size, share)
        report(f"the interval from {size} games covers it", covered, "", least=0.9)
    costs = " and ".join(f"{100 * habit.cost:.2f}" for habit in exact.habits[:2])
    agreed = habits.count(exact.habits[0].kind) / samples
    report("400 games give the same first habit", agreed, f"the first two: {costs}")
    if share:
        goal = 30 if share > 0.4775 else 0
        report_saving(share, 0.01, games_for_a_point(games), goal)


def at_a_table_of_four(name: str, solving: float) -> None:
    start = time.process_time()
    result = critique(BOTS[name], table_size=4, seed=1)
    seconds = time.process_time() - start
    heading(f"{name} at a table of four: {result.strength:.2%}")
    low, high = result.interval
    report_saving(result.strength, (high - low) / 2, result.games, least=20)
    report("its time, over solve(PIG)", seconds / solving, f"{seconds:.1f} s", most=20)


def against_plain_games(samples: int) -> None:
    bots = [Bot("Ada", HoldAt(20)), *(Bot(name, Expert()) for name in "BCD")]
    plain_games, wins = 2000 * samples, 0.0
    for seed in range(plain_games):
        game = PigGame(bots, seed=seed)
        game.play()
        wins += game.state.shares[0]
    share, (games, _) = wins / plain_games, play(HoldAt(20), samples, 4)
    heading(f"HoldAt(20) at a table of four: {share:.2%} of {plain_games:,} games")
    for size in (40, 200):
        covered = coverage(games, size, share, 4)
        report(f"the interval from {size} games covers it", covered, "", least=0.9)


if __name__ == "__main__":
    samples = int(sys.argv[1]) if sys.argv[1:] else 15
    solving = -time.process_time()
    solve(PIG)
    solving += time.process_time()
    for name in BOTS:
        at_a_table_of_two(name, samples)
    for name in [*BOTS][:3]:
        at_a_table_of_four(name, solving)
    against_plain_games(samples)
