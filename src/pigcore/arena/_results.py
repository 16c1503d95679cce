"""Results by entrant, and how they are shown."""

from __future__ import annotations

import html
import math
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar

import attrs

from .._support.text import Displayed, one_line, width

_T = TypeVar("_T")

_COLUMNS_OF_WORDS = "entrant", "id", "file", "note"  # These are aligned on the left.
ONE_MATCH = (
    "A bot here is not pure, and one match cannot show how its copies differ. For an "
    "interval, play more games or shorter matches."
)
_STALLS = (
    "Nobody wins a stalled game. It reached the turn limit, or was given up at scores "
    "from which each bot, when asked, rolled at every turn total."
)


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

    def _ranks(self, merit: Callable[[_T], object]) -> dict[str, int]:
        """Return each entrant's rank. Those of equal merit share the higher one."""
        firsts: dict[object, int] = {}
        return {
            name: firsts.setdefault(merit(row), place)
            for place, (name, row) in enumerate(self.items(), 1)
        }

    @abstractmethod
    def _columns(self) -> dict[str, list[str]]:
        """Return the cells under each title."""

    @abstractmethod
    def _footnotes(self) -> list[str]:
        """Return the paragraphs under the table."""

    def __str__(self) -> str:
        columns = [_padded(title, cells) for title, cells in self._columns().items()]
        lines = ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]
        return "\n\n".join(["\n".join(lines), *map(one_line, self._footnotes())])

    def _repr_html_(self) -> str:
        columns = self._columns()
        head = _html_row("th", columns)
        rows = [_html_row("td", cells) for cells in zip(*columns.values(), strict=True)]
        notes = [f"<p>{html.escape(one_line(note))}</p>" for note in self._footnotes()]
        table = f"<table><thead>{head}</thead><tbody>{''.join(rows)}</tbody></table>"
        return table + "".join(notes)


def _padded(title: str, cells: list[str]) -> list[str]:
    column = [title, *cells]
    room = max(map(width, column))
    if title in _COLUMNS_OF_WORDS:
        return [cell + " " * (room - width(cell)) for cell in column]
    return [" " * (room - width(cell)) + cell for cell in column]


def _html_row(tag: str, cells: Iterable[str]) -> str:
    tagged = [f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells]
    return f"<tr>{''.join(tagged)}</tr>"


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
    """How many of its games reached the turn limit, or would have. Nobody won them."""
    walkovers: int = attrs.field(default=0, kw_only=True)
    """How many games it won because all the others forfeited."""
    disqualified: bool = attrs.field(default=False, kw_only=True)
    """Whether its :attr:`first_error` took it out. Then it has no share or games."""


@attrs.frozen(repr=False)
class Standings(Ranking[Standing]):
    """A mapping from each entrant's name to its :class:`Standing`, the best first.

    ``str()`` gives a table, and so does a notebook. Get one from :func:`tournament`.
    """

    seed: int | None
    """The seed that repeats this tournament: ``None``, if it is exact."""
    _by_name: dict[str, Standing] = attrs.field(hash=False)
    _meetings: dict[tuple[str, str], float] = attrs.field(hash=False)
    _notes: tuple[str, ...] = attrs.field(default=(), eq=False)

    @property
    def ranking(self) -> tuple[str, ...]:
        """The names by falling share. Where intervals overlap, that may be chance."""
        return tuple(self)

    def head_to_head(self, a: str, b: str) -> float:
        """Return the mean share of ``a`` at tables with ``b``, or else NaN."""
        return self._meetings.get((self[a].name, self[b].name), math.nan)

    def to_rows(self) -> list[dict[str, Any]]:
        """Return a flat dict for each entrant, for ``csv.DictWriter`` or pandas."""
        ranks = self._ranks(merit)
        return [
            {
                "rank": ranks[row.name],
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
            "#": [*map(str, self._ranks(merit).values())],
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
            counts = [getattr(row, trouble) for row in rows]
            if any(counts):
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
        errors = [row.first_error for row in self.values() if row.first_error]
        footnotes = [*self._notes, *dict.fromkeys(errors)]
        if any(row.stalled for row in self.values()):
            footnotes.append(_STALLS)
        return footnotes

    def __repr__(self) -> str:
        return f"<Standings of {len(self)} entrants, led by {self.ranking[0]!r}>"


def merit(standing: Standing) -> tuple[bool, float]:
    """Return what entrants are ranked by."""
    return not standing.disqualified, standing.share
