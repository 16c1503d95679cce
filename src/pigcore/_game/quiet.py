"""A game without events, for those who play many: the arena and the environments.

It draws the dice of a turn ahead, so that the mover can be asked about the whole turn
at once. Throws that a hold leaves unused go to the next turn. So it plays just what a
`PigGame` with the same dice would.
"""

from .._rules.dice import Rng, Throw
from .._rules.enums import FORCE, SCORE
from .._rules.rules import TurnSoFar
from .._rules.state import State, after_throw, after_turn, counted_as, with_points
from .questions import Reply, Step

_MOST_AHEAD = 32  # Throws. Some dice and some house rules hardly ever end a turn.


class QuietGame:
    """Play it move by move, or by `look_ahead` and then `go_on`."""

    def __init__(self, start: State, dice: Rng) -> None:
        self.state = start
        self.revision = 0
        """How many moves have been made."""
        self.unused: list[Throw] = []
        """The throws that have been drawn ahead."""
        self._dice = dice

    def roll(self) -> None:
        dice = self.state.rules.dice
        throw = self.unused.pop(0) if self.unused else dice.draw(self._dice)
        self.state = after_throw(self.state, throw)
        self.revision += 1

    def hold(self) -> None:
        self.state = self.state.hold()
        self.revision += 1

    def resign(self, seat: int) -> None:
        self.state = self.state.resign(seat)

    def look_ahead(self) -> list[Step]:
        """Return where the mover could hold, if it kept rolling until the turn ends."""
        state, unused = self.state, self.unused
        rules = state.rules
        total, last_throw = state.turn_total, state.last_throw
        steps = []
        throws_before = []  # For each step, how many throws lead to it.
        can_hold = total > 0 and not state.forced
        for count in range(_MOST_AHEAD):
            if can_hold:
                steps.append((total, last_throw, False))
                throws_before.append(count)
            if count == len(unused):
                unused.append(rules.dice.draw(self._dice))
            throw = unused[count]
            self._before_last_throw = count, total, last_throw
            if rules.house_rules:
                turn = TurnSoFar(state.score, total, last_throw, rules)
                last_throw = throw
                throw = counted_as(turn, throw)
            can_hold = throw.effect is SCORE
            if not can_hold and throw.effect is not FORCE:
                break
            total += throw.points
        self._steps, self._throws_before = steps, throws_before
        return steps

    def go_on(self, reply: Reply) -> None:
        """Play as the mover has answered about the steps of `look_ahead`."""
        state = self.state
        if reply and reply[-1]:
            step = len(reply) - 1
            throws = self._throws_before[step]
            total = self._steps[step][0]
            self.state = after_turn(state, state.scores[state.current] + total)
            del self.unused[:throws]
        else:
            throws, total, last_throw = self._before_last_throw
            rolling = with_points(state, total - state.turn_total, False, last_throw)
            self.state = after_throw(rolling, self.unused[throws])
            del self.unused[: throws + 1]
        self.revision += throws + 1
