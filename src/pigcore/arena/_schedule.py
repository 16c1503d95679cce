"""Who plays whom, in matches whose results do not depend on which worker plays them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from math import comb, gcd
from random import Random
from typing import NamedTuple, TypeVar

import attrs

from .._game.questions import Reply, Step
from .._rules.enums import HOLD, ROLL, Action
from .._rules.state import State
from ._loop import Winners
from ._players import BotError, position_at
from ._workers import piece_size

_T = TypeVar("_T")

Table = tuple[int, ...]
"""Entrants, by their number."""

MOST_AT_ONCE = 32
"""A match is played among about this many entrants at most, which bounds processes."""

_MOST_GAMES_IN_A_PIECE = 5000


@attrs.define(eq=False)
class Game:
    """One game, and what came of it."""

    lineup: Table
    seed: int
    first: int = 0
    winners: Winners = None
    faults: dict[int, BotError] | None = None
    """The seats that forfeited, if any did."""
    turns: list[tuple[State, Sequence[Step], Reply]] | None = None
    """If this is a list, it gets each question with its reply, and then the end."""

    def turn_starts(self) -> list[State]:
        """Return the start of each turn, and then the end of the game."""
        return [start for start, _, _ in self.turns or () if not start.turn_total]

    def choices(self, seat: int) -> Iterator[tuple[State, Action]]:
        """Yield each position in which a seat had a choice, and what it did there."""
        for start, steps, reply in self.turns or ():
            if start.current == seat:
                for step, chance in zip(steps, reply, strict=False):
                    yield position_at(start, step), HOLD if chance else ROLL


class Visit(NamedTuple):
    """Some games in a row at one table. The seats rotate from game to game."""

    table: Table
    games: range
    """The games' numbers at this table. A rotation begins at a multiple of its size."""
    first_seed: int
    """The seed of game number 0. The others follow it."""

    def to_play(self, keep_turns: bool = False) -> Iterator[Game]:
        size = len(self.table)
        lineups = _rotations(self.table)
        if size > 2:
            seating = Random(f"seating:{self.first_seed}:{self.games[0] // size}")
        for number in self.games:
            # Rotating alone would leave everyone with the same neighbours.
            if size > 2 and (number % size == 0 or number == self.games[0]):
                lineups = _rotations(tuple(shuffled(list(self.table), seating)))
            game = Game(lineups[number % size], self.first_seed + number)
            if keep_turns:
                game.turns = []
            yield game


def _rotations(order: Table) -> list[Table]:
    return [order[at:] + order[:at] for at in range(len(order))]


Match = list[Visit]
"""The games of fresh copies of some entrants. No copy has more than `match` in it."""


def entrants_of(match: Match) -> set[int]:
    return {number for visit in match for number in visit.table}


def games_in(match: Match) -> int:
    return sum(len(visit.games) for visit in match)


def in_pieces(matches: Iterable[Match], total: int) -> Iterator[list[Match]]:
    """Yield matches of so many games in all, in portions for an executor."""
    size = min(piece_size(total), _MOST_GAMES_IN_A_PIECE)
    piece: list[Match] = []
    games = 0
    for match in matches:
        piece.append(match)
        games += games_in(match)
        if games >= size:
            yield piece
            piece, games = [], 0
    if piece:
        yield piece


def shuffled(items: list[_T], rng: Random) -> list[_T]:
    """Shuffle by `random()` alone, which is all that stays the same in every Python."""
    return sorted(items, key=lambda _: rng.random())


class Schedule:
    """The matches of a tournament, in which all play equally often from each seat.

    A cycle is a seat rotation at each of some tables, where all entrants sit equally
    often. They are all possible tables, if the number of games allows.
    """

    def __init__(
        self, entrants: int, size: int, games: int, seed: int, match: int
    ) -> None:
        self._entrants, self._size, self._seed = entrants, size, seed
        self._match = match
        games_to_meet_all = comb(entrants - 1, size - 1) * size
        self._meets_all = games_to_meet_all <= games or entrants == size
        self._laps = size // gcd(entrants, size)
        self._games_per_cycle = (
            games_to_meet_all if self._meets_all else size * self._laps
        )
        self._cycles = -(-games // self._games_per_cycle)
        self.total = self._cycles * self._games_per_cycle * entrants // size

    def matches(self) -> Iterator[Match]:
        rng = Random(f"tournament:{self._seed:x}")
        seed = int(rng.random() * 2**53)
        games = self._cycles * self._size if self._meets_all else self._size
        games_per_visit = self._match // self._size * self._size or 1
        for tables in self._all_tables() if self._meets_all else self._some_tables(rng):
            seeds = range(seed, seed + games * len(tables), games)
            seed += games * len(tables)
            for first in range(0, games, games_per_visit):
                numbers = range(first, min(games, first + games_per_visit))
                visits = list(map(Visit, tables, [numbers] * len(tables), seeds))
                yield from self._as_matches(shuffled(visits, rng))

    def _as_matches(self, visits: list[Visit]) -> Iterator[Match]:
        """Join visits into matches, each until somebody would play too many games."""
        match: Match = []
        played: Counter[int] = Counter()
        for visit in visits:
            games = len(visit.games)
            if any(played[entrant] + games > self._match for entrant in visit.table):
                yield match
                match, played = [], Counter()
            match.append(visit)
            played.update(dict.fromkeys(visit.table, games))
        yield match

    def _all_tables(self) -> Iterator[list[Table]]:
        """Yield every table, in groups that have few entrants each."""
        block = max(1, MOST_AT_ONCE // self._size)
        groups = defaultdict(list)
        for table in combinations(range(self._entrants), self._size):
            groups[tuple(entrant // block for entrant in table)].append(table)
        yield from groups.values()

    def _some_tables(self, rng: Random) -> Iterator[list[Table]]:
        """Yield a sample of tables. Groups are drawn anew after about a match."""
        size = self._size
        group_size = max(1, MOST_AT_ONCE // size) * size
        cycles_per_group = max(1, self._match // self._games_per_cycle)
        for done in range(0, self._cycles, cycles_per_group):
            field = shuffled(list(range(self._entrants)), rng)
            # The last group takes those who are left over, rather than be too small.
            starts = range(0, len(field) - size + 1, group_size)
            for start, end in zip(starts, [*starts[1:], len(field)], strict=True):
                tables = []
                for _ in range(min(cycles_per_group, self._cycles - done)):
                    # After this many laps of a circle, the tables come out even.
                    circle = shuffled(field[start:end], rng) * self._laps
                    for at in range(0, len(circle), size):
                        tables.append(tuple(circle[at : at + size]))
                yield tables
