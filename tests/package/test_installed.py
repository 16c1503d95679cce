"""The package as a user gets it: installed outside the checkout, with no extras."""

import os
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
from helpers import ROOT, needs

pytestmark = pytest.mark.slow

PROGRAM = Path(__file__).with_name("typed_program.py")


def run(*command, cwd, succeeds=True):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True, input="")
    assert (result.returncode == 0) == succeeds, result.stdout + result.stderr
    return result.stdout + result.stderr


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    needs("build", "dev")
    folder = tmp_path_factory.mktemp("dist")
    # This builds the wheel from the sdist.
    run(sys.executable, "-m", "build", "--outdir", folder, cwd=ROOT)
    return folder


@pytest.fixture(scope="module", params=["wheel", "git URL"])
def installed(request, tmp_path_factory):
    """The folder of commands of a new virtual environment."""
    if request.param == "wheel":
        (source,) = request.getfixturevalue("dist").glob("*.whl")
    elif (ROOT / ".git").exists():
        source = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("needs a git checkout")
    folder = tmp_path_factory.mktemp("user")
    run(sys.executable, "-m", "venv", "env", cwd=folder)
    commands = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
    run(commands / "pip", "install", source, cwd=folder)
    return commands


def test_the_wheel_is_pure_typed_python_and_the_sdist_has_the_rest(dist):
    with zipfile.ZipFile(next(dist.glob("*-py3-none-any.whl"))) as wheel:
        files = [name for name in wheel.namelist() if ".dist-info/" not in name]
    assert [name for name in files if not name.endswith(".py")] == ["pigcore/py.typed"]
    with tarfile.open(next(dist.glob("*.tar.gz"))) as sdist:
        top = {Path(name).parts[1] for name in sdist.getnames()}
    assert {"src", "tests", "docs", "examples", "CHANGELOG.md"} <= top


def test_it_brings_only_attrs_and_typing_extensions(installed):
    listed = run(installed / "pip", "freeze", cwd=installed).lower().replace("_", "-")
    assert re.findall(r"^([\w-]+)(?:==| @)", listed, re.M) == [
        "attrs",
        "pigcore",
        "typing-extensions",
    ]


def test_it_plays_solves_and_runs_a_tournament(installed, tmp_path):
    def pigcore(line):
        return run(installed / "pigcore", *line.split(), cwd=tmp_path)

    assert re.search(
        r" wins with 1\d\d", pigcore("play --bot hold:20 --bot pace --seed 1")
    )
    assert "45.6420%" in pigcore("solve")
    assert re.search(
        r"^1  pace ", pigcore("arena hold:2 pace --games 500 --jobs 2"), re.M
    )


def test_a_users_typed_program_runs_and_passes_strict_mypy(installed, tmp_path):
    needs("mypy", "dev")
    shutil.copy(PROGRAM, tmp_path)
    output = run(installed / "python", PROGRAM.name, cwd=tmp_path)
    assert re.fullmatch(r".* wins with \d+.\n\d\d%\n100\n", output)
    flags = ["--strict", "--python-executable", installed / "python"]
    assert "Success" in run(
        sys.executable, "-m", "mypy", *flags, PROGRAM.name, cwd=tmp_path
    )


@pytest.mark.parametrize(
    ("module", "extra"),
    [
        ("batch", "numpy"),
        ("envs", "rl"),
        ("envs.pig_v1", "rl"),
        ("plots", "plots"),
        ("testing.strategies", "hypothesis"),
    ],
)
def test_an_optional_module_names_its_extra(installed, module, extra):
    code = f"import pigcore.{module}"
    last = run(
        installed / "python", "-c", code, cwd=installed, succeeds=False
    ).splitlines()[-1]
    assert last.startswith("ModuleNotFoundError")
    assert f"install pigcore[{extra}]" in last
