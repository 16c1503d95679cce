"""Entrants that a worker process can import."""

import sys

from pigcore import GameEnded, HoldAt


class Learner:
    """Keeps a memory from game to game, and draws from its stream."""

    def __init__(self):
        self.losses = 0

    def reset(self, rng, seat):
        self.rng, self.seat = rng, seat

    def observe(self, event):
        self.losses += (
            isinstance(event, GameEnded) and self.seat not in event.state.winners
        )

    def __call__(self, state):
        return HoldAt(5 + self.losses % 7 + int(self.rng.random() * 5))(state)


class Unpicklable(Exception):
    def __init__(self, first, second):
        super().__init__(f"{first} {second}")


def flaky(state):
    if state.turn_total == 13:
        raise Unpicklable("not", "thirteen")
    return HoldAt(15)(state)


def exits(state):
    sys.exit(3)


def rising(state):
    return min(1, state.turn_total / 20)


def rarely_fails(state):
    assert 11 not in state.opponent_scores  # HoldAt(20) never has that score.
    return HoldAt(10)(state)


def looks_ahead(state):
    for throw in state.rules.dice.throws:
        state.roll(throw)
    return HoldAt(2)(state)


def unlucky_7(turn, throw):
    return (
        throw.replace(effect="bust") if turn.turn_total + throw.points == 7 else throw
    )


def broken_rule(turn, throw):
    return None if turn.turn_total else throw
