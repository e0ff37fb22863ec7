"""Plots the Ising model's magnetisation on both sides of its critical point.

pip install ./sw/python matplotlib && python examples/ising.py ising.png
"""

import sys

import numpy as np
from matplotlib.figure import Figure

import troop

N, SWEEPS = 16, 400


def magnetisation(beta: float) -> float:
    constants = {"n": N, "beta": beta, "warmup": SWEEPS, "sweeps": SWEEPS}
    out = troop.run("ising", mesh=(8, 8, 8), on="model", constants=constants, outputs=["magnet"], echo=None)
    return float(out["magnet"].flat[0]) / N**3 / SWEEPS


betas = np.linspace(0.19, 0.27, 17)
figure = Figure(figsize=(5, 3), layout="constrained")
axes = figure.subplots()
axes.plot(betas, [magnetisation(beta) for beta in betas], "o-")
axes.axvline(0.22165, color="grey", linestyle=":", label="the critical point")
axes.set(xlabel="β", ylabel="magnetisation", title=f"{N}³ spins on 512 nodes")
axes.legend()
figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "ising.png")
