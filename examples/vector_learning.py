"""An actor and a critic in NumPy alone, trained on 2,048 games at once.

Run: pip install ".[rl]" && python examples/vector_learning.py
"""

import os

# On such small matrices, threads only get in the way.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import gymnasium
import numpy as np

from pigcore.analysis import Optimal, strength
from pigcore.envs import as_policy  # This import also registers the environment.

GAMES = 2048
STEPS = 4000
GRADED_AT = (100, 800, STEPS)
HIDDEN = 32
# Turn totals are small, and matter most.
SCALE = np.array([4, 4, 12, 4, 4, 4, 4], np.float32)


class Network:
    """From an observation, through one hidden layer, to a number. It learns by Adam."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.inner = rng.standard_normal((15, HIDDEN), np.float32) / 2
        self.outer = np.zeros(HIDDEN, np.float32)
        self.layers = [self.inner, self.outer]
        self.moments = [np.zeros((2, *weights.shape)) for weights in self.layers]

    def __call__(self, observations: np.ndarray) -> np.ndarray:
        # Whether a number is 0, or has reached the target, matters as much as its size.
        sizes = SCALE * observations - 2
        is_zero = observations == 0
        is_at_target = observations[..., 1:2] >= 1
        self.inputs = np.concatenate([sizes, is_zero, is_at_target], axis=-1)
        self.hidden = np.tanh(self.inputs @ self.inner)
        return self.hidden @ self.outer

    def learn(self, wanted: np.ndarray, rate: float) -> None:
        """Raise or lower the outputs of the last call, in proportion to `wanted`."""
        wanted = wanted.astype(np.float32)
        inner_slope = (self.inputs.T * wanted) @ (1 - self.hidden**2) * self.outer
        outer_slope = wanted @ self.hidden
        steps = zip(self.layers, [inner_slope, outer_slope], self.moments, strict=True)
        for weights, slope, (mean, square) in steps:
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            weights += rate * mean / (np.sqrt(square) + 1e-8)


def chance(log_odds: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(log_odds / 2)) / 2


def main() -> None:
    rng = np.random.default_rng(2)
    actor, critic = Network(rng), Network(rng)  # The log-odds to hold, and to win.
    policy = as_policy(lambda observation: actor(observation) > 0)

    env = gymnasium.make_vec("pigcore/Pig-v1", GAMES, opponents=[Optimal()])
    before, info = env.reset(seed=1)
    has_ended = np.zeros(GAMES, bool)
    for step in range(1, STEPS + 1):
        log_odds = actor(before)
        hold_chance = chance(log_odds) * info["action_mask"][:, 1]
        holds = rng.random(GAMES) < hold_chance
        after, rewards, terminated, truncated, info = env.step(holds)

        # How much better the move turned out than the critic expected. The step after
        # an end only starts the next game, so it teaches nothing.
        outcome = np.where(terminated, rewards, chance(critic(after)))
        surprise = (outcome - chance(critic(before))) * ~has_ended
        # A slight pull towards even odds keeps the actor trying both actions.
        doubt = -0.001 * log_odds * hold_chance * (1 - hold_chance)
        rate = 0.02 * (1 - step / STEPS)
        critic.learn(surprise, rate)
        actor.learn(surprise * (holds - hold_chance) + doubt, rate / 2)
        before = after
        has_ended = terminated | truncated

        if step in GRADED_AT:
            result = f"{strength(policy):.2%} against perfect play"
            print(f"{step * GAMES:>10,} steps: {result}", flush=True)


if __name__ == "__main__":
    main()
