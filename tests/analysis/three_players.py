"""Pig for three with one die, solved by plain dynamic programming.

Seat 0 opens each round, the round is played out, and ties share the win. Each player
takes the action that gives them the highest share. It uses nothing of pigcore.
"""

from functools import cache

# Everybody is taken to hold this far past both the target and the leader.
MOST_LEAD = 30


class ThreePlayers:
    """Shares are triples, by seat."""

    def __init__(self, target):
        self.target = target
        self._final_turn = cache(self._final_turn)
        self._settle = cache(self._settle)

    def values(self, scores, mover, total):
        """Return the shares after rolling, and after holding, at this turn total."""
        bust = self.after_turn(scores, mover, 0)
        roll = self._roll(scores, mover, total, bust)
        return {"roll": roll, "hold": self.after_turn(scores, mover, total)}

    def after_turn(self, scores, mover, banked):
        scores = (*scores[:mover], scores[mover] + banked, *scores[mover + 1 :])
        top = max(scores)
        if top < self.target:
            return self._settle(scores)[(mover + 1) % 3]
        if mover == 2:
            return tuple((score == top) / scores.count(top) for score in scores)
        # Now only the gaps to the leader matter, and only of those who can still win.
        shifted = tuple(
            score - top + self.target if seat > mover or score == top else 0
            for seat, score in enumerate(scores)
        )
        return self._final_turn(shifted, mover + 1)

    def _final_turn(self, scores, mover):
        return self._roll(scores, mover, 0, self.after_turn(scores, mover, 0))

    def _settle(self, scores):
        """A bust leads to the same scores, so go round the table until all is still."""
        holds = [self._holds(scores, mover, 0) for mover in range(3)]
        shares = [(1 / 3,) * 3] * 3
        # In a few near ties, the players' best replies to each other go in a circle.
        for _ in range(30):
            before = shares[0]
            for mover in (2, 1, 0):
                shares[mover] = _sweep(holds[mover], mover, shares[(mover + 1) % 3])
            if max(abs(a - b) for a, b in zip(before, shares[0], strict=True)) < 1e-4:
                break
        return shares

    def _roll(self, scores, mover, total, bust):
        return _sweep(self._holds(scores, mover, total), mover, bust)

    def _holds(self, scores, mover, total):
        """Return the shares after holding at each higher turn total."""
        goal = max(self.target, *scores) + 1 - scores[mover]
        # The last seat wins by any lead.
        top = max(total, goal if mover == 2 else goal + MOST_LEAD)
        return [self.after_turn(scores, mover, at) for at in range(total + 1, top + 7)]


def _sweep(holds, mover, bust):
    """Return the shares after a roll, from those of holding 1, 2, 3... points on."""
    best = holds[-6:]
    for hold in [*holds[-7::-1], None]:
        roll = [sum(shares) / 6 for shares in zip(bust, *best[1:6], strict=True)]
        best.insert(0, hold if hold and hold[mover] > roll[mover] else roll)
    return tuple(best[0])
