"""A chat bot: a table in each channel, turn timeouts, and people who leave.

Run: python examples/chat_bot.py [SECONDS_PER_TURN [SEED]]

Type lines such as "#den Ann join". The words are join, bot, start, roll, hold and
leave. To move it to a real chat service, replace `console` and call `Lobby.hear` with
each message.
"""

import argparse
import asyncio
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from pigcore import (
    Action,
    Bot,
    Event,
    KeepPace,
    PigError,
    PigGame,
    State,
    TurnEnded,
    TurnStarted,
)
from pigcore.languages import describe

TIMEOUTS_ALLOWED = 2


class Person:
    """An AsyncPlayer, whose answers come from the chat."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.timeouts = 0
        self.answer: asyncio.Future[Action] | None = None

    async def decide(self, state: State, /) -> Action:
        self.answer = asyncio.get_running_loop().create_future()
        return await self.answer

    @property
    def is_asked(self) -> bool:
        return self.answer is not None and not self.answer.done()


class Table:
    def __init__(
        self, say: Callable[[object], None], seconds: float, seed: int | None
    ) -> None:
        self.say = say
        self.seconds = seconds
        self.seed = seed
        self.players: dict[str, Person | Bot] = {}
        self.game: PigGame | None = None
        self.playing: asyncio.Task[object] | None = None
        self.clock: asyncio.TimerHandle | None = None

    def hear_before_the_game(self, name: str, word: str) -> None:
        if word == "start":
            self.start()
            return
        has_room = len(self.players) < 6
        if word == "join" and has_room:
            self.players.setdefault(name, Person(name))
        elif word == "bot" and has_room:
            bot = Bot(f"Bot {len(self.players)}", KeepPace())
            self.players.setdefault(bot.name, bot)
        elif word == "leave":
            self.players.pop(name, None)
        seated = ", ".join(self.players) or "nobody"
        self.say(f"At the table: {seated}. Say join, bot or start.")

    def start(self) -> None:
        game = PigGame(list(self.players.values()), seed=self.seed)
        game.subscribe(self.say)
        game.subscribe(partial(self.watch_the_clock, game))
        self.game = game
        self.ask_afresh(game)

    def hear_in_the_game(self, game: PigGame, name: str, word: str) -> None:
        person = self.players.get(name)
        if word == "leave":
            game.resign(name)
            self.ask_afresh(game)
        elif word not in ("roll", "hold"):
            self.say("A game is on. Say roll, hold or leave.")
        elif not (isinstance(person, Person) and person.is_asked):
            self.say(f"{name}, it is {game.current_player}'s turn.")
        elif word not in game.state.legal_actions:
            self.say(f"{name}, you must roll.")
        else:
            person.timeouts = 0
            person.answer.set_result(Action(word))

    def watch_the_clock(self, game: PigGame, event: Event) -> None:
        if isinstance(event, TurnEnded) and self.clock:
            self.clock.cancel()
        if isinstance(event, TurnStarted):
            mover = game.players[event.seat]
            if isinstance(mover, Person):
                loop = asyncio.get_running_loop()
                self.clock = loop.call_later(self.seconds, self.time_out, game, mover)

    def time_out(self, game: PigGame, person: Person) -> None:
        person.timeouts += 1
        if person.timeouts > TIMEOUTS_ALLOWED:
            game.resign(person.name)
        else:
            game.skip_turn(by=person.name)
        self.ask_afresh(game)

    def ask_afresh(self, game: PigGame) -> None:
        """The game never interrupts a pending `decide`, so begin the wait again."""
        if self.playing:
            self.playing.cancel()
        self.playing = asyncio.create_task(game.play_async())


class Lobby:
    def __init__(
        self, send: Callable[[str, object], None], seconds: float, seed: int | None
    ) -> None:
        self.new_table = lambda channel: Table(partial(send, channel), seconds, seed)
        self.tables: dict[str, Table] = {}

    def hear(self, channel: str, name: str, word: str) -> None:
        table = self.tables.get(channel)
        if table is None or (table.game and table.game.is_over):
            table = self.new_table(channel)
            self.tables[channel] = table
        try:
            if table.game:
                table.hear_in_the_game(table.game, name, word.lower())
            else:
                table.hear_before_the_game(name, word.lower())
        except PigError as error:
            table.say(describe(error))

    def is_playing(self) -> bool:
        games = [table.game for table in self.tables.values() if table.game]
        return not all(game.is_over for game in games)


async def console(seconds: float, seed: int | None) -> None:
    lobby = Lobby(lambda channel, text: print(channel, text, flush=True), seconds, seed)
    loop = asyncio.get_running_loop()
    lines = asyncio.Queue[str]()

    def read() -> None:
        for line in sys.stdin:
            loop.call_soon_threadsafe(lines.put_nowait, line)
        loop.call_soon_threadsafe(lines.put_nowait, "")

    threading.Thread(target=read, daemon=True).start()
    print('Type lines such as "#den Ann join".', flush=True)
    while True:
        line = await lines.get()
        if not line:
            break
        words = line.split()
        if len(words) == 3 and "".join(words).isprintable():
            lobby.hear(*words)
        else:
            print("A line is a channel, a name and a word.", flush=True)
        await asyncio.sleep(0.01)  # Let the tables catch up, when lines are pasted.
    while lobby.is_playing():  # The input has ended, and timeouts will end the games.
        await asyncio.sleep(0.05)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Play Pig in a chat.")
    parser.add_argument("seconds_per_turn", nargs="?", type=float, default=60.0)
    parser.add_argument("seed", nargs="?", type=int)
    options = parser.parse_args()
    with suppress(KeyboardInterrupt):
        asyncio.run(console(options.seconds_per_turn, options.seed))
