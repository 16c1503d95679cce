"""The solver, cold, beside OpenSpiel's value iteration.

Run: pip install cvxpy && python benchmarks/solving.py
"""

from measure import best_cold, heading, report

from pigcore import VARIANTS

OURS = "from pigcore import *; from pigcore.analysis import evaluate, solve"
THEIRS = "import pyspiel; from open_spiel.python.algorithms.value_iteration import value_iteration"
ITERATE = (
    "value_iteration(pyspiel.load_game('pig', dict(winscore={})), "
    "depth_limit=-1, threshold=1e-9, cyclic_game=True)"
)

if __name__ == "__main__":
    others = [name for name in VARIANTS if name != "pig"]
    jobs = {
        "their 20": (THEIRS, ITERATE.format(20)),
        "their 30": (THEIRS, ITERATE.format(30)),
        "our 30": (OURS, "solve(Rules(target=30, ending='first-to-target'))"),
        "idle": (OURS, "pass"),
        "pig": (OURS, "solve(PIG)"),
        "200": (OURS, "solve(Rules(target=200))"),
        "evaluate": (OURS, "evaluate(HoldAt(20), KeepPace())"),
        **{name: (OURS, f"solve(VARIANTS[{name!r}])") for name in others},
    }
    cost = best_cold(jobs, rounds=5)

    def compare(what: str, job: str, peer: str, **goal: float) -> None:
        detail = f"{cost[job].seconds:.3f} s and {cost[peer].seconds:.3f} s"
        report(what, cost[job].seconds / cost[peer].seconds, detail, **goal)

    heading("Time to solve, in a new process")
    compare("first to 30: OpenSpiel over pigcore", "their 30", "our 30", least=500)
    compare("solve(PIG) over OpenSpiel's first to 20", "pig", "their 20", most=1)
    for name in others:
        compare(f"{name} over solve(PIG)", name, "pig", most=10)
    compare("evaluate(HoldAt(20), KeepPace()) over solve(PIG)", "evaluate", "pig", most=3)
    compare("target 200 over target 100", "200", "pig", most=8)
    heading("Peak memory")
    report("solve(PIG), MB of the whole process", cost["pig"].megabytes, "", most=150)
    small, large = (cost[job].megabytes - cost["idle"].megabytes for job in ("pig", "200"))
    detail = f"{large:.1f} MB and {small:.1f} MB"
    report("target 200 over target 100, less an idle process", large / small, detail, most=5)
