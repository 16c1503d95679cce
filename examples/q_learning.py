"""Tabular Q-learning on the Gymnasium environment, graded exactly.

Run: pip install ".[rl]" && python examples/q_learning.py
"""

import random
from collections import Counter, defaultdict

import gymnasium

from pigcore import PIG, Action, HoldAt, Policy, State
from pigcore.analysis import best_response, evaluate
from pigcore.envs import encode  # Importing pigcore.envs also registers the environment.

RULES = PIG.replace(target=10)
OPPONENT = HoldAt(5)
EPISODES = 60_000


def train() -> Policy:
    env = gymnasium.make("pigcore/Pig-v0", opponents=[OPPONENT], rules=RULES)
    q: defaultdict[bytes, list[float]] = defaultdict(lambda: [0.5, 0.5])
    visits: Counter[tuple[bytes, int]] = Counter()
    explore = random.Random(1)

    def best(key: bytes, can_hold: bool) -> int:
        return int(can_hold and q[key][1] >= q[key][0])

    for episode in range(EPISODES):
        observation, info = env.reset(seed=1 if episode == 0 else None)
        is_done = False
        while not is_done:
            key, can_hold = observation.tobytes(), info["action_mask"][1]
            action = best(key, can_hold)
            if can_hold and explore.random() < 0.2:
                action = explore.randrange(2)
            observation, reward, terminated, truncated, info = env.step(action)
            following, is_done = observation.tobytes(), terminated or truncated
            future = 0.0 if terminated else q[following][best(following, info["action_mask"][1])]
            visits[key, action] += 1
            q[key][action] += (reward + future - q[key][action]) / visits[key, action] ** 0.8

    def learned(state: State) -> Action:
        return Action.HOLD if best(encode(state).tobytes(), state.can_hold) else Action.ROLL

    return learned


def share(policy: Policy) -> float:
    """The roll-off gives each side the first turn half of the time."""
    return (evaluate(policy, OPPONENT, RULES)[0] + evaluate(OPPONENT, policy, RULES)[1]) / 2


if __name__ == "__main__":
    print(f"learned: {share(train()):.2%}")
    print(f"best possible: {share(best_response(OPPONENT, RULES)):.2%}")
