"""The web example's page, in real Chromium. All tests share a browser and a server."""

import re
import shutil

import pytest
from helpers import ROOT, needs

from pigcore import (
    BIG_PIG,
    HOUSE_RULES,
    PIG,
    PIGLET,
    VARIANTS,
    Bot,
    Ending,
    HoldAt,
    PigGame,
    Rules,
    SetupError,
    State,
)
from pigcore.analysis import LEVELS, Expert, review
from pigcore.languages import describe, title

pytestmark = pytest.mark.slow

expect = needs("playwright.sync_api", "dev").expect
expect.set_options(timeout=30_000)  # Only a failure waits this long.

WEB = ROOT / "examples" / "web"
SMALL_PHONE = {"width": 320, "height": 568}
SIDEWAYS = {"width": 568, "height": 320}
POLL = re.compile("since=")
MARKUP = "<img src=x>{name}$&'"
LONG_NAMES = ["Ann", "Bo", "Aleksandra Kowalska", "W" * 20, "Ed", "Maximiliana"]

# This runs the page's pauses four times as fast, and lists them in `pauses`.
HURRY = """{
  const wait = setTimeout;
  window.pauses = [];
  window.setTimeout = (then, milliseconds) => {
    pauses.push(milliseconds);
    return wait(then, milliseconds / 4);
  };
}"""

# This lists in `seen` what some elements show, each time that the page pauses.
WATCH = """ids => {
  const wait = setTimeout;
  window.seen = [];
  window.setTimeout = (then, milliseconds) => {
    const texts = ids.map(id => document.getElementById(id).textContent);
    seen.push([milliseconds, ...texts]);
    return wait(then, milliseconds);
  };
}"""


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("needs Chromium on PATH")
    with needs("playwright.sync_api", "dev").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, server):
    """Open a game, or else the set-up, as a new person on a small phone.

    A script error fails the test. So does a question that `page.answers` has no answer
    for.
    """
    contexts, troubles = [], []

    def answer(page, dialog):
        if not page.answers:
            troubles.append(dialog.message)
        if page.answers and page.answers.pop(0):
            dialog.accept()
        else:
            dialog.dismiss()

    def visit(game=None, locale="en-GB"):
        context = browser.new_context(viewport=SMALL_PHONE, locale=locale)
        contexts.append(context)
        page = context.new_page()
        page.answers = []
        page.add_init_script(HURRY)
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("dialog", lambda dialog: answer(page, dialog))
        page.goto(f"{server.url}/?game={game}" if game else server.url)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not troubles


def button(page, name):
    return page.get_by_role("button", name=name)


def wait_until_seated(page):
    page.locator("#resign[aria-disabled=false]").wait_for()  # From now on, keys count.


def sit_down(page, name):
    button(page, f"Sit down as {name}").click()
    wait_until_seated(page)
    return page


def start(page):
    """Press Start, and return the new game."""
    page.click("#start")
    wait_until_seated(page)
    return page.url.partition("game=")[2]


def expect_the_whole_log(page, history, language="en"):
    texts = [describe(event, language) for event in history]
    expect(page.locator("#log li")).to_have_text(texts)


def expect_in_sight(page, *selectors):
    for selector in selectors:
        expect(page.locator(selector)).to_be_in_viewport(ratio=0.99)
    width = page.evaluate("document.documentElement.scrollWidth")
    assert width <= page.viewport_size["width"]


def roll_on(server, game, tokens, times):
    for _ in range(times):
        record = server.record(game)
        server.move(game, tokens[record.state.current], "roll", record.revision)


def refusal_of(rules, *names):
    with pytest.raises(SetupError) as refusal:
        rules.replace(house_rules=[HOUSE_RULES[name] for name in names])
    return describe(refusal.value)


# Setting up


def test_both_screens_give_the_rules_and_a_typed_target_stays(visit):
    page = visit()
    for variant, rules in VARIANTS.items():
        page.select_option("#variant", variant)
        expect(page.locator("#how-to-play")).to_have_text(describe(rules))
    page.fill("#target", "40")
    page.select_option("#variant", "big-pig")
    told = describe(BIG_PIG.replace(target=40))
    expect(page.locator("#how-to-play")).to_have_text(told)
    start(page)
    page.get_by_text("Big Pig, to 40: how to play").click()
    expect(page.get_by_text(told)).to_be_visible()


def test_a_house_rule_that_stops_fitting_stays_ticked_and_start_is_refused(
    server, visit
):
    page = visit()
    page.get_by_text("House rules").click()
    labels = page.locator("#house-rules label")
    expect(labels).to_contain_text([title(rule) for rule in HOUSE_RULES.values()])
    page.select_option("#ending", label=title(Ending.FIRST_TO_TARGET))
    page.check("[value=two-sixes]")
    page.check("[value=exact-target]")
    race = Rules(ending="first-to-target")

    def expect_refusal(name, rules):
        reason = refusal_of(rules, name)
        label = labels.filter(has=page.locator(f"[value={name}]"))
        expect(label).to_contain_text(reason)
        expect(page.locator("#how-to-play")).to_have_text(reason)
        page.click("#start")
        expect(page.locator("#notice")).to_have_text(reason)

    page.fill("#target", "1")
    expect_refusal("exact-target", race.replace(target=1))
    page.fill("#target", "100")
    page.fill("#rounds", "5")
    expect_refusal("exact-target", Rules(rounds=5))
    page.fill("#rounds", "")
    page.select_option("#variant", "two-dice")
    expect_refusal("two-sixes", VARIANTS["two-dice"])
    page.select_option("#variant", "pig")
    ticked = [HOUSE_RULES["two-sixes"], HOUSE_RULES["exact-target"]]
    assert server.record(start(page)).rules == race.replace(house_rules=ticked)


def test_after_back_the_form_is_as_it_was_left_and_the_text_agrees(server, visit):
    page = visit()
    page.fill("#target", "30")
    page.click("#add")
    page.get_by_label("Played by").last.select_option("")
    page.get_by_text("House rules").click()
    page.check("[value=consolation]")
    first = start(page)
    page.go_back()
    page.fill("#name", "Zoe")
    rules = PIG.replace(target=30, house_rules=[HOUSE_RULES["consolation"]])
    expect(page.locator("#how-to-play")).to_have_text(describe(rules))
    expect(page.locator("#target")).to_have_value("30")
    second = start(page)
    assert server.record(first).rules == server.record(second).rules == rules
    assert server.record(second).names == ("Zoe", "Bo", "Cy")
    assert server.look(second)["free_seats"] == ["Cy"]


def test_every_level_can_be_seated_and_a_refusal_under_six_names_is_in_sight(
    server, visit
):
    page = visit()
    for _ in range(4):
        page.press("#add", "Enter")
    expect(page.locator("#add")).to_be_hidden()
    page.fill("#name", "Flo")
    page.press("#name", "Enter")
    expect(page.locator("#notice")).to_contain_text("Two players are called Flo")
    expect_in_sight(page, "#notice")

    page.get_by_label("Remove this player").last.click()
    page.press("#add", "Enter")
    kinds = [*LEVELS, "", "", "", ""][:5]
    for row, kind in enumerate(kinds):
        page.get_by_label("Played by").nth(row).select_option(kind)
    (bots,) = server.sql("SELECT bots FROM games WHERE id = ?", start(page))
    assert re.findall(r': "(\w+)"', bots) == [*LEVELS]


def test_a_double_tap_removes_one_player(visit):
    page = visit()
    for _ in range(3):
        page.press("#add", "Enter")
    page.get_by_label("Remove this player").first.dblclick()
    names = [field.input_value() for field in page.get_by_label("Player's name").all()]
    assert names == ["Cy", "Di", "Ed"]


# Playing


def test_a_whole_game_against_bots_by_keyboard_never_shows_the_seed(server, visit):
    page = visit()
    page.locator("#rivals input").wait_for()
    name = ["Tab", "Tab", *"Cat"]
    another_player = ["Tab", "Tab", "Tab", "Enter"]
    target = [*["Tab"] * 5, *"20"]
    for key in [*name, *another_player, *target, "Enter"]:
        page.keyboard.press(key)
    wait_until_seated(page)
    answers = []
    page.on("response", lambda response: answers.append(response))
    game = page.url.partition("game=")[2]
    record = server.record(game)
    assert (record.names, record.rules.target) == (("Cat", "Bo", "Cy"), 20)

    while not record.state.is_over:
        expect_the_whole_log(page, server.history(game))
        expect(page.locator("#roll")).to_be_enabled()
        with page.expect_response("**/moves"):
            page.keyboard.press("h" if record.state.turn_total >= 8 else "R")
        record = server.record(game)
    expect(page.locator("#banner")).to_have_text(str(server.history(game)[-1]))
    expect(page.locator("#scores b")).to_have_text([*map(str, record.state.scores)])
    (seed,) = server.sql("SELECT seed FROM games WHERE id = ?", game)
    assert int(seed).bit_length() > 64
    texts = "".join(answer.text() for answer in answers)
    assert seed[:12] not in texts
    assert "seed" not in texts
    expect(page.locator("#plot polyline")).to_have_count(3)


def test_a_game_of_rounds_is_played_to_its_end_with_no_word_of_a_target(server, visit):
    page = visit()
    page.fill("#target", "0")
    page.fill("#rounds", "2")
    expect(page.locator("#how-to-play")).to_have_text(describe(Rules(rounds=2)))
    game = start(page)
    expect(page.locator("#banner")).to_have_text("Round 1 of 2.")
    page.click("#title")
    while not server.record(game).state.is_over:
        expect_the_whole_log(page, server.history(game))
        assert not re.search(r"target|\b100\b", page.inner_text("body"), re.I)
        expect(page.locator("#roll")).to_be_enabled()
        with page.expect_response("**/moves"):
            page.keyboard.press("h" if server.record(game).state.can_hold else "r")
    expect(page.locator("#banner")).to_have_text(str(server.history(game)[-1]))


def test_two_people_share_a_game_in_which_names_are_only_text(server, visit):
    names = [MARKUP, "Ada (you)", "Ada"]
    game = server.table(names, State((95, 90, 0)))
    first, second = sit_down(visit(game), MARKUP), visit(game)
    second.get_by_role("button", name="Sit down as Ada", exact=True).click()
    expect(second.locator("#scores small")).to_have_text(["", "", "you"])
    expect(second.locator("#scores bdi")).to_have_text(names)
    expect(second.locator("#roll")).to_be_disabled()
    first.click("#roll")
    expect(second.locator("#dice")).to_have_text("6")
    first.click("#hold")
    final_round = "Final round: the score to beat is 101."
    expect(second.locator("#banner")).to_have_text(final_round)
    assert first.locator("img").count() == second.locator("img").count() == 0

    # The seats' colours tell apart even names in letters that look alike.
    colour = "all => all.map(name => getComputedStyle(name).color)"
    assert len(set(second.locator("#scores bdi").evaluate_all(colour))) == 3


def test_a_bust_is_shown_in_its_own_round_before_the_turn_passes(server, visit):
    state = State((0, 0), current=1, rules=Rules(rounds=3))
    game = server.table(["Ann", "Bo"], state)
    page = sit_down(visit(game), "Bo")
    for total in (6, 12):
        page.keyboard.press("r")
        expect(page.locator("#turn")).to_contain_text(f"turn total of {total}")
        expect(page.locator("#roll")).to_be_enabled()
    page.evaluate(WATCH, ["dice", "turn", "banner"])
    page.keyboard.press("r")
    expect(page.locator("#banner")).to_have_text("Round 2 of 3.")
    expect(page.locator("#dice")).to_be_empty()
    assert [shown for shown in page.evaluate("seen") if shown[1] == "1"] == [
        [550, "1", "Bo throws 1.", "Round 1 of 3."],
        [550, "1", "Bo busts, losing 12.", "Round 1 of 3."],
    ]


def test_a_press_moves_once_whether_it_is_held_down_doubled_or_steady(server, visit):
    game = server.table(["Ann", "Bo"], State((0, 0)))
    page = sit_down(visit(game), "Ann")
    roll = page.locator("#roll")
    expect(roll).to_be_focused()

    def expect_moves(count):
        expect(page.locator("#log li")).to_have_count(2 + count)
        expect(roll).to_be_enabled()
        expect(roll).to_be_focused()
        assert server.record(game).revision == count

    page.keyboard.down("Enter")
    expect_moves(1)
    for key in ["Enter", "Enter"]:  # A key that is still down repeats.
        page.keyboard.down(key)
    page.keyboard.up("Enter")
    expect_moves(1)

    # The browser counts on, although each click comes well after the last.
    server.sql("UPDATE games SET seed = 5 WHERE id = ?", game)  # No bust comes soon.
    roll.hover()
    for count in (2, 3):
        page.wait_for_timeout(300)
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect_moves(count)
    page.wait_for_timeout(300)
    roll.dblclick()
    expect_moves(4)


@pytest.mark.parametrize("locale", ["en-GB", "pl-PL"])
def test_six_names_the_buttons_and_a_hint_fit_a_small_phone_either_way_up(
    server, visit, locale
):
    state = State((90, 95, 0, 0, 0, 0), current=1, turn_total=5, first=1)
    game = server.table(LONG_NAMES, state)
    tokens = [None, *(server.token(game, name) for name in LONG_NAMES[1:])]
    page = visit(game, locale)
    page.click("#seats button")
    wait_until_seated(page)
    page.evaluate("scrollTo(0, 0)")
    place = page.locator("#roll").bounding_box()
    server.move(game, tokens[1], "hold", 0)  # That begins the final round.
    while server.record(game).state.current != 0:
        roll_on(server, game, tokens, 1)
    expect(page.locator("#hint")).to_be_enabled()
    page.keyboard.press("?")
    advice = Expert(instant=True).advise(server.record(game).state)
    expect(page.locator("#notice")).to_contain_text(describe(advice, locale))
    assert page.locator("#roll").bounding_box() == place
    expect_in_sight(page, "#scores", "#controls", "#notice")

    page.set_viewport_size(SIDEWAYS)
    page.evaluate("scrollTo(0, 0)")
    expect_in_sight(page, "#scores", "#controls", "#notice")
    is_cut = "all => all.some(name => name.scrollWidth > name.clientWidth)"
    for size in (SIDEWAYS, SMALL_PHONE):
        page.set_viewport_size(size)
        assert not page.locator("#scores bdi, #scores li").evaluate_all(is_cut)


@pytest.mark.parametrize(("players", "language"), [(2, "en"), (6, "pl")])
def test_a_finished_game_is_reviewed_with_a_line_for_each_player(
    server, visit, players, language
):
    names = [MARKUP, *LONG_NAMES[1:players]]
    bots = [Bot(name, HoldAt(4)) for name in names]
    played = PigGame(bots, PIG.replace(target=20), seed=1)
    played.play()
    expected = review(played.record)
    page = visit(server.table_of(played), language)
    lines = [line for line in describe(expected, language).splitlines() if line]
    expect(page.locator("#account li")).to_have_text(lines)
    expect(page.locator("#legend li")).to_have_text(names)
    mistakes = [describe(move, language) for move in expected.mistakes]
    assert page.locator("#plot circle").all_text_contents() == mistakes != []
    expect_in_sight(page, "#banner", "#plot")

    for seat, line in enumerate(page.locator("#plot polyline").all()):
        points = line.get_attribute("points").split()
        heights = [(152 - float(point.split(",")[1])) / 144 for point in points]
        chances = [move.chances[seat] for move in expected.moves]
        assert heights[1:-1] == pytest.approx(chances)
        assert heights[-1] == played.state.shares[seat]


def test_a_backlog_takes_a_few_seconds_and_a_long_one_none(server, visit):
    game = server.table(["Ann", "Bo"], State((0, 0)))
    tokens = [server.token(game, "Ann"), server.token(game, "Bo")]
    page = visit(game)
    page.get_by_text("Ann starts.").wait_for()
    page.context.set_offline(True)
    expect(page.locator("#offline")).to_be_visible()
    roll_on(server, game, tokens, 20)
    page.context.set_offline(False)
    expect_the_whole_log(page, server.history(game))
    between_events = [pause for pause in page.evaluate("pauses") if pause < 700]
    assert len(between_events) >= 20
    assert sum(between_events) < 6100

    rules = PIGLET.replace(target=100, house_rules=[HOUSE_RULES["minimum"]])
    state = State((0, 0, 0), rules=rules)
    game = server.table(["Ann", "Bo", "Cy"], state, Bo="easy", Cy="easy")
    page = sit_down(visit(game), "Ann")
    page.answers = [True]
    page.click("#resign")
    expect(page.locator("#seats")).to_contain_text("The bots have stopped")
    expect(page.locator("#log")).to_be_focused()
    assert page.text_content("#notice") == ""
    assert min(page.evaluate("pauses")) == 700  # It only paused between polls.


# Seats


def test_a_bot_plays_for_a_friend_who_has_not_come_until_they_do(server, visit):
    game = server.table(["Ann", "Bo"], State((0, 0), current=1, first=1))
    ann = sit_down(visit(game), "Ann")
    ann.answers = [False, True]
    button(ann, "Let a bot play for Bo").click()
    assert server.look(game)["stand_ins"] == []
    button(ann, "Let a bot play for Bo").click()
    expect(ann.locator("#turn")).to_have_text("Round 1: Ann is up.")
    expect(ann.locator("#seats")).to_contain_text("A bot plays for Bo.")
    expect(ann.locator("#scores small")).to_have_text(["you", "bot"])
    expect(ann.locator("#roll")).to_be_focused()
    bo = sit_down(visit(game), "Bo")
    ann.click("#roll")  # A 1.
    expect(bo.locator("#turn")).to_have_text("Round 2: Bo is up.")
    expect(ann.locator("#seats")).to_be_empty()


def test_the_seat_of_a_host_who_is_away_is_not_offered_and_is_theirs_on_return(
    server, visit
):
    game = server.table(["Ann", "Bo", "Cy"], State((0, 0, 0)))
    host = sit_down(visit(game), "Ann")
    host.goto("about:blank")
    bo = server.token(game, "Bo")
    server.let_minutes_pass(game)
    assert server.post(game, "stand-ins", bo, name="Ann").status_code == 200
    friend = visit(game)
    expect(friend.get_by_role("button")).to_have_text(["Sit down as Cy"])
    host.go_back()
    expect(host.locator("#scores small")).to_have_text(["you", "", ""])
    assert server.look(game)["stand_ins"] == []


def test_a_seat_whose_page_is_closed_is_taken_back_from_another_browser(server, visit):
    game = server.table(["Ann", "Bo"], State((0, 0)), Bo="easy")
    old = sit_down(visit(game), "Ann")
    old.goto("about:blank")
    new = visit(game)
    new.get_by_text("Lost your seat?").click()
    expect(new.get_by_role("button")).to_have_count(0)
    server.let_minutes_pass(game)
    new.answers = [False, True]
    button(new, "I am Ann").click()
    assert server.look(game)["away_seats"] == ["Ann"]
    button(new, "I am Ann").click()
    new.click("#roll")
    expect(new.locator("#dice")).to_have_text("6")
    old.go_back()
    expect(old.locator("#seats")).to_contain_text("Your seat, Ann, was taken")
    expect(old.locator("#controls")).to_be_hidden()


def test_a_seat_that_was_taken_by_mistake_can_be_given_up(server, visit):
    game = server.table(["Ann", "Bo"], State((0, 0)))
    page = sit_down(visit(game), "Ann")
    button(page, "Give up my seat").click()
    expect(button(page, "Sit down as Ann")).to_be_focused()
    assert server.sit(game, "Ann").status_code == 200
    expect(page.locator("#seats")).to_have_text("Sit down as Bo")
    sit_down(page, "Bo")
    assert server.record(game).revision == 0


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
def test_a_request_with_no_answer_is_sent_again_and_happens_once(server, visit, fault):
    page = visit()
    page.route("**/games", fault, times=1)
    page.route("**/seats", fault, times=1)
    start(page)

    game = server.table(["Ann", "Bo"], State((0, 0), turn_total=7))
    page.goto(f"{server.url}/?game={game}")
    sit_down(page, "Ann")
    page.answers = [True, True]
    for path, label, line in [
        ("moves", "Hold", "Ann banks 7 and has 7."),
        ("stand-ins", "Let a bot play for Bo", "Round 2: Ann is up."),
        ("moves", "Resign", "Ann resigns."),
    ]:
        page.route(f"**/{path}", fault, times=1)
        button(page, label).click()
        page.locator("#log").get_by_text(line).wait_for()
        expect(page.locator("#offline")).to_be_hidden()
        if label != "Resign":
            expect(page.locator("#resign")).to_be_enabled()
        assert page.text_content("#notice") == ""


def test_a_lost_hold_that_comes_too_late_is_said_not_to_be_made(server, visit):
    game = server.table(["Ann", "Bo", "Cy"], State((0, 0, 0), turn_total=7))
    cy = server.token(game, "Cy")
    page = sit_down(visit(game), "Ann")

    def lose_it_while_cy_resigns(route):
        server.move(game, cy, "resign", 0)
        route.abort()

    page.route("**/moves", lose_it_while_cy_resigns, times=1)
    page.click("#hold")
    expect(page.locator("#notice")).to_have_text(
        "Your move was not made. The game has moved on. Have another look."
    )
    expect(page.locator("#scores [aria-current=true] bdi")).to_have_text("Ann")
    page.click("#hold")
    expect(page.locator("#scores b").first).to_have_text("7")


def test_requests_that_hang_do_not_freeze_the_page(server, visit):
    game = server.table(["Ann", "Bo"], State((0, 0)))
    page = sit_down(visit(game), "Ann")
    hung = []
    with page.expect_request(POLL):
        for path in (POLL, "**/moves"):
            page.route(path, lambda route: hung.append(route), times=1)
    page.click("#roll")
    expect(page.locator("#turn")).to_have_text("Ann throws 6, for a turn total of 6.")
    expect(page.locator("#hold")).to_be_enabled()
    assert len(hung) == 2
    for route in hung:
        route.abort()


def test_a_restored_tab_shows_the_game_as_it_is_now(server, visit):
    game = server.table(["Ann", "Bo"], State((0, 0)))
    ann = server.token(game, "Ann")
    page = sit_down(visit(game), "Bo")
    page.goto(f"{server.url}/style.css")
    roll_on(server, game, [ann], 3)
    with page.expect_response(re.compile("since=-1")) as answer:
        page.go_back()  # Like restoring a tab, this takes what it can from the cache.
    assert len(answer.value.json()["events"]) == len(server.history(game))
    expect_the_whole_log(page, server.history(game))
    expect(page.locator("#roll")).to_be_enabled()


def test_a_game_survives_a_restart_with_the_same_dice_and_seats(server, visit):
    game = server.table(["Ann", "Bo"], State((0, 0)))
    server.sit(game, "Bo")
    page = sit_down(visit(game), "Ann")
    page.keyboard.press("r")
    expect(page.locator("#turn")).to_contain_text("turn total of 6")
    server.stop()
    try:
        server.let_minutes_pass(game)
        expect_in_sight(page, "#offline")
    finally:
        server.start()
    assert server.sit(game, "Bo").status_code == 409  # He could not visit meanwhile.
    expect(page.locator("#offline")).to_be_hidden()
    page.click("#roll")
    expect(page.locator("#turn")).to_contain_text("turn total of 12")


# Languages


def test_a_polish_browser_sees_no_english(server, visit):
    page = visit(locale="pl-PL")
    page.select_option("#variant", "piglet")
    expect(page.locator("#how-to-play")).to_have_text(describe(PIGLET, "pl"))
    polish = page.evaluate("import('./words.js').then(words => words.POLISH)")

    html = (WEB / "static" / "index.html").read_text("utf-8")
    scripts = "".join(path.read_text("utf-8") for path in WEB.glob("static/*.js"))
    texts = [
        *re.findall(r">\s*(\w[^<]*?)\s*<", html),
        *re.findall(r'aria-label="(.+?)"', html),
        *re.findall(r'(?:say\(|button\(|label = |question = )"(.+?)"', scripts),
        *re.findall(r'Exception\(\d+, "(.+?)"', (WEB / "app.py").read_text("utf-8")),
    ]
    assert set(texts) == set(polish)
    shown = page.locator("label, button, summary, option, h1, a").all_text_contents()
    assert not {text for text in polish if polish[text] != text} & set(shown)
    page.fill("#name", "Bo")
    page.click("#start")
    expect(page.locator("#notice")).to_contain_text("imię Bo")

    game = server.table(["Zosia", "Bo"], State((0, 0), rules=PIGLET))
    page.goto(f"{server.url}/?game={game}")
    button(page, "Usiądź jako Zosia").click()
    page.click("#roll")
    expect(page.locator("#dice")).to_have_text("orzeł")
    expect_the_whole_log(page, server.history(game), "pl")
    assert page.get_attribute("html", "lang") == "pl"
    page.goto(f"{server.url}/?game=none")
    expect(page.locator("#notice")).to_have_text("Nie ma takiej gry.")
