"""``pigcore arena`` and ``compare``, and the flags that ``grade`` shares with them."""

import argparse
from typing import Any

from pigcore import Bot
from pigcore.arena import compare, tournament

from . import _bots, _outputs, _rules
from ._pool import all_cores, executor_for
from ._terminal import progress_bar

_NUMBERS = (
    ("--table-size", 2, "N", "players in a game"),
    ("--match", 100, "N", "games that a bot plays before it is loaded afresh"),
    ("--memory-limit", 4096, "MIB", "for each bot from a file; 0 lifts it"),
)


def add_play_options(
    parser: argparse.ArgumentParser, games: int | None, games_help: str
) -> None:
    """Add the flags that say how bots play, for all three commands."""
    add = parser.add_argument
    add("--games", type=int, default=games, metavar="N", help=games_help)
    add("--seed", type=int, metavar="N", help="get the same results again")
    for flag, default, unit, text in _NUMBERS:
        text += f" (default: {default})"
        add(flag, type=int, default=default, metavar=unit, help=text)
    text = "for loading a bot, or one decision (default: 5)"
    add("--time-limit", type=float, metavar="SECONDS", help=text)
    text = "worker processes (default: all cores)"
    add("--jobs", type=int, default=all_cores(), metavar="N", help=text)
    _bots.add_options(parser)
    _rules.add_options(parser)


def settings_of(options: argparse.Namespace) -> dict[str, Any]:
    """Return those flags as the arguments that all three functions take."""
    names = "games", "seed", "table_size", "match", "time_limit"
    settings = {name: getattr(options, name) for name in names}
    return settings | {"memory_limit": options.memory_limit or None}


def add_class_options(parser: argparse.ArgumentParser, what: str) -> None:
    """Add the flags that find many bots, and write a row for each."""
    add = parser.add_argument
    text = f"a folder or a zip of bots, {_bots.SPECS}"
    add("bots", nargs="+", metavar="BOT", help=text)
    text = "which of a student's files has the bot, as src/bot.py"
    add("--file", metavar="PATH", help=text)
    text = (
        "how a path names a student: plain, single, canvas, moodle, blackboard, or a "
        "pattern such as hw_3_{name}_{file}"
    )
    add("--layout", metavar="LAYOUT", help=text)
    add("--csv", metavar="FILE", help=f"write the {what} as CSV")
    add("--json", metavar="FILE", help=f"write the {what} as JSON")
    _outputs.add_options(parser)


def add_arena_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_class_options(parser, "standings")
    add("--exact", action="store_true", help="work the shares out, for tables of two")
    add(
        "--on-error",
        type=str.lower,
        choices=["raise", "forfeit", "disqualify"],
        help="stop at a bot's first fault (default), let it lose that game, "
        "or take it out (default for a folder)",
    )
    add_play_options(parser, 10_000, "for each bot (default: 10000)")


def run_arena(options: argparse.Namespace) -> None:
    rules = _rules.chosen(options)
    has_a_class = any(map(_bots.is_folder, options.bots))
    on_error = options.on_error or ("disqualify" if has_a_class else "raise")
    outputs = _outputs.Outputs(options)
    skipped: list[tuple[str, str]] = []
    lazily = on_error != "raise"
    entrants = _bots.gather(options.bots, options, lazily=lazily, skipped=skipped)
    with executor_for(options.jobs) as executor, progress_bar("Playing") as progress:
        standings = tournament(
            entrants,
            rules,
            exact=options.exact,
            on_error=on_error,  # type: ignore[arg-type]
            executor=executor,
            progress=progress,
            **settings_of(options),
        )
    try:
        outputs.write_rows("standings", standings.seed, standings.to_rows())
    finally:
        method = "Exact." if options.exact else f"Seed: {standings.seed}."
        heading = f"{_rules.describe(rules)} {method}{_bots.layouts(entrants)}"
        paragraphs = [heading, str(standings), _bots.passed_over(skipped)]
        print("\n\n".join(filter(None, paragraphs)))


def add_compare_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("bots", nargs=2, metavar="BOT", help=_bots.SPECS)
    text = "takes the other seats; repeat it for several (default: pace)"
    parser.add_argument("--against", action="append", metavar="BOT", help=text)
    add_play_options(parser, 10_000, "for each bot, if it is sampled (default: 10000)")


def run_compare(options: argparse.Namespace) -> None:
    rules = _rules.chosen(options)
    a, b = _named_bots(options.bots, options)
    against = _named_bots(options.against or ["pace"], options)
    with executor_for(options.jobs) as executor, progress_bar("Playing") as progress:
        comparison = compare(
            a,
            b,
            rules,
            against=against,
            executor=executor,
            progress=progress,
            **settings_of(options),
        )
    print(f"{_rules.describe(rules)} Seed: {comparison.seed}.\n\n{comparison}")


def _named_bots(specs: list[str], options: argparse.Namespace) -> list[Bot]:
    policies = [_bots.policy_for(spec, options) for spec in specs]
    return list(map(Bot, _bots.names_for(specs), policies))
