"""The grid of equal intervals on which CLIQUE and SCHISM count objects."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from lassolab.core import Points

Intervals: TypeAlias = NDArray[np.int16]


def cut_columns(points: Points, n_bins: int) -> tuple[Intervals, list[int]]:
    """Give each value's interval, as one row for each dimension, and the dimensions that vary.

    A column's maximum usually lands in an extra interval, number ``n_bins``.
    """
    columns = np.array(points.T, order="C")
    columns -= columns.min(axis=1, keepdims=True)
    widths = columns.max(axis=1) / n_bins
    columns /= np.where(widths > 0, widths, 1)[:, None]
    return np.minimum(columns.astype(np.int16), int(n_bins)), np.flatnonzero(widths).tolist()
