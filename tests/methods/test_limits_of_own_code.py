"""Users' code that hangs or takes long, and callers from which a worker is hard to start."""

import os
import subprocess
import sys
import time

import pytest

from lassolab.algorithms import cluster
from lassolab.analysis import score, tune
from lassolab.compute.workers.limits import Limits
from lassolab.core import InputError, PointSet, StudyData
from lassolab.study.sweep import run_sweep
from tests.analysis.studies import BLOBS, FOUR, answer, study
from tests.sweep.helpers import DATA

TWO_SETS = study([answer("p", FOUR, name) for name in "ab"], "ab")

UNGUARDED_SCRIPT = """
import multiprocessing
from lassolab.algorithms import cluster

print("started")
multiprocessing.current_process().daemon = True  # as the researcher's window runs its jobs
is_spawned = lambda: type(multiprocessing.current_process()).__name__ == "SpawnProcess"
print(cluster([[0, 0], [1, 0], [9, 0]], lambda X: (X[:, 0] > 5) * is_spawned()).to_labels())
"""
ALWAYS_SPAWN = """
import multiprocessing
spawning = multiprocessing.get_context("spawn")
multiprocessing.get_context = lambda method=None: spawning
"""


@pytest.fixture
def mine(tmp_path, monkeypatch):
    """The file of a module in the working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path / "mine.py"


@pytest.mark.usefixtures("impatient")
@pytest.mark.parametrize("call", [score, lambda *given, **limit: tune(*given, {"a": [1]}, **limit)])
def test_a_module_that_hangs_on_import_is_stopped(mine, call):
    mine.write_text("import time\ntime.sleep(600)")
    with pytest.raises(InputError, match=r"Cannot load mine\.f.*: it passed the limit of 0\.2 s"):
        call(TWO_SETS, "mine.f", time_limit=0.2)


@pytest.mark.usefixtures("impatient")
def test_a_module_that_hangs_on_import_does_not_hang_a_sweep(mine):
    mine.write_text("import time\ntime.sleep(600)")
    plan = mine.with_name("plan.toml")
    plan.write_text(f'time_limit = 0.2\n{DATA}[[algorithms]]\nname = "mine.f"')
    with pytest.raises(InputError, match=r"Cannot load mine\.f: it passed the limit of 0\.2 s"):
        run_sweep(plan)


def test_the_cluster_command_has_limits_and_a_slow_import_does_not_use_them_up(lassolab, mine):
    mine.write_text("import time\ntime.sleep(0.4)\ndef f(X): time.sleep(600)")
    options = "--algorithm", "mine.f", "--out", "out.csv", "--time-limit", 0.2
    error = lassolab("cluster", "rings", *options, ok=False).stderr
    assert "mine.f was given up: it passed the limit of 0.2 s; raise the time limit" in error


def test_only_the_default_limits_grow_with_a_large_set():
    seconds = [Limits().on(n).seconds for n in (0, 5000, 10_000, 20_000, 200_000)]
    assert seconds == [60, 60, 240, 960, 1800]
    assert Limits().on(20_000).megabytes > 4 * 20_000**2 * 8 / 1e6  # four tables of all pairs
    assert Limits(5, 100).on(20_000)[::2] == (5, 100)
    with pytest.raises(InputError, match="time_limit must be"):
        cluster(BLOBS, "one", time_limit=0)


def test_tuning_claims_no_win_over_defaults_that_ran_out_of_time():
    def slow_by_default(X, wait=600):
        time.sleep(wait * (len(X) > 50))
        return X[:, 0] > 10

    small = PointSet("small", BLOBS[::2])
    data = StudyData(
        "s",
        {"small": small, "a": TWO_SETS.sets["a"]},
        (answer("p", FOUR[::2], "small"), answer("p", FOUR, "a")),
    )
    notes = tune(data, slow_by_default, {"wait": [0]}, time_limit=1).notes
    assert "the comparison with them is not fair" in notes[0]
    assert "limit stopped 1 run, so a higher one may change" in notes[2]


def test_a_script_without_a_main_guard_where_workers_are_spawned(tmp_path):
    """As on Windows and macOS."""
    (tmp_path / "script.py").write_text(UNGUARDED_SCRIPT)
    (tmp_path / "sitecustomize.py").write_text(ALWAYS_SPAWN)
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    output = subprocess.check_output([sys.executable, tmp_path / "script.py"], env=environment)
    assert output.decode().splitlines() == ["started", "[0 0 1]"]
