"""``pigcore grade`` and ``arena`` on a zip, whose files their workers must find."""

import csv
import os
import zipfile
from pathlib import Path

import pytest
from classroom import plays
from helpers import pigcore

from pigcore import PIG, load_policy
from pigcore.analysis import strength

pytestmark = [pytest.mark.usefixtures("in_an_empty_folder"), pytest.mark.slow]


@pytest.fixture(autouse=True)
def download(in_an_empty_folder, monkeypatch):
    os.mkdir("temporary")
    monkeypatch.setenv("TMPDIR", os.path.abspath("temporary"))
    with zipfile.ZipFile("class.zip", "w") as archive:
        archive.writestr(
            "lakeana_41_907_pig.py", plays("helper.LIMIT", "", "import helper")
        )
        archive.writestr("lakeana_41_908_helper.py", "LIMIT = 5")
        archive.writestr("moorbo_42_903_pig.py", plays(2))
        archive.writestr("moorbo_LATE_42_911_pig-1.py", plays(7))
        archive.writestr("moorbo_LATE_42_912_rival.py", plays(3))
    yield
    assert os.listdir("temporary") == []


def test_a_download_becomes_a_gradebook():
    result = pigcore(
        "grade", "class.zip", "--file", "pig.py", "--target", 12, "--csv", "a.csv"
    )
    rows = {
        row["id"]: row for row in csv.DictReader(Path("a.csv").read_text().splitlines())
    }
    for id, limit, file in [
        ("41", 5, "lakeana_41_907_pig"),
        ("42", 7, "moorbo_LATE_42_911_pig-1"),
    ]:
        Path("alone.py").write_text(plays(limit))
        share = strength(load_policy("alone.py"), PIG.replace(target=12))
        assert (float(rows[id]["share"]), rows[id]["file"]) == (
            pytest.approx(share),
            f"{file}.py",
        )
    assert (
        "moorbo_42_903_pig.py: the bot is in moorbo_LATE_42_911_pig-1" in result.stdout
    )


def test_the_arena_lists_what_it_passed_over():
    flags = "--file pig.py --target 12 --games 8 --jobs 2"
    result = pigcore("arena", "class.zip", *flags.split())
    assert (result.returncode, "disqualified" in result.stdout) == (0, False)
    assert (
        "moorbo_LATE_42_912_rival.py: the bot is in moorbo_LATE_42_911" in result.stdout
    )
    assert (
        "\nmoorbo: Canvas marks it as late. There may be another bot in"
        in result.stdout
    )
