"""A client of `troop.tnt`: `python -m troop._worker`, with its ticket in TNT_TICKET."""

import pickle
import signal
import sys
import traceback
from collections.abc import Callable
from functools import cache
from typing import Any

import cloudpickle

from . import _code, _native, _random


def prepare(common: bytes) -> Callable[[bytes], bytes | str]:
    path, pickled, shared, has_journal, job = pickle.loads(common)
    sys.path[:0] = path
    stamp = _code.Recorder().stamp if has_journal else bytes
    imported = _random.Imported()

    # It is loaded within a task, so that a missing module is reported like any other error.
    @cache
    def load() -> tuple[Any, list[tuple[_random.Generator, bytes]]]:
        with imported.importing():
            function, generators = pickle.loads(pickled)
        return function, [(it, _random.draw(it)) for it in generators]

    def work(task: bytes) -> bytes | str:
        try:
            function, generators = load()
            (index, item), own = pickle.loads(task)
            if generators or shared:
                of_item = [(own[at], _random.draw(own[at])) for at in shared.get(index, [])]
                _random.reseed(generators + of_item, b"%d" % index)
            imported.reseed(job + task)
            return bytes(cloudpickle.dumps(function(item))) + stamp()
        except BaseException:  # noqa: BLE001
            return traceback.format_exc()

    return work


if __name__ == "__main__":
    # Ctrl-C ends this client, and is no failure of its task.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        _native.work(prepare)
    except _native.Error as error:
        sys.exit(f"error: {error}")
