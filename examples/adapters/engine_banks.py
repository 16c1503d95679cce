"""For a course whose engine banks by itself, as soon as a turn reaches the target.

Use: pigcore grade class/ --name choice --adapter engine_banks.py
"""

from pigcore import adapt


def adapter(choice):
    ask = adapt(choice, "turn_total", "score", "best_opponent_score", true_means="roll")

    def policy(state):
        if state.score + state.turn_total >= state.rules.target:
            return "hold"
        return ask(state)

    return policy
