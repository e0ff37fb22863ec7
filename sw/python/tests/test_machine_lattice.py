"""A lattice program that is driven from Python has one result on every mesh."""

import numpy as np
import pytest
from scipy.special import ellipk

import troop

SUMS = """/include <lattice>
constant n = 4
lattice n, n, n
field real u, v
real total, mean, where_is, drawn

subroutine fill(field real w)
  forall s; w[s] = w[s] + random(); endforall
  drawn = drawn + random()
end
subroutine shift(field real to, field real from)
  forall s; to[s] = from[s + x]; endforall
end
subroutine add(real sum)
  forall s; sum = sum + u[s]; endforall
end
subroutine scale(); mean = total / volume; end
subroutine combine(real sum); sum = global_sum(sum); end
subroutine show(real it); write it; end
subroutine find(real value, real place)
  forall s
    where (u[s] == value); place = s.y; endwhere
  endforall
end
"""


@pytest.mark.parametrize("mesh", ["1x1x1", "2x2x2", "4x2x1"])
def test_calls_draw_the_numbers_of_the_same_calls_in_a_program(mesh):
    options = {"on": "model", "seed": 3, "strict": True}
    whole = troop.run(SUMS + "call fill(u)\n" * 2 + "call fill(v)\n" * 3, outputs=["u", "v", "drawn"], **options)
    machine = troop.Machine(SUMS + "call fill(u)\npause\ncall fill(v)", mesh=mesh, **options)
    machine.call("fill", "u")
    machine.run()
    machine.call("fill", "v")
    machine.run()
    machine.call("fill", "v")
    assert np.array_equal(machine["u"], whole["u"]) and np.array_equal(machine["v"], whole["v"])
    assert machine.value("drawn") == whole["drawn"].flat[0]


def test_one_field_under_two_names_is_refused():
    machine = troop.Machine(SUMS, on="model")
    u = machine["u"] = np.arange(64.0).reshape(4, 4, 4)
    with pytest.raises(troop.CompileError, match="order of sites"):
        machine.call("shift", "u", "U")
    machine.call("shift", "v", "u")
    assert np.array_equal(machine["v"], np.roll(u, -1, 0))


def test_a_share_is_followed_from_call_to_call():
    machine = troop.Machine(SUMS, on="model", echo=None)
    machine["u"] = 1
    machine.call("add", "total")
    machine.call("add", "total")
    machine.call("scale")
    for use in (
        lambda: machine.call("show", "total"),
        lambda: machine.call("show", "mean"),
        lambda: machine.value("total"),
    ):
        with pytest.raises(troop.Error, match="each node's part of a sum"):
            use()
    assert machine["total"].sum() == 128
    machine.call("combine", "total")
    machine.call("combine", "mean")
    machine.call("show", "total")
    assert (machine.lines, machine.value("mean")) == (["128.0"], 2)
    with pytest.raises(troop.Error, match="same on every node already"):
        machine.call("combine", "total")
    for start in ("total", 5.0):
        with pytest.raises(troop.Error, match="every node would count"):
            machine.call("add", start)
    with pytest.raises(troop.Error, match="each node's part of a sum"):
        machine.call("add", np.zeros(()))
    machine["total"] = 0
    machine.call("add", "total")
    assert machine["total"].sum() == 64


def test_a_share_is_followed_across_a_pause():
    machine = troop.Machine(SUMS + "call add(total)\npause\nwrite global_sum(total), mean", on="model", echo=None)
    machine["u"], machine["total"] = 1, 3
    with pytest.raises(troop.Error, match="every node would count"):
        machine.run()
    machine["total"] = 0
    machine.run()
    with pytest.raises(troop.Error, match="`total` holds each node's part"):
        machine.call("show", "total")
    machine.call("add", "total")
    machine.call("scale")
    with pytest.raises(troop.Error, match="`mean` holds each node's part"):
        machine.run()
    machine.call("combine", "mean")
    machine.run()
    assert machine.lines == ["128.0 2.0"]


def test_every_node_is_given_what_a_sweep_picks():
    machine = troop.Machine(SUMS, on="model")
    machine["u"] = np.arange(64.0).reshape(4, 4, 4)
    machine.call("find", 16 + 4 * 3, "where_is")
    assert machine.value("where_is") == 3


@pytest.mark.parametrize("n, mesh", [(5, (1, 1, 1)), (32, (8, 8, 4))])
def test_the_default_mesh_suits_the_lattice(n, mesh):
    machine = troop.Machine(SUMS, on="model", constants={"n": n})
    u = machine["u"] = np.random.default_rng(n).random((n, n, n))
    machine.call("add", "total")
    machine.call("combine", "total")
    assert machine.mesh == mesh and machine.value("total") == pytest.approx(u.sum(), rel=1e-6)


DOUBLES = """/include <lattice>
lattice 4, 4, 4
field double real u, v
field double real walled fixed x
double real total
double complex z

subroutine shift(field double real to, field double real from, double real factor)
  forall s; to[s] = factor * from[s + x]; endforall
end
subroutine add(double real sum)
  forall s; sum = sum + u[s]; endforall
end
subroutine combine(double real sum); sum = global_sum(sum); end
subroutine square(double complex it); it = it * it; end
"""


def test_doubles_keep_their_digits():
    machine = troop.Machine(DOUBLES, on="model")
    u = machine["u"] = machine["walled"] = np.random.default_rng(1).random((4, 4, 4))
    shifted = np.roll(u, -1, 0) / 3
    machine.call("shift", "v", "u", 1 / 3)
    np.testing.assert_allclose(machine["v"], shifted, rtol=1e-13)
    machine.call("shift", "v", "walled", 1 / 3)
    shifted[-1] = 0
    np.testing.assert_allclose(machine["v"], shifted, rtol=1e-13)

    machine.call("add", "total")
    with pytest.raises(troop.Error, match="each node's part of a sum"):
        machine.value("total")
    machine.call("combine", "total")
    with pytest.raises(troop.Error, match="every node would count"):
        machine.call("add", "total")
    assert machine.value("total") == pytest.approx(u.sum(), rel=1e-13)

    z = machine["z"] = 0.1 + 0.7j
    passed = np.array(z)
    machine.call("square", "z")
    machine.call("square", passed)
    assert machine.value("z") == passed == pytest.approx(z * z, rel=1e-13)
    out = troop.run(DOUBLES + "call square(z)", on="model", inputs={"u": u, "z": z}, outputs=["u", "z"])
    assert (out["u"].dtype, out["z"].dtype) == (machine["u"].dtype, machine["z"].dtype) == (np.float64, np.complex128)
    assert np.array_equal(out["u"], machine["u"]) and np.array_equal(out["z"], machine["z"])


def test_a_call_of_the_libraries_gives_what_a_program_does():
    source = """/include <quarks>
    lattice 4, 4, 2, 2
    field su3 u[4]
    field double spinor psi, point antiperiodic t
    real residual
    subroutine heat(real beta); heat_bath(u, beta); end
    subroutine invert(field double spinor result, double real kappa)
      point[site(0, 0, 0, 0)].[0, 0] = 1
      residual = solve(result, u, point, kappa, 1e-11)
    end
    """
    options = {"on": "model", "seed": 2, "strict": True, "level": 1}
    links = np.broadcast_to(np.eye(3), (4, 4, 2, 2, 4, 3, 3))
    whole = troop.run(
        source + "call heat(6.0)\ncall invert(psi, 0.0625)", inputs={"u": links}, outputs=["psi"], **options
    )
    machine = troop.Machine(source, mesh="4x2x1", **options)
    machine["u"] = links
    machine.call("heat", 6)
    machine.call("invert", "psi", 0.0625)
    assert 0 < machine.value("residual") < 1e-11
    np.testing.assert_allclose(machine["psi"], whole["psi"], atol=1e-10)


ISING = """/include <lattice>
lattice 32, 32
field real spin
real energy

subroutine sweep(integer times, real beta)
  integer i, half
  real bonds
  do i = 1, times
    do half = 0, 1
      forall s parity half
        bonds = spin[s] * (spin[s + x] + spin[s - x] + spin[s + y] + spin[s - y])
        where (1 - random() <= exp(-2 * beta * bonds)); spin[s] = -spin[s]; endwhere
      endforall
    enddo
  enddo
end
subroutine measure()
  energy = 0
  forall s; energy = energy - spin[s] * (spin[s + x] + spin[s + y]); endforall
  energy = global_sum(energy) / volume
end
"""


@pytest.mark.parametrize("beta", [0.3, 0.55])
def test_an_ising_chain_has_onsagers_energy(beta):
    """On either side of the critical point, where 32 sites are many correlation lengths."""
    energies = []
    with troop.Machine(ISING, on="model", mesh=(8, 8, 1), seed=1) as machine:
        machine["spin"] = 1
        machine.call("sweep", 100, beta)
        for _ in range(1000):
            machine.call("sweep", 2, beta)
            machine.call("measure")
            energies.append(machine.value("energy"))
    bins = np.reshape(energies, (25, -1)).mean(axis=1)
    error = bins.std(ddof=1) / np.sqrt(len(bins))
    k = 2 * np.sinh(2 * beta) / np.cosh(2 * beta) ** 2
    onsager = -(1 + 2 / np.pi * (2 * np.tanh(2 * beta) ** 2 - 1) * ellipk(k**2)) / np.tanh(2 * beta)
    assert error < 0.003 and abs(bins.mean() - onsager) < 3 * error
