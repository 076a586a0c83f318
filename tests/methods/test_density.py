import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import cdist, squareform
from sklearn.cluster import DBSCAN, HDBSCAN
from sklearn.datasets import make_blobs

from lassolab.algorithms import cluster, density
from lassolab.metrics import adjusted_rand
from lassolab.metrics.geometry import standard_frame

CENTRES = [[0, 0], [12, 0], [6, 11]]
RANDOM = np.random.default_rng(0)


@pytest.mark.parametrize("n", [60, 100, 140])
def test_default_hdbscan_finds_two_far_blobs_in_a_small_set(n):
    for seed in range(5):
        points, _ = make_blobs(n, centers=CENTRES[:2], random_state=seed)
        assert len(cluster(points, "hdbscan")) == 2


@pytest.mark.parametrize("unit", [1, 1000, 0.0001, 1e-200])
@pytest.mark.parametrize("n", [90, 1500])
def test_default_dbscan_finds_three_blobs_in_any_unit(n, unit):
    points, blobs = make_blobs(n, centers=CENTRES, random_state=0)
    found = cluster(points * unit, "dbscan")
    assert len(found) == 3
    assert adjusted_rand(blobs, found) > 0.9


def test_a_given_radius_is_in_the_points_own_unit():
    points = make_blobs(300, centers=CENTRES, random_state=0)[0] * 1000
    assert adjusted_rand(DBSCAN(400).fit_predict(points), cluster(points, "dbscan:eps=400")) == 1


@pytest.mark.parametrize("name", ["dbscan", "hdbscan"])
@pytest.mark.parametrize("n", [1, 2])
def test_too_few_points_are_noise(name, n):
    assert len(cluster(RANDOM.random((n, 2)), name)) == 0


@pytest.mark.parametrize(
    "points",
    [
        RANDOM.normal(size=(300, 2)) + 1e9,
        RANDOM.integers(0, 12, (300, 2)).astype(float),
        np.outer(RANDOM.random(300), [1, 2]),
        np.zeros((30, 2)),
    ],
    ids=["far away", "copies on a grid", "a line", "one place"],
)
@pytest.mark.parametrize("min_samples", [1, 5])
def test_the_sparse_tree_is_the_tree_of_all_pairs(points, min_samples):
    distances = cdist(*[standard_frame(points).points] * 2)
    core = np.sort(distances)[:, min_samples - 1]
    reach = np.maximum(distances, np.maximum.outer(core, core))
    expected = linkage(squareform(reach, checks=False), "single")[:, 2]
    found = np.sort(density.reachability_tree(points, min_samples).data)
    np.testing.assert_allclose(found, expected, atol=1e-12)


def test_a_large_set_gets_scikit_learns_clusters_but_for_ties():
    points, _ = make_blobs(6000, centers=7, random_state=3)
    expected = HDBSCAN(120, 5, copy=True).fit_predict(points)
    assert adjusted_rand(expected, cluster(points, "hdbscan")) > 0.999
