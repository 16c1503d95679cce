"""Giving up a game that would never end, without playing it to the turn limit."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from operator import attrgetter

from .._game.log import MAX_THROWS_IN_A_TURN
from .._game.questions import Step
from .._rules.state import State, after_throw
from ._players import BotError, Player

IDLE_TURNS = 40
"""After this many turns that change no score, see whether any ever will."""

_NEGLIGIBLE = 1e-11  # One game in a million has a turn this unlikely before its limit.


def is_stuck(players: Sequence[Player], state: State) -> bool:
    """Return whether the scores at the start of this turn will never change."""
    if state.rules.rounds or state.is_final_round or state.resigned:
        return False
    return all(
        _never_scores(player, state.replace(current=seat))
        for seat, player in enumerate(players)
    )


def _never_scores(player: Player, start: State) -> bool:
    """Return whether a pure bot, by its own answers, would roll on until it busts."""
    if player.entrant.is_pure and start not in player.never_scores:
        player.never_scores[start] = False
        steps = _steps_while_rolling(start)
        if steps is not None:
            with suppress(BotError):  # That is no fault, unless play gets there too.
                (reply,) = player.chances([(start, steps)])
                player.never_scores[start] = not any(reply)
    return player.never_scores.get(start, False)


def _steps_while_rolling(start: State) -> list[Step] | None:
    """Return all steps that a mover who never holds has a real chance to come to.

    Return None if a throw alone can change a score, or if there are too many.
    """
    throws = start.rules.dice.chances
    chances = defaultdict(float, {start: 1.0})
    steps: list[Step] = []
    for _ in range(MAX_THROWS_IN_A_TURN // len(throws)):
        if not chances:
            return steps
        state = min(chances, key=attrgetter("turn_total"))
        reach = chances.pop(state)
        if state.scores != start.scores:
            break
        if state.can_hold:
            steps.append((state.turn_total, state.last_throw, False))
        for throw, chance in throws if reach > _NEGLIGIBLE else ():
            after = after_throw(state, throw)
            if after.turn_total or after.scores != start.scores:
                chances[after] += reach * chance
    return None
