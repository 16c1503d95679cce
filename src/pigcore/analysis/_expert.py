"""Strong play at any table: perfect where that is known, and else by estimates."""

from __future__ import annotations

from functools import lru_cache
from typing import cast

import attrs

from .._judging.judge import Judge
from .._judging.planning import planned_action, planned_turn
from .._judging.races import EstimatedRace, is_quick_to_solve, race_for
from .._rules import checks
from .._rules.enums import ROLL, Action
from .._rules.errors import SetupError
from .._rules.rules import Rules
from .._rules.state import State, opening, refuse_if_over
from ._advice import Advice, advice_from
from ._solitaire import BestAlone, as_ratios, best_play


@attrs.frozen(init=False, repr=False)
class Expert:
    """A strong player for any game.

    With two active players, a target of up to 100 and no house rules, it is
    :class:`Optimal`. So it is over fixed rounds that :func:`solve` takes, and alone it
    likewise plays as :func:`solitaire` finds best. Otherwise it estimates, which may
    improve in later releases.

    Its first answer under such rules solves them, at a table of any size. With
    ``instant=True``, past target 100 or under house rules it solves nothing, and so
    answers at once.

    Under house rules, it asks them what each throw would count as, and plans its turn
    through their answers. It ignores turn totals so high that fewer than 1 turn in 100
    could reach them. After 40,000 questions, as with a d30, it judges the rest of the
    turn by the dice alone. Where the target is hard to hit, it works out which of the
    last 20 scores are good ones to stand on.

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
        if len(state.scores) > 1:
            return _judge_for(state.rules, self.instant).best(state)
        if not self.instant and _is_solved_alone(state.rules):
            return BestAlone()(state)
        return planned_action(race_for(state.rules, False), state)

    def action_values(self, state: State) -> dict[Action, float]:
        """Return the mover's expected share after each legal action.

        Each is the mover's share in :meth:`win_chances` after that action, but none is
        higher than that of the action which it chooses.

        Alone that share is always 1, so the other action's value says how near it
        comes: its expected final score over the best one's, or the best one's expected
        turns over its own.
        """
        if checks.instance("state", state, State).is_over:
            return {}
        rules = state.rules
        if len(state.scores) > 1:
            return _judge_for(rules, self.instant).values(state)
        if not self.instant and _is_solved_alone(rules):
            return as_ratios(best_play(rules).values(state), rules)
        race = cast(EstimatedRace, race_for(rules, False))
        return as_ratios(planned_turn(race, state).values, rules, race.most_turns)

    def win_chances(self, state: State) -> tuple[float, ...]:
        """Return each seat's expected share of the win, if all play well from here.

        Where it estimates, it first plays the likeliest of the coming turns out.
        """
        if checks.instance("state", state, State).is_over or len(state.scores) == 1:
            return state.shares or (1.0,)
        return _judge_for(state.rules, self.instant).chances(state)

    def advise(self, state: State) -> Advice:
        """Return the best action in a game in progress, with its chances and a reason.

        >>> advice = Expert(instant=True).advise(State((40, 85, 10), turn_total=21))
        >>> advice.action, advice.reason
        (Action.ROLL, 'opponent-near')
        """
        refuse_if_over(checks.instance("state", state, State))
        values, chances = self.action_values(state), self.win_chances(state)
        return advice_from(self, state, values, chances)

    def __repr__(self) -> str:
        arguments = "instant=True" if self.instant else ""
        return f"{type(self).__name__}({arguments})"


@lru_cache(maxsize=64)
def _judge_for(rules: Rules, instant: bool) -> Judge:
    return Judge(rules, "never" if instant else "if quick")


@lru_cache(maxsize=64)
def _is_solved_alone(rules: Rules) -> bool:
    """Solve rules for one seat, unless that is slow or refused."""
    if not is_quick_to_solve(rules):
        return False
    try:
        best_play(rules).plan(opening(1, 0, rules))
    except SetupError:
        return False
    return True
