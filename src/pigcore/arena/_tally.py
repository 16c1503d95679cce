"""Counting the results of a tournament's games."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Hashable
from operator import attrgetter
from typing import NamedTuple

import attrs

from .._support.statistics import Z_95, margin_between
from ._loop import Winners
from ._schedule import Game, Table

_ENOUGH_REPEATS = 30


class MatchResult(NamedTuple):
    """What a worker sends home of a match."""

    outcomes: Counter[tuple[Table, Winners]]
    faults: list[tuple[int, str]]
    """An entrant and its error, for each forfeit."""
    walkovers: list[int]
    """An entrant, for each game that it won because all the others forfeited."""

    @classmethod
    def of(cls, games: list[Game]) -> MatchResult:
        result = cls(Counter(map(attrgetter("lineup", "winners"), games)), [], [])
        for game in games:
            if game.faults:
                for seat, error in game.faults.items():
                    result.faults.append((game.lineup[seat], str(error)))
                if len(game.faults) == len(game.lineup) - 1:
                    result.walkovers.extend(game.lineup[s] for s in game.winners or ())
        return result


@attrs.define
class _Sum:
    """Shares of some games."""

    games: int = 0
    shares: float = 0.0
    squares: float = 0.0

    def add(self, games: int, shares: float, squares: float = 0.0) -> None:
        self.games += games
        self.shares += shares
        self.squares += squares

    @property
    def mean(self) -> float:
        return self.shares / self.games


_Match = tuple[Hashable, _Sum]
"""The tables at which an entrant sat in a match, and its shares there."""


def _margin_of(matches: list[_Match]) -> float:
    """Return the margin that the differences between an entrant's matches show.

    Matches against other opponents differ by design. So each is held against those at
    the same tables, or else against the others that were not repeated.
    """
    repeats = Counter(tables for tables, _ in matches)
    groups = defaultdict(list)
    for tables, part in matches:
        groups[tables if repeats[tables] > 1 else None].append(part)
    deviations = []
    for group in groups.values():
        if len(group) > 1:
            mean = sum(part.shares for part in group) / sum(
                part.games for part in group
            )
            # A group's own mean lies closer to its members than the true one does.
            scale = math.sqrt(len(group) / (len(group) - 1)) if len(groups) > 1 else 1
            deviations += [
                (p.games, scale * (p.shares - mean * p.games)) for p in group
            ]
    return margin_between(deviations)


class Tally:
    """Results by entrant number.

    :param by_match: Whether the games of a match may resemble each other, as they do
        if somebody is not pure. Otherwise nothing is kept of a single match.
    """

    def __init__(self, by_match: bool = False) -> None:
        self.games = 0
        self.totals: defaultdict[int, _Sum] = defaultdict(_Sum)
        self.by_seat: defaultdict[tuple[int, int], _Sum] = defaultdict(_Sum)
        self.by_rival: defaultdict[tuple[int, int], _Sum] = defaultdict(_Sum)
        self.forfeits: Counter[int] = Counter()
        self.walkovers: Counter[int] = Counter()
        self.stalled: Counter[int] = Counter()
        self.first_errors: dict[int, str] = {}
        # How shares vary between games from the same seat at the same table, and how
        # many repeats showed that. What differs between seats and tables is by design.
        self._noise: defaultdict[int, _Sum] = defaultdict(_Sum)
        self._by_match = by_match
        self._matches: defaultdict[int, list[_Match]] = defaultdict(list)

    def add(self, result: MatchResult) -> None:
        places: defaultdict[tuple[int, int, frozenset[int]], _Sum] = defaultdict(_Sum)
        for (lineup, winners), games in result.outcomes.items():
            self.games += games
            table = frozenset(lineup)
            for seat, entrant in enumerate(lineup):
                share = 1 / len(winners) if winners and seat in winners else 0.0
                places[entrant, seat, table].add(games, games * share, games * share**2)
                if winners is None:
                    self.stalled[entrant] += games

        in_this_match: defaultdict[int, _Sum] = defaultdict(_Sum)
        tables = defaultdict(set)
        for (entrant, seat, table), part in places.items():
            self.add_shares(entrant, seat, table, part.games, part.shares)
            in_this_match[entrant].add(part.games, part.shares)
            tables[entrant].add(table)
            scatter = max(0.0, part.squares - part.shares * part.mean)
            self._noise[entrant].add(part.games - 1, 0.0, scatter)
        if self._by_match:
            for entrant, part in in_this_match.items():
                self._matches[entrant].append((frozenset(tables[entrant]), part))

        for entrant, error in result.faults:
            self.forfeits[entrant] += 1
            self.first_errors.setdefault(entrant, error)
        self.walkovers.update(result.walkovers)

    def add_shares(
        self, entrant: int, seat: int, table: frozenset[int], games: int, shares: float
    ) -> None:
        self.totals[entrant].add(games, shares)
        self.by_seat[entrant, seat].add(games, shares)
        for rival in table - {entrant}:
            self.by_rival[entrant, rival].add(games, shares)

    def matches_of(self, entrant: int) -> int:
        return len(self._matches[entrant])

    def interval(self, entrant: int) -> tuple[float, float]:
        """Return Wilson's 95% interval, or what the matches show if that is wider.

        It is taken for as many won-or-lost games as would be this noisy.
        """
        total, noise = self.totals[entrant], self._noise[entrant]
        share, games = total.mean, float(total.games)
        if noise.games >= _ENOUGH_REPEATS and noise.squares > 1e-9:
            games *= share * (1 - share) / (noise.squares / noise.games)
        pull = Z_95**2 / games
        middle = (share + pull / 2) / (1 + pull)
        half = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
        margin = _margin_of(self._matches[entrant]) if self._by_match else 0.0
        low = min(middle - half, share - margin)
        high = max(middle + half, share + margin)
        return max(0.0, low), min(1.0, high)
