"""Grading: each entrant alone against perfect play, exactly where play bears that out.

An entrant goes through up to three steps, each with a copy of its own, and under a time limit in a
process of its own. An analysis asks it about every position. Games then prove that it plays as it
answered. If either step does not work out, a sample of games measures it.
"""

import math
from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from contextlib import closing
from functools import partial
from typing import Any

import attrs

from .._game.bot import PolicyView
from .._game.listeners import check_callback
from .._game.protocols import Policy
from .._loading.adapters import notes_of
from .._rules import checks
from .._rules.errors import PolicyError, SetupError
from .._rules.rules import PIG, Rules
from .._rules.state import State
from .._support.text import one_line
from ..analysis import Critique
from ..analysis._critique import analyse, first_seed, play_one
from ..analysis._sample import Sample
from ..analysis._solution import keep_table, solved_table
from ..analysis._tracer import ImpurePolicyError
from ._children import Supervisor, check_series
from ._entrants import (
    Fault,
    Monitor,
    PackedPolicy,
    Pickled,
    TooSlow,
    blamed,
    pack,
    pickled,
)
from ._jobs import Job
from ._results import Ranking

_PROOF = 10_000  # In decisions, or else in games, should the rules leave few decisions.
_MARGIN = 0.005
# The time limits that an entrant may have used by the end of each step. A last call can take one
# more, which makes 12.
_FOR_ANALYSIS, _FOR_PROOF, _FOR_SAMPLE = 7, 9, 11
_OUT_OF_TIME = (
    "Its time ran out after {:,} games, so a seed repeats its share only with --games."
)

_Solved = Rules | Pickled[tuple[Rules, Any]]
"""The rules, which come with their solved table if they are bound for a new process."""


@attrs.frozen
class Grade:
    """How one entrant does against perfect play. ``str()`` gives feedback for its author."""

    name: str
    share: float
    """Its share of the wins, over both seats. Perfect play takes 0.5, and a broken entrant 0."""
    interval: tuple[float, float]
    """The 95% confidence interval of the share. An exact share is its own interval."""
    critique: Critique | None = attrs.field(default=None, kw_only=True, repr=False)
    """What it should do better, unless it is broken."""
    error: str | None = attrs.field(default=None, kw_only=True)
    """What went wrong and where, if it is broken."""
    file: str | None = attrs.field(default=None, kw_only=True)
    """The file that was graded, if it came from one."""
    notes: tuple[str, ...] = attrs.field(default=(), kw_only=True)
    """Sentences on what pigcore chose or assumed, such as why the share is sampled."""
    _id: str | None = attrs.field(default=None, init=False, repr=False)

    @property
    def is_exact(self) -> bool:
        """Whether the share was worked out, rather than sampled by playing."""
        return self.critique is not None and self.critique.is_exact

    @property
    def games(self) -> int:
        """How many games the share was sampled from: 0, if it is exact or the entrant is broken."""
        return self.critique.games if self.critique else 0

    def __str__(self) -> str:
        verdict = self.critique or f"It takes {self.share:.2%} against perfect play."
        return "\n\n".join(
            [one_line(self.error or "") or str(verdict), *map(one_line, self.notes)]
        )


def _merit(grade: Grade) -> tuple[bool, float]:
    """Return what entrants are ranked by. Equals share the higher rank."""
    return grade.error is None, grade.share


def _ranked(grades: Mapping[str, Grade]) -> dict[str, Grade]:
    return {
        each.name: each for each in sorted(grades.values(), key=_merit, reverse=True)
    }


@attrs.frozen(repr=False)
class Grades(Ranking[Grade]):
    """A mapping from each entrant's name to its :class:`Grade`: the best first, the broken last.

    ``str()`` gives a table, and so does a notebook. Get one from :func:`grade`.
    """

    seed: int
    """The seed that repeats the sampled shares."""
    _by_name: dict[str, Grade] = attrs.field(converter=_ranked, hash=False)

    def to_rows(self) -> list[dict[str, Any]]:
        """Return a flat dict for each entrant, for ``csv.DictWriter`` or ``pandas.DataFrame``."""
        merits = [*map(_merit, self.values())]
        return [
            {
                "rank": merits.index(_merit(grade)) + 1,
                "name": grade.name,
                "share": grade.share,
                "low": grade.interval[0],
                "high": grade.interval[1],
                "is_exact": grade.is_exact,
                "habit": _costliest_habit(grade),
                "error": grade.error,
                "id": grade._id,  # noqa: SLF001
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
            "note": [_note(grade) for grade in self.values()],
        }
        return {title: cells for title, cells in columns.items() if any(cells)}

    def _footnotes(self) -> list[str]:
        notes = [
            f"{row['name']}: {row['notes']}" for row in self.to_rows() if row["notes"]
        ]
        return notes + [grade.error for grade in self.values() if grade.error]

    def __repr__(self) -> str:
        return f"<Grades of {len(self)} entrants>"


def _costliest_habit(grade: Grade) -> str | None:
    return (
        grade.critique.habits[0].sentence
        if grade.critique and grade.critique.habits
        else None
    )


def _note(grade: Grade) -> str:
    if grade.error is not None:
        return "broken"
    return (
        "exact"
        if grade.is_exact
        else "sampled: {:.2%} to {:.2%}".format(*grade.interval)
    )


def grade(
    entrants: Mapping[str, Policy],
    rules: Rules = PIG,
    *,
    time_limit: float | None = None,
    seed: int | None = None,
    executor: Executor | None = None,
    progress: Callable[[int, int], object] | None = None,
    games: int | None = None,
    on_grade: Callable[[Grade], object] | None = None,
) -> Grades:
    """Score each policy against perfect play, at a table of two, and critique it.

    The share is exact if a fresh copy of the policy plays just as it told the analysis. Any other
    is sampled to half a point either way, with a note that says why. A broken one gets its error.

    With a ``time_limit``, each entrant has processes of its own, so that no grade depends on
    another, and 12 time limits in all, or more only if it needs them for two games. The other
    parameters are those of :func:`tournament`, and ``progress`` counts entrants.

    :param games: How many a sampled entrant plays, however long they take.
    :param on_grade: Called with each :class:`Grade`, as soon as it is ready.
    """
    time_limit, seed = check_series(executor, time_limit, progress, seed)
    games = None if games is None else checks.whole("games", games, 2)
    check_callback("on_grade", on_grade, "a grade")
    field = pack(entrants, checks.instance("rules", rules, Rules), executor, time_limit)
    if not field:
        raise SetupError("there is nobody to grade: give at least one entrant")
    solved = pickled((rules, solved_table(rules)), "the rules") if time_limit else rules
    task = partial(_grade_one, solved, games)
    grades: dict[str, Grade] = {}
    with closing(
        Supervisor(time_limit, seed, apart=True).map(task, field, executor)
    ) as results:
        for result in results:
            grades[result.name] = result
            if on_grade:
                on_grade(result)
            if progress:
                progress(len(grades), len(field))
    return Grades(seed, {each.name: grades[each.name] for each in field})


def _grade_one(
    solved: _Solved, games: int | None, supervisor: Supervisor, entrant: PackedPolicy
) -> Grade:
    label, time_limit = entrant.label, supervisor.time_limit or math.inf
    step = partial(_NextStep, {0: entrant}, solved, time_limit, supervisor.seed, games)
    found: _Findings | Fault = _Findings([*label.notes])
    while isinstance(found, _Findings) and (found.told or not found.critique):
        found = supervisor.run(step(found))
    graded = partial(Grade, entrant.name, file=label.file)
    if isinstance(found, _Findings) and (critique := found.critique):
        notes = tuple(dict.fromkeys(found.notes))
        result = graded(
            critique.strength, critique.interval, critique=critique, notes=notes
        )
    else:
        result = graded(0.0, (0.0, 0.0), error=str(found), notes=label.notes)
    object.__setattr__(result, "_id", label.id)
    return result


def _key_of(state: State) -> tuple[object, ...]:
    turn = state.scores, state.current, state.first, state.rounds_left
    return *turn, state.turn_total, state.last_throw


@attrs.define
class _Findings:
    """What an entrant's steps have shown so far."""

    notes: list[str]
    seconds: float = 0.0
    critique: Critique | None = None
    told: Pickled[Any] | None = None
    """Its answers to the analysis, until play has proved them."""
    is_sampled: bool = False

    def give_up_exactness(self, reason: str) -> None:
        self.critique, self.told, self.is_sampled = None, None, True
        self.notes.append(f"It is sampled, as {reason}.")


@attrs.frozen
class _NextStep(Job[_Findings]):
    solved: _Solved
    time_limit: float
    seed: int
    games: int | None
    found: _Findings

    def run(self, monitor: Monitor) -> _Findings:
        entrant, rules, found = self.entrants[0], self.solved, self.found
        if isinstance(rules, Pickled):
            rules, table = rules.load()
            keep_table(rules, table)
        view = monitor.load(0, entrant)
        sample = Sample(rules)
        policy, is_last = blamed(0, entrant, view, monitor, rules), found.is_sampled
        try:
            if is_last:
                self._sample(policy, sample, rules, monitor)
            elif found.told:
                self._prove(policy, sample, rules, monitor)
            else:
                self._analyse(policy, rules, monitor)
        except ImpurePolicyError as error:
            found.give_up_exactness(f"it {error.evidence}")
        except SetupError as error:
            if (
                is_last or error.code != SetupError.code
            ):  # Such as a house rule that has failed.
                raise
            found.give_up_exactness(
                "these rules give it too many positions for an analysis"
            )
        except PolicyError as error:
            raise Fault((0,), str(error)) from None
        except Fault as fault:
            if not isinstance(fault.cause, TooSlow):
                raise
            if is_last:
                found.notes.append(_OUT_OF_TIME.format(sample.games))
            else:
                found.give_up_exactness(
                    "it is too slow for all the questions of an analysis"
                )
        found.seconds += monitor.spent(0)
        found.notes += notes_of(view)
        if is_last:
            found.critique = sample.critique()
        return found

    def _seconds_left(self, time_limits: int, monitor: Monitor) -> float:
        return time_limits * self.time_limit - self.found.seconds - monitor.spent(0)

    def _analyse(self, policy: PolicyView, rules: Rules, monitor: Monitor) -> None:
        # Its first time limit is a trial: the analysis goes on only at a pace at which it will fit.
        seconds = self._seconds_left(_FOR_ANALYSIS, monitor)
        usual_questions = 600 * rules.rounds**4 if rules.rounds else rules.target**3 / 4
        monitor.allow(seconds, per_call=seconds / (usual_questions + _PROOF))
        told = {}

        def ask(state: State) -> Any:
            answer = told[_key_of(state)] = (policy.chance_to_hold or policy.ask)(state)
            return answer

        chance = ask if policy.chance_to_hold else None
        recorded = attrs.evolve(policy, ask=ask, chance_to_hold=chance)
        self.found.critique = analyse(recorded, rules)
        if (
            monitor.has_drawn()
        ):  # It may toss a coin in positions that the proof does not come to.
            self.found.give_up_exactness("it draws random numbers")
        elif not self.entrants[0].is_built_in:
            self.found.told = pickled(told, "a result")

    def _prove(
        self, policy: PolicyView, sample: Sample, rules: Rules, monitor: Monitor
    ) -> None:
        monitor.allow(self._seconds_left(_FOR_PROOF, monitor))
        told = self.found.told.load() if self.found.told else {}
        self.found.told, decisions = None, 0
        while max(decisions, sample.games) < _PROOF:
            for state, action in self._play(policy, sample, rules):
                decisions += 1
                opposites = ("hold", 1) if action == "roll" else ("roll", 0)
                if told.get(_key_of(state)) in (None, *opposites):
                    self.found.give_up_exactness(
                        f"in play it {action}s at {state}, unlike in the analysis"
                    )
                    return

    def _sample(
        self, policy: PolicyView, sample: Sample, rules: Rules, monitor: Monitor
    ) -> None:
        for _ in range(self.games or 2):
            self._play(policy, sample, rules)
        monitor.allow(self._seconds_left(_FOR_SAMPLE, monitor))
        while not self.games and (sample.games % 20 or sample.margin > _MARGIN):
            self._play(policy, sample, rules)

    def _play(self, policy: PolicyView, sample: Sample, rules: Rules) -> Any:
        seed = first_seed(self.seed) + sample.games
        game = play_one(policy, seed % 2, [sample.opponent] * 2, rules, seed)
        sample.add(seed % 2, *game)
        return game[1]
