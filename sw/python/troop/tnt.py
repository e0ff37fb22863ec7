"""TNT, a taskbag: farms work out to processes on this host or on others, and outlasts their faults.

Both functions take these options. The variable TNT_OPTIONS gives defaults, as in `--workers 4`.

workers     the clients to start (one for each core); with 0 it prints a ticket and waits for others
hosts       a file of hosts, on which clients are started over ssh; `choose=True` asks which to use
launcher    "mpirun" or "srun"
listen      an address, such as "0.0.0.0", that lets other hosts connect
journal     a file of results, so that a restarted job does not redo them
silence     the seconds after which a silent client's tasks go to others (10)
console     whether to take `status`, `clients` and `quit` from standard input
"""

import hashlib
import itertools
import operator
import os
import pickle
import sys
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _code, _first_journals, _native, _random

__all__ = ["TaskError", "map", "nearest"]

Item = TypeVar("Item")
Value = TypeVar("Value")
Points = NDArray[np.float64]

_WORKER = [sys.executable, "-m", "troop._worker"]
_CALLS = itertools.count(1)


class TaskError(_native.Error):
    """A task has raised an exception, whose traceback is in the text, or has kept killing its clients."""

    index: int
    """The place of its item."""


def map(
    function: Callable[[Item], Value], items: Iterable[Item], *, progress: bool | None = None, **options: object
) -> list[Value]:
    """Gives `function(item)` for each item, in their order.

    The function, which may be a lambda or a closure, is sent once to each client. The first task that fails
    ends the job with a `TaskError`. By default there is a progress bar at a terminal.

    A random generator that tasks share gives each of them numbers of its own. A journal's result is used only
    while the function, the item and the code that was loaded for them are the same.
    """
    items = list(items)
    tasks, pickled, shared = _pack(function, items)
    values: dict[int, Value] = {}

    def take(results: list[tuple[int, str | None, bytes]]) -> None:
        for index, failure, result in results:
            if failure is not None:
                error = TaskError(f"item {index} has failed: {failure}")
                error.index = index
                raise error
            values[index] = pickle.loads(result)
        bar.update(len(results))

    if tasks:
        with _bar(len(tasks), "task", progress) as bar:
            words = _words(options, len(tasks))
            has_journal = _native.has_journal(words)
            # This keeps a module's generator from repeating an earlier job. A journal's job may be any call.
            job = hashlib.sha256(pickled).digest() if has_journal else b"%d" % next(_CALLS)
            common = pickle.dumps((sys.path, pickled, shared, has_journal, job))
            if has_journal:
                _first_journals.migrate(words, function, items, common, tasks)
            _native.farm(words, _WORKER, common, tasks, _code.checker(), take)
    if len(values) < len(tasks):
        raise _native.Error(f"the job has quit after {len(values)} of {len(tasks)} tasks")
    return [values[index] for index in range(len(tasks))]


def nearest(
    points: ArrayLike,
    m: int = 100,
    *,
    distance: str | Callable[[Points, Points], ArrayLike] = "euclidean",
    progress: bool | None = None,
    **options: object,
) -> tuple[NDArray[np.int64], Points]:
    """Gives the indices and the distances, each N × m, of the nearest neighbours of N × D points.

    The nearest come first, and of those that tie, the lower index. A point is not its own neighbour. `distance`
    is "euclidean", "manhattan", "chebyshev", or a function that gives one point's N distances from all.
    """
    array, m = np.asarray(points), operator.index(m)
    array = array[:, None] if array.ndim == 1 else array
    if array.ndim != 2:
        raise ValueError(f"the points need the shape (N, D), not {array.shape}")
    n = len(array)
    if not 0 < m < n:
        raise ValueError(f"each of {n} points has from 1 to {max(n - 1, 0)} neighbours, not {m}")
    if callable(distance):
        found = map(lambda point: _by(distance, array, point, m), range(n), progress=progress, **options)
        return np.array([row[0] for row in found]), np.array([row[1] for row in found])

    doubles = array.astype(np.float64, casting="same_kind")
    if not np.isfinite(doubles).all():
        raise ValueError(f"point {np.isfinite(doubles).all(axis=1).argmin()} has a coordinate that is not finite")
    data = doubles.tobytes() + _rests(array, doubles)
    with _bar(n, "point", progress) as bar:
        sizes = [n, array.shape[1], m]
        indices, distances = _native.search(
            _words(options, n), _WORKER, data, sizes, distance, lambda done: bar.update(done - bar.n)
        )
    return np.frombuffer(indices, np.int64).reshape(n, m), np.frombuffer(distances).reshape(n, m)


def _pack(function: object, items: Iterable[object]) -> tuple[list[bytes], bytes, dict[int, list[int]]]:
    """The tasks and the function as pickles; and by task, which generators of its item are not its own alone."""
    tasks, held = [], {}
    for index, item in enumerate(items):
        task, found = _random.dumps((index, item))
        tasks.append(task)
        if found:
            held[index] = found
    pickled, generators = _random.dumps(function)
    holders = Counter(id(it) for found in [generators, *held.values()] for it in found)
    shared = {id(it): it for found in held.values() for it in found if holders[id(it)] > 1}
    # So that the next job has other numbers.
    for generator in [*generators, *shared.values()]:
        _random.draw(generator)
    places = {index: [at for at, it in enumerate(found) if id(it) in shared] for index, found in held.items()}
    return tasks, pickled, {index: some for index, some in places.items() if some}


def _rests(array: NDArray[Any], doubles: Points) -> bytes:
    """What the rounding to doubles has taken from each coordinate, unless that is nothing."""
    if array.dtype.itemsize < 8 or (array.dtype.kind == "f" and array.dtype.itemsize == 8):
        return b""
    if array.dtype.kind == "f":
        rests = (array - doubles).astype(np.float64)
        if (doubles.astype(array.dtype) + rests != array).any():
            raise ValueError("a coordinate is too small or too fine for two doubles; scale or round the points")
    else:
        low = array % 2048
        rests = (array - low).astype(np.float64) - doubles + low
    return bytes(rests.tobytes()) if rests.any() else b""


def _by(
    distance: Callable[[Points, Points], ArrayLike], points: Points, point: int, m: int
) -> tuple[NDArray[np.intp], Points]:
    distances = np.asarray(distance(points[point], points), np.float64).reshape(len(points))
    order = np.argsort(distances, kind="stable")[: m + 1]
    order = order[order != point][:m]
    return order, distances[order]


def _bar(total: int, unit: str, progress: bool | None) -> Any:
    # Clients show no bar, and start sooner without it.
    from tqdm.auto import tqdm

    return tqdm(total=total, unit=unit, leave=False, disable=None if progress is None else not progress)


def _words(options: dict[str, object], tasks: int) -> list[str]:
    """The options as a command line has them. A small job gets no more local clients than it has tasks."""
    given = {name: value for name, value in options.items() if value is not None and value is not False}
    if not given.keys() & {"workers", "hosts", "launcher"} and "TNT_OPTIONS" not in os.environ:
        given["workers"] = min(tasks, len(os.sched_getaffinity(0)))
    return [f"--{name}" if value is True else f"--{name}={value}" for name, value in given.items()]
