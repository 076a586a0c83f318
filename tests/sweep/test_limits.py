"""A run that passes a limit or crashes is stopped and recorded, and the sweep goes on."""

import math
import pickle

import numpy as np
import psutil
import pytest

from lassolab.compute.workers import supervisor
from lassolab.compute.workers.jobs import Usage
from lassolab.core import Clustering
from lassolab.study.sweep import run_sweep
from lassolab.study.sweep.runs import SweepJob
from tests.sweep.helpers import ACTOR, actor_plan, is_running, starts, wait_until
from tests.sweep.misbehaving import COMPILE_SECONDS
from tests.systems import not_under_wine

LIMIT = COMPILE_SECONDS * 2 / 3
OUTCOMES = {
    "sleep": ("timeout", "clustering: passed the limit of 1 s"),
    "hold_the_gil": ("timeout", "clustering: passed the limit of 1 s"),
    "start_a_process": ("timeout", "clustering: passed the limit of 1 s"),
    "grow": ("memory", "clustering: passed the limit of 30 MB"),
    "raise_an_error": ("crash", "clustering: ZeroDivisionError: by design"),
    "exit": ("crash", "clustering: the worker ended with exit status 3"),
    "compile_slowly": ("ok", ""),
    "behave": ("ok", ""),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("limits")


@pytest.fixture(scope="module")
def runs(folder):
    plan = actor_plan(folder, f"time_limit = {LIMIT}\nmemory_limit = 30", act=list(OUTCOMES))
    before = set(psutil.Process().children())
    runs = run_sweep(plan, workers=2)
    assert set(psutil.Process().children()) <= before
    return runs.set_axis(list(OUTCOMES))


@pytest.mark.parametrize("act", OUTCOMES)
def test_each_outcome_is_recorded(runs, act):
    status, reason = OUTCOMES[act]
    assert runs.loc[act, "status"] == status
    assert runs.loc[act, "reason"].startswith(reason)
    assert math.isnan(runs.loc[act, "f1"]) == (status != "ok")


def test_a_stopped_run_leaves_no_process(runs, folder):
    assert "child" in dict(starts(folder))
    wait_until(lambda: not any(is_running(pid) for _, pid in starts(folder)))


def test_only_a_higher_limit_or_retry_repeats_a_stopped_run(runs, folder):
    def waiting(**options):
        statuses = run_sweep(folder / "plan.toml", dry_run=True, **options)["status"]
        return [act for act, status in zip(OUTCOMES, statuses, strict=True) if status == "waiting"]

    assert waiting() == waiting(time_limit=0.5) == []
    assert waiting(time_limit=2) == ["sleep", "hold_the_gil", "start_a_process"]
    assert waiting(retry=True) == list(OUTCOMES)[:-2]


@not_under_wine("asked for another process's CPU time, it gives the caller's own")
def test_workers_started_as_on_windows_and_macos(monkeypatch):
    monkeypatch.setattr(supervisor, "_START_METHOD", "spawn")
    points = np.arange(20.0).reshape(10, 2)
    data = pickle.dumps((points, None, Clustering.from_labels([0] * 5 + [1] * 5)))

    def run(act, name=ACTOR):
        job = SweepJob("", "data", Usage(120, 0.3, 1000), name, {"act": act}, None, False)
        return worker.run(job, data, lambda compiling: None)

    worker = supervisor._Worker()
    try:
        assert run("behave").items() >= {"status": "ok", "f1": 1, "ce": 0}.items()
        assert run("behave", "not_installed.Here")["status"] == "crash"
        assert run("hold_the_gil")["reason"] == "clustering: passed the limit of 0.3 CPU s"
        assert not worker.is_fit()
    finally:
        worker.end()
