"""The command on Windows. The script beside this file runs it under Wine."""

import _winapi
import json
import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from pigcore import Record

SECONDS = 90  # For one command. A busy machine starts a process under Wine slowly.
SOUND = "def bot(state):\n    return 'hold' if state.turn_total >= 8 else 'roll'\n"
HANGS = "def bot(state):\n    while True: pass\n"
CRASHES = "import ctypes\ndef bot(state):\n    ctypes.c_int.from_address(0).value\n"
SIGNS_IN_AND_HANGS = """\
import os, subprocess, sys
def bot(state):
    other = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    for process in other.pid, os.getpid():
        open(f"{process}.pid", "w").close()
    while True: pass
"""
# As a key press does, this interrupts every process on the console of the given one.
PRESS_CTRL_C = """\
import ctypes, sys
kernel = ctypes.windll.kernel32
kernel.FreeConsole()
assert kernel.AttachConsole(int(sys.argv[1]))
assert kernel.SetConsoleCtrlHandler(None, True)
assert kernel.GenerateConsoleCtrlEvent(0, 0)
"""


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    os.mkdir("temporary")
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    yield
    assert os.listdir("temporary") == []


@contextmanager
def running(line):
    """Start the command on its own console, so that Ctrl-C reaches nothing else."""
    process = subprocess.Popen(
        [sys.executable, "-m", "pigcore", *line.split()],
        **dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE),
        encoding="utf-8",
        env={**os.environ, "PYTHONIOENCODING": "utf-8", "LANGUAGE": "en"},
        creationflags=subprocess.CREATE_NO_WINDOW,
    )
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def pigcore(line, typed=""):
    with running(line) as process:
        output, errors = process.communicate(typed, timeout=SECONDS)
    assert process.returncode == 0, output + errors
    return output


def has_ended(pid):
    try:
        handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, pid)
    except OSError as error:
        return (
            error.winerror == 87
        )  # Windows calls an unknown process an invalid parameter.
    return _winapi.WaitForSingleObject(handle, 1000 * SECONDS) == _winapi.WAIT_OBJECT_0


def test_a_saved_game_goes_on_to_the_end_that_it_would_have_had():
    new, moves = (
        "play --human Żaneta --bot hold:5 --target 20 --seed 1",
        "h\n" + "r\nr\nh\n" * 50,
    )
    pigcore(f"{new} --save whole.json", typed="r\n" + moves)

    output = pigcore(f"{new} --save żółw.json", typed="r\nq\n")
    assert "Żaneta throws 2, for a turn total of 2." in output
    assert Record.load("żółw.json").state.turn_total == 2

    output = pigcore(output.rpartition("To go on: pigcore ")[2], typed=moves)
    assert re.search(r" wins with [23]\d\.", output)
    assert Record.load("żółw.json") == Record.load("whole.json")


def test_a_bot_that_hangs_or_crashes_gets_a_broken_row_and_the_others_a_grade():
    Path("class").mkdir()
    for name, source in {"crashes": CRASHES, "hangs": HANGS, "sound": SOUND}.items():
        Path(f"class/{name}.py").write_text(source)
    output = pigcore("grade class --target 20 --time-limit 5 --json grades.json")
    rows = (
        r"1  sound +sound.py +23.13%  exact\n-  crashes .* broken\n-  hangs .* broken"
    )
    assert re.search(rows, output)
    grades = json.loads(Path("grades.json").read_text("utf-8"))["grades"]
    errors = {grade["name"]: grade["error"] for grade in grades}
    assert re.search(r"deciding .* crashed .*crashes.py, line 3", errors["crashes"])
    assert re.search(
        r"deciding .* time limit of 5 s .*hangs.py, line 2", errors["hangs"]
    )


@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_ends_a_tournament_while_bots_hang_and_all_that_they_started(jobs):
    Path("hangs.py").write_text(SIGNS_IN_AND_HANGS)
    with running(f"arena hangs.py hangs.py --jobs {jobs} --time-limit 600") as process:
        deadline = time.monotonic() + SECONDS
        # Wait for every worker: until it has started, it cannot ignore Ctrl-C.
        while len(list(Path().glob("*.pid"))) < 2 * jobs:
            assert process.poll() is None, process.stderr.read()
            assert time.monotonic() < deadline
            time.sleep(0.1)
        press = [sys.executable, "-c", PRESS_CTRL_C, str(process.pid)]
        subprocess.run(press, check=True)
        errors = process.communicate(timeout=SECONDS)[1]
    assert (process.returncode, errors) == (130, "pigcore: stopped\n")
    assert all(has_ended(int(path.stem)) for path in Path().glob("*.pid"))
