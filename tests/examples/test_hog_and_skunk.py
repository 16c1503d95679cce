"""The two cousins of Pig that are built on top of the library."""

import re
import runpy
from collections import Counter
from io import StringIO
from itertools import product
from string import ascii_uppercase
from types import SimpleNamespace

import pytest
from helpers import ROOT

from pigcore import TWO_DICE_PIG, Bot, HoldAt

HOG, SKUNK = (ROOT / "examples" / f"{name}.py" for name in ("hog", "skunk"))
hog, skunk = (SimpleNamespace(**runpy.run_path(str(path))) for path in (HOG, SKUNK))


@pytest.fixture
def run(monkeypatch, capsys):
    """Run a script with answers between semicolons, and return what it printed."""

    def run(script, arguments, typed=""):
        monkeypatch.setattr("sys.argv", [str(script), *arguments])
        monkeypatch.setattr("sys.stdin", StringIO(typed.replace(";", "\n") + "\n"))
        runpy.run_path(str(script), run_name="__main__")
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize(
    ("script", "arguments", "complaint"),
    [
        (HOG, ["--dice", "0"], "1 to 25 dice"),
        (HOG, ["--target", "201"], "from 1 to 200"),
        (SKUNK, ["Ada"], "at least 2 players"),
        (SKUNK, ["Ada", "ADA "], "Two players are called ada"),
        (SKUNK, ["Ada", "B\x1bo"], "cannot be shown"),
        (SKUNK, ["Ada", "7"], "'7' could not be told from an answer"),
        (SKUNK, ["Ada", "Q"], "'Q' could not be told from an answer"),
    ],
)
def test_a_game_that_cannot_be_played_is_refused(
    run, capsys, script, arguments, complaint
):
    with pytest.raises(SystemExit, match="2"):
        run(script, arguments)
    assert complaint in capsys.readouterr().err


# Hog


def points_at_hog(faces):
    return 0 if 1 in faces else sum(faces)


@pytest.mark.slow
@pytest.mark.parametrize(("most_dice", "share"), [(10, 0.530664925), (25, 0.529869219)])
def test_the_starters_share_at_hog_is_the_known_one(most_dice, share):
    chances = hog.PerfectPlayer(most_dice).chances(0, 0)
    assert max(chances.values()) == pytest.approx(share, abs=1e-9)


def test_each_chance_at_hog_follows_from_those_after_every_way_to_land():
    perfect = hog.PerfectPlayer(3, target=14)

    def best(mine, theirs):
        if theirs >= 14:
            return 0
        return perfect.chances(mine, theirs)[perfect.choose(mine, theirs)]

    for dice in (1, 2, 3):
        sums = Counter(map(points_at_hog, product(range(1, 7), repeat=dice)))
        for mine, theirs in product(range(0, 14, 3), repeat=2):
            wins = sum(
                ways * (1 - best(theirs, mine + points))
                for points, ways in sums.items()
            )
            assert perfect.chances(mine, theirs)[dice] == pytest.approx(wins / 6**dice)


def test_hog_is_played_to_its_end_through_bad_answers(run):
    typed = "0;11;five;;²; ? " + "; 4" * 30
    output = run(HOG, ["--target", "30", "--seed", "1"], typed)
    assert output.count("Type a number from 1 to 10") == 5
    assert re.search(r"Hint: throw \d, for a 5\d\.\d% chance", output)
    scores = Counter()
    throws = re.findall(r"(You|hog) throws? ([\d ]+), for (\w+)", output)
    for who, text, points in throws:
        faces = [*map(int, text.split())]
        assert points == ("nothing" if 1 in faces else str(sum(faces)))
        scores[who] += points_at_hog(faces)
    result = "win" if scores["You"] >= 30 else "lose"
    assert f"You {result}, {scores['You']} to {scores['hog']}." in output


@pytest.mark.parametrize("typed", ["Q;4", "x"])
def test_hog_stops_at_q_and_at_the_end_of_input(run, typed):
    assert "You throw" not in run(HOG, ["--target", "5"], typed)


# SKUNK


def scores_in(output):
    return re.findall("Scores: (.*)", output)


def test_skunk_banks_busts_and_wipes_only_as_each_player_sits_or_stands(run):
    rounds = [
        "3 4;1;6 6;mary ann;1 5",
        "2 2;ALL",
        "5 5;3;1 1",
        "1 2",
        "4 and 6;Ada, 2 3",
    ]
    output = run(SKUNK, ["Ada", "Mary Ann", "Cy", "--real-dice"], ";".join(rounds))
    assert scores_in(output)[1:] == [
        "Mary Ann 19, Ada 7, Cy 0",
        "Mary Ann 23, Ada 11, Cy 4",
        *["Cy 14, Ada 0, Mary Ann 0"] * 2,
        "Cy 24, Ada 10, Mary Ann 10",
    ]
    assert re.findall(r"Round (\w)", output) == [*"SKUNK"]
    assert "Won by: Cy\n" in output


def test_a_mistake_at_skunk_changes_nothing_and_undo_reaches_past_the_end(run):
    typed = "u;7 7;;3 4;1 zed;3;2;2 2;2;1;" + "1 2;" * 3 + "1 1;U;1 3"
    output = run(SKUNK, ["Ada", "Bo", "--real-dice"], typed)
    assert output.count("That is no throw") == 2
    assert re.findall("'(.*)' is none of those who stand", output) == ["zed", "3", "2"]
    assert scores_in(output)[-3:] == ["Ada 0, Bo 0", "Ada 11, Bo 7", "Ada 11, Bo 7"]


def test_a_room_of_30_plays_with_the_computers_dice_within_80_columns(run):
    arguments = [*(f"Pupil {letter}" for letter in ascii_uppercase), "--seed", "4"]
    arguments += [f"--bot={word}" for word in ("pace", "steady", "easy", "medium")]
    output = run(SKUNK, arguments, ";1 2 3;all" * 20)
    assert "Won by" in output
    assert re.search(r"Banking \d+: .*steady bot 28", output)
    # A terminal would echo the Enter after each question.
    shown = re.sub(r"(Press Enter to \w+|Who sits.*?nobody)\. ", "\n", output)
    assert max(map(len, shown.splitlines())) <= 80


@pytest.mark.parametrize("word", skunk.POLICIES)
def test_a_policy_at_skunk_plays_the_last_round_to_win(word):
    def sits(scores, standing, total):
        room = skunk.Room(scores, frozenset(standing), total, rounds_left=1)
        return Bot("Bo", skunk.POLICIES[word]).decide(room.state_for(0)) == "hold"

    assert not sits((10, 90, 0), [0], 60)  # It is behind a rival who sits.
    assert not sits((10, 11, 0), [0, 1], 60)  # It is behind a rival who stands.
    # A rival would pass it with the next throw, which only the gentle level allows.
    assert sits((1, 0, 0), [0, 1], 4) == (word == "gentle")
    assert sits((10, 13, 0), [0], 4)  # It has won.


def test_a_policy_at_skunk_sits_at_its_usual_total_before_the_last_round():
    for total, action in [(19, "roll"), (20, "hold")]:
        room = skunk.Room((0, 50, 9), frozenset([0, 1]), total, rounds_left=3)
        state = room.state_for(0)
        assert HoldAt(20)(state) == action
        assert state.rules.dice == TWO_DICE_PIG.dice
