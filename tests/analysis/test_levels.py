import pickle
from itertools import pairwise

import pytest
from helpers import examples, slow_but
from hypothesis import given

from pigcore import VARIANTS, Bot, HoldAt, PigGame, RandomPolicy, State
from pigcore.analysis import LEVELS, strength
from pigcore.testing import check_policy, strategies

each_level = pytest.mark.parametrize("name", LEVELS)


@each_level
def test_a_level_is_a_value(name):
    assert pickle.loads(pickle.dumps(LEVELS[name])) == LEVELS[name]


@each_level
@pytest.mark.parametrize("variant", slow_but("pig", VARIANTS))
def test_a_level_conforms_in_every_variant(name, variant):
    check_policy(LEVELS[name], VARIANTS[variant].replace(target=20))


@examples(300)
@given(strategies.states(strategies.rules()))
def test_no_level_throws_a_won_game_away_or_banks_a_lost_one(state):
    if state.can_hold and state.hold().is_over:
        share = state.hold().shares[state.current]
        answers = {level(state) for level in LEVELS.values()}
        assert answers == {0: {"roll"}, 1: {"hold"}}.get(share, answers)


@pytest.mark.slow
def test_the_levels_are_as_strong_as_promised():
    assert 0.60 < strength(HoldAt(10), against=LEVELS["easy"]) < 0.70
    assert 0.42 < strength(LEVELS["medium"]) < 0.46
    assert strength(LEVELS["hard"]) > 0.49


@pytest.mark.slow
@pytest.mark.parametrize("variant", VARIANTS)
def test_each_level_beats_the_one_below_in_every_variant(variant):
    rules = VARIANTS[variant]  # benchmarks/levels.py measures them at the full target.
    rules = rules.replace(target=min(rules.target, 40))
    for lower, higher in pairwise([LEVELS["easy"], LEVELS["medium"], LEVELS["hard"]]):
        assert strength(higher, rules, against=lower) > 0.51


def test_gentle_plays_its_best_while_behind_and_otherwise_holds_at_once():
    gentle = LEVELS["gentle"]
    assert gentle(State((10, 40), turn_total=12)) == "roll"
    assert gentle(State((10, 40), turn_total=29)) == "hold"
    assert gentle(State((10, 15), turn_total=4)) == "roll"
    assert gentle(State((10, 15), turn_total=6)) == "hold"


def test_gentle_lets_itself_fall_further_behind_at_a_larger_table():
    gentle = LEVELS["gentle"]
    assert gentle(State((0, 6), turn_total=2)) == "roll"
    assert gentle(State((0, 6, 0, 0), turn_total=2)) == "hold"
    assert gentle(State((0, 8, 0, 0), turn_total=2)) == "roll"
    assert gentle(State((0, 8, 0, 0, 0, 0), turn_total=2)) == "hold"


def test_gentle_banks_no_loss_though_it_is_within_its_margin():
    state = State((101, 90, 0, 0), current=1, turn_total=10)
    assert LEVELS["gentle"](state) == "roll"


@pytest.mark.slow
@pytest.mark.parametrize("child", [HoldAt(5), HoldAt(50)], ids=repr)
def test_a_child_wins_often_against_gentle_but_not_always(child):
    # benchmarks/levels.py has more children, whose exact shares take longer.
    assert 0.45 <= strength(child, against=LEVELS["gentle"]) <= 0.75


@pytest.mark.slow
def test_a_child_who_tosses_a_coin_wins_a_quarter_against_three_of_gentle():
    bots = [Bot(name, LEVELS["gentle"]) for name in "ABC"]
    share = 0
    for seed in range(200):
        game = PigGame([Bot("Zosia", RandomPolicy(0.5)), *bots], seed=seed)
        game.play()
        share += game.state.shares[0] / 200
    assert share >= 0.25
