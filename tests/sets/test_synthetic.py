from itertools import combinations

import numpy as np
import pytest

from lassolab.core import InputError
from lassolab.datasets import make_subspace_data


def shared_objects(hidden):
    pairs = combinations(enumerate(hidden), 2)
    counts = {(i, j): len(set(a.objects) & set(b.objects)) for (i, a), (j, b) in pairs}
    return {pair: count for pair, count in counts.items() if count}


def test_the_default_layout_is_the_papers():
    points, labels, hidden = make_subspace_data(1611)
    assert points.shape == (1611, 20)
    assert [len(c.dims) for c in hidden] == [10, 16, 10, 16, 12, 12, 16, 16, 12, 12]
    assert hidden.sizes.tolist() == [300, 150, 300, *[150] * 7]
    assert shared_objects(hidden) == {(0, 1): 150, (2, 3): 150, (4, 5): 50}
    assert set(hidden[0].dims) < set(hidden[1].dims)
    assert set(hidden[2].dims) < set(hidden[3].dims)
    assert np.flatnonzero(labels == -1).tolist() == list(range(1450, 1611))


def test_each_combination_of_clusters_is_one_class():
    _, labels, hidden = make_subspace_data()
    member = np.array([np.isin(np.arange(1600), cluster.objects) for cluster in hidden]).T
    assert len(np.unique(member, axis=0)) == len(np.unique(np.c_[member, labels], axis=0)) == 12
    assert len(set(labels)) == 12


@pytest.mark.parametrize("overlap", [0, 0.5])
@pytest.mark.parametrize("n_dims", [5, 7, 20, 75])
def test_clusters_are_tight_in_their_dimensions_and_hold_all_that_is_there(n_dims, overlap):
    points, labels, hidden = make_subspace_data(5000, n_dims, overlap=overlap)
    assert hidden.overlaps == (overlap > 0)
    assert not hidden.overlaps or hidden[4].dims != hidden[5].dims
    for cluster in hidden:
        own = points[cluster.objects]
        assert tuple(np.flatnonzero(own.std(axis=0) < 50)) == cluster.dims
        dims = list(cluster.dims)
        assert own[:, dims].std(axis=0) == pytest.approx(12, abs=2)
        assert own[:, dims].mean(axis=0) % 100 == pytest.approx(50, abs=3)
        near = (np.abs(points - own.mean(axis=0))[:, dims] < 36).all(axis=1) & (labels >= 0)
        assert np.isin(np.flatnonzero(near), cluster.objects, invert=True).sum() < 0.15 * len(own)


def test_options_set_the_shares_and_fractions_round_up():
    _, labels, hidden = make_subspace_data(3800, 5, overlap=0.5, noise=0.5)
    assert (labels == -1).sum() == 1900
    assert shared_objects(hidden)[4, 5] == len(hidden[4]) / 2
    assert {len(cluster.dims) for cluster in hidden} == {3, 4}
    assert make_subspace_data(50, noise=0).hidden.sizes.min() >= 5


def test_one_seed_gives_one_result():
    first, again, other = (make_subspace_data(random_state=seed).points for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_dims": 4}, "dimensions"),
        ({"n_objects": 10**6, "n_dims": 10**4}, "dimensions of 1,000,000"),
        ({"noise": 30}, "noise must"),
        ({"noise": 0.99}, "leaves 16"),
        ({"overlap": 1}, "overlap"),
    ],
)
def test_mistakes_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        make_subspace_data(**options)
