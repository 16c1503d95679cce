"""The strongest reply to a fixed policy."""

from __future__ import annotations

from .._play.protocols import Policy
from .._rules.enums import ROLL, Action
from .._rules.rules import PIG, Rules
from .._rules.state import State
from ._duel import Duel
from ._follow import Follower, describe
from ._odds import check_rules
from ._positions import check_position, head_to_head

_ROUNDING = 1e-10


def best_response(policy: Policy, rules: Rules = PIG) -> Policy:
    """Return the policy that takes the largest share against ``policy``, from either seat.

    ``policy`` must be a pure function of the state, as for :func:`evaluate`. In one corner the
    reply is only nearly best: under ``ONE_MORE_TURN`` with wipes and ties played on, against a
    policy that reads ``state.first`` outside a final round, where it decides nothing.
    """
    return _Response(policy, rules)


def exploitability(policy: Policy, rules: Rules = PIG) -> float:
    """Return the best response's share over both seats, minus one half: 0 for perfect play."""
    response, opening = _Response(policy, rules), State((0, 0), rules=rules)
    edge = sum(response.duel(seat, 0, 0).endgame.share(opening, seat) for seat in (0, 1)) / 2 - 0.5
    return min(edge, 0.5) if edge > _ROUNDING else 0.0


class _Response:
    """A policy may play each seat differently, so each seating is a duel of its own."""

    def __init__(self, policy: Policy, rules: Rules) -> None:
        self._rules = check_rules(rules)
        self._name = describe(policy)
        self._follower = Follower(policy, rules.dice)
        self._duels: dict[tuple[int, int], Duel] = {}
        for seat in (0, 1):
            self.duel(seat, 0, 0)

    def __call__(self, state: State, /) -> Action:
        check_position(state, self._rules)
        if not state.can_hold:
            return ROLL
        state = head_to_head(state, state._active_from(0))
        return self.duel(state.current, state.first, state.opponent_scores[0]).action(state)

    def duel(self, seat: int, first: int, their_score: int) -> Duel:
        """Return the duel for replying from this seat, covering this score of the opponent's."""
        duel = self._duels.get((seat, first))
        target = self._rules.target
        if duel is None or (their_score < target and their_score not in duel.scores[1 - seat]):
            followers = (self._follower, None) if seat else (None, self._follower)
            # The first try covers what the policy can reach. If that falls short, cover it all.
            also = range(target) if duel else [their_score]
            self._duels[seat, first] = duel = Duel(self._rules, followers, first=first, also=also)
            self._follower.confirm()
        return duel

    def __deepcopy__(self, memo: object) -> _Response:
        return self

    def __repr__(self) -> str:
        return f"best_response({self._name})"
