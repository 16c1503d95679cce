"""A course's class from the command: its layout, its adapter and its notebooks."""

import json
from pathlib import Path

import pytest
from classroom import plays, write
from helpers import ROOT, needs
from terminal import assert_refused, in_process

from pigcore import PIG
from pigcore.arena import grade, submissions

ADAPTERS = ROOT / "examples" / "adapters"
QUICK = "--target", 9, "--jobs", 1
TURN = "def turn(mine, theirs): return {}"

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def rows(*flags):
    result = in_process("grade", "class", *QUICK, "--json", "a.json", *flags)
    grades = json.loads(Path("a.json").read_text())["grades"]
    return result.stdout, {row["name"]: row for row in grades}


@pytest.mark.slow
def test_a_refusal_offers_the_layout_that_then_reads_the_class():
    write(Path("class"), {f"hw_3_{id}_bot.py": plays(4) for id in (1041, 1042)})
    layout = "hw_3_{name}_{file}"
    for command in ("grade", "arena"):
        assert_refused(in_process(command, "class"), f'--layout "{layout}" gives')
        result = in_process(command, "class", *QUICK, "--games", 8, "--layout", layout)
        assert result.stdout.splitlines()[0].endswith(f" Layout: {layout}.")
        assert "  1042  " in result.stdout


@pytest.mark.slow
def test_the_owner_of_a_folder_is_led_to_the_layout_single_and_gets_the_critique():
    files = {"bot.py": plays("helper.LIMIT", "import helper"), "helper.py": "LIMIT = 3"}
    write(Path("mine"), files)
    assert "use --layout single" in in_process("grade", "mine", *QUICK).stdout
    result = in_process("grade", "mine", *QUICK, "--layout", "single")
    assert (result.returncode, "holds too early" in result.stdout) == (0, True)


@pytest.mark.slow
def test_a_bot_that_does_not_fit_the_adapter_breaks_only_its_own_row():
    write(Path("class"), {"ada.py": TURN.format(4), "bo.py": TURN.format(None)})
    _, found = rows("--adapter", ADAPTERS / "whole_turn.py")
    assert (found["ada"]["is_exact"], found["ada"]["error"]) == (True, None)
    assert "whole_turn.py" in found["bo"]["error"]


@pytest.mark.slow
@pytest.mark.parametrize("call", ["turn(scoer, 0)", "turn(state.score)"])
def test_a_fault_of_the_adapters_ends_the_run_and_gives_no_grades(call):
    write(Path("class"), {"ada.py": TURN.format(4), "bo.py": TURN.format(5)})
    write(Path(), {"course.py": f"def adapter(turn): return lambda state: {call}"})
    result = in_process("grade", "class", *QUICK, "--adapter", "course.py")
    assert (result.returncode, result.stdout) == (2, "")
    assert "the adapter 'course.py' failed" in result.stderr


@pytest.mark.slow
def test_a_class_that_risks_won_games_gets_a_note_until_the_adapter_banks():
    choice = "def choice(total, mine, theirs): return total < {}"
    write(Path("class"), {"ada.py": choice.format(8), "bo.py": choice.format(9)})
    rules = PIG.replace(target=15, ending="first-to-target")
    arguments = "turn_total", "score", "best_opponent_score"
    unaided = submissions("class", arguments=arguments, true_means="roll")
    aided = submissions("class", adapter=ADAPTERS / "engine_banks.py")
    assert "engine bank by itself" in str(grade(unaided, rules))
    assert "engine" not in str(grade(aided, rules))


@pytest.mark.slow
def test_a_notebook_is_graded_exactly_with_longer_to_load_and_notes_on_its_cells():
    needs("IPython", "notebooks")
    cells = ["import time; time.sleep(0.7)", plays(4), "!touch made", "1 / 0"]
    code = [{"cell_type": "code", "source": cell} for cell in cells]
    files = {"ada.ipynb": json.dumps({"cells": code}), "bo.py": plays(4)}
    write(Path("class"), files)
    _, found = rows("--time-limit", 0.5)
    ada, bo = found["ada"], found["bo"]
    assert (ada["is_exact"], ada["share"]) == (True, bo["share"])
    assert "ZeroDivisionError: division by zero (ada.ipynb, cell 4" in ada["notes"]
    assert "shell commands" in ada["notes"]
