"""``pigcore solve``."""

import argparse
import json

from pigcore import Action, Ending, SetupError, State
from pigcore.analysis import Solution, solve, turn_distribution

from . import _files, _rules
from ._terminal import progress_bar


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", metavar="FILE", help="write all of perfect play as JSON")
    _rules.add_options(parser)


def run(options: argparse.Namespace) -> None:
    rules = _rules.chosen(options)
    if options.json is not None:
        if rules.house_rules:
            raise SetupError("--json cannot hold house rules: leave out one or the other")
        _files.check_writable(options.json)
    with progress_bar("Solving") as progress:
        solution = solve(rules, progress=progress)
    if options.json is not None:
        text = json.dumps(solution.to_dict(), separators=(",", ":"))
        _files.write(options.json, f"{text}\n".encode())
    chance = solution.win_chances(State((0, 0), rules=rules))[0]
    print(_rules.describe(rules))
    print(f"With perfect play on both sides, the first player's chance is {chance:.4%}.")
    if rules.ending is Ending.FINISH_ROUND:
        _print_table(solution, 0, "The first player")
        _print_table(solution, 1, "The second player")
    else:
        _print_table(solution, 0, "Either player")
    if rules.house_rules:
        print("\nEach is the lowest total that is ever held: the last throw may matter too.")


def _print_table(solution: Solution, seat: int, who: str) -> None:
    rules = solution.rules
    scores = range(0, rules.target, -(-rules.target // 10))
    print(f"\n{who} holds from this turn total (own score down, opponent's across):")
    print("     " + "".join(f"{theirs:5}" for theirs in scores))
    for mine in scores:
        cells = []
        for theirs in scores:
            state = State((theirs, mine) if seat else (mine, theirs), current=seat, rules=rules)
            cells.append(f"{_lowest_hold(solution, state) or '-':>5}")
        print(f"{mine:4}|{''.join(cells)}")


def _lowest_hold(solution: Solution, start: State) -> int | None:
    """Watch a turn being traced. Its result would not do, as a house rule may bank a bust."""
    held = []

    def watched(state: State) -> Action:
        if (action := solution(state)) is Action.HOLD:
            held.append(state.turn_total)
        return action

    turn_distribution(watched, start)
    return min(held, default=None)
