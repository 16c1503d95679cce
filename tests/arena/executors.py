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
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 2}
    with (
        distributed.LocalCluster(n_workers=workers, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client.get_executor()
