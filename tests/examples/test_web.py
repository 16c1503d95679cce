"""The web example: its real server, its SQLite file, and real Chromium."""

import re
import shutil
import socket
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from helpers import ROOT, needs

from pigcore import PigGame, Record, State

needs("fastapi", "dev")
needs("uvicorn", "dev")
httpx = needs("httpx", "dev")

pytestmark = pytest.mark.slow

PHONE = {"width": 360, "height": 640}
MARKUP = "<img src=x onerror=alert(1)>'); --"


class Server:
    def __init__(self, database):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url, self.database = f"http://127.0.0.1:{self.port}", database
        self.client = httpx.Client(base_url=f"{self.url}/api", trust_env=False, timeout=60)

    def start(self):
        flags = ["--port", str(self.port), "--database", self.database]
        with open(self.database.with_suffix(".log"), "w") as log:
            command = [sys.executable, "examples/web/app.py", *flags]
            self.process = subprocess.Popen(command, cwd=ROOT, stderr=log)
        for _ in range(600):
            if f"running on {self.url}" in self.database.with_suffix(".log").read_text():
                return
            time.sleep(0.05)
        pytest.fail(f"no server on loopback: {self.database.with_suffix('.log').read_text()}")

    def stop(self):
        self.process.kill()
        self.process.wait()

    def sql(self, query, *values):
        with closing(sqlite3.connect(self.database)) as db, db:
            return db.execute(query, values).fetchone()

    def record(self, game):
        return Record.from_json(self.sql("SELECT record FROM games WHERE id = ?", game)[0])

    def table(self, names, state):
        """Open a table of people at a known position, with known dice: 6, 6, 1, 1, 6."""
        seats = [{"name": name} for name in names]
        game = self.client.post("/games", json={"seats": seats, "target": 10}).json()["id"]
        (staged := PigGame.from_state(state, names)).start()
        self.sql(
            "UPDATE games SET record = ?, seed = 2 WHERE id = ?", staged.record.to_json(), game
        )
        return game

    def sit(self, game, name):
        return self.client.post(f"/games/{game}/seats", json={"name": name})

    def move(self, game, token, action, at):
        move = {"action": action, "at": at}
        return self.client.post(f"/games/{game}/moves", json=move, headers={"X-Seat": token})


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("web") / "pig.sqlite3")
    try:
        server.start()
        yield server
    finally:
        server.stop()
        server.client.close()


@pytest.fixture(scope="module")
def api():
    return needs("playwright.sync_api", "dev")


@pytest.fixture(scope="module")
def browser(api):
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on PATH")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, server):
    """Open a page as a new person, on a phone. A dialog or a script error fails the test."""
    contexts, troubles = [], []

    def visit(path, motion="reduce"):
        contexts.append(browser.new_context(viewport=PHONE, reduced_motion=motion))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("dialog", lambda dialog: troubles.append(dialog.message) or dialog.dismiss())
        page.goto(server.url + path)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not troubles


def sit_down(page, name):
    page.get_by_role("button", name=f"Sit down as {name}").click()
    page.get_by_text(f"{name} (you)").wait_for()
    return page


def fits_the_screen(page):
    return page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_clicks_at_once_move_once_and_nobody_moves_for_another_seat(server):
    game = server.table(["Ann", "Bo"], State((0, 0)))
    ann, bo = (server.sit(game, name).json()["token"] for name in ("Ann", "Bo"))
    assert server.sit(game, "Ann").status_code == 409
    assert [server.move(game, token, "roll", 0).status_code for token in (bo, "", "x")] == [
        409,
        403,
        403,
    ]
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(lambda _: server.move(game, ann, "roll", 0).status_code, range(8))
    assert (sorted(answers), server.record(game).revision) == ([200] + [409] * 7, 1)


@pytest.mark.parametrize(
    "request_",
    [
        {"seats": [{"name": "Ann"}]},
        {"seats": [{"name": "Ann"}, {"name": "Ann"}]},
        {"seats": [{"name": "Ann"}, {"name": "Bo", "bot": "os:system"}]},
        {"seats": [{"name": "Ann"}, {"name": "Bo"}], "variant": "hog"},
        {"seats": [{"name": "Ann"}, {"name": "Bo"}], "target": 10**9},
    ],
)
def test_a_bad_table_is_refused(server, request_):
    assert server.client.post("/games", json=request_).status_code == 422


def test_a_whole_game_against_bots_by_keyboard_never_shows_the_seed(server, visit, api):
    page, answers = visit("/"), []
    page.locator("#rivals input").wait_for()
    for keys in ["Tab", "Tab", *"Cat", "Tab", "Tab", "Tab", "Enter", "Tab", "Tab", *"20"]:
        page.keyboard.press(keys)
    assert fits_the_screen(page)
    page.keyboard.press("Enter")
    page.get_by_text("Cat (you)").wait_for()
    page.on("response", lambda response: answers.append(response))
    game = page.url.partition("game=")[2]
    assert (server.record(game).names, server.record(game).rules.target) == (
        ("Cat", "Bo", "Cy"),
        20,
    )

    while not (record := server.record(game)).state.is_over:
        told = len(PigGame.resume(record).history)
        api.expect(page.locator("#log li")).to_have_count(told)
        api.expect(page.locator("#roll")).to_have_attribute("aria-disabled", "false")
        with page.expect_response("**/moves"):
            page.keyboard.press("h" if record.state.turn_total >= 8 else "R")
    history = PigGame.resume(record).history
    api.expect(page.locator("#log li")).to_have_text([str(event) for event in history])
    api.expect(page.locator("#banner")).to_have_text(str(history[-1]))
    api.expect(page.locator("#scores b")).to_have_text([str(n) for n in record.state.scores])
    seed = server.sql("SELECT seed FROM games WHERE id = ?", game)[0]
    assert int(seed).bit_length() > 64
    assert not any(seed[:12] in text or "seed" in text for text in map(api.Response.text, answers))


def test_two_people_see_dice_hint_and_final_round_with_names_as_text(server, visit, api):
    game = server.table([MARKUP, "W" * 100], State((95, 90)))
    first = sit_down(visit(f"/?game={game}"), MARKUP)
    second = sit_down(visit(f"/?game={game}"), "W" * 100)
    api.expect(second.locator("#roll")).to_have_attribute("aria-disabled", "true")
    first.click("#roll")
    api.expect(second.locator("#dice")).to_have_text("6")
    first.keyboard.press("?")
    api.expect(first.locator("#notice")).to_have_text(re.compile(r"Hint: roll.*hold \d+\.\d%"))
    first.click("#hold")
    api.expect(second.locator("#banner")).to_have_text("Final round: the score to beat is 101.")
    assert first.locator("img").count() == second.locator("img").count() == 0
    assert fits_the_screen(first)


def test_throws_are_shown_one_by_one(server, visit, api):
    game = server.table(["Ann", "Bo"], State((0, 0)))
    token, page = server.sit(game, "Ann").json()["token"], visit(f"/?game={game}", "no-preference")
    page.get_by_text("Ann starts.").wait_for()
    page.evaluate(
        """() => { window.shown = []; const dice = document.getElementById("dice");
        const note = () => shown.push(dice.textContent);
        new MutationObserver(note).observe(dice, {childList: true}); }"""
    )
    for at in range(3):
        server.move(game, token, "roll", at)
    page.locator("#log").get_by_text("Ann busts, losing 12.").wait_for()
    assert page.evaluate("shown") == ["6", "6", "1"]


def test_a_double_click_and_a_second_tab_move_once(server, visit, api):
    game = server.table(["Ann", "Bo"], State((0, 0)))
    page = sit_down(visit(f"/?game={game}"), "Ann")
    tab = page.context.new_page()
    tab.goto(page.url)
    tab.get_by_text("Ann (you)").wait_for()
    tab.route(re.compile("seen="), lambda route: route.abort())  # It falls behind.
    api.expect(tab.locator("#notice")).to_be_visible()
    page.dblclick("#roll", delay=100)
    api.expect(page.locator("#dice")).to_have_text("6")
    with tab.expect_response("**/moves") as answer:
        tab.keyboard.press("r")
    assert answer.value.status == 409
    assert server.record(game).revision == 1


def test_a_game_survives_a_restart_with_the_same_dice(server, visit, api):
    game = server.table(["Ann", "Bo"], State((0, 0)))
    page = sit_down(visit(f"/?game={game}"), "Ann")
    page.keyboard.press("r")
    api.expect(page.locator("#turn")).to_contain_text("turn total of 6")
    server.stop()
    api.expect(page.locator("#notice")).to_contain_text("does not answer")
    server.start()
    api.expect(page.locator("#notice")).to_be_hidden()
    page.keyboard.press("r")
    api.expect(page.locator("#turn")).to_contain_text("turn total of 12")
