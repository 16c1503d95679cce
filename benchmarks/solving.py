"""The solver, cold.

Run: python benchmarks/solving.py                (beside its own time for `PIG`)
     python benchmarks/solving.py open-spiel     (beside OpenSpiel; it needs cvxpy)
"""

import sys

from measure import best_cold, compare, heading, report

from pigcore import VARIANTS

OURS = "from pigcore import *; from pigcore.analysis import evaluate, solitaire, solve"
THEIRS = """
import pyspiel
from open_spiel.python.algorithms.value_iteration import value_iteration
"""
ITERATE = (
    "value_iteration(pyspiel.load_game('pig', dict(winscore={})), "
    "depth_limit=-1, threshold=1e-9, cyclic_game=True)"
)
HOUSE_RULES = {
    "TwiceInARow(6)": "",
    "TwiceInARow(6, effect='bust')": "",
    "Consolation(1)": "",
    "MinimumHold(25)": "",
    "MinimumHold(30, opening_only=True)": "",
    "ExactTarget()": "ending='first-to-target'",
}


def beside_open_spiel() -> None:
    jobs = {
        "their 20": (THEIRS, ITERATE.format(20)),
        "their 30": (THEIRS, ITERATE.format(30)),
        "our 30": (OURS, "solve(Rules(target=30, ending='first-to-target'))"),
        "pig": (OURS, "solve(PIG)"),
    }
    cost = best_cold(jobs, rounds=2)
    heading("Time to solve, in a new process")
    compare(
        "first to 30: OpenSpiel over pigcore",
        cost["their 30"],
        cost["our 30"],
        least=500,
    )
    compare(
        "solve(PIG) over OpenSpiel's first to 20", cost["pig"], cost["their 20"], most=1
    )


def beside_pig() -> None:
    others = [name for name in VARIANTS if name != "pig"]
    jobs = {
        "idle": (OURS, "pass"),
        "pig": (OURS, "solve(PIG)"),
        "200": (OURS, "solve(Rules(target=200))"),
        "5 rounds": (OURS, "solve(Rules(rounds=5))"),
        "50 rounds": (OURS, "solve(Rules(rounds=50))"),
        "solitaire": (OURS, "solitaire(PIG)"),
        "evaluate": (OURS, "evaluate(HoldAt(20), KeepPace())"),
        "to_dict": (f"{OURS}; solution = solve(PIG)", "solution.to_dict()"),
        **{name: (OURS, f"solve(VARIANTS[{name!r}])") for name in others},
    }
    for rule, more in HOUSE_RULES.items():
        jobs[rule] = OURS, f"solve(Rules(house_rules=[{rule}], {more}))"
    cost = best_cold(jobs, rounds=2)
    pig = cost["pig"]
    heading("Time over that of solve(PIG), in a new process")
    for name in others:
        compare(name, cost[name], pig, most=10)
    for rule in HOUSE_RULES:
        compare(rule, cost[rule], pig, most=20 if rule == "TwiceInARow(6)" else 6)
    compare("evaluate(HoldAt(20), KeepPace())", cost["evaluate"], pig, most=3)
    compare("solution.to_dict()", cost["to_dict"], pig, most=1)
    compare("target 200", cost["200"], pig, most=8)
    compare("5 rounds", cost["5 rounds"], pig, most=1)
    compare("50 rounds, over 5 rounds", cost["50 rounds"], cost["5 rounds"], most=40)
    compare("solitaire(PIG)", cost["solitaire"], pig, most=0.1)
    heading("Peak memory")
    report("solve(PIG), MB of the whole process", pig.megabytes, "", most=150)
    report(
        "TwiceInARow(6), MB of the whole process",
        cost["TwiceInARow(6)"].megabytes,
        "",
        most=200,
    )
    small, large = (
        cost[job].megabytes - cost["idle"].megabytes for job in ("pig", "200")
    )
    detail = f"{large:.1f} MB and {small:.1f} MB"
    report(
        "target 200 over target 100, less an idle process",
        large / small,
        detail,
        most=5,
    )


if __name__ == "__main__":
    match sys.argv[1:]:
        case []:
            beside_pig()
        case ["open-spiel"]:
            beside_open_spiel()
        case _:
            sys.exit(__doc__)
