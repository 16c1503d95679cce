import random

import pytest
from helpers import FIRST_TO_100, exact_share, examples, slow_but
from hypothesis import given
from hypothesis import strategies as st

from pigcore import PIG, VARIANTS, Action, Dice, Ending, KeepPace, Rules, State, Throw
from pigcore.analysis import Expert, Optimal
from pigcore.arena import tournament
from pigcore.testing import check_policy, strategies

SOLVED = strategies.rules().map(
    lambda rules: rules.replace(target=min(rules.target, 10))
)
ESTIMATED = strategies.rules().map(
    lambda rules: rules.replace(target=rules.target + 100)
)


THREE_PLAYERS = [  # From a brute-force program in which each maximises their own share.
    ((0, 0, 0), 0, (0.2909, 0.3302, 0.3789)),
    ((90, 90, 90), 0, (0.1924, 0.2995, 0.5081)),
    ((0, 90, 90), 0, (0.0036, 0.3490, 0.6474)),
    ((50, 50, 50), 1, (0.2007, 0.3598, 0.4395)),
    ((80, 60, 20), 2, (0.6183, 0.2879, 0.0937)),
    ((30, 75, 40), 0, (0.0742, 0.7301, 0.1956)),
    ((95, 10, 70), 1, (0.5339, 0.0236, 0.4426)),
    ((98, 98, 0), 2, (0.2994, 0.6827, 0.0179)),
]

both_experts = pytest.mark.parametrize(
    "expert", [Expert(), Expert(instant=True)], ids=repr
)


@examples(200)
@given(
    strategies.states(SOLVED | ESTIMATED),
    st.sampled_from([Expert(), Expert(instant=True)]),
)
def test_chances_values_and_choice_are_consistent_at_any_table(state, expert):
    chances, values = expert.win_chances(state), expert.action_values(state)
    assert (sum(chances), tuple(values)) == (pytest.approx(1), state.legal_actions)
    assert all(0 <= chance <= 1 for chance in chances)
    assert not any(chances[seat] for seat in state.resigned)
    if not state.is_over:
        assert chances[state.current] == pytest.approx(values[expert(state)], abs=1e-6)


@both_experts
def test_its_chances_for_three_are_near_those_of_brute_force(expert):
    errors = [
        abs(estimate - share)
        for scores, mover, shares in THREE_PLAYERS
        for estimate, share in zip(
            expert.win_chances(State(scores, current=mover)), shares, strict=True
        )
    ]
    assert max(errors) < 0.015
    assert sum(errors) / len(errors) < 0.005


@both_experts
def test_its_chances_know_who_moves_next(expert):
    chances = expert.win_chances(State((0, 98, 98), rules=FIRST_TO_100))
    assert chances == pytest.approx((0.01, 0.85, 0.14), abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize(
    "start",
    [
        State((88, 70, 92, 60), current=1, turn_total=9),
        State((90, 75, 85, 40, 95, 80), current=4),
        State((80, 104, 60, 95, 90, 85), current=2),
    ],
    ids=repr,
)
def test_its_chances_for_four_and_six_are_those_of_played_games(start):
    games, rng, expert = 3000, random.Random(1), Expert()
    wins = [0.0] * len(start.scores)
    for _ in range(games):
        state = start
        while not state.is_over:
            state = (
                state.hold()
                if expert(state) == "hold"
                else state.roll(PIG.dice.draw(rng))
            )
        wins = [
            won + share / games for won, share in zip(wins, state.shares, strict=True)
        ]
    assert expert.win_chances(start) == pytest.approx(
        wins, abs=0.03
    )  # The games' error is 0.009.


@given(strategies.states(PIG).filter(lambda state: len(state.opponent_scores) == 1))
@examples(30)
def test_with_two_active_players_it_is_optimal(state):
    assert Expert()(state) == Optimal()(state)
    assert Expert().win_chances(state) == pytest.approx(Optimal().win_chances(state))


@pytest.mark.parametrize("name", slow_but("piglet", VARIANTS))
def test_it_conforms_in_every_variant(name):
    check_policy(Expert(), VARIANTS[name].replace(target=20))


@pytest.mark.parametrize("target", [100, 101, 100_000])
def test_it_chases_in_a_last_turn_and_banks_a_sure_win(target):
    rules, scores = PIG.replace(target=target), (target + 2, 0, target - 40)
    assert Expert()(State(scores, current=2, turn_total=25, rules=rules)) is Action.ROLL
    winning = State(scores, current=2, turn_total=43, rules=rules)
    assert (Expert()(winning), Expert().win_chances(winning)) == (
        Action.HOLD,
        (0, 0, 1),
    )


@pytest.mark.parametrize("scores", [(0, 0), (90_000, 0), (0, 90_000), (500, 0, 900)])
def test_far_from_a_high_target_it_holds_near_the_break_even_point(scores):
    rules = PIG.replace(target=100_000)
    answers = [
        Expert()(State(scores, turn_total=total, rules=rules)) for total in (16, 25)
    ]
    assert answers == ["roll", "hold"]


@pytest.mark.parametrize(
    ("rules", "low", "high"),
    [
        (Rules(target=100_000, dice=Dice.single(100)), 4000, 6000),
        (
            Rules(
                target=100_000,
                dice=Dice([Throw([0], effect="bust"), Throw([1], 1, weight=999)]),
            ),
            800,
            1200,
        ),
        (Rules(dice=Dice.single(1000)), 50, 10**7),
        (Rules(dice=Dice.single(1000), ending="one-more-turn"), 50, 10**7),
    ],
)
def test_it_plays_dice_that_the_solver_refuses(rules, low, high):
    answers = [
        Expert()(State((0, 0), turn_total=total, rules=rules)) for total in (low, high)
    ]
    assert answers == ["roll", "hold"]


@pytest.mark.slow
@pytest.mark.parametrize("ending", Ending)
def test_its_estimate_past_100_beats_keep_pace_and_nearly_matches_perfect_play(ending):
    rules = PIG.replace(target=120, ending=ending)
    assert exact_share(Expert(), Optimal(), rules) > 0.49
    assert exact_share(Expert(), KeepPace(), rules) > 0.5


@pytest.mark.slow
def test_it_beats_keep_pace_at_a_table_of_three():
    entrants = {"expert": Expert(), "a": KeepPace(), "b": KeepPace()}
    assert (
        tournament(entrants, games=30_000, table_size=3, seed=1)["expert"].interval[0]
        > 1 / 3
    )
