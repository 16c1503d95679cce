"""pigcore.testing"""

import pytest
from helpers import never_holds
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st

from pigcore import (
    PIG,
    PIGLET,
    TWO_DICE_PIG,
    ExactTarget,
    HoldAt,
    PigGame,
    PolicyError,
    Rules,
    SetupError,
    TwiceInARow,
    UnknownThrowError,
)
from pigcore.testing import ScriptedRng, check_policy, strategies


@given(strategies.rules(), st.data())
def test_a_script_gives_its_throws_with_any_dice(rules, data):
    throws = data.draw(st.lists(st.sampled_from(rules.dice.throws)))
    rng = ScriptedRng(*(throw.faces for throw in throws), dice=rules.dice)
    assert [rules.dice.draw(rng) for _ in throws] == throws
    with pytest.raises(SetupError, match="used up"):
        rng.random()


def test_a_script_covers_the_roll_off_of_any_variant():
    game = PigGame(
        ["Ann", "Bo"],
        TWO_DICE_PIG,
        rng=ScriptedRng(2, 6, (3, 5), dice=TWO_DICE_PIG.dice),
    )
    assert str(game.roll()[0]) == "Bo throws 3 and 5, for a turn total of 8."


def test_a_script_refuses_an_impossible_throw_at_once():
    with pytest.raises(UnknownThrowError, match="7"):
        ScriptedRng(2, 7)


@pytest.mark.parametrize(
    "fails",
    [
        lambda state: state.is_final_round,
        lambda state: len(state.scores) == 6 and state.current == 5,
        lambda state: state.resigned,
        lambda state: state.first != 0,
        lambda state: not any(state.scores),
        lambda state: state.score + state.turn_total > 100,
        lambda state: max(state.opponent_scores) > 100 and state.score < 10,
    ],
)
@pytest.mark.parametrize("fault", [lambda: None, lambda: 1 / 0])
def test_check_policy_finds_a_corner_and_shows_the_state(fails, fault):
    seen = []

    def policy(state):
        seen.append(state)
        return fault() if fails(state) else HoldAt()(state)

    with pytest.raises(PolicyError) as caught:
        check_policy(policy)
    assert repr(seen[-1]) in str(caught.value)


def test_check_policy_asks_only_where_a_bot_would_and_keeps_to_the_rules_tables():
    seen = []
    check_policy(
        lambda state: seen.append(state) or never_holds(state),
        PIGLET.replace(max_players=2),
    )
    assert {(state.can_hold, len(state.scores)) for state in seen} == {(True, 2)}


@pytest.mark.slow
@pytest.mark.parametrize(
    "corner",
    [
        lambda state: state.is_final_round and state.can_hold,
        lambda state: state.is_over,
        lambda state: state.forced,
        lambda state: state.resigned and len(state.scores) == 6,
    ],
)
def test_generated_states_reach_the_corners(corner):
    assert corner(
        find(
            strategies.states(),
            corner,
            settings=settings(max_examples=3000, phases=[Phase.generate]),
        )
    )


@given(strategies.states(PIG), strategies.states(st.just(PIGLET)))
def test_states_keep_to_the_given_rules(pig, piglet):
    assert (pig.rules, piglet.rules) == (PIG, PIGLET)
    assert 1 not in (pig.turn_total, *pig.scores)


def test_check_policy_plays_house_rules_and_does_not_blame_the_policy_for_them():
    def nervous(state):
        return None if state.last_throw.faces == (6,) else "hold"

    with pytest.raises(PolicyError, match=r"last_throw=Throw\(\(6,\)"):
        check_policy(nervous, Rules(house_rules=[TwiceInARow(6)]))
    with pytest.raises(SetupError, match="house rule <lambda>"):
        check_policy(HoldAt(), Rules(house_rules=[lambda turn, throw: None]))
    with pytest.raises(PolicyError, match="adapt"):
        check_policy(lambda score, turn_total: "hold")


@given(strategies.rules(), strategies.rules(house_rules=True))
def test_generated_rules_have_house_rules_only_if_asked(plain, other):
    assert (plain.house_rules, 1 <= len(other.house_rules) <= 3) == ((), True)


@pytest.mark.slow
@pytest.mark.parametrize(
    "corner",
    [
        lambda state: state.last_throw,
        lambda state: ExactTarget() in state.rules.house_rules,
    ],
)
def test_generated_states_reach_the_corners_of_house_rules(corner):
    states = strategies.states(strategies.rules(house_rules=True))
    assert corner(
        find(
            states, corner, settings=settings(max_examples=500, phases=[Phase.generate])
        )
    )


@pytest.mark.parametrize("seats", [1, 2])
def test_check_policy_reaches_the_first_and_last_of_many_rounds_and_plays_alone(seats):
    seen, rules = [], Rules(rounds=50, max_players=seats)
    check_policy(lambda state: seen.append(state) or HoldAt(5)(state), rules)
    assert {(seats, 50), (seats, 1)} <= {
        (len(state.scores), state.rounds_left) for state in seen
    }
    with pytest.raises(PolicyError, match=r"State\(\(0,\).*ValueError"):
        check_policy(
            lambda state: max(state.opponent_scores), rules.replace(max_players=1)
        )


@given(
    strategies.rules(),
    st.sampled_from([None, 1, 4]),
    st.sampled_from([1, 3]),
    st.data(),
)
def test_generated_games_have_rounds_or_one_seat_only_if_their_rules_do(
    plain, rounds, most, data
):
    assert (plain.rounds, plain.max_players) == (None, 6)
    state = data.draw(strategies.states(plain.replace(rounds=rounds, max_players=most)))
    assert (state.rounds_left is None, len(state.scores) == 1) == (
        rounds is None,
        most == 1,
    )
