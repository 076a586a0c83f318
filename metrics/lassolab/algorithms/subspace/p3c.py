"""P3C: cluster cores found by statistical tests, refined by EM."""

from typing import ClassVar

import numpy as np
from scipy.special import chdtri

from lassolab.algorithms.subspace.base import SubspaceClusterer
from lassolab.algorithms.subspace.budget import Budget
from lassolab.algorithms.subspace.p3c_cores import (
    Intervals,
    bin_count,
    find_cores,
    histograms,
    join_bins,
    mark_bins,
    to_bins,
)
from lassolab.algorithms.subspace.projected import disjoint_clusters, unit_cube
from lassolab.compute.bitsets import unpack
from lassolab.core import UNASSIGNED, Clustering, Floats, Labels, Mask, Points
from lassolab.core.limits import MAX_DISTANCES
from lassolab.core.parameters import Rule, number, optional

_ITERATIONS = 100
_LEAST_GAIN = 1e-6  # in mean log-likelihood
_LEAST_SPREAD = 1e-6
_NEGLIGIBLE = -300.0  # a log weight. Products of lower ones are subnormal numbers, which are slow
_SINGULAR = 1e-12  # a variance this far below the largest is rounding error


class P3C(SubspaceClusterer):
    """Projected clustering via cluster cores: disjoint clusters, and noise.

    Cores are the largest combinations of dense intervals that hold far more objects than their
    parts predict. They start a Gaussian mixture, whose components lose their outliers. The result
    does not depend on the columns' units, and constant columns are ignored.

    Parameters
    ----------
    alpha : float or None
        The level of the chi-square tests for uniform columns and for outliers. By default 0.005,
        or 0.05 below 100 objects, where the tests have little power; see ``alpha_``.
    poisson_exponent : float or None
        A combination's count must have a Poisson probability below ten to the minus this. By
        default 19, or 2 on 2-D data, with few combinations to test; see ``poisson_exponent_``.

    References
    ----------
    .. [1] Moise, Sander and Ester (2006), "P3C: A Robust Projected Clustering Algorithm", ICDM.

    Examples
    --------
    A third of the objects lie close together in the first two of four dimensions.

    >>> import numpy as np
    >>> random = np.random.default_rng(0)
    >>> X = random.uniform(0, 100, (300, 4))
    >>> X[:100, :2] = random.normal(25, 1, (100, 2))
    >>> model = P3C()
    >>> [cluster.dims for cluster in model.fit(X).clusters_]
    [(0, 1)]
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "alpha": optional(number(above=0, below=1)),
        "poisson_exponent": optional(number(at_least=0)),
    }

    def __init__(
        self, *, alpha: float | None = None, poisson_exponent: float | None = None
    ) -> None:
        self.alpha = alpha
        self.poisson_exponent = poisson_exponent

    def _cluster(self, points: Points) -> Clustering:
        given, usual = self.poisson_exponent, 19 if points.shape[1] > 2 else 2
        self.poisson_exponent_ = float(usual if given is None else given)
        self.alpha_ = self.alpha or (0.005 if len(points) >= 100 else 0.05)
        cube = unit_cube(points)
        n_bins = bin_count(len(points))
        bins = to_bins(cube.points, n_bins)
        marked = mark_bins(histograms(bins, n_bins), self.alpha_)
        inside, subspaces = self._cores(join_bins(bins, marked), *bins.shape)
        if not len(subspaces):
            return Clustering.from_arrays([0], [], cube.in_all_columns(subspaces), len(points))

        labels = _fit_mixture(cube.points, _first_weights(cube.points, inside))
        uniform = np.flatnonzero(~marked.any(axis=1))
        for label in np.unique(labels):
            members, dims = np.flatnonzero(labels == label), subspaces[label]
            projected = cube.points[members][:, dims]
            outlying = _mahalanobis(projected, projected) > chdtri(dims.sum(), self.alpha_)
            labels[members[outlying]] = UNASSIGNED
            members = members[~outlying]
            if len(members) and len(uniform):
                own_bins = bin_count(len(members))
                counts = histograms(to_bins(cube.points[members][:, uniform], own_bins), own_bins)
                dims[uniform] = mark_bins(counts, self.alpha_).any(axis=1)
        return disjoint_clusters(labels, cube.in_all_columns(subspaces))

    def _cores(self, intervals: Intervals, n: int, d: int) -> tuple[Mask, Mask]:
        """Flag each core's objects and its dimensions."""
        by_length = find_cores(intervals, self.poisson_exponent_)
        count = sum(map(len, by_length))
        if count * n > MAX_DISTANCES:
            budget = Budget("P3C", "Raise poisson_exponent.")
            raise budget.refusal(MAX_DISTANCES // n, f"cluster cores for {n:,} objects")
        inside, subspaces = np.empty((count, n), np.bool_), np.zeros((count, d), np.bool_)
        for row, core in enumerate(core for cores in by_length for core in cores):
            inside[row] = unpack(np.bitwise_and.reduce(intervals.members[core]), n)
            subspaces[row, intervals.dims[core]] = True
        return inside, subspaces


def _mahalanobis(points: Points, sample: Points) -> Floats:
    """Squared distances from the sample's mean, by the pseudo-inverse of its covariance."""
    mean = sample[0] + (sample - sample[0]).mean(axis=0)  # exact where the sample is constant
    centred = sample - mean
    variances, axes = np.linalg.eigh(centred.T @ centred / max(len(sample) - 1, 1))
    kept = variances > _SINGULAR * variances[-1]
    whitened = (points - mean) @ (axes[:, kept] / np.sqrt(variances[kept]))
    return np.asarray(np.einsum("ij,ij->i", whitened, whitened))


def _first_weights(points: Points, inside: Mask) -> Floats:
    """Share each object among the cores that hold it, or else give it to the nearest."""
    n_holding = inside.sum(axis=0)
    weights: Floats = inside / np.maximum(n_holding, 1)
    strays = np.flatnonzero(n_holding == 0)
    outside = points[strays]
    nearest = np.argmin([_mahalanobis(outside, points[members]) for members in inside], axis=0)
    weights[nearest, strays] = 1
    return weights


def _fit_mixture(points: Points, weights: Floats) -> Labels:
    """Fit diagonal Gaussians from (components, n) weights, and give each object's likeliest.

    With the features 1, x and x², each step of EM is one matrix product.
    """
    n, d = points.shape
    centred = points - points.mean(axis=0)
    features = np.hstack([np.ones((n, 1)), centred, centred**2])
    by_feature = features.T.copy()
    column_variances = centred.var(axis=0, ddof=1)
    factors = np.empty((len(weights), 2 * d + 1))
    previous = -np.inf
    for _ in range(_ITERATIONS):
        sums = weights @ features
        moments = sums / sums[:, :1]
        means = moments[:, 1 : d + 1]
        variances = moments[:, d + 1 :] - means**2
        variances = np.where(variances > _LEAST_SPREAD**2, variances, column_variances)
        factors[:, 1 : d + 1] = means / variances
        factors[:, d + 1 :] = -0.5 / variances
        constants = (means**2 / variances + np.log(variances)).sum(axis=1)
        factors[:, 0] = np.log(sums[:, 0]) - constants / 2

        np.matmul(factors, by_feature, out=weights)
        peaks = weights.max(axis=0)
        weights -= peaks
        np.exp(np.maximum(weights, _NEGLIGIBLE, out=weights), out=weights)
        totals = weights.sum(axis=0)
        weights *= 1 / totals
        likelihood = (peaks + np.log(totals)).mean()  # but for a constant
        if likelihood - previous < _LEAST_GAIN:
            break
        previous = likelihood
    return np.asarray(weights.argmax(axis=0), dtype=np.int32)
