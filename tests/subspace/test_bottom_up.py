"""CLIQUE, SCHISM, SUBCLU, INSCY and FIRES against their oracles and OpenSubspace's results."""

import json
import math

import numpy as np
import pytest
from sklearn.base import clone

from benchmarks.subspace_runs import estimator
from lassolab.algorithms import Clique, Fires, Inscy, Schism, Subclu
from lassolab.algorithms.subspace import budget, neighbourhoods
from lassolab.core import InputError, read_only
from lassolab.datasets import read_points
from tests.subspace import bottom_up_oracles as oracles

MODELS = [
    Clique(n_bins=6, density=0.06),
    Clique(n_bins=3, density=0.001),
    Schism(n_bins=4, significance=0.3, max_threshold=0.1),
    Schism(n_bins=3, significance=1e-3, max_threshold=0.03),
    Schism(n_bins=2, significance=0.9, max_threshold=1),
    Subclu(eps=0.3, min_points=4),
    Subclu(eps=0.1, min_points=1),
    Inscy(eps=0.41, min_points=3, min_size=4, density_factor=2),
    Inscy(eps=0.53, min_points=2.5, min_size=2, density_factor=8, redundancy=0.5, kernel=2),
    Inscy(eps=0.67, min_points=2.1, min_size=3, density_factor=3, redundancy=1, kernel=3),
    Fires(base_eps=0.1, base_min_points=3, n_neighbors=3, min_shared=2, post_eps=0.05),
    Fires(
        base_eps=0.2,
        base_min_points=4,
        min_size_percent=50,
        split_factor=0.2,
        n_neighbors=4,
        min_shared=3,
        min_links=2,
        post_eps=0.03,
        post_min_points=2,
    ),
]
each_model = pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)


def planted(seed, n=70, d=5):
    """Three clusters in random subspaces. Rounding on odd seeds puts many pairs on a boundary."""
    rng = np.random.default_rng(seed)
    points = rng.uniform(-3, 2, (n, d))
    for _ in range(3):
        rows, dims = rng.choice(n, n // 3, replace=False), rng.choice(d, max(2, d - 2), False)
        points[np.ix_(rows, dims)] = rng.normal(
            rng.uniform(-3, 2, len(dims)), 0.15, (n // 3, len(dims))
        )
    return points.round(1) if seed % 2 else points


def listed(model, points):
    clusters = clone(model).fit(points).clusters_
    assert (clusters.n_objects, clusters.n_dims) == points.shape
    members = np.split(clusters.members, clusters.offsets[1:-1])
    assert all((np.diff(objects) > 0).all() for objects in members)
    return oracles.as_list((cluster.dims, cluster.objects) for cluster in clusters)


def expected(model, points):
    return getattr(oracles, type(model).__name__.lower())(points, **model.get_params())


@each_model
def test_matches_the_oracle(model):
    found = [listed(model, planted(seed)) for seed in range(8)]
    assert found == [expected(model, planted(seed)) for seed in range(8)]
    assert sum(map(len, found)) >= 8


AWKWARD = {
    "one object": np.array([[1.0, -2.0, 3.0]]),
    "one column": planted(1)[:, :1],
    "two columns": planted(2, d=2),
    "all equal": np.full((9, 3), 4.0),
    "constant column": np.insert(planted(3, d=3), 1, 0.5, axis=1),
    "duplicates": np.repeat(planted(4, n=15, d=4), 4, axis=0),
    "negative": planted(5, d=4) - 100,
    "read-only": read_only(planted(6, d=3)),
}


@each_model
@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_data_match_the_oracle_and_are_not_changed(model, case):
    points, before = AWKWARD[case], AWKWARD[case].copy()
    assert listed(model, points) == expected(model, points)
    assert np.array_equal(points, before)


@each_model
def test_pausing_a_kernel_changes_nothing(model, monkeypatch):
    whole = listed(model, planted(7))
    monkeypatch.setattr(budget, "_STEPS_PER_CALL", 1)
    assert listed(model, planted(7)) == whole


@pytest.mark.parametrize(
    "model",
    [
        Clique(density=0.2),
        Schism(significance=1e-12, max_threshold=0.2),
        Subclu(eps=1, min_points=60),
        Inscy(eps=1, min_points=60, min_size=50),
        Fires(base_eps=1, base_min_points=50, n_neighbors=3, min_shared=2),
    ],
    ids=lambda model: type(model).__name__,
)
def test_finds_a_cluster_among_130_dimensions(model):
    rng = np.random.default_rng(0)
    points, dims = rng.uniform(0, 100, (300, 130)), (3, 63, 64, 129)
    points[:, dims] = rng.uniform(20, 100, (300, 4))
    points[:100, dims] = rng.uniform(0, 0.4, (100, 4))
    first = model.fit(points).clusters_[0]
    assert (first.dims, first.objects.tolist()) == (dims, list(range(100)))
    assert (model.labels_[:100] == 0).all()


def test_subclu_ignores_the_order_of_rows_when_rounding_makes_neighbours_one_sided():
    low, high, eps = next(
        (a / 10, b / 10, (b - a) / 10)
        for b in range(30)
        for a in range(b)
        if (b / 10 <= a / 10 + (b - a) / 10) != (a / 10 >= b / 10 - (b - a) / 10)
        and b / 10 - a / 10 <= (b - a) / 10
    )
    points = np.array([[0, low], [0, high]])
    for rows in (points, points[::-1]):
        found = listed(Subclu(eps=eps, min_points=1), rows)
        assert found == [((0,), (0, 1)), ((0, 1), (0, 1)), ((1,), (0, 1))]


@pytest.mark.parametrize("eps", [5e-324, 1e-170, 0.1, 3.0, 1e160])
def test_squared_radius_is_the_last_number_within_the_radius(eps):
    limit = neighbourhoods.squared_radius(eps)
    assert math.sqrt(limit) <= eps < math.sqrt(math.nextafter(limit, math.inf))


def test_matches_opensubspace_cluster_for_cluster(reference):
    runs = json.loads((reference / "subspace/expected/clusters.json").read_text())
    runs = [run for run in runs if run["algorithm"] in {"CLIQUE", "SCHISM", "SUBCLU"}]
    assert len(runs) == 12
    for run in runs:
        points = read_points(reference / "subspace" / run["dataset"]).points
        theirs = oracles.as_list((c["dims"], c["objects"]) for c in run["clusters"])
        assert listed(estimator(run["algorithm"], run["params"]), points) == theirs, run["id"]


@pytest.mark.parametrize(
    ("model", "data", "totals"),
    [
        (Clique(n_bins=10, density=0.1), "real/glass", (395, 21488, 1560)),
        (Clique(n_bins=10, density=0.02), "dimensions/D05", (121, 23225, 315)),
        (Schism(n_bins=6, significance=0.005, max_threshold=0.05), "real/glass", (204, 3625, 707)),
        (
            Schism(n_bins=5, significance=0.005, max_threshold=0.05),
            "real/vowel",
            (494, 30630, 1359),
        ),
        (Subclu(eps=1, min_points=8), "real/glass", (145, 4849, 352)),
        (Subclu(eps=3, min_points=8), "real/liver", (107, 5600, 242)),
    ],
)
def test_matches_opensubspace_in_total(reference, model, data, totals):
    found = model.fit(read_points(reference / f"subspace/data/{data}.arff").points).clusters_
    assert (len(found), found.sizes.sum(), found.subspaces.sum()) == totals


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (Clique(density=0.001), "CLIQUE .* limit of 1,000,000 clusters. Raise density"),
        (Subclu(eps=100), "SUBCLU .* limit of 1,000,000 clusters. Lower eps"),
        (Inscy(eps=100), "INSCY .* limit of 1,000,000 subspaces with clusters. Lower eps"),
    ],
)
def test_a_hopeless_search_is_refused_at_its_start(model, message, monkeypatch):
    monkeypatch.setattr(budget, "MAX_SEARCH_STEPS", 10_000_000)
    with pytest.raises(InputError, match=message):
        model.fit(np.random.default_rng(0).random((50, 80)))


@each_model
def test_an_endless_search_is_refused(model, monkeypatch):
    monkeypatch.setattr(budget, "MAX_SEARCH_STEPS", 100)
    with pytest.raises(InputError, match=r"limit of 100 steps of search\. (Raise|Lower) "):
        model.fit(planted(0))


@pytest.mark.parametrize("model", [MODELS[0], MODELS[2], MODELS[5]])
def test_a_result_may_reach_the_limits_but_not_pass_them(model, monkeypatch):
    found = model.fit(planted(0)).clusters_
    for limit, size in {"MAX_CLUSTERS": len(found), "MAX_MEMBERS": len(found.members)}.items():
        with monkeypatch.context() as patch:
            patch.setattr(budget, limit, size)
            assert len(model.fit(planted(0)).clusters_) == len(found)
            patch.setattr(budget, limit, size - 1)
            with pytest.raises(InputError, match=f"limit of {size - 1:,} "):
                model.fit(planted(0))


def test_too_many_neighbours_or_base_clusters_are_refused(monkeypatch):
    monkeypatch.setattr(neighbourhoods, "MAX_NEIGHBOURS", 1000)
    with pytest.raises(InputError, match=r"1,000 pairs of neighbours .* Lower eps"):
        Subclu(eps=100).fit(planted(0))
    pairs = np.repeat(np.arange(10_001.0), 2)[:, None]
    with pytest.raises(InputError, match=r"10,000 base clusters\. Raise base_min_points"):
        Fires(base_min_points=1).fit(pairs)


@pytest.mark.parametrize(
    ("model", "name"),
    [
        (Clique(density=0), "density"),
        (Clique(n_bins=2.5), "n_bins"),
        (Schism(significance=1), "significance"),
        (Subclu(eps=math.nan), "eps"),
        (Inscy(kernel=4), "kernel"),
        (Fires(split_factor=0), "split_factor"),
    ],
)
def test_an_illegal_parameter_is_named(model, name):
    with pytest.raises(InputError, match=f"{name} must be"):
        model.fit(planted(0))


def test_a_range_that_overflows_is_refused():
    with pytest.raises(InputError, match="Column 1 has a value beyond"):
        Clique().fit([[0, -1e308], [1, 1e308]])
