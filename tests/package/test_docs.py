"""The README and the manual say what is so."""

import doctest
import re
import shlex
import shutil
from textwrap import dedent

import pytest
from helpers import DATA, ROOT, pigcore, python

README = (ROOT / "README.md").read_text("utf-8")
PAGES = {path.name: path.read_text("utf-8") for path in sorted((ROOT / "docs").glob("*.rst"))}
TYPED = r"^(?:.*\(q\)uit:|Roll-off\..*\?) (.*)$"


def test_the_readmes_game_runs_to_its_end():
    (program,) = re.findall(r"```python\n(.*?)```", README, re.S)
    seeded = "import functools, pigcore as p; p.PigGame = functools.partial(p.PigGame, seed=1)\n"
    result = python("-c", seeded + program, typed="roll\nroll\nhold\n" * 100)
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
@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if ":: console" in text])
def test_the_transcripts_in_the_manual_are_real(page):
    shutil.copytree(ROOT / "examples", "examples")
    blocks = re.findall(r":: console\n\n((?:   .*\n|\n)+)", PAGES[page])
    for transcript in re.split(r"(?m)^\$ pigcore ", "".join(map(dedent, blocks)))[1:]:
        command, _, shown = transcript.partition("\n")
        typed = "\n".join(re.findall(TYPED, shown, re.M))
        output = pigcore(*shlex.split(command), typed=typed).stdout
        assert doctest.OutputChecker().check_output(shown.strip(), output.strip(), doctest.ELLIPSIS)


def test_the_api_reference_has_every_public_name():
    listed = (DATA / "public-api.txt").read_text("utf-8")
    names = set(re.findall(r"^pigcore[\w.]*:(\w+)", listed, re.M))
    assert names - set(re.findall(r"\w+", PAGES["api.rst"])) == set()
