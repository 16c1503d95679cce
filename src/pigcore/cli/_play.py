"""``pigcore play``: from the flags to a game."""

import argparse
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from random import Random
from typing import NamedTuple

from pigcore import (
    Action,
    Bot,
    Event,
    PigError,
    PigGame,
    PolicyError,
    Record,
    SetupError,
    State,
)
from pigcore._support.text import folded, keyword
from pigcore._support.tracebacks import place_of, what_happened
from pigcore.analysis import Expert, Optimal, solve

from . import _bots, _rules, _story, _wording
from ._files import SaveFile
from ._table import Quit, RealDiceTable, Table, play_from_roll_off
from ._terminal import command_line, complain, decoded, is_closed_pipe, progress_bar
from ._wording import MODULES, RefusalError, Wording

# These are printable, yet they show nothing.
_BLANKS = "\u034f\u115f\u1160\u2800\u3164\ufe0e\ufe0f\uffa0"


class _Seat(NamedTuple):
    """A ``--human`` with a name, or a ``--bot`` with a spec."""

    flag: str
    text: str


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "players, in seat order (default: you against expert)"
    )
    add_seat = partial(group.add_argument, dest="seats", action="append", default=[])
    add_seat("--human", type=partial(_Seat, "--human"), metavar="NAME", help="a person")
    add_seat("--bot", type=partial(_Seat, "--bot"), metavar="BOT", help=_bots.SPECS)
    group.add_argument(
        "--alone", action="store_true", help="play solitaire, or watch a bot do so"
    )
    text = "let a player begin with N points"
    group.add_argument(
        "--head-start", action="append", default=[], metavar="NAME=N", help=text
    )
    _bots.add_options(parser)
    _rules.add_options(parser)
    _wording.add_options(parser)
    add = parser.add_argument
    add("--seed", type=int, metavar="N", help="get the same dice again")
    add("--real-dice", action="store_true", help="type in what was thrown at the table")
    add("--save", metavar="FILE", help="keep the game in a file as it goes on")
    add(
        "--resume",
        metavar="FILE",
        help="go on with a saved game, saving to the same file",
    )
    add("--overwrite", action="store_true", help="let --save replace a file")


def run(options: argparse.Namespace) -> None:
    wording: Wording = options.wording
    file = SaveFile(options, partial(_resuming, options))
    game = _new_game(options) if options.resume is None else _resumed_game(options)
    bots = [player for player in game.players if isinstance(player, Bot)]
    _prepare_bots(bots, game, wording)

    _story.tell_rules(game.rules, wording)
    kind = RealDiceTable if options.real_dice else Table
    if (options.real_dice or len(bots) < len(game.names)) and not game.is_over:
        kind.explain(game.rules, wording)
        print()
        if not file.can_keep:
            complain(wording.say("file.cannot-keep"))

    def play(table: Table) -> None:
        with file.keeping(table.game, table.has_typed_move):
            table.play(file.save_before_waiting)
        _story.tell_review(table.game, wording)

    def how_to_resume() -> str | None:
        command = file.resume_command
        return command and wording.say("saved", command=command)

    try:
        if options.real_dice and options.resume is None and len(game.names) > 1:
            play_from_roll_off(game, wording, options.seed, play)
        else:
            play(kind(game, wording))
    except Quit:
        print(how_to_resume() or wording.say("bye"))
    except KeyboardInterrupt:
        if how_to_resume():
            raise KeyboardInterrupt(how_to_resume()) from None
        raise
    except PigError:
        if how_to_resume():
            print(how_to_resume())
        raise
    if len(game.names) == 1 and game.winners:
        _story.compare_with_perfect_play(game, wording)


def _new_game(options: argparse.Namespace) -> PigGame:
    rules = _rules.chosen(options)
    players = _new_players(options, is_alone=rules.max_players == 1)
    head_start = _head_start(options, players)
    return PigGame(players, rules, seed=options.seed, head_start=head_start)


def _resumed_game(options: argparse.Namespace) -> PigGame:
    for key in (*_rules.SETTINGS, "rules", "alone", "head_start"):
        value = getattr(options, key)
        if value is not False and value not in (None, []):
            raise RefusalError("resumed-keeps-rules", flag=f"--{keyword(key)}")
    record = _rules.load_record(options.resume, options)
    players = _resumed_players(options, record)
    return PigGame.resume(record, players, seed=options.seed)


def _resuming(options: argparse.Namespace, path: str) -> str:
    """Return the command that goes on with this game as it was begun."""
    # A record's names tell who the people are, unless one of them is named like a bot.
    people = [text.strip() for flag, text in options.seats if flag == "--human"]
    is_unclear = any(map(_bots.is_named_like_a_bot, people))
    flags: list[tuple[str, object]] = [("--resume", path)]
    flags += [seat for seat in options.seats if is_unclear or seat.flag == "--bot"]
    flags += [("--house-rule", spec) for spec in _rules.own_house_rules(options)]
    flags += [("--arguments", ",".join(options.arguments) or None)]
    for key in ("name", "true_means", "adapter", "language", "seed"):
        flags.append((f"--{keyword(key)}", vars(options).get(key)))
    words = ["pigcore", "play"]
    for flag, value in flags:
        # Apart from its flag, a value like -x would be read as another flag.
        if str(value).startswith("-"):
            words.append(f"{flag}={value}")
        elif value is not None:
            words += [flag, str(value)]
    if options.real_dice:
        words.append("--real-dice")
    return command_line(words)


def _prepare_bots(bots: list[Bot], game: PigGame, wording: Wording) -> None:
    """Do any solving now, in sight, and refuse a bot that cannot play this game."""
    if any(isinstance(bot.policy, Optimal) for bot in bots):
        if len(game.names) == 1 or len(game.state.opponent_scores) > 1:
            raise SetupError(
                "optimal plays only against one opponent: use --bot expert"
            )
        with progress_bar(wording.say("solving")) as progress:
            solve(game.rules, progress=progress)
    elif any(bot.policy == Expert() for bot in bots):
        _bots.warm_up(game.rules, wording.say("solving"))


def _new_players(options: argparse.Namespace, *, is_alone: bool) -> list[str | Bot]:
    you = _Seat("--human", options.wording.say("you"))
    seats = options.seats or [you]
    if is_alone:
        if len(seats) > 1:
            raise SetupError(
                f"a game for one takes one --human or --bot, not {len(seats)}"
            )
    elif len(seats) == 1 and seats[0].flag == "--bot":
        seats = [you, *seats]
    elif len(seats) == 1:
        seats = [*seats, _Seat("--bot", "expert")]
    # Names that look alike get one spelling, and one that shows nothing is made empty.
    # The game then refuses them.
    spellings = {"": ""}
    names = [
        spellings.setdefault(_as_seen(name), name)
        for name in _names(seats, options.wording)
    ]
    return _players(seats, names, options)


def _as_seen(name: str) -> str:
    """Return a name without what is invisible, and with one spelling for an accent."""
    seen = [
        char
        for char in name
        if unicodedata.category(char) != "Cf" and char not in _BLANKS
    ]
    return " ".join(unicodedata.normalize("NFKC", "".join(seen)).split())


def _resumed_players(options: argparse.Namespace, record: Record) -> list[str | Bot]:
    """Return the players that are given again, and those that the record names."""
    # Built-in bots were named in the language that the game began in.
    for tag in MODULES:
        names = _names(options.seats, Wording(tag))
        if set(names) <= set(record.names):
            others = [name for name in record.names if name not in names]
            players = _players(options.seats, names, options)
            return players + [_bots.from_name(name) or name for name in others]
    return [*_names(options.seats, options.wording)]  # The game names the odd one.


def _head_start(
    options: argparse.Namespace, players: list[str | Bot]
) -> dict[str, int]:
    """Return the points by name, which may be typed in any case, or as a bot's spec."""
    names = [player if isinstance(player, str) else player.name for player in players]
    points = {}
    for given in map(decoded, options.head_start):
        parts = re.fullmatch(r"\s*(.+?)\s*=\s*([-+]?\d{1,9})\s*", given)
        if parts is None:
            raise SetupError(
                f"--head-start takes a name and points, as in Ada=30, not {given!r}"
            )
        typed = folded(parts[1])
        meant = typed, folded(options.wording.bot_names.get(typed, typed))
        alike = [name for name in names if folded(name) in meant]
        name = alike[0] if len(alike) == 1 else parts[1]
        if name in points:
            raise SetupError(
                f"{name!r} has two head starts: give one --head-start for a player"
            )
        points[name] = int(parts[2])
    return points


def _names(seats: list[_Seat], wording: Wording) -> list[str]:
    people = [decoded(text).strip() for flag, text in seats if flag == "--human"]
    specs = [text for flag, text in seats if flag == "--bot"]
    names = {"--human": people, "--bot": _bots.names_for(specs, people, wording)}
    return [names[seat.flag].pop(0) for seat in seats]


def _players(
    seats: list[_Seat], names: list[str], options: argparse.Namespace
) -> list[str | Bot]:
    players: list[str | Bot] = []
    for name, (flag, spec) in zip(names, seats, strict=True):
        if flag == "--human":
            players.append(name)
        else:
            kind = Bot if _bots.is_built_in(spec) else _OutsideBot
            players.append(kind(name, _bots.policy_for(spec, options)))
    return players


class _OutsideBot(Bot):
    """A bot from a user's own code. Any fault in it becomes one line that names it."""

    def decide(self, state: State, /) -> Action:
        with self._blamed_for("deciding"):
            return super().decide(state)

    def reset(self, rng: Random, seat: int) -> None:
        with self._blamed_for("in reset(rng, seat)"):
            super().reset(rng, seat)

    def observe(self, event: Event) -> None:
        with self._blamed_for("in observe(event)"):
            super().observe(event)

    @contextmanager
    def _blamed_for(self, doing: str) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            is_wrong_answer = isinstance(error, PolicyError) and not place_of(error)
            if is_wrong_answer or is_closed_pipe(error):
                raise
            cause = what_happened(error)
            raise PolicyError(f"{self.name!r} failed while {doing}: {cause}") from error
