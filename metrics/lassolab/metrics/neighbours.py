"""DuNN: Dunn's index among near neighbours, of Gagolewski, Bartoszuk and Cena."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from lassolab.core import Floats, Indices, Labels, Points, check_labels, check_points, renumber
from lassolab.core.parameters import check_parameter, optional, whole
from lassolab.metrics.geometry import standard_frame
from lassolab.metrics.index import Value
from lassolab.metrics.indices import Partitions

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
    return _values(points, [renumber(check_labels(labels, n=len(points)))], n_neighbors)[0].value


def dunn_nn_of_stack(partitions: Partitions) -> list[Value]:
    """See `dunn_nn`. Partitions of the same points share one search for neighbours."""
    return _values(partitions.points, list(partitions.stack), None)


def _values(points: Points, labelings: Sequence[Labels], n_neighbors: int | None) -> list[Value]:
    values, searched = [], None
    for labels in labelings:
        assigned = labels >= 0
        labels = labels[assigned]
        sizes = np.bincount(labels)
        count = n_neighbors or min(_NEIGHBOURS, max(1, len(labels) // 10))
        if len(sizes) < 2:
            values.append(Value(math.nan, "fewer than two clusters"))
        elif sizes.min() <= count:
            values.append(Value(-math.inf))
        else:
            if searched is None or not np.array_equal(assigned, searched):
                searched, (distances, nearest) = assigned, _search(points[assigned], count)
            values.append(Value(_smooth_minimum(distances[labels[nearest] != labels[:, None]])))
    return values


def _search(points: Points, count: int) -> tuple[Floats, Indices]:
    """Each point's nearest neighbours and the point itself, which is never in another cluster."""
    frame = standard_frame(points)
    distances, nearest = KDTree(frame.points, 32).query(frame.points, count + 1)
    return np.ldexp(distances, frame.exponent), nearest


def _smooth_minimum(distances: Floats) -> float:
    if len(distances) == 0:
        return math.inf
    weights = _WEIGHTS[: len(distances)]
    smallest = np.sort(np.partition(distances, len(weights) - 1)[: len(weights)])
    return float(smallest @ weights / weights.sum())
