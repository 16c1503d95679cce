"""A web game: people and bots at one table, on FastAPI and SQLite.

Run: pip install fastapi uvicorn && python examples/web/app.py

The server keeps no game in memory. Each request resumes one from its record and stores it again,
in one transaction, so games survive a restart. A seat's secret token says who is moving, and the
revision says what they saw.
"""

import argparse
import json
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import uvicorn
from fastapi import FastAPI, Header, HTTPException, Query, Request
from fastapi.responses import FileResponse, JSONResponse
from pydantic import BaseModel, Field

from pigcore import VARIANTS, Bot, HoldAt, IllegalMoveError, KeepPace, PigError, PigGame, Record
from pigcore.analysis import Expert

BOTS = {"cautious": HoldAt(15), "steady": KeepPace(), "expert": Expert()}
SCHEMA = """
CREATE TABLE IF NOT EXISTS games (id TEXT PRIMARY KEY, record TEXT, seed TEXT, bots TEXT);
CREATE TABLE IF NOT EXISTS seats (game TEXT, name TEXT, token TEXT, PRIMARY KEY (game, name));
"""

Token = Annotated[str, Header(alias="X-Seat")]


class Seat(BaseModel):
    name: str
    bot: Literal["cautious", "steady", "expert"] | None = None


class NewGame(BaseModel):
    seats: list[Seat]
    variant: Literal[tuple(VARIANTS)] = "pig"
    target: int = Field(default=100, ge=1, le=500)


class Move(BaseModel):
    action: Literal["roll", "hold", "resign"]
    at: int


class Table(NamedTuple):
    db: sqlite3.Connection
    game: PigGame
    free_seats: list[str]
    you: str | None


def make_app(database: Path) -> FastAPI:
    app = FastAPI(title="Pig", docs_url=None, redoc_url=None)
    with closing(sqlite3.connect(database)) as db:
        db.executescript(SCHEMA)

    @contextmanager
    def transaction() -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(database, timeout=60)) as db, db:
            db.execute("BEGIN IMMEDIATE")  # Two clicks at once are taken one after the other.
            yield db

    @contextmanager
    def table(game_id: str, token: str = "") -> Iterator[Table]:
        with transaction() as db:
            query = "SELECT record, seed, bots FROM games WHERE id = ?"
            if not (row := db.execute(query, [game_id]).fetchone()):
                raise HTTPException(404, "There is no such game.")
            record, seed, bots = Record.from_json(row[0]), int(row[1]), json.loads(row[2])
            game = PigGame.resume(record, [Bot(n, BOTS[b]) for n, b in bots.items()], seed=seed)
            taken = dict(db.execute("SELECT token, name FROM seats WHERE game = ?", [game_id]))
            free = [name for name in game.names if name not in {*bots, *taken.values()}]
            yield Table(db, game, free, taken.get(token))
            if game.revision != record.revision:
                update = "UPDATE games SET record = ? WHERE id = ?"
                db.execute(update, [game.record.to_json(), game_id])

    @app.exception_handler(PigError)
    def refuse(request: Request, error: PigError) -> JSONResponse:
        status = 409 if isinstance(error, IllegalMoveError) else 422
        return JSONResponse({"detail": str(error)}, status)

    @app.get("/")
    def page() -> FileResponse:
        return FileResponse(Path(__file__).with_name("index.html"))

    @app.post("/api/games")
    def create(new: NewGame) -> dict[str, str]:
        # A small seed could be worked out from a dozen throws. This one never leaves the server.
        seed, game_id = secrets.randbits(128), secrets.token_urlsafe(12)
        players = [Bot(seat.name, BOTS[seat.bot]) if seat.bot else seat.name for seat in new.seats]
        game = PigGame(players, VARIANTS[new.variant].replace(target=new.target), seed=seed)
        Expert().win_chances(game.state)  # Any solving happens now, with no transaction open.
        game.play()
        bots = json.dumps({seat.name: seat.bot for seat in new.seats if seat.bot})
        with transaction() as db:
            row = [game_id, game.record.to_json(), str(seed), bots]
            db.execute("INSERT INTO games VALUES (?, ?, ?, ?)", row)
        return {"id": game_id}

    @app.post("/api/games/{game_id}/seats")
    def sit(game_id: str, seat: Seat) -> dict[str, str]:
        with table(game_id) as found:
            if seat.name not in found.free_seats:
                raise HTTPException(409, "That seat is not free.")
            token = secrets.token_urlsafe(24)
            found.db.execute("INSERT INTO seats VALUES (?, ?, ?)", [game_id, seat.name, token])
        return {"token": token}

    @app.get("/api/games/{game_id}")
    def look(
        game_id: str, token: Token = "", seen: Annotated[int, Query(ge=0)] = 0
    ) -> dict[str, Any]:
        with table(game_id, token) as (_, game, free_seats, you):
            return {
                "names": game.names,
                "target": game.rules.target,
                "free_seats": free_seats,
                "you": you,
                "events": [{**e.to_dict(), "text": str(e)} for e in game.history[seen:]],
            }

    @app.post("/api/games/{game_id}/moves")
    def move(game_id: str, move: Move, token: Token = "") -> dict[str, int]:
        with table(game_id, token) as (_, game, _, you):
            if you is None:
                raise HTTPException(403, "You have no seat at this table.")
            if move.action == "resign":
                game.resign(you)
            else:
                game.act(move.action, by=you, at=move.at)
            game.play()
            return {"revision": game.revision}

    @app.get("/api/games/{game_id}/hint")
    def hint(game_id: str) -> dict[str, Any]:
        with table(game_id) as found:
            state = found.game.state
        return {"best": Expert()(state), "chances": Expert().action_values(state)}

    return app


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Serve Pig.")
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--database", type=Path, default=Path("pig.sqlite3"))
    options = parser.parse_args()
    uvicorn.run(make_app(options.database), host=options.host, port=options.port, access_log=False)
