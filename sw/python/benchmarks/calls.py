"""Times what a Python loop pays for using a `troop.Machine` on the model.

pip install ./sw/python && python sw/python/benchmarks/calls.py
"""

import time
import timeit
from collections.abc import Callable

import troop

SOURCE = """real x
subroutine nothing()
end
subroutine add(integer k, real by)
  x = x + k * by
end
"""
ROUNDS, TURNS = 15, 500


def microseconds(job: Callable[[], object]) -> float:
    """The best of the rounds."""
    return min(timeit.repeat(job, number=TURNS, repeat=ROUNDS)) / TURNS * 1e6


def measure(mesh: str) -> None:
    with troop.Machine(SOURCE, on="model", mesh=mesh) as machine:
        start = time.perf_counter()
        machine.call("nothing")
        first = time.perf_counter() - start
        empty = microseconds(lambda: machine.call("nothing"))
        adding = microseconds(lambda: machine.call("add", 2, 0.5))
        reading = microseconds(lambda: machine.value("x"))
    print(f"{mesh:6} {first * 1e3:10.1f} ms {empty:10.1f} µs {adding:10.1f} µs {reading:10.1f} µs")


print(f"{'mesh':6} {'first call':>13} {'empty call':>13} {'two values':>13} {'a read':>13}")
for mesh in ("2x2x2", "8x8x8"):
    measure(mesh)
