"""What indices and algorithms share: a safe frame for the points, and clusters' moments."""

import math
from typing import NamedTuple

import numpy as np

from lassolab.core import Floats, Labels, Points
from lassolab.core.jit import kernel


class Frame(NamedTuple):
    """Points moved to the origin and scaled to about 1, so that no sum or square loses them."""

    points: Points
    exponent: int  # the original unit is 2 ** exponent of these
    resolution: float  # distances that differ by less are equal, for all the original digits say


class Moments(NamedTuple):
    """One entry for each cluster."""

    sizes: Floats
    centres: Points
    squares: Floats  # the sum of squared distances to the centre


def standard_frame(points: Points) -> Frame:
    """Centre on the median, which outliers cannot drag away, and scale by a power of two."""
    if len(points) == 0:
        return Frame(points.copy(), 0, 0.0)
    middle = np.partition(points, len(points) // 2, axis=0)[len(points) // 2] / 2
    centred = points / 2 - middle  # halves cannot overflow
    exponent = math.frexp(np.abs(centred).max())[1]
    varying = middle[[column.any() for column in centred.T]]
    resolution = math.ldexp(2 * math.ulp(np.abs(varying).max(initial=0)), -exponent)
    return Frame(np.ldexp(centred, -exponent), exponent + 1, resolution)


def cluster_moments(points: Points, labels: Labels) -> Moments:
    """Describe clusters that are numbered from 0 without gaps. Unassigned points are left out."""
    k = labels.max(initial=-1) + 1
    moments = Moments(np.zeros(k), np.zeros((k, points.shape[1])), np.zeros(k))
    _add_moments(points, labels, *moments)
    return moments


@kernel
def _add_moments(
    points: Points, labels: Labels, sizes: Floats, centres: Points, squares: Floats
) -> None:
    """Welford's update, which gives exactly 0 for a cluster of duplicates."""
    for i in range(len(labels)):
        cluster = labels[i]
        if cluster >= 0:
            sizes[cluster] += 1
            share, square = 1 / sizes[cluster], 0.0
            for column in range(points.shape[1]):
                step = points[i, column] - centres[cluster, column]
                centres[cluster, column] += step * share
                square += step * step
            squares[cluster] += square * (1 - share)
