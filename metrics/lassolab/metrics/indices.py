"""Three validity indices, as Santos and Embrechts define them. The fourth is in `gap`."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lassolab.core import (
    Floats,
    Labels,
    Points,
    Progress,
    check_labels,
    check_points,
    renumber,
    silent,
)
from lassolab.core.jit import kernel
from lassolab.core.parameters import check_parameter, one_of
from lassolab.metrics.geometry import cluster_moments, standard_frame
from lassolab.metrics.pair_pass import PairSummary, summarise_pairs
from lassolab.metrics.slices import slices


class Value(NamedTuple):
    """An index's value, or NaN with the reason why it has none."""

    value: float
    reason: str = ""


def davies_bouldin(X: ArrayLike, labels: ArrayLike, *, scatter: str = "rms") -> float:
    """Compare each cluster's scatter with the distance to its most similar neighbour.

    Parameters
    ----------
    X : array of shape (n, d)
    labels : array of shape (n,)
        Unassigned points (−1) are left out.
    scatter : {"rms", "mean"}
        A cluster's scatter S is the root mean square of its points' distances to the centroid,
        as in the paper, or their mean, as in scikit-learn.

    Returns
    -------
    float
        The mean over clusters l of ``max (S_l + S_m) / ||v_l - v_m||``. Range [0, inf]; lower is
        better. Infinite if two clusters share a centroid. NaN for fewer than two clusters, or
        nothing but lone points.

    References
    ----------
    .. [1] Davies and Bouldin (1979), IEEE TPAMI 1, 224-227.
    """
    check_parameter("scatter", scatter, one_of("rms", "mean"))
    return Partitions(X, [labels]).davies_bouldin(0, scatter).value


def dunn(X: ArrayLike, labels: ArrayLike, *, progress: Progress = silent) -> float:
    """Divide the smallest gap between clusters by the largest diameter.

    Parameters
    ----------
    X : array of shape (n, d)
    labels : array of shape (n,)
        Unassigned points (−1) are left out.

    Returns
    -------
    float
        Range [0, inf]; higher is better. Infinite if each cluster is copies of a point of its own.
        NaN for fewer than two clusters, or nothing but lone points.

    References
    ----------
    .. [1] Dunn (1974), Journal of Cybernetics 4, 95-104.
    """
    return Partitions(X, [labels], progress).dunn(0).value


def silhouette_width(
    X: ArrayLike, labels: ArrayLike, *, average: str = "clusters", progress: Progress = silent
) -> float:
    """Measure how much nearer points are to their own cluster than to the next one.

    Parameters
    ----------
    X : array of shape (n, d)
    labels : array of shape (n,)
        Unassigned points (−1) are left out.
    average : {"clusters", "points"}
        Average within each cluster and then over clusters, as in the paper, or over all points,
        as in scikit-learn.

    Returns
    -------
    float
        The average of ``(b - a) / max(a, b)``, where a is a point's mean distance to the rest of
        its cluster and b the least such mean to another cluster. A lone point counts as 0. Range
        [−1, 1]; higher is better. NaN for fewer than two clusters, or nothing but lone points.

    References
    ----------
    .. [1] Rousseeuw (1987), Journal of Computational and Applied Mathematics 20, 53-65.
    """
    check_parameter("average", average, one_of("clusters", "points"))
    return Partitions(X, [labels], progress).silhouette(0, average).value


class Partitions:
    """Partitions of one set, which share one pass over its pairs. Methods take one's position."""

    def __init__(
        self, X: ArrayLike, labelings: Sequence[ArrayLike], progress: Progress = silent
    ) -> None:
        points = check_points(X)
        labels = [renumber(check_labels(given, n=len(points))) for given in labelings]
        used = np.zeros(len(points), dtype=bool)
        for one in labels:
            used |= one >= 0
        self._frame = standard_frame(points[used])
        self._labels = [one[used] for one in labels]
        self._moments = [cluster_moments(self._frame.points, one) for one in self._labels]
        self._progress = progress

    def davies_bouldin(self, which: int, scatter: str = "rms") -> Value:
        """See `davies_bouldin`."""
        if reason := self._why_undefined(which):
            return Value(math.nan, reason)
        sizes, centres, squares = self._moments[which]
        if scatter == "rms":
            scatters = np.sqrt(squares / sizes)
        else:
            scatters = (
                _distances_to_centres(self._frame.points, self._labels[which], centres) / sizes
            )
        worst = sum(
            _sum_worst_ratios(centres, scatters, self._frame.resolution, *span)
            for span in slices(len(centres), centres.size)
        )
        return Value(worst / len(centres))

    def dunn(self, which: int) -> Value:
        """See `dunn`."""
        if reason := self._why_undefined(which):
            return Value(math.nan, reason)
        _, gap, diameter = self._pairs[which]
        return Value(gap / diameter if diameter else math.inf if gap else 0.0)

    def silhouette(self, which: int, average: str = "clusters") -> Value:
        """See `silhouette_width`."""
        if reason := self._why_undefined(which):
            return Value(math.nan, reason)
        widths, sizes = self._pairs[which].widths, self._moments[which].sizes
        mean = (widths / sizes).mean() if average == "clusters" else widths.sum() / sizes.sum()
        return Value(float(mean))

    @cached_property
    def _pairs(self) -> dict[int, PairSummary]:
        defined = [which for which in range(len(self._labels)) if not self._why_undefined(which)]
        partitions = [self._labels[which] for which in defined]
        summaries = summarise_pairs(self._frame.points, partitions, self._progress)
        return dict(zip(defined, summaries, strict=True))

    def _why_undefined(self, which: int) -> str:
        sizes, centres, squares = self._moments[which]
        if len(sizes) < 2:
            return "fewer than two clusters"
        if sizes.max() == 1:
            return "every point is a cluster of its own"
        if not squares.any() and (centres == centres[0]).all():
            return "all points coincide"
        return ""


def _distances_to_centres(points: Points, labels: Labels, centres: Points) -> Floats:
    distances = np.linalg.norm(points - centres[labels], axis=1)
    return np.bincount(labels + 1, distances)[1:].astype(np.float64)


@kernel
def _sum_worst_ratios(
    centres: Points, scatters: Floats, resolution: float, start: int, stop: int
) -> float:
    total = 0.0
    for a in range(start, stop):
        worst = 0.0
        for b in range(len(centres)):
            square = 0.0
            for column in range(centres.shape[1]):
                step = centres[a, column] - centres[b, column]
                square += step * step
            apart, scatter = math.sqrt(square), scatters[a] + scatters[b]
            # Rounding alone keeps the centroids of concentric rings this far apart.
            ratio = scatter / apart if apart > resolution / 2 + 1e-13 * scatter else np.inf
            if a != b and ratio > worst:
                worst = ratio
        total += worst
    return total
