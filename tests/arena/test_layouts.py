"""Who the students are: by a layout that is stated or beyond doubt, or not at all."""

import tempfile
from pathlib import Path

import pytest
from classroom import plays
from handins import FORMS, Found, hand_in, needs_ipython, notebook, zipped
from helpers import examples
from hypothesis import given
from hypothesis import strategies as st

from pigcore import SetupError

NO_CODE = "there is no .py file or notebook"
WITH_HELPER = plays("helper.LIMIT", "import helper")


@pytest.fixture(params=FORMS)
def find(request, tmp_path):
    return lambda files, **options: Found(
        hand_in(tmp_path, files, request.param), **options
    )


def bots(*paths):
    """Return files whose bots hold at 5, 6 and so on."""
    return {path: plays(limit) for limit, path in enumerate(paths, 5)}


def test_canvas_gives_each_student_a_name_an_id_and_their_latest_files(find):
    found = find(
        {
            "lakeana_41_907_bot.py": WITH_HELPER,
            "lakeana_41_908_helper-2.py": "LIMIT = 5",
            "moorbo_42_903_Bot.py": plays(2),
            "moorbo_42_904_helper.py": "LIMIT = 2",
            "moorbo_LATE_42_1010_helper-1.py": "LIMIT = 6",
            "moorbo_LATE_42_1011_bot-1.py": WITH_HELPER,
            "żakzoë_43_912_pig.zip": zipped({"pig/a.py": WITH_HELPER}),
            "żakzoë_43_913_helper.py": "LIMIT = 7",
            "kimjo_44_text.html": "",
            "kimjo_45_914_20261234_My Pig (1).py": plays(8),
            "LATE_anon_x7Kq2_915_bot.py": plays(9),
            "README.md": "",
        }
    )
    assert {
        name: (found.outcomes[name], label.id, label.file)
        for name, label in found.labels.items()
    } == {
        "anon": (9, "anon_x7Kq2", "LATE_anon_x7Kq2_915_bot.py"),
        "kimjo 44": (f"{NO_CODE}: it has 'kimjo_44_text.html'", "44", None),
        "kimjo 45": (8, "45", "kimjo_45_914_20261234_My Pig (1).py"),
        "lakeana": (5, "41", "lakeana_41_907_bot.py"),
        "moorbo": (6, "42", "moorbo_LATE_42_1011_bot-1.py"),
        "żakzoë": (7, "43", "żakzoë_43_912_pig.zip/pig/a.py"),
    }
    assert (found.layout, found.class_notes) == ("canvas", "")
    assert [name for name in found.notes if found.notes[name]] == ["anon", "moorbo"]
    for part in ("late", "'moorbo_42_903_Bot.py'", "place of moorbo_42_904_helper.py"):
        assert part in found.notes["moorbo"]


@pytest.mark.parametrize(
    ("old", "new", "content"),
    [
        pytest.param("bot.py", "bot.ipynb", notebook(plays(6)), marks=needs_ipython),
        ("bot.py", "bot (1).py", plays(6)),
        ("bot.py", "pig.zip", zipped({"pig/bot.py": plays(6)})),
        ("bot.py", "final.py", plays(6).replace("def bot", "def choose")),
        ("hold-20.py", "hold-5.py", plays(6)),
    ],
    ids=range(5),
)
def test_the_newest_bot_counts_whatever_its_kind(find, old, new, content):
    files = {f"ada_41_998_{old}": plays(2), f"ada_41_1002_{new}": content}
    found = find(files | bots("bo_42_1000_bot.py"))
    assert found.outcomes == {"ada": 6, "bo": 5}
    assert f"'ada_41_998_{old}', which was passed over" in found.notes["ada"]


def test_canvas_names_of_groups_and_quizzes_give_the_true_id(find):
    found = find(
        bots(
            "team_1_4211_90711_bot.py",
            "lake_ana4212_question_5501_90712_bot.py",
            "moorbo_4213_90713_bot.py",
        )
    )
    assert found.ids == {"team_1": "4211", "lake_ana": "4212", "moorbo": "4213"}


@pytest.mark.parametrize("layout", [None, "canvas"])
def test_names_that_canvas_could_mean_in_two_ways_are_refused(find, layout):
    files = bots("team_1_4211_90711_bot.py", "team_2_4212_90712_bot.py")
    with pytest.raises(SetupError, match=r"team \(id 1\) or of team_1 \(id 4211\)"):
        find(files, layout=layout)
    found = find(files, layout="team_{name}_{id}_{version}_{file}")
    assert found.ids == {"1": "4211", "2": "4212"}


@pytest.mark.parametrize("joint", ["_/", "/", "_"])
def test_moodle_gives_names_and_ids_with_or_without_folders(find, joint):
    picture = f"Participant_8_assignsubmission_file{joint}screenshot.png"
    archive = zipped({"a.py": plays(6)})
    found = find(
        {
            f"Ana Lake_41_assignsubmission_file{joint}bot.py": WITH_HELPER,
            f"Ana Lake_41_assignsubmission_file{joint}helper.py": "LIMIT = 5",
            f"Ana Lake_41_assignsubmission_onlinetext{joint}onlinetext.html": "",
            f"Zoe\u0308 O'Żak_7_assignsubmission_file{joint}a.zip": archive,
            picture: "",
            f"Participant_9_assignsubmission_file{joint}pig-2.py": plays(7),
            f"Default group_assignsubmission_file{joint}bot.py": plays(8),
        }
    )
    assert {name: (found.outcomes[name], found.ids[name]) for name in found.ids} == {
        "Ana Lake": (5, "41"),
        "Default group": (8, None),
        "Participant 8": (f"{NO_CODE}: it has {picture!r}", "8"),
        "Participant 9": (7, "9"),
        "Zoë O'Żak": (6, "7"),
    }


def test_blackboard_gives_each_user_their_last_attempt(find):
    files = bots(
        "Pig_hw 3_ana_lake_attempt_2026-03-02-09-00-00_bot.py",
        "Pig_hw 3_bo_lake_attempt_2026-03-01-17-05-59_my_bot.py",
        "Pig_hw 3_ana_lake_attempt_2026-02-28-23-59-59_bot.py",
    )
    found = find(files | {"Pig_hw 3_bo_lake_attempt_2026-03-01-17-05-59.txt": ""})
    assert (found.layout, found.outcomes) == (
        "blackboard",
        {"ana_lake": 5, "bo_lake": 6},
    )


@pytest.mark.parametrize("is_stated", [False, True])
@pytest.mark.parametrize(("joint", "end"), [("/", ""), (" - ", " - {file}")])
def test_brightspace_is_read_by_the_manuals_pattern(find, joint, end, is_stated):
    files = bots(
        f"41-900 - Ana Lake - Apr 2, 2026 105 PM{joint}bot.py",
        f"42-900 - Bo Moor-Kim - Mar 1, 2026 1159 PM{joint}bot.py",
        f"41-900 - Ana Lake - Apr 2, 2026 1030 AM{joint}bot.py",
        f"41-900 - Ana Lake - Mar 30, 2026 900 PM{joint}bot.py",
    )
    pattern = "{id}-* - {name} - {version}" + end
    found = find(files | {"index.html": ""}, layout=pattern if is_stated else None)
    assert found.outcomes == {"Ana Lake": 5, "Bo Moor-Kim": 6}
    assert (found.layout, found.ids["Ana Lake"]) == (pattern, "41")


def test_gradescope_is_read_by_the_manuals_pattern(find):
    files = bots("export/submission_301/bot.py", "export/submission_302/pig.py")
    files["export/submission_metadata.yml"] = ""
    found = find(files, layout="submission_{name}")
    assert found.outcomes == {"301": 5, "302": 6}


@pytest.mark.parametrize(
    ("pattern", "paths"),
    [
        ("hw_3_{name}_{file}", ["hw_3_ada_my_bot.py", "hw_3_bo_bot.py"]),
        ("{name}-pig.py", ["ada-pig.py", "bo-pig.py"]),
        ("pig ({name})", ["pig (ada).py", "pig (bo)/bot.py"]),
        ("{name}/{file}", ["ada/bot.py", "bo/src/bot.py"]),
        ("group *\\{name}", ["group 1/ada.py", "group 2/bo/bot.py"]),
        ("{name}_v{version}", ["ada_v10.py", "bo_v1.py", "ada_v9.py"]),
        (" PLAIN ", ["ada.py", "bo/bot.py"]),
    ],
)
def test_a_pattern_says_how_a_path_names_a_student(find, pattern, paths):
    assert find(bots(*paths), layout=pattern).outcomes == {"ada": 5, "bo": 6}


def test_versions_that_have_no_order_decide_nothing(find):
    files = bots("ada_final.py", "bo_1.py", "ada_draft.py")
    assert "any of" in find(files, layout="{name}_{version}").outcomes["ada"]


def test_a_refusal_gives_the_layouts_and_their_first_students(find):
    files = bots("hw_3_1041_bot.py", "hw_3_1042_bot.py")
    with pytest.raises(SetupError, match="would all be one student's") as caught:
        find(files)
    assert str(caught.value).partition("meant: ")[2].split("; ") == [
        """--layout "plain" gives 'hw_3_1041_bot', 'hw_3_1042_bot' (2 in all)""",
        """--layout "single" gives one student""",
        """--layout "canvas" gives 'hw' (1 in all)""",
        """--layout "hw_3_{name}_{file}" gives '1041', '1042' (2 in all)""",
    ]
    assert find(files, layout="hw_3_{name}_{file}").outcomes == {"1041": 5, "1042": 6}


@pytest.mark.parametrize(
    ("paths", "says"),
    [
        (["ada_41_907_a.py", "bo_42_908_a.py", "cy.py"], "'cy.py' is named in another"),
        (["ada_2026_1201_a.py", "bo_2026_1202_a.py"], "the same id"),
        (["Ana_41_assignsubmission_file/a.py"], "one student's"),
    ],
)
def test_what_only_looks_like_a_download_is_refused(find, paths, says):
    with pytest.raises(SetupError, match=says):
        find(bots(*paths))


def test_a_stated_layout_says_what_it_gives_no_student(find):
    found = find(bots("ada_41_907_a.py", "bo_42_908_a.py", "cy.py"), layout="canvas")
    assert found.outcomes == {"ada": 5, "bo": 6}
    assert found.class_notes == "The layout gives no student for 'cy.py'."
    with pytest.raises(SetupError, match="none is named in that way"):
        find(bots("cy.py"), layout="moodle")


def test_nothing_is_cut_from_a_plain_name(find):
    stems = ["ada_2024_12_25", "2024_101_bo", "hold-5", "hold-20", "v1.2/bot"]
    found = find({f"{stem}.py": plays(5) for stem in stems})
    assert found.outcomes == dict.fromkeys([*stems[:-1], "v1.2"], 5)
    assert (found.layout, found.class_notes) == ("plain", "")


def test_a_readme_beside_the_class_in_a_zip_changes_nothing(tmp_path):
    files = bots("class/ada.py", "class/bo/bot.py") | {"README.md": ""}
    found = Found(hand_in(tmp_path, files, "zip"))
    assert found.outcomes == {"ada": 5, "bo": 6}
    assert found.skipped == {"README.md": "outside the class"}


def test_the_courses_starter_is_one_row_more_and_gets_a_note(find):
    found = find(bots("ada.py", "bo/bot.py", "bot.py"))
    assert found.outcomes == {"ada": 5, "bo": 6, "bot": 7}
    assert "--layout single" in found.class_notes


@pytest.mark.parametrize("beside", ["README.md", "bot.py"])
def test_a_class_never_collapses_into_one_row(tmp_path, beside):
    files = bots("pig/ada.py", "pig/bo.py", beside)
    with pytest.raises(SetupError, match="are in 'pig': if that is the class"):
        Found(hand_in(tmp_path, files))


def test_one_students_folder_is_one_row_under_the_layout_single(find):
    files = {"bot.py": WITH_HELPER, "helper.py": "LIMIT = 6", "test_bot.py": ""}
    assert "use --layout single" in find(files).class_notes
    found = find(files, layout="single")
    assert (found.outcomes, found.class_notes) == ({"class": 6}, "")


@pytest.mark.parametrize(
    "layout", ["canvass", "{file}", "{name}{name}", "{name}{x}", 7]
)
def test_a_bad_layout_is_refused_with_the_choices(tmp_path, layout):
    with pytest.raises(
        SetupError, match=r"there is no layout .* plain, single, canvas"
    ):
        Found(tmp_path, layout=layout)


NAMES = ["ada", "bo_moor", "zoë", "team_1", "hw_3", "o-neil", "x", "lake_ana", "2026"]
FILES = ["bot.py", "pig-1.py", "my bot (1).py", "1041_bot.py", "a.zip", "hw_3_2026.py"]
PATHS = {
    "plain": ["{name}/{file}", "{name}.py"],
    "canvas": ["{name}_{id}_{number}_{file}", "{name}_LATE_{id}_{number}_{file}"],
    "moodle": [f"{{name}}_{{id}}_assignsubmission_file{to}{{file}}" for to in "/_"],
    "blackboard": ["Pig_3_{name}_attempt_2026-03-01-17-05-{second:02}_{file}"],
}
EXTRAS = [
    "README.md",
    "Pig_3_rules.pdf",
    ".git/a.py",
    "pictures/a.png",
    "venv/lib/a.py",
]


@examples(50, derandomize=True, deadline=None)
@given(st.data())
@pytest.mark.slow
@pytest.mark.parametrize("layout", PATHS)
def test_any_class_gives_each_student_their_newest_bot_or_is_refused(layout, data):
    names = data.draw(st.lists(st.sampled_from(NAMES), min_size=2, unique=True))
    files = dict.fromkeys(data.draw(st.sets(st.sampled_from(EXTRAS))), "")
    files["venv/pyvenv.cfg"] = ""
    attempts = data.draw(st.integers(1, 3)) if layout in ("canvas", "blackboard") else 1
    newest = {}
    for limit, name in enumerate(names * attempts, 2):
        path = data.draw(st.sampled_from(PATHS[layout])).format(
            name=name,
            id=4200 + names.index(name),
            number=99_990 + limit,
            second=limit,
            file=data.draw(st.sampled_from(FILES)),
        )
        is_zip = path.endswith(".zip")
        files[path] = zipped({"pig/a.py": plays(limit)}) if is_zip else plays(limit)
        newest[name] = limit
    form = data.draw(st.sampled_from([*FORMS, "folder of the folder"]))
    stated = data.draw(st.sampled_from([None, layout]))
    if (stated, form) == ("plain", "folder of the folder"):
        stated = None  # It would say that the enclosing folder is a student.
    with tempfile.TemporaryDirectory() as folder:
        try:
            found = Found(hand_in(Path(folder), files, form), layout=stated)
        except SetupError as error:
            refusal = str(error)
        else:
            assert found.outcomes == newest
            return
    assert "--layout" in refusal
    assert layout == "canvas" or (layout, form) == ("plain", "folder of the folder")
