"""DBSCAN as FIRES defines it, in memory that does not grow with the radius."""

from typing import NamedTuple

import numpy as np

from lassolab.algorithms.subspace.budget import Budget, batches
from lassolab.algorithms.subspace.components import find_root
from lassolab.algorithms.subspace.neighbourhoods import squared_radius
from lassolab.compute.jit import kernel, kernel_with
from lassolab.core import UNASSIGNED, Indices, Labels, Mask, Points
from lassolab.core.arrays import renumber


class _Sorted(NamedTuple):
    """The objects in order of their first column, along which neighbours lie in one window."""

    points: Points
    rows: Indices  # where each object is in the data
    squared_eps: float
    window_starts: Indices
    core: Mask


class _Frontier(NamedTuple):
    """The breadth-first search through the cores."""

    queue: Indices
    next_unseen: Labels  # skips all but the unlabelled cores, so a wide radius costs little


def dbscan(points: Points, eps: float, min_points: int, budget: Budget) -> Labels:
    """Label the clusters in the order of their first objects, with −1 for noise.

    An object is core if ``min_points`` others are within ``eps``. A border object follows its
    lowest-numbered core neighbour. Neighbours are sought along the sorted first column.
    """
    n = len(points)
    rows = np.argsort(points[:, 0])
    objects = _Sorted(
        np.ascontiguousarray(points[rows]),
        rows,
        squared_radius(float(eps)),
        window_starts=np.zeros(n, dtype=np.int64),
        core=np.empty(n, dtype=np.bool_),
    )
    for start, stop in batches(n, points.size):
        budget.spend(_find_cores(objects, int(min_points), start, stop))

    labels = np.full(n, UNASSIGNED, dtype=np.int32)
    n_cores, n_queued = int(np.count_nonzero(objects.core)), 0
    frontier = _Frontier(np.empty(n_cores, dtype=np.int64), np.arange(n + 1, dtype=np.int32))
    frontier.next_unseen[:n] += ~objects.core
    for start, stop in batches(n_cores, points.size):
        n_queued, steps = _spread(objects, frontier, labels, n_queued, start, stop)
        budget.spend(steps)

    for start, stop in batches(n, points.size):
        budget.spend(_attach_borders(objects, labels, start, stop))
    by_row = np.empty_like(labels)
    by_row[rows] = labels
    return renumber(by_row)


@kernel_with(inline="always")
def _squared_distance(points: Points, first: int, second: int) -> float:
    total = 0.0
    for dim in range(points.shape[1]):
        gap = points[first, dim] - points[second, dim]
        total += gap * gap
    return total


@kernel_with(inline="always")
def _in_window(points: Points, limit: float, first: int, second: int) -> bool:
    gap: float = points[first, 0] - points[second, 0]
    return gap * gap <= limit


@kernel
def _find_cores(objects: _Sorted, min_points: int, start: int, stop: int) -> int:
    """Note where each object's window starts and whether it is core; count the steps."""
    points, _, limit, starts, core = objects
    steps = 0
    for i in range(start, stop):
        other = starts[i - 1] if i else 0
        while not _in_window(points, limit, i, other):
            other += 1
        starts[i] = other
        count = 0
        while count <= min_points and other < len(points) and _in_window(points, limit, i, other):
            count += _squared_distance(points, i, other) <= limit
            other += 1
        core[i] = count > min_points  # it has counted itself
        steps += other - starts[i]
    return steps * len(points[0])


@kernel
def _spread(
    objects: _Sorted, frontier: _Frontier, labels: Labels, tail: int, start: int, stop: int
) -> tuple[int, int]:
    """Pass labels on from the cores ``queue[start:stop]``. Returns its new tail and the steps."""
    points, _, limit, starts, _ = objects
    queue, next_unseen = frontier
    steps = 0
    for head in range(start, stop):
        if head == tail:
            seed = find_root(next_unseen, starts[0])
            labels[seed], queue[tail], next_unseen[seed] = seed, seed, seed + 1
            tail += 1
        i = queue[head]
        other = find_root(next_unseen, starts[i])
        while other < len(points) and _in_window(points, limit, i, other):
            if _squared_distance(points, i, other) <= limit:
                labels[other], queue[tail], next_unseen[other] = labels[i], other, other + 1
                tail += 1
            other = find_root(next_unseen, other + 1)
            steps += 1
    return tail, steps * points.shape[1]


@kernel
def _attach_borders(objects: _Sorted, labels: Labels, start: int, stop: int) -> int:
    points, rows, limit, starts, core = objects
    steps = 0
    for i in range(start, stop):
        if core[i]:
            continue
        lowest, other = len(points), starts[i]
        while other < len(points) and _in_window(points, limit, i, other):
            if (
                core[other]
                and rows[other] < lowest
                and _squared_distance(points, i, other) <= limit
            ):
                lowest, labels[i] = rows[other], labels[other]
            other += 1
        steps += other - starts[i]
    return steps * len(points[0])
