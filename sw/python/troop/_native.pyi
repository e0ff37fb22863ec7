from collections.abc import Callable

class Error(Exception): ...

class CompileError(Error):
    file: str | None
    line: int | None
    column: int | None

def run(
    order: dict[str, object], write: Callable[[str], object], warn: Callable[[str], object]
) -> tuple[list[bytes], str]: ...
def has_journal(options: list[str]) -> bool: ...
def recall(options: list[str], common: bytes, tasks: list[bytes]) -> list[tuple[int, bytes]]: ...
def record(options: list[str], common: bytes, results: list[tuple[int, bytes, bytes]]) -> None: ...
def farm(
    options: list[str],
    command: list[str],
    common: bytes,
    tasks: list[bytes],
    is_current: Callable[[bytes], bool],
    take: Callable[[list[tuple[int, str | None, bytes]]], object],
) -> None: ...
def search(
    options: list[str],
    command: list[str],
    points: bytes,
    sizes: list[int],
    metric: str,
    watch: Callable[[int], object],
) -> list[bytearray]: ...
def work(prepare: Callable[[bytes], Callable[[bytes], bytes | str]]) -> None: ...
