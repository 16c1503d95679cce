"""What grading gives: a grade for each entrant, and the table of them all."""

from collections.abc import Mapping
from typing import Any

import attrs

from .._loading.labels import Label
from .._support.text import one_line
from ..analysis import Critique
from ._results import Ranking

_NOTE_ON_BANKING = (
    "Most of these bots roll on when holding would win. Does the course's engine bank "
    "by itself at the target? If so, their shares are too low: grade them with an "
    "--adapter, such as examples/adapters/engine_banks.py."
)


@attrs.frozen
class Grade:
    """How one entrant does against the best play. Get one from :func:`grade`.

    ``str()`` gives feedback for its author.
    """

    name: str
    share: float
    """Its share of the wins, over all seats. A broken entrant has 0."""
    interval: tuple[float, float]
    """The 95% confidence interval of the share. An exact share is its own interval."""
    critique: Critique | None = attrs.field(default=None, kw_only=True, repr=False)
    """What it should do better, unless it is broken."""
    error: str | None = attrs.field(default=None, kw_only=True)
    """What went wrong and where, if it is broken."""
    file: str | None = attrs.field(default=None, kw_only=True)
    """The file that was graded, if it came from one."""
    notes: tuple[str, ...] = attrs.field(default=(), kw_only=True)
    """Sentences on what pigcore chose or assumed, such as why it is sampled."""
    _label: Label = attrs.field(default=Label(), kw_only=True, repr=False, eq=False)

    @property
    def is_exact(self) -> bool:
        """Whether the share was worked out, rather than sampled by playing."""
        return self.critique is not None and self.critique.is_exact

    @property
    def games(self) -> int:
        """How many games the share was sampled from: 0, if it is exact or broken."""
        return self.critique.games if self.critique else 0

    def __str__(self) -> str:
        verdict = str(self.critique or f"It takes {self.share:.2%}.")
        if self.error:
            verdict = one_line(self.error)
        return "\n\n".join([verdict, *map(one_line, self.notes)])


def _merit(grade: Grade) -> tuple[bool, float]:
    """Return what entrants are ranked by."""
    return grade.error is None, grade.share


def _ranked(grades: Mapping[str, Grade]) -> dict[str, Grade]:
    return {
        each.name: each for each in sorted(grades.values(), key=_merit, reverse=True)
    }


@attrs.frozen(repr=False)
class Grades(Ranking[Grade]):
    """A mapping from each entrant's name to its :class:`Grade`, the best first.

    ``str()`` gives a table, and so does a notebook. Get one from :func:`grade`.
    """

    seed: int
    """The seed that repeats the sampled shares."""
    _by_name: dict[str, Grade] = attrs.field(converter=_ranked, hash=False)

    def to_rows(self) -> list[dict[str, Any]]:
        """Return a flat dict for each entrant, for ``csv.DictWriter`` or pandas."""
        ranks = self._ranks(_merit)
        return [
            {
                "rank": ranks[grade.name],
                "name": grade.name,
                "share": grade.share,
                "low": grade.interval[0],
                "high": grade.interval[1],
                "is_exact": grade.is_exact,
                "habit": _costliest_habit(grade),
                "error": grade.error,
                "id": grade._label.id,  # noqa: SLF001
                "file": grade.file,
                "games": grade.games,
                "notes": " ".join(grade.notes) or None,
            }
            for grade in self.values()
        ]

    def _columns(self) -> dict[str, list[str]]:
        rows = self.to_rows()
        columns = {
            "#": ["-" if row["error"] else str(row["rank"]) for row in rows],
            "entrant": [*self],
            "id": [one_line(row["id"] or "") for row in rows],
            "file": [one_line(row["file"] or "") for row in rows],
            "share": ["-" if row["error"] else f"{row['share']:.2%}" for row in rows],
            "note": [_kind_of_result(grade) for grade in self.values()],
        }
        return {title: cells for title, cells in columns.items() if any(cells)}

    def _footnotes(self) -> list[str]:
        grades = self.values()
        labels = [grade._label for grade in grades]  # noqa: SLF001
        on_classes = [note for label in labels for note in label.class_notes]
        if _most_risk_a_win([one for one in grades if one._label.layout]):  # noqa: SLF001
            on_classes.append(_NOTE_ON_BANKING)
        on_bots = [f"{one.name}: {' '.join(one.notes)}" for one in grades if one.notes]
        errors = [grade.error for grade in grades if grade.error]
        return [*dict.fromkeys(on_classes), *on_bots, *errors]

    def __repr__(self) -> str:
        return f"<Grades of {len(self)} entrants>"


def _most_risk_a_win(students: list[Grade]) -> bool:
    critiques = [student.critique for student in students if student.critique]
    habits = [habit.kind for critique in critiques for habit in critique.habits]
    return len(critiques) > 1 and habits.count("risks-a-win") > len(critiques) / 2


def _costliest_habit(grade: Grade) -> str | None:
    if grade.critique and grade.critique.habits:
        return grade.critique.habits[0].sentence
    return None


def _kind_of_result(grade: Grade) -> str:
    if grade.error is not None:
        return "broken"
    if grade.is_exact:
        return "exact"
    return "sampled: {:.2%} to {:.2%}".format(*grade.interval)
