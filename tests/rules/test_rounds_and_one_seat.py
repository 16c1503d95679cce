"""Positions under fixed rounds, and with one seat."""

import random

import pytest
from helpers import EVERY_EFFECT, throw
from referee import Referee

from pigcore import (
    PIG,
    Consolation,
    Dice,
    Ending,
    ExactTarget,
    HoldAt,
    MinimumHold,
    Rules,
    SetupError,
    State,
    Throw,
    Ties,
)
from pigcore.analysis import best_response

FIVE = Rules(rounds=5)
ALONE = Rules(max_players=1)


@pytest.mark.parametrize("ending", Ending)
def test_everybody_has_the_same_turns_whatever_the_target_and_the_ending(ending):
    rules = Rules(rounds=2, target=3, ending=ending)
    state, seen = State((0, 0, 0), current=1, first=1, rules=rules), []
    while not state.is_over:
        seen.append(
            (
                state.current,
                state.rounds_left,
                state.is_final_round,
                state.seats_to_follow,
            )
        )
        state = throw(state, 4 + state.current).hold()
    assert seen == [
        (seat, left, left == 1, following)
        for left in (2, 1)
        for seat, following in [(1, (2, 0)), (2, (0,)), (0, ())]
    ]
    assert (state.scores, state.winners, state.rounds_left) == ((8, 10, 12), (2,), 0)


def test_needed_is_out_of_reach_until_it_is_the_points_to_lead_alone():
    assert throw(State((150, 170), rules=FIVE), 6).needed == 100_000 - 156
    last = State((150, 170), rules=FIVE, rounds_left=1)
    assert [state.needed for state in (last, throw(last, 6), last.skip_turn())] == [
        21,
        15,
        0,
    ]


def test_no_score_brings_needed_within_reach_before_the_last_round():
    huge = Dice([Throw([1], effect="bust"), Throw([2], 1_000_000)])
    state = throw(State((0, 0), rules=FIVE.replace(dice=huge)), 2)
    assert state.needed == state.hold().skip_turn().needed == 50_000


def test_a_tie_is_played_on_as_another_last_round():
    tied = State((7, 7), rules=FIVE.replace(ties="play-on"), rounds_left=1)
    assert tied.skip_turn().skip_turn() == tied
    assert State((7, 7), rules=FIVE, rounds_left=1).skip_turn().skip_turn().shares == (
        0.5,
        0.5,
    )


def test_a_minimum_holds_past_a_target_that_plays_no_part():
    state = State((98, 0), rules=FIVE.replace(house_rules=[MinimumHold(10)]))
    assert (throw(state, 6).can_hold, throw(state, 6, 4).can_hold) == (False, True)


@pytest.mark.parametrize("ending", Ending)
def test_alone_the_game_ends_at_the_target_with_no_final_round(ending):
    state = throw(State((95,), rules=ALONE.replace(ending=ending, ties="play-on")), 3)
    assert (state.needed, state.opponent_scores, state.seats_to_follow) == (2, (), ())
    assert not state.hold().is_over
    assert throw(state, 2).hold().shares == (1.0,)


def test_whoever_resigns_alone_does_not_win():
    state = throw(State((95,), rules=ALONE), 3).resign(0)
    assert (state.is_over, state.winners, state.shares, state.turn_total) == (
        True,
        (),
        (0.0,),
        0,
    )


def test_json_has_the_new_keys_only_under_rounds():
    assert (
        FIVE.to_dict()["rounds"],
        State((0, 0), rules=FIVE).to_dict()["rounds_left"],
    ) == (5, 5)
    assert "rounds" not in PIG.to_dict()
    assert "rounds_left" not in State((0,), rules=ALONE).to_dict()
    assert [Rules.from_dict(rules.to_dict()) for rules in (FIVE, ALONE)] == [
        FIVE,
        ALONE,
    ]


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Rules(rounds=0), "from 1 to 1,000, not 0"),
        (lambda: Rules(rounds=1001), "from 1 to 1,000, not 1001"),
        (lambda: Rules(rounds=True), "not True"),
        (
            lambda: FIVE.replace(ending="first-to-target", house_rules=[ExactTarget()]),
            "rounds",
        ),
        (lambda: State((0, 0), rounds_left=3), "the rules have no rounds"),
        (lambda: State((0, 0), rules=FIVE, rounds_left=6), "from 0 to 5, not 6"),
        (
            lambda: State((3, 3), rules=FIVE.replace(ties="play-on"), rounds_left=0),
            "played on",
        ),
        (lambda: State((0, 0), rules=ALONE), "solitaire takes 1 player, not 2"),
        (lambda: State((), rules=ALONE), "not 0: add a player"),
        (lambda: best_response(HoldAt(), FIVE), "fixed rounds"),
        (lambda: best_response(HoldAt(), ALONE), "a game with one seat"),
        (lambda: State((0,), rules=FIVE), "2 to 6 players, not 1"),
    ],
)
def test_what_cannot_be_played_is_refused(make, words):
    with pytest.raises(SetupError, match=words):
        make()


def test_what_refuses_rounds_and_one_seat_takes_a_race_to_a_target():
    rules = Rules(target=2, ending="first-to-target")
    assert (
        best_response(HoldAt(), rules)(State((0, 0), turn_total=2, rules=rules))
        == "hold"
    )


def test_random_games_with_many_ties_and_resignations_agree_with_the_referee():
    rng, endings = random.Random(1), set()
    for _ in range(300):
        players = rng.randint(1, 4)
        rules = Rules(
            target=rng.randint(1, 6),
            dice=EVERY_EFFECT,
            ending=rng.choice([*Ending]),
            ties=rng.choice([*Ties]),
            max_players=players,
            house_rules=rng.choice([[], [], [MinimumHold(3)], [Consolation()]]),
            rounds=rng.choice([1, 2, 3] if players > 1 else [None, 1, 3]),
        )
        first = rng.randrange(players)
        state = State([0] * players, current=first, first=first, rules=rules)
        referee = Referee(
            players, first, rules.target, rules.ending, rules.ties, rules.rounds
        )
        while not state.is_over:
            if rng.random() < 0.08:
                seat = rng.choice(referee.playing)
                referee.resign(seat)
                state = state.resign(seat)
            elif state.can_hold and rng.random() < 0.6:
                referee.hold()
                state = state.hold()
            else:
                landed = rules.dice.draw(rng)
                referee.judge(landed, rules)
                state = state.roll(landed)
            assert (list(state.scores), state.current) == (referee.scores, referee.up)
            assert (state.is_over, state.needed) == (referee.is_over, referee.needed)
            assert state.is_final_round == referee.is_final_round
            assert State.from_dict(state.to_dict(), rules) == state
        assert list(state.winners) == referee.leaders
        endings.add((len(state.winners), referee.rounds != rules.rounds))
    assert {(0, False), (1, False), (2, False), (1, True)} <= endings
