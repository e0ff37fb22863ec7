"""Whole problems, against SciPy and published results."""

import os
import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import scipy.fft
import scipy.optimize
import scipy.sparse.linalg

import troop

plain = SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("plain_qcd.py"))))

needs_data = pytest.mark.skipif("TROOP_DATA" not in os.environ, reason="needs TROOP_DATA")

# What version 0.1.0's `dirac` took to reach 1e-5 at κ = 0.15 on this field, with no preconditioning.
PLAIN_FLOPS = 354_664_576


def real_field():
    return np.load(Path(os.environ["TROOP_DATA"], "gauge/l4444.npy"))


def point(spin=0, colour=0):
    source = np.zeros((4, 4, 4, 4, 4, 3), complex)
    source[0, 0, 0, 0, spin, colour] = 1
    return source


def test_poissons_equation_with_fixed_edges_and_no_mesh():
    source = """/include <lattice>
        lattice 37, 37, 37
        field real charge, u, residual, p, image fixed x, y, z
        real norm, last, start, step
        residual = charge; p = residual; start = volume_sum(residual * residual); norm = start
        while (all(norm > 1e-12 * start))
          image = 6 * p - p[s + x] - p[s - x] - p[s + y] - p[s - y] - p[s + z] - p[s - z]
          step = norm / volume_sum(p * image)
          u = u + step * p; residual = residual - step * image
          last = norm; norm = volume_sum(residual * residual)
          p = residual + norm / last * p
        endwhile"""
    charge = np.random.default_rng(1).normal(size=(37, 37, 37)).astype(np.float32)
    found = troop.run(source, on="model", inputs={"charge": charge}, outputs=["u"])["u"]
    along = 2 - 2 * np.cos(np.pi * np.arange(1, 38) / 38)
    modes = scipy.fft.dstn(charge.astype(float), type=1) / (along + along[:, None] + along[:, None, None])
    assert plain.distance(found, scipy.fft.idstn(modes, type=1)) < 1e-5


@needs_data
@pytest.mark.parametrize("tolerance", [1e-5, 1e-12])
def test_the_solver_on_a_published_field(tolerance):
    u, constants = real_field(), {"kappa": 0.15, "tolerance": tolerance}
    out = troop.run("dirac", on="model", constants=constants, inputs={"u": u}, outputs=["psi"], echo=None)
    residual = plain.distance(out["psi"] - 0.15 * plain.hopping(u.astype(complex), out["psi"], [1] * 4), point())
    print(f"residual {residual:.3g}, {out.stats['flops'] / PLAIN_FLOPS:.3f} of the flops")
    assert residual <= tolerance and (tolerance < 1e-5 or out.stats["flops"] <= 0.6 * PLAIN_FLOPS)


@needs_data
def test_the_pions_correlator_on_a_published_field():
    u, shape = real_field().astype(complex), point().shape

    def wilson(flat):
        return flat - 0.15 * plain.hopping(u, flat.reshape(shape), (1, 1, 1, -1)).ravel()

    operator, expected = scipy.sparse.linalg.LinearOperator((point().size,) * 2, wilson, dtype=complex), 0
    for spin, colour in np.ndindex(4, 3):
        psi, status = scipy.sparse.linalg.gmres(operator, point(spin, colour).ravel(), rtol=1e-9)
        assert status == 0
        expected += (abs(psi.reshape(shape)) ** 2).sum(axis=(0, 1, 2, 4, 5))
    with troop.Machine("pion", on="model", constants={"nt": 4, "tolerance": 1e-8}) as machine:
        machine["u"] = u
        machine.call("measure")
        assert machine.value("correlator") == pytest.approx(expected, rel=1e-6)


@pytest.mark.skipif("TROOP_PHYSICS" not in os.environ, reason="long: physics")
def test_the_pions_mass_is_the_published_one():
    """docs/guides/pion.md gives the sources."""
    published, times, correlators = [(0.6876, 0.0031), (0.6897, 0.0020)], np.arange(6, 11), []
    with troop.Machine("pion", on="model", constants={"n": 12, "nt": 20, "kappa": 0.16}, seed=1) as machine:
        machine.call("update", 300)
        for _ in range(24):
            machine.call("update", 100)
            machine.call("measure")
            correlators.append(machine.value("correlator").astype(float))
            print(*correlators[-1], flush=True)

    def mass(sample):
        mean = np.mean(sample, axis=0)
        logs = np.log(mean[times] + mean[-times])
        return scipy.optimize.curve_fit(lambda t, m, c: c + np.log(np.cosh(m * (t - 10))), times, logs, (1, 0))[0][0]

    samples = [mass(np.delete(correlators, left_out, axis=0)) for left_out in range(len(correlators))]
    found, error = mass(correlators), np.std(samples) * np.sqrt(len(samples) - 1)
    print(f"the pion's mass is {found:.4f} ± {error:.4f}")
    assert error < 0.015 and all(abs(found - theirs) < 3 * np.hypot(error, its) for theirs, its in published)
