"""Tools for testing a bot or a frontend. Only :mod:`.strategies` needs Hypothesis."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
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

# `check_policy` plays this many rounds from each position.
_ROUNDS = 4
# Over fixed rounds, the highest score that it tries has this many points for each.
_GOOD_TURN = 20


class ScriptedRng:
    """An :class:`~pigcore.Rng` that makes ``dice`` land on the given throws, in order.

    Each throw is a face or a tuple of faces. The roll-off takes its throws from the
    script too: with any dice, a number from 1 to 6 that is not in their table is a
    roll-off throw. Where the two could be confused, as with one die of other than six
    sides, skip the roll-off with ``first=``.

    >>> game = PigGame(["Ada", "Bo"], rng=ScriptedRng(2, 5, 4))
    >>> print(game.roll()[0])
    Bo throws 4, for a turn total of 4.
    """

    def __init__(
        self, *throws: int | str | tuple[int | str, ...], dice: Dice = D6
    ) -> None:
        checks.instance("dice", dice, Dice)
        self._length = len(throws)
        self._draws = deque(_draw_for(throw, dice) for throw in throws)

    def random(self) -> float:
        """Return the number that gives the next throw. Past the script's end, raise."""
        if not self._draws:
            raise SetupError(
                f"all {self._length} scripted throws are used up: add more, and count "
                "the roll-off's, or skip it with first="
            )
        return self._draws.popleft()

    def __repr__(self) -> str:
        return f"<ScriptedRng, {len(self._draws)} of {self._length} throws left>"


def _draw_for(given: int | str | tuple[int | str, ...], dice: Dice) -> float:
    """Return the middle of the numbers for which the dice land on this throw."""
    faces = given if isinstance(given, (tuple, list)) else (given,)
    try:
        throw = dice.find(*faces)
    except UnknownThrowError:
        if len(faces) != 1 or checks.as_integer(faces[0]) not in range(1, 7):
            raise
        return _draw_for(faces, D6)  # It is a throw of the roll-off.
    sampler = Sampler(dice)
    below = [0.0, *sampler.bounds][dice.throws.index(throw)]
    return (below + throw.weight / 2) / sampler.total


def check_policy(policy: Policy, rules: Rules = PIG) -> None:
    """Raise :class:`~pigcore.PolicyError`, with the state, if a policy fails to answer.

    The policy plays a few rounds of real games, with its ``reset`` and ``observe``:
    from openings to final rounds, far ahead and far behind, from every seat at tables
    of 2 to 6, also with a player who has resigned. For a two-player policy, pass
    ``rules.replace(max_players=2)``. Under rules for one seat, it plays alone.

    >>> check_policy(HoldAt(20))
    """
    check_callable(policy)
    checks.instance("rules", rules, Rules)
    rivals = HoldAt(), RandomPolicy(0.3)
    for seed, (seat, start) in enumerate(_starts(rules)):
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
    """Yield the policy's seat and the position, for each game that it has to play."""
    rng = Random(0)
    rounds = rules.rounds
    highest = _GOOD_TURN * rounds if rounds else rules.target - 1
    levels = sorted({0, highest // 2, highest})
    for players in range(min(2, rules.max_players), min(6, rules.max_players) + 1):
        for seat, mine, theirs in product(range(players), levels, levels):
            scores = [theirs] * players
            scores[seat] = mine
            start = partial(State, scores, rules=rules)
            following = (seat + 1) % players
            anyone = int(rng.random() * players)
            # The policy opens the game, then closes its rounds, and then sits anywhere.
            # With rounds, the last two cases start near the end and at the end.
            yield seat, start(current=seat, first=seat)
            left = rounds and min(rounds, 2)
            yield seat, start(current=following, first=following, rounds_left=left)
            last = start(current=anyone, first=anyone, rounds_left=rounds and 1)
            yield seat, last.resign(following) if players > 2 else last
