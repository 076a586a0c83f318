"""A real scheduler and two workers, on this machine's loopback interface."""

import json
import socket
import subprocess
from contextlib import ExitStack

import dask
import pandas as pd
import pytest
from distributed import Client

from lassolab.analysis import score, tune
from tests.analysis.studies import FOUR, answer, study
from tests.sweep.helpers import actor_plan, family, is_running, logged, started, starts, wait_until
from tests.systems import not_under_wine

pytestmark = not_under_wine("Dask waits for ever for Windows' coarse clock to repeat a time")

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@pytest.fixture
def cluster(tmp_path, monkeypatch):
    monkeypatch.setenv("DASK_TEMPORARY_DIRECTORY", str(tmp_path))
    file = tmp_path / "scheduler.json"
    common = (*LOOPBACK, "--scheduler-file", file)
    with ExitStack() as stack:
        scheduler = stack.enter_context(started("dask", "scheduler", *common, "--port", 0))
        workers = [
            stack.enter_context(started("dask", "worker", *common, "--no-nanny", "--nthreads", 1))
            for _ in range(2)
        ]
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        assert address.startswith("tcp://127.0.0.1:")
        yield address, scheduler, workers


def test_a_worker_is_killed_then_the_sweep_then_the_scheduler(tmp_path, cluster):
    address, scheduler, (victim, survivor) = cluster
    plan = actor_plan(tmp_path, act="wait_until_open", number=list(range(8)))
    command = ("lassolab", "sweep", plan, "--scheduler", address)

    def at_the_gate():
        return [(number, pid) for number, pid in starts(tmp_path) if int(number) >= 4]

    with started(*command, output=subprocess.PIPE) as sweep:
        wait_until(lambda: len(at_the_gate()) == 2)
        wait_until(lambda: logged(tmp_path) == len(starts(tmp_path)) - 2)
        with Client(address, set_as_default=False) as client:  # holds the data, and no result
            wait_until(lambda: sum(map(len, client.has_what().values())) == 2)
        orphans = family(victim)
        [interrupted] = [number for number, pid in at_the_gate() if pid in orphans]
        victim.kill()
        wait_until(lambda: not any(map(is_running, orphans)))
        (tmp_path / "open").touch()
        output = sweep.communicate(timeout=120)[0]
        assert sweep.returncode == 0, output

    runs = pd.read_csv(tmp_path / "plan-results" / "runs.csv")
    assert runs["status"].tolist() == ["ok"] * 8
    assert logged(tmp_path) == 8
    assert [number for number, _ in starts(tmp_path)] == sorted([*"01234567", interrupted])

    check_scoring_and_tuning(address)

    (tmp_path / "open").unlink()
    actor_plan(tmp_path, act="wait_until_open", number=list(range(9)))

    def last_run():
        return [pid for number, pid in starts(tmp_path) if number == "8"]

    with started(*command):
        wait_until(last_run)
    wait_until(lambda: not is_running(last_run()[0]))

    with started(*command, output=subprocess.PIPE) as sweep:
        wait_until(lambda: len(last_run()) == 2)
        orphans = family(survivor)
        scheduler.kill()
        output = sweep.communicate(timeout=120)[0]
    assert sweep.returncode == 1
    assert "start the sweep again" in output
    assert "Traceback" not in output, output
    wait_until(lambda: not any(map(is_running, orphans)))


def check_scoring_and_tuning(address):
    """Part of the test above, as a cluster is slow to start."""
    data = study([answer("p", FOUR, name) for name in "ab"], "ab")
    methods = ["kmeans:k=people", lambda X: X[:, 0] > 10]
    there = score(data, methods, scheduler=address)
    assert there.by_set.set_index("method").loc[["kmeans:k=people", "lambda"], "ce"].tolist() == [
        0, 0, 0.5, 0.5,
    ]  # fmt: skip
    assert there.told_k == {"kmeans:k=people": "people"}
    assert tune(data, "kmeans", {"k": [2, 4]}, scheduler=address).best_params == {"k": 4}


def test_a_wrong_address_is_named(lassolab, tmp_path):
    plan = actor_plan(tmp_path)
    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        deaf.bind(("127.0.0.1", 0))
        for address in ("", "tcp://127.0.0.1", f"tcp://127.0.0.1:{deaf.getsockname()[1]}"):
            result = lassolab("sweep", plan, "--scheduler", address, ok=False)
            assert f"Cannot reach a Dask scheduler at {address}:" in result.stderr
    assert starts(tmp_path) == []
