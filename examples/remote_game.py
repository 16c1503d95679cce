"""One frontend, on a PigGame or on a game at the web example's server.

Run: python examples/remote_game.py [http://127.0.0.1:8000]
"""

import json
import sys
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from keyboard_player import Person

from pigcore import (
    Action,
    Event,
    Game,
    IllegalMoveError,
    PigGame,
    Player,
    Rules,
    State,
    error_from_dict,
    event_from_dict,
)


def call(url: str, body: object = None, token: str = "") -> Any:
    """Return the server's answer, or raise the pigcore error that the server caught."""
    data = None if body is None else json.dumps(body).encode()
    request = Request(url, data, {"Content-Type": "application/json", "X-Seat": token})
    try:
        with urlopen(request, timeout=30) as response:
            return json.load(response)
    except HTTPError as refusal:
        with refusal:
            answer = json.load(refusal) if refusal.code < 500 else {}
        if "error" in answer:
            raise error_from_dict(answer["error"]) from None
        raise


class RemoteGame:
    """A Game that lives on the server. It moves for the seats that it has taken."""

    names: tuple[str, ...]
    state: State
    revision: int

    def __init__(self, url: str, seats: list[str]) -> None:
        self.url = url
        self.revision = -1  # It has seen nothing yet.
        self.is_telling = False
        self.tokens = {
            name: call(f"{url}/seats", {"name": name})["token"] for name in seats
        }
        self.listeners: dict[object, Callable[[Event], object]] = {}
        self.untold = deque[Event]()
        self.refresh()

    def roll(
        self, *, by: str | None = None, at: int | None = None
    ) -> tuple[Event, ...]:
        return self.move("roll", by, at)

    def hold(
        self, *, by: str | None = None, at: int | None = None
    ) -> tuple[Event, ...]:
        return self.move("hold", by, at)

    def resign(self, name: str) -> tuple[Event, ...]:
        return self.move("resign", name, None)

    def subscribe(self, listener: Callable[[Event], object]) -> Callable[[], None]:
        key = object()
        self.listeners[key] = listener

        def unsubscribe() -> None:
            self.listeners.pop(key, None)

        return unsubscribe

    def move(self, action: str, by: str | None, at: int | None) -> tuple[Event, ...]:
        name = self.names[self.state.current] if by is None else by
        if name not in self.tokens:
            raise IllegalMoveError(f"cannot {action} for {name}: it is not our seat")
        move = {"action": action, "at": self.revision if at is None else at}
        try:
            answer = call(f"{self.url}/moves", move, self.tokens[name])
        finally:
            self.refresh()  # A refusal too may mean that the game has moved on.
        rules = self.state.rules
        return tuple(event_from_dict(data, rules) for data in answer["events"])

    def refresh(self) -> None:
        """Catch up with the server. Call it now and then while others are up."""
        table = call(f"{self.url}?since={self.revision}")
        self.names = tuple(table["names"])
        rules = Rules.from_dict(table["rules"])
        for data in table["events"]:
            del data["text"]  # The server adds this for its page.
            event = event_from_dict(data, rules)
            self.untold.append(event)
            self.state, self.revision = event.state, event.revision
        # If a listener moves, those events wait for the earlier ones.
        if not self.is_telling:
            self.tell()

    def tell(self) -> None:
        self.is_telling = True
        try:
            while self.untold:
                event = self.untold.popleft()
                for listener in list(self.listeners.values()):
                    listener(event)
        finally:
            self.is_telling = False


def play(game: Game, players: list[Player]) -> None:
    """A frontend that needs only the protocols, and so runs on either game."""
    by_name = {player.name: player for player in players}
    game.subscribe(print)
    while not game.state.is_over:
        player = by_name[game.names[game.state.current]]
        seen = game.revision
        move = game.hold if player.decide(game.state) == Action.HOLD else game.roll
        move(by=player.name, at=seen)


if __name__ == "__main__":
    names = ["Ada", "Bo"]
    game: Game
    if sys.argv[1:]:
        games = f"{sys.argv[1].rstrip('/')}/api/games"
        created = call(games, {"seats": [{"name": name} for name in names]})
        game = RemoteGame(f"{games}/{created['id']}", names)
    else:
        game = PigGame(names)
    with suppress(EOFError, KeyboardInterrupt):
        play(game, [Person(name) for name in names])
