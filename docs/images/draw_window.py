"""Redraw the participant's window: xvfb-run python -m docs.images.draw_window"""

import tempfile
from pathlib import Path

import numpy as np
from PySide6.QtTest import QTest
from scipy.interpolate import splev, splprep

from lassolab.core import PointSet
from lassolab.datasets import NAMES, load
from lassolab.desktop.application import application
from lassolab.desktop.participant.window import ParticipantWindow
from lassolab.study import Protocol, StudyFile
from tests.window.driver import Driver
from tests.window.heaps import spiral_arm


def loop_round(points, margin):
    """A smooth loop, as a hand would draw it."""
    turns = np.linspace(0, 2 * np.pi, 13)
    directions = np.column_stack([np.cos(turns), np.sin(turns)])
    directions[-1] = directions[0]
    corners = points[(points @ directions.T).argmax(axis=0)] + margin * directions
    curve, _ = splprep(corners.T, s=0, per=True)
    return np.column_stack(splev(np.linspace(0, 1, 200), curve))


def draw(name, shown, folder, **settings):
    order = [other for other in NAMES if other != shown]
    order.insert(3, shown)
    sets = [PointSet(each, load(each).points) for each in order]
    study = StudyFile.create(Path(folder, f"{name}.db"), sets, Protocol(**settings))
    person = Driver(ParticipantWindow(study, "P1"))
    person.window.resize(1120, 740)
    if not person.in_trial:
        person.key("Return")
    for _ in range(3):
        person.finish()
    points, labels = load(shown).points, load(shown).labels
    margin = 0.03 * np.ptp(points, axis=0).max()
    if settings.get("child_mode"):
        person.click("Paint a group")
        *done, last = spiral_arm(0), spiral_arm(1)[:140]
    else:
        *done, last = (loop_round(points[labels == k], margin) for k in (1, 2, 3, 0))
    for stroke in done:
        person.lasso(stroke)
    person.drag(person.path(last[:185]), release=False)
    QTest.qWait(500)  # until the loop has spared the group inside it
    person.window.grab().save(str(Path(__file__).with_name(f"{name}.png")))
    person.window.leave()
    person.settle()


application()
with tempfile.TemporaryDirectory() as scratch:
    draw("window", "food", scratch)
    draw("child-mode", "spiral", scratch, child_mode=True)
