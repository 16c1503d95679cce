"""The peers: hold-at-20 self-play to 100, written by hand to be as fast as it can.

All but the last play pigcore's default rules, with seat 0 starting, and return its
share.
"""

import random
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np


def hold_at_20(mine: int, theirs: int, total: int) -> bool:
    return (total >= 20 and theirs < 100) or (
        mine + total >= 100 and mine + total > theirs
    )


def bare_loop(games: int, holds: Callable[[int, int, int], bool] = hold_at_20) -> float:
    """A Python loop on integers, which calls a policy function for each decision."""
    draw, wins = random.Random(1).random, 0.0
    for _ in range(games):
        scores = [0, 0]
        while scores[0] < 100 and scores[1] < 100:
            for seat in (0, 1):
                mine, theirs, total = scores[seat], scores[1 - seat], 0
                while face := int(draw() * 6):
                    total += face + 1
                    if holds(mine, theirs, total):
                        scores[seat] = mine + total
                        break
        wins += scores[0] > scores[1]
    return wins / games


def numpy_loop(games: int) -> float:
    """All games take each turn together, in small integers, until each finishes."""
    rng, wins = np.random.default_rng(1), 0

    def turn(mine: np.ndarray, theirs: np.ndarray) -> None:
        limit = np.where(theirs >= 100, theirs + 1 - mine, np.minimum(100 - mine, 20))
        rows, total = np.arange(len(mine)), np.zeros(len(mine), np.int16)
        while len(rows):
            faces = rng.integers(1, 7, len(rows), dtype=np.int16)
            total += faces
            scored, enough = faces > 1, total >= limit
            banking = (scored & enough).nonzero()[0]
            mine[rows.take(banking)] += total.take(banking)
            going = (scored & ~enough).nonzero()[0]
            rows, total, limit = rows.take(going), total.take(going), limit.take(going)

    for start in range(0, games, 2**16):  # Blocks that fit a processor's cache.
        first, second = np.zeros((2, min(2**16, games - start)), np.int16)
        while len(first):
            turn(first, second)
            turn(second, first)
            going = (first < 100) & (second < 100)
            wins += np.count_nonzero(~going & (first > second))
            first, second = first[going], second[going]
    return wins / games


def _as_batch(
    mine: np.ndarray, theirs: np.ndarray, total: np.ndarray
) -> SimpleNamespace:
    """Return what a policy for `Batch` reads."""
    return SimpleNamespace(
        score=mine,
        best_opponent_score=theirs,
        turn_total=total,
        needed=np.maximum(np.maximum(theirs + 1, 100) - mine - total, 0),
        is_final_round=theirs >= 100,
    )


def numpy_loop_asking(games: int, *policies: Callable[[Any], np.ndarray]) -> float:
    """Ask each seat's policy after every throw. As in `Batch`, games keep their row."""
    rng = np.random.default_rng(1)
    mine, theirs, total = np.zeros((3, games), np.int64)
    second, live = np.zeros(games, bool), np.ones(games, bool)
    while live.any():
        faces = rng.integers(1, 7, games, dtype=np.int16)
        scored = (faces > 1) & live
        total = (total + faces) * scored
        batch = _as_batch(mine, theirs, total)
        holds = (policies[0](batch) & ~second) | (policies[1](batch) & second)
        rows = ((holds | ~scored) & live).nonzero()[0]
        banked, other, was_second = mine[rows] + total[rows], theirs[rows], second[rows]
        mine[rows], theirs[rows], total[rows], second[rows] = (
            other,
            banked,
            0,
            ~was_second,
        )
        live[rows] = ~was_second | (np.maximum(banked, other) < 100)
    return np.count_nonzero(mine > theirs) / games


def numpy_loop_asking_throwers(
    games: int, *policies: Callable[[Any], np.ndarray]
) -> float:
    """Like `numpy_loop`, but ask the policy after every throw, for games that threw.

    A policy then cannot tell which game a row is, which one for `Batch` may rely on.
    """
    rng, wins = np.random.default_rng(1), 0

    def turn(
        policy: Callable[[Any], np.ndarray], scores: np.ndarray, theirs: np.ndarray
    ) -> None:
        rows, mine, total = (
            np.arange(len(scores)),
            scores,
            np.zeros(len(scores), np.int16),
        )
        while len(rows):
            faces = rng.integers(1, 7, len(rows), dtype=np.int16)
            total += faces
            scored, holds = faces > 1, policy(_as_batch(mine, theirs, total))
            banking = (scored & holds).nonzero()[0]
            scores[rows.take(banking)] += total.take(banking)
            going = (scored & ~holds).nonzero()[0]
            rows, mine, theirs, total = (
                a.take(going) for a in (rows, mine, theirs, total)
            )

    first, second = np.zeros((2, games), np.int16)
    while len(first):
        turn(policies[0], first, second)
        turn(policies[1], second, first)
        going = (first < 100) & (second < 100)
        wins += np.count_nonzero(~going & (first > second))
        first, second = first[going], second[going]
    return wins / games


def open_spiel_loop(games: int) -> float:
    """OpenSpiel's C++ game, from Python. It is first to 100, so a little shorter."""
    import pyspiel

    game, draw, wins = pyspiel.load_game("pig"), random.Random(1).random, 0
    for _ in range(games):
        state, scores, seat, total = game.new_initial_state(), [0, 0], 0, 0
        while not state.is_terminal():
            if hold_at_20(scores[seat], scores[1 - seat], total):
                state.apply_action(1)
                scores[seat] += total
                seat, total = 1 - seat, 0
            else:
                state.apply_action(0)
                state.apply_action(face := int(draw() * 6))
                seat, total = (seat, total + face + 1) if face else (1 - seat, 0)
        wins += scores[0] >= 100
    return wins / games
