import entrants
import pytest
from helpers import never_holds

from pigcore import PIG, HoldAt, KeepPace, MixedPolicy, PolicyError, TurnLimitError
from pigcore.arena import tournament

SHORT = PIG.replace(target=20, ending="first-to-target")
SOUND = {
    "a": HoldAt(8),
    "b": KeepPace(),
    "c": HoldAt(12),
    "d": MixedPolicy(entrants.rising),
}


@pytest.mark.parametrize(
    "options",
    [{}, pytest.param({"table_size": 3}, marks=pytest.mark.slow), {"exact": True}],
    ids=str,
)
def test_the_others_get_the_results_of_a_tournament_without_the_faulty(options):
    options = {"games": 3000, "seed": 1, **options}
    field = {
        "exits": entrants.exits,
        "rare": entrants.rarely_fails,
        **SOUND,
        "bool": lambda state: True,
    }
    standings = tournament(field, SHORT, on_error="disqualify", **options)
    without = tournament(SOUND, SHORT, **options)
    assert standings.to_rows()[:4] == without.to_rows()
    assert standings.head_to_head("a", "b") == without.head_to_head("a", "b")
    assert standings.ranking[4:] == (
        "exits",
        "bool",
        "rare",
    )  # The trial did not find the last.
    for name in standings.ranking[4:]:
        row = standings[name]
        assert (row.disqualified, row.share, row.games) == (True, 0, 0)
        assert row.first_error.startswith(f"{name!r} failed while deciding at State(")
    assert str(standings).count("disqualified") == 3


def test_the_disqualified_rank_below_one_who_never_wins():
    field = {"out": entrants.exits, "never": never_holds, "a": HoldAt()}
    rows = tournament(field, SHORT, games=10, seed=1, on_error="disqualify").to_rows()
    assert [(row["rank"], row["name"]) for row in rows] == [
        (1, "a"),
        (2, "never"),
        (3, "out"),
    ]


@pytest.mark.slow
def test_exact_results_leave_out_the_impure_and_two_whose_games_never_end():
    stalling = {"x": never_holds, "y": never_holds}
    field = stalling | SOUND | {"learner": entrants.Learner()}
    standings = tournament(field, SHORT, exact=True, on_error="disqualify")
    assert standings.to_rows()[:4] == tournament(SOUND, SHORT, exact=True).to_rows()
    assert "never end" in standings["y"].first_error
    assert str(standings).count("never end") == 1
    assert "pure function" in standings["learner"].first_error
    with pytest.raises(TurnLimitError):
        tournament(stalling, SHORT, exact=True)


def test_if_too_few_are_left_every_fault_is_listed():
    field = {"a": HoldAt(), "exits": entrants.exits, "bool": lambda state: True}
    with pytest.raises(PolicyError, match=r"too few .*'exits' failed .*'bool' failed"):
        tournament(field, on_error="disqualify")
