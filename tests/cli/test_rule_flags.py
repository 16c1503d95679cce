"""--house-rule and --rules."""

import json
import shlex
import sys
from pathlib import Path

import pytest
from terminal import PEOPLE, assert_refused, in_process

from pigcore import (
    PIG,
    PIGLET,
    TWO_DICE_PIG,
    Consolation,
    ExactTarget,
    MinimumHold,
    Record,
    State,
    TwiceInARow,
    load_house_rule,
)
from pigcore.analysis import solve

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

OWN = "house.py:unlucky"
JSON = (
    '{\n  "variant": "two-dice",\n  "target": 50,\n  "house_rules": ["minimum:9"]\n}\n'
)
TOML = (
    '# Zosia ♥ these\nvariant = "two-dice"\ntarget = 50\nhouse_rules = ["minimum:9"]\n'
)
IN_THE_FILE = TWO_DICE_PIG.replace(target=50, house_rules=[MinimumHold(9)])
FORMS = {"json": JSON} | ({"toml": TOML} if sys.version_info >= (3, 11) else {})


@pytest.fixture(autouse=True)
def _a_rule_of_ones_own(in_an_empty_folder):
    Path("house.py").write_text(
        "def unlucky(turn, throw):\n"
        "    total = turn.turn_total + throw.points\n"
        "    return throw.replace(effect='bust') if total == 7 else throw\n"
        "def other(turn, throw): return throw\n"
        "def broken(turn, throw): return 1 / 0\n"
    )


def rules_of(flags):
    result = in_process(
        *PEOPLE, *shlex.split(flags), "--save", "game.json", "--overwrite"
    )
    assert (result.returncode, result.stderr) == (0, "")
    return Record.load("game.json", house_rules=[load_house_rule(OWN)]).rules


@pytest.mark.parametrize(
    ("flag", "rule"),
    [
        ("two-sixes", TwiceInARow(6)),
        ("Two_Sixes", TwiceInARow(6)),
        ("minimum:25", MinimumHold(25)),
        ("OPENING:30", MinimumHold(30, opening_only=True)),
        ("exact-target", ExactTarget()),
        ("consolation", Consolation(1)),
        ("consolation:2", Consolation(2)),
    ],
)
def test_each_built_in_rule_has_its_flag(flag, rule):
    assert rules_of(f"--ending first-to-target --house-rule {flag}").house_rules == (
        rule,
    )
    summary = in_process("replay", "game.json").stdout.partition("\n")[0]
    assert f"ties shared, {flag.lower().replace('_', '-')}" in summary


def test_rules_apply_in_the_order_of_their_flags():
    flags = f"--house-rule two-sixes --house-rule {OWN} --house-rule consolation:1"
    assert rules_of(flags).house_rules == (
        TwiceInARow(6),
        load_house_rule(OWN),
        Consolation(),
    )


def test_a_saved_game_resumes_with_its_built_in_rules():
    flags = ("--house-rule", "two-sixes", "--real-dice", "--save", "game.json")
    in_process(*PEOPLE, *flags, typed="6\n1\n5\nh\n1\n6\n")
    output = in_process(
        "play", "--resume", "game.json", "--real-dice", typed="?\n6\n"
    ).stdout
    assert "Estimated chance" in output
    assert "Ann throws 6 (twice in a row).\nAnn is wiped out, losing 11." in output


def test_a_game_with_a_rule_of_ones_own_opens_only_with_that_rule():
    flags = ("--house-rule", OWN, "--target", 12, "--real-dice", "--save", "game.json")
    output = in_process(*PEOPLE, *flags, typed="6\n1\n3\n").stdout
    resuming = shlex.split(output.rpartition("To go on: pigcore ")[2])
    assert "Ann busts, losing 3." in in_process(*resuming, typed="4\n").stdout
    for command in ("replay", "review", "play --resume"):
        opening = (*command.split(), "game.json")
        assert_refused(in_process(*opening), "--house-rule FILE.py:unlucky")
        assert (
            "ties shared, unlucky." in in_process(*opening, "--house-rule", OWN).stdout
        )
        for extra in ("two-sixes", "house.py:other"):
            result = in_process(*opening, "--house-rule", OWN, "--house-rule", extra)
            assert_refused(result, f"leave out --house-rule {extra}")


@pytest.mark.slow
def test_solve_takes_house_rules():
    rules = PIG.replace(target=12, house_rules=[TwiceInARow(6), load_house_rule(OWN)])
    chance = solve(rules).win_chances(State((0, 0), rules=rules))[0]
    flags = ("--target", 12, "--house-rule", "two-sixes", "--house-rule", OWN)
    assert f"{chance:.4%}" in in_process("solve", *flags).stdout


@pytest.mark.slow
def test_the_arena_takes_a_rule_of_ones_own_to_its_workers():
    flags = ("arena", "pace", "hold:7", "--games", 200, "--seed", 1, "--target", 30)
    alone, pooled = (
        in_process(*flags, "--house-rule", OWN, "--jobs", jobs) for jobs in (1, 2)
    )
    assert (pooled.returncode, pooled.stdout) == (0, alone.stdout)
    assert (
        alone.stdout.partition("\n")[2] != in_process(*flags).stdout.partition("\n")[2]
    )


def test_a_rule_that_raises_is_named_and_the_game_stays_saved():
    flags = ("--house-rule", "house.py:broken", "--save", "game.json")
    result = in_process(*PEOPLE, *flags, typed="r\n")
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "the house rule broken" in result.stderr
    assert (
        Record.load(
            "game.json", house_rules=[load_house_rule("house.py:broken")]
        ).revision
        == 0
    )


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        ("--house-rule two-sixs", "two-sixes"),
        ("--house-rule minimum", "minimum:25"),
        ("--house-rule minimum:lots", "minimum:25"),
        ("--house-rule minimun:25", '"minimum"'),
        ("--house-rule minimum:0", "not 0"),
        ("--house-rule exact-target", "first-to-target"),
        ("--house-rule two-sixes --variant piglet", "no throw of these dice"),
        ("--house-rule missing.py:rule", "missing.py"),
        ("--house-rule house.py:lucky", "unlucky"),
        ("--rules missing.json", "missing.json"),
        ("--resume game.json --rules rules.json", "leave out --rules"),
    ],
)
def test_a_bad_rule_is_refused(flags, says):
    assert_refused(in_process(*PEOPLE, *flags.split()), says)


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"]
)
@pytest.mark.parametrize("text", FORMS.values(), ids=FORMS)
def test_a_file_of_rules_reads_however_it_was_saved(text, encoding):
    typed = (
        text.replace("\n", " \r\n")
        .replace("target", "Target")
        .replace("two-d", "Two D")
    )
    Path("rules.txt").write_bytes(typed.replace(" 50", "\xa050").encode(encoding))
    assert rules_of("--rules rules.txt") == IN_THE_FILE


def test_without_tomllib_toml_is_refused_with_the_way_out(monkeypatch):
    Path("rules.toml").write_text(TOML, "utf-8")
    monkeypatch.setattr(sys, "version_info", (3, 10))
    assert_refused(in_process("solve", "--rules", "rules.toml"), "write it as JSON")


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--target 20 --ties play-on", IN_THE_FILE.replace(target=20, ties="play-on")),
        ("--variant piglet", IN_THE_FILE.replace(dice=PIGLET.dice)),
        ("--house-rule consolation", IN_THE_FILE.replace(house_rules=[Consolation()])),
    ],
)
def test_flags_override_the_file(flags, expected):
    data = {key.upper(): value for key, value in IN_THE_FILE.to_dict().items()}
    Path("rules.json").write_text(json.dumps(data))
    assert rules_of(f"--rules rules.json {flags}") == expected


def test_a_flag_can_complete_a_file_whose_rules_do_not_fit_by_themselves():
    Path("rules.json").write_text('{"house_rules": ["exact-target"]}')
    assert rules_of("--rules rules.json --ending first-to-target").house_rules == (
        ExactTarget(),
    )


def test_a_file_names_a_rule_of_ones_own_and_the_flag_brings_its_code():
    Path("rules.json").write_text(
        '{"house_rules": [{"rule": "own", "name": "unlucky"}, "two-sixes"]}'
    )
    assert_refused(
        in_process("solve", "--rules", "rules.json"), "--house-rule FILE.py:unlucky"
    )
    rules = rules_of(f"--rules rules.json --house-rule {OWN}")
    assert rules.house_rules == (load_house_rule(OWN), TwiceInARow(6))


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (b'{"taget": 50}', '"target"'),
        (b'{"target": 0}', "not 0"),
        (b'{"target": 50, "target": 60}', "twice"),
        (b'{"target": 50, "Target": 60}', "twice"),
        (b'{"target": 50,}', "line 1"),
        (b'{"house_rules": "two-sixes"}', "list"),
        (b'{"variant": "pig\xb3"}', "UTF-8"),
        (b"[50]", "one object"),
        (b" \r\n", "empty"),
        pytest.param(b"[" * 200_000, "not valid JSON", id="deep"),
        pytest.param(b" " * 5_000_000, "4 MiB", id="huge"),
    ],
)
def test_a_bad_file_of_rules_is_refused_by_its_name(content, says):
    Path("rules.json").write_bytes(content)
    result = in_process("solve", "--rules", "rules.json")
    assert_refused(result, says)
    assert "'rules.json'" in result.stderr
