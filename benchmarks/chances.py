"""Expert's chances beside played games. Run: python benchmarks/chances.py [GAMES]"""

import random
import sys
from statistics import mean

from measure import best_cold, heading, report

from pigcore import State
from pigcore.analysis import Expert

POSITIONS = [
    State((0, 0, 0, 0)),
    State((45, 70, 20, 62), current=2, turn_total=11),
    State((90, 90, 90, 90)),
    State((50, 22, 71, 0, 64, 45), current=3),
    State((90, 75, 85, 40, 95, 80), current=4),
    State((80, 104, 60, 95, 90, 85), current=2),
]
SETUP = "from pigcore import *; from pigcore.analysis import *"


def played_shares(start: State, games: int) -> list[float]:
    """Seat Expert everywhere, and play the position out again and again."""
    rng, expert, shares = random.Random(1), Expert(), []
    for _ in range(games):
        state = start
        while not state.is_over:
            holds = expert(state) == "hold"
            state = state.hold() if holds else state.roll(state.rules.dice.draw(rng))
        shares.append(state.shares)
    return [mean(seat) for seat in zip(*shares, strict=True)]


if __name__ == "__main__":
    games = int(sys.argv[1]) if sys.argv[1:] else 4000
    heading(f"Points between win_chances and {games:,} games, at the worst seat")
    errors, noise = [], []
    for state in POSITIONS:
        played = played_shares(state, games)
        off = [
            100 * abs(a - b)
            for a, b in zip(Expert().win_chances(state), played, strict=True)
        ]
        report(str(state), max(off), "", most=3)
        errors += off
        # The mean size of a normal error is 0.8 of its standard deviation.
        noise += [80 * (share * (1 - share) / games) ** 0.5 for share in played]
    report(
        "the mean of all seats",
        mean(errors),
        f"chance alone gives {mean(noise):.2f}",
        most=1,
    )

    heading("Time for one answer, once solved, over a cold solve(PIG)")
    jobs = {
        str(players): (
            f"{SETUP}; solve(PIG)",
            f"Expert().win_chances(State([20] * {players}))",
        )
        for players in range(3, 7)
    }
    cost = best_cold({"solve": (SETUP, "solve(PIG)"), **jobs}, rounds=2)
    for players in jobs:
        ratio, detail = (
            cost[players].seconds / cost["solve"].seconds,
            f"{cost[players].seconds:.3f} s",
        )
        report(f"win_chances at a table of {players}", ratio, detail, most=0.1)
