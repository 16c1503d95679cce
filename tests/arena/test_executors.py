"""The same standings on real thread pools, process pools and Dask clusters."""

import concurrent.futures
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from itertools import count

import entrants
import pytest
from executors import dask_cluster, spawn_pool
from helpers import needs, python

from pigcore import (
    PIG,
    HoldAt,
    MixedPolicy,
    PolicyError,
    RandomPolicy,
    SetupError,
    TwiceInARow,
    load_house_rule,
    load_policy,
)
from pigcore.analysis import Expert, best_response, solve
from pigcore.arena import grade, tournament

RULES = PIG.replace(target=20)


@pytest.fixture(scope="module")
def results_without_an_executor(tmp_path_factory):
    """Calls of `tournament`, each with its result. In the first, "flaky" forfeits."""
    folder = tmp_path_factory.mktemp("bots")
    (folder / "bot.py").write_text(
        "mine = lambda s: 'hold' if s.turn_total > 9 else 'roll'"
    )
    pure = {"loaded": load_policy(f"{folder}/bot.py:mine"), "expert": Expert()}
    field = pure | {
        "learner": entrants.Learner(),
        "random": RandomPolicy(),
        "mixed": MixedPolicy(entrants.rising),
        "flaky": entrants.flaky,
    }
    (folder / "rule.py").write_text(
        "rule = lambda turn, t: t.replace(points=t.points * 2)"
    )
    own_rules = RULES.replace(
        house_rules=[TwiceInARow(6), load_house_rule(f"{folder}/rule.py")]
    )
    requests = [
        partial(tournament, field, RULES, games=200, seed=5, on_error="forfeit"),
        partial(
            tournament,
            field | {"expert": HoldAt()},
            own_rules,
            games=40,
            seed=5,
            on_error="disqualify",
        ),
        partial(
            tournament, field, RULES, games=30, table_size=3, seed=5, on_error="forfeit"
        ),
        partial(
            tournament,
            pure | {"solved": solve(RULES), "reply": best_response(HoldAt(), RULES)},
            RULES,
            exact=True,
        ),
    ]
    return [(request, request()) for request in requests]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("make", "workers"),
    [
        (ThreadPoolExecutor, 1),
        (ThreadPoolExecutor, 5),
        (spawn_pool, 1),
        (spawn_pool, 3),
        (dask_cluster, 1),
        (dask_cluster, 2),
    ],
    ids=[
        "1 thread",
        "5 threads",
        "1 process",
        "3 processes",
        "1 Dask worker",
        "2 Dask workers",
    ],
)
def test_standings_and_errors_are_identical_on_every_executor(
    make, workers, results_without_an_executor
):
    forfeiting, standings = results_without_an_executor[0]
    with make(workers) as executor:
        for request, expected in results_without_an_executor:
            assert request(executor=executor) == expected
        with pytest.raises(PolicyError, match="not thirteen") as caught:
            forfeiting(on_error="raise", executor=executor)
    assert str(caught.value) == standings["flaky"].first_error


@pytest.mark.slow
def test_an_error_of_the_scripts_own_class_reads_alike_in_a_worker(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    here, there = python(tmp_path / "script.py").stdout.splitlines()
    assert here == there
    assert "): Mine: no" in here


SCRIPT = """
import concurrent.futures, multiprocessing, pigcore.arena

class Mine(Exception): ...

def bot(state):
    raise Mine("no")

if __name__ == "__main__":
    field = {"a": bot, "b": pigcore.HoldAt()}
    options = {"games": 2, "seed": 1, "on_error": "forfeit"}
    spawn = multiprocessing.get_context("spawn")
    with concurrent.futures.ProcessPoolExecutor(1, spawn) as pool:
        for executor in (None, pool):
            standings = pigcore.arena.tournament(field, executor=executor, **options)
            print(standings["a"].first_error)
"""


@pytest.mark.slow
def test_dask_runs_a_tournament_again_straight_after_its_fault(capfd):
    field = {"a": HoldAt(), "flaky": entrants.flaky}
    with dask_cluster(2) as executor:
        for options in [{"games": 2000, "seed": 1}] * 10 + [{"exact": True}]:
            with pytest.raises(PolicyError, match="not thirteen"):
                tournament(field, RULES, executor=executor, **options)
        # Dask may log a lost heartbeat of its own as the cluster closes.
        assert "Traceback" not in capfd.readouterr().err


NOTEBOOK = """
import concurrent.futures, functools, multiprocessing, sys
if sys.argv[1:]:
    sys.modules["cloudpickle"] = None
from pigcore import PIG, HoldAt, SetupError
from pigcore.arena import grade, tournament

def careful(state):
    return HoldAt(4)(state)

def doubled(turn, throw):
    return throw.replace(points=2 * throw.points)

cases = [
    (careful, []),
    (lambda state: careful(state), []),
    (functools.partial(HoldAt(4)), [doubled]),
    (functools.partial(HoldAt(4)), [lambda turn, throw: doubled(turn, throw)]),
]

def results(policy, house_rules, **options):
    field = {"mine": policy, "a": HoldAt()}
    rules = PIG.replace(target=6, house_rules=house_rules)
    played = tournament(
        field, rules, games=20, seed=1, on_error="disqualify", **options
    )
    return played, grade({"mine": policy}, rules, **options).to_rows()

spawn = multiprocessing.get_context("spawn")
with concurrent.futures.ProcessPoolExecutor(1, spawn) as pool:
    in_the_pool, limited = {"executor": pool}, {"time_limit": 60}
    for options in (in_the_pool, limited, in_the_pool | limited):
        for case in cases:
            try:
                print(results(*case, **options) == results(*case))
            except SetupError as error:
                print(error)
"""


@pytest.mark.slow
def test_cloudpickle_sends_a_notebooks_bots_and_rules_to_other_processes():
    needs("cloudpickle", "dev")
    result = python("-c", NOTEBOOK)
    assert (result.stdout.split(), result.stderr) == (["True"] * 12, "")


@pytest.mark.slow
def test_without_cloudpickle_a_notebooks_bot_or_rule_is_named():
    result = python("-c", NOTEBOOK, "without")
    names = ["'mine'", "'mine'", "'doubled'", "the house rule '<lambda>'"] * 3
    for name, line in zip(names, result.stdout.splitlines(), strict=True):
        assert name in line
        assert "install cloudpickle" in line
    assert result.stderr == ""


PREPARED = """
import concurrent.futures, multiprocessing, pigcore.arena

def prepare():
    global model
    model = pigcore.HoldAt()

def bot(state):
    return model(state)

if __name__ == "__main__":
    def only_here(state):
        return "hold"

    spawn = multiprocessing.get_context("spawn")
    with concurrent.futures.ProcessPoolExecutor(1, spawn, prepare) as pool:
        field = {"a": bot, "b": only_here}
        print(*pigcore.arena.tournament(field, games=40, seed=1, executor=pool))
"""


@pytest.mark.slow
def test_a_pool_uses_its_own_copy_of_what_the_script_defines_if_it_has_one(tmp_path):
    needs("cloudpickle", "dev")
    (tmp_path / "script.py").write_text(PREPARED)
    assert python(tmp_path / "script.py").stdout == "a b\n"


def test_a_lambda_plays_under_a_time_limit_or_is_named(monkeypatch):
    needs("cloudpickle", "dev")
    play = partial(
        tournament, {"a": HoldAt(), "mine": lambda state: "hold"}, games=2, seed=1
    )
    assert play(time_limit=60) == play()
    monkeypatch.setitem(sys.modules, "cloudpickle", None)
    with pytest.raises(
        SetupError, match=r"'mine' cannot be pickled.*cloudpickle.*load_policy"
    ):
        play(time_limit=60)


if sys.version_info >= (3, 14):  # Before that, there is nothing to refuse.

    def test_a_pool_of_interpreters_is_refused():
        with (
            concurrent.futures.InterpreterPoolExecutor(1) as pool,
            pytest.raises(SetupError, match="pass a ProcessPoolExecutor"),
        ):
            tournament({"a": HoldAt(), "b": HoldAt()}, executor=pool)


def test_work_in_flight_is_bounded_and_ctrl_c_drops_it():
    futures, calls = [], count()

    class Counting(ThreadPoolExecutor):
        def submit(self, *arguments):
            futures.append(super().submit(*arguments))
            return futures[-1]

    def interrupt(done, total):
        raise KeyboardInterrupt

    # The first piece is quick. Each later one would take its thread a long time.
    def sleepy(state):
        if futures and futures[0].done():
            next(calls)
            time.sleep(0.001)
        return "hold"

    field = {"a": HoldAt(), "b": sleepy}
    rules = PIG.replace(target=2)
    with Counting(1) as pool, pytest.raises(KeyboardInterrupt):
        tournament(field, rules, games=10**12, executor=pool, progress=interrupt)
    assert len(futures) == 64
    assert next(calls) < 2000  # A piece has 5,000 games.


@pytest.mark.parametrize("series", [partial(tournament, games=20_000), grade])
def test_waiting_for_a_piece_never_locks_its_future(series):
    """If Ctrl-C left a future locked, its pool would wait for ever to finish it."""
    futures, was_free, may_start = [], [], threading.Event()

    def look_at_each_call_and_return(frame, event, argument):
        # The last one is still being handed over, for which `add_done_callback` locks
        # it once.
        looked = other_thread.submit(lambda: [future.done() for future in futures[:-1]])
        was_free.append(looked in wait([looked], timeout=10).done)
        if len(was_free) == 50 or not was_free[-1]:
            sys.setprofile(None)
            may_start.set()

    class Watched(ThreadPoolExecutor):
        def submit(self, *arguments):
            futures.append(super().submit(*arguments))
            if len(futures) == 64:
                sys.setprofile(look_at_each_call_and_return)
            return futures[-1]

    def interrupt(done, total):
        raise KeyboardInterrupt

    field = {str(number): HoldAt() for number in range(64)}
    with (
        ThreadPoolExecutor(1) as other_thread,
        Watched(1, initializer=may_start.wait) as pool,
        pytest.raises(KeyboardInterrupt),
    ):
        series(field, RULES, executor=pool, progress=interrupt)
    assert was_free == [True] * 50
