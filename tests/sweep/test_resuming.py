"""A sweep that is killed keeps its finished runs, leaves no process, and goes on from there."""

import signal
import sys

import pytest

from lassolab.study.sweep import run_sweep
from tests.sweep.helpers import (
    DATA,
    actor_plan,
    family,
    is_running,
    logged,
    started,
    starts,
    wait_until,
)


def waiting(plan):
    return (run_sweep(plan, dry_run=True)["status"] == "waiting").tolist()


def stop_half_way(folder, stop):
    plan = actor_plan(folder, act="hang_unless_open", number=list(range(6)))
    with started("lassolab", "sweep", plan, "--workers", 1) as sweep:
        wait_until(lambda: logged(folder) == 4 and len(starts(folder)) == 5)
        helpers = family(sweep)
        assert len(helpers) >= 2
        stop(sweep)
        assert sweep.wait(60) != 0
    wait_until(lambda: not any(map(is_running, helpers)))
    assert waiting(plan) == [False] * 4 + [True] * 2
    return plan


def test_a_killed_sweep_resumes(tmp_path):
    plan = stop_half_way(tmp_path, lambda sweep: sweep.kill())
    with (tmp_path / "plan-results" / "log.jsonl").open("a") as log:
        log.write('{"key": "cut sho')
    (tmp_path / "open").touch()

    assert run_sweep(plan, workers=1)["status"].tolist() == ["ok"] * 6
    assert [number for number, _ in starts(tmp_path)] == list("0123445")
    assert waiting(plan) == [False] * 6

    # A run is known by its data and its setting, wherever it stands in the plan.
    grid = {"act": "hang_unless_open", "number": [9, 5, 0]}
    assert waiting(actor_plan(tmp_path, **grid)) == [True, False, False]
    other_data = DATA.replace("points", "seed = 1, points")
    assert waiting(actor_plan(tmp_path, data=other_data, **grid)) == [True] * 3
    plan = actor_plan(tmp_path, **grid)
    plan.write_text(plan.read_text().replace("accuracy = false", ""))
    assert waiting(plan) == [True] * 3


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C goes to a whole console there")
def test_ctrl_c_stops_the_run_under_way(tmp_path):
    stop_half_way(tmp_path, lambda sweep: sweep.send_signal(signal.SIGINT))
