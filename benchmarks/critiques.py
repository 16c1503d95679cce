"""The exact analysis of a user's function. Run: python benchmarks/critiques.py"""

from measure import best_cold, compare, heading, report

SETUP = """
from pigcore import *; from pigcore.analysis import *
def own(state):
    enough = state.turn_total >= 20 and not state.is_final_round
    return Action.HOLD if enough or not state.needed else Action.ROLL
"""
DOUBLES = """
rules = Rules(dice=Dice.pair(doubles_force={}), ending="first-to-target")
solution = solve(rules)
"""
# Bots that never hold in some positions, by when they roll, with the goal for each.
STUBBORN = {
    "total < 20 and mine + total < 100": 1,
    "total < 20": 8,
    "True": 8,
    "theirs >= 80 or total < 20": 8,
    "mine < theirs or total < 20": 8,
}
ADAPTED = """
rules = Rules(ending="first-to-target"); solve(rules)
arguments = "turn_total", "score", "best_opponent_score"
bot = adapt(lambda total, mine, theirs: {}, *arguments, true_means="roll")
"""

if __name__ == "__main__":
    solved, against = f"{SETUP}solve(PIG)", "evaluate(HoldAt(18), solution, rules)"
    jobs = {
        "solve": (SETUP, "solve(PIG)"),
        "strength": (solved, "strength(own)"),
        "first critique": (solved, "critique(own)"),
        "critique": (f"{solved}; critique(HoldAt(25))", "critique(own)"),
        "forced": (SETUP + DOUBLES.format(True), against),
        "free": (SETUP + DOUBLES.format(False), against),
    }
    jobs |= {
        rolls: (SETUP + ADAPTED.format(rolls), "critique(bot, rules)")
        for rolls in STUBBORN
    }
    cost = best_cold(jobs, rounds=2)

    heading("Time once the rules are solved, in a new process")
    compare("strength over a cold solve(PIG)", cost["strength"], cost["solve"], most=1)
    compare(
        "the first critique over strength",
        cost["first critique"],
        cost["strength"],
        most=2,
    )
    compare(
        "a later critique over strength", cost["critique"], cost["strength"], most=2
    )
    compare("a later critique over solve", cost["critique"], cost["solve"], most=1.8)
    compare(
        "evaluate: forced doubles over free, first to 100",
        cost["forced"],
        cost["free"],
        most=3,
    )
    report("critique, MB of the whole process", cost["critique"].megabytes, "")

    heading(
        "A critique over a cold solve(PIG), first to 100, for a bot that rolls while"
    )
    for rolls, most in STUBBORN.items():
        compare(rolls, cost[rolls], cost["solve"], most=most)
    report("the last, MB of the whole process", cost[rolls].megabytes, "")
