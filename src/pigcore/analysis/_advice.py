"""A hint: what to do, until when, and why, in words that a child can follow."""

import attrs

from .._game.protocols import Policy
from .._judging.planning import kept_action
from .._judging.races import break_even, goal_of, race_for
from .._rules.enums import HOLD, ROLL, Action
from .._rules.state import State, after_throw
from .._text.language import Language, Worded, say

_MOST_TOTALS = 300  # The search for where to hold looks this far either way.


@attrs.frozen
class Advice(Worded):
    """What to do in a position, and why. Get one from :meth:`Expert.advise`.

    :func:`~pigcore.languages.describe` makes one sentence of it.
    """

    state: State
    """The position."""
    action: Action
    """The best action."""
    values: dict[Action, float] = attrs.field(hash=False)
    """The mover's share after each legal action, as :meth:`Expert.action_values`."""
    chances: tuple[float, ...]
    """Every seat's share, as :meth:`Expert.win_chances`."""
    hold_from: int | None
    """The turn total from which to hold in this turn, whatever is thrown on the way.

    It is ``None`` where that is more than 300 points away, or under house rules
    further than :class:`Expert` plans ahead.
    """
    reason: str
    """A code for why. Later releases may add codes.

    To roll: ``"must-roll"``, ``"holding-loses"``, ``"lead-too-small"``,
    ``"opponent-near"``, ``"behind"`` or ``"worth-the-risk"``. To hold:
    ``"holding-wins"``, ``"takes-the-lead"``, ``"ahead"`` or ``"not-worth-the-risk"``.
    """

    def _in_words(self, language: Language) -> str:
        if self.reason == "worth-the-risk" and self.hold_from:
            return say(language, "advice.roll-until", points=self.hold_from)
        return say(language, f"advice.{self.reason}", points=self.state.turn_total)


def advice_from(
    policy: Policy,
    state: State,
    values: dict[Action, float],
    chances: tuple[float, ...],
) -> Advice:
    """Explain a policy's choice in a game in progress."""
    action = Action(policy(state))
    reason = (
        _reason_to_hold(state) if action is HOLD else _reason_to_roll(state, values)
    )
    hold_from = _hold_from(policy, state, action)
    return Advice(state, action, values, chances, hold_from, reason)


def _reason_to_hold(state: State) -> str:
    if state.needed == 0:
        return "takes-the-lead" if state.seats_to_follow else "holding-wins"
    is_early = state.turn_total < break_even(state.rules)
    if is_early and state.score > max(state.opponent_scores, default=state.score):
        return "ahead"
    return "not-worth-the-risk"


def _reason_to_roll(state: State, values: dict[Action, float]) -> str:
    if not state.can_hold:
        return "must-roll"
    if state.is_final_round and values[HOLD] == 0:
        return "holding-loses"
    if state.needed == 0:
        return "lead-too-small"
    if not state.opponent_scores or state.is_final_round:
        return "worth-the-risk"
    good_turn, rival = break_even(state.rules), max(state.opponent_scores)
    if rival > state.score and rival + good_turn >= goal_of(state):
        return "opponent-near"
    if state.turn_total >= good_turn and state.score + state.turn_total < rival:
        return "behind"
    return "worth-the-risk"


def _hold_from(policy: Policy, state: State, action: Action) -> int | None:
    total = state.turn_total
    if action is HOLD:
        lowest = max(1, total - _MOST_TOTALS)
        while total > lowest and _holds_at(policy, state, total - 1):
            total -= 1
        return total
    # In a final round, no hold comes before drawing level.
    first = total + max(1, state.needed - 1 if state.is_final_round else 0)
    later = range(first, first + _MOST_TOTALS)
    return next((total for total in later if _holds_at(policy, state, total)), None)


def _holds_at(policy: Policy, state: State, total: int) -> bool:
    """Whether the mover may hold at this turn total, and does so after any throw."""
    state = state.replace(turn_total=total, forced=False, last_throw=None)
    if not state.rules.house_rules:
        return policy(state) is HOLD
    # A plan for each position would be slow, so only the turn's own plan is asked.
    race = race_for(state.rules, False)
    actions = set()
    for throw in state.rules.dice.throws:
        if 0 < throw.points <= total:
            after = after_throw(state.replace(turn_total=total - throw.points), throw)
            if after.turn_total == total and after.can_hold:
                actions.add(kept_action(race, after))
    return HOLD in actions and ROLL not in actions
