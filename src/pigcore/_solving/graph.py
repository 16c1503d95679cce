"""A turn as a graph of positions: walking through it, and the best way to play it.

A position within a turn is a turn total, the last throw, and whether another throw is
forced. Without house rules nothing depends on the last throw, so it is left out.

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
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from heapq import heappop, heappush
from typing import Literal, NamedTuple

from .._rules.dice import Throw
from .._rules.enums import BUST, FORCE, WIPE
from .._rules.errors import SetupError
from .._rules.rules import Rules, TurnSoFar, is_plain
from .._rules.state import State, counted_as
from .turn import NEGLIGIBLE, TIE, BestTurn, Gains, Memo, Plan, merged, names_of_rules

MAX_POINTS_AHEAD = 3000

# A walk is given up after a few seconds' work. Under house rules a step costs more, as
# it may have to ask them.
_MAX_STEPS = 20_000_000
_MAX_STEPS_UNDER_HOUSE_RULES = 2_000_000
_MAX_TOTALS_UNDER_HOUSE_RULES = 15_000
# A walk passes over a position with a smaller chance than this. Otherwise one huge
# throw would keep it going through all the totals below that throw.
_NEVER = 1e-32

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


class _Outcomes(NamedTuple):
    """What one throw can do at one position, with the chances."""

    steps: Gains
    """The positions that it leads to, counted from the first at the present total."""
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
    """Refuse rules with a field that analysis does not know, rather than ignore it."""
    seats = 6 if rules.max_players == 1 else rules.max_players
    if not is_plain(rules.replace(house_rules=(), rounds=None, max_players=seats)):
        raise SetupError(
            f"exact analysis does not know all of {rules}: use pigcore.arena"
        )


class Throws:
    """The dice and house rules of a game. It asks the rules once about a position."""

    def __init__(self, rules: Rules) -> None:
        check_known(rules)
        self.rules = rules
        self._chances = rules.dice.chances
        self._last_throws = (None, *rules.dice.throws) if rules.house_rules else (None,)
        self._numbers = {
            throw.faces: number
            for number, throw in enumerate(self._last_throws)
            if throw
        }
        self.width = 2 * len(self._last_throws)
        """How many positions each turn total has."""
        self.has_wiped = False
        """Whether any position that was asked about has a wipe."""
        self._known: Memo[tuple[int, ...], _Outcomes] = Memo()
        self._distinct: Memo[_Outcomes, _Outcomes] = Memo()
        self._everywhere: _Outcomes | None = None
        """Without house rules, the outcomes that all positions have."""
        if rules.house_rules:
            self._max_positions = _MAX_STEPS_UNDER_HOUSE_RULES // len(self._chances)
            self.max_totals = _MAX_TOTALS_UNDER_HOUSE_RULES
        else:
            self._everywhere = self._ask(TurnSoFar(0, 0, None, rules))
            self._max_positions = _MAX_STEPS // len(self._everywhere.steps)
            self.max_totals = self._max_positions

    @property
    def size(self) -> int:
        """About how many bytes it holds."""
        return self._known.size + self._distinct.size

    def position(self, total: int, last_throw: Throw | None, can_hold: bool) -> int:
        """Pack a position into one number, which is odd where holding is illegal."""
        last = self._numbers[last_throw.faces] if last_throw else 0
        position = total * self.width + 2 * last
        return position if can_hold else position + 1

    def position_of(self, state: State) -> int:
        return self.position(state.turn_total, state.last_throw, state.can_hold)

    def last_throw(self, position: int) -> Throw | None:
        return self._last_throws[position % self.width // 2]

    def at(self, score: int, position: int) -> _Outcomes:
        """Return what a throw does for a player on this score."""
        if self._everywhere:
            return self._everywhere
        total, rest = divmod(position, self.width)
        after_any_throw = score, total
        after_this_throw = score, total, rest // 2
        known = self._known.get(after_any_throw) or self._known.get(after_this_throw)
        if known:
            return known
        turn = _WatchedTurn(score, total, self.last_throw(position), self.rules)
        outcomes = self._ask(turn)
        key = after_this_throw if turn.was_read else after_any_throw
        return self._known.keep(key, outcomes, 120)

    def walk(
        self,
        start: int,
        outcomes_at: Callable[[int], _Outcomes],
        chance_to_hold: Callable[[int, float], float],
        least_chance: float = 1e-24,
        most_positions: int | None = None,
    ) -> _Walk:
        """Follow a turn from a position, through rising positions.

        Wherever holding is legal, `chance_to_hold` is given the position and the chance
        to get there.
        """
        width = self.width
        pending = [start]
        chances = {start: 1.0}
        reaches: dict[int, float] = {}
        banks: defaultdict[int, float] = defaultdict(float)
        held = bust = wipe = 0.0
        totals: set[int] = set()
        while pending:
            position = heappop(pending)
            reach = chances.pop(position)
            if reach < _NEVER:
                continue
            reaches[position] = reach
            total = position // width
            holds = 0.0 if position % 2 else chance_to_hold(position, reach)
            if holds:
                banks[total] += reach * holds
                held += reach * holds
                if holds == 1:
                    continue
                reach *= 1 - holds
            outcomes = outcomes_at(position)
            bust += reach * outcomes.bust
            wipe += reach * outcomes.wipe
            for points, chance in outcomes.banks:
                banks[points] += reach * chance
            for step, chance in outcomes.steps:
                after = total * width + step
                if after in chances:
                    chances[after] += reach * chance
                else:
                    chances[after] = reach * chance
                    heappush(pending, after)
            # Throws may be forced for ever, and a policy may never hold. So stop when
            # the chance that the turn goes on is negligible beside that of a hold.
            negligible = 1e-13 * held or least_chance
            if reach < negligible and sum(chances.values()) < negligible:
                break
            if len(reaches) == most_positions:
                break
            totals.add(total)
            if len(reaches) > self._max_positions or len(totals) > self.max_totals:
                raise TurnTooLongError(position)
        return _Walk(Plan(tuple(sorted(banks.items())), bust, wipe), reaches, chances)

    def _ask(self, turn: TurnSoFar) -> _Outcomes:
        steps = []
        banks = []
        bust = wipe = 0.0
        for landed, chance in self._chances:
            throw = counted_as(turn, landed)
            if throw.effect is WIPE:
                wipe += chance
                self.has_wiped = True
            elif throw.effect is not BUST:
                last_throw = landed if self.rules.house_rules else None
                can_hold = throw.effect is not FORCE
                step = self.position(throw.points, last_throw, can_hold)
                steps.append((step, chance))
            elif throw.points:
                banks.append((throw.points, chance))
            else:
                bust += chance
        outcomes = _Outcomes(merged(steps), merged(banks), bust, wipe)
        # Most positions have equal outcomes, and share one copy of them.
        known = self._distinct.get(outcomes)
        return known or self._distinct.keep(outcomes, outcomes, 300 + 120 * len(steps))


class _WatchedTurn(TurnSoFar):
    """Notes whether a rule reads `last_throw`.

    If none does, one answer serves for all last throws. That saves four of five
    questions with one die, and 24 of 25 with two.
    """

    was_read = False
    # With this, it compares and copies as the plain class does.
    __class__ = TurnSoFar  # type: ignore[assignment]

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
    """For each, falling: the index of the share after a hold, and a roll's outcomes."""
    banks: list[Bank]
    edge: set[tuple[int, float, _Outcomes]]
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
        self._first_alike: dict[tuple[int, int, _Outcomes], int] = {}
        self._outcomes: dict[int, _Outcomes] = {}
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

    def _walk(self, holds_from: int) -> _Walk:
        """Follow the turn of a player who holds from this position on."""
        try:
            return self._throws.walk(
                self._start, self._merged_outcomes, lambda at, _: at >= holds_from
            )
        except TurnTooLongError:
            raise endless_turn(self._throws.rules, self._score) from None

    def _merged_outcomes(self, position: int) -> _Outcomes:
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
        most = min(most, _MAX_TOTALS_UNDER_HOUSE_RULES)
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


def endless_turn(rules: Rules, score: int) -> SetupError:
    return SetupError(
        f"under {names_of_rules(rules)}, a turn on a score of {score} can go on for "
        "too long to be worked out: let more throws end it"
    )


def too_far_ahead(rules: Rules) -> SetupError:
    return SetupError(
        f"under {names_of_rules(rules)}, a turn can be worth playing on for more than "
        f"{MAX_POINTS_AHEAD:,} points, which is the solver's limit: use "
        "Ending.FIRST_TO_TARGET, or Expert"
    )
