"""A turn as a graph of positions: walking through it, and the best way to play it.

A position within a turn is a turn total, the last throw, and whether another throw is forced.
Without house rules nothing depends on the last throw, so it is left out.

Under plain rules a sweep goes down the turn totals. Under house rules it goes down this graph,
which depends on the mover's score alone. Positions at one turn total whose next throw has the same
outcomes are merged, so two sixes leaves two for each total.

The graph has no end, so a sweep uses a part of it: all that can happen if the mover holds from
some turn total on. For the solver, the part grows until holding is sure to be right all along its
edge, or until getting that far has a negligible chance. For `Expert` it is cut off early.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from heapq import heappop, heappush
from typing import Literal, NamedTuple

from .._rules.dice import Throw
from .._rules.enums import BUST, FORCE, WIPE
from .._rules.errors import SetupError
from .._rules.rules import PIG, Rules, TurnSoFar, is_plain
from .._rules.state import State, counted_as
from ._turn import NEGLIGIBLE, TIE, BestTurn, Gains, Memo, Plan, merged, names_of_rules

MAX_POINTS_AHEAD = 3000

# A walk is given up after a few seconds' work. Under house rules, each step may be a question.
_MAX_STEPS = 20_000_000
_MAX_STEPS_UNDER_HOUSE_RULES, _MAX_TOTALS_UNDER_HOUSE_RULES = 2_000_000, 15_000
_NEVER = 1e-32

# Where a likely turn is cut off: after this many questions to the house rules, or where a player
# who never holds gets with this chance.
_MAX_QUESTIONS, _LEAST_CHANCE = 40_000, 0.01

_SIZES = [6]
while (
    _SIZES[-1] < MAX_POINTS_AHEAD
):  # Few sizes of part, so that each serves many sweeps.
    _SIZES.append(min(_SIZES[-1] + max(6, _SIZES[-1] // 8), MAX_POINTS_AHEAD))

# A sweep fills one list of shares. It opens with these three, then has one for each of the part's
# `banks`, and then grows by one for each position. A throw's outcomes are indices into it:
# from the front for an ending, and from the back for a position, as those are the latest entries.
_ILLEGAL_HOLD, _BUST, _WIPE, _FIRST_BANK = range(4)

SharesAfter = Callable[[int], float]
"""The mover's share once the turn has ended on a score."""

Bank = tuple[Literal["bust", "hold", "edge"], int]
"""How points are banked, and how many: by a bust, by choice, or by getting to a part's edge."""


class _Outcomes(NamedTuple):
    """What one throw can do at one position, with the chances."""

    steps: Gains
    """The positions that it leads to, counted from the first one at the present turn total."""
    banks: Gains
    """The busts that bank points, by those points."""
    bust: float
    wipe: float


class _Walk(NamedTuple):
    """A turn, followed through all its positions."""

    plan: Plan
    reaches: dict[int, float]
    """The chance to get to each position, by rising position."""
    unfinished: dict[int, float]
    """The positions that were still open when the walk stopped, with their chances."""


class TurnTooLongError(Exception):
    """A walk was given up, at the position that this carries."""


def check_known(rules: Rules) -> None:
    """Refuse rules with anything that analysis has not been taught, rather than ignore it."""
    seats = PIG.max_players if rules.max_players == 1 else rules.max_players
    if not is_plain(rules.replace(house_rules=(), rounds=None, max_players=seats)):
        raise SetupError(
            f"exact analysis does not know all of {rules}: use pigcore.arena"
        )


class Throws:
    """The dice and the house rules of one game. It asks the rules once about each position."""

    def __init__(self, rules: Rules) -> None:
        check_known(rules)
        self.rules = rules
        self._chances = rules.dice.chances
        self._last_throws = (None, *rules.dice.throws) if rules.house_rules else (None,)
        self._numbers = {
            throw.faces: n for n, throw in enumerate(self._last_throws) if throw
        }
        self.width = 2 * len(self._last_throws)
        """How many positions each turn total has."""
        self.has_wiped = False
        """Whether any position that was asked about has a wipe."""
        self._known: Memo[tuple[int, ...], _Outcomes] = Memo()
        self._distinct: Memo[_Outcomes, _Outcomes] = Memo()
        self._plain = (
            None if rules.house_rules else self._ask(TurnSoFar(0, 0, None, rules))
        )
        if self._plain:
            self._max_positions = self.max_totals = _MAX_STEPS // len(self._plain.steps)
        else:
            self._max_positions = _MAX_STEPS_UNDER_HOUSE_RULES // len(self._chances)
            self.max_totals = _MAX_TOTALS_UNDER_HOUSE_RULES

    @property
    def size(self) -> int:
        """About how many bytes it holds."""
        return self._known.size + self._distinct.size

    def position(self, total: int, last_throw: Throw | None, can_hold: bool) -> int:
        """Pack a position into one number, which is odd where holding is illegal."""
        last = self._numbers[last_throw.faces] if last_throw else 0
        return total * self.width + 2 * last + (not can_hold)

    def position_of(self, state: State) -> int:
        return self.position(state.turn_total, state.last_throw, state.can_hold)

    def last_throw(self, position: int) -> Throw | None:
        return self._last_throws[position % self.width // 2]

    def at(self, score: int, position: int) -> _Outcomes:
        """Return what a throw does for a player on this score."""
        if self._plain:
            return self._plain
        total, rest = divmod(position, self.width)
        after_any, after_this = (score, total), (score, total, rest // 2)
        if known := self._known.get(after_any) or self._known.get(after_this):
            return known
        turn = _WatchedTurn(score, total, self.last_throw(position), self.rules)
        outcomes = self._ask(turn)
        return self._known.keep(
            after_this if turn.was_read else after_any, outcomes, 120
        )

    def walk(
        self,
        start: int,
        outcomes_at: Callable[[int], _Outcomes],
        chance_to_hold: Callable[[int, float], float],
        least_chance: float = 1e-24,
        most_positions: int | None = None,
    ) -> _Walk:
        """Follow a turn. `chance_to_hold(position, reach)` is asked wherever holding is legal."""
        width, pending, chances = self.width, [start], {start: 1.0}
        reaches: dict[int, float] = {}
        banks: defaultdict[int, float] = defaultdict(float)
        held = bust = wipe = 0.0
        totals: set[int] = set()
        while pending:
            position = heappop(pending)
            if (chance := chances.pop(position)) < _NEVER:
                continue  # Or one huge throw would keep the walk going through all totals below it.
            reaches[position] = chance
            total = position // width
            if not position % 2 and (holds := chance_to_hold(position, chance)):
                banks[total] += chance * holds
                held += chance * holds
                if holds == 1:
                    continue
                chance *= 1 - holds
            outcomes = outcomes_at(position)
            bust += chance * outcomes.bust
            wipe += chance * outcomes.wipe
            for points, step_chance in outcomes.banks:
                banks[points] += chance * step_chance
            for step, step_chance in outcomes.steps:
                if (after := total * width + step) in chances:
                    chances[after] += chance * step_chance
                else:
                    chances[after] = chance * step_chance
                    heappush(pending, after)
            # Throws may be forced for ever, and a policy may never hold. So stop when the chance
            # that the turn is still going is negligible beside the chance that it was banked.
            negligible = 1e-13 * held or least_chance
            if chance < negligible and sum(chances.values()) < negligible:
                break
            if len(reaches) == most_positions:
                break
            totals.add(total)
            if len(reaches) > self._max_positions or len(totals) > self.max_totals:
                raise TurnTooLongError(position)
        return _Walk(Plan(tuple(sorted(banks.items())), bust, wipe), reaches, chances)

    def _ask(self, turn: TurnSoFar) -> _Outcomes:
        steps, banks, bust, wipe = [], [], 0.0, 0.0
        for landed, chance in self._chances:
            throw = counted_as(turn, landed)
            if throw.effect is WIPE:
                wipe, self.has_wiped = wipe + chance, True
            elif throw.effect is BUST and throw.points:
                banks.append((throw.points, chance))
            elif throw.effect is BUST:
                bust += chance
            else:
                rest = 2 * self._numbers.get(landed.faces, 0) + (throw.effect is FORCE)
                steps.append((throw.points * self.width + rest, chance))
        outcomes = _Outcomes(merged(steps), merged(banks), bust, wipe)
        # Most positions have equal outcomes, and share one copy of them.
        size = 300 + 120 * len(steps)
        return self._distinct.get(outcomes) or self._distinct.keep(
            outcomes, outcomes, size
        )


class _WatchedTurn(TurnSoFar):
    """Notes whether a rule reads `last_throw`. If none does, one answer serves all last throws.

    That saves four of five questions with one die, and 24 of 25 with two.
    """

    was_read = False
    __class__ = TurnSoFar  # type: ignore[assignment]  # So it compares and copies as a plain one.

    @property
    def last_throw(self) -> Throw | None:
        vars(self)["was_read"] = True
        return vars(self)["last_throw"]  # type: ignore[no-any-return]

    @last_throw.setter
    def last_throw(self, throw: Throw | None) -> None:
        vars(self)["last_throw"] = throw


class _Part(NamedTuple):
    """The positions of a turn in which the mover holds from some turn total on."""

    positions: list[int]
    """Where the mover may roll, rising."""
    choices: list[tuple[int, Gains]]
    """For each of them, falling: the index of the share after holding, and a throw's outcomes."""
    banks: list[Bank]
    edge: list[tuple[int, float, _Outcomes]]
    """Each case in which the mover must hold: the turn total, the chance that a throw scores, and
    its outcomes. It is empty if getting that far has a negligible chance."""
    inexact: frozenset[int]
    """The positions that are so unlikely that what was neglected may matter there."""


class TurnGraph:
    """The turn from one position on. Threads may share it: what it has stored never changes."""

    def __init__(self, throws: Throws, score: int, start: int) -> None:
        self._throws, self._score, self._start = throws, score, start
        self._stands_for: dict[int, int] = {start: start}
        self._first_alike: dict[tuple[int, int, _Outcomes], int] = {}
        self._outcomes: dict[int, _Outcomes] = {}
        self._parts: dict[int, _Part] = {}

    @property
    def size(self) -> int:
        """About how many bytes it holds."""
        return 80 * len(self._stands_for) + (600 + 60 * len(self._parts)) * len(
            self._outcomes
        )

    def sweep(
        self, after: SharesAfter, bust: float, wipe: float, needed: int
    ) -> SweptGraph:
        """Find the best play, given the share after each ending. Look at least `needed` ahead."""
        part, score = self._large_enough_part(after, bust, wipe, needed), self._score
        return SweptGraph(
            self, part, bust, wipe, [after(score + n) for _, n in part.banks]
        )

    def timid_plan(self) -> Plan:
        """Return how the turn ends if the mover holds as soon as that is legal."""
        return self._walk(lambda *_: 1.0).plan

    def position(
        self, total: int, last_throw: Throw | None, can_hold: bool
    ) -> int | None:
        """Return the position that stands for this one, if the graph has come across it."""
        return self._stands_for.get(self._throws.position(total, last_throw, can_hold))

    def part(self, size: int) -> _Part:
        """Return the part in which the mover holds on getting this many more points."""
        return self._parts.get(size) or self._parts.setdefault(
            size, self._new_part(size)
        )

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
        raise too_far_ahead(self._throws.rules)

    def _new_part(self, size: int) -> _Part:
        width = self._throws.width
        top = (self._start // width + size) * width
        walk = self._walk(lambda position, _: position >= top)
        inner = [
            position for position in walk.reaches if position < top or position % 2
        ]
        outer = [
            position
            for position in walk.reaches
            if position >= top and not position % 2
        ]
        neglected, edge = sum(walk.unfinished.values()), []
        if (
            chance_of_edge := sum([walk.reaches[position] for position in outer])
        ) < NEGLIGIBLE:
            neglected += chance_of_edge
        else:
            for position in outer:
                outcomes = self._throws.at(self._score, position)
                edge.append(
                    (position // width, sum([p for _, p in outcomes.steps]), outcomes)
                )
        edge = [*dict.fromkeys(edge)]
        inexact = frozenset(p for p in inner if walk.reaches[p] < 1e10 * neglected)
        return _Part(inner, *self._layout(inner, outer), edge, inexact)

    def _layout(
        self, inner: list[int], outer: list[int]
    ) -> tuple[list[tuple[int, Gains]], list[Bank]]:
        """Return the `choices` and `banks` of the part with these positions inside and outside."""
        width, choices = self._throws.width, []
        banks: set[Bank] = {("edge", position // width) for position in outer}
        banks.update(
            [("hold", position // width) for position in inner if not position % 2]
        )
        banks.update(
            [("bust", n) for p in inner for n, _ in self._merged_outcomes(p).banks]
        )
        bank_at = {bank: index for index, bank in enumerate(sorted(banks), _FIRST_BANK)}
        end_at = {position: bank_at["edge", position // width] for position in outer}
        swept: dict[int, int] = {}
        distinct: dict[
            Gains, Gains
        ] = {}  # Most positions have equal indices, and share one copy.
        for done, position in enumerate(reversed(inner)):
            steps, consolations, bust, wipe = self._outcomes[position]
            first = position - position % width
            outcomes = [
                (bank_at["bust", points], chance) for points, chance in consolations
            ]
            outcomes += [end for end in ((_BUST, bust), (_WIPE, wipe)) if end[1]]
            for step, chance in steps:
                after = (
                    first + step
                )  # If the walk never got to it, its chance is negligible.
                index = (
                    swept[after] - done if after in swept else end_at.get(after, _BUST)
                )
                outcomes.append((index, chance))
            held = _ILLEGAL_HOLD if position % 2 else bank_at["hold", position // width]
            choices.append((held, distinct.setdefault(key := tuple(outcomes), key)))
            swept[position] = done
        return choices, [*bank_at]

    def _walk(self, chance_to_hold: Callable[[int, float], float]) -> _Walk:
        try:
            return self._throws.walk(self._start, self._merged_outcomes, chance_to_hold)
        except TurnTooLongError:
            raise endless_turn(self._throws.rules, self._score) from None

    def _merged_outcomes(self, position: int) -> _Outcomes:
        if position not in self._outcomes:
            outcomes = self._throws.at(self._score, position)
            first = position - position % self._throws.width
            steps = merged(
                (self._merge(first + step) - first, p) for step, p in outcomes.steps
            )
            self._outcomes[position] = outcomes._replace(steps=steps)
        return self._outcomes[position]

    def _merge(self, position: int) -> int:
        """Return the first position found that has the same turn total, choices and outcomes."""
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
        most = min(
            _MAX_QUESTIONS // len(rules.dice.throws), _MAX_TOTALS_UNDER_HOUSE_RULES
        )
        outcomes_at = partial(throws.at, score)
        walk = throws.walk(
            self._start, outcomes_at, lambda *_: 0.0, _LEAST_CHANCE, most
        )
        self._last = max(walk.reaches)
        inner = [
            position for position in walk.reaches if self._merge(position) == position
        ]
        outer = [*{self._merge(position) for position in walk.unfinished}]
        self._part = _Part(inner, *self._layout(inner, outer), [], frozenset())
        self._outcomes.clear()
        self.scores = sorted(
            {0, score, score + total, *[score + n for _, n in self._part.banks]}
        )
        """All the scores on which the turn can end, rising."""
        self.is_cut_early = len(walk.reaches) == most
        """Whether the dice have so many throws that a turn may well go further than the graph."""

    def best_turn(
        self,
        shares: Mapping[int, float],
        rolling_on: Callable[[int], float] = lambda _: 0.0,
    ) -> SweptGraph:
        """Find the best play, given the share on each of `scores`, and by total at the edge."""
        score = self._score
        banks = [
            max(shares[score + points], rolling_on(points) if how == "edge" else 0.0)
            for how, points in self._part.banks
        ]
        return SweptGraph(self, self._part, shares[score], shares[0], banks)

    def _merge(self, position: int) -> int:
        """Past the cut-off the rules are not asked, and all positions of a turn total are alike."""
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
        shares, rolls, holds = [0.0, bust, wipe, *banks], [], []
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
        super().__init__(rolls[::-1])
        self._graph, self._part, self._holds = graph, part, bytes(holds)

    def roll_value(
        self, total: int, last_throw: Throw | None, can_hold: bool
    ) -> float | None:
        position, known = (
            self._graph.position(total, last_throw, can_hold),
            self._part.positions,
        )
        if position is None or position in self._part.inexact:
            return None
        index = bisect_left(known, position)
        return (
            self.rolls[index]
            if index < len(known) and known[index] == position
            else None
        )

    def plan(self) -> Plan:
        banks, bust, wipe = self.endings()
        return Plan(
            merged([(points, chance) for (_, points), chance in banks]), bust, wipe
        )

    def endings(self) -> tuple[list[tuple[Bank, float]], float, float]:
        """Return what `plan` does, with the ways of banking kept apart."""
        # This is a sweep in reverse: a list of chances, laid out as its shares, shrinks.
        part, holds = self._part, self._holds
        chances = [0.0] * (_FIRST_BANK + len(part.banks) + len(holds) - 1) + [1.0]
        for (held, outcomes), is_held in zip(
            reversed(part.choices), reversed(holds), strict=True
        ):
            reach = chances.pop()
            if is_held:
                chances[held] += reach
            elif reach:
                for index, chance in outcomes:
                    chances[index] += reach * chance
        _, bust, wipe, *banks = chances
        return [*zip(part.banks, banks, strict=True)], bust, wipe


def endless_turn(rules: Rules, score: int) -> SetupError:
    return SetupError(
        f"under {names_of_rules(rules)}, a turn on a score of {score} can go on for too long to be "
        "worked out: let more throws end it"
    )


def too_far_ahead(rules: Rules) -> SetupError:
    return SetupError(
        f"under {names_of_rules(rules)}, a turn can be worth playing on for more than "
        f"{MAX_POINTS_AHEAD:,} points, which is the solver's limit: use Ending.FIRST_TO_TARGET, "
        "or Expert"
    )
