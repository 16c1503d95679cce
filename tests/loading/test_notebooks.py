"""Notebooks, their exports, and files that were written to be run as scripts."""

import io
import json
import pickle

import pytest

from pigcore import SetupError, State, load_policy

BOT = "def bot(state):\n    return 'hold' if state.turn_total >= LIMIT else 'roll'\n"


def threshold(policy):
    return next(
        n for n in range(1, 99) if policy(State((0, 0), turn_total=n)) == "hold"
    )


def notebook(path, *cells, encoding="utf-8"):
    code = [
        {"cell_type": "code", "source": cell.splitlines(keepends=True)}
        for cell in cells
    ]
    cells = [{"cell_type": "markdown", "source": "# Żółć, by Zoë"}, *code]
    path.write_text(
        json.dumps({"cells": cells, "nbformat": 4}, ensure_ascii=False), encoding
    )
    return str(path)


@pytest.mark.parametrize(
    "cell",
    [
        "LIMIT = 6",
        "%matplotlib inline\n!echo it's here\nLIMIT = 6\nfiles = !ls\nlen?",
        "if True:\n    !pip install nothing\n    LIMIT = 6",
        "%time LIMIT = 6",
        "%%time\nLIMIT = 6",
        "%%capture\nLIMIT = 6",
        "%%writefile bot.py\nLIMIT = 6",
        "seven = 7\n%ls\nLIMIT = (13\n%seven)",
        "%ls\nLIMIT = len('''\n!five''')",
        "from __future__ import annotations\nLIMIT: Missing = 6\ndisplay(LIMIT, raw=True)",
        "LIMIT = 6\nif __name__ == '__main__':\n    input()",
    ],
)
def test_a_notebook_is_its_code_cells_without_the_commands_for_ipython(tmp_path, cell):
    path = notebook(
        tmp_path / "my.ipynb", "LIMIT = 2", cell, "%%bash\nLIMIT=3\nls -l .", "", BOT
    )
    assert threshold(pickle.loads(pickle.dumps(load_policy(path)))) == 6


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_notebook_loads_as_people_save_it(tmp_path, encoding):
    path = notebook(
        tmp_path / "MY.IPYNB", "LIMIT = 6\r\n%ls\r\n", BOT, encoding=encoding
    )
    assert threshold(load_policy(f"{path}:bot")) == 6


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    "line",
    [
        "get_ipython().run_line_magic('matplotlib', 'inline'); LIMIT = 6",
        "get_ipython().run_cell_magic('time', '', '%ls\\nLIMIT = 6\\n')",
        "get_ipython().run_line_magic('time', 'LIMIT = 6')",
        "get_ipython().system('pip install nothing'); LIMIT = 6; display(LIMIT)",
        "!pip install nothing\r\nLIMIT = 6",
    ],
)
def test_a_file_exported_from_a_notebook_loads(tmp_path, line, encoding):
    (tmp_path / "my.py").write_text(f"LIMIT = 2\n{line}\n{BOT}", encoding)
    assert threshold(load_policy(f"{tmp_path}/my.py")) == 6


@pytest.mark.parametrize(
    ("cell", "error"), [("%ls\n1 / 0", "ZeroDiv"), ("%ls\nx = (", "Syntax")]
)
def test_an_error_in_a_notebook_has_its_cell_and_line(tmp_path, cell, error):
    with pytest.raises(SetupError, match=rf"{error}.*my.ipynb, cell 3, line 2\)"):
        load_policy(notebook(tmp_path / "my.ipynb", BOT, cell))(State((0, 0)))


@pytest.mark.parametrize("text", ["", BOT, "[]", "{}", '{"cells": [{"source": 1}]}'])
def test_what_is_no_notebook_is_said_to_be_none(tmp_path, text):
    (tmp_path / "my.ipynb").write_text(text)
    with pytest.raises(SetupError, match="no notebook in Jupyter's format"):
        load_policy(f"{tmp_path}/my.ipynb")(State((0, 0)))


@pytest.mark.parametrize(
    ("game", "is_told"),
    [
        ("input()", True),
        ("raise SystemExit", True),
        ("import menu", True),
        ("1 / 0", False),
    ],
)
def test_a_game_at_the_top_level_is_told_of_the_main_guard(
    tmp_path, monkeypatch, game, is_told
):
    monkeypatch.setattr("sys.stdin", io.StringIO())
    (tmp_path / "menu.py").write_text("input()")
    (tmp_path / "my.py").write_text(BOT + game)
    with pytest.raises(SetupError, match=r"\.py, line") as caught:
        load_policy(f"{tmp_path}/my.py")(State((0, 0)))
    assert ('if __name__ == "__main__"' in str(caught.value)) == is_told
