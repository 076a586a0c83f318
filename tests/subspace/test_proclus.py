"""PROCLUS's steps, which keep their work between tries, against plain ones that do not."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import zscore

from lassolab.algorithms import Proclus
from lassolab.algorithms.subspace.proclus import _farthest_first, _replace_bad, _Solver
from lassolab.core import InputError


def plain_assignment(points, medoids, localities, avg_dims):
    k, gaps = len(medoids), np.abs(points[None] - points[medoids, None])
    scores = zscore([gaps[i, localities[i]].mean(axis=0) for i in range(k)], axis=1, ddof=1)
    dims = scores.argsort(axis=1).argsort(axis=1) < 2
    dims.flat[np.where(dims, np.inf, scores).argsort(axis=None)[: k * (avg_dims - 2)]] = True
    apart = np.array([gaps[i][:, dims[i]].mean(axis=1) for i in range(k)])
    labels = np.lexsort((gaps.mean(axis=2), apart), axis=0)[0]
    labels[medoids] = range(k)
    return labels, dims, apart


@pytest.mark.parametrize(("k", "avg_dims"), [(2, 2), (5, 3), (4, 7)])
def test_each_try_and_the_refinement_match_the_plain_steps(k, avg_dims):
    rng = np.random.default_rng(k)
    points = rng.normal(size=(150, 7)) * rng.uniform(1, 2, 7)
    solver, medoids = _Solver(points, k, avg_dims), np.arange(k)
    for spare in range(k, 30):
        medoids = np.where(np.arange(k) == rng.integers(k), spare, medoids)
        full = cdist(points[medoids], points, "cityblock")
        localities = full <= np.sort(full[:, medoids], axis=1)[:, 1:2]
        labels, dims, _ = plain_assignment(points, medoids, localities, avg_dims)
        parts = [points[labels == i][:, dims[i]] for i in range(k)]
        cost = sum(np.abs(part - part.mean(axis=0)).mean(axis=1).sum() for part in parts) / 150
        found_cost, found_labels = solver.solve(medoids)
        assert np.array_equal(found_labels, labels)
        assert found_cost == pytest.approx(cost)

    solver.solve(medoids + 50)  # the last try is seldom the best
    clusters = labels == np.arange(k)[:, None]
    labels, dims, apart = plain_assignment(points, medoids, clusters, avg_dims)
    labels[(apart > np.sort(apart[:, medoids], axis=1)[:, 1:2]).all(axis=0)] = -1
    refined, subspaces = solver.refine(medoids, found_labels)
    assert np.array_equal(refined, labels)
    assert np.array_equal(subspaces, dims)


def test_candidates_are_chosen_farthest_first_and_never_twice():
    points = np.array([[0.0, 0], [1, 0], [10, 0], [4, 0], [10, 0], [0, 0]])
    assert _farthest_first(points, 6).tolist() == [0, 2, 3, 1, 4, 5]


def test_the_smallest_and_all_small_clusters_get_new_distinct_medoids():
    labels = np.repeat(np.arange(4, dtype=np.int32), [9, 2, 3, 4])
    for small, replaced in [(1, [1]), (4, [1, 2])]:
        trial = _replace_bad(np.arange(7), labels, small, np.full(4, 0.99))
        assert np.flatnonzero(trial[:4] >= 4).tolist() == replaced
        assert sorted(trial) == list(range(7))


@pytest.mark.parametrize(
    ("shape", "parameters", "message"),
    [
        ((9, 1), {}, "at least 2 columns"),
        ((9, 3), {"avg_dims": 4}, "avg_dims must be at most the number of columns, 3"),
        ((3, 3), {}, "n_clusters must be at most the number of objects, 3"),
        ((10_000, 2), {"n_clusters": 9_000}, r"limit of 5,000 clusters.*Lower n_clusters"),
    ],
)
def test_impossible_requests_are_refused(shape, parameters, message):
    with pytest.raises(InputError, match=message):
        Proclus(**parameters).fit(np.zeros(shape))
