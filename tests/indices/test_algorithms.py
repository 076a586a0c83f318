import itertools

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from lassolab import datasets
from lassolab.algorithms.kmeans import kmeans_partitions
from lassolab.algorithms.linkage import average_linkage
from lassolab.core import renumber
from lassolab.metrics.geometry import standard_frame
from tests.indices.obvious import blobs, clusters, inertia

GRID = np.array(list(itertools.product(range(12), range(11))), float)


def tree_of(X):
    return average_linkage(standard_frame(X))


def kmeans(X, ks, seed=0):
    return kmeans_partitions(standard_frame(X), ks, seed)


@pytest.mark.parametrize(
    "X",
    [
        *(
            blobs(n, d)
            for n, d in [(2, 2), (17, 1), (65, 2), (400, 3), (400, 10), (90, 30), (3100, 2)]
        ),
        np.random.default_rng(0).standard_cauchy((500, 2)),
        1.02 ** np.arange(300.0)[:, None],  # one long chain
    ],
    ids=lambda X: str(X.shape),
)
def test_linkage_is_scipys(X):
    tree, expected, ks = tree_of(X), linkage(X, "average"), range(1, min(len(X), 40))
    np.testing.assert_allclose(tree.heights, expected[:, 2], rtol=1e-10)
    for k, labels in zip(ks, tree.cuts(ks), strict=True):
        assert np.array_equal(labels, renumber(fcluster(expected, k, "maxclust")))


@pytest.mark.parametrize("X", [GRID, np.repeat(GRID[:30], 4, axis=0)], ids=["grid", "copies"])
def test_at_tied_heights_a_cut_has_k_clusters_and_each_merge_is_a_nearest_pair(X):
    tree, n, distances = tree_of(X), len(X), cdist(X, X)
    cuts = tree.cuts(range(n, 0, -1))
    assert [len(set(labels)) for labels in cuts] == list(range(n, 0, -1))
    for before, after, height in zip(cuts, cuts[1:], tree.heights, strict=False):
        shares = np.eye(before.max() + 1)[before] / np.bincount(before)
        means = shares.T @ distances @ shares + np.diag(np.full(before.max() + 1, np.inf))
        a, b = np.unique(before[(after[:, None] == after).sum(1) > np.bincount(before)[before]])
        assert [means[a, b], means.min()] == pytest.approx([height, height])


@threadpool_limits.wrap(limits=1)  # its threads spin on a busy machine
def test_kmeans_is_no_worse_than_scikit_learns_on_average():
    sets = [datasets.load(name).points for name in datasets.NAMES[::3]]
    sets += [blobs(300, 10, 8), blobs(2000)]
    ks, ratios = (2, 5, 8, 12), []
    for X in sets:
        for k, labels in zip(ks, kmeans(X, ks), strict=True):
            ratios.append(inertia(X, labels) / KMeans(k, n_init=10, random_state=0).fit(X).inertia_)
    assert np.mean(ratios) <= 1.0005
    assert max(ratios) < 1.05


@pytest.mark.parametrize(
    "X", [blobs(1500), blobs(333, 7), GRID, np.random.default_rng(0).standard_cauchy((900, 2))]
)
def test_pruning_leaves_every_point_with_its_nearest_centroid(X):
    for k, labels in enumerate(kmeans(X, range(1, 21)), 1):
        distances = cdist(X, [c.mean(axis=0) for c in clusters(X, labels)])
        assert distances.shape[1] == k
        np.testing.assert_allclose(distances[range(len(X)), labels], distances.min(1), atol=1e-9)


def test_one_k_does_not_depend_on_the_others():
    X = np.random.default_rng(0).random((500, 2))
    assert np.array_equal(kmeans(X, [7])[0], kmeans(X, range(1, 13))[6])
    assert not np.array_equal(kmeans(X, [12], seed=0), kmeans(X, [12], seed=1))


def test_kmeans_never_parts_copies():
    places = np.arange(60) % 3
    for labels in kmeans(blobs(3)[places], [3, 5, 60]):
        assert np.array_equal(labels, places)
