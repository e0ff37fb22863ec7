"""Plots the Ising model's magnetisation on both sides of its critical point, as it cools.

pip install ./sw/python matplotlib && python examples/ising.py ising.png
"""

import sys

import numpy as np
from matplotlib.figure import Figure

import troop

N, WARMUP, BINS, MEASUREMENTS, SWEEPS = 16, 200, 10, 10, 5

SOURCE = """
/include <lattice>
constant n = 16
lattice n, n, n
field real spin
real magnet

subroutine metropolis(integer sweeps, real beta)
  integer sweep, half
  real bonds
  do sweep = 1, sweeps
    do half = 0, 1
      forall s parity half
        bonds = spin[s] * (spin[s + x] + spin[s - x] + spin[s + y] + spin[s - y] + spin[s + z] + spin[s - z])
        where (1 - random() <= exp(-2 * beta * bonds)); spin[s] = -spin[s]; endwhere
      endforall
    enddo
  enddo
end

subroutine measure()
  magnet = abs(volume_sum(spin)) / volume
end
"""


def magnetisation(machine: troop.Machine, beta: float) -> tuple[float, float]:
    """The mean, and its error from the scatter of bins."""
    machine.call("metropolis", WARMUP, beta)
    values = np.empty((BINS, MEASUREMENTS))
    for index in np.ndindex(values.shape):
        machine.call("metropolis", SWEEPS, beta)
        machine.call("measure")
        values[index] = machine.value("magnet")
    return values.mean(), values.mean(axis=1).std(ddof=1) / np.sqrt(BINS)


betas = np.linspace(0.19, 0.27, 17)
with troop.Machine(SOURCE, on="model", mesh=(8, 8, 8), constants={"n": N}) as machine:
    machine["spin"] = np.random.default_rng().choice([-1, 1], (N, N, N))
    means, errors = zip(*(magnetisation(machine, beta) for beta in betas), strict=True)

figure = Figure(figsize=(5, 3), layout="constrained")
axes = figure.subplots()
axes.errorbar(betas, means, errors, fmt="o-", markersize=3)
axes.axvline(0.22165, color="grey", linestyle=":", label="the critical point")
axes.set(xlabel="β", ylabel="magnetisation", title=f"{N}³ spins on 512 nodes")
axes.legend()
figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "ising.png")
