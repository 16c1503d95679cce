"""pigcore play, as a real process with typed input."""

import re
import shlex
import signal

import pytest
from helpers import needs, pigcore
from terminal import (
    PEOPLE,
    assert_refused,
    in_process,
    on_a_terminal,
    posix,
    read_until,
    running,
)

from pigcore import (
    BIG_PIG,
    PIG,
    VARIANTS,
    Bot,
    HoldAt,
    KeepPace,
    PigGame,
    Record,
    State,
)
from pigcore.analysis import Optimal, review, solve
from pigcore.languages import describe

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

BOTS = ("play", "--bot", "hold:5", "--bot", "pace")


def assert_tells(output, game):
    """Each of the game's events has its line, in order."""
    lines = iter(output.splitlines())
    for event in game.history:
        assert any(line.startswith(str(event)) for line in lines), event


def test_a_person_plays_a_whole_game_in_any_letter_case():
    players = ["Ann", Bot("hold:20", HoldAt(20)), Bot("pace", KeepPace())]
    game, typed = PigGame(players, PIG.replace(target=50), seed=7), []
    words = {"roll": ["r", "R", " Roll ", "ROLL\r"], "hold": ["h", "H", "hold", "HoLd"]}
    game.play()
    while not game.is_over:
        action = HoldAt(10)(game.state)
        typed.append(words[action][len(typed) % 4])
        game.act(action)
        game.play()

    flags = [
        "--human",
        "Ann",
        "--bot",
        "hold:20",
        "--bot",
        "pace",
        "--target",
        50,
        "--seed",
        7,
    ]
    result = pigcore("play", *flags, typed="\ufeff" + "\n".join(typed))
    assert (result.returncode, result.stderr) == (0, "")
    assert_tells(result.stdout, game)
    assert result.stdout.count("Scores: Ann ") == game.round * 3
    assert "Final round: the score to beat is " in result.stdout
    assert f"\n{game.history[-1]}\n\nAnn gave away " in result.stdout


def test_with_no_players_it_is_you_against_expert():
    result = in_process("play", "--target", 10, "--seed", 1, typed="r\nr\nh\n" * 50)
    assert re.search(
        r"^Scores: Player \d+, expert \d+\n\n.* wins? with \d+.\n\nPlayer gave",
        result.stdout,
        re.M,
    )


def test_anything_else_is_asked_again_and_q_quits():
    result = in_process(
        *PEOPLE, "--seed", 1, typed="r r\nrol\n4\nx\n\x1b[2J\nh\nQ\nr\n"
    )
    assert result.stdout.count("Press Enter to roll") == 1 + 5
    assert result.stdout.count("Roll first") == 1
    assert "\x1b" not in result.stdout
    assert (result.returncode, result.stdout[-8:]) == (0, " q\nBye.\n")


@pytest.mark.parametrize("language", ["en", "pl"])
def test_a_game_ends_with_each_persons_loss_and_worst_move(language):
    flags = ("--bot", "easy", "--target", 12, "--real-dice", "--save", "game.json")
    typed = ["6", "1", "2", "2", "h", "6", "6", "h", "1"]
    output = in_process(
        *PEOPLE, *flags, "--language", language, typed="\n".join(typed)
    ).stdout
    result = review(Record.load("game.json"))
    anns, bos, bots, *_ = describe(result, language).splitlines()
    worst = max(result.mistakes, key=lambda move: move.cost * (move.player == "Ann"))
    ending = " ".join(output.split())
    assert f"{anns} {describe(worst, language)} {bos}" in ending
    assert bots not in ending


def test_the_review_that_ends_a_game_solves_no_slow_rules():
    rules = BIG_PIG.replace(target=37)
    flags = ("--variant", "big-pig", "--target", 37, "--seed", 1)
    assert "Ann gave" in in_process(*PEOPLE, *flags, typed="\nh\n" * 40).stdout
    steps = []
    solve(rules, progress=lambda done, total: steps.append(done))
    assert steps


def test_a_hint_gives_the_exact_chances():
    rules = PIG.replace(target=20)
    result = in_process(*PEOPLE, "--target", 20, "--real-dice", typed="6\n1\n5\n?\n")
    roll, hold = (
        Optimal().action_values(State((0, 0), turn_total=5, rules=rules)).values()
    )
    assert (
        f"in this turn.\nChance to win: roll {roll:.1%}, hold {hold:.1%}."
        in result.stdout
    )
    assert (
        "Estimated chance" in in_process(*PEOPLE, "--target", 999, typed="?\n").stdout
    )


@pytest.mark.parametrize(
    ("variant", "ending", "ties"),
    [
        ("PIG", "first-to-target", "shared"),
        ("Two-Dice", "One-More-Turn", "play-on"),
        ("big_pig", "finish-round", "PLAY-ON"),
        ("pass the pigs", "finish-round", "shared"),
        ("piglet", "one-more-turn", "shared"),
    ],
)
def test_bots_play_each_variant_without_input(variant, ending, ties):
    flags = ["--variant", variant, "--ending", ending, "--ties", ties]
    result = in_process(*BOTS, *flags, "--seed", 2, "--save", "game.json")
    rules = VARIANTS[re.sub("[_ ]", "-", variant.lower())].replace(
        ending=ending, ties=ties
    )
    game = PigGame([Bot("hold:5", HoldAt(5)), Bot("pace", KeepPace())], rules, seed=2)
    game.play()
    assert_tells(result.stdout, game)
    assert Record.load("game.json") == game.record


def test_a_users_bot_loads_from_a_file_or_a_module(tmp_path):
    (tmp_path / "mybot.py").write_text("def careful(state): return 'hold'")
    flags = [
        "--bot",
        "mybot.py:careful",
        "--bot",
        "mybot:careful",
        "--target",
        10,
        "--seed",
        1,
    ]
    players = [
        Bot(name, lambda s: "hold") for name in ("mybot.py:careful", "mybot:careful")
    ]
    game = PigGame(players, PIG.replace(target=10), seed=1)
    game.play()
    assert_tells(pigcore("play", *flags).stdout, game)


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ("1 / 0", r"ZeroDivisionError: .*mybot.py, line 1\)"),
        ("None", "answered None"),
        ("exit(0)", "SystemExit"),
        pytest.param("'roll'", "no end after 10,000 turns", marks=pytest.mark.slow),
    ],
)
def test_a_faulty_bot_ends_the_game_with_one_line(tmp_path, body, says):
    (tmp_path / "mybot.py").write_text(f"def odd(state): return {body}")
    result = in_process("play", *["--bot", "mybot.py:odd"] * 2, "--variant", "piglet")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert re.search(says, result.stderr)


def test_a_bot_that_fails_inside_a_library_is_told_its_own_line(tmp_path):
    needs("numpy", "numpy")
    source = "import numpy\ndef odd(state):\n    return numpy.linalg.inv([[0]])"
    (tmp_path / "mybot.py").write_text(source)
    result = in_process("play", *["--bot", "mybot.py"] * 2)
    assert result.returncode == 1
    assert result.stderr.endswith(
        f"Singular matrix ({tmp_path / 'mybot.py'}, line 3)\n"
    )


@pytest.mark.parametrize("dice", ["--seed=1", "--real-dice"])
@pytest.mark.parametrize(
    ("source", "says"),
    [
        ("def odd(score, turn_total): return 'hold'", "turn_total"),
        ("from math import sqrt as odd", "while deciding: TypeError"),
        (
            "def odd(state): return 'hold'\nodd.reset = lambda: 0",
            "in reset(rng, seat): TypeError",
        ),
        (
            "def odd(state): return 'hold'\nodd.reset = 5",
            "in reset(rng, seat): TypeError",
        ),
        (
            "def odd(state): return 'hold'\nodd.observe = lambda: 0",
            "in observe(event): TypeError",
        ),
        (
            "def odd(state): return 'hold'\nasync def f(event): pass\nodd.observe = f",
            "async",
        ),
    ],
)
def test_a_bot_with_wrong_arguments_or_hooks_gets_one_line(
    tmp_path, source, says, dice
):
    (tmp_path / "mybot.py").write_text(source)
    result = in_process("play", *["--bot", "mybot.py:odd"] * 2, dice, typed="6\n1\n5\n")
    assert (result.returncode > 0, result.stderr.count("\n")) == (True, 1)
    assert says in result.stderr


def test_a_bot_of_several_arguments_plays_with_the_flags_that_its_error_advises(
    tmp_path,
):
    (tmp_path / "kid.py").write_text("def choice(total, score): return total < 9")
    flags = ("play", "--bot", "kid.py", "--seed", 1, "--save", "game.json")
    assert_refused(in_process(*flags), "--arguments")
    output = in_process(
        *flags, "--arguments", "turn_total,score", "--true-means", "roll"
    ).stdout
    assert_refused(
        in_process("play", "--resume", "game.json"), "give it again with --bot"
    )
    resuming = shlex.split(output.rpartition("To go on: pigcore ")[2])
    assert re.search(
        r"kid.py banks (9|1[0-4]) ", in_process(*resuming, typed="\nh\n" * 9).stdout
    )


def test_a_users_random_bot_plays_the_same_game_for_the_same_seed(tmp_path):
    (tmp_path / "mybot.py").write_text(
        "import pigcore\ncoin = pigcore.RandomPolicy(0.3)"
    )
    flags = ("play", "--bot", "mybot.py:coin", "--bot", "pace", "--seed", 1)
    assert in_process(*flags).stdout == in_process(*flags).stdout != ""


@pytest.fixture
def short_patience(monkeypatch):
    # No flag sets this limit, and each game to the real 10,000 turns takes seconds.
    monkeypatch.setattr("pigcore.cli._table._TURNS_WITHOUT_PROGRESS", 40)


def test_bots_play_on_while_anybody_gains_even_behind_a_leader_who_never_holds(
    short_patience,
):
    flags = (
        "play",
        "--bot",
        "random:0",
        "--target",
        500,
        "--head-start",
        "random:0=499",
    )
    assert "hold:5 wins" in in_process(*flags, "--bot", "hold:5", "--seed", 1).stdout
    assert "no end after 40 turns" in in_process(*flags, "--bot", "random:0.0").stderr


@pytest.mark.parametrize("end", ["--rounds=1", "--target=5"])
def test_a_tie_that_rises_for_ever_is_an_error(short_patience, end):
    flags = "--bot random:0 --bot random:0 --ties play-on --house-rule consolation:1"
    result = in_process("play", *flags.split(), end)
    assert (result.returncode, "no end after" in result.stderr) == (1, True)


@pytest.mark.slow
def test_bots_reach_a_high_target():
    result = in_process(
        "play", "--bot", "hold:20", "--bot", "pace", "--target", 50000, "--seed", 1
    )
    assert result.returncode == 0
    assert re.search(r" wins with 500\d\d.\n\Z", result.stdout[-99:])


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        ("--variant hog", "pass-the-pigs"),
        ("--ending never", "one-more-turn"),
        ("--target 0", "from 1 to 100,000, not 0"),
        ("--target many", "'many'"),
        ("--bot clever", "hold:N, pace"),
        ("--bot hold:0", "at least 1"),
        ("--bot hold:many", "hold:20"),
        ("--bot random:2", "from 0 to 1"),
        ("--bot missing.py:bot", "missing.py"),
        ("--human Ann --human Ann", "two players"),
        ("--human \x1b[2J", "control"),
        ("--bot optimal --bot pace --bot pace", "expert"),
        ("--bot optimal --target 501", "at most 500"),
        (
            "--bot pace " * 7,
            "at most 6: seat fewer, or raise max_players in a --rules file",
        ),
        ("--resume missing.json", "missing.json"),
        ("--save no/folder.json", "folder that exists"),
        ("--hum Ann", "--hum"),
    ],
)
def test_a_bad_option_gives_one_line_and_status_2(flags, says):
    assert_refused(in_process("play", *flags.split()), says)


@pytest.mark.parametrize(
    "encoding", ["ascii", pytest.param("cp437", marks=pytest.mark.slow)]
)
def test_it_works_on_a_terminal_that_is_not_utf_8(encoding):
    flags = ["--human", "小猪", "--bot", "pace", "--seed", 1]
    result = pigcore("play", *flags, typed="żż\nr\nq\n", PYTHONIOENCODING=encoding)
    assert (result.returncode, result.stderr) == (0, "")
    assert r"\u5c0f\u732a throws" in result.stdout


def test_the_end_of_input_quits():
    result = pigcore(*PEOPLE)
    assert (result.returncode, result.stderr, result.stdout[-5:]) == (0, "", "Bye.\n")


@posix
def test_ctrl_c_ends_it_without_a_traceback():
    with running(*PEOPLE) as process:
        read_until(process.stdout, "(q)uit:")
        process.send_signal(signal.SIGINT)
        assert (process.wait(30), process.stderr.read()) == (130, b"pigcore: stopped\n")


@posix
def test_a_closed_pipe_ends_it_without_a_traceback():
    with running(*BOTS, "--target", "100000") as process:
        read_until(process.stdout, "Round 1")
        process.stdout.close()
        assert (process.wait(30), process.stderr.read()) == (141, b"")


@posix
@pytest.mark.slow
def test_solving_shows_progress_on_a_terminal_only():
    flags = ("play", "--bot", "optimal", "--bot", "expert", "--target", "20")
    assert "Solving [###" in on_a_terminal(*flags)
    assert pigcore(*flags).stderr == ""


def test_a_module_called_hold_is_loaded_where_a_flag_says_that_it_is_code(tmp_path):
    (tmp_path / "hold.py").write_text(
        "def choice(state):\n    return state.turn_total > 5\n"
    )
    flags = ("play", "--bot", "hold:choice", "--bot", "pace", "--target", 10)
    assert "needs a number" in pigcore(*flags).stderr
    assert "hold:choice throws" in pigcore(*flags, "--true-means", "hold").stdout
