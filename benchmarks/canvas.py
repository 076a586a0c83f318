"""The participant's canvas, beside pyqtgraph's stock ``ScatterPlotItem``.

The real window runs on an X server of its own (Xvfb) and saves to a real study in the temporary
folder. Each set is twelve overlapping Gaussian blobs. Mouse events go through Qt's own routing.

- Release: from the button's release until the stroke is committed and the recoloured picture has
  been painted. The median and the slowest of 12 loops of 240 vertices, from a fifth of the set's
  width up to all of it. The labels are checked against matplotlib's point-in-polygon test. What
  is not processor time is mostly the wait for the disk.
- Stock: only ``setBrush`` with one shared brush for each cluster, and the repaint, on a canvas of
  the same size. It is given the labels and saves nothing, which favours it. Median of 5 (one run
  at a million).
- Drag step: from a move of the mouse until it has been painted, over all those loops.
- Zoom step: from the key press until the magnified picture has been painted. Median of 5.
- History: the memory that 300 loops on a million points hold, and the slowest of their undos.
- Start: from starting ``lassolab session`` until the first set's dots are in the X server's frame
  buffer. Median of 5, with a new participant each time.
"""

import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import duration, print_markdown
from lassolab.annotator import Labeling
from lassolab.core import Action, ActionKind, PointSet
from lassolab.core.palette import look
from lassolab.study import Protocol, StudyFile
from tests.window.desktop import poll, start_desktop
from tests.window.heaps import circle

SIZES = (300, 3_000, 10_000, 100_000, 1_000_000)
RADII = np.linspace(0.55, 0.1, 12)


def blobs(n, rng):
    return rng.uniform(0.15, 0.85, (12, 2))[rng.integers(12, size=n)] + rng.normal(0, 0.04, (n, 2))


def seconds_until(event, done):
    """Time an event and all that follows from it, sleeping in Qt's event loop as the app does."""
    from PySide6.QtCore import QEventLoop
    from PySide6.QtWidgets import QApplication

    start = time.perf_counter()
    event()
    QApplication.processEvents()
    while not done():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    QApplication.processEvents()  # the repaint
    return time.perf_counter() - start


def time_stock(points, labels, size):
    import pyqtgraph as pg
    from PySide6.QtTest import QTest

    brushes = np.array([pg.mkBrush(look(k).colour) for k in [*range(len(RADII)), -1]])
    plot = pg.PlotWidget(background="w")
    plot.setAspectLocked()
    item = pg.ScatterPlotItem(pos=points, pen=None, brush=brushes[-1], size=3)
    plot.addItem(item)
    plot.resize(size)
    plot.show()
    QTest.qWaitForWindowExposed(plot)
    repeats = 5 if len(points) < SIZES[-1] else 1
    times = [
        seconds_until(lambda: item.setBrush(brushes[labels]), lambda: True) for _ in range(repeats)
    ]
    plot.close()
    return statistics.median(times)


def measure(n, folder):
    from matplotlib.path import Path as Polygon
    from PySide6.QtTest import QTest

    from lassolab.desktop.participant.window import ParticipantWindow
    from tests.window.driver import Driver

    rng = np.random.default_rng(n)
    points = blobs(n, rng)
    study = StudyFile.create(folder / f"{n}.db", [PointSet("blobs", points)], Protocol())
    app = Driver(ParticipantWindow(study, "P1"))
    QTest.qWaitForWindowExposed(app.window)
    middle, span = app.canvas.view.scatter.middle, app.canvas.view.scatter.span
    steps, releases, working = [], [], []
    for radius in RADII:
        centre = middle + rng.uniform(-1, 1, 2) * (RADII[0] - radius) * span
        path = app.path(circle(centre, radius * span, n=240))
        app.drag(path[:1], release=False)
        for at in path[1:]:
            steps.append(seconds_until(partial(QTest.mouseMove, app.handle, at), lambda: True))
        before = time.process_time()
        releases.append(seconds_until(partial(app.release, at), lambda: not app.window.saver.busy))
        working.append(time.process_time() - before)
    zooms = [seconds_until(partial(app.key, "+", wait=False), lambda: True) for _ in range(5)]

    labels, sample = app.canvas.labels, slice(20_000)
    expected = np.full(len(points[sample]), -1)
    for action in study.trial_log("P1", "blobs").actions:
        expected[Polygon(action.vertices).contains_points(points[sample])] = action.cluster
    assert np.array_equal(labels[sample], expected)
    size = app.canvas.size()
    app.window.close()
    app.settle()

    ours, stock = statistics.median(releases), time_stock(points, labels, size)
    times = ours, max(releases), statistics.median(working), stock
    drags = statistics.median(steps), np.percentile(steps, 99), statistics.median(zooms)
    return f"{n:,}", *map(duration, times), f"{stock / ours:.1f}×", *map(duration, drags)


def measure_history(n=1_000_000, loops=300):
    rng = np.random.default_rng(0)
    labeling = Labeling.of(blobs(n, rng))
    tracemalloc.start()
    for centre in rng.uniform(0.3, 0.7, (loops, 2)):
        labeling = labeling.after(Action(ActionKind.LASSO, vertices=circle(centre, 0.2, n=60)))
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    undos = []
    while labeling.can_undo:
        start = time.perf_counter()
        labeling = labeling.after(Action(ActionKind.UNDO))
        undos.append(time.perf_counter() - start)
    return f"{n:,}", len(undos), f"{held / 1e6:.0f} MB", duration(max(undos))


def time_start(desktop, *arguments):
    dot = look(-1).colour
    poll(lambda: not desktop.showing(dot, step=4).any())
    start = time.perf_counter()
    with desktop.lassolab(*arguments, PYTHONDONTWRITEBYTECODE=""):  # as when installed
        poll(lambda: desktop.showing(dot, step=4).sum() > 50, pause=0.005)
        return time.perf_counter() - start


def main():
    with tempfile.TemporaryDirectory() as name, start_desktop(Path(name)) as desktop:
        # Qt must start on that display, and end before it does.
        inside = [sys.executable, "-m", "benchmarks.canvas", name]
        subprocess.run(inside, env=desktop.environment, check=True)
        study = StudyFile.create(Path(name) / "start.db", protocol=Protocol()).path
        starts = [time_start(desktop, "session", study, "--participant", n) for n in range(5)]
        row = duration(statistics.median(starts)), duration(max(starts))
        print_markdown(["first set on screen", "slowest"], [row])
    print_markdown(["points", "loops", "history", "slowest undo"], [measure_history()])


def main_inside(folder):
    from lassolab.desktop.application import application

    application()
    columns = ["points", "release to saved and recoloured", "slowest", "processor time"]
    columns += ["stock ScatterPlotItem", "speed-up", "drag step", "99th percentile", "zoom step"]
    print_markdown(columns, (measure(n, folder) for n in SIZES))


if __name__ == "__main__":
    main() if sys.argv[1:] in ([], ["--full"]) else main_inside(Path(sys.argv[1]))
