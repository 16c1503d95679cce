"""Real executors."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial

from helpers import needs

spawn_pool = partial(
    ProcessPoolExecutor, mp_context=multiprocessing.get_context("spawn")
)


@contextmanager
def dask_cluster(workers):
    distributed = needs("distributed", "dev")
    # Even with no dashboard, Dask would take port 8787, which another test may have.
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(
            n_workers=workers, threads_per_worker=2, **options
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client.get_executor()
