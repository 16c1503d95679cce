"""A full-screen game on Textual, whose settings screen comes from pigcore's own data.

Run: pip install textual && python examples/textual_game.py [FILE]

Each move is saved in FILE, or in pig-game.json. A new game takes the place of the saved one.
"""

import argparse
import asyncio
import locale
import math
import random
import unicodedata
from collections.abc import Iterable
from itertools import cycle
from pathlib import Path
from typing import Any, ClassVar

from rich.columns import Columns
from rich.panel import Panel
from rich.table import Column, Table
from rich.text import Text
from textual import on
from textual.app import App, ComposeResult
from textual.containers import Grid, Horizontal, Vertical, VerticalScroll
from textual.screen import Screen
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
PIPS = {
    1: [4],
    2: [2, 6],
    3: [2, 4, 6],
    4: [0, 2, 6, 8],
    5: [0, 2, 4, 6, 8],
    6: [0, 2, 3, 5, 6, 8],
}
BAR = 40
ADVISER = Expert(instant=True)
BLANKS = "\u034f\u115f\u1160\u2800\u3164\ufe0e\ufe0f\uffa0"  # Printable, yet they show nothing.
POLISH = {
    **{"Players": "Gracze", "Person": "Osoba", "Nobody": "Nikt", "Game": "Gra"},
    **{
        "Language": "Język",
        "Variant": "Wariant",
        "Rounds": "Rundy",
        "Any number": "Bez limitu",
    },
    **{
        "Target": "Cel",
        "Ending": "Koniec",
        "Ties": "Remis",
        "House rules": "Zasady domowe",
    },
    **{
        "How to play": "Jak grać",
        "New game": "Nowa gra",
        "Resume": "Wznów grę",
        "Quit": "Wyjdź",
    },
    **{
        "Undo": "Cofnij",
        "Hint": "Podpowiedź",
        "Settings": "Ustawienia",
        "Round": "Runda",
    },
    **{"Score sheet": "Tabela wyników", "Chance to win": "Szansa na wygraną"},
    "Not saved": "Nie zapisano",
}
CSS = """
.box { border: round $primary; border-title-color: $text-accent; padding: 0 1; }
.box, .box:focus, Checkbox { background: $background; background-tint: 0%; scrollbar-size: 1 1; }
#top { height: 8; }
#seats, #left { width: 34; }
#seats, #game { grid-size: 2; grid-columns: 13 1fr; grid-gutter: 0 1; }
#game { grid-columns: 9 1fr; }
#left Button { width: 100%; }
.refused { color: $text-error; }
#dice { height: 5; padding: 0 1; }
#paper { width: 32; }
#keys { height: 1; }
#keys Button { min-width: 0; margin-left: 1; &:disabled { opacity: 40%; } }
"""


def as_seen(name: str) -> str:
    """Return a name without what is invisible, and with one spelling for each accent."""
    seen = [
        char
        for char in name
        if unicodedata.category(char) != "Cf" and char not in BLANKS
    ]
    return " ".join(unicodedata.normalize("NFKC", "".join(seen)).split())


def bots(levels: dict[str, str]) -> dict[str, Bot]:
    return {
        name: Bot(name, LEVELS[level])
        for name, level in levels.items()
        if level in LEVELS
    }


class Settings(Screen[None]):
    """It names no variant, house rule or level, so one that pigcore adds appears by itself."""

    app: "PigApp"
    AUTO_FOCUS = "Button"

    def compose(self) -> ComposeResult:
        say, form = self.app.say, self.app.form

        def titled(things: Iterable[Any]) -> list[tuple[str, Any]]:
            return [(title(thing, form["language"]), thing) for thing in things]

        def select(key: str, options: list[tuple[str, Any]]) -> Select[Any]:
            return Select(
                options, value=form[key], allow_blank=False, id=key, compact=True
            )

        kinds = [(say("Nobody"), None), (say("Person"), "person"), *titled(LEVELS)]
        rounds = [(say("Any number"), None), *((str(n), n) for n in range(1, 21))]
        fields = {
            "Language": select("language", [(tag.upper(), tag) for tag in LANGUAGES]),
            "Variant": select("variant", titled(VARIANTS.values())),
            "Rounds": select("rounds", rounds),
            "Target": Input(
                form["target"], restrict="[0-9]{0,6}", id="target", compact=True
            ),
            "Ending": select("ending", titled(Ending)),
            "Ties": select("ties", titled(Ties)),
        }
        with Horizontal(id="top"):
            with self.app.box(Grid(id="seats"), "Players"):
                for seat in range(len(NAMES)):
                    yield select(f"kind{seat}", kinds)
                    yield Input(
                        form[f"name{seat}"],
                        max_length=14,
                        id=f"name{seat}",
                        compact=True,
                    )
            with self.app.box(Grid(id="game"), "Game"):
                for label, field in fields.items():
                    yield from (Label(say(label)), field)
        with Horizontal():
            with Vertical(id="left"):
                with self.app.box(Vertical(), "House rules"):
                    for key, rule in HOUSE_RULES.items():
                        label = title(rule, form["language"])
                        yield Checkbox(label, bool(form.get(key)), id=key, compact=True)
                if self.app.saved:
                    yield Button(
                        say("Resume"), "primary", id="resume", action="screen.resume"
                    )
                yield Button(
                    say("New game"), "success", id="start", action="screen.start"
                )
                yield Button(say("Quit"), action="app.quit", compact=True)
            yield self.app.box(
                VerticalScroll(Static(id="preview", markup=False)), "How to play"
            )

    def new_game(self) -> PigGame:
        form = self.app.form
        seats = [
            (form[f"name{n}"].strip(), form[f"kind{n}"]) for n in range(len(NAMES))
        ]
        seats = [(name, kind) for name, kind in seats if kind]
        goal = {"target": int(form["target"] or 0), "ending": form["ending"]}
        rules = form["variant"].replace(
            rounds=form["rounds"],
            ties=form["ties"],
            max_players=1 if len(seats) == 1 else len(NAMES),
            house_rules=[rule for key, rule in HOUSE_RULES.items() if form.get(key)],
            **({} if form["rounds"] else goal),
        )
        PigGame(
            [as_seen(name) for name, _ in seats], rules
        )  # It refuses names that look alike.
        levels = {name: kind for name, kind in seats if kind in LEVELS}
        players = [bots(levels).get(name, name) for name, _ in seats]
        return PigGame(players, rules, seed=self.app.seed, metadata={"levels": levels})

    @on(Select.Changed)
    @on(Input.Changed)
    @on(Checkbox.Changed)
    def preview(
        self, message: Select.Changed | Input.Changed | Checkbox.Changed
    ) -> None:
        """Say how the game is played, or why it cannot be."""
        form, key = self.app.form, str(message.control.id)
        before, form[key] = form.get(key), message.value
        if key == "variant" and form[key] != before:
            self.query_one("#target", Input).value = str(form[key].target)
            self.query_one("#ending", Select).value = form[key].ending
        if key == "language" and form[key] != before:
            self.app.switch_screen(Settings())
        for seat in range(len(NAMES)):
            self.query_one(f"#name{seat}").visible = bool(form[f"kind{seat}"])
        self.query("#target, #ending").set(disabled=bool(form["rounds"]))
        try:
            text, is_refused = describe(self.new_game().rules, form["language"]), False
        except pigcore.SetupError as error:
            text, is_refused = describe(error, form["language"]), True
        self.query_one("#preview", Static).set_class(is_refused, "refused").update(text)
        self.query_one("#start").disabled = is_refused

    def action_start(self) -> None:
        self.app.switch_screen(Play(self.new_game()))

    def action_resume(self) -> None:
        if record := self.app.saved:
            players = [*bots(record.metadata.get("levels", {})).values()]
            self.app.switch_screen(
                Play(PigGame.resume(record, players, seed=self.app.seed))
            )


class Play(Screen[None]):
    """The game is one move ahead of the screen, which catches up one event at a time."""

    app: "PigApp"
    AUTO_FOCUS = "#story"
    BINDINGS: ClassVar = [(keys, f"do('{command}')") for command, keys in KEYS.items()]

    def __init__(self, game: PigGame) -> None:
        super().__init__()
        self.game, self.language = game, self.app.form["language"]

    def compose(self) -> ComposeResult:
        yield Static(id="scores", classes="box")
        with Horizontal():
            with Vertical():
                yield Static(id="dice")
                yield RichLog(
                    id="story", classes="box", wrap=True, min_width=20, max_lines=500
                )
            yield self.app.box(
                VerticalScroll(Static(id="sheet"), id="paper"), "Score sheet"
            )
        moves = {action: title(action, self.language) for action in Action}
        with Horizontal(id="keys"):
            for word, keys in KEYS.items():
                label = f"[$accent]{keys[0]}[/] {moves.get(word) or self.app.say(word.title())}"
                yield Button(
                    label, id=word, action=f"screen.do('{word}')", compact=True
                )

    def on_mount(self) -> None:
        for event in self.game.history[-50:]:  # A resumed game has a past.
            self.tell(event)
        self.draw(self.game.state)
        self.draw_sheet()
        self.allow([])
        self.run_worker(self.show(self.game.start()))

    def action_do(self, command: str) -> None:
        game, say = self.game, self.app.say
        if self.query_one(f"#{command}").disabled:
            return
        if command == "quit":
            self.app.exit()
        elif command == "settings":
            self.app.switch_screen(Settings())
        elif command == "hint":
            best, chance = (
                ADVISER(game.state),
                ADVISER.win_chances(game.state)[game.state.current],
            )
            odds = (
                f" {say('Chance to win')}: ~{chance:.0%}."
                if len(game.names) > 1
                else ""
            )
            self.write(
                f"{say('Hint')}: {title(best, self.language)}.{odds}", "bold yellow"
            )
        else:
            events = (
                game.undo(by=self.undoer())
                if command == "undo"
                else game.act(Action(command))
            )
            self.allow([])
            self.run_worker(self.show(events))

    def undoer(self) -> str | None:
        """Return the person who moved last. The bots' moves since then go back too."""
        people = [player for player in self.game.players if isinstance(player, str)]
        return next(filter(self.game.can_undo_by, people), None)

    def allow(self, commands: list[str]) -> None:
        for button in self.query(Button):
            button.disabled = button.id not in [*commands, "settings", "quit"]

    async def show(self, events: tuple[Event, ...]) -> None:
        """Show a move, and then those of the bots, until a person is up or the game is over."""
        game = self.game
        while True:
            self.app.save(game)
            for event in events:
                await self.show_event(event)
            if game.is_over or isinstance(game.players[game.state.current], str):
                break
            await asyncio.sleep(self.app.pause)
            events = await game.step_async()
        hint, undo = ["hint"] * (not game.is_over), ["undo"] * bool(self.undoer())
        self.allow([*game.state.legal_actions, *hint, *undo])

    async def show_event(self, event: Event) -> None:
        match event:
            case pigcore.Rolled(throw=throw, seat=seat):
                for tumbling in random.choices(self.game.rules.dice.throws, k=4):
                    self.draw_dice(tumbling.faces, "grey50")
                    await asyncio.sleep(self.app.pause / 8)
                self.draw_dice(
                    throw.faces, COLOURS[seat % 6] if event.turn_total else "red"
                )
            case pigcore.RolledOff(face=face, seat=seat):
                self.draw_dice([face], COLOURS[seat % 6])
            case pigcore.TurnStarted() | pigcore.Undone():
                self.draw_dice([], "")
        self.tell(event)
        # The state of a bust is already the next player's, so it waits for the turn's end.
        if not isinstance(event, pigcore.Rolled) or event.turn_total:
            self.draw(event.state)
        if isinstance(event, (pigcore.TurnEnded, pigcore.Undone)):
            self.draw_sheet()
        if isinstance(event, (pigcore.RolledOff, pigcore.TurnEnded)):
            await asyncio.sleep(1.5 * self.app.pause)

    def tell(self, event: Event) -> None:
        seat = getattr(event, "seat", None)
        self.write(
            describe(event, self.language),
            "bold" if seat is None else COLOURS[seat % 6],
        )

    def write(self, text: str, style: str) -> None:
        self.query_one(RichLog).write(
            Text(text, style)
        )  # In a Text, no name is read as markup.

    def draw_dice(self, faces: Iterable[int | str], colour: str) -> None:
        dice = []
        for face in faces:
            if face in PIPS:
                spots = ["●" if spot in PIPS[face] else " " for spot in range(9)]
                text = "\n".join("  ".join(spots[row : row + 3]) for row in (0, 3, 6))
            else:
                text = f"\n{describe(Throw([face], points=1), self.language)}\n"
            dice.append(Panel.fit(Text(text), style=colour))
        self.query_one("#dice", Static).update(Columns(dice))

    def draw(self, state: pigcore.State) -> None:
        game, say, rules = self.game, self.app.say, state.rules
        full = max(20 * rules.rounds if rules.rounds else rules.target, *state.scores)
        scores = Table.grid(
            Column(width=1), Column(max_width=24, no_wrap=True), padding=(0, 1)
        )
        for seat, (name, score) in enumerate(
            zip(game.names, state.scores, strict=True)
        ):
            is_up = seat == state.current and not state.is_over
            total = state.turn_total * is_up
            if isinstance(player := game.players[seat], Bot):
                name += f" ({title(player.policy, self.language)})"
            bar = "█" * (BAR * score // full) + "▒" * math.ceil(BAR * total / full)
            mark = "★" if seat in state.winners else "▶" * is_up
            cells = (
                mark,
                name,
                f"{bar:·<{BAR}.{BAR}}",
                f"{score:3}",
                f"+{total}" * bool(total),
            )
            scores.add_row(*map(Text, cells), style=COLOURS[seat % 6])
        goal = (
            f"/ {rules.rounds}" if rules.rounds else f"· {say('Target')} {rules.target}"
        )
        board = self.query_one("#scores", Static)
        board.border_title = (
            f"{title(rules, self.language)} · {say('Round')} {game.round} {goal}"
        )
        board.update(scores)

    def draw_sheet(self) -> None:
        sheet = Table(box=None, padding=0, expand=True)
        for heading, colour in zip(["#", *self.game.names], cycle(["dim", *COLOURS])):
            sheet.add_column(
                Text(heading[:7], colour), justify="right", ratio=1, overflow="crop"
            )
        for number, turns in enumerate(self.game.score_sheet, 1):
            cells = {
                name: Text(str(turn.score), "bold" if turn.reason == "held" else "red")
                for name, turn in turns.items()
            }
            sheet.add_row(f"[dim]{number}", *map(cells.get, self.game.names))
        self.query_one("#sheet", Static).update(sheet)
        self.query_one("#paper").scroll_end(animate=False)


class PigApp(App[None]):
    CSS, TITLE, ENABLE_COMMAND_PALETTE = CSS, "Pig", False

    def __init__(
        self, path: Path, language: str, pause: float = 0.5, seed: int | None = None
    ):
        super().__init__()
        self.path, self.pause, self.seed = path, pause, seed
        self.saved = Record.load(path) if path.exists() else None
        rules, kinds = pigcore.PIG, ["person", [*LEVELS][1], None, None, None, None]
        self.form: dict[str, Any] = {
            "language": language,
            "variant": rules,
            "rounds": None,
        }
        self.form |= {
            "target": str(rules.target),
            "ending": rules.ending,
            "ties": rules.ties,
        }
        for seat, name in enumerate(NAMES):
            self.form |= {f"name{seat}": name, f"kind{seat}": kinds[seat]}

    def on_mount(self) -> None:
        self.theme = "tokyo-night"
        self.push_screen(Settings())

    def say(self, text: str) -> str:
        return POLISH[text] if self.form["language"] == "pl" else text

    def box(self, widget: Widget, heading: str) -> Widget:
        widget.border_title = self.say(heading)
        return widget.add_class("box")

    def save(self, game: PigGame) -> None:
        self.saved = game.record
        try:
            self.saved.save(self.path)
        except OSError as error:
            self.clear_notifications()
            self.notify(
                str(error), title=self.say("Not saved"), severity="error", markup=False
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Play Pig.")
    parser.add_argument("file", nargs="?", type=Path, default="pig-game.json")
    spoken = find_language(locale.getlocale()[0] or "") or LANGUAGES["en"]
    try:
        app = PigApp(parser.parse_args().file, spoken.tag)
    except (
        pigcore.RecordError,
        OSError,
    ) as error:  # It may be another file, so it is left alone.
        parser.error(f"{error}. Name another file.")
    app.run()
