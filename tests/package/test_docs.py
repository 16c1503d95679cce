"""The README and the manual say what is so."""

import doctest
import json
import re
import shlex
import shutil
from textwrap import dedent
from typing import get_args

import pytest
from helpers import DATA, ROOT, error_codes, pigcore, python

from pigcore import Event, OutOfTurnError, PigGame, RollOff, Rules, State
from pigcore._rules.errors import CODES

README = (ROOT / "README.md").read_text("utf-8")
PAGES = {
    path.name: path.read_text("utf-8") for path in sorted((ROOT / "docs").glob("*.rst"))
}
TYPED = r"^(?:.*\(q\)uit:|Roll-off\..*\?) (.*)$"
GAME, BOT, REVIEW = re.findall(r"```python\n(.*?)```", README, re.S)


def is_shown_by(shown, output):
    checker = doctest.OutputChecker()
    return checker.check_output(shown.strip(), output.strip(), doctest.ELLIPSIS)


def test_the_readmes_game_runs_to_its_end():
    seeded = (
        "import functools, pigcore as p\n"
        "p.PigGame = functools.partial(p.PigGame, seed=1)\n"
    )
    result = python("-c", seeded + GAME, typed="roll\nroll\nhold\n" * 100)
    assert result.stderr == ""
    assert re.search(r"(Ada|Bo) wins with 1\d\d.\n\Z", result.stdout)


def test_the_readmes_links_lead_somewhere_and_ci_runs_its_test_command():
    links = re.findall(r"\]\((?!http)(.*?)\)", README)
    assert [link for link in links if not (ROOT / link).exists()] == []
    assert {f"docs/{page}" for page in PAGES} - set(links) == {"docs/index.rst"}
    (command,) = re.findall(r"^.*bin/pytest\b.*$", README, re.M)
    assert f"\n{command}\n" in (ROOT / ".ci" / "run").read_text("utf-8")


@pytest.mark.slow
@pytest.mark.usefixtures("in_an_empty_folder")
@pytest.mark.parametrize(
    "page", [page for page, text in PAGES.items() if ":: console" in text]
)
def test_the_transcripts_in_the_manual_are_real(page):
    shutil.copytree(ROOT / "examples", "examples")
    blocks = re.findall(r":: console\n\n((?:   .*\n|\n)+)", PAGES[page])
    for transcript in re.split(r"(?m)^\$ pigcore ", "".join(map(dedent, blocks)))[1:]:
        command, _, shown = transcript.partition("\n")
        typed = "\n".join(re.findall(TYPED, shown, re.M))
        output = pigcore(*shlex.split(command), typed=typed).stdout
        assert is_shown_by(shown, output), output


def test_the_api_reference_has_every_public_name():
    listed = (DATA / "public-api.txt").read_text("utf-8")
    names = set(re.findall(r"^pigcore[\w.]*:(\w+)", listed, re.M))
    assert names - set(re.findall(r"\w+", PAGES["api.rst"])) == set()


def test_the_manuals_json_is_what_a_game_sends_and_has_every_event():
    blocks = re.findall(r":: json\n\n((?:   .*\n)+)", PAGES["saving.rst"])
    state, events, error = map(json.loads, blocks)
    assert state == State((0, 0), turn_total=6).to_dict()
    game, heard = (
        PigGame(["Ada", "Bo"], Rules(target=5), first=RollOff(2).roll(5).roll(2)),
        [],
    )
    game.subscribe(heard.append)
    game.roll(6)
    with pytest.raises(OutOfTurnError) as caught:
        game.roll(by="Bo")
    assert error == caught.value.to_dict()
    game.hold()
    game.resign("Bo")
    game.undo()
    sent = [
        {key: value for key, value in e.to_dict().items() if key != "state"}
        for e in heard
    ]
    assert [event for event in events if event not in sent] == []
    assert len({event["type"] for event in events}) == len(get_args(Event))


def test_the_table_of_error_codes_has_every_code_with_its_details():
    # Only the private table can show that the manual leaves no code out.
    assert error_codes() == CODES


@pytest.mark.slow
def test_the_readmes_bot_is_graded_and_reviewed_as_shown(tmp_path):
    (tmp_path / "mybot.py").write_text(BOT)
    ((command, grade),) = re.findall(
        r"```console\n\$ \S+ (.*?)\n(.*?)```", README, re.S
    )
    assert is_shown_by(grade, pigcore(*command.split(), cwd=tmp_path).stdout)
    (review,) = re.findall(r"```text\n(.*?)```", README, re.S)
    assert is_shown_by(review, python("-c", REVIEW, cwd=tmp_path).stdout)
