import itertools
import json
import os
import random
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from lassolab.annotator import replay
from lassolab.study import StudyFile
from tests.window.desktop import running
from tests.window.heaps import HEAPS

KILLS = int(os.environ.get("LASSOLAB_KILLS", "3"))


@pytest.mark.timeout(120 + 20 * KILLS)
def test_a_kill_at_a_random_moment_loses_nothing_that_was_shown(desktop, new_study, pytestconfig):
    path = new_study({f"set{i}": HEAPS for i in range(1, 20 * KILLS)}).path
    rng, shown = random.Random(0), []
    for seed in range(KILLS):
        command = [sys.executable, "-m", "tests.window.scribbler", path, seed]
        options = {"env": desktop.environment, "cwd": pytestconfig.rootpath, "text": True}
        with running(command, stdout=subprocess.PIPE, **options) as child:
            lines = [child.stdout.readline() for _ in range(12)]
            time.sleep(rng.uniform(0, 0.4))
            assert child.poll() is None
            child.kill()
            shown += [json.loads(line) for line in [*lines, *child.stdout] if line.endswith("\n")]

        study = StudyFile.open(path)
        finished = {answer.set for answer in study.load().answers}
        for progress, frames in itertools.groupby(shown, key=lambda frame: frame[0]):
            name = f"set{progress.split()[0]}"
            assert name in finished or progress == shown[-1][0]
            # Every picture must turn up in the stored history, in the order in which it was shown.
            log = study.trial_log("P1", name)
            stored = (state.labels.tolist() for state in replay(log.points, log.actions))
            assert all(labels in stored for (_, labels), _ in itertools.groupby(frames))

    assert len({str(frame) for frame in shown}) > 2 * KILLS
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
