"""`troop.run`, from an installed package."""

import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import troop

FOREVER = "real x\nwhile (all(x == 0))\nendwhile"


@pytest.mark.parametrize("on", ["model", "verilator"])
def test_heat_flows_as_in_numpy(on):
    u = np.asfortranarray(np.random.default_rng(1).random((8, 8, 8)))
    out = troop.run("heat.tao", mesh=(2, 2, 2), on=on, constants={"n": np.int64(8), "steps": 3}, inputs={"u": u}, outputs=["u"])
    for _ in range(3):
        u = u / 4 + sum(np.roll(u, by, axis) for by in (1, -1) for axis in range(3)) / 8
    np.testing.assert_allclose(out["u"], u, atol=1e-6)
    assert out["u"].dtype == np.float32 and out.lines[1].startswith("after 3 steps")
    assert (out.stats["backend"], out.stats["nodes"]) == (on, 8)


def test_the_plaquette_is_that_of_numpy():
    u = troop.run("montecarlo", on="model", outputs="u")["u"]
    planes = [
        (u[..., m, :, :] @ np.roll(u[..., n, :, :], -1, m) * (u[..., n, :, :] @ np.roll(u[..., m, :, :], -1, n)).conj())
        for n in range(4)
        for m in range(n)
    ]
    expected = np.sum(planes, dtype=complex).real / (6 * 4**4 * 3)
    found = troop.run("plaquette", on="model", inputs={"u": u}).lines[-1]
    assert float(found.split()[-1]) == pytest.approx(expected, abs=1e-6)


@pytest.mark.skipif("TROOP_DATA" not in os.environ, reason="needs the gauge field in TROOP_DATA")
def test_a_real_field_has_its_published_plaquettes():
    field = Path(os.environ["TROOP_DATA"], "gauge", "lat.sample.l4444")
    out = troop.run("plaquette", on="model", inputs={"u": field}, outputs=["spatial", "temporal"])
    assert [out["spatial"].flat[0], out["temporal"].flat[0]] == pytest.approx([1.794675, 1.774426], abs=2e-6)


def test_a_wrong_source_raises_with_its_place():
    with pytest.raises(troop.CompileError, match="did you mean `total`") as caught:
        troop.run("real total\n  totl = 1", on="model")
    assert (caught.value.line, caught.value.column) == (2, 3)


@pytest.mark.parametrize(
    "options, saying",
    [
        ({"inputs": {"u": np.zeros(3)}}, r"the input `u`: the array has the shape \(3,\)"),
        ({"inputs": {"u": np.full((16, 16, 16), 1j)}}, "the input `u`: .*imaginary"),
        ({"outputs": ["v"]}, "no variable `v`"),
        ({"mesh": (2, 2)}, "three extents"),
        ({"max_cycles": 10}, "still running"),
    ],
)
def test_a_wrong_option_raises(options, saying):
    with pytest.raises(troop.Error, match=saying):
        troop.run("heat", on="model", **options)


def test_an_overflow_warns():
    with pytest.warns(RuntimeWarning, match="overflow"):
        troop.run("real x\nx = 1e30 * (x + 1e30)", on="model")


def test_another_thread_can_run_and_press_ctrl_c(tmp_path):
    def press():
        time.sleep(0.3)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=press).start()
    with pytest.raises(KeyboardInterrupt):
        troop.run(FOREVER, on="model", checkpoint=tmp_path / "saved")
    with pytest.raises(troop.Error, match="still running after [1-9][0-9]{3}"):
        troop.run(FOREVER, on="model", resume=tmp_path / "saved", max_cycles=2)


def test_the_example_draws_its_plot(tmp_path):
    example = Path(__file__).parents[3] / "examples" / "ising.py"
    subprocess.run([sys.executable, example, tmp_path / "ising.png"], check=True)
    assert (tmp_path / "ising.png").read_bytes().startswith(b"\x89PNG")


def test_each_call_has_fresh_numbers_and_says_its_seed():
    def draw(**options):
        return troop.run("real x\nx = random()\nwrite x", on="model", echo=None, **options)

    first = draw()
    assert draw().lines != first.lines and first.stats["seed"] == first.seed
    assert draw(seed=first.seed).lines == first.lines
    with pytest.raises(troop.Error, match=r"replay it with seed=\d+"):
        draw(max_cycles=2)


def test_a_constant_has_the_type_of_its_value():
    def half(j):
        return troop.run("constant j = 1\nwrite j / 2", on="model", constants={"j": j}).lines

    assert [half(j) for j in (3, np.int32(3), 3.0, np.float32(3))] == [["1"], ["1"], ["1.5"], ["1.5"]]


def test_no_file_is_replaced_and_no_input_ignored(tmp_path):
    saved, source = tmp_path / "saved", tmp_path / "p.tao"
    source.write_text(FOREVER)
    for options, saying in [
        ({"checkpoint": source}, "p.tao is the input"),
        ({"checkpoint": saved}, "still running"),
        ({"checkpoint": saved}, "saved exists"),
        ({"resume": saved, "inputs": {"x": 1.0}}, "leave the input `x` out"),
    ]:
        with pytest.raises(troop.Error, match=saying):
            troop.run(source, on="model", max_cycles=100, **options)
