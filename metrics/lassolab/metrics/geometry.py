"""What indices and algorithms share: a safe frame for the points, and clusters' moments.

A stack holds partitions as rows of labels. Clusters count from 0, in order of their first points.
"""

import math
from typing import NamedTuple

import numpy as np

from lassolab.compute.jit import lean_kernel
from lassolab.core import Floats, Indices, Labels, Points


class Frame(NamedTuple):
    """Points moved to the origin and scaled to about 1, so that no sum or square loses them."""

    points: Points
    exponent: int  # the original unit is 2 ** exponent of these
    resolution: float  # distances that differ by less are equal, for all the original digits say


class Moments(NamedTuple):
    """One entry for each partition and cluster, padded with zeros."""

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


def cluster_moments(points: Points, stack: Labels) -> Moments:
    """Describe the clusters of a stack. Unassigned points are left out."""
    shape = len(stack), stack.max(initial=0) + 1
    moments = Moments(np.zeros(shape), np.zeros((*shape, points.shape[1])), np.zeros(shape))
    _add_moments(points, stack, *moments)
    return moments


def restack(found: Labels, positions: Indices, most: int) -> Labels:
    """Make a stack from rows of labels below ``most``, which hold point i at ``positions[i]``."""
    stack = np.empty_like(found)
    _restack(found, positions, np.zeros((len(found), most), dtype=np.int32), stack)
    return stack


@lean_kernel
def _add_moments(
    points: Points, stack: Labels, sizes: Floats, centres: Points, squares: Floats
) -> None:
    """Welford's update, which gives exactly 0 for a cluster of duplicates."""
    for i in range(len(points)):
        for row in range(len(stack)):
            cluster = stack[row, i]
            if cluster >= 0:
                sizes[row, cluster] += 1
                share, square = 1 / sizes[row, cluster], 0.0
                for column in range(points.shape[1]):
                    step = points[i, column] - centres[row, cluster, column]
                    centres[row, cluster, column] += step * share
                    square += step * step
                squares[row, cluster] += square * (1 - share)


@lean_kernel
def _restack(found: Labels, positions: Indices, numbers: Labels, stack: Labels) -> None:
    for row in range(len(found)):
        count = 0
        for i in range(len(positions)):
            label = found[row, positions[i]]
            if numbers[row, label] == 0:
                count += 1
                numbers[row, label] = count
            stack[row, i] = numbers[row, label] - 1
