"""A class as it arrives: zips, downloads from Canvas and Moodle, repositories and notebooks."""

import copy
import gc
import io
import json
import pickle
import tempfile
import zipfile

import pytest
from classroom import plays, write

from pigcore import SetupError, State
from pigcore._loading.load import label_of
from pigcore.arena import submissions

NO_CODE = "there is no .py file or notebook"
WITH_HELPER = plays("helper.LIMIT", "import helper")


def notebook(*cells):
    return json.dumps(
        {"cells": [{"cell_type": "code", "source": cell} for cell in cells]}
    )


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def outcome(policy):
    """Return where a policy holds, or why it is broken."""
    try:
        return next(
            n for n in range(1, 99) if policy(State((0, 0), turn_total=n)) == "hold"
        )
    except SetupError as error:
        return str(error)


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch):
    (folder := tmp_path / "deep" / "temporary").mkdir(parents=True)
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


class Found:
    def __init__(self, path, **options):
        self.skipped = {}
        self.policies = submissions(path, on_skip=self.skipped.__setitem__, **options)
        self.outcomes = {
            name: outcome(policy) for name, policy in self.policies.items()
        }
        self.labels = {name: label_of(policy) for name, policy in self.policies.items()}


@pytest.fixture
def from_a_zip(tmp_path):
    def find(files, **options):
        (tmp_path / "class.zip").write_bytes(
            files if isinstance(files, bytes) else zipped(files)
        )
        return Found(tmp_path / "class.zip", **options)

    return find


@pytest.fixture(params=["folder", "zip", "zip of the folder"])
def find(request, tmp_path, from_a_zip):
    def find(files, **options):
        if request.param == "folder":
            zipfile.ZipFile(io.BytesIO(zipped(files))).extractall(tmp_path / "class")
            return Found(tmp_path / "class", **options)
        top = "" if request.param == "zip" else "Week 3/"
        litter = {
            f"__MACOSX/{top}._a.py": "\0",
            f"{top}.DS_Store": "",
            f"{top}Thumbs.db": "",
        }
        return from_a_zip(
            {top + name: text for name, text in files.items()} | litter, **options
        )

    return find


def test_canvas_gives_each_student_a_name_an_id_and_their_latest_files(find):
    found = find(
        {
            "lakeana_41_907_bot.py": WITH_HELPER,
            "lakeana_41_908_helper-2.py": "LIMIT = 5",
            "moorbo_42_903_Bot.py": plays(2),
            "moorbo_42_904_helper.py": "LIMIT = 6",
            "moorbo_LATE_42_1011_bot-1.py": WITH_HELPER,
            "żakzoë_43_912_pig.zip": zipped(
                {"pig/a.py": WITH_HELPER, "pig/helper.py": "LIMIT=7"}
            ),
            "żakzoë_43_913_report.pdf": "",
            "kimjo_44_text.html": "",
            "kimjo_45_914_My Pig (1).ipynb": notebook("%ls", plays(8)),
            "LATE_anon_x7Kq2_915_bot.py": plays(9),
        }
    )
    assert {
        name: (found.outcomes[name], it.id, it.file)
        for name, it in found.labels.items()
    } == {
        "anon": (9, "anon_x7Kq2", "LATE_anon_x7Kq2_915_bot.py"),
        "kimjo 44": (f"{NO_CODE}: it has 'kimjo_44_text.html'", "44", None),
        "kimjo 45": (8, "45", "kimjo_45_914_My Pig (1).ipynb"),
        "lakeana": (5, "41", "lakeana_41_907_bot.py"),
        "moorbo": (6, "42", "moorbo_LATE_42_1011_bot-1.py"),
        "żakzoë": (7, "43", "żakzoë_43_912_pig.zip/pig/a.py"),
    }
    assert found.skipped == {
        "kimjo_44_text.html": "not a .py file or a notebook",
        "moorbo_42_903_Bot.py": "moorbo_LATE_42_1011_bot-1.py is newer",
        "żakzoë_43_913_report.pdf": "not a .py file or a notebook",
    }
    notes = {
        name: " ".join(label.notes)
        for name, label in found.labels.items()
        if label.notes
    }
    assert notes.keys() == {"anon", "moorbo"}
    assert "late" in notes["moorbo"]


@pytest.mark.parametrize("joint", ["_/", "/", "_"])
def test_moodle_gives_each_student_a_name_and_an_id_with_or_without_folders(
    find, joint
):
    picture = f"Participant_8_assignsubmission_file{joint}screenshot.png"
    found = find(
        {
            f"Ana Lake_41_assignsubmission_file{joint}bot.py": WITH_HELPER,
            f"Ana Lake_41_assignsubmission_file{joint}helper.py": "LIMIT = 5",
            f"Ana Lake_41_assignsubmission_onlinetext{joint}onlinetext.html": "",
            f"Zoe\u0308 O'Żak_7_assignsubmission_file{joint}a.zip": zipped(
                {"a.py": plays(6)}
            ),
            picture: "",
            f"Participant_9_assignsubmission_file{joint}pig-2.py": plays(7),
            f"Default group_assignsubmission_file{joint}bot.py": plays(8),
        }
    )
    assert {
        name: (found.outcomes[name], label.id) for name, label in found.labels.items()
    } == {
        "Ana Lake": (5, "41"),
        "Default group": (8, None),
        "Participant 8": (f"{NO_CODE}: it has {picture!r}", "8"),
        "Participant 9": (7, "9"),
        "Zoë O'Żak": (6, "7"),
    }
    assert len(found.skipped) == 2


@pytest.mark.parametrize(
    ("path", "name"),
    [("Ana_41_assignsubmission_file_/a.py", "Ana"), ("amy/bot.py", "amy")],
)
def test_a_zip_with_one_student_is_a_class_of_one(from_a_zip, path, name):
    assert from_a_zip({path: plays(5)}).outcomes == {name: 5}


def test_ordinary_files_and_folders_keep_their_names(find):
    stems = [
        "ada_2024_12_25",
        "2024_101_bo",
        "hw_1_101_cy",
        "hw_1_101_dee",
        "Ed_1_101_x",
        "flo",
    ]
    files = {f"{stem}.py": plays(5) for stem in [*stems, "gus/bot", "v1.2/bot"]}
    copies = {"flo.ipynb": notebook(plays(6)), "gus.zip": zipped({"bot.py": plays(6)})}
    found = find(files | copies)
    assert found.outcomes == dict.fromkeys([*stems, "gus", "v1.2"], 5)
    assert found.skipped == {
        "flo.ipynb": "flo.py stands for it",
        "gus.zip": "gus stands for it",
    }


def test_every_student_has_a_row_and_all_else_a_line(find):
    rest = [
        "amy/essay.pdf",
        "bo/README",
        "cy/bot.py.txt",
        "dee.py.txt",
        "ed",
        "pictures/pig.png",
    ]
    code = {"flo.ipynb": notebook(plays(5)), "gus.zip": zipped({"a.py": plays(6)})}
    found = find(
        dict.fromkeys(rest, "") | code | {"hal.zip": zipped({}), "ida/.gitkeep": ""}
    )
    has = {path.split("/")[0]: repr(path) for path in rest[:3]} | {
        "hal": "nothing",
        "ida": "nothing",
    }
    empty = {name: f"{NO_CODE}: it has {what}" for name, what in has.items()}
    assert found.outcomes == {"flo": 5, "gus": 6, **empty}
    assert found.skipped == dict.fromkeys(rest, "not a .py file or a notebook")


def test_the_students_file_is_graded_and_the_courses_example_is_named(tmp_path):
    files = {
        "src/bot.py": WITH_HELPER.replace("def bot", "def choose"),
        "src/helper.py": "from . import (\n    deep,\n)\nLIMIT = deep.LIMIT",
        "src/deep.py": "LIMIT = 5",
        "src/__init__.py": "",
        "example_bot.py": plays(2),
        "tests/test_bot.py": "import bot",
    }
    write(tmp_path / "class/amy", files)
    found = Found(tmp_path / "class")
    assert (found.outcomes["amy"], found.labels["amy"].file) == (5, "amy/src/bot.py")
    assert "'amy/example_bot.py'" in found.labels["amy"].notes[0]
    others = ["amy/example_bot.py", "amy/tests/test_bot.py"]
    assert found.skipped == dict.fromkeys(others, "the bot is in amy/src/bot.py")


@pytest.mark.parametrize(
    ("mine", "text", "other"),
    [
        ("src/bot.py", plays(5), "examples/bot.py"),
        ("src/pigbot/bot.py", plays(5), "examples/bot.py"),
        ("src/mine.py", plays(5), "example.py"),
        ("mine.py", plays(5), "examples/bot.py"),
        ("mine.py", plays(5).replace("def bot", "def choose"), "example.py"),
        ("mine.py", plays(5, "import example"), "example.py"),
        ("pig.ipynb", notebook(plays(5)), "pig.py"),
    ],
)
def test_two_files_that_could_be_meant_break_the_row_until_one_is_named(
    tmp_path, mine, text, other
):
    folder = write(tmp_path / "class", {f"amy/{mine}": text, f"amy/{other}": plays(2)})
    write(folder, {"bo/bot.py": plays(6), "cy.py": plays(7)})
    error = Found(folder).outcomes["amy"]
    assert all(part in error for part in (f"'amy/{mine}'", f"'amy/{other}'", "--file"))
    found = Found(folder, file=mine.upper())
    assert found.outcomes == {"amy": 5, "bo": 6, "cy": 7}
    assert found.labels["cy"].notes == ()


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


def test_names_in_a_zip_are_read_as_macs_and_windows_write_them(from_a_zip):
    archive = zipped(
        {"Zoxx.py": plays(5), "amy\\bot.py": plays(6), "Renx.py": plays(7)}
    )
    archive = archive.replace(b"Zoxx", "Zoë".encode()).replace(
        b"Renx", "René".encode("cp437")
    )
    assert from_a_zip(archive).outcomes == {"amy": 6, "René": 7, "Zoë": 5}


def test_a_zip_is_unpacked_only_in_a_temporary_folder_that_goes_with_its_policies(
    tmp_path, temporary, from_a_zip
):
    names = ["../../up.py", f"{tmp_path}/absolute.py", "..\\back.py"]
    files = dict.fromkeys(names, "") | {
        "amy/bot.py": plays("helper.LIMIT", "", "import helper")
    }
    files |= {"amy/helper.py": "LIMIT = 5", "bo.zip": zipped({"../../../in.py": ""})}
    (tmp_path / "class.zip").write_bytes(zipped(files))
    policy = copy.deepcopy(submissions(tmp_path / "class.zip")["amy"])
    pickle.loads(
        pickle.dumps(policy)
    )  # A worker's copy is dropped, which deletes nothing.
    gc.collect()
    assert outcome(policy) == 5
    del policy
    gc.collect()
    assert {path.name for path in tmp_path.rglob("*")} == {
        "class.zip",
        "deep",
        temporary.name,
    }


def test_no_error_shows_the_temporary_folder(from_a_zip):
    files = {
        "a/bot.py": "1 / 0",
        "b.py": "",
        "c_1_101_c.py": "(",
        "d.zip": zipped({"d.py": "x"}),
    }
    errors = from_a_zip(files).outcomes
    assert not any("temporary" in error for error in errors.values())
    assert "d.py, line 1" in errors["d"]


def claiming(size):
    """Return a small zip whose directory says that its file is of this size."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("a.py", plays(5))
        archive.filelist[0].file_size = size
    return buffer.getvalue()


def test_a_zip_past_the_limit_of_size_is_refused_before_anything_is_written(
    from_a_zip, temporary
):
    with pytest.raises(
        SetupError, match=r"cannot unpack '.*class.zip' \(.* 1 GiB in all"
    ):
        from_a_zip(claiming(2**30 + 1))
    assert not any(temporary.iterdir())


@pytest.mark.slow
def test_a_zip_past_the_limit_of_entries_is_refused(from_a_zip):
    with pytest.raises(SetupError, match="100,000 entries"):
        from_a_zip(dict.fromkeys(map(str, range(100_001)), ""))


def test_a_students_zip_counts_towards_the_limits_and_breaks_only_its_own_row(
    from_a_zip,
):
    files = {
        "amy.zip": claiming(2**30 - 9),
        "bo.zip": "damaged",
        "cy.zip": claiming(2**29),
    }
    outcomes = from_a_zip(
        files | {"dee.zip": claiming(2**29), "ed.py": plays(6)}
    ).outcomes
    assert all("1 GiB in all" in outcomes[name] for name in ("amy", "dee"))
    assert "cannot unpack 'bo.zip' (File is not a zip file)" in outcomes["bo"]
    assert (outcomes["cy"], outcomes["ed"]) == (5, 6)


def test_zips_in_zips_are_opened_only_so_far(from_a_zip):
    archive = zipped({"bot.py": plays(5)})
    for _ in range(12):
        archive = zipped({"a.zip": archive})
    assert from_a_zip(archive).skipped == {
        "/".join(["a.zip"] * 11): "more than 10 levels down"
    }


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize("later", ["amy/bot.py", "amy\\bot.py", "amy/./bot.py"])
def test_an_entry_that_a_later_one_replaces_is_listed(from_a_zip, later):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, text in [
            ("amy/bot.py", plays(2)),
            (later, plays(5)),
            ("bo.py", plays(7)),
        ]:
            archive.writestr(name, text)
    found = from_a_zip(buffer.getvalue())
    assert found.outcomes == {"amy": 5, "bo": 7}
    assert [*found.skipped] == ["amy/bot.py"]
    assert "later in the zip, replaces it" in found.skipped["amy/bot.py"]


def test_names_that_differ_in_case_are_both_kept_or_one_is_listed(from_a_zip):
    found = from_a_zip({"amy.py": plays(2), "Amy.py": plays(5)})
    assert 5 in found.outcomes.values()
    assert (2 in found.outcomes.values()) != ("amy.py" in found.skipped)
