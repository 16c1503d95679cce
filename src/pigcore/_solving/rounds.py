"""Perfect play for two over fixed rounds, with no wipes and no house rules.

Only the lead matters then. So each turn of the game has one row: the mover's share by
the lead on which that turn ends. The rows are worked out from the last turn back to the
first.
"""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from operator import mul
from typing import NamedTuple

from .._rules.enums import FORCE, SCORE, WIPE, Ties
from .._rules.errors import SetupError
from .._rules.rules import Rules
from .._rules.state import State
from .graph import SharesAfter
from .seats import SweptTurn
from .solver import Progress
from .table import Table
from .throws import check_known
from .turn import (
    MAX_HORIZON,
    BestTurn,
    Odds,
    Plans,
    chance_of,
    gains_of,
    horizon_of,
    landings,
    odds_of,
)

_MAX_ROUNDS = 100
# The rounds, times the leads in a row, times the cost of one lead.
_MAX_WORK = 4_000_000
# A share that is this near to 0 or 1 is taken to be so, and ends its row.
_CERTAIN = 1e-13
# This is well above rounding error, which would make long stretches of leads look worth
# sweeping.
_NO_GAIN = 1e-13
_ROUNDING = 1e-15


class _Row(NamedTuple):
    """The mover's shares by the lead. Lower leads are lost, and higher ones are won."""

    lowest: int
    shares: Sequence[float]

    def share(self, lead: int) -> float:
        index = lead - self.lowest
        if index < 0:
            return 0.0
        return self.shares[index] if index < len(self.shares) else 1.0


class LeadTable(Table):
    """Both seats' best play over fixed rounds."""

    def __init__(self, rules: Rules, progress: Progress | None = None) -> None:
        super().__init__()
        self._odds = _checked_odds(rules)
        self._plans = Plans(self._odds)
        self._landings = [(passes, 1 - sum(passes)) for passes in landings(self._odds)]
        tie = self._tie() if rules.ties is Ties.PLAY_ON else 0.5
        self._rows = [_Row(0, [tie])]
        """A row for each number of turns that are still to follow."""
        turns = 2 * (rules.rounds or 0)
        while len(self._rows) < turns:
            self._rows.append(self._row_before(self._rows[-1]))
            if progress:
                progress(len(self._rows), turns)

    @property
    def size(self) -> int:
        leads = sum([len(row.shares) for row in self._rows])
        return 8 * leads + 32 * self._odds.horizon * self._odds.reach + self._turns.size

    def _key_of(self, state: State) -> tuple[int, int]:
        """Return how many turns follow this one, and the mover's lead."""
        played_in_round = 1 if state.current == state.first else 2
        turns = 2 * (state.rounds_left or 0) - played_in_round
        return turns, state.score - state.scores[1 - state.current]

    def shares_after(self, state: State) -> SharesAfter:
        turns, _ = self._key_of(state)
        share = self._rows[turns].share
        theirs = state.scores[1 - state.current]
        return lambda score: share(score - theirs)

    def _sweep(self, state: State, ahead: int = 0) -> BestTurn:
        return SweptTurn(self._plans, state, self.shares_after(state), ahead)

    def _tie(self) -> float:
        """Return the second seat's share of a tie that is played on for one round."""

        def error_of(guess: float) -> float:
            last_row = _Row(0, [guess])
            return self._row_before(self._row_before(last_row)).share(0) - guess

        # The error falls in a few straight pieces as the guess rises, so the method of
        # false position soon finds where it is 0.
        low, error_at_low = 0.0, error_of(0.0)
        high, error_at_high = 1.0, error_of(1.0)
        for _ in range(100):
            tie = low + (high - low) * error_at_low / (error_at_low - error_at_high)
            error = error_of(tie)
            if abs(error) <= _ROUNDING:
                break
            if error < 0:
                high, error_at_high = tie, error
            else:
                low, error_at_low = tie, error
        return tie

    def _row_before(self, row: _Row) -> _Row:
        """Return the other seat's row for the turn before this one."""
        leads = range(row.lowest - self._odds.horizon, row.lowest + len(row.shares))
        shares = [1 - share for share in self._shares_when_up(row, leads)]
        start = bisect_right(shares, _CERTAIN)
        end = bisect_left(shares, 1 - _CERTAIN)
        return _Row(start - leads[-1], array("d", shares[start:end]))

    def _shares_when_up(self, row: _Row, leads: range) -> Iterator[float]:
        """Yield the share of the best turn from each lead, the highest lead first.

        A whole sweep for each lead would be slow, and two facts avoid it. Rolling is
        right up to the `first` lead at which one more throw and a hold would not pay.
        And a hold that is right stays so as the starting lead falls, since a bust then
        gets worse. So only the few leads between `first` and `top` are swept, where
        `top` begins a run of holds that no throw can jump.
        """
        odds = self._odds
        reach = odds.reach
        top = len(leads)
        shares = list(map(row.share, range(leads.start, leads.stop + reach + 1)))
        chances = [dict(odds.gains).get(points, 0.0) for points in range(1, reach + 1)]

        def gain_by_rolling(values: list[float], at: int, bust: float) -> float:
            scoring: float = sum(map(mul, chances, values[at + 1 : at + reach + 1]))
            return scoring + odds.bust * bust - values[at]

        firsts = []
        first = 0
        for start, bust in enumerate(shares[:top]):
            first = max(first, start + 1)
            while first < top and gain_by_rolling(shares, first, bust) > -_NO_GAIN:
                first += 1
            firsts.append(first)

        for start in reversed(range(len(leads))):
            first = min(firsts[start], top)
            bust = shares[start]
            best = shares[first : top + reach]
            holds_in_a_row = reach
            for at in reversed(range(top - first)):
                gain = gain_by_rolling(best, at, bust)
                best[at] += max(0.0, gain)
                holds_in_a_row = 0 if gain > _NO_GAIN else holds_in_a_row + 1
                if holds_in_a_row >= reach:
                    top = first + at
            passes, busts = self._landings[min(first - start, odds.horizon)]
            yield sum(map(mul, passes, best)) + busts * bust


def _checked_odds(rules: Rules) -> Odds:
    """Return the odds, unless more than the lead matters or the work is too much."""
    check_known(rules)
    way_out = "use Expert to play, and pigcore.arena.tournament to measure"
    if rules.house_rules or chance_of(rules.dice, WIPE):
        what = "under house rules" if rules.house_rules else "with dice that wipe"
        raise SetupError(
            f"perfect play over fixed rounds is not known {what}: {way_out}"
        )
    if horizon_of(gains_of(rules.dice, SCORE, FORCE)) <= MAX_HORIZON:
        odds = odds_of(Rules(dice=rules.dice))
        most = min(_MAX_ROUNDS, _MAX_WORK // (odds.horizon * (odds.reach + 10)))
        if (rules.rounds or 0) <= most:
            return odds
        if most:
            raise SetupError(
                f"with these dice the solver takes at most {most} rounds, not "
                f"{rules.rounds:,}: {way_out}"
            )
    raise SetupError(
        f"with these dice a turn can gather too many points to solve: {way_out}"
    )
