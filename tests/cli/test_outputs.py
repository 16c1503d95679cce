"""``grade``, ``arena`` and ``solve`` destroy nothing with the files that they write."""

import csv
import os
import signal
import zipfile
from pathlib import Path

import pytest
from classroom import plays, write
from terminal import assert_refused, in_process, posix, running

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

QUICK = ("--target", "6")
RULE = "def rule(state, throw): return throw"


@pytest.fixture
def course(in_an_empty_folder):
    files = {"ada.py": plays(3), "bo.py": plays(4), "helper.py": "", "rule.py": RULE}
    files |= {"class/cy/bot.py": plays(3), "class/cy/table.json": "{}"}
    files |= {"class/di.py": plays(4), "class/di.txt": "My essay", "r.json": "{}"}
    files |= {"grades.csv": "name,mark\nada,A\n", "feedback/ada.py.txt": "Well done!"}
    write(Path(), files)
    with zipfile.ZipFile("class.zip", "w") as archive:
        archive.writestr("ed.py", plays(3))
        archive.writestr("flo.py", plays(4))


def all_files():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def assert_refused_without_a_trace(command, says):
    before = all_files()
    assert_refused(in_process(*command.split(), *QUICK), says)
    assert all_files() == before


@pytest.mark.usefixtures("course")
@pytest.mark.parametrize(
    "command",
    [
        "grade ada.py --csv grades.csv --feedback new/notes",
        "grade ada.py --json grades.csv --csv new.csv",
        "grade ada.py --feedback feedback --csv new.csv",
        "grade bo.py --feedback feedback",
        "arena ada.py bo.py --csv grades.csv",
        "arena ada.py bo.py --json grades.csv",
        "solve --json grades.csv",
    ],
)
def test_a_file_that_exists_is_refused(command):
    assert_refused_without_a_trace(command, "--overwrite")


@pytest.mark.usefixtures("course")
@pytest.mark.parametrize("leave", ["", " --overwrite"])
@pytest.mark.parametrize(
    "command",
    [
        "grade --csv ada.py bo.py",
        "grade ada.py:bot --csv class/../ada.py",
        "grade ada.py --json helper.py",
        "grade class --json class/cy/table.json",
        "grade class.zip --csv class.zip",
        "arena ada.py bo.py --rules r.json --json ./r.json",
        "arena ada.py bo.py --house-rule rule.py:rule --csv rule.py",
        "solve --rules r.json --json r.json",
    ],
)
def test_a_file_that_the_run_reads_is_never_replaced(command, leave):
    assert_refused_without_a_trace(command + leave, "never replaced")


@pytest.mark.usefixtures("course")
def test_feedback_never_replaces_a_students_file():
    command = "grade class --feedback class --overwrite"
    assert_refused_without_a_trace(command, "never replaced")


@posix
@pytest.mark.usefixtures("course")
@pytest.mark.parametrize("link", [os.link, os.symlink])
@pytest.mark.parametrize(
    ("file", "other_name", "command"),
    [
        ("r.json", "out", "solve --rules r.json --json out"),
        ("r.json", "in.json", "solve --rules in.json --json r.json"),
        ("ada.py", "out", "grade ada.py:bot --csv out"),
        ("class/cy/table.json", "out", "grade class --csv out"),
        ("grades.csv", "class/cy/data.csv", "grade class --csv grades.csv"),
    ],
)
def test_a_link_does_not_hide_that_a_file_is_read(link, file, other_name, command):
    link(os.path.abspath(file), other_name)
    assert_refused_without_a_trace(f"{command} --overwrite", "never replaced")


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        ("--feedback new --games 1", "games"),
        ("--feedback new --csv no/folder.csv", "folder that exists"),
        ("--feedback new --csv new/pace.txt", "its own file"),
        ("--feedback new --csv new", "its own file"),
    ],
)
def test_a_refused_command_makes_no_folder(flags, says):
    assert_refused_without_a_trace(f"grade pace {flags}", says)


@pytest.mark.parametrize(
    "command", ["solve --json old", "arena pace hold:3 --games 4 --csv old"]
)
def test_overwrite_replaces_an_earlier_runs_file(command):
    Path("old").write_text("old")
    assert in_process(*command.split(), *QUICK, "--overwrite").returncode == 0
    assert os.listdir() == ["old"]
    assert len(Path("old").read_text()) > 100


@pytest.mark.slow
def test_feedback_goes_into_an_empty_folder_and_again_with_overwrite():
    os.mkdir("out")
    command = ("grade", "pace", *QUICK, "--feedback", "out", "--csv", "out/all.csv")
    assert in_process(*command).returncode == 0
    write(Path("out"), {"pace.txt": "edited", "mine.txt": "mine"})
    assert in_process(*command, "--overwrite").returncode == 0
    assert Path("out/pace.txt").read_text().startswith("Rules:")
    assert Path("out/mine.txt").read_text() == "mine"


@pytest.mark.slow
def test_a_file_that_is_made_during_the_run_stays():
    path = os.path.abspath("a.csv")
    Path("bot.py").write_text(plays(3, f"open({path!r}, 'w').write('mine')"))
    result = in_process("grade", "bot.py", *QUICK, "--csv", "a.csv")
    assert "'a-2.csv'" in result.stderr
    assert Path("a.csv").read_text() == "mine"
    assert "bot.py" in Path("a-2.csv").read_text()


@posix
@pytest.mark.slow
def test_a_stopped_run_writes_its_rows_beside_the_old_file():
    write(Path("class"), {"a.py": "import time; time.sleep(600)", "b.py": plays(3)})
    write(Path(), {"a.csv": "a hundred rows", "a.json": "a hundred rows"})
    flags = "--jobs 2 --time-limit 600 --csv a.csv --json a.json --overwrite"
    with running("grade", "class", *flags.split(), *QUICK) as process:
        next(line for line in process.stderr if b"1/2" in line)
        process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=60)[1].decode()
    for extension in ("csv", "json"):
        assert Path(f"a.{extension}").read_text() == "a hundred rows"
        assert "b.py" in Path(f"a-2.{extension}").read_text()
        assert f"'a-2.{extension}'" in errors


@posix
@pytest.mark.slow
def test_what_a_terminal_would_obey_is_spelled_out_in_every_file():
    write(
        Path("class"), {"a\x1b[2J\u202e.py": plays(3), "b.py": "raise OSError('\\a')"}
    )
    in_process("grade", "class", *QUICK, "--csv", "out/a.csv", "--feedback", "out")
    paths = list(Path("out").iterdir())
    assert len(paths) == 3
    for path in paths:
        assert (path.name + path.read_text("utf-8-sig")).replace("\n", "").isprintable()
    rows = csv.DictReader(Path("out/a.csv").read_text("utf-8-sig").splitlines())
    assert next(rows)["file"] == r"a\x1b[2J\u202e.py"
