"""Gives Troop's multiply-add new operands on every clock, and compares its results with Python's."""

import random
import struct
from collections import deque
from typing import Any

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import FallingEdge

# From the data sheet, fma.md.
LATENCY = 10
INEXACT = 1 << 4


def bits(number: int) -> int:
    """The nearest binary32."""
    return int.from_bytes(struct.pack(">f", number), "big")


@cocotb.test()
async def rounds_once(dut: Any) -> None:
    Clock(dut.clock, 10, unit="ns").start()
    generator = random.Random(1)
    due: deque[tuple[int, int]] = deque()
    for _ in range(1000):
        await FallingEdge(dut.clock)
        if len(due) == LATENCY:
            assert (int(dut.result.value), int(dut.flags.value)) == due.popleft()

        # Operands of 24 bits are exact in binary32, and their result in the double that `struct` rounds.
        a, b, c = (generator.randrange(1, 1 << generator.randint(1, 24)) for _ in range(3))
        negate_b, negate_c = generator.getrandbits(1), generator.getrandbits(1)
        dut.a.value, dut.b.value, dut.c.value = bits(a), bits(b), bits(c)
        dut.negate_b.value, dut.negate_c.value = negate_b, negate_c

        exact = a * (-b if negate_b else b) + (-c if negate_c else c)
        (rounded,) = struct.unpack(">f", struct.pack(">f", exact))
        due.append((bits(exact), 0 if rounded == exact else INEXACT))
