"""The code that has made a result, so that a journal's result is used only while that code is the same.

A client notes each *source* as it loads it, and appends a *stamp* to each pickled result: the sources, a hash of
their contents, and the length of both. A source is the name of a module where `sys.path` leads to it, and else
the path of a file. An installed package is one source, and the standard library is none.
"""

import hashlib
import importlib
import json
import os
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from importlib.machinery import PathFinder, all_suffixes
from pathlib import Path
from typing import Any

_STANDARD = Path(os.__file__).parent
_INSTALLED = {"site-packages", "dist-packages"}
# The audit events that load code, and how each gives its file.
_EVENTS: dict[str, Callable[[Any], object]] = {
    "exec": lambda arguments: getattr(arguments[0], "co_filename", None),
    "import": lambda arguments: arguments[1],
    "ctypes.dlopen": lambda arguments: arguments[0],
}
# `troop.run` reads its sources anew each time, so they count for one task.
_TAO_EVENT = "troop.source"


class Recorder:
    """Notes all code that this process has loaded, or will."""

    def __init__(self) -> None:
        self._hashes: set[tuple[str, str]] = set()
        self._of_task: set[tuple[str, str]] = set()
        self._packages: set[str] = set()
        self._stamp = b""
        for module in list(sys.modules.values()):
            self._note(getattr(module, "__file__", None))
        sys.addaudithook(self._hear)

    def stamp(self) -> bytes:
        """For the task that has just ended."""
        self._stamp = self._stamp or stamp(self._hashes)
        of_task, self._of_task = self._of_task, set()
        return stamp(self._hashes | of_task) if of_task else self._stamp

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _EVENTS:
            self._note(_EVENTS[event](arguments))
        elif event == _TAO_EVENT:
            path = os.path.abspath(arguments[0])
            self._of_task.add((path, _hash(path)))

    def _note(self, file: object) -> None:
        if not isinstance(file, str | os.PathLike) or str(file).startswith("<"):
            return
        path = Path(os.path.abspath(file))
        # A module in an archive has a path that goes on inside it.
        found = next((it for it in [path, *path.parents] if os.path.isfile(it)), None)
        if found is None or (_STANDARD in found.parents and not _is_installed(found)):
            return
        tops = [name for folder, name in zip(found.parts, found.parts[1:], strict=False) if folder in _INSTALLED]
        name = (tops[-1] if tops else found.parent.name if found.stem == "__init__" else found.name).partition(".")[0]
        if tops and name in self._packages:
            return
        is_named = any(it == found or it in found.parents for it in _places(name))
        if tops and is_named:
            self._packages.add(name)
        source = name if is_named else str(found)
        self._hashes.add((source, _hash(source)))
        self._stamp = b""


def checker() -> Callable[[bytes], bool]:
    """Gives a test of whether the sources of a stamped result are, here and now, what they were."""
    importlib.invalidate_caches()
    hashed = cache(_hash)

    @cache
    def holds(stamp: bytes) -> bool:
        sources, stated = json.loads(stamp)
        return bool(_combined((source, hashed(source)) for source in sources) == stated)

    return lambda result: holds(result[-4 - int.from_bytes(result[-4:], "little") : -4])


def stamp(hashes: set[tuple[str, str]]) -> bytes:
    """For these sources, each with its hash."""
    pairs = sorted(hashes)
    text = json.dumps([[source for source, _ in pairs], _combined(pairs)]).encode()
    return text + len(text).to_bytes(4, "little")


def is_users(module: str) -> bool:
    """Whether `sys.path` leads to a module of that name which is neither installed nor standard."""
    spec = PathFinder.find_spec(module)
    places = [*(spec.submodule_search_locations or []), *filter(None, [spec.origin])] if spec else []
    return any(not _is_installed(it) and _STANDARD not in it.parents for it in map(Path, places))


def _is_installed(path: Path) -> bool:
    return not _INSTALLED.isdisjoint(path.parts)


def _places(source: str) -> list[Path]:
    """Its file, or the folders of an installed package."""
    if os.path.isabs(source):
        return [Path(source)]
    spec = PathFinder.find_spec(source)
    if spec is None:
        return []
    folders = [Path(it) for it in spec.submodule_search_locations or [] if _is_installed(Path(it))]
    return folders or ([Path(os.path.abspath(spec.origin))] if spec.origin else [])


def _hash(source: str) -> str:
    hashed, suffixes = hashlib.sha256(), tuple(set(all_suffixes()) - {".pyc"})
    for place in _places(source):
        inside = sorted(it for it in place.rglob("*") if it.name.endswith(suffixes)) if os.path.isdir(place) else []
        for path in inside or [place]:
            with suppress(OSError), path.open("rb") as file:
                hashed.update(os.fsencode(path.relative_to(place)) + b"\0")
                while block := file.read(1 << 20):
                    hashed.update(block)
    return hashed.hexdigest()


def _combined(hashes: Iterable[tuple[str, str]]) -> str:
    return hashlib.sha256(json.dumps(list(hashes)).encode()).hexdigest()
