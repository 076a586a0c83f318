import math

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

from lassolab.algorithms.selection import ALGORITHMS, KSweep
from lassolab.core import InputError
from lassolab.metrics import gap_statistic
from lassolab.metrics.gap import Gap
from tests.indices.obvious import blobs, log_dispersion


def average(points, k):
    return fcluster(linkage(points, "average"), k, "maxclust")


def test_the_formula_on_the_reference_sets_that_the_clusterer_saw():
    X, seen = blobs(50) * [1, 7] + 100, []

    def clusterer(points, k):
        if k == 2 and not np.array_equal(points, X):
            seen.append(points)
        return average(points, k)

    gap = gap_statistic(X, clusterer, k_max=5, n_references=6)
    logs = np.array([[log_dispersion(s, average(s, k)) for k in range(1, 6)] for s in [X, *seen]])
    assert np.shape(seen) == (6, 50, 2)
    assert ((X.min(axis=0) <= seen) & (seen <= X.max(axis=0))).all()
    np.testing.assert_allclose(gap.values, logs[1:].mean(axis=0) - logs[0])
    np.testing.assert_allclose(gap.errors, logs[1:].std(axis=0) * math.sqrt(1 + 1 / 6))


@pytest.mark.parametrize("reference", ["box", "pca"])
def test_the_sweep_gives_the_same_values(reference):
    X, settings = blobs(120, 3), {"k_max": 6, "reference": reference, "random_state": 5}
    gap, curve = (
        gap_statistic(X, average, **settings),
        KSweep(X, **settings).curve("average", "gap"),
    )
    np.testing.assert_allclose([value for value, _ in curve.values.values()], gap.values)
    assert curve.choice.k == gap.k


@pytest.mark.parametrize(
    ("values", "k"),
    [([0, 0.05, 3], 1), ([0, 0.2, 0.25, 3], 2), ([0, 1, 2], 3), ([0, 1, math.nan], 2)],
)
def test_the_first_k_within_an_error_of_the_next_is_chosen(values, k):
    assert Gap(np.array(values, float), np.full(len(values), 0.1)).k == k


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_uniform_noise_is_one_cluster_for_most_seeds(algorithm):
    sweeps = (KSweep(np.random.default_rng(s).random((200, 2)), random_state=s) for s in range(10))
    assert sum(sweep.choose(algorithm, "gap").k == 1 for sweep in sweeps) >= 7


def test_a_bad_clusterer_is_refused():
    with pytest.raises(InputError, match="must be a function"):
        gap_statistic(blobs(20), "kmeans")
    with pytest.raises(InputError, match="2 labels for 20 points"):
        gap_statistic(blobs(20), lambda points, k: [0, 1])


def test_sets_of_one_size_and_shape_share_reference_sets_without_changing_a_value():
    square = np.vstack([np.random.default_rng(0).random((58, 2)) ** 3, [(0, 0), (1, 1)]])
    sets = [square, 7 - 3 * square, square * [1, 2], square[1:]]
    shared = {}
    for X in sets:
        alone, among = (KSweep(X, shared_references=each) for each in (None, shared))
        assert among.curve("kmeans", "gap") == alone.curve("kmeans", "gap")
    assert len(shared) == 3
