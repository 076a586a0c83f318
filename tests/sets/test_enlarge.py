import numpy as np
import pytest
from scipy.spatial.distance import cdist

from lassolab.core import InputError, PointSet
from lassolab.datasets import load
from lassolab.datasets.enlarge import add_outliers, enlarge

LINE = np.c_[np.arange(30.0), np.full(30, 7)]
DEGENERATE = {
    "one point": np.array([[3.0, 4.0]]),
    "one place": np.zeros((9, 2)),
    "two places": np.repeat([[0.0, 0.0], [1.0, 1.0]], 50, axis=0),
    "a line": LINE,
    "one column": LINE[:, :1],
    "ten columns": np.random.default_rng(0).normal(size=(40, 10)),
}


def test_enlarging_keeps_the_old_points_and_the_clusters_shares_and_places():
    old = load("rings")
    new = enlarge("Rings", 10 * len(old.points))
    assert np.array_equal(new.points[: len(old.points)], old.points)
    assert np.array_equal(np.bincount(new.labels), 10 * np.bincount(old.labels))
    assert np.array_equal(old.labels[cdist(new.points, old.points).argmin(axis=1)], new.labels)
    assert len(np.unique(new.points, axis=0)) == len(new.points)


@pytest.mark.parametrize("copies", [1, 7])
def test_scatter_follows_the_local_spacing_whatever_the_duplicates(copies):
    grid = np.mgrid[:6, :6].reshape(2, -1).T
    points = np.tile(np.vstack([grid, 100 + 5 * grid, [[-40, -40]]]), (copies, 1))
    new = enlarge(PointSet("grids", points, np.arange(len(points))), 60_000, spread=0.2)
    steps = new.points - points[new.labels]
    parent = new.labels % 73
    deviations = [steps[part].std() for part in (parent < 36, parent // 36 == 1, parent == 72)]
    assert deviations == pytest.approx([0.2, 1.0, 0.2], rel=0.06)


@pytest.mark.parametrize(("shift", "scale"), [(1e9, 1), (0, 1e-200), (0, 1e200)])
@pytest.mark.parametrize("grow", [enlarge, add_outliers])
def test_units_do_not_matter(grow, shift, scale):
    points = np.random.default_rng(1).normal(size=(100, 2))
    moved = grow(points * scale + shift, 500).points
    assert (moved - shift) / scale == pytest.approx(grow(points, 500).points, abs=1e-5)


@pytest.mark.parametrize("grow", [enlarge, add_outliers])
def test_one_seed_gives_one_result(grow):
    first, again, other = (grow("eye", 900, random_state=seed).points for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("points", DEGENERATE.values(), ids=DEGENERATE)
def test_degenerate_sets(points):
    bigger = enlarge(points, 300)
    assert bigger.labels is None
    assert bigger.points.shape == (300, points.shape[1])
    assert np.array_equal(np.ptp(bigger.points, axis=0) == 0, np.ptp(points, axis=0) == 0)
    noisy = add_outliers(points, 20)
    assert noisy.labels.tolist() == [0] * len(points) + [-1] * 20
    assert cdist(noisy.points[-20:], points).min() > 0.05


def test_outliers_lie_clear_of_the_set_and_within_its_margin():
    old = load("swarm")
    new, side = add_outliers(old, 2000), np.ptp(old.points, axis=0).max()
    assert new.labels.tolist() == [*old.labels, *[-1] * 2000]
    outliers = new.points[len(old.points) :]
    assert cdist(outliers, old.points).min() / side == pytest.approx(0.061, abs=0.001)
    assert (old.points.min(0) - outliers.min(0)) / side == pytest.approx(0.195, abs=0.005)
    assert (outliers.max(0) - old.points.max(0)) / side == pytest.approx(0.195, abs=0.005)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: enlarge(LINE, 29), "from 30 to"),
        (lambda: enlarge(LINE, 10**9), "to 5,000,000"),
        (lambda: enlarge(LINE, 50, spread=float("nan")), "spread"),
        (lambda: enlarge(np.empty((0, 2)), 50), "no points"),
        (lambda: add_outliers(LINE, -1), "outliers"),
    ],
)
def test_mistakes_are_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()
