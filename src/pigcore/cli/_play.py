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
    PigGame,
    PolicyError,
    Record,
    RollOff,
    SetupError,
    State,
)
from pigcore._support.text import folded
from pigcore._support.tracebacks import place_of, what_happened
from pigcore.analysis import Expert, Optimal, solve

from . import _bots, _rules, _story, _wording
from ._files import SaveFile
from ._table import (
    Quit,
    RealDiceTable,
    RollOffTakenBack,
    Table,
    TableAfterRollOff,
    throw_roll_off,
)
from ._terminal import command_line, decoded, is_closed_pipe, progress_bar
from ._wording import MODULES, RefusalError, Wording

_BLANKS = "\u034f\u115f\u1160\u2800\u3164\ufe0e\ufe0f\uffa0"  # Printable, yet they show nothing.


class _Seat(NamedTuple):
    """A ``--human`` with a name, or a ``--bot`` with a spec."""

    flag: str
    text: str


def add_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group(
        "players, in seat order (default: you against expert)"
    )
    add_seat = partial(group.add_argument, dest="seats", action="append", default=[])
    for flag, metavar, text in (
        ("--human", "NAME", "a person"),
        ("--bot", "BOT", _bots.SPECS),
    ):
        add_seat(flag, type=partial(_Seat, flag), metavar=metavar, help=text)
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
    if options.resume is None:
        rules = _rules.chosen(options)
        players = _new_players(options, is_alone=rules.max_players == 1)
        head_start = _head_start(options, players, wording)
        new_game = partial(
            PigGame, players, rules, seed=options.seed, head_start=head_start
        )
        game = new_game()
    else:
        flags = ["--alone"] * options.alone + ["--head-start"] * len(options.head_start)
        if flags := _rules.given_flags(options) + flags:
            raise RefusalError("resumed-keeps-rules", flag=flags[0])
        record = _rules.load_record(options.resume, options)
        players = _resumed_players(options, record)
        game = PigGame.resume(record, players, seed=options.seed)
    bots = [player for player in game.players if isinstance(player, Bot)]
    _prepare_bots(bots, game, wording)

    _story.tell_rules(game.rules, wording)
    kind, steps = RealDiceTable if options.real_dice else Table, []
    if options.real_dice and options.resume is None and len(players) > 1:
        kind, steps = TableAfterRollOff, [RollOff(len(players))]
    if (options.real_dice or len(bots) < len(players)) and not game.is_over:
        kind.explain(game.rules, wording)
        print()
    try:
        while True:  # Once more whenever the roll-off's last throw is taken back.
            if kind is TableAfterRollOff:
                game = new_game(first=throw_roll_off(game.names, steps, wording))
            try:
                with file.keeping(game):
                    kind(game, wording, file.save_before_waiting).play()
                break
            except RollOffTakenBack:
                steps.pop()
    except Quit:
        if file.path is not None and game.history:
            print(wording.say("saved", command=_resuming(options, file.path)))
        else:
            print(wording.say("bye"))
    if len(players) == 1 and game.winners:
        _story.compare_with_perfect_play(game, wording)


def _resuming(options: argparse.Namespace, path: str) -> str:
    """Return the command that goes on with this game as it was begun."""
    # A record's names tell who the people are, unless one of them is named like a bot.
    people = [text.strip() for flag, text in options.seats if flag == "--human"]
    is_unclear = any(map(_bots.is_named_like_a_bot, people))
    flags: list[tuple[str, object]] = [("--resume", path)]
    flags += [seat for seat in options.seats if is_unclear or seat.flag == "--bot"]
    flags += [("--house-rule", spec) for spec in _rules.own_house_rules(options)]
    flags += [
        ("--name", options.name),
        ("--arguments", ",".join(options.arguments) or None),
    ]
    flags += [("--true-means", options.true_means)]
    flags += [("--language", options.language), ("--seed", options.seed)]
    words = ["pigcore", "play"]
    for flag, value in flags:
        if (
            value is not None
        ):  # Apart from its flag, a value like -x would be read as another.
            words += (
                [f"{flag}={value}"]
                if str(value).startswith("-")
                else [flag, str(value)]
            )
    return command_line(words + ["--real-dice"] * options.real_dice)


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
    # Names that look alike get one spelling, so that the game refuses them as the same, or blank.
    spellings = {"": ""}
    names = [
        spellings.setdefault(_as_seen(name), name)
        for name in _names(seats, options.wording)
    ]
    return _players(seats, names, options)


def _as_seen(name: str) -> str:
    """Return a name without what is invisible, and with one spelling for each accent."""
    seen = [
        char
        for char in name
        if unicodedata.category(char) != "Cf" and char not in _BLANKS
    ]
    return " ".join(unicodedata.normalize("NFKC", "".join(seen)).split())


def _resumed_players(options: argparse.Namespace, record: Record) -> list[str | Bot]:
    """Return the players that are given again, and those whom the record's other names mean."""
    # Built-in bots were named in the language that the game began in.
    namings = [_names(options.seats, Wording(tag)) for tag in MODULES]
    names = next(
        (names for names in namings if {*names} <= {*record.names}), namings[0]
    )
    players = _players(options.seats, names, options)
    if {*names} <= {
        *record.names
    }:  # Otherwise the game refuses the name that has no seat.
        players += [
            _bots.from_name(name) or name for name in record.names if name not in names
        ]
    return players


def _head_start(
    options: argparse.Namespace, players: list[str | Bot], wording: Wording
) -> dict[str, int]:
    """Return the points by name. A name may be typed in any case, and a bot's as its spec."""
    names = [player if isinstance(player, str) else player.name for player in players]
    points = {}
    for given in map(decoded, options.head_start):
        if not (parts := re.fullmatch(r"\s*(.+?)\s*=\s*([-+]?\d{1,9})\s*", given)):
            raise SetupError(
                f"--head-start takes a name and points, as in Ada=30, not {given!r}"
            )
        meant = (
            folded(parts[1]),
            folded(wording.bot_names.get(folded(parts[1]), parts[1])),
        )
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
    bots = iter(_bots.names_for(specs, people, wording))
    return [
        decoded(text).strip() if flag == "--human" else next(bots)
        for flag, text in seats
    ]


def _players(
    seats: list[_Seat], names: list[str], options: argparse.Namespace
) -> list[str | Bot]:
    def bot(name: str, spec: str) -> Bot:
        kind = Bot if _bots.is_built_in(spec) else _OutsideBot
        return kind(name, _bots.policy_for(spec, options))

    named = zip(names, seats, strict=True)
    return [
        name if flag == "--human" else bot(name, text) for name, (flag, text) in named
    ]


class _OutsideBot(Bot):
    """A bot from a user's own code. Whatever goes wrong in it becomes one line that names it."""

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
            if is_closed_pipe(error) or (
                isinstance(error, PolicyError) and not place_of(error)
            ):
                raise
            cause = what_happened(error)
            raise PolicyError(f"{self.name!r} failed while {doing}: {cause}") from error
