"""Redraw the manual's pictures, with the extra dev and Chromium: python docs/make_pictures.py"""

import asyncio
import re
import runpy
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from matplotlib import pyplot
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
    game = PigGame([Bot("Ada", HoldAt(12)), Bot("Bo", KeepPace())], seed=3)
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


def stage_a_final_round(page: Page, database: Path) -> None:
    page.goto(f"http://127.0.0.1:{PORT}")
    page.click("#add")
    page.click("#start")
    page.get_by_text("Ada (you)").wait_for()
    opening = State((87, 96, 58), current=1, first=1)
    game = PigGame.from_state(opening, ["Ada", "Bo", "Cy"])
    for face in (6, 3, None, 4, 1, 5, 6):
        game.roll(face) if face else game.hold()
    with closing(sqlite3.connect(database)) as db, db:
        db.execute("UPDATE games SET record = ?", [game.record.to_json()])
    page.reload()
    page.get_by_text("Final round").first.wait_for()
    page.click("#hint")
    page.get_by_text("Hint: ").wait_for()


def photograph_the_web_game() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        database = Path(folder, "pig.sqlite3")
        command = [sys.executable, APP, "--port", str(PORT), "--database", database]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                next(line for line in server.stderr if "running on" in line)
                browser = playwright.chromium.launch(
                    executable_path=shutil.which("chromium")
                )
                phone = {"width": 360, "height": 760}
                page = browser.new_page(
                    viewport=phone, device_scale_factor=2, reduced_motion="reduce"
                )
                stage_a_final_round(page, database)
                page.screenshot(path=PICTURES / "web.png")
            finally:
                server.terminate()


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
    # The SVG asks for a font from the internet. Without that, it takes the machine's own.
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
