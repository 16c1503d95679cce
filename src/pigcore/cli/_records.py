"""``pigcore replay`` and ``pigcore review``."""

import argparse

from pigcore import PigGame, Record, analysis

from . import _rules, _story
from ._terminal import progress_bar


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a game saved by pigcore play --save")


def replay(options: argparse.Namespace) -> None:
    game = PigGame.resume(Record.load(options.file))
    print(_rules.describe(game.rules))
    for event in game.history:
        _story.tell(game.names, event)
    if not game.is_over:
        print(f"\nUnfinished, with {game.current_player} to move.")


def review(options: argparse.Namespace) -> None:
    record = Record.load(options.file)
    if len(record.names) == 2:
        with progress_bar("Solving") as progress:
            analysis.solve(record.rules, progress=progress)
    result = analysis.review(record)
    print(_rules.describe(record.rules))
    print(f"Mistakes: {len(result.mistakes)} in {len(result.moves)} moves.")
    for number, move in enumerate(result.moves, 1):
        if move.cost:
            state = move.state
            print(
                f"  move {number}: {move.player}, on {state.score} + {state.turn_total} against "
                f"{state.opponent_scores[0]}, chose {move.action} over {move.best}: "
                f"{move.chance:.1%} to win, less {move.cost:.2%}"
            )
    print("\nopening     luck    skill   result")
    for name in result.names:
        print(
            f"{result.opening[name]:7.1%}  {result.luck[name]:+7.1%}  "
            f"{result.skill[name]:+7.1%}  {result.result[name]:7.1%}  {name}"
        )
