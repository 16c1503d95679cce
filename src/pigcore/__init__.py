"""The dice game Pig, to embed in any app and to write AI players for."""

from ._game.bot import Bot
from ._game.events import (
    Event,
    FinalRoundStarted,
    GameEnded,
    GameStarted,
    Resigned,
    Rolled,
    RolledOff,
    TurnEnd,
    TurnEnded,
    TurnStarted,
    Undone,
    event_from_dict,
)
from ._game.game import PigGame
from ._game.policies import HoldAt, KeepPace, MixedPolicy, RandomPolicy
from ._game.protocols import AsyncPlayer, Game, Participant, Player, Policy
from ._game.record import Record
from ._loading.load import adapt, load_house_rule, load_policy
from ._rules.built_in_rules import (
    HOUSE_RULES,
    Consolation,
    ExactTarget,
    MinimumHold,
    TwiceInARow,
)
from ._rules.checks import error_from_dict
from ._rules.dice import Dice, Rng, Throw
from ._rules.enums import Action, Effect, Ending, Ties
from ._rules.errors import (
    GameOverError,
    IllegalMoveError,
    MustRollError,
    OutOfTurnError,
    PigError,
    PolicyError,
    RecordError,
    SetupError,
    StaleMoveError,
    TurnLimitError,
    UnknownThrowError,
)
from ._rules.rolloff import RollOff
from ._rules.rules import (
    BIG_PIG,
    PASS_THE_PIGS,
    PIG,
    PIGLET,
    TWO_DICE_PIG,
    VARIANTS,
    HouseRule,
    Rules,
    TurnSoFar,
)
from ._rules.state import State

__version__ = "0.4.0"

__all__ = [
    "BIG_PIG",
    "HOUSE_RULES",
    "PASS_THE_PIGS",
    "PIG",
    "PIGLET",
    "TWO_DICE_PIG",
    "VARIANTS",
    "Action",
    "AsyncPlayer",
    "Bot",
    "Consolation",
    "Dice",
    "Effect",
    "Ending",
    "Event",
    "ExactTarget",
    "FinalRoundStarted",
    "Game",
    "GameEnded",
    "GameOverError",
    "GameStarted",
    "HoldAt",
    "HouseRule",
    "IllegalMoveError",
    "KeepPace",
    "MinimumHold",
    "MixedPolicy",
    "MustRollError",
    "OutOfTurnError",
    "Participant",
    "PigError",
    "PigGame",
    "Player",
    "Policy",
    "PolicyError",
    "RandomPolicy",
    "Record",
    "RecordError",
    "Resigned",
    "Rng",
    "RollOff",
    "Rolled",
    "RolledOff",
    "Rules",
    "SetupError",
    "StaleMoveError",
    "State",
    "Throw",
    "Ties",
    "TurnEnd",
    "TurnEnded",
    "TurnLimitError",
    "TurnSoFar",
    "TurnStarted",
    "TwiceInARow",
    "Undone",
    "UnknownThrowError",
    "adapt",
    "error_from_dict",
    "event_from_dict",
    "load_house_rule",
    "load_policy",
]
