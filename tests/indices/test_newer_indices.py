"""Calinski-Harabasz, DBCV and DuNN, against plain formulas and other implementations."""

import math

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import calinski_harabasz_score

from lassolab.analysis import index_sweep
from lassolab.metrics import calinski_harabasz, dbcv, dunn_nn
from tests.indices import obvious


def sliced(n, d, seed=0):
    """Blobs, cut by their first column, so that clusters touch."""
    X = obvious.blobs(n, d, seed=seed)
    return X, np.digitize(X[:, 0], np.quantile(X[:, 0], [0.3, 0.65]))


def plain_dbcv(X, labels):
    """The paper's definitions 1 to 8, with Prim's algorithm from each cluster's first point."""
    d, skeletons = X.shape[1], []
    for points in obvious.clusters(X, labels):
        n, distances = len(points), cdist(points, points)
        core = np.array([(np.sum(row[row > 0] ** -d) / (n - 1)) ** (-1 / d) for row in distances])
        reach = np.maximum(distances, np.maximum.outer(core, core))
        joined, edges = [0], []
        while len(joined) < n:
            edge = min((reach[a, b], b, a) for a in joined for b in range(n) if b not in joined)
            joined.append(edge[1])
            edges.append(edge)
        inner = np.bincount([end for _, *ends in edges for end in ends]) > 1
        sparseness = max(length for length, a, b in edges if inner[a] and inner[b])
        skeletons.append((n, points[inner], core[inner], sparseness))
    total = 0
    for n, points, core, sparseness in skeletons:
        separation = min(
            np.maximum(cdist(points, theirs), np.maximum.outer(core, their_core)).min()
            for _, theirs, their_core, _ in skeletons
            if theirs is not points
        )
        total += n / len(X) * (separation - sparseness) / max(separation, sparseness)
    return total


@pytest.mark.parametrize("d", [1, 2, 3, 6])
def test_calinski_harabasz_is_scikit_learns(d):
    X, labels = sliced(200, d)
    assert calinski_harabasz(X, labels) == pytest.approx(calinski_harabasz_score(X, labels))


@pytest.mark.parametrize("d", [1, 2, 3, 6])
def test_dbcv_is_the_papers(d):
    X, labels = sliced(70, d)
    labels[::9] = -1
    assert dbcv(X, labels) == pytest.approx(plain_dbcv(X, labels))


@pytest.mark.parametrize(
    ("n", "d", "their_dbcv", "their_dunn_nn"),
    [
        (300, 2, -0.571016206, 0.143989165),
        (300, 5, -0.702511833, 0.636678188),
        (1000, 2, -0.705529452, 0.071631625),
        (1000, 3, -0.686285666, 0.202383803),
    ],
)
def test_values_recorded_from_other_packages(n, d, their_dbcv, their_dunn_nn):
    """From hdbscan 0.8.44's validity_index, and genieclust 1.3.0's dunnowa_index."""
    X, labels = sliced(n, d)
    assert dbcv(X, labels) == pytest.approx(their_dbcv)
    assert dunn_nn(X, labels) == pytest.approx(their_dunn_nn)


@pytest.mark.parametrize("index", [calinski_harabasz, dbcv, dunn_nn])
def test_place_unit_and_numbering_change_nothing(index):
    X, labels = sliced(300, 2)
    expected = index(X, labels)
    assert index(X + 1e6, 10**6 - labels) == pytest.approx(expected, rel=1e-6)
    for unit in 2.0**-600, 2.0**600:
        assert index(X * unit, labels) / (unit if index is dunn_nn else 1) == pytest.approx(
            expected
        )


@pytest.mark.parametrize("index", [calinski_harabasz, dbcv, dunn_nn])
def test_fewer_than_two_clusters_have_no_value(index):
    X = obvious.blobs(6)
    for labels in [0] * 6, [-1] * 6, [0, 0, 0, -1, -1, -1]:
        assert math.isnan(index(X, labels))
    assert math.isnan(index(np.empty((0, 2)), []))


def test_unassigned_points_count_only_against_dbcv():
    X, labels = sliced(300, 2)
    more, with_noise = np.vstack([X, X[:100] + 1e12]), np.append(labels, [-1] * 100)
    assert calinski_harabasz(more, with_noise) == pytest.approx(calinski_harabasz(X, labels))
    assert dunn_nn(more, with_noise) == pytest.approx(dunn_nn(X, labels))
    assert dbcv(more, with_noise) == pytest.approx(0.75 * dbcv(X, labels))


def test_clusters_of_copies_are_perfect():
    X, labels = np.repeat([[0.1, 0.2], [3, 4]], 30, axis=0), np.arange(60) // 30
    assert (calinski_harabasz(X, labels), dunn_nn(X, labels)) == (math.inf, math.inf)
    assert dbcv(X, labels) == 1


def test_dunn_nn_refuses_a_cluster_no_larger_than_the_neighbourhood():
    X = obvious.blobs(300)
    assert dunn_nn(X, np.arange(300) < 25) == -math.inf
    assert math.isfinite(dunn_nn(X, np.arange(300) < 26))


def test_each_chooses_three_plain_blobs():
    X = np.random.default_rng(0).normal(size=(90, 2)) + 20 * np.eye(3, 2)[np.arange(90) % 3]
    found = index_sweep(X, indices=["calinski_harabasz", "dbcv"])
    assert found["k"][found["chosen"]].tolist() == [3] * 4
