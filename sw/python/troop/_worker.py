"""A client of `troop.tnt`: `python -m troop._worker`, with its ticket in TNT_TICKET."""

import pickle
import sys
import traceback
from collections.abc import Callable
from functools import cache
from typing import Any

import cloudpickle

from . import _native


def prepare(common: bytes) -> Callable[[bytes], bytes | str]:
    path, pickled = pickle.loads(common)
    sys.path[:0] = path

    # It is loaded within a task, so that a missing module is reported like any other error.
    @cache
    def function() -> Any:
        return pickle.loads(pickled)

    def work(task: bytes) -> bytes | str:
        try:
            return bytes(cloudpickle.dumps(function()(pickle.loads(task))))
        except (Exception, SystemExit):  # noqa: BLE001
            return traceback.format_exc()

    return work


if __name__ == "__main__":
    try:
        _native.work(prepare)
    except _native.Error as error:
        sys.exit(f"error: {error}")
