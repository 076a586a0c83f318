import numpy as np
import pytest

from lassolab.compute import bitsets


@pytest.mark.parametrize("n", [1, 63, 64, 65, 200])
def test_sets_agree_with_flags(n):
    flags = np.random.default_rng(n).random((5, n)) < 0.5
    sets = bitsets.pack(flags)
    members = np.empty(n, dtype=np.int32)

    assert np.array_equal(bitsets.unpack(sets, n), flags)
    assert np.array_equal(bitsets.sizes(sets), flags.sum(axis=1))
    count = bitsets.list_members(sets[0], members)
    assert np.array_equal(members[:count], np.flatnonzero(flags[0]))
