"""Expert where it estimates. Run: python benchmarks/strength.py [GAMES]"""

import sys
from concurrent.futures import ProcessPoolExecutor

from measure import heading, report

from pigcore import PIG, Ending, ExactTarget, HoldAt, KeepPace, TwiceInARow
from pigcore.analysis import Expert, strength
from pigcore.arena import tournament

if __name__ == "__main__":
    games = int(sys.argv[1]) if sys.argv[1:] else 240_000
    heading(f"Points of share above 1/n, over {games:,} games each")
    with ProcessPoolExecutor() as pool:
        for rival in (KeepPace(), HoldAt(25)):
            for size in range(3, 7):
                entrants = {"expert": Expert()} | {
                    f"rival {n}": rival for n in range(1, size)
                }
                result = tournament(
                    entrants, games=games, table_size=size, seed=1, executor=pool
                )
                share, (low, high) = result["expert"].share, result["expert"].interval
                edge, low, high = (
                    100 * (value - 1 / size) for value in (share, low, high)
                )
                detail = f"{low:.2f} to {high:.2f}; share {share:.4f}"
                report(f"table of {size}, all {rival}", edge, detail, least=0.8)

    heading("Exact share against perfect play at target 150, over both seats")
    for ending in Ending:
        rules = PIG.replace(target=150, ending=ending)
        for policy in (Expert(), KeepPace()):
            report(f"{policy}, {ending}", strength(policy, rules), "")

    heading("Exact share against perfect play under house rules, over both seats")
    for rule, ending in (
        (TwiceInARow(6), "finish-round"),
        (ExactTarget(), "first-to-target"),
    ):
        rules = PIG.replace(house_rules=[rule], ending=ending)
        report(f"{rule}, {ending}", strength(Expert(), rules), "")
