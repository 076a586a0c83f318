"""The box round a set of points."""

import numpy as np

from lassolab.core.arrays import Floats, Points


def bounding_box(points: Points) -> tuple[Floats, Floats]:
    """Give each column's least and greatest value. ``min(axis=0)`` is slow on a narrow array."""
    low, high = np.array([(column.min(), column.max()) for column in points.T]).T
    return low, high
