"""Who plays whom, cut into jobs whose results do not depend on which worker does them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import combinations
from math import comb, gcd
from random import Random
from typing import Generic, TypeVar

import attrs

from .._game.policies import HoldAt
from .._rules.errors import PolicyError, TurnLimitError
from .._rules.rules import Rules
from ..analysis import evaluate
from ._entrants import Fault, Monitor, PackedPolicy, blamed
from ._loop import DiceByTurn, Winners
from ._results import Table, Tally
from ._runner import GameRunner

_R = TypeVar("_R")

_PIECES, _LEAST_GAMES, _MOST_GAMES = 32, 20, 2000
_TRIAL_GAMES = 100
_TIME_LIMITS_FOR_ALL_GAMES = 100


@attrs.frozen
class Sitting:
    """Whole seat rotations at one table. Its games take the seeds from `seed` on."""

    table: Table
    rotations: int
    seed: int


def _shuffled(table: Table, rng: Random) -> Table:
    """Shuffle with `random()` alone, which is all that Python keeps stable between versions."""
    return tuple(sorted(table, key=lambda _: rng.random()))


def _first_seed(rng: Random) -> int:
    return int(rng.random() * 2**53)


class Schedule:
    """The sittings of a tournament, at which all entrants play equally often from each seat."""

    def __init__(self, entrants: int, size: int, games: int, seed: int) -> None:
        self._entrants, self._size, self._seed = entrants, size, seed
        games_to_meet_all = comb(entrants - 1, size - 1) * size
        self._is_complete = games_to_meet_all <= games or entrants == size
        per_cycle = (
            games_to_meet_all
            if self._is_complete
            else size * size // gcd(entrants, size)
        )
        self._cycles = -(-games // per_cycle)
        self.total = self._cycles * per_cycle * entrants // size

    def pieces(self) -> Iterator[list[Sitting]]:
        games = min(max(self.total // _PIECES, _LEAST_GAMES), _MOST_GAMES)
        room = full = max(1, games // self._size)
        rng = Random(f"tournament:{self._seed:x}")
        seed = _first_seed(rng)
        piece: list[Sitting] = []
        for table, rotations in self._tables(rng):
            while rotations:
                piece.append(Sitting(table, count := min(rotations, room), seed))
                seed, rotations, room = (
                    seed + count * self._size,
                    rotations - count,
                    room - count,
                )
                if not room:
                    yield piece
                    piece, room = [], full
        if piece:
            yield piece

    def _tables(self, rng: Random) -> Iterator[tuple[Table, int]]:
        entrants, size = self._entrants, self._size
        if self._is_complete:
            yield from (
                (table, self._cycles) for table in combinations(range(entrants), size)
            )
            return
        # Fill tables from a shuffled circle until it comes out even: all then sit equally often.
        laps = size // gcd(entrants, size)
        for _ in range(self._cycles):
            circle = _shuffled(tuple(range(entrants)), rng) * laps
            yield from (
                (circle[at : at + size], 1) for at in range(0, len(circle), size)
            )


@attrs.frozen
class Job(ABC, Generic[_R]):
    """Work that gives the same result, by the same calls of entrants, each time that it is run."""

    entrants: dict[int, PackedPolicy]

    @abstractmethod
    def run(self, monitor: Monitor) -> _R:
        """Return the result, or raise `Fault`."""


@attrs.frozen
class Games(Job[Tally]):
    """Games to be played. Rivals that are no entrants have negative numbers."""

    rules: Rules
    sittings: list[Sitting]
    forfeits: bool = False
    allowance: float = math.inf
    """The seconds that an entrant's decisions may take in all, where they are timed."""

    def run(self, monitor: Monitor) -> Tally:
        runner = GameRunner(
            self.rules, self.entrants, monitor, self.forfeits, Random(0)
        )
        monitor.allow(self.allowance)
        for sitting in self.sittings:
            runner.tally.add_sitting(_sit(sitting, runner, monitor))
        return runner.tally


@attrs.frozen
class SameGames(Job[list[tuple[float | None, float | None]]]):
    """Games that entrant 0 plays against those from 2 on, and then entrant 1 in its place."""

    rules: Rules
    sitting: Sitting

    def run(self, monitor: Monitor) -> list[tuple[float | None, float | None]]:
        """Return the two shares of each game, with None for a stall."""
        return [*zip(self._shares(0, monitor), self._shares(1, monitor), strict=False)]

    def _shares(self, key: int, monitor: Monitor) -> Iterator[float | None]:
        table = {-n: self.entrants[n + 1 if n else key] for n in self.sitting.table}
        runner = GameRunner(self.rules, table, monitor, False, DiceByTurn(0))
        sitting = attrs.evolve(self.sitting, table=tuple(table))
        for lineup, games in _sit(sitting, runner, monitor).items():
            yield from (
                (lineup.index(0) in won) / len(won) if won else None for won in games
            )


def _sit(
    sitting: Sitting, runner: GameRunner, monitor: Monitor
) -> dict[Table, list[Winners]]:
    outcomes: dict[Table, list[Winners]] = {}

    @lru_cache(maxsize=720)
    def rotation(order: Table) -> list[tuple[Callable[[int], Winners], list[Winners]]]:
        lineups = [order[at:] + order[:at] for at in range(len(order))]
        return [
            (runner.table(lineup), outcomes.setdefault(lineup, []))
            for lineup in lineups
        ]

    seed, games = sitting.seed, rotation(sitting.table)
    monitor.seed(seed)
    seating = Random(f"seating:{seed}") if len(sitting.table) > 2 else None
    for _ in range(sitting.rotations):
        if monitor.is_halted:
            break
        if seating:  # Rotating alone would leave everyone with the same neighbours.
            games = rotation(_shuffled(sitting.table, seating))
        for play, results in games:
            results.append(play(seed))
            seed += 1
    return outcomes


def trial(
    entrant: PackedPolicy,
    rules: Rules,
    size: int,
    games: int,
    seed: int,
    time_limit: float | None,
) -> Games:
    """Return a few games against `HoldAt`, to find out if an entrant is fit to play many.

    A bot that sleeps at each decision keeps the time limit, and would still take days. So the
    trial must be played at a pace at which all the games would take a hundred time limits.
    """
    rotations = max(1, min(games // 100, _TRIAL_GAMES) // size)
    word = (
        "Rival" if entrant.name.startswith("rival ") else "rival"
    )  # Names must differ.
    rivals = {
        -n: PackedPolicy(f"{word} {n}", HoldAt(), is_built_in=True)
        for n in range(1, size)
    }
    sitting = Sitting((0, *rivals), rotations, _first_seed(Random(f"trial:{seed:x}")))
    time_limits = 1 + _TIME_LIMITS_FOR_ALL_GAMES * rotations * size / games
    allowance = time_limits * (time_limit or math.inf)
    return Games({0: entrant, **rivals}, rules, [sitting], allowance=allowance)


@attrs.frozen
class Pairing(Job[tuple[float, float]]):
    """Two entrants to be evaluated exactly, with the first moving first."""

    rules: Rules
    blames_a_stall: bool
    """Whether games that never end are a fault of both, rather than an error."""
    allowance: float

    def run(self, monitor: Monitor) -> tuple[float, float]:
        (a, first), (b, second) = (
            (key, blamed(key, each, monitor.load(key, each), monitor, self.rules))
            for key, each in self.entrants.items()
        )
        monitor.allow(self.allowance)
        try:
            return evaluate(first, second, self.rules)
        except (
            PolicyError
        ) as error:  # Analysis opens its refusal with the policy's name.
            names = {key: repr(packed.name) for key, packed in self.entrants.items()}
            unfit = tuple(key for key in names if str(error).startswith(names[key]))
            raise Fault(unfit or (a, b), str(error)) from None
        except TurnLimitError as error:
            if self.blames_a_stall:
                raise Fault((a, b), str(error)) from None
            raise
