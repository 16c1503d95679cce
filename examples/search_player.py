"""A player that searches its whole turn by expectimax, and guesses at what follows.

It knows nothing of the rules, since State does, so it plays any variant at any table.

Run: python examples/search_player.py
"""

import math
from functools import lru_cache

from pigcore import BIG_PIG, PIG, Action, HoldAt, State
from pigcore.analysis import strength

DEEPEST_TURN_TOTAL = 60


def guess(state: State, seat: int) -> float:
    """Estimate a seat's share once its turn is over."""
    if state.is_over:
        return state.shares[seat]
    mine = state.scores[seat]
    best_rival = max(
        score
        for other, score in enumerate(state.scores)
        if other != seat and other not in state.resigned
    )
    lead = mine - best_rival
    if state.is_final_round:
        # Each point of lead makes the last replies a little harder.
        return 1 - 0.85 * 0.955**lead if lead > 0 else 0.0
    if state.current != state.first:  # The others still have their turn of this round.
        lead -= 8
    # The less of the race is left, the more a lead is worth.
    race_left = 2 * state.rules.target - mine - best_rival
    return 1 / (1 + math.exp(-0.45 * lead / math.sqrt(race_left + 10)))


# States are hashable, and many runs of throws meet in the same one.
@lru_cache(maxsize=100_000)
def values(state: State) -> dict[Action, float]:
    seat = state.current
    roll = 0.0
    for throw, chance in state.rules.dice.chances:
        after = state.roll(throw)
        if not after.turn_total:
            roll += chance * guess(after, seat)
        elif after.turn_total < DEEPEST_TURN_TOTAL:
            roll += chance * max(values(after).values())
        else:
            ended = after.hold() if after.can_hold else after.skip_turn()
            roll += chance * guess(ended, seat)
    if state.can_hold:
        return {Action.ROLL: roll, Action.HOLD: guess(state.hold(), seat)}
    return {Action.ROLL: roll}


def expectimax(state: State) -> Action:
    shares = values(state)
    return max(shares, key=lambda action: shares[action])


if __name__ == "__main__":
    games = {"Pig": PIG.replace(target=50), "Big Pig": BIG_PIG.replace(target=30)}
    for name, rules in games.items():
        share = strength(expectimax, rules, against=HoldAt(20))
        print(f"{name} to {rules.target}: {share:.2%} against hold at 20")
