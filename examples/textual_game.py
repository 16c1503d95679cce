"""A full-screen game on Textual, whose settings screen comes from pigcore's own data.

Run: pip install textual && python examples/textual_game.py [FILE]

Each move is saved in FILE, or in textual-pig.json. A new game asks before it takes the
place of one that is unfinished.
"""

import argparse
import asyncio
import locale
import math
import random
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar

from rich.columns import Columns
from rich.panel import Panel
from rich.table import Column, Table
from rich.text import Text
from textual import on
from textual.app import App, ComposeResult
from textual.containers import Grid, Horizontal, Vertical, VerticalScroll
from textual.screen import ModalScreen, Screen
from textual.widget import Widget
from textual.widgets import Button, Checkbox, Input, Label, RichLog, Select, Static

import pigcore
from pigcore import (
    HOUSE_RULES,
    VARIANTS,
    Action,
    Bot,
    Ending,
    Event,
    PigGame,
    Record,
    Rules,
    State,
    Throw,
    Ties,
)
from pigcore.analysis import LEVELS, Expert
from pigcore.languages import LANGUAGES, describe, find_language, title

NAMES = ["Ada", "Bo", "Cy", "Di", "Ed", "Flo"]
COLOURS = ["#7dcfff", "#ff9ec7", "#e0c068", "#9ece6a", "#bb9af7", "#ff9e64"]
KEYS = {
    "roll": "r,space",
    "hold": "h",
    "undo": "u",
    "hint": "?",
    "settings": "s",
    "quit": "q",
}
PIPS = {  # Places in a grid of three by three.
    1: [4],
    2: [2, 6],
    3: [2, 4, 6],
    4: [0, 2, 6, 8],
    5: [0, 2, 4, 6, 8],
    6: [0, 2, 3, 5, 6, 8],
}
BAR_WIDTH = 40
ADVISER = Expert(instant=True)
# Letters and marks that show nothing, although Unicode does not class them as format.
BLANKS = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\U000e0100-\U000e01ef]"
)
POLISH = {
    "Players": "Gracze",
    "Person": "Osoba",
    "Nobody": "Nikt",
    "Game": "Gra",
    "Language": "Język",
    "Variant": "Wariant",
    "Rounds": "Rundy",
    "Any number": "Bez limitu",
    "Target": "Cel",
    "Ending": "Koniec",
    "Ties": "Remis",
    "House rules": "Zasady domowe",
    "How to play": "Jak grać",
    "New game": "Nowa gra",
    "Resume": "Wznów grę",
    "The saved game is not finished.": "Zapisana gra nie jest skończona.",
    "Keep it": "Zachowaj ją",
    "Replace it": "Zastąp ją",
    "Quit": "Wyjdź",
    "Undo": "Cofnij",
    "Hint": "Podpowiedź",
    "Settings": "Ustawienia",
    "Round": "Runda",
    "Score sheet": "Tabela wyników",
    "Chance to win": "Szansa na wygraną",
    "Not saved": "Nie zapisano",
}
CSS = """
.box {
    border: round $primary;
    border-title-color: $text-accent;
    padding: 0 1;
}
.box, .box:focus, Checkbox {
    background: $background;
    background-tint: 0%;
    scrollbar-size: 1 1;
}
#seats, #game {
    grid-size: 2;
    grid-gutter: 0 1;
}
#top { height: 8; }
#seats, #left { width: 34; }
#seats { grid-columns: 13 1fr; }
#game { grid-columns: 9 1fr; }
#left Button, #question Button { width: 100%; }
.refused { color: $text-error; }
AskToReplace { align: center middle; }
#question {
    width: 44;
    height: auto;
}
#dice {
    height: 5;
    padding: 0 1;
}
#paper { width: 32; }
#keys { height: 1; }
#keys Button {
    min-width: 0;
    margin-left: 1;
}
#keys Button:disabled { opacity: 40%; }
"""


def as_seen(name: str) -> str:
    """Return a name without what is invisible, and with one spelling of each accent."""
    visible = [char for char in name if unicodedata.category(char) != "Cf"]
    text = BLANKS.sub("", "".join(visible))
    return " ".join(unicodedata.normalize("NFKC", text).split())


def seat_players(names: Iterable[str], levels: dict[str, str]) -> list[str | Bot]:
    return [
        Bot(name, LEVELS[levels[name]]) if levels.get(name) in LEVELS else name
        for name in names
    ]


def colour_of(seat: int) -> str:
    return COLOURS[seat % len(COLOURS)]


class Settings(Screen[None]):
    """It names no variant, house rule or level, so a new one appears by itself."""

    app: "PigApp"
    AUTO_FOCUS = "Button"

    def compose(self) -> ComposeResult:
        say, box = self.app.say, self.app.box
        with Horizontal(id="top"):
            yield box(Grid(*self.seat_fields(), id="seats"), "Players")
            yield box(Grid(*self.game_fields(), id="game"), "Game")
        with Horizontal():
            with Vertical(id="left"):
                yield box(Vertical(*self.house_rule_fields()), "House rules")
                if self.app.saved:
                    yield Button(say("Resume"), "primary", id="resume")
                yield Button(say("New game"), "success", id="start")
                yield Button(say("Quit"), action="app.quit", compact=True)
            yield box(VerticalScroll(Static(id="preview", markup=False)), "How to play")

    def titled(self, things: Iterable[Any]) -> list[tuple[str, Any]]:
        return [(title(thing, self.app.language), thing) for thing in things]

    def select(self, key: str, options: list[tuple[str, Any]]) -> Select[Any]:
        value = self.app.form[key]
        return Select(options, value=value, allow_blank=False, id=key, compact=True)

    def text_field(self, key: str, **limits: Any) -> Input:
        return Input(self.app.form[key], id=key, compact=True, **limits)

    def seat_fields(self) -> ComposeResult:
        say = self.app.say
        kinds = [(say("Nobody"), None), (say("Person"), "person"), *self.titled(LEVELS)]
        for seat in range(len(NAMES)):
            yield self.select(f"kind{seat}", kinds)
            yield self.text_field(f"name{seat}", max_length=14)

    def game_fields(self) -> ComposeResult:
        languages = [(tag.upper(), tag) for tag in LANGUAGES]
        rounds = [(str(number), number) for number in range(1, 21)]
        no_limit = (self.app.say("Any number"), None)
        fields = {
            "Language": self.select("language", languages),
            "Variant": self.select("variant", self.titled(VARIANTS.values())),
            "Rounds": self.select("rounds", [no_limit, *rounds]),
            "Target": self.text_field("target", restrict="[0-9]{0,6}"),
            "Ending": self.select("ending", self.titled(Ending)),
            "Ties": self.select("ties", self.titled(Ties)),
        }
        for label, field in fields.items():
            yield Label(self.app.say(label))
            yield field

    def house_rule_fields(self) -> ComposeResult:
        for key, rule in HOUSE_RULES.items():
            label = title(rule, self.app.language)
            yield Checkbox(label, self.app.form[key], id=key, compact=True)

    def chosen_rules(self, players: int) -> Rules:
        form = self.app.form
        changes = {
            "rounds": form["rounds"],
            "ties": form["ties"],
            "max_players": 1 if players == 1 else len(NAMES),
            "house_rules": [rule for key, rule in HOUSE_RULES.items() if form[key]],
        }
        if not form["rounds"]:
            changes |= {"target": int(form["target"] or 0), "ending": form["ending"]}
        return form["variant"].replace(**changes)

    def new_game(self) -> PigGame:
        names, levels = [], {}
        for seat in range(len(NAMES)):
            name = self.app.form[f"name{seat}"].strip()
            kind = self.app.form[f"kind{seat}"]
            if kind:
                names.append(name)
            if kind in LEVELS:
                levels[name] = kind
        rules = self.chosen_rules(len(names))
        # This refuses names that look the same, or blank.
        PigGame([as_seen(name) for name in names], rules)
        players = seat_players(names, levels)
        return PigGame(players, rules, seed=self.app.seed, metadata={"levels": levels})

    @on(Select.Changed)
    @on(Input.Changed)
    @on(Checkbox.Changed)
    def change(
        self, message: Select.Changed | Input.Changed | Checkbox.Changed
    ) -> None:
        form, key = self.app.form, str(message.control.id)
        is_new = message.value != form[key]
        form[key] = message.value
        if is_new and key == "variant":
            self.query_one("#target", Input).value = str(form[key].target)
            self.query_one("#ending", Select).value = form[key].ending
        if is_new and key == "language":
            self.app.switch_screen(Settings())
        for seat in range(len(NAMES)):
            self.query_one(f"#name{seat}").visible = bool(form[f"kind{seat}"])
        self.query("#target, #ending").set(disabled=bool(form["rounds"]))
        self.explain()

    def explain(self) -> None:
        """Say how the game is played, or why it cannot be."""
        try:
            text = describe(self.new_game().rules, self.app.language)
            is_refused = False
        except pigcore.SetupError as error:
            text = describe(error, self.app.language)
            is_refused = True
        preview = self.query_one("#preview", Static)
        preview.set_class(is_refused, "refused")
        preview.update(text)
        self.query_one("#start").disabled = is_refused

    @on(Button.Pressed, "#start")
    def ask_to_start(self) -> None:
        saved = self.app.saved
        if saved and not saved.state.is_over:
            self.app.push_screen(AskToReplace(saved), self.start)
        else:
            self.start(may_replace=True)

    def start(self, may_replace: bool | None) -> None:
        if may_replace:
            self.app.switch_screen(Play(self.new_game()))

    @on(Button.Pressed, "#resume")
    def resume(self) -> None:
        record = self.app.saved
        players = seat_players(record.names, record.metadata.get("levels", {}))
        game = PigGame.resume(record, players, seed=self.app.seed)
        self.app.switch_screen(Play(game))


class AskToReplace(ModalScreen[bool]):
    """Enter and Escape both keep the saved game."""

    app: "PigApp"
    BINDINGS: ClassVar = [("escape", "dismiss(False)")]

    def __init__(self, saved: Record) -> None:
        super().__init__()
        self.saved = saved

    def compose(self) -> ComposeResult:
        say = self.app.say
        with self.app.box(Vertical(id="question"), "The saved game is not finished."):
            for seat, name in enumerate(self.saved.names):
                score = self.saved.state.scores[seat]
                yield Label(Text(f"{score:3}  {name}", colour_of(seat)))
            yield Button(say("Keep it"), "primary", id="keep")
            yield Button(say("Replace it"), "error", id="replace")

    def on_button_pressed(self, message: Button.Pressed) -> None:
        self.dismiss(message.button.id == "replace")


def picture_of_dice(faces: Iterable[int | str], colour: str, language: str) -> Columns:
    dice = []
    for face in faces:
        if face in PIPS:
            spots = ["●" if spot in PIPS[face] else " " for spot in range(9)]
            text = "\n".join("  ".join(spots[row : row + 3]) for row in (0, 3, 6))
        else:
            text = f"\n{describe(Throw([face], points=1), language)}\n"
        dice.append(Panel.fit(Text(text), style=colour))
    return Columns(dice)


def picture_of_scores(game: PigGame, state: State, language: str) -> Table:
    rules = state.rules
    goal = 20 * rules.rounds if rules.rounds else rules.target
    full_bar = max(goal, *state.scores)
    names = Column(max_width=24, no_wrap=True)
    rows = Table.grid(Column(width=1), names, padding=(0, 1))
    for seat, player in enumerate(game.players):
        name, score = game.names[seat], state.scores[seat]
        if isinstance(player, Bot):
            name += f" ({title(player.policy, language)})"
        mark, turn_total = "", 0
        if seat in state.winners:
            mark = "★"
        elif seat == state.current and not state.is_over:
            mark, turn_total = "▶", state.turn_total
        banked = "█" * (BAR_WIDTH * score // full_bar)
        at_stake = "▒" * math.ceil(BAR_WIDTH * turn_total / full_bar)
        bar = (banked + at_stake)[:BAR_WIDTH].ljust(BAR_WIDTH, "·")
        cells = [mark, name, bar, f"{score:3}", f"+{turn_total}" if turn_total else ""]
        rows.add_row(*map(Text, cells), style=colour_of(seat))
    return rows


def picture_of_score_sheet(game: PigGame) -> Table:
    sheet = Table(box=None, padding=0, expand=True)
    headings = [Text(name[:7], colour_of(seat)) for seat, name in enumerate(game.names)]
    for heading in [Text("#", "dim"), *headings]:
        sheet.add_column(heading, justify="right", ratio=1, overflow="crop")
    for number, turns in enumerate(game.score_sheet, 1):
        cells = {
            name: Text(str(turn.score), "bold" if turn.reason == "held" else "red")
            for name, turn in turns.items()
        }
        sheet.add_row(Text(str(number), "dim"), *map(cells.get, game.names))
    return sheet


class Play(Screen[None]):
    """The game is one move ahead of the screen, which catches up event by event."""

    app: "PigApp"
    AUTO_FOCUS = "#story"
    BINDINGS: ClassVar = [(keys, f"do('{command}')") for command, keys in KEYS.items()]

    def __init__(self, game: PigGame) -> None:
        super().__init__()
        self.game = game

    def compose(self) -> ComposeResult:
        story = RichLog(id="story", wrap=True, min_width=20, max_lines=500)
        paper = VerticalScroll(Static(id="sheet"), id="paper")
        yield Static(id="scores", classes="box")
        with Horizontal():
            yield Vertical(Static(id="dice"), story.add_class("box"))
            yield self.app.box(paper, "Score sheet")
        moves = {action: title(action, self.app.language) for action in Action}
        with Horizontal(id="keys"):
            for command, keys in KEYS.items():
                word = moves.get(command) or self.app.say(command.title())
                label = f"[$accent]{keys[0]}[/] {word}"
                action = f"screen.do('{command}')"
                yield Button(label, id=command, action=action, compact=True)

    def on_mount(self) -> None:
        for event in self.game.history[-50:]:  # A resumed game has a past.
            self.tell(event)
        self.draw_scores(self.game.state)
        self.draw_score_sheet()
        self.follow(self.game.start())

    def action_do(self, command: str) -> None:
        if self.query_one(f"#{command}").disabled:
            return
        match command:
            case "quit":
                self.app.exit()
            case "settings":
                self.app.switch_screen(Settings())
            case "hint":
                self.write(self.hint(), "bold yellow")
            case "undo":
                self.follow(self.game.undo(by=self.last_person_to_move()))
            case _:
                self.follow(self.game.act(Action(command)))

    def hint(self) -> str:
        advice = ADVISER.advise(self.game.state)
        text = describe(advice, self.app.language)
        if len(self.game.names) > 1:
            chance = advice.values[advice.action]
            text += f" {self.app.say('Chance to win')}: ~{chance:.0%}."
        return text

    def last_person_to_move(self) -> str | None:
        """Return who can undo. The bots' moves since theirs go back too."""
        people = [player for player in self.game.players if isinstance(player, str)]
        return next(filter(self.game.can_undo_by, people), None)

    def allow(self, commands: list[str]) -> None:
        for button in self.query(Button):
            button.disabled = button.id not in [*commands, "settings", "quit"]

    def follow(self, events: tuple[Event, ...]) -> None:
        self.allow([])
        self.run_worker(self.show_moves(events))

    async def show_moves(self, events: tuple[Event, ...]) -> None:
        """Show a move, and then the bots', until a person is up or the game is over."""
        game = self.game
        while True:
            self.app.save(game)
            for event in events:
                await self.show_event(event)
            if game.is_over or isinstance(game.players[game.state.current], str):
                break
            await asyncio.sleep(self.app.pause)
            events = await game.step_async()
        commands = list(game.state.legal_actions)
        if not game.is_over:
            commands.append("hint")
        if self.last_person_to_move():
            commands.append("undo")
        self.allow(commands)

    async def show_event(self, event: Event) -> None:
        match event:
            case pigcore.Rolled(throw=throw, seat=seat):
                for tumbling in random.choices(self.game.rules.dice.throws, k=4):
                    self.draw_dice(tumbling.faces, "grey50")
                    await asyncio.sleep(self.app.pause / 8)
                colour = colour_of(seat) if event.turn_total else "red"
                self.draw_dice(throw.faces, colour)
            case pigcore.RolledOff(face=face, seat=seat):
                self.draw_dice([face], colour_of(seat))
            case pigcore.TurnStarted() | pigcore.Undone():
                self.draw_dice([], "")
        self.tell(event)
        # The state of a bust is already the next player's. It waits for the turn's end.
        if not isinstance(event, pigcore.Rolled) or event.turn_total:
            self.draw_scores(event.state)
        if isinstance(event, (pigcore.TurnEnded, pigcore.Undone)):
            self.draw_score_sheet()
        if isinstance(event, (pigcore.RolledOff, pigcore.TurnEnded)):
            await asyncio.sleep(1.5 * self.app.pause)

    def tell(self, event: Event) -> None:
        seat = getattr(event, "seat", None)
        style = "bold" if seat is None else colour_of(seat)
        self.write(describe(event, self.app.language), style)

    def write(self, text: str, style: str) -> None:
        # In a Text, no name is read as markup.
        self.query_one(RichLog).write(Text(text, style))

    def draw_dice(self, faces: Iterable[int | str], colour: str) -> None:
        picture = picture_of_dice(faces, colour, self.app.language)
        self.query_one("#dice", Static).update(picture)

    def draw_scores(self, state: State) -> None:
        say, language, rules = self.app.say, self.app.language, state.rules
        heading = f"{title(rules, language)} · {say('Round')} {self.game.round}"
        if rules.rounds:
            heading += f" / {rules.rounds}"
        else:
            heading += f" · {say('Target')} {rules.target}"
        board = self.query_one("#scores", Static)
        board.border_title = heading
        board.update(picture_of_scores(self.game, state, language))

    def draw_score_sheet(self) -> None:
        self.query_one("#sheet", Static).update(picture_of_score_sheet(self.game))
        self.query_one("#paper").scroll_end(animate=False)


class PigApp(App[None]):
    CSS = CSS
    TITLE = "Pig"
    ENABLE_COMMAND_PALETTE = False

    def __init__(
        self, path: Path, language: str, pause: float = 0.5, seed: int | None = None
    ) -> None:
        super().__init__()
        self.path = path
        self.pause = pause
        self.seed = seed
        self.saved = Record.load(path) if path.exists() else None
        # The value of each field of the settings, by its id.
        self.form: dict[str, Any] = {
            "language": language,
            "variant": pigcore.PIG,
            "rounds": None,
            "target": str(pigcore.PIG.target),
            "ending": pigcore.PIG.ending,
            "ties": pigcore.PIG.ties,
            **dict.fromkeys(HOUSE_RULES, False),
        }
        for seat, name in enumerate(NAMES):
            self.form |= {f"name{seat}": name, f"kind{seat}": None}
        middle_level = list(LEVELS)[len(LEVELS) // 2]
        self.form |= {"kind0": "person", "kind1": middle_level}

    @property
    def language(self) -> str:
        return self.form["language"]

    def on_mount(self) -> None:
        self.theme = "tokyo-night"
        self.push_screen(Settings())

    def say(self, text: str) -> str:
        return POLISH[text] if self.language == "pl" else text

    def box(self, widget: Widget, heading: str) -> Widget:
        widget.border_title = self.say(heading)
        return widget.add_class("box")

    def save(self, game: PigGame) -> None:
        self.saved = game.record
        try:
            self.saved.save(self.path)
        except OSError as error:
            heading = self.say("Not saved")
            self.clear_notifications()
            self.notify(str(error), title=heading, severity="error", markup=False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Play Pig.")
    # `pigcore play` has pig-game.json, and stores its bots in another way.
    parser.add_argument("file", nargs="?", type=Path, default="textual-pig.json")
    spoken = find_language(locale.getlocale()[0] or "") or LANGUAGES["en"]
    try:
        app = PigApp(parser.parse_args().file, spoken.tag)
    except (pigcore.RecordError, OSError) as error:
        # The file may be something else that matters, so it is left alone.
        parser.error(f"{error}. Name another file.")
    app.run()
