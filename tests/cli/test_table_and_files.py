"""Real dice, saved games, and the commands that read them."""

import re
import shlex
from pathlib import Path

import pytest
from helpers import DATA
from terminal import PEOPLE, assert_refused, in_process, read_until, running

from pigcore import PigGame, Record
from pigcore.analysis import review
from pigcore.languages import describe

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def at_the_table(*flags, typed):
    result = in_process(
        *flags, "--real-dice", "--save", "game.json", typed=typed.replace(";", "\n")
    )
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout, PigGame.resume(Record.load("game.json"))


def test_real_dice_run_the_roll_off_and_keep_the_score():
    output, game = at_the_table(
        *PEOPLE, "--target", 10, typed="4;4;7;2;5;6;9;5;h;6;6;h;"
    )
    assert "Type a number from 1 to 6" in output
    assert "That is no throw in this game" in output
    assert (game.scoreboard, game.winners) == ({"Ann": 12, "Bo": 11}, ("Ann",))


def test_u_takes_back_a_throw_a_roll_off_and_the_end():
    typed = "u;1;u;2;5;u;1;1;u;6;h;1;u;4;3;h;"
    output, game = at_the_table(*PEOPLE, "--target", 6, typed=typed)
    assert output.index("Bo starts.") < output.index("Ann starts.")
    assert output.index("Ann wins with 6.") < output.index("Bo wins with 7.")
    assert [event.face for event in game.history[:2]] == [2, 1]


def test_a_bot_at_the_table_decides_and_u_goes_back_past_its_hold():
    flags = ("play", "--human", "Ann", "--bot", "hold:10", "--variant", "two-dice")
    output, game = at_the_table(*flags, typed="1;2;h;5 6;u;3,4;2-2;q")
    assert output.count("hold:10 banks 11") == 2
    assert (game.scoreboard, game.current_player) == ({"Ann": 0, "hold:10": 11}, "Ann")


def test_the_game_is_saved_after_every_move():
    with running(*PEOPLE, "--save", "game.json") as process:
        for moves in range(3):
            read_until(process.stdout, "(q)uit:")
            assert Record.load("game.json").revision == moves
            process.stdin.write(b"r\n")
            process.stdin.flush()


def test_the_command_that_quitting_prints_goes_on_with_the_same_game():
    flags = ("play", "--human", "Żółć O'Neil", "--bot", "pace", "--seed", 5, "--save")
    in_process(*flags, "whole.json", typed="r\nr\nh\n" * 4)
    stopped = in_process(*flags, "my game.json", typed="r\nr\nh\nr\nq\n")
    command = shlex.split(stopped.stdout.rpartition("To go on: pigcore ")[2])
    in_process(*command, typed="r\nh\n" + "r\nr\nh\n" * 2)
    assert Record.load("my game.json") == Record.load("whole.json")


def test_resuming_brings_built_in_bots_back_but_never_runs_a_file_by_itself():
    Path("mybot.py").write_text(
        "print('the file ran')\ndef timid(state): return 'hold'"
    )
    PigGame(["hold:9", "pace #2"]).record.save("a.json")
    PigGame(["pace", "mybot.py:timid"]).record.save("b.json")
    in_process("play", "--resume", "a.json")
    assert_refused(in_process("play", "--resume", "b.json"), "give it again with --bot")
    in_process("play", "--resume", "b.json", "--bot", "mybot.py:timid")
    assert [Record.load(name).state.is_over for name in ("a.json", "b.json")] == [
        True,
        True,
    ]


def test_save_never_overwrites_another_game_unasked():
    for name in ("a.json", "b.json"):
        PigGame(["Cy", "Di"]).record.save(name)
    assert_refused(in_process(*PEOPLE, "--save", "a.json"), "--overwrite")
    assert_refused(
        in_process("play", "--resume", "b.json", "--save", "a.json"), "--overwrite"
    )
    assert_refused(
        in_process("play", "--resume", "a.json", "--target", 5), "keeps its rules"
    )
    assert_refused(in_process(*PEOPLE, "--resume", "a.json"), "'Ann' has no seat")
    assert Record.load("a.json").names == ("Cy", "Di")
    in_process(*PEOPLE, "--save", "a.json", "--overwrite")
    assert Record.load("a.json").names == ("Ann", "Bo")


@pytest.mark.parametrize("name", ["pass-the-pigs", "own-dice"])
def test_replay_prints_the_game(name):
    path = DATA / "records" / "v1" / f"{name}.json"
    game, output = PigGame.resume(Record.load(path)), in_process("replay", path).stdout
    assert re.search(
        ".*".join(re.escape(str(event)) for event in game.history), output, re.S
    )
    assert ("Unfinished" in output) != game.is_over


@pytest.mark.parametrize("command", ["replay", "review", "play --resume"])
def test_a_file_that_is_no_record_is_refused_and_left_alone(command):
    Path("notes.txt").write_text("milk")
    assert_refused(in_process(*command.split(), "notes.txt"), "'notes.txt'")
    assert Path("notes.txt").read_text() == "milk"


@pytest.mark.parametrize("language", ["en", "pl"])
@pytest.mark.parametrize(
    "others", [[], ["--human", "Cy", "--house-rule", "consolation"]]
)
def test_review_says_what_the_library_does_at_any_table(others, language):
    _, game = at_the_table(*PEOPLE, *others, "--target", 20, typed="6;1;2;3;h;6;6;h;")
    result = review(game.record)
    output = in_process("review", "game.json", "--language", language).stdout
    assert result.mistakes
    assert " ".join(describe(result, language).split()) in " ".join(output.split())
