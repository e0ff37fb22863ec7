"""`troop.run`."""

import json
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from numpy.typing import ArrayLike, NDArray

from . import _native
from ._orders import Path, decode, encode, order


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
    constant real. Without a `seed`, each call has fresh random numbers. A `pause` is passed over.

    Other threads run meanwhile, and Ctrl-C raises `KeyboardInterrupt`. A wrong source raises
    `CompileError`, and any other failure `Error`. Overflow and the like give a `RuntimeWarning`.
    """
    names = [outputs] if isinstance(outputs, str) else list(outputs)
    options = order(program, mesh, on, constants, strict, unchecked, level, seed, max_cycles)
    exchange: dict[str, object] = {
        "inputs": [(name, encode(value)) for name, value in (inputs or {}).items()],
        "outputs": names,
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

    files, stats = _native.run(options, exchange, (write, warn))
    result.update((name, decode(file)) for name, file in zip(names, files, strict=True))
    result.stats = json.loads(stats)
    result.seed = result.stats["seed"]
    return result
