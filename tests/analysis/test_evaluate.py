import itertools
import pickle
import random

import pytest
from helpers import (
    EVERY_EFFECT,
    FIRST_TO_100,
    WIPES_IN_TIE_BREAKS,
    exact_share,
    examples,
    is_quick_to_reply_to,
    never_holds,
    quirky,
    small_rules,
)
from hypothesis import given
from hypothesis import strategies as st

from pigcore import (
    PIG,
    PIGLET,
    TWO_DICE_PIG,
    Bot,
    Consolation,
    GameOverError,
    HoldAt,
    KeepPace,
    PigGame,
    PolicyError,
    Rules,
    State,
    TurnLimitError,
)
from pigcore.analysis import (
    Optimal,
    best_response,
    evaluate,
    exploitability,
    turn_distribution,
)

HOLD_20, SHORT = HoldAt(20), PIG.replace(target=20)


@pytest.mark.parametrize(
    ("first", "second", "first_to_target", "finish_round"),
    [
        (HOLD_20, HOLD_20, 0.534698326165, 0.432122820811),
        pytest.param(
            Optimal(), HOLD_20, 0.571498430277, 0.465989290593, marks=pytest.mark.slow
        ),
        pytest.param(
            KeepPace(),
            Optimal(),
            0.525833333130,
            0.452108464889,
            marks=pytest.mark.slow,
        ),
    ],
    ids=repr,
)
def test_shares_match_plain_value_iteration(
    first, second, first_to_target, finish_round
):
    for rules, share in ((FIRST_TO_100, first_to_target), (PIG, finish_round)):
        assert evaluate(first, second, rules) == pytest.approx(
            (share, 1 - share), abs=1e-9
        )


@pytest.mark.slow
def test_the_best_response_to_hold_at_20():
    reply = best_response(HOLD_20, FIRST_TO_100)
    assert evaluate(reply, HOLD_20, FIRST_TO_100)[0] == pytest.approx(
        0.587367621237, abs=1e-9
    )
    assert round(evaluate(HOLD_20, reply, FIRST_TO_100)[1], 4) == 0.5224
    assert evaluate(best_response(HOLD_20), HOLD_20)[0] == pytest.approx(
        0.466557269854, abs=1e-9
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("policy", "share", "within"), [(HOLD_20, 0.46, 1e-4), (KeepPace(), 0.4954, 5e-5)]
)
def test_the_published_shares_against_optimal_play(policy, share, within):
    assert exact_share(policy, Optimal(), FIRST_TO_100) == pytest.approx(
        share, abs=within
    )


@pytest.mark.slow
def test_optimal_has_no_exploitability_under_the_default_rules():
    assert exploitability(Optimal()) == 0


def test_the_published_distribution_of_a_hold_at_20_turn():
    published = {0: 0.624541, 20: 0.099713, 21: 0.094991, 22: 0.074189}
    published |= {23: 0.054196, 24: 0.035198, 25: 0.017173}
    assert turn_distribution(HOLD_20, State((0, 0))) == pytest.approx(
        published, abs=5e-7
    )


def test_a_turn_distribution_has_wipes_forced_throws_and_the_turn_so_far():
    state = State((30, 0, 0), turn_total=4, forced=True, rules=Rules(dice=EVERY_EFFECT))
    changes = turn_distribution(HoldAt(1), state)
    assert (changes[-30], changes[0], changes[5]) == pytest.approx(
        (1 / 11, 3 / 11, 4 / 13)
    )
    assert (sum(changes.values()), list(changes)) == (pytest.approx(1), sorted(changes))
    assert turn_distribution(HOLD_20, State((0, 0), turn_total=21)) == {21: 1}
    assert turn_distribution(never_holds, State((5, 0))) == pytest.approx({0: 1})
    with pytest.raises(GameOverError):
        turn_distribution(HOLD_20, State((100, 0)))


@pytest.mark.slow
@pytest.mark.parametrize(
    "rules",
    [
        SHORT,
        TWO_DICE_PIG.replace(target=30, ending="one-more-turn"),
        Rules(target=6, dice=EVERY_EFFECT, ties="play-on"),
    ],
)
def test_evaluate_agrees_with_played_games(rules):
    games, rng, share = 4000, random.Random(1), 0
    for _ in range(games):
        game = PigGame(
            [Bot("Ann", quirky), Bot("Bo", HoldAt(4))], rules, rng=rng, first="Ann"
        )
        game.play()
        share += game.state.shares[0] / games
    assert share == pytest.approx(
        evaluate(quirky, HoldAt(4), rules)[0], abs=3.5 * 0.5 / games**0.5
    )


@pytest.mark.slow
@examples(40)
@given(small_rules().filter(is_quick_to_reply_to), st.integers(1, 6), st.integers(1, 6))
def test_no_policy_beats_the_best_response(rules, theirs, ours):
    assert_unbeaten(rules, theirs, ours)


@pytest.mark.slow
@pytest.mark.parametrize("rules", WIPES_IN_TIE_BREAKS)
def test_nor_where_a_wipe_can_call_a_tie_break_off(rules):
    assert_unbeaten(rules, 2, 3)


def assert_unbeaten(rules, theirs, ours):
    rival = HoldAt(theirs)
    reply = best_response(rival, rules)
    first, second = evaluate(reply, rival, rules)[0], evaluate(rival, reply, rules)[1]
    for policy in (HoldAt(ours), quirky, Optimal()):
        assert evaluate(policy, rival, rules)[0] <= first + 1e-9
        assert evaluate(rival, policy, rules)[1] <= second + 1e-9


def test_a_best_response_plays_from_either_seat_and_from_unreachable_scores():
    reply = pickle.loads(pickle.dumps(best_response(HoldAt(10), SHORT)))
    for mine, theirs, total in itertools.product((0, 7), (0, 3, 11), range(2, 25)):
        usual = State((mine, theirs), turn_total=total, rules=SHORT)
        swapped = State(
            (theirs, mine), current=1, first=1, turn_total=total, rules=SHORT
        )
        assert reply(usual) == reply(swapped)
    assert {
        reply(State((0, 3), turn_total=total, rules=SHORT)) for total in (2, 60)
    } == {
        "roll",
        "hold",
    }


def test_evaluate_asks_only_about_positions_that_can_arise_and_allow_a_hold():
    def table(state):
        assert state.can_hold
        assert 1 not in (*state.scores, state.turn_total)
        return "hold"

    assert sum(evaluate(table, table, SHORT)) == pytest.approx(1)


@pytest.mark.parametrize("rules", [SHORT, TWO_DICE_PIG.replace(target=20)])
def test_a_policy_that_never_holds_gets_its_true_value(rules):
    assert evaluate(never_holds, HOLD_20, rules) == pytest.approx((0, 1), abs=1e-9)
    assert exploitability(never_holds, rules) == pytest.approx(0.5, abs=1e-9)


def banks_once(state):
    return "roll" if state.score or state.turn_total > 12 else "hold"


TIES_THAT_GROW = {"rounds": 1, "ties": "play-on", "house_rules": [Consolation(1)]}


def all_but_never_holds(state):
    return "hold" if state.turn_total >= 30 else "roll"


@pytest.mark.slow
def test_ties_that_seldom_end_are_still_followed_to_their_end():
    def patient(state):
        return "hold" if state.turn_total >= 6 else "roll"

    shares = evaluate(patient, patient, PIGLET.replace(**TIES_THAT_GROW))
    assert shares == pytest.approx((0.5, 0.5))


def keeps_the_tie(state):
    return "roll" if state.scores[0] == state.scores[1] > 0 else HoldAt(4)(state)


@pytest.mark.parametrize(
    ("policy", "rules"),
    [
        (never_holds, PIG),
        (banks_once, SHORT),
        (banks_once, TWO_DICE_PIG.replace(target=20)),
        (keeps_the_tie, SHORT),
        (never_holds, Rules(rounds=2, ties="play-on")),
        (never_holds, PIGLET.replace(**TIES_THAT_GROW)),
        pytest.param(never_holds, Rules(**TIES_THAT_GROW), marks=pytest.mark.slow),
        (all_but_never_holds, PIGLET.replace(**TIES_THAT_GROW)),
    ],
)
def test_a_pair_that_may_never_finish_is_an_error(policy, rules):
    with pytest.raises(TurnLimitError, match="never end"):
        evaluate(policy, policy, rules)


class Forgetful:
    def reset(self, rng, seat): ...

    def __call__(self, state):
        return "hold"


def impure_policies():
    rng, calls, late = random.Random(1), itertools.count(), itertools.count()
    return [
        Forgetful(),
        lambda state: "hold" if rng.random() < 0.02 or state.turn_total > 9 else "roll",
        lambda state: "hold" if next(calls) % 3 == 2 else "roll",
        lambda state: HoldAt(5 if next(late) < 400 else 9)(state),
    ]


@pytest.mark.parametrize("index", range(4))
@pytest.mark.parametrize(
    "analyse",
    [lambda p: evaluate(HoldAt(3), p, SHORT), lambda p: exploitability(p, SHORT)],
)
def test_a_policy_with_a_memory_or_chance_is_sent_to_the_arena(index, analyse):
    with pytest.raises(PolicyError, match="arena"):
        analyse(impure_policies()[index])


def test_a_wrong_answer_is_a_policy_error_and_an_exception_passes_through():
    with pytest.raises(PolicyError, match="True"):
        evaluate(lambda state: True, HOLD_20)
    with pytest.raises(ZeroDivisionError):
        best_response(lambda state: 1 / 0)
