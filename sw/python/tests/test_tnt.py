"""`troop.tnt`, from an installed package."""

import importlib
import os
import pickle
import random
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import cloudpickle
import numpy as np
import pytest
from scipy.spatial import KDTree

import troop
from troop import tnt


def points(n, d=3):
    return np.random.default_rng(1).random((n, d))


def assert_scipys(found, points, m, p=2):
    distances, indices = KDTree(points).query(points, m + 1, p=p)
    np.testing.assert_array_equal(found[0], indices[:, 1:])
    np.testing.assert_allclose(found[1], distances[:, 1:], rtol=1e-14)


def workers():
    lists = Path("/proc/self/task").glob("*/children")
    return [int(pid) for file in lists for pid in file.read_text().split()]


def test_results_come_in_the_order_of_their_items():
    offset = 5
    assert tnt.map(lambda x: (time.sleep(0.2 * (x == 0)), x + offset)[1], iter(range(500)), workers=2) == [*range(5, 505)]
    assert tnt.map(abs, []) == [] and workers() == []


def test_an_error_reaches_the_caller_with_its_text():
    with pytest.raises(tnt.TaskError, match="(?s)item 2 has failed.*ZeroDivisionError") as caught:
        tnt.map(lambda x: 1 / x, [2, 1, 0, 4], workers=2)
    assert caught.value.index == 2


@pytest.mark.parametrize("kind", [BaseException, KeyboardInterrupt, GeneratorExit, SystemExit])
def test_any_exception_fails_its_task_once(kind, tmp_path):
    def fail(_):
        with (tmp_path / "runs").open("a") as runs:
            runs.write("ran")
        raise kind("why")

    with pytest.raises(tnt.TaskError, match=f"(?s)Traceback.*in fail.*{kind.__name__}: why"):
        tnt.map(fail, [0], workers=1)
    assert (tmp_path / "runs").read_text() == "ran"


def slowly(draw):
    """Slow enough for both clients to get tasks."""
    return lambda item: (time.sleep(0.05), draw(item))[1]


@pytest.mark.parametrize("draw", [random.random, np.random.random])
def test_the_generator_of_the_process_is_each_clients_own(draw):
    assert len(set(tnt.map(slowly(lambda _: draw()), range(16), workers=2))) == 16
    seeded = tnt.map(lambda n: (random.seed(n), np.random.seed(n), draw())[2], range(3), workers=1)
    assert seeded == [(random.seed(n), np.random.seed(n), draw())[2] for n in range(3)]


@pytest.mark.parametrize("make", [random.Random, np.random.RandomState, np.random.default_rng])
@pytest.mark.parametrize("is_item", [False, True])
def test_a_shared_generator_gives_each_task_its_own_numbers_on_any_clients(make, is_item):
    def job(shared, workers):
        function, items = (lambda it: it.random(), [shared] * 16) if is_item else (lambda _: shared.random(), range(16))
        return tnt.map(slowly(function), items, workers=workers)

    generator = make(1)
    first = job(generator, 2)
    assert len({*first, *job(generator, 1)}) == 32 and job(make(1), 1) == first


def test_an_items_own_generator_is_left_alone():
    found = tnt.map(lambda it: it.random(), map(np.random.default_rng, range(9)), workers=1)
    assert found == [np.random.default_rng(seed).random() for seed in range(9)]


@pytest.mark.parametrize("start", ["rng = numpy.random.default_rng(1)", "rng = numpy.random; rng.seed(1)"])
@pytest.mark.parametrize("is_late", [False, True])
def test_a_modules_generator_is_not_repeated(start, is_late, tmp_path, monkeypatch):
    (tmp_path / "drawing.py").write_text(f"import numpy\n{start}\nfirst = rng.random()\ndef draw(_): return rng.random(), first")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "drawing", raising=False)
    function = slowly((lambda n: __import__("drawing").draw(n)) if is_late else __import__("drawing").draw)
    draws, at_import = zip(*tnt.map(function, range(16), workers=2), *tnt.map(function, range(16), workers=1))
    assert len(set(draws)) == 32 and set(at_import) == {__import__("drawing").first}


@pytest.mark.parametrize(
    "work, file",
    [
        ("from law import g\ndef f(x): return g * x", "law.py"),
        ("def f(x): return __import__('law').g * x", "law.py"),
        ("def f(x):\n from laws.deep import g\n return g * x", "laws/deep.py"),
        ("def f(x):\n from laws.deep import g\n return g * x", "site-packages/laws/deep.py"),
        ("import runpy\ndef f(x): return runpy.run_path('far/law.py')['g'] * x", "far/law.py"),
    ],
)
def test_a_journal_serves_only_the_code_that_made_it(work, file, tmp_path):
    def job():
        script = (
            "import sys, troop; sys.path.append('site-packages'); import work\n"
            "noisy = lambda x: (print('ran', end=' ', flush=True), work.f(x))[1]\n"
            "print(troop.tnt.map(noisy, [1, 2], workers=1, journal='journal'))"
        )
        return subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).strip()

    law = tmp_path / file
    law.parent.mkdir(parents=True, exist_ok=True)
    law.write_text("g = 1")
    (tmp_path / "work.py").write_text(work)
    assert job() == "ran ran [1, 2]"
    (tmp_path / "unused.py").write_text("g = 5")
    law.touch()
    assert job() == "[1, 2]"
    law.write_text("g = 100")
    assert [job(), job()] == ["ran ran [100, 200]", "[100, 200]"]


def test_a_module_that_is_edited_or_hidden_gives_new_rows(tmp_path, monkeypatch):
    def edit_after_import(_):
        g = importlib.import_module("law").g
        law.write_text("g = 22")
        return g

    law, first = tmp_path / "law.py", tmp_path / "first"
    law.write_text("g = 1")
    first.mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.syspath_prepend(first)
    for g in [1, 22, 333]:
        if g == 333:
            (first / "law.py").write_text("g = 333")
        assert tnt.map(edit_after_import, [0], workers=1, journal=tmp_path / "journal") == [g]


def test_a_journal_follows_the_tao_that_a_task_runs(tmp_path):
    def run(_):
        return troop.run(program, on="model", mesh="1x1x1", echo=None).lines, os.getpid()

    def job():
        return tnt.map(run, [0], workers=1, journal=tmp_path / "journal")[0]

    program = tmp_path / "main.tao"
    program.write_text('/include "law.tao"\nwrite g\n')
    for g in ["1", "100"]:
        (tmp_path / "law.tao").write_text(f"/g = {g}\n")
        first = job()
        assert first[0] == [g] and job() == first


@pytest.mark.parametrize("work, results", [("x * x", ["old", "old", 9]), ("__import__('law').g * x", [5, 10, 15])])
def test_a_first_version_journal_is_used_where_it_shows_all_the_code(work, results, tmp_path, monkeypatch):
    (tmp_path / "law.py").write_text("g = 5")
    monkeypatch.syspath_prepend(tmp_path)
    function, journal = eval(f"lambda x: {work}", {"__name__": "__main__"}), tmp_path / "journal"
    # The common data, the tasks and the results, as version 0.1.0 made them.
    common = pickle.dumps((sys.path, cloudpickle.dumps(function)))
    old = [(at, cloudpickle.dumps(at + 1), cloudpickle.dumps("old")) for at in range(2)]
    troop._native.record([f"--journal={journal}"], common, old)
    for _ in range(2):
        assert tnt.map(function, [1, 2, 3], workers=1, journal=journal) == results


def test_a_task_that_keeps_killing_is_reported():
    with pytest.raises(tnt.TaskError, match="item 77 has failed: 4 clients were lost"):
        tnt.map(lambda x: x == 77 and os._exit(1), range(200), workers=2)


def test_a_restarted_job_does_not_redo_what_its_journal_has(tmp_path):
    script = tmp_path / "job.py"
    script.write_text(
        "import os, time, troop\n"
        "def work(x):\n"
        "    time.sleep(0.03)\n"
        "    print(x, file=open('begun', 'a'))\n"
        "    if x == 6 and not os.path.exists('killed'):\n"
        "        open('killed', 'w'); os.kill(os.getppid(), 9); time.sleep(60)\n"
        "    return x * x\n"
        "print(troop.tnt.map(work, range(9), workers=1, journal='journal'))\n"
    )
    runs = [subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, timeout=30, check=False) for _ in "12"]
    assert [run.stdout for run in runs] == [b"", b"[0, 1, 4, 9, 16, 25, 36, 49, 64]\n"]
    assert (tmp_path / "begun").read_text().split() == list("0123456678")


@pytest.mark.parametrize("name, p", [("euclidean", 2), ("Manhattan", 1), ("chebyshev", np.inf)])
def test_nearest_is_scipys(name, p):
    assert_scipys(tnt.nearest(np.asfortranarray(points(6000)), m=100, workers=2, distance=name), points(6000), 100, p)


@pytest.mark.parametrize(
    "dtype, offset", [("i8", 1_700_000_000_000_000_000), (">i8", -(2**63)), ("u8", 2**64 - 1000), ("g", 2**60)]
)
def test_coordinates_that_no_double_holds_keep_their_neighbours(dtype, offset):
    near = [0, 1, 3, 7, 15, 531]
    given = np.array([offset + it for it in near] + [0], object).astype(dtype)
    indices, distances = tnt.nearest(given, 2, workers=1)
    assert indices[:6].tolist() == [[1, 2], [0, 2], [1, 0], [2, 1], [3, 2], [4, 3]]
    assert distances[:6].tolist() == [[1, 3], [1, 2], [2, 3], [4, 6], [8, 12], [516, 524]]


@pytest.mark.parametrize("scale", [2.0**-670, 2.0**670])
def test_tiny_and_huge_reals_keep_their_neighbours(scale):
    indices, distances = tnt.nearest(points(300) * scale, 7, workers=1)
    assert_scipys((indices, distances / scale), points(300), 7)


def test_a_distance_that_no_double_holds_is_refused():
    with pytest.raises(troop.Error, match="point 0 is further from a neighbour than a double can hold"):
        tnt.nearest([-1.5e308, 1.7e308, 1.6e308], 1, workers=1)


def test_the_distance_can_be_replaced():
    def cubic(point, others):
        return np.cbrt(np.sum(np.abs(others - point) ** 3, axis=1))

    assert_scipys(tnt.nearest(points(300), m=7, distance=cubic, workers=2), points(300), 7, 3)


def test_nearest_outlasts_workers_that_are_killed_and_stopped():
    def harm():
        for fate in [signal.SIGSTOP, signal.SIGKILL, signal.SIGKILL]:
            # A worker that has computed for a while has a task.
            while not (busy := [pid for pid in workers() if pid not in harmed and has_joined(pid)]):
                time.sleep(0.005)
            time.sleep(0.05)
            os.kill(busy[0], fate)
            harmed.append(busy[0])

    def has_joined(pid):
        return any("socket" in os.path.realpath(file) for file in Path(f"/proc/{pid}/fd").glob("*"))

    harmed, many = [], points(6000, 120)
    threading.Thread(target=harm, daemon=True).start()
    found = tnt.nearest(many, m=100, workers=2, silence=1)
    assert len(harmed) == 3 and workers() == []
    assert_scipys(found, many, 100)


@pytest.mark.parametrize(
    "given, m, saying",
    [(points(5), 5, "from 1 to 4 neighbours"), ([[0.0], [np.nan]], 1, "point 1"), (np.zeros((2, 2, 2)), 1, "shape")],
)
def test_wrong_points_are_named(given, m, saying):
    with pytest.raises(ValueError, match=saying):
        tnt.nearest(given, m)


def test_ctrl_c_ends_the_job_and_its_workers():
    threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        tnt.map(time.sleep, [60] * 4, workers=2)
    assert workers() == []


@pytest.mark.skipif("TROOP_LONG" not in os.environ, reason="for scripts/long")
def test_the_papers_largest_problem_takes_memory_in_proportion_to_its_answer():
    script = (
        "import numpy, resource, troop\n"
        "found = troop.tnt.nearest(numpy.random.default_rng(1).random((120000, 3)), m=100, workers=2)\n"
        "print(*(resource.getrusage(who).ru_maxrss >> 10 for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)))"
    )
    server, client = map(int, subprocess.check_output([sys.executable, "-c", script]).split())
    print(f"the answer takes 183 MiB, the server {server} and a client {client}")
    assert max(server, client) < 2 * 183
    assert_scipys(tnt.nearest(points(120_000), m=100, workers=2), points(120_000), 100)
