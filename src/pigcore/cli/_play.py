"""``pigcore play``: from the flags to a game."""

from __future__ import annotations

import argparse
import os
import shlex
from functools import partial

from pigcore import (
    Bot,
    Event,
    PigGame,
    Policy,
    Record,
    RollOff,
    Rules,
    SetupError,
    State,
)
from pigcore.analysis import Expert, Optimal, solve

from . import _bots, _rules, _story, _table
from ._solve import warm_up
from ._terminal import Quit, one_line, progress_bar


def add_options(parser: argparse.ArgumentParser) -> None:
    seats = parser.add_argument_group("players, in seat order (default: you against expert)")
    for flag, metavar, text in (("--human", "NAME", "a person"), ("--bot", "BOT", _bots.SPECS)):
        seats.add_argument(
            flag,
            dest="seats",
            action="append",
            default=[],
            type=partial(_seat, flag),
            metavar=metavar,
            help=text,
        )
    _rules.add_options(parser)
    add = parser.add_argument
    add("--seed", type=int, metavar="N", help="get the same dice again")
    add("--real-dice", action="store_true", help="type in what was thrown at the table")
    add("--save", metavar="FILE", help="save the game after every move")
    add("--resume", metavar="FILE", help="go on with a saved game, saving to the same file")
    add("--overwrite", action="store_true", help="let --save replace a file")


def run(options: argparse.Namespace) -> None:
    path = _save_path(options)
    record = None if options.resume is None else Record.load(options.resume)
    if record and (given := [f for f in _rules.FLAGS if getattr(options, f) is not None]):
        raise SetupError(f"a resumed game keeps its rules: leave out --{given[0]}")
    rules = record.rules if record else _rules.chosen(options)
    seats = _seats(options.seats, record)
    players = [name if policy is None else Bot(name, policy) for name, policy in seats]
    if record:
        game = PigGame.resume(record, players, seed=options.seed)
    else:
        game = PigGame(players, rules, seed=options.seed)
    _prepare_bots([policy for _, policy in seats], rules, game.state)

    print(_rules.describe(rules))
    try:
        if not options.real_dice:
            _table.play(_watched(game, path))
            return
        bots = {player.name: player for player in players if isinstance(player, Bot)}
        steps = [RollOff(len(players))]
        while True:
            if not record:
                roll_off = _table.throw_roll_off(game.names, steps)
                game = PigGame(players, rules, seed=options.seed, first=roll_off)
            if _table.keep_score(_watched(game, path), bots, after_roll_off=not record):
                return
            steps.pop()
    except Quit:
        print(f"Saved. To go on: {_resuming(options, path)}" if path and game.history else "Bye.")


def _resuming(options: argparse.Namespace, path: str) -> str:
    """Return the command that goes on with this game as it was begun."""
    words = ["pigcore", "play", "--resume", path, *["--real-dice"] * options.real_dice]
    words += [word for seat in options.seats for word in seat]
    words += [] if options.seed is None else ["--seed", str(options.seed)]
    return one_line(shlex.join(words))


def _seat(flag: str, text: str) -> tuple[str, str]:
    return flag, text.strip()


def _seats(given: list[tuple[str, str]], record: Record | None) -> list[tuple[str, Policy | None]]:
    """Return each name with its policy, or with None for a person."""
    if not record and len(given) < 2:
        you, rival = ("--human", "Player"), ("--bot", "expert")
        given = [you, *given] if given and given[0][0] == "--bot" else [*(given or [you]), rival]
    people = [text for flag, text in given if flag == "--human"]
    names = iter(_bots.names_for([text for flag, text in given if flag == "--bot"], people))
    seats: list[tuple[str, Policy | None]] = [
        (text, None) if flag == "--human" else (next(names), _bots.policy_for(text))
        for flag, text in given
    ]
    if record and all(name in record.names for name, _ in seats):
        seats += [(name, _bots.from_name(name)) for name in record.names if name not in dict(seats)]
    return seats


def _save_path(options: argparse.Namespace) -> str | None:
    save: str | None = options.save
    resume: str | None = options.resume
    if save is None:
        return resume
    is_resumed = resume is not None and os.path.realpath(save) == os.path.realpath(resume)
    if os.path.isdir(save) or not os.path.isdir(os.path.dirname(os.path.abspath(save))):
        raise SetupError(f"cannot save to {save!r}: name a file in a folder that exists")
    if os.path.exists(save) and not is_resumed and not options.overwrite:
        raise SetupError(
            f"{save!r} exists: go on with it by --resume, or replace it by --overwrite"
        )
    return save


def _prepare_bots(policies: list[Policy | None], rules: Rules, state: State) -> None:
    """Do any solving now, in sight, and refuse a bot that cannot play this game."""
    if any(isinstance(policy, Optimal) for policy in policies):
        if len(state.opponent_scores) > 1:
            raise SetupError("optimal plays only against one opponent: use --bot expert")
        with progress_bar("Solving") as progress:
            solve(rules, progress=progress)
    elif any(isinstance(policy, Expert) for policy in policies):
        warm_up(rules)


def _watched(game: PigGame, path: str | None) -> PigGame:
    """Have the game saved and told from here on."""
    saved_at = None

    def save(event: Event) -> None:
        nonlocal saved_at
        if path is not None and saved_at != event.revision:
            game.record.save(path)
            saved_at = event.revision

    game.subscribe(save)
    game.subscribe(partial(_story.tell, game.names))
    if not game.start():
        if path is not None:
            game.record.save(path)
        print(_story.scoreboard(game.names, game.state))
        print(game.history[-1] if game.is_over else f"Round {game.round} goes on.")
    return game
