import json
import pickle

import attrs
import pytest
from helpers import FIRST_TO_100, FORCING, throw
from hypothesis import given

from pigcore import (
    BIG_PIG,
    PIG,
    TWO_DICE_PIG,
    Action,
    Effect,
    Ending,
    GameOverError,
    IllegalMoveError,
    MustRollError,
    RollOff,
    Rules,
    SetupError,
    State,
    Throw,
    Ties,
    TurnEnd,
    UnknownThrowError,
)
from pigcore.testing import strategies

PLAY_ON = PIG.replace(ties=Ties.PLAY_ON)
ONE_MORE = PIG.replace(ending=Ending.ONE_MORE_TURN)


def bank(state, points):
    return attrs.evolve(state, turn_total=points).hold()


def test_of_72_102_98_and_104_the_fourth_wins():
    state = State((60, 90, 90, 90))
    for points in (12, 12, 8):
        state = bank(state, points)
        assert not state.is_over
    state = bank(state, 14)
    assert state.scores == (72, 102, 98, 104)
    assert (state.winners, state.shares, state.legal_actions) == (
        (3,),
        (0, 0, 0, 1),
        (),
    )


def test_players_after_the_leader_still_get_their_turn():
    state = bank(State((90, 90)), 10)
    assert (state.is_final_round, state.needed, state.winners, state.shares) == (
        True,
        11,
        (),
        (),
    )
    assert bank(state, 12).winners == (1,)


def test_the_round_is_counted_from_the_seat_that_started():
    state = State((90, 0, 0, 0), current=0, first=2)
    assert state.seats_to_follow == (1,)
    assert throw(bank(state, 10), 1).winners == (0,)


def test_a_tie_is_shared_or_played_on():
    tie = bank(State((52, 40), current=1, rules=Rules(target=50)), 12)
    assert (tie.winners, tie.shares) == ((0, 1), (0.5, 0.5))
    tie = bank(State((104, 3, 90), current=2, rules=PLAY_ON), 14)
    assert (tie.is_final_round, tie.current, tie.seats_to_follow) == (True, 0, (1, 2))
    assert throw(tie, 1, 1, 1) == tie
    assert throw(bank(tie, 2), 1, 1).winners == (0,)


def test_first_to_target_wins_at_once_but_only_by_holding():
    state = throw(State((99, 0), rules=FIRST_TO_100), 6)
    assert (state.is_over, state.needed, state.seats_to_follow) == (False, 0, ())
    assert state.hold().winners == (0,)


def test_one_more_turn_goes_to_every_other_player():
    state = State((0, 90, 0), current=1, rules=ONE_MORE)
    assert state.seats_to_follow == (2, 0)
    state = bank(bank(state, 10), 101)
    assert (state.first, state.current, state.is_over) == (1, 0, False)
    assert throw(state, 1).winners == (2,)


def test_a_bust_loses_the_turn_total_and_keeps_the_score():
    assert throw(State((30, 0)), 4, 1) == State((30, 0), current=1)


def test_a_new_turn_starts_from_zero():
    assert throw(bank(State((0, 0)), 22), 1, 3) == State((22, 0), turn_total=3)


def test_a_position_that_recurs_is_equal_to_itself():
    assert {State((0, 0)): "found"}[throw(State((0, 0)), 5, 1, 1)] == "found"
    assert State((0, 0)) != State((0, 0), rules=BIG_PIG)


def test_holding_at_zero_is_refused():
    with pytest.raises(MustRollError, match="roll first"):
        State((100, 101), current=1).hold()


def test_a_forcing_double_must_be_thrown_on_even_at_the_target():
    state = State((99, 0), rules=FORCING).roll(FORCING.dice.find(3, 3))
    assert (state.turn_total, state.needed, state.legal_actions) == (
        6,
        0,
        (Action.ROLL,),
    )
    with pytest.raises(MustRollError, match="forces"):
        state.hold()
    assert state.roll(FORCING.dice.find(2, 3)).can_hold


def test_a_wipe_can_call_a_final_round_off():
    state = State((100, 100), rules=TWO_DICE_PIG.replace(ties="play-on"))
    snake_eyes = TWO_DICE_PIG.dice.find(1, 1)
    assert state.roll(snake_eyes).is_final_round
    assert state.roll(snake_eyes).roll(snake_eyes) == State((0, 0), rules=state.rules)


def test_when_the_mover_leaves_the_next_player_is_up_at_once():
    state = State((5, 6, 7), turn_total=9).resign(0)
    assert (state.current, state.turn_total, state.first, state.opponent_scores) == (
        1,
        0,
        0,
        (7,),
    )


def test_a_resignation_can_call_a_final_round_off_or_settle_a_tie():
    assert not State((100, 0, 0), current=1).resign(0).is_final_round
    assert State((100, 100, 0), rules=PLAY_ON).resign(1).winners == (0,)
    assert not State((100, 100, 0), turn_total=2, rules=PLAY_ON).resign(1).is_over


def test_the_last_player_left_wins_whatever_the_scores():
    assert State((0, 99), turn_total=5).resign(1).shares == (1, 0)


def test_a_seat_resigns_once():
    with pytest.raises(IllegalMoveError, match="already"):
        State((0, 0, 0)).resign(1).resign(1)
    with pytest.raises(SetupError, match="-1"):
        State((0, 0)).resign(-1)


@pytest.mark.parametrize(
    "move", [State.hold, State.skip_turn, lambda s: s.resign(1), lambda s: throw(s, 2)]
)
def test_any_move_after_the_end_is_refused(move):
    with pytest.raises(GameOverError):
        move(State((100, 0)))


@pytest.mark.parametrize(
    "wrong", [4, None, Throw([7], 7), Throw([4], 40), Throw([1], effect="wipe")]
)
def test_only_a_throw_of_the_rules_dice_is_accepted(wrong):
    with pytest.raises(UnknownThrowError):
        State((0, 0)).roll(wrong)


@pytest.mark.parametrize(
    ("scores", "more", "says"),
    [
        ((0,), {}, "not 1"),
        ((0,) * 7, {}, "max_players"),
        (iter(int, 1), {}, "too many"),
        ("00", {}, "'00'"),
        (5, {}, "5"),
        ((0, -1), {}, "-1"),
        ((0, 1.0), {}, "1.0"),
        ((0, True), {}, "True"),
        ((0, 10**5000), {}, "a score"),
        ((0, 0), {"current": 2}, "current"),
        ((0, 0), {"first": -1}, "first"),
        ((0, 0), {"turn_total": "3"}, "turn_total"),
        ((0, 0), {"forced": True}, "forced"),
        ((0, 0), {"forced": 1, "turn_total": 2}, "forced"),
        ((0, 0), {"resigned": [0]}, "resigned"),
        ((0, 0), {"resigned": [2]}, "resigned"),
        ((0, 0), {"rules": "pig"}, "Rules"),
    ],
    ids=lambda value: "",
)
def test_a_bad_state_is_refused_by_name(scores, more, says):
    with pytest.raises(SetupError, match=says):
        State(scores, **more)


@given(strategies.states())
def test_a_state_is_a_value_that_follows_from_its_fields(state):
    for twin in (attrs.evolve(state), pickle.loads(pickle.dumps(state))):
        assert (twin, hash(twin), twin.to_dict()) == (
            state,
            hash(state),
            state.to_dict(),
        )
    assert type(state) is State
    assert json.loads(json.dumps(state.to_dict())) == state.to_dict()
    with pytest.raises(AttributeError):
        state.turn_total = 1


def test_to_dict_has_the_fields_and_all_that_is_read_off_them():
    assert State((1, 102, 98, 7), current=2, turn_total=2, resigned={0}).to_dict() == {
        "scores": [1, 102, 98, 7],
        "current": 2,
        "turn_total": 2,
        "first": 0,
        "forced": False,
        "resigned": [0],
        "score": 98,
        "opponent_scores": [7, 102],
        "can_hold": True,
        "legal_actions": ["roll", "hold"],
        "is_final_round": True,
        "needed": 3,
        "seats_to_follow": [3],
        "is_over": False,
        "winners": [],
        "shares": [],
    }


def test_reprs_are_short():
    assert repr(State((1, 2), turn_total=3)) == "State((1, 2), turn_total=3)"
    assert (
        repr(BIG_PIG.replace(target=5)) == "Rules(target=5, dice=<Dice of 36 throws>)"
    )
    assert repr(RollOff(2)) == "<RollOff players=2 current=0>"


@pytest.mark.parametrize("word", [*Action, *Effect, *Ending, *Ties, *TurnEnd])
def test_every_enum_shows_as_its_name_in_lower_case_with_hyphens(word):
    text = word.name.lower().replace("_", "-")
    assert (
        word
        == str(word)
        == f"{word}"
        == "%s" % word  # noqa: UP031
        == json.loads(json.dumps(word))
        == text
    )
    assert type(str(word)) is str


@pytest.mark.parametrize(
    "wrong",
    [
        {"target": 0},
        {"target": 100_001},
        {"target": 100.0},
        {"target": True},
        {"dice": 6},
        {"ending": "sudden"},
        {"ties": None},
        {"max_players": 0},
        {"max_players": 101},
        {"goal": 5},
    ],
)
def test_bad_rules_are_refused_by_name(wrong):
    with pytest.raises(SetupError, match=next(iter(wrong))):
        PIG.replace(**wrong)


def test_rules_take_words_in_any_letter_case():
    assert Rules(ending=" First_To_Target ").ending is Ending.FIRST_TO_TARGET


def test_only_those_tied_for_highest_throw_again_in_the_roll_off():
    roll_off, throwers = RollOff(3), []
    for face in (6, 6, 2, 3, 5):
        assert roll_off.winner is None
        throwers.append(roll_off.current)
        roll_off = roll_off.roll(face)
    assert (throwers, roll_off.winner) == ([0, 1, 2, 0, 1], 1)
    assert pickle.loads(pickle.dumps(roll_off)) in {roll_off}
    with pytest.raises(IllegalMoveError, match="has won"):
        roll_off.roll(1)


@pytest.mark.parametrize("face", [0, 7, True, 2.0, "3"])
def test_a_roll_off_takes_a_six_sided_die(face):
    with pytest.raises(UnknownThrowError, match="1 to 6"):
        RollOff(2).roll(face)
