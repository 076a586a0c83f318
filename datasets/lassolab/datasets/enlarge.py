"""Make a set bigger, or add outliers to it, as Santos and Embrechts propose."""

from itertools import count, islice
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from lassolab.compute.threads import thread_count
from lassolab.core import (
    UNASSIGNED,
    Floats,
    Indices,
    Points,
    PointSet,
    Progress,
    silent,
    track,
)
from lassolab.core.box import bounding_box
from lassolab.core.limits import MAX_POINTS
from lassolab.core.parameters import SEED, check_parameter, number, whole
from lassolab.datasets.finding import Source, find_set

if TYPE_CHECKING:
    from scipy.spatial import KDTree

_NEIGHBOURHOOD = 5  # points whose spacings are pooled, so that a stray point gets no wide cloud
_BATCH = 50_000
_CLEARANCE = 0.06  # between an outlier and the set, as a share of the set's longest side
_MARGIN = 0.2  # round the set's box, likewise; it exceeds the clearance, so there is always room


def enlarge(
    source: Source,
    n: int,
    *,
    spread: float = 0.5,
    random_state: int | None = 0,
    progress: Progress = silent,
) -> PointSet:
    """Grow a set to ``n`` points by scattering new points round the old.

    Parameters
    ----------
    source : PointSet, built-in name, path or array
    n : int
        The size of the result. The old points come first, unchanged.
    spread : float
        The scatter's standard deviation, in units of the local distance between distinct points.
        That unit is at most a tenth of each column's range, so a constant column stays constant.
    random_state : int or None
        One seed gives one result.
    progress : callable
        Is told how far the work is.

    Returns
    -------
    PointSet
        Each new point has its parent's label. Every old point is parent to as many new ones as
        any other, give or take one, so the clusters keep their shares. It has no ids.

    Examples
    --------
    >>> enlarge("rings", 1000).points.shape
    (1000, 2)
    """
    old = find_set(source)
    n_old = len(old.points)
    check_parameter(f"The size of {old.name} when enlarged", n, whole(n_old, MAX_POINTS))
    check_parameter("spread", spread, number(at_least=0, at_most=100))
    check_parameter("random_state", random_state, SEED)
    if n == n_old:
        return old
    rng = np.random.default_rng(random_state)
    parents = np.concatenate([np.arange(n_old), np.resize(rng.permutation(n_old), n - n_old)])
    low, high = bounding_box(old.points)
    deviation = spread * np.minimum(_spacing(old.points, progress)[:, None], (high - low) / 10)
    points = old.points.take(parents, axis=0)
    scatter = rng.standard_normal((n - n_old, points.shape[1]))
    points[n_old:] += scatter * deviation.take(parents[n_old:], axis=0)
    labels = None if old.labels is None else old.labels[parents]
    return PointSet(old.name, points, labels, tags=old.tags, class_names=old.class_names)


def add_outliers(
    source: Source, n: int, *, random_state: int | None = 0, progress: Progress = silent
) -> PointSet:
    """Append ``n`` outliers, labelled −1, to a set.

    They are uniform over the set's box, widened on all sides by 20% of its longest side, and none
    is within 6% of that side of a point of the set. If the set has no labels, its points get 0.
    If it has ids, theirs are outlier-1, outlier-2, …

    Parameters
    ----------
    source : PointSet, built-in name, path or array
    n : int
        The number of outliers.
    random_state : int or None
        One seed gives one result.
    progress : callable
        Is told how far the work is.

    Examples
    --------
    >>> add_outliers("rings", 2).labels[-2:].tolist()
    [-1, -1]
    """
    old = find_set(source)
    check_parameter("The number of outliers", n, whole(0, MAX_POINTS - len(old.points)))
    check_parameter("random_state", random_state, SEED)
    if n == 0:
        return old
    # A stream of its own, or one seed would tie the outliers to the scatter of `enlarge`.
    rng = np.random.default_rng(random_state).spawn(1)[0]
    low, high = bounding_box(old.points)
    side = (high - low).max() or max(np.abs(low).max(), 1)
    distinct, _ = _distinct((old.points - low) / side)
    tree = _tree(distinct)
    batches, found = [old.points], 0
    while found < n:
        progress("Placing outliers", found, n)
        shape = (min(2 * n + 16, _BATCH), len(low))
        tried = rng.uniform(-_MARGIN, (high - low) / side + _MARGIN, shape)
        gaps, _ = tree.query(tried, distance_upper_bound=_CLEARANCE, workers=thread_count())
        batches.append(low + side * tried[np.isinf(gaps)][: n - found])
        found += len(batches[-1])
    progress("Placing outliers", n, n)
    labels = np.zeros(len(old.points), np.int32) if old.labels is None else old.labels
    labels = np.append(labels, np.full(n, UNASSIGNED, np.int32))
    return PointSet(
        old.name,
        np.concatenate(batches),
        labels,
        tags=old.tags,
        class_names=old.class_names,
        ids=_outlier_ids(old, n),
    )


def _outlier_ids(old: PointSet, n: int) -> NDArray[Any] | None:
    if old.ids is None:
        return None
    taken = set(old.ids.tolist())
    free = (name for number in count(1) if (name := f"outlier-{number}") not in taken)
    return np.array([*old.ids.tolist(), *islice(free, n)], object)


def _tree(points: Points) -> "KDTree":
    from scipy.spatial import KDTree

    return KDTree(points, leafsize=32, balanced_tree=False)


def _distinct(points: Points) -> tuple[Points, Indices]:
    """Return the distinct rows, and each row's place among them, as ``np.unique`` does slowly."""
    order = np.argsort(points[:, 0])
    if (np.diff(points[order, 0]) == 0).any():
        order = np.lexsort(points.T[::-1])
    ranked = points.take(order, axis=0)
    first = np.append(True, (ranked[1:] != ranked[:-1]).any(axis=1))
    place = np.empty_like(order)
    place[order] = np.cumsum(first) - 1
    return ranked[first], place


def _spacing(points: Points, progress: Progress) -> Floats:
    """Give each point the median, over its neighbourhood, of the distance to the nearest other."""
    low, high = bounding_box(points)
    side = (high - low).max()
    if side == 0:
        return np.zeros(len(points))
    distinct, place = _distinct((points - low) / side)  # squared distances now fit in a float
    tree, k = _tree(distinct), min(_NEIGHBOURHOOD, len(distinct))
    answers = [
        tree.query(distinct[start : start + _BATCH], k, workers=thread_count())
        for start in track(range(0, len(distinct), _BATCH), "Measuring the spacing", progress)
    ]
    distances, neighbours = map(np.concatenate, zip(*answers, strict=True))
    return np.asarray(side * np.median(distances[:, 1][neighbours], axis=1)[place])
