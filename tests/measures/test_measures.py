import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from lassolab import metrics
from lassolab.core import Cluster, Clustering, InputError
from lassolab.metrics import matching
from tests.measures import naive

MEASURES = ["f1", "precision", "recall", "entropy", "clustering_error", "rnia", "adjusted_rand"]
N, D = 9, 4

clusters = st.lists(
    st.tuples(
        st.sets(st.integers(0, N - 1), min_size=1), st.sets(st.integers(0, D - 1), min_size=1)
    ),
    max_size=4,
)
labelings = st.lists(st.integers(-1, 3), min_size=N, max_size=N).map(np.array)


def build(listed, n=N, d=D):
    return Clustering([Cluster(*cluster) for cluster in listed], n, d)


def close(expected):
    return pytest.approx(math.nan if expected is None else expected, abs=1e-9, nan_ok=True)


@pytest.fixture(scope="module")
def cases(reference):
    """The reference's cases, with its classes (noise last) as a third clustering."""
    listed = json.loads((reference / "subspace/expected/measures.json").read_text())["cases"]
    for case in listed:
        n, d, labels = case["n"], case["d"], np.array(case["labels"])
        order = sorted(set(case["labels"]), key=lambda label: (label < 0, label))
        case["classes"] = build([(np.flatnonzero(labels == label),) for label in order], n, d)
        for side in ["hidden", "found"]:
            case[side] = build([(c["objects"], c["dims"]) for c in case[side]], n, d)
    return listed


def test_measures_match_the_reference_software(cases):
    assert len(cases) == 49
    for case in cases:
        hidden, found, expected = case["hidden"], case["found"], case["reference"]
        values = {
            "f1": metrics.f1(case["classes"], found),
            "one_minus_entropy": 1 - metrics.entropy(case["labels"], found),
            "one_minus_rnia": 1 - metrics.rnia(hidden, found),
            "one_minus_ce": 1 - metrics.clustering_error(hidden, found),
            "coverage": metrics.coverage(found),
        }
        # In these two cases the reference divides 0 by 0, and we define the error as 0.
        if len(hidden) == len(found) == 0:
            expected = expected | {"one_minus_rnia": 1, "one_minus_ce": 1}
        if len(case["classes"]) == 1:
            expected = expected | {"one_minus_entropy": 1}
        assert values == {name: close(expected[name]) for name in values}, case["name"]
        distribution = expected["distribution"] or [0] * case["d"]
        assert metrics.cluster_distribution(found).tolist() == distribution


def test_accuracy_is_near_the_reference_software(cases):
    pairs = [(metrics.accuracy(c["labels"], c["found"]), c["reference"]["accuracy"]) for c in cases]
    assert [math.isnan(ours) for ours, _ in pairs] == [theirs is None for _, theirs in pairs]
    errors = [abs(ours - theirs) for ours, theirs in pairs if theirs is not None]
    assert np.mean(errors) < 0.015
    assert max(errors) < 0.1


def test_worked_subspace_example():
    hidden = build([([2, 3], range(4)), ([3, 4], [5, 6]), ([6, 7, 8], [3, 4, 5])], d=7)
    found = build([([2, 3], [0, 1]), ([2, 3], [2, 3]), (range(4, 8), [5, 6])], d=7)
    assert metrics.rnia(hidden, found) == close(0.52)
    assert metrics.clustering_error(hidden, found) == close(0.76)
    assert metrics.mean_dimensionality(hidden) == 3


@given(clusters, clusters)
def test_overlapping_clusters_match_the_naive_formulas(hidden, found):
    for mapping, power in [("balanced", 2), ("recall", 1)]:
        both = metrics.Comparison(build(hidden), build(found), mapping=mapping)
        assert (both.f1, both.precision, both.recall) == close(
            naive.retrieval(hidden, found, power)
        )
    assert both.entropy == close(naive.entropy(hidden, found, N))
    assert both.rnia == close(naive.rnia(hidden, found))
    assert both.clustering_error == close(naive.clustering_error(hidden, found))


@given(clusters, clusters)
def test_the_sparse_solver_matches_the_naive_formula(hidden, found):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(matching, "_MOST_DENSE_CELLS", 0)
        error = metrics.clustering_error(build(hidden), build(found))
    assert error == close(naive.clustering_error(hidden, found))


@given(labelings, labelings)
def test_label_arrays_match_the_naive_formulas_and_scikit_learn(hidden, found):
    def listed(labels):
        order = [label for label in dict.fromkeys(labels.tolist()) if label >= 0]
        return [(set(np.flatnonzero(labels == label).tolist()), {0}) for label in order]

    def alone(labels):
        return np.where(labels < 0, 100 + np.arange(N), labels)

    sets = listed(hidden), listed(found)
    assert metrics.f1(hidden, found) == close(naive.retrieval(*sets)[0])
    assert metrics.entropy(hidden, found) == close(naive.entropy(*sets, N))
    assert metrics.rnia(hidden, found) == close(naive.rnia(*sets))
    assert metrics.clustering_error(hidden, found) == close(naive.clustering_error(*sets))
    expected = adjusted_rand_score(alone(hidden), alone(found))
    assert metrics.adjusted_rand(hidden, found) == close(expected)


@pytest.mark.parametrize("name", MEASURES)
@given(labelings, labelings, st.permutations([0, 7, 50, 2_000_000_000]))
def test_renumbering_changes_nothing(name, hidden, found, numbers):
    measure, new = getattr(metrics, name), np.array([*numbers, -1])
    assert measure(new[hidden], new[found]) == close(measure(hidden, found))


def test_singletons_are_perfect_for_f1_and_entropy_but_not_for_ce():
    hidden, singletons = [0, 0, 0, 1, 1, 1], range(6)
    assert metrics.f1(hidden, singletons) == 1
    assert metrics.entropy(hidden, singletons) == 0
    assert metrics.clustering_error(hidden, singletons) == close(4 / 6)


def test_many_singletons_need_no_dense_table():
    assert metrics.clustering_error(np.arange(30_000), np.arange(30_000) // 2) == 0.5


def test_names_are_labels_too():
    assert metrics.adjusted_rand(["a", "a", "b", "b"], [1.0, 1.0, 0.0, 0.0]) == 1


def test_ari_is_undefined_for_overlapping_clusters():
    assert math.isnan(metrics.adjusted_rand([0, 0, 1], build([([0, 1],), ([1, 2],)], n=3)))


def test_labels_fill_every_dimension_of_a_subspace_result():
    assert metrics.rnia([0, 0], build([([0, 1], [2])], n=2)) == 0.75


@pytest.mark.parametrize(
    ("hidden", "found", "message"),
    [
        ([0, 1], [0, 1, 1], "has 2 objects"),
        ([0, 0.5], [0, 1], "Point 1 has the label 0.5"),
        ([0, math.nan], [0, 1], "Point 1 has the label nan"),
        (["a", None], [0, 1], "Point 1 has the label None"),
        ([0, -2], [0, 1], "Point 1 has the label -2"),
        ([[0, 1]], [0, 1], "flat list"),
        ([0, 1], build([([0], [1])], n=2, d=None), "Give n_dims"),
        (build([([0], [1])], n=2, d=3), build([([0], [1])], n=2, d=4), "3 dimensions"),
    ],
)
def test_bad_input_is_named(hidden, found, message):
    with pytest.raises(InputError, match=message):
        metrics.clustering_error(hidden, found)
