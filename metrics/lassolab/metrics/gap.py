"""The gap statistic of Tibshirani, Walther and Hastie."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lassolab.core import (
    Floats,
    InputError,
    Labels,
    Points,
    Progress,
    check_labels,
    check_points,
    read_only,
    renumber,
    silent,
    track,
)
from lassolab.core.box import bounding_box
from lassolab.core.parameters import SEED, check_parameter, one_of, whole
from lassolab.metrics.geometry import cluster_moments, standard_frame

REFERENCES = one_of("box", "pca")
REFERENCE_COUNT = whole(2, 100_000)

REFERENCE_TASK = "Clustering reference sets"


class Gap(NamedTuple):
    """The gap statistic for k = 1, 2, …; entry 0 is for one cluster."""

    values: Floats
    errors: Floats  # s(k): the standard deviation over B reference sets, times sqrt(1 + 1/B)

    @property
    def k(self) -> int | None:
        """The first k with Gap(k) ≥ Gap(k+1) − s(k+1), or else the last k that has a value."""
        defined = np.flatnonzero(~np.isnan(self.values))
        for here in defined[:-1]:
            if self.values[here] >= self.values[here + 1] - self.errors[here + 1]:
                return int(here) + 1
        return int(defined[-1]) + 1 if len(defined) else None


def gap_statistic(
    X: ArrayLike,
    clusterer: Callable[[Points, int], ArrayLike],
    *,
    k_max: int = 12,
    n_references: int = 20,
    reference: str = "box",
    random_state: int | None = 0,
    progress: Progress = silent,
) -> Gap:
    """Compare how tightly the points cluster with how tightly uniform noise does.

    Parameters
    ----------
    X : array of shape (n, d)
    clusterer : callable
        ``clusterer(points, k)`` gives a label for each point. It sees X and the reference sets in
        X's own units, one call at a time, for k from 2. Unassigned points (−1) are left out.
    reference : {"box", "pca"}
        Reference sets are uniform in the bounding box of X, or in the box along its principal axes.
    k_max, n_references : int
        The largest k to try, and the number of reference sets.
    random_state, progress
        The seed of the reference sets, and where to report progress.

    Returns
    -------
    Gap
        ``values[k - 1]`` is the reference sets' mean of log W_k less that of X, where W_k is the
        sum of squared distances to the centroids. Higher is better, and ``k`` is the choice, which
        may be 1. NaN for k above the number of distinct points, and for k = n.

    References
    ----------
    .. [1] Tibshirani, Walther and Hastie (2001), JRSS B 63, 411-423.

    Examples
    --------
    >>> from sklearn.cluster import AgglomerativeClustering
    >>> from lassolab.datasets import load
    >>> def ward(points, k):
    ...     return AgglomerativeClustering(k).fit_predict(points)
    >>> gap_statistic(load("anvils").points, ward, k_max=3, n_references=5).k
    2
    """
    points = check_points(X)
    check_parameter("k_max", k_max, whole(1))
    check_parameter("n_references", n_references, REFERENCE_COUNT)
    check_parameter("reference", reference, REFERENCES)
    check_parameter("random_state", random_state, SEED)
    if not callable(clusterer):
        raise InputError(f"clusterer must be a function of the points and k, not {clusterer!r}.")
    most = largest_k(points, k_max)

    def measure(sample: Points) -> Floats:
        found = [np.zeros(len(sample), dtype=np.int32)]
        for k in range(2, most + 1):
            found.append(renumber(check_labels(clusterer(sample.copy(), k), n=len(sample))))
        frame = standard_frame(sample)
        return log_dispersions(frame.points, np.array(found)) + frame.exponent * math.log(4)

    values, errors = np.full((2, k_max), np.nan)
    if most > 0:
        draw = reference_sets(points, reference, random_state)
        numbers = track(range(n_references), REFERENCE_TASK, progress)
        expected = [measure(draw(number)) for number in numbers]
        values[:most], errors[:most] = gap_between(measure(points), expected)
    return Gap(read_only(values), read_only(errors))


class ReferenceBox(NamedTuple):
    """A set's reference sets, but for their place, angle and unit, which change no partition."""

    n_points: int
    sides: tuple[float, ...]  # the longest is 1
    seed: int

    @classmethod
    def of(cls, points: Points, reference: str, seed: int) -> tuple["ReferenceBox", float]:
        """Give the box round these points, and the length of its longest side in their unit."""
        if reference == "pca":
            centred = points - points.mean(axis=0)
            points = centred @ _principal_axes(centred).T
        low, high = bounding_box(points)
        unit = float((high - low).max()) or 1.0
        # Boxes that differ only by rounding must be equal.
        sides = tuple(float(f"{side:.13g}") for side in (high - low) / unit)
        return cls(len(points), sides, seed), unit

    def draw(self, number: int) -> Points:
        """Draw the reference set of this number."""
        return _uniform(self.seed, number, (self.n_points, len(self.sides))) * self.sides


def reference_sets(
    points: Points, reference: str = "box", random_state: int | None = 0
) -> Callable[[int], Points]:
    """Make a function that draws the reference set of a given number, in the points' own units."""
    seed = np.random.SeedSequence(random_state).entropy
    centre, axes = np.zeros(points.shape[1]), np.empty(0)
    if reference == "pca":
        centre = points.mean(axis=0)
        axes = _principal_axes(points - centre)
        points = (points - centre) @ axes.T
    low, high = bounding_box(points)

    def draw(number: int) -> Points:
        sample: Points = low + (high - low) * _uniform(seed, number, points.shape)
        return sample @ axes + centre if reference == "pca" else sample

    return draw


def largest_k(points: Points, k_max: int) -> int:
    """The most clusters that an index can judge: no copies parted, and not every point alone."""
    distinct = len(set(points[: 2 * k_max + 2, 0].tolist()))  # nearly always enough
    if distinct <= k_max:
        distinct = len(np.unique(points, axis=0))
    return min(distinct, len(points) - 1, k_max) if distinct > 1 else 0


def log_dispersions(points: Points, stack: Labels) -> Floats:
    """Give log W for each partition."""
    with np.errstate(divide="ignore"):
        logs: Floats = np.log(cluster_moments(points, stack).squares.sum(axis=1))
    return logs


def gap_between(observed: Floats, expected: list[Floats]) -> Gap:
    """Hold a set's `log_dispersions` against those of each reference set."""
    with np.errstate(invalid="ignore"):
        errors = np.std(expected, axis=0) * math.sqrt(1 + 1 / len(expected))
        return Gap(np.mean(expected, axis=0) - observed, errors)


def _uniform(seed: int | Sequence[int] | None, number: int, shape: tuple[int, ...]) -> Points:
    """Each number has a stream of its own, so that reference sets can be drawn in any order."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=[number])).random(shape)


def _principal_axes(centred: Points) -> Floats:
    """One axis a row. Each points to the same side of a fixed direction, whatever LAPACK chose."""
    axes = np.linalg.svd(centred, full_matrices=False)[2]
    direction = np.sqrt(np.arange(2, centred.shape[1] + 2))
    return np.where((axes @ direction < 0)[:, None], -axes, axes)
