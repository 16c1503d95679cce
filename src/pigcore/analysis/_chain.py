"""The exact outcome of two fixed policies, as a Markov chain.

The nodes are the positions in which a turn can start. A bank leads to a higher sum of scores and a
bust to the same, so games are followed from the lowest sum up, two nodes at a time: one for each
seat to be up. Only wipes lead downwards, and the chances that they carry are solved for together.

Fixed rounds end by themselves, so those games are just followed forwards, turn by turn.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from math import inf
from typing import NamedTuple

from .._game.bot import check_policy_type, view_of
from .._game.protocols import Policy
from .._rules import checks
from .._rules.enums import FORCE, SCORE
from .._rules.errors import SetupError, TurnLimitError
from .._rules.rules import PIG, Rules
from .._rules.state import State, after_turn, opening, refuse_if_over
from ._solution import (
    Optimal,
    Solution,
    Table,
    check_position,
    head_to_head,
    solved_table,
)
from ._solver import Vector, fixed_point
from ._tracer import PolicyTracer
from ._turn import NEGLIGIBLE, Plan, check_rules, gains_of, horizon_of, with_wins_merged

_MAX_POSITIONS = 2_000_000
_MAX_ROUNDS = (
    10  # A policy may read both scores, so the work grows with about their cube.
)
_MAX_TURNS = 15_000
_TOLERANCE = 1e-15
_ROUNDING = (
    1e-7  # If a larger part of the games is unaccounted for, they do not all end.
)


def turn_distribution(policy: Policy, state: State) -> dict[int, float]:
    """Return the chance of each change in the mover's banked score this turn, by rising change.

    A bust changes it by 0, unless a house rule gives it points, and a wipe by minus the score. The
    table may be of any size.

    >>> round(turn_distribution(HoldAt(20), State((0, 0)))[0], 6)
    0.624541
    """
    refuse_if_over(checks.instance("state", state, State))
    tracer = PolicyTracer(policy, state.rules)
    plan = tracer.plan(state)
    tracer.confirm()
    changes = {-state.score: plan.wipe}
    changes[0] = changes.get(0, 0.0) + plan.bust
    changes.update(plan.banks)
    return {change: chance for change, chance in changes.items() if chance}


def evaluate(
    first: Policy, second: Policy, rules: Rules = PIG, *, start: State | None = None
) -> tuple[float, float]:
    """Return the exact shares of two policies, with ``first`` in seat 0 and moving first.

    With ``start``, a position of two seats, the game goes on from there under that position's
    rules, and whoever is up there moves first.

    Each policy must be a pure function of the state, or have a pure ``chance_to_hold(state)``, as
    :class:`~pigcore.MixedPolicy` has. If not, :class:`~pigcore.PolicyError` is raised. If their
    games may never end: :class:`~pigcore.TurnLimitError`. At most 10 fixed rounds may be left.

    >>> [round(share, 4) for share in evaluate(HoldAt(20), HoldAt(20))]
    [0.4321, 0.5679]
    """
    start = (
        opening(2, 0, check_rules(rules))
        if start is None
        else _checked_start(start, rules)
    )
    tracers = tracer_for(first, start.rules), tracer_for(second, start.rules)
    return Chain(start, tracers).shares


def strength(
    policy: Policy, rules: Rules = PIG, *, against: Policy = Optimal()
) -> float:
    """Return a policy's exact share against perfect play, or ``against`` another policy.

    It is the mean of moving first and moving second, so perfect play has a strength of 0.5. The
    policies are as for :func:`evaluate`.

    >>> round(strength(HoldAt(1), PIGLET), 4)
    0.4235
    """
    start = opening(2, 0, check_rules(rules))
    mine, theirs = tracer_for(policy, rules), tracer_for(against, rules)
    return (
        Chain(start, (mine, theirs)).shares[0] + Chain(start, (theirs, mine)).shares[1]
    ) / 2


def _checked_start(start: State, rules: Rules) -> State:
    if len(checks.instance("start", start, State).scores) != 2:
        raise SetupError(
            f"start must have two seats, not {len(start.scores)}: for more, use Expert"
        )
    if checks.instance("rules", rules, Rules) not in (PIG, start.rules):
        raise SetupError(
            f"start has {start.rules}, but {rules} was given too: leave the rules argument out"
        )
    check_rules(start.rules)
    return start


class _Node(NamedTuple):
    """Where a turn leads, as the numbers of other positions."""

    banks: list[tuple[int, float]]
    after_bust: int
    after_wipe: int
    wipe: float
    """The chance of a wipe that lowers the score. At a score of 0, a wipe is just a bust."""
    moves: float
    """The chance that the score changes."""


class Chain:
    """All that can happen from one position on, with a tracer for each of its two seats."""

    _too_high = inf

    def __init__(self, start: State, tracers: Sequence[PolicyTracer]) -> None:
        self._tracers = tracers
        self._visits = (
            self._follow_rounds(start) if start.rules.rounds else self._solve(start)
        )
        for tracer in tracers:
            tracer.confirm()
        self.shares = self._shares()

    def turns(self) -> list[tuple[State, float]]:
        """Return the start of each turn, with its visits in a game."""
        return [
            (state, visits) for state, visits in self._visits if not self._is_end(state)
        ]

    def _plan(self, state: State) -> Plan:
        return self._tracers[state.current].plan(state)

    def _is_end(self, state: State) -> bool:
        return state.is_over or state.scores[0] == state.scores[1] > self._too_high

    def _follow_rounds(self, start: State) -> list[tuple[State, float]]:
        if (start.rounds_left or 0) > _MAX_ROUNDS:
            raise SetupError(
                f"policies are followed exactly through at most {_MAX_ROUNDS} rounds, not "
                f"{start.rounds_left:,}: use critique(..., games=N) or pigcore.arena.tournament"
            )
        visits: defaultdict[State, float] = defaultdict(float)
        for _, state, chance in turn_by_turn(start, self._plan):
            visits[state] += chance
            _check_count(len(visits))
        return [*visits.items()]

    def _solve(self, start: State) -> list[tuple[State, float]]:
        self._states = [start]
        self._numbers = {start: 0}
        self._rows: dict[object, dict[int, int]] = {}
        self._nodes: dict[int, _Node] = {}
        # Only one tie-break after another takes both scores this high, which is negligibly rare.
        horizon = horizon_of(gains_of(start.rules.dice, SCORE, FORCE))
        self._too_high = (
            max(start.rules.target, *start.scores) + start.turn_total + horizon
        )
        for number, state in enumerate(self._states):  # The list grows as it is read.
            if not self._is_end(state):
                self._nodes[number] = self._node(state, self._plan(state))
        return [*zip(self._states, self._count_visits(), strict=True)]

    def _shares(self) -> tuple[float, float]:
        tracers = self._tracers
        ends = [
            (max(0.0, p), s.shares or (0.5, 0.5))
            for s, p in self._visits
            if self._is_end(s)
        ]
        one, other = (
            sum([chance * shares[seat] for chance, shares in ends]) for seat in (0, 1)
        )
        if abs(one + other - 1) > _ROUNDING:
            raise TurnLimitError(
                f"some games between {tracers[0].name} and {tracers[1].name} never end, or take "
                "too long to work out: see that one of them holds in every position"
            )
        return one / (one + other), other / (one + other)

    def _node(self, state: State, plan: Plan) -> _Node:
        # Turns that differ only in the mover's score end in the same positions. Numbering those
        # once for all of them saves building and hashing seven states in eight.
        mover, score = state.current, state.score
        alike = mover, state.scores[1 - mover], state.first, state.is_final_round
        row = self._rows.setdefault(alike, {})

        def number(end: int) -> int:
            row[end] = self._number(after_turn(state, end))
            return row[end]

        gains = with_wins_merged(plan, state.rules, score).banks
        banks = [
            (row.get(score + n) or number(score + n), chance) for n, chance in gains
        ]
        after_bust = row.get(score) or number(score)
        wipe = plan.wipe if score else 0.0
        after_wipe = (row.get(0) or number(0)) if wipe else after_bust
        return _Node(
            banks, after_bust, after_wipe, wipe, wipe + sum([p for _, p in gains])
        )

    def _number(self, state: State) -> int:
        number = self._numbers.setdefault(state, len(self._states))
        if number == len(self._states):
            _check_count(number + 1)
            self._states.append(state)
        return number

    def _count_visits(self) -> Vector:
        nodes, states = self._nodes, self._states
        # A start in the middle of a turn never recurs, so it goes before all else.
        order = sorted(
            nodes, key=lambda n: -1 if states[n].turn_total else sum(states[n].scores)
        )
        wiped = sorted({node.after_wipe for node in nodes.values() if node.wipe})

        def carried_down(guesses: Vector) -> Vector:
            wipes = self._follow_games(order, dict(zip(wiped, guesses, strict=True)))[1]
            return [wipes[number] for number in wiped]

        guesses = (
            fixed_point(carried_down, [0.0] * len(wiped), _TOLERANCE) if wiped else []
        )
        return self._follow_games(order, dict(zip(wiped, guesses, strict=True)))[0]

    def _follow_games(
        self, order: list[int], arrivals: dict[int, float]
    ) -> tuple[Vector, Vector]:
        """Return the visits and the arrivals by a wipe, if these are the arrivals by a wipe."""
        nodes, size = self._nodes, len(self._states)
        visits, wipes, is_done = [0.0] * size, [0.0] * size, bytearray(size)
        for number, chance in arrivals.items():
            visits[number] = chance
        visits[0] += 1.0
        for number in order:
            banks, other, after_wipe, wipe, moves = nodes[number]
            if not is_done[number]:
                reply = nodes.get(other)
                if (
                    reply and reply.after_bust == number
                ):  # Busts pass the dice back and forth.
                    leave = moves + reply.moves - moves * reply.moves
                    arrive = visits[number] + (1 - reply.moves) * visits[other]
                    visits[number] = arrive / leave if leave else 0.0
                    is_done[other] = True
                visits[other] += (1 - moves) * visits[number]
            here = visits[number]
            wipes[after_wipe] += wipe * here
            for after, chance in banks:
                visits[after] += chance * here
        return visits, wipes


def _check_count(positions: int) -> None:
    if positions > _MAX_POSITIONS:
        raise SetupError(
            f"these policies reach more than {_MAX_POSITIONS:,} positions: "
            "measure them with pigcore.arena"
        )


def turn_by_turn(
    start: State, plan_of: Callable[[State], Plan]
) -> Iterator[tuple[int, State, float]]:
    """Yield the turns played, each position that is not negligible by then, and its chance.

    It takes games with fixed rounds or one seat, in which the number of turns says who is up.
    """
    positions, plan_of = [(start, 1.0)], cache(plan_of)
    for turns in range(_MAX_TURNS):
        # Turns that differ only in the mover's score end in the same positions.
        rows: dict[tuple[int, ...], tuple[State, defaultdict[int, float]]] = {}
        for state, reach in positions:
            yield turns, state, reach
            if not state.is_over:
                ends = rows.setdefault(
                    state.opponent_scores, (state, defaultdict(float))
                )[1]
                (banks, _, wipe), score = plan_of(state), state.score
                for points, chance in banks:
                    ends[score + points] += reach * chance
                ends[0] += reach * wipe
                ends[score] += reach * (1 - wipe - sum([chance for _, chance in banks]))
        if not rows:
            return
        positions = [
            (after_turn(state, end), chance)
            for state, ends in rows.values()
            for end, chance in ends.items()
            if chance > NEGLIGIBLE
        ]


def tracer_for(policy: Policy, rules: Rules) -> PolicyTracer:
    """Return what knows how a policy's turns end: by asking it, or from a solution."""
    underneath = view_of(check_policy_type(policy)).policy
    if type(underneath) is Solution:
        check_position(opening(2, 0, rules), underneath.rules)
    kind = _PerfectTracer if type(underneath) in (Optimal, Solution) else PolicyTracer
    return kind(policy, rules)


class _PerfectTracer(PolicyTracer):
    """Reads whole turns from the solved table, which has them for every opponent alike."""

    _table: Table | None = None

    def plan(self, state: State) -> Plan:
        if state.turn_total:
            return super().plan(state)
        self._table = self._table or solved_table(state.rules)
        if (
            state.first and not self._table.is_mirrored
        ):  # In the table, seat 0 opens the round.
            state = head_to_head(state, [1, 0])
        return self._table.plan(state)
