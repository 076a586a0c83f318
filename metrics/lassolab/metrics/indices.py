"""Three validity indices, as Santos and Embrechts define them. The fourth is in `gap`."""

import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from lassolab.compute.jit import lean_kernel
from lassolab.compute.slices import slices
from lassolab.core import (
    Floats,
    Indices,
    Labels,
    Points,
    Progress,
    check_labels,
    check_points,
    renumber,
    silent,
    track,
)
from lassolab.core.parameters import check_parameter, one_of
from lassolab.metrics.geometry import cluster_moments, standard_frame
from lassolab.metrics.index import Index, Value
from lassolab.metrics.pair_pass import PairSummary, summarise_pairs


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

    Examples
    --------
    >>> from lassolab.metrics import davies_bouldin
    >>> round(davies_bouldin([[0, 0], [0, 2], [10, 0], [10, 2]], [0, 0, 1, 1]), 6)
    0.2
    """
    check_parameter("scatter", scatter, one_of("rms", "mean"))
    return Partitions.of(X, [labels]).davies_bouldin(scatter)[0].value


def dunn(X: ArrayLike, labels: ArrayLike, *, progress: Progress = silent) -> float:
    """Divide the smallest gap between clusters by the largest diameter.

    Parameters
    ----------
    X : array of shape (n, d)
    labels : array of shape (n,)
        Unassigned points (−1) are left out.
    progress : callable
        Is told how far the work is.

    Returns
    -------
    float
        Range [0, inf]; higher is better. Infinite if each cluster is copies of a point of its own.
        NaN for fewer than two clusters, or nothing but lone points.

    References
    ----------
    .. [1] Dunn (1974), Journal of Cybernetics 4, 95-104.

    Examples
    --------
    >>> from lassolab.metrics import dunn
    >>> round(dunn([[0, 0], [0, 2], [10, 0], [10, 2]], [0, 0, 1, 1]), 6)
    5.0
    """
    return Partitions.of(X, [labels], progress).dunn()[0].value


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
    progress : callable
        Is told how far the work is.

    Returns
    -------
    float
        The average of ``(b - a) / max(a, b)``, where a is a point's mean distance to the rest of
        its cluster and b the least such mean to another cluster. A lone point counts as 0. Range
        [−1, 1]; higher is better. NaN for fewer than two clusters, or nothing but lone points.

    References
    ----------
    .. [1] Rousseeuw (1987), Journal of Computational and Applied Mathematics 20, 53-65.

    Examples
    --------
    >>> from lassolab.metrics import silhouette_width
    >>> round(silhouette_width([[0, 0], [0, 2], [10, 0], [10, 2]], [0, 0, 1, 1]), 6)
    0.801961
    """
    check_parameter("average", average, one_of("clusters", "points"))
    return Partitions.of(X, [labels], progress).silhouette(average)[0].value


class Partitions:
    """A stack of partitions, which share one pass over the pairs. An index has a value for each."""

    def __init__(self, points: Points, stack: Labels, progress: Progress = silent) -> None:
        self.points, self.stack, self.progress = points, stack, progress
        used = (stack >= 0).any(axis=0)  # the others must not even move the frame
        if not used.all():
            points, stack = points[used], np.ascontiguousarray(stack[:, used])
        self._frame, self._stack = standard_frame(points), stack
        self._moments = sizes, centres, squares = cluster_moments(self._frame.points, stack)
        self._counts = (sizes > 0).sum(axis=1)
        apart = (centres != centres[:, :1]).any(axis=2) & (sizes > 0)
        spread = squares.any(axis=1) | apart.any(axis=1)
        facts = zip(self._counts.tolist(), sizes.max(axis=1).tolist(), spread.tolist(), strict=True)
        self._reasons = [_why_undefined(*each) for each in facts]
        self._defined = np.array([not reason for reason in self._reasons])
        self._summary: PairSummary | None = None
        self._known: dict[Index, list[Value]] = {}

    @classmethod
    def of(cls, X: ArrayLike, labelings: Sequence[ArrayLike], progress: Progress = silent) -> Self:
        """Check a user's points and labelings."""
        points = check_points(X)
        stack = np.array([renumber(check_labels(given, n=len(points))) for given in labelings])
        return cls(points, stack, progress)

    def values(self, index: Index, **variants: Any) -> list[Value]:
        """Give any index's values, in the variant that it was first asked for."""
        if index not in self._known:
            if index.of_stack is None:
                rows = track(range(len(self.stack)), index.title, self.progress)
                self._known[index] = [self._value(index, row) for row in rows]
            else:
                settings = {name: variants[name] for name in index.settings if name in variants}
                self._known[index] = index.of_stack(self, **settings)
        return list(self._known[index])

    def davies_bouldin(self, scatter: str = "rms") -> list[Value]:
        """See `davies_bouldin`."""
        sizes, centres, squares = self._moments
        if scatter == "rms":
            scatters = np.sqrt(squares / np.maximum(sizes, 1))
        else:
            scatters = self._distances_to_centres() / np.maximum(sizes, 1)
        counts, totals = self._counts * self._defined, np.zeros(len(sizes))
        for span in slices(counts.max(), centres.size):
            _add_worst_ratios(centres, scatters, counts, self._frame.resolution, *span, totals)
        return self._values(totals[self._defined] / counts[self._defined])

    def dunn(self) -> list[Value]:
        """See `dunn`."""
        _, separations, diameters = self._pairs()
        with np.errstate(divide="ignore", invalid="ignore"):
            return self._values(np.where(separations > 0, separations / diameters, 0.0))

    def silhouette(self, average: str = "clusters") -> list[Value]:
        """See `silhouette_width`."""
        widths, sizes = self._pairs().widths, self._moments.sizes[self._defined]
        if average == "clusters":
            widths, sizes = widths / np.maximum(sizes, 1), np.minimum(sizes, 1)
        return self._values(widths.sum(axis=1) / sizes.sum(axis=1))

    def _value(self, index: Index, row: int) -> Value:
        if self._reasons[row] and not self._counts[row] == index.least_k == 1:
            return Value(math.nan, self._reasons[row])
        value = index.value(self.points, self.stack[row])
        return Value(value, "the index has no value" if math.isnan(value) else "")

    def _pairs(self) -> PairSummary:
        stack, sizes = self._stack[self._defined], self._moments.sizes[self._defined]
        if len(stack) == 0:
            return PairSummary(sizes, *np.empty((2, 0)))
        if self._summary is None:
            self._summary = summarise_pairs(self._frame.points, stack, sizes, self.progress)
        return self._summary

    def _values(self, of_defined: Floats) -> list[Value]:
        values = iter(of_defined.tolist())
        return [Value(math.nan if reason else next(values), reason) for reason in self._reasons]

    def _distances_to_centres(self) -> Floats:
        sums = np.empty(self._moments.sizes.shape)
        for row, labels, centres in zip(sums, self._stack, self._moments.centres, strict=True):
            distances = np.linalg.norm(self._frame.points - centres[labels], axis=1)
            row[:] = np.bincount(labels + 1, distances, len(row) + 1)[1:]
        return sums


def _why_undefined(clusters: int, largest: float, spread: bool) -> str:
    if clusters < 2:
        return "fewer than two clusters"
    if largest == 1:
        return "every point is a cluster of its own"
    return "" if spread else "all points coincide"


@lean_kernel
def _add_worst_ratios(
    centres: Points,
    scatters: Floats,
    counts: Indices,
    resolution: float,
    start: int,
    stop: int,
    totals: Floats,
) -> None:
    for p in range(len(counts)):
        for a in range(start, stop if stop < counts[p] else counts[p]):
            worst = 0.0
            for b in range(counts[p]):
                square = 0.0
                for column in range(centres.shape[2]):
                    step = centres[p, a, column] - centres[p, b, column]
                    square += step * step
                apart, scatter = math.sqrt(square), scatters[p, a] + scatters[p, b]
                # Rounding alone keeps the centroids of concentric rings this far apart.
                ratio = scatter / apart if apart > resolution / 2 + 1e-13 * scatter else np.inf
                if a != b and ratio > worst:
                    worst = ratio
            totals[p] += worst
