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
        self.url = f"http://127.0.0.1:{self.port}"
        self.database = database
        self.client = needs("httpx", "dev").Client(
            base_url=f"{self.url}/api", trust_env=False, timeout=60
        )

    def start(self):
        flags = ["--port", str(self.port), "--database", self.database]
        command = [sys.executable, "examples/web/app.py", *flags]
        log = self.database.with_suffix(".log")
        with log.open("w") as stream:
            self.process = subprocess.Popen(command, cwd=ROOT, stderr=stream)
        for _ in range(600):
            if f"running on {self.url}" in log.read_text():
                return
            time.sleep(0.05)
        pytest.fail(f"no server on loopback: {log.read_text()}")

    def stop(self):
        self.process.kill()
        self.process.wait()

    def sql(self, query, *values):
        with closing(sqlite3.connect(self.database, timeout=60)) as db, db:
            return db.execute(query, values).fetchone()

    def record(self, game):
        (text,) = self.sql("SELECT record FROM games WHERE id = ?", game)
        return Record.from_json(text)

    def history(self, game):
        return PigGame.resume(self.record(game)).history

    def table(self, names, state, **bots):
        """Open a table at a known position, with known dice: 6, 6, 1, 1, 6."""
        staged = PigGame.from_state(state, names)
        staged.start()
        return self.table_of(staged, **bots)

    def table_of(self, staged, **bots):
        seats = [{"name": name, "bot": bots.get(name)} for name in staged.names]
        created = self.client.post("/games", json={"seats": seats, "target": 10})
        game = created.json()["id"]
        query = "UPDATE games SET record = ?, seed = 2 WHERE id = ?"
        self.sql(query, staged.record.to_json(), game)
        return game

    def let_minutes_pass(self, game):
        self.sql("UPDATE visits SET time = time - 120 WHERE game = ?", game)

    def look(self, game, token=""):
        return self.client.get(f"/games/{game}", headers={"X-Seat": token}).json()

    def post(self, game, path, token, **body):
        headers = {"X-Seat": token}
        return self.client.post(f"/games/{game}/{path}", json=body, headers=headers)

    def sit(self, game, name, token=""):
        return self.post(game, "seats", token, name=name)

    def token(self, game, name):
        """Sit down, and return the seat's token."""
        return self.sit(game, name).json()["token"]

    def move(self, game, token, action, at):
        return self.post(game, "moves", token, action=action, at=at)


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
