"""The built wheel under Pyodide, in Node."""

import shutil
import subprocess
import sys

import pytest
from helpers import ROOT

from pigcore import Bot, HoldAt, PigGame
from pigcore.analysis import LEVELS
from pigcore.languages import describe

PYODIDE = "pyodide@314.0.8"
OFFLINE = (
    "data:text/javascript,"
    "globalThis.fetch = url => { throw new Error(`fetched ${url}`); };"
)


@pytest.mark.slow
def test_the_wheel_plays_the_same_game_in_polish_under_pyodide(tmp_path):
    node, npm = shutil.which("node"), shutil.which("npm")
    if not (node and npm):
        pytest.skip("needs Node and npm on PATH")

    def run(*command):
        done = subprocess.run(
            command, cwd=tmp_path, capture_output=True, encoding="utf-8", timeout=600
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.splitlines()

    shutil.copy(ROOT / "examples" / "pyodide_game.mjs", tmp_path)
    run(sys.executable, "-m", "pip", "wheel", "-w", "wheels", ROOT)
    run(npm, "install", "--prefix", tmp_path, "--no-audit", "--ignore-scripts", PYODIDE)
    wheels = [path.relative_to(tmp_path) for path in tmp_path.glob("wheels/*.whl")]
    lines = run(node, "--import", OFFLINE, "pyodide_game.mjs", *wheels)

    game = PigGame([Bot("Zosia", HoldAt(10)), Bot("Łukasz", LEVELS["hard"])], seed=1)
    game.play()
    assert [line for line in lines if not line.startswith("Load")] == [
        describe(event, "pl") for event in game.history
    ]
    assert " wygrywa z wynikiem 1" in lines[-1]
