"""Each example, run by the command in its first lines."""

import re
import subprocess
import sys

import pytest
from helpers import ROOT, needs, python

EXAMPLES = ROOT / "examples"


def run(name, *arguments, typed=""):
    result = python(f"examples/{name}.py", *arguments, typed=typed, cwd=ROOT)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def percentages(text):
    return [float(number) for number in re.findall(r"([\d.]+)%", text)]


# The files in class/ and adapters/ are for `pigcore grade` to run.
PROGRAMS = sorted(
    path
    for path in EXAMPLES.rglob("*.py")
    if path.parent.name not in ("class", "adapters")
)


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.name)
def test_an_example_opens_with_its_command(path):
    opening = "".join(path.read_text("utf-8").splitlines()[:6])
    assert re.search(f"Run: .*python {path.relative_to(ROOT).as_posix()}", opening)


def test_the_quickstart_plays_to_the_end():
    ending = r"(Ada|Bo) wins with 1\d\d.\n{'Ada': \d+, 'Bo': \d+}\n\Z"
    assert re.search(ending, run("quickstart"))


@pytest.mark.slow
def test_the_custom_bot_is_measured_and_ranked():
    output = run("custom_bot")
    first, second, best_reply = percentages(output)[:3]
    assert 100 - best_reply <= (first + second) / 2 < 50
    assert re.search(r"^\d  careful .* 20,000 ", output, re.M)


@pytest.mark.slow
def test_the_search_player_beats_hold_at_20():
    pig, big_pig = percentages(run("search_player"))
    assert min(pig, big_pig) > 50


@pytest.mark.slow
def test_q_learning_ends_within_2_points_of_the_best_response():
    needs("gymnasium", "rl")
    learned, best = percentages(run("q_learning"))
    assert best - 2 <= learned <= best


def lines_of(channel, output):
    return [
        line.partition(" ")[2]
        for line in output.splitlines()
        if line.startswith(channel)
    ]


def test_the_chat_bot_keeps_tables_apart_and_lets_people_leave():
    script = (
        "#a Ann start;#a Ann join;#b Cy JOIN;#a Bo join;#b Di join;#b Ed join;"
        "#a Ann start;#b Cy start;#a Ann roll;#a Bo hold;#a Bo roll;#a Bo hold;"
        "#b Di leave;#b Ann leave;#a Bo leave;#b Cy leave;hello"
    )
    output = run("chat_bot", 60, 1, typed=script.replace(";", "\n"))
    a, b = lines_of("#a", output), lines_of("#b", output)
    assert a[0] == "A game needs at least 2 players."
    assert a[-9:] == [
        "Round 1: Bo is up.",
        "Ann, it is Bo's turn.",
        "Bo, you must roll.",
        "Bo throws 5, for a turn total of 5.",
        "Bo banks 5 and has 5.",
        "Round 1: Ann is up.",
        "Bo resigns.",
        "Ann's turn ends.",
        "Ann wins with 0.",
    ]
    assert "Round 1: Ed is up." in b
    assert "Ann is not in this game." in b
    assert b[-1] == "Ed wins with 0."
    assert output.endswith("A line is a channel, a name and a word.\n")


def test_the_chat_bot_skips_silent_people_and_then_drops_them():
    typed = "#a Ann join\n#a x bot\n#a Ann start\n"
    lines = lines_of("#a", run("chat_bot", 0.02, 1, typed=typed))
    assert lines.count("Ann's turn is skipped.") == 2
    assert lines.count("Ann resigns.") == 1
    assert lines[-1].startswith("Bot 1 wins")


def test_a_person_can_finish_a_chat_game():
    command = [sys.executable, EXAMPLES / "chat_bot.py", "20", "1"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, **pipes, text=True, bufsize=1) as bot:
        bot.stdin.write("#a Ann join\n#a Ann bot\n#a Ann start\n")
        for line in bot.stdout:
            assert "skipped" not in line
            if line.endswith("Ann is up.\n"):
                bot.stdin.write("#a Ann roll\n")
            if re.search(r"Ann throws .* total", line):
                bot.stdin.write("#a Ann hold\n")
            if " wins " in line:
                break
    assert re.search(r" wins with 1\d\d", line)
