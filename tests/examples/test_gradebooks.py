"""From a download to a gradebook, and from one student's folder to results.json."""

import csv
import json
import runpy
from pathlib import Path

import pytest
from classroom import plays, write
from helpers import ROOT, pigcore, python

from pigcore import PIG, load_policy
from pigcore.analysis import strength

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Pig (900),Current Score
    Points Possible,,,,,10.00,(read only)
"Żak, Zoë",41,0071,zzak,CS 1,,80
"Moor, Bo",42,0072,bmoor,CS 1,,70
"Kim, Jo",44,0074,jkim,CS 1,3,60
"""
MOODLE = """\
\ufeffIdentifier,"Full name",Status,Grade,"Maximum Grade"
"Participant 41","Zoë Żak",Submitted,,10.00
"Participant 42","Bo Moor",Submitted,,10.00
"Participant 44","Jo Kim","No submission",3,10.00
"""


def rows(path):
    return list(csv.reader(Path(path).read_text("utf-8-sig").splitlines()))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("path", "export", "column"),
    [
        ("{name}_{id}_9{id}_bot.py", CANVAS, "Pig (900)"),
        ("{name}_{id}_assignsubmission_file/bot.py", MOODLE, "Grade"),
    ],
    ids=["Canvas", "Moodle"],
)
def test_an_export_gets_the_marks_and_is_otherwise_unchanged(path, export, column):
    students = [("żak", 41, plays(4)), ("moor", 42, "("), ("gone", 43, plays(4))]
    write(Path("class"), {path.format(name=n, id=id): bot for n, id, bot in students})
    write(Path(), {"export.csv": export})
    pigcore("grade", "class", "--target", 9, "--csv", "grades.csv")
    header, best, *_ = rows("grades.csv")
    share = float(best[header.index("share")])
    script = ROOT / "examples/gradebook.py"
    result = python(script, "grades.csv", "export.csv", column, "filled.csv")
    assert result.stdout == "gone is not in export.csv, and has no mark.\n"
    expected = rows("export.csv")
    at = expected[0].index(column)
    expected[-3][at], expected[-2][at] = f"{20 * share:.1f}", "0.0"
    assert share > 0.1
    assert rows("filled.csv") == expected


@pytest.mark.slow
def test_an_autograder_scores_one_students_folder():
    files = {"bot.py": plays("helper.LIMIT", "import helper"), "helper.py": "LIMIT = 9"}
    results = runpy.run_path(str(ROOT / "examples/autograder.py"))["results"]
    result = results(write(Path("submission"), files), PIG.replace(target=9))
    share = strength(load_policy("submission/bot.py"), PIG.replace(target=9))
    assert result["score"] == round(20 * share, 1) > 0
    assert "%" in result["output"]


def test_an_autograder_writes_its_results_when_nothing_was_handed_in():
    Path("submission").mkdir()
    python(ROOT / "examples/autograder.py", "submission", "results.json")
    result = json.loads(Path("results.json").read_text())
    assert (result["score"], "no .py file" in result["output"]) == (0, True)
