import math

import numpy as np
import pytest
from sklearn.metrics import davies_bouldin_score, silhouette_score

from lassolab.core import InputError
from lassolab.metrics import davies_bouldin, dunn, silhouette_width
from lassolab.metrics.indices import Partitions
from tests.indices import obvious

INDICES = davies_bouldin, dunn, silhouette_width
Q = np.array([(0, 0), (0, 2), (10, 0), (10, 2)], float)
OF_Q = pytest.approx([0.2, 5, 0.801961], rel=1e-6)


def values(X, labels):
    return [index(X, labels) for index in INDICES]


def test_a_worked_example():
    X, labels = [[0], [1], [2], [3], [10], [12]], [0, 0, 0, 0, 1, 1]
    assert values(X, labels) == pytest.approx([0.22295, 7 / 3, 0.80439], abs=5e-6)
    assert davies_bouldin(X, labels, scatter="mean") == pytest.approx(0.21053, abs=5e-6)
    assert silhouette_width(X, labels, average="points") == pytest.approx(0.81016, abs=5e-6)


@pytest.mark.parametrize("X", [Q, Q + 1e9, Q * 1e-10, Q * 1e9, Q * 1e-300, Q * 1e300, Q[:, ::-1]])
@pytest.mark.parametrize("labels", [[0, 0, 1, 1], [7, 7, 2, 2], ["b", "b", "a", "a"]])
def test_place_unit_and_numbering_do_not_matter(X, labels):
    assert values(X, labels) == OF_Q


@pytest.mark.parametrize("far", [50, 1e200])
def test_unassigned_points_are_left_out(far):
    assert values([(5, far), *Q, (5, -far)], [-1, 0, 0, 1, 1, -1]) == OF_Q


@pytest.mark.parametrize("d", [1, 2, 3, 10])
@pytest.mark.parametrize(("n", "k"), [(7, 2), (16, 3), (17, 9), (49, 5), (90, 40)])
def test_the_obvious_formulas_agree(n, k, d):
    X, labels = obvious.blobs(n, d), np.random.default_rng(n).integers(-1, k, n)
    expected = [formula(X, labels) for formula in obvious.INDICES.values()]
    assert values(X, labels) == pytest.approx(expected, rel=1e-10)


def test_partitions_that_share_a_pass_keep_their_own_values():
    X, rng = obvious.blobs(60), np.random.default_rng(0)
    labelings = [rng.integers(-1, k, 60) for k in (2, 9, 3)]
    shared = Partitions.of(X, [np.zeros(60), *labelings[:2], np.arange(60), labelings[2]])
    for name, formula in obvious.INDICES.items():
        one, a, b, alone, c = getattr(shared, name)()
        assert [a.value, b.value, c.value] == pytest.approx([formula(X, y) for y in labelings])
        assert one.reason == "fewer than two clusters"
        assert alone.reason == "every point is a cluster of its own"


@pytest.mark.parametrize("k", [5, 2100])
def test_the_variants_are_scikit_learns_on_a_set_of_many_slices(k):
    X, labels = obvious.blobs(3000), np.random.default_rng(0).permutation(3000) % k
    assert silhouette_width(X, labels, average="points") == pytest.approx(
        silhouette_score(X, labels)
    )
    assert davies_bouldin(X, labels, scatter="mean") == pytest.approx(
        davies_bouldin_score(X, labels)
    )


def test_a_shared_centroid_is_infinitely_bad():
    assert davies_bouldin([(-1, 0), (1, 0), (0, -5), (0, 5)], [0, 0, 1, 1]) == math.inf
    angle = np.linspace(0, 2 * np.pi, 50, endpoint=False)
    ring = np.column_stack([np.cos(angle), np.sin(angle)])
    for shift in 0, 0.3, 1e9:
        assert davies_bouldin(np.vstack([ring, 3 * ring]) + shift, [0] * 50 + [1] * 50) == math.inf


def test_duplicates():
    two_places = [(0.1, 0.7)] * 3 + [(5.3, 0.2)] * 3
    assert values(two_places, [0, 0, 0, 1, 1, 1]) == [0, math.inf, 1]
    assert values(two_places, [0, 0, 1, 2, 2, 2]) == [math.inf, 0, pytest.approx(1 / 3)]


@pytest.mark.parametrize(
    ("X", "labels"),
    [
        (Q, [0, 0, 0, 0]),
        (Q, [0, 0, -1, -1]),
        (Q, [-1, -1, -1, -1]),
        (Q, [0, 1, 2, 3]),
        (np.ones((4, 2)), [0, 0, 1, 1]),
        (np.empty((0, 2)), []),
    ],
)
def test_an_undefined_value_is_nan(X, labels):
    assert np.isnan([*values(X, labels), davies_bouldin(X, labels, scatter="mean")]).all()


@pytest.mark.parametrize("index", INDICES)
def test_bad_input_is_named(index):
    with pytest.raises(InputError, match="3 labels for 4 points"):
        index(Q, [0, 0, 1])
    with pytest.raises(InputError, match="Point 1 has a missing"):
        index([(0, 0), (math.nan, 1)], [0, 1])
