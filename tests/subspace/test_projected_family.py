"""DOC, MINECLUS, PROCLUS, P3C and STATPC as a family: planted clusters and awkward data."""

import numpy as np
import pytest
from sklearn.base import clone

from lassolab.algorithms import P3C, Doc, Mineclus, Proclus, Statpc
from lassolab.core import Cluster, Clustering, InputError, read_only
from lassolab.datasets import load
from lassolab.metrics import clustering_error

KINDS = [Doc, Mineclus, Proclus, P3C, Statpc]
TUNED = [
    Doc(min_fraction=0.01, beta=0.2, half_width=30, n_clusters=3),
    Mineclus(min_fraction=0.05, beta=0.25, half_width=30, n_clusters=3),
    Proclus(n_clusters=3, avg_dims=8),
    P3C(alpha=1e-4),
    Statpc(),
]


def planted(d):
    """Three clusters of 150 in 8 dimensions each, the last in the last ones, and 30 of noise."""
    rng = np.random.default_rng(d)
    points, clusters = rng.uniform(-1000, 0, (480, d)), []
    for i, first in enumerate((0, (d - 8) // 2, d - 8)):
        rows, dims = range(150 * i, 150 * i + 150), range(first, first + 8)
        points[np.ix_(rows, dims)] = rng.uniform(-12, 12, (150, 8)) - 850 + 300 * i
        clusters.append(Cluster(rows, dims))
    return read_only(points), Clustering(clusters, 480, d)


@pytest.mark.parametrize("estimator", TUNED, ids=lambda e: type(e).__name__)
@pytest.mark.parametrize("d", [16, 70, 130])
def test_planted_clusters_are_found(estimator, d):
    points, hidden = planted(d)
    found = clone(estimator).fit(points).clusters_
    assert clustering_error(hidden, found) < 0.15
    assert {c.dims for c in found} == {c.dims for c in hidden}


@pytest.mark.parametrize("kind", [P3C, Statpc])
def test_the_statistical_ones_ignore_constant_columns_and_the_unit(kind):
    points, _ = planted(16)
    plain = kind().fit(points).clusters_
    padded = kind().fit(np.insert(points / 1024, 0, 7, axis=1)).clusters_
    assert list(padded) == [Cluster(c.objects, np.add(c.dims, 1)) for c in plain]


@pytest.mark.parametrize("kind", [P3C, Statpc])
def test_the_statistical_ones_find_nothing_in_noise(kind):
    assert len(kind().fit(np.random.default_rng(0).random((400, 6))).clusters_) == 0


@pytest.mark.parametrize("kind", [Doc, Mineclus, Proclus])
def test_the_seed_decides_the_result(kind):
    points = np.random.default_rng(0).uniform(0, 300, (300, 5))
    few_pivots = {} if kind is Proclus else {"min_fraction": 0.1}
    first, again, other = (
        list(kind(**few_pivots, **seed).fit(points).clusters_)
        for seed in ({}, {"random_state": 0}, {"random_state": 1})
    )
    assert first == again != other


_RANDOM = np.random.default_rng(0).normal(0, 100, (60, 4))
AWKWARD = {
    "one object": _RANDOM[:1],
    "two objects": _RANDOM[:2],
    "four objects": _RANDOM[:4],
    "one column": _RANDOM[:, :1] ** 3,
    "all equal": np.full((40, 3), -0.1),
    "one column varies": np.column_stack([_RANDOM[:, 0] ** 3, np.ones((60, 2))]),
    "duplicates": _RANDOM[:3].repeat(40, axis=0),
    "two values": (_RANDOM > 0).astype(int),
    "wider than long": _RANDOM.reshape(4, 60),
    "huge": _RANDOM**3 * 1e140,
    "tiny": _RANDOM**3 * 1e-145,
    "a built-in set": load("three").points,
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", AWKWARD)
def test_the_defaults_give_a_well_formed_result_on_awkward_data(kind, name):
    points = AWKWARD[name]
    if kind is Proclus and (len(points) < 4 or points.shape[1] < 2):
        with pytest.raises(InputError):
            kind().fit(points)
        return
    found = kind().fit(points).clusters_
    assert (found.n_objects, found.n_dims) == points.shape
    assert all(len(cluster) and cluster.dims for cluster in found)
    assert kind is Statpc or not found.overlaps
    assert kind is not Proclus or len(found) == 4


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        (Doc, "beta", 0.5),
        (Doc, "min_fraction", 0),
        (Doc, "max_trials", 0),
        (Mineclus, "half_width", -1),
        (Mineclus, "max_pivots", 0),
        (Proclus, "avg_dims", 1),
        (Proclus, "n_clusters", 2.5),
        (P3C, "alpha", 1),
        (Statpc, "alpha_support", 0),
    ],
)
def test_illegal_parameters_are_named(kind, name, value):
    with pytest.raises(InputError, match=f"{name} must be"):
        kind(**{name: value}).fit(_RANDOM)


def test_statpc_refuses_more_objects_than_it_could_finish():
    with pytest.raises(InputError, match=r"at most 200,000 objects, not 200,001.* Use a sample"):
        Statpc().fit(np.zeros((200_001, 1)))
