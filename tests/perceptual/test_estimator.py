import pickle
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.datasets import make_blobs, make_circles, make_moons
from sklearn.exceptions import NotFittedError
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from lassolab import datasets
from lassolab.algorithms import Perceptual, cluster
from lassolab.algorithms.perceptual import estimator
from lassolab.algorithms.perceptual.merging import MERGE
from lassolab.algorithms.perceptual.patches import Patches
from lassolab.algorithms.perceptual.tree import MergeTree
from lassolab.core import InputError, count_clusters, renumber

CORNERS = [(0, 0), (10, 0), (0, 10), (10, 10)]


def blobs(n, centres=CORNERS, spread=0.7):
    return make_blobs(n, centers=centres, cluster_std=spread, random_state=0)


@pytest.mark.parametrize(
    ("X", "designed"),
    [
        blobs(24),
        blobs(400),
        blobs(50_000),
        make_moons(400, noise=0.05, random_state=0),
        make_moons(3000, shuffle=False),
        make_circles(500, noise=0.03, factor=0.5, random_state=0),
        blobs(4000, 7 * np.argwhere(np.ones((10, 10)))),
    ],
    ids=["24", "400", "50000", "moons", "fine lines", "rings", "100 blobs"],
)
def test_it_finds_plain_clusters(X, designed):
    found = Perceptual().fit(X)
    assert found.n_clusters_ == len(set(designed))
    assert adjusted_rand_score(designed, found.labels_) > 0.95


@pytest.mark.parametrize("draw", ["normal", "uniform"])
def test_one_cloud_is_one_cluster(draw):
    found = Perceptual().fit(getattr(np.random.default_rng(0), draw)(size=(1000, 2)))
    assert found.n_clusters_ == 1
    assert np.mean(found.labels_ == 0) > 0.9


def test_it_finds_the_designed_k_of_most_built_in_sets():
    sets = map(datasets.load, datasets.NAMES)
    hits = sum(Perceptual().fit(s.points).n_clusters_ == count_clusters(s.labels) for s in sets)
    assert hits >= 25  # as the manual says


@pytest.mark.parametrize(
    "X",
    [
        blobs(30, spread=3)[0],
        blobs(4000, spread=2.5)[0],
        np.round(blobs(600, spread=2)[0]),
        np.argwhere(np.ones((20, 12))).astype(float),
    ],
    ids=["few", "many", "duplicates", "lattice"],
)
def test_origin_unit_and_order_do_not_matter(X):
    labels = Perceptual().fit_predict(X)
    for same in (X, X + np.array([1e5, -7.3]), X * 1e-10, X * 3.7e200):
        np.testing.assert_array_equal(Perceptual().fit_predict(same), labels)
    order = np.random.default_rng(0).permutation(len(X))
    np.testing.assert_array_equal(Perceptual().fit_predict(X[order]), renumber(labels[order]))


@given(st.lists(st.tuples(*[st.sampled_from([0, 1, 2, 1e-9, -1e300])] * 2), min_size=1, max_size=9))
def test_any_small_or_degenerate_set_has_a_result(points):
    found = Perceptual().fit(points)
    assert len(found.labels_) == len(points)
    assert 0 <= found.ambiguity_ <= 1
    assert 0 <= found.score_partition(found.labels_) <= 1
    assert len(set(zip(points, found.labels_, strict=True))) == len(set(points))


@pytest.mark.parametrize("n", [24, 400])
def test_a_far_stray_point_does_not_hide_the_clusters(n):
    X, designed = blobs(n)
    labels = Perceptual().fit_predict(np.vstack([X, [5000, 5000]]))
    assert adjusted_rand_score(designed, labels[:-1]) > 0.95
    assert labels[-1] == -1


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (np.zeros((5, 3)), "needs 2 columns, not 3"),
        (np.zeros((5, 1)), "needs 2 columns, not 1"),
        (np.zeros((0, 2)), "no points"),
        ([[0, 1], [np.nan, 2]], "Point 1 has a missing"),
    ],
)
def test_bad_points_are_refused(X, message):
    with pytest.raises(InputError, match=message):
        Perceptual().fit(X)


@pytest.mark.parametrize("k", [1, 2, 4, 7, 60, 200])
@pytest.mark.parametrize("assign_all", [False, True])
def test_it_gives_as_many_clusters_as_it_is_told(k, assign_all):
    X, designed = blobs(200)
    labels = Perceptual(n_clusters=k, assign_all=assign_all).fit_predict(X)
    assert set(labels) - {-1} == set(range(k))
    assert labels.min() == 0 or not assign_all
    assert k != 4 or adjusted_rand_score(designed, labels) > 0.95


def test_strays_are_neither_left_out_nor_clusters_when_all_are_assigned():
    X, designed = blobs(400)
    X = np.vstack([X, [(-12, -12), (22, 22)]])
    assert Perceptual().fit_predict(X)[-2:].tolist() == [-1, -1]
    for k in (None, 4):
        labels = Perceptual(n_clusters=k, assign_all=True).fit_predict(X)
        assert adjusted_rand_score([*designed, 0, 3], labels) == 1


@pytest.mark.parametrize("draw", ["normal", "uniform"])
def test_assigning_all_points_does_not_split_one_cloud(draw):
    clouds = getattr(np.random.default_rng(0), draw)(size=(12, 300, 2))
    lone = [X for X in clouds if Perceptual().fit(X).n_clusters_ == 1]
    assert len(lone) >= 9
    assert not any(Perceptual(assign_all=True).fit_predict(X).any() for X in lone)


@pytest.mark.parametrize("k", [2, 3, 4, 5])
def test_no_cluster_has_another_between_its_pieces(k):
    X, designed = blobs(600, [(10 * at, 0) for at in range(6)])
    labels = Perceptual(n_clusters=k, assign_all=True).fit_predict(X)
    assert np.count_nonzero(np.diff(labels[np.argsort(designed)])) == k - 1


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"n_clusters": 0}, "n_clusters must be a whole number"),
        ({"n_clusters": 2.5}, "n_clusters must be a whole number"),
        ({"n_clusters": 3}, "more than the 2 distinct points"),
        ({"assign_all": "yes"}, "assign_all must be one of True, False"),
        ({"model": 3}, "model must be the path"),
    ],
)
def test_bad_parameters_are_refused(parameters, message):
    with pytest.raises(InputError, match=message):
        Perceptual(**parameters).fit([[0, 0], [0, 0], [1, 1]])


def test_it_passes_scikit_learns_checks_but_for_needing_two_columns(monkeypatch):
    check = estimator._check_picture
    monkeypatch.setattr(estimator, "_check_picture", lambda points: check(points[:, [0, -1]]))
    check_estimator(Perceptual(), on_skip=None)


def test_it_works_with_frames_pipelines_and_pickle():
    X = pd.DataFrame(blobs(100)[0], columns=["a", "b"])
    found = clone(Perceptual()).fit(X)
    assert (found.n_features_in_, list(found.feature_names_in_)) == (2, ["a", "b"])
    assert pickle.loads(pickle.dumps(found)).score_partition(found.labels_) > 0.9
    assert count_clusters(make_pipeline(StandardScaler(), Perceptual()).fit_predict(X)) == 4
    with pytest.raises(NotFittedError):
        Perceptual().readings()


def test_as_an_index_it_picks_the_designed_k():
    assert len(cluster(blobs(200)[0], "kmeans:k=perceptual")) == 4
    assert len(cluster(blobs(500, [(0, 0)])[0], "kmeans:k=perceptual")) == 1


def test_sums_over_the_tree_equal_sums_over_pairs():
    rng = np.random.default_rng(0)
    patch_of, dot_of = np.arange(12) % 4, np.arange(30) % 12
    patches = Patches(patch_of, np.array([(0, 1), (2, 3), (1, 2)]), None, None)
    tree = MergeTree(patches, np.array([(0, 1, 0, 0, 0), (3, 2, 1, 0, 0), (2, 1, 2, 0, 0)], MERGE))
    probabilities = np.array([0.9, 0.4, 0.5])
    joined = np.array(
        [(1, 0.9, 0.5, 0.5), (0.9, 1, 0.5, 0.5), (0.5, 0.5, 1, 0.4), (0.5, 0.5, 0.4, 1)]
    )
    kept, labels = rng.random(12), rng.integers(5, size=30)
    pairs = np.array(list(combinations(range(30), 2))).T
    together = joined[*patch_of[dot_of[pairs]]] * kept[dot_of[pairs]].prod(axis=0)

    mass = np.bincount(dot_of).astype(float)
    assert tree.pair_total(mass, kept, probabilities) == pytest.approx(together.sum())
    within = tree.pair_total_within(dot_of, labels, kept[dot_of], probabilities)
    assert within == pytest.approx(together[np.equal(*labels[pairs])].sum())
    assert tree.meetings(np.array([(0, 1), (7, 2), (1, 3), (2, 6)])).tolist() == [0, 1, 2, 1]
    assert renumber(tree.cut(probabilities, 0.6)[:4]).tolist() == [0, 0, 1, 2]
    # The last merge cannot be made without the second.
    assert renumber(tree.cut(probabilities, 0.45)[:4]).tolist() == [0, 0, 1, 2]


def test_two_pairs_of_blobs_have_two_readings_and_more_ambiguity():
    X, four = blobs(400, [(0, 0), (5, 0), (20, 0), (25, 0)], spread=1)
    nested, plain = Perceptual().fit(X), Perceptual().fit(blobs(400)[0])
    first, second = nested.readings()[:2]
    np.testing.assert_array_equal(first.labels, nested.labels_)
    assert second.score == nested.score_partition(second.labels) < first.score
    for designed in (four, four // 2):
        assert max(adjusted_rand_score(designed, r.labels) for r in nested.readings()) > 0.9
    assert nested.n_clusters_ == 4
    assert nested.ambiguity_ > 3 * plain.ambiguity_
    assert len(plain.readings()) == 1
