"""Reviews beside the true costs of their choices. The benchmark uses this too."""

import json
from pathlib import Path
from typing import NamedTuple

from three_players import ThreePlayers

from pigcore import PIG, Bot, HoldAt, KeepPace, PigGame
from pigcore.analysis import Decision, review

__all__ = ["ThreePlayers"]

# For each position: what rolling gains over holding, and the standard error of that.
# `python benchmarks/reviews.py rollouts` writes it.
ROLLOUTS = Path(__file__).parents[1] / "data" / "rollouts-of-four.json"
GAMES_OF_FOUR = 4

POLICIES = [HoldAt(12), HoldAt(20), HoldAt(30), KeepPace()]

Pair = tuple[float, Decision]
"""A choice's true cost, and what a review made of it."""


class Errors(NamedTuple):
    mean: float
    worst: float
    false_alarms: float
    """The part of the right choices that are called mistakes."""
    sum_ratio: float
    """The sum of the costs, over the true sum."""


def errors_in(pairs):
    errors = [abs(move.cost - cost) for cost, move in pairs]
    blamed = [move.verdict != "best" for cost, move in pairs if cost < 1e-9]
    ratio = sum(move.cost for _, move in pairs) / sum(cost for cost, _ in pairs)
    mean = sum(errors) / len(errors)
    return Errors(mean, max(errors), sum(blamed) / len(blamed), ratio)


def games(rules, players, count):
    """Yield the records of games among everyday bots, who take turns in the seats."""
    for seed in range(count):
        bots = [
            Bot(f"Seat {seat}", POLICIES[(seed + seat) % len(POLICIES)])
            for seat in range(players)
        ]
        game = PigGame(bots, rules, seed=seed, first="Seat 0")
        game.play()
        yield game.record


def choices_in(records, instant):
    for record in records:
        moves = review(record, instant=instant).moves
        yield from (move for move in moves if move.state.can_hold)


def beside_exact_play(exact, count, instant=False):
    pairs = []
    for move in choices_in(games(PIG.replace(target=exact.target), 3, count), instant):
        shares = exact.values(move.state.scores, move.seat, move.state.turn_total)
        best = max(each[move.seat] for each in shares.values())
        pairs.append((best - shares[move.action][move.seat], move))
    return pairs


def beside_rollouts(instant=False):
    """A choice with no rollouts was Expert's own, and is taken to be right."""
    gains = {state: gain for state, gain, _ in json.loads(ROLLOUTS.read_text("utf-8"))}
    pairs = []
    for move in choices_in(games(PIG, 4, GAMES_OF_FOUR), instant):
        gain = gains.get(repr(move.state), 0.0)
        pairs.append((max(0.0, gain if move.action == "hold" else -gain), move))
    return pairs
