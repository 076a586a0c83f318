"""Plans, diaries and processes for the sweep's tests."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[2]
ACTOR = "tests.sweep.misbehaving.Actor"
DATA = "[[data]]\ngenerate = { points = 100, dimensions = 5 }\n"


def actor_plan(folder, head="", data=DATA, **grid):
    """Write a plan for `Actor`, whose diary is ``folder / "diary"``."""
    (folder / "diary").mkdir(exist_ok=True)
    grid["diary"] = str(folder / "diary")
    values = "".join(f"{name} = {json.dumps(value)}\n" for name, value in grid.items())
    plan = folder / "plan.toml"
    algorithm = f'[[algorithms]]\nname = "{ACTOR}"\n[algorithms.grid]\n{values}'
    plan.write_text(f"accuracy = false\n{head}\n{data}{algorithm}")
    return plan


def starts(folder):
    """The (number, process id) of each run that began."""
    parts = (entry.name.split("-") for entry in (folder / "diary").iterdir())
    return sorted((number, int(pid)) for number, pid, _ in parts)


def logged(folder):
    log = folder / "plan-results" / "log.jsonl"
    return log.read_bytes().count(b"\n") if log.exists() else 0


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


def is_running(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def family(process):
    return [child.pid for child in psutil.Process(process.pid).children(recursive=True)]


@contextmanager
def started(*arguments, output=subprocess.DEVNULL):
    """Run ``python -m`` in the background, and kill it afterwards."""
    with subprocess.Popen(
        [sys.executable, "-m", *map(str, arguments)],
        stdout=output,
        stderr=subprocess.STDOUT,
        text=True,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
    ) as process:
        try:
            yield process
        finally:
            process.kill()
