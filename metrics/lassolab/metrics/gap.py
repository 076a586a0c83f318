"""The gap statistic of Tibshirani, Walther and Hastie."""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from lassolab.compute.slices import map_long_jobs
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
from lassolab.metrics.geometry import Frame, cluster_moments, standard_frame

REFERENCES = one_of("box", "pca")
REFERENCE_COUNT = whole(2, 100_000)

_TASK = "Clustering reference sets"

# Stacks a set's partitions for k = 1, 2, …
Sweeper: TypeAlias = Callable[[Frame, Progress], Labels]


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
        expected = [measure(draw(b)) for b in track(range(n_references), _TASK, progress)]
        values[:most], errors[:most] = _compare(measure(points), expected)
    return Gap(read_only(values), read_only(errors))


def swept_gap(
    points: Points,
    stack: Labels,
    sweeper: Sweeper,
    draw: Callable[[int], Points],
    n_references: int,
    progress: Progress = silent,
) -> Gap:
    """The gap statistic for a clusterer that does all k at once and is safe on many threads.

    The points are in the standard frame, and so their reference sets are too.
    """

    def measure(number: int, progress: Progress) -> Floats:
        sample = draw(number)
        return log_dispersions(sample, sweeper(Frame(sample, 0, 0.0), progress))

    expected = map_long_jobs(measure, range(n_references), _TASK, progress)
    return _compare(log_dispersions(points, stack), expected)


def reference_sets(
    points: Points, reference: str = "box", random_state: int | None = 0
) -> Callable[[int], Points]:
    """Make a function that draws the reference set of a given number, in any order."""
    entropy = np.random.SeedSequence(random_state).entropy
    centre, axes = np.zeros(points.shape[1]), np.empty(0)
    if reference == "pca":
        centre = points.mean(axis=0)
        axes = np.linalg.svd(points - centre, full_matrices=False)[2]
        axes *= np.where(axes @ np.sqrt(np.arange(2, len(centre) + 2)) < 0, -1, 1)[:, None]
        points = (points - centre) @ axes.T
    low, high = bounding_box(points)

    def draw(number: int) -> Points:
        random = np.random.default_rng(np.random.SeedSequence(entropy, spawn_key=[number]))
        sample: Points = low + (high - low) * random.random(points.shape)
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


def _compare(observed: Floats, expected: list[Floats]) -> Gap:
    with np.errstate(invalid="ignore"):
        errors = np.std(expected, axis=0) * math.sqrt(1 + 1 / len(expected))
        return Gap(np.mean(expected, axis=0) - observed, errors)
