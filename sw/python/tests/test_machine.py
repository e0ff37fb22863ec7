"""`troop.Machine`: variables, pauses, calls, and what goes wrong."""

import _thread
import os
import shutil
import subprocess
import threading
import time
import warnings
from pathlib import Path

import numpy as np
import pytest

import troop

HEAT = """/include <lattice>
constant n = 4, quarter = 0.25
lattice n, n, n
field real u, v
real rate, total, table[3]
complex z
integer step, count, list[2]

subroutine diffuse(field real to, field real from, real by)
  forall s
    to[s] = from[s] + by * (from[s + x] + from[s - x] + from[s + y] + from[s - y] + from[s + z] + from[s - z] - 6 * from[s])
  endforall
end
subroutine relax(integer times, field real w)
  integer i
  do i = 1, times
    call diffuse(v, w, rate)
    call diffuse(w, v, rate)
    count = count + 1
  enddo
end
subroutine heat(field real w, real sum)
  sum = 0
  forall s; sum = sum + w[s]; endforall
  sum = global_sum(sum)
end
subroutine turn(complex by, real row[3], integer pair[2])
  z = z * by + row[pair[1]]
  pair[0] = pair[0] + 1
end
subroutine look(integer i)
  where (table[0] != 0)
    total = table[i]
  endwhere
  write "saw", total
end
subroutine quit()
  where (rate > 1e6); stop; endwhere
end

do step = 1, 3
  call relax(step, u)
  pause
enddo
write "rounds", count
"""


def diffused(u, rate, times):
    for _ in range(times):
        u = u + rate * (sum(np.roll(u, by, axis) for by in (1, -1) for axis in range(3)) - 6 * u)
    return u


def random_field(n=4):
    return np.random.default_rng(1).random((n, n, n))


@pytest.fixture
def machine():
    with troop.Machine(HEAT, on="model", echo=None) as machine:
        yield machine


def drive(machine):
    """Calls before the main program, at each of its pauses and after it, beside NumPy."""
    u = machine["u"] = random_field()
    machine["rate"] = 0.1
    machine.call("relax", 2, "u")
    u = diffused(u, 0.1, 4)
    for step in (1, 2, 3):
        rate = machine["rate"] = 0.03 * step
        assert machine.run() and machine.state == "paused" and machine.value("step") == step
        machine.call("relax", 1, "u")
        u = diffused(u, rate, 2 * step + 2)
    with pytest.raises(troop.Error, match="index 1 of `table` is out of range: 3"):
        machine.call("look", 3)
    machine["count"] += 100
    assert not machine.run() and machine.state == "ended" and machine.lines == ["rounds 111"]
    machine.call("diffuse", "v", "u", 0.125)
    machine.call("heat", "v", "total")
    np.testing.assert_allclose(machine["v"], diffused(u, 0.125, 1), atol=1e-6)
    assert machine.value("total") == pytest.approx(random_field().sum(), rel=1e-6)
    return machine["v"]


@pytest.mark.parametrize("level", [None, 0, 1, 3])
@pytest.mark.parametrize("mesh", ["1x1x1", "2x2x2", "4x1x2"])
def test_calls_and_the_main_program_share_their_variables(mesh, level):
    with troop.Machine(HEAT, on="model", mesh=mesh, level=level) as machine:
        drive(machine)


def test_the_verilog_gives_the_models_bits_and_cycles(machine):
    with troop.Machine(HEAT, on="verilator") as verilog:
        assert np.array_equal(drive(verilog), drive(machine))
    assert verilog.stats["cycles"] == machine.stats["cycles"] and verilog.stats["backend"] == "verilator"


@pytest.fixture
def board(tmp_path):
    built = Path(os.environ.get("CARGO_TARGET_DIR", Path(__file__).parents[3] / "target"), "debug", "troop")
    command = built if built.exists() else shutil.which("troop")
    if not command:
        pytest.skip("needs the troop command")
    with subprocess.Popen([command, "serve", "--board", "colorlight-i9", "--pty", tmp_path / "board"]) as server:
        try:
            while not (tmp_path / "board").exists():
                assert server.poll() is None
                time.sleep(0.05)
            yield f"serial:{tmp_path / 'board'}"
        finally:
            server.terminate()


def test_a_served_board_is_driven_over_its_serial_line(board):
    with troop.Machine(HEAT, on=board) as machine:
        drive(machine)


def test_calls_make_way_when_program_memory_is_full():
    """Each call has its own copy of `count`, of about 100,000 words."""
    source = """real a, b, c
    subroutine count(real it)
      /for i = 1 to 60 { it = global_sum(it) / nodes + 1 }
    end"""
    machine = troop.Machine(source, on="model", mesh="64x1x1", level=1)
    for name in "abcab":
        machine.call("count", name)
    assert machine.stats["cycles"] / 5 * 3 / 2 > 2**18, "three fit the largest program memory"
    assert [machine.value(name) for name in "abc"] == [120, 120, 60]


def test_the_main_program_sees_what_was_written_at_a_pause():
    source = """real x, y
    integer i, k
    subroutine bump(); x = x + 10; k = k + 10; end
    subroutine wait(integer depth)
      real kept
      kept = x * 3
      if (depth > 0); pause; endif
      y = y + kept
    end
    write x, k
    x = 1; k = 2
    do i = 1, 2
      call wait(i)
      write x, k, y
    enddo"""
    machine = troop.Machine(source, on="model", echo=None)
    machine["x"], machine["k"] = 7, 8
    assert machine.run()
    machine.call("bump")
    machine.call("wait", 1)
    assert machine.run()
    machine["x"], machine["k"] = -1, -2
    assert not machine.run()
    assert machine.lines == ["7.0 8", "11.0 12 36.0", "-1.0 -2 69.0"]


def test_a_run_is_that_of_troop_run():
    options = {"on": "model", "seed": 5, "echo": None}
    whole = troop.run("montecarlo", outputs=["u"], **options)
    with troop.Machine("montecarlo", **options) as machine:
        assert not machine.run()
        assert np.array_equal(machine["u"], whole["u"])
    assert (machine.lines, machine.seed, machine.stats["flops"]) == (whole.lines, 5, whole.stats["flops"])


def test_the_end_is_final_until_a_restart(machine):
    assert [machine.run() for _ in range(4)] == [True, True, True, False]
    with pytest.raises(troop.Error, match="has ended; `restart`"):
        machine.run()
    machine.restart()
    while machine.run():
        pass
    assert machine.lines == ["rounds 6", "rounds 12"]


def test_values_pass_by_reference(machine):
    u, total, pair = random_field(), np.zeros(()), np.array([5, 2])
    machine.call("heat", u, total)
    assert total == pytest.approx(u.sum(), rel=1e-6)
    v = np.zeros_like(u)
    machine.call("DIFFUSE", v, u, "Quarter")
    np.testing.assert_allclose(v, diffused(u, 0.25, 1), atol=1e-6)
    machine.call("diffuse", "V", u, 1)
    np.testing.assert_allclose(machine["v"], diffused(u, 1, 1), atol=1e-5)
    machine["z"] = 1 + 2j
    machine.call("turn", 1j, [10, 20, 30], pair)
    assert (machine.value("z"), list(pair)) == (28 + 1j, [6, 2])
    machine["step"] = 2
    machine.call("relax", "step", "u")
    machine.call("relax", np.int64(3), "u")
    assert machine.value("count") == 5


@pytest.mark.parametrize(
    "call, saying",
    [
        (("relx", 1, "u"), "no subroutine `relx`(?s:.*)did you mean `relax`"),
        (("relax", 1), "takes 2 arguments, not 1"),
        (("relax", 1, "u", 2), "takes 2 arguments, not 3"),
        (("relax", 1, "nothing"), "no variable `nothing`"),
        (("relax", 1, "rate"), "for `w`, not a real"),
        (("relax", "rate", "u"), "takes an integer for `times`, not a real"),
        (("relax", 1.5, "u"), "`times`.*not a whole number"),
        (("relax", 2**31, "u"), "`times`.*does not fit"),
        (("relax", None, "u"), "None is not made of numbers"),
        (("relax", 1, np.zeros(3)), r"`w`.*shape \(3,\)"),
        (("diffuse", "u", "v", 1j), "`by`.*imaginary"),
        (("diffuse", "u", "v", 1e39), "`by`.*too large"),
        (("heat", "u", "count"), "takes a real for `sum`, not an integer"),
        (("heat", "u", np.zeros((), int)), "changes `sum`, and an array of int64"),
    ],
)
def test_a_wrong_call_raises_and_does_nothing(machine, call, saying):
    with pytest.raises(troop.Error, match=saying):
        machine.call(*call)
    assert machine.stats["cycles"] == 0 and machine.run()


def test_variables_have_the_shapes_of_files(machine):
    machine["Table"], machine["u"], machine["list"] = [1, 2, 3], 0.5, [4, 5]
    assert machine["table"].shape == (2, 2, 2, 3) and list(machine.value("table")) == [1, 2, 3]
    assert np.array_equal(machine["u"], np.full((4, 4, 4), 0.5)) and machine["list"].dtype == np.int32
    assert "U" in machine and "w" not in machine and list(machine)[:2] == ["u", "v"]
    machine["rate"] = np.arange(8).reshape(2, 2, 2)
    for wrong, saying in [
        (lambda: machine.value("rate"), "differs from node to node"),
        (lambda: machine["w"], "no variable `w`"),
        (lambda: machine.__setitem__("w", 1), "no variable `w`"),
        (lambda: machine.__setitem__("u", np.zeros((4, 4))), r"shape \(4, 4\)"),
        (lambda: machine.__setitem__("count", 0.5), "not a whole number"),
    ]:
        with pytest.raises(troop.Error, match=saying):
            wrong()


def test_a_fault_under_a_mask_leaves_the_main_program_at_its_pause(machine):
    machine["u"], machine["rate"] = random_field(), 0.1
    assert machine.run()
    with pytest.raises(troop.Error, match=r"<source>:33:.*out of range(?s:.*)total = table\[i\]"):
        machine.call("look", 3)
    assert machine.run()
    np.testing.assert_allclose(machine["u"], diffused(random_field(), 0.1, 6), atol=1e-6)


def test_a_stop_in_a_call_ends_the_program(machine):
    machine.call("quit")
    assert machine.state == "ended"
    machine["table"] = [1, 2, 3]
    machine.call("look", 1)
    assert machine.lines == ["saw 2.0"]


def test_no_call_is_made_at_a_pause_under_a_mask():
    source = "real x\nsubroutine f(); x = 5; end\nwhere (node_id < 1); pause; x = 1; endwhere\npause"
    machine = troop.Machine(source, on="model")
    machine.run()
    with pytest.raises(troop.Error, match="within a `where`"):
        machine.call("f")
    machine.run()
    assert list(machine["x"].flat) == [1] + [0] * 7
    machine.call("f")
    assert machine.value("x") == 5


def test_each_call_warns_of_its_own_exceptions(recwarn):
    warnings.simplefilter("always")
    machine = troop.Machine("real x\nsubroutine square(real a); x = a * a; end", on="model")
    for a, count in [(1e30, 1), (2.0, 0), (1e30, 1)]:
        recwarn.clear()
        machine.call("square", a)
        assert [str(it.message)[:8] for it in recwarn] == ["overflow"] * count
    assert recwarn[0].filename == __file__


def test_a_trap_of_the_main_program_holds_in_a_call():
    source = """real x
    subroutine square(real a); x = a * a; end
    subroutine handler(); write "handled"; end
    trap on overflow call handler
    pause
    write x"""
    machine = troop.Machine(source, on="model", echo=None)
    machine.run()
    for _ in range(2):
        with pytest.raises(troop.Error, match="<source>:2:.*overflow on node 0"), pytest.warns(RuntimeWarning):
            machine.call("square", 1e30)
    machine.call("square", 3)
    assert not machine.run() and machine.lines == ["handled", "handled", "9.0"]


FOREVER = """real x
integer k
subroutine spin()
  where (x > 0); while (k >= 0); k = 1; endwhile; endwhere
end
subroutine set(real to); x = to; end
pause
write x
while (k >= 0); k = 2; endwhile
"""


@pytest.mark.parametrize("on", ["model", "verilator"])
def test_ctrl_c_leaves_a_usable_machine(on):
    def interrupted(job):
        def press():
            while machine.state != "running":
                time.sleep(0.01)
            _thread.interrupt_main()

        threading.Thread(target=press).start()
        with pytest.raises(KeyboardInterrupt):
            job()

    machine = troop.Machine(FOREVER, on=on, echo=None)
    machine["k"] = -1
    machine.call("spin")
    machine.run()
    machine["k"] = 0
    interrupted(lambda: machine.call("spin"))
    assert machine.state == "paused"
    machine.call("set", 4)
    interrupted(machine.run)
    interrupted(machine.run)
    assert (machine.state, machine.lines) == ("interrupted", ["4.0"])
    machine.call("set", 5)
    assert (machine.state, machine.value("x")) == ("failed", 5)
    with pytest.raises(troop.Error, match="given up"):
        machine.run()


def test_max_cycles_holds_for_each_call():
    machine = troop.Machine(FOREVER, on="model", max_cycles=200)
    for value in range(100):
        machine.call("set", value)
    with pytest.raises(troop.Error, match="still running"):
        machine.call("spin")
    assert machine.stats["cycles"] > 400 and machine.value("x") == 99


def test_threads_take_turns(machine):
    threads = [threading.Thread(target=lambda: [machine.call("relax", 1, "u") for _ in range(50)]) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert machine.value("count") == 200


def test_a_running_or_closed_machine_says_so():
    machine = troop.Machine("real x\nwrite 1", on="model", echo=lambda _: machine["x"])
    assert repr(machine) == "<troop.Machine <source>, 2x2x2 on model, ready>"
    with pytest.raises(troop.Error, match="is running"):
        machine.run()
    machine.close()
    machine.close()
    for use in (machine.run, lambda: machine["x"], lambda: machine.call("f")):
        with pytest.raises(troop.Error, match="is closed"):
            use()
    assert repr(machine).endswith("closed>") and machine.lines == ["1"]


@pytest.mark.parametrize("on, size", [("model", 20_000), ("model", 70_000), ("verilator", 300)])
def test_a_call_brings_its_own_memory(on, size):
    source = f"""real kept[{size}], x
    integer i
    subroutine work(integer n)
      real wide[90000]
      wide[n] = kept[n] * 1.2345 + 0.5
      x = x + wide[n] + wide[n + 1]
    end
    subroutine other(); x = x * 0.3125678; end
    do i = 1, 2; kept[{size - 1}] = 1000 * i; pause; write i; enddo"""
    machine, x = troop.Machine(source, on=on, mesh="1x1x1" if on == "verilator" else None, echo=None), 0
    while machine.run():
        machine.call("other")
        machine.call("work", size - 1)
        x = x * 0.3125678 + 1234.5 * machine.value("i") + 0.5
    assert machine.value("x") == pytest.approx(x, rel=1e-6) and machine.lines == ["1", "2"]


def test_a_call_needs_the_sources_as_they_were(tmp_path, monkeypatch):
    (tmp_path / "part.tao").write_text("subroutine one(); k = 1; end\nsubroutine two(); k = 2; end\n")
    (tmp_path / "main.tao").write_text('integer k\n/include "part.tao"\n')
    monkeypatch.chdir(tmp_path)
    machine = troop.Machine("main.tao", on="model")
    monkeypatch.chdir(tmp_path.parent)
    (tmp_path / "main.tao").unlink()
    machine.call("one")
    (tmp_path / "part.tao").write_text("integer j\nsubroutine two(); k = 3; end\n")
    with pytest.raises(troop.Error, match="part.tao has changed"):
        machine.call("two")
    assert machine.value("k") == 1


def test_a_record_is_shared_in_both_memories():
    source = """record tally; real sum; integer count; end
    tally t
    subroutine note(tally it, real x); it.sum = it.sum + x; it.count = it.count + 1; end
    t.count = 10
    pause
    write t.sum, t.count"""
    machine = troop.Machine(source, on="model", echo=None)
    machine.run()
    machine.call("note", "t", 1.5)
    machine.call("note", "t", 2)
    with pytest.raises(troop.CompileError, match="both integers and reals"):
        machine.call("note", [1], 2)
    machine.run()
    assert machine.lines == ["3.5 12"]


def test_a_call_saves_and_seeds(tmp_path):
    source = f"""real x
    subroutine keep(integer k); save x to "{tmp_path}/x", k, ".npy"; end
    subroutine draw(integer k); seed k; x = random(); end"""
    machine = troop.Machine(source, on="model")
    machine.call("draw", 7)
    machine.call("keep", 1)
    machine["x"] = 0
    machine["x"] = tmp_path / "x1.npy"
    assert np.array_equal(machine["x"], troop.run("real x\nx = random()", on="model", seed=7, outputs="x")["x"])


def test_assembly_pauses_but_has_no_calls(tmp_path):
    (tmp_path / "p.zas").write_text("trap pause\ntrap exit\n")
    machine = troop.Machine(tmp_path / "p.zas", on="model")
    assert machine.run()
    with pytest.raises(troop.Error, match="no TAO source"):
        machine.call("f")
    assert not machine.run()
