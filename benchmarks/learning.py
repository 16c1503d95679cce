"""How fast the environments and a user's array policy run.

Run: python benchmarks/learning.py
"""

from collections.abc import Callable
from typing import Any

import baselines
import gymnasium
import numpy as np
from measure import best_times, heading, report

import pigcore.envs  # noqa: F401  It registers the environments.
from pigcore import HoldAt, KeepPace
from pigcore.analysis import Optimal
from pigcore.batch import Batch

# Every environment gets the same actions. Holding on one step in five is about as
# often as a good player does, so the opponent has its usual share of the work.
ACTIONS = (np.random.default_rng(1).random((200, 4096)) < 0.2).astype(np.int64)


def stepping_one(name: str, steps: int, **options: Any) -> Callable[[], None]:
    env, actions = gymnasium.make(name, **options), [*ACTIONS.ravel()[:steps]]

    def job() -> None:
        env.reset(seed=1)
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()

    return job


def stepping_many(steps: int, **options: Any) -> Callable[[], None]:
    env = gymnasium.make_vec("pigcore/Pig-v1", 4096, **options)
    env.reset(seed=1)

    def job() -> None:
        for actions in ACTIONS[:steps]:
            env.step(actions)

    return job


def one_environment() -> None:
    heading("One environment, as a multiple of CartPole-v1's steps a second")
    steps = 30_000
    jobs = {
        name: stepping_one(name, steps) for name in ("CartPole-v1", "pigcore/Pig-v1")
    }
    # Stable-Baselines3 asks for this mode, and seldom for a picture.
    jobs['Pig-v1, "rgb_array"'] = stepping_one(
        "pigcore/Pig-v1", steps, render_mode="rgb_array"
    )
    times = best_times(jobs, rounds=9)
    for name, seconds in times.items():
        ratio, goal = times["CartPole-v1"] / seconds, name != "CartPole-v1"
        report(name, ratio, f"{steps / seconds:,.0f} steps/s", least=goal)


def vector_environments() -> None:
    heading("4,096 games, as a multiple of SyncVectorEnv's steps a second")
    jobs = {
        "SyncVectorEnv on Pig-v1": (25, 0, {"vectorization_mode": "sync"}),
        "make_vec, against HoldAt(20)": (200, 30, {}),
        "make_vec, against KeepPace()": (200, 0, {"opponents": [KeepPace()]}),
        "make_vec, against Optimal()": (200, 0, {"opponents": [Optimal()]}),
    }
    timed = {
        name: stepping_many(steps, **options)
        for name, (steps, _, options) in jobs.items()
    }
    times = best_times(timed, rounds=5)
    rates = {name: 4096 * steps / times[name] for name, (steps, _, _) in jobs.items()}
    for name, (_, goal, _) in jobs.items():
        ratio = rates[name] / rates["SyncVectorEnv on Pig-v1"]
        report(name, ratio, f"{rates[name]:,.0f} steps/s", least=goal)


def careful(batch: Any) -> Any:
    enough = batch.turn_total >= 18 + 6 * (batch.score < batch.best_opponent_score)
    return (batch.needed == 0) | (enough & ~batch.is_final_round)


def array_policies() -> None:
    heading(
        "A user's array policy in both seats, "
        "as a multiple of hand-written NumPy's speed"
    )
    games, peer, ours = 100_000, "hand-written NumPy", "Batch.play"
    jobs = {
        peer: lambda: baselines.numpy_loop_asking(games, careful, careful),
        ours: lambda: Batch(games, seed=1).play(careful, careful),
        "hand-written, showing only the games that threw": lambda: (
            baselines.numpy_loop_asking_throwers(games, careful, careful)
        ),
        "Batch.play, with HoldAt(20) instead": lambda: Batch(games).play(
            HoldAt(20), HoldAt(20)
        ),
    }
    times = best_times(jobs, rounds=7)
    for name, seconds in times.items():
        report(
            name,
            times[peer] / seconds,
            f"{games / seconds:,.0f} games/s",
            least=name == ours,
        )


if __name__ == "__main__":
    one_environment()
    vector_environments()
    array_policies()
