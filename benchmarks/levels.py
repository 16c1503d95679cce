"""The levels' strength, and how soon they answer. Run: python benchmarks/levels.py"""

from measure import best_cold, heading, report

from pigcore import VARIANTS, Bot, HoldAt, PigGame, Policy, RandomPolicy, Rules
from pigcore.analysis import LEVELS, strength

SETUP = "from pigcore import *; from pigcore.analysis import LEVELS, solve"
CHILDREN = [RandomPolicy(0.3), RandomPolicy(0.5), HoldAt(5), HoldAt(10), HoldAt(50)]


def share_among_three_of_gentle(child: Policy, games: int) -> float:
    bots = [Bot(name, LEVELS["gentle"]) for name in "ABC"]
    wins = 0.0
    for seed in range(games):
        game = PigGame([Bot("Child", child), *bots], seed=seed)
        game.play()
        wins += game.state.shares[0]
    return wins / games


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

    heading("A child's share against gentle: exact for one, from 1,000 games for three")
    for child in CHILDREN:
        share = strength(child, against=LEVELS["gentle"])
        report(f"{child}, against one", share, "", least=0.45, most=0.75)
        share = share_among_three_of_gentle(child, 1000)
        report(f"{child}, against three", share, "", least=0.25)

    heading("Exact share against HoldAt(10), over both seats")
    for name, level in LEVELS.items():
        share = strength(level, against=HoldAt(10))
        report(name, share, f"{share:.2%}")

    heading("Exact share against perfect play, over both seats")
    for variant, rules in {**VARIANTS, "five rounds": Rules(rounds=5)}.items():
        for name in ("easy", "medium", "hard"):
            share = strength(LEVELS[name], rules)
            report(f"{variant}, {name}", share, f"{share:.2%}")
