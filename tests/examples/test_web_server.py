"""The web example's routes, on its real server."""

import json
import runpy
import socket
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from helpers import ROOT, needs

from pigcore import HOUSE_RULES, PIGLET, PigGame, State
from pigcore.languages import describe

pytestmark = pytest.mark.slow

TWO = [{"name": "Ann"}, {"name": "Bo"}]
ENDLESS = PIGLET.replace(target=100, house_rules=[HOUSE_RULES["minimum"]])


def post_as_python_writes_it(server, path, body):
    """Python's own JSON has NaN and lone surrogates, which httpx would not send."""
    headers = {"Content-Type": "application/json"}
    return server.client.post(path, content=json.dumps(body), headers=headers)


@pytest.mark.parametrize(
    "settings",
    [
        {"seats": TWO[:1]},
        {"seats": [TWO[0], {"name": "\ud800"}]},
        {"seats": [TWO[0], {"name": " "}]},
        {"seats": [TWO[0], {"name": "W" * 21}]},
        {"seats": [TWO[0], {"name": "Bo", "bot": "os:system"}]},
        {"seats": float("nan")},
        {"rounds": 10**9},
        {"house_rules": ["os:system"]},
        {"house_rules": ["exact-target"]},
        {"variant": "hog"},
        {"variant": "\ud800"},
        {"target": 10**9},
        {"target": float("nan")},
        {"target": float("inf")},
    ],
    ids=ascii,
)
def test_a_bad_table_is_refused_in_a_sentence(server, settings):
    answer = post_as_python_writes_it(server, "/games", {"seats": TWO, **settings})
    assert answer.status_code == 422
    assert answer.json()["detail"].endswith(".")


def test_a_move_at_no_number_is_refused(server):
    game = server.table(["Ann", "Bo"], State((0, 0)))
    move = {"action": "roll", "at": float("nan")}
    answer = post_as_python_writes_it(server, f"/games/{game}/moves", move)
    assert answer.status_code == 422
    assert "body.at" in answer.json()["detail"]


@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        ("Zoë", "Two players"),
        ("Zoe\u0308", "Two players"),
        ("Zo\u200bë", "Two players"),
        ("Zoë\u3164", "Two players"),
        ("Zoë\ufe00", "Two players"),
        ("Zo\U000e0100ë", "Two players"),
        ("Zoë\u180b", "Two players"),
        ("\u3164", "name"),
        ("\ufe05", "name"),
    ],
    ids=ascii,
)
def test_a_name_that_looks_like_another_or_like_none_is_refused(
    server, name, complaint
):
    seats = [{"name": "Zoë"}, {"name": name}]
    answer = server.client.post("/games", json={"seats": seats})
    assert answer.status_code == 422
    assert complaint in answer.json()["detail"]


@pytest.mark.parametrize(
    ("wanted", "language"),
    [
        ("de-DE,de;q=0.9, pl;q=0.8,en;q=0.7", "pl"),
        ("en;q=0.5, pl", "pl"),
        ("pl ; Q=0.1, en-GB;q=0.2", "en"),
        ("pl, en", "pl"),
        ("pl;q=0", "en"),
        ("de", "en"),
        ("*", "en"),
    ],
)
def test_the_server_speaks_the_most_wanted_language_that_it_has(
    server, wanted, language
):
    headers = {"Accept-Language": wanted}
    answer = server.client.get("/rules?variant=piglet&target=10", headers=headers)
    assert answer.json() == {"how_to_play": describe(PIGLET, language)}


def test_clicks_at_once_move_once_and_nobody_moves_for_another_seat(server):
    game = server.table(["Ann", "Bo"], State((0, 0)))
    ann, bo = server.token(game, "Ann"), server.token(game, "Bo")

    def roll(token):
        return server.move(game, token, "roll", 0).status_code

    assert [roll(bo), roll(""), roll("x")] == [409, 403, 403]
    with ThreadPoolExecutor(8) as pool:
        statuses = sorted(pool.map(roll, [ann] * 8))
    assert statuses == [200] + [409] * 7
    assert server.record(game).revision == 1


def test_a_token_has_one_seat_and_may_ask_for_it_again(server):
    game = server.table(["Ann", "Bo", "Cy"], State((0, 0, 0)), Cy="easy")
    ann = server.token(game, "Ann")
    assert server.sit(game, "Ann", ann).status_code == 200
    assert server.sit(game, "Bo", ann).status_code == 409
    assert server.sit(game, "Ann").status_code == 409
    assert server.sit(game, "Cy").status_code == 409
    assert server.look(game)["free_seats"] == ["Bo"]


def test_a_player_who_is_here_keeps_their_seat_however_long_they_think(server):
    game = server.table(["Ann", "Bo"], State((0, 0)))
    ann, bo = server.token(game, "Ann"), server.token(game, "Bo")
    server.let_minutes_pass(game)
    server.look(game, ann)
    assert server.post(game, "stand-ins", bo, name="Ann").status_code == 409
    assert server.sit(game, "Ann").status_code == 409
    assert server.move(game, ann, "roll", 0).status_code == 200


def test_only_a_player_seats_a_stand_in_and_only_for_a_mover_who_is_away(server):
    game = server.table(["Ann", "Bo", "Cy"], State((0, 0, 0)))
    server.sit(game, "Ann")
    bo = server.token(game, "Bo")
    server.let_minutes_pass(game)
    assert server.post(game, "stand-ins", "", name="Ann").status_code == 403
    assert server.post(game, "stand-ins", bo, name="Cy").status_code == 409
    for _ in range(2):  # It is safe to ask again.
        assert server.post(game, "stand-ins", bo, name="Ann").status_code == 200
    assert server.record(game).state.current == 1
    assert server.look(game)["free_seats"] == ["Cy"]


def test_no_seat_is_offered_after_a_resignation_or_the_end(server):
    game = server.table(["Ann", "Bo", "Cy"], State((0, 0, 0)))
    server.move(game, server.token(game, "Cy"), "resign", 0)
    server.let_minutes_pass(game)
    table = server.look(game)
    assert (table["free_seats"], table["away_seats"]) == (["Ann", "Bo"], [])
    server.move(game, server.token(game, "Ann"), "resign", 0)
    assert server.sit(game, "Bo").status_code == 409


def test_bots_that_cannot_finish_a_game_stop_and_refuse_nobody(server):
    names, state = ["Ann", "Bo", "Cy"], State((0, 0, 0), rules=ENDLESS)
    game = server.table(names, state, Bo="easy", Cy="easy")
    assert server.move(game, server.token(game, "Ann"), "resign", 0).status_code == 200
    assert 0 in server.record(game).state.resigned
    assert server.look(game)["have_bots_stopped"]

    seats = [{"name": name, "bot": "easy"} for name in names]
    table = {"seats": seats, "variant": "piglet", "house_rules": ["minimum"]}
    assert server.client.post("/games", json=table).status_code == 200


def test_only_a_finished_game_of_a_bearable_length_is_reviewed(server):
    played = PigGame(["Ann", "Bo"])
    played.start()
    unfinished = server.table_of(played)
    for _ in range(2000):
        played.roll(1)
    played.resign("Ann")
    for game, reason in [(unfinished, "not over"), (server.table_of(played), "long")]:
        answer = server.client.get(f"/games/{game}/review")
        assert answer.status_code == 409
        assert reason in answer.json()["detail"]


def test_a_bot_that_thinks_or_a_review_that_waits_holds_up_no_game(server):
    uvicorn = needs("uvicorn", "dev")
    example = runpy.run_path(ROOT / "examples" / "web" / "app.py")
    thinking, done = threading.Event(), threading.Event()

    def ponder(state):
        thinking.set()
        assert done.wait(120)
        return "hold"

    example["POLICIES"]["expert"] = ponder
    slow = server.table(["Ann", "Bo"], State((0, 0), turn_total=7), Bo="expert")
    other = server.table(["Cy", "Di"], State((0, 0)))
    ann, cy = server.token(slow, "Ann"), server.token(other, "Cy")
    app = example["make_app"](server.database)
    in_process = uvicorn.Server(uvicorn.Config(app, ws="none", log_config=None))
    second = type(server)(server.database)
    listening = socket.create_server(("127.0.0.1", second.port))
    with listening, second.client, ThreadPoolExecutor() as pool:
        pool.submit(in_process.run, [listening])
        try:
            held = pool.submit(second.move, slow, ann, "hold", 0)
            assert thinking.wait(60)
            assert second.move(other, cy, "roll", 0).status_code == 200
            second.move(other, cy, "resign", 1)
            example["REVIEWER"].submit(done.wait, 120)  # Another review takes long.
            answer = second.client.get(f"/games/{other}/review")
            assert answer.json() == {"is_ready": False}
            assert not held.done()
        finally:
            done.set()
            in_process.should_exit = True
    assert held.result().status_code == 200
    assert server.record(slow).state.scores == (7, 6)


def test_a_database_of_the_first_release_opens_and_its_game_goes_on(server, tmp_path):
    old = type(server)(tmp_path / "pig.sqlite3")
    dump = Path(__file__).with_name("stored-by-0.1.0.sql").read_text("utf-8")
    with closing(sqlite3.connect(old.database)) as db:
        db.executescript(dump)
    game, token = old.sql("SELECT game, token FROM seats")
    try:
        old.start()
        table = old.look(game, token)
        last = table["events"][-1]
        assert (table["names"], table["you"]) == (["Ann", "Bo", "Cy", "Di"], "Ann")
        assert old.sit(game, "Ann").status_code == 409
        hint = old.client.get(f"/games/{game}/hint").json()
        assert (hint["best"], list(hint["chances"])) == ("roll", ["roll", "hold"])
        moved = old.move(game, token, "hold", last["revision"]).json()
        assert moved["revision"] == old.record(game).revision >= last["revision"] + 4
        assert old.record(game).state.score == last["state"]["turn_total"]
        seats = [{"name": bot, "bot": bot} for bot in ("cautious", "steady", "expert")]
        created = old.client.post("/games", json={"seats": seats, "target": 10}).json()
        assert old.record(created["id"]).state.is_over
    finally:
        old.stop()
        old.client.close()
