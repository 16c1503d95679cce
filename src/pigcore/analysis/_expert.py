"""Strong play at any table: perfect where that is known, and else planned on estimates.

To choose a move, the mover's turn is planned exactly, on an estimate of what each of its endings is
worth. As chances, those estimates are far off near the end, where it matters who banks the target
first and what the others must then beat. So a forecast first plays the likeliest positions on.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from operator import attrgetter, itemgetter
from types import MappingProxyType
from typing import Any, cast

import attrs

from .._game.policies import HoldAt
from .._game.protocols import Policy
from .._rules import checks
from .._rules.enums import HOLD, ROLL, Action
from .._rules.errors import SetupError
from .._rules.rules import Rules
from .._rules.state import State, after_turn, opening
from . import _races
from ._graph import likely_graph
from ._races import EstimatedRace, Race, SolvedRace, break_even, movers_shares, race_for
from ._solitaire import BestAlone, as_ratios, best_play
from ._solution import active_players, solve
from ._turn import Plans, Turn, best_action

_POSITION = (
    "scores",
    "current",
    "first",
    "resigned",
    "rounds_left",
)  # What a turn leaves as it is.
_position_of = attrgetter(*_POSITION)
_PLANNED_POINTS = 64
_SPARE_SHARES = (
    24  # Each call for estimates has a cost of its own, so ask for more than is needed.
)
_TURNS_TIMES_PLAYERS = (
    180  # A turn costs more at a large table. More turns gain next to nothing.
)
_TURNS_UNDER_HOUSE_RULES = (
    12  # Each new score means asking the rules about a whole turn.
)


@attrs.frozen(init=False, repr=False)
class Expert:
    """A strong player for any game.

    With two active players, a target of up to 100 and no house rules, it is :class:`Optimal`.
    So it is over fixed rounds that :func:`solve` takes, and alone it likewise plays as
    :func:`solitaire` finds best. Otherwise it estimates, which may improve in later releases.

    Its first answer under such rules solves them, at a table of any size. With ``instant=True``,
    past target 100 or under house rules it solves nothing, and so answers at once.

    >>> Expert(instant=True)(State((40, 85, 10), turn_total=21))
    Action.ROLL
    """

    instant: bool
    """Whether it always estimates, and never solves."""

    def __init__(self, *, instant: bool = False) -> None:
        self.__attrs_init__(checks.instance("instant", instant, bool))

    def __call__(self, state: State, /) -> Action:
        if not state.can_hold:
            return ROLL
        race = race_for(state.rules, not self.instant)
        if self._is_solved(state, race):
            return (solve(state.rules) if len(state.scores) > 1 else BestAlone())(state)
        return _planned_action(race, state)

    def action_values(self, state: State) -> dict[Action, float]:
        """Return the mover's expected share after each legal action.

        The best of them is the mover's share in :meth:`win_chances`, and takes as long to find.

        Alone that share is always 1, so the other action's value says how near it comes: its
        expected final score over the best one's, or the best one's expected turns over its own.
        """
        if checks.instance("state", state, State).is_over:
            return {}
        race = race_for(state.rules, not self.instant)
        if len(state.scores) == 1:
            if self._is_solved(state, race):
                return as_ratios(best_play(state.rules).values(state), state.rules)
            most = cast(EstimatedRace, race).most_turns
            return as_ratios(_planned_turn(race, state).values, state.rules, most)
        if self._is_solved(state, race):
            return solve(state.rules).action_values(state)
        # The plan knows how the actions compare, and the forecast what the best one is worth.
        values, share = (
            _planned_turn(race, state).values,
            _forecast(race, state)[state.current],
        )
        best = max(values.values())
        return {
            a: share * (value / best if best else a is ROLL)
            for a, value in values.items()
        }

    def win_chances(self, state: State) -> tuple[float, ...]:
        """Return each seat's expected share of the win, if all play well from here.

        Where it estimates, it first plays the likeliest of the coming turns out in their order.
        """
        if checks.instance("state", state, State).is_over or len(state.scores) == 1:
            return state.shares or (1.0,)
        race = race_for(state.rules, not self.instant)
        if self._is_solved(state, race):
            return solve(state.rules).win_chances(state)
        return _forecast(race, state)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({'instant=True' if self.instant else ''})"

    def _is_solved(self, state: State, race: Race) -> bool:
        if state.rules.rounds or len(state.scores) == 1:
            return (
                not self.instant
                and active_players(state) <= 2
                and _can_solve(state.rules)
            )
        return active_players(state) == 2 and isinstance(race, SolvedRace)


@lru_cache(maxsize=64)
def _can_solve(rules: Rules) -> bool:
    """Solve rules with fixed rounds or one seat, unless that is slow or refused."""
    if rules.house_rules or (
        rules.target > _races.MAX_SOLVED_TARGET and not rules.rounds
    ):
        return False
    try:
        solve(rules) if rules.max_players > 1 else best_play(rules).plan(
            opening(1, 0, rules)
        )
    except SetupError:
        return False
    return True


@attrs.frozen(repr=False)
class _Cautious:
    """Holds too early, but banks a win and plays a final round out, as `HoldAt` does."""

    name: str
    daring: float
    """The turn total that it holds at, as a part of the dice's break-even total."""
    least_total: int
    """Keeps the levels apart where the dice give so few points that all parts round to 1."""

    def __call__(self, state: State, /) -> Action:
        return _fitted(self.daring, self.least_total, state.rules)(state)

    def __repr__(self) -> str:
        return f"LEVELS[{self.name!r}]"


@lru_cache(maxsize=64)
def _fitted(daring: float, least_total: int, rules: Rules) -> HoldAt:
    return HoldAt(max(least_total, round(daring * break_even(rules))))


LEVELS: Mapping[str, Policy] = MappingProxyType(
    {
        "easy": _Cautious("easy", daring=0.35, least_total=1),
        "medium": _Cautious("medium", daring=0.75, least_total=2),
        "hard": Expert(instant=True),
    }
)
"""Three opponents for a family, each of which answers at once under any rules."""


def _planned_turn(race: Race, state: State) -> _PlainTurn | _HouseRuleTurn:
    return (
        _HouseRuleTurn(race, state)
        if state.rules.house_rules
        else _PlainTurn(race, state)
    )


def _planned_action(race: Race, state: State) -> Action:
    """Return the best action on the race's estimates, for a mover who can hold."""
    if (
        state.is_final_round and state.needed > 1
    ):  # A hold would stay behind the leader, and lose.
        return ROLL
    total, position, turn = state.turn_total, _position_of(state), None
    if state.rules.house_rules:
        turn = _kept_turn(race, 0, *position)
    elif (
        race.unit == 1
    ):  # One plan serves a stretch of turn totals, and mostly the whole turn.
        turn = _kept_turn(race, total - (total - 1) % _PLANNED_POINTS, *position)
    return (turn and turn.action(state)) or best_action(
        _planned_turn(race, state).values
    )


@lru_cache(maxsize=256)
def _kept_turn(
    race: Race, total: int, *position: Any
) -> _PlainTurn | _HouseRuleTurn | None:
    """Plan a turn from this total on. The fields are a quicker key than a new `State` is."""
    fields = dict(zip(_POSITION, position, strict=True))
    state = State(**fields, turn_total=total, rules=race.rules)
    # With no turn total, an opener's turn in a final round can read as the end of the game.
    return None if state.is_over else _planned_turn(race, state)


class _PlainTurn:
    """A turn from this position on, by the dice alone."""

    def __init__(self, race: Race, state: State) -> None:
        self._race, self._state = race, state
        self._row = self._shares(0, 1) if race.odds.wipe else [0.0]
        turn = Turn(
            self._row,
            1,
            self._extend,
            min(state.needed // race.unit, race.odds.horizon),
        )
        roll = turn.sweep(race.odds, self._shares(state.score, 1)[0])
        self.values: dict[Action, float] = {ROLL: min(1.0, roll)}
        if state.can_hold:
            self.values[HOLD] = self._row[1]
        self._holds, self._rolls = turn.holds, turn.rolls

    def action(self, later: State) -> Action | None:
        """Return what to do at a later point of this turn, unless the plan stops short of it."""
        if not (
            steps := (later.turn_total - self._state.turn_total) // self._race.unit
        ):
            return best_action(self.values)
        return (
            None if steps >= len(self._holds) else HOLD if self._holds[steps] else ROLL
        )

    def share_of_rolling(self, total: int) -> float:
        """Return the share of rolling at a later turn total, or less if the plan stops short."""
        steps = (total - self._state.turn_total) // self._race.unit
        return self._rolls[min(steps, len(self._rolls) - 1)]

    def endings(self) -> tuple[dict[int, float], dict[int, float]]:
        """Return the chance of each score after rolling now: by a hold, and by a bust or a wipe."""
        score, unit = self._state.score, self._race.unit
        plan = Plans(self._race.odds)[self._holds.rstrip(b"\1")]
        reached = score + self._state.turn_total
        failed = (
            {0: plan.wipe, score: plan.bust} if score else {0: plan.wipe + plan.bust}
        )
        return {reached + steps * unit: chance for steps, chance in plan.banks}, failed

    def _shares(self, score: int, count: int) -> list[float]:
        unit = self._race.unit
        return movers_shares(
            self._race, self._state, range(score, score + count * unit, unit)
        )

    def _extend(self, length: int) -> None:
        if (missing := length - len(self._row)) > 0:
            points = self._state.turn_total + (len(self._row) - 1) * self._race.unit
            self._row += self._shares(
                self._state.score + points, missing + _SPARE_SHARES
            )


class _HouseRuleTurn:
    """A turn from this position on, under house rules."""

    def __init__(self, race: Race, state: State) -> None:
        self._score = score = state.score
        graph = likely_graph(state.rules, score, state.turn_total, state.last_throw)
        shares = movers_shares(race, state, graph.scores)
        self._shares = dict(zip(graph.scores, shares, strict=True))
        # Beyond a graph that is cut early, go by the dice alone, unless that would promise an easy
        # finish that the rules do not allow.
        goes_on = graph.is_cut_early and not _races.is_hard_to_finish(state.rules)
        self._beyond = _PlainTurn(race, state) if goes_on else None
        self._best = graph.best_turn(self._shares, self._rolling_on)
        self.values: dict[Action, float] = {ROLL: min(1.0, self._best.share)}
        if state.can_hold:
            self.values[HOLD] = self._shares[score + state.turn_total]

    def action(self, later: State) -> Action | None:
        """Return what to do at a later position of this turn, unless the plan stops short of it."""
        if (
            roll := self._best.roll_value(later.turn_total, later.last_throw, True)
        ) is None:
            return None
        return best_action(
            {ROLL: roll, HOLD: self._shares[self._score + later.turn_total]}
        )

    def endings(self) -> tuple[dict[int, float], dict[int, float]]:
        """Return the chance of each score after rolling now: by a hold, and by a bust or a wipe."""
        banks, bust, wipe = self._best.endings()
        held, failed = (
            defaultdict[int, float](float),
            defaultdict(float, {self._score: bust}),
        )
        failed[0] += wipe
        unfinished = 0.0
        for (how, points), chance in banks:
            if (
                how == "edge"
                and self._rolling_on(points) > self._shares[self._score + points]
            ):
                unfinished += chance
            else:
                (failed if how == "bust" else held)[self._score + points] += chance
        if self._beyond:
            for into, endings in zip(
                (held, failed), self._beyond.endings(), strict=True
            ):
                for score, chance in endings.items():
                    into[score] += unfinished * chance
        return held, failed

    def _rolling_on(self, total: int) -> float:
        return self._beyond.share_of_rolling(total) if self._beyond else 0.0


@lru_cache(maxsize=256)
def _forecast(race: Race, state: State) -> tuple[float, ...]:
    """Return each seat's share in a game in progress, if all play as `Expert` does."""
    open_positions: defaultdict[State, float] = defaultdict(float, {state: 1.0})
    ends: defaultdict[State, float] = defaultdict(float)
    turns = max(3, _TURNS_TIMES_PLAYERS // active_players(state))
    for _ in range(
        min(turns, _TURNS_UNDER_HOUSE_RULES) if state.rules.house_rules else turns
    ):
        if not open_positions:
            break
        likeliest, _ = max(open_positions.items(), key=itemgetter(1))
        reach = open_positions.pop(likeliest)
        for score, chance in _typical_endings(race, likeliest):
            after = after_turn(likeliest, score)
            (ends if after.is_over else open_positions)[after] += reach * chance
    shares = [0.0] * len(state.scores)
    for position, reach in (ends | open_positions).items():
        for seat, share in enumerate(_races.all_shares(race, position)):
            shares[seat] += reach * share
    total = sum(shares)
    return tuple([share / total for share in shares])


def _typical_endings(race: Race, state: State) -> list[tuple[int, float]]:
    """Return the scores on which the turn can end, with one standing for all banks of a kind."""
    turn = _planned_turn(race, state)
    if best_action(turn.values) is HOLD:
        return [(state.score + state.turn_total, 1.0)]
    held, failed = turn.endings()
    top = max(state.opponent_scores)
    # The kinds are: short of the target, and with the target and behind, level or ahead.
    kinds: defaultdict[object, dict[int, float]] = defaultdict(dict)
    for score, chance in held.items():
        if chance:
            kinds[score >= _races.goal_of(state) and (score > top, score == top)][
                score
            ] = chance
    return [
        ending
        for ending in (*failed.items(), *map(_typical, kinds.values()))
        if ending[1]
    ]


def _typical(banks: dict[int, float]) -> tuple[int, float]:
    """Return the score nearest to the mean of these, and their chances together."""
    total = sum(banks.values())
    mean = sum([score * chance for score, chance in banks.items()]) / total
    return min(banks, key=lambda score: abs(score - mean)), total
