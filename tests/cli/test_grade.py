"""``pigcore grade``, and the folders, files and signals that ``arena`` shares."""

import csv
import json
import os
import signal
import sys
import time
from pathlib import Path

import classroom
import pytest
from classroom import has_ended, plays, write
from helpers import pigcore
from terminal import assert_refused, in_process, on_a_terminal, posix, running

from pigcore import PIG, HoldAt
from pigcore.analysis import critique

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

QUICK = ("--target", "12", "--time-limit", "600")


def test_a_lone_bot_gets_its_critique_and_a_broken_one_status_1():
    write(
        Path(),
        {"mine.py": "import pigcore\nmine = pigcore.HoldAt(5)", "bad.py": "\n1 / 0"},
    )
    mine, bad = (
        in_process("grade", "mine.py", *QUICK),
        in_process("grade", "bad.py", *QUICK),
    )
    assert (mine.returncode, bad.returncode) == (0, 1)
    assert mine.stdout.endswith(
        f"\nmine.py\n\n{critique(HoldAt(5), PIG.replace(target=12))}\n"
    )
    assert "ZeroDivisionError: division by zero (" in bad.stdout
    assert bad.stdout.endswith("bad.py, line 2).\n")


@pytest.mark.slow
def test_a_class_gets_a_row_and_a_feedback_file_for_everybody():
    choice = "def choice(total, mine, theirs): return total < {}\ndef add(a, b, c): ..."
    files = {"=Zoë.py": choice.format(9), "pace.py": choice.format(3), "Pace/a.py": "("}
    write(Path("class"), files | classroom.LITTER)
    flags = "--name choice --arguments turn_total,score,best_opponent_score "
    flags += "--true-means roll --csv a.csv --json a.json --feedback out/notes "
    flags += "--seed 1 --jobs 2"
    result = in_process("grade", "class/", "pace", "hold:1", *flags.split(), *QUICK)
    rows = json.loads(Path("a.json").read_bytes())["grades"]
    log = dict(line.split(" ", 2)[:0:-1] for line in result.stderr.splitlines())
    assert (result.returncode, [*log.values()]) == (
        0,
        ["1/5", "2/5", "3/5", "4/5", "5/5"],
    )
    assert {"Pace: broken", f"=Zoë: {rows[2]['share']:.2%}"} < log.keys()
    assert [row["name"] for row in rows] == [
        "pace #2",
        "hold:1",
        "=Zoë",
        "pace",
        "Pace",
    ]
    assert all(f"{row['share']:.2%}" in result.stdout for row in rows[:-1])
    sheet = list(csv.DictReader(Path("a.csv").read_text("utf-8-sig").splitlines()))
    assert (sheet[2]["name"], float(sheet[2]["share"])) == ("'=Zoë", rows[2]["share"])
    notes = {path.name: path.read_text("utf-8") for path in Path("out/notes").iterdir()}
    assert len({name.casefold() for name in notes}) == 5
    assert rows[1]["habit"][:30] in notes["hold_1.txt"]
    assert "SyntaxError" in notes["Pace.txt"]


@pytest.mark.slow
def test_every_output_has_the_file_the_id_the_notes_and_what_was_passed_over():
    gambler = plays("random.randint(4, 9)", "import random")
    files = {"lakeana_41_907_bot.py": gambler, "moorbo_42_908_bot.py": "("}
    write(Path("class"), files | {"slides.pdf": "%PDF"})
    flags = ["--games", 20, "--csv", "a.csv", "--json", "a.json", "--feedback", "out"]
    output = in_process("grade", "class", *flags, *QUICK).stdout
    data = json.loads(Path("a.json").read_bytes())
    row, _ = data["grades"]
    sheet, _ = csv.DictReader(Path("a.csv").read_text().splitlines())
    assert (row["id"], row["file"], row["games"]) == ("41", "lakeana_41_907_bot.py", 20)
    assert row["notes"].startswith("It is sampled, as ")
    assert all(sheet[key] == str(row[key]) for key in ("id", "file", "games", "notes"))
    for text in (output, Path("out/lakeana.txt").read_text()):
        assert all(
            part in text
            for part in (" 41", row["file"], row["notes"], str(data["seed"]))
        )
    ((path, reason),) = map(dict.values, data["passed_over"])
    assert (path, f"{path}: {reason}" in output, data["missing"]) == (
        "slides.pdf",
        True,
        [],
    )


@posix
@pytest.mark.slow
@pytest.mark.parametrize(
    ("ending", "jobs"), [(signal.SIGTERM, "2"), (signal.SIGINT, "3")]
)
def test_a_run_that_is_stopped_writes_the_finished_rows_and_names_the_missing(
    ending, jobs
):
    write(
        Path("class"),
        {"a.py": "import time; time.sleep(600)", "b.py": "(", "c.py": plays(9)},
    )
    flags = ["--jobs", jobs, "--csv", "a.csv", "--json", "a.json", "--feedback", "out"]
    with running("grade", "class", *flags, *QUICK) as process:
        assert [process.stderr.readline().split()[1] for _ in range(2)] == [
            b"1/3",
            b"2/3",
        ]
        process.send_signal(ending)
        output, error = process.communicate(timeout=60)
    assert process.returncode == 128 + ending
    assert error == b"pigcore: stopped: 1 of 3 grades are missing\n"
    assert output.endswith(b"Missing, as the run was stopped: a\n")
    data = json.loads(Path("a.json").read_bytes())
    assert ([row["name"] for row in data["grades"]], data["missing"]) == (
        ["c", "b"],
        ["a"],
    )
    assert len(Path("a.csv").read_text().splitlines()) == 3
    assert sorted(os.listdir("out")) == ["b.txt", "c.txt"]


@pytest.mark.slow
def test_the_arena_disqualifies_and_silences_a_folders_bots_by_default():
    write(
        Path("class"),
        {"a.py": plays(5, "", "print(1)"), "b.py": plays(9), "c.py": "input()"},
    )
    result = pigcore(
        "arena", "class", "hold:3", "--exact", "--target", 12, "--json", "a.json"
    )
    assert (result.returncode, result.stderr, len(result.stdout.splitlines())) == (
        0,
        "",
        9,
    )
    rows = json.loads(Path("a.json").read_bytes())["standings"]
    assert [(row["name"], row["disqualified"]) for row in rows][::3] == [
        ("b", False),
        ("c", True),
    ]


def test_the_arena_adapts_a_file_that_it_loads_at_once():
    write(Path(), {"a.py": "def choice(total, mine): return total >= 20"})
    assert "--arguments" in in_process("arena", "a.py", "pace").stderr
    flags = ("arena", "a.py", "pace", "--games", 20, "--arguments", "Turn-Total, score")
    assert "--true-means" in in_process(*flags).stderr
    assert in_process(*flags, "--true-means", "HOLD").returncode == 0


HANGS = "open(f'{}/{{os.getpid()}}.pid', 'w').close(); sum(iter(int, 1))"


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(
    ("flags", "ending"),
    [
        ("grade class --jobs 1", signal.SIGINT),
        ("compare class/a.py pace --jobs 1", signal.SIGTERM),
        pytest.param("grade class --jobs 2", signal.SIGTERM, marks=pytest.mark.slow),
        pytest.param("arena class --jobs 2", signal.SIGINT, marks=pytest.mark.slow),
        pytest.param("grade class --jobs 1", signal.SIGKILL, marks=pytest.mark.slow),
        pytest.param("arena class --jobs 2", signal.SIGKILL, marks=pytest.mark.slow),
    ],
)
def test_a_signal_ends_the_run_in_one_line_and_nothing_is_left(flags, ending, tmp_path):
    starts = "import os, subprocess; _other = subprocess.Popen(['sleep', '600'])"
    starts += f"; open(f'{tmp_path}/{{_other.pid}}.started', 'w').close()"
    source = plays(9, starts, HANGS.format(tmp_path))
    write(Path("class"), {"a.py": source, "b.py": source})
    os.mkdir("temporary")
    environment = os.environ | {"TMPDIR": str(tmp_path / "temporary")}
    flags = [*flags.split(), "--time-limit", "600", "--target", "9"]
    with running(*flags, start_new_session=True, env=environment) as process:
        while not list(Path().glob("*.pid")):
            assert process.poll() is None
            time.sleep(0.02)
        if ending == signal.SIGINT:
            os.killpg(process.pid, ending)  # A terminal signals the workers too.
        else:
            process.send_signal(ending)
        error = process.communicate(timeout=60)[1].decode()
    if ending != signal.SIGKILL:
        assert (process.returncode, error.count("\n")) == (128 + ending, 1)
        assert error.startswith("pigcore: stopped")
        assert os.listdir("temporary") == []
    assert all(has_ended(path.stem) for path in Path().glob("[0-9]*"))


@posix
@pytest.mark.parametrize(
    "flags",
    [
        "arena pace hold:5 --games 9 --csv",
        pytest.param("grade pace --json", marks=pytest.mark.slow),
    ],
)
def test_on_a_full_disk_the_old_file_stays_and_the_results_are_still_shown(flags):
    import resource

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))

    Path("old").write_text("old")
    with running(
        *flags.split(), "old", "--overwrite", "--target", "12", preexec_fn=fill_the_disk
    ) as process:
        output, error = (text.decode() for text in process.communicate(timeout=60))
    assert (process.returncode, error.count("\n"), "'old'" in error) == (2, 1, True)
    assert (os.listdir(), Path("old").read_text(), "%" in output) == (
        ["old"],
        "old",
        True,
    )


@posix
@pytest.mark.parametrize(
    "more", [pytest.param("--jobs 2", marks=pytest.mark.slow), "--time-limit 600"]
)
def test_the_arena_needs_no_standard_error(more):
    flags = f"arena pace hold:5 --games 9 {more}"
    with running(*flags.split(), preexec_fn=lambda: os.close(2)) as process:
        assert b"hold:5" in process.communicate(timeout=60)[0]
    assert process.returncode == 0


@posix
@pytest.mark.slow
def test_a_terminal_sees_the_progress():
    screen = on_a_terminal("grade", "pace", "hold:5", *QUICK)
    assert all(
        part in screen for part in ("  0% pace", " 50% hold:5", f"[{'#' * 30}] 100%")
    )


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        ("missing.py", "cannot read 'missing.py'"),
        ("missing/", "cannot read the folder 'missing/'"),
        (".", "no .py file"),
        ("pace --time-limit 0", "time_limit"),
        ("pace --jobs 0", "--jobs"),
        ("pace --games 1", "games"),
        ("pace --target 501", "500"),
        ("pace --csv no/folder.csv", "folder that exists"),
        (f"pace --feedback {os.devnull}/notes", "cannot make the folder"),
        ("math:sqrt --arguments points", "no argument 'points'"),
    ],
)
def test_a_bad_option_gives_one_line_and_status_2(flags, says):
    assert_refused(in_process("grade", *flags.split()), says)
