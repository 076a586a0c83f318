import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from lassolab.analysis import Consensus, consensus
from lassolab.core import renumber
from lassolab.metrics import adjusted_rand, all_pairs, clustering_error
from lassolab.metrics.refinement import common_refinement
from tests.analysis.studies import FOUR, HALVES, NOTHING, with_slips

crowds = st.lists(
    st.lists(st.sampled_from([-1, 0, 1, 2, 90]), min_size=12, max_size=12), min_size=1, max_size=5
).map(lambda rows: np.array(rows, dtype=np.int32))


def alone(labels):
    return np.where(labels < 0, 1000 + np.arange(len(labels)), labels)


def cutting_people(seed, people=15, n=60):
    """Simulated people who cut a line near three places."""
    rng = np.random.default_rng(seed)
    cuts = np.sort(rng.normal([12, 30, 45], [2, 6, 1], (people, 3)))
    labels = np.array([np.searchsorted(row[rng.random(3) < 0.7], np.arange(n)) for row in cuts])
    labels[rng.random(labels.shape) < np.linspace(0, 1, n) ** 8] = -1
    return labels.astype(np.int32)


@pytest.mark.parametrize("seed", range(6))
def test_the_consensus_suits_people_better_than_any_of_their_own_answers(seed):
    people = cutting_people(seed)

    def error(labels):
        return np.mean([clustering_error(person, labels) for person in people])

    assert error(Consensus(people).labels) <= min(map(error, people))


def test_borders_drawn_in_different_places_leave_no_slivers():
    rng = np.random.default_rng(0)
    points = rng.uniform(-1, 1, (2000, 2))
    people = []
    for _ in range(20):  # each cuts the square into quadrants, about a centre of their own
        x, y = (points - rng.normal(0, 0.15, 2)).T
        turned = np.arctan2(y, x) + rng.normal(0, 0.15)
        people.append((turned // (np.pi / 2) % 4).astype(np.int32))
    sizes = np.bincount(Consensus(people).labels)
    assert len(sizes) == 4
    assert sizes.min() > 350


def test_a_near_tie_leaves_no_patch_where_two_minorities_overlap():
    patch = np.where(np.arange(100) >= 97, 1, 0)
    assert not Consensus([*[HALVES] * 4, *[HALVES * 0] * 4, patch]).labels.any()


def test_a_small_cluster_that_most_drew_stays():
    speck = np.where(np.arange(100) < 2, 4, FOUR)
    assert adjusted_rand(Consensus([speck, speck, FOUR]).labels, speck) == 1


def test_the_consensus_may_be_no_ones_own_answer():
    people = [np.where(blob == FOUR, (blob + 1) % 4, FOUR) for blob in range(4)]
    assert Consensus([*people, FOUR // 4 + np.arange(100) // 5]).labels.tolist() == FOUR.tolist()


def test_one_person_is_their_own_consensus():
    assert Consensus([FOUR]).labels.tolist() == FOUR.tolist()


def test_points_that_most_left_out_are_unassigned():
    assert Consensus([FOUR, NOTHING, NOTHING]).labels.tolist() == NOTHING.tolist()


def test_more_cells_than_are_linked_at_once(monkeypatch):
    rng = np.random.default_rng(0)
    people = [with_slips(FOUR, rng, slips=8) for _ in range(15)]
    monkeypatch.setattr(consensus, "_MOST_LINKED_CELLS", 2)
    assert Consensus(people).labels.tolist() == FOUR.tolist()


@given(crowds)
def test_contested_is_the_mean_jaccard_distance(people):
    found = Consensus(people)
    agreed = alone(found.labels)[:, None] == alone(found.labels)
    own = [alone(labels)[:, None] == alone(labels) for labels in people]
    expected = np.mean([1 - (x & agreed).sum(1) / (x | agreed).sum(1) for x in own], axis=0)
    assert found.contested == pytest.approx(expected)


@given(crowds)
def test_refinement_groups_equal_columns(people):
    cells = common_refinement(people)
    expected = np.unique(people, axis=1, return_inverse=True)[1].ravel().astype(np.int32)
    assert cells.cell_of.tolist() == renumber(expected).tolist()
    assert cells.labels[:, cells.cell_of].tolist() == [renumber(x).tolist() for x in people]


@given(crowds)
def test_all_pairs_matches_scikit_learn_and_a_naive_count(people):
    def lacking(first, second):
        theirs = [second == label for label in set(second) - {-1}]
        ours = [first == label for label in set(first) - {-1}]
        lone = [a for a in ours if all(2 * sum(a & b) < 0.75 * (sum(a) + sum(b)) for b in theirs)]
        return np.sum(lone) / max(np.sum(ours), 1)

    found = all_pairs(people)
    for a, b in np.ndindex(len(people), len(people)):
        first, second = people[a], people[b]
        if a <= b:
            expected = adjusted_rand_score(alone(first), alone(second))
            assert found.adjusted_rand[b, a] == found.adjusted_rand[a, b] == pytest.approx(expected)
        assert found.unmatched[a, b] == max(lacking(first, second), lacking(second, first))
