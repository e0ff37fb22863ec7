"""The stencils in Devito, whose edges are zero and not periodic. It is started and asked as peer.c is."""

import os
import sys
from typing import Any

os.environ.update(DEVITO_LANGUAGE="openmp", DEVITO_LOGGING="ERROR")

import devito
import numpy as np

kernel, folder = sys.argv[1:]
shape = (128, 128, 128) if kernel == "heat" else (2048, 1024)
grid = devito.Grid(shape=shape, extent=tuple(size - 1.0 for size in shape), dtype=np.float32)
if kernel == "heat":
    u = devito.TimeFunction(name="u", grid=grid, space_order=2)
    step = u + 0.125 * u.laplace
else:
    u = devito.TimeFunction(name="u", grid=grid, space_order=4, time_order=2, save=devito.Buffer(2))
    step = 2 * u - u.backward + 0.25 * u.laplace
operator = devito.Operator(devito.Eq(u.forward, step), subs=grid.spacing_map)
for level, name in enumerate("wv"):
    u.data[level] = np.fromfile(os.path.join(folder, name), np.float32).reshape(shape)


def seconds(threads: int, turns: int, blocks: dict[str, int]) -> float:
    """The time in the generated C, without Python's."""
    summary: Any = operator.apply(time_m=2, time_M=2 * turns + 1, nthreads=threads, **blocks)
    return sum(float(section.time) for section in summary.values())


seconds(1, 1, {})
np.asarray(u.data[0]).tofile(os.path.join(folder, "result"))

names = [it.name for it in operator.parameters if it.name.endswith("_blk0_size")]
choices = [dict(zip(names, sizes, strict=False)) for sizes in [(8, 8), (16, 16), (32, 32), (64, 16), (8, 128)]]
best: dict[int, dict[str, int]] = {}
for line in sys.stdin:
    threads, turns = map(int, line.split())
    if threads not in best:
        times = [min(seconds(threads, 2, blocks) for _ in range(3)) for blocks in choices]
        best[threads] = choices[times.index(min(times))]
    print(seconds(threads, turns, best[threads]), flush=True)
