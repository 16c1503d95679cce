"""The command on closed streams, in odd locales, and as it behaves on Windows."""

import errno
import os
import subprocess

import pytest
from helpers import pigcore
from terminal import COMMAND, PEOPLE, assert_refused, in_process, posix

from pigcore import PIG, PigGame, Record

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")

ASCII = {
    "LC_ALL": "C",
    "PYTHONUTF8": "0",
    "PYTHONCOERCECLOCALE": "0",
    "PYTHONIOENCODING": "",
}


def in_a_shell(words, redirection):
    script = ["sh", "-c", f'exec "$@" {redirection}', "sh", *COMMAND, *map(str, words)]
    return subprocess.run(script, input="", capture_output=True, text=True, timeout=120)


@posix
@pytest.mark.parametrize(
    ("words", "says"),
    [
        ("play --target 9 --save game.json --overwrite", "Saved."),
        pytest.param("replay game.json", "Unfinished", marks=pytest.mark.slow),
        pytest.param("review game.json", "chances to win", marks=pytest.mark.slow),
        pytest.param("solve --target 9", "perfect play", marks=pytest.mark.slow),
        pytest.param("grade pace --target 9", "pace", marks=pytest.mark.slow),
        pytest.param("arena pace hold:9 --games 20", "95%", marks=pytest.mark.slow),
        pytest.param(
            "arena pace hold:9 --games 20 --jobs 2", "95%", marks=pytest.mark.slow
        ),
    ],
)
def test_every_command_works_with_its_standard_streams_closed(words, says):
    PigGame(["Ann", "Bo"], PIG.replace(target=9)).record.save("game.json")
    result = in_a_shell(words.split(), "<&- 2>&-")
    assert (result.returncode, says in result.stdout) == (0, True)
    result = in_a_shell(words.split(), ">&-")
    assert (result.returncode, result.stderr) == (0, "")


@posix
@pytest.mark.parametrize("redirection", ["2>&-", "2</dev/null"])
def test_an_error_with_nowhere_to_go_keeps_its_status_and_stays_out_of_the_output(
    redirection,
):
    result = in_a_shell(["replay", "missing.json"], redirection)
    assert (result.returncode, result.stdout) == (2, "")


@posix
@pytest.mark.slow
def test_unwritable_output_is_one_line_and_unreadable_input_has_ended():
    assert_refused(
        in_a_shell(["solve", "--target", 5], "1</dev/null"), os.strerror(errno.EBADF)
    )
    assert in_a_shell(PEOPLE, "0>/dev/null").stdout.endswith("Bye.\n")


@posix
@pytest.mark.slow
def test_a_name_with_an_accent_plays_in_an_ascii_locale():
    flags = ("play", "--bot", "pace", "--save", "game.json", "--human")
    assert_refused(pigcore(*flags, os.fsdecode(b"Zo\xeb"), **ASCII), "locale")
    assert pigcore(*flags, os.fsdecode("Zoë".encode()), **ASCII).returncode == 0
    assert Record.load("game.json").names == ("pace", "Zoë")


@pytest.fixture
def on_windows(monkeypatch):
    # The command reads `sys.platform` as it is imported, so only its own flag will do.
    monkeypatch.setattr("pigcore.cli._terminal.IS_WINDOWS", True)


def test_on_windows_the_command_to_go_on_has_quotes_that_cmd_takes(on_windows):
    for name in ("my game.json", "a&b.json"):
        assert (
            f'pigcore play --resume "{name}"'
            in in_process(*PEOPLE, "--save", name).stdout
        )


def test_on_windows_a_closed_pipe_is_an_invalid_argument(on_windows, monkeypatch):
    def closed(*arguments, **options):
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr("builtins.print", closed)
    assert in_process(*PEOPLE).returncode == 141
