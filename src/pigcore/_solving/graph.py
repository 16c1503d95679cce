"""A turn as a graph of positions, and the best way to play it.

Under plain rules a sweep goes down the turn totals. Under house rules it goes down this
graph, which depends on the mover's score alone. Positions at one turn total whose next
throw has the same outcomes are merged, so two sixes leaves two for each total.

The graph has no end, so a sweep uses a part of it: all that can happen if the mover
holds from some turn total on. The positions at which the mover then has to hold are the
part's edge. For the solver, the part grows until holding is sure to be right all along
its edge, or until getting that far has a negligible chance. For `Expert` it is cut off
early.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from typing import Literal, NamedTuple

from .._rules.dice import Throw
from .._rules.errors import SetupError
from .._rules.rules import Rules
from .throws import (
    MAX_TOTALS_UNDER_HOUSE_RULES,
    Outcomes,
    Throws,
    TurnTooLongError,
    Walk,
    endless_turn,
)
from .turn import NEGLIGIBLE, TIE, BestTurn, Gains, Plan, merged, names_of_rules

MAX_POINTS_AHEAD = 3000

# A `LikelyGraph` asks the house rules at most this many questions. It also ignores turn
# totals so high that fewer than 1 turn in 100 could reach them.
_MAX_QUESTIONS = 40_000
_LEAST_CHANCE = 0.01

# Parts come in few sizes, so that each serves many sweeps.
_SIZES = [6]
while _SIZES[-1] < MAX_POINTS_AHEAD:
    _SIZES.append(min(_SIZES[-1] + max(6, _SIZES[-1] // 8), MAX_POINTS_AHEAD))

# The position at which a turn starts: a total of 0, no last throw, and no hold.
_START_OF_TURN = 1

# A sweep fills one list of shares. It opens with these three, then has one for each of
# the part's `banks`, and then grows by one for each position. A throw's outcomes are
# indices into it: from the front for an ending, and from the back for a position, as
# those are the latest entries.
_ILLEGAL_HOLD, _BUST, _WIPE, _FIRST_BANK = range(4)

SharesAfter = Callable[[int], float]
"""The mover's share once the turn has ended on a score."""

Bank = tuple[Literal["bust", "hold", "edge"], int]
"""How points are banked, and how many: by a bust, by choice, or at a part's edge."""


class _Part(NamedTuple):
    """The positions of a turn in which the mover holds from some turn total on."""

    positions: list[int]
    """Where the mover may roll, rising."""
    choices: list[tuple[int, Gains]]
    """For each, falling: the index of the share after a hold, and a roll's outcomes."""
    banks: list[Bank]
    edge: set[tuple[int, float, Outcomes]]
    """Where the mover must hold: the total, the chance to score, and the outcomes.

    It is empty if getting that far has a negligible chance.
    """
    inexact: set[int]
    """The positions that are so unlikely that what was neglected may matter there."""


class TurnGraph:
    """The turn from one position on.

    Threads may share it, since what it has stored never changes.
    """

    def __init__(self, throws: Throws, score: int, start: int = _START_OF_TURN) -> None:
        self._throws = throws
        self._score = score
        self._start = start
        self._stands_for = {start: start}
        self._first_alike: dict[tuple[int, int, Outcomes], int] = {}
        self._outcomes: dict[int, Outcomes] = {}
        self._parts: dict[int, _Part] = {}

    @property
    def size(self) -> int:
        """About how many bytes it holds."""
        per_position = 600 + 60 * len(self._parts)
        return 80 * len(self._stands_for) + per_position * len(self._outcomes)

    def sweep(
        self, after: SharesAfter, score: int, bust: float, wipe: float, ahead: int
    ) -> SweptGraph:
        """Find the best play on a score, for at least `ahead` more points.

        It sweeps a part on whose edge holding beats even a roll that would win the game
        whenever it scored.
        """
        for size in _SIZES[bisect_left(_SIZES, min(ahead, MAX_POINTS_AHEAD)) :]:
            part = self.part(size)
            for total, scoring, outcomes in part.edge:
                roll = scoring + outcomes.bust * bust + outcomes.wipe * wipe
                for points, chance in outcomes.banks:
                    roll += chance * after(score + points)
                if roll > after(score + total) * TIE:
                    break
            else:
                banks = [after(score + points) for _, points in part.banks]
                return SweptGraph(self, part, bust, wipe, banks)
        raise too_far_ahead(self._throws.rules)

    def timid_plan(self) -> Plan:
        """Return how the turn ends if the mover holds as soon as that is legal."""
        return self._walk(holds_from=0).plan

    def position(
        self, total: int, last_throw: Throw | None, can_hold: bool
    ) -> int | None:
        """Return the position that stands for this one, if the graph has met it."""
        return self._stands_for.get(self._throws.position(total, last_throw, can_hold))

    def part(self, size: int) -> _Part:
        """Return the part in which the mover holds on getting this many more points."""
        if size not in self._parts:
            self._parts[size] = self._new_part(size)
        return self._parts[size]

    def _new_part(self, size: int) -> _Part:
        width = self._throws.width
        top = (self._start // width + size) * width
        _, reaches, unfinished = self._walk(holds_from=top)
        inner = []
        outer = []
        for position in reaches:
            if position < top or position % 2:
                inner.append(position)
            else:
                outer.append(position)
        neglected = sum(unfinished.values())
        chance_of_edge = sum([reaches[position] for position in outer])
        edge = set()
        if chance_of_edge < NEGLIGIBLE:
            neglected += chance_of_edge
        else:
            for position in outer:
                outcomes = self._throws.at(self._score, position)
                scoring = sum([chance for _, chance in outcomes.steps])
                edge.add((position // width, scoring, outcomes))
        inexact = {at for at in inner if reaches[at] < 1e10 * neglected}
        return _Part(inner, *self._layout(inner, outer), edge, inexact)

    def _layout(
        self, inner: list[int], outer: list[int]
    ) -> tuple[list[tuple[int, Gains]], list[Bank]]:
        """Return a part's `choices` and `banks`, from its positions and its edge's."""
        width = self._throws.width
        # Each way to bank gets the next free index when it is first met.
        bank_at: dict[Bank, int] = {}

        def index_of(bank: Bank) -> int:
            return bank_at.setdefault(bank, _FIRST_BANK + len(bank_at))

        edge_at = {at: index_of(("edge", at // width)) for at in outer}
        swept_at: dict[int, int] = {}
        # Most positions have equal outcomes, and share one copy of them.
        distinct: dict[Gains, Gains] = {}
        choices = []
        for swept, position in enumerate(reversed(inner)):
            total = position // width
            steps, consolations, bust, wipe = self._merged_outcomes(position)
            outcomes = [(_BUST, bust), (_WIPE, wipe)]
            for points, chance in consolations:
                outcomes.append((index_of(("bust", points)), chance))
            for step, chance in steps:
                after = total * width + step
                if after in swept_at:
                    outcomes.append((swept_at[after] - swept, chance))
                else:  # A position that the walk never got to has a negligible chance.
                    outcomes.append((edge_at.get(after, _BUST), chance))
            roll = tuple([outcome for outcome in outcomes if outcome[1]])
            hold = _ILLEGAL_HOLD if position % 2 else index_of(("hold", total))
            choices.append((hold, distinct.setdefault(roll, roll)))
            swept_at[position] = swept
        return choices, list(bank_at)

    def _walk(self, holds_from: int) -> Walk:
        """Follow the turn of a player who holds from this position on."""
        try:
            return self._throws.walk(
                self._start, self._merged_outcomes, lambda at, _: at >= holds_from
            )
        except TurnTooLongError:
            raise endless_turn(self._throws.rules, self._score) from None

    def _merged_outcomes(self, position: int) -> Outcomes:
        if position not in self._outcomes:
            outcomes = self._throws.at(self._score, position)
            first = position - position % self._throws.width
            steps = merged(
                (self._merge(first + step) - first, chance)
                for step, chance in outcomes.steps
            )
            self._outcomes[position] = outcomes._replace(steps=steps)
        return self._outcomes[position]

    def _merge(self, position: int) -> int:
        """Return the first position found with the same total, choices and outcomes."""
        if position not in self._stands_for:
            outcomes = self._throws.at(self._score, position)
            alike = position // self._throws.width, position % 2, outcomes
            self._stands_for[position] = self._first_alike.setdefault(alike, position)
        return self._stands_for[position]


class LikelyGraph(TurnGraph):
    """A turn that is cut off early, so that any dice and any target answer at once."""

    def __init__(
        self, rules: Rules, score: int, total: int, last_throw: Throw | None
    ) -> None:
        throws = Throws(rules)
        super().__init__(throws, score, throws.position(total, last_throw, False))
        most = _MAX_QUESTIONS // len(rules.dice.throws)
        most = min(most, MAX_TOTALS_UNDER_HOUSE_RULES)
        _, reaches, unfinished = throws.walk(
            self._start, partial(throws.at, score), lambda *_: 0.0, _LEAST_CHANCE, most
        )
        self._last = max(reaches)
        inner = [position for position in reaches if self._merge(position) == position]
        outer = [self._merge(position) for position in unfinished]
        self._part = _Part(inner, *self._layout(inner, outer), set(), set())
        self._outcomes.clear()
        banked = [score + points for _, points in self._part.banks]
        self.scores = sorted({0, score, score + total, *banked})
        """All the scores on which the turn can end, rising."""
        self.is_cut_early = len(reaches) == most
        """Whether the dice have so many throws that a turn may well go further."""

    def best_turn(
        self,
        shares: Mapping[int, float],
        rolling_on: Callable[[int], float] = lambda _: 0.0,
    ) -> SweptGraph:
        """Find the best play, given the share on each of `scores`.

        At the edge the mover may also roll on, for the share that `rolling_on` gives
        that turn total.
        """
        banks = []
        for how, points in self._part.banks:
            share = shares[self._score + points]
            banks.append(max(share, rolling_on(points)) if how == "edge" else share)
        return SweptGraph(self, self._part, shares[self._score], shares[0], banks)

    def _merge(self, position: int) -> int:
        # Past the cut-off the rules are not asked, so a total's positions are alike.
        if position > self._last:
            return position - position % self._throws.width
        return super()._merge(position)


likely_graph = lru_cache(maxsize=256)(LikelyGraph)


class SweptGraph(BestTurn):
    """The best play in a part of a turn, given the share after each of its endings."""

    def __init__(
        self,
        graph: TurnGraph,
        part: _Part,
        bust: float,
        wipe: float,
        banks: list[float],
    ) -> None:
        shares = [0.0, bust, wipe, *banks]
        rolls = []
        holds = []
        for hold_index, outcomes in part.choices:
            roll = 0.0
            for index, chance in outcomes:
                roll += chance * shares[index]
            rolls.append(roll)
            hold = shares[hold_index]
            if roll > hold * TIE or not hold:
                shares.append(roll)
                holds.append(False)
            else:
                shares.append(hold)
                holds.append(True)
        super().__init__(rolls[::-1])
        self._graph = graph
        self._part = part
        self._holds = bytes(holds)

    def roll_value(
        self, total: int, last_throw: Throw | None, can_hold: bool
    ) -> float | None:
        position = self._graph.position(total, last_throw, can_hold)
        if position is None or position in self._part.inexact:
            return None
        positions = self._part.positions
        index = bisect_left(positions, position)
        if index < len(positions) and positions[index] == position:
            return self.rolls[index]
        return None

    def plan(self) -> Plan:
        banks, bust, wipe = self.endings()
        by_points = merged([(points, chance) for (_, points), chance in banks])
        return Plan(by_points, bust, wipe)

    def endings(self) -> tuple[list[tuple[Bank, float]], float, float]:
        """Return what `plan` does, with the ways of banking kept apart."""
        # This is a sweep in reverse. The chances are laid out as its shares were, and
        # each position is taken off their end in turn, from the start of the turn on.
        part = self._part
        chances = [0.0] * (_FIRST_BANK + len(part.banks) + len(part.choices))
        chances[-1] = 1.0
        rising = zip(reversed(part.choices), reversed(self._holds), strict=True)
        for (hold_index, outcomes), holds in rising:
            reach = chances.pop()
            if holds:
                chances[hold_index] += reach
            elif reach:
                for index, chance in outcomes:
                    chances[index] += reach * chance
        _, bust, wipe, *banks = chances
        return list(zip(part.banks, banks, strict=True)), bust, wipe


def too_far_ahead(rules: Rules) -> SetupError:
    return SetupError(
        f"under {names_of_rules(rules)}, a turn can be worth playing on for more than "
        f"{MAX_POINTS_AHEAD:,} points, which is the solver's limit: use "
        "Ending.FIRST_TO_TARGET, or Expert"
    )
