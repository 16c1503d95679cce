"""Advice that can be pasted."""

import re

import pytest
from helpers import examples, never_holds, quirky, small_rules
from hypothesis import given
from hypothesis import strategies as st

from pigcore import (
    PIG,
    PIGLET,
    ExactTarget,
    HoldAt,
    KeepPace,
    MixedPolicy,
    RandomPolicy,
    Rules,
    TwiceInARow,
)
from pigcore.analysis import critique, strength

SHORT = PIG.replace(target=30)


def ignores_the_target(state):
    return "hold" if state.turn_total >= 20 else "roll"


def pasted(fix, policy):
    """Return the policy with the fix put first in it, as its author would."""
    scope = {}
    exec(f"def first(state):\n    {fix}", scope)

    def chance_to_hold(state):
        answer = scope["first"](state)
        if answer is None and hasattr(policy, "chance_to_hold"):
            return policy.chance_to_hold(state)
        return float((answer or policy(state)) == "hold")

    return MixedPolicy(chance_to_hold)


def assert_keeps_its_promise(habit, policy, rules, before):
    gain = strength(pasted(habit.fix, policy), rules) - before
    promise = re.search(r"gains ([\d.]+) percentage points", habit.sentence)
    if promise:
        assert 0 < float(promise[1]) <= 100 * gain + 1e-7 < float(promise[1]) + 0.0101
    assert gain >= -1e-9
    return gain


def assert_no_fix_loses(policy, rules):
    result = critique(policy, rules)
    fixed = [habit for habit in result.habits if habit.fix]
    for habit in fixed:
        assert_keeps_its_promise(habit, policy, rules, result.strength)
    return fixed


@pytest.mark.slow
@pytest.mark.parametrize(
    "policy",
    [HoldAt(12), HoldAt(20), HoldAt(33), KeepPace(), ignores_the_target],
    ids=["12", "20", "33", "pace", "ignores the target"],
)
def test_the_first_fix_gains_a_third_of_its_habits_cost(policy):
    result = critique(policy)
    first = result.habits[0]
    gain = assert_keeps_its_promise(first, policy, PIG, result.strength)
    assert gain >= first.cost / 3


@pytest.mark.slow
@examples(8)
@given(
    small_rules().map(lambda rules: rules.replace(ties="shared")),
    st.sampled_from([quirky, never_holds, RandomPolicy(0.4), HoldAt(1), HoldAt(6)]),
)
def test_no_fix_loses_under_any_dice_or_ending(rules, policy):
    assert_no_fix_loses(policy, rules)


@pytest.mark.parametrize(
    "rules",
    [
        SHORT,
        PIGLET.replace(rounds=3, ties="play-on"),
        Rules(target=12, house_rules=[ExactTarget()], ending="first-to-target"),
        pytest.param(
            Rules(target=12, house_rules=[TwiceInARow(6)]), marks=pytest.mark.slow
        ),
    ],
    ids=["plain", "rounds", "exact target", "two sixes"],
)
def test_a_timid_bot_gets_fixes_that_keep_their_promises(rules):
    assert assert_no_fix_loses(HoldAt(1), rules)


def test_a_bot_that_knows_only_its_own_positions_is_not_broken_by_a_trial():
    def table(state):
        return answers[state.turn_total]

    answers = {total: "roll" if total < 5 else "hold" for total in range(2, 11)}
    result = critique(table, SHORT)
    assert result.strength == pytest.approx(strength(table, SHORT))
    assert result.habits[1].kind.startswith("early")
    assert result.habits[1].fix is None


def test_a_sample_gives_only_the_fixes_that_cannot_lose():
    rules = PIG.replace(target=25)
    habits = critique(ignores_the_target, rules, games=200, seed=1).habits
    fixed = {habit.kind: habit for habit in habits if habit.fix}
    assert fixed.keys() == {"banks-a-loss", "risks-a-win"}
    before = strength(ignores_the_target, rules)
    for habit in fixed.values():
        assert assert_keeps_its_promise(habit, ignores_the_target, rules, before) > 0


def test_a_printed_critique_has_each_fix_whole_on_a_line():
    result = critique(HoldAt(4), SHORT)
    assert result.habits[0].fix in [line.strip() for line in str(result).splitlines()]


def test_the_positions_to_try_are_different_situations():
    states = [mistake.state for mistake in critique(HoldAt(4), SHORT).mistakes[:5]]
    assert len(states) == 5
    for number, one in enumerate(states):
        for other in states[:number]:
            apart = max(
                abs(one.score - other.score),
                abs(one.opponent_scores[0] - other.opponent_scores[0]),
            )
            assert apart >= 6 or one.is_final_round != other.is_final_round
