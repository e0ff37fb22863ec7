"""Prints the empty tasks a second of TNT and of dask.distributed, each with two worker processes.

TNT's time includes starting its workers, and dask's does not.
"""

import sys
import time
from collections.abc import Callable
from typing import Any

from distributed import Client

import troop.tnt


def nothing(item: int) -> int:
    return item


def rate(job: Callable[[range], Any]) -> float:
    items, start = range(int(sys.argv[1])), time.perf_counter()
    assert job(items) == list(items)
    return len(items) / (time.perf_counter() - start)


if __name__ == "__main__":
    ours = rate(lambda items: troop.tnt.map(nothing, items, workers=2, progress=False))
    dask: Any = Client
    with dask(n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1") as client:
        client.submit(nothing, 0).result()
        print(ours, rate(lambda items: client.gather(client.map(nothing, items))))
