"""The examples of Game and Player, against the web example's real server."""

import re
import shutil
import sys

import pytest
from helpers import ROOT, needs, python

from pigcore import (
    Bot,
    Game,
    GameOverError,
    HoldAt,
    IllegalMoveError,
    MustRollError,
    OutOfTurnError,
    PigGame,
    Player,
    Rolled,
    StaleMoveError,
    State,
)

EXAMPLES = ROOT / "examples"
NAMES = ["Ann", "Bo"]
TYPED = "x\nroll\n H\n" * 500


@pytest.fixture
def example(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    monkeypatch.setenv("no_proxy", "*")
    yield __import__("remote_game")
    del sys.modules["remote_game"], sys.modules["keyboard_player"]


@pytest.fixture
def twins(server, example):
    """A game here and one at the server, with the same position and dice."""
    local = PigGame.from_state(State((60, 70)), NAMES, seed=2)
    local.start()
    url = f"{server.url}/api/games/{server.table(NAMES, local.state)}"
    return local, example.RemoteGame(url, NAMES)


def test_a_person_at_the_keyboard_is_a_player_and_finishes_a_game(example):
    assert isinstance(example.Person("Ada"), Player)
    result = python(EXAMPLES / "keyboard_player.py", typed=TYPED)
    assert "Type roll, or just the first letter." in result.stdout
    assert re.search(r" (wins|win) with 1\d\d.\n\Z", result.stdout)


def test_the_frontend_runs_by_its_command_on_a_game_of_its_own():
    result = python(EXAMPLES / "remote_game.py", typed=TYPED)
    assert re.search(r"with 1\d\d.\n\Z", result.stdout)


@pytest.mark.slow
def test_the_frontend_runs_by_its_command_against_the_server(server):
    result = python(EXAMPLES / "remote_game.py", server.url, typed=TYPED, no_proxy="*")
    assert re.search(r"with 1\d\d.\n\Z", result.stdout), result.stderr


@pytest.mark.slow
def test_the_frontend_shows_the_same_game_here_and_over_http(example, twins, capsys):
    shown = []
    for game in twins:
        assert isinstance(game, Game)
        example.play(game, [Bot("Ann", HoldAt(12)), Bot("Bo", HoldAt(20))])
        shown.append((capsys.readouterr().out, game.names, game.state, game.revision))
    assert shown[0] == shown[1]
    assert " wins with " in shown[0][0]


@pytest.mark.slow
def test_moves_return_the_same_events_and_raise_the_same_errors(twins):
    def outcome(game, move):
        try:
            return move(game)
        except IllegalMoveError as error:
            return type(error), error.code, error.details, str(error)

    for move, error in [
        (lambda game: game.hold(), MustRollError),
        (lambda game: game.roll(by="Bo"), OutOfTurnError),
        (lambda game: game.roll(by="Ann", at=0), None),
        (lambda game: game.roll(at=0), StaleMoveError),
        (lambda game: game.hold(), None),
        (lambda game: game.resign("Ann"), None),
        (lambda game: game.roll(), GameOverError),
    ]:
        here, there = (outcome(game, move) for game in twins)
        assert here == there
        assert error is None or here[0] is error
    with pytest.raises(IllegalMoveError, match="Cy"):
        twins[1].resign("Cy")


@pytest.mark.slow
def test_listeners_hear_events_in_order_though_one_of_them_moves(twins):
    def heard_in(game):
        heard = []

        def hold_after_a_throw(event):
            if isinstance(event, Rolled):
                game.hold(at=event.revision)

        game.subscribe(hold_after_a_throw)
        unsubscribe = game.subscribe(heard.append)
        game.roll()
        unsubscribe()
        game.roll()
        return heard

    here, there = map(heard_in, twins)
    assert (there, len(there)) == (here, 3)


@pytest.mark.slow
def test_a_client_hears_the_servers_bots_and_other_clients(server, example):
    game = server.table([*NAMES, "Cy"], State((0, 0, 0), turn_total=7), Bo="cautious")
    url = f"{server.url}/api/games/{game}"
    ann, cy = example.RemoteGame(url, ["Ann"]), example.RemoteGame(url, ["Cy"])
    heard = []
    cy.subscribe(heard.append)
    assert [str(event) for event in ann.hold()] == [
        "Ann banks 7 and has 7.",
        "Round 1: Bo is up.",
    ]
    cy.refresh()
    assert [str(event) for event in heard[-2:]] == [
        "Bo busts, losing 12.",
        "Round 1: Cy is up.",
    ]
    assert ann.state == cy.state == server.record(game).state


@pytest.mark.slow
def test_the_examples_fit_the_protocols_under_strict_mypy(tmp_path):
    needs("mypy", "dev")
    for name in ("remote_game.py", "keyboard_player.py"):
        shutil.copy(EXAMPLES / name, tmp_path)
    result = python("-m", "mypy", "--strict", "remote_game.py", cwd=tmp_path)
    assert "Success" in result.stdout
