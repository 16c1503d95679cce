"""Starting from any position, policies that hold by chance, and strength."""

import random

import pytest
from helpers import EVERY_EFFECT, exact_share, examples, quirky, small_rules
from hypothesis import given
from hypothesis import strategies as st

from pigcore import (
    PIG,
    PIGLET,
    Bot,
    Consolation,
    HoldAt,
    MixedPolicy,
    PigGame,
    PolicyError,
    RandomPolicy,
    Rules,
    SetupError,
    State,
    TwiceInARow,
)
from pigcore.analysis import (
    Optimal,
    evaluate,
    exploitability,
    solve,
    strength,
    turn_distribution,
)

SHORT = PIG.replace(target=20)
# These are quick.
SHARED_TIES = small_rules().map(lambda rules: rules.replace(ties="shared"))
HOUSE_RULES = st.just(
    PIG.replace(target=5, house_rules=[TwiceInARow(2), Consolation(1)])
)


@st.composite
def two_seats(draw, rules):
    """Any position of a game in progress, whether or not it can arise."""
    rules = draw(rules)
    score, seat = st.integers(0, rules.target + 2), st.integers(0, 1)
    total = draw(st.integers(0, 4))
    last = draw(st.sampled_from([t for t in rules.dice.throws if t.points]))
    return State(
        (draw(score), draw(score)),
        current=draw(seat),
        first=draw(seat),
        turn_total=total,
        forced=bool(total) and draw(st.booleans()),
        last_throw=last if total and rules.house_rules else None,
        rules=rules,
    )


def wavers(state):
    return min(1, (state.turn_total + state.scores[1] % 3) / 7)


@pytest.mark.slow
@examples(60)
@given(two_seats(SHARED_TIES | HOUSE_RULES))
def test_a_position_is_worth_the_mean_of_what_the_next_move_leads_to(start):
    policies = MixedPolicy(wavers), HoldAt(3)

    def share(state):
        return evaluate(*policies, start=state)[0]

    if start.is_over:
        assert evaluate(*policies, start=start) == start.shares
        return
    holds = (
        HoldAt(3)(start) == "hold"
        if start.current
        else policies[0].chance_to_hold(start)
    )
    rolled = sum(
        chance * share(start.roll(throw)) for throw, chance in start.rules.dice.chances
    )
    expected = (holds and holds * share(start.hold())) + (1 - holds) * rolled
    assert share(start) == pytest.approx(expected, abs=1e-10)


@examples(60)
@given(two_seats(small_rules() | HOUSE_RULES))
def test_perfect_players_get_the_solution_s_chances_from_any_start(start):
    chances = solve(start.rules).win_chances(start)
    assert evaluate(Optimal(), Optimal(), start=start) == pytest.approx(
        chances, abs=1e-9
    )


@pytest.mark.slow
@examples(60)
@given(two_seats(SHARED_TIES | HOUSE_RULES | st.just(PIGLET)))
def test_turns_read_from_a_solution_are_those_that_it_plays(start):
    solution = solve(start.rules)
    traced = evaluate(lambda state: solution(state), HoldAt(3), start=start)
    assert evaluate(solution, HoldAt(3), start=start) == pytest.approx(
        traced, abs=1e-10
    )


def test_a_start_brings_its_rules():
    start, policies = State((0, 0), rules=SHORT), (HoldAt(5), HoldAt(9))
    shares = evaluate(*policies, SHORT)
    assert (
        evaluate(*policies, start=start)
        == evaluate(*policies, SHORT, start=start)
        == shares
    )
    with pytest.raises(SetupError, match="leave the rules argument out"):
        evaluate(*policies, PIGLET, start=start)
    with pytest.raises(SetupError, match="two seats, not 3"):
        evaluate(*policies, start=State((0, 0, 0)))
    with pytest.raises(SetupError, match="start"):
        evaluate(*policies, start=(0, 0))
    with pytest.raises(SetupError, match="same rules"):
        evaluate(solve(PIGLET), HoldAt(5), start=start)


def test_a_mixed_policy_s_turn_is_split_by_its_chances():
    turn = turn_distribution(RandomPolicy(0.5), State((0, 0), rules=PIGLET))
    assert [turn[points] for points in range(4)] == pytest.approx(
        [2 / 3, 1 / 4, 1 / 16, 1 / 64]
    )


def test_a_mixed_policy_that_is_always_sure_is_the_pure_one():
    sure = MixedPolicy(lambda state: float(quirky(state) == "hold"))
    for analyse in (strength, exploitability):
        assert analyse(sure, SHORT) == pytest.approx(analyse(quirky, SHORT), abs=1e-12)


@pytest.mark.slow
def test_mixed_policies_get_their_shares_in_played_games():
    rules, policies = (
        Rules(target=6, dice=EVERY_EFFECT),
        (MixedPolicy(wavers), RandomPolicy(0.2)),
    )
    games, share = 3000, 0
    for seed in range(games):
        game = PigGame(
            [*map(Bot, ("Ann", "Bo"), policies)], rules, seed=seed, first="Ann"
        )
        game.play()
        share += game.state.shares[0] / games
    assert share == pytest.approx(
        evaluate(*policies, rules)[0], abs=3.5 * 0.5 / games**0.5
    )


def test_a_chance_that_is_itself_random_is_refused():
    rng = random.Random(1)
    with pytest.raises(PolicyError, match="two chances"):
        strength(MixedPolicy(lambda state: rng.random()), SHORT)


def test_strength_is_the_mean_of_both_seats():
    assert strength(quirky, SHORT) == pytest.approx(
        exact_share(quirky, Optimal(), SHORT)
    )
    against = strength(quirky, SHORT, against=HoldAt(7))
    assert against == pytest.approx(exact_share(quirky, HoldAt(7), SHORT))
    assert against + strength(HoldAt(7), SHORT, against=quirky) == pytest.approx(1)
