"""P3C's steps against plain ones made of scipy's distributions."""

from itertools import combinations

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import mahalanobis
from scipy.special import logsumexp, softmax

from lassolab.algorithms import P3C
from lassolab.algorithms.subspace import p3c, p3c_cores
from lassolab.compute.bitsets import pack, unpack
from lassolab.core import InputError


@pytest.mark.parametrize("alpha", [1e-6, 0.005, 0.5])
def test_bins_are_marked_until_the_rest_are_uniform(alpha):
    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.choice([0.1, 20, 22, 60], (60, 7)))
    counts[0] = [0, 0, 99, 0, 0, 0, 0]
    for row, marked in zip(counts, p3c_cores.mark_bins(counts, alpha), strict=True):
        left = list(range(7))
        while len(left) > 1 and row[left].any() and stats.chisquare(row[left]).pvalue < alpha:
            left.remove(max(left, key=row.__getitem__))
        assert np.flatnonzero(~marked).tolist() == left


def test_bins_are_closed_on_the_right_and_joined_when_adjacent():
    bins = p3c_cores.to_bins(np.array([[0], [0.25], [0.26], [0.75], [1]]), 4)
    assert bins.ravel().tolist() == [0, 0, 1, 2, 3]
    intervals = p3c_cores.join_bins(bins, np.array([[True, True, False, True]]))
    assert intervals.widths.tolist() == [0.5, 0.25]
    assert unpack(intervals.members, 5).tolist() == [[1, 1, 1, 0, 0], [0, 0, 0, 0, 1]]


@pytest.mark.parametrize("seed", range(4))
def test_cores_are_the_maximal_signatures_that_pass_every_poisson_test(seed, monkeypatch):
    monkeypatch.setattr(p3c_cores, "_ROWS_PER_CALL", 5)  # so that the kernel must resume
    rng = np.random.default_rng(seed)
    dims, widths = np.array([0, 0, 1, 2, 3, 3, 4, 5, 6, 7]), rng.uniform(0.1, 0.3, 10)
    inside = rng.random((10, 300)) < widths[:, None]
    for rows in np.array_split(np.arange(240), 4):
        inside[np.ix_(rng.choice(10, 6, replace=False), rows)] = rng.random((6, 60)) < 0.93

    valid = {(i,): inside[i].sum() for i in range(10)}
    for signature in (s for size in range(2, 9) for s in combinations(range(10), size)):
        subsets = [tuple(i for i in signature if i != gone) for gone in signature]
        if len(set(dims[list(signature)])) == len(signature) and set(subsets) <= valid.keys():
            count = inside[list(signature)].all(axis=0).sum()
            expected = [valid[subset] for subset in subsets] * widths[list(signature)]
            if (count > expected).all() and (stats.poisson.pmf(count, expected) < 1e-7).all():
                valid[signature] = count
    maximal = {s for s in valid if len(s) > 1 and not any(set(s) < set(t) for t in valid)}

    cores = p3c_cores.find_cores(p3c_cores.Intervals(dims, widths, pack(inside)), 7.0)
    assert sorted(tuple(core) for level in cores for core in level) == sorted(maximal)
    assert max(map(len, maximal)) >= 4


def test_mahalanobis_distances_survive_a_singular_covariance():
    rng = np.random.default_rng(0)
    sample, points = rng.random((30, 4)), rng.random((9, 4))
    sample[:, 2], sample[:, 3] = 0.3, sample[:, 0]
    inverse = np.linalg.pinv(np.cov(sample.T))
    expected = [mahalanobis(point, sample.mean(axis=0), inverse) ** 2 for point in points]
    assert p3c._mahalanobis(points, sample) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(3))
def test_the_mixture_matches_plain_em(seed):
    rng = np.random.default_rng(seed)
    points = rng.normal(rng.random((3, 4)).repeat(50, axis=0), 0.2)
    points[:50, 0] = 0  # one component's spread vanishes
    weights = np.eye(3).repeat(50, axis=1)
    found, previous = p3c._fit_mixture(points, weights.copy()), -np.inf
    for _ in range(100):
        logs = []
        for weight in weights:
            mean = np.average(points, axis=0, weights=weight)
            spread = np.sqrt(np.average((points - mean) ** 2, axis=0, weights=weight))
            spread = np.where(spread <= 1e-6, points.std(axis=0, ddof=1), spread)
            logs.append(np.log(weight.mean()) + stats.norm.logpdf(points, mean, spread).sum(axis=1))
        weights, likelihood = softmax(logs, axis=0), logsumexp(logs, axis=0).mean()
        if likelihood - previous < 1e-6:
            break
        previous = likelihood
    assert np.array_equal(found, weights.argmax(axis=0))


@pytest.fixture
def halves():
    """Two clusters in dimensions 0 and 1 that each fill half of dimension 2, and one outlier."""
    rng = np.random.default_rng(0)
    points = rng.uniform(0, 1, (400, 4))
    points[:, :2] = np.repeat([0.0, 1.0], 200)[:, None] + rng.uniform(-0.02, 0.02, (400, 2))
    points[:, 2] = np.linspace(0, 1, 400)
    points[0, :2] = 0.2
    return points


def test_outliers_leave_and_dimensions_that_are_uniform_only_overall_join(halves):
    clusters = P3C().fit(halves).clusters_
    assert {(tuple(c.objects), c.dims) for c in clusters} == {
        (tuple(range(1, 200)), (0, 1, 2)),
        (tuple(range(200, 400)), (0, 1, 2)),
    }


@pytest.mark.parametrize(
    ("module", "limit", "value"), [(p3c_cores, "MAX_SIGNATURES", 1), (p3c, "MAX_DISTANCES", 400)]
)
def test_explosions_are_refused(module, limit, value, halves, monkeypatch):
    monkeypatch.setattr(module, limit, value)
    with pytest.raises(InputError, match=r"limit of 1 .*Raise poisson_exponent"):
        P3C().fit(halves)
