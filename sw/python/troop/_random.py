"""Random generators that tasks share.

Each client would have a copy of one, and draw the same numbers from it. So before each task it is seeded anew,
from its own first numbers and the task: a seeded job then gives the same results on any number of clients.
"""

import hashlib
import io
import random
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib.machinery import SourceFileLoader
from types import ModuleType
from typing import Any

import cloudpickle
import numpy as np

_KINDS = (random.Random, np.random.BitGenerator, np.random.Generator, np.random.RandomState)
Generator = Any


def _process_generator(index: int) -> Generator:
    """Those behind `random.random` and `numpy.random.random`, which each process seeds for itself."""
    functions: list[Any] = [random.random, np.random.random]
    return functions[index].__self__


_OF_PROCESS = {id(_process_generator(index)): index for index in range(2)}


class _Pickler(cloudpickle.CloudPickler):  # type: ignore[misc]
    found: list[Generator]

    def reducer_override(self, value: object) -> Any:
        if id(value) in _OF_PROCESS:
            return _process_generator, (_OF_PROCESS[id(value)],)
        if issubclass(type(value), _KINDS):
            self.found.append(value)
        return super().reducer_override(value)


def dumps(value: object) -> tuple[bytes, list[Generator]]:
    """Gives a pickle of the value with a list of the generators in it, and that list."""
    file = io.BytesIO()
    pickler = _Pickler(file, cloudpickle.DEFAULT_PROTOCOL)
    # The list is full by the time that its turn comes.
    pickler.found = []
    pickler.dump((value, pickler.found))
    return file.getvalue(), pickler.found


def draw(generator: Generator) -> bytes:
    if isinstance(generator, random.Random):
        return generator.randbytes(32)
    if isinstance(generator, np.random.BitGenerator):
        return draw(np.random.Generator(generator))
    return bytes(generator.bytes(32))


def reseed(generators: Iterable[tuple[Generator, bytes]], salt: bytes) -> None:
    """Each comes with its first `draw`."""
    for generator, first in generators:
        seed = int.from_bytes(hashlib.sha256(first + salt).digest(), "little")
        if isinstance(generator, random.Random):
            generator.seed(seed)
        elif isinstance(generator, np.random.RandomState):
            generator.set_state(dict(type(generator._bit_generator)(seed).state))
        else:
            # Unlike a new state, this also changes what it spawns.
            bits: Any = getattr(generator, "bit_generator", generator)
            type(bits).__init__(bits, seed)


class Imported:
    """The generators that modules make or seed when they are imported, before a task or within one."""

    def __init__(self) -> None:
        self._generators: list[tuple[Generator, bytes]] = []
        self._salt = b""
        self._loaded: list[ModuleType] | None = None
        execute = SourceFileLoader.exec_module

        def watch(loader: SourceFileLoader, module: ModuleType) -> None:
            with self.importing() as loaded:
                loaded.append(module)
                execute(loader, module)

        SourceFileLoader.exec_module = watch  # type: ignore[method-assign,assignment]

    def reseed(self, salt: bytes) -> None:
        self._salt = salt
        reseed(self._generators, salt)

    @contextmanager
    def importing(self) -> Iterator[list[ModuleType]]:
        """What modules draw while they load is the same on all clients, so only the outermost use reseeds."""
        if self._loaded is not None:
            yield self._loaded
            return
        before, loaded = _process_states(), list[ModuleType]()
        self._loaded = loaded
        try:
            yield loaded
        finally:
            self._loaded = None
        values = [it for module in loaded for it in list(vars(module).values()) if issubclass(type(it), _KINDS)]
        made = [it for it in values if id(it) not in _OF_PROCESS and not isinstance(it, random.SystemRandom)]
        made += [_process_generator(at) for at, state in enumerate(_process_states()) if state != before[at]]
        known = {id(it) for it, _ in self._generators}
        new = [(it, draw(it)) for key, it in {id(it): it for it in made}.items() if key not in known]
        self._generators += new
        reseed(new, self._salt)


def _process_states() -> list[bytes]:
    return [cloudpickle.dumps(state) for state in (random.getstate(), np.random.get_state(legacy=False))]
