"""How well a choice is priced where there is no solution to look it up in."""

import json

import judging
import pytest

from pigcore import PIG, Action, State
from pigcore.analysis import Expert

ROLL, HOLD = Action.ROLL, Action.HOLD

# With the share of a hold there, from a long run of played games.
NEAR_THE_END = {
    State((66, 72, 48, 70), current=3, turn_total=26, first=3): 0.269,
    State((85, 77, 84, 54), current=3, turn_total=44, first=3): 0.063,
}


@pytest.mark.parametrize(("state", "share"), NEAR_THE_END.items(), ids=repr)
def test_a_hold_just_short_of_the_target_is_worth_what_play_gives(state, share):
    assert Expert().action_values(state)[HOLD] == pytest.approx(share, abs=0.01)


@pytest.mark.parametrize("expert", [Expert(), Expert(instant=True)], ids=repr)
@pytest.mark.parametrize(
    "state",
    [*NEAR_THE_END, State((20, 0, 45), turn_total=9), State((0,) * 6, turn_total=50)],
    ids=repr,
)
def test_an_actions_value_is_the_movers_chance_after_it(expert, state):
    values, mover = expert.action_values(state), state.current
    after_roll = sum(
        chance * expert.win_chances(state.roll(throw))[mover]
        for throw, chance in PIG.dice.chances
    )
    assert values[HOLD] == expert.win_chances(state.hold())[mover]
    assert values[ROLL] == pytest.approx(after_roll, abs=0.01)  # Both estimate.


def assert_good(pairs):
    errors = judging.errors_in(pairs)
    assert errors.worst <= 0.015
    assert errors.false_alarms <= 0.02
    assert errors.sum_ratio == pytest.approx(1, abs=0.05)
    assert all(move.verdict != "best" for cost, move in pairs if cost > 0.015)


@pytest.mark.slow
def test_a_review_of_three_is_near_the_exact_solution():
    assert_good(judging.beside_exact_play(judging.ThreePlayers(20), 60))


@pytest.mark.slow
def test_a_review_of_four_is_near_long_rollouts():
    pairs = judging.beside_rollouts()
    stored = json.loads(judging.ROLLOUTS.read_text("utf-8"))
    doubted = {repr(move.state) for _, move in pairs if move.action is not move.best}
    assert doubted == {state for state, *_ in stored}, "play the rollouts again"
    assert_good(pairs)
