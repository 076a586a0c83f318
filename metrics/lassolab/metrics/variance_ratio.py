"""The index of Caliński and Harabasz."""

import math

import numpy as np
from numpy.typing import ArrayLike

from lassolab.compute.jit import lean_kernel
from lassolab.core import Floats, Labels, Points, check_labels, check_points, renumber


def calinski_harabasz(X: ArrayLike, labels: ArrayLike) -> float:
    """Compare the variance between clusters with the variance within them.

    Parameters
    ----------
    X : array of shape (n, d)
    labels : array of shape (n,)
        Unassigned points (−1) are left out.

    Returns
    -------
    float
        ``(B / (k - 1)) / (W / (n - k))``, where B and W are the sums of squares between and within
        the k clusters. Range [0, inf]; higher is better. Infinite if each cluster is copies of a
        point of its own. NaN for fewer than two clusters, or nothing but lone points.

    References
    ----------
    .. [1] Caliński and Harabasz (1974), Communications in Statistics 3, 1-27.

    Examples
    --------
    >>> from lassolab.metrics import calinski_harabasz
    >>> calinski_harabasz([[0, 0], [0, 2], [10, 0], [10, 2]], [0, 0, 1, 1])
    50.0
    """
    points = check_points(X)
    numbers = check_labels(labels, n=len(points))
    if (most := int(numbers.max(initial=-1))) >= len(points):
        numbers, most = renumber(numbers), len(points)
    # The kernel is compiled once, whether or not the caller's arrays can be written to.
    points, numbers = points.view(), numbers.view()
    points.flags.writeable = numbers.flags.writeable = False
    return _variance_ratio(points, numbers, np.zeros((4, most + 1)))


@lean_kernel
def _variance_ratio(points: Points, labels: Labels, by_cluster: Floats) -> float:
    """Points are measured from the first of their cluster, so that an offset costs no digits."""
    sizes, firsts, sums, squares = by_cluster[0], by_cluster[1], by_cluster[2], by_cluster[3]
    n, k, origin, extent = 0, 0, 0, 0.0
    for i in range(len(labels)):
        if labels[i] >= 0:
            if sizes[labels[i]] == 0:
                firsts[labels[i]], k = i, k + 1
            if n == 0:
                origin = i
            sizes[labels[i]] += 1
            n += 1
            for column in range(points.shape[1]):
                step = abs(points[i, column] - points[origin, column])
                extent = step if step > extent else extent
    if k < 2 or k == n or extent == 0:
        return math.nan

    scale = math.ldexp(1.0, -math.frexp(extent)[1])  # or squares could overflow or vanish
    within = between = 0.0
    for column in range(points.shape[1]):
        for cluster in range(len(sizes)):
            sums[cluster] = squares[cluster] = 0.0
        for i in range(len(labels)):
            if labels[i] >= 0:
                step = (points[i, column] - points[int(firsts[labels[i]]), column]) * scale
                sums[labels[i]] += step
                squares[labels[i]] += step * step
        grand_mean = 0.0
        for cluster in range(len(sizes)):
            if sizes[cluster]:
                within += squares[cluster] - sums[cluster] * sums[cluster] / sizes[cluster]
                first = (points[int(firsts[cluster]), column] - points[origin, column]) * scale
                sums[cluster] += first * sizes[cluster]
                grand_mean += sums[cluster] / n
        for cluster in range(len(sizes)):
            if sizes[cluster]:
                step = sums[cluster] / sizes[cluster] - grand_mean
                between += sizes[cluster] * step * step
    return between * (n - k) / (within * (k - 1))
