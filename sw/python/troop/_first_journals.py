"""The results in version 0.1.0's journals, which have no stamp of the code that made them.

Their keys hold the function's pickle. Where that is all of the user's code, they are still sure to be right.
"""

import pickle
import pickletools
import sys
from collections.abc import Sequence

import cloudpickle

from . import _code, _native

# Through these, a task may have run code that no pickle shows, or drawn the same numbers as another.
_UNSURE = {"troop", "ctypes", "importlib", "runpy", "__import__", "exec", "eval", "random"}


def migrate(options: list[str], function: object, items: Sequence[object], common: bytes, tasks: list[bytes]) -> None:
    """Records each such result again, under the key that `common` and its task now give."""
    pickled, old_tasks = cloudpickle.dumps(function), [cloudpickle.dumps(item) for item in items]
    found = _native.recall(options, pickle.dumps((sys.path, pickled)), old_tasks)
    if found and _is_whole(pickled):
        stamp = _code.stamp(set())
        sure = [(at, tasks[at], result + stamp) for at, result in found if _is_whole(old_tasks[at])]
        _native.record(options, common, sure)


def _is_whole(pickled: bytes) -> bool:
    """Whether it names no module of the user's, not even for an import within a function."""
    names = {text for _, text, _ in pickletools.genops(pickled) if isinstance(text, str)}
    dotted = [parts for name in names if all(map(str.isidentifier, parts := name.split(".")))]
    return not any(_UNSURE.intersection(parts) or _code.is_users(parts[0]) for parts in dotted)
