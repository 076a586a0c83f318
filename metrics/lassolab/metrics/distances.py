"""Small kernels that run over many points at once, which the compiler turns into vector code."""

import numpy as np

from lassolab.compute.jit import kernel_with
from lassolab.core import Floats

_INFINITY_BITS = np.array(np.inf).view(np.int64).item()


@kernel_with(fastmath={"contract"})
def squared_distances(columns: Floats, start: int, others: Floats, point: int, out: Floats) -> None:
    """Fill ``out`` with the squares from a point of ``others`` to the points from ``start`` on.

    Both hold their points as columns, in the shape (d, n).
    """
    if len(columns) == 2:
        xs, ys = columns[0][start:], columns[1][start:]
        x, y = others[0, point], others[1, point]
        for j in range(len(out)):
            out[j] = (xs[j] - x) * (xs[j] - x) + (ys[j] - y) * (ys[j] - y)
        return
    for j in range(len(out)):
        out[j] = 0.0
    for column in range(len(columns)):
        values, value = columns[column][start:], others[column, point]
        for j in range(len(out)):
            out[j] += (values[j] - value) * (values[j] - value)


@kernel_with()
def least(lengths: Floats) -> float:
    """The least of numbers from 0 up. Their bits order alike, and integers' minima vectorise."""
    bits, lowest = lengths.view(np.int64), _INFINITY_BITS
    for j in range(len(bits)):
        lowest = bits[j] if bits[j] < lowest else lowest
    return float(np.int64(lowest).view(np.float64))
