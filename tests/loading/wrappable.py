"""Policies for a bot's file to import. Its process then need not import pytest."""

from itertools import count

from pigcore import (  # noqa: F401
    Bot,
    HoldAt,
    MixedPolicy,
    RandomPolicy,
    TurnEnded,
    adapt,
    load_policy,
)
from pigcore.analysis import Optimal  # noqa: F401

HOOKS = "reset", "observe", "chance_to_hold"
FILE_NUMBERS = count()


def careful(state):
    return "hold" if state.turn_total >= 5 else "roll"


async def waits(state): ...


def nerves(state):
    return min(1, state.turn_total / 12)


class Impulsive(RandomPolicy):
    """Draws from its seat's stream, and answers in its own way."""

    def __call__(self, state):
        return "hold" if state.turn_total > 4 else super().__call__(state)

    def chance_to_hold(self, state):
        return 1 if state.turn_total > 4 else self.hold_chance


class Copycat:
    """Plays otherwise if either hook is lost."""

    __name__, goal = "the copycat", 2

    def reset(self, rng, seat):
        self.rng, self.seat, self.goal = rng, seat, 3

    def observe(self, event):
        if isinstance(event, TurnEnded) and event.seat != self.seat:
            self.goal = event.banked + int(self.rng.random() * 9)

    def __call__(self, state):
        return HoldAt(self.goal + 1)(state)


class Coin:
    """Has a `reset`, and is exact all the same."""

    def reset(self, rng, seat):
        self.rng = rng

    def chance_to_hold(self, state):
        return 0.6

    def __call__(self, state):
        return "hold" if self.rng.random() < 0.6 else "roll"


class Renamed(Bot):
    pass


class Contrary(Bot):
    def decide(self, state):
        return "hold" if super().decide(state) == "roll" and state.can_hold else "roll"


class Person:
    name = "Ada"

    def __init__(self, policy):
        self.decide = policy
        for name in ("__name__", *HOOKS):
            if hasattr(policy, name):
                setattr(self, name, getattr(policy, name))


def loaded(code, **options):
    with open(f"bot_{next(FILE_NUMBERS)}.py", "w") as file:
        file.write(f"from {__name__} import *\nbot = {code}")
    return load_policy(file.name, **options)
