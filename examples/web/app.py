"""A web game: people and bots at one table, on FastAPI and SQLite.

Run: pip install fastapi uvicorn && python examples/web/app.py

The server keeps no game in memory, so games survive a restart. Each request resumes one from its
record, and stores it again unless another request got there first. A seat's secret token says who
is moving, and the revision says what they saw.
"""

import argparse
import json
import secrets
import sqlite3
import time
import unicodedata
from collections.abc import Awaitable, Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

import uvicorn
from fastapi import FastAPI, Header, HTTPException, Query, Request, Response
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, Field

from pigcore import (
    HOUSE_RULES,
    VARIANTS,
    Bot,
    Ending,
    HoldAt,
    IllegalMoveError,
    KeepPace,
    PigError,
    PigGame,
    Record,
    Rules,
)
from pigcore.analysis import LEVELS, Expert
from pigcore.languages import LANGUAGES, Language, describe, find_language, title

BOTS = {**LEVELS, "cautious": HoldAt(15), "steady": KeepPace(), "expert": Expert()}
STAND_IN = "stand-in"  # The bot that plays for a person, until somebody sits down in that seat.
POLICIES = {**BOTS, STAND_IN: LEVELS["medium"]}
PATIENCE = 60  # After this many seconds without a move, the mover's seat is stuck.
BLANKS = "\u034f\u115f\u1160\u2800\u3164\ufe0e\ufe0f\uffa0"  # Printable, yet they show nothing.
SCHEMA = """
CREATE TABLE IF NOT EXISTS games (id TEXT PRIMARY KEY, record TEXT, seed TEXT, bots TEXT);
CREATE TABLE IF NOT EXISTS seats (game TEXT, name TEXT, token TEXT, PRIMARY KEY (game, name));
CREATE TABLE IF NOT EXISTS clocks (game TEXT PRIMARY KEY, changed REAL);
"""

Token = Annotated[str, Header(alias="X-Seat")]


class Seat(BaseModel):
    name: str
    bot: Literal[tuple(BOTS)] | None = None


class Settings(BaseModel):
    variant: Literal[tuple(VARIANTS)] = "pig"
    target: Annotated[int, Field(ge=1, le=500)] = 100
    rounds: Annotated[int | None, Field(ge=1, le=50)] = None
    ending: Ending | None = None  # By default, the variant's own.
    house_rules: list[Literal[tuple(HOUSE_RULES)]] = []

    def rules(self) -> Rules:
        chosen = [
            rule for name, rule in HOUSE_RULES.items() if name in self.house_rules
        ]
        usual = VARIANTS[self.variant]
        ending = self.ending or usual.ending
        return usual.replace(
            target=self.target, rounds=self.rounds, ending=ending, house_rules=chosen
        )

    def misfit(self, house_rule: str, language: Language) -> str:
        """Why this house rule cannot be played with the other settings, if it cannot."""
        try:
            self.model_copy(update={"house_rules": [house_rule]}).rules()
        except PigError as error:
            return describe(error, language)
        return ""


class NewGame(Settings):
    seats: list[Seat]


class Move(BaseModel):
    action: Literal["roll", "hold", "resign"]
    at: int


@contextmanager
def transaction(database: Path, *, write: bool = False) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(database, timeout=60)) as db, db:
        db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        yield db


class Table:
    """A stored game, with who sits where. No lock is held between loading and saving it."""

    def __init__(self, database: Path, game_id: str) -> None:
        self.database, self.id = database, game_id
        with transaction(database) as db:
            self.loaded = record, seed, bots, self.changed, tokens = self.read(db)
        self.bots: dict[str, str] = json.loads(bots)
        self.tokens: dict[str, str] = dict(tokens)
        players = [Bot(name, POLICIES[bot]) for name, bot in self.bots.items()]
        self.game = PigGame.resume(Record.from_json(record), players, seed=int(seed))

    def read(self, db: sqlite3.Connection) -> tuple[Any, ...]:
        query = """SELECT record, seed, bots, ifnull(changed, 0)
                   FROM games LEFT JOIN clocks ON game = id WHERE id = ?"""
        if not (row := db.execute(query, [self.id]).fetchone()):
            raise HTTPException(404, "There is no such game.")
        return *row, sorted(
            db.execute("SELECT name, token FROM seats WHERE game = ?", [self.id])
        )

    def save(self) -> bool:
        """Store the table. If another request has changed it meanwhile, return False instead."""
        row = [self.game.record.to_json(), json.dumps(self.bots), self.id]
        seats = [(self.id, name, token) for name, token in self.tokens.items()]
        with transaction(self.database, write=True) as db:
            if self.read(db) != self.loaded:
                return False
            db.execute("UPDATE games SET record = ?, bots = ? WHERE id = ?", row)
            db.execute("DELETE FROM seats WHERE game = ?", [self.id])
            db.executemany("INSERT INTO seats VALUES (?, ?, ?)", seats)
            db.execute("REPLACE INTO clocks VALUES (?, ?)", [self.id, time.time()])
        return True

    def name_of(self, token: str) -> str | None:
        return {token: name for name, token in self.tokens.items()}.get(token)

    def seated(self, token: str) -> str:
        if (name := self.name_of(token)) is None:
            raise HTTPException(403, "You have no seat at this table.")
        return name

    def stuck_seat(self) -> str | None:
        """The mover, if nobody has sat down there, or they have kept the others waiting."""
        mover = self.game.current_player
        return (
            mover
            if mover not in self.tokens or time.time() > self.changed + PATIENCE
            else None
        )

    def free_seats(self) -> list[str]:
        state, stuck = self.game.state, self.stuck_seat()
        playing = [
            name
            for seat, name in enumerate(self.game.names)
            if seat not in state.resigned
        ]
        people = [name for name in playing if self.bots.get(name) in (None, STAND_IN)]
        return (
            []
            if state.is_over
            else [n for n in people if n not in self.tokens or n == stuck]
        )


def as_seen(name: str) -> str:
    """A name without what is invisible, and with one spelling for each accent."""
    seen = [
        char
        for char in name
        if unicodedata.category(char) != "Cf" and char not in BLANKS
    ]
    return " ".join(unicodedata.normalize("NFKC", "".join(seen)).split())


def language_of(request: Request) -> Language:
    wanted = request.headers.get("Accept-Language", "").split(",")
    return next(filter(None, map(find_language, wanted)), LANGUAGES["en"])


def make_app(database: Path) -> FastAPI:
    app = FastAPI(title="Pig", docs_url=None, redoc_url=None)
    with closing(sqlite3.connect(database)) as db:
        db.executescript(SCHEMA)
    with transaction(
        database, write=True
    ) as db:  # Nobody could move while the server was down.
        db.execute("REPLACE INTO clocks SELECT id, ? FROM games", [time.time()])

    @app.middleware("http")
    async def never_cache(
        request: Request, answer: Callable[..., Awaitable[Response]]
    ) -> Response:
        response = await answer(request)
        response.headers["Cache-Control"] = (
            "no-store"  # Or a restored tab would get old answers.
        )
        return response

    @app.exception_handler(PigError)
    def refuse(request: Request, error: PigError) -> JSONResponse:
        answer = {
            "detail": describe(error, language_of(request)),
            "error": error.to_dict(),
        }
        return JSONResponse(answer, 409 if isinstance(error, IllegalMoveError) else 422)

    @app.get("/api/choices")
    def offer(
        request: Request, settings: Annotated[Settings, Query()]
    ) -> dict[str, Any]:
        language = language_of(request)
        return {
            "variants": {
                name: title(rules, language) for name, rules in VARIANTS.items()
            },
            "usual": {name: rules.to_dict() for name, rules in VARIANTS.items()},
            "endings": {ending: title(ending, language) for ending in Ending},
            "house_rules": {
                name: title(rule, language) for name, rule in HOUSE_RULES.items()
            },
            "misfits": {name: settings.misfit(name, language) for name in HOUSE_RULES},
        }

    @app.get("/api/rules")
    def explain(
        request: Request, settings: Annotated[Settings, Query()]
    ) -> dict[str, str]:
        return {"how_to_play": describe(settings.rules(), language_of(request))}

    @app.post("/api/games")
    def create(new: NewGame) -> dict[str, str]:
        # A small seed could be worked out from a dozen throws. This one never leaves the server.
        seed, game_id = secrets.randbits(128), secrets.token_urlsafe(12)
        # Names that look alike get one spelling, so the game refuses them as the same, or as blank.
        spellings = {"": ""}
        for seat in new.seats:
            seat.name = spellings.setdefault(as_seen(seat.name), seat.name)
        players = [
            Bot(seat.name, BOTS[seat.bot]) if seat.bot else seat.name
            for seat in new.seats
        ]
        game = PigGame(players, new.rules(), seed=seed)
        game.play()
        bots = json.dumps({seat.name: seat.bot for seat in new.seats if seat.bot})
        with transaction(database, write=True) as db:
            row = [game_id, game.record.to_json(), str(seed), bots]
            db.execute("INSERT INTO games VALUES (?, ?, ?, ?)", row)
        return {"id": game_id}

    @app.get("/api/games/{game_id}")
    def look(
        request: Request,
        game_id: str,
        token: Token = "",
        since: int = -1,
        seen: Annotated[int, Query(ge=0)] = 0,
    ) -> dict[str, Any]:
        table, language = Table(database, game_id), language_of(request)
        game = table.game
        variant = next(
            name for name in VARIANTS if VARIANTS[name].dice == game.rules.dice
        )
        events = game.events_since(since)[seen:]
        return {
            "names": game.names,
            "variant": variant,
            "title": title(VARIANTS[variant], language),
            "target": game.rules.target,
            "rules": game.rules.to_dict(),
            "how_to_play": describe(game.rules, language),
            "words": dict(language.words),
            "free_seats": table.free_seats(),
            "taken_seats": list(table.tokens),
            "stand_ins": [name for name, bot in table.bots.items() if bot == STAND_IN],
            "stuck_seat": table.stuck_seat(),
            "you": table.name_of(token),
            "events": [{**e.to_dict(), "text": describe(e, language)} for e in events],
        }

    @app.post("/api/games/{game_id}/seats")
    def sit(game_id: str, seat: Seat, token: Token = "") -> dict[str, str]:
        token = token or secrets.token_urlsafe(
            24
        )  # With its own, a client can safely ask again.
        while (table := Table(database, game_id)).name_of(token) != seat.name:
            if table.name_of(token):
                raise HTTPException(409, "You have a seat already.")
            if seat.name not in table.free_seats():
                raise HTTPException(409, "That seat is not free.")
            table.tokens[seat.name] = token
            table.bots.pop(seat.name, None)
            table.save()
        return {"token": token}

    @app.post("/api/games/{game_id}/stand-ins")
    def stand_in(game_id: str, seat: Seat, token: Token = "") -> dict[str, int]:
        while True:
            table = Table(database, game_id)
            table.seated(token)
            if seat.name != table.stuck_seat():
                raise HTTPException(409, "That seat is not stuck.")
            table.tokens.pop(seat.name, None)
            table.bots[seat.name] = STAND_IN
            table.game.replace_player(Bot(seat.name, POLICIES[STAND_IN]))
            table.game.play()
            if table.save():
                return {"revision": table.game.revision}

    @app.post("/api/games/{game_id}/moves")
    def move(game_id: str, move: Move, token: Token = "") -> dict[str, Any]:
        while True:  # Of two clicks at once, one is not saved, and is refused on its second pass.
            table = Table(database, game_id)
            game, you = table.game, table.seated(token)
            if move.action == "resign":
                events = game.resign(you)
            else:
                events = game.act(move.action, by=you, at=move.at)
            game.play()
            if table.save():
                return {
                    "revision": game.revision,
                    "events": [e.to_dict() for e in events],
                }

    @app.get("/api/games/{game_id}/hint")
    def hint(game_id: str) -> dict[str, Any]:
        state, adviser = Table(database, game_id).game.state, Expert(instant=True)
        return {"best": adviser(state), "chances": adviser.action_values(state)}

    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return app


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Serve Pig.")
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--database", type=Path, default=Path("pig.sqlite3"))
    options = parser.parse_args()
    uvicorn.run(
        make_app(options.database),
        host=options.host,
        port=options.port,
        access_log=False,
    )
