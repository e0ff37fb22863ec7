"""Prints each clock at which LiteDRAM's checker objects to a stream of commands at 100 MHz."""

import sys
from collections.abc import Generator
from pathlib import Path

from litedram import modules
from litedram.phy import model
from litedram.phy.dfi import Interface
from migen import Signal, run_simulation

PERIOD_NS = 10
CHIPS = [modules.IS42S16160, modules.MT48LC16M16, modules.AS4C32M16, modules.M12L64322A]


def worst(name: str) -> int:
    """The longest of the nanoseconds that LiteDRAM's own tables give the boards' chips."""
    timings = [chip(1e9 / PERIOD_NS, "1:1").get(name) for chip in CHIPS]
    return max(timing[1] for timing in timings if timing is not None)


timings = {name: (None, worst(name)) for name in ["tRP", "tRCD", "tRAS", "tRFC", "tRRD", "tREFI"]}
# It takes a burst to be one beat, and tWR begins at the second of ours.
timings["tWR"] = (None, worst("tWR") + PERIOD_NS)
timings |= {"tCK": PERIOD_NS, "tCCD": (1, None), "tWTR": None, "tFAW": None, "tZQCS": None}
dfi = Interface(addressbits=13, bankbits=2, nranks=1, databits=16)
# It objects by printing, which only its Verilog can do. Its rule for refresh needs 64 ms to judge.
objections = Signal(16)
model.Display = lambda text, *_: objections.eq(objections + 1) if "on bank" in text else []
checker = model.DFITimingsChecker(dfi, 4, 1, timings, refresh_mode=None, memtype="SDR")


def drive() -> Generator[object, int, None]:
    for clock, line in enumerate(Path(sys.argv[1]).read_text().splitlines()):
        command, bank, address = map(int, line.split())
        yield dfi.p0.cs_n.eq(0)
        for bit, pin in enumerate([dfi.p0.we_n, dfi.p0.cas_n, dfi.p0.ras_n]):
            yield pin.eq(~command >> bit & 1)
        yield dfi.p0.bank.eq(bank)
        yield dfi.p0.address.eq(address)
        before = yield objections
        yield
        # What is driven reaches the checker a clock later.
        if (yield objections) != before:
            print(clock - 1)


run_simulation(checker, drive())
