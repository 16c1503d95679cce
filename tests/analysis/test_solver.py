import copy
import pickle

import attrs
import naive
import pytest
from helpers import (
    EVERY_EFFECT,
    FIRST_TO_100,
    FORCING,
    WIPES_IN_TIE_BREAKS,
    examples,
    is_quick_to_reply_to,
    quirky,
    small_rules,
)
from hypothesis import given
from hypothesis import strategies as st

from pigcore import (
    BIG_PIG,
    PASS_THE_PIGS,
    PIG,
    PIGLET,
    TWO_DICE_PIG,
    Action,
    Dice,
    Ending,
    Rules,
    SetupError,
    State,
    Throw,
)
from pigcore.analysis import Optimal, best_response, evaluate, exploitability, solve
from pigcore.testing import check_policy, strategies

slow = pytest.mark.slow


def opening_chance(rules):
    return solve(rules).win_chances(State((0, 0), rules=rules))[0]


@pytest.mark.parametrize(
    ("rules", "first_to_target", "finish_round"),
    [
        pytest.param(PIG, 0.530592725274, 0.456420429651, id="pig"),
        pytest.param(BIG_PIG, 0.535963070534, 0.457500757002, id="big-pig", marks=slow),
        pytest.param(
            TWO_DICE_PIG, 0.519558893861, 0.470541687402, id="two-dice", marks=slow
        ),
        pytest.param(
            PASS_THE_PIGS, 0.530343938459, 0.462558770213, id="pigs", marks=slow
        ),
        pytest.param(
            FORCING.replace(target=40),
            0.538863629267,
            0.456935433734,
            id="doubles-force",
            marks=slow,
        ),
    ],
)
def test_the_first_players_share_matches_plain_value_iteration(
    rules, first_to_target, finish_round
):
    shares = [
        opening_chance(rules.replace(ending=e))
        for e in ("first-to-target", "finish-round")
    ]
    assert shares == pytest.approx([first_to_target, finish_round], abs=1e-9)


def test_one_more_turn():
    assert opening_chance(PIG.replace(ending="one-more-turn")) == pytest.approx(
        0.52795232375, abs=1e-9
    )


def test_the_values_published_by_neller_and_presser():
    assert round(opening_chance(FIRST_TO_100), 4) == 0.5306
    assert Optimal()(State((78, 99), turn_total=20, rules=FIRST_TO_100)) is Action.ROLL
    rules = PIGLET.replace(target=2)
    published = {
        "000": 4 / 7,
        "001": 5 / 7,
        "010": 2 / 5,
        "011": 3 / 5,
        "100": 4 / 5,
        "110": 2 / 3,
    }
    for position, share in published.items():
        own, other, total = map(int, position)
        state = State((own, other), turn_total=total, rules=rules)
        assert solve(rules).win_chances(state) == pytest.approx(
            (share, 1 - share), abs=1e-12
        )


def test_piglet_to_3_as_published_by_crocce_and_mordecki():
    assert opening_chance(PIGLET.replace(target=3)) == pytest.approx(6 / 11, abs=1e-12)


@pytest.mark.parametrize(
    ("scores", "seat", "total", "values"),
    [
        ((0, 0), 0, 20, {"roll": 0.542613387951, "hold": 0.542044069727}),
        ((0, 0), 0, 21, {"roll": 0.548822114425, "hold": 0.549462936384}),
        ((90, 90), 0, 10, {"roll": 0.467692513290, "hold": 0.436364026063}),
        ((90, 90), 0, 20, {"roll": 0.607023502584, "hold": 0.641159665309}),
        ((102, 98), 1, 0, {"roll": 0.745370370370}),
    ],
)
def test_action_values_under_the_default_rules_from_any_seats(
    scores, seat, total, values
):
    a, b = scores
    for state in (
        State((a, b), current=seat, turn_total=total),
        State((b, a), current=1 - seat, turn_total=total, first=1),
        State(
            (b, 500, a),
            current=0 if seat else 2,
            turn_total=total,
            first=1,
            resigned={1},
        ),
    ):
        assert Optimal().action_values(state) == pytest.approx(values, abs=1e-9)
        assert Optimal()(state) == max(values, key=values.get)
        chances = Optimal().win_chances(state)
        assert (chances[state.current], sum(chances)) == pytest.approx(
            (max(values.values()), 1)
        )


@examples(150)
@given(small_rules(12), st.data())
def test_every_value_satisfies_the_one_step_equation(rules, data):
    points, seat = st.integers(0, rules.target + 6), st.integers(0, 1)
    for _ in range(12):
        a, b, total = data.draw(st.tuples(points, points, points))
        state = State(
            (a, data.draw(st.sampled_from([a, b, b]))),
            current=data.draw(seat),
            first=data.draw(seat),
            turn_total=total,
            forced=total % 4 == 1,
            rules=rules,
        )
        if not state.is_over:
            naive.assert_one_step_equation(solve(rules), state)


@examples(40)
@given(strategies.states(PIG).filter(lambda state: len(state.opponent_scores) == 1))
def test_positions_from_larger_tables_satisfy_it_too(state):
    if state.is_over:
        assert (solve().win_chances(state), solve().action_values(state)) == (
            state.shares,
            {},
        )
    else:
        naive.assert_one_step_equation(solve(), state)


def naive_tolerance(rules):
    """Return how far past the target the naive twin looks, and its greatest error."""
    if rules.ending is Ending.FIRST_TO_TARGET:
        return 60, 1e-8  # Further than any of these policies throws on.
    beyond = 14 if rules.ties == "play-on" else 24  # Ties multiply its work.
    return beyond, 1e-8 + naive.cut_off_error(rules, beyond)


@slow
@examples(40)
@given(small_rules(4))
def test_values_agree_with_naive_value_iteration(rules):
    beyond, tolerance = naive_tolerance(rules)
    for state, share in naive.iterate(rules, beyond=beyond).items():
        if max(*state.scores, state.score + state.turn_total) <= rules.target:
            assert solve(rules).win_chances(state)[0] == pytest.approx(
                share, abs=tolerance
            )


def with_short_tie_breaks(rules):
    """Make busts likelier where ties are played on, as long turns take seconds."""
    if rules.ties == "shared" or rules.ending is Ending.FIRST_TO_TARGET:
        return rules
    bust, *others = rules.dice.throws
    return rules.replace(dice=Dice([bust.replace(weight=8), *others]))


@slow
@examples(30)
@given(small_rules(3).filter(is_quick_to_reply_to).map(with_short_tie_breaks))
def test_evaluate_and_best_response_agree_with_naive_value_iteration(rules):
    assert_replies_agree(rules, quirky)


# These have every effect, but short turns, since the work on tie-breaks grows with the
# square of a turn's length.
RISKY = Dice(
    [
        Throw(["bust"], effect="bust", weight=6),
        Throw(["wipe"], effect="wipe", weight=2),
        Throw(["one"], 1, weight=3),
        Throw(["two"], 2),
        Throw(["again"], 1, "force"),
    ]
)


@slow
@pytest.mark.parametrize("rules", WIPES_IN_TIE_BREAKS)
def test_they_agree_where_a_wipe_can_call_a_tie_break_off(rules):
    rules = rules.replace(dice=RISKY) if rules.dice == EVERY_EFFECT else rules

    def blind_to_first(state):  # The one limit that `best_response` documents.
        return quirky(state if state.is_final_round else attrs.evolve(state, first=0))

    assert_replies_agree(
        rules, blind_to_first if rules.ending is Ending.ONE_MORE_TURN else quirky
    )


def assert_replies_agree(rules, policy):
    beyond, tolerance = naive_tolerance(rules)
    opening, reply = State((0, 0), rules=rules), best_response(policy, rules)
    shares = []
    for exact, fixed in [
        ((policy, policy), (policy, policy)),
        ((reply, policy), (None, policy)),
        ((policy, reply), (policy, None)),
    ]:
        shares.append(evaluate(*exact, rules)[0])
        expected = naive.iterate(rules, fixed, beyond=beyond)[opening]
        assert shares[-1] == pytest.approx(expected, abs=tolerance)
    assert exploitability(policy, rules) == pytest.approx(
        (shares[1] - shares[2]) / 2, abs=1e-9
    )


@pytest.mark.parametrize("ending", Ending)
def test_perfect_play_cannot_be_exploited(ending):
    rules = Rules(target=8, dice=EVERY_EFFECT, ending=ending)
    assert exploitability(Optimal(), rules) == 0
    assert evaluate(Optimal(), solve(rules), rules)[0] == pytest.approx(
        opening_chance(rules), abs=1e-10
    )


def test_of_two_equally_good_actions_a_solution_holds():
    # Level in the last turn: a hold shares the win, and a coin wins or loses it all.
    state = State(
        (10, 9), current=1, turn_total=1, rules=PIGLET.replace(ending="finish-round")
    )
    assert Optimal().action_values(state) == {"roll": 0.5, "hold": 0.5}
    assert Optimal()(state) is Action.HOLD


def test_scores_far_past_the_target_are_answered_and_a_lost_cause_is_still_tried():
    assert Optimal()(State((10**9, 0), current=1, turn_total=50)) is Action.ROLL
    state = State((10**9, 0), current=1, turn_total=10**9 - 4)
    assert Optimal().win_chances(state)[1] == pytest.approx(0.745370370370, abs=1e-9)
    assert Optimal()(State((0, 0), turn_total=10**6)) is Action.HOLD


def test_a_solution_is_cheap_to_pickle_and_to_copy():
    solution = solve(PIG.replace(target=37))
    assert len(pickle.dumps(solution)) < 2000
    assert pickle.loads(pickle.dumps(solution)) is copy.deepcopy(solution) is solution


@pytest.mark.parametrize(
    "rules", [PIG.replace(target=13), TWO_DICE_PIG.replace(target=13)]
)
def test_progress_rises_to_its_total_and_an_interruption_spoils_nothing(rules):
    with pytest.raises(ZeroDivisionError):
        solve(rules, progress=lambda done, total: 1 / 0)
    calls = []
    solve(rules, progress=lambda *call: calls.append(call))
    assert calls == sorted(set(calls))
    assert len(calls) > 5
    assert {total for _, total in calls} == {calls[-1][0]}


def test_optimal_conforms_at_a_table_of_two_and_names_expert_at_a_larger_one():
    check_policy(Optimal(), PIG.replace(max_players=2, target=30))
    with pytest.raises(SetupError, match="Expert"):
        Optimal()(State((0, 0, 0)))


def test_huge_points_are_no_trouble_when_the_first_to_the_target_wins():
    dice = Dice([Throw([0], effect="bust"), Throw([1], 1_000_000)])
    assert opening_chance(Rules(dice=dice, ending="first-to-target")) == pytest.approx(
        2 / 3
    )


@pytest.mark.parametrize(
    ("ask", "says"),
    [
        (lambda: solve(PIG.replace(target=501)), "at most 500"),
        (lambda: solve(progress=True), "progress"),
        (lambda: solve("pig"), "Rules"),
        (lambda: solve(Rules(dice=Dice.single(1000))), "FIRST_TO_TARGET"),
        (
            lambda: solve(Rules(dice=Dice([Throw([0], effect="wipe"), Throw([1], 1)]))),
            "never ends",
        ),
        (lambda: solve(PIGLET)(State((0, 0))), "same rules"),
        (lambda: solve(PIGLET).win_chances((0, 0)), "State"),
    ],
)
def test_what_cannot_be_solved_is_refused_at_once(ask, says):
    with pytest.raises(SetupError, match=says):
        ask()
