"""Redraw the manual's pictures. It needs the extra dev, and Chromium.

Run: python docs/make_pictures.py
"""

import asyncio
import re
import runpy
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from io import BytesIO
from pathlib import Path

from matplotlib import pyplot
from PIL import Image
from playwright.sync_api import Page, sync_playwright

from pigcore import TWO_DICE_PIG, Bot, HoldAt, KeepPace, PigGame, State
from pigcore.analysis import review, solve
from pigcore.arena import tournament
from pigcore.plots import plot_policy, plot_review, plot_standings, plot_turn

PICTURES = Path(__file__).with_name("pictures")
APP = Path(__file__).parent.parent / "examples" / "web" / "app.py"
TERMINAL_GAME = APP.parent.with_name("textual_game.py")
PORT = 8765


def draw_plots() -> None:
    figure, axes = pyplot.subplots(1, 2, figsize=(9.6, 4), layout="constrained")
    for seat, ax in enumerate(axes):
        plot_policy(solve(), seat=seat, ax=ax).images[0].set_clim(0, 110)
    holds = {"Ada": 10, "Bo": 20, "Cy": 25, "Di": 35}
    game = PigGame([Bot(name, HoldAt(n)) for name, n in holds.items()], seed=3)
    game.play()
    entrants = {"pace": KeepPace(), **{f"hold at {n}": HoldAt(n) for n in (15, 20, 30)}}
    figures = {
        "policy": figure,
        "turn": plot_turn(HoldAt(20), State((0, 0))).figure,
        "review": plot_review(review(game.record)).figure,
        "standings": plot_standings(tournament(entrants, games=30_000, seed=1)).figure,
    }
    for name, figure in figures.items():
        figure.savefig(PICTURES / f"{name}.png", dpi=100)


def show_stored(page: Page, database: Path, game: PigGame) -> None:
    with closing(sqlite3.connect(database)) as db, db:
        db.execute("UPDATE games SET record = ?", [game.record.to_json()])
    page.reload()


def screens_of_the_web_game(page: Page, database: Path) -> list[bytes]:
    page.goto(f"http://127.0.0.1:{PORT}")
    page.click("#add")
    page.click("#start")
    page.locator("#controls").wait_for()

    opening = State((87, 96, 58), current=1, first=1)
    game = PigGame.from_state(opening, ["Ada", "Bo", "Cy"])
    game.roll(6)
    game.roll(3)
    game.hold()
    for face in (4, 1, 5, 6):
        game.roll(face)
    show_stored(page, database, game)
    page.click("#hint")
    page.locator("#notice").wait_for()
    final_round = page.screenshot()

    policies = {"Ada": HoldAt(25), "Bo": KeepPace(), "Cy": HoldAt(20)}
    game = PigGame([Bot(name, policy) for name, policy in policies.items()], seed=3)
    game.play()
    show_stored(page, database, game)
    page.locator("#plot").wait_for()
    return [final_round, page.screenshot()]


def photograph_the_web_game() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(
            viewport={"width": 360, "height": 700},
            device_scale_factor=2,
            reduced_motion="reduce",
        )
        database = Path(folder, "pig.sqlite3")
        command = [sys.executable, APP, "--port", str(PORT), "--database", database]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                next(line for line in server.stderr if "running on" in line)
                screens = screens_of_the_web_game(page, database)
            finally:
                server.terminate()
    both = Image.new("RGB", (1460, 1400), "silver")
    for left, screen in zip((0, 740), screens, strict=True):
        both.paste(Image.open(BytesIO(screen)), (left, 0))
    both.save(PICTURES / "web.png", optimize=True)


async def screens_of_the_terminal_game(file: Path) -> list[str]:
    app = runpy.run_path(str(TERMINAL_GAME))["PigApp"](file, "en", pause=0, seed=11)
    app.form |= {"variant": TWO_DICE_PIG, "kind2": "hard", "consolation": True}
    async with app.run_test(size=(80, 24)) as pilot:
        await pilot.pause()
        settings = app.export_screenshot()
        for key in ["enter", *"rrhrrhrrhrrhrr?"]:
            await pilot.press(key)
            await app.workers.wait_for_complete()
            await pilot.pause()
        return [settings, app.export_screenshot()]


def photograph_the_terminal_game() -> None:
    with tempfile.TemporaryDirectory() as folder:
        screens = asyncio.run(screens_of_the_terminal_game(Path(folder, "game.json")))
    # The SVG asks for a font from the internet. Without that, it takes a local one.
    svg = re.sub(r"@font-face {.*?}", "", "".join(screens), flags=re.DOTALL)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 994, "height": 600})
        page.set_content(f'<body style="margin: 0">{svg}')
        page.screenshot(
            path=PICTURES / "textual.png", full_page=True, omit_background=True
        )


if __name__ == "__main__":
    draw_plots()
    photograph_the_web_game()
    photograph_the_terminal_game()
