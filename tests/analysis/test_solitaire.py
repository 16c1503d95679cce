"""Playing alone: the best policy, the whole distribution, and Expert."""

import pickle
from collections import Counter
from functools import cache

import pytest
from helpers import OddRule, examples, never_holds, quirky, small_rules
from hypothesis import given
from hypothesis import strategies as st

from pigcore import (
    PIG,
    PIGLET,
    TWO_DICE_PIG,
    Bot,
    Consolation,
    Dice,
    Effect,
    ExactTarget,
    HoldAt,
    MinimumHold,
    PigGame,
    Rules,
    SetupError,
    State,
    Throw,
    TurnLimitError,
)
from pigcore.analysis import LEVELS, Expert, solitaire

ALONE = Rules(max_players=1)
HOUSE_RULES = st.lists(
    st.builds(OddRule, st.integers(3, 5), st.sampled_from(Effect), st.integers(1, 3))
    | st.builds(Consolation, st.integers(1, 9))
    | st.builds(MinimumHold, st.integers(1, 9), opening_only=st.booleans()),
    max_size=1,
)


def naive_mean(rules, policy=None, most=25):
    """Work the mean out through State alone. A target takes repeated passes."""
    best, turns = max if rules.rounds else min, Counter()

    def after(state):
        if rules.rounds:
            return state.score if state.is_over else mean(state)
        return mean(state) if state.turn_total else 1 + turns[state]

    @cache
    def mean(state):
        if state.turn_total > most:
            return after(state.hold() if state.can_hold else state.skip_turn())
        options = {"roll": sum(p * after(state.roll(t)) for t, p in rules.dice.chances)}
        if state.can_hold:
            options["hold"] = after(state.hold())
        return (
            options[policy(state)]
            if policy and state.can_hold
            else best(options.values())
        )

    change = 1
    while not rules.rounds and change > 1e-12:
        before = turns.total()
        for score in reversed(range(rules.target)):
            turns[State((score,), rules=rules)] = mean(State((score,), rules=rules))
            mean.cache_clear()
        change = turns.total() - before
    return mean(State((0,), rules=rules))


@pytest.mark.parametrize(
    ("rules", "policy", "mean"),
    [
        (PIG, None, 12.545232352),
        (PIG, HoldAt(20), 12.636769490),
        pytest.param(TWO_DICE_PIG, None, 16.922830580, marks=pytest.mark.slow),
        (TWO_DICE_PIG, HoldAt(20), 17.238806687),
        (Rules(rounds=5), None, 40.708974468635),
        (TWO_DICE_PIG.replace(rounds=5), None, 36.291533139605),
    ],
)
def test_the_known_means(rules, policy, mean):
    result = solitaire(rules, policy)
    assert result.mean == pytest.approx(mean, abs=1e-9)
    assert sum(result.chances.values()) == pytest.approx(1, abs=1e-12)


def test_the_chances_are_the_whole_distribution():
    turns = solitaire(PIGLET.replace(target=1)).chances
    assert [*turns.items()][:3] == [(1, 1 / 2), (2, 1 / 4), (3, 1 / 8)]
    assert solitaire(PIGLET.replace(rounds=2), HoldAt(1)).chances == {
        0: 1 / 4,
        1: 1 / 2,
        2: 1 / 4,
    }


@pytest.mark.slow
@examples(40)
@given(
    small_rules(3),
    HOUSE_RULES,
    st.sampled_from([None, 1, 2]),
    st.sampled_from([None, quirky]),
)
def test_it_agrees_with_naive_recursion(rules, house_rules, rounds, policy):
    dice = Dice(
        [
            *rules.dice.throws,
            Throw(["often"], effect="bust", weight=20 if rounds else 2),
        ]
    )
    rules = rules.replace(
        dice=dice, max_players=1, rounds=rounds, house_rules=house_rules
    )
    try:
        result = solitaire(rules, policy)
    except (SetupError, TurnLimitError):
        assert house_rules or policy  # Only these can keep so small a game from ending.
        return
    assert result.mean == pytest.approx(naive_mean(rules, policy, most=40), abs=1e-8)
    assert solitaire(rules, result.policy).mean == pytest.approx(result.mean, abs=1e-9)


def test_the_best_policy_pickles_and_plays_alone_only():
    policy = pickle.loads(pickle.dumps(solitaire())).policy
    game = PigGame([Bot("Best", policy)], ALONE, seed=1)
    game.play()
    assert game.state.score >= 100
    with pytest.raises(SetupError, match="plays alone, not with 2 seats"):
        policy(State((0, 0)))


def test_the_best_policy_avoids_a_score_that_cannot_finish():
    def no_overshoot(turn, throw):
        is_past = turn.score + turn.turn_total + throw.points > 12
        return throw.replace(effect="bust") if is_past else throw

    rules = Rules(target=12, house_rules=[no_overshoot], max_players=1)
    assert solitaire(rules).policy(State((0,), turn_total=11, rules=rules)) == "roll"
    with pytest.raises(TurnLimitError, match="may never get to 12"):
        solitaire(rules, HoldAt(5))


def always_busts(turn, throw):
    return throw.replace(effect="bust")


def far_prize(turn, throw):
    return (
        throw.replace(points=100_000)
        if throw.points and turn.turn_total >= 60
        else throw
    )


def test_a_far_prize_is_counted_for_a_policy_and_never_missed_by_the_best_play():
    rules = Rules(rounds=1, house_rules=[far_prize], max_players=1)
    mean = solitaire(rules, HoldAt(100)).mean
    assert mean == pytest.approx(naive_mean(rules, HoldAt(100), most=100))
    assert mean > 1000
    with pytest.raises(SetupError, match="not known under a house rule of your own"):
        solitaire(rules)


@pytest.mark.parametrize(
    ("rules", "policy", "error", "words"),
    [
        (PIG, never_holds, TurnLimitError, "never_holds may never get to 100"),
        (
            Rules(target=9, house_rules=[always_busts]),
            None,
            SetupError,
            "may never get to 9",
        ),
        (Rules(target=501), None, SetupError, "at most 500 points, not 501"),
        (Rules(rounds=101), HoldAt(), SetupError, "at most 100 rounds, not 101"),
        (
            TWO_DICE_PIG.replace(rounds=50),
            None,
            SetupError,
            "at most 26 rounds, not 50",
        ),
        (
            Rules(rounds=1, dice=Dice.single(100)),
            None,
            SetupError,
            "too far to work out",
        ),
        ("pig", None, SetupError, "rules"),
    ],
)
def test_what_cannot_be_worked_out_is_refused(rules, policy, error, words):
    with pytest.raises(error, match=words):
        solitaire(rules, policy)


@pytest.mark.parametrize(
    "rules",
    [
        Rules(target=40),
        Rules(rounds=3, target=5),
        pytest.param(TWO_DICE_PIG, marks=pytest.mark.slow),
        pytest.param(TWO_DICE_PIG.replace(rounds=5), marks=pytest.mark.slow),
        pytest.param(
            Rules(rounds=2, house_rules=[Consolation(5)]), marks=pytest.mark.slow
        ),
        pytest.param(
            Rules(target=30, ending="first-to-target", house_rules=[ExactTarget()]),
            marks=pytest.mark.slow,
        ),
    ],
)
def test_alone_expert_is_best_where_it_solves_and_else_near_it(rules):
    best = solitaire(rules).mean
    assert solitaire(rules, LEVELS["hard"]).mean == pytest.approx(best, rel=0.03)
    if not rules.house_rules:
        assert solitaire(rules, Expert()).mean == pytest.approx(best, abs=1e-9)


@pytest.mark.parametrize("expert", [Expert(), Expert(instant=True)])
def test_alone_the_values_say_how_near_each_action_comes(expert):
    state = State((10,), turn_total=32, rules=ALONE.replace(rounds=1))
    assert expert.action_values(state) == pytest.approx({"roll": 40 / 42, "hold": 1})
    state = State((90,), turn_total=10, rules=ALONE)
    values = expert.action_values(state)
    assert 0.5 < values["roll"] < values["hold"] == 1
    assert expert.win_chances(state) == (1,)
