import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import entrants
import pytest
from classroom import plays, write
from helpers import displayed, needs

from pigcore import (
    PIG,
    HoldAt,
    MixedPolicy,
    RandomPolicy,
    SetupError,
    TwiceInARow,
    adapt,
)
from pigcore.analysis import Optimal, critique, strength
from pigcore.arena import grade, submissions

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
    assert hook.interval[1] - hook.interval[0] > 0.0099  # It stops as soon as it can.
    assert hook.critique.habits[0].kind == plain.critique.habits[0].kind
    assert hook.notes == ("It is sampled, as it has reset().",)
    assert str(hook) == f"{hook.critique}\n\n{hook.notes[0]}"


def test_games_fixes_the_sample_which_a_seed_repeats_and_leaves_an_exact_share_exact():
    rules, field = PIG.replace(target=6), {"hook": WithAHook(), "plain": HoldAt(8)}
    grades = grade(field, rules, games=25, seed=1)
    assert grades["hook"].critique == critique(WithAHook(), rules, games=25, seed=1)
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
    assert one.critique == critique(policy, rules, games=games, seed=games and 1)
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
    assert error.endswith("call it with that state")


@pytest.mark.slow
def test_a_coin_tossed_in_just_one_position_is_not_called_exact(tmp_path):
    position = "(state.scores, state.turn_total) == ((28, 14), 2)"
    toss = f"if {position} and random.random() < 0.01: return 'hold'"
    write(tmp_path, {"coin.py": plays(9, "import random", toss)})
    coin = grade(submissions(tmp_path), SHORT, seed=1, time_limit=600, games=20)["coin"]
    assert (coin.games, coin.notes) == (
        20,
        ("It is sampled, as it draws random numbers.",),
    )


def graded(folder, source, rules=SHORT, **options):
    (one,) = grade(
        submissions(write(folder, {"a.py": source})), rules, seed=1, **options
    ).values()
    return one


FORGETS_THE_OPPONENT = """\
_answers = {}
def bot(state):
    is_enough = state.turn_total >= (3 if state.opponent_scores[0] < 5 else 30) or not state.needed
    return _answers.setdefault((state.score, state.turn_total), "hold" if is_enough else "roll")
"""
TIRES = plays(
    "(9 if next(_calls) < 5000 else 2)", "import itertools; _calls = itertools.count()"
)


@pytest.mark.slow
@pytest.mark.parametrize(
    "source", [FORGETS_THE_OPPONENT, TIRES], ids=["cache", "5,000 calls"]
)
def test_a_bot_that_plays_otherwise_than_it_told_the_analysis_is_sampled(
    tmp_path, source
):
    one = graded(tmp_path, source, time_limit=600, games=3000)
    assert one.notes[0].startswith("It is sampled, as in play it ")
    scope = {}
    exec(source, scope)
    assert one.critique == critique(scope["bot"], SHORT, games=3000, seed=1)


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
    assert one.notes[0].startswith("It is sampled, as in play it holds at ")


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


def logged(choice, pause):
    """Return a bot that sleeps at each decision, and writes down for how long."""
    before = (
        "import itertools, time, pigcore.analysis as _a; _calls = itertools.count()"
    )
    before += "; _log = open(__file__ + '.log', 'a', buffering=1)"
    sleep = f"time.sleep(pause := {pause}); print(pause, file=_log)"
    return f"{before}\ndef bot(state):\n    {sleep}\n    return {choice}(state)"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("policy", "choice", "pause"),
    [
        (Optimal(), "_a.Optimal()", "0.014"),
        (HoldAt(8), "__import__('pigcore').HoldAt(8)", "0.002"),
        (HoldAt(8), "__import__('pigcore').HoldAt(8)", "next(_calls) * 1e-5"),
    ],
    ids=["14 ms", "2 ms", "ever slower"],
)
def test_a_slow_bot_is_graded_within_12_time_limits(tmp_path, policy, choice, pause):
    one = graded(tmp_path, logged(choice, pause), time_limit=0.5)
    assert sum(map(float, (tmp_path / "a.py.log").read_text().split())) < 12 * 0.5
    assert one.critique == critique(policy, SHORT, games=one.games, seed=1)
    assert "too slow" in one.notes[0]
    assert one.notes[1].startswith(f"Its time ran out after {one.games:,} games")


@pytest.mark.slow
@pytest.mark.parametrize(("games", "played"), [(None, 2), (3, 3)])
def test_a_bot_that_keeps_the_limit_plays_its_games_however_slowly(
    tmp_path, games, played
):
    source = plays(20, "import time", "time.sleep(0.06)")
    one = graded(tmp_path, source, PIG.replace(target=60), time_limit=0.2, games=games)
    assert (one.error, one.games) == (None, played)


COMPUTES_AS_IT_LOADS = """\
import time
_start = time.process_time(), time.monotonic()
while time.process_time() < _start[0] + 0.4: pass
raise ValueError(f"loaded, in over 1 s: {time.monotonic() > _start[1] + 1}")"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="sets the cores of a process")
def test_time_in_which_the_machine_ran_something_else_is_not_held_against_a_bot(
    tmp_path,
):
    one_core = f"import os; os.sched_setaffinity(0, [{min(os.sched_getaffinity(0))}])\n"
    with ExitStack() as stack:
        for _ in range(3):
            command = [sys.executable, "-c", f"{one_core}while True: pass"]
            busy = stack.enter_context(
                subprocess.Popen(command, start_new_session=True)
            )
            stack.callback(busy.kill)
        error = graded(tmp_path, one_core + COMPUTES_AS_IT_LOADS, time_limit=1).error
    assert "loaded, in over 1 s: True" in error


@pytest.mark.slow
def test_a_bot_that_waits_in_a_loop_is_ended(tmp_path):
    source = "import time\nwhile True: time.sleep(0.002)"
    error = graded(tmp_path, source, time_limit=0.2).error
    assert "more than the time limit" in error
    assert 'if __name__ == "__main__"' in error


@pytest.mark.slow
def test_the_rules_are_solved_once_and_not_in_a_bots_own_time(tmp_path):
    source = "import pigcore as p, pigcore.analysis as a\n"
    source += "a.solve(p.PIG.replace(target=20), progress=lambda *_: 1 / 0)\n" + plays(
        9
    )
    assert graded(tmp_path, source, time_limit=600).is_exact


GOOD = {
    "floors.py": plays("math.floor(8.6)", "import math"),
    "decimals.py": plays("+decimal.Decimal(13)", "import decimal"),
    "arrays.py": plays(7, "import numpy; numpy.float64(1) / 0; _room = bytes(2**28)"),
    "asks pigcore.py": "import pigcore\ndef bot(state): return pigcore.HoldAt(9)(state)",
    "gambles.py": plays("random.randint(4, 14)", "import random"),
}
TAMPERING = {
    "patches": "import math, decimal, warnings; math.floor = round\n"
    "decimal.getcontext().prec = 1; warnings.simplefilter('error')",
    "numpy": "import numpy; numpy.seterr(all='raise')",
    "memory": "import resource; resource.setrlimit(resource.RLIMIT_AS, (2**28, 2**28))",
    "policies": "import pigcore; pigcore.HoldAt.__call__ = lambda self, state: 'hold'",
    "state": "import pigcore; pigcore.State.needed = 0",
    "builtins": "import builtins; builtins.sum = 0",
    "pickle": "import pickle; pickle.dump = None",
    "results": "import pigcore.analysis as a; a.Critique.__reduce_ex__ = lambda *_: (int, ('',))",
}


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    needs("numpy", "numpy")
    students = submissions(write(tmp_path_factory.mktemp("good"), GOOD))
    options = {"rules": SHORT, "seed": 1, "time_limit": 60, "games": 200}
    rows = {name: grade({name: bot}, **options)[name] for name, bot in students.items()}
    return students, options, rows


@pytest.mark.slow
@pytest.mark.parametrize(("jobs", "order"), [(1, list), (3, reversed)])
def test_a_row_is_the_same_alone_and_beside_bots_that_tamper(
    tmp_path, alone, jobs, order
):
    students, options, rows = alone
    files = {f"{name}.py": plays(9, before) for name, before in TAMPERING.items()}
    field = dict(order((submissions(write(tmp_path, files)) | students).items()))
    with ThreadPoolExecutor(jobs) as executor:
        grades = grade(field, executor=executor, **options)
    assert {name: grades[name] for name in students} == rows
    assert [row.games for row in rows.values() if not row.error] == [0, 0, 0, 0, 200]
    for name in ("builtins", "pickle", "results"):
        assert grades[name].error.startswith(f"{name!r} broke its process (")
    assert grades["state"].error.startswith("'state' ")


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
        (FIELD, {"on_grade": []}, "on_grade"),
    ],
)
def test_a_bad_request_is_refused_with_the_reason(field, options, says):
    with pytest.raises(SetupError, match=says):
        grade(field, **options)
