"""Measuring a policy by its mistakes: in all its games, or in a sample of them.

A wrong choice gives away the difference between the two actions' shares, with perfect
play from there on. In a game against perfect play, these differences add up on average
to exactly what the policy's share falls short of one half.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import accumulate
from random import Random

import attrs

from .._game.bot import Bot, check_policy_type, to_action, view_of
from .._game.events import TurnEnded
from .._game.game import PigGame
from .._game.log import turn_limit
from .._game.protocols import Policy
from .._game.seats import check_seed
from .._rules import checks
from .._rules.enums import HOLD, ROLL, Action
from .._rules.errors import PolicyError, SetupError
from .._rules.rules import PIG, Rules
from .._rules.state import State, opening
from ._chain import chain_of, tracer_for
from ._fixes import Rule, RuleFinder
from ._habits import Critique, Fix, Habits, WrongChoice, kind_of_mistake
from ._sample import ROUNDING, Sample
from ._solution import Optimal, solved_table
from ._tracer import ImpurePolicyError, PolicyTracer, Trace
from ._turn import Plan, check_rules

# Turns are first cut short at this chance, which is quicker. If that neglects too much
# of a game, the analysis starts again, and follows them further.
_LEAST_CHANCE = 1e-11
_MOST_NEGLECTED = 5e-10

_LEAST_GAIN = 0.0001  # What a fix must gain to be worth a line of a bot.
_SAMPLED_TURNS = 400  # The search for fixes looks at this many.

# With no number of games, a larger table is sampled to this margin.
_MARGIN = 0.005
_MOST_GAMES = 20_000


def critique(
    policy: Policy,
    rules: Rules = PIG,
    *,
    games: int | None = None,
    seed: int | None = None,
    table_size: int = 2,
) -> Critique:
    """Find where a policy falls short of perfect play, and how to mend it.

    Without ``games`` it is exact, and the policy is one that :func:`evaluate` takes.

    >>> result = critique(HoldAt(1), PIGLET)
    >>> round(result.strength + sum(habit.cost for habit in result.habits), 9)
    0.5

    With ``games``, 2 or more, any policy will do. It plays that many, from each seat
    in turn. ``seed`` repeats the dice and the policy's stream.

    >>> low, high = critique(HoldAt(1), PIGLET, games=200, seed=1).interval
    >>> low < result.strength < high
    True

    With a ``table_size`` of 3 or more it plays among :class:`Expert` opponents, and is
    always sampled: without ``games``, to half a percentage point either way, or for
    20,000 games. The costs of its habits are then estimates.
    """
    table_size = checks.whole("table_size", table_size, 2, checks.MAX_PLAYERS)
    if games is None and table_size == 2:
        if seed is not None:
            raise SetupError(
                "a seed repeats sampled games: give games too, or leave the seed out"
            )
        return analyse(policy, rules)
    most = _MOST_GAMES if games is None else checks.whole("games", games, 2)
    policy, seed = check_policy_type(policy), check_seed(seed)
    sample = Sample(checks.instance("rules", rules, Rules), table_size)
    first = first_seed(seed)
    for number in range(most):
        seats = [sample.opponent] * table_size
        seat = (first + number) % table_size
        sample.add(seat, *play_one(policy, seat, seats, rules, first + number))
        is_time_to_look = games is None and sample.games % (10 * table_size) == 0
        if is_time_to_look and sample.margin <= _MARGIN:
            break
    return sample.critique()


def first_seed(seed: int | None) -> int:
    """Return the seed of a sample's first game. Those of the others count on from it."""
    return int(Random(None if seed is None else f"critique:{seed:x}").random() * 2**53)


def play_one(
    policy: Policy, seat: int, others: Sequence[Policy], rules: Rules, seed: int
) -> tuple[list[State], list[tuple[State, Action]]]:
    """Return the positions between the turns of a game, and the policy's choices."""
    view = view_of(policy).seated(seed, 0, seat)
    name, choices = view.name, []

    def ask(state: State) -> Action:
        action = to_action(view.ask(state), name)
        choices.append((state, action))
        return action

    bots = [Bot(f"Opponent {n}", other) for n, other in enumerate(others)]
    bots[seat] = Bot("Policy", attrs.evolve(view, ask=ask, drawing_from=None))
    game = PigGame(bots, rules, seed=seed, first=bots[0].name)
    game.play(max_turns=turn_limit(rules, len(bots)))
    ends = [event.state for event in game.history if isinstance(event, TurnEnded)]
    return [opening(len(bots), 0, rules), *ends], choices


def analyse(policy: Policy, rules: Rules) -> Critique:
    """Return the exact critique at a table of two, or raise `ImpurePolicyError`."""
    analysis = _Analysis(policy, rules, _LEAST_CHANCE)
    if analysis.neglected > _MOST_NEGLECTED:
        analysis = _Analysis(policy, rules, PolicyTracer.least_chance)
    return analysis.critique()


class _RecordingTracer(PolicyTracer):
    """Keeps the trace of each turn that a chain has asked for."""

    def __init__(self, policy: Policy, rules: Rules, least_chance: float) -> None:
        super().__init__(policy, rules)
        self.least_chance = least_chance
        self.recorded: dict[State, Trace] = {}

    def plans(self, states: Sequence[State]) -> list[Plan]:
        traces = self.traces(states)
        self.recorded.update(zip(states, traces, strict=True))
        return [trace.plan for trace in traces]


_Turn = tuple[State, Trace, float]
"""The start of one of the policy's turns, how it plays it, and its visits in a game."""


class _Analysis:
    """All games of a policy against perfect play, from both seats."""

    def __init__(self, policy: Policy, rules: Rules, least_chance: float) -> None:
        start = opening(2, 0, check_rules(rules))
        self._rules = rules
        self._tracer = mine = _RecordingTracer(policy, rules, least_chance)
        perfect = tracer_for(Optimal(), rules)
        self._chains = (
            chain_of(start, (mine, perfect)),
            chain_of(start, (perfect, mine)),
        )
        self._turns: list[_Turn] = [
            (state, mine.recorded[state], visits / 2)
            for seat, chain in enumerate(self._chains)
            for state, visits in chain.turns
            if state.current == seat
        ]
        self._strength = (self._chains[0].shares[0] + self._chains[1].shares[1]) / 2
        self.neglected = sum([trace.neglected * n for _, trace, n in self._turns])

    def critique(self) -> Critique:
        habits = Habits(self._wrong_choices(self._turns), self._rules)
        fixes = dict(self._fixes(habits)) if habits.costs else {}
        return Critique(self._strength, habits.with_fixes(fixes), habits.mistakes())

    def _wrong_choices(self, turns: Iterable[_Turn]) -> Iterator[WrongChoice]:
        """Price each choice in these turns, a whole turn from one look at the solution."""
        table = solved_table(self._rules)
        for start, trace, visits in turns:
            choices = trace.choices
            values = table.values_in_turn(start, choices[-1].total if choices else 0)
            for total, last_throw, reach, holds in choices:
                roll, hold = values(total, last_throw)
                if roll > hold:
                    best, loss = ROLL, holds * (roll - hold)
                else:
                    best, loss = HOLD, (1 - holds) * (hold - roll)
                if loss and abs(roll - hold) > ROUNDING and visits * reach * loss > 0:
                    times = visits * reach
                    yield times * loss, times, start, total, last_throw, best

    def _fixes(self, habits: Habits) -> Iterator[tuple[str, Fix]]:
        """Yield each kind of habit for which a fix is found, with that fix."""
        # Turns are picked at even steps of their visits, so that all weigh the same.
        running = [*accumulate(visits for *_, visits in self._turns)]
        weight = running[-1] / _SAMPLED_TURNS
        picks = [
            bisect_left(running, (n + 0.5) * weight) for n in range(_SAMPLED_TURNS)
        ]
        sample = [self._turns[pick] for pick in picks]
        finder = RuleFinder([turn[:2] for turn in sample], self._rules)
        kinds = [self._kinds_in(turn) for turn in sample]
        for kind, example in habits.examples.items():
            if habits.costs[kind] >= _LEAST_GAIN:
                estimate, rule = finder.best(example.best, [kind in k for k in kinds])
                if estimate * weight >= _LEAST_GAIN:
                    gain = self._gain_of(rule)
                    if gain >= _LEAST_GAIN:
                        yield kind, Fix(rule.code, gain)

    def _kinds_in(self, turn: _Turn) -> set[str]:
        return {
            kind_of_mistake(start, total, best)
            for _, _, start, total, _, best in self._wrong_choices([turn])
        }

    def _gain_of(self, rule: Rule) -> float:
        """Return exactly what the policy gains, if this rule is put first in it."""
        view = self._tracer.view
        failures = PolicyError if view.ask_turns else Exception
        try:
            shares = [
                chain.shares_with(partial(self._changes, rule, seat))[seat]
                for seat, chain in enumerate(self._chains)
            ]
        except ImpurePolicyError:
            raise
        except failures:  # The rule leads it to a position that it is not made for.
            return 0.0
        return sum(shares) / 2 - self._strength

    def _changes(self, rule: Rule, seat: int, states: list[State]) -> dict[State, Plan]:
        starts = [state for state in states if state.current == seat]
        for condition in rule.conditions:
            starts = [*filter(condition.is_met, starts)]
        recorded = self._tracer.recorded
        starts = [start for start in starts if rule.changes(start, recorded[start])]
        overrides = [(rule.action, rule.limit.total(start)) for start in starts]
        traces = self._tracer.traces(starts, overrides)
        return {start: trace.plan for start, trace in zip(starts, traces, strict=True)}
