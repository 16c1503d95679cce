"""Games that cannot end are given up early, and no others."""

from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
from helpers import never_holds

from pigcore import (
    BIG_PIG,
    PIG,
    TWO_DICE_PIG,
    ExactTarget,
    HoldAt,
    MixedPolicy,
    PolicyError,
    RandomPolicy,
    TwiceInARow,
)
from pigcore.arena import compare, tournament

FIRST = PIG.replace(ending="first-to-target")


def freezes_past_30(state):
    return "roll" if min(state.scores) > 30 else HoldAt(20)(state)


def holds_only_at_90(state):
    return "hold" if state.turn_total == 90 or state.score else "roll"


def holds_only_in_seat_1(state):
    return "hold" if state.current and state.turn_total > 80 else "roll"


def freezes_above_0(state):
    return "roll" if all(state.scores) else HoldAt(20)(state)


@pytest.mark.parametrize(
    ("rules", "wrap"),
    [
        (PIG, None),
        (PIG, MixedPolicy),
        pytest.param(TWO_DICE_PIG, None, marks=pytest.mark.slow),
        pytest.param(BIG_PIG, None, marks=pytest.mark.slow),
        pytest.param(
            PIG.replace(house_rules=[TwiceInARow(6)]), None, marks=pytest.mark.slow
        ),
    ],
)
def test_a_game_that_nobody_would_ever_score_in_is_given_up_early(rules, wrap):
    calls = count()

    def counted(state):
        next(calls)
        return 0 if wrap else "roll"

    field = {"a": wrap(counted) if wrap else counted, "b": RandomPolicy(0)}
    standings = tournament(field, rules, games=20, seed=1)
    assert [(row.share, row.stalled) for row in standings.values()] == [(0, 20)] * 2
    assert next(calls) < 15_000  # One game to the turn limit takes more.
    assert "was given up" in str(standings)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("policy", "rules", "stalls"),
    [
        (freezes_past_30, FIRST, True),
        (holds_only_at_90, FIRST, False),
        (holds_only_in_seat_1, FIRST, False),
        (
            freezes_above_0,
            TWO_DICE_PIG.replace(target=50),
            False,
        ),  # A wipe gets it going again.
        (HoldAt(100), FIRST, False),
        (HoldAt(2), FIRST.replace(target=10, house_rules=[ExactTarget()]), None),
    ],
)
def test_the_standings_are_those_of_games_that_are_played_to_the_turn_limit(
    policy, rules, stalls
):
    class Remembering:
        """One with a hook is never asked out of turn, so its games are played out."""

        def reset(self, rng, seat): ...

        def __call__(self, state):
            return policy(state)

    found = tournament(dict.fromkeys("ab", policy), rules, games=16, seed=1)
    in_full = tournament(dict.fromkeys("ab", Remembering()), rules, games=16, seed=1)
    for name, row in found.items():
        assert (row.by_seat, row.stalled) == (
            in_full[name].by_seat,
            in_full[name].stalled,
        )
    assert stalls in (None, 0 < found["a"].stalled < 16)
    assert ("given up" in str(found)) == bool(found["a"].stalled)


def test_a_bot_with_a_memory_gets_all_its_turns():
    class Late:
        def reset(self, rng, seat):
            self.calls = 0

        def __call__(self, state):
            self.calls += 1
            return "roll" if self.calls < 3000 else HoldAt()(state)

    assert (
        tournament({"late": Late(), "b": never_holds}, games=2, seed=1)["late"].share
        == 1
    )


@pytest.mark.slow
def test_an_error_at_a_turn_total_that_no_game_reaches_is_no_fault():
    def short_table(state):
        return (["roll"] * 400)[state.turn_total]

    assert (
        tournament(dict.fromkeys("ab", short_table), games=2, seed=1)["a"].stalled == 2
    )


def test_an_error_that_play_reaches_late_is_still_a_fault():
    def short_table(state):
        return "roll" if state.turn_total < 130 else False

    with pytest.raises(PolicyError, match="answered False"):
        tournament(dict.fromkeys("ab", short_table), games=2, seed=1)


def test_stalls_do_not_depend_on_the_executor():
    field = {"a": freezes_past_30, "b": never_holds, "c": never_holds}
    with ThreadPoolExecutor(2) as pool:
        found = tournament(field, games=24, seed=1, executor=pool)
    assert found == tournament(field, games=24, seed=1)
    assert found["b"].stalled == 12


def test_a_comparison_says_how_many_games_stalled():
    found = compare(HoldAt(), never_holds, against=never_holds, games=20)
    assert found.shares == (1, 0)
    assert "Nobody won 20 of them, which stalled." in str(found)
