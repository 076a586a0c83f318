"""DBCV, the density-based validity index of Moulavi and others. No distance is stored.

The kernels hold points as columns, so that their inner loops run over many points at once. All
lengths are squared until the end.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lassolab.compute.jit import kernel_with
from lassolab.compute.slices import map_long_jobs, slices
from lassolab.core import (
    Floats,
    Indices,
    Points,
    Progress,
    check_labels,
    check_points,
    renumber,
    silent,
    track,
)
from lassolab.metrics.distances import least, squared_distances
from lassolab.metrics.geometry import standard_frame

_TASK = "Measuring densities"


class _Skeleton(NamedTuple):
    """The inner points of a cluster's spanning tree, which leaves out the tree's leaves."""

    columns: Floats
    cores: Floats
    sparseness: float  # the longest edge between them


class _Frontier(NamedTuple):
    """The points that Prim's algorithm has yet to join come first, in each array."""

    columns: Floats
    cores: Floats
    numbers: Indices
    lengths: Floats  # of the shortest edge to the tree
    parents: Indices  # at that edge's other end


def dbcv(X: ArrayLike, labels: ArrayLike, *, progress: Progress = silent) -> float:
    """Compare each cluster's sparsest inner part with the density between it and the others.

    Parameters
    ----------
    X : array of shape (n, d)
    labels : array of shape (n,)
        Unassigned points (−1) count against the index, as its authors define it. So do clusters
        of one point.
    progress : callable
        Is told how far the work is.

    Returns
    -------
    float
        The sum over clusters of ``|C| / n * (separation - sparseness) / max(both)``, in mutual
        reachability distances. Range [−1, 1]; higher is better. NaN for fewer than two clusters.
        Those distances often tie, so the order of the points can change the value a little.

    References
    ----------
    .. [1] Moulavi, Jaskowiak, Campello, Zimek and Sander (2014), SIAM Conference on Data Mining,
       839-847.

    Examples
    --------
    >>> from lassolab.metrics import dbcv
    >>> round(dbcv([[0, 0], [0, 2], [10, 0], [10, 2]], [0, 0, 1, 1]), 6)
    0.8
    """
    points = check_points(X)
    numbers = renumber(check_labels(labels, n=len(points)))
    order = np.argsort(numbers, kind="stable")
    groups = np.split(order, np.cumsum(np.bincount(numbers + 1, minlength=1))[:-1])[1:]
    groups = [group for group in groups if len(group) > 1]
    if len(groups) < 2:
        return math.nan
    sizes = np.array([len(group) for group in groups])
    clusters = np.split(
        standard_frame(points[np.concatenate(groups)]).points, np.cumsum(sizes)[:-1]
    )
    skeletons = map_long_jobs(_skeleton, clusters, _TASK, progress)
    separation = np.sqrt(_separations(skeletons, progress))
    sparseness = np.sqrt([skeleton.sparseness for skeleton in skeletons])
    widest = np.maximum(separation, sparseness)
    validities = (separation - sparseness) / np.where(widest > 0, widest, 1)
    return float(validities @ sizes / len(points))


def _skeleton(points: Points, progress: Progress) -> _Skeleton:
    n = len(points)
    columns, cores = points.T.copy(), np.empty(n)
    for span in track(slices(n, points.size), _TASK, progress):
        _core_distances(columns, *span, cores, np.empty((2, n)))
    tree = _Frontier(
        columns[:, ::-1].copy(), cores[::-1].copy(), np.arange(n)[::-1].copy(),
        np.full(n, np.inf), np.zeros(n, dtype=np.int64),
    )  # fmt: skip
    for span in track(slices(n - 1, points.size), _TASK, progress):
        _grow_tree(tree, *span, np.empty(n))
    children, parents, lengths = tree.numbers[:-1], tree.parents[:-1], tree.lengths[:-1]
    inner = np.bincount(np.concatenate([children, parents])) > 1
    between_inner = inner[children] & inner[parents]
    # A star has no inner edge, and a pair no inner point. Then all count.
    sparseness = lengths[between_inner].max() if between_inner.any() else lengths.max()
    kept = inner if inner.any() else ~inner
    return _Skeleton(columns[:, kept], cores[kept], float(sparseness))


def _separations(skeletons: list[_Skeleton], progress: Progress) -> Floats:
    """For each cluster, the shortest edge from its inner points to another's."""
    columns = np.ascontiguousarray(np.concatenate([each.columns for each in skeletons], axis=1))
    cores = np.concatenate([each.cores for each in skeletons])
    sizes = [len(each.cores) for each in skeletons]
    ends, shortest = np.cumsum(sizes), np.full(len(cores), np.inf)
    later = np.repeat(ends, sizes)
    for span in track(slices(ends[-2], columns.size), _TASK, progress):
        _shorten(columns, cores, later, *span, shortest, np.empty(len(cores)))
    separations: Floats = np.minimum.reduceat(shortest, ends - sizes)
    return separations


@kernel_with(fastmath={"reassoc"})
def _core_distances(columns: Floats, start: int, stop: int, cores: Floats, scratch: Floats) -> None:
    """The all-points core distance: ``mean(1 / distance ** d) ** (-1 / d)``. Copies add nothing."""
    d, n = columns.shape
    squares, terms = scratch[0], scratch[1]
    for i in range(start, stop):
        squared_distances(columns, 0, columns, i, squares)
        for j in range(n):
            squares[j] = squares[j] if squares[j] > 0 else np.inf
        nearest = least(squares)  # the unit, in which no power overflows
        for j in range(n):
            squares[j] = terms[j] = nearest / squares[j]
        if d % 2:
            for j in range(n):
                terms[j] = math.sqrt(terms[j])
        for _ in range((d - 1) // 2):
            for j in range(n):
                terms[j] *= squares[j]
        total = 0.0
        for j in range(n):
            total += terms[j]
        cores[i] = nearest * (total / (n - 1)) ** (-2 / d) if nearest < np.inf else 0.0


@kernel_with()
def _grow_tree(tree: _Frontier, start: int, stop: int, squares: Floats) -> None:
    """Take so many steps of Prim's algorithm. Of equal edges, the earliest points' wins."""
    columns, cores, numbers, lengths, parents = tree
    for step in range(start, stop):
        newest = len(cores) - 1 - step
        core, number = cores[newest], numbers[newest]
        squared_distances(columns, 0, columns, newest, squares[:newest])
        for j in range(newest):
            length = squares[j] if squares[j] > cores[j] else cores[j]
            length = length if length > core else core
            better = (length < lengths[j]) | ((length == lengths[j]) & (number < parents[j]))
            parents[j] = number if better else parents[j]
            lengths[j] = length if better else lengths[j]
        shortest, best = least(lengths[:newest]), -1
        for j in range(newest):
            if lengths[j] == shortest and (best < 0 or numbers[j] < numbers[best]):
                best = j
        last = newest - 1
        for column in range(len(columns)):
            values = columns[column]
            values[best], values[last] = values[last], values[best]
        cores[best], cores[last] = cores[last], cores[best]
        numbers[best], numbers[last] = numbers[last], numbers[best]
        lengths[best], lengths[last] = lengths[last], lengths[best]
        parents[best], parents[last] = parents[last], parents[best]


@kernel_with()
def _shorten(
    columns: Floats,
    cores: Floats,
    later: Indices,
    start: int,
    stop: int,
    shortest: Floats,
    scratch: Floats,
) -> None:
    """Measure from each point to those of later clusters, which begin at ``later[i]``."""
    for i in range(start, stop):
        lengths, their_cores, theirs = scratch[later[i] :], cores[later[i] :], shortest[later[i] :]
        squared_distances(columns, later[i], columns, i, lengths)
        core = cores[i]
        for j in range(len(lengths)):
            length = lengths[j] if lengths[j] > their_cores[j] else their_cores[j]
            lengths[j] = length = length if length > core else core
            theirs[j] = length if length < theirs[j] else theirs[j]
        own = least(lengths)
        shortest[i] = own if own < shortest[i] else shortest[i]
