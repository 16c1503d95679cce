"""Bots in processes of their own: hangs, crashes, limits, folders and what is left.

A sound bot needs a thousandth of the time limits here, or less.
"""

import os
import random
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, nullcontext

import classroom
import entrants
import pytest
from classroom import has_ended, plays, write
from executors import dask_cluster, spawn_pool
from helpers import needs

from pigcore import (
    PIG,
    HoldAt,
    KeepPace,
    MixedPolicy,
    PolicyError,
    RandomPolicy,
    SetupError,
    load_policy,
)
from pigcore.analysis import Optimal, solve, strength
from pigcore.arena import compare, grade, submissions, tournament

SHORT = PIG.replace(target=20)
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def student(folder, source, files=()):
    return submissions(write(folder, {"odd.py": source, **dict(files)}))["odd"]


def with_a_rival(folder, source):
    return {"odd": student(folder, source), "rival": HoldAt()}


def graded(folder, source, rules=SHORT, files=(), **options):
    return grade({"odd": student(folder, source, files)}, rules, seed=1, **options)[
        "odd"
    ]


def error_in_a_tournament(bot, **options):
    with pytest.raises(PolicyError) as caught:
        tournament({"a": HoldAt(9), "odd": bot}, SHORT, seed=1, **options)
    return str(caught.value)


def error_in_a_comparison(bot, **options):
    with pytest.raises(PolicyError) as caught:
        compare(HoldAt(9), bot, SHORT, seed=1, **options)
    return str(caught.value).replace("'odd.py'", "'odd'")


def error_in_a_grade(bot, **options):
    return grade({"odd": bot}, SHORT, seed=1, **options)["odd"].error


ERRORS = [error_in_a_tournament, error_in_a_comparison, error_in_a_grade]


@pytest.mark.parametrize("on_error", ["forfeit", "disqualify"])
def test_a_process_of_its_own_changes_no_result(on_error):
    field = {
        "learner": entrants.Learner(),
        "flaky": entrants.flaky,
        "random": RandomPolicy(),
        "mixed": MixedPolicy(entrants.rising),
        "pace": KeepPace(),
    }
    options = {"games": 40, "table_size": 3, "seed": 1, "on_error": on_error}
    apart = tournament(field, SHORT, time_limit=600, **options)
    assert apart == tournament(field, SHORT, **options)


@pytest.mark.parametrize("size", [2, 3])
def test_a_file_plays_the_games_of_the_same_function_even_with_forfeits(size, tmp_path):
    source = plays(9, "", "assert (state.score, state.turn_total) != (11, 7)")
    scope = {}
    exec(source, scope)
    options = {"games": 300, "table_size": size, "seed": 1, "on_error": "forfeit"}

    def results(bot):
        field = {"odd": bot, "b": HoldAt(7), "c": KeepPace()}
        rows = tournament(field, SHORT, **options).values()
        return [(row.by_seat, row.forfeits, row.walkovers) for row in rows]

    assert results(student(tmp_path, source)) == results(scope["bot"])
    assert any(forfeits for _, forfeits, _ in results(scope["bot"]))


@pytest.mark.parametrize("found", ["in a class", "by its file", "as a module"])
def test_a_bot_reaches_neither_our_process_nor_our_terminal_nor_our_random(
    found, tmp_path, capfd, monkeypatch
):
    before = (
        f"import os, random; assert os.getpid() != {os.getpid()}; os.write(2, b'x')"
    )
    bot = student(tmp_path, plays("random.randint(2, 30)", before, "print('🐷')"))
    if found == "by its file":
        bot = load_policy(str(tmp_path / "odd.py"))
    if found == "as a module":
        monkeypatch.syspath_prepend(tmp_path)
        bot = load_policy("odd:bot")
    field = {"odd": bot, "rival": HoldAt()}
    ours = random.getstate()
    one, other = (tournament(field, SHORT, games=20, seed=1) for _ in range(2))
    assert (one, random.getstate(), capfd.readouterr()) == (other, ours, ("", ""))


# Hangs and crashes.

FAULTS = {
    "hang": ("[0 for _ in iter(int, 1) if _]", r"more than the time limit of 0.5 s"),
    "crash": ("import ctypes; ctypes.string_at(0)", "crashed its process"),
    "exit": ("import os; os._exit(7)", "ended its process, with status 7"),
    "memory": ("[b'x' * 2**24 for _ in iter(int, 1)]", "MemoryError"),
}


@pytest.mark.slow
@pytest.mark.parametrize("error_in", ERRORS)
@pytest.mark.parametrize("limit", ["9", "random.randint(5, 15)"])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_blamed_on_the_right_bot_at_the_right_position(
    fault, limit, error_in, tmp_path
):
    if fault == "memory" and sys.platform == "darwin":
        pytest.skip("macOS limits no memory")
    statement, says = FAULTS[fault]
    is_time = "state.turn_total == 7 and state.score > 8"
    source = plays(limit, "import random", f"if {is_time}: print(state); {statement}")
    time_limit = 0.5 if fault == "hang" else None
    error = error_in(student(tmp_path, source), time_limit=time_limit, memory_limit=100)
    found = re.match(r"'odd' failed while deciding at (State.*?\)\)): (.*)", error)
    position, reason = found.groups()
    assert says in reason
    assert f'It last printed "{position}".' in reason
    assert fault == "exit" or "odd.py, line 3" in reason


@pytest.mark.parametrize("error_in", ERRORS)
def test_a_fault_in_loading_is_blamed_with_the_last_lines_printed(error_in, tmp_path):
    source = "for n in range(3000): print('\\x1b' + ' ' * 999 * (n < 2997), n)\n1 / 0"
    error = error_in(student(tmp_path, source))
    assert re.match(r"'odd' failed while loading: ZeroDivisionError.*line 2\)\.", error)
    assert r'printed "\x1b 2997", "\x1b 2998", "\x1b 2999".' in error


@pytest.mark.slow
def test_a_bot_from_a_file_has_5_seconds_and_one_that_hangs_in_c_is_stopped(tmp_path):
    source = plays(9, "import itertools", "sum(itertools.repeat(0))")
    assert re.search(
        "time limit of 5 s .*odd.py, line 3", graded(tmp_path, source).error
    )


@pytest.mark.slow
def test_a_bot_that_waits_in_a_loop_as_it_loads_is_ended(tmp_path):
    source = "import time\nwhile True: time.sleep(0.002)"
    error = graded(tmp_path, source, time_limit=0.2).error
    assert "more than the time limit" in error
    assert 'if __name__ == "__main__"' in error


@pytest.mark.parametrize("hook", ["reset", "observe"])
def test_a_hook_that_ends_the_process_is_blamed(tmp_path, hook):
    source = (
        "import os\nclass Bot:\n def decide(self, state): return 'hold'\n"
        f" def {hook}(*_): os._exit(7)"
    )
    error = error_in_a_tournament(student(tmp_path, source))
    assert re.match(rf"'odd' failed while running {hook}.*status 7", error)


def test_a_process_that_ends_between_two_requests_is_still_blamed(tmp_path):
    ends = "threading.Timer(0.05, os._exit, [7]).start()"
    bot = student(tmp_path, plays(9, f"import os, threading; {ends}"))

    def dawdles(state):
        time.sleep(0.01)
        return "hold"

    with pytest.raises(PolicyError, match=r"^'odd' failed while .* with status 7"):
        tournament({"odd": bot, "slow": dawdles}, games=2, seed=1)


def test_a_crash_forfeits_just_the_game_that_an_exception_would(tmp_path):
    def played(statement):
        fails = f"if (state.score, state.turn_total) == (9, 2): {statement}"
        field = with_a_rival(tmp_path, plays(9, "import os", fails))
        rows = tournament(field, games=60, seed=1, on_error="forfeit").values()
        return [(row.share, row.forfeits, row.walkovers) for row in rows]

    expected = played("1 / 0")
    assert played("os._exit(0)") == expected
    assert 0 < expected[1][1] == expected[0][2] < 6


@pytest.mark.parametrize(
    "source", [plays(9, "import os", "os._exit(0)"), "import os; os._exit(0)", "("]
)
def test_an_entrant_that_never_works_forfeits_every_game(tmp_path, source):
    field = with_a_rival(tmp_path, source)
    standings = tournament(field, games=20, seed=1, on_error="forfeit")
    assert (standings["odd"].forfeits, standings["rival"].walkovers) == (20, 20)


@pytest.mark.slow
def test_a_bot_that_hangs_three_times_forfeits_the_rest_of_its_match(tmp_path):
    log = tmp_path / "log"
    hangs = f"print(file=open({str(log)!r}, 'a'), flush=True); time.sleep(600)"
    field = with_a_rival(tmp_path / "class", plays(9, "import time", hangs))
    standings = tournament(
        field, games=40, match=20, on_error="forfeit", time_limit=0.2
    )
    assert standings["odd"].forfeits == 40
    assert len(log.read_text()) == 1 + 2 * 3  # The first is in the test of purity.


@pytest.mark.slow
def test_the_limit_is_for_one_decision_and_not_for_all(tmp_path):
    field = with_a_rival(tmp_path, plays(2, "import time", "time.sleep(0.02)"))
    standings = tournament(field, PIG.replace(target=1), games=60, time_limit=0.5)
    assert standings["odd"].games == 60


@pytest.mark.slow
def test_solving_the_game_is_not_held_against_a_bot(tmp_path):
    rules = PIG.replace(target=90)
    source = "import pigcore.analysis\nbot = pigcore.analysis.Optimal()"
    field = {"a": Optimal(), "b": solve(rules), "c": student(tmp_path, source)}
    assert tournament(field, rules, games=4, time_limit=0.25)["c"].games == 4


COMPUTES_AS_IT_LOADS = """\
import time
_start = time.process_time(), time.monotonic()
while time.process_time() < _start[0] + 0.4: pass
raise ValueError(f"loaded, in over 1 s: {time.monotonic() > _start[1] + 1}")"""


@linux
@pytest.mark.slow
def test_time_in_which_the_machine_ran_something_else_is_not_charged(tmp_path):
    one_core = f"import os; os.sched_setaffinity(0, [{min(os.sched_getaffinity(0))}])\n"
    with ExitStack() as stack:
        for _ in range(3):
            command = [sys.executable, "-c", f"{one_core}while True: pass"]
            busy = subprocess.Popen(command, start_new_session=True)
            stack.enter_context(busy)
            stack.callback(busy.kill)
        error = graded(tmp_path, one_core + COMPUTES_AS_IT_LOADS, time_limit=1).error
    assert "loaded, in over 1 s: True" in error


@linux
def test_the_memory_limit_is_4096_mib_and_can_be_lifted(tmp_path):
    source = plays(9, "import mmap; _room = mmap.mmap(-1, 2**32, mmap.MAP_PRIVATE)")
    assert "Cannot allocate memory" in graded(tmp_path, source).error
    assert graded(tmp_path, source, memory_limit=None).is_exact


KEEPS_ALL_THE_MEMORY = """\
import time
def bot(state):
    kept = []
    try:
        while True: kept.append(b"x" * 2**20)
    except MemoryError:
        time.sleep(20)
"""


@linux
@pytest.mark.slow
def test_the_time_limit_holds_for_a_bot_that_has_taken_all_its_memory(tmp_path):
    for _ in range(8):  # Only now and then does the watchdog find no room.
        one = graded(tmp_path, KEEPS_ALL_THE_MEMORY, time_limit=0.3, memory_limit=100)
        assert "more than the time limit" in one.error


# What a bot may do.

FINE = {
    "recurses": "import sys; sys.setrecursionlimit(3000)\n"
    "_deep = lambda n: n and _deep(n - 1); _deep(1500)",
    "spoils its next load": "import random, sys; random.Random(1).random(); print(1)\n"
    "random.Random = 4; sys.stdout.close()",
    "sets things for later": "import decimal, os\n"
    "assert decimal.getcontext().prec > 1 and 'SET' not in os.environ\n"
    "decimal.getcontext().prec = 1; os.environ['SET'] = '1'",
    "leaves a thread": "import threading, time; assert threading.active_count() < 3\n"
    "threading.Thread(target=time.sleep, args=[600]).start()",
    "has a pool": "import multiprocessing\ndef _double(n): return 2 * n\n"
    "with multiprocessing.Pool(1) as _pool: assert _pool.map(_double, [2]) == [4]",
    "plots": "import matplotlib.pyplot as plt; plt.plot([1]); plt.show()\n"
    "assert plt.get_backend().lower() == 'agg'",
}


@pytest.mark.parametrize(
    "name",
    [
        *list(FINE)[:4],
        *(pytest.param(n, marks=pytest.mark.slow) for n in list(FINE)[4:]),
    ],
)
def test_a_bot_that_is_only_untidy_is_graded_exactly(name, tmp_path, monkeypatch):
    if name == "plots":
        needs("matplotlib", "plots")
        monkeypatch.setenv("MPLBACKEND", "tkagg")
    rules = PIG.replace(target=10)
    result = graded(tmp_path, plays(9, FINE[name]), rules, time_limit=20)
    expected = graded(tmp_path, plays(9), rules)
    assert (result.error, result.notes, result.share) == (None, (), expected.share)


@pytest.mark.slow
def test_a_bot_that_fills_a_cache_once_is_neither_slow_nor_loaded_again(tmp_path):
    log = tmp_path / "log"
    before = (
        "import functools, time\n@functools.cache\ndef _solved():\n"
        f"    print(file=open({str(log)!r}, 'a'), flush=True)\n"
        "    time.sleep(0.6); return 9"
    )
    field = with_a_rival(tmp_path / "class", plays("_solved()", before))
    options = {"seed": 1, "time_limit": 1}
    standings = tournament(field, SHORT, games=1000, on_error="disqualify", **options)
    assert (standings["odd"].games, len(log.read_text())) == (1000, 3)
    assert grade(field, SHORT, **options)["odd"].is_exact


@pytest.mark.skipif(sys.platform == "win32", reason="runs a shell script")
def test_a_student_can_run_a_program_of_their_own(tmp_path):
    before = "import subprocess; LIMIT = int(subprocess.check_output(['./engine']))"
    files = {"odd/bot.py": plays("LIMIT", before), "odd/engine": "#!/bin/sh\necho 9"}
    write(tmp_path, files | {"other.py": plays(9)})
    (tmp_path / "odd/engine").chmod(0o555)
    grades = grade(submissions(tmp_path), PIG.replace(target=10))
    assert grades["odd"].share == grades["other"].share


@pytest.mark.slow
def test_a_bot_that_hangs_as_it_prints_is_shown_with_its_last_lines(tmp_path):
    source = "while True: print('x' * 99, end='end\\n')"
    assert 'xend", "x' in graded(tmp_path, source, time_limit=0.5).error


READS_ITS_TABLE = """\
import json, os
LIMIT = json.load(open("table.json")) if os.path.exists("table.json") else 1"""


def test_a_student_finds_their_data_by_a_relative_path(tmp_path):
    files = {"table.json": "9"}
    result = graded(tmp_path, plays("LIMIT", READS_ITS_TABLE), files=files)
    assert result.share == graded(tmp_path, plays(9)).share


LATE_IMPORTS = {
    "a helper's class": (
        "from helper import Key",
        "pickle.loads(b'chelper\\nKey\\n.')",
    ),
    "importlib": ("from helper import Key", "importlib.import_module('helper').Key"),
    "the script's class": ("class Key: pass", "pickle.loads(b'c__main__\\nKey\\n.')"),
}


@pytest.mark.parametrize("what", LATE_IMPORTS)
def test_as_it_decides_a_bot_still_finds_its_own_classes_by_name(what, tmp_path):
    definition, look_up = LATE_IMPORTS[what]
    source = plays(f"9 * ({look_up} is Key)", f"import importlib, pickle\n{definition}")
    write(tmp_path, {"odd/bot.py": source, "odd/helper.py": "class Key: pass"})
    field = {
        "in a class": submissions(tmp_path, layout="plain")["odd"],
        "by its file": load_policy(str(tmp_path / "odd/bot.py")),
    }
    rules = PIG.replace(target=10)
    expected = strength(
        lambda at: "roll" if at.turn_total < 9 and at.needed else "hold", rules
    )
    for one in grade(field, rules).values():
        assert (one.error, one.share) == (None, pytest.approx(expected))


WRITES = """\
import os
assert not os.path.exists("memory.txt")
for _path in "memory.txt", "results.txt", __file__ + ".log":
    open(_path, "w").close()"""


def test_what_a_student_writes_harms_nobody_and_does_not_outlast_a_match(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    bot = student(tmp_path, plays(9, WRITES), {"results.txt": "the teacher's"})
    tournament({"odd": bot, "rival": HoldAt()}, SHORT, games=20, match=4)
    assert sorted(os.listdir()) == ["odd.py", "results.txt"]
    assert (tmp_path / "results.txt").read_text() == "the teacher's"


def test_a_file_that_is_named_by_itself_keeps_the_callers_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, {"bots/a.py": plays("LIMIT", READS_ITS_TABLE), "table.json": "9"})
    result = grade({"a": load_policy("bots/a.py")}, SHORT)["a"]
    assert result.share == graded(tmp_path / "other", plays(9)).share


# Nothing is left.

STARTS_A_PROCESS = """\
import os, subprocess, tempfile
tempfile.mkdtemp()
_other = subprocess.Popen(['sleep', '600'])
_apart = subprocess.Popen(['sleep', '600'], start_new_session=True)
with open({!r}, 'a') as _file:
    print(os.getppid(), os.getpid(), _other.pid, _apart.pid, file=_file)"""


@linux
@pytest.mark.parametrize("ending", ["done", "fault", "Ctrl-C"])
@pytest.mark.parametrize(
    "make",
    [
        nullcontext,
        pytest.param(lambda: ThreadPoolExecutor(2), marks=pytest.mark.slow),
        pytest.param(lambda: spawn_pool(1), marks=pytest.mark.slow),
    ],
    ids=["here", "threads", "processes"],
)
def test_no_process_and_no_folder_is_left(tmp_path, monkeypatch, make, ending):
    def progress(done, total):
        if ending == "Ctrl-C":
            raise KeyboardInterrupt

    pids, temporary = tmp_path / "pids", tmp_path / "temporary"
    temporary.mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setattr(tempfile, "tempdir", None)
    decides = "1 / 0" if ending == "fault" else "pass"
    source = plays(9, STARTS_A_PROCESS.format(str(pids)), decides)
    field = with_a_rival(tmp_path / "class", source)
    errors = {"fault": PolicyError, "Ctrl-C": KeyboardInterrupt}
    ends = pytest.raises(errors[ending]) if ending in errors else nullcontext()
    with make() as executor, ends:
        tournament(field, SHORT, games=200, executor=executor, progress=progress)
    assert os.listdir(temporary) == []
    assert all(map(has_ended, pids.read_text().split()))


COUNTS_ITS_SIBLINGS = """\
import os
_parent = os.getppid()
assert len(open(f"/proc/{_parent}/task/{_parent}/children").read().split()) <= 34"""


@linux
@pytest.mark.slow
@pytest.mark.parametrize("games", [4, 140], ids=["some tables", "all tables"])
def test_the_number_of_live_processes_is_bounded(tmp_path, games):
    bot = student(tmp_path, plays(2, COUNTS_ITS_SIBLINGS))
    field = {str(number): bot for number in range(71)}
    standings = tournament(field, PIG.replace(target=2), games=games)
    assert {row.games for row in standings.values()} == {games}


def test_a_frozen_program_is_refused_rather_than_started_again(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.frozen", True, raising=False)
    with pytest.raises(SetupError, match=r"'odd' needs a process.*pass the function"):
        tournament(with_a_rival(tmp_path, plays(9)))


def test_an_adapter_that_fits_nobody_is_blamed_in_place_of_the_class(tmp_path):
    adapter = (
        "def adapter(bot): return lambda state: 'hold' if bot(state) > 3 else 'roll'"
    )
    write(tmp_path, {"course.py": adapter, "class/a.py": "def bot(state): pass"})
    options = {"adapter": tmp_path / "course.py"}
    with pytest.raises(SetupError, match=r"the adapter .*course.py"):
        grade(submissions(tmp_path / "class", **options), SHORT)
    write(tmp_path, {"class/b.py": "def bot(state): return 4"})
    grades = grade(submissions(tmp_path / "class", **options), SHORT)
    assert "course.py" in grades["a"].error
    assert grades["b"].share == pytest.approx(strength(lambda state: "hold", SHORT))


# A whole class.


def rank_and_grade(students, executor):
    options = {"rules": SHORT, "seed": 1, "time_limit": 1.5, "executor": executor}
    standings = tournament(students, games=1000, on_error="disqualify", **options)
    return standings, grade(students, games=4, **options)


@pytest.fixture(scope="module")
def of_the_sound_alone(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("a"), classroom.SOUND)
    return rank_and_grade(submissions(folder), None)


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
        students = submissions(classroom.whole_class(tmp_path))
        standings, grades = rank_and_grade(students, executor)
    for results, alone in zip((standings, grades), of_the_sound_alone, strict=True):
        assert [row for name, row in results.items() if name in sound] == [
            *alone.values()
        ]
    sampled = {name for name in sound if not grades[name].is_exact}
    assert sampled == {"gambler", "own dice", "random", "plays at import"}
    for name, (_, says) in classroom.BROKEN.items():
        assert re.match(f"'{name}' .*{says}", standings[name].first_error)
        if name != "dozes":  # It is only slow, and so it is graded.
            assert re.match(f"'{name}' failed while .*{says}", grades[name].error)
    assert grades["dozes"].games == 4
    assert not re.search("noise|State|żółć", "".join(capfd.readouterr()))
