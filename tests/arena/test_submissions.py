import os
import sys

import classroom
import pytest
from classroom import plays, write

from pigcore import PIG, SetupError, State
from pigcore.arena import submissions, tournament


def threshold(policy):
    return next(
        n for n in range(1, 99) if policy(State((0, 0), turn_total=n)) == "hold"
    )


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
        ({"bot.py": plays(6), "old.py": plays(7)}, None),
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
        ({"x/y/bot.py": plays(6), "x/y/z/bot.py": plays(7)}, None),
    ],
)
def test_the_file_with_the_policy_is_found_in_a_students_folder(tmp_path, files, name):
    write(tmp_path / "amy", files)
    assert threshold(submissions(tmp_path, name=name)["amy"]) == 6


@pytest.mark.skipif(
    sys.platform != "linux", reason="needs file names that only Linux allows"
)
def test_any_file_gets_a_name_of_its_own_and_what_cannot_be_used_gets_an_error(
    tmp_path,
):
    names = ["amy", "a\n\x1bb", " ", "x" * 200, os.fsdecode(b"\xff")]
    write(tmp_path, {f"{name}.py": plays(6) for name in names})
    write(tmp_path, {"amy/one.py": plays(6), "amy/two.py": plays(7)})
    (tmp_path / "link.py").symlink_to("nowhere")
    standings = tournament(
        submissions(tmp_path), PIG.replace(target=9), games=4, on_error="disqualify"
    )
    assert set(standings) == {"amy", "amy #2", "a ?b", "?", "? #2", "x" * 90, "link"}
    assert (
        "any of 'amy/one.py', 'amy/two.py' may have the policy"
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
