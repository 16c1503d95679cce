"""Files that the command writes: shared, read-only, interrupted, or on a full disk."""

import os
import shlex
import signal
from functools import partial
from pathlib import Path

import pytest
from helpers import pigcore, python
from terminal import PEOPLE, assert_refused, in_process, posix, read_until, running

from pigcore import PigGame, Record

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

BOTS = ("play", "--bot", "hold:20", "--bot", "pace", "--seed", "1")

slow = partial(pytest.param, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    "flags", [("play", "--resume"), slow((*PEOPLE, "--overwrite", "--save"))]
)
def test_the_second_of_two_terminals_on_one_file_is_refused_and_keeps_its_game(flags):
    PigGame(["Ann", "Bo"]).record.save("game.json")
    Path("game-2.json").write_text("taken")
    with running(*flags, "game.json") as second:
        read_until(second.stdout, "(q)uit:")
        in_process("play", "--resume", "game.json", typed="r\n" * 38)
        error = second.communicate(b"r\n", timeout=60)[1].decode()
    assert (second.returncode, error.count("\n")) == (2, 1)
    in_process(*shlex.split(error.rpartition("To go on: pigcore ")[2]), typed="r\n")
    assert [Record.load(name).revision for name in ("game.json", "game-3.json")] == [
        38,
        2,
    ]
    assert Path("game-2.json").read_text() == "taken"


def test_looking_at_a_game_does_not_disturb_the_terminal_that_plays_it():
    with running(*PEOPLE, "--save", "game.json") as first:
        read_until(first.stdout, "(q)uit:")
        in_process("play", "--resume", "game.json")
        assert first.communicate(b"r\n", timeout=60)[1] == b""
    assert (os.listdir(), Record.load("game.json").revision) == (["game.json"], 1)


@pytest.mark.parametrize(
    ("flags", "typed"), [slow(BOTS, ""), (PEOPLE, "r\n" * 2000)], ids=["bots", "script"]
)
def test_saving_a_long_game_writes_in_proportion_to_its_moves(
    monkeypatch, flags, typed
):
    written, replace = [], os.replace

    def measuring(draft, target):
        written.append(os.path.getsize(draft))
        replace(draft, target)

    monkeypatch.setattr(os, "replace", measuring)
    # A short game is saved at every move. To outweigh 500 such saves takes too long.
    monkeypatch.setattr("pigcore.cli._files._SHORT_GAME", 10)
    in_process(*flags, "--target", 3000, "--save", "game.json", typed=typed)
    record = Record.load("game.json")
    assert record.revision == 2000 if typed else record.state.is_over
    size = os.path.getsize("game.json")
    assert size < sum(written) < 7 * size


def test_a_read_only_file_is_refused():
    record = PigGame(["Ann", "Bo"]).record
    record.save("game.json")
    os.chmod("game.json", 0o444)
    for flags in ("play --resume", "play --overwrite --save"):
        assert_refused(
            in_process(*flags.split(), "game.json", typed="r\n"), "read-only"
        )
    with pytest.raises(PermissionError, match=r"read-only: 'game\.json'"):
        PigGame(["Cy", "Di"]).record.save("game.json")
    assert (os.listdir(), Record.load("game.json")) == (["game.json"], record)
    in_process("play", "--resume", "game.json", "--save", "copy.json", typed="r\n")
    assert Record.load("copy.json").revision == 1


@posix
@pytest.mark.parametrize("name", ["SIGTERM", slow("SIGHUP")])
def test_a_signal_during_a_save_waits_for_it_and_leaves_no_draft(name):
    program = f"""if True:
        import os, signal, pigcore
        os.fsync = lambda file: os.kill(os.getpid(), signal.{name})
        pigcore.PigGame(["Ann", "Bo"]).record.save("game.json")
    """
    assert python("-c", program).returncode == -getattr(signal, name)
    assert (os.listdir(), Record.load("game.json").names) == (
        ["game.json"],
        ("Ann", "Bo"),
    )


@posix
@pytest.mark.parametrize("name", ["SIGINT", slow("SIGTERM"), slow("SIGHUP")])
def test_a_game_of_bots_that_is_stopped_is_saved_to_its_last_move(name):
    Path("odd.py").write_text(
        "import os, signal, time\n"
        "def bot(state):\n"
        "    if state.score > 500:\n"
        "        print(state.to_dict())\n"
        f"        os.kill(os.getpid(), signal.{name})\n"
        "        time.sleep(60)\n"
        "    return 'hold'"
    )
    result = pigcore(
        "play", *["--bot", "odd.py:bot"] * 2, "--target", 999, "--save", "game.json"
    )
    assert (result.returncode, result.stderr) == (
        128 + getattr(signal, name),
        "pigcore: stopped: Saved. To go on: pigcore play --resume game.json "
        "--bot odd.py:bot --bot odd.py:bot\n",
    )
    assert result.stdout.endswith(f"{Record.load('game.json').state.to_dict()}\n")


@posix
def test_a_write_that_runs_out_of_room_keeps_the_old_file_and_names_it():
    import resource

    Path("game.json").write_text("old")
    flags = (*BOTS, "--overwrite", "--save", "game.json")
    with running(
        *flags, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9, 9))
    ) as p:
        error = p.communicate(timeout=60)[1].decode()
    assert (p.returncode, error.count("\n"), "'game.json'" in error) == (2, 1, True)
    assert (os.listdir(), Path("game.json").read_text()) == (["game.json"], "old")


def test_saving_waits_for_a_scanner_to_let_go_of_the_file(monkeypatch):
    refusals, replace = [PermissionError(13, "in use")] * 2, os.replace

    def held(draft, target):
        if refusals:
            raise refusals.pop()
        replace(draft, target)

    monkeypatch.setattr(os, "replace", held)
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    PigGame(["Ann", "Bo"]).record.save("game.json")
    refusals += [PermissionError(13, "in use")] * 99
    with pytest.raises(PermissionError, match=r"in use: 'game\.json'"):
        PigGame(["Cy", "Di"]).record.save("game.json")
    assert (os.listdir(), Record.load("game.json").names) == (
        ["game.json"],
        ("Ann", "Bo"),
    )


@posix
def test_results_can_go_to_the_commands_own_output_but_a_game_cannot():
    flags = ("arena", "pace", "easy", "--games", "9", "--csv", "/dev/stdout")
    with open("log.txt", "ab") as log, running(*flags, stdout=log) as process:
        assert process.wait(60) == 0
    assert "share," in Path("log.txt").read_text()
    assert "95% interval" in Path("log.txt").read_text()
    assert_refused(
        in_process(*PEOPLE, "--overwrite", "--save", os.devnull), "no ordinary file"
    )


# A game that is left unfinished


def go_on(last_line, typed):
    command = shlex.split(last_line.partition("To go on: pigcore ")[2])
    return in_process(*command, typed=typed)


@pytest.mark.parametrize("ending", ["q\n", ""], ids=["q", "end of input"])
@pytest.mark.parametrize(
    ("dice", "typed"), [("--seed=1", "r\n"), ("--real-dice", "6\n1\n4\n")]
)
def test_an_unfinished_game_is_kept_under_the_next_free_name(dice, typed, ending):
    for name in ("pig-game.json", "pig-game-2.json"):
        output = in_process(*PEOPLE, dice, typed=typed + ending).stdout
        assert Record.load(name).revision == 1
    go_on(output.splitlines()[-1], typed.splitlines()[-1])
    revisions = {name: Record.load(name).revision for name in os.listdir()}
    assert revisions == {"pig-game.json": 1, "pig-game-2.json": 2}


@pytest.mark.parametrize(
    ("flags", "typed"),
    [
        ("--human Ann --human Bo", "q\n"),
        ("--human Ann --human Bo", "r\nu\nq\n"),
        ("--bot pace --human Ann --seed 2", "q\n"),
        ("--human Ann --human Bo --target 2", "r\nh\n" * 40),
    ],
    ids=["no move", "taken back", "only a bot moved", "finished"],
)
def test_a_game_with_nothing_to_lose_leaves_no_file(flags, typed):
    result = in_process("play", *flags.split(), typed=typed)
    assert (result.returncode, os.listdir()) == (0, [])


@posix
@pytest.mark.parametrize("flags", [(), slow(("--save", "pig-game.json"))])
def test_after_ctrl_c_the_last_line_says_how_to_resume(flags):
    with running(*PEOPLE, *flags) as process:
        read_until(process.stdout, "(q)uit:")
        process.stdin.write(b"r\n")
        process.stdin.flush()
        read_until(process.stdout, "(q)uit:")
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
        go_on(process.stderr.read().decode(), "r\n")
    assert Record.load("pig-game.json").revision == 2


def test_a_game_is_kept_when_a_bot_fails():
    Path("odd.py").write_text("def bot(state): return 1 / 0")
    flags = ("play", "--human", "Ann", "--bot", "odd.py", "--real-dice")
    result = in_process(*flags, typed="6\n1\n5\nh\n4\n")
    assert (result.returncode, Record.load("pig-game.json").revision) == (1, 3)
    assert "--resume pig-game.json --bot odd.py" in result.stdout.splitlines()[-1]


@posix
def test_a_read_only_folder_is_told_before_the_first_move_and_at_the_end():
    program = """if True:
        import os, sys, pigcore.cli
        pigcore.cli.main(["play", "--human", "Ann", "--human", "Bo", "--target", "0"])
        if os.getuid() == 0:  # Root may write anywhere.
            os.setuid(65534)
        sys.exit(pigcore.cli.main(["play", "--human", "Ann", "--human", "Bo"]))
    """
    os.chmod(".", 0o555)
    result = python("-c", program, typed="r\nq\n")
    os.chmod(".", 0o755)
    assert (result.returncode, os.listdir()) == (2, [])
    assert result.stderr.count("read-only, so an unfinished game cannot be kept") == 2
