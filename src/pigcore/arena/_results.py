"""Counting the results of games, and showing them."""

from __future__ import annotations

import html
import math
from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeVar

import attrs

from .._support.statistics import Z_95
from .._support.text import Displayed, one_line, width
from ._loop import Winners

_T = TypeVar("_T")

Table = tuple[int, ...]
"""Entrants, by their number."""

_ENOUGH_REPEATS = 30
_COLUMNS_OF_WORDS = "entrant", "id", "file", "note"  # These are aligned on the left.
_STALLS = (
    "Nobody wins a stalled game. It reached the turn limit, or was given up at scores from which "
    "each bot, when asked, rolled at every turn total."
)


@attrs.define
class _Sum:
    """Shares of some games."""

    games: int = 0
    shares: float = 0.0
    squares: float = 0.0

    def __add__(self, more: _Sum) -> _Sum:
        return _Sum(
            self.games + more.games,
            self.shares + more.shares,
            self.squares + more.squares,
        )

    @property
    def mean(self) -> float:
        return self.shares / self.games

    @property
    def scatter(self) -> float:
        return max(0.0, self.squares - self.shares * self.mean)


@attrs.define
class Tally:
    """Results by entrant number, in memory that does not grow with the number of games."""

    games: int = 0
    by_seat: defaultdict[tuple[int, int], _Sum] = attrs.Factory(
        lambda: defaultdict(_Sum)
    )
    by_rival: defaultdict[tuple[int, int], _Sum] = attrs.Factory(
        lambda: defaultdict(_Sum)
    )
    # How shares vary between games from the same seat at the same table, and how many repeats
    # showed that. What differs between seats and tables is by design, not by chance.
    noise: defaultdict[int, _Sum] = attrs.Factory(lambda: defaultdict(_Sum))
    forfeits: Counter[int] = attrs.Factory(Counter)
    walkovers: Counter[int] = attrs.Factory(Counter)
    stalled: Counter[int] = attrs.Factory(Counter)
    first_errors: dict[int, str] = attrs.Factory(dict)

    def add_sitting(self, outcomes: Mapping[Table, list[Winners]]) -> None:
        """Count one table's games, given the winners of each lineup's."""
        seats: defaultdict[tuple[int, int], _Sum] = defaultdict(_Sum)
        counted = (
            (key, *item) for key in outcomes for item in Counter(outcomes[key]).items()
        )
        for lineup, winners, games in counted:
            self.games += games
            for seat, entrant in enumerate(lineup):
                share = (seat in winners) / len(winners) if winners else 0.0
                seats[entrant, seat] += _Sum(
                    games, games * share, games * share * share
                )
                self.stalled[entrant] += games if winners is None else 0
        table = {entrant for entrant, _ in seats}
        for (entrant, seat), part in seats.items():
            self.by_seat[entrant, seat] += part
            self.noise[entrant] += _Sum(part.games - 1, 0.0, part.scatter)
            for rival in table - {entrant}:
                self.by_rival[entrant, rival] += part

    def add_exact(self, pair: tuple[int, int], shares: tuple[float, float]) -> None:
        """Count an exact result as one game."""
        for seat, entrant in enumerate(pair):
            self.by_seat[entrant, seat] += _Sum(1, shares[seat])
            self.by_rival[entrant, pair[1 - seat]] += _Sum(1, shares[seat])

    def add(self, other: Tally) -> None:
        self.games += other.games
        _merge(self.by_seat, other.by_seat)
        _merge(self.by_rival, other.by_rival)
        _merge(self.noise, other.noise)
        self.forfeits += other.forfeits
        self.walkovers += other.walkovers
        self.stalled += other.stalled
        self.first_errors = other.first_errors | self.first_errors

    def total(self, entrant: int, seats: int) -> _Sum:
        return sum((self.by_seat[entrant, seat] for seat in range(seats)), _Sum())

    def interval(self, entrant: int, seats: int) -> tuple[float, float]:
        """Return Wilson's 95% interval, for as many won-or-lost games as would be this noisy."""
        total, noise = self.total(entrant, seats), self.noise[entrant]
        share, games = total.mean, float(total.games)
        if noise.games >= _ENOUGH_REPEATS and noise.squares > 1e-9:
            games *= share * (1 - share) / (noise.squares / noise.games)
        pull = Z_95**2 / games
        middle = (share + pull / 2) / (1 + pull)
        half = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
        return max(0.0, min(share, middle - half)), min(1.0, max(share, middle + half))


def _merge(sums: defaultdict[_T, _Sum], more: Mapping[_T, _Sum]) -> None:
    for key, part in more.items():
        sums[key] += part


class Ranking(Mapping[str, _T], Displayed):
    """A row for each entrant by its name, the best first, which is shown as a table."""

    __slots__ = ()
    _by_name: dict[str, _T]

    def __getitem__(self, name: str) -> _T:
        if name not in self._by_name:
            raise KeyError(f"{name!r} did not enter: the entrants are {tuple(self)}")
        return self._by_name[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_name)

    def __len__(self) -> int:
        return len(self._by_name)

    @abstractmethod
    def _columns(self) -> dict[str, list[str]]:
        """Return the cells under each title."""

    @abstractmethod
    def _footnotes(self) -> list[str]:
        """Return the paragraphs under the table."""

    def __str__(self) -> str:
        padded = []
        for title, cells in self._columns().items():
            room = max(map(width, [title, *cells]))
            pairs = [(cell, " " * (room - width(cell))) for cell in [title, *cells]]
            is_left = title in _COLUMNS_OF_WORDS
            padded.append(
                [cell + pad if is_left else pad + cell for cell, pad in pairs]
            )
        table = "\n".join(
            "  ".join(line).rstrip() for line in zip(*padded, strict=True)
        )
        return "\n\n".join([table, *map(one_line, self._footnotes())])

    def _repr_html_(self) -> str:
        def line(tag: str, cells: Iterable[str]) -> str:
            return f"<tr>{''.join(f'<{tag}>{html.escape(cell)}</{tag}>' for cell in cells)}</tr>"

        columns = self._columns()
        body = "".join(
            line("td", cells) for cells in zip(*columns.values(), strict=True)
        )
        notes = "".join(
            f"<p>{html.escape(one_line(note))}</p>" for note in self._footnotes()
        )
        return f"<table><thead>{line('th', columns)}</thead><tbody>{body}</tbody></table>{notes}"


@attrs.frozen
class Standing:
    """How one entrant did."""

    name: str
    share: float
    """Its mean share of the win. A win shared by k counts 1/k."""
    interval: tuple[float, float]
    """The 95% confidence interval of the share. An exact share is its own interval."""
    games: int
    """How many games it played: 0, if the result is exact."""
    by_seat: tuple[float, ...]
    """Its mean share from each seat. Seat 0 moves first."""
    forfeits: int
    """How many games it lost by a fault."""
    first_error: str | None
    """Its first fault, and how to replay that game."""
    stalled: int
    """How many of its games were won by nobody, as they reached the turn limit or would have."""
    walkovers: int = attrs.field(default=0, kw_only=True)
    """How many games it won because all the others forfeited."""
    disqualified: bool = attrs.field(default=False, kw_only=True)
    """Whether it was taken out for its :attr:`first_error`. Then it has share 0, and no games."""


@attrs.frozen(repr=False)
class Standings(Ranking[Standing]):
    """A mapping from each entrant's name to its :class:`Standing`, the best first.

    ``str()`` gives a table, and so does a notebook. Get one from :func:`tournament`.
    """

    seed: int | None
    """The seed that repeats this tournament: ``None``, if it is exact."""
    _by_name: dict[str, Standing] = attrs.field(hash=False)
    _meetings: dict[tuple[str, str], float] = attrs.field(hash=False)

    @property
    def ranking(self) -> tuple[str, ...]:
        """The names by falling share. Where intervals overlap, the order may be chance."""
        return tuple(self)

    def head_to_head(self, a: str, b: str) -> float:
        """Return the mean share of ``a`` at the tables with ``b``: NaN, if they never met."""
        return self._meetings.get((self[a].name, self[b].name), math.nan)

    def to_rows(self) -> list[dict[str, Any]]:
        """Return a flat dict for each entrant, for ``csv.DictWriter`` or ``pandas.DataFrame``."""
        merits = [*map(merit, self.values())]
        return [
            {
                "rank": merits.index(merit(row)) + 1,
                "name": row.name,
                "share": row.share,
                "low": row.interval[0],
                "high": row.interval[1],
                "games": row.games,
                **{f"seat_{seat}": share for seat, share in enumerate(row.by_seat)},
                "forfeits": row.forfeits,
                "stalled": row.stalled,
                "first_error": row.first_error,
                "walkovers": row.walkovers,
                "disqualified": row.disqualified,
            }
            for row in self.values()
        ]

    def _columns(self) -> dict[str, list[str]]:
        rows = [*self.values()]
        columns = {
            "#": [str(row["rank"]) for row in self.to_rows()],
            "entrant": [row.name for row in rows],
            "share": [f"{row.share:.2%}" for row in rows],
        }
        if rows[0].games:
            columns["95% interval"] = [
                "{:.2%} to {:.2%}".format(*row.interval) for row in rows
            ]
            columns["games"] = [f"{row.games:,}" for row in rows]
        for seat in range(len(rows[0].by_seat)):
            columns[f"seat {seat}"] = [f"{row.by_seat[seat]:.1%}" for row in rows]
        for trouble in ("forfeits", "walkovers", "stalled"):
            if any(counts := [getattr(row, trouble) for row in rows]):
                columns[trouble] = [f"{count:,}" for count in counts]
        if any(row.disqualified for row in rows):
            for title in columns.keys() - {"entrant"}:
                columns[title] = [
                    "-" if row.disqualified else cell
                    for row, cell in zip(rows, columns[title], strict=True)
                ]
            columns["note"] = [
                "disqualified" if row.disqualified else "" for row in rows
            ]
        return columns

    def _footnotes(self) -> list[str]:
        errors = dict.fromkeys(
            row.first_error for row in self.values() if row.first_error
        )
        return (
            [*errors, _STALLS]
            if any(row.stalled for row in self.values())
            else [*errors]
        )

    def __repr__(self) -> str:
        return f"<Standings of {len(self)} entrants, led by {self.ranking[0]!r}>"


def merit(standing: Standing) -> tuple[bool, float]:
    """Return what entrants are ranked by. Equals share the higher rank."""
    return not standing.disqualified, standing.share


@attrs.frozen
class Comparison(Displayed):
    """How two policies did in the same games. Get one from :func:`compare`.

    ``str()`` says which is better and by how much, or that these games cannot tell.
    """

    shares: tuple[float, float]
    """The mean shares of the win of ``a`` and of ``b``."""
    difference: float
    """The share of ``a`` less that of ``b``."""
    interval: tuple[float, float]
    """The 95% confidence interval of the difference."""
    seed: int
    """The seed that repeats this comparison."""
    _names: list[str] = attrs.field(eq=False, repr=False)
    _games: str = attrs.field(eq=False, repr=False)

    def __str__(self) -> str:
        (a, b, *_), shares, (low, high) = self._names, self.shares, self.interval
        if self.difference < 0:
            a, b, shares, low, high = b, a, shares[::-1], -high, -low
        verdict = f"{a} is better than {b}"
        if low <= 0:
            verdict = f"These games cannot tell which is better: {a} leads {b}"
        return (
            f"{verdict} by {abs(self.difference):.2%} (95% interval: {low:.2%} to {high:.2%}).\n"
            f"They took {shares[0]:.2%} and {shares[1]:.2%} of {self._games}."
        )


def paired_interval(results: Counter[tuple[float, float]]) -> tuple[float, float]:
    """Return Bonett and Price's interval for the mean difference within these pairs of shares.

    It adds a game that only `a` won and one that only `b` won. So bots that seldom differ are not
    taken for equal, or for unequal, on the strength of a few games.
    """
    padded = results + Counter([(1.0, 0.0), (0.0, 1.0)])
    games = padded.total()
    mean = sum((a - b) * count for (a, b), count in padded.items()) / games
    scatter = sum((a - b - mean) ** 2 * count for (a, b), count in padded.items())
    half = Z_95 * math.sqrt(scatter) / games
    return max(-1.0, mean - half), min(1.0, mean + half)
