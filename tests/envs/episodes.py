"""Seeded episodes of the v0 environments, as text.

data/episodes-v0.txt is what this script prints with pigcore 0.1.0. It must never change.
"""

from itertools import cycle

import gymnasium

from pigcore import PIG, VARIANTS, Dice, HoldAt, KeepPace, RandomPolicy
from pigcore.envs import pig_v0

TABLES = {
    **{
        name: (rules.replace(target=rules.target // 3), 2)
        for name, rules in VARIANTS.items()
    },
    "forced": (
        PIG.replace(target=30, dice=Dice.pair(doubles_force=True), ties="play-on"),
        3,
    ),
    "one-more-turn": (PIG.replace(target=20, ending="one-more-turn"), 4),
    "over-at-once": (PIG.replace(target=2, ending="first-to-target"), 4),
}
ACTIONS = [0, 0, 1, 0, 0, 0, 1, 1]


class Moody:
    """A policy that draws from its seat's stream, and that listens."""

    def reset(self, rng, seat):
        self.rng, self.events = rng, seat

    def observe(self, event):
        self.events += 1

    def __call__(self, state):
        return "hold" if self.rng.random() < 0.2 or self.events % 5 == 0 else "roll"


def line(observation, mask, *rest):
    return " ".join(map(str, [*observation, "|", *mask, "|", *rest]))


def gymnasium_lines(rules, opponents):
    env = gymnasium.make(
        "pigcore/Pig-v0", opponents=opponents, rules=rules, render_mode="ansi"
    )
    actions = cycle(ACTIONS)
    for seed in (1, None, 7):
        observation, info = env.reset(seed=seed)
        yield line(observation, info["action_mask"], observation.dtype, env.render())
        ended = [False]
        while not any(ended):
            observation, reward, *ended, info = env.step(next(actions))
            yield line(observation, info["action_mask"], reward, *map(int, ended))


def pettingzoo_lines(rules, players):
    env, actions = pig_v0.env(rules, players, "ansi"), cycle(ACTIONS)
    for seed in (1, None):
        env.reset(seed=seed)
        for agent in env.agent_iter():
            seen, reward, *ended, _ = env.last()
            yield line(
                seen["observation"],
                seen["action_mask"],
                agent,
                reward,
                *map(int, ended),
            )
            env.step(None if any(ended) else next(actions))
        yield env.render()


def all_lines():
    for name, (rules, players) in TABLES.items():
        yield f"== Gymnasium, {name}"
        yield from gymnasium_lines(
            rules, [KeepPace(), RandomPolicy(), HoldAt(9)][: players - 1]
        )
        yield f"== PettingZoo, {name}"
        yield from pettingzoo_lines(rules, players)
    yield "== Gymnasium, the default opponent"
    yield from gymnasium_lines(PIG, [HoldAt(20)])
    yield "== Gymnasium, opponents that listen"
    yield from gymnasium_lines(PIG.replace(target=20), [Moody()] * 2)


if __name__ == "__main__":
    print(*all_lines(), sep="\n")
