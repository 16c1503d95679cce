"""The full-screen game, played at 80 by 24 by Textual's own pilot."""

import asyncio
import re
import runpy
from contextlib import asynccontextmanager
from functools import wraps
from html import unescape

import pytest
from helpers import ROOT, needs, python

from pigcore import (
    HOUSE_RULES,
    PIGLET,
    VARIANTS,
    Ending,
    PigGame,
    Record,
    Rules,
    State,
    Ties,
)
from pigcore.analysis import LEVELS, Expert
from pigcore.languages import LANGUAGES, describe, title

SCRIPT = ROOT / "examples" / "textual_game.py"
CELL_WIDTH = 12.2  # In the SVG of a screen.


class User:
    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app

    @property
    def game(self):
        return self.app.screen.game

    @property
    def screen(self):
        """The text that is on the screen."""
        rows = [""] * self.app.size.height
        pieces = r'<text[^>]* x="([\d.]+)"[^>]*-line-(\d+)\)">(.+?)</text>'
        for x, row, text in re.findall(pieces, self.app.export_screenshot()):
            column = round(float(x) / CELL_WIDTH)
            rows[int(row)] = rows[int(row)].ljust(column) + unescape(text)
        return "\n".join(rows).replace("\xa0", " ")

    @property
    def story(self):
        """What the game has told, as one line."""
        lines = self.app.screen.query_one("#story").lines
        return " ".join(line.text.strip() for line in lines)

    async def wait(self):
        await self.pilot.pause()
        await self.app.workers.wait_for_complete()
        await self.pilot.pause()

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.wait()

    async def click(self, button):
        assert await self.pilot.click(f"#{button}")
        await self.wait()

    async def choose(self, **settings):
        for key, value in settings.items():
            self.app.screen.query_one(f"#{key}").value = value
            await self.wait()


@pytest.fixture
def file(tmp_path):
    return tmp_path / "game.json"


@pytest.fixture
def launch(file):
    needs("textual", "dev")
    app_class = runpy.run_path(str(SCRIPT))["PigApp"]

    @asynccontextmanager
    async def launch(language="en", pause=0, path=file):
        app = app_class(path, language, pause, seed=3)
        async with app.run_test(size=(80, 24)) as pilot:
            user = User(pilot)
            await user.wait()
            yield user

    return launch


def piloted(test):
    @pytest.mark.slow
    @wraps(test)
    def run(**fixtures):
        asyncio.run(test(**fixtures))

    return run


def save(file, state, names=("Ada", "Bo"), **levels):
    game = PigGame.from_state(state, names)
    game.metadata["levels"] = levels
    game.record.save(file)


def test_the_source_names_no_variant_house_rule_ending_or_level():
    source = SCRIPT.read_text("utf-8")
    words = [*VARIANTS, *HOUSE_RULES, *Ending, *Ties, *LEVELS]
    names = [type(rule).__name__ for rule in HOUSE_RULES.values()]
    names += [member.name for member in (*Ending, *Ties)]
    assert [word for word in words if f'"{word}"' in source] == []
    assert [name for name in names if name in source] == []


@piloted
async def test_a_game_is_played_to_its_end_by_the_keyboard(launch, file):
    async with launch() as user:
        await user.choose(target="20")
        await user.press("enter")
        while not user.game.is_over:
            await user.press("h" if user.game.state.turn_total >= 10 else "r")
        assert describe(user.game.history[-1]) in user.screen
        assert f"★ {user.game.winners[0]}" in user.screen
        await user.press("r", "h", "?")
        assert Record.load(file) == user.game.record
        assert user.game.rules.target == 20


@piloted
async def test_a_game_of_rounds_in_polish_has_the_chosen_rules_and_a_score_sheet(
    launch,
):
    async with launch() as user:
        await user.choose(variant=PIGLET, rounds=2, consolation=True, language="pl")
        assert all(title(rule, "pl") in user.screen for rule in HOUSE_RULES.values())
        await user.click("start")
        assert user.game.rules == PIGLET.replace(
            rounds=2, house_rules=[HOUSE_RULES["consolation"]]
        )
        while not user.game.is_over:
            await user.click("hold" if user.game.state.can_hold else "roll")
        assert "Prosiaczek · Runda 2 / 2" in user.screen
        for number, turns in enumerate(user.game.score_sheet, 1):
            row = f" {number} +{turns['Ada'].score} +{turns['Bo'].score} "
            assert re.search(row, user.screen)


@pytest.mark.parametrize("language", LANGUAGES)
@piloted
async def test_settings_that_do_not_fit_give_the_reason_and_start_no_game(
    launch, language
):
    async with launch(language) as user:
        for settings, key in [
            ({"exact-target": True}, "misfit.ending"),
            ({"exact-target": False, "target": ""}, "error.bad-target"),
            ({"target": "9", "name1": "\u3164"}, "error.blank-name"),
            ({"name0": "Zo\xeb", "name1": "Zoe\u0308\u200b"}, "error.duplicate-name"),
        ]:
            await user.choose(**settings)
            assert LANGUAGES[language].messages[key][:18] in user.screen
            assert user.app.screen.query_one("#start").disabled
        await user.choose(name1="Bo")
        assert not user.app.screen.query_one("#start").disabled


@piloted
async def test_undo_takes_back_the_bots_turn_too_and_a_hint_makes_no_move(launch, file):
    state = State((30, 10), turn_total=44)
    save(file, state, Bo="hard")
    async with launch() as user:
        await user.press("enter", "u", "?")
        advice = Expert(instant=True).advise(state)
        chance = f"Chance to win: ~{advice.chances[0]:.0%}."
        assert f"{describe(advice)} {chance}" in user.story
        assert user.game.revision == 0
        await user.press("h")
        assert (user.game.round, user.game.current_player) == (2, "Ada")
        await user.press("u")
        assert user.game.state == Record.load(file).state == state
        assert re.search(r"▶ Ada .* 30 \+44", user.screen)


@piloted
async def test_a_game_is_resumed_with_its_history_and_its_bots_levels(launch):
    async with launch() as user:
        assert "Resume" not in user.screen
        await user.choose(kind1="hard", kind2="easy")
        await user.press("enter", "r", "h")
        before, game = user.screen.splitlines()[:4], user.game
        await user.press("q")
    async with launch() as user:
        await user.press("enter")
        assert user.game.history == game.history
        assert user.screen.splitlines()[:4] == before
        policies = [bot.policy for bot in user.game.players[1:]]
        assert policies == [LEVELS["hard"], LEVELS["easy"]]
        assert describe(game.history[-1]) in user.screen


@piloted
async def test_a_new_game_asks_before_it_replaces_an_unfinished_one(launch, file):
    save(file, State((30, 10)))
    saved = file.read_bytes()
    async with launch() as user:
        for key in ("enter", "escape"):
            await user.press("tab", "enter")
            assert "The saved game is not finished." in user.screen
            assert "30  Ada" in user.screen
            await user.press(key, "shift+tab")
            assert file.read_bytes() == saved
        await user.choose(target="1", kind1="person")
        await user.click("start")
        await user.click("replace")
        assert Record.load(file).rules.target == 1

        while not user.game.is_over:
            await user.press("h" if user.game.state.can_hold else "r")
        await user.press("s")
        await user.click("start")
        assert not Record.load(file).state.is_over  # A finished game needs no question.


@piloted
async def test_a_bust_is_shown_before_the_turn_passes_and_keys_wait_for_it(
    launch, file
):
    save(file, State((0, 0), turn_total=7, rules=PIGLET))
    async with launch(pause=0.1) as user:
        await user.press("enter")
        play, shown = user.app.screen, {}
        show_event = play.show_event

        async def watch(event):
            await show_event(event)
            await user.pilot.press("r")
            shown[type(event).__name__] = user.screen

        play.show_event = watch
        await user.press("r")
        assert user.game.revision == 1
        assert "│ tails │" in shown["Rolled"]
        assert re.search(r"▶ Ada .* \+7", shown["Rolled"])
        assert "▶ Bo" in shown["TurnStarted"]


@piloted
async def test_names_are_never_read_as_markup(launch, file):
    save(file, State((0, 0), turn_total=5), ["[/]:pig:", "[b]$x"])
    async with launch() as user:
        await user.press("enter", "h")
        assert "[/]:pig: banks 5 and has 5." in user.screen
        assert "▶ [b]$x" in user.screen
        assert re.search(r"# +\[/]:pig +\[b]\$x", user.screen)


@piloted
async def test_one_person_plays_alone_and_hears_if_the_game_cannot_be_saved(
    launch, tmp_path
):
    async with launch(path=tmp_path / "no folder" / "game.json") as user:
        await user.choose(kind1=None)
        await user.press("enter", "r", "?")
        assert (user.game.rules, user.game.revision) == (Rules(max_players=1), 1)
        advice = Expert(instant=True).advise(user.game.state)
        assert user.story.endswith(describe(advice))
        assert [note.title for note in user.app._notifications] == ["Not saved"]


@pytest.mark.slow
def test_a_file_that_is_no_saved_game_is_left_alone(file):
    needs("textual", "dev")
    file.write_text("My diary")
    result = python(SCRIPT, file)
    assert (result.returncode, file.read_text()) == (2, "My diary")
    assert "Name another file." in result.stderr


@pytest.mark.slow
def test_it_does_not_take_up_the_game_that_the_command_keeps(tmp_path):
    needs("textual", "dev")
    PigGame(["Ada", "expert"]).record.save(tmp_path / "pig-game.json")
    (tmp_path / "textual-pig.json").write_text("My diary")
    result = python(SCRIPT, cwd=tmp_path)
    assert "cannot open 'textual-pig.json'" in result.stderr
