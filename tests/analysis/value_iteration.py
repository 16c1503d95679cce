"""Plain value iteration, which makes the constants that the tests hold analysis to.

It uses nothing of pigcore.analysis or State: it takes only the dice and the house
rules, and sweeps every position until no share moves. Ties are shared.

Run: python tests/analysis/value_iteration.py [WORD ...]
That takes the cases whose names have all the words. Each takes from seconds to minutes.
"""

import sys
from itertools import product

import numpy as np

from pigcore import (
    VARIANTS,
    Consolation,
    Dice,
    Ending,
    ExactTarget,
    MinimumHold,
    Rules,
    TurnSoFar,
    TwiceInARow,
)

SCORE, FORCE, BUST, WIPE = range(4)
EFFECTS = {"score": SCORE, "force": FORCE, "bust": BUST, "wipe": WIPE}


class Game:
    """The rules as arrays. A player `beyond` points past the target must hold."""

    def __init__(self, rules, beyond=200):
        self.rules, self.target = rules, rules.target
        self.top = rules.target + (
            0 if rules.ending is Ending.FIRST_TO_TARGET else beyond
        )
        throws = rules.dice.throws
        lasts = [None, *(throws if rules.house_rules else ())]
        counted = np.array(
            [[self.count(last, throw) for throw in throws] for last in lasts]
        )
        # Indexed [kind of last throw, throw, turn total, score, points or effect].
        self.counted, kind_of = np.unique(counted, axis=0, return_inverse=True)
        kind_of = kind_of.ravel()
        self.first_kind = kind_of[0]
        alike = {}
        for n, (_, chance) in enumerate(rules.dice.chances):
            kind = kind_of[n + 1 if rules.house_rules else 0]
            key = kind, self.counted[:, n].tobytes()
            alike.setdefault(key, [n, kind, 0.0])[2] += chance
        self.throws = [*alike.values()]

    def count(self, last, landed):
        table = np.empty((self.top, self.target, 2), np.int32)
        table[:] = landed.points, EFFECTS[landed.effect]
        for total, score in product(range(self.top), range(self.target)):
            if score + total < self.top and self.rules.house_rules:
                turn, throw = TurnSoFar(score, total, last, self.rules), landed
                for rule in self.rules.house_rules:
                    throw = rule(turn, throw)
                table[total, score] = throw.points, EFFECTS[throw.effect]
        return table

    def turn(self, after, holds):
        """Return the share at a turn's start by both scores, from that `after` it.

        `holds(total, kind, roll, hold)` gives an array of where the mover holds.
        """
        mine, kinds = np.arange(self.target), len(self.counted)
        shares = np.empty((self.top + 1, kinds, 2, self.target, after.shape[1]))
        shares[self.top] = self.at_the_top(after)
        for total, kind in product(reversed(range(self.top)), range(kinds)):
            roll = 0.0
            for throw, next_kind, chance in self.throws:
                points, effect = self.counted[kind, throw, total].T
                next_total = np.where(
                    mine + total + points < self.top, total + points, self.top
                )
                share = shares[
                    next_total, next_kind, (effect == FORCE).astype(int), mine
                ]
                ends = effect >= BUST
                end = np.where(effect == WIPE, 0, np.minimum(mine + points, self.top))
                share[ends] = after[end[ends]]
                roll = roll + chance * share
            hold = after[np.minimum(mine + total, self.top)]
            shares[total, kind, FORCE] = roll
            shares[total, kind, SCORE] = np.where(
                holds(total, kind, roll, hold), hold, roll
            )
        return shares[0, self.first_kind, FORCE].copy()

    def at_the_top(self, after):
        """Return the shares of holding there, and of a forced throw, by the dice."""
        chances = dict.fromkeys(EFFECTS.values(), 0.0)
        for throw, chance in self.rules.dice.chances:
            chances[EFFECTS[throw.effect]] += chance
        safe = chances[SCORE] * after[self.top]
        lose = chances[BUST] * after[: self.target] + chances[WIPE] * after[0]
        held = np.broadcast_to(after[self.top], lose.shape)
        return np.array([held, (safe + lose) / (1 - chances[FORCE])])

    def play(self, first, second):
        """Return the first player's share. A player is `best` or the like."""
        ending, target, players = self.rules.ending, self.target, (first, second)
        scores = np.arange(self.top + 1)
        won = np.ones((self.top + 1 - target, target))
        past_target = [won, won]
        for seat in {Ending.FINISH_ROUND: [0], Ending.ONE_MORE_TURN: [0, 1]}.get(
            ending, []
        ):
            leaders = scores[target:]
            result = (np.sign(scores[:, None] - leaders) + 1) / 2
            last_turn = self.turn(result, players[1 - seat](self, 1 - seat, leaders))
            past_target[seat] = 1 - last_turn.T
        up, change = [np.full((target, target), 0.5)] * 2, 1.0
        while change > 1e-12:
            change = 0.0
            for seat in (0, 1):
                after = np.vstack([1 - up[1 - seat].T, past_target[seat]])
                shares = self.turn(after, players[seat](self, seat, scores[:target]))
                change, up[seat] = max(change, abs(shares - up[seat]).max()), shares
        return up[0][0, 0]


# A player takes the game, its seat and the other's scores, and gives the `holds` for
# `Game.turn`.


def best(game, seat, theirs):
    """The best reply to the other player."""
    return lambda total, kind, roll, hold: hold >= roll


def hold_at_20(game, seat, theirs):
    needed = np.maximum(game.target, theirs + 1) - np.arange(game.target)[:, None]
    return lambda total, *_: (total >= needed) | (total >= 20) & (theirs < game.target)


def keep_pace(game, seat, theirs):
    mine = np.arange(game.target)[:, None]
    needed = np.maximum(game.target, theirs + 1) - mine
    is_race = np.maximum(mine, theirs) >= game.target - 29
    pace = np.floor(21 + (theirs - mine) / 8 + 0.5)
    return lambda total, *_: (total >= needed) | (total >= pace) & ~is_race


def optimal(game, seat, theirs):
    """The choices of `best` against `best`, kept up against any player."""
    if not hasattr(game, "choices"):
        game.choices = {}

        def noting(game, seat, theirs):
            def holds(total, kind, roll, hold):
                game.choices[seat, theirs[0], total, kind] = (hold >= roll) & (hold > 0)
                return hold >= roll

            return holds

        game.play(noting, noting)
    return lambda total, kind, *_: game.choices[seat, theirs[0], total, kind]


def cases():
    """Yield a name, the rules and both players for each constant in the tests."""
    dice = {name: rules.dice for name, rules in VARIANTS.items() if name != "piglet"}
    forcing = Dice.pair(doubles_force=True)
    house_rules = [
        TwiceInARow(6),
        Consolation(1),
        MinimumHold(25),
        MinimumHold(30, opening_only=True),
    ]
    pairs = [(hold_at_20, hold_at_20), (optimal, hold_at_20), (keep_pace, optimal)]
    yield "pig", Rules(ending="one-more-turn"), best, best
    for ending in ("first-to-target", "finish-round"):
        for name in dice:
            yield name, Rules(dice=dice[name], ending=ending), best, best
        # Forced throws are slow to solve, so this game is shorter.
        yield "doubles-force", Rules(target=40, dice=forcing, ending=ending), best, best
        for pair in [*pairs, (best, hold_at_20)]:
            yield "pig", Rules(ending=ending), *pair
        for rule in house_rules:
            yield repr(rule), Rules(house_rules=[rule], ending=ending), best, best
    for rule in house_rules:
        yield repr(rule), Rules(house_rules=[rule]), hold_at_20, hold_at_20
    for player in (best, hold_at_20):
        rules = Rules(house_rules=[ExactTarget()], ending="first-to-target")
        yield "ExactTarget()", rules, player, player


if __name__ == "__main__":
    for name, rules, first, second in cases():
        case = f"{name}, {rules.ending}, {first.__name__} against {second.__name__}"
        if all(part in case for part in sys.argv[1:]):
            print(f"{Game(rules).play(first, second):.12f}  {case}", flush=True)
