"""Which of a student's files has the bot."""

import os
import sys

import classroom
import pytest
from classroom import plays, write
from handins import FORMS, Found, hand_in, needs_ipython, notebook, zipped
from handins import outcome as threshold

from pigcore import PIG, SetupError
from pigcore.arena import submissions, tournament

NO_CODE = "there is no .py file or notebook"
WITH_HELPER = plays("helper.LIMIT", "import helper")


def test_every_submission_is_found_and_none_is_run(tmp_path):
    write(
        classroom.whole_class(tmp_path),
        {"ran.py": "open(__file__ + '.ran', 'w').close()"},
    )
    found = submissions(tmp_path)
    assert set(found) == {"ran", *classroom.SOUND_NAMES, *classroom.BROKEN}
    assert list(found) == sorted(found, key=str.casefold)
    assert not (tmp_path / "ran.py.ran").exists()


def test_a_submission_plays_like_any_policy_and_has_its_own_helpers(tmp_path):
    found = submissions(classroom.whole_class(tmp_path))
    limits = [threshold(found[name]) for name in ("amy", "bob", "cy", "random")]
    assert limits == [5, 12, 7, 8]


def test_a_classmates_file_hides_no_installed_module_but_can_be_imported(tmp_path):
    mine = plays("given.LIMIT", "import colorsys, given; colorsys.rgb_to_hsv")
    write(tmp_path, {"colorsys.py": "1 / 0", "given.py": "LIMIT = 6", "amy.py": mine})
    assert threshold(submissions(tmp_path)["amy"]) == 6


@pytest.mark.parametrize(
    ("files", "name"),
    [
        ({"mine.py": plays(6), "main.py": "import mine\ninput()"}, None),
        ({"bot.py": plays(6), "odds.py": "def gap(state): ..."}, None),
        ({"bot.py": plays(6), "play.py": "import bot as mine\nbot = mine.bot"}, None),
        ({"bot.py": plays(6), "copy/bot.py": f"# A copy\r\n{plays(6)}"}, None),
        ({"bot.py": "from mine import bot", "mine.py": plays(6)}, None),
        ({"a.py": plays(6), "b.py": "def make():\n    def bot(s): ..."}, None),
        ({"bot.py": plays(6), "damaged.ipynb": ""}, None),
        ({"bot.py": plays(6).replace("bot", "f"), "test_bot.py": plays(7)}, None),
        (
            {
                "a.py": plays(6, "import b").replace("bot", "f"),
                "b.py": "def g(state): ...",
            },
            None,
        ),
        ({"a.py": plays(6).replace("bot", "f"), "bot.py": plays(7)}, "f"),
        (
            {"__init__.py": plays("a.LIMIT", "from . import a"), "a.py": "LIMIT = 6"},
            None,
        ),
        ({"__init__.py": "", "a.py": plays(6).replace("bot", "f")}, None),
    ],
)
def test_the_file_with_the_policy_is_found_in_a_students_folder(tmp_path, files, name):
    write(tmp_path / "amy", files)
    write(tmp_path, {"bo.py": plays(5)})
    assert threshold(submissions(tmp_path, name=name)["amy"]) == 6


@pytest.mark.skipif(
    sys.platform != "linux", reason="needs file names that only Linux allows"
)
def test_any_file_gets_a_name_of_its_own_and_what_cannot_be_used_gets_an_error(
    tmp_path,
):
    names = ["amy ", "a\n\x1bb", " ", "x" * 200, os.fsdecode(b"\xff")]
    write(tmp_path, {f"{name}.py": plays(6) for name in names})
    write(tmp_path, {"amy/one.py": plays(6), "amy/two.py": plays(7)})
    (tmp_path / "link.py").symlink_to("nowhere")
    standings = tournament(
        submissions(tmp_path), PIG.replace(target=9), games=4, on_error="disqualify"
    )
    assert set(standings) == {"amy", "amy #2", "a ?b", "?", "? #2", "x" * 90, "link"}
    assert (
        "any of 'amy/one.py', 'amy/two.py' may have the bot"
        in standings["amy"].first_error
    )
    assert "No such file" in standings["link"].first_error
    assert sum(row.disqualified for row in standings.values()) == 2


def test_all_are_adapted_alike(tmp_path):
    write(
        tmp_path,
        {"amy.py": "def choice(total, mine): return total < 6\ndef add(a, b): ..."},
    )
    options = {
        "name": "choice",
        "arguments": ["turn_total", "score"],
        "true_means": "roll",
    }
    for path in (tmp_path, tmp_path / "amy.py"):
        assert threshold(submissions(path, **options)["amy"]) == 6


@pytest.mark.parametrize(
    ("folder", "options", "says"),
    [
        ("missing", {}, "cannot read the folder 'missing'"),
        ("missing.py", {}, "cannot read 'missing.py'"),
        (".", {}, "no .py file"),
        ("missing.zip", {}, r"cannot unpack 'missing.zip' \(No such file"),
        (".", {"file": "bot"}, "file must name a .py file"),
        (".", {"on_skip": []}, "on_skip must be a function"),
        (7, {}, "must be a path"),
        (".", {"name": "my bot"}, "name must be"),
        (".", {"arguments": "score"}, "a list or a tuple"),
        (".", {"arguments": ["points"]}, "no argument 'points'"),
    ],
)
@pytest.mark.usefixtures("in_an_empty_folder")
def test_a_bad_request_is_refused_with_the_reason(folder, options, says):
    with pytest.raises(SetupError, match=says):
        submissions(folder, **options)


@pytest.mark.parametrize("form", FORMS)
def test_every_student_has_a_row_and_all_else_a_line(tmp_path, form):
    rest = ["amy/essay.pdf", "bo/README", "cy/bot.py.txt", "dee.py.txt", "art/pig.png"]
    files = dict.fromkeys([*rest, "ida/.gitkeep"], "")
    files |= {"gus.zip": zipped({"a.py": plays(6)}), "hal.zip": zipped({})}
    found = Found(hand_in(tmp_path, files, form))
    assert found.outcomes == {
        "amy": f"{NO_CODE}: it has 'amy/essay.pdf'",
        "bo": f"{NO_CODE}: it has 'bo/README'",
        "cy": f"{NO_CODE}: it has 'cy/bot.py.txt'",
        "gus": 6,
        "hal": f"{NO_CODE}: it has 'hal.zip'",
        "ida": f"{NO_CODE}: it has nothing",
    }
    assert found.skipped == dict.fromkeys(rest[3:], "not a .py file or a notebook")


def test_a_named_file_wins_and_the_others_are_listed(tmp_path):
    files = {
        "bot.py": WITH_HELPER,
        "helper.py": "from . import (\n    deep,\n)\nLIMIT = deep.LIMIT",
        "deep.py": "LIMIT = 5",
        "__init__.py": "",
        "examples/bot.py": plays(2),
        "tests/test_bot.py": "import bot",
    }
    write(tmp_path / "amy", files)
    found = Found(tmp_path, file="bot.py", layout="plain")
    assert (found.outcomes["amy"], found.labels["amy"].file) == (5, "amy/bot.py")
    assert "'amy/examples/bot.py', which was passed over" in found.notes["amy"]
    others = ["amy/examples/bot.py", "amy/tests/test_bot.py"]
    assert found.skipped == dict.fromkeys(others, "the bot is in amy/bot.py")


@pytest.mark.parametrize(
    ("mine", "text", "other"),
    [
        ("amy/src/bot.py", plays(5), "amy/examples/bot.py"),
        ("amy/bot.py", plays(5), "amy/bot (1).py"),
        ("amy/mine.py", plays(5).replace("def bot", "def choose"), "amy/example.py"),
        ("amy/mine.py", plays(5, "import example"), "amy/example.py"),
        ("amy/mine.py", plays(5), "amy.py"),
        pytest.param("amy.ipynb", notebook(plays(5)), "amy.py", marks=needs_ipython),
    ],
    ids=range(6),
)
def test_two_bots_break_the_row_until_one_is_named(tmp_path, mine, text, other):
    files = {mine: text, other: plays(2), "bo/bot.py": plays(6), "cy.py": plays(7)}
    error = Found(write(tmp_path, files)).outcomes["amy"]
    assert all(part in error for part in (repr(mine), repr(other), "--file"))
    found = Found(tmp_path, file=mine.removeprefix("amy/").upper())
    assert (found.outcomes, found.notes["cy"]) == ({"amy": 5, "bo": 6, "cy": 7}, "")


def test_a_notebook_and_its_true_export_are_one_bot(tmp_path):
    files = {
        "amy.ipynb": notebook("%ls\nLIMIT = 5", plays("LIMIT")),
        "amy.py": f"# In[1]:\n\nLIMIT = 5\n\n# In[2]:\n{plays('LIMIT')}",
    }
    found = Found(write(tmp_path, files))
    assert found.outcomes == {"amy": 5}
    assert found.skipped == {"amy.ipynb": "the bot is in amy.py"}


@pytest.mark.parametrize(("limit", "is_one"), [(5, True), (2, False)])
def test_a_zip_and_its_folder_are_one_bot_if_the_helpers_agree(tmp_path, limit, is_one):
    files = {"amy/bot.py": WITH_HELPER, "amy/helper.py": "LIMIT = 5"}
    files["amy.zip"] = zipped({"bot.py": WITH_HELPER, "helper.py": f"LIMIT = {limit}"})
    result = Found(hand_in(tmp_path, files)).outcomes["amy"]
    assert result == 5 if is_one else "'amy/bot.py'" in result


def test_a_student_without_the_named_file_is_told_which_was_taken(tmp_path):
    folder = write(tmp_path / "class", {"amy/a.py": plays(5)})
    notes = Found(folder, file="pig.py").labels["amy"].notes
    assert notes == ("There is no pig.py, so amy/a.py was taken.",)


@pytest.mark.parametrize(
    ("bot", "helper", "module"),
    [
        ("src/pigbot/bot.py", "src/pigbot/helper.py", "pigbot.helper"),
        ("src/pigbot/bot.py", "src/pigbot/helper.py", "src.pigbot.helper"),
        ("src/pigbot/bot.py", "src/pigbot/helper.py", ".helper"),
        ("src/pigbot/bot.py", "src/pigbot/__init__.py", "pigbot"),
        ("src/pigbot/bots/bot.py", "src/pigbot/helper.py", "..helper"),
        ("src/bot.py", "src/helper.py", "src.helper"),
        ("src/bot.py", "given.py", "given"),
    ],
)
def test_a_repository_imports_from_its_own_packages(
    tmp_path, monkeypatch, bot, helper, module
):
    source = plays("LIMIT", "import colorsys", f"from {module} import LIMIT")
    for student, limit in (("amy", 5), ("bo", 6)):
        files = {bot: source, helper: f"LIMIT = {limit}", "colorsys.py": "1 / 0"}
        write(tmp_path / "class" / student, files)
    assert Found(tmp_path / "class").outcomes == {"amy": 5, "bo": 6}
    monkeypatch.chdir(tmp_path / "class/bo")
    assert Found(bot).outcomes == {"bot": 6}
