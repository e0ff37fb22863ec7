"""Changes of one operator in emitted Verilog."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

SWAPS = {
    "&": "|", "|": "&", "^": "|", "+": "-", "-": "+", "==": "!=", "!=": "==",
    "<": "<=", "<=": "<", ">": ">=", ">=": ">", "<<": ">>", ">>": "<<", "~": "",
}  # fmt: skip
OPERATOR = re.compile(r"(?<= )(?:[&|^+-]|[=!]=|<[<=]?|>[>=]?)(?= )|~")
# The first `<=` of a statement that is outside all parentheses is an assignment.
ASSIGNMENT = re.compile(r"[\w\]}] (<=) ")
MODULE = re.compile(r"^module (\w+).*?^endmodule", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Mutant:
    module: str
    line: str
    """The line as it becomes, with the change in «»."""
    offset: int
    old: str

    def apply(self, verilog: str) -> str:
        return verilog[: self.offset] + SWAPS[self.old] + verilog[self.offset + len(self.old) :]


def mutants(verilog: str) -> Iterator[Mutant]:
    for module in MODULE.finditer(verilog):
        start = module.start()
        for line in module[0].splitlines(keepends=True):
            code = "" if "for (" in line else line.partition("//")[0]
            outside = (it.start(1) for it in ASSIGNMENT.finditer(code) if _is_outside(code[: it.start(1)]))
            assignment = next(outside, None) if " = " not in code else None
            for found in OPERATOR.finditer(code):
                if found.start() != assignment:
                    shown = f"{code[: found.start()]}«{found[0]} → {SWAPS[found[0]]}»{code[found.end() :]}"
                    yield Mutant(module[1], shown.strip(), start + found.start(), found[0])
            start += len(line)


def _is_outside(before: str) -> bool:
    return before.count("(") == before.count(")")
