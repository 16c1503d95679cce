"""The choices that make one game of Pig differ from another."""

from __future__ import annotations

from typing import Any

import attrs

from . import checks
from .dice import D6, Dice, unusual
from .enums import Ending, Ties
from .errors import SetupError


@attrs.frozen(init=False, repr=False)
class Rules:
    """The rules of a game. With no arguments, they equal :data:`PIG`."""

    target: int
    """The score that brings on the end, from 1 to 100,000."""
    dice: Dice
    """What is thrown."""
    ending: Ending
    """What happens once somebody banks the target."""
    ties: Ties
    """What happens when the top score is tied at the end."""
    max_players: int
    """How many may sit at the table, from 2 to 100."""

    def __init__(
        self,
        *,
        target: int = 100,
        dice: Dice = D6,
        ending: Ending | str = Ending.FINISH_ROUND,
        ties: Ties | str = Ties.SHARED,
        max_players: int = 6,
    ) -> None:
        self.__attrs_init__(
            checks.whole("target", target, 1, checks.MAX_TARGET),
            checks.instance("dice", dice, Dice),
            checks.member("ending", ending, Ending),
            checks.member("ties", ties, Ties),
            checks.whole("max_players", max_players, 2, checks.MAX_PLAYERS),
        )

    def replace(self, **changes: Any) -> Rules:
        """Return these rules with some of them changed.

        >>> PIG.replace(target=50, ties="play-on")
        Rules(target=50, ties=Ties.PLAY_ON)
        """
        fields = attrs.fields_dict(Rules)
        for name in changes:
            if name not in fields:
                raise SetupError(f"there is no rule {name!r}: choose from {', '.join(fields)}")
        return attrs.evolve(self, **changes)

    def __repr__(self) -> str:
        return f"Rules({', '.join(unusual(self, attrs.asdict(PIG, recurse=False)))})"


def check_table_size(players: int, rules: Rules) -> None:
    """Refuse a number of players that the rules do not seat."""
    if not 2 <= players <= rules.max_players:
        way_out = "add a player" if players < 2 else "seat fewer, or raise Rules.max_players"
        raise SetupError(f"a game takes 2 to {rules.max_players} players, not {players}: {way_out}")


PIG = Rules()
