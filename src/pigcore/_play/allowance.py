"""The limits that turn an endless game into an error."""

from .._rules.errors import TurnLimitError
from .._rules.rules import Rules
from .._rules.state import State

MAX_TURNS = 10_000
MAX_THROWS_IN_A_TURN = 200_000  # Twice what any target takes. Only rigged dice get this far.


class Allowance:
    """How much longer one call may go on before its game counts as endless."""

    __slots__ = ("max_turns", "moves", "turns")

    def __init__(self, max_turns: int) -> None:
        self.max_turns = self.turns = max_turns
        self.moves = MAX_THROWS_IN_A_TURN

    def spend(self, *, turn_ended: bool) -> None:
        self.turns -= turn_ended
        self.moves = MAX_THROWS_IN_A_TURN if turn_ended else self.moves - 1

    def check(self, state: State) -> None:
        if not self.turns:
            raise TurnLimitError(
                f"no end after {self.max_turns:,} turns, at {state.scores}: "
                "see that the players ever hold, or raise max_turns"
            )
        if not self.moves:
            raise TurnLimitError(
                f"one turn has lasted {MAX_THROWS_IN_A_TURN:,} moves: "
                "see that the player ever holds, or that the dice ever bust"
            )


def turn_limit(rules: Rules, players: int) -> int:
    """Return the turns after which a simulated game is given up. High targets need more."""
    return max(MAX_TURNS, 4 * players * rules.target)
