"""Two fixed policies as a Markov chain, and how often a game passes through each of its nodes.

The nodes are the positions in which a turn can start. A bank leads to a higher sum of scores and a
bust to the same, so games are followed from the lowest sum up, two nodes at a time: one for each
seat to be up. Only wipes lead downwards, and the chances that they carry are solved for together.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from ..._rules.enums import FIRST_TO_TARGET, FORCE, SCORE
from ..._rules.errors import SetupError, TurnLimitError
from ..._rules.state import State, after_turn
from .._linear import Vector, fixed_point
from .._turn.odds import Gains, gains_of, horizon_of
from .._turn.plans import Plan
from .planners import Planner

_MAX_POSITIONS = 2_000_000
_TOLERANCE = 1e-15
_ROUNDING = 1e-7  # If a larger part of the games is unaccounted for, they do not all end.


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
    """All that can happen from one position on, with a planner for each of its two seats."""

    def __init__(self, start: State, planners: Sequence[Planner]) -> None:
        self._states = [start]
        self._numbers = {start: 0}
        self._rows: dict[object, dict[int, int]] = {}
        self._nodes: dict[int, _Node] = {}
        self._ends: dict[int, tuple[float, ...]] = {}
        # Only one tie-break after another takes both scores this high, which is negligibly rare.
        horizon = horizon_of(gains_of(start.rules.dice, SCORE, FORCE))
        too_high = max(start.rules.target, *start.scores) + start.turn_total + horizon
        for number, state in enumerate(self._states):  # The list grows as it is read.
            if state.is_over or state.scores[0] == state.scores[1] > too_high:
                self._ends[number] = state.shares or (0.5, 0.5)
            else:
                self._nodes[number] = self._node(state, planners[state.current].plan(state))
        for planner in planners:
            planner.confirm()
        self._visits = self._count_visits()
        self.shares = self._shares(planners)

    def turns(self) -> list[tuple[State, float]]:
        """Return the start of each turn, in the order of planning, with its visits in a game."""
        return [(self._states[number], self._visits[number]) for number in self._nodes]

    def _shares(self, planners: Sequence[Planner]) -> tuple[float, float]:
        ends = [(max(0.0, self._visits[number]), shares) for number, shares in self._ends.items()]
        one, other = (sum([chance * shares[seat] for chance, shares in ends]) for seat in (0, 1))
        if abs(one + other - 1) > _ROUNDING:
            raise TurnLimitError(
                f"some games between {planners[0].name} and {planners[1].name} never end, or take "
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

        gains = _with_wins_merged(plan.banks, state)
        banks = [(row.get(score + n) or number(score + n), chance) for n, chance in gains]
        after_bust = row.get(score) or number(score)
        wipe = plan.wipe if score else 0.0
        after_wipe = (row.get(0) or number(0)) if wipe else after_bust
        return _Node(banks, after_bust, after_wipe, wipe, wipe + sum([p for _, p in gains]))

    def _number(self, state: State) -> int:
        number = self._numbers.setdefault(state, len(self._states))
        if number == len(self._states):
            if number == _MAX_POSITIONS:
                raise SetupError(
                    f"these policies reach more than {_MAX_POSITIONS:,} positions: "
                    "measure them with pigcore.arena"
                )
            self._states.append(state)
        return number

    def _count_visits(self) -> Vector:
        nodes, states = self._nodes, self._states
        # A start in the middle of a turn never recurs, so it goes before all else.
        order = sorted(nodes, key=lambda n: -1 if states[n].turn_total else sum(states[n].scores))
        wiped = sorted({node.after_wipe for node in nodes.values() if node.wipe})

        def carried_down(guesses: Vector) -> Vector:
            wipes = self._follow_games(order, dict(zip(wiped, guesses, strict=True)))[1]
            return [wipes[number] for number in wiped]

        guesses = fixed_point(carried_down, [0.0] * len(wiped), _TOLERANCE) if wiped else []
        return self._follow_games(order, dict(zip(wiped, guesses, strict=True)))[0]

    def _follow_games(self, order: list[int], arrivals: dict[int, float]) -> tuple[Vector, Vector]:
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
                if reply and reply.after_bust == number:  # Busts pass the dice back and forth.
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


def _with_wins_merged(banks: Gains, state: State) -> Gains:
    """Let the least bank that wins at once stand for all. Forced throws make dozens of them."""
    if state.rules.ending is not FIRST_TO_TARGET:
        return banks
    first = bisect_left(banks, (state.rules.target - state.score, 0.0))
    wins = banks[first:]
    return (*banks[:first], (wins[0][0], sum([chance for _, chance in wins]))) if wins else banks
