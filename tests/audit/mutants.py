"""Tests the tests: plants faults in the Verilog and in the Rust, wakes one at a time, and sees whether a test fails.

Run again on the same folder, it takes in the checkout's new tests and goes on with the mutants that are not caught.
"""

import argparse
import filecmp
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import rust
import verilog
from suite import TIMED_OUT, Test, tests

FLOOR = 0.75
"""No share can be promised of a fresh sample, but below this one the tests have decayed."""
COUNT = 150
"""Of each kind, in a sample."""
SAMPLES = 2
"""One to write tests for, and a fresh one to report."""


@dataclass
class Hunter:
    """A test that passes while all mutants sleep."""

    test: Test
    seconds: float
    reaches: set[int]
    misses: set[int] = field(default_factory=set)
    # By the file or module of the mutant.
    tried: Counter[str] = field(default_factory=Counter)
    caught: Counter[str] = field(default_factory=Counter)

    def promise(self, place: str) -> float:
        """A guess at its catches a second."""
        usual = (self.caught.total() + 0.1) / (self.tried.total() + 1)
        return (self.caught[place] + usual) / (self.tried[place] + 1) / (self.seconds + 0.05)


class Hunt:
    def __init__(self, folder: Path, seed: int) -> None:
        self.folder, self.tree, self.found = folder, folder / "tree", folder / "found"
        self.hunters: dict[Test, Hunter] = {}
        self.catches: dict[int, Test] = {}
        self.variables = {
            "PATH": f"{Path(__file__).resolve().parent}:{os.environ['PATH']}",
            "REAL_VERILATOR": shutil.which("verilator_bin") or "",
            "TROOP_CACHE": str(folder / "cache"),
            "FOUND": str(self.found),
            "MUTANT_SEED": str(seed),
        }
        folder.mkdir()
        self.found.touch()
        copy_sources(self.tree)
        if (built := Path(os.environ.get("CARGO_TARGET_DIR", "target")) / "debug").exists():
            shutil.copytree(built, self.tree / "target/debug", ignore=shutil.ignore_patterns("incremental"))
        self.in_rust, self.among_rust = rust.plant(self.tree, seed, SAMPLES * COUNT)

    def enlist(self, test: Test) -> None:
        """Runs it, and once more if building a simulator may have spoilt its time."""
        for _ in range(2):
            with tempfile.NamedTemporaryFile("r", dir=self.folder) as log:
                start, designs = time.monotonic(), self.found.stat().st_size
                status = test.run(self.variables | {"MUTANT": "0", "REACHED": log.name}, 900)
                hunter = Hunter(test, time.monotonic() - start, set(map(int, log.read().split())))
            if hunter.seconds < 1 or designs == self.found.stat().st_size:
                break
        if status == 0:
            self.hunters[test] = hunter
        else:
            print(f"leaving out {test.name}, which fails with no mutant awake", file=sys.stderr)

    def catch(self, number: int, name: str, seconds: float) -> Test | None:
        """Tries the tests that reach it, the most promising first, for about `seconds`."""
        place, variables = name.partition(":")[0], self.variables | {"MUTANT": str(number), "REACHED": os.devnull}
        untried = (it for it in self.hunters.values() if number in it.reaches and number not in it.misses)
        for hunter in sorted(untried, key=lambda it: -it.promise(place)):
            if number in self.catches or hunter.seconds > seconds:
                continue
            seconds -= hunter.seconds
            # A test must hang for far longer than it takes, or fail twice.
            status = hunter.test.run(variables, 10 + 5 * hunter.seconds)
            if status and status not in TIMED_OUT:
                status = hunter.test.run(variables, 10 + 5 * hunter.seconds)
            hunter.tried[place] += 1
            if status:
                hunter.caught[place] += 1
                self.catches[number] = hunter.test
            else:
                hunter.misses.add(number)
        return self.catches.get(number)


def copy_sources(tree: Path) -> None:
    """Brings the tree up to date with the checkout, but for the files that hold mutants."""
    for name in subprocess.check_output(["git", "ls-files", "-z"], text=True).split("\0")[:-1]:
        copy = tree / name
        if not copy.exists() or not (filecmp.cmp(name, copy, shallow=False) or rust.is_planted(copy)):
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(name, copy)


def report(hunt: Hunt, sample: int, seconds: float, pool: ThreadPoolExecutor) -> bool:
    """Prints each mutant's fate. Gives whether enough were caught."""
    is_met = True
    kinds = {"Rust": (hunt.in_rust, hunt.among_rust), "Verilog": verilog.planted(hunt.found)}
    for kind, (planted, among) in kinds.items():
        chosen = planted[(sample - 1) * COUNT : sample * COUNT]
        catches = pool.map(lambda mutant: hunt.catch(mutant[0], mutant[1], seconds), chosen)
        for (number, name), test in zip(chosen, catches, strict=True):
            print(number, name, test.name if test else "MISSED", sep="\t", flush=True)
        caught = sum(number in hunt.catches for number, _ in chosen)
        print(f"{kind}: {caught} of {len(chosen)} were caught, of {among} possible", flush=True)
        is_met &= caught >= FLOOR * COUNT
    return is_met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the changed tree is kept")
    parser.add_argument("--seed", type=int, default=1, help="for a new folder")
    parser.add_argument("--sample", type=int, choices=range(1, SAMPLES + 1), default=SAMPLES)
    parser.add_argument("--seconds", type=float, default=100, help="of tests for each mutant, at most")
    arguments = parser.parse_args()
    state = arguments.folder / "state"
    hunt = pickle.loads(state.read_bytes()) if state.exists() else Hunt(arguments.folder.resolve(), arguments.seed)
    try:
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            copy_sources(hunt.tree)
            print("the mutants are planted; finding which tests reach them", file=sys.stderr)
            present = tests(hunt.tree)
            hunt.hunters = {test: hunt.hunters[test] for test in present if test in hunt.hunters}
            list(pool.map(hunt.enlist, [test for test in present if test not in hunt.hunters]))
            sys.exit(not report(hunt, arguments.sample, arguments.seconds, pool))
    finally:
        state.write_bytes(pickle.dumps(hunt))


if __name__ == "__main__":
    main()
