"""The checkout beside an earlier commit, in one run.

Run: python benchmarks/compare.py COMMIT
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from measure import best_cold, heading, report

ROOT = Path(__file__).parent.parent

GAMES = """
import random
from pigcore import *
def play(players, *listeners):
    rng = random.Random(1)
    for _ in range(1000):
        game = PigGame(players, rng=rng)
        for listener in listeners:
            game.subscribe(listener)
        game.play()
        while not game.is_over:
            game.hold() if game.state.turn_total >= 20 else game.roll()
bots = [Bot("Ada", HoldAt(20)), Bot("Bo", HoldAt(20))]
"""
ANALYSIS = "from pigcore import *; from pigcore.analysis import *"
POSITIONS = f"""{ANALYSIS}
rules = PIG.replace(ending="first-to-target")
solution, scores = solve(rules), range(100)
states = [
    State((a, b), turn_total=n, rules=rules)
    for a in scores for b in scores for n in range(100 - a)
]
"""
ARENA = """
from pigcore import *; from pigcore.analysis import Expert
from pigcore.arena import tournament
def own(state):
    enough = state.turn_total >= 20 and not state.is_final_round
    return "hold" if enough or not state.needed else "roll"
"""
JOBS = {  # The setup, the work, and the rounds.
    "play(), with a listener": (GAMES, "play(bots, id)", 9),
    "roll() and hold(), with a listener": (GAMES, "play(['Ada', 'Bo'], id)", 9),
    "play(), with no listener": (GAMES, "play(bots)", 9),
    "solve(PIG)": (ANALYSIS, "solve(PIG)", 5),
    "solve(TWO_DICE_PIG)": (ANALYSIS, "solve(TWO_DICE_PIG)", 2),
    "win_chances, all positions of first-to-100": (
        POSITIONS,
        "for state in states: solution.win_chances(state)",
        1,
    ),
    "tournament, HoldAt": (
        ARENA,
        "tournament(dict(a=HoldAt(), b=HoldAt()), games=20_000)",
        9,
    ),
    "tournament, own function": (
        ARENA,
        "tournament(dict(a=own, b=own), games=10_000)",
        9,
    ),
    "tournament, Expert at a table of three": (
        f"{ARENA}Expert()(State((0, 0, 0), turn_total=2))",
        "tournament(dict(a=Expert(), b=HoldAt(), c=HoldAt()), "
        "games=1500, table_size=3, seed=1)",
        3,
    ),
    "Batch.play, HoldAt": (
        "from pigcore import HoldAt; from pigcore.batch import Batch",
        "Batch(500_000, seed=1).play(HoldAt(), HoldAt())",
        7,
    ),
    "import pigcore": ("", "import pigcore", 40),
}

if __name__ == "__main__":
    commit, *only = sys.argv[1:]
    heading(f"Speed, as a multiple of {commit}'s")
    with tempfile.TemporaryDirectory() as earlier:
        archive = subprocess.check_output(["git", "archive", commit, "src"], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", earlier], input=archive, check=True)
        for name, (setup, work, rounds) in JOBS.items():
            if not only or any(word in name for word in only):
                jobs = {
                    str(tree): (
                        f"import sys; sys.path.insert(0, r'{tree}/src')\n{setup}",
                        work,
                    )
                    for tree in (earlier, ROOT)
                }
                then, now = (cost.seconds for cost in best_cold(jobs, rounds).values())
                report(name, then / now, f"{then:.3f} s, then {now:.3f} s")
