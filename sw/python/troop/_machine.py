"""`troop.Machine`."""

import json
import math
import os
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._orders import Path, decode, encode, order

_LARGEST_REAL = float(np.finfo(np.float32).max)


class _Variable(NamedTuple):
    name: str
    kind: str
    shape: list[int]
    """As in a file."""
    own_shape: list[int]
    """Without the mesh's extents."""


class _Call(NamedTuple):
    number: int
    values: list[tuple[int, _Variable, bool]]
    """For each argument that is a value: its position, where it goes, and whether the call changes it."""


class Machine:
    """A program that stays loaded, with its variables, until the machine is closed.

    The arguments are those of `troop.run`; `max_cycles` holds for each `run` and each `call`.
    `machine["u"]` reads and sets a variable, in the shape of a file. Names have no letter case.

    Other threads run meanwhile, and wait their turn for the same machine. A wrong source or call
    raises `CompileError`, and any other failure `Error`.
    """

    lines: list[str]
    """What the program has written."""
    mesh: tuple[int, ...]
    """The nodes along x, y and z."""
    seed: int | None
    """The seed that replays the same runs and calls."""

    def __init__(
        self,
        program: Path,
        *,
        mesh: Sequence[int] | str | None = None,
        on: str = "verilator",
        constants: Mapping[str, float] | None = None,
        strict: bool = False,
        unchecked: bool = False,
        level: int | None = None,
        seed: int | None = None,
        max_cycles: int | None = None,
        echo: Callable[[str], object] | None = print,
    ) -> None:
        lines = self.lines = []

        def write(line: str) -> None:
            lines.append(line)
            if echo is not None:
                echo(line)

        def warn(warning: str) -> None:
            warnings.warn(warning, RuntimeWarning, stacklevel=3)

        options = order(program, mesh, on, constants, strict, unchecked, level, seed, max_cycles)
        self._callbacks = (write, warn)
        self._native = _native.Machine(options, self._callbacks)
        self._turn = threading.RLock()
        self._variables = {it[0].lower(): _Variable(*it) for it in self._native.variables()}
        self._calls: dict[tuple[str | None, ...], _Call] = {}
        self._last_stats: dict[str, Any] | None = None
        stats = self.stats
        self.mesh = tuple(map(int, stats["mesh"].split("x")))
        self.seed = stats["seed"]
        self._title = f"{os.fspath(options['path'])}, {stats['mesh']} on {stats['backend']}"

    @property
    def state(self) -> str:
        """Of the main program: "ready", "paused", "interrupted", "ended" or "failed"; or "running" or "closed"."""
        return self._native.state()

    @property
    def stats(self) -> dict[str, Any]:
        """The keys of `troop run --stats`, for all that has run."""
        with self._turn:
            return self._last_stats or json.loads(self._native.stats())

    def run(self) -> bool:
        """Runs the main program to its next `pause` or its end, and tells whether it has paused.

        After Ctrl-C another `run` goes on from there, unless a variable is set or a subroutine
        called first. That gives the main program up.
        """
        with self._turn:
            return self._native.run(self._callbacks)

    def restart(self) -> None:
        """Puts the main program back at its start. The variables and the random numbers stay."""
        with self._turn:
            self._native.restart()

    def call(self, name: str, /, *arguments: str | ArrayLike) -> None:
        """Runs a subroutine to its end, before the main program, at a `pause`, or after it.

        A string names a variable or a constant. Anything else is a value, and a NumPy array takes
        the subroutine's changes. The first call with the same names compiles it.

        After Ctrl-C or a fault the variables are as the subroutine has left them, and the main
        program stands where it did. A `stop` ends both.
        """
        key = (name, *[it if isinstance(it, str) else None for it in arguments])
        with self._turn:
            call = self._calls.get(key) or self._prepare(name, key)
            values, results = [], []
            for number, (position, variable, changes) in enumerate(call.values):
                argument = arguments[position]
                values.append(_value(argument, variable))
                if changes and isinstance(argument, np.ndarray):
                    _check_takes_changes(argument, variable)
                    results.append((number, argument, argument.size < math.prod(variable.shape)))
            self._native.call(call.number, values, self._callbacks)
            for number, array, is_common in results:
                array[...] = decode(self._native.result(call.number, number, is_common)).reshape(array.shape)

    def _prepare(self, name: str, key: tuple[str | None, ...]) -> _Call:
        folded = (_name(name).lower(), *[it and it.lower() for it in key[1:]])
        if folded not in self._calls:
            number, values = self._native.prepare(name, list(key[1:]))
            positions = [position for position, it in enumerate(key[1:]) if it is None]
            self._calls[folded] = _Call(
                number, [(at, _Variable(*it), changes) for at, (it, changes) in zip(positions, values, strict=True)]
            )
        return self._calls.setdefault(key, self._calls[folded])

    def value(self, name: str) -> Any:
        """A variable without the mesh's extents: a number, or an array in its declared shape.

        It has to be the same on all nodes, unless it is a field.
        """
        with self._turn:
            array = decode(self._native.read(_name(name), True))
        return array if array.ndim else array.item()

    def __getitem__(self, name: str) -> NDArray[Any]:
        """A copy of the variable."""
        with self._turn:
            return decode(self._native.read(_name(name), False))

    def __setitem__(self, name: str, value: ArrayLike | Path) -> None:
        """Takes an array, the path of a .npy or gauge file, or one number for all elements."""
        variable = self._variables.get(_name(name).lower())
        if variable and not isinstance(value, str | os.PathLike) and np.ndim(value) == 0:
            value = np.broadcast_to(value, variable.own_shape)
        with self._turn:
            self._native.write(name, encode(value))

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name.lower() in self._variables

    def __iter__(self) -> Iterator[str]:
        """The names of the variables."""
        return (it.name for it in self._variables.values())

    def _ipython_key_completions_(self) -> list[str]:
        return list(self)

    def close(self) -> None:
        """Frees the station. `lines` and `stats` stay."""
        with self._turn:
            self._last_stats = self.stats
            self._native.close()

    def __enter__(self) -> "Machine":  # noqa: PYI034, as Python 3.10 has no `Self`
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<troop.Machine {self._title}, {self.state}>"


def _name(name: str) -> str:
    if not isinstance(name, str):
        raise TypeError(f"a name is a string, not {type(name).__name__}")
    return name


def _value(argument: Any, variable: _Variable) -> int | float | bytes | Path:
    if type(argument) is int and variable.kind == "integer" and -(2**31) <= argument < 2**31:
        if not variable.own_shape:
            return argument
    elif (
        isinstance(argument, float)
        and variable.kind == "real"
        and not variable.own_shape
        and abs(argument) <= _LARGEST_REAL
    ):
        return float(argument)
    return encode(argument)


def _check_takes_changes(array: NDArray[Any], variable: _Variable) -> None:
    kinds = "iufc" if variable.kind == "integer" else "c" if "complex" in variable.kind else "fc"
    if not array.flags.writeable or array.dtype.kind not in kinds:
        found = f"an array of {array.dtype}" if array.flags.writeable else "a read-only array"
        raise _native.Error(f"the subroutine changes `{variable.name}`, and {found} cannot take that")
