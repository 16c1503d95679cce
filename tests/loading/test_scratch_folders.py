"""What a student's bot finds in the folder in which it runs."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from classroom import plays, write

from pigcore import PIG, State, load_policy
from pigcore.arena import grade, submissions


def reads(path):
    return plays("LIMIT", f"with open({path!r}) as file: LIMIT = int(file.read())")


def threshold(policy):
    totals = range(1, 99)
    return next(n for n in totals if policy(State((0, 0), turn_total=n)) == "hold")


def names(policy):
    return sorted(place for place, _ in policy.label.scratch.files)


@pytest.fixture
def moved(tmp_path, monkeypatch):
    def move(policy):
        folder = Path(tempfile.mkdtemp(dir=tmp_path))
        for place, path in policy.label.scratch.files:
            (folder / place).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / place)
        monkeypatch.chdir(folder / policy.label.scratch.working_folder)
        return policy.moved_to(str(folder))

    return move


@pytest.mark.parametrize(
    ("bot", "data", "opened"),
    [
        ("ada.py", "odds.txt", "odds.txt"),
        ("ada.py", "ada_odds.txt", "ada_odds.txt"),
        ("ada.py", "tables/odds.json", "tables/odds.json"),
        ("ada.py", "data/odds.txt", "data/odds.txt"),
        ("ada/bot.py", "ada/odds.txt", "odds.txt"),
        ("ada/bot.py", "odds.txt", "../odds.txt"),
        ("ada/bot.py", "ada/.env", ".env"),
        ("ada/bot.py", "ada/.cache/odds.txt", ".cache/odds.txt"),
        ("ada/src/bot.py", "ada/src/odds.txt", "odds.txt"),
        ("ada/src/bot.py", "ada/data/odds.txt", "data/odds.txt"),
        ("ada/src/bot.py", "ada/data/odds.txt", "../data/odds.txt"),
    ],
)
def test_a_relative_path_finds_the_students_data(tmp_path, moved, bot, data, opened):
    folder = write(tmp_path / "class", {bot: reads(opened), data: "6", "bo.py": ""})
    assert threshold(moved(submissions(folder)["ada"])) == 6


@pytest.mark.parametrize(
    ("upload", "opened"),
    [
        ("policy-100.json", "policy-100.json"),
        ("policy-5.json", "policy-5.json"),
        ("policy-5.json", "policy.json"),
        ("policy-0a1b2c3d-0a1b-0a1b-0a1b-0a1b2c3d4e5f.json", "policy.json"),
    ],
)
def test_an_upload_to_canvas_has_its_own_name_back(tmp_path, moved, upload, opened):
    files = {"ada_41_907_bot.py": reads(opened), f"ada_41_908_{upload}": "6"}
    folder = write(tmp_path / "class", files | {"bo_42_909_bot.py": ""})
    assert threshold(moved(submissions(folder)["ada"])) == 6


def test_a_students_folder_gets_a_module_that_was_handed_out(tmp_path):
    files = {
        "ada/bot.py": plays("given.LIMIT", "import given"),
        "given.py": "LIMIT = 6",
        "bo/bot.py": plays(7, "import bo.helper"),
    }
    found = submissions(write(tmp_path / "class", files))
    assert names(found["ada"]) == ["ada/bot.py", "given.py"]


@pytest.mark.parametrize("is_zipped", [False, True])
def test_what_is_hidden_is_data_but_no_student_and_no_bot(tmp_path, is_zipped):
    files = ["ada/a.py", "ada/.old/a.py", "ada/.git/HEAD", "bo.py", ".cy/bot.py"]
    folder = write(tmp_path / "class", {file: plays(len(file)) for file in files})
    if is_zipped:
        folder = shutil.make_archive(str(folder), "zip", folder)
    found = submissions(folder)
    assert list(found) == ["ada", "bo"]
    assert threshold(found["ada"]) == len("ada/a.py")
    assert names(found["ada"]) == ["ada/.old/a.py", "ada/a.py"]


@pytest.mark.parametrize("is_zipped", [False, True])
def test_a_bot_can_write_in_a_folder_that_was_handed_in_empty(tmp_path, is_zipped):
    files = {"ada/bot.py": plays(6, "open('out/log', 'w').close()"), "bo.py": plays(7)}
    folder = write(tmp_path / "class", files)
    (folder / "ada" / "out").mkdir()
    if is_zipped:
        folder = shutil.make_archive(str(folder), "zip", folder)
    grades = grade({"ada": submissions(folder)["ada"]}, PIG.replace(target=10))
    assert grades["ada"].error is None


def test_only_a_mark_that_canvas_adds_is_cut_from_a_name(tmp_path):
    files = ["ada_41_907_bot.py", "ada_41_908_a-100.json", "ada_41_909_b-8.json"]
    folder = write(tmp_path, dict.fromkeys([*files, "bo_42_910_bot.py"], ""))
    assert names(submissions(folder)["ada"]) == [
        "a-100.json",
        files[0],
        "b-8.json",
        "bot.py",
    ]


def test_a_lone_file_gets_what_is_no_other_students(tmp_path, moved):
    files = {
        "ada.py": plays("given.LIMIT", "import given, random"),
        "given.py": "LIMIT = 6",
        "random.py": plays(7),
        "bo.py": plays(7),
        "cy/bot.py": plays(7),
    }
    data = ["odds.csv", "ada.json", "bo_odds.json", "cy/odds.json", ".git/config"]
    found = submissions(write(tmp_path / "class", files | dict.fromkeys(data, "")))
    assert names(found["ada"]) == ["ada.json", "ada.py", "given.py", "odds.csv"]
    assert names(found["cy"]) == ["cy/bot.py", "cy/odds.json", "given.py", "odds.csv"]
    assert found["ada"].label.scratch.shared is found["bo"].label.scratch.shared
    assert threshold(moved(found["ada"])) == 6


def test_what_a_bot_writes_beside_its_file_stays_in_the_copy(tmp_path, moved):
    helper = "open(__file__ + '.log', 'w').close()"
    files = {
        "ada/bot.py": plays(6, f"import helper; {helper}"),
        "ada/helper.py": helper,
    }
    assert threshold(moved(submissions(write(tmp_path / "class", files))["ada"])) == 6
    assert sorted(os.listdir(tmp_path / "class/ada")) == ["bot.py", "helper.py"]
    assert len(os.listdir()) == 4


def test_past_the_limit_a_note_says_what_was_left_out(tmp_path):
    large = ["film.mp4", "ada/model.bin"]
    write(tmp_path, dict.fromkeys(["ada/bot.py", "bo.py", *large], ""))
    for name in large:
        os.truncate(tmp_path / name, 64 * 2**20 + 1)
    ada, bo = submissions(tmp_path).values()
    assert (names(ada), names(bo)) == (["ada/bot.py"], ["bo.py"])
    assert "64 MiB and 2,000 files, so it lacks 'ada/model.bin'" in ada.label.notes[0]
    assert "it lacks 'film.mp4'" in bo.label.class_notes[0]


@pytest.mark.skipif(os.name == "nt", reason="a link needs a privilege on Windows")
def test_a_link_that_leads_nowhere_is_not_to_be_copied(tmp_path):
    write(tmp_path, {"ada.py": "", "bo.py": ""})
    (tmp_path / "odds.json").symlink_to("nowhere")
    assert names(submissions(tmp_path)["ada"]) == ["ada.py"]


def test_a_file_that_is_named_by_itself_stays_where_it_is(tmp_path):
    path = write(tmp_path, {"ada.py": plays(6)}) / "ada.py"
    for policy in (load_policy(str(path)), submissions(f"{path}:bot")["ada"]):
        assert (policy.label.scratch, policy.moved_to("elsewhere")) == (None, policy)
