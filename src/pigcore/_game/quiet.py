"""A game without events, for those who play many: the arena and the environments.

It draws the dice of a turn ahead, so that the mover can be asked about the whole turn
at once. Throws that a hold leaves unused go to the next turn. So it plays just what a
`PigGame` with the same dice would.
"""

from bisect import bisect_right
from random import Random

from .._rules.dice import Throw, draw_many
from .._rules.enums import BUST, FORCE, SCORE
from .._rules.rules import TurnSoFar, counted_as
from .._rules.state import State, after_bust, after_throw, after_turn, with_points
from .questions import Reply, Step

_THROWS_AHEAD = 12  # The rare turn that goes on for longer takes a second question.


class QuietGame:
    """Play it move by move, or by `look_ahead` and then `go_on`."""

    def __init__(self, start: State, dice: Random) -> None:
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
        state = self.state
        rules = state.rules
        if len(self.unused) < _THROWS_AHEAD:
            self.unused += draw_many(rules.dice, self._dice, _THROWS_AHEAD)
        total, last_throw = state.turn_total, state.last_throw
        can_hold = total > 0 and not state.forced
        steps: list[Step] = []
        must_rolls = []  # For each position without a choice, the steps before it.
        for throw in self.unused:
            if can_hold:
                steps.append((total, last_throw, False))
            else:
                must_rolls.append(len(steps))
            before = total, last_throw
            if rules.house_rules:
                turn = TurnSoFar(state.score, total, last_throw, rules)
                last_throw = throw
                throw = counted_as(turn, throw)
            can_hold = throw.effect is SCORE
            if not can_hold and throw.effect is not FORCE:
                break
            total += throw.points
        self._ahead = steps, must_rolls, before
        return steps

    def go_on(self, reply: Reply) -> None:
        """Play as the mover has answered about the steps of `look_ahead`."""
        state = self.state
        steps, must_rolls, (total, last_throw) = self._ahead
        if reply and reply[-1]:
            step = len(reply) - 1
            throws = step + bisect_right(must_rolls, step)
            self.state = after_turn(state, state.scores[state.current] + steps[step][0])
            self.revision += throws + 1
        else:
            throws = len(steps) + len(must_rolls)
            if state.rules.house_rules or self.unused[throws - 1].effect is not BUST:
                state = with_points(state, total - state.turn_total, False, last_throw)
                self.state = after_throw(state, self.unused[throws - 1])
            else:
                self.state = after_bust(state)
            self.revision += throws
        del self.unused[:throws]
