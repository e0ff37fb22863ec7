"""TAO's libraries, against NumPy and SciPy."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.linalg import expm

import troop

plain = SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("plain_qcd.py"))))

EXTENTS = (4, 2, 6, 4)
PRECISIONS = pytest.mark.parametrize("kind, bound", [("", 2e-6), ("double", 1e-13)])


def run(source, extents=EXTENTS, mesh=(2, 1, 3), outputs=(), **inputs):
    source = f"/include <quarks>\nlattice {', '.join(map(str, extents))}\n{source}"
    return troop.run(source, on="model", mesh=mesh, inputs=inputs, outputs=list(outputs), echo=None, seed=1)


@PRECISIONS
def test_loops_are_the_traces_of_their_paths(kind, bound):
    u = plain.links(EXTENTS, 0.3)
    source = f"""field {kind} su3 u[4]; {kind} complex found[5]; integer r
        r = 5; found[0] = plaquette(u); found[1] = plaquette(u, 3, 1)
        found[2] = wilson_loop(u, 2, 3, r, 2); found[3] = wilson_loop(u, 0, 1, 0, 1); found[4] = polyakov_loop(u)"""
    plaquette = np.mean([plain.loop(u, mu, nu, 1, 1) for mu in range(4) for nu in range(mu)])
    line = plain.trace(plain.path(u, [(3, 1)] * 4)).mean() / 3
    expected = [plaquette, plain.loop(u, 3, 1, 1, 1), plain.loop(u, 2, 3, 5, 2), 1, line]
    assert abs(run(source, outputs=["found"], u=u)["found"] - expected).max() < bound


@PRECISIONS
def test_the_exponential_and_the_projection_of_any_matrix(kind, bound):
    m = plain.noise((*EXTENTS, 3, 3), 2)
    sizes = np.geomspace(1e-3, 8, m[..., 0, 0].size).reshape(*EXTENTS, 1, 1)
    source = f"field {kind} su3 m, a, e, p; e = exp(a); p = project(m)"
    a = (sizes * m / np.linalg.norm(m, axis=(-2, -1), keepdims=True)).astype(complex if kind else np.complex64)
    out = run(source, outputs=["e", "p"], m=sizes * m, a=a)
    errors = np.linalg.norm(out["e"] - expm(a.astype(complex)), axis=(-2, -1)) / np.linalg.norm(out["e"], axis=(-2, -1))
    assert (errors < bound / 4 * np.maximum(sizes[..., 0, 0], 1)).all()
    errors = np.linalg.norm(out["p"] - plain.project(m), axis=(-2, -1))
    assert (errors < bound / 2 * np.linalg.cond(m)).all()


@PRECISIONS
def test_smearing_projects_a_blend_of_links_and_staples(kind, bound):
    u = plain.links(EXTENTS, 0.4)
    source = f"""field {kind} su3 u[4], v[4], w; v = u
        forall s; w[s] = staples(u, s + x, 2); endforall
        ape_smear(u, 0.4); ape_smear(v, 0.5, 3)"""
    out = run(source, outputs="uvw", u=u)
    assert plain.distance(out["w"], plain.ahead(plain.dag(plain.detours(u))[..., 2, :, :], 0)) < bound
    assert plain.distance(out["u"], plain.project(0.6 * u + 0.4 / 6 * plain.detours(u))) < bound
    spatial = plain.project(0.5 * u[..., :3, :, :] + 0.5 / 4 * plain.detours(u, 3))
    assert plain.distance(out["v"], np.concatenate([spatial, u[..., 3:, :, :]], axis=4)) < bound


def test_the_flow_follows_its_equation_to_third_order():
    u = plain.links(EXTENTS, 0.4)

    def slope(_, flat):
        v = flat.reshape(u.shape)
        return (-plain.algebra(v @ plain.dag(plain.detours(v))) @ v).ravel()

    exact = solve_ivp(slope, (0, 0.2), u.ravel(), rtol=1e-9, atol=1e-11).y[:, -1].reshape(u.shape)
    source = """field su3 u[4], v[4]; integer k
        subroutine flow(field su3 w[4], integer steps); do k = 1, steps; wilson_flow(w, 0.2 / steps); enddo; end
        v = u; call flow(u, 5); call flow(v, 10)"""
    coarse, fine = (plain.distance(it, exact) for it in run(source, outputs="uv", u=u).values())
    assert fine < 1e-4 and 6 < coarse / fine < 10


@PRECISIONS
def test_wilsons_operator_and_its_even_part(kind, bound):
    u, v, edges = plain.links(EXTENTS, 0.5), plain.noise((*EXTENTS, 4, 3), 3), (0, 1, 1, -1)
    source = f"""field {kind} su3 u[4]; field {kind} spinor v, whole, half fixed x antiperiodic t
        wilson(whole, u, v, 0.13); wilson_even(half, u, v, 0.13)"""
    out, is_even = run(source, outputs=["whole", "half"], u=u, v=v), np.indices(EXTENTS).sum(0) % 2 == 0
    assert plain.distance(out["whole"], v - 0.13 * plain.hopping(u, v, edges)) < bound
    twice = plain.hopping(u, plain.hopping(u, v, edges), edges)
    assert plain.distance(out["half"], (v - 0.13**2 * twice) * is_even[..., None, None]) < bound


@pytest.mark.parametrize("extents, scale", [((4, 2, 6, 4), 1e-12), ((4, 3, 3, 1), 1e20)])
def test_the_solver_reports_its_true_residual(extents, scale):
    u, b, edges = plain.links(extents, 0.5), scale * plain.noise((*extents, 4, 3), 4), (0, 1, 1, -1)
    source = """field double su3 u[4]; field double spinor b, psi fixed x antiperiodic t; real residual
        residual = solve(psi, u, b, 0.12, 1e-11)"""
    out = run(source, extents, outputs=["psi", "residual"], u=u, b=b)
    residual = plain.distance(out["psi"] - 0.12 * plain.hopping(u, out["psi"], edges), b)
    assert residual <= 1e-11 and out["residual"].flat[0] == pytest.approx(residual, rel=0.01, abs=0)


def test_the_solver_fails_aloud():
    source = """/include <quarks>
        lattice 2, 2, 2, 2; field su3 u[4]; field double spinor b, psi; integer steps
        subroutine invert(field double spinor x, real tolerance, integer most)
          write solve(x, u, b, 0.11, tolerance, steps, most)
        end"""
    with troop.Machine(source, on="model", echo=None) as machine:
        machine["u"], b = plain.links((2, 2, 2, 2), 0.5), plain.noise((2, 2, 2, 2, 4, 3), 5)
        machine.call("invert", "psi", 1e-5, 100)
        assert machine.lines[-1] == "0.0" and not machine["psi"].any()
        for x, given, tolerance, most, cause in [
            ("psi", b, 1e-5, 3, "does not converge"),
            ("psi", b, 1e-17, 1000, "rounding keeps"),
            ("psi", b * np.nan, 1e-5, 100, "not finite"),
            ("b", b, 1e-5, 100, "would overwrite the source"),
        ]:
            machine["b"] = given
            with pytest.raises(troop.Error, match=cause):
                machine.call("invert", x, tolerance, most)


def test_a_programs_own_names_do_not_reach_into_a_library():
    names = "real s, x, gamma, trace, dag, dot, norm2, even, volume, pi, exp, staples, project, single, mu, r"
    source = """field su3 u[4]; field spinor a, b; real found[2]
        u = 1; a = 1; heat_bath(u, 6); ape_smear(u, 0.5); wilson_flow(u, 0.1); wilson(b, u, a, 0.1)
        found[0] = plaquette(u); found[1] = wilson_loop(u, 0, 1, 2, 1)"""
    hidden, bare = (run(f"{it}\n{source}", (2, 2, 2, 2), (1, 1, 1), ["found", "b"]) for it in (names, ""))
    assert all((hidden[it] == bare[it]).all() for it in hidden)
