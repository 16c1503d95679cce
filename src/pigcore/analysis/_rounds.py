"""Perfect play for two over fixed rounds, with no wipes and no house rules.

Only the lead matters then. So each turn of the game has one row: the mover's share by the lead on
which that turn ends. The rows are worked out from the last turn back to the first.
"""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from operator import mul
from typing import NamedTuple

from .._rules.enums import FORCE, HOLD, ROLL, SCORE, WIPE, Action, Ties
from .._rules.errors import SetupError
from .._rules.rules import Rules
from .._rules.state import State
from ._graph import SharesAfter, check_known
from ._seats import SweptTurn, turn_from
from ._solver import Progress
from ._table import Values
from ._turn import (
    Memo,
    Odds,
    Plan,
    Plans,
    best_action,
    chance_of,
    gains_of,
    horizon_of,
    odds_of,
)

_MAX_ROUNDS = 100
_MAX_WORK = 4_000_000  # Rounds, times the leads in a row, times the cost of one lead.
_MAX_HORIZON = 20_000
_CERTAIN = (
    1e-13  # A share that is this near to 0 or 1 is taken to be so, and ends its row.
)
_NO_GAIN = 1e-13  # Well above rounding error, which would make long stretches look worth sweeping.
_ROUNDING = 1e-15


class _Row(NamedTuple):
    """The mover's shares, from the lowest lead that is not lost to the highest that is not won."""

    lowest: int
    shares: Sequence[float]

    def share(self, lead: int) -> float:
        index = lead - self.lowest
        return (
            self.shares[index] if 0 <= index < len(self.shares) else float(index >= 0)
        )


class LeadTable:
    """Both seats' best play. It answers as a `ScoreTable` does, for positions of two seats."""

    is_mirrored = True

    def __init__(self, rules: Rules, progress: Progress | None = None) -> None:
        self._odds, turns = _checked_odds(rules), 2 * (rules.rounds or 0)
        self._plans, self._landings = Plans(self._odds), [*_landings(self._odds)]
        self._turns: Memo[tuple[int, int], SweptTurn] = Memo()
        self._rows = [_Row(0, [self._tie() if rules.ties is Ties.PLAY_ON else 0.5])]
        while len(self._rows) < turns:
            self._rows.append(self._row_before(self._rows[-1]))
            if progress:
                progress(len(self._rows), turns)

    @property
    def size(self) -> int:
        """About how many bytes it holds."""
        leads = sum([len(row.shares) for row in self._rows])
        return 8 * leads + 32 * self._odds.horizon * self._odds.reach + self._turns.size

    def action(self, state: State) -> Action:
        return best_action({ROLL: self.roll_value(state), HOLD: self.hold_value(state)})

    def hold_value(self, state: State) -> float:
        return self._shares_after(state)(state.score + state.turn_total)

    def roll_value(self, state: State) -> float:
        share = self._best_turn(state).roll_value(state.turn_total, None, True)
        return self._sweep(state, state.turn_total).share if share is None else share

    def values_in_turn(self, start: State, furthest: int) -> Values:
        turn, after, score = (
            self._best_turn(start),
            self._shares_after(start),
            start.score,
        )
        if furthest >= len(turn.rolls):
            turn = self._turns.keep(
                _key_of(start), self._sweep(start, 0, furthest), turn.size
            )
        # A sweep keeps no shares only where the game is lost whatever the mover does.
        return lambda total, _: (
            turn.roll_value(total, None, True) or 0.0,
            after(score + total),
        )

    def plan(self, start: State) -> Plan:
        return self._best_turn(start).plan()

    def _best_turn(self, state: State) -> SweptTurn:
        """Return the best play from the start of this position's turn."""
        if (turn := self._turns.get(key := _key_of(state))) is None:
            turn = self._sweep(state, 0)
            self._turns.keep(key, turn, turn.size)
        return turn

    def _sweep(self, state: State, total: int, furthest: int = 0) -> SweptTurn:
        after, start = (
            self._shares_after(state),
            state.replace(turn_total=total, forced=False),
        )
        turn = turn_from(start, after, furthest + 2)
        turn.sweep(self._odds, after(state.score))
        return SweptTurn(turn, self._plans, total)

    def _shares_after(self, state: State) -> SharesAfter:
        share, theirs = (
            self._rows[_key_of(state)[0]].share,
            state.scores[1 - state.current],
        )
        return lambda score: share(score - theirs)

    def _tie(self) -> float:
        """Return the second seat's share of a tie that is played on, in one more last round."""

        def error(tie: float) -> float:
            return self._row_before(self._row_before(_Row(0, [tie]))).share(0) - tie

        # The error falls in a few straight pieces as the guess rises, so false position finds it.
        ends = [(0.0, error(0.0)), (1.0, error(1.0))]
        for _ in range(100):
            (low, above), (high, below) = ends
            tie = low + (high - low) * above / (above - below)
            if abs(off := error(tie)) <= _ROUNDING:
                break
            ends[off < 0] = tie, off
        return tie

    def _row_before(self, row: _Row) -> _Row:
        """Return the other seat's row for the turn before this one."""
        leads = range(row.lowest - self._odds.horizon, row.lowest + len(row.shares))
        shares = [1 - share for share in self._shares_when_up(row, leads)]
        start, end = bisect_right(shares, _CERTAIN), bisect_left(shares, 1 - _CERTAIN)
        return _Row(start - leads[-1], array("d", shares[start:end]))

    def _shares_when_up(self, row: _Row, leads: range) -> Iterator[float]:
        """Yield the share of the best turn from each lead, falling, with no whole sweep for each.

        Rolling is right up to the `first` lead where one throw and a hold would not pay. And a hold
        that is right stays so as the start falls, since a bust gets worse. So from the `top`, a run
        of holds that no throw can jump, only the few leads down to `first` are swept.
        """
        odds, reach, top = self._odds, self._odds.reach, len(leads)
        shares = [*map(row.share, range(leads.start, leads.stop + reach + 1))]
        chances = [dict(odds.gains).get(points, 0.0) for points in range(1, reach + 1)]

        def gain(values: list[float], at: int, bust: float) -> float:
            scoring: float = sum(map(mul, chances, values[at + 1 : at + reach + 1]))
            return scoring + odds.bust * bust - values[at]

        firsts, first = [], 0
        for at, bust in enumerate(shares[:top]):
            first = max(first, at + 1)
            while first < top and gain(shares, first, bust) > -_NO_GAIN:
                first += 1
            firsts.append(first)
        for at in reversed(range(len(leads))):
            first, bust, holds = min(firsts[at], top), shares[at], reach
            best = shares[first : top + reach]
            for n in reversed(range(top - first)):
                best[n] += max(0.0, more := gain(best, n, bust))
                holds = 0 if more > _NO_GAIN else holds + 1
                top = first + n if holds >= reach else top
            landings, fails = self._landings[min(first - at, odds.horizon)]
            yield sum(map(mul, landings, best)) + fails * bust


def _key_of(state: State) -> tuple[int, int]:
    """Return how many turns follow this one, and the mover's lead."""
    turns = 2 * (state.rounds_left or 0) - 1 - (state.current != state.first)
    return turns, state.score - state.scores[1 - state.current]


def _landings(odds: Odds) -> Iterator[tuple[list[float], float]]:
    """Yield, by a total to roll up to, the chances to pass it by 0, 1, 2... points, and to bust."""
    chances = [1.0] + [0.0] * odds.reach
    for _ in range(odds.horizon + 1):
        yield chances[:-1], 1 - sum(chances)
        level, *chances = *chances, 0.0
        for points, chance in odds.gains:
            chances[points - 1] += level * chance


def _checked_odds(rules: Rules) -> Odds:
    """Boil the dice down, or refuse rules in which more than the lead matters, or too much work."""
    check_known(rules)
    way_out = "use Expert to play, and pigcore.arena.tournament to measure"
    if rules.house_rules or chance_of(rules.dice, WIPE):
        what = "under house rules" if rules.house_rules else "with dice that wipe"
        raise SetupError(
            f"perfect play over fixed rounds is not known {what}: {way_out}"
        )
    if horizon_of(gains_of(rules.dice, SCORE, FORCE)) <= _MAX_HORIZON:
        odds = odds_of(Rules(dice=rules.dice))
        most = min(_MAX_ROUNDS, _MAX_WORK // (odds.horizon * (odds.reach + 10)))
        if (rules.rounds or 0) <= most:
            return odds
        if most:
            limit = f"with these dice the solver takes at most {most} rounds, not {rules.rounds:,}"
            raise SetupError(f"{limit}: {way_out}")
    raise SetupError(
        f"with these dice a turn can gather too many points to solve: {way_out}"
    )
