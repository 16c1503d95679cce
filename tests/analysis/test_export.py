"""Perfect play as JSON, and the example that plays it in JavaScript."""

import itertools
import json
import shutil
import subprocess

import pytest
from helpers import EVERY_EFFECT, ROOT, pigcore

from pigcore import PIG, PIGLET, Consolation, Rules, SetupError, State
from pigcore.analysis import solve

PLAY = f"""
import {{ readFileSync }} from "node:fs";
import {{ action }} from {json.dumps((ROOT / "examples/perfect_player.mjs").as_uri())};
const [solution, states] = JSON.parse(readFileSync(0, "utf8"));
console.log(JSON.stringify(states.map((state) => action(solution, state))));
"""


def positions(rules, step):
    """Yield positions of every kind that a game of two can come to."""
    target = rules.target
    scores = sorted({*range(0, target, step), target - 1, target, target + 5})
    totals = [*range(target + 12), 400]
    for a, b, seat, first, total in itertools.product(
        scores, scores, (0, 1), (0, 1), totals
    ):
        forced = total == 3 and a == b
        state = State(
            (a, b),
            current=seat,
            first=first,
            turn_total=total,
            forced=forced,
            rules=rules,
        )
        opens_a_final_round = state.is_final_round and seat == first
        is_tie_break = a == b and rules.ties == "play-on"
        if not state.is_over and (is_tie_break or not opens_a_final_round):
            yield state


@pytest.mark.parametrize(
    ("rules", "step"),
    [
        pytest.param(PIG, 33, marks=pytest.mark.slow),
        pytest.param(PIGLET, 2, marks=pytest.mark.slow),
        pytest.param(PIGLET.replace(ending="finish-round"), 2, marks=pytest.mark.slow),
        pytest.param(Rules(target=20, ties="play-on"), 7, marks=pytest.mark.slow),
        (Rules(target=8, dice=EVERY_EFFECT, ending="one-more-turn", ties="play-on"), 3),
    ],
)
def test_node_plays_the_exported_table_as_the_solution_does(rules, step):
    node = shutil.which("node")
    if not node:
        pytest.skip("needs Node on PATH")
    solution, states = solve(rules), [*positions(rules, step)]
    data = json.dumps([solution.to_dict(), [state.to_dict() for state in states]])
    command = [node, "--input-type=module", "--eval", PLAY]
    played = json.loads(
        subprocess.check_output(command, input=data, text=True, timeout=120)
    )
    assert played == [*map(solution, states)]
    for state, action in zip(states, played, strict=True):
        values = solution.action_values(state)
        assert values[action] >= max(values.values()) - 1e-9


def test_the_table_has_its_rules_and_all_switches_and_is_small():
    solution = solve(PIG.replace(ending="first-to-target"))
    data = solution.to_dict()
    assert Rules.from_dict(data["rules"]) == solution.rules
    assert data["switches"][0][0][0] == [21]
    assert len(json.dumps(data)) < 500_000
    several = [
        (mine, theirs, switches)
        for mine, row in enumerate(data["switches"][0])
        for theirs, switches in enumerate(row)
        if len(switches) > 1
    ]
    assert several
    for mine, theirs, switches in several:
        states = [
            State((mine, theirs), turn_total=n, rules=solution.rules) for n in switches
        ]
        assert [*map(solution, states)] == (["hold", "roll"] * len(switches))[
            : len(switches)
        ]


def test_changing_the_data_changes_nothing_else():
    data = solve(PIGLET).to_dict()
    before = json.dumps(data)
    data["switches"][0][0][0].append(99)
    assert json.dumps(data).count("99") == 1
    assert json.dumps(solve(PIGLET).to_dict()) == before


def test_house_rules_are_refused():
    with pytest.raises(SetupError, match="house rules"):
        solve(PIGLET.replace(house_rules=[Consolation()])).to_dict()


@pytest.mark.usefixtures("in_an_empty_folder")
def test_the_command_writes_the_table():
    result = pigcore("solve", "--variant", "piglet", "--json", "piglet.json")
    assert (result.returncode, "perfect play" in result.stdout) == (0, True)
    with open("piglet.json", encoding="utf-8") as file:
        assert json.load(file) == solve(PIGLET).to_dict()


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        ("--json old.json --house-rule two-sixes", "house rules"),
        ("--json no/a.json", "no/a.json"),
    ],
)
def test_the_command_refuses_at_once_what_it_could_not_write(flags, says, tmp_path):
    (tmp_path / "old.json").write_text("old")
    result = pigcore("solve", "--target", 500, *flags.split(), cwd=tmp_path)
    assert (result.returncode, result.stdout, says in result.stderr) == (2, "", True)
    assert (tmp_path / "old.json").read_text() == "old"


def test_the_commands_table_does_not_take_a_bust_that_banks_for_a_hold():
    flags = "--target 10 --ending first-to-target --house-rule consolation:1"
    assert "   0|" + "   10" * 10 in pigcore("solve", *flags.split()).stdout
