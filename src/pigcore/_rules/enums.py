"""The closed sets of words in the rules."""

from enum import Enum


class Word(str, Enum):
    """An enum whose members are strings, and show as such on every Python version."""

    def __str__(self) -> str:
        return str.__str__(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}.{self.name}"


class Action(Word):
    """What the mover chooses between."""

    ROLL = "roll"
    """Throw the dice."""
    HOLD = "hold"
    """Bank the turn total and end the turn."""


class Effect(Word):
    """What a throw does."""

    SCORE = "score"
    """Its points join the turn total."""
    FORCE = "force"
    """Its points join the turn total, and the player must throw again."""
    BUST = "bust"
    """The turn ends, and its total is lost."""
    WIPE = "wipe"
    """The turn ends, and both its total and the player's score are lost."""


class Ending(Word):
    """What happens once somebody banks the target."""

    FINISH_ROUND = "finish-round"
    """The round is played out, so that all have had equally many turns."""
    FIRST_TO_TARGET = "first-to-target"
    """That player wins at once."""
    ONE_MORE_TURN = "one-more-turn"
    """Every other player gets exactly one more turn."""


class Ties(Word):
    """What happens when the final round leaves several players on the top score."""

    SHARED = "shared"
    """They all win."""
    PLAY_ON = "play-on"
    """Everyone plays another round."""


# Before Python 3.12, looking up `Action.ROLL` costs several times as much as a global
# name does, which shows in hot loops.
ROLL = Action.ROLL
HOLD = Action.HOLD
SCORE = Effect.SCORE
FORCE = Effect.FORCE
BUST = Effect.BUST
WIPE = Effect.WIPE
FIRST_TO_TARGET = Ending.FIRST_TO_TARGET
ONE_MORE_TURN = Ending.ONE_MORE_TURN
SHARED = Ties.SHARED
