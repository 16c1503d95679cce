"""The README's and the manual's Python passes mypy and pyright, page by page."""

import doctest
import json
import re
import shutil
import sys
from pathlib import Path
from textwrap import dedent

import pytest
from helpers import ROOT, needs, python

BLOCK = re.compile(
    r"^( *)\.\. (?:(?:testsetup|testcode|doctest)::.*"
    r"|code(?:-block)?:: *(?:python|pycon))\n"
    r"(?:\1 +:.*\n)*"  # The directive's options.
    r"(?P<code>(?:\1 +.*\n|\n)+)",
    re.M,
)
FENCE = re.compile(r"^ *```(?:python|pycon)\n(?P<code>.*?)^ *```", re.M | re.S)
INCLUDED = re.compile(r"^ *\.\. literalinclude:: (.*\.py)$", re.M)
# These need PyTorch, which the dev extra leaves out. Only their imports go unchecked.
NOT_INSTALLED = re.compile(r'(module named|Import) "(stable_baselines3|sb3_contrib)\b')

# It stands among the pages, to show that each checker sees pigcore's types.
WRONG_PAGE = """\
.. testcode::

   from pigcore import PigGame

   PigGame(["Ada", "Bo"], seed="one")

.. doctest::
   :options: +ELLIPSIS

   >>> for seat in (0, 1):
   ...     PigGame(["Ada", "Bo"]).resign(seat)
   >>> PigGame(None)
   Traceback (most recent call last):
   SetupError: ...
"""
WRONG_LINES = {"wrong.rst:5", "wrong.rst:11"}


def program_of(page):
    """Return a page's Python, each line at its place, less the mistakes it shows."""
    lines = [""] * (page.count("\n") + 1)
    for block in [*BLOCK.finditer(page), *FENCE.finditer(page)]:
        code, start = dedent(block["code"]), page.count("\n", 0, block.start("code"))
        parts = [(0, code)]
        if code.lstrip().startswith(">>>"):
            examples = doctest.DocTestParser().get_examples(code)
            parts = [
                (each.lineno, each.source) for each in examples if each.exc_msg is None
            ]
        for offset, source in parts:
            for number, line in enumerate(source.splitlines(), start + offset):
                lines[number] = line
    return "\n".join(lines)


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """The path of each program to check, with the name of its page or file."""
    folder = tmp_path_factory.mktemp("snippets")
    pages = {
        path.name: path.read_text("utf-8") for path in sorted(ROOT.glob("docs/*.rst"))
    }
    pages |= {
        "README.md": (ROOT / "README.md").read_text("utf-8"),
        "wrong.rst": WRONG_PAGE,
    }
    sources = {name: program_of(page) for name, page in pages.items()}
    included = [
        ROOT / "docs" / name for name in INCLUDED.findall("\n".join(pages.values()))
    ]
    found = {}
    for path in included:  # Under their own names, since one may import another.
        found[Path(shutil.copy(path, folder))] = path.name
    for number, (name, source) in enumerate(sources.items()):
        if source.strip():
            path = folder / f"snippet_{number}.py"
            path.write_text(source, "utf-8")
            found[path] = name
    assert {"README.md", "tutorial.rst", "quickstart.py"} <= {*found.values()}
    return found


def assert_only_the_wrong_page_fails(programs, findings):
    names = {path.name: name for path, name in programs.items()}
    places = [
        (f"{names.get(Path(file).name, file)}:{line}", text)
        for file, line, text in findings
    ]
    places = [(place, text) for place, text in places if not NOT_INSTALLED.search(text)]
    unexpected = [
        f"{place}: {text}" for place, text in places if place not in WRONG_LINES
    ]
    assert not unexpected, "\n".join(unexpected)
    assert {place for place, _ in places} == WRONG_LINES


def test_every_python_block_of_the_manual_is_of_a_kind_that_is_checked():
    for path in ROOT.glob("docs/*.rst"):
        rest = BLOCK.sub("", path.read_text("utf-8"))
        assert not re.findall(r"(?m)^ *(?:>>> |from pigcore|import pigcore).*", rest), (
            path.name
        )


@pytest.mark.slow
def test_the_snippets_pass_mypy(programs, tmp_path):
    needs("mypy", "dev")
    # A page may use a name again, as for the next draft of a bot.
    flags = [
        "--allow-redefinition",
        "--disable-error-code=no-redef",
        "--check-untyped-defs",
    ]
    flags += ["--config-file=", "--follow-imports=silent", "--follow-untyped-imports"]
    flags += ["--output=json"]
    result = python(
        "-m", "mypy", *flags, *programs, cwd=tmp_path, MYPYPATH=str(ROOT / "src")
    )
    assert result.returncode == 1, result.stdout + result.stderr
    found = [json.loads(line) for line in result.stdout.splitlines()]
    errors = [
        (f["file"], f["line"], f["message"]) for f in found if f["severity"] == "error"
    ]
    assert_only_the_wrong_page_fails(programs, errors)


@pytest.mark.slow
def test_the_snippets_pass_pyright(programs):
    needs("pyright", "dev")
    folder = next(iter(programs)).parent
    settings = {"extraPaths": [str(ROOT / "src")], "reportRedeclaration": False}
    (folder / "pyrightconfig.json").write_text(json.dumps(settings))
    result = python(
        "-m", "pyright", "--outputjson", "--pythonpath", sys.executable, cwd=folder
    )
    assert result.returncode == 1, result.stdout + result.stderr
    found = json.loads(result.stdout)["generalDiagnostics"]
    errors = [
        (f["file"], f["range"]["start"]["line"] + 1, f["message"])
        for f in found
        if f["severity"] == "error"
    ]
    assert_only_the_wrong_page_fails(programs, errors)
