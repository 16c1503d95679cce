"""Tabular Q-learning on one Gymnasium environment, graded exactly.

Run: pip install ".[rl]" && python examples/q_learning.py
"""

import random
from collections import Counter, defaultdict

import gymnasium

from pigcore import PIG, HoldAt, Policy
from pigcore.analysis import best_response, strength
from pigcore.envs import as_policy  # This import also registers the environment.

RULES = PIG.replace(target=10)
OPPONENT = HoldAt(5)
EPISODES = 60_000


def train() -> Policy:
    env = gymnasium.make("pigcore/Pig-v1", opponents=[OPPONENT], rules=RULES)
    q: defaultdict[bytes, list[float]] = defaultdict(lambda: [0.5, 0.5])
    visits: Counter[tuple[bytes, int]] = Counter()
    explore = random.Random(1)

    def best(key: bytes, can_hold: bool) -> int:
        return int(can_hold and q[key][1] >= q[key][0])

    for episode in range(EPISODES):
        observation, info = env.reset(seed=1 if episode == 0 else None)
        is_done = False
        while not is_done:
            key = observation.tobytes()
            can_hold = info["action_mask"][1]
            action = best(key, can_hold)
            if can_hold and explore.random() < 0.2:
                action = explore.randrange(2)
            observation, reward, terminated, truncated, info = env.step(action)
            is_done = terminated or truncated

            future = 0.0
            if not terminated:
                following = observation.tobytes()
                future = q[following][best(following, info["action_mask"][1])]
            visits[key, action] += 1
            error = reward + future - q[key][action]
            q[key][action] += error / visits[key, action] ** 0.8

    return as_policy(lambda observation: best(observation.tobytes(), can_hold=True))


if __name__ == "__main__":
    print(f"learned: {strength(train(), RULES, against=OPPONENT):.2%}")
    best_reply = best_response(OPPONENT, RULES)
    print(f"best possible: {strength(best_reply, RULES, against=OPPONENT):.2%}")
