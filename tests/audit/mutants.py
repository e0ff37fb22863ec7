"""Tests the tests: plants faults in the Verilog and in the Rust, wakes one at a time, and sees whether a test fails."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import rust
import verilog
from suite import TIMED_OUT, Test, tests

GOAL = 0.95


@dataclass
class Hunter:
    """A test that passes while all mutants sleep."""

    test: Test
    seconds: float
    reaches: set[int]
    # By the file or module of the mutant.
    tried: Counter[str] = field(default_factory=Counter)
    caught: Counter[str] = field(default_factory=Counter)
    # Some tests use fixed names and ports.
    lock: threading.Lock = field(default_factory=threading.Lock)

    def promise(self, place: str) -> float:
        """A guess at its catches a second."""
        usual = (self.caught.total() + 0.1) / (self.tried.total() + 1)
        return (self.caught[place] + usual) / (self.tried[place] + 1) / (self.seconds + 0.05)


class Hunt:
    def __init__(self, folder: Path, scratch: str, seed: int) -> None:
        self.folder, self.found = folder, folder / "found"
        self.found.touch()
        self.hunters: list[Hunter] = []
        self.variables = {
            "PATH": f"{Path(__file__).resolve().parent}:{os.environ['PATH']}",
            "REAL_VERILATOR": shutil.which("verilator_bin") or "",
            "TROOP_CACHE": str(folder / "cache"),
            "TMPDIR": scratch,
            "FOUND": str(self.found),
            "MUTANT_SEED": str(seed),
        }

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
            self.hunters.append(hunter)
        else:
            print(f"leaving out {test.name}, which fails with no mutant awake", file=sys.stderr)

    def catch(self, number: int, name: str, seconds: float) -> Test | None:
        """Tries the tests that reach it, the most promising first, for about `seconds`."""
        place, variables = name.partition(":")[0], self.variables | {"MUTANT": str(number), "REACHED": os.devnull}
        for hunter in sorted((it for it in self.hunters if number in it.reaches), key=lambda it: -it.promise(place)):
            if hunter.seconds > seconds:
                continue
            seconds -= hunter.seconds
            with hunter.lock:
                # A test must hang for far longer than it takes, or fail twice.
                status = hunter.test.run(variables, 15 + 5 * hunter.seconds)
                if status and status not in TIMED_OUT:
                    status = hunter.test.run(variables, 15 + 5 * hunter.seconds)
                hunter.tried[place] += 1
                hunter.caught[place] += status != 0
            if status:
                return hunter.test
        return None


def copy_tree(to: Path) -> None:
    """The checkout, with its build if it has one."""
    for name in subprocess.check_output(["git", "ls-files", "-z"], text=True).split("\0")[:-1]:
        (to / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(name, to / name)
    if (built := Path(os.environ.pop("CARGO_TARGET_DIR", "target")) / "debug").exists():
        shutil.copytree(built, to / "target/debug", ignore=shutil.ignore_patterns("incremental"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new one, where the changed tree is left")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=150, help="of each kind")
    parser.add_argument("--seconds", type=float, default=120, help="of tests for each mutant, at most")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    folder.mkdir()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        tree, hunt = folder / "tree", Hunt(folder, scratch, arguments.seed)
        copy_tree(tree)
        in_rust = rust.plant(tree, arguments.seed, arguments.count)
        print("the mutants are planted; finding which tests reach them", file=sys.stderr)
        list(pool.map(hunt.enlist, tests(tree)))
        is_met = True
        for kind, (sample, among) in {"Rust": in_rust, "Verilog": verilog.sample(hunt.found, arguments.count)}.items():
            caught = 0
            catches = pool.map(lambda mutant: hunt.catch(mutant[0], mutant[1], arguments.seconds), sample.items())
            for (number, name), test in zip(sample.items(), catches, strict=True):
                caught += test is not None
                print(number, name, test.name if test else "MISSED", sep="\t", flush=True)
            print(f"{kind}: {caught} of {len(sample)} were caught, of {among} possible", flush=True)
            is_met &= caught >= GOAL * arguments.count
    sys.exit(not is_met)


if __name__ == "__main__":
    main()
