"""Sums the counts that simulators have left in a folder, and prints the share of each block that was exercised.

A point is a branch or a bit of a module, however many instances that has. A block's row is that of the design
in which most of its points were met.
"""

import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

# A point belongs to the innermost instance that has one of these names.
BLOCKS = (
    "fma", "mad", "commuter", "zcpu", "mesh", "station", "fifo", "net_out", "net_in", "router", "rn1", "wapers",
)  # fmt: skip
ALIASES = {"router": "rn1"}
BLOCK = re.compile(rf".*\.({'|'.join(BLOCKS)})(?:s?_[\d_*]+)?(?:\.|$)")
KINDS = ("line", "toggle")

Counts = dict[str, list[int]]
"""For each kind of point, how often each was met."""


def designs(folder: Path) -> list[Counter[str]]:
    sums = defaultdict[str, Counter[str]](Counter)
    for path in folder.glob("*.dat"):
        counts = sums[path.stem.rpartition("-")[0]]
        for point, count in re.findall(r"^C '(.*)' (\d+)$", path.read_text("utf-8"), re.MULTILINE):
            counts[point] += int(count)
    return list(sums.values())


def blocks(design: Counter[str]) -> dict[str, Counts]:
    found = defaultdict[str, Counts](lambda: {kind: [] for kind in KINDS})
    for point, count in design.items():
        fields = dict(field.split("\2") for field in point.split("\1")[1:])
        if block := BLOCK.match(fields["h"]):
            kind = "toggle" if fields["page"].startswith("v_toggle") else "line"
            found[ALIASES.get(block[1], block[1])][kind].append(count)
    return found


def met(counts: list[int]) -> int:
    return len(counts) - counts.count(0)


def main() -> None:
    everywhere = list(map(blocks, designs(Path(sys.argv[1]))))
    print("| Block | Lines | Toggles |\n|---|---|---|")
    for block in BLOCKS:
        if rivals := [design[block] for design in everywhere if block in design]:
            best = max(rivals, key=lambda counts: sum(map(met, counts.values())))
            cells = (f"{met(it) / len(it):.1%} of {len(it):,}" if it else "None" for it in best.values())
            print(f"| `{block}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
