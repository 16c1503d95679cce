"""Entrants in child processes. A sound bot needs a thousandth of the limits here, or less."""

import os
import random
import re
import sys
import time
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import nullcontext

import classroom
import entrants
import pytest
from classroom import has_ended, plays, write
from executors import dask_cluster, spawn_pool

from pigcore import PIG, HoldAt, KeepPace, MixedPolicy, PolicyError, RandomPolicy
from pigcore.analysis import Optimal, solve
from pigcore.arena import grade, submissions, tournament

SHORT = PIG.replace(target=20)
LONG = 600


def with_a_rival(folder, source):
    return submissions(write(folder, {"odd.py": source})) | {"rival": HoldAt()}


def test_a_time_limit_changes_no_result():
    field = {
        "learner": entrants.Learner(),
        "flaky": entrants.flaky,
        "random": RandomPolicy(),
        "mixed": MixedPolicy(entrants.rising),
        "pace": KeepPace(),
    }
    options = {"games": 100, "table_size": 3, "seed": 1, "on_error": "forfeit"}
    assert tournament(field, SHORT, time_limit=LONG, **options) == tournament(
        field, SHORT, **options
    )


def test_entrants_run_only_in_the_child_and_reach_neither_the_terminal_nor_our_random(
    tmp_path, capfd
):
    before = (
        f"import os, random; assert os.getpid() != {os.getpid()}; os.write(2, b'noise')"
    )
    field = with_a_rival(
        tmp_path, plays("random.randint(2, 30)", before, "print('🐷')")
    )
    ours = random.getstate()
    one, other = (
        tournament(field, games=200, seed=1, time_limit=LONG) for _ in range(2)
    )
    assert (one, random.getstate(), capfd.readouterr()) == (other, ours, ("", ""))


@pytest.mark.slow
def test_the_limit_is_for_one_decision_and_not_for_all(tmp_path):
    field = with_a_rival(tmp_path, plays(2, "import time", "time.sleep(0.02)"))
    assert (
        tournament(field, PIG.replace(target=1), games=80, seed=1, time_limit=1)[
            "odd"
        ].games
        == 80
    )


@pytest.mark.slow
def test_a_built_in_bot_may_take_its_time_to_solve():
    field = {"a": Optimal(), "b": solve(rules := PIG.replace(target=70))}
    assert tournament(field, rules, games=2, time_limit=0.05)["a"].games == 2


@pytest.mark.parametrize("hook", ["reset", "observe"])
def test_a_hook_that_ends_the_process_is_blamed(tmp_path, hook):
    source = f"import os\nclass Bot:\n def decide(self, state): ...\n def {hook}(*_): os._exit(7)"
    with pytest.raises(
        PolicyError, match=rf"^'odd' failed while running {hook}.*status 7"
    ):
        tournament(with_a_rival(tmp_path, source), time_limit=LONG)


@pytest.mark.slow
def test_a_crash_forfeits_just_the_game_that_an_exception_would(tmp_path):
    def played(statement):
        source = plays(
            9, "import os", f"if (state.score, state.turn_total) == (9, 2): {statement}"
        )
        options = {"games": 60, "seed": 1, "on_error": "forfeit", "time_limit": LONG}
        rows = tournament(with_a_rival(tmp_path, source), **options).values()
        return [(row.share, row.forfeits, row.walkovers) for row in rows]

    assert played("os._exit(0)") == (expected := played("1 / 0"))
    assert 0 < expected[1][1] == expected[0][2] < 6


@pytest.mark.parametrize(
    "source",
    [
        pytest.param(plays(9, "import os", "os._exit(0)"), marks=pytest.mark.slow),
        "import os; os._exit(0)",
        "(",
    ],
)
def test_an_entrant_that_never_works_forfeits_every_game(tmp_path, source):
    field = with_a_rival(tmp_path, source)
    standings = tournament(field, games=20, seed=1, on_error="forfeit", time_limit=LONG)
    assert (standings["odd"].forfeits, standings["rival"].walkovers) == (20, 20)


@pytest.mark.slow
def test_a_bot_that_hangs_in_c_is_stopped_too(tmp_path):
    field = with_a_rival(
        tmp_path, plays(9, "import itertools", "sum(itertools.repeat(0))")
    )
    with pytest.raises(
        PolicyError, match=r"took more than the time limit .*odd.py, line 3"
    ):
        tournament(field, time_limit=1)


@pytest.mark.slow
def test_a_child_that_has_ended_while_idle_is_replaced():
    class Dawdling(Executor):
        def submit(self, function, *arguments):
            future = Future()
            future.set_result(function(*arguments))
            time.sleep(1.3)
            return future

    field = {"a": entrants.Learner(), "b": HoldAt()}
    timed = tournament(field, games=40, seed=1, time_limit=LONG, executor=Dawdling())
    assert timed == tournament(field, games=40, seed=1)


def test_a_bot_may_raise_the_recursion_limit(tmp_path):
    before = (
        "import sys; sys.setrecursionlimit(3000); _deep = lambda n: n and _deep(n - 1)"
    )
    field = with_a_rival(tmp_path, plays(9, before, "_deep(1500)"))
    assert tournament(field, games=2, time_limit=LONG)["odd"].games == 2


STARTS_A_PROCESS = """\
import os, subprocess, sys
_other = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(600)'])
with open(__file__ + '.pids', 'a') as _file: print(os.getpid(), _other.pid, file=_file)"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(
    "make",
    [
        nullcontext,
        pytest.param(lambda: ThreadPoolExecutor(2), marks=pytest.mark.slow),
        pytest.param(lambda: spawn_pool(1), marks=pytest.mark.slow),
    ],
)
def test_no_process_is_left_behind(tmp_path, make):
    field = with_a_rival(tmp_path, plays(9, STARTS_A_PROCESS))
    with make() as executor:
        tournament(field, games=40, time_limit=LONG, executor=executor)
        assert all(map(has_ended, (tmp_path / "odd.py.pids").read_text().split()))


def rank_and_grade(students, executor):
    options = {"rules": SHORT, "seed": 1, "time_limit": 2, "executor": executor}
    standings = tournament(students, games=1000, on_error="disqualify", **options)
    return standings, grade(students, games=4, **options)


@pytest.fixture(scope="module")
def of_the_sound_alone(tmp_path_factory):
    return rank_and_grade(
        submissions(write(tmp_path_factory.mktemp("a"), classroom.SOUND)), None
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "make",
    [lambda: ThreadPoolExecutor(4), lambda: dask_cluster(2)],
    ids=["threads", "Dask"],
)
def test_a_whole_class_is_ranked_and_graded_and_the_right_ones_are_blamed(
    make, of_the_sound_alone, tmp_path, capfd
):
    sound = classroom.SOUND_NAMES
    with make() as executor:
        standings, grades = rank_and_grade(
            submissions(classroom.whole_class(tmp_path)), executor
        )
    for results, alone in zip((standings, grades), of_the_sound_alone, strict=True):
        assert [row for name, row in results.items() if name in sound] == [
            *alone.values()
        ]
    assert {name for name in sound if not grades[name].is_exact} == {
        "gambler",
        "own dice",
    }
    for name, (_, says) in classroom.BROKEN.items():
        assert re.match(f"'{name}' failed while .*{says}", standings[name].first_error)
        if name != "dozes":  # It is only slow, and so it is graded.
            assert re.match(f"'{name}' failed while .*{says}", grades[name].error)
    assert grades["dozes"].games == 4
    assert not re.search("noise|State|żółć", "".join(capfd.readouterr()))


CRASHES_EVER_SOONER = """\
import os
with open(__file__ + '.runs', 'a') as _file: _file.write('.')
_calls = iter(range(100 - os.path.getsize(__file__ + '.runs')))"""


@pytest.mark.slow
def test_a_bot_that_crashes_somewhere_else_in_each_run_costs_only_a_few_runs(tmp_path):
    source = plays(9, CRASHES_EVER_SOONER, "if next(_calls, None) is None: os._exit(3)")
    with pytest.raises(PolicyError, match=r"^'odd' failed while deciding.*status 3"):
        tournament(with_a_rival(tmp_path, source), seed=1, time_limit=LONG)
    assert len((tmp_path / "odd.py.runs").read_text()) == 5


def test_a_bot_that_crashes_the_interpreter_is_shown_with_its_line(tmp_path):
    field = with_a_rival(tmp_path, plays(9, "import os", "os.abort()"))
    with pytest.raises(
        PolicyError, match=r"^'odd' failed .* its process.*odd.py, line 3"
    ):
        tournament(field, time_limit=LONG)
