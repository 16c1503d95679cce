"""Classes and students' work in zips: names, litter, limits and what is left behind."""

import copy
import gc
import io
import os
import pickle
import tempfile
import zipfile

import pytest
from classroom import plays
from handins import FORMS, Found, hand_in, outcome, zipped

from pigcore import SetupError
from pigcore.arena import submissions


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch):
    folder = tmp_path / "deep" / "temporary"
    folder.mkdir(parents=True)
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.fixture
def from_a_zip(tmp_path):
    def find(files, **options):
        content = files if isinstance(files, bytes) else zipped(files)
        (tmp_path / "class.zip").write_bytes(content)
        return Found(tmp_path / "class.zip", **options)

    return find


def test_names_in_a_zip_are_read_as_macs_and_powershell_write_them(from_a_zip):
    archive = zipped(
        {"Zoxx.py": plays(5), "amy\\bot.py": plays(6), "./cy.py": plays(7)}
    )
    found = from_a_zip(archive.replace(b"Zoxx", "Zoë".encode()))
    assert found.outcomes == {"amy": 6, "cy": 7, "Zoë": 5}


def test_names_from_an_old_windows_get_a_message(from_a_zip):
    archive = zipped({"Zxk.py": plays(5)}).replace(b"Zxk", "Żak".encode("cp852"))
    with pytest.raises(SetupError, match=r"no known encoding.*name the folder"):
        from_a_zip(archive)
    found = from_a_zip({"amy.zip": archive, "bo.py": plays(6)})
    assert found.outcomes == {"amy": 5, "bo": 6}
    assert "amy.zip has names in no known encoding" in found.notes["amy"]


@pytest.mark.parametrize("form", FORMS)
def test_a_folder_that_is_a_virtual_environment_still_has_a_row(tmp_path, form):
    parts = ["pyvenv.cfg", "bin/bot.py", "Lib/bot.py"]
    files = {
        f"{top}/{part}": plays(2) for top in ("amy", "bo", "env") for part in parts
    }
    found = Found(hand_in(tmp_path, files | {"amy/bot.py": plays(5)}, form))
    nothing = "there is no .py file or notebook: it has nothing"
    assert (found.outcomes, found.skipped) == ({"amy": 5, "bo": nothing}, {})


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
    # A worker's copy is dropped, which deletes nothing.
    pickle.loads(pickle.dumps(policy))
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
        "c.py": "(",
        "d.zip": zipped({"d.py": "x"}),
    }
    errors = from_a_zip(files).outcomes
    assert not any("temporary" in error for error in errors.values())
    assert "d.py, line 1" in errors["d"]


def claiming(sizes):
    """Return a small zip with a bot, whose directory gives these sizes in MiB."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, size in sizes.items():
            archive.writestr(name, "data")
            archive.getinfo(name).file_size = size * 2**20
        archive.writestr("bot.py", plays(5))
    return buffer.getvalue()


def test_a_class_past_the_limit_is_refused_before_anything_is_written(
    from_a_zip, temporary
):
    with pytest.raises(
        SetupError, match=r"class.zip' \(.* 100,000 files and 4,096 MiB"
    ):
        from_a_zip(claiming({f"{number}.py": 60 for number in range(70)}))
    assert not any(temporary.iterdir())


@pytest.mark.slow
def test_a_students_zip_of_too_many_files_is_broken(from_a_zip):
    archive = zipped({f"{number}.py": "" for number in range(20_001)})
    assert "20,000 files" in from_a_zip({"amy.zip": archive}).outcomes["amy"]


def test_a_students_zip_breaks_only_its_own_row_and_litter_does_not_count(from_a_zip):
    def holding(folder, count):
        return claiming({f"{folder}/{number}": 60 for number in range(count)})

    files = {
        "amy.zip": holding("data", 5),
        "bo.zip": "damaged",
        "cy.zip": holding(".venv", 99),
        "dee.zip": holding("data", 4),
        "ed.zip": holding("data", 4),
    }
    outcomes = from_a_zip(files).outcomes
    assert "256 MiB" in outcomes.pop("amy")
    assert "cannot unpack 'bo.zip' (File is not a zip file)" in outcomes.pop("bo")
    assert outcomes == {"cy": 5, "dee": 5, "ed": 5}


def test_a_huge_notebook_is_one_broken_row_and_is_never_read(tmp_path, from_a_zip):
    folder = hand_in(tmp_path, {"amy.ipynb": "", "bot.py": plays(5)})
    os.truncate(folder / "amy.ipynb", 500 * 10**6)
    for found in (Found(folder), from_a_zip(claiming({"amy.ipynb": 5000}))):
        assert "'amy.ipynb' is larger than 64 MiB" in found.outcomes["amy"]
        assert found.outcomes["bot"] == 5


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
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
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
