"""How strong the levels are, and how soon they answer. Run: python benchmarks/levels.py"""

from measure import best_cold, heading, report

from pigcore import VARIANTS, HoldAt, Rules
from pigcore.analysis import LEVELS, strength

SETUP = "from pigcore import *; from pigcore.analysis import LEVELS, solve"

if __name__ == "__main__":
    heading("Time for the first answer, over a cold solve(PIG)")
    jobs = {
        name: (SETUP, f"LEVELS[{name!r}](State((30, 50), turn_total=12))")
        for name in LEVELS
    }
    cost = best_cold({"solve": (SETUP, "solve(PIG)"), **jobs}, rounds=3)
    for name in LEVELS:
        detail = f"{1000 * cost[name].seconds:.2f} ms"
        report(name, cost[name].seconds / cost["solve"].seconds, detail, most=1 / 50)

    heading("Exact share against HoldAt(10), over both seats")
    for name, level in LEVELS.items():
        share = strength(level, against=HoldAt(10))
        report(name, share, f"{share:.2%}")

    heading("Exact share against perfect play, over both seats")
    for variant, rules in {**VARIANTS, "five rounds": Rules(rounds=5)}.items():
        for name, level in LEVELS.items():
            share = strength(level, rules)
            report(f"{variant}, {name}", share, f"{share:.2%}")
