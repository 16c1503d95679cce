"""The positions of a turn, what a throw does in each, and a walk through them.

A position within a turn is a turn total, the last throw, and whether another throw is
forced. Without house rules nothing depends on the last throw, so it is left out.
"""

from collections import defaultdict
from collections.abc import Callable
from heapq import heappop, heappush
from typing import NamedTuple

from .._rules.dice import Throw
from .._rules.enums import BUST, FORCE, WIPE
from .._rules.errors import SetupError
from .._rules.rules import Rules, TurnSoFar, counted_as, is_plain
from .._rules.state import State
from .turn import Gains, Memo, Plan, merged, names_of_rules

# A walk is given up after a few seconds' work. Under house rules a step costs more, as
# it may have to ask them.
_MAX_STEPS = 20_000_000
_MAX_STEPS_UNDER_HOUSE_RULES = 2_000_000
MAX_TOTALS_UNDER_HOUSE_RULES = 15_000
# A walk passes over a position with a smaller chance than this. Otherwise one huge
# throw would keep it going through all the totals below that throw.
_NEVER = 1e-32


class Outcomes(NamedTuple):
    """What one throw can do at one position, with the chances."""

    steps: Gains
    """The positions that it leads to, counted from the first at the present total."""
    banks: Gains
    """The busts that bank points, by those points."""
    bust: float
    wipe: float


class Walk(NamedTuple):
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
        self._known: Memo[tuple[int, ...], Outcomes] = Memo()
        self._distinct: Memo[Outcomes, Outcomes] = Memo()
        self._everywhere: Outcomes | None = None
        """Without house rules, the outcomes that all positions have."""
        if rules.house_rules:
            self._max_positions = _MAX_STEPS_UNDER_HOUSE_RULES // len(self._chances)
            self.max_totals = MAX_TOTALS_UNDER_HOUSE_RULES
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

    def at(self, score: int, position: int) -> Outcomes:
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
        outcomes_at: Callable[[int], Outcomes],
        chance_to_hold: Callable[[int, float], float],
        least_chance: float = 1e-24,
        most_positions: int | None = None,
    ) -> Walk:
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
        return Walk(Plan(tuple(sorted(banks.items())), bust, wipe), reaches, chances)

    def _ask(self, turn: TurnSoFar) -> Outcomes:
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
        outcomes = Outcomes(merged(steps), merged(banks), bust, wipe)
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


def endless_turn(rules: Rules, score: int) -> SetupError:
    return SetupError(
        f"under {names_of_rules(rules)}, a turn on a score of {score} can go on for "
        "too long to be worked out: let more throws end it"
    )
