"""Options and arrays, as the native part takes them."""

import functools
import io
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native

Path = str | os.PathLike[str]


def order(
    program: Path,
    mesh: Sequence[int] | str | None,
    on: str,
    constants: Mapping[str, float] | None,
    strict: bool,
    unchecked: bool,
    level: int | None,
    seed: int | None,
    max_cycles: int | None,
) -> dict[str, Any]:
    is_text = isinstance(program, str) and "\n" in program
    return {
        "path": "<source>" if is_text else program,
        "text": program if is_text else None,
        "mesh": mesh if mesh is None or isinstance(mesh, str) else "x".join(map(str, mesh)),
        "on": on,
        "constants": [(name, _spell(value)) for name, value in (constants or {}).items()],
        "strict": bool(strict),
        "unchecked": bool(unchecked),
        "level": level,
        "seed": seed,
        "max_cycles": max_cycles,
    }


def _spell(number: float) -> str:
    return str(int(number) if isinstance(number, bool | np.bool_) else number)


def encode(value: ArrayLike | Path) -> bytes | Path:
    """A .npy file, or the path of a file."""
    if isinstance(value, str | os.PathLike):
        return value
    file, array = io.BytesIO(), np.asarray(value)
    if array.dtype.hasobject:
        raise _native.Error(f"{value!r:.60} is not made of numbers that NumPy can hold")
    np.save(file, array, allow_pickle=False)
    return file.getvalue()


def decode(file: bytes) -> NDArray[Any]:
    """The array in a .npy file of version 1, in C order."""
    start = 10 + int.from_bytes(file[8:10], "little")
    shape, dtype = _form(file[:start])
    return np.frombuffer(file, dtype, offset=start).reshape(shape).copy()


@functools.lru_cache
def _form(header: bytes) -> tuple[tuple[int, ...], np.dtype[Any]]:
    """Parsing takes far longer than reading a small variable."""
    shape, _, dtype = np.lib.format.read_array_header_1_0(io.BytesIO(header[8:]))
    return shape, dtype
