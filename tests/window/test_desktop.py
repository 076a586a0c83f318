"""The real command on an X server, worked by real mouse and key events and judged by its pixels."""

import csv
import signal
from pathlib import Path

import numpy as np
import pytest

from lassolab.core.palette import look
from lassolab.desktop.theme import ACCENT
from lassolab.study import StudyFile
from tests.window.desktop import poll
from tests.window.heaps import BOTTOM, HEAPS, TOP, answers, around, box, by_heap

THREE = dict.fromkeys("abc", HEAPS)


class Onlooker:
    """Finds the heaps on the screen, knowing nothing of the window's layout."""

    def __init__(self, desktop):
        self.desktop = desktop
        (left, right), (_, bottom) = poll(self._square, pause=0.05)
        self._scale = (right - left) / 11.35  # the heaps' extent, and a dot's width
        self._corner = np.array([left + 0.68 * self._scale, bottom - 0.68 * self._scale])
        self.await_heaps(-1, -1, -1, -1)

    def _square(self):
        if not self.desktop.showing(look(-1).colour, step=3).any():
            return None
        down, across = np.nonzero(self.desktop.showing(look(-1).colour))
        if len(down) and np.ptp(down) > 200 and abs(np.ptp(down) - np.ptp(across)) <= 2:
            return (across.min(), across.max()), (down.min(), down.max())
        return None

    def heaps(self):
        """The cluster whose colour each heap has."""
        seen = [self.desktop.colours_near(*at) for at in self.pixels(HEAPS[::5]).astype(int)]
        return tuple(k for colours in seen for k in range(-1, 4) if look(k).colour in colours)

    def pixels(self, points):
        return self._corner + points * [self._scale, -self._scale]

    def await_heaps(self, *clusters):
        poll(lambda: self.heaps() == clusters)

    def lasso(self, loop, *result):
        self.desktop.drag(self.pixels(loop))
        self.await_heaps(*result)

    def halve_and_finish(self):
        self.lasso(BOTTOM, 0, 0, -1, -1)
        self.lasso(TOP, 0, 0, 1, 1)
        self.desktop.xdotool("key", "Return")
        poll(lambda: self.heaps() != (0, 0, 1, 1))


@pytest.fixture(autouse=True)
def empty_screen(desktop):
    await_empty(desktop)


def await_empty(desktop):
    poll(lambda: not desktop.showing("#ffffff", step=8).any())


def kill(desktop, process):
    process.kill()
    assert process.wait() == -signal.SIGKILL
    await_empty(desktop)


def assert_ends_quietly(process):
    assert (process.wait(60), process.stderr.read()) == (0, b"")


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_draw_kill_resume_finish_export_and_score(desktop, new_study, lassolab, tmp_path):
    study = new_study(THREE, order="shuffled")
    session = "session", study.path, "--participant", "007"
    with desktop.lassolab(*session) as process:
        person = Onlooker(desktop)
        assert desktop.xdotool("search", "--onlyvisible", "--name", "lassolab").split()
        for _ in range(2):
            person.halve_and_finish()
            person.await_heaps(-1, -1, -1, -1)
        person.lasso(around(0), 0, -1, -1, -1)
        person.lasso(around(1), 0, 1, -1, -1)
        # This one leaves the window, and is released outside it.
        person.lasso(np.array([(2, 8), (2, 11), (-1, 11), (-1, 8), (20, 5)]), 0, 1, 2, -1)
        person.lasso(around(3), 0, 1, 2, 3)
        desktop.xdotool("key", "ctrl+z")
        person.await_heaps(0, 1, 2, -1)
        kill(desktop, process)
    (last,) = set(THREE) - {name for _, name in answers(study)}

    with desktop.lassolab_from_cold(*session) as process:
        person.await_heaps(0, 1, 2, -1)
        desktop.xdotool("key", "Return", "Return")
        poll(lambda: len(answers(study)) == 3)
        desktop.xdotool("key", "ctrl+q")
        assert_ends_quietly(process)
    assert [pause.kind for pause in study.trial_log("007", last).pauses] == ["resume"]

    lassolab("export", study.path, tmp_path / "tidy")
    exported = rows(tmp_path / "tidy" / "labelings.csv")
    for name in THREE:
        expected = by_heap("1", "2", "3", "") if name == last else by_heap("1", "1", "2", "2")
        assert [row["cluster"] for row in exported if row["set"] == name] == expected

    halves = [f"{name},{point},{1 + point // 10}" for name in THREE for point in range(20)]
    (tmp_path / "halves.csv").write_text("\n".join(["set,point,cluster", *halves]))
    out = tmp_path / "scores.csv"
    lassolab("score", study.path, "--labels", tmp_path / "halves.csv", "--out", out)
    errors = {row["set"]: float(row["ce"]) for row in rows(out) if row["method"] == "halves"}
    # In the last set, the best matching of halves to heaps keeps 10 of the 20 points.
    assert errors == pytest.approx(dict.fromkeys(THREE, 0) | {last: 0.5})


@pytest.mark.parametrize("scale", ["1.25", "1.5", "2"])  # the tests above are at 1
def test_screen_scaling_changes_no_selection(desktop, new_study, scale):
    study = new_study(THREE)
    arguments = "session", study.path, "--participant", "P1"
    with desktop.lassolab(*arguments, QT_SCALE_FACTOR=scale) as process:
        person = Onlooker(desktop)
        person.lasso(around(1), -1, 0, -1, -1)
        person.lasso(np.array([(9.7, 9), (10.3, 9), (10.3, 11), (9.7, 11)]), -1, 0, -1, 1)
        desktop.xdotool("key", "Return", "Return")
        expected = [*by_heap(-1, 0, -1), 1, -1, 1, -1, 1]
        assert poll(lambda: answers(study)) == {("P1", "a"): expected}
        process.send_signal(signal.SIGINT)
        assert_ends_quietly(process)


def test_the_default_study_is_made_once_and_resumes(desktop):
    path = Path(desktop.environment["XDG_DATA_HOME"], "lassolab", "study.db")

    def dots(cluster):
        return desktop.showing(look(cluster).colour, step=2).sum() > 300

    def button_place():
        _, across = np.nonzero(desktop.showing(ACCENT, step=2))
        return 2 * np.median(across) if len(across) > 500 else 0

    with desktop.lassolab() as process:
        desktop.xdotool("mousemove", 600, 400)
        start = poll(button_place)
        desktop.xdotool("key", "Return")  # takes the suggested code
        poll(lambda: button_place() > start + 100)  # the instructions' button is on the right
        desktop.xdotool("key", "Return")
        poll(lambda: dots(-1))
        down, across = np.nonzero(desktop.showing(look(-1).colour))
        desktop.drag(box(across.min() - 9, down.min() - 9, across.max() + 9, down.max() + 9))
        # Look only where the dots are: the line being drawn has their colour too.
        poll(lambda: desktop.showing(look(0).colour)[down, across].all())
        kill(desktop, process)
    with desktop.lassolab():
        poll(lambda: dots(0))
    study = StudyFile.open(path)
    assert (len(study.sets()), len(study.participant_progress())) == (30, 1)
