"""The result of a tournament, and the ways to show it."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import Any

import attrs

from ._tables import Columns, as_html, as_text, ranks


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
    """How many of its games reached the turn limit, and so were won by nobody."""
    walkovers: int = attrs.field(default=0, kw_only=True)
    """How many games it won because all the others forfeited."""
    disqualified: bool = attrs.field(default=False, kw_only=True)
    """Whether it was taken out for its :attr:`first_error`. Then it has share 0, and no games."""


@attrs.frozen(repr=False)
class Standings(Mapping[str, Standing]):
    """A mapping from each entrant's name to its :class:`Standing`, the best first.

    ``str()`` gives a table, and so does a notebook. Get one from :func:`tournament`.
    """

    seed: int | None
    """The seed that repeats this tournament: ``None``, if it is exact."""
    _rows: tuple[Standing, ...]
    _meetings: dict[tuple[str, str], float] = attrs.field(hash=False)

    def __getitem__(self, name: str) -> Standing:
        for row in self._rows:
            if row.name == name:
                return row
        raise KeyError(f"{name!r} did not enter: the entrants are {self.ranking}")

    def __iter__(self) -> Iterator[str]:
        return iter(self.ranking)

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def ranking(self) -> tuple[str, ...]:
        """The names by falling share. Where intervals overlap, the order may be chance."""
        return tuple(row.name for row in self._rows)

    def head_to_head(self, a: str, b: str) -> float:
        """Return the mean share of ``a`` at the tables with ``b``: NaN, if they never met."""
        return self._meetings.get((self[a].name, self[b].name), math.nan)

    def to_rows(self) -> list[dict[str, Any]]:
        """Return a flat dict for each entrant, for ``csv.DictWriter`` or ``pandas.DataFrame``."""
        return [
            {
                "rank": rank,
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
            for rank, row in zip(ranks([*map(merit, self._rows)]), self._rows, strict=True)
        ]

    def _columns(self) -> Columns:
        rows = self._rows
        columns = {
            "#": [str(row["rank"]) for row in self.to_rows()],
            "entrant": [row.name for row in rows],
            "share": [f"{row.share:.2%}" for row in rows],
        }
        if rows[0].games:
            columns["95% interval"] = ["{:.2%} to {:.2%}".format(*row.interval) for row in rows]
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
            columns["note"] = ["disqualified" if row.disqualified else "" for row in rows]
        return columns

    def __str__(self) -> str:
        return as_text(self._columns())

    def _repr_html_(self) -> str:
        return as_html(self._columns())

    def __repr__(self) -> str:
        return f"<Standings of {len(self)} entrants, led by {self.ranking[0]!r}>"


def merit(standing: Standing) -> tuple[bool, float]:
    """Return what entrants are ranked by."""
    return not standing.disqualified, standing.share
