import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import entrants
import pytest
from classroom import plays, write
from helpers import displayed

from pigcore import (
    PIG,
    HoldAt,
    MixedPolicy,
    RandomPolicy,
    SetupError,
    TwiceInARow,
    adapt,
)
from pigcore.analysis import Expert, Optimal, critique, strength
from pigcore.arena import grade, submissions, tournament

SHORT = PIG.replace(target=20)


class WithAHook:
    def reset(self, rng, seat): ...

    def __call__(self, state):
        return HoldAt(8)(state)


FIELD = {
    "<broken>": entrants.flaky,
    "hook": WithAHook(),
    "plain": HoldAt(8),
    "best": Optimal(),
}


@pytest.fixture(scope="module")
def grades():
    return grade(FIELD, SHORT, seed=1)


def test_a_pure_policy_gets_its_exact_share_and_its_critique(grades):
    plain = grades["plain"]
    assert plain.share == pytest.approx(strength(HoldAt(8), SHORT), abs=1e-12)
    assert (plain.is_exact, plain.interval, plain.error) == (
        True,
        (plain.share,) * 2,
        None,
    )
    assert (plain.games, plain.notes, plain.file) == (0, (), None)
    assert str(plain) == str(plain.critique) == str(critique(HoldAt(8), SHORT))
    assert (grades["best"].share, grades["best"].critique.habits) == (
        pytest.approx(0.5),
        (),
    )


def test_any_other_is_sampled_to_half_a_point_and_told_why(grades):
    hook, plain = grades["hook"], grades["plain"]
    assert (hook.is_exact, hook.error) == (False, None)
    assert hook.interval[0] < plain.share < hook.interval[1] <= hook.interval[0] + 0.01
    assert hook.interval[1] - hook.interval[0] > 0.009  # It stops once it can.
    assert hook.critique.habits[0].kind == plain.critique.habits[0].kind
    assert hook.notes == ("It is sampled, as it has reset().",)
    assert str(hook) == f"{hook.critique}\n\n{hook.notes[0]}"


def test_games_fixes_the_sample_which_a_seed_repeats_and_leaves_an_exact_share_exact():
    rules, field = PIG.replace(target=6), {"hook": WithAHook(), "plain": HoldAt(8)}
    grades = grade(field, rules, games=25, seed=1)
    assert grades == grade(field, rules, games=25, seed=1)
    assert (grades["hook"].games, grades["plain"].is_exact) == (25, True)


def test_each_grade_is_handed_over_when_ready_and_waits_for_no_other():
    ready, is_released = [], threading.Event()

    def held_up(state):
        assert is_released.wait(60)

    def on_grade(one):
        ready.append(one)
        is_released.set()

    with ThreadPoolExecutor(2) as executor:
        field = {"held up": held_up, "quick": HoldAt(3)}
        grades = grade(
            field, PIG.replace(target=6), executor=executor, on_grade=on_grade
        )
    assert ready == [grades["quick"], grades["held up"]]
    assert "answered None" in ready[1].error


def test_a_broken_one_comes_last_with_its_file_and_line(grades):
    *_, broken = grades.values()
    assert (broken.name, broken.share, broken.is_exact) == ("<broken>", 0, False)
    assert "not thirteen (" in broken.error
    assert "entrants.py, line " in str(broken)


def test_grades_read_as_a_mapping_a_table_html_and_rows(grades):
    rows = grades.to_rows()
    assert [(row["rank"], row["name"]) for row in rows] == list(enumerate(grades, 1))
    assert [row["share"] for row in rows] == sorted(
        (g.share for g in grades.values()), reverse=True
    )
    assert {row["habit"] for row in rows} == {None} | {
        grades[name].critique.habits[0].sentence for name in ("plain", "hook")
    }
    assert str(grades).splitlines()[1].split() == ["1", "best", "50.00%", "exact"]
    assert "<td>&lt;broken&gt;</td>" in grades._repr_html_()
    for text in (str(grades), grades._repr_html_()):
        assert "hook: It is sampled, as it has reset()." in text
        assert "not thirteen" in text
    assert pickle.loads(pickle.dumps(grades)) == grades
    with pytest.raises(KeyError, match="did not enter"):
        grades["nobody"]


@pytest.mark.slow
@pytest.mark.parametrize("time_limit", [None, 600])
def test_chances_to_hold_and_house_rules_are_graded_exactly(time_limit):
    rules, calls = (
        PIG.replace(target=12, ending="first-to-target", house_rules=[TwiceInARow(6)]),
        [],
    )
    field = {"mixed": MixedPolicy(entrants.rising), "plain": HoldAt(4)}
    grades = grade(
        field, rules, time_limit=time_limit, progress=lambda *call: calls.append(call)
    )
    for name, policy in field.items():
        assert grades[name].share == pytest.approx(strength(policy, rules), abs=1e-12)
    assert calls == [(1, 2), (2, 2)]


@pytest.mark.slow
@pytest.mark.parametrize(("rounds", "games"), [(2, None), (11, 20)])
def test_fixed_rounds_are_graded_exactly_as_far_as_analysis_goes(rounds, games):
    rules, policy = PIG.replace(rounds=rounds), MixedPolicy(entrants.rising)
    one = grade({"a": policy}, rules, time_limit=600, games=20, seed=1)["a"]
    assert one.games == games if games else one.critique == critique(policy, rules)
    assert len(one.notes) == bool(games)


@pytest.mark.slow
def test_ipython_shows_grades_whole(grades):
    assert displayed(grades) == (str(grades), grades._repr_html_())


def test_a_fault_in_a_position_that_games_seldom_reach_is_found():
    def rare(state):
        return (
            None
            if (state.scores, state.turn_total) == ((25, 13), 2)
            else HoldAt(8)(state)
        )

    error = grade({"rare": rare}, SHORT, seed=1)["rare"].error
    assert error.startswith("'rare' failed while deciding at State((25, 13), ")


def graded(folder, source, rules=SHORT, **options):
    (one,) = grade(
        submissions(write(folder, {"a.py": source})), rules, seed=1, **options
    ).values()
    return one


class Misleads:
    def chance_to_hold(self, state):
        return 0.0

    def __call__(self, state):
        return "hold"


def test_a_chance_to_hold_that_play_belies_is_not_taken_on_trust_under_any_house_rule():
    rules = PIG.replace(
        target=6, ending="first-to-target", house_rules=[lambda turn, throw: throw]
    )
    one = grade({"a": Misleads()}, rules, games=4, seed=1)["a"]
    assert one.notes[0].startswith("It is sampled, as it both rolls and holds at ")


@pytest.mark.slow
def test_a_file_with_a_random_policy_is_proved_and_what_was_assumed_is_noted(tmp_path):
    one = graded(
        tmp_path, "import pigcore; bot = pigcore.RandomPolicy(0.3)", time_limit=600
    )
    assert (one.share, one.file) == (
        pytest.approx(strength(RandomPolicy(0.3), SHORT)),
        "a.py",
    )
    forgetful = adapt(lambda total: total >= 9 or None, "turn_total", true_means="hold")
    one = grade({"a": forgetful}, SHORT, seed=1)["a"]
    assert (one.is_exact, len(one.notes), "None" in one.notes[0]) == (True, 1, True)


@pytest.mark.parametrize("hook", ["reset", "observe"])
def test_a_hook_that_fails_is_blamed(tmp_path, hook):
    source = (
        f"class Bot:\n def decide(self, state): return 'hold'\n def {hook}(*_): 1 / 0"
    )
    error = graded(tmp_path, source).error
    assert error.startswith(f"'a' failed while running {hook}() at State((0, 0)")
    assert error.endswith("a.py, line 3).")


@pytest.mark.slow
@pytest.mark.parametrize(("games", "played"), [(None, 2), (3, 3)])
def test_a_bot_that_keeps_the_limit_plays_its_games_however_slowly(
    tmp_path, games, played
):
    source = plays(20, "import time", "time.sleep(0.06)")
    one = graded(tmp_path, source, PIG.replace(target=60), time_limit=0.2, games=games)
    assert (one.error, one.games) == (None, played)


@pytest.mark.parametrize(
    ("field", "options", "says"),
    [
        ({}, {}, "nobody to grade"),
        ([HoldAt()], {}, "dict"),
        (FIELD, {"rules": PIG.replace(target=501)}, "500"),
        (FIELD, {"rules": PIG.replace(max_players=1)}, "one seat.*solitaire"),
        (FIELD, {"rules": "pig"}, "rules"),
        (FIELD, {"time_limit": 0}, "time_limit"),
        (FIELD, {"executor": 2}, "executor"),
        (FIELD, {"seed": "1"}, "seed"),
        (FIELD, {"games": 1}, "games"),
        (FIELD, {"match": 0}, "match"),
        (FIELD, {"table_size": 1}, "table_size"),
        (FIELD, {"memory_limit": 1}, "memory_limit"),
        (FIELD, {"on_grade": []}, "on_grade"),
    ],
)
def test_a_bad_request_is_refused_with_the_reason(field, options, says):
    with pytest.raises(SetupError, match=says):
        grade(field, **options)


@pytest.mark.slow
@pytest.mark.parametrize(
    "pause",
    ["0.014", "0.002", "next(_calls) * 1e-5", "0.05 * (state.score == 3)"],
    ids=["14 ms", "2 ms", "ever slower", "slow where few games go"],
)
def test_a_slow_bot_is_graded_within_12_time_limits(tmp_path, pause):
    log = tmp_path / "log"
    before = f"import time; _calls = iter(range(10**9)); _log = open({str(log)!r}, 'a')"
    sleeps = f"pause = {pause}; time.sleep(pause); print(pause, file=_log, flush=True)"
    source = plays(
        2, before, sleeps if "score" not in pause else f"{pause} and exec({sleeps!r})"
    )
    one = graded(tmp_path / "class", source, time_limit=0.25)
    assert sum(map(float, log.read_text().split())) < 12 * 0.25
    low, high = one.interval
    assert low < strength(lambda state: "hold", SHORT) < high < low + 0.5
    assert "too slow" in one.notes[0]
    assert one.notes[1].startswith(f"Its time ran out after {one.games:,} games")


@pytest.mark.slow
def test_a_slow_bot_spends_its_time_on_games_and_not_on_checks_of_purity(tmp_path):
    def decisions(games):
        log = tmp_path / f"log of {games}"
        before = f"import time; _log = open({str(log)!r}, 'a')"
        source = plays(2, before, "time.sleep(0.02); print(file=_log, flush=True)")
        one = graded(tmp_path / "class", source, time_limit=0.25, games=games)
        assert "too slow" in one.notes[0]
        return len(log.read_text())

    # Perfect play ends a game to 20 within about three of the bot's choices.
    assert decisions(42) - decisions(2) < 40 * 10


@pytest.mark.slow
def test_sampling_stops_at_20_000_games_whatever_the_interval(tmp_path):
    source = plays("LIMIT", "import random; LIMIT = random.choice([-1, 1e9])")
    source = source.replace(" or not state.needed", "")
    one = graded(tmp_path, source, PIG.replace(target=2))
    assert one.games == 20_000
    assert one.interval[1] - one.interval[0] > 0.01


@pytest.mark.slow
def test_at_a_larger_table_a_file_and_a_function_get_the_same_sampled_grade(tmp_path):
    one = graded(tmp_path, "import pigcore; bot = pigcore.HoldAt(8)", table_size=3)
    same = grade({"a": HoldAt(8)}, SHORT, seed=1, table_size=3)["a"]
    assert (one.critique, one.is_exact, one.notes) == (same.critique, False, ())
    assert one.interval[1] - one.interval[0] <= 0.01
    assert "a fair share is 33.33%" in str(one).replace("\n", " ")
    field = {"a": HoldAt(8), "b": Expert(), "c": Expert()}
    played = tournament(field, SHORT, games=3000, table_size=3, seed=1)["a"]
    assert played.interval[0] < one.share < played.interval[1]
