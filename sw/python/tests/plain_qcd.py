"""Lattice QCD in NumPy, written from the formulas. Fields have the axes x, y, z, t, and then their own."""

import numpy as np
from scipy.linalg import expm

PAULI = np.array([[[0, 1], [1, 0]], [[0, -1j], [1j, 0]], [[1, 0], [0, -1]], [[1, 0], [0, 1]]])
GAMMA = [np.kron([[0, f], [np.conj(f), 0]], sigma) for f, sigma in zip([1j, -1j, 1j, 1], PAULI)]


def dag(m):
    return m.conj().swapaxes(-1, -2)


def trace(m):
    return np.trace(m, axis1=-2, axis2=-1)


def ahead(field, axis, by=1):
    return np.roll(field, -by, axis)


def noise(shape, seed):
    return np.random.default_rng(seed).normal(size=(*shape, 2)) @ [1, 1j]


def algebra(m):
    """The traceless anti-Hermitian part."""
    m = (m - dag(m)) / 2
    return m - trace(m)[..., None, None] * np.eye(3) / 3


def links(extents, roughness, seed=1):
    return expm(roughness * algebra(noise((*extents, 4, 3, 3), seed)))


def path(u, steps):
    """The product of the links along steps, each an axis and ±1, from every site."""
    product = np.eye(3) * np.ones_like(u[..., 0, :, :])
    for axis, way in reversed(steps):
        link = u[..., axis, :, :]
        product = link @ ahead(product, axis) if way > 0 else ahead(dag(link) @ product, axis, -1)
    return product


def loop(u, mu, nu, width, height):
    steps = [(mu, 1)] * width + [(nu, 1)] * height + [(mu, -1)] * width + [(nu, -1)] * height
    return trace(path(u, steps)).real.mean() / 3


def detours(u, axes=4):
    """For each link along those axes, the sum of the paths of three links between its ends."""

    def around(mu):
        return sum(path(u, [(nu, way), (mu, 1), (nu, -way)]) for nu in range(axes) if nu != mu for way in (1, -1))

    return np.stack([around(mu) for mu in range(axes)], axis=4)


def project(m):
    left, _, right = np.linalg.svd(m)
    return left @ right / np.linalg.det(left @ right)[..., None, None] ** (1 / 3)


def hopping(u, psi, edges):
    """`edges` has the factor for each axis: 1, -1 or 0."""
    total = 0
    for mu, gamma in enumerate(GAMMA):
        link = u[..., mu, :, :].copy()
        np.moveaxis(link, mu, 0)[-1] *= edges[mu]
        total = total + (np.eye(4) - gamma) @ ahead(psi, mu) @ link.swapaxes(-1, -2)
        total = total + (np.eye(4) + gamma) @ ahead(psi @ link.conj(), mu, -1)
    return total


def distance(a, b):
    return np.linalg.norm(a - b) / np.linalg.norm(b)
