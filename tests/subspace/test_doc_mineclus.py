"""DOC and MINECLUS against brute force, and against MINECLUS's steps written out plainly."""

import math
from itertools import combinations

import numpy as np
import pytest

from lassolab.algorithms import Doc, Mineclus
from lassolab.algorithms.subspace import mineclus, mineclus_search
from lassolab.algorithms.subspace.mineclus_search import BoxSearch
from lassolab.algorithms.subspace.ranges import find_close, index_ranges
from lassolab.compute.bitsets import unpack, word_count
from lassolab.core import Cluster, InputError


def lumpy(seed, n=90, d=6):
    rng = np.random.default_rng(seed)
    points = rng.uniform(-50, 50, (n, d))
    for rows in np.array_split(np.arange(n - n // 5), 4):
        dims = rng.choice(d, rng.integers(2, d), replace=False)
        points[np.ix_(rows, dims)] = rng.normal(points[rows[0], dims], 3, (len(rows), len(dims)))
    return rng.permutation(points)


def quality(size, n_dims, beta):
    return math.log(size) - n_dims * math.log(beta)


def box(points, pivot, dims, width):
    return (np.abs(points - points[pivot])[:, list(dims)] <= width).all(axis=1)


def best_by_brute_force(points, remaining, pivots, width, beta, min_size):
    d = points.shape[1]
    subspaces = [dims for size in range(1, d + 1) for dims in combinations(range(d), size)]
    sizes = [((box(points, p, s, width) & remaining).sum(), s) for p in pivots for s in subspaces]
    return max((quality(n, len(s), beta) for n, s in sizes if n >= min_size), default=-math.inf)


@pytest.mark.parametrize("n", [1, 2, 63, 64, 65, 200, 1000])
def test_the_range_index_finds_exactly_the_close_objects(n):
    rng = np.random.default_rng(n)
    points = rng.integers(-20, 20, (n, 3)) / 10  # many values on the edges
    index, close = index_ranges(points), np.empty((3, word_count(n)), dtype=np.uint64)
    for centre in rng.integers(-25, 25, (20, 3)) / 10:
        for width in (0.0, 0.3, 9.0):
            find_close(index, centre, width, close)
            assert np.array_equal(unpack(close, n), (np.abs(points - centre) <= width).T)


@pytest.mark.parametrize(
    ("width", "beta", "min_size"), [(8, 0.25, 3), (30, 0.45, 1), (20, 0.1, 25)]
)
def test_the_search_finds_the_best_of_all_subspaces_as_objects_leave(width, beta, min_size):
    points, rng = lumpy(1, n=600), np.random.default_rng(0)
    search = BoxSearch(points, float(width), beta, min_size)
    remaining, outcomes = np.ones(len(points), dtype=bool), []
    while remaining.any():
        pivots = np.flatnonzero(remaining)[: rng.integers(1, 5)]
        best = search.best_box(remaining, pivots)
        expected = best_by_brute_force(points, remaining, pivots, width, beta, min_size)
        assert best.quality[0] == pytest.approx(expected)
        if best.found:
            inside = box(points, best.pivot[0], np.flatnonzero(best.dims), width) & remaining
            assert quality(inside.sum(), best.dims.sum(), beta) == pytest.approx(expected)
        outcomes.append(best.found)
        remaining &= rng.random(len(points)) < 0.75
    assert sum(outcomes) > 3


def plain_mineclus(points, fraction, beta, width, k):
    """All but the search, which is tested above. Clusters are (objects, dims, centroid)."""
    sigma, rng = points.std(axis=0, ddof=1), np.random.default_rng(0)

    def distance(x, y, dims):
        return (1 - np.exp(-np.abs(x - y) / sigma))[..., sorted(dims)].mean(axis=-1)

    def widen(objects, dims):
        ratios = sigma**2 / points[objects].var(axis=0, ddof=1)
        return set(np.flatnonzero(ratios >= ratios[sorted(dims)].min()))

    def merged(a, b):
        return a[0] + b[0], a[1] & b[1], points[a[0] + b[0]].mean(axis=0)

    def cost(pair):
        objects, dims, centroid = merged(*(clusters[i] for i in pair))
        return distance(points[objects], centroid, dims).mean() / len(dims)

    s, left, clusters = int(fraction * len(points)), np.ones(len(points), dtype=bool), []
    while left.sum() >= s:
        pivots = rng.permutation(np.flatnonzero(left))[: 2 * left.sum() // s]
        best = BoxSearch(points, width, beta, s).best_box(left, pivots)
        if not best.found:
            break
        inside = box(points, best.pivot[0], np.flatnonzero(best.dims), width) & left
        centroid, dims = points[inside].mean(axis=0), widen(inside, np.flatnonzero(best.dims))
        apart = distance(points, centroid, dims)
        inside = left & (apart <= apart[inside].max())
        clusters.append((list(np.flatnonzero(inside)), widen(inside, dims), centroid))
        left &= ~inside

    clusters.sort(key=lambda c: -quality(len(c[0]), len(c[1]), beta))
    above = np.argmin(np.diff([quality(len(c[0]), len(c[1]), beta) for c in clusters])) + 1
    clusters = clusters[:above] if above >= k else clusters
    while len(clusters) > k:
        pairs = combinations(range(len(clusters)), 2)
        if not (sharing := [(a, b) for a, b in pairs if clusters[a][1] & clusters[b][1]]):
            break
        a, b = min(sharing, key=cost)
        clusters[a] = merged(clusters[a], clusters.pop(b))

    radii = [min(distance(c[2], o[2], c[1]) for o in clusters if o is not c) / 2 for c in clusters]
    for i in set(range(len(points))).difference(*(c[0] for c in clusters)):
        apart = np.array([distance(points[i], c[2], c[1]) for c in clusters])
        if (apart <= radii).any():
            clusters[np.where(apart <= radii, apart, np.inf).argmin()][0].append(i)
    return {Cluster(objects, widen(objects, dims)) for objects, dims, _ in clusters}


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("k", [2, 4, 7])
def test_mineclus_follows_the_plain_steps(seed, k):
    points = lumpy(seed)
    found = Mineclus(min_fraction=0.05, beta=0.25, half_width=7, n_clusters=k).fit(points)
    assert set(found.clusters_) == plain_mineclus(points, 0.05, 0.25, 7.0, k)


@pytest.mark.parametrize("seed", range(4))
def test_with_enough_trials_doc_takes_the_best_box_that_any_sample_gives(seed):
    points = lumpy(seed, n=20, d=5)
    doc = Doc(min_fraction=0.004, beta=0.2, half_width=15, max_trials=3000, n_clusters=3)
    left = np.arange(20)
    clusters = doc.fit(points).clusters_
    assert len(clusters) == 3
    for cluster in clusters:
        rest, qualities = points[left], []
        for pivot in range(len(rest)):
            close = np.abs(rest - rest[pivot]) <= 15
            for dims in {tuple(np.flatnonzero(a & b)) for a, b in combinations(close, 2)} - {()}:
                qualities.append(quality(box(rest, pivot, dims, 15).sum(), len(dims), 0.2))
        assert quality(len(cluster), len(cluster.dims), 0.2) == pytest.approx(max(qualities))
        boxes = [set(left[box(rest, pivot, cluster.dims, 15)]) for pivot in range(len(rest))]
        assert set(cluster.objects) in boxes
        left = np.setdiff1d(left, cluster.objects)


@pytest.mark.parametrize("kind", [Doc, Mineclus])
def test_no_box_that_is_full_enough_gives_no_clusters(kind):
    found = kind(min_fraction=0.5, half_width=0.01).fit(lumpy(0))
    assert len(found.clusters_) == 0
    assert (found.labels_ == -1).all()


def test_mineclus_refuses_an_endless_search(monkeypatch):
    monkeypatch.setattr(mineclus_search, "MAX_PIVOT_STEPS", 100_000)
    noise = np.random.default_rng(0).random((500, 60))
    with pytest.raises(InputError, match=r"limit of 100,000 steps.*half_width"):
        Mineclus(min_fraction=0.02, half_width=0.4).fit(noise)


def test_mineclus_refuses_too_many_boxes(monkeypatch):
    monkeypatch.setattr(mineclus, "MAX_BOXES", 50)
    with pytest.raises(InputError, match=r"limit of 50 boxes.*min_fraction"):
        Mineclus(min_fraction=0.001, half_width=0).fit(lumpy(0))
