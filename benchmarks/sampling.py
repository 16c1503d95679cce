"""How true a sampled critique is, and the games it saves. Run: python benchmarks/sampling.py [N]

Each bot plays N samples of 400 games. To spare time, the intervals are then tried on 2,000 samples
of each size that are drawn from all those games.
"""

import sys
from math import sqrt
from random import Random

from measure import heading, report

from pigcore import PIG, HoldAt, KeepPace, Policy, RandomPolicy
from pigcore.analysis import LEVELS, critique
from pigcore.analysis._critique import Sample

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


def play(policy: Policy, samples: int) -> tuple[Games, list[str]]:
    """Return the skill and the share of every game, and each sample's first habit."""
    games: Games = []

    class Recorded(Sample):
        def add(self, skill: float, share: float) -> None:
            games.append((skill, share))
            super().add(skill, share)

    habits = []
    for seed in range(samples):
        sample = Recorded(PIG, seed)
        for _ in range(400):
            sample.play(policy)
        habits.append(sample.critique().habits[0].kind)
    return games, habits


def coverage(games: Games, size: int, exact: float, rng: Random) -> float:
    covered = 0
    for _ in range(2000):
        sample = Sample(PIG, 0)
        for game in rng.choices(games, k=size):
            sample.add(*game)
        low, high = sample.critique().interval
        covered += low <= exact <= high
    return covered / 2000


def games_for_a_point(games: Games, rng: Random) -> float:
    """Return the mean number of games after which the interval goes one point either way."""
    total = 0
    for _ in range(100):
        sample = Sample(PIG, 0)
        while sample.margin > 0.01:
            sample.add(*rng.choice(games))
        total += sample.games
    return total / 100


if __name__ == "__main__":
    rng, samples = Random(1), int(sys.argv[1]) if sys.argv[1:] else 50
    for name, policy in BOTS.items():
        exact = critique(policy)
        share, first = exact.strength, exact.habits[0]
        games, habits = play(policy, samples)
        heading(f"{name}: {share:.2%}, {len(games):,} games")
        for size in (2, 40, 400):
            covered = coverage(games, size, share, rng)
            report(f"the interval from {size} games covers it", covered, "", least=0.9)
        costs = " and ".join(f"{100 * habit.cost:.2f}" for habit in exact.habits[:2])
        agreed = habits.count(first.kind) / samples
        report(
            "400 games give the same first habit", agreed, f"the first two cost {costs}"
        )
        if share:
            by_wins = (1.96 * sqrt(share * (1 - share)) / 0.01) ** 2
            needed, goal = games_for_a_point(games, rng), 30 if share > 0.4775 else 0
            detail = f"{by_wins:,.0f} and {needed:,.0f} games"
            report(
                "one point: by wins over by mistakes",
                by_wins / needed,
                detail,
                least=goal,
            )
