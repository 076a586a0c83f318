import csv
import gzip
import itertools
import json
import subprocess
import sys
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lassolab.annotator import points_in_lasso
from lassolab.core import InputError
from tests.window.heaps import box, circle

GRID = np.array(list(itertools.product(range(-1, 10), repeat=2)))
lassos = st.lists(st.tuples(st.integers(0, 8), st.integers(0, 8)), min_size=3, max_size=12)


def by_angles(points, lasso):
    """Add up the angles that the edges subtend. On whole numbers, the test for an edge is exact."""
    start = (np.asarray(lasso) @ [1, 1j])[None] - (points @ [1, 1j])[:, None]
    turn = np.roll(start, -1, axis=1) * start.conj()
    on_edge = ((turn.imag == 0) & (turn.real <= 0)).any(axis=1)
    return on_edge | (np.abs(np.angle(turn).sum(axis=1)) > np.pi)


def test_reproduces_every_real_stroke(reference):
    folder = reference / "data" / "people" / "marupudi"
    sets = defaultdict(dict)
    with gzip.open(folder / "points.csv.gz", "rt") as file:
        for row in csv.DictReader(file):
            sets[row["set"]][int(row["point"])] = float(row["x"]), float(row["y"])
    with gzip.open(folder / "lassos.jsonl.gz", "rt") as file:
        strokes = [json.loads(line) for line in file]
    assert len(strokes) == 4225
    points = {name: np.array([own[i] for i in sorted(own)]) for name, own in sets.items()}
    for stroke in strokes:
        found = np.flatnonzero(points_in_lasso(points[stroke["set"]], stroke["lasso"]))
        assert found.tolist() == sorted(stroke["inside"])


@given(lassos)
def test_agrees_with_summed_angles_at_any_offset_scale_and_direction(lasso):
    expected, lasso = by_angles(GRID, lasso), np.array(lasso, dtype=float)
    for scale, offset in [(1, 0), (1, 1e9), (1, -1e15), (2.0**-700, 0), (2.0**700, 0)]:
        for stroke in (lasso, lasso[::-1]):
            found = points_in_lasso(GRID * scale + offset, stroke * scale + offset)
            assert np.array_equal(found, expected)


def test_a_scribble_of_long_and_short_edges_over_many_points():
    rng = np.random.default_rng(0)
    points = rng.integers(0, 200, (12_000, 2))
    steps = np.where(rng.random((120, 1)) < 0.2, 90, 8) * rng.uniform(-1, 1, (120, 2))
    lasso = np.abs(steps.cumsum(axis=0).round() % 400 - 200)
    found = points_in_lasso(points, lasso)
    assert np.array_equal(found, by_angles(points, lasso))
    assert 0.1 < found.mean() < 0.9


def test_both_lobes_of_an_eight_and_a_double_loop_count():
    eight = [(-2, -1), (2, 1), (2, -1), (-2, 1)]
    assert points_in_lasso([(-1.5, 0), (1.5, 0), (0, 0.9)], eight).tolist() == [True, True, False]
    for turns in (2, 128, 256):
        assert points_in_lasso([(0, 0)], circle((0, 0), 1, turns)).all()


@pytest.mark.parametrize("lasso", [[], [(0, 0)], [(0, 0), (1, 1)]])
def test_less_than_a_loop_encloses_nothing(lasso):
    assert points_in_lasso([(0, 0), (1, 1)], lasso).tolist() == [False, False]


def test_no_points():
    assert points_in_lasso(np.empty((0, 2)), box(0, 0, 1, 1)).shape == (0,)


@pytest.mark.parametrize(
    ("points", "lasso"), [([(0, np.nan)], box(0, 0, 1, 1)), ([(0, 0)], [(0, 0, 0)] * 3)]
)
def test_bad_input_is_refused(points, lasso):
    with pytest.raises(InputError):
        points_in_lasso(points, lasso)


def test_needs_no_qt_and_the_window_no_slow_library():
    script = """if True:
        import sys
        from lassolab.annotator import points_in_lasso
        assert not {"PySide6", "pyqtgraph"} & set(sys.modules)
        import lassolab.desktop.launch, lassolab.desktop.participant.window
        assert not {"numba", "pandas", "scipy", "sklearn", "matplotlib"} & set(sys.modules)
    """
    subprocess.run([sys.executable, "-c", script], check=True)
