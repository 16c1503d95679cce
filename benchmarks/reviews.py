"""How quick and how good the judge is. Run: python benchmarks/reviews.py [PART]

speed    review and advise, beside a cold solve. This is the default.
two      the estimates for two players, beside perfect play.
three    reviews of three players, beside an exact solution to 40.
four     reviews of four players, beside the stored rollouts.
rollouts plays those rollouts again, in about ten minutes, and stores them.
"""

import json
import random
import sys
from pathlib import Path
from statistics import mean, stdev

from measure import best_cold, heading, report

from pigcore import HOUSE_RULES, PIG, Rules, State
from pigcore._judging.judge import Judge
from pigcore._rules.state import after_turn
from pigcore.analysis import Expert, review, turn_distribution

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "analysis"))
import judging

ROLLOUTS = 120  # For each action. With the luck taken out, that gives about 0.2 points.


def speed() -> None:
    heading("Time once the rules are solved, over a cold solve(PIG)")
    imports = "from pigcore import *; from pigcore.analysis import *"
    solved = f"{imports}; Expert()(State((0, 0, 0), turn_total=2))"
    game = (
        "game = PigGame([Bot(str(n), HoldAt(n)) for n in (10, 15, 20, 25)], {}, seed=1)"
    )
    plain = f"{solved}; {game.format('PIG')}; game.play()"
    house = (
        f"{solved}; {game.format('Rules(house_rules=[TwiceInARow(6)])')}; game.play()"
    )
    advice = "advise(State([20] * 6, turn_total=8))"
    jobs = {
        "review of a game of four": (plain, "review(game.record)", 1),
        "the same under two sixes": (house, "review(game.record)", float("inf")),
        "advise at a table of six": (solved, f"Expert().{advice}", 0.1),
        "the same, instant and cold": (imports, f"Expert(instant=True).{advice}", 0.1),
    }
    work = {name: job[:2] for name, job in jobs.items()}
    cost = best_cold({"solve": (imports, "solve(PIG)"), **work}, rounds=2)
    for name, (_, _, most) in jobs.items():
        seconds = cost[name].seconds
        report(name, seconds / cost["solve"].seconds, f"{seconds:.3f} s", most=most)


def show(what: str, pairs: list[judging.Pair], **goal: float) -> None:
    errors = judging.errors_in(pairs)
    detail = (
        f"mean {100 * errors.mean:.2f}; {errors.false_alarms:.1%} of right choices "
        f"blamed; sum {errors.sum_ratio:.2f}; {len(pairs):,} choices"
    )
    report(what, 100 * errors.worst, detail, **goal)


def two() -> None:
    heading("The worst error in a cost with instant=True, in percentage points")
    cases = {"Pig": PIG, "five rounds": Rules(rounds=5)}
    for word, rule in HOUSE_RULES.items():
        ending = "first-to-target" if word == "exact-target" else "finish-round"
        cases[f"{word}, to 50"] = Rules(target=50, ending=ending, house_rules=[rule])
    for name, rules in cases.items():
        pairs = []
        for record in judging.games(rules, players=2, count=20):
            exact, estimated = review(record), review(record, instant=True)
            for truth, move in zip(exact.moves, estimated.moves, strict=True):
                if move.state.can_hold:
                    pairs.append((truth.cost, move))
        show(name, pairs)


def three() -> None:
    heading("The worst error in a cost, in percentage points")
    exact = judging.ThreePlayers(40)
    show("three players", judging.beside_exact_play(exact, 100), most=1.5)
    show("the same, instant", judging.beside_exact_play(exact, 100, instant=True))


def four() -> None:
    heading("The worst error in a cost, in percentage points, with the rollouts' own")
    show("four players", judging.beside_rollouts(), most=1.5)
    show("the same, instant", judging.beside_rollouts(instant=True))


def rollout(state: State, seat: int, rng: random.Random) -> float:
    """Play Experts to the end, and return a seat's share less its luck.

    A turn's luck is how much better it ended than it does on average. That is 0 on
    average however roughly "better" is measured, so the judge cannot bias the result.
    """
    judge, luck = Judge(PIG), 0.0
    while not state.is_over:
        changes = turn_distribution(Expert(), state)
        ends = [after_turn(state, state.score + change) for change in changes]
        worth = {end: judge.rough_chances(end)[seat] for end in ends}
        chances = list(changes.values())
        (state,) = rng.choices(ends, chances)
        luck += worth[state]
        luck -= sum(p * worth[end] for end, p in zip(ends, chances, strict=True))
    return state.shares[seat] - luck


def rollouts() -> None:
    """Play out both actions, wherever a player's choice was not Expert's."""
    rows, rng, throws = [], random.Random(1), PIG.dice.throws
    for record in judging.games(PIG, players=4, count=judging.GAMES_OF_FOUR):
        for move in review(record).moves:
            if move.action is move.best:
                continue
            state, gains = move.state, []
            for _ in range(ROLLOUTS // len(throws)):
                rolled = [rollout(state.roll(each), move.seat, rng) for each in throws]
                held = [rollout(state.hold(), move.seat, rng) for _ in throws]
                gains.append(mean(rolled) - mean(held))
            error = stdev(gains) / len(gains) ** 0.5
            rows.append([repr(state), round(mean(gains), 4), round(error, 4)])
            print(*rows[-1], move.action, round(move.cost, 4), flush=True)
    lines = ",\n".join(map(json.dumps, rows))
    judging.ROLLOUTS.write_text(f"[\n{lines}\n]\n", "utf-8")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, two, three, four, rollouts)}
    parts[sys.argv[1] if sys.argv[1:] else "speed"]()
