"""The workspace's tests, each in a process of its own."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Message = dict[str, Any]
TIMED_OUT = (124, 137, -9)
# A mutant may allocate without end.
MEMORY_BYTES = 8 << 30


@dataclass(frozen=True)
class Test:
    name: str
    program: str
    folder: Path

    def run(self, variables: dict[str, str], seconds: float) -> int:
        """Gives its exit status."""
        limits = ["prlimit", f"--data={MEMORY_BYTES}", "--core=0", "timeout", "--signal=KILL", str(seconds)]
        command, nowhere = [*limits, self.program, "--exact", self.name], subprocess.DEVNULL
        return subprocess.call(
            command, cwd=self.folder, env=os.environ | variables, stdin=nowhere, stdout=nowhere, stderr=nowhere
        )


def cargo_build(tree: Path) -> tuple[list[Message], list[Message]]:
    """Builds everything. Gives the programs that hold tests, and the compiler's errors."""
    command = "cargo build --workspace --all-features --all-targets --locked --keep-going --message-format=json"
    built = subprocess.run(command.split(), cwd=tree, capture_output=True, text=True, check=False)
    said = list(map(json.loads, built.stdout.splitlines()))
    errors = [it["message"] for it in said if it["reason"] == "compiler-message" and it["message"]["level"] == "error"]
    if built.returncode != 0 and not errors:
        raise SystemExit(built.stderr)
    return [it for it in said if it.get("executable") and it["profile"]["test"]], errors


def tests(tree: Path) -> list[Test]:
    """Those that `scripts/test` runs, but for the ones in comments. Each is named with its program."""

    def names(program: str, *options: str) -> set[str]:
        lines = subprocess.check_output([program, "--list", "--format=terse", *options], text=True).splitlines()
        return {line.removesuffix(": test") for line in lines}

    return [
        Test(name, it["executable"], Path(it["manifest_path"]).parent)
        for it in cargo_build(tree)[0]
        for name in sorted(names(it["executable"]) - names(it["executable"], "--ignored"))
    ]
