"""``pigcore grade``: its flags, and what it tells the teacher and each bot's author."""

import argparse
from random import SystemRandom

from pigcore._support.text import one_line
from pigcore.arena import Grade, Grades, grade

from . import _bots, _rules
from ._arena import add_class_options, add_play_options, settings_of
from ._outputs import Outputs
from ._pool import executor_for
from ._terminal import complain, progress_bar


def add_options(parser: argparse.ArgumentParser) -> None:
    add_class_options(parser, "grades")
    text = "write a text file there for each bot's author"
    parser.add_argument("--feedback", metavar="FOLDER", help=text)
    text = "for each sampled bot (default: enough for half a percentage point)"
    add_play_options(parser, None, text)


def run(options: argparse.Namespace) -> int:
    rules = _rules.chosen(options)
    skipped: list[tuple[str, str]] = []
    entrants = _bots.gather(options.bots, options, lazily=True, skipped=skipped)
    outputs = Outputs(options, entrants)
    is_a_class = _bots.is_folder(options.bots[0]) and options.layout != "single"
    is_lone = len(options.bots) == 1 and not is_a_class
    seed = SystemRandom().getrandbits(32) if options.seed is None else options.seed
    settings = settings_of(options)
    settings["seed"] = seed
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

    def in_progress() -> str:
        return ", ".join(unfinished()[: options.jobs])

    try:
        with (
            executor_for(options.jobs, len(entrants)) as executor,
            progress_bar("Grading", in_progress) as draw,
        ):
            if draw:
                draw(0, len(entrants))
            grade(entrants, rules, executor=executor, on_grade=on_grade, **settings)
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
        heading += _bots.layouts(entrants)
        print("\n\n".join(filter(None, [heading, *shown, _bots.passed_over(skipped)])))
    if missing:
        print(f"\nMissing, as the run was stopped: {', '.join(missing)}")
        raise KeyboardInterrupt(f"{len(missing)} of {len(entrants)} grades are missing")
    return int(is_lone and any(each.error for each in grades.values()))


def _feedback(one: Grade, student_id: str | None) -> str:
    name = None if (one.file or "").endswith(one.name) else one.name
    title = [name, student_id and f"id {student_id}", one.file]
    return f"{one_line(', '.join(filter(None, title)))}\n\n{one}"
