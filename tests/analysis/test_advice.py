"""A hint: the action, where to hold, and a reason that is true."""

import pytest
from helpers import examples
from hypothesis import given

from pigcore import (
    PIG,
    Action,
    Dice,
    GameOverError,
    MinimumHold,
    Rules,
    SetupError,
    State,
    TwiceInARow,
)
from pigcore.analysis import Expert, solve
from pigcore.testing import strategies

EXPERT = Expert(instant=True)
ALONE = Rules(max_players=1)


@pytest.mark.parametrize(
    ("state", "reason"),
    [
        (State((0, 0, 0)), "must-roll"),
        (State((0, 0, 0), turn_total=5), "worth-the-risk"),
        (State((0, 0, 0), turn_total=40), "not-worth-the-risk"),
        (State((0, 10, 60), turn_total=21), "behind"),
        (State((0, 10, 90), turn_total=21), "opponent-near"),
        (State((60, 0), turn_total=19), "ahead"),
        (State((90, 0, 0), turn_total=10), "takes-the-lead"),
        (State((90, 99, 0), turn_total=10), "lead-too-small"),
        (State((0, 0, 90), current=2, turn_total=10), "holding-wins"),
        (State((104, 0, 90), current=2, turn_total=10), "holding-loses"),
        (State((104, 0, 90), current=2, turn_total=14), "worth-the-risk"),  # A tie.
        (State((90,), turn_total=10, rules=ALONE), "holding-wins"),
        (
            State((0,), turn_total=30, rules=ALONE.replace(rounds=1)),
            "not-worth-the-risk",
        ),
        (
            State((0, 30), current=1, turn_total=2, rules=Rules(rounds=1)),
            "holding-wins",
        ),
    ],
    ids=repr,
)
def test_the_reason_fits_the_position(state, reason):
    assert EXPERT.advise(state).reason == reason


def test_a_hold_behind_a_tie_that_is_played_on_is_not_said_to_lose():
    rules = Rules(ties="play-on")
    state = State((100, 100, 90), current=2, turn_total=5, rules=rules)
    assert not state.hold().is_over
    assert EXPERT.advise(state).reason != "holding-loses"


@examples(100)
@given(strategies.states().filter(lambda state: not state.is_over))
def test_advice_is_experts_play_and_its_reason_is_true(state):
    advice = EXPERT.advise(state)
    assert (advice.state, advice.action) == (state, EXPERT(state))
    assert advice.values == EXPERT.action_values(state)
    assert advice.chances == EXPERT.win_chances(state)
    assert str(advice).startswith(f"{advice.action.capitalize()}: ")
    has_come = advice.hold_from is not None and advice.hold_from <= state.turn_total
    assert has_come == (advice.action is Action.HOLD)
    if advice.reason == "holding-wins":
        assert state.hold().winners == (state.current,)
    if advice.reason == "holding-loses":
        assert EXPERT.win_chances(state.hold())[state.current] == 0


@pytest.mark.parametrize("total", [0, 2, 20, 21, 35])
def test_where_to_hold_is_the_same_all_through_a_turn(total):
    start = State((0, 0))
    actions = [solve()(start.replace(turn_total=n)) for n in range(30)]
    advice = Expert().advise(start.replace(turn_total=total))
    assert advice.hold_from == actions.index(Action.HOLD) == 21


def test_in_a_last_turn_it_holds_from_the_lead_however_far_that_is():
    rules = PIG.replace(target=1000)
    assert EXPERT.advise(State((1000, 0), current=1, rules=rules)).hold_from == 1001


def test_it_holds_from_no_total_that_a_house_rule_forbids():
    start = State((0, 0), rules=Rules(house_rules=[MinimumHold(35)]))
    assert EXPERT.advise(start).hold_from == 35


def test_where_the_last_throw_matters_it_names_a_total_that_is_right_after_any():
    rules = Rules(house_rules=[TwiceInARow(6)])
    start = State((50, 50), rules=rules)
    total = EXPERT.advise(start).hold_from

    def action(total, face):
        return EXPERT(start.replace(turn_total=total, last_throw=rules.dice.find(face)))

    assert {action(total, face) for face in range(2, 7)} == {Action.HOLD}
    assert (action(total - 1, 5), action(total - 1, 6)) == (Action.ROLL, Action.HOLD)


@pytest.mark.parametrize("house_rules", [[], [MinimumHold(9)]], ids=repr)
def test_a_hold_that_is_far_off_is_not_looked_for(house_rules):
    rules = Rules(target=100_000, dice=Dice.single(100), house_rules=house_rules)
    advice = EXPERT.advise(State((0, 0), turn_total=50, rules=rules))
    assert advice.hold_from is None
    assert str(advice) == "Roll: another throw is worth the risk."


def test_instant_advice_solves_nothing():
    rules = Rules(target=22, dice=Dice.single(7, bust=2))
    for scores in ((0, 3), (0, 3, 4, 0, 9, 2)):
        EXPERT.advise(State(scores, turn_total=3, rules=rules))
    steps = []
    solve(rules, progress=lambda done, total: steps.append(done))
    assert steps


def test_there_is_no_advice_without_a_game_in_progress():
    with pytest.raises(GameOverError):
        EXPERT.advise(State((100, 0)))
    with pytest.raises(SetupError, match="state"):
        EXPERT.advise((0, 0))
