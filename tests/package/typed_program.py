"""A user's program for strict mypy to accept. Each `type: ignore` must be needed."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random, SystemRandom
from typing import Literal

from typing_extensions import assert_never, assert_type

import pigcore
from pigcore import (
    PIG,
    Action,
    AsyncPlayer,
    Bot,
    Event,
    Game,
    HoldAt,
    KeepPace,
    PigGame,
    Player,
    Policy,
    RandomPolicy,
    Rng,
    State,
    TurnEnded,
)
from pigcore.analysis import Expert, Optimal, evaluate, solve
from pigcore.arena import tournament
from pigcore.testing import ScriptedRng


def careful(position: State) -> Literal["roll", "hold"]:
    return "hold" if position.needed == 0 else "roll"


class Person:
    name = "Ann"

    def decide(self, position: State) -> Action:
        return HoldAt()(position)


@dataclass(frozen=True)
class Remote:
    name: str

    async def decide(self, state: State) -> Action:
        return Action.ROLL


class Sixes:
    def random(self) -> float:
        return 0.9


@dataclass
class Proxy:
    names: tuple[str, ...]
    state: State
    revision: int

    def roll(
        self, *, by: str | None = None, at: int | None = None
    ) -> tuple[Event, ...]:
        return ()

    def hold(
        self, *, by: str | None = None, at: int | None = None
    ) -> tuple[Event, ...]:
        return ()

    def resign(self, name: str) -> tuple[Event, ...]:
        return ()

    def subscribe(self, listener: Callable[[Event], object]) -> Callable[[], None]:
        return lambda: None


def show(event: Event) -> None:
    match event:
        case pigcore.Rolled(throw=throw):
            assert_type(throw.points, int)
        case (
            pigcore.RolledOff()
            | pigcore.GameStarted()
            | pigcore.TurnStarted()
            | TurnEnded()
        ):
            assert_type(event.player, str)
        case pigcore.Resigned() | pigcore.FinalRoundStarted() | pigcore.Undone():
            pass
        case pigcore.GameEnded():
            print(event)
        case _:
            assert_never(event)


def mistakes(game: PigGame) -> None:
    Bot("Bo", lambda state: True)  # type: ignore[arg-type]
    PigGame([careful, "Bo"])  # type: ignore[list-item]
    game.act("pass")  # type: ignore[arg-type]
    game.on(TurnEnded, lambda event: event.throw)  # type: ignore[attr-defined]
    game.state.turn_total = 5  # type: ignore[misc]


rules = PIG.replace(target=20)
policies: list[Policy] = [
    careful,
    HoldAt(),
    KeepPace(),
    RandomPolicy(),
    Optimal(),
    Expert(),
]
rngs: list[Rng] = [Random(1), SystemRandom(), ScriptedRng(1), Sixes()]
players: list[Player] = [Person(), Bot("Bo", careful)]
remote: AsyncPlayer = Remote("Cy")
game = PigGame(players, rules, rng=rngs[0])
games: list[Game] = [game, Proxy(game.names, game.state, 0)]
game.subscribe(show)
game.on(TurnEnded, lambda event: assert_type(event.banked, int))
game.play()
assert_type(PigGame.resume(game.record), PigGame)
print(f"{evaluate(solve(rules), careful, rules)[0]:.0%}")
print(
    tournament({"mine": careful, "pace": KeepPace()}, rules, games=100, seed=1)[
        "mine"
    ].games
)
