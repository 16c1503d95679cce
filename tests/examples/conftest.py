"""The web example's real server, on loopback, with its SQLite file."""

import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest
from helpers import ROOT, needs

from pigcore import PigGame, Record


class Server:
    def __init__(self, database):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url, self.database = f"http://127.0.0.1:{self.port}", database
        httpx = needs("httpx", "dev")
        self.client = httpx.Client(
            base_url=f"{self.url}/api", trust_env=False, timeout=60
        )

    def start(self):
        flags = ["--port", str(self.port), "--database", self.database]
        with open(self.database.with_suffix(".log"), "w") as log:
            command = [sys.executable, "examples/web/app.py", *flags]
            self.process = subprocess.Popen(command, cwd=ROOT, stderr=log)
        for _ in range(600):
            if (
                f"running on {self.url}"
                in self.database.with_suffix(".log").read_text()
            ):
                return
            time.sleep(0.05)
        pytest.fail(
            f"no server on loopback: {self.database.with_suffix('.log').read_text()}"
        )

    def stop(self):
        self.process.kill()
        self.process.wait()

    def sql(self, query, *values):
        with closing(sqlite3.connect(self.database)) as db, db:
            return db.execute(query, values).fetchone()

    def record(self, game):
        return Record.from_json(
            self.sql("SELECT record FROM games WHERE id = ?", game)[0]
        )

    def table(self, names, state, **bots):
        """Open a table at a known position, with known dice: 6, 6, 1, 1, 6."""
        seats = [{"name": name, "bot": bots.get(name)} for name in names]
        game = self.client.post("/games", json={"seats": seats, "target": 10}).json()[
            "id"
        ]
        (staged := PigGame.from_state(state, names)).start()
        self.sql(
            "UPDATE games SET record = ?, seed = 2 WHERE id = ?",
            staged.record.to_json(),
            game,
        )
        return game

    def let_minutes_pass(self, game):
        self.sql("UPDATE clocks SET changed = changed - 120 WHERE game = ?", game)

    def sit(self, game, name):
        return self.client.post(f"/games/{game}/seats", json={"name": name})

    def move(self, game, token, action, at):
        move = {"action": action, "at": at}
        return self.client.post(
            f"/games/{game}/moves", json=move, headers={"X-Seat": token}
        )


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    needs("fastapi", "dev")
    needs("uvicorn", "dev")
    server = Server(tmp_path_factory.mktemp("web") / "pig.sqlite3")
    try:
        server.start()
        yield server
    finally:
        server.stop()
        server.client.close()
