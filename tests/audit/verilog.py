"""Plants changes of one operator in emitted Verilog. Each lies dormant unless $MUTANT is its number.

A mutant's number is a hash of the seed, its line and its module's ports, so it is the same in every design that
has that module, and the lowest numbers are a fair sample.
"""

import hashlib
import json
import os
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

SWAPS = {
    "&": "|", "|": "&", "^": "|", "+": "-", "-": "+", "==": "!=", "!=": "==",
    "<": "<=", "<=": "<", ">": ">=", ">=": ">", "<<": ">>", ">>": "<<", "~": "",
}  # fmt: skip
OPERATOR = re.compile(r"(?<= )(?:[&|^+-]|[=!]=|<[<=]?|>[>=]?)(?= )|~")
MODULE = re.compile(r"^module (\w+) \((.*?)^\);\n(.*?)^endmodule", re.MULTILINE | re.DOTALL)
CONSTANT = re.compile(r"\s*(for|localparam|initial)\b")
# These tops are made by tests of the emitter and by examples.
STRANGERS = ("traps", "loose", "timed_station", "bench", "player")

NUMBERS = 2**31
PLANTED = NUMBERS // 6
CHOSEN = r"""  reg [31:0] mutant;
  initial mutant = $c32("atoi(getenv(\"MUTANT\"))");
"""
REACHED = r"""  initial $c("{ FILE* log = fopen(getenv(\"REACHED\"), \"a\"); fputs(\"%s\\n\", log); fclose(log); }");
"""


def expressions(code: str) -> Iterator[tuple[int, int]]:
    """Where a line has a condition, a port's value, or the right side of an assignment."""
    depth = opened = 0
    for found in re.finditer(r"[()]| <?= ", code):
        if found[0] == "(":
            opened, depth = (opened if depth else found.end()), depth + 1
        elif found[0] == ")":
            depth -= 1
            if depth == 0:
                yield opened, found.start()
        elif depth == 0:
            yield found.end(), code.rindex(";")
            return


class Planter:
    def __init__(self, seed: str) -> None:
        self.seed = seed
        self.found: dict[int, str] = {}

    def module(self, found: re.Match[str]) -> str:
        name, ports, body = found.groups()
        kind, repeats, lines = re.findall(r"(\w+),?$", ports, re.MULTILINE), Counter[str](), []
        for line in body.splitlines(keepends=True):
            repeats[line] += 1
            lines.append(line if CONSTANT.match(line) else self.line(line, name, f"{kind}{repeats[line]}"))
        return f"module {name} ({ports});\n{CHOSEN}{''.join(lines)}endmodule"

    def line(self, line: str, module: str, context: str) -> str:
        code = line.partition("//")[0]
        for start, end in reversed(list(expressions(code))):
            choices = ""
            for found in OPERATOR.finditer(code, start, end):
                before, new, after = code[: found.start()], SWAPS[found[0]], code[found.end() :]
                shown = f"{before}«{found[0]} → {new}»{after}".strip()
                digest = hashlib.sha256(f"{self.seed} {context} {shown}".encode()).digest()
                number = int.from_bytes(digest) % NUMBERS
                self.found[number] = f"{module}: {shown}"
                if number < PLANTED:
                    choices += f"mutant == {number} ? ({before[start:]}{new}{code[found.end() : end]}) : "
            if choices:
                line = f"{line[:start]}{choices}({line[start:end]}){line[end:]}"
        return line


def plant(design: Path) -> None:
    """Adds what might be planted to the file $FOUND. The design will add what is to the file $REACHED."""
    verilog, planter = design.read_text("utf-8"), Planter(os.environ["MUTANT_SEED"])
    if MODULE.findall(verilog)[-1][0].startswith(STRANGERS):
        return
    start, _, end = MODULE.sub(planter.module, verilog).rpartition("endmodule")
    planted = " ".join(str(number) for number in planter.found if number < PLANTED)
    design.write_text(f"{start}{REACHED % planted}endmodule{end}", "utf-8")
    with open(os.environ["FOUND"], "ab", buffering=0) as log:
        log.write(json.dumps(planter.found).encode() + b"\n")


def planted(log: Path) -> tuple[list[tuple[int, str]], int]:
    """The mutants, from the lowest number up, and how many there were to choose from."""
    designs = sorted(map(json.loads, log.read_text("utf-8").splitlines()), key=len, reverse=True)
    found = {int(number): name for design in designs for number, name in design.items()}
    return [(number, found[number]) for number in sorted(found) if number < PLANTED], len(found)


if __name__ == "__main__":
    plant(Path(sys.argv[1]))
