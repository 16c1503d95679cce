"""For bots such as strategy((player, me, you, pending)), which answer "roll" or "hold".

Use: pigcore grade class/ --name strategy --adapter tuple_state.py
"""


def adapter(strategy):
    def policy(state):
        you = max(state.opponent_scores)
        return strategy((state.current, state.score, you, state.turn_total))

    return policy
