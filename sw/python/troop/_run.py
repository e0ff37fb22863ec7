"""`troop.run`."""

import io
import json
import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native

Path = str | os.PathLike[str]


class Result(dict[str, NDArray[Any]]):
    """The outputs of a run, by name."""

    lines: list[str]
    """What the program wrote."""
    stats: dict[str, Any]
    """The keys of `troop run --stats`, such as `cycles` and `efficiency`."""
    seed: int | None
    """The seed that replays the run. Only a checkpoint of version 0.1.0 has none."""


def run(
    program: Path,
    *,
    mesh: Sequence[int] | str | None = None,
    on: str = "verilator",
    constants: Mapping[str, float] | None = None,
    inputs: Mapping[str, ArrayLike | Path] | None = None,
    outputs: Iterable[str] = (),
    strict: bool = False,
    unchecked: bool = False,
    level: int | None = None,
    seed: int | None = None,
    max_cycles: int | None = None,
    checkpoint: Path | None = None,
    resume: Path | None = None,
    echo: Callable[[str], object] | None = print,
) -> Result:
    """Compiles and runs a program, as `troop run` does, and gives the variables named in `outputs`.

    `program` is a file, the name of an example, or a source of more than one line. `on` is
    "verilator", "verilator:BOARD", "model" or "serial:PATH". An input is an array, or the path of
    a .npy or gauge file. `echo` is given each line as it is written. A `float` makes an integer
    constant real. Without a `seed`, each call has fresh random numbers.

    Other threads run meanwhile, and Ctrl-C raises `KeyboardInterrupt`. A wrong source raises
    `CompileError`, and any other failure `Error`. Overflow and the like give a `RuntimeWarning`.
    """
    names = [outputs] if isinstance(outputs, str) else list(outputs)
    is_text = isinstance(program, str) and "\n" in program
    order: dict[str, object] = {
        "path": "<source>" if is_text else program,
        "text": program if is_text else None,
        "mesh": mesh if mesh is None or isinstance(mesh, str) else "x".join(map(str, mesh)),
        "on": on,
        "constants": [(name, _spell(value)) for name, value in (constants or {}).items()],
        "inputs": [(name, _file(value)) for name, value in (inputs or {}).items()],
        "outputs": names,
        "strict": bool(strict),
        "unchecked": bool(unchecked),
        "level": level,
        "seed": seed,
        "max_cycles": max_cycles,
        "checkpoint": checkpoint,
        "resume": resume,
    }
    result = Result()
    result.lines = []

    def write(line: str) -> None:
        result.lines.append(line)
        if echo is not None:
            echo(line)

    def warn(warning: str) -> None:
        warnings.warn(warning, RuntimeWarning, stacklevel=3)

    files, stats = _native.run(order, write, warn)
    result.update((name, np.load(io.BytesIO(file))) for name, file in zip(names, files, strict=True))
    result.stats = json.loads(stats)
    result.seed = result.stats["seed"]
    return result


def _spell(number: float) -> str:
    return str(int(number) if isinstance(number, bool | np.bool_) else number)


def _file(value: ArrayLike | Path) -> bytes | Path:
    if isinstance(value, str | os.PathLike):
        return value
    file = io.BytesIO()
    np.save(file, np.asarray(value), allow_pickle=False)
    return file.getvalue()
