"""The workspace's tests, each in a process of its own."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Message = dict[str, Any]
TIMED_OUT = (124, 137, -9)
# A mutant may allocate or write without end, leave processes behind, or get an address wrong. So a test has a bound
# on its memory, and temporary files, processes and a network of its own, which all end with it.
APART = "prlimit --data=5000000000 --core=0 unshare --map-root-user --pid --fork --kill-child --mount-proc --net"
FURNISH = """
ip link set lo up && mount -t tmpfs -o size=2g tmpfs /dev/shm && TMPDIR=/dev/shm timeout --signal=KILL "$@"
exit
"""


@dataclass(frozen=True)
class Test:
    name: str
    program: str
    folder: Path

    def run(self, variables: dict[str, str], seconds: float) -> int:
        """Gives its exit status."""
        command = [*APART.split(), "bash", "-c", FURNISH, "test", str(seconds), self.program, "--exact", self.name]
        nowhere = subprocess.DEVNULL
        return subprocess.call(
            command, cwd=self.folder, env=os.environ | variables, stdin=nowhere, stdout=nowhere, stderr=nowhere
        )


def cargo_build(tree: Path) -> tuple[list[Message], list[Message]]:
    """Builds everything. Gives the programs that hold tests, and the compiler's errors."""
    command = "cargo build --workspace --all-features --all-targets --locked --keep-going --message-format=json"
    variables = os.environ | {"CARGO_TARGET_DIR": "target"}
    built = subprocess.run(command.split(), cwd=tree, env=variables, capture_output=True, text=True, check=False)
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

    programs, errors = cargo_build(tree)
    if errors:
        raise SystemExit("".join(error["rendered"] for error in errors))
    return [
        Test(name, it["executable"], Path(it["manifest_path"]).parent)
        for it in programs
        for name in sorted(names(it["executable"]) - names(it["executable"], "--ignored"))
    ]
