import itertools
import json
import os
import random
import sqlite3
import time
from contextlib import closing, contextmanager

import pytest

from lassolab.annotator import replay
from lassolab.desktop.theme import DANGER
from lassolab.study import StudyFile
from tests.window.desktop import poll
from tests.window.heaps import BOTTOM, HEAPS, TOP, answers, by_heap
from tests.window.test_desktop import Onlooker, assert_ends_quietly, await_empty

KILLS = int(os.environ.get("LASSOLAB_KILLS", "3"))
AIMED = 2  # further kills, at the worst moment: just as a new picture appears
LOCKED_SECONDS = 30 if KILLS >= 100 else 0  # after the window has raised its alarm


@pytest.mark.timeout(120 + 20 * KILLS)
def test_a_kill_at_a_random_moment_loses_nothing_that_was_shown(desktop, new_study):
    path = new_study({f"set{i}": HEAPS for i in range(1, 20 * (KILLS + AIMED))}).path
    rng, shown = random.Random(0), []
    for seed in range(KILLS + AIMED):
        with desktop.python("tests.window.scribbler", path, seed) as child:
            lines = [child.stdout.readline() for _ in range(12)]
            if seed < KILLS:
                time.sleep(rng.uniform(0, 0.4))
            else:
                lines.append(next(line for line in child.stdout if line != lines[-1]))
            assert child.returncode is None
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


@contextmanager
def write_lock(study, process):
    with closing(sqlite3.connect(study.path)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield
        time.sleep(LOCKED_SECONDS)


@contextmanager
def full_disk(study, process):
    resource = pytest.importorskip("resource")
    _, most = before = resource.prlimit(process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (1, most))
    yield
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, before)


def test_a_lock_and_a_full_disk_raise_the_alarm_and_lose_nothing(desktop, new_study):
    study = new_study({"a": HEAPS})
    await_empty(desktop)
    with desktop.lassolab("session", study.path, "--participant", "P1") as process:
        person = Onlooker(desktop)
        for trouble, loop, result in [
            (write_lock, TOP, (-1, -1, 0, 0)),
            (full_disk, BOTTOM, (1, 1, 0, 0)),
        ]:
            with trouble(study, process):
                desktop.drag(person.pixels(loop))
                poll(lambda: desktop.showing(DANGER, step=8).any())
                assert max(result) not in person.heaps()
            person.await_heaps(*result)
            poll(lambda: not desktop.showing(DANGER, step=8).any())
        desktop.xdotool("key", "Return", "ctrl+q")
        assert_ends_quietly(process)
    assert answers(study) == {("P1", "a"): by_heap(1, 1, 0, 0)}
