"""A critique as a result: wrong choices, sorted into habits and put into words."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from math import floor, inf
from textwrap import fill
from typing import Any, NamedTuple

import attrs

from .._rules.dice import Throw
from .._rules.enums import HOLD, ROLL, Action
from .._rules.rules import Rules
from .._rules.state import State, with_points
from .._support.text import Displayed
from .races import break_even, goal_of

_LISTED_MISTAKES = 20
_SHOWN = 5  # The text has this many habits, and this many positions.
_WIDTH = 79
_INDENT = " " * 9

# These two are parts of the target.
_NEAR_THE_END = 0.7
_FAR_APART = 0.2

_SENTENCES = {
    "banks-a-loss": "It banks a losing score in its last turn",
    "early-in-last-round": "It holds too early as it opens the last round",
    "late-in-last-round": "It rolls too long as it opens the last round",
    "settles-for-a-tie": "It settles for a tie, when one more throw is worth more",
    "risks-a-tie": "It rolls on when a tie is worth more",
    "risks-a-win": "It rolls on when holding would win the game",
    "stops-at-target": "It stops at the target, while an opponent still has a turn",
    "rolls-past-target": "It rolls on past the target, with a large enough lead",
    "early-when-threatened": "It holds too early when an opponent is near the target",
    "late-when-threatened": "It rolls too long when an opponent is near the target",
    "early-near-target": "It holds too early when it leads near the target",
    "late-near-target": "It rolls too long when it leads near the target",
    "early-when-behind": "It holds too early when far behind",
    "late-when-behind": "It rolls too long when far behind",
    "early-when-ahead": "It holds too early when far ahead",
    "late-when-ahead": "It rolls too long when far ahead",
    "early-when-close": "It holds too early in a close game",
    "late-when-close": "It rolls too long in a close game",
}


@attrs.frozen
class Mistake:
    """A position in which a policy does not play its best."""

    state: State
    """The position."""
    best: Action
    """The better action there."""
    visits: float
    """How often it arises in a game, as the mean of all seats.

    In a sampled critique, it is how often the policy went wrong there, in a game.
    """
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
    """What the policy does wrong, the costliest example, and what its fix gains."""
    fix: str | None = attrs.field(default=None, kw_only=True)
    """An ``if`` statement in terms of ``state``, to put first in the bot.

    An exact critique searches for a fix for each of its three costliest habits, tries
    it by itself, exactly, and keeps it if it gains at least 0.01 percentage points.
    Any critique has the two fixes that no bot can lose by: to bank a win, and not to
    bank a loss. Otherwise it is ``None``.
    """


@attrs.frozen(repr=False)
class Critique(Displayed):
    """How strong a policy is, and what to mend first. Get one from :func:`critique`.

    At a table of two, the costs of the habits add up to ``0.5 - strength``.
    """

    strength: float
    """Its share of the wins: as :func:`strength` gives it, or else estimated."""
    habits: tuple[Habit, ...]
    """All its mistakes, sorted into kinds, with the costliest first."""
    mistakes: tuple[Mistake, ...]
    """Its costliest mistake in each of up to 20 situations, the costliest first."""
    interval: tuple[float, float] = attrs.field(kw_only=True)
    """The 95% confidence interval of the strength. An exact one is its own interval."""
    games: int = attrs.field(default=0, kw_only=True)
    """How many games it was sampled from: 0, if it is exact."""
    _table_size: int = attrs.field(default=2, kw_only=True)

    @interval.default
    def _exact_interval(self) -> tuple[float, float]:
        return self.strength, self.strength

    @property
    def is_exact(self) -> bool:
        """Whether it was worked out, rather than sampled by playing."""
        return not self.games

    def to_rows(self) -> list[dict[str, Any]]:
        """Return a dict for each habit, for ``csv.DictWriter`` or a data frame."""
        return [attrs.asdict(habit) for habit in self.habits]

    def __str__(self) -> str:
        lines = [fill(self._summary(), _WIDTH)]
        if not self.is_exact:
            low, high = self.interval
            lines.append(
                f"That is sampled from {self.games:,} games: "
                f"the 95% interval is {low:.2%} to {high:.2%}."
            )
        if self.habits:
            lines += [*_habit_lines(self.habits), *_mistake_lines(self.mistakes)]
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<Critique: strength {self.strength:.2%}, {len(self.habits)} habits>"

    def _summary(self) -> str:
        about = "" if self.is_exact else "about "
        takes = f"It takes {about}{self.strength:.2%}"
        if self._table_size > 2:
            return (
                f"{takes} among Experts at a table of {self._table_size}, "
                f"where a fair share is {1 / self._table_size:.2%}."
            )
        if self.habits:
            short = 100 * (0.5 - self.strength)
            verdict = f"{short:.2f} percentage points short"
        else:
            verdict = "and makes no mistake" if self.is_exact else "and made no mistake"
        return f"{takes} against perfect play, {verdict}."


def _habit_lines(habits: tuple[Habit, ...]) -> list[str]:
    lines = ["\nIts habits, and the percentage points that each costs:"]
    for habit in habits[:_SHOWN]:
        cost = f"{100 * habit.cost:7.2f}  "
        lines.append(
            fill(habit.sentence, _WIDTH, initial_indent=cost, subsequent_indent=_INDENT)
        )
        if habit.fix:
            lines.append(f"{_INDENT}  {habit.fix}")
    if habits[_SHOWN:]:
        rest = sum(habit.cost for habit in habits[_SHOWN:])
        lines.append(f"{100 * rest:7.2f}  All else.")
    if any(habit.fix for habit in habits[:_SHOWN]):
        lines.append("Put one fix first in the bot, and then measure it again.")
    return lines


def _mistake_lines(mistakes: tuple[Mistake, ...]) -> list[str]:
    lines = ["\nPositions to try:", "   cost  seat  score  opponents  turn total  best"]
    for mistake in mistakes[:_SHOWN]:
        state = mistake.state
        lines.append(
            f"{100 * mistake.cost:7.3f}{state.current:6}{state.score:7}  "
            f"{_opponents(state):>9}{state.turn_total:12}  "
            f"{mistake.best}{_circumstances(state)}"
        )
    return lines


def _opponents(state: State) -> str:
    return ", ".join(map(str, state.opponent_scores))


def _circumstances(state: State) -> str:
    words = f" after a throw of {state.last_throw}" if state.last_throw else ""
    if state.rounds_left:
        words += f" (rounds left: {state.rounds_left})"
    return words


# Sorting wrong choices into habits.

WrongChoice = tuple[float, float, int, Throw | None, Action]
"""Its cost, its visits, the turn total, the last throw and the best action.

There can be millions, so it is a plain tuple. A position is built only for those shown.
"""


class Fix(NamedTuple):
    """Advice that can be pasted, and the share that it gains, if that is known."""

    code: str
    gain: float = 0.0


_SURE_FIXES = {
    "risks-a-win": Fix(
        'if not state.needed and not state.seats_to_follow: return "hold"'
    ),
    "banks-a-loss": Fix(
        'if state.needed > 1 and state.can_hold and state.hold().is_over: return "roll"'
    ),
}
"""No bot can lose by these, under any rules."""


class Habits:
    """Wrong choices, added up by their kind."""

    def __init__(
        self, turns: Iterable[tuple[State, Iterable[WrongChoice]]], rules: Rules
    ) -> None:
        self.costs: defaultdict[str, float] = defaultdict(float)
        self._apart = apart = _far_apart(rules)
        # Only the costliest choice of each kind is kept, for each stretch of scores.
        stretches: dict[object, dict[str, tuple[State, WrongChoice]]] = {}
        for start, wrong_choices in turns:
            kind_of = namer_for(start)
            stretch = start.score // apart, max(start.opponent_scores) // apart
            costliest = stretches.setdefault(stretch, {})
            for wrong in wrong_choices:
                cost, _, total, _, best = wrong
                kind = kind_of(total, best)
                self.costs[kind] += cost
                known = costliest.get(kind)
                if known is None or cost > known[1][0]:
                    costliest[kind] = start, wrong
        self._mistakes = [
            (kind, _mistake(start, wrong))
            for costliest in stretches.values()
            for kind, (start, wrong) in costliest.items()
        ]
        self._mistakes.sort(key=lambda pair: pair[1].cost, reverse=True)
        self.examples = dict(reversed(self._mistakes))
        """The costliest mistake of each kind."""

    @property
    def kinds(self) -> list[str]:
        """The kinds of habit, with the costliest first."""
        return sorted(self.costs, key=self.costs.__getitem__, reverse=True)

    def with_fixes(self, fixes: Mapping[str, Fix]) -> tuple[Habit, ...]:
        """Return the habits, with the costliest first."""
        habits = []
        for kind in self.kinds:
            fix = fixes.get(kind) or _SURE_FIXES.get(kind)
            sentence = _sentence(kind, self.examples[kind], fix)
            code = fix.code if fix else None
            habits.append(Habit(kind, self.costs[kind], sentence, fix=code))
        return tuple(habits)

    def mistakes(self) -> tuple[Mistake, ...]:
        """Return the costliest mistakes, but for those that are like a costlier one."""
        listed: list[Mistake] = []
        for _, mistake in self._mistakes:
            if not any(self._are_alike(mistake, other) for other in listed):
                listed.append(mistake)
        return tuple(listed[:_LISTED_MISTAKES])

    def _are_alike(self, one: Mistake, other: Mistake) -> bool:
        a, b = one.state, other.state
        return (
            one.best is other.best
            and a.is_final_round == b.is_final_round
            and abs(a.score - b.score) < self._apart
            and abs(max(a.opponent_scores) - max(b.opponent_scores)) < self._apart
        )


@lru_cache(maxsize=4)
def _far_apart(rules: Rules) -> float:
    """Return the lead from which a game is not close. With rounds: one good turn."""
    return break_even(rules) if rules.rounds else _FAR_APART * rules.target


def situation_of(state: State) -> str:
    """Return how the game stands, by the banked scores, as in "when-close"."""
    mine, theirs = state.score, max(state.opponent_scores)
    if max(mine, theirs) >= _NEAR_THE_END * goal_of(state):
        return "near-target" if mine > theirs else "when-threatened"
    if abs(mine - theirs) >= _far_apart(state.rules):
        return "when-ahead" if mine > theirs else "when-behind"
    return "when-close"


def namer_for(start: State) -> Callable[[int, Action], str]:
    """Return what names a mistake in this turn, by the total and the best action."""
    mine, theirs = start.score, max(start.opponent_scores)
    is_followed = bool(start.seats_to_follow)
    if start.rounds_left == 1 and is_followed:
        situation, goal = "in-last-round", inf
    else:
        situation, goal = situation_of(start), goal_of(start)
    early, late = f"early-{situation}", f"late-{situation}"

    def kind_of(total: int, best: Action) -> str:
        score = mine + total
        if score < theirs and start.is_final_round:
            return "banks-a-loss"
        if score < goal:
            return late if best is HOLD else early
        if score == theirs:
            return "risks-a-tie" if best is HOLD else "settles-for-a-tie"
        if best is ROLL:
            return "stops-at-target"
        return "rolls-past-target" if is_followed else "risks-a-win"

    return kind_of


def _mistake(start: State, wrong: WrongChoice) -> Mistake:
    cost, visits, total, last_throw, best = wrong
    return Mistake(with_points(start, total, False, last_throw), best, visits, cost)


def _sentence(kind: str, example: Mistake, fix: Fix | None) -> str:
    state = example.state
    did = "holds" if example.best is ROLL else "rolls"
    sentence = (
        f"{_SENTENCES[kind]}: with {state.score} against {_opponents(state)} "
        f"it {did} at {state.turn_total}{_circumstances(state)}."
    )
    if fix and fix.gain:
        gain = floor(10_000 * fix.gain) / 100
        sentence += f" Its fix gains {gain:.2f} percentage points."
    return sentence
