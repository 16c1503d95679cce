"""``pigcore replay``, ``pigcore review`` and ``pigcore solve``."""

import argparse
import json
import math
from bisect import bisect_left
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from itertools import accumulate

from pigcore import Action, Ending, PigGame, Policy, Rules, SetupError, State, analysis
from pigcore.analysis import solve, turn_distribution
from pigcore.languages import describe

from . import _outputs, _rules, _story, _wording
from ._terminal import progress_bar


def add_record_options(parser: argparse.ArgumentParser) -> None:
    """Add the options that open a saved game, and tell of it in a language."""
    parser.add_argument(
        "file", metavar="FILE", help="a game saved by pigcore play --save"
    )
    text = "FILE.py:NAME of a rule of your own that the game has; repeat it for several"
    parser.add_argument(
        "--house-rule", action="append", default=[], metavar="RULE", help=text
    )
    _wording.add_options(parser)


def replay(options: argparse.Namespace) -> None:
    game = PigGame.resume(_rules.load_record(options.file, options))
    _story.tell_rules(game.rules, options.wording)
    for event in game.history:
        _story.tell(game, options.wording, event)
    if not game.is_over:
        print()
        print(options.wording.say("unfinished", player=game.current_player))


def review(options: argparse.Namespace) -> None:
    record, wording = _rules.load_record(options.file, options), options.wording
    if len(record.names) == 2:
        # Where the solver refuses the rules, the review estimates.
        with suppress(SetupError), progress_bar(wording.say("solving")) as progress:
            solve(record.rules, progress=progress)
    text = describe(analysis.review(record), wording.language)
    _story.tell_rules(record.rules, wording)
    print(*map(_story.wrapped, text.splitlines()), sep="\n")


def add_solve_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--alone", action="store_true", help="solve solitaire")
    parser.add_argument(
        "--json", metavar="FILE", help="write all of perfect play as JSON"
    )
    _outputs.add_options(parser)
    _rules.add_options(parser)


def run_solve(options: argparse.Namespace) -> None:
    rules = _rules.chosen(options)
    unfit = {
        "a game with one seat": rules.max_players == 1,
        "fixed rounds": rules.rounds,
        "house rules": rules.house_rules,
    }
    for what, applies in unfit.items():
        if applies and options.json is not None:
            raise SetupError(f"--json cannot hold {what}: leave out one or the other")
    outputs = _outputs.Outputs(options)
    if rules.max_players == 1:
        _solve_alone(rules)
    else:
        _solve_for_two(rules, None if options.json is None else outputs)
    if rules.house_rules:
        print(
            "\nEach is the lowest total that is ever held: "
            "the last throw may matter too."
        )


def _solve_alone(rules: Rules) -> None:
    best = analysis.solitaire(rules)
    print(_rules.describe(rules))
    mean = f"scores {best.mean:.4f}" if rules.rounds else f"takes {best.mean:.4f} turns"
    print(f"Perfect play {mean} on average.")
    results = sorted(best.chances)
    below = [*accumulate(best.chances[result] for result in results)]
    low, middle, high = (
        results[bisect_left(below, part)] for part in (0.05, 0.5, 0.95)
    )
    print(f"The median is {middle}, and nine games in ten lie from {low} to {high}.")

    def position(row: int, column: int) -> State:
        if rules.rounds:
            return State((row,), rules=rules, rounds_left=column)
        return State((column,), rules=rules)

    if rules.rounds:
        print("\nIt holds from this turn total (score down, rounds left across):")
        columns = _rounds_left(rules.rounds)
        _print_table(best.policy, _spread(high or 1), columns, position)
    else:
        print("\nIt holds from this turn total (score across):")
        _print_table(best.policy, [""], _spread(rules.target), position)


def _solve_for_two(rules: Rules, outputs: _outputs.Outputs | None) -> None:
    with progress_bar("Solving") as progress:
        solution = solve(rules, progress=progress)
    if outputs is not None:
        outputs.write_json(json.dumps(solution.to_dict(), separators=(",", ":")))
    opening = State((0, 0), rules=rules)
    chance = solution.win_chances(opening)[0]
    print(_rules.describe(rules))
    print(
        f"With perfect play on both sides, the first player's chance is {chance:.4%}."
    )

    def position(seat: int, row: int, column: int) -> State:
        mine, theirs, rounds_left = row, column, None
        if rules.rounds:
            mine, theirs, rounds_left = max(row, 0), max(-row, 0), column
        scores = (theirs, mine) if seat else (mine, theirs)
        return State(scores, current=seat, rules=rules, rounds_left=rounds_left)

    rows = columns = _spread(rules.target)
    axes = "own score down, opponent's across"
    if rules.rounds:
        step = 10 if max(throw.points for throw in rules.dice.throws) > 2 else 1
        rows, columns = range(-4 * step, 5 * step, step), _rounds_left(rules.rounds)
        axes = "own lead down, rounds left across"
    seats_differ = rules.rounds or rules.ending is Ending.FINISH_ROUND
    players = ["The first", "The second"] if seats_differ else ["Either"]
    for seat, who in enumerate(players):
        print(f"\n{who} player holds from this turn total ({axes}):")
        _print_table(solution, rows, columns, partial(position, seat))


def _spread(end: int) -> range:
    """Return at most ten evenly spaced numbers, from 0 to below the end."""
    return range(0, end, math.ceil(end / 10))


def _rounds_left(rounds: int) -> range:
    return range(1, rounds + 1, _spread(rounds).step)[::-1]


def _print_table(
    policy: Policy,
    rows: Iterable[object],
    columns: range,
    position: Callable[..., State],
) -> None:
    print("     " + "".join(f"{column:5}" for column in columns))
    for row in rows:
        holds = [_lowest_hold(policy, position(row, column)) for column in columns]
        print(f"{row:4}|" + "".join(f"{total or '-':>5}" for total in holds))


def _lowest_hold(policy: Policy, start: State) -> int | None:
    """Return the lowest turn total at which the policy holds in this turn.

    The turn's distribution cannot tell, as a house rule may bank points for a bust. So
    this watches the policy while that is worked out.
    """
    held = []

    def watched(state: State) -> Action:
        action = Action(policy(state))
        if action is Action.HOLD:
            held.append(state.turn_total)
        return action

    turn_distribution(watched, start)
    return min(held, default=None)
