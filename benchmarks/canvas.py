"""The participant's canvas, beside pyqtgraph's stock ``ScatterPlotItem``, and ``lassolab label``.

``--full`` adds the canvas at a million points, and the memory of a long history.
"""

import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np

from benchmarks.harness import best_seconds, duration, print_markdown
from lassolab.annotator import Appearance, Labeling
from lassolab.annotator.view import Scatter, View
from lassolab.core import Action, ActionKind, PointSet
from lassolab.core.palette import look
from lassolab.study import Protocol, StudyFile
from lassolab.study.labeling import OwnLabeling
from tests.window.desktop import poll, start_desktop
from tests.window.heaps import circle

FULL = "--full" in sys.argv
SIZES = (300, 3_000, 10_000, 100_000, *([1_000_000] if FULL else []))
RADII = np.linspace(0.55, 0.1, 12)

STROKES = """
The real window runs on Xvfb and saves to a real study. Each set is twelve overlapping blobs, and
gets 12 strokes of 240 vertices, from all of its width down to a fifth. Release is from the button's
release until the stroke is on disk and the recoloured picture is painted (median and slowest). A
step is from a move of the mouse until it is painted. The labels are checked against matplotlib's
polygon test and scipy's k-d tree. Stock is only `setBrush` and the repaint, which favours it."""
RASTERISERS = """
Recolouring a picture of 900 × 700 pixels, with each dot as a marker and through the owner map. The
window takes markers up to 12,000 dots, as only they show shapes, and the owner map beyond."""
STARTS = """
From starting the command until the dots are in the X server's frame buffer, median of 3. `label`
reads a CSV file with barcodes, and makes its study."""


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
    repeats = 5 if len(points) < 100_000 else 1
    times = [
        seconds_until(lambda: item.setBrush(brushes[labels]), lambda: True) for _ in range(repeats)
    ]
    plot.close()
    return statistics.median(times)


def check_labels(points, labels, actions):
    from matplotlib.path import Path as Polygon
    from scipy.spatial import KDTree

    expected, sure = np.full(len(points), -1), np.ones(len(points), dtype=bool)
    for action in actions:
        if action.kind.is_brushed:
            distance = KDTree(action.vertices).query(points)[0] / action.radius
            selected = distance <= 1
            sure &= (distance <= 1) | (distance > 1.05)  # the path also runs between its vertices
        elif action.kind == ActionKind.TRIM:
            outside = ~Polygon(action.vertices).contains_points(points)
            expected[outside & (expected == action.cluster)] = -1
            continue
        elif action.kind == ActionKind.JOIN:
            selected = np.isin(expected, action.others)
        else:
            selected = Polygon(action.vertices).contains_points(points)
            selected &= ~np.isin(expected, action.others)
        expected[selected] = action.cluster
    assert np.array_equal(labels[sure], expected[sure])


def measure(n, folder, tool="lasso", **stimulus):
    from PySide6.QtTest import QTest

    from lassolab.desktop.participant.window import ParticipantWindow
    from tests.window.driver import Driver

    rng = np.random.default_rng(n)
    points = blobs(n, rng)
    path = Path(tempfile.mkdtemp(dir=folder), "study.db")
    study = StudyFile.create(path, [PointSet("blobs", points)], Protocol(tools=[tool], **stimulus))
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

    labels, sample = app.canvas.labels, slice(10_000)
    actions = [a for a in study.trial_log("P1", "blobs").actions if a.cluster is not None]
    check_labels(points[sample], labels[sample], actions)
    size = app.canvas.size()
    app.window.close()
    app.settle()

    ours, stock = statistics.median(releases), time_stock(points, labels, size)
    times = ours, max(releases), statistics.median(working), stock
    drags = statistics.median(steps), np.percentile(steps, 99), statistics.median(zooms)
    case = ", ".join([tool, *(f"{key} {value}" for key, value in stimulus.items())])
    return f"{n:,}", case, *map(duration, times), f"{stock / ours:.1f}×", *map(duration, drags)


def measure_rasterisers(n):
    from lassolab.desktop import dots

    rng = np.random.default_rng(n)
    view, labels = View(Scatter(blobs(n, rng)), 900, 700), rng.integers(12, size=n, dtype=np.int32)
    times = []
    for most_markers in (n, 0):
        with mock.patch.object(dots, "MAX_MARKERS", most_markers):
            placed = dots.Dots(view, 1.0, Appearance())
        times.append(best_seconds(partial(placed.paint, labels), budget=0.2))
    return f"{n:,}", *map(duration, times)


def measure_history(n=1_000_000, loops=300):
    rng = np.random.default_rng(0)
    labeling = Labeling.of(blobs(n, rng))
    tracemalloc.start()
    for centre in rng.uniform(0.3, 0.7, (loops, 2)):
        labeling = labeling.after(Action(ActionKind.LOOP, vertices=circle(centre, 0.2, n=60)))
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    undos = []
    while labeling.can_undo:
        start = time.perf_counter()
        labeling = labeling.after(Action(ActionKind.UNDO))
        undos.append(time.perf_counter() - start)
    return f"{n:,}", len(undos), f"{held / 1e6:.0f} MB", duration(max(undos))


def time_start(desktop, *arguments):
    def dots_are_shown():
        return desktop.showing(look(-1).colour, step=4).sum() > 20

    poll(lambda: not dots_are_shown())
    start = time.perf_counter()
    with desktop.lassolab_from_cold(*arguments, PYTHONDONTWRITEBYTECODE=""):  # as when installed
        poll(dots_are_shown, pause=0.01)
        return time.perf_counter() - start


def write_cells(path, n):
    rng = np.random.default_rng(n)
    letters = np.array(list(b"ACGT"), dtype=np.uint8)[rng.integers(4, size=(n, 24))]
    rows = zip(
        letters.view("S24").ravel().astype(str).tolist(), (20 * blobs(n, rng)).tolist(), strict=True
    )
    path.write_text(
        "barcode,UMAP_1,UMAP_2\n" + "".join(f"{b}-1,{x:.6f},{y:.6f}\n" for b, (x, y) in rows)
    )
    return path


def measure_starts(desktop, folder):
    study = StudyFile.create(folder / "start.db", protocol=Protocol()).path
    times = [time_start(desktop, "session", study, "--participant", n) for n in range(3)]
    yield "`session`", duration(statistics.median(times)), duration(max(times)), ""
    for n in (3_000, 1_000_000):
        cells = write_cells(folder / f"cells{n}.csv", n)
        outs = [folder / f"{n}-{run}.csv" for run in range(3)]
        times = [time_start(desktop, "label", cells, "--out", out) for out in outs]
        writing = best_seconds(OwnLabeling(cells, outs[0]).write, budget=0.2)
        yield (
            f"`label`, {n:,} points",
            *map(duration, (statistics.median(times), max(times), writing)),
        )


def main():
    with tempfile.TemporaryDirectory() as name, start_desktop(Path(name)) as desktop:
        # Qt must start on that display, and end before it does.
        inside = [sys.executable, "-m", "benchmarks.canvas", "--inside", name, *sys.argv[1:]]
        subprocess.run(inside, env=desktop.environment, check=True)
        print(STARTS)
        columns = ["command", "dots on screen", "slowest", "writing the table"]
        print_markdown(columns, measure_starts(desktop, Path(name)))
    if FULL:
        print("\nThe memory that 300 loops hold, and the slowest of their undos.")
        print_markdown(["points", "loops", "history", "slowest undo"], [measure_history()])


def main_inside(folder):
    from lassolab.desktop.application import application

    application()
    cases = [partial(measure, n, folder) for n in SIZES]
    cases += [partial(measure, n, folder, "brush") for n in (300, 100_000)]
    cases.append(partial(measure, 100_000, folder, dot_size=4, opacity=0.3))
    columns = ["points", "with", "release to saved and recoloured", "slowest", "processor time"]
    columns += ["stock ScatterPlotItem", "speed-up", "step", "99th percentile", "zoom step"]
    print(STROKES)
    print_markdown(columns, (case() for case in cases))
    print(RASTERISERS)
    print_markdown(
        ["points", "markers", "owner map"], map(measure_rasterisers, (12_000, 100_000, 1_000_000))
    )


if __name__ == "__main__":
    main_inside(Path(sys.argv[2])) if "--inside" in sys.argv else main()
