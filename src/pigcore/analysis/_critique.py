"""A coach's report on a policy: its strength, its costly habits, and positions to try."""

from __future__ import annotations

from collections import defaultdict
from heapq import heappush, heappushpop
from textwrap import fill
from typing import Any

import attrs

from ..._play.protocols import Policy
from ..._rules.enums import Action
from ..._rules.rules import PIG, Rules
from ..._rules.state import State, with_points
from .._turn.odds import check_rules
from .habits import kind_of_mistake, sentence_for
from .mistakes import GamesAgainstPerfectPlay, WrongChoice

_LISTED_MISTAKES = 20
_SHOWN = 5  # The text has this many habits, and this many positions.
_WIDTH = 79


@attrs.frozen
class Mistake:
    """A position in which a policy does not play its best."""

    state: State
    """The position."""
    best: Action
    """What perfect play does there."""
    visits: float
    """How often it arises in a game against perfect play, as the mean of both seats."""
    cost: float
    """The visits, times the share that the policy gives away at each."""


@attrs.frozen
class Habit:
    """All of a policy's mistakes of one kind."""

    kind: str
    """A word for it, such as ``"banks-a-loss"``. Later releases may add kinds."""
    cost: float
    """The share that they cost together."""
    sentence: str
    """What the policy does wrong, with the costliest example."""


@attrs.frozen(repr=False)
class Critique:
    """How strong a policy is, and what to mend first. Get one from :func:`critique`, and print it.

    The costs of the habits add up to ``0.5 - strength``.
    """

    strength: float
    """Its exact share against perfect play, as :func:`strength` gives it."""
    habits: tuple[Habit, ...]
    """All its mistakes, sorted into kinds, with the costliest first."""
    mistakes: tuple[Mistake, ...]
    """Its 20 costliest mistakes, with the costliest first."""

    def to_rows(self) -> list[dict[str, Any]]:
        """Return a dict for each habit, for ``csv.DictWriter`` or ``pandas.DataFrame``."""
        return [attrs.asdict(habit) for habit in self.habits]

    def __str__(self) -> str:
        share = f"It takes {self.strength:.2%} against perfect play"
        if not self.habits:
            return f"{share}, and makes no mistake."
        return "\n".join(
            [
                f"{share}, {100 * (0.5 - self.strength):.2f} points short of an even game.",
                "\nIts habits, and the points that each costs:",
                *_habit_lines(self.habits),
                "\nPositions to try:",
                *_mistake_lines(self.mistakes),
            ]
        )

    def __repr__(self) -> str:
        return f"<Critique: strength {self.strength:.2%}, {len(self.habits)} habits>"


def critique(policy: Policy, rules: Rules = PIG) -> Critique:
    """Find where a policy falls short of perfect play. It takes what :func:`evaluate` takes.

    >>> result = critique(HoldAt(1), PIGLET)
    >>> round(result.strength + sum(habit.cost for habit in result.habits), 9)
    0.5
    """
    games = GamesAgainstPerfectPlay(policy, check_rules(rules))
    costs: defaultdict[str, float] = defaultdict(float)
    examples: dict[str, WrongChoice] = {}
    costliest: list[tuple[float, int, WrongChoice]] = []  # A heap. The number settles ties.
    for number, wrong in enumerate(games.wrong_choices()):
        cost, _, start, choice, best = wrong
        kind = kind_of_mistake(start, choice.total, best)
        costs[kind] += cost
        if cost > examples.setdefault(kind, wrong)[0]:
            examples[kind] = wrong
        push = heappush if number < _LISTED_MISTAKES else heappushpop
        push(costliest, (cost, -number, wrong))

    habits = []
    for kind in sorted(costs, key=costs.__getitem__, reverse=True):
        example = _as_mistake(examples[kind])
        habits.append(Habit(kind, costs[kind], sentence_for(kind, example.state, example.best)))
    mistakes = [_as_mistake(wrong) for *_, wrong in sorted(costliest, reverse=True)]
    return Critique(games.strength, tuple(habits), tuple(mistakes))


def _as_mistake(wrong: WrongChoice) -> Mistake:
    cost, visits, start, choice, best = wrong
    return Mistake(with_points(start, choice.total, False, choice.last_throw), best, visits, cost)


def _habit_lines(habits: tuple[Habit, ...]) -> list[str]:
    rows = [(habit.cost, habit.sentence) for habit in habits[:_SHOWN]]
    if lesser := habits[_SHOWN:]:
        rows.append((sum(habit.cost for habit in lesser), "All else."))
    return [
        fill(sentence, _WIDTH, initial_indent=f"{100 * cost:7.2f}  ", subsequent_indent=" " * 9)
        for cost, sentence in rows
    ]


def _mistake_lines(mistakes: tuple[Mistake, ...]) -> list[str]:
    lines = ["   cost  moving  score  opponent  turn total  best"]
    for mistake in mistakes[:_SHOWN]:
        state = mistake.state
        after = f", after a throw of {state.last_throw}" if state.last_throw else ""
        lines.append(
            f"{100 * mistake.cost:7.3f}  {'second' if state.current else 'first':6}{state.score:7}"
            f"{state.opponent_scores[0]:10}{state.turn_total:12}  {mistake.best}{after}"
        )
    return lines
