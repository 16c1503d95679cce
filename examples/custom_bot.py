"""A bot as a plain function: checked, measured, critiqued and put in a tournament.

Run: python examples/custom_bot.py
Or play against it: pigcore play --bot examples/custom_bot.py:careful
"""

from pigcore import Action, HoldAt, KeepPace, Policy, State
from pigcore.analysis import Optimal, critique, evaluate, exploitability
from pigcore.arena import tournament
from pigcore.testing import check_policy


def careful(state: State) -> Action:
    if state.needed == 0:
        return Action.HOLD
    if state.is_final_round:  # Banking less than the leader loses for certain.
        return Action.ROLL
    is_behind = state.score < max(state.opponent_scores)
    enough = 24 if is_behind else 18
    return Action.HOLD if state.turn_total >= enough else Action.ROLL


if __name__ == "__main__":
    check_policy(careful)

    moving_first, _ = evaluate(careful, Optimal())
    _, moving_second = evaluate(Optimal(), careful)
    shares = f"{moving_first:.2%} moving first, {moving_second:.2%} second"
    print(f"Against perfect play: {shares}.")
    print(f"Its best reply takes {0.5 + exploitability(careful):.2%}.\n")

    print(critique(careful), end="\n\n")

    entrants: dict[str, Policy] = {
        "careful": careful,
        "hold at 20": HoldAt(20),
        "keep pace": KeepPace(),
    }
    print(tournament(entrants, games=20_000, seed=1))
