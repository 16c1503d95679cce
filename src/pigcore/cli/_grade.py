"""``pigcore grade``: its flags, and what it tells the teacher and each bot's author."""

import argparse
from random import SystemRandom

from pigcore._support.text import one_line
from pigcore.arena import Grade, Grades, grade

from . import _bots, _rules
from ._arena import add_shared_options, executor_for
from ._outputs import Outputs
from ._terminal import complain, progress_bar


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--seed", type=int, metavar="N", help="get the same sampled shares again")
    add(
        "--time-limit",
        type=float,
        default=_bots.TIME_LIMIT,
        metavar="SECONDS",
        help=f"for loading a bot, or one decision (default: {_bots.TIME_LIMIT:g})",
    )
    add(
        "--games",
        type=int,
        metavar="N",
        help="for each sampled bot (default: enough for half a point, within 12 time limits)",
    )
    add(
        "--feedback",
        metavar="FOLDER",
        help="write a text file there for each bot's author",
    )
    add_shared_options(parser, "grades")


def run(options: argparse.Namespace) -> int:
    rules = _rules.chosen(options)
    skipped: list[tuple[str, str]] = []
    entrants = _bots.gather(options.bots, options, lazily=True, skipped=skipped)
    outputs = Outputs(options, entrants)
    is_lone = len(options.bots) == 1 and not _bots.is_folder(options.bots[0])
    seed = SystemRandom().getrandbits(32) if options.seed is None else options.seed
    finished: dict[str, Grade] = {}

    def unfinished() -> list[str]:
        return [name for name in entrants if name not in finished]

    def on_grade(one: Grade) -> None:
        finished[one.name] = one
        if draw:
            draw(len(finished), len(entrants))
        elif not is_lone:
            result = "broken" if one.error else f"{one.share:.2%}"
            complain(f"{len(finished)}/{len(entrants)} {one.name}: {result}")

    try:
        with (
            executor_for(options.jobs, options.time_limit) as executor,
            progress_bar(
                "Grading", lambda: ", ".join(unfinished()[: options.jobs])
            ) as draw,
        ):
            if draw:
                draw(0, len(entrants))
            settings = {"time_limit": options.time_limit, "games": options.games}
            grade(
                entrants,
                rules,
                seed=seed,
                executor=executor,
                on_grade=on_grade,
                **settings,
            )
    except KeyboardInterrupt:
        if not finished:
            raise
    grades = Grades(
        seed, {name: finished[name] for name in entrants if name in finished}
    )
    heading, rows, missing = _rules.describe(rules), grades.to_rows(), unfinished()
    if any(each.games for each in grades.values()):
        heading += f" Seed: {seed}."
    texts = {row["name"]: _feedback(grades[row["name"]], row["id"]) for row in rows}
    passed_over = [{"path": path, "reason": reason} for path, reason in skipped]
    try:
        outputs.write_rows(
            "grades",
            seed,
            rows,
            is_partial=bool(missing),
            passed_over=passed_over,
            missing=missing,
        )
        for name, text in texts.items():
            outputs.write_feedback(name, f"{heading}\n\n{text}")
    finally:
        shown = texts.values() if is_lone else [str(grades)]
        print("\n\n".join(filter(None, [heading, *shown, _bots.passed_over(skipped)])))
    if missing:
        print(f"\nMissing, as the run was stopped: {', '.join(missing)}")
        raise KeyboardInterrupt(f"{len(missing)} of {len(entrants)} grades are missing")
    return int(is_lone and any(each.error for each in grades.values()))


def _feedback(one: Grade, student_id: str | None) -> str:
    name = None if (one.file or "").endswith(one.name) else one.name
    title = [name, student_id and f"id {student_id}", one.file]
    return f"{one_line(', '.join(filter(None, title)))}\n\n{one}"
