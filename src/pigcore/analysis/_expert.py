"""Strong play at any table: perfect where that is known, and else planned on estimates."""

from __future__ import annotations

import attrs

from ..._rules import checks
from ..._rules.enums import ROLL, Action
from ..._rules.state import State
from .._positions import active_players
from .._solver.solution import solve
from .forecast import forecast
from .planning import planned_action, planned_turn
from .races import Race, SolvedRace, race_for


@attrs.frozen(init=False, repr=False)
class Expert:
    """A strong player for any game.

    With two active players, a target of up to 100 and no house rules, it is :class:`Optimal`.
    Otherwise it estimates, and the estimate may improve in later releases.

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
        if _is_solved(state, race):
            return solve(state.rules)(state)
        return planned_action(race, state)

    def action_values(self, state: State) -> dict[Action, float]:
        """Return the mover's expected share after each legal action.

        The best of them is the mover's share in :meth:`win_chances`, and takes as long to find.
        """
        if checks.instance("state", state, State).is_over:
            return {}
        race = race_for(state.rules, not self.instant)
        if _is_solved(state, race):
            return solve(state.rules).action_values(state)
        # The plan knows how the actions compare, and the forecast what the best one is worth.
        values, share = planned_turn(race, state).values, forecast(race, state)[state.current]
        best = max(values.values())
        return {a: share * (value / best if best else a is ROLL) for a, value in values.items()}

    def win_chances(self, state: State) -> tuple[float, ...]:
        """Return each seat's expected share of the win, if all play well from here.

        Where it estimates, it first plays the likeliest of the coming turns out in their order.
        """
        if checks.instance("state", state, State).is_over:
            return state.shares
        race = race_for(state.rules, not self.instant)
        if _is_solved(state, race):
            return solve(state.rules).win_chances(state)
        return forecast(race, state)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({'instant=True' if self.instant else ''})"


def _is_solved(state: State, race: Race) -> bool:
    return active_players(state) == 2 and isinstance(race, SolvedRace)
