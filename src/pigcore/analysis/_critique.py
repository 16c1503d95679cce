"""Measuring a policy by its mistakes: in all its games against perfect play, or in a sample.

A wrong choice gives away the difference between the two actions' shares, with perfect play from
there on. In a game against perfect play, these differences add up on average to exactly what the
policy's share falls short of one half. That holds for a policy with a memory or chance too.

This module is the arena's door to analysis.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from heapq import heappush, heappushpop
from math import sqrt
from random import Random
from textwrap import fill
from typing import Any

import attrs

from .._game.bot import Bot, check_policy_type, to_action, view_of
from .._game.game import PigGame
from .._game.log import turn_limit
from .._game.protocols import Policy
from .._game.seats import check_seed
from .._rules import checks
from .._rules.dice import Throw
from .._rules.enums import HOLD, ROLL, Action
from .._rules.errors import SetupError
from .._rules.rules import PIG, Rules
from .._rules.state import State, opening, with_points
from .._support.text import Displayed
from ._chain import Chain, tracer_for
from ._races import break_even, goal_of
from ._solution import Optimal, keep_table, solve, solved_table
from ._tracer import FirstHolds, ImpurePolicyError, PolicyTracer, Trace
from ._turn import Plan, check_rules

__all__ = [
    "ImpurePolicyError",
    "keep_table",
    "solved_table",
]  # These are only passed on.

_ROUNDING = 1e-10  # Actions whose shares differ by less are equally good.
_MOST_NEGLECTED = (
    5e-10  # No result is off by more than the chance that a turn was cut short.
)
Z_95 = (
    1.959963984540054  # 95% of a normal distribution lies within this many deviations.
)
_RARE_COST = (
    2 / 3
)  # The share that a mistake is taken to cost, if it is too rare to be seen.
_LISTED_MISTAKES = 20
_SHOWN = 5  # The text has this many habits, and this many positions.
_WIDTH = 79
_NEAR_THE_END = 0.7  # These two are parts of the target.
_FAR_APART = 0.2
_far_apart = lru_cache(maxsize=4)(break_even)  # With fixed rounds, it is one good turn.

_SENTENCES = {
    "banks-a-loss": "It banks a losing score when the opponent has reached the target",
    "early-in-last-round": "It holds too early as it opens the last round",
    "late-in-last-round": "It rolls too long as it opens the last round",
    "settles-for-a-tie": "It settles for a tie, when one more throw is worth more",
    "risks-a-tie": "It rolls on when a tie is worth more",
    "risks-a-win": "It rolls on when holding would win the game",
    "stops-at-target": "It stops at the target, while the opponent still has a turn",
    "rolls-past-target": "It rolls on past the target, with a lead that is large enough",
    "early-when-threatened": "It holds too early when the opponent is near the target",
    "late-when-threatened": "It rolls too long when the opponent is near the target",
    "early-near-target": "It holds too early when it leads near the target",
    "late-near-target": "It rolls too long when it leads near the target",
    "early-when-behind": "It holds too early when far behind",
    "late-when-behind": "It rolls too long when far behind",
    "early-when-ahead": "It holds too early when far ahead",
    "late-when-ahead": "It rolls too long when far ahead",
    "early-when-close": "It holds too early in a close game",
    "late-when-close": "It rolls too long in a close game",
}
_SENTENCES_FOR_ROUNDS = {
    **_SENTENCES,
    "banks-a-loss": "It banks a losing score in its last turn",
}

WrongChoice = tuple[float, float, State, int, Throw | None, Action]
"""Its cost, its visits, the start of its turn, the total, the last throw, and the best action.

There can be millions, so this is a plain tuple, and a position is built only for those shown.
"""

Answers = dict[tuple[object, ...], Trace]
"""What a policy told an analysis, by `_turn_of`. It pickles, even where the rules do not."""


@attrs.frozen
class Mistake:
    """A position in which a policy does not play its best."""

    state: State
    """The position."""
    best: Action
    """What perfect play does there."""
    visits: float
    """How often it arises in a game against perfect play, as the mean of both seats.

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
    """What the policy does wrong, with the costliest example."""


@attrs.frozen(repr=False)
class Critique(Displayed):
    """How strong a policy is, and what to mend first. Get one from :func:`critique`, and print it.

    The costs of the habits add up to ``0.5 - strength``.
    """

    strength: float
    """Its share against perfect play: as :func:`strength` gives it, or else estimated."""
    habits: tuple[Habit, ...]
    """All its mistakes, sorted into kinds, with the costliest first."""
    mistakes: tuple[Mistake, ...]
    """Its 20 costliest mistakes, with the costliest first."""
    interval: tuple[float, float] = attrs.field(
        default=attrs.Factory(lambda self: (self.strength,) * 2, takes_self=True),
        kw_only=True,
    )
    """The 95% confidence interval of the strength. An exact one is its own interval."""
    games: int = attrs.field(default=0, kw_only=True)
    """How many games it was sampled from: 0, if it is exact."""

    @property
    def is_exact(self) -> bool:
        """Whether it was worked out, rather than sampled by playing."""
        return not self.games

    def to_rows(self) -> list[dict[str, Any]]:
        """Return a dict for each habit, for ``csv.DictWriter`` or ``pandas.DataFrame``."""
        return [attrs.asdict(habit) for habit in self.habits]

    def __str__(self) -> str:
        if not self.habits:
            return self._summary()
        return "\n".join(
            [
                self._summary(),
                "\nIts habits, and the points that each costs:",
                *_habit_lines(self.habits),
                "\nPositions to try:",
                *_mistake_lines(self.mistakes),
            ]
        )

    def __repr__(self) -> str:
        return f"<Critique: strength {self.strength:.2%}, {len(self.habits)} habits>"

    def _summary(self) -> str:
        short = f"{100 * (0.5 - self.strength):.2f} points short of an even game"
        if self.is_exact:
            verdict = short if self.habits else "and makes no mistake"
            return f"It takes {self.strength:.2%} against perfect play, {verdict}."
        low, high = self.interval
        verdict = short if self.habits else "and made no mistake"
        return (
            f"It takes about {self.strength:.2%} against perfect play, {verdict}.\n"
            f"That is sampled from {self.games:,} games: "
            f"the 95% interval is {low:.2%} to {high:.2%}."
        )


def critique(
    policy: Policy,
    rules: Rules = PIG,
    *,
    games: int | None = None,
    seed: int | None = None,
) -> Critique:
    """Find where a policy falls short of perfect play.

    Without ``games`` the result is exact, and the policy is one that :func:`evaluate` takes.

    >>> result = critique(HoldAt(1), PIGLET)
    >>> round(result.strength + sum(habit.cost for habit in result.habits), 9)
    0.5

    With ``games``, 2 or more, any policy will do: it plays that many, from each seat in turn, and
    its decisions are priced. ``seed`` repeats the dice and the policy's stream.

    >>> low, high = critique(HoldAt(1), PIGLET, games=200, seed=1).interval
    >>> low < result.strength < high
    True
    """
    if games is None:
        if seed is not None:
            raise SetupError(
                "a seed repeats sampled games: give games too, or leave the seed out"
            )
        return analyse(policy, rules)[0]
    games, policy = checks.whole("games", games, 2), check_policy_type(policy)
    sample = Sample(rules, check_seed(seed))
    for _ in range(games):
        sample.play(policy)
    return sample.critique()


def analyse(
    policy: Policy, rules: Rules, least_chance: float = 1e-11
) -> tuple[Critique, Answers]:
    """Return the exact critique, and the policy's answers that it rests on."""
    start = opening(2, 0, check_rules(rules))
    mine, perfect = (
        _RecordingTracer(policy, rules, least_chance),
        tracer_for(Optimal(), rules),
    )
    strength, turns = 0.0, []
    for seat, tracers in enumerate([(mine, perfect), (perfect, mine)]):
        chain = Chain(start, tracers)
        strength += chain.shares[seat] / 2
        turns += [
            (state, visits / 2)
            for state, visits in chain.turns()
            if state.current == seat
        ]
    neglected = sum(
        [mine.answers[_turn_of(at)].neglected * visits for at, visits in turns]
    )
    if neglected > _MOST_NEGLECTED and least_chance > PolicyTracer.least_chance:
        return analyse(policy, rules, PolicyTracer.least_chance)
    return Critique(
        strength, *_habits_and_mistakes(mine.wrong_choices(turns))
    ), mine.answers


def _turn_of(state: State) -> tuple[object, ...]:
    return state.scores, state.current, state.first, state.rounds_left


class _RecordingTracer(PolicyTracer):
    def __init__(self, policy: Policy, rules: Rules, least_chance: float) -> None:
        super().__init__(policy, rules)
        self.least_chance, self.answers = least_chance, Answers()

    def plan(self, state: State) -> Plan:
        self.answers[_turn_of(state)] = trace = self.trace(state)
        return trace.plan

    def wrong_choices(self, turns: list[tuple[State, float]]) -> Iterator[WrongChoice]:
        """Price each choice in these turns, which come with their visits."""
        table = solved_table(self.throws.rules)
        for start, visits in turns:
            choices = self.answers[_turn_of(start)].choices
            values = table.values_in_turn(start, choices[-1].total if choices else 0)
            for total, last_throw, reach, holds in choices:
                roll, hold = values(total, last_throw)
                if roll > hold:
                    best, loss = ROLL, holds * (roll - hold)
                else:
                    best, loss = HOLD, (1 - holds) * (hold - roll)
                if loss and abs(roll - hold) > _ROUNDING and visits * reach * loss > 0:
                    yield (
                        visits * reach * loss,
                        visits * reach,
                        start,
                        total,
                        last_throw,
                        best,
                    )


class Sample:
    """A policy's games against perfect play, from each seat in turn. Read it after any game.

    A game's *skill* is one half less what its mistakes gave away, and its *luck* is the rest of its
    result. Luck is 0 on average, so skill plus any part of luck estimates the policy's share. The
    part is the one that varies least: none for a good policy, and all for one that never wins.
    """

    def __init__(
        self, rules: Rules, seed: int | None, told: Answers | None = None
    ) -> None:
        self._solution, self._told = solve(rules), told
        self._seed = int(
            Random(None if seed is None else f"critique:{seed:x}").random() * 2**53
        )
        self.games = self.decisions = 0
        self.share = self.margin = 0.5
        """The estimate, and how far its 95% interval goes either way."""
        self.difference: str | None = None
        """The first decision that was not as the analysis was `told`, in words."""
        self._mistakes: Counter[tuple[State, Action, float]] = Counter()
        self._sums = [0.0] * 5

    def play(self, policy: Policy) -> None:
        """Play the next game. If the policy raises, the sample stays as it was."""
        seed, rules, decisions = self._seed + self.games, self._solution.rules, []
        view = view_of(policy).seated(seed, 0, seat := seed % 2)
        name = view.name

        def ask(state: State) -> Action:
            decisions.append((state, action := to_action(view.ask(state), name)))
            return action

        bots = [Bot("Perfect", self._solution)]
        bots.insert(seat, Bot("Policy", attrs.evolve(view, ask=ask, drawing_from=None)))
        game = PigGame(bots, rules, seed=seed, first=bots[0].name)
        game.play(max_turns=turn_limit(rules, 2))
        given_away = sum([self._price(state, action) for state, action in decisions])
        self.decisions += len(decisions)
        self.add(0.5 - given_away, game.state.shares[seat])

    def add(self, skill: float, share: float) -> None:
        """Count a game, and bring the estimate up to date."""
        luck = share - skill
        self.games = games = self.games + 1
        terms = skill, luck, skill * skill, luck * luck, skill * luck
        self._sums = [*map(sum, zip(self._sums, terms, strict=True))]
        skill, luck, skill_squared, luck_squared, product = (
            each / games for each in self._sums
        )
        # Luck is measured from its true mean of 0, so that two lost games cannot outweigh skill.
        part = min(1.0, max(0.0, (skill * luck - product) / (luck_squared or 1)))
        mean = skill + part * luck
        variance = skill_squared + 2 * part * product + part**2 * luck_squared - mean**2
        # As in Wilson's interval, a share that lies further off is allowed the variance that it
        # would have, if rare and costly games made up the difference.
        room = _RARE_COST * Z_95**2 / (2 * games)
        self.margin = room + sqrt(
            room**2 + Z_95**2 * max(0.0, variance) / max(1, games - 1)
        )
        self.share = min(0.5, max(0.0, mean))

    def critique(self) -> Critique:
        """Return what two games or more have shown."""
        share, margin, given_away = (
            self.share,
            self.margin,
            self.games / 2 - self._sums[0],
        )
        # The costs are scaled to add up to the estimate, in which luck has a part too.
        scale, wrong = (0.5 - share) / (given_away or 1), []
        for (state, best, loss), times in self._mistakes.items():
            start = state.replace(turn_total=0, last_throw=None)
            cost, visits = scale * loss * times, times / self.games
            wrong.append(
                (cost, visits, start, state.turn_total, state.last_throw, best)
            )
        interval = max(0.0, share - margin), min(0.5, share + margin)
        return Critique(
            share, *_habits_and_mistakes(wrong), interval=interval, games=self.games
        )

    def _price(self, state: State, action: Action) -> float:
        """Take note of a decision, and return the share that it gave away."""
        if self._told is not None and not self.difference:
            turn, here = (
                self._told.get(_turn_of(state)),
                (state.turn_total, state.last_throw),
            )
            chances = (
                [each.holds for each in turn.choices if each[:2] == here]
                if turn
                else []
            )
            if chances in ([], [1.0 if action is ROLL else 0.0]):
                self.difference = (
                    f"in play it {action}s at {state}, unlike in the analysis"
                )
        if action is (best := self._solution(state)):
            return 0.0
        values = self._solution.action_values(state)
        if (loss := values[best] - values[action]) <= _ROUNDING:
            return 0.0
        self._mistakes[state, best, loss] += 1
        return loss


# Sorting wrong choices into habits, and putting them into words.


def _habits_and_mistakes(
    wrong_choices: Iterable[WrongChoice],
) -> tuple[tuple[Habit, ...], tuple[Mistake, ...]]:
    """Return the habits that these choices show, and the costliest of the choices."""
    costs: defaultdict[str, float] = defaultdict(float)
    examples: dict[str, WrongChoice] = {}
    costliest: list[
        tuple[float, int, WrongChoice]
    ] = []  # A heap. The number settles ties.
    for number, wrong in enumerate(wrong_choices):
        cost, _, start, total, _, best = wrong
        kind = _kind_of_mistake(start, total, best)
        costs[kind] += cost
        if cost > examples.setdefault(kind, wrong)[0]:
            examples[kind] = wrong
        push = heappush if number < _LISTED_MISTAKES else heappushpop
        push(costliest, (cost, -number, wrong))
    kinds = sorted(costs, key=costs.__getitem__, reverse=True)
    habits = [
        Habit(kind, costs[kind], _sentence_for(kind, examples[kind])) for kind in kinds
    ]
    mistakes = [
        Mistake(with_points(start, total, False, last_throw), best, visits, cost)
        for *_, (cost, visits, start, total, last_throw, best) in sorted(
            costliest, reverse=True
        )
    ]
    return tuple(habits), tuple(mistakes)


def _kind_of_mistake(start: State, total: int, best: Action) -> str:
    """Name the mistake of not playing `best` at this total, in the turn that begins at `start`."""
    mine, theirs, target = start.score, start.scores[1 - start.current], goal_of(start)
    timing = "late" if best is HOLD else "early"
    if theirs >= target and mine + total < theirs:
        return "banks-a-loss"
    if start.rounds_left == 1 and start.seats_to_follow:
        return f"{timing}-in-last-round"
    if theirs >= target and mine + total == theirs:
        return "risks-a-tie" if best is HOLD else "settles-for-a-tie"
    if mine + total >= target and best is HOLD:
        return "rolls-past-target" if start.seats_to_follow else "risks-a-win"
    if mine + total >= target:
        return "stops-at-target"
    if max(mine, theirs) >= _NEAR_THE_END * target:
        return f"{timing}-near-target" if mine > theirs else f"{timing}-when-threatened"
    far_apart = _far_apart(start.rules) if start.rounds_left else _FAR_APART * target
    if abs(mine - theirs) >= far_apart:
        return f"{timing}-when-{'ahead' if mine > theirs else 'behind'}"
    return f"{timing}-when-close"


def _sentence_for(kind: str, example: WrongChoice) -> str:
    """Say what the habit is, and what perfect play does in the turn of this example."""
    _, _, start, total, last_throw, best = example
    sight, solution = (
        f"with {start.score} against {start.opponent_scores[0]}",
        solve(start.rules),
    )

    def from_there_on(state: State) -> Action:
        return ROLL if best is ROLL and state.turn_total <= total else solution(state)

    first = None if last_throw else FirstHolds(from_there_on, start.rules).lowest(start)
    if left := start.rounds_left:
        sight += f" and {left} round{'s' * (left > 1)} left"
    if last_throw:
        sight += f", after a throw of {last_throw},"
    if best is HOLD:
        perfect = f"holds from {first}" if first and first < total else "holds"
    else:
        perfect = f"rolls on to {first}" if first else "rolls on"
    did = "rolls" if best is HOLD else "holds"
    habit = (_SENTENCES_FOR_ROUNDS if left else _SENTENCES)[kind]
    return f"{habit}: {sight} it {did} at {total}, where perfect play {perfect}."


def _habit_lines(habits: tuple[Habit, ...]) -> list[str]:
    rows = [(habit.cost, habit.sentence) for habit in habits[:_SHOWN]]
    if lesser := habits[_SHOWN:]:
        rows.append((sum(habit.cost for habit in lesser), "All else."))
    return [
        fill(
            sentence,
            _WIDTH,
            initial_indent=f"{100 * cost:7.2f}  ",
            subsequent_indent=" " * 9,
        )
        for cost, sentence in rows
    ]


def _mistake_lines(mistakes: tuple[Mistake, ...]) -> list[str]:
    lines = ["   cost  moving  score  opponent  turn total  best"]
    for mistake in mistakes[:_SHOWN]:
        state = mistake.state
        after = f", after a throw of {state.last_throw}" if state.last_throw else ""
        after += f" (rounds left: {state.rounds_left})" if state.rounds_left else ""
        lines.append(
            f"{100 * mistake.cost:7.3f}  {'second' if state.current else 'first':6}{state.score:7}"
            f"{state.opponent_scores[0]:10}{state.turn_total:12}  {mistake.best}{after}"
        )
    return lines
