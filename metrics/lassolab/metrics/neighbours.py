"""DuNN: Dunn's index among near neighbours, of Gagolewski, Bartoszuk and Cena."""

import math

import numpy as np
from numpy.typing import ArrayLike

from lassolab.compute.jit import kernel
from lassolab.compute.slices import slices
from lassolab.core import Floats, Indices, check_labels, check_points, renumber
from lassolab.core.parameters import check_parameter, optional, whole
from lassolab.metrics.distances import least, squared_distances
from lassolab.metrics.geometry import standard_frame

_NEIGHBOURS = 25
_SMOOTHING = 5  # the smooth minimum weighs the smallest distances by a normal curve this wide
_WEIGHTS = np.exp(-0.5 * (np.arange(3 * _SMOOTHING) / _SMOOTHING) ** 2)


def dunn_nn(X: ArrayLike, labels: ArrayLike, *, n_neighbors: int | None = None) -> float:
    """Measure how far apart the nearest neighbours are that lie in different clusters.

    This is the variant that did best in the authors' comparison, ``DuNN_25_SMin:5_Const``.

    Parameters
    ----------
    X : array of shape (n, d)
    labels : array of shape (n,)
        Unassigned points (−1) are left out.
    n_neighbors : int, optional
        By default the authors' 25, but at most a tenth of the points, as a cluster must be larger.
        Points that tie for the last place all count.

    Returns
    -------
    float
        A smooth minimum of the distances from each point to those of its nearest neighbours that
        are in another cluster, in the points' unit; higher is better. Infinite if there are none,
        and minus infinity if a cluster has no more than ``n_neighbors`` points. NaN for fewer
        than two clusters.

    References
    ----------
    .. [1] Gagolewski, Bartoszuk and Cena (2021), Information Sciences 581, 620-636.

    Examples
    --------
    >>> from lassolab.metrics import dunn_nn
    >>> X = [[0], [1], [3], [4], [6], [7]]
    >>> round(dunn_nn(X, [0, 0, 0, 1, 1, 1]), 6), dunn_nn(X, [0, 0, 1, 1, 1, 1])
    (1.0, inf)
    """
    check_parameter("n_neighbors", n_neighbors, optional(whole(1)))
    points = check_points(X)
    numbers = renumber(check_labels(labels, n=len(points)))
    order = np.argsort(numbers, kind="stable")[np.count_nonzero(numbers < 0) :]
    sizes, n = np.bincount(numbers[order]), len(order)
    count = n_neighbors or min(_NEIGHBOURS, max(1, n // 10))
    if len(sizes) < 2:
        return math.nan
    if sizes.min() <= count:
        return -math.inf

    frame, smallest = standard_frame(points[order]), np.full(len(_WEIGHTS), np.inf)
    columns, ends = frame.points.T.copy(), np.cumsum(sizes)
    own = np.repeat(np.column_stack([ends - sizes, ends]), sizes, axis=0)
    for span in slices(n, columns.size):
        _keep_smallest(columns, own, count, *span, smallest, np.empty(n))
    distances = np.ldexp(np.sqrt(smallest[np.isfinite(smallest)]), frame.exponent)
    weights = _WEIGHTS[: len(distances)]
    return float(distances @ weights / weights.sum()) if len(distances) else math.inf


@kernel
def _keep_smallest(
    columns: Floats,
    own: Indices,
    count: int,
    start: int,
    stop: int,
    smallest: Floats,
    squares: Floats,
) -> None:
    """Keep, in rising order, the least squared distances to neighbours in other clusters.

    Points stand by cluster, and ``own`` has the start and end of each one's. No neighbours are
    listed: a point is one if no more than ``count`` are nearer, which is asked of very few.
    """
    for i in range(start, stop):
        squared_distances(columns, 0, columns, i, squares)
        before, after = squares[: own[i, 0]], squares[own[i, 1] :]
        nearest = min(least(before), least(after))
        if nearest >= smallest[-1] or _count_below(squares, nearest) > count:
            continue
        too_far = smallest[-1]
        for j in range(len(squares)):
            square = squares[j]
            if square >= too_far or square >= smallest[-1] or own[i, 0] <= j < own[i, 1]:
                continue
            if _count_below(squares, square) > count:
                too_far = square
            else:
                at = len(smallest) - 1
                while at > 0 and smallest[at - 1] > square:
                    smallest[at] = smallest[at - 1]
                    at -= 1
                smallest[at] = square


@kernel
def _count_below(squares: Floats, limit: float) -> int:
    count = 0
    for j in range(len(squares)):
        count += squares[j] < limit
    return count
