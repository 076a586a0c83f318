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
from sklearn.utils import estimator_checks

from lassolab import datasets
from lassolab.algorithms import Perceptual, cluster
from lassolab.algorithms.perceptual.belief import Belief
from lassolab.algorithms.perceptual.scene import Scene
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
        make_circles(500, noise=0.03, factor=0.5, random_state=0),
    ],
    ids=["24", "400", "50000", "moons", "rings"],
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
    assert hits >= 22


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


def test_a_far_stray_point_does_not_hide_the_clusters():
    X, designed = blobs(400)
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


def test_it_follows_scikit_learns_conventions():
    for check in ("no_attributes_set_in_init", "get_params_invariance", "set_params", "clustering"):
        getattr(estimator_checks, f"check_{check}")("Perceptual", Perceptual())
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


def test_score_and_ambiguity_follow_their_formulas_pair_by_pair():
    rng = np.random.default_rng(0)
    scene = Scene(rng.integers(4, size=(30, 2)).astype(float))  # with duplicates
    joined, kept = rng.random((len(scene.dots),) * 2), rng.random(len(scene.dots))
    joined = (joined + joined.T) / 2
    labels = rng.integers(-1, 9, 30).astype(np.int32)
    pairs = list(combinations(range(30), 2))
    dots = [scene.dot_of[[a, b]] for a, b in pairs]
    chance = np.array([joined[a, b] * min(kept[a], kept[b]) for a, b in dots])
    mean = chance.mean()
    above = chance - (mean + 0.1 * (0.5 - mean))
    right = np.array([labels[a] == labels[b] >= 0 for a, b in pairs]) == (above > 0)

    belief = Belief(scene, joined, kept, lean=0.1)
    assert belief.score(labels) == pytest.approx(np.average(right, weights=abs(above)), abs=1e-5)
    expected_ari = ((chance**2).mean() - mean**2) / (mean - mean**2)
    assert belief.ambiguity == pytest.approx(1 - expected_ari, abs=1e-5)


def test_two_pairs_of_blobs_have_two_readings_and_more_ambiguity():
    X, four = blobs(400, [(0, 0), (4, 0), (20, 0), (24, 0)], spread=0.8)
    nested, plain = Perceptual().fit(X), Perceptual().fit(blobs(400)[0])
    first, second = nested.readings()[:2]
    np.testing.assert_array_equal(first.labels, nested.labels_)
    assert second.score == nested.score_partition(second.labels) < first.score
    for designed in (four, four // 2):
        assert max(adjusted_rand_score(designed, r.labels) for r in nested.readings()) > 0.9
    assert nested.ambiguity_ > plain.ambiguity_ + 0.1
    assert len(plain.readings()) == 1
