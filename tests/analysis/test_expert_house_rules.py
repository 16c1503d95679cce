import pytest
from helpers import FIRST_TO_100, any_rules, examples, throw, unlucky_13
from hypothesis import given

from pigcore import (
    PIG,
    TWO_DICE_PIG,
    Consolation,
    Dice,
    ExactTarget,
    MinimumHold,
    Rules,
    SetupError,
    State,
    TwiceInARow,
)
from pigcore.analysis import LEVELS, Expert, strength
from pigcore.testing import check_policy, strategies

TWO_SIXES = PIG.replace(house_rules=[TwiceInARow(6)])
EXACT = FIRST_TO_100.replace(house_rules=[ExactTarget()])


def changes_nothing(turn, throw):
    return throw


def safe_from_20_to_30(turn, throw):
    return (
        throw.replace(effect="score", points=3) if 20 <= turn.turn_total < 30 else throw
    )


@pytest.mark.parametrize(
    ("scores", "ending"),
    [
        ((0, 0), "one-more-turn"),
        ((92, 60, 95), "finish-round"),
        ((60, 104), "finish-round"),
    ],
)
def test_a_rule_that_changes_nothing_leaves_its_play_and_chances_alone(scores, ending):
    plain, expert = PIG.replace(ending=ending), Expert(instant=True)
    both = plain, plain.replace(house_rules=[changes_nothing])
    for total in range(2, 50):
        states = [
            State(scores, turn_total=total, first=1, rules=rules) for rules in both
        ]
        assert expert(states[0]) == expert(states[1])
        if total == 10:
            chances = expert.win_chances(states[0])
            assert expert.win_chances(states[1]) == pytest.approx(chances, abs=0.015)


@pytest.mark.slow
@examples(32)
@given(strategies.states(any_rules().filter(lambda rules: rules.house_rules)))
def test_chances_values_and_choice_are_consistent_under_any_house_rules(state):
    chances, values = Expert().win_chances(state), Expert().action_values(state)
    assert (sum(chances), tuple(values)) == (pytest.approx(1), state.legal_actions)
    assert all(0 <= chance <= 1 for chance in chances)
    if not state.is_over:
        assert chances[state.current] == pytest.approx(
            values[Expert()(state)], abs=1e-3
        )


def test_an_opener_whose_equal_has_resigned_still_minds_the_others():
    rules = PIG.replace(ties="play-on", house_rules=[changes_nothing])
    state = throw(State((101, 101, 99), rules=rules), 2).resign(1)
    assert Expert()(state) == "roll"


def test_under_two_sixes_it_minds_the_last_throw():
    start = State((60, 40), rules=TWO_SIXES)
    assert Expert()(throw(start, 6, 3, 4)) == "roll"
    assert Expert()(throw(start, 3, 4, 6)) == "hold"


def test_it_plans_through_a_rule_of_your_own():
    start = State((0, 0), rules=PIG.replace(house_rules=[safe_from_20_to_30]))
    assert [Expert()(throw(start, *[6] * count)) for count in (4, 6)] == [
        "roll",
        "hold",
    ]


def test_near_an_exact_target_it_banks_what_it_would_risk_in_plain_pig():
    for rules, action in ((FIRST_TO_100, "roll"), (EXACT, "hold")):
        assert Expert()(throw(State((76, 60), rules=rules), 6, 6, 6, 3)) == action


@pytest.mark.parametrize(
    "rules",
    [
        TWO_SIXES.replace(target=15),
        pytest.param(EXACT.replace(target=15), marks=pytest.mark.slow),
        pytest.param(
            PIG.replace(
                target=15, house_rules=[unlucky_13, MinimumHold(12), Consolation(2)]
            ),
            marks=pytest.mark.slow,
        ),
        pytest.param(
            TWO_DICE_PIG.replace(
                target=15, ties="play-on", house_rules=[TwiceInARow(6, 6)]
            ),
            marks=pytest.mark.slow,
        ),
    ],
)
@pytest.mark.parametrize("name", LEVELS)
def test_every_level_conforms(rules, name):
    check_policy(LEVELS[name], rules)


@pytest.mark.parametrize(
    ("sides", "rule", "low", "high"),
    [
        (6, TwiceInARow(6), 16, 25),
        pytest.param(100, unlucky_13, 4000, 6000, marks=pytest.mark.slow),
        (6, MinimumHold(5000), 25, 5000),
    ],
)
def test_it_holds_near_the_break_even_point_of_a_long_game(sides, rule, low, high):
    rules = Rules(target=100_000, dice=Dice.single(sides), house_rules=[rule])
    states = [
        throw(State((0, 0), turn_total=total - 5, rules=rules), 5)
        for total in (low, high)
    ]
    assert [Expert()(state) for state in states] == ["roll", "hold"]


@pytest.mark.slow
def test_under_two_sixes_it_nearly_matches_perfect_play():
    assert strength(Expert(), TWO_SIXES.replace(target=50)) > 0.49


@pytest.mark.slow
def test_it_nearly_matches_perfect_play_for_an_exact_target():
    assert strength(Expert(), EXACT.replace(target=50)) > 0.49


def test_it_avoids_a_score_from_which_a_rule_of_your_own_lets_nobody_finish():
    def no_overshooting(turn, throw):
        is_past = turn.score + turn.turn_total + throw.points > turn.rules.target
        return throw.replace(effect="bust") if is_past else throw

    start = State((80, 80), rules=FIRST_TO_100.replace(house_rules=[no_overshooting]))
    assert [Expert()(throw(start, 6, 6, last, 2)) for last in (4, 5)] == [
        "hold",
        "roll",
    ]


@pytest.mark.parametrize("sides", [30, 1000])
def test_with_many_throws_it_looks_beyond_what_it_asks_the_rules(sides):
    plain = Rules(target=100 * sides // 30, dice=Dice.single(sides))
    states = [
        throw(State((0, 0), rules=rules), 2)
        for rules in (plain, plain.replace(house_rules=[changes_nothing]))
    ]
    assert Expert()(states[1]) == "roll"
    if sides == 30:
        chances = Expert(instant=True).win_chances(states[0])
        assert Expert().win_chances(states[1]) == pytest.approx(chances, abs=0.05)


def test_a_broken_rule_is_named():
    def forgetful(turn, throw): ...

    with pytest.raises(SetupError, match="forgetful"):
        Expert().win_chances(State((0, 0), rules=PIG.replace(house_rules=[forgetful])))
