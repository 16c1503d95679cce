"""pigcore play for a family: levels, head starts, undo, leaving and the look."""

import os
import re
import shlex
import time

import pytest
from terminal import PEOPLE, assert_refused, in_process, posix, read_until, running

from pigcore import PIG, Bot, PigGame, Record, Rolled, TurnEnd, TurnEnded
from pigcore.analysis import LEVELS

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

THREE = (*PEOPLE, "--human", "Cy")
AGAINST_A_BOT = ("play", "--human", "Ann", "--bot", "hold:20", "--seed", 2)


def played(*flags, typed, **options):
    """Return the output and the saved game. A semicolon stands for Enter."""
    saving = () if "--resume" in flags else ("--save", "game.json", "--overwrite")
    result = in_process(*flags, *saving, typed=typed.replace(";", "\n"), **options)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout, PigGame.resume(Record.load("game.json"))


@pytest.fixture
def pauses(monkeypatch):
    asked = []
    monkeypatch.setattr(time, "sleep", asked.append)
    return asked


@pytest.mark.parametrize("level", LEVELS)
def test_enter_rolls_against_a_bot_of_any_level(level):
    game = PigGame(["Player", Bot(level, LEVELS[level])], PIG, seed=1)
    for _ in range(20):
        game.play()
        game.roll()
    game.play()
    assert (
        played("play", "--bot", level.upper(), "--seed", 1, typed=";" * 20)[1].record
        == game.record
    )


def test_it_opens_with_how_to_play():
    output = " ".join(in_process(*PEOPLE, "--variant", "piglet").stdout.split())
    assert "heads scores 1" in output
    assert "Press Enter to roll." in output


@pytest.mark.parametrize("dice", ["--seed=1", "--real-dice"])
def test_a_head_start_is_shown_saved_and_resumed(dice):
    flags = (
        "play",
        "--human",
        "Zo=ë",
        "--bot",
        "easy",
        "--head-start",
        " zo=Ë = 30",
        dice,
    )
    output, game = played(*flags, "--head-start", "EASY=5", typed="6;1;")
    assert "Scores: Zo=ë 30, easy 5\n" in output
    assert game.history[0].state.scores == (30, 5)
    assert (
        played("play", "--resume", "game.json", dice, typed="")[1].record == game.record
    )


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        ("--head-start Ann", "as in Ada=30"),
        ("--head-start Ann=lots", "as in Ada=30"),
        ("--head-start Cy=5", "Cy"),
        ("--head-start Ann=100", "100"),
        ("--head-start Ann=-1", "-1"),
        ("--head-start Ann=1 --head-start ann=2", "two head starts"),
        ("--head-start Ann=1 --resume game.json", "leave out --head-start"),
    ],
)
def test_a_bad_head_start_is_refused(flags, says):
    assert_refused(in_process(*PEOPLE, *flags.split()), says)


def test_undo_against_a_bot_takes_back_your_move_and_not_its_bust():
    before = played(*AGAINST_A_BOT, typed="r;")[1]
    assert (before.current_player, before.state.can_hold) == ("Ann", True)
    output, game = played(*AGAINST_A_BOT, typed="r;h;u;")
    assert output.rindex("hold:20 throws") > output.index("Ann banks")
    assert output.count("Back to before Ann's last move.") == 1
    assert game.history == before.history


def test_undo_has_nothing_to_take_back_before_a_person_has_moved():
    output, game = played(
        "play", "--bot", "pace", "--human", "Ann", "--seed", 2, typed="u;"
    )
    assert game.history[-2].player == "pace"
    assert "There is nothing to take back." in output
    assert "(u)ndo" not in output


def test_undo_is_offered_once_a_person_has_moved():
    output, _ = played(
        "play", "--bot", "pace", "--human", "Ann", "--seed", 2, typed="r;r;u;u;"
    )
    prompts = [line for line in output.splitlines() if "Enter rolls" in line]
    assert ["(u)ndo" in prompt for prompt in prompts] == [
        False,
        True,
        True,
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("dice", "opening"), [("--seed=1", ""), ("--real-dice", "6;1;1;")]
)
@pytest.mark.parametrize("who", ["3", "CY"])
def test_somebody_can_leave_out_of_turn_and_come_back_by_undo(dice, opening, who):
    output, game = played(*THREE, dice, typed=f"{opening}l;;l;7;l;{who};")
    assert (output.count("Nobody leaves."), game.state.resigned) == (2, {2})
    assert (
        played("play", "--resume", "game.json", dice, typed="u;")[1].state.resigned
        == set()
    )


@pytest.mark.slow
def test_when_the_last_person_leaves_the_bots_finish_without_pauses(pauses):
    flags = ("play", "--human", "Ann", "--bot", "pace", "--bot", "hold:9", "--seed", 0)
    assert played(*flags, typed="")[1].revision == 0
    assert played(*flags, typed="l;1;", on_screen=True)[1].is_over
    assert pauses == []


def test_pigs_are_called_as_at_the_table_and_a_piggyback_puts_the_thrower_out():
    typed = "6;1;1;Razorback;trotter and snouter;h;pigout;Piggy Back;"
    output, game = played(
        *THREE, "--variant", "pass-the-pigs", "--real-dice", typed=typed
    )
    assert "A piggyback! Cy is out." in output
    assert (game.state.scores, game.state.resigned, game.current_player) == (
        (20, 0, 0),
        {2},
        "Ann",
    )


def test_two_dice_are_typed_in_any_way_and_have_no_piggyback():
    typed = "６;1;3 and 5;3/5;３ ５;piggyback;;r;"
    _, game = played(*PEOPLE, "--variant", "two-dice", "--real-dice", typed=typed)
    assert (game.state.turn_total, game.revision) == (24, 3)


def test_at_real_dice_undo_takes_back_one_throw_of_a_bot_even_a_bust_that_banks():
    flags = (
        "play",
        "--human",
        "Ann",
        "--bot",
        "hold:20",
        "--house-rule",
        "consolation:2",
    )
    output, game = played(*flags, "--real-dice", typed="1;6;4;h;1;u;")
    assert "hold:20 decides for itself" in output
    assert (game.state.scores, game.state.turn_total) == ((0, 0), 4)


def test_on_a_screen_each_move_of_a_bot_comes_after_a_pause_and_in_a_pipe_none_does(
    pauses,
):
    output, _ = played(*AGAINST_A_BOT, typed=";h;" * 6)
    assert (pauses, "\x1b" in output) == ([], False)
    _, game = played(*AGAINST_A_BOT, typed=";h;" * 6, on_screen=True)
    moves = [
        event
        for event in game.history
        if isinstance(event, Rolled) or getattr(event, "reason", None) is TurnEnd.HELD
    ]
    assert len(pauses) == sum(move.player == "hold:20" for move in moves) > 5


@pytest.mark.parametrize(
    ("variable", "value", "has_colour"),
    [("NO_COLOR", "", True), ("NO_COLOR", "1", False), ("TERM", "dumb", False)],
)
def test_a_screen_has_colour_unless_it_is_not_wanted(
    monkeypatch, variable, value, has_colour
):
    monkeypatch.setenv(variable, value)
    assert ("\x1b[" in in_process(*PEOPLE, on_screen=True).stdout) == has_colour


def test_on_a_screen_a_game_and_its_replay_end_with_the_score_sheet(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    flags = (
        "play",
        "--human",
        "Ann",
        "--human",
        "小猪",
        "--head-start",
        "小猪=9",
        "--target",
        20,
    )
    typed = "6;1;6 6;h;2 3;1 1;2 1;4 4;h;5 6;h;l;2;;"
    output, game = played(
        *flags, "--variant", "two-dice", "--real-dice", typed=typed, on_screen=True
    )
    assert isinstance(game.history[-2], TurnEnded)
    sheet = (
        "Ann wins with 23.\n\n"
        "Round |     Ann |   小猪\n"
        "Start |       0 |      9\n"
        "    1 | +12  12 | -9   0\n"
        "    2 |   x  12 | +8   8\n"
        "    3 | +11  23 |      8\n"
    )
    assert sheet in output
    assert f"  {'█' * 18}{'·' * 12}  Ann 12\n" in output
    assert in_process("replay", "game.json", on_screen=True).stdout.endswith(sheet)


def test_a_person_who_is_named_like_a_bot_keeps_the_seat_on_resuming():
    output, game = played(
        "play", "--human", "easy", "--bot", "easy", "--seed", 1, typed=";"
    )
    command = shlex.split(output.rpartition("To go on: pigcore ")[2])
    assert played(*command, typed="")[1].record == game.record


@posix
@pytest.mark.slow
def test_on_a_real_terminal_an_enter_during_the_bots_turn_does_not_roll():
    ours, theirs = os.openpty()
    flags = (
        "play",
        "--bot",
        "hold:9",
        "--human",
        "Ann",
        "--seed",
        "2",
        "--save",
        "game.json",
    )
    with (
        open(ours, "r+b", 0) as terminal,
        running(*flags, stdin=theirs, stdout=theirs) as process,
    ):
        os.close(theirs)
        terminal.write(b"\n\n")
        assert re.search(
            r"\x1b\[[\d;]+mRound 1: Ann is up", read_until(terminal, "(q)uit:")
        )
        terminal.write(b"q\n")
        assert "Ann throws" not in read_until(terminal, "Saved.")
        assert process.wait(30) == 0


@pytest.mark.parametrize(
    ("other", "says"),
    [
        ("Zoe\u0308", "two players are called 'Zoë'"),
        ("Zo\u200bë", "two players are called 'Zoë'"),
        ("Zoë\u3164", "two players are called 'Zoë'"),
        ("\u3164", "blank"),
    ],
)
def test_names_that_look_alike_are_not_seated_together_but_their_records_go_on(
    other, says
):
    assert_refused(in_process("play", "--human", "Zoë", "--human", other), says)
    PigGame(["Zoë", other]).record.save("game.json")
    assert played("play", "--resume", "game.json", typed="r;")[1].names == (
        "Zoë",
        other,
    )


def test_names_that_differ_by_an_accent_are_two_people():
    assert played("play", "--human", "Zoë", "--human", "Zoe", typed="r;")[1].names == (
        "Zoë",
        "Zoe",
    )
