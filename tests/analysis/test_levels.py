import pickle
from itertools import pairwise

import pytest
from helpers import examples, slow_but
from hypothesis import given

from pigcore import VARIANTS, HoldAt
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
    for lower, higher in pairwise(LEVELS.values()):
        assert strength(higher, rules, against=lower) > 0.51
