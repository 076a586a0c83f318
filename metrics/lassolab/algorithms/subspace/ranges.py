"""Find the objects near a value in one column, as a bitset, without visiting each of them."""

from typing import NamedTuple

import numpy as np

from lassolab.compute.bitsets import Bits, bit, word_count
from lassolab.compute.jit import kernel
from lassolab.core import Floats, Labels, Points

_CUTS = 64  # with this many, the bitsets take as much memory as the data


class RangeIndex(NamedTuple):
    """Sorted columns, with the set of objects that precede each of a few evenly spaced ranks."""

    values: Floats  # (d, n), each row rising
    order: Labels  # (d, n), the objects that have those values
    before: Bits  # (d, cuts + 1, words)
    stride: int  # ranks from one cut to the next


def index_ranges(points: Points) -> RangeIndex:
    """Index every column."""
    n, d = points.shape
    columns = np.ascontiguousarray(points.T)
    order = np.argsort(columns, axis=1).astype(np.int32)
    stride = -(-n // _CUTS)
    before = np.zeros((d, _CUTS + 1, word_count(n)), dtype=np.uint64)
    _flag_strides(order, stride, before)
    np.bitwise_or.accumulate(before, axis=1, out=before)
    return RangeIndex(np.take_along_axis(columns, order, axis=1), order, before, stride)


@kernel
def _flag_strides(order: Labels, stride: int, before: Bits) -> None:
    for dim in range(len(order)):
        for rank in range(order.shape[1]):
            member = np.int64(order[dim, rank])
            before[dim, rank // stride + 1, member >> 6] |= bit(member)


@kernel
def find_close(index: RangeIndex, centre: Floats, half_width: float, close: Bits) -> None:
    """Set ``close[j]`` to the objects x with ``|x[j] - centre[j]| <= half_width``, for each j."""
    values, order, before, stride = index
    for dim in range(len(values)):
        # Two bisections at once, written so that they compile to no branches.
        first, last, length = 0, 0, values.shape[1]
        while length > 1:
            half = length >> 1
            first += half * (centre[dim] - values[dim, first + half - 1] > half_width)
            last += half * (values[dim, last + half - 1] - centre[dim] <= half_width)
            length -= half
        first += centre[dim] - values[dim, first] > half_width
        last += values[dim, last] - centre[dim] <= half_width
        # The nearest cuts give nearly the right set; then flip the objects in between.
        low, high = (first + stride // 2) // stride, (last + stride // 2) // stride
        for word in range(close.shape[1]):
            close[dim, word] = before[dim, low, word] ^ before[dim, high, word]
        for cut, end in ((low, first), (high, last)):
            start = min(cut * stride, values.shape[1])
            for rank in range(min(start, end), max(start, end)):
                member = np.uint32(order[dim, np.uint32(rank)])  # unsigned indices are quicker
                close[dim, np.uint32(member >> 6)] ^= bit(np.int64(member))
