"""Notebooks and their exports, as IPython reads them."""

import builtins
import json
import os
import pickle
import subprocess
import sys

import pytest
from classroom import write
from helpers import needs

from pigcore import SetupError, State, load_policy
from pigcore.arena import submissions

IPython = needs("IPython", "notebooks")

BOT = "def bot(state):\n    return 'hold' if state.turn_total >= LIMIT else 'roll'\n"

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def threshold(policy):
    totals = range(1, 99)
    return next(n for n in totals if policy(State((0, 0), turn_total=n)) == "hold")


def notebook(*cells, path="my.ipynb", encoding="utf-8"):
    code = [{"cell_type": "code", "source": cell.splitlines(True)} for cell in cells]
    text = {"cell_type": "markdown", "source": "# Żółć, by Zoë"}
    with open(path, "w", encoding=encoding) as file:
        json.dump({"cells": [text, *code], "nbformat": 4}, file, ensure_ascii=False)
    return path


@pytest.mark.parametrize(
    "cells",
    [
        ["pip install nothing", "pwd", "LIMIT = 6"],
        ["?len", "len??", "LIMIT = 6"],
        ["    LIMIT = 6"],
        ["import asyncio\nLIMIT = await asyncio.sleep(0, 6)"],
        ["!echo one \\\n  two\nLIMIT = 6"],
        ["%%writefile given.py\nLIMIT = 6", "from given import LIMIT"],
        ["%%writefile given.py\nLIMIT = 6", "%run given.py"],
        ["LIMIT = %time 2 * 3"],
        ["%%time\nLIMIT = 6"],
        ["%%capture out\nprint(6)", "LIMIT = int(out.stdout)"],
        ["from __future__ import annotations", "LIMIT: Missing = 6"],
        ["if __name__ == '__main__':\n    LIMIT = 6"],
        ["%matplotlib inline\n%load_ext autoreload\n%autoreload 2\nLIMIT = 6"],
        ["if True:\n    files = !ls\n    LIMIT = 6 + len(files)\ndisplay(LIMIT)"],
        ["LIMIT = 6", "%%bash\nLIMIT=3\nls -l .", "%%timeit\nLIMIT = 3", ""],
        ["seven = 7\n%ls\nLIMIT = (13\n%seven)"],
        ["import pickle\nclass A: n = 6\nLIMIT = pickle.loads(pickle.dumps(A())).n"],
        ["from IPython import get_ipython\nget_ipython().system('ls')\nLIMIT = 6"],
    ],
)
def test_all_that_ipython_accepts_loads(cells):
    policy = load_policy(notebook("LIMIT = 2", *cells, BOT.replace("bot", "mine")))
    assert threshold(policy) == 6
    assert not any("failed" in note for note in policy.notes)


def test_no_shell_command_runs(monkeypatch):
    started = []
    monkeypatch.setattr(subprocess.Popen, "__init__", lambda *a, **_: started.append(a))
    monkeypatch.setattr(os, "system", started.append)
    commands = ["!touch made", "!!touch made", "x = !touch made", "mkdir made"]
    commands += ["%sx touch made", "%sc x=touch made", "%system touch made"]
    commands += ["%%bash\ntouch made", "%%script sh\ntouch made", "%%!\ntouch made"]
    commands += ["%alias go touch made", "%go", "%time !touch made", "%pip --version"]
    commands += ["%%capture\n!touch made", "get_ipython().system_raw('touch made')"]
    commands += ["%%writefile a.ipy\n!touch made", "%run a.ipy"]
    policy = load_policy(notebook(*commands, "LIMIT = 6", BOT))
    assert threshold(policy) == 6
    assert (started, os.path.exists("made")) == ([], False)
    (note,) = policy.notes
    assert note.startswith("These were not run: %%!, %%bash, ")
    assert note.endswith(", shell commands.")


def test_a_notebook_leaves_the_program_as_it_was(monkeypatch, tmp_path):
    def program():
        main, shell = sys.modules["__main__"], IPython.get_ipython()
        return main, shell, set(vars(builtins)), [*sys.path], hasattr(sys, "ps1")

    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "settings"))
    before = program()
    policy = load_policy(notebook("LIMIT = 6", BOT))
    assert threshold(pickle.loads(pickle.dumps(policy))) == 6
    assert (program(), os.listdir()) == (before, ["my.ipynb"])


@pytest.mark.parametrize(
    "cell",
    [
        "1 / 0",
        "x = (",
        "raise SystemExit",
        "def hold_at(n):\n    def bot(state): ...\n    return bot\n1 / 0",
        BOT + "1 / 0",
        "%%capture\n1 / 0",
    ],
)
@pytest.mark.filterwarnings("ignore:To exit")
def test_a_cell_that_fails_is_noted_and_the_rest_go_on(cell):
    policy = load_policy(notebook(BOT, cell, "LIMIT = 6"))
    assert threshold(policy) == 6
    (note,) = policy.notes
    assert note.startswith("A cell failed: ")
    assert "my.ipynb, cell 3, line" in note


def test_a_failure_in_a_file_that_a_cell_runs_is_noted():
    cells = "%%writefile given.py\n1 / 0", "%run given.py", "LIMIT = 6", BOT
    policy = load_policy(notebook(*cells))
    assert threshold(policy) == 6
    assert "ZeroDivisionError" in policy.notes[0]


def test_of_many_failures_the_first_are_noted():
    policy = load_policy(notebook("LIMIT = 6", BOT, *["1 / 0"] * 9))
    assert threshold(policy) == 6
    assert policy.notes[3:] == ("9 cells failed in all.",)


CLASS = "class Mine:\n    def __call__(self, state): return 'hold'\n"


@pytest.mark.parametrize(
    ("cells", "name"),
    [
        ([BOT, "import missing\n" + BOT], "bot"),
        ([BOT, BOT + "    return ("], "bot"),
        ([BOT + "1 / 0\n" + BOT], "bot"),
        ([BOT, "bot = train()"], "bot"),
        ([BOT, "%%time\n1 / 0\n" + BOT], "bot"),
        ([BOT, "%%capture\n1 / 0\n" + BOT], "bot"),
        ([BOT, "if __name__ == '__main__':\n    1 / 0\n    bot = None"], "bot"),
        ([CLASS, "1 / 0\n" + CLASS, "bot = Mine()"], "Mine"),
        (["def gap(state): ...", "1 / 0\nx = 1\ndef choose(state): ..."], "choose"),
    ],
)
def test_an_older_definition_never_stands_in_for_one_that_failed(cells, name):
    says = rf"did not get to define '{name}', as it raised \w+Error"
    with pytest.raises(SetupError, match=says):
        threshold(load_policy(notebook("LIMIT = 6", *cells)))


def test_a_later_cell_makes_good_a_definition_that_failed():
    assert threshold(load_policy(notebook("1 / 0\n" + BOT, "LIMIT = 6", BOT))) == 6


def test_ctrl_c_ends_a_notebook():
    with pytest.raises(KeyboardInterrupt):
        threshold(load_policy(notebook("raise KeyboardInterrupt", BOT)))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_notebook_loads_as_people_save_it(encoding):
    path = notebook("LIMIT = 6\r\n%ls\r\n", BOT, path="MY.IPYNB", encoding=encoding)
    assert threshold(load_policy(f"{path}:bot")) == 6


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    "lines",
    [
        "get_ipython().run_line_magic('matplotlib', 'inline'); LIMIT = 6",
        "get_ipython().run_cell_magic('time', '', '%ls\\nLIMIT = 6\\n')",
        "get_ipython().magic('time LIMIT = 6')",
        "get_ipython().system('ls')\n1 / 0\n# In[2]:\nLIMIT = 6",
        "!pip install nothing\r\nLIMIT = 6",
    ],
)
def test_a_file_that_was_exported_from_a_notebook_loads(tmp_path, lines, encoding):
    (tmp_path / "my.py").write_text(f"LIMIT = 2\n{lines}\n{BOT}", encoding)
    policy = load_policy("my.py")
    assert (policy.label.is_notebook, threshold(policy)) == (True, 6)


def test_a_helper_may_be_an_export(tmp_path):
    helper = "get_ipython().system('ls')\nLIMIT = 6\nif __name__ == '__main__': 1 / 0"
    write(tmp_path, {"my.py": f"from helper import LIMIT\n{BOT}", "helper.py": helper})
    policy = load_policy("my.py")
    assert threshold(policy) == 6
    assert policy.notes == ("These were not run: shell commands.",)


def test_without_ipython_a_run_that_meets_a_notebook_is_refused(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "IPython", None)
    write(tmp_path, {"bo.py": "seven = 7\nLIMIT = (13\n%seven)\ndisplay(1)\n" + BOT})
    assert threshold(submissions(tmp_path)["bo"]) == 6
    notebook(BOT)
    for find in (lambda: load_policy("my.ipynb"), lambda: submissions(tmp_path)):
        with pytest.raises(SetupError, match=r'my.ipynb.*pip install "\.\[notebooks]"'):
            find()


@pytest.mark.parametrize(
    "text", ["", BOT, "[]", "{}", '{"cells": [{"cell_type": "Code"}]}']
)
def test_what_is_no_notebook_is_said_to_be_none(tmp_path, text):
    (tmp_path / "my.ipynb").write_text(text)
    with pytest.raises(SetupError, match="no notebook in Jupyter's format"):
        load_policy("my.ipynb")
