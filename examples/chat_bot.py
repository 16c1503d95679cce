"""A chat bot: a table in each channel, turn timeouts, and people who leave.

Run: python examples/chat_bot.py [SECONDS_PER_TURN [SEED]]

Type lines such as "#den Ann join". The words are join, bot, start, roll, hold and leave. To move
it to a real chat service, replace `console` and call `Lobby.hear` with each message.
"""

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
        self.name, self.timeouts = name, 0
        self.answer: asyncio.Future[Action] | None = None

    async def decide(self, state: State, /) -> Action:
        self.answer = asyncio.get_running_loop().create_future()
        return await self.answer


class Table:
    def __init__(
        self, say: Callable[[object], None], seconds: float, seed: int | None
    ) -> None:
        self.say, self.seconds, self.seed = say, seconds, seed
        self.players: dict[str, Person | Bot] = {}
        self.game: PigGame | None = None
        self.playing: asyncio.Task[object] | None = None
        self.clock: asyncio.TimerHandle | None = None

    def hear_before_the_game(self, name: str, word: str) -> None:
        if word in ("join", "bot"):
            player = (
                Person(name)
                if word == "join"
                else Bot(f"Bot {len(self.players)}", KeepPace())
            )
            if len(self.players) < 6:
                self.players.setdefault(player.name, player)
        elif word == "leave":
            self.players.pop(name, None)
        elif word == "start":
            self.game = game = PigGame(list(self.players.values()), seed=self.seed)
            game.subscribe(self.say)
            game.subscribe(partial(self.watch_the_clock, game))
            self.ask_afresh(game)
            return
        self.say(
            f"At the table: {', '.join(self.players) or 'nobody'}. Say join, bot or start."
        )

    def hear_in_the_game(self, game: PigGame, name: str, word: str) -> None:
        person = self.players.get(name)
        if word == "leave":
            game.resign(name)
            self.ask_afresh(game)
        elif word not in ("roll", "hold"):
            self.say("A game is on. Say roll, hold or leave.")
        elif (
            not isinstance(person, Person) or not person.answer or person.answer.done()
        ):
            self.say(f"{name}, it is {game.current_player}'s turn.")
        elif word not in game.state.legal_actions:
            self.say(f"{name}, you must roll.")
        else:
            person.timeouts = 0
            person.answer.set_result(Action(word))

    def watch_the_clock(self, game: PigGame, event: Event) -> None:
        if isinstance(event, TurnEnded) and self.clock:
            self.clock.cancel()
        if isinstance(event, TurnStarted) and isinstance(
            mover := game.players[event.seat], Person
        ):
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
        """The game never interrupts a pending `decide`, so cancel the wait and begin a new one."""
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
            table = self.tables[channel] = self.new_table(channel)
        try:
            if table.game:
                table.hear_in_the_game(table.game, name, word.lower())
            else:
                table.hear_before_the_game(name, word.lower())
        except PigError as error:
            table.say(describe(error))


async def console(seconds: float, seed: int | None) -> None:
    lobby = Lobby(lambda channel, text: print(channel, text, flush=True), seconds, seed)
    loop, lines = asyncio.get_running_loop(), asyncio.Queue[str]()

    def read() -> None:
        while line := sys.stdin.readline():
            loop.call_soon_threadsafe(lines.put_nowait, line)
        loop.call_soon_threadsafe(lines.put_nowait, "")

    threading.Thread(target=read, daemon=True).start()
    print('Type lines such as "#den Ann join".', flush=True)
    while line := await lines.get():
        if len(words := line.split()) == 3 and "".join(words).isprintable():
            lobby.hear(*words)
        else:
            print("A line is a channel, a name and a word.", flush=True)
        await asyncio.sleep(0.01)  # Let the tables catch up, when lines are pasted.
    while any(table.game and not table.game.is_over for table in lobby.tables.values()):
        await asyncio.sleep(
            0.05
        )  # The input has ended, and timeouts will end the games.


if __name__ == "__main__":
    seconds = float(sys.argv[1]) if sys.argv[1:] else 60.0
    with suppress(KeyboardInterrupt):
        asyncio.run(console(seconds, int(sys.argv[2]) if sys.argv[2:] else None))
