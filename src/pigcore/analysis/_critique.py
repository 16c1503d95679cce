"""Measuring a policy by its mistakes: in all its games, or in a sample of them.

A wrong choice gives away the difference between the two actions' shares, with perfect
play from there on. In a game against perfect play, these differences add up on average
to exactly what the policy's share falls short of one half.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from random import Random

import attrs

from .._game.bot import Bot, check_policy_type, to_action, view_of
from .._game.events import TurnEnded
from .._game.game import PigGame
from .._game.log import turn_limit
from .._game.protocols import Policy
from .._game.seats import check_seed
from .._judging.habits import Critique, Fix, Habits, WrongChoice, namer_for
from .._judging.sample import MOST_GAMES, ROUNDING, Sample
from .._rules import checks
from .._rules.enums import HOLD, ROLL, Action
from .._rules.errors import PolicyError, SetupError
from .._rules.rules import PIG, Rules
from .._rules.state import State, opening
from .._solving.chain import chain_of, tracer_for
from .._solving.solution import Optimal, solved_table
from .._solving.tracer import ImpurePolicyError, PolicyTracer, Trace
from .._solving.turn import Plan, check_rules
from ._fixes import Rule, RuleFinder

# Turns are first cut short at this chance, which is quicker. If that neglects too much
# of a game, the analysis starts again, and follows them further.
_LEAST_CHANCE = 1e-11
_MOST_NEGLECTED = 5e-10

_LEAST_GAIN = 0.0001  # What a fix must gain to be worth a line of a bot.
_HABITS_TO_FIX = 3  # To try a fix takes about a quarter of the analysis itself.
_SAMPLED_TURNS = 400  # The search for fixes looks at this many.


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
    most = MOST_GAMES if games is None else checks.whole("games", games, 2)
    policy, seed = check_policy_type(policy), check_seed(seed)
    sample = Sample(checks.instance("rules", rules, Rules), table_size)
    first = first_seed(seed)
    for number in range(most):
        seats = [sample.opponent] * table_size
        seat = (first + number) % table_size
        sample.add(seat, *play_one(policy, seat, seats, rules, first + number))
        is_time_to_look = games is None and sample.games % (10 * table_size) == 0
        if is_time_to_look and sample.is_precise:
            break
    return sample.critique()


def first_seed(seed: int | None) -> int:
    """Return the seed of a sample's first game. The later ones count on from it."""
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
        self._table = solved_table(rules)
        self._turns: list[_Turn] = [
            (state, mine.recorded[state], visits / 2)
            for seat, chain in enumerate(self._chains)
            for state, visits in chain.turns()
            if state.current == seat
        ]
        self._strength = (self._chains[0].shares[0] + self._chains[1].shares[1]) / 2
        self.neglected = sum([trace.neglected * n for _, trace, n in self._turns])

    def critique(self) -> Critique:
        by_turn = ((turn[0], self._wrong_choices(turn)) for turn in self._turns)
        habits = Habits(by_turn, self._rules)
        fixes = dict(self._fixes(habits)) if habits.costs else {}
        return Critique(self._strength, habits.with_fixes(fixes), habits.mistakes())

    def _wrong_choices(self, turn: _Turn) -> Iterator[WrongChoice]:
        """Price each choice of a turn, all from one look at the solution."""
        start, trace, visits = turn
        table, choices = self._table, trace.choices
        values = table.values_in_turn(start, choices[-1].total if choices else 0)
        banks = table.plan(start).banks
        lowest_bank = banks[0][0] if banks else 0
        for total, last_throw, reach, holds in choices:
            if total < lowest_bank and not holds:
                continue  # It rolls, and so does perfect play.
            roll, hold = values(total, last_throw)
            if roll > hold:
                best, loss = ROLL, holds * (roll - hold)
            else:
                best, loss = HOLD, (1 - holds) * (hold - roll)
            cost = visits * reach * loss
            if cost > 0 and abs(roll - hold) > ROUNDING:
                yield cost, visits * reach, total, last_throw, best

    def _fixes(self, habits: Habits) -> Iterator[tuple[str, Fix]]:
        """Yield each kind of habit for which a fix is found, with that fix."""
        # Turns are picked at even steps of their visits, so that all weigh the same.
        running = [*accumulate(visits for *_, visits in self._turns)]
        weight = running[-1] / _SAMPLED_TURNS
        marks = [(number + 0.5) * weight for number in range(_SAMPLED_TURNS)]
        picks = [bisect_left(running, mark) for mark in marks]
        sample = [self._turns[pick] for pick in picks]
        starts, traces, _ = zip(*sample, strict=True)
        finder = RuleFinder(starts, traces, self._rules)
        kinds_in = {pick: self._kinds_in(self._turns[pick]) for pick in {*picks}}
        for kind in habits.kinds[:_HABITS_TO_FIX]:
            has_habit = [kind in kinds_in[pick] for pick in picks]
            estimate, rule = finder.best(habits.examples[kind], has_habit)
            gain = self._gain_of(rule) if estimate * weight >= _LEAST_GAIN else 0.0
            if gain >= _LEAST_GAIN:
                yield kind, Fix(rule.code, gain)

    def _kinds_in(self, turn: _Turn) -> set[str]:
        kind_of = namer_for(turn[0])
        wrong_choices = self._wrong_choices(turn)
        return {kind_of(total, best) for _, _, total, _, best in wrong_choices}

    def _gain_of(self, rule: Rule) -> float:
        """Return exactly what the policy gains, if this rule is put first in it."""
        failures = PolicyError if self._tracer.view.ask_turns else Exception
        try:
            shares = [self._share_with(rule, seat) for seat in (0, 1)]
        except ImpurePolicyError:
            raise
        except failures:  # The rule leads it to a position that it is not made for.
            return 0.0
        return sum(shares) / 2 - self._strength

    def _share_with(self, rule: Rule, seat: int) -> float:
        def plans_of(starts: list[State]) -> list[Plan]:
            traces = self._tracer.traces(starts, [*map(rule.override, starts)])
            return [trace.plan for trace in traces]

        # To hold sooner takes no new answers, so one turn stands for all that go alike.
        limit, alike = rule.limit, defaultdict(list)
        for start, trace, _ in self._turns:
            is_changed = start.current == seat and limit.changes(start, trace)
            if is_changed and rule.fits(start):
                key = trace if limit.action is HOLD else start
                alike[key, limit.total(start)].append(start)
        changes = {}
        plans = plans_of([group[0] for group in alike.values()])
        for group, plan in zip(alike.values(), plans, strict=True):
            changes.update(dict.fromkeys(group, plan))
        return self._chains[seat].share_with(seat, changes, plans_of)
