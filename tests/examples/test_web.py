"""The web example: its real server, its SQLite file, and real Chromium."""

import json
import re
import runpy
import shutil
import socket
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from helpers import ROOT, needs

from pigcore import (
    BIG_PIG,
    HOUSE_RULES,
    PIGLET,
    VARIANTS,
    Ending,
    PigGame,
    Rules,
    SetupError,
    State,
)
from pigcore.languages import describe, title

pytestmark = pytest.mark.slow

WEB = ROOT / "examples" / "web"
PHONE = {"width": 360, "height": 640}
SMALL_PHONE = {"width": 320, "height": 568}
HURRY = (
    "{ const wait = setTimeout; window.setTimeout = (then, ms) => wait(then, ms / 4); }"
)
MARKUP = "<img src=x onerror=alert(1)>'); -- {name} $&"


@pytest.fixture(scope="module")
def api():
    api = needs("playwright.sync_api", "dev")
    api.expect.set_options(timeout=30_000)  # Only a failure waits this long.
    return api


@pytest.fixture(scope="module")
def browser(api):
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on PATH")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, server):
    """Open a page as a new person, on a phone. A script error, or a dialog that the test does not
    expect, fails it. Unless the test is about the pace, the page's pauses are cut short.
    """
    contexts, troubles = [], []

    def answer(page, dialog):
        if page.answers:
            dialog.accept() if page.answers.pop(0) else dialog.dismiss()
        else:
            troubles.append(dialog.message)
            dialog.dismiss()

    def visit(path, hurry=True, url=server.url, **options):
        contexts.append(
            browser.new_context(**{"viewport": PHONE, "locale": "en-GB"} | options)
        )
        page = contexts[-1].new_page()
        page.answers = []  # To the questions that the page is expected to ask.
        if hurry:
            page.add_init_script(HURRY)
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("dialog", lambda dialog: answer(page, dialog))
        page.goto(url + path)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not troubles


def sit_down(page, name):
    page.get_by_role("button", name=f"Sit down as {name}").click()
    page.get_by_text(f"{name} (you)").wait_for()
    page.locator("#resign[aria-disabled=false]").wait_for()  # From now on, keys count.
    return page


def fits_the_screen(page):
    return (
        page.evaluate("document.documentElement.scrollWidth")
        <= page.viewport_size["width"]
    )


def watch(page, element):
    """Keep each text that an element gets in `shown`, and the time at which it did in `times`."""
    page.evaluate(
        """id => { window.shown = []; window.times = [];
        const element = document.getElementById(id);
        const note = () => { shown.push(element.textContent); times.push(performance.now()); };
        new MutationObserver(note).observe(element, {childList: true}); }""",
        element,
    )


def test_clicks_at_once_move_once_and_nobody_moves_for_another_seat(server):
    game = server.table(["Ann", "Bo"], State((0, 0)))
    ann, bo = (server.sit(game, name).json()["token"] for name in ("Ann", "Bo"))
    assert server.sit(game, "Ann").status_code == 409
    assert [
        server.move(game, token, "roll", 0).status_code for token in (bo, "", "x")
    ] == [
        409,
        403,
        403,
    ]
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(
            lambda _: server.move(game, ann, "roll", 0).status_code, range(8)
        )
    assert (sorted(answers), server.record(game).revision) == ([200] + [409] * 7, 1)


@pytest.mark.parametrize(
    "request_",
    [
        {"seats": [{"name": "Ann"}]},
        {"seats": [{"name": "Ann"}, {"name": "\ud800"}]},
        {"seats": [{"name": "Ann"}, {"name": " "}]},
        {"seats": [{"name": "Ann"}, {"name": "Ann"}]},
        {"seats": [{"name": "Ann"}, {"name": "Bo", "bot": "os:system"}]},
        {"seats": [{"name": "Ann"}, {"name": "Bo"}], "rounds": 10**9},
        {"seats": [{"name": "Ann"}, {"name": "Bo"}], "house_rules": ["os:system"]},
        {"seats": [{"name": "Ann"}, {"name": "Bo"}], "house_rules": ["exact-target"]},
        {"seats": [{"name": "Ann"}, {"name": "Bo"}], "variant": "hog"},
        {"seats": [{"name": "Ann"}, {"name": "Bo"}], "target": 10**9},
    ],
)
def test_a_bad_table_is_refused(server, request_):
    body = {
        "content": json.dumps(request_),
        "headers": {"Content-Type": "application/json"},
    }
    assert server.client.post("/games", **body).status_code == 422


def test_a_whole_game_against_bots_by_keyboard_never_shows_the_seed(server, visit, api):
    page, answers = visit("/"), []
    page.locator("#rivals input").wait_for()
    for keys in [
        "Tab",
        "Tab",
        *"Cat",
        "Tab",
        "Tab",
        "Tab",
        "Enter",
        "Tab",
        "Tab",
        *"20",
    ]:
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
    api.expect(page.locator("#scores b")).to_have_text(
        [str(n) for n in record.state.scores]
    )
    seed = server.sql("SELECT seed FROM games WHERE id = ?", game)[0]
    assert int(seed).bit_length() > 64
    assert not any(
        seed[:12] in text or "seed" in text for text in map(api.Response.text, answers)
    )


def test_two_people_see_dice_hint_and_final_round_with_names_as_text(
    server, visit, api
):
    game = server.table([MARKUP, "W" * 100], State((95, 90)))
    first = sit_down(visit(f"/?game={game}"), MARKUP)
    second = sit_down(visit(f"/?game={game}"), "W" * 100)
    api.expect(second.locator("#roll")).to_have_attribute("aria-disabled", "true")
    first.click("#roll")
    api.expect(second.locator("#dice")).to_have_text("6")
    api.expect(first.locator("#hint")).to_be_enabled()
    first.keyboard.press("?")
    api.expect(first.locator("#notice")).to_have_text(
        re.compile(r"Hint: roll.*hold \d+%")
    )
    first.click("#hold")
    api.expect(second.locator("#banner")).to_have_text(
        "Final round: the score to beat is 101."
    )
    assert first.locator("img").count() == second.locator("img").count() == 0
    assert fits_the_screen(first)


def test_throws_are_shown_one_by_one_and_cleared_for_the_next_player(
    server, visit, api
):
    game = server.table(["Ann", "Bo"], State((0, 0)))
    token, page = server.sit(game, "Ann").json()["token"], visit(f"/?game={game}")
    page.get_by_text("Ann starts.").wait_for()
    watch(page, "dice")
    for at in range(3):
        server.move(game, token, "roll", at)
    page.locator("#log").get_by_text("Ann busts, losing 12.").wait_for()
    api.expect(page.locator("#turn")).to_have_text("Round 1: Bo is up.")
    assert page.evaluate("shown") == [
        "6",
        "6",
        "1",
        "",
    ]  # The next player starts with no die.


def test_with_reduced_motion_your_own_bust_stays_long_enough_to_be_seen(
    server, visit, api
):
    game = server.table(["Ann", "Bo"], State((0, 0)), Bo="easy")
    page = sit_down(
        visit(f"/?game={game}", hurry=False, reduced_motion="reduce"), "Ann"
    )
    watch(page, "dice")
    for _ in range(3):
        page.click("#roll")
    api.expect(page.locator("#log")).to_contain_text("Bo is up.")
    shown, times = page.evaluate("[shown, times]")
    assert shown[:3] == ["6", "6", "1"]
    assert times[3] - times[2] > 1000


def play_on(server, game, tokens, moves):
    for _ in range(moves):
        record = server.record(game)
        server.move(game, tokens[record.state.current], "roll", record.revision)
    return PigGame.resume(server.record(game)).history


def test_a_restored_tab_shows_the_game_as_it_is_now(server, visit, api):
    game = server.table(["Ann", "Bo"], State((0, 0)))
    ann = server.sit(game, "Ann").json()["token"]
    page = sit_down(visit(f"/?game={game}"), "Bo")
    page.reload()
    page.get_by_text("Bo (you)").wait_for()
    page.goto(f"{server.url}/style.css")
    history = play_on(server, game, [ann], 3)
    with page.expect_response(re.compile("since=-1")) as answer:
        page.go_back()  # Like restoring a tab, this takes what it can from the cache.
    assert len(answer.value.json()["events"]) == len(history)
    api.expect(page.locator("#log li")).to_have_text([str(event) for event in history])
    api.expect(page.locator("#roll")).to_have_attribute("aria-disabled", "false")


def test_the_pauses_of_a_long_backlog_add_up_to_a_few_seconds(server, visit, api):
    game = server.table(["Ann", "Bo"], State((0, 0)))
    tokens = [server.sit(game, name).json()["token"] for name in ("Ann", "Bo")]
    page = visit(f"/?game={game}")
    page.get_by_text("Ann starts.").wait_for()
    page.context.set_offline(True)
    api.expect(page.locator("#offline")).to_be_visible()
    history = play_on(server, game, tokens, 70)
    page.evaluate(
        """() => { window.paused = []; const wait = setTimeout;
        window.setTimeout = (then, ms) => { paused.push(ms); return wait(then, ms); }; }"""
    )
    page.context.set_offline(False)
    api.expect(page.locator("#log li")).to_have_text([str(event) for event in history])
    between_events = [
        ms for ms in page.evaluate("paused") if ms < 700
    ]  # The rest are for polls.
    assert len(between_events) >= 70
    assert sum(between_events) < 6100


@pytest.mark.parametrize("locale", ["en-GB", "pl-PL"])
def test_with_six_on_a_small_phone_the_buttons_stay_put_and_the_hint_is_in_sight(
    server, visit, api, locale
):
    names = ["Ann", "Bo", "Very " * 15 + "Long", "Di", "Ed", "Flo"]
    game = server.table(
        names, State((90, 95, 0, 0, 0, 0), current=1, turn_total=5, first=1)
    )
    tokens = [None, *(server.sit(game, name).json()["token"] for name in names[1:])]
    page = visit(f"/?game={game}", viewport=SMALL_PHONE, locale=locale)
    page.click("#seats button")
    page.locator("#resign[aria-disabled=false]").wait_for()
    page.evaluate(
        """() => { window.tops = new Set(); const roll = document.getElementById("roll");
        const note = () => tops.add(roll.getBoundingClientRect().top + scrollY);
        new MutationObserver(note).observe(document.body, {childList: true, subtree: true});
        note(); }"""
    )
    server.move(game, tokens[1], "hold", 0)  # That begins the final round.
    while server.record(game).state.current:
        play_on(server, game, tokens, 1)
    page.click("#hint")
    api.expect(page.locator("#notice")).to_contain_text("%")
    page.evaluate("scrollTo(0, 0)")
    for element in ("#scores", "#roll", "#notice", "#banner"):
        api.expect(page.locator(element)).to_be_in_viewport(ratio=1)
    assert (page.evaluate("tops.size"), fits_the_screen(page)) == (1, True)


def test_a_double_click_and_a_second_tab_move_once(server, visit, api):
    game = server.table(["Ann", "Bo"], State((0, 0)))
    page = sit_down(visit(f"/?game={game}"), "Ann")
    tab = page.context.new_page()
    tab.goto(page.url)
    tab.get_by_text("Ann (you)").wait_for()
    tab.route(re.compile("since="), lambda route: route.abort())  # It falls behind.
    api.expect(tab.locator("#offline")).to_be_visible()
    page.dblclick("#roll", delay=100)
    api.expect(page.locator("#dice")).to_have_text("6")
    with tab.expect_response("**/moves") as answer:
        tab.keyboard.press("r")
    assert answer.value.status == 409
    api.expect(tab.locator("#notice")).to_have_text(
        "The game has moved on. Have another look."
    )
    assert server.record(game).revision == 1


def test_a_game_survives_a_restart_with_the_same_dice(server, visit, api):
    game = server.table(["Ann", "Bo"], State((0, 0)))
    page = sit_down(visit(f"/?game={game}"), "Ann")
    page.keyboard.press("r")
    api.expect(page.locator("#turn")).to_contain_text("turn total of 6")
    server.stop()
    server.let_minutes_pass(game)
    api.expect(page.get_by_text("does not answer")).to_be_visible()
    server.start()
    assert server.sit(game, "Ann").status_code == 409  # The wait was not her fault.
    api.expect(page.locator("#offline")).to_be_hidden()
    page.click("#roll")
    api.expect(page.locator("#turn")).to_contain_text("turn total of 12")


# Seats


def test_a_bot_plays_for_a_friend_who_has_not_come_until_they_do(server, visit, api):
    game = server.table(["Ann", "Bo"], State((0, 0), current=1, first=1))
    ann = sit_down(visit(f"/?game={game}"), "Ann")
    ann.get_by_role("button", name="Let a bot play for Bo").click()
    api.expect(ann.locator("#turn")).to_have_text("Round 1: Ann is up.")
    assert "Bo throws 6" in ann.inner_text("#log")
    bo = sit_down(visit(f"/?game={game}"), "Bo")
    ann.click("#roll")  # A 1.
    api.expect(bo.locator("#turn")).to_have_text("Round 2: Bo is up.")
    bo.click("#roll")
    api.expect(ann.locator("#turn")).to_have_text("Bo throws 6, for a turn total of 6.")


def test_a_browser_that_has_lost_its_token_gets_its_seat_back_once_it_is_stuck(
    server, visit, api
):
    game = server.table(["Ann", "Bo"], State((0, 0)), Bo="easy")
    page = sit_down(visit(f"/?game={game}"), "Ann")
    lost = page.evaluate("game => localStorage.getItem(game)", game)
    page.evaluate("localStorage.clear()")
    api.expect(page.locator("#controls")).to_be_hidden()
    api.expect(page.locator("#seats")).to_contain_text(
        "Lost your seat? Take it back here, once"
    )
    assert server.sit(game, "Ann").status_code == 409
    server.let_minutes_pass(game)
    page.answers = [True]
    page.get_by_role("button", name="I am Ann").click()
    page.click("#roll")
    api.expect(page.locator("#dice")).to_have_text("6")
    assert server.move(game, lost, "roll", 1).status_code == 403


def test_a_late_friend_is_offered_the_free_seat_and_takes_the_hosts_only_on_purpose(
    server, visit, api
):
    game = server.table(["Ann", "Bo"], State((0, 0)))
    host = sit_down(visit(f"/?game={game}"), "Ann")
    server.let_minutes_pass(game)
    friend = visit(f"/?game={game}")
    buttons = friend.locator("#seats button")
    api.expect(buttons).to_have_text(["Sit down as Bo", "I am Ann: take my seat back"])
    tokens, friend.answers = (
        server.sql("SELECT token FROM seats WHERE game = ?", game),
        [False],
    )
    buttons.last.click()
    assert not friend.answers
    assert server.sql("SELECT token FROM seats WHERE game = ?", game) == tokens
    friend.answers = [True]
    buttons.last.click()
    for _ in range(2):  # The host is told, also after a reload.
        api.expect(host.locator("#seats")).to_contain_text("Your seat, Ann, was taken")
        api.expect(host.locator("#seats")).to_contain_text("Take it back here")
        host.reload()


def test_all_are_told_that_a_bot_has_taken_over_and_its_owner_can_return(
    server, visit, api
):
    game = server.table(["Ann", "Bo"], State((0, 0)))
    ann, bo = (sit_down(visit(f"/?game={game}"), name) for name in ("Ann", "Bo"))
    server.let_minutes_pass(game)
    bo.get_by_role("button", name="Let a bot play for Ann").click()
    for page in (ann, bo):
        api.expect(page.locator("#seats")).to_contain_text("A bot plays for Ann.")
        api.expect(page.locator("#scores")).to_contain_text("Ann (bot)")
    sit_down(ann, "Ann")
    api.expect(bo.locator("#scores span")).to_have_text(["Ann", "Bo (you)"])
    api.expect(bo.locator("#seats")).to_be_empty()


def test_only_a_player_hands_a_seat_to_a_bot_and_only_a_stuck_one(server):
    game = server.table(["Ann", "Bo", "Cy"], State((0, 0, 0)))
    ann, bo = (server.sit(game, name).json()["token"] for name in ("Ann", "Bo"))

    def hand_over(name, token):
        path, seat = f"/games/{game}/stand-ins", {"name": name}
        return server.client.post(
            path, json=seat, headers={"X-Seat": token}
        ).status_code

    assert hand_over("Ann", bo) == 409
    server.let_minutes_pass(game)
    assert [hand_over("Ann", ""), hand_over("Cy", bo), hand_over("Ann", bo)] == [
        403,
        409,
        200,
    ]
    assert server.record(game).state.current == 1
    assert server.move(game, ann, "resign", 0).status_code == 403
    assert server.client.get(f"/games/{game}").json()["free_seats"] == ["Ann", "Cy"]


def test_two_quick_taps_take_one_seat(server, visit):
    game = server.table(["Ann", "Bo", "Cy"], State((0, 0, 0)))
    page = visit(f"/?game={game}")
    page.get_by_text("Sit down as Bo").wait_for()
    page.evaluate(
        "document.querySelectorAll('#seats button').forEach(button => button.click())"
    )
    page.get_by_text("Ann (you)").wait_for()
    token = {"X-Seat": page.evaluate("game => localStorage.getItem(game)", game)}
    for name, status in (
        ("Bo", 409),
        ("Ann", 200),
    ):  # As from a second tab, and as a retry.
        answer = server.client.post(
            f"/games/{game}/seats", json={"name": name}, headers=token
        )
        assert answer.status_code == status
    assert server.client.get(f"/games/{game}").json()["free_seats"] == ["Bo", "Cy"]


def test_after_a_resignation_out_of_turn_the_mover_is_still_up(server, visit, api):
    game = server.table(["Ann", "Bo", "Cy"], State((0, 0, 0)))
    page = visit(f"/?game={game}")
    server.move(game, server.sit(game, "Cy").json()["token"], "resign", 0)
    api.expect(page.locator("#turn")).to_have_text("Cy resigns.")
    assert page.locator("#scores [aria-current=true] span").all_inner_texts() == ["Ann"]
    server.sql("DELETE FROM seats WHERE game = ?", game)
    assert server.client.get(f"/games/{game}").json()["free_seats"] == ["Ann", "Bo"]


def test_a_finished_game_offers_no_seat_and_shows_no_die(server, visit, api):
    game = server.table(["Ann", "Bo"], State((0, 0)))
    page, ann = visit(f"/?game={game}"), server.sit(game, "Ann").json()["token"]
    server.move(game, ann, "roll", 0)
    api.expect(page.locator("#seats button")).to_have_text(["Sit down as Bo"])
    api.expect(page.locator("#dice")).to_have_text("6")
    server.move(game, ann, "resign", 1)
    api.expect(page.locator("#banner")).to_have_text("Bo wins with 0.")
    api.expect(page.locator("#seats")).to_be_empty()
    assert (page.inner_text("#dice"), server.sit(game, "Bo").status_code) == ("", 409)


# Setting up


def test_both_screens_give_the_rules_and_a_typed_target_stays(server, visit, api):
    page = visit("/")
    for variant, rules in VARIANTS.items():
        page.select_option("#variant", variant)
        api.expect(page.locator("#how-to-play")).to_have_text(describe(rules))
    page.fill("#target", "40")
    page.select_option("#variant", "big-pig")
    api.expect(page.locator("#how-to-play")).to_have_text(
        describe(BIG_PIG.replace(target=40))
    )
    page.click("#start")
    page.get_by_text("Big Pig, to 40: how to play").click()
    api.expect(page.get_by_text(describe(BIG_PIG.replace(target=40)))).to_be_visible()


def test_players_can_be_added_and_removed_and_the_bots_are_the_levels(
    server, visit, api
):
    page = visit("/")
    for _ in range(4):
        page.click("#add")
    api.expect(page.locator("#add")).to_be_hidden()
    for row in (4, 0):
        page.get_by_label("Remove this player").nth(row).click()
    page.click("#add")
    for row, level in enumerate(["easy", "medium", "hard", ""]):
        page.get_by_label("Played by").nth(row).select_option(level)
    assert fits_the_screen(page)
    page.click("#start")
    page.get_by_text("Free seats: Bo.").wait_for()
    (bots,) = server.sql(
        "SELECT bots FROM games WHERE id = ?", page.url.partition("game=")[2]
    )
    assert bots == '{"Cy": "easy", "Di": "medium", "Ed": "hard"}'


def test_a_double_tap_removes_one_player(visit, api):
    page = visit("/")
    for _ in range(3):
        page.click("#add")
    page.get_by_label("Remove this player").first.dblclick()
    names = page.get_by_label("Player's name").evaluate_all(
        "all => all.map(input => input.value)"
    )
    assert names == ["Cy", "Di", "Ed"]


def test_names_that_look_alike_are_not_seated_together(visit, api):
    page = visit("/")
    page.fill("#name", "Zoë")
    for other in ("Zoe\u0308", "\u3164", "Zo\u200bë", "\u200b", "Zoë\u3164"):
        with pytest.raises(SetupError) as refusal:
            PigGame(["Zoë", "Zoë" if "Z" in other else ""])
        page.get_by_label("Player's name").fill(other)
        page.click("#start")
        api.expect(page.locator("#notice")).to_have_text(describe(refusal.value))
    page.get_by_label("Player's name").fill("Zoe")
    page.click("#start")
    api.expect(page.locator("#scores span")).to_have_text(["Zoë (you)", "Zoe"])


def test_house_rules_are_the_librarys_and_one_that_does_not_fit_says_why(
    server, visit, api
):
    def reason(rules, *names):
        with pytest.raises(SetupError) as misfit:
            rules.replace(house_rules=[HOUSE_RULES[name] for name in names])
        return describe(misfit.value)

    page, race = visit("/"), Rules(ending="first-to-target")
    page.get_by_text("House rules").click()
    labels = page.locator("#house-rules label")
    api.expect(labels).to_contain_text([title(rule) for rule in HOUSE_RULES.values()])
    box = {name: page.locator(f"[value={name}]") for name in HOUSE_RULES}
    api.expect(box["exact-target"]).to_be_disabled()
    api.expect(page.locator("#house-rules")).to_contain_text(
        reason(Rules(), "exact-target")
    )
    page.select_option("#ending", label=title(Ending.FIRST_TO_TARGET))
    for name in ("two-sixes", "exact-target", "consolation"):
        box[name].check()
    told = page.locator("#how-to-play")
    api.expect(told).to_have_text(reason(race, "exact-target", "consolation"))
    box["consolation"].uncheck()
    page.select_option("#variant", "two-dice")  # Two dice cannot throw a single six.
    rules = VARIANTS["two-dice"].replace(
        ending=race.ending, house_rules=[HOUSE_RULES["exact-target"]]
    )
    api.expect(told).to_have_text(describe(rules))
    api.expect(box["two-sixes"]).not_to_be_checked()
    assert fits_the_screen(page)
    page.click("#start")
    page.click("#hint")
    api.expect(page.locator("#notice")).to_contain_text("Hint: roll")
    assert server.record(page.url.partition("game=")[2]).rules == rules


def test_a_game_of_rounds_is_played_to_its_end_with_no_word_of_a_target(
    server, visit, api
):
    def mentions_no_target():
        return not re.search(r"target|\b100\b(?!%)", page.inner_text("body"), re.I)

    page, rules = visit("/"), Rules(rounds=2, house_rules=[HOUSE_RULES["opening"]])
    page.get_by_text("House rules").click()
    page.check("[value=opening]")
    page.fill("#target", "")
    page.fill("#rounds", "2")
    api.expect(page.locator("#how-to-play")).to_have_text(describe(rules))
    api.expect(page.locator("[value=exact-target]")).to_be_hidden()
    assert mentions_no_target()
    page.click("#start")
    api.expect(page.locator("#banner")).to_have_text("Round 1 of 2.")
    page.click("#title")
    page.click("#hint")
    api.expect(page.locator("#notice")).to_contain_text("Hint: roll")
    game = page.url.partition("game=")[2]
    while not (record := server.record(game)).state.is_over:
        api.expect(page.locator("#log li")).to_have_count(
            len(PigGame.resume(record).history)
        )
        assert mentions_no_target()
        with page.expect_response("**/moves"):
            page.click("#hold" if record.state.can_hold else "#roll")
    api.expect(page.locator("#banner")).to_have_text(
        str(PigGame.resume(record).history[-1])
    )
    assert (record.rules, mentions_no_target()) == (rules, True)


# A bad connection


def lose_the_request(route):
    route.abort()


def lose_the_answer(route):
    route.fetch()
    route.abort()


def answer_as_a_proxy(route):
    route.fulfill(status=502, content_type="text/html", body="<h1>Bad Gateway</h1>")


@pytest.mark.parametrize(
    "fault", [lose_the_request, lose_the_answer, answer_as_a_proxy]
)
def test_start_and_a_hold_are_sent_again_and_happen_once(server, visit, api, fault):
    page = visit("/")
    page.route("**/games", fault, times=1)
    page.route("**/seats", fault, times=1)
    page.click("#start")
    page.get_by_text("Ada (you)").wait_for()

    game = server.table(["Ann", "Bo"], State((0, 0), turn_total=7))
    page.goto(f"{server.url}/?game={game}")
    sit_down(page, "Ann").route("**/moves", fault, times=1)
    page.click("#hold")
    page.locator("#log").get_by_text("Ann banks 7 and has 7.").wait_for()
    api.expect(page.locator("#resign")).to_be_enabled()
    assert server.record(game).revision == 1
    assert not re.search(
        "JSON|Gateway|revision|does not answer", page.inner_text("body")
    )
    assert page.text_content("#notice") == ""


def test_a_stand_in_and_a_resignation_whose_answers_were_lost_are_not_called_refused(
    server, visit, api
):
    game = server.table(["Ann", "Bo"], State((0, 0), current=1, first=1))
    page = sit_down(visit(f"/?game={game}"), "Ann")
    page.answers = [True]
    for path, button in (("stand-ins", "Let a bot play for Bo"), ("moves", "Resign")):
        page.route(f"**/{path}", lose_the_answer, times=1)
        with page.expect_response(lambda answer: answer.status == 409):
            page.get_by_role("button", name=button).click()
        api.expect(page.locator("#resign")).to_have_attribute("aria-disabled", "false")
        assert page.text_content("#notice") == ""
    api.expect(page.locator("#banner")).to_contain_text("Bo wins")


def test_requests_that_hang_do_not_freeze_the_page(server, visit, api):
    game = server.table(["Ann", "Bo"], State((0, 0)))
    page, hung = sit_down(visit(f"/?game={game}"), "Ann"), []
    with page.expect_request(re.compile("since=")):
        for path in (re.compile("since="), "**/moves"):
            page.route(path, lambda route: hung.append(route), times=1)
    page.click("#roll")
    api.expect(page.locator("#turn")).to_have_text(
        "Ann throws 6, for a turn total of 6."
    )
    api.expect(page.locator("#hold")).to_be_enabled()
    assert len(hung) == 2
    for route in hung:
        route.abort()


def test_a_bot_that_thinks_for_long_holds_up_no_other_game(server, visit, api):
    uvicorn, httpx = needs("uvicorn", "dev"), needs("httpx", "dev")
    example, thinking, done = (
        runpy.run_path(WEB / "app.py"),
        threading.Event(),
        threading.Event(),
    )

    def ponder(state):
        thinking.set()
        assert done.wait(120)
        return "hold"

    example["POLICIES"]["expert"] = ponder
    slow = server.table(["Ann", "Bo"], State((0, 0), turn_total=7), Bo="expert")
    other = server.table(["Cy", "Di"], State((0, 0)))
    headers = {"X-Seat": server.sit(slow, "Ann").json()["token"]}
    config = uvicorn.Config(
        example["make_app"](server.database), ws="none", log_config=None
    )
    second = uvicorn.Server(config)
    with (
        socket.create_server(("127.0.0.1", 0)) as listening,
        ThreadPoolExecutor() as pool,
    ):
        url = f"http://127.0.0.1:{listening.getsockname()[1]}"
        pool.submit(second.run, [listening])
        try:
            hold = {
                "json": {"action": "hold", "at": 0},
                "headers": headers,
                "timeout": 120,
            }
            held = pool.submit(
                httpx.post, f"{url}/api/games/{slow}/moves", **hold, trust_env=False
            )
            assert thinking.wait(60)
            page = sit_down(visit(f"/?game={other}", url=url), "Cy")
            page.click("#roll")
            api.expect(page.locator("#dice")).to_have_text("6")
            assert not held.done()
        finally:
            done.set()
            second.should_exit = True
    assert (held.result().status_code, server.record(slow).state.scores) == (
        200,
        (7, 6),
    )


# Languages


def test_a_polish_browser_sees_no_english(server, visit, api):
    words = (WEB / "static" / "words.js").read_text("utf-8")
    polish = dict(re.findall(r'^    "(.*)": "(.*)",$', words, re.M))
    page = visit("/", locale="pl-PL")
    page.select_option("#variant", "piglet")
    api.expect(page.locator("#how-to-play")).to_have_text(describe(PIGLET, "pl"))
    texts = page.evaluate(
        """[...document.querySelectorAll("*")].flatMap(element => [element.ariaLabel,
        ...[...element.childNodes].map(node => node.nodeType === Node.TEXT_NODE && node.data)])"""
    )
    from_the_server = server.client.get(
        "/choices?variant=piglet&target=10", headers={"Accept-Language": "pl"}
    ).json()
    things = [*VARIANTS.values(), *HOUSE_RULES.values(), *Ending]
    known = {*polish.values(), *(title(thing, "pl") for thing in things)}
    known |= {*from_the_server["misfits"].values()}
    assert set(filter(None, texts)) - known == {"✕", describe(PIGLET, "pl")}
    page.fill("#name", "Bo")
    page.click("#start")
    api.expect(page.locator("#notice")).to_contain_text("imię Bo")

    game = server.table(["Zosia", "Bo"], State((0, 0), rules=PIGLET))
    page.goto(f"{server.url}/?game={game}")
    page.get_by_text("Usiądź jako Zosia").click()
    page.click("#roll")
    api.expect(page.locator("#dice")).to_have_text("orzeł")
    page.click("#hint")
    api.expect(page.locator("#notice")).to_have_text(
        re.compile(r"Rada: .*rzuć \d+%, zapisz \d+%")
    )
    history = PigGame.resume(server.record(game)).history
    api.expect(page.locator("#log li")).to_have_text(
        [describe(e, "pl") for e in history]
    )
    assert (page.get_attribute("html", "lang"), fits_the_screen(page)) == ("pl", True)
    page.goto(f"{server.url}/?game=none")
    api.expect(page.locator("#notice")).to_have_text("Nie ma takiej gry.")


def test_every_text_of_the_scripts_and_of_the_server_has_its_polish():
    code = "".join(
        path.read_text("utf-8") for path in [*WEB.glob("static/*.js"), WEB / "app.py"]
    )
    texts = re.findall(
        r'(?:say\(|translate\(|offer\(|tell\(|HTTPException\(\d+, )"(.+?)"', code
    )
    assert len(texts) > 10
    assert [text for text in texts if f'    "{text}": "' not in code] == []


@pytest.mark.parametrize(
    ("wanted", "language"),
    [("de-DE,de;q=0.9, pl;q=0.8,en;q=0.7", "pl"), ("de", "en"), ("*", "en")],
)
def test_the_server_speaks_the_first_language_that_it_has(server, wanted, language):
    path, headers = "/rules?variant=piglet&target=10", {"Accept-Language": wanted}
    assert server.client.get(path, headers=headers).json() == {
        "how_to_play": describe(PIGLET, language)
    }


def test_a_database_of_the_first_release_opens_and_its_routes_work(server, tmp_path):
    old = type(server)(tmp_path / "pig.sqlite3")
    with closing(sqlite3.connect(old.database)) as db:
        db.executescript(
            Path(__file__).with_name("stored-by-0.1.0.sql").read_text("utf-8")
        )
    game, token = old.sql("SELECT game, token FROM seats")
    try:
        old.start()
        table = old.client.get(f"/games/{game}", headers={"X-Seat": token}).json()
        last = table["events"][-1]
        assert (table["names"], table["you"]) == (["Ann", "Bo", "Cy", "Di"], "Ann")
        later = old.client.get(f"/games/{game}?seen=5").json()
        assert later["events"] == table["events"][5:] != []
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
