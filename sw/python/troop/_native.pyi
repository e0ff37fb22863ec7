from collections.abc import Callable

class Error(Exception): ...

class CompileError(Error):
    file: str | None
    line: int | None
    column: int | None

def run(
    order: dict[str, object], write: Callable[[str], object], warn: Callable[[str], object]
) -> tuple[list[bytes], str]: ...
