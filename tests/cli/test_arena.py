import csv
import json
from pathlib import Path

import pytest
from helpers import needs, pigcore
from terminal import (
    assert_refused,
    in_process,
    on_a_terminal,
    posix,
)

from pigcore import BIG_PIG, Bot, HoldAt, KeepPace, adapt
from pigcore.analysis import Expert
from pigcore.arena import compare, tournament

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


@pytest.mark.parametrize("jobs", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_the_arena_gives_the_librarys_standings_with_any_number_of_jobs(jobs):
    Path("=my.py").write_text(
        "import pigcore\ncareful = lambda s: pigcore.HoldAt(9)(s)"
    )
    field = {"hold:20": HoldAt(), "pace": KeepPace(), "expert": Expert()}
    field["=my.py:careful"] = HoldAt(9)
    expected = tournament(
        field, BIG_PIG.replace(target=30), games=90, table_size=3, seed=4
    )
    flags = "--variant big-pig --target 30 --games 90 --table-size 3 --seed 4"
    flags += " --csv a --json b"
    result = pigcore("arena", *field, *flags.split(), "--jobs", jobs)
    assert (result.stderr, result.stdout.partition("\n\n")[2]) == ("", f"{expected}\n")
    assert json.loads(Path("b").read_bytes()) == {
        "seed": 4,
        "standings": expected.to_rows(),
    }
    rows = {
        row["name"]: row for row in csv.DictReader(Path("a").read_text().splitlines())
    }
    assert float(rows["'=my.py:careful"]["share"]) == expected["=my.py:careful"].share


@pytest.mark.slow
def test_a_seed_repeats_a_bot_of_global_chance_with_any_number_of_jobs():
    needs("numpy", "numpy")
    Path("odd.py").write_text(
        "import numpy\nORDER = [*{str(number) for number in range(2, 40)}]\n"
        "def bot(s):\n"
        "    limit = int(numpy.random.choice(ORDER))\n"
        "    return 'hold' if s.turn_total > limit else 'roll'"
    )
    flags = ("arena", "odd.py", "pace", "--games", 300, "--seed", 1)
    one, other = (
        pigcore(*flags, "--jobs", n, PYTHONHASHSEED=str(n)).stdout for n in (1, 2)
    )
    assert "odd.py" in one
    assert one == other


def test_exact_standings_and_twins():
    output = in_process("arena", "hold:8", "HOLD:8", "--exact", "--target", 20).stdout
    assert (
        output.count("50.00%"),
        output.count("hold:8 #2"),
        output.count("Exact."),
    ) == (2, 1, 1)


@pytest.mark.parametrize("jobs", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_a_faulty_bot_stops_the_arena_or_forfeits(jobs):
    Path("odd.py").write_text("def bot(state): raise ValueError('\\x1b[2J')")
    flags = ("arena", "pace", "odd.py:bot", "--games", 20, "--jobs", jobs)
    stopped, finished = pigcore(*flags), pigcore(*flags, "--on-error", "forfeit")
    assert (stopped.returncode, stopped.stderr.count("\n"), finished.returncode) == (
        1,
        1,
        0,
    )
    for text in (stopped.stderr, finished.stdout):
        assert "'odd.py:bot' failed while deciding at State(" in text
        assert "\x1b" not in text


@pytest.mark.parametrize("jobs", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_a_bot_that_ends_its_process_is_named_in_one_line(jobs):
    Path("odd.py").write_text("import os\ndef bot(state): os._exit(0)")
    result = pigcore("arena", "pace", "odd.py:bot", "--jobs", jobs)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "'odd.py:bot' failed while deciding" in result.stderr


@pytest.mark.slow
@posix
def test_a_terminal_gets_a_progress_bar():
    assert f"Playing [{'#' * 30}] 100%" in on_a_terminal("arena", "pace", "hold:20")


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        ("solve --target 501", "at most 500"),
        ("arena pace", "2 entrants"),
        ("arena pace pace --jobs 0", "--jobs"),
        ("arena pace pace --games 0", "games"),
        ("arena pace pace --csv no/folder.csv", "folder that exists"),
        ("arena pace pace --csv a --json a", "its own file"),
        ("arena pace pace pace --exact --table-size 3", "tables of 2"),
        ("dance", "replay"),
    ],
)
def test_a_bad_option_gives_one_line_and_status_2(flags, says):
    assert_refused(in_process(*flags.split()), says)


def test_help_and_version():
    assert "rank bots" in pigcore().stdout
    assert pigcore("--version").stdout.startswith("pigcore 0.")


@pytest.mark.parametrize("jobs", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_compare_gives_the_librarys_verdict_under_the_names_that_were_typed(jobs):
    Path("new.py").write_text("def bot(total): return total < 9")
    new = Bot("new.py", adapt(lambda total: total < 9, "turn_total", true_means="roll"))
    options = {
        "against": Bot("hold:5", HoldAt(5)),
        "table_size": 3,
        "games": 90,
        "seed": 4,
    }
    expected = compare(
        Bot("hold:5", HoldAt(5)), new, BIG_PIG.replace(target=30), **options
    )
    flags = "--variant big-pig --target 30 --games 90 --table-size 3 --seed 4"
    flags += " --against hold:5"
    flags += f" --arguments turn_total --true-means roll --jobs {jobs}"
    result = pigcore("compare", "hold:5", "new.py", *flags.split())
    assert (result.stderr, result.stdout.partition(" Seed: 4.\n\n")[2]) == (
        "",
        f"{expected}\n",
    )


@pytest.mark.slow
def test_compare_seats_every_opponent_and_takes_the_limits():
    Path("a.py").write_text("def bot(state): return 'hold'")
    Path("b.py").write_text("import time\ndef bot(state): time.sleep(600)")
    flags = ["compare", "a.py", "hold:9", "--target", 9, "--jobs", 1]
    flags += ["--match", 5, "--memory-limit", 0]
    output = in_process(*flags, "--against", "a.py", "--against", "hold:3").stdout
    assert "(exact)" in output
    assert "against a.py and hold:3." in output
    result = in_process(*flags, "--against", "b.py", "--time-limit", 0.1)
    assert result.returncode == 1
    assert "'b.py' failed while deciding at State(" in result.stderr
