"""A web game: people and bots at one table, on FastAPI and SQLite.

Run: pip install fastapi uvicorn && python examples/web/app.py

The server keeps no game in memory, so games survive a restart. Each request resumes
one from its record, and stores it again unless another request got there first. A
seat's secret token says who is moving, and the revision says what they saw.
"""

import argparse
import json
import re
import secrets
import sqlite3
import time
import unicodedata
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal

import uvicorn
from fastapi import (
    APIRouter,
    Depends,
    FastAPI,
    HTTPException,
    Query,
    Request,
    Response,
)
from fastapi.exceptions import RequestValidationError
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
    TurnLimitError,
)
from pigcore.analysis import LEVELS, Expert, Review, review
from pigcore.languages import LANGUAGES, Language, describe, find_language, title

BOTS = {**LEVELS, "cautious": HoldAt(15), "steady": KeepPace(), "expert": Expert()}
STAND_IN = "stand-in"  # The bot that plays for a person until they come.
POLICIES = {**BOTS, STAND_IN: LEVELS["medium"]}
AWAY_AFTER = 60  # Seconds in which a player's page has not asked for the game.
MOST_BOT_TURNS = 500
MOST_REVIEWED_MOVES = 2000
REVIEWER = ThreadPoolExecutor(max_workers=1)
# Letters and marks that show nothing, although Unicode does not class them as format.
BLANKS = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0"
    "\U000e0100-\U000e01ef]"
)
SCHEMA = """
CREATE TABLE IF NOT EXISTS games
    (id TEXT PRIMARY KEY, record TEXT, seed TEXT, bots TEXT);
CREATE TABLE IF NOT EXISTS seats
    (game TEXT, name TEXT, token TEXT, PRIMARY KEY (game, name));
CREATE TABLE IF NOT EXISTS visits
    (game TEXT, name TEXT, time REAL, PRIMARY KEY (game, name));
"""


# What a request may hold


class Seat(BaseModel):
    name: str


class NewSeat(BaseModel):
    name: Annotated[str, Field(max_length=20)]  # Six such names fit on a small phone.
    bot: Literal[tuple(BOTS)] | None = None


class Settings(BaseModel):
    variant: Literal[tuple(VARIANTS)] = "pig"
    target: Annotated[int, Field(ge=1, le=500)] = 100
    rounds: Annotated[int | None, Field(ge=1, le=50)] = None
    ending: Ending | None = None  # By default, the variant's own.
    house_rules: list[Literal[tuple(HOUSE_RULES)]] = []

    def rules(self) -> Rules:
        usual = VARIANTS[self.variant]
        chosen = [HOUSE_RULES[name] for name in HOUSE_RULES if name in self.house_rules]
        return usual.replace(
            target=self.target,
            rounds=self.rounds,
            ending=self.ending or usual.ending,
            house_rules=chosen,
        )

    def misfit(self, house_rule: str, language: Language) -> str:
        """Say why a house rule cannot go with the other settings, if it cannot."""
        try:
            self.model_copy(update={"house_rules": [house_rule]}).rules()
        except PigError as error:
            return describe(error, language)
        return ""


class NewGame(Settings):
    seats: list[NewSeat]


class Move(BaseModel):
    action: Literal["roll", "hold", "resign"]
    at: int


def as_seen(name: str) -> str:
    """Return a name without what is invisible, and with one spelling of each accent."""
    visible = [char for char in name if unicodedata.category(char) != "Cf"]
    text = BLANKS.sub("", "".join(visible))
    return " ".join(unicodedata.normalize("NFKC", text).split())


def language_of(request: Request) -> Language:
    """Return the language with the most weight in a header like "en;q=0.5, pl"."""
    best, best_weight = LANGUAGES["en"], 0.0
    for wish in request.headers.get("Accept-Language", "").split(","):
        language = find_language(wish)
        stated = re.search(r";\s*q=(\d(\.\d*)?)", wish, re.IGNORECASE)
        weight = float(stated[1]) if stated else 1.0
        if language and weight > best_weight:
            best, best_weight = language, weight
    return best


# Stored games


@contextmanager
def transaction(database: Path, *, write: bool = False) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(database, timeout=60)) as db, db:
        db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        yield db


def let_bots_play(game: PigGame) -> None:
    """Play until a person is up. Bots alone may never finish, so they stop in time."""
    with suppress(TurnLimitError):
        game.play(max_turns=MOST_BOT_TURNS)


class Table:
    """A stored game, as one visitor finds it. No lock is held until it is saved."""

    def __init__(self, request: Request) -> None:
        self.database: Path = request.app.state.database
        self.id: str = request.path_params["game_id"]
        self.token = request.headers.get("X-Seat", "")
        self.load()
        if self.you:
            self.note_visit(self.you)

    def load(self) -> None:
        with transaction(self.database) as db:
            self.loaded = self.read(db)
            rows = db.execute("SELECT name, time FROM visits WHERE game = ?", [self.id])
            self.visits: dict[str, float] = dict(rows)
        record, seed, bots, seats = self.loaded
        self.bots: dict[str, str] = json.loads(bots)
        self.tokens: dict[str, str] = dict(seats)
        players = [Bot(name, POLICIES[bot]) for name, bot in self.bots.items()]
        self.game = PigGame.resume(Record.from_json(record), players, seed=int(seed))

    def read(self, db: sqlite3.Connection) -> tuple[Any, ...]:
        query = "SELECT record, seed, bots FROM games WHERE id = ?"
        row = db.execute(query, [self.id]).fetchone()
        if row is None:
            raise HTTPException(404, "There is no such game.")
        seats = db.execute("SELECT name, token FROM seats WHERE game = ?", [self.id])
        return *row, sorted(seats)

    def save(self) -> bool:
        """Store the table. If another request has changed it, load that instead."""
        let_bots_play(self.game)
        row = [self.game.record.to_json(), json.dumps(self.bots), self.id]
        seats = [(self.id, name, token) for name, token in self.tokens.items()]
        with transaction(self.database, write=True) as db:
            if self.read(db) == self.loaded:
                db.execute("UPDATE games SET record = ?, bots = ? WHERE id = ?", row)
                db.execute("DELETE FROM seats WHERE game = ?", [self.id])
                db.executemany("INSERT INTO seats VALUES (?, ?, ?)", seats)
                return True
        self.load()
        return False

    def note_visit(self, name: str) -> None:
        now = time.time()
        if now > self.visits.get(name, 0) + 5:  # Not every poll needs to write.
            self.visits[name] = now
            with transaction(self.database, write=True) as db:
                db.execute("REPLACE INTO visits VALUES (?, ?, ?)", [self.id, name, now])

    @property
    def you(self) -> str | None:
        """The name of the visitor's seat, if they have one."""
        names = {token: name for name, token in self.tokens.items()}
        return names.get(self.token)

    def require_seat(self) -> str:
        if self.you is None:
            raise HTTPException(403, "You have no seat at this table.")
        return self.you

    def people(self) -> list[str]:
        """Return the people who are still playing, whether they are here or not."""
        state = self.game.state
        if state.is_over:
            return []
        return [
            name
            for seat, name in enumerate(self.game.names)
            if seat not in state.resigned and self.bots.get(name) not in BOTS
        ]

    def free_seats(self) -> list[str]:
        return [name for name in self.people() if name not in self.tokens]

    def away_seats(self) -> list[str]:
        """Return those whose page is closed. Thinking for long is not being away."""
        long_ago = time.time() - AWAY_AFTER
        taken = [name for name in self.people() if name in self.tokens]
        return [name for name in taken if self.visits.get(name, 0) < long_ago]

    def stuck_seat(self) -> str | None:
        """Return the mover, if the game waits for somebody who is not here."""
        mover = self.game.current_player
        is_absent = mover in self.free_seats() + self.away_seats()
        return mover if is_absent and mover not in self.bots else None


@lru_cache(maxsize=100)
def start_review(stored_record: str) -> Future[Review]:
    """Review a game once, however many ask. It is solved only if that is quick."""
    record = Record.from_json(stored_record)
    rules = record.rules
    is_quick = rules.target <= 100 and not rules.rounds and not rules.house_rules
    return REVIEWER.submit(review, record, instant=not is_quick)


# Routes. Each is a plain `def`, which FastAPI runs in a thread, so a bot that thinks
# holds up no other game. One that changes a table tries until its change is saved.

api = APIRouter(prefix="/api")
Spoken = Annotated[Language, Depends(language_of)]
Chosen = Annotated[Settings, Query()]
Visited = Annotated[Table, Depends()]


@api.get("/choices")
def offer(settings: Chosen, language: Spoken) -> dict[str, Any]:
    def titles(things: Any) -> dict[str, str]:
        return {name: title(thing, language) for name, thing in things.items()}

    return {
        "levels": titles(LEVELS),
        "variants": titles(VARIANTS),
        "usual": {name: rules.to_dict() for name, rules in VARIANTS.items()},
        "endings": {ending: title(ending, language) for ending in Ending},
        "house_rules": titles(HOUSE_RULES),
        "misfits": {name: settings.misfit(name, language) for name in HOUSE_RULES},
    }


@api.get("/rules")
def explain(settings: Chosen, language: Spoken) -> dict[str, str]:
    return {"how_to_play": describe(settings.rules(), language)}


@api.post("/games")
def create(request: Request, new: NewGame) -> dict[str, str]:
    rules = new.rules()
    # This refuses names that look the same, or blank.
    PigGame([as_seen(seat.name) for seat in new.seats], rules)
    bots = {seat.name: seat.bot for seat in new.seats if seat.bot}
    players = [
        Bot(seat.name, BOTS[seat.bot]) if seat.bot else seat.name for seat in new.seats
    ]
    # A small seed could be worked out from a dozen throws. This one stays here.
    seed = secrets.randbits(128)
    game = PigGame(players, rules, seed=seed)
    let_bots_play(game)
    game_id = secrets.token_urlsafe(12)
    row = [game_id, game.record.to_json(), str(seed), json.dumps(bots)]
    with transaction(request.app.state.database, write=True) as db:
        db.execute("INSERT INTO games VALUES (?, ?, ?, ?)", row)
    return {"id": game_id}


@api.get("/games/{game_id}")
def look(table: Visited, language: Spoken, since: int = -1) -> dict[str, Any]:
    game = table.game
    variant = next(name for name in VARIANTS if VARIANTS[name].dice == game.rules.dice)
    events = [
        {**event.to_dict(), "text": describe(event, language)}
        for event in game.events_since(since)
    ]
    return {
        "names": game.names,
        "variant": variant,
        "title": title(VARIANTS[variant], language),
        "target": game.rules.target,
        "rules": game.rules.to_dict(),
        "how_to_play": describe(game.rules, language),
        "words": dict(language.words),
        "you": table.you,
        "bots": list(table.bots),
        "stand_ins": [name for name, bot in table.bots.items() if bot == STAND_IN],
        "free_seats": table.free_seats(),
        "away_seats": table.away_seats(),
        "stuck_seat": table.stuck_seat(),
        "have_bots_stopped": game.current_player in table.bots,
        "events": events,
    }


@api.post("/games/{game_id}/seats")
def sit_down(table: Visited, seat: Seat) -> dict[str, str]:
    # A client that brings its own token can safely ask again.
    table.token = table.token or secrets.token_urlsafe(24)
    while True:
        if table.you is None:
            if seat.name not in table.free_seats() + table.away_seats():
                raise HTTPException(409, "That seat is not free.")
        elif table.you != seat.name:
            raise HTTPException(409, "You have a seat already.")
        table.tokens[seat.name] = table.token
        table.note_visit(seat.name)
        table.bots.pop(seat.name, None)
        table.game.replace_player(seat.name)
        if table.save():
            return {"token": table.token}


@api.delete("/games/{game_id}/seats")
def give_up_seat(table: Visited) -> dict[str, Any]:
    while table.you:
        del table.tokens[table.you]
        table.save()
    return {}


@api.post("/games/{game_id}/stand-ins")
def seat_a_stand_in(table: Visited, seat: Seat) -> dict[str, int]:
    table.require_seat()
    while table.bots.get(seat.name) != STAND_IN:
        if seat.name != table.stuck_seat():
            raise HTTPException(409, "That seat is not stuck.")
        table.bots[seat.name] = STAND_IN  # The seat's owner keeps their token.
        table.game.replace_player(Bot(seat.name, POLICIES[STAND_IN]))
        table.save()
    return {"revision": table.game.revision}


@api.post("/games/{game_id}/moves")
def make_move(table: Visited, move: Move) -> dict[str, Any]:
    # Of two clicks at once, one is not saved, and is refused on its second pass.
    while True:
        you = table.require_seat()
        if move.action == "resign":
            events = table.game.resign(you)
        else:
            events = table.game.act(move.action, by=you, at=move.at)
        if table.save():
            return {
                "revision": table.game.revision,
                "events": [event.to_dict() for event in events],
            }


@api.get("/games/{game_id}/hint")
def hint(table: Visited, language: Spoken) -> dict[str, Any]:
    advice = Expert(instant=True).advise(table.game.state)
    text = describe(advice, language)
    return {"best": advice.action, "chances": dict(advice.values), "text": text}


@api.get("/games/{game_id}/review")
def look_back(table: Visited, language: Spoken) -> dict[str, Any]:
    if not table.game.is_over:
        raise HTTPException(409, "This game is not over.")
    if table.game.revision > MOST_REVIEWED_MOVES:
        raise HTTPException(409, "This game is too long for a review.")
    started = start_review(table.game.record.to_json())
    if not started.done():
        return {"is_ready": False}
    report = started.result()
    opening, result = list(report.opening.values()), list(report.result.values())
    return {
        "is_ready": True,
        "text": describe(report, language),
        "chances": [opening, *(move.chances for move in report.moves), result],
        "mistakes": [
            {"move": number, "seat": move.seat, "text": describe(move, language)}
            for number, move in enumerate(report.moves)
            if move.verdict != "best"
        ],
    }


# The app


def refuse_by_the_rules(request: Request, error: PigError) -> JSONResponse:
    answer = {"detail": describe(error, language_of(request)), "error": error.to_dict()}
    return JSONResponse(answer, 409 if isinstance(error, IllegalMoveError) else 422)


def refuse_bad_request(_: Request, error: RequestValidationError) -> JSONResponse:
    """FastAPI's own answer quotes the input, and fails on one such as NaN."""
    fault = error.errors()[0]
    place = ".".join(map(str, fault["loc"]))
    return JSONResponse({"detail": f"{place}: {fault['msg']}."}, 422)


async def never_cache(
    request: Request, answer: Callable[[Request], Awaitable[Response]]
) -> Response:
    """Without this, a restored tab would get old answers."""
    response = await answer(request)
    response.headers["Cache-Control"] = "no-store"
    return response


def make_app(database: Path) -> FastAPI:
    with closing(sqlite3.connect(database)) as db, db:
        db.executescript(SCHEMA)
        # Nobody could visit while the server was down, so nobody counts as away.
        db.execute("REPLACE INTO visits SELECT game, name, ? FROM seats", [time.time()])
    app = FastAPI(title="Pig", docs_url=None, redoc_url=None)
    app.state.database = database
    app.middleware("http")(never_cache)
    app.exception_handler(PigError)(refuse_by_the_rules)
    app.exception_handler(RequestValidationError)(refuse_bad_request)
    app.include_router(api)
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return app


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Serve Pig.")
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--database", type=Path, default=Path("pig.sqlite3"))
    options = parser.parse_args()
    app = make_app(options.database)
    uvicorn.run(app, host=options.host, port=options.port, access_log=False)
