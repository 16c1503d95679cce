"""--rounds and --alone."""

import re
from pathlib import Path

import pytest
from terminal import PEOPLE, assert_refused, in_process

from pigcore import PIGLET, Record, Rules
from pigcore.analysis import solitaire

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def run(flags, typed="", **options):
    result = in_process(*flags.split(), typed=typed.replace(" ", "\n"), **options)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def test_rounds_come_from_the_flag_or_the_file_and_the_flag_wins():
    Path("rules.json").write_text('{"variant": "piglet", "Rounds": 3}')
    for flags, rounds in [
        ("--variant piglet --rounds 1", 1),
        ("--rules rules.json", 3),
    ]:
        run(f"play --bot hold:2 --bot pace {flags} --save game.json --overwrite")
        record = Record.load("game.json")
        assert (record.rules, record.state.is_over) == (
            PIGLET.replace(rounds=rounds),
            True,
        )
    output = run("play --human Ann --human Bo --rules rules.json --rounds 2")
    assert output.startswith("Rules: piglet, 2 rounds, ties shared.\n")


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        ("play --rounds 5 --target 50", "--target plays no part in a game of rounds"),
        ("arena pace easy --rounds 5 --ending finish-round", "--ending plays no part"),
        ("solve --rules rounds.json --target 50", "--target plays no part"),
        ("play --rounds 0", "from 1 to 1,000, not 0"),
        ("play --rounds 5 --house-rule exact-target", "cannot be played with rounds"),
        ("play --alone --ties shared", "--ties plays no part in a game for one"),
        ("play --alone --human Ann --bot easy", "takes one --human or --bot, not 2"),
        ("play --alone --bot optimal", "only against one opponent"),
        ("solve --alone --json out.json", "--json cannot hold a game with one seat"),
        ("solve --rounds 2 --json out.json", "--json cannot hold fixed rounds"),
        ("review game.json", "players, not 1"),
        ("arena pace easy --rules alone.json", "cannot play a game with one seat"),
        ("play --resume game.json --alone", "leave out --alone"),
        ("play --resume game.json --rounds 3", "leave out --rounds"),
    ],
)
def test_what_would_play_no_part_is_refused(flags, says):
    Path("rounds.json").write_text('{"rounds": 3}')
    Path("alone.json").write_text('{"max_players": 1}')
    run("play --alone --save game.json", "r")
    assert_refused(in_process(*flags.split()), says)


def test_the_bars_under_rounds_tell_scores_apart_past_the_target():
    flags = ["--rounds", "2", "--head-start", "Ann=300", "--head-start", "Bo=150"]
    output = in_process(*PEOPLE, *flags, on_screen=True).stdout
    assert [len(bar) for bar in re.findall("█+", output)] == [30, 15]


def test_alone_with_real_dice_has_no_roll_off_and_is_saved_and_resumed():
    output = run("play --alone --target 10 --real-dice --save game.json", "6 h 5 u 1 q")
    assert output.startswith("Rules: pig, target 10, alone.\n")
    assert not re.search("[Rr]oll-off|somebody leaves", output)
    command = re.search(r"To go on: pigcore (.*)", output)[1]
    run(command, "4 h")
    record = Record.load("game.json")
    assert (record.rules, record.state.winners) == (
        Rules(target=10, max_players=1),
        (0,),
    )


def as_one_line(output):
    return " ".join(output.split())


def test_a_game_alone_ends_with_a_comparison_in_the_players_language():
    chances = solitaire(PIGLET.replace(target=2)).chances
    # Heads twice running takes 4 turns on average, as does one head twice.
    game = "play --alone --variant piglet --target 2 --real-dice"
    assert as_one_line(run(game, "tails heads heads h")).endswith(
        "That took 2 turns. Perfect play takes 4.0 on average. "
        f"It does at least this well in {chances.get(1, 0) + chances[2]:.1%} "
        "of its games."
    )
    assert "Gra trwała 2 tury. Doskonała trwa średnio 4,0 tury." in as_one_line(
        run(f"{game} --language pl", "reszka orzeł orzeł z")
    )


@pytest.mark.parametrize(
    ("flags", "typed", "ends"),
    [
        (
            "--rounds 1 --real-dice",
            "1",
            "scores 8.1 on average. It does at least this well in 100",
        ),
        ("--rounds 5 --bot expert", "", "Perfect play scores 40.7 on average. It does"),
        (
            "--target 9 --bot pace --head-start pace=3",
            "",
            "That is without a head start.",
        ),
        (
            "--target 501 --bot hold:20",
            "",
            "perfect play is not known for these rules.",
        ),
    ],
)
def test_the_comparison_says_what_it_rests_on(flags, typed, ends):
    assert ends in as_one_line(run(f"play --alone {flags}", typed))[-150:]


def test_whoever_gives_up_alone_gets_no_comparison():
    assert run("play --alone", "l 1").endswith("The game is over.\n")


def test_hints_play_for_the_goal_of_the_game():
    alone = run("play --alone --target 10 --real-dice", "6 ? 4 ?")
    assert re.findall("(Roll|Hold): ", alone) == ["Roll", "Hold"]
    assert "Chance" not in alone
    last_turn = run(
        "play --human Ann --human Bo --rounds 1 --real-dice", "6 1 5 h 4 ? 2 ?"
    )
    assert re.findall(r"(?:Roll|Hold): (.*)\nChance.*hold (.*)%", last_turn) == [
        ("if you hold now, you lose.", "0.0"),
        ("that wins the game.", "100.0"),
    ]


def test_solve_over_rounds_shows_when_to_hold_by_the_lead():
    output = run("solve --rounds 1")
    assert "31.9892%" in output
    rows = [line.split() for line in output.splitlines()[-9:-4]]
    assert rows == [
        ["-40|", "41"],
        ["-30|", "31"],
        ["-20|", "21"],
        ["-10|", "11"],
        ["0|", "2"],
    ]


@pytest.mark.parametrize(
    ("flags", "says", "ends"),
    [
        ("", "takes 12.5452 turns on average.", "20   10"),
        ("--rounds 5", "scores 40.7090 on average.", "20   20   20   20"),
    ],
)
def test_solve_alone_gives_the_mean_and_when_to_hold(flags, says, ends):
    output = run(f"solve --alone {flags}")
    assert says in output
    assert output.endswith(f"{ends}\n")
