"""The exact outcome of two fixed policies, as a Markov chain.

The nodes are the positions in which a turn can start. A bank leads to a higher sum of
scores and a bust to the same, so games are followed from the lowest sum up, two nodes
at a time: one for each seat to be up. Only wipes lead downwards, and the chances that
they carry are solved for together.

Fixed rounds end by themselves, so those games are just followed forwards.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import cache
from itertools import count
from typing import NamedTuple

from .._game.bot import check_policy_type, view_of
from .._game.protocols import Policy
from .._rules import checks
from .._rules.enums import FORCE, SCORE
from .._rules.errors import SetupError, TurnLimitError
from .._rules.rules import PIG, Rules
from .._rules.state import State, after_turn, opening, refuse_if_over
from .solution import (
    Optimal,
    Solution,
    check_position,
    head_to_head,
    solved_table,
)
from .solver import fixed_point
from .tracer import PolicyTracer
from .turn import NEGLIGIBLE, Plan, check_rules, gains_of, horizon_of, with_wins_merged

_MAX_POSITIONS = 2_000_000
_MAX_ROUNDS = 10  # A policy may read both scores, so the work grows with their cube.
_MAX_TURNS = 15_000
_TOLERANCE = 1e-15
_ROUNDING = 1e-7  # If more of the games are unaccounted for, they do not all end.

# Ties are played on for as long as each stretch of turns ends this part of them.
_STRETCH = 40
_LEAST_PART_ENDED = 0.04

Visits = list[tuple[State, float]]
"""Positions, with how often a game comes to each on average."""

PlansOf = Callable[[list[State]], list[Plan]]
"""Says how each of some turns of one seat ends."""


def turn_distribution(policy: Policy, state: State) -> dict[int, float]:
    """Return the chance of each change in the mover's score this turn, lowest first.

    A bust changes it by 0, unless a house rule gives it points, and a wipe by minus
    the score. The table may be of any size.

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
    """Return the exact shares of two policies. ``first`` has seat 0, and moves first.

    With ``start``, a position of two seats, the game goes on from there under that
    position's rules, and whoever is up there moves first.

    Each policy must be a pure function of the state, or have a pure
    ``chance_to_hold(state)``, as :class:`~pigcore.MixedPolicy` has. If not,
    :class:`~pigcore.PolicyError` is raised. If their games may never end, it is
    :class:`~pigcore.TurnLimitError`. At most 10 fixed rounds may be left.

    >>> [round(share, 4) for share in evaluate(HoldAt(20), HoldAt(20))]
    [0.4321, 0.5679]
    """
    if start is None:
        start = opening(2, 0, check_rules(rules))
    else:
        _check_start(start, rules)
    tracers = tracer_for(first, start.rules), tracer_for(second, start.rules)
    return chain_of(start, tracers).shares


def strength(
    policy: Policy, rules: Rules = PIG, *, against: Policy = Optimal()
) -> float:
    """Return a policy's exact share against perfect play, or ``against`` another.

    It is the mean of moving first and moving second, so perfect play has a strength of
    0.5. The policies are as for :func:`evaluate`.

    >>> round(strength(HoldAt(1), PIGLET), 4)
    0.4235
    """
    start = opening(2, 0, check_rules(rules))
    mine, theirs = tracer_for(policy, rules), tracer_for(against, rules)
    moving_first = chain_of(start, (mine, theirs)).shares[0]
    moving_second = chain_of(start, (theirs, mine)).shares[1]
    return (moving_first + moving_second) / 2


def _check_start(start: State, rules: Rules) -> None:
    if len(checks.instance("start", start, State).scores) != 2:
        raise SetupError(
            f"start must have two seats, not {len(start.scores)}: for more, use Expert"
        )
    if checks.instance("rules", rules, Rules) not in (PIG, start.rules):
        raise SetupError(
            f"start has {start.rules}, but {rules} was given too: "
            "leave the rules argument out"
        )
    check_rules(start.rules)


class _Node(NamedTuple):
    """Where a turn leads, as the numbers of other positions."""

    after_banks: list[int]
    chances: Sequence[float]
    """The chance of each bank."""
    after_bust: int
    after_wipe: int
    wipe: float
    """The chance of a wipe that lowers the score. At 0, a wipe is just a bust."""
    moves: float
    """The chance that the score changes."""


def chain_of(start: State, tracers: Sequence[PolicyTracer]) -> Chain:
    """Work out all that can happen from here, with a tracer for each of two seats."""
    kind = _ChainOfRounds if start.rules.rounds else _ChainToTarget
    return kind(start, tracers)


class Chain(ABC):
    """All that can happen from one position on."""

    def __init__(self, start: State, tracers: Sequence[PolicyTracer]) -> None:
        self._start = start
        self._names = [tracer.name for tracer in tracers]
        self._seats: list[PlansOf] = [tracer.plans for tracer in tracers]
        ends = self._follow()
        for tracer in tracers:
            tracer.confirm()
        self.shares = self._shares(ends)

    @abstractmethod
    def turns(self) -> Visits:
        """Return the start of each turn, with its visits in a game."""

    def share_with(
        self, seat: int, changes: dict[State, Plan], plans_of: PlansOf
    ) -> float:
        """Return a seat's share if it played otherwise.

        `changes` has those of its turns that end otherwise, and `plans_of` is asked
        about any that arise only then. The work on all other turns is reused.
        """
        twin = copy(self)
        vars(twin).update({name: copy(value) for name, value in vars(self).items()})
        return twin._share_with(seat, changes, plans_of)  # noqa: SLF001

    def _share_with(
        self, seat: int, changes: dict[State, Plan], plans_of: PlansOf
    ) -> float:
        self._seats[seat] = plans_of
        self._take(changes)
        return self._shares(self._follow())[seat]

    @abstractmethod
    def _take(self, plans: dict[State, Plan]) -> None:
        """Take note of how these turns end."""

    @abstractmethod
    def _follow(self) -> Visits:
        """Follow all games, and return the chance of each end."""

    def _ask(self, states: list[State]) -> None:
        """Ask each seat about all of its turns at once."""
        for seat, plans_of in enumerate(self._seats):
            own = [state for state in states if state.current == seat]
            self._take(dict(zip(own, plans_of(own), strict=True)))

    def _shares(self, ends: Visits) -> tuple[float, float]:
        one = other = 0.0
        for state, chance in ends:
            shares = state.shares or (0.5, 0.5)  # An endless tie-break was cut off.
            one += max(0.0, chance) * shares[0]
            other += max(0.0, chance) * shares[1]
        if abs(one + other - 1) > _ROUNDING:
            first, second = self._names
            raise TurnLimitError(
                f"some games between {first} and {second} never end, or take "
                "too long to work out: see that one of them holds in every position"
            )
        return one / (one + other), other / (one + other)


class _ChainOfRounds(Chain):
    """Follows games of fixed rounds forwards, turn by turn."""

    def __init__(self, start: State, tracers: Sequence[PolicyTracer]) -> None:
        if (start.rounds_left or 0) > _MAX_ROUNDS:
            raise SetupError(
                f"policies are followed exactly through at most {_MAX_ROUNDS} rounds, "
                f"not {start.rounds_left:,}: use critique(..., games=N) or "
                "pigcore.arena.tournament"
            )
        self._plans: dict[State, Plan] = {}
        super().__init__(start, tracers)

    def turns(self) -> Visits:
        return [*self._visits.items()]

    def _take(self, plans: dict[State, Plan]) -> None:
        self._plans.update(plans)
        _check_count(len(self._plans))

    def _follow(self) -> Visits:
        self._visits: defaultdict[State, float] = defaultdict(float)
        ends: Visits = []
        positions, in_play = [(self._start, 1.0)], 1.0
        for played in count(1):
            ends += [pair for pair in positions if pair[0].is_over]
            positions = [pair for pair in positions if not pair[0].is_over]
            if not positions:
                break
            if played % _STRETCH == 0:  # Only ties that are played on get this far.
                before, in_play = in_play, sum(reach for _, reach in positions)
                if in_play > (1 - _LEAST_PART_ENDED) * before:
                    break
            self._ask([state for state, _ in positions if state not in self._plans])
            for state, reach in positions:
                self._visits[state] += reach
            positions = _after_a_turn(positions, self._plans.__getitem__)
        return ends


class _ChainToTarget(Chain):
    """Numbers the positions, and follows games from the lowest sum of scores up."""

    def __init__(self, start: State, tracers: Sequence[PolicyTracer]) -> None:
        self._states: list[State] = []
        self._numbers: dict[State, int] = {}
        self._rows: dict[object, dict[int, int]] = {}
        self._nodes: dict[int, _Node] = {}
        self._ends: list[int] = []
        self._new: list[State] = []
        self._ranks: list[int] = []
        """The order in which to follow the positions."""
        # It takes one tie-break after another to get this high, which is negligible.
        horizon = horizon_of(gains_of(start.rules.dice, SCORE, FORCE))
        highest = max(start.rules.target, *start.scores) + start.turn_total
        self._too_high = highest + horizon
        self._number(start)
        super().__init__(start, tracers)

    def turns(self) -> Visits:
        return [(self._states[n], self._visits[n]) for n in self._nodes]

    def _take(self, plans: dict[State, Plan]) -> None:
        for state, plan in plans.items():
            self._nodes[self._numbers[state]] = self._node(state, plan)

    def _follow(self) -> Visits:
        while self._new:
            wave, self._new = self._new, []
            self._ask(wave)
        self._visits = self._count_visits()
        return [(self._states[n], self._visits[n]) for n in self._ends]

    def _share_with(
        self, seat: int, changes: dict[State, Plan], plans_of: PlansOf
    ) -> float:
        self._rows = {alike: row.copy() for alike, row in self._rows.items()}
        return super()._share_with(seat, changes, plans_of)

    def _node(self, state: State, plan: Plan) -> _Node:
        # Turns that differ only in the mover's score end in the same positions.
        # Numbering those once for all of them saves building seven states in eight.
        mover, score = state.current, state.score
        alike = mover, state.scores[1 - mover], state.first, state.is_final_round
        row = self._rows.setdefault(alike, {})

        def number(end: int) -> int:
            row[end] = self._number(after_turn(state, end))
            return row[end]

        gains = with_wins_merged(plan, state.rules, score).banks
        after_banks = [row.get(score + n) or number(score + n) for n, _ in gains]
        chances = [chance for _, chance in gains]
        after_bust = row.get(score) or number(score)
        wipe = plan.wipe if score else 0.0
        after_wipe = (row.get(0) or number(0)) if wipe else after_bust
        moves = wipe + sum(chances)
        return _Node(after_banks, chances, after_bust, after_wipe, wipe, moves)

    def _number(self, state: State) -> int:
        number = self._numbers.setdefault(state, len(self._states))
        if number == len(self._states):
            _check_count(number + 1)
            self._states.append(state)
            one, other = state.scores
            # A start in the middle of a turn never recurs, so it goes before all else.
            self._ranks.append(-1 if state.turn_total else one + other)
            if state.is_over or one == other > self._too_high:
                self._ends.append(number)
            else:
                self._new.append(state)
        return number

    def _count_visits(self) -> list[float]:
        nodes = self._nodes
        order = sorted(nodes, key=self._ranks.__getitem__)
        wiped = sorted({node.after_wipe for node in nodes.values() if node.wipe})

        def follow(arrivals: list[float]) -> tuple[list[float], list[float]]:
            visits = [0.0] * len(self._states)
            for number, chance in zip(wiped, arrivals, strict=True):
                visits[number] = chance
            visits[0] += 1.0
            wipes = _follow_games(nodes, order, visits)
            return visits, [wipes[number] for number in wiped]

        arrivals = [0.0] * len(wiped)
        if wiped:
            arrivals = fixed_point(lambda guess: follow(guess)[1], arrivals, _TOLERANCE)
        return follow(arrivals)[0]


def _follow_games(
    nodes: dict[int, _Node], order: list[int], visits: list[float]
) -> list[float]:
    """Carry these visits on through all banks and busts. Return arrivals by a wipe."""
    wipes, is_done = [0.0] * len(visits), bytearray(len(visits))
    for number in order:
        after_banks, chances, other, after_wipe, wipe, moves = nodes[number]
        if not is_done[number]:
            reply = nodes.get(other)
            if reply and reply.after_bust == number:  # Busts pass the dice to and fro.
                leave = moves + reply.moves - moves * reply.moves
                arrive = visits[number] + (1 - reply.moves) * visits[other]
                visits[number] = arrive / leave if leave else 0.0
                is_done[other] = True
            visits[other] += (1 - moves) * visits[number]
        here = visits[number]
        wipes[after_wipe] += wipe * here
        for after, chance in zip(after_banks, chances, strict=False):
            visits[after] += chance * here
    return wipes


def _check_count(positions: int) -> None:
    if positions > _MAX_POSITIONS:
        raise SetupError(
            f"these policies reach more than {_MAX_POSITIONS:,} positions: "
            "measure them with pigcore.arena"
        )


def turn_by_turn(
    start: State, plan_of: Callable[[State], Plan]
) -> Iterator[tuple[int, State, float]]:
    """Yield a lone player's turns so far, each position by then, and its chance."""
    positions, plan_of = [(start, 1.0)], cache(plan_of)
    for turns in range(_MAX_TURNS):
        for state, reach in positions:
            yield turns, state, reach
        playing = [pair for pair in positions if not pair[0].is_over]
        if not playing:
            return
        positions = _after_a_turn(playing, plan_of)


def _after_a_turn(positions: Visits, plan_of: Callable[[State], Plan]) -> Visits:
    """Return what one turn of one seat makes of these positions, unless negligible."""
    # Turns that differ only in the mover's score end in the same positions.
    rows: dict[tuple[int, ...], tuple[State, defaultdict[int, float]]] = {}
    for state, reach in positions:
        _, ends = rows.setdefault(state.opponent_scores, (state, defaultdict(float)))
        for score, chance in endings_of(plan_of(state), state.score):
            ends[score] += reach * chance
    return [
        (after_turn(state, score), chance)
        for state, ends in rows.values()
        for score, chance in ends.items()
        if chance > NEGLIGIBLE
    ]


def endings_of(plan: Plan, score: int) -> list[tuple[int, float]]:
    """Return the scores on which a turn from this score can end, with their chances."""
    endings = [(score + points, chance) for points, chance in plan.banks]
    if plan.wipe:
        endings.append((0, plan.wipe))
    return [*endings, (score, 1 - sum([chance for _, chance in endings]))]


def tracer_for(policy: Policy, rules: Rules) -> PolicyTracer:
    """Return what knows how a policy's turns end: by asking it, or from a solution."""
    underneath = view_of(check_policy_type(policy)).policy
    if type(underneath) is Solution:
        check_position(opening(2, 0, rules), underneath.rules)
    kind = _PerfectTracer if type(underneath) in (Optimal, Solution) else PolicyTracer
    return kind(policy, rules)


class _PerfectTracer(PolicyTracer):
    """Reads whole turns from the solved table, which has them for any opponent."""

    def plans(self, states: Sequence[State]) -> list[Plan]:
        if not states or states[0].turn_total:  # Only a start is within a turn.
            return super().plans(states)
        table = solved_table(states[0].rules)
        if not table.is_mirrored:  # In the table, seat 0 opens the round.
            states = [head_to_head(at, [1, 0]) if at.first else at for at in states]
        return [table.plan(state) for state in states]
