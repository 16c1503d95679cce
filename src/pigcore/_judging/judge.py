"""The one judge: each seat's chance in a position, and what a choice gives away.

With two players it looks them up in the solution, if it may have one. Otherwise it
estimates. A race's estimates are good enough to choose a move by. As chances they are
far off near the end, where it matters who banks the target first and what the others
must then beat. So a forecast first plays the likeliest of the coming turns out.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from operator import sub
from typing import Literal

from .._rules.enums import HOLD, Action
from .._rules.errors import SetupError
from .._rules.rules import Rules
from .._rules.state import State, active_from, after_turn
from .._solving.solution import Solution, active_players, solve
from .planning import Endings, planned_action, planned_stakes, planned_turn
from .races import Race, all_shares, goal_of, is_quick_to_solve, race_for

Solving = Literal["never", "if quick", "if possible"]
"""When a judge solves the rules for two players."""

Verdict = Literal["best", "slip", "mistake", "blunder"]

_LEAST_MISTAKE = 0.01
_LEAST_BLUNDER = 0.05

# A cost up to these is no mistake: it may be rounding, or the error of an estimate.
_EXACT_ERROR = 1e-10
_ESTIMATE_ERROR = 0.005

# How many turns a forecast plays out. A turn costs more at a large table, and most
# under house rules, where each new score means asking the rules about a whole turn.
_TURNS_TIMES_PLAYERS = 360
_TURNS_UNDER_HOUSE_RULES = 12
_LEAST_TURNS = 3

# A turn that comes with this chance is followed through each of its banks. In the less
# likely ones, one bank stands for many.
_LIKELY = 0.3


class Judge:
    """Judges positions of two or more players, which must have these rules."""

    def __init__(self, rules: Rules, solving: Solving = "if possible") -> None:
        self._rules = rules
        self._solving = solving
        self._may_solve = solving == "if possible" or (
            solving == "if quick" and is_quick_to_solve(rules)
        )

    def solution(self, state: State) -> Solution | None:
        """Return the solution that judges this position, or None if it is estimated."""
        rules = self._rules
        if self._may_solve and active_players(state) == 2 and _is_solvable(rules):
            return solve(rules)
        return None

    def best(self, state: State) -> Action:
        """Return the best action. That is quick, as it takes no forecast."""
        solution = self.solution(state)
        return solution(state) if solution else planned_action(self._race, state)

    def chances(self, state: State) -> tuple[float, ...]:
        """Return each seat's expected share of the win, if all play well from here."""
        if state.is_over:
            return state.shares
        solution = self.solution(state)
        if solution:
            return solution.win_chances(state)
        return self._chances_after(state, self.best(state))

    def values(self, state: State) -> dict[Action, float]:
        """Return the mover's expected share after each legal action."""
        solution = self.solution(state)
        if solution:
            return solution.action_values(state)
        # In a near tie, the forecasts' own error could put the other action first.
        mover = state.current
        most = self.chances(state)[mover]
        return {
            action: min(most, self._chances_after(state, action)[mover])
            for action in state.legal_actions
        }

    def gains(self, state: State, action: Action) -> list[float]:
        """Return what each seat gains by this action, in place of the best one."""
        gains = [0.0] * len(state.scores)
        if action is self.best(state):
            return gains
        values = self.values(state)
        cost = max(values.values()) - values[action]
        if cost <= _EXACT_ERROR:
            return gains
        if not self.solution(state):
            return [*map(sub, self._chances_after(state, action), self.chances(state))]
        mover, other = active_from(state, state.current)
        gains[mover], gains[other] = -cost, cost
        return gains

    def verdict(self, state: State, cost: float) -> Verdict:
        """Return the word for a choice that costs this much."""
        error = _EXACT_ERROR if self.solution(state) else _ESTIMATE_ERROR
        if cost <= error:
            return "best"
        if cost < _LEAST_MISTAKE:
            return "slip"
        return "mistake" if cost < _LEAST_BLUNDER else "blunder"

    def rough_chances(self, state: State) -> tuple[float, ...]:
        """Return `chances` at the start of a turn, with no forecast."""
        if self.solution(state):
            return self.chances(state)
        return all_shares(self._race, state)

    def rough_values(self, state: State) -> dict[Action, float]:
        """Return `values` with no forecast."""
        if self.solution(state):
            return self.values(state)
        return planned_turn(self._race, state).values

    def stakes(self, start: State) -> Callable[[int], float]:
        """Return roughly what a bust would cost at each total of the turn from here."""
        return planned_stakes(self._race, start)

    @cached_property
    def _race(self) -> Race:
        return race_for(self._rules, self._solving != "never")

    def _chances_after(self, state: State, action: Action) -> tuple[float, ...]:
        """A forecast begins with a roll, as the turn after a hold does."""
        after = state.hold() if action is HOLD else state
        return after.shares or _forecast(self._race, after)


@lru_cache(maxsize=64)
def _is_solvable(rules: Rules) -> bool:
    """Solve the rules, and remember a refusal, which can take as long to find."""
    try:
        solve(rules)
    except SetupError:
        return False
    return True


@lru_cache(maxsize=256)
def _forecast(race: Race, state: State) -> tuple[float, ...]:
    """Return each seat's share if the mover rolls, and all then play as planned."""
    turns = max(_LEAST_TURNS, _TURNS_TIMES_PLAYERS // active_players(state))
    if state.rules.house_rules:
        turns = min(turns, _TURNS_UNDER_HOUSE_RULES)
    # The positions that have not been played on, with the chance to reach each.
    unplayed: defaultdict[State, float] = defaultdict(float, {state: 1.0})
    ends: defaultdict[State, float] = defaultdict(float)
    for _ in range(turns):
        if not unplayed:
            break
        likeliest = max(unplayed, key=unplayed.__getitem__)
        reach = unplayed.pop(likeliest)
        for after, chance in _next_positions(race, likeliest, reach >= _LIKELY):
            into = ends if after.is_over else unplayed
            into[after] += reach * chance
    shares = [0.0] * len(state.scores)
    for position, reach in (ends | unplayed).items():
        for seat, share in enumerate(all_shares(race, position)):
            shares[seat] += reach * share
    total = sum(shares)
    return tuple([share / total for share in shares])


@lru_cache(maxsize=1024)  # The forecasts of one game have many turns in common.
def _next_positions(
    race: Race, state: State, has_all_banks: bool
) -> list[tuple[State, float]]:
    """Return the positions in which a turn can end after a roll, with their chances."""
    held, failed = planned_turn(race, state).endings()
    held = {score: chance for score, chance in held.items() if chance}
    banks = held.items() if has_all_banks else _typical_banks(state, held)
    return [
        (after_turn(state, score), chance)
        for score, chance in (*failed.items(), *banks)
        if chance
    ]


def _typical_banks(state: State, held: Endings) -> Iterator[tuple[int, float]]:
    """Yield the score nearest to the mean of each kind of bank, with the kind's chance.

    The kinds are: short of the target, and with the target and behind, level or ahead.
    """
    goal, top = goal_of(state), max(state.opponent_scores)
    kinds: defaultdict[object, list[int]] = defaultdict(list)
    for score in held:
        kind = (score > top, score == top) if score >= goal else "short"
        kinds[kind].append(score)
    for scores in kinds.values():
        chance = sum([held[score] for score in scores])
        mean = sum([score * held[score] for score in scores]) / chance
        distances = [(abs(score - mean), score) for score in scores]
        yield min(distances)[1], chance
