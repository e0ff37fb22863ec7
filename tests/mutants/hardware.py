"""Changes one operator of the emitted Verilog at a time, and sees whether the block's checks notice."""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from operators import Mutant, mutants

GOAL = 0.95


@dataclass
class Block:
    """A design, built in a cache of its own."""

    name: str
    commands: list[list[str]]
    """Its checks. The first design that they build is the one to change."""
    folder: Path

    def passes(self, seconds: float) -> bool:
        variables = os.environ | {
            "PATH": f"{Path(__file__).resolve().parent}:{os.environ['PATH']}",
            "REAL_VERILATOR": shutil.which("verilator_bin") or "",
            "MUTANT_FOLDER": str(self.folder),
            "TROOP_CACHE": str(self.folder.parent / "cache"),
        }
        for command in self.commands:
            limited = ["timeout", "--kill-after=5", str(seconds), *command]
            ran = subprocess.run(limited, cwd=self.folder, env=variables, capture_output=True, text=True, check=False)
            if "%Error" in ran.stderr and "design.v" in ran.stderr and "converge" not in ran.stderr:
                sys.exit(f"a mutant of {self.name} cannot be built:\n{ran.stderr}")
            if ran.returncode != 0:
                return False
        return True

    def original(self) -> str:
        return (self.folder / "original.v").read_text("utf-8")

    def catches(self, mutant: Mutant, seconds: float) -> bool:
        (self.folder / "mutant.v").write_text(mutant.apply(self.original()), "utf-8")
        entry = Path((self.folder / "entry").read_text("utf-8").strip())
        for built in [entry, *entry.parent.glob("index-*")]:
            shutil.rmtree(built, ignore_errors=True)
        return not self.passes(seconds)


def blocks(folder: Path) -> list[Block]:
    cargo = "cargo build --workspace --all-features --all-targets --locked --message-format=json"
    built = map(json.loads, subprocess.check_output(cargo.split(), text=True).splitlines())
    programs = {(it["target"]["name"], it["profile"]["test"]): it["executable"] for it in built if it.get("executable")}

    def regress(suite: str, seeds: range) -> list[list[str]]:
        # No waveform can be saved there, so a failure is not built again for one.
        line = [programs["troop", False], "regress", "--waves", os.devnull, "--suite", suite, "--seeds", "1"]
        return [[*line, "--seed", str(seed)] for seed in seeds]

    checks = {
        "fma": regress("fma", range(5)),
        "fifo": regress("fifo", range(2)),
        "rn1": regress("rn1", range(4)),
        "wapers": [*regress("wapers", range(2)), [programs["wapers", True]]],
        # These seeds choose the mesh 3x2x1.
        "station": regress("machine", range(2, 120, 3)),
        "cluster": [*regress("network", range(4)), [programs["network", True]]],
    }
    return [Block(name, commands, folder / name) for name, commands in checks.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=150)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        # A line that several designs share, or that one repeats, is changed in the smallest and only once.
        places: dict[str, tuple[Block, Mutant, float]] = {}
        for block in blocks(Path(folder)):
            block.folder.mkdir()
            start = time.monotonic()
            if not block.passes(3600):
                sys.exit(f"the checks of {block.name} fail without any change")
            seconds = 30 + 3 * (time.monotonic() - start)
            for mutant in mutants(block.original()):
                places.setdefault(mutant.line, (block, mutant, seconds))

        caught = 0
        for block, mutant, seconds in random.Random(arguments.seed).sample(list(places.values()), arguments.count):
            is_caught = block.catches(mutant, seconds)
            caught += is_caught
            print("caught" if is_caught else "MISSED", mutant.module, mutant.line, sep="\t", flush=True)
    print(f"{caught} of {arguments.count} were caught, from {len(places)} possible")
    sys.exit(caught < GOAL * arguments.count)


if __name__ == "__main__":
    main()
