"""Games of fixed rounds, and games with one seat."""

import re

import pytest
from helpers import kinds, throw

from pigcore import (
    Action,
    Bot,
    ExactTarget,
    FinalRoundStarted,
    HoldAt,
    KeepPace,
    MinimumHold,
    PigGame,
    Record,
    RollOff,
    Rules,
    SetupError,
    State,
    TurnLimitError,
    adapt,
    event_from_dict,
)
from pigcore.languages import describe

FIVE = Rules(rounds=5)
ALONE = Rules(max_players=1)


def finals(game):
    return [
        event.tie_break
        for event in game.history
        if isinstance(event, FinalRoundStarted)
    ]


def test_the_last_round_is_the_final_round_and_only_a_further_one_a_tie_break():
    game = PigGame(["Ada", "Bo"], Rules(rounds=2, ties="play-on"), first="Bo")
    game.skip_turn()
    assert kinds(game.skip_turn()) == ["TurnEnded", "FinalRoundStarted", "TurnStarted"]
    game.skip_turn()
    game.skip_turn()
    assert (finals(game), game.round, game.state.rounds_left) == ([False, True], 3, 1)


def test_a_game_from_a_position_counts_the_rounds_that_lie_behind_it():
    game = PigGame.from_state(State((7, 7), rules=FIVE, rounds_left=1), ["Ada", "Bo"])
    assert (game.round, game.start()[-1].round, finals(game)) == (5, 5, [False])
    assert Record.from_json(game.record.to_json()).state.rounds_left == 1


def test_a_head_start_may_pass_a_target_that_plays_no_part():
    game = PigGame(["Ada", "Bo"], FIVE, head_start={"Bo": 150}, seed=1)
    assert Record.from_json(game.record.to_json()).state.scores == (0, 150)
    with pytest.raises(SetupError, match="from 0 to 99,999"):
        PigGame(["Ada", "Bo"], FIVE, head_start={"Bo": 100_000})


@pytest.mark.slow
def test_the_default_turn_limit_lets_any_rounds_be_played_out():
    rules = Rules(rounds=1000, max_players=11)
    game = PigGame([Bot(str(seat), HoldAt(2)) for seat in range(11)], rules, seed=1)
    with pytest.raises(TurnLimitError):
        game.play(max_turns=30)
    game.play()
    assert (game.is_over, len(game.score_sheet)) == (True, 1000)


@pytest.mark.parametrize("rules", [ALONE, ALONE.replace(rounds=3)])
def test_alone_there_is_no_roll_off_and_no_final_round(rules):
    game = PigGame([Bot("Ada", KeepPace())], rules, seed=1, head_start={"Ada": 5})
    game.play()
    told = kinds(game.history)
    assert (told[0], game.winners) == ("GameStarted", ("Ada",))
    assert not {"RolledOff", "FinalRoundStarted"} & {*told}
    assert game.round == len(game.score_sheet) == told.count("TurnEnded")
    assert game.round == 3 if rules.rounds else game.state.score >= 100


def test_resigning_alone_ends_the_game_with_no_winner_until_it_is_undone():
    game = PigGame(["Ada"], ALONE)
    game.roll(5)
    *_, ended = events = game.resign("Ada")
    assert (kinds(events), ended.winners) == (
        ["Resigned", "TurnEnded", "GameEnded"],
        (),
    )
    assert event_from_dict(ended.to_dict(), ALONE) == ended
    with pytest.raises(SetupError, match="the game goes on"):
        event_from_dict(ended.to_dict() | {"state": {"scores": [0]}}, ALONE)
    game.undo()
    assert (game.is_over, game.state.turn_total) == (False, 5)


def test_one_player_takes_rules_for_one_seat():
    with pytest.raises(SetupError, match="2 to 6 players, not 1"):
        PigGame(["Ada"], FIVE)
    with pytest.raises(SetupError, match="finished roll-off of 1"):
        PigGame(["Ada"], ALONE, first=RollOff(2).roll(6).roll(1))


def holds_from(policy, state):
    return next(
        n for n in range(1, 200) if policy(state.replace(turn_total=n)) is Action.HOLD
    )


@pytest.mark.parametrize(
    ("scores", "seat", "left", "hold_at", "keep_pace"),
    [
        ((95, 95), 0, 5, 20, 21),  # No race, and no target to stop at.
        ((100, 140), 0, 5, 20, 26),
        ((100, 140), 0, 2, 20, 29),
        ((100, 140), 0, 1, 41, 41),
        ((140, 100), 0, 1, 1, 11),  # KeepPace allows for the turn that follows.
        ((100, 140), 1, 1, 1, 1),
        ((140, 135), 1, 1, 6, 6),
        ((95,), 0, 1, 20, 21),
    ],
)
def test_the_simple_policies_play_for_the_highest_score(
    scores, seat, left, hold_at, keep_pace
):
    state = State(scores, current=seat, rules=FIVE.replace(max_players=len(scores)))
    state = state.replace(rounds_left=left)
    assert [holds_from(policy, state) for policy in (HoldAt(), KeepPace())] == [
        hold_at,
        keep_pace,
    ]


def test_alone_the_simple_policies_play_for_the_target():
    states = [State((score,), rules=ALONE) for score in (0, 75, 95)]
    assert [holds_from(HoldAt(), state) for state in states] == [20, 20, 5]
    assert [holds_from(KeepPace(), state) for state in states] == [21, 25, 5]


def test_an_adapted_function_is_told_of_the_goal_that_counts():
    seen = []
    policy = adapt(
        lambda *told: seen.append(told), "target", "best_opponent_score", "rounds_left"
    )
    for left in (2, 1):
        policy(throw(State((30, 120), rules=FIVE, rounds_left=left), 2))
    policy(throw(State((30,), rules=ALONE), 2))
    assert seen == [(100_000, 120, 2), (121, 120, 1), (100, 0, None)]


def test_an_exact_target_needs_no_particular_ending_alone():
    state = State((95,), rules=ALONE.replace(house_rules=[ExactTarget()]))
    assert (throw(state, 6).turn_total, throw(state, 5).hold().is_over) == (0, True)


@pytest.mark.parametrize("language", ["en", "pl"])
def test_no_text_mentions_what_plays_no_part(language):
    minimums = [MinimumHold(9), MinimumHold(12, opening_only=True)]
    rules = Rules(target=77, ending="first-to-target", house_rules=minimums, rounds=3)
    told = describe(rules, language)
    assert re.findall(r"\d+|target|celu|\btie\b|remis", told)[-5:-1] == [
        "9",
        "0",
        "12",
        "3",
    ]
    assert told == describe(rules.replace(target=50, ending="one-more-turn"), language)
    for rounds, goal in [(None, "77"), (3, "3")]:
        told = describe(
            rules.replace(max_players=1, rounds=rounds, house_rules=[]), language
        )
        assert re.findall(r"\d+|\bwin|\btie|body|wygr|remis|osob", told) == ["1", goal]


def test_events_tell_the_rounds():
    game = PigGame(["Ada"], ALONE.replace(rounds=2))
    events = [game.skip_turn()[-1], game.skip_turn()[-1]]
    assert [*map(str, events)] == ["Round 2 of 2: Ada is up.", "Ada finishes with 0."]
    assert describe(events[0], "pl") == "Runda 2 z 2: gra Ada."
    game.undo()
    assert str(game.resign("Ada")[-1]) == "The game is over."
    game = PigGame(["Ada", "Bo"], Rules(rounds=1, ties="play-on"), first="Ada")
    game.skip_turn()
    assert str(game.skip_turn()[-1]) == "Round 2: Ada is up."
