"""Tools for testing your own bot or frontend. Only :mod:`.strategies` needs Hypothesis."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from random import Random

from .._game.bot import Bot, check_callable
from .._game.game import PigGame
from .._game.policies import HoldAt, RandomPolicy
from .._game.protocols import Policy
from .._rules import checks
from .._rules.dice import D6, Dice, Sampler
from .._rules.errors import (
    PigError,
    PolicyError,
    SetupError,
    TurnLimitError,
    UnknownThrowError,
)
from .._rules.rules import PIG, Rules
from .._rules.state import State

__all__ = ["ScriptedRng", "check_policy"]

_REPEATS = 3
_ROUNDS = 4
_GOOD_TURN = 20


class ScriptedRng:
    """An :class:`~pigcore.Rng` that makes ``dice`` land on the given throws, in order.

    Each throw is a face or a tuple of faces. The roll-off takes its throws from the script too:
    with any dice, a number from 1 to 6 that is not in their table is a roll-off throw. Where the
    two could be confused, as with one die of other than six sides, skip it with ``first=``.

    >>> game = PigGame(["Ada", "Bo"], rng=ScriptedRng(2, 5, 4))
    >>> print(game.roll()[0])
    Bo throws 4, for a turn total of 4.
    """

    def __init__(
        self, *throws: int | str | tuple[int | str, ...], dice: Dice = D6
    ) -> None:
        checks.instance("dice", dice, Dice)
        self._length = len(throws)
        self._draws = deque(
            _draw_for(throw if isinstance(throw, (tuple, list)) else (throw,), dice)
            for throw in throws
        )

    def random(self) -> float:
        """Return the number that gives the next throw. Past the script's end, raise."""
        if not self._draws:
            raise SetupError(
                f"all {self._length} scripted throws are used up: add more, and count the "
                "roll-off's, or skip it with first="
            )
        return self._draws.popleft()

    def __repr__(self) -> str:
        return f"<ScriptedRng, {len(self._draws)} of {self._length} throws left>"


def _draw_for(faces: tuple[int | str, ...], dice: Dice) -> float:
    try:
        throw = dice.find(*faces)
    except UnknownThrowError:
        if len(faces) != 1 or checks.as_integer(faces[0]) not in range(1, 7):
            raise
        dice, throw = D6, D6.find(*faces)
    sampler = Sampler(dice)
    below = [0.0, *sampler.bounds][dice.throws.index(throw)]
    return (below + throw.weight / 2) / sampler.total


def check_policy(policy: Policy, rules: Rules = PIG) -> None:
    """Raise :class:`~pigcore.PolicyError`, showing the state, if a policy fails or gives no action.

    The policy plays a few rounds of real games, with its ``reset`` and ``observe``: from openings
    to final rounds, far ahead and far behind, from every seat at tables of 2 to 6, also with a
    player who has resigned. For a two-player policy, pass ``rules.replace(max_players=2)``.
    Under rules for one seat, it plays alone.

    >>> check_policy(HoldAt(20))
    """
    check_callable(policy)
    for seed, (seat, start) in enumerate(
        _starts(checks.instance("rules", rules, Rules))
    ):
        rivals = (HoldAt(), RandomPolicy(0.3))
        players = [
            Bot(f"rival {at}", rivals[(seed + at) % 2])
            for at in range(len(start.scores))
        ]
        game = None
        try:
            players[seat] = Bot("the policy", policy)
            game = PigGame.from_state(start, players, seed=seed)
            with suppress(TurnLimitError):
                game.play(max_turns=_ROUNDS * len(players))
        except (Exception, SystemExit) as error:
            if isinstance(error, PigError) and error.code == "house-rule-failed":
                raise
            raise PolicyError(
                f"the policy in seat {seat} failed at {game.state if game else start}: "
                f"{type(error).__name__}: {error}"
            ) from error


def _starts(rules: Rules) -> Iterator[tuple[int, State]]:
    rng, rounds = Random(0), rules.rounds
    last = _GOOD_TURN * rounds if rounds else rules.target - 1
    levels = sorted({0, last // 2, last})
    for players in range(min(2, rules.max_players), min(6, rules.max_players) + 1):
        for seat, mine, theirs, repeat in product(
            range(players), levels, levels, range(_REPEATS)
        ):
            scores = [mine if at == seat else theirs for at in range(players)]
            first = (
                (seat + repeat) % players if repeat < 2 else int(rng.random() * players)
            )
            left = rounds and min(rounds, (rounds, 2, 1)[repeat])
            state = State(
                scores, current=first, first=first, rules=rules, rounds_left=left
            )
            yield (
                seat,
                state.resign((seat + 1) % players)
                if repeat == 2 and players > 2
                else state,
            )
