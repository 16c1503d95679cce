"""The best way to play one turn at any table, by an estimate of each way it can end.

The turn itself is worked out exactly. What its endings are worth comes from a `Race`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from functools import cache, lru_cache
from operator import attrgetter
from typing import Any

from .._rules.enums import HOLD, ROLL, Action
from .._rules.state import State
from .._solving.graph import likely_graph
from .._solving.turn import Plans, Turn, best_action
from .races import Race, is_hard_to_finish, movers_shares

# The fields of a state that stay as they are during a turn.
_POSITION = ("scores", "current", "first", "resigned", "rounds_left")
_position_of = attrgetter(*_POSITION)

# One plan is kept for this many turn totals, which is mostly the whole turn.
_PLANNED_POINTS = 64

# Each call for estimates has a cost of its own, so a plan asks for more than it needs.
_SPARE_SHARES = 24

Endings = dict[int, float]
"""Scores on which a turn can end, with the chance of each."""


def planned_turn(race: Race, state: State) -> _PlainTurn | _HouseRuleTurn:
    """Plan the turn from this position on."""
    if state.rules.house_rules:
        return _HouseRuleTurn(race, state)
    return _PlainTurn(race, state)


def planned_stakes(race: Race, start: State) -> Callable[[int], float]:
    """Return what a bust would cost the mover at each turn total, by the dice alone."""
    return cache(_PlainTurn(race, start).stake)


def planned_action(race: Race, state: State) -> Action:
    """Return the best action by the race's estimates."""
    return kept_action(race, state) or best_action(planned_turn(race, state).values)


def kept_action(race: Race, state: State) -> Action | None:
    """Return that action, unless it takes a plan of this position's own."""
    if not state.can_hold:
        return ROLL
    if state.is_final_round and state.needed > 1:
        return ROLL  # A hold would stay behind the leader, and lose.
    turn = None
    if state.rules.house_rules:
        turn = _kept_turn(race, 0, *_position_of(state))
    elif race.unit == 1:
        start = state.turn_total - (state.turn_total - 1) % _PLANNED_POINTS
        turn = _kept_turn(race, start, *_position_of(state))
    return turn.action(state) if turn else None


@lru_cache(maxsize=256)
def _kept_turn(
    race: Race, total: int, *position: Any
) -> _PlainTurn | _HouseRuleTurn | None:
    """Plan a turn from this total on. Fields are a quicker key than a new `State`."""
    fields = dict(zip(_POSITION, position, strict=True))
    state = State(**fields, turn_total=total, rules=race.rules)
    # With no turn total, an opener's turn in a final round can read as the game's end.
    return None if state.is_over else planned_turn(race, state)


class _PlainTurn:
    """A turn from this position on, by the dice alone."""

    def __init__(self, race: Race, state: State) -> None:
        self._race = race
        self._state = state
        # The mover's share after a wipe, and then after banking each further step.
        self._row = self._shares(0, 1) if race.odds.wipe else [0.0]
        to_target = min(state.needed // race.unit, race.odds.horizon)
        turn = Turn(self._row, 1, self._extend, to_target)
        self._after_bust = self._shares(state.score, 1)[0]
        roll = turn.sweep(race.odds, self._after_bust)
        self.values: dict[Action, float] = {ROLL: min(1.0, roll)}
        """The mover's estimated share after each legal action."""
        if state.can_hold:
            self.values[HOLD] = self._row[1]
        self._holds = turn.holds
        self._rolls = turn.rolls

    def action(self, later: State) -> Action | None:
        """Return what to do later in this turn, unless the plan stops short of that."""
        steps = (later.turn_total - self._state.turn_total) // self._race.unit
        if steps == 0:
            return best_action(self.values)
        if steps >= len(self._holds):
            return None
        return HOLD if self._holds[steps] else ROLL

    def share_of_rolling(self, total: int) -> float:
        """Return the share of rolling at a later total, or less if past the plan."""
        steps = (total - self._state.turn_total) // self._race.unit
        return self._rolls[min(steps, len(self._rolls) - 1)]

    def stake(self, total: int) -> float:
        """Return how much more a later total is worth than a bust."""
        steps = (total - self._state.turn_total) // self._race.unit
        hold = self._row[min(steps + 1, len(self._row) - 1)]
        return max(self.share_of_rolling(total), hold) - self._after_bust

    def endings(self) -> tuple[Endings, Endings]:
        """Return how the turn ends after a roll: by a hold, and by a bust or a wipe."""
        score, unit = self._state.score, self._race.unit
        plan = Plans(self._race.odds)[self._holds.rstrip(b"\1")]
        reached = score + self._state.turn_total
        held = {reached + steps * unit: chance for steps, chance in plan.banks}
        if score == 0:
            return held, {0: plan.wipe + plan.bust}
        return held, {0: plan.wipe, score: plan.bust}

    def _shares(self, score: int, count: int) -> list[float]:
        unit = self._race.unit
        scores = range(score, score + count * unit, unit)
        return movers_shares(self._race, self._state, scores)

    def _extend(self, length: int) -> None:
        missing = length - len(self._row)
        if missing > 0:
            points = self._state.turn_total + (len(self._row) - 1) * self._race.unit
            score = self._state.score + points
            self._row += self._shares(score, missing + _SPARE_SHARES)


class _HouseRuleTurn:
    """A turn from this position on, under house rules."""

    def __init__(self, race: Race, state: State) -> None:
        self._score = score = state.score
        graph = likely_graph(state.rules, score, state.turn_total, state.last_throw)
        shares = movers_shares(race, state, graph.scores)
        self._shares = dict(zip(graph.scores, shares, strict=True))
        # Beyond a graph that is cut early, go by the dice alone, unless that would
        # promise an easy finish that the rules do not allow.
        goes_on = graph.is_cut_early and not is_hard_to_finish(state.rules)
        self._beyond = _PlainTurn(race, state) if goes_on else None
        self._best = graph.best_turn(self._shares, self._rolling_on)
        self.values: dict[Action, float] = {ROLL: min(1.0, self._best.share)}
        """The mover's estimated share after each legal action."""
        if state.can_hold:
            self.values[HOLD] = self._shares[score + state.turn_total]

    def action(self, later: State) -> Action | None:
        """Return what to do later in this turn, unless the plan stops short of that."""
        roll = self._best.roll_value(later.turn_total, later.last_throw, True)
        if roll is None:
            return None
        hold = self._shares[self._score + later.turn_total]
        return best_action({ROLL: roll, HOLD: hold})

    def endings(self) -> tuple[Endings, Endings]:
        """Return how the turn ends after a roll: by a hold, and by a bust or a wipe."""
        banks, bust, wipe = self._best.endings()
        held: Endings = defaultdict(float)
        failed: Endings = defaultdict(float, {self._score: bust})
        failed[0] += wipe
        unfinished = 0.0
        for (how, points), chance in banks:
            score = self._score + points
            if how == "edge" and self._rolling_on(points) > self._shares[score]:
                unfinished += chance
            elif how == "bust":
                failed[score] += chance
            else:
                held[score] += chance
        if self._beyond:
            later = self._beyond.endings()
            for into, endings in zip((held, failed), later, strict=True):
                for score, chance in endings.items():
                    into[score] += unfinished * chance
        return held, failed

    def _rolling_on(self, total: int) -> float:
        return self._beyond.share_of_rolling(total) if self._beyond else 0.0
