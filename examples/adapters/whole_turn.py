"""For bots such as turn(mine, theirs), which answer the turn total at which to hold.

Use: pigcore grade class/ --name turn --adapter whole_turn.py

This asks again after each throw, so it suits a bot that draws no random numbers.
"""


def adapter(turn):
    def policy(state):
        goal = turn(state.score, max(state.opponent_scores))
        return "hold" if state.turn_total >= goal else "roll"

    return policy
