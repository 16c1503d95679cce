"""The best way to play a turn under house rules.

Under plain rules a sweep goes down the turn totals. Under house rules it goes down a graph of the
turn's positions, which depends on the mover's score alone. Positions at one turn total whose next
throw has the same outcomes are merged, so two sixes leaves two for each total.

The graph has no end, so a sweep uses a part of it: all that can happen if the mover holds from
some turn total on. The part grows until holding is sure to be right all along its edge, or until
getting that far has a negligible chance.
"""

from __future__ import annotations

from array import array
from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple

from ..._rules.dice import Throw
from ..._rules.errors import SetupError
from .._memo import Memo
from .odds import NEGLIGIBLE, Gains, endless_turn, merged, names_of_rules
from .plans import TIE, Plan
from .throws import Outcomes, Throws, TurnTooLongError, Walk

MAX_POINTS_AHEAD = 3000

SharesAfter = Callable[[int], float]
"""The mover's share once the turn has ended on a score."""

_SIZES = [6]
while _SIZES[-1] < MAX_POINTS_AHEAD:  # Few sizes of part, so that each serves many sweeps.
    _SIZES.append(min(_SIZES[-1] + max(6, _SIZES[-1] // 8), MAX_POINTS_AHEAD))

# A sweep fills one list of shares. It opens with these three, then has one for each bank that the
# part allows, and then grows by one for each position. A throw's outcomes are indices into it:
# from the front for an ending, and from the back for a position, as those are the latest entries.
_ILLEGAL_HOLD, _BUST, _WIPE, _FIRST_BANK = range(4)


class _Part(NamedTuple):
    """The positions of a turn in which the mover holds from some turn total on."""

    size: int
    positions: list[int]
    """Where the mover may roll, rising."""
    choices: list[tuple[int, Gains]]
    """For each of them, falling: the index of the share after holding, and a throw's outcomes."""
    banks: list[int]
    """The points that can be banked, rising."""
    edge: list[tuple[int, float, Outcomes]]
    """Each case in which the mover must hold: the turn total, the chance that a throw scores, and
    its outcomes. It is empty if getting that far has a negligible chance."""
    inexact: frozenset[int]
    """The positions that are so unlikely that what was neglected may matter there."""


class TurnGraph:
    """The turn from one position on. Threads may share it: what it has stored never changes."""

    def __init__(self, throws: Throws, score: int, start: int, plans: Memo[object, Plan]) -> None:
        self._throws, self._score, self._start, self._plans = throws, score, start, plans
        self._stands_for: dict[int, int] = {start: start}
        self._first_alike: dict[tuple[int, int, Outcomes], int] = {}
        self._outcomes: dict[int, Outcomes] = {}
        self._parts: dict[int, _Part] = {}

    @property
    def size(self) -> int:
        """About how many bytes it holds."""
        return 80 * len(self._stands_for) + (600 + 60 * len(self._parts)) * len(self._outcomes)

    def sweep(self, after: SharesAfter, bust: float, wipe: float, needed: int) -> SweptGraph:
        """Find the best play, given the share after each ending. Look at least `needed` ahead."""
        part, score = self._large_enough_part(after, bust, wipe, needed), self._score
        shares = [0.0, bust, wipe, *[after(score + points) for points in part.banks]]
        rolls, holds = [], []
        for held, outcomes in part.choices:
            roll = 0.0
            for index, chance in outcomes:
                roll += chance * shares[index]
            rolls.append(roll)
            hold = shares[held]
            if roll > hold * TIE or not hold:
                shares.append(roll)
                holds.append(False)
            else:
                shares.append(hold)
                holds.append(True)
        return SweptGraph(self, part, array("d", rolls[::-1]), bytes(holds))

    def plan(self, part: _Part, holds: bytes) -> Plan:
        """Return how the turn ends, given whether the mover holds at each of `part.choices`."""
        key = self._score, self._start, part.size, holds
        if plan := self._plans.get(key):
            return plan
        # This is a sweep in reverse: a list of chances, laid out as its shares, shrinks.
        chances = [0.0] * (_FIRST_BANK + len(part.banks) + len(holds) - 1) + [1.0]
        for (held, outcomes), is_held in zip(reversed(part.choices), reversed(holds), strict=True):
            reach = chances.pop()
            if is_held:
                chances[held] += reach
            elif reach:
                for index, chance in outcomes:
                    chances[index] += reach * chance
        banks = zip(part.banks, chances[_FIRST_BANK:], strict=True)
        plan = Plan(tuple([bank for bank in banks if bank[1]]), chances[_BUST], chances[_WIPE])
        return self._plans.keep(key, plan, 300 + len(holds) + 100 * len(plan.banks))

    def timid_plan(self) -> Plan:
        """Return how the turn ends if the mover holds as soon as that is legal."""
        return self._walk(lambda *_: 1.0).plan

    def position(self, total: int, last_throw: Throw | None, can_hold: bool) -> int | None:
        """Return the position that stands for this one, if the graph has come across it."""
        return self._stands_for.get(self._throws.position(total, last_throw, can_hold))

    def part(self, size: int) -> _Part:
        """Return the part in which the mover holds on getting this many more points."""
        return self._parts.get(size) or self._parts.setdefault(size, self._new_part(size))

    def _large_enough_part(
        self, after: SharesAfter, bust: float, wipe: float, needed: int
    ) -> _Part:
        """Return a part on whose edge holding beats even a roll that wins whenever it scores."""
        for size in _SIZES[bisect_left(_SIZES, min(needed, MAX_POINTS_AHEAD)) :]:
            part = self.part(size)
            for total, scoring, outcomes in part.edge:
                roll = scoring + outcomes.bust * bust + outcomes.wipe * wipe
                for points, chance in outcomes.banks:
                    roll += chance * after(self._score + points)
                if roll > after(self._score + total) * TIE:
                    break
            else:
                return part
        raise too_far_ahead(self._throws)

    def _new_part(self, size: int) -> _Part:
        width = self._throws.width
        top = (self._start // width + size) * width
        walk = self._walk(lambda position, _: position >= top)
        inner = [position for position in walk.reaches if position < top or position % 2]
        outer = [position for position in walk.reaches if position >= top and not position % 2]
        held = {position // width for position in walk.reaches if not position % 2}
        banks = sorted(held.union([points for points, _ in walk.plan.banks]))

        neglected, edge = sum(walk.unfinished.values()), []
        if (chance_of_edge := sum([walk.reaches[position] for position in outer])) < NEGLIGIBLE:
            neglected += chance_of_edge
        else:
            for position in outer:
                outcomes = self._throws.at(self._score, position)
                edge.append((position // width, sum([p for _, p in outcomes.steps]), outcomes))
        edge = [*dict.fromkeys(edge)]
        inexact = frozenset(p for p in inner if walk.reaches[p] < 1e10 * neglected)
        return _Part(size, inner, self._choices(inner, outer, banks), banks, edge, inexact)

    def _choices(
        self, inner: list[int], outer: list[int], banks: list[int]
    ) -> list[tuple[int, Gains]]:
        width, choices = self._throws.width, []
        bank_at = {points: index for index, points in enumerate(banks, _FIRST_BANK)}
        end_at = {position: bank_at[position // width] for position in outer}
        swept: dict[int, int] = {}
        distinct: dict[Gains, Gains] = {}  # Most positions have equal indices, and share one copy.
        for done, position in enumerate(reversed(inner)):
            steps, consolations, bust, wipe = self._outcomes[position]
            first = position - position % width
            outcomes = [(bank_at[points], chance) for points, chance in consolations]
            outcomes += [end for end in ((_BUST, bust), (_WIPE, wipe)) if end[1]]
            for step, chance in steps:
                after = first + step  # If the walk never got to it, its chance is negligible.
                index = swept[after] - done if after in swept else end_at.get(after, _BUST)
                outcomes.append((index, chance))
            held = _ILLEGAL_HOLD if position % 2 else bank_at[position // width]
            choices.append((held, distinct.setdefault(key := tuple(outcomes), key)))
            swept[position] = done
        return choices

    def _walk(self, chance_to_hold: Callable[[int, float], float]) -> Walk:
        try:
            return self._throws.walk(self._start, self._merged_outcomes, chance_to_hold)
        except TurnTooLongError:
            raise endless_turn(self._throws.rules, self._score) from None

    def _merged_outcomes(self, position: int) -> Outcomes:
        if position not in self._outcomes:
            outcomes = self._throws.at(self._score, position)
            first = position - position % self._throws.width
            steps = merged((self._merge(first + step) - first, p) for step, p in outcomes.steps)
            self._outcomes[position] = outcomes._replace(steps=steps)
        return self._outcomes[position]

    def _merge(self, position: int) -> int:
        """Return the first position found that has the same turn total, choices and outcomes."""
        if position not in self._stands_for:
            outcomes = self._throws.at(self._score, position)
            alike = position // self._throws.width, position % 2, outcomes
            self._stands_for[position] = self._first_alike.setdefault(alike, position)
        return self._stands_for[position]


class SweptGraph:
    """The best play in a turn, as a sweep found it."""

    __slots__ = ("_graph", "_holds", "_part", "_rolls")

    def __init__(self, graph: TurnGraph, part: _Part, rolls: array[float], holds: bytes) -> None:
        self._graph, self._part, self._rolls, self._holds = graph, part, rolls, holds

    @property
    def size(self) -> int:
        return 400 + 9 * len(self._rolls)

    @property
    def share(self) -> float:
        return self._rolls[0]

    def roll_value(self, total: int, last_throw: Throw | None, can_hold: bool) -> float | None:
        position, known = self._graph.position(total, last_throw, can_hold), self._part.positions
        if position is None or position in self._part.inexact:
            return None
        index = bisect_left(known, position)
        return self._rolls[index] if index < len(known) and known[index] == position else None

    def plan(self) -> Plan:
        return self._graph.plan(self._part, self._holds)


def too_far_ahead(throws: Throws) -> SetupError:
    return SetupError(
        f"under {names_of_rules(throws.rules)}, a turn can be worth playing on for more than "
        f"{MAX_POINTS_AHEAD:,} points, which is the solver's limit: use Ending.FIRST_TO_TARGET, "
        "or Expert"
    )
