"""A critique among Experts, and intervals over matches."""

import random

import pytest

from pigcore import (
    PIG,
    PIGLET,
    Bot,
    Dice,
    HoldAt,
    PigGame,
    Rules,
    SetupError,
    TwiceInARow,
)

# The intervals are tried on made-up results, of which real games would need 180,000.
# Student's t shows in no result on its own, so it is held to its tables directly.
from pigcore._judging.sample import Sample
from pigcore._support.statistics import t_95
from pigcore.analysis import Expert, critique
from pigcore.arena import grade

SHORT = PIG.replace(target=20)


def share_of_plain_games(policy, rules, table_size, games):
    bots = [Bot("Ada", policy), *(Bot(f"E{n}", Expert()) for n in range(1, table_size))]
    wins = 0.0
    for seed in range(games):
        game = PigGame(bots, rules, seed=seed)
        game.play()
        wins += game.state.shares[0]
    return wins / games


def test_a_critique_among_experts_names_the_fair_share_and_is_never_exact():
    result = critique(HoldAt(3), SHORT, table_size=4, games=40, seed=1)
    text = " ".join(str(result).split())
    assert "among Experts at a table of 4, where a fair share is 25.00%." in text
    assert (result.is_exact, result.games) == (False, 40)
    assert result.habits[0].kind.startswith("early")
    assert len(result.mistakes[0].state.scores) == 4
    assert result == critique(HoldAt(3), SHORT, table_size=4, games=40, seed=1)


@pytest.mark.slow
@pytest.mark.parametrize(
    "rules",
    [
        Rules(target=15, house_rules=[TwiceInARow(6)]),
        Rules(target=15, dice=Dice.pair(doubles_force=True), ending="first-to-target"),
        PIGLET.replace(rounds=2, ties="play-on"),
    ],
    ids=["two sixes", "forced throws and wipes", "rounds"],
)
def test_an_expert_among_experts_gets_its_fair_share_under_any_rules(rules):
    result = critique(Expert(), rules, table_size=3, games=150, seed=1)
    assert result.interval[0] < 1 / 3 < result.interval[1] < 0.39
    assert result.habits == ()


@pytest.mark.slow
def test_without_games_it_plays_to_half_a_percentage_point():
    result = critique(Expert(), PIGLET.replace(target=3), table_size=3, seed=1)
    low, high = result.interval
    assert 0.009 < high - low <= 0.01
    assert low < 1 / 3 < high


@pytest.mark.slow
def test_the_interval_covers_the_share_of_a_long_run_of_plain_games():
    rules = PIGLET.replace(target=4)
    share = share_of_plain_games(HoldAt(1), rules, 4, games=4000)
    results = [
        critique(HoldAt(1), rules, table_size=4, games=40, seed=seed)
        for seed in range(30)
    ]
    assert sum(each.interval[0] <= share <= each.interval[1] for each in results) >= 27
    mean = sum(each.strength for each in results) / len(results)
    assert mean == pytest.approx(share, abs=0.02)


@pytest.mark.parametrize(
    ("size", "message"), [(1, "table_size"), (2.5, "table_size"), (7, "2 to 6")]
)
def test_a_table_that_the_rules_do_not_seat_is_refused(size, message):
    with pytest.raises(SetupError, match=message):
        critique(HoldAt(3), SHORT, table_size=size)


@pytest.mark.parametrize("matches", [2, 3, 10])
def test_an_interval_allows_for_a_parameter_that_each_match_draws(matches):
    rng, covered = random.Random(1), 0
    for _ in range(200):
        sample = Sample(PIGLET)
        for _ in range(matches):
            level = rng.gauss(0.3, 0.08)
            for _ in range(60):
                skill = rng.gauss(level, 0.02)
                sample.add_result(skill, skill)
            sample.end_match()
        low, high = sample.critique().interval
        covered += low <= 0.3 <= high
    assert covered >= 180


def test_one_match_cannot_show_how_matches_differ():
    def has_a_memory(state):
        return HoldAt(3)(state)

    has_a_memory.reset = lambda rng, seat: None
    rules = PIG.replace(target=3)
    alone = critique(has_a_memory, rules, games=500, seed=1)
    assert alone.strength - alone.interval[0] < 0.01
    grades = grade({"Ada": has_a_memory}, rules, games=500, match=500, seed=1)
    assert grades["Ada"].interval == (0, 0.5)


def test_students_t_is_near_its_tables():
    published = {1: 12.706, 4: 2.776, 5: 2.571, 10: 2.228, 30: 2.042, 120: 1.980}
    assert {n: t_95(n) for n in published} == pytest.approx(published, abs=0.006)
