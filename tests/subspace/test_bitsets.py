import numpy as np
import pytest

from lassolab.algorithms.subspace import bitsets


@pytest.mark.parametrize("n", [1, 63, 64, 65, 200])
def test_sets_agree_with_flags(n):
    flags = np.random.default_rng(n).random((5, n)) < 0.5
    sets = bitsets.pack(flags)
    both = np.empty_like(sets[0])

    assert np.array_equal(bitsets.unpack(sets, n), flags)
    assert np.array_equal(bitsets.sizes(sets), flags.sum(axis=1))
    assert bitsets.count_common(sets[0], sets[1]) == (flags[0] & flags[1]).sum()
    assert bitsets.intersect(sets[0], sets[1], both) == (flags[0] & flags[1]).sum()
    assert np.array_equal(bitsets.unpack(both, n), flags[0] & flags[1])

    clusters = bitsets.to_clustering(sets, np.eye(5, dtype=bool), n)
    assert [c.objects.tolist() for c in clusters] == [np.flatnonzero(f).tolist() for f in flags]
    assert [c.dims for c in clusters] == [(dim,) for dim in range(5)]
