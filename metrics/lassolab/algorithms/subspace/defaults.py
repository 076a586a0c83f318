"""Defaults that are taken from the data, so that they suit any unit."""

import math

import numpy as np

from lassolab.core import Points

_HALF_WIDTH = 0.15  # of the typical range


def typical_range(points: Points) -> float:
    """The median range of the columns that vary, or 1 if none does."""
    ranges = np.ptp(points, axis=0)
    return float(np.median(ranges[ranges > 0])) if ranges.any() else 1.0


def box_half_width(given: float | None, points: Points) -> float:
    """DOC's and MINECLUS's w."""
    return _HALF_WIDTH * typical_range(points) if given is None else float(given)


def neighbourhood_radius(given: float | None, points: Points, min_points: float) -> float:
    """SUBCLU's and INSCY's ε.

    By default, uniform data in two columns would have ``min_points`` within it. It shrinks with
    up to 20 columns, as a cluster that holds together in s of them is met in 2^s subspaces.
    """
    if given is not None:
        return float(given)
    n, d = points.shape
    return typical_range(points) * math.sqrt(min_points / (math.pi * n)) * 2 / min(max(d, 2), 20)
