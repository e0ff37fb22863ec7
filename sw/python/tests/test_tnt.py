"""`troop.tnt`, from an installed package."""

import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial import KDTree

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
