"""The same standings on real thread pools, process pools and Dask clusters."""

import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import entrants
import pytest
from helpers import needs

from pigcore import PIG, HoldAt, PolicyError, RandomPolicy, SetupError, load_policy
from pigcore.analysis import Expert, best_response, solve
from pigcore.arena import tournament

RULES = PIG.replace(target=20)
spawn_pool = partial(ProcessPoolExecutor, mp_context=multiprocessing.get_context("spawn"))


@contextmanager
def dask_cluster(workers):
    distributed = needs("distributed", "dev")
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 2}
    with (
        distributed.LocalCluster(n_workers=workers, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client.get_executor()


@pytest.mark.parametrize(
    ("make", "workers"),
    [
        (ThreadPoolExecutor, 1),
        (ThreadPoolExecutor, 5),
        (spawn_pool, 1),
        (spawn_pool, 3),
        pytest.param(dask_cluster, 1, marks=pytest.mark.slow),
        pytest.param(dask_cluster, 2, marks=pytest.mark.slow),
    ],
    ids=["1 thread", "5 threads", "1 process", "3 processes", "1 Dask worker", "2 Dask workers"],
)
def test_standings_and_errors_are_identical_on_every_executor(make, workers, tmp_path):
    (tmp_path / "bot.py").write_text("mine = lambda s: 'hold' if s.turn_total > 9 else 'roll'")
    pure = {"loaded": load_policy(f"{tmp_path}/bot.py:mine"), "expert": Expert()}
    field = pure | {
        "learner": entrants.Learner(),
        "random": RandomPolicy(),
        "flaky": entrants.flaky,
    }
    requests = [
        partial(tournament, field, RULES, games=200, seed=5, on_error="forfeit"),
        partial(tournament, field, RULES, games=30, table_size=3, seed=5, on_error="forfeit"),
        partial(
            tournament,
            pure | {"solved": solve(RULES), "reply": best_response(HoldAt(), RULES)},
            RULES,
            exact=True,
        ),
    ]
    with make(workers) as executor:
        for request in requests:
            assert request(executor=executor) == request()
        with pytest.raises(PolicyError, match="not thirteen") as caught:
            tournament(field, RULES, games=200, seed=5, executor=executor)
    assert str(caught.value) == requests[0]()["flaky"].first_error


def test_a_policy_that_a_process_cannot_get_is_named(monkeypatch):
    def from_a_notebook(state):
        return "hold"

    from_a_notebook.__module__, from_a_notebook.__qualname__ = "__main__", "from_a_notebook"
    monkeypatch.setattr(sys.modules["__main__"], "from_a_notebook", from_a_notebook, raising=False)
    with spawn_pool(1) as pool:
        for policy in (lambda state: "hold", from_a_notebook):
            with pytest.raises(SetupError, match=r"'mine' cannot be (un)?pickled.*load_policy"):
                tournament({"a": HoldAt(), "mine": policy}, executor=pool)


def test_work_in_flight_is_bounded_and_ctrl_c_drops_it():
    futures = []

    class Counting(ThreadPoolExecutor):
        def submit(self, *arguments):
            futures.append(super().submit(*arguments))
            return futures[-1]

    def interrupt(done, total):
        raise KeyboardInterrupt

    # The first piece is quick. Each later one would take its thread minutes.
    def sleepy(state):
        return entrants.slow(state) if futures and futures[0].done() else "hold"

    with Counting(1) as pool, pytest.raises(KeyboardInterrupt):
        tournament({"a": HoldAt(), "b": sleepy}, games=10**12, executor=pool, progress=interrupt)
    assert len(futures) == 64
    assert sum(future.result().games for future in futures if not future.cancelled()) < 2500
