"""MINECLUS: DOC's boxes with exact subspaces, then pruned, merged and filled out."""

import math
from typing import ClassVar, NamedTuple

import numpy as np

from lassolab.algorithms.subspace.base import SubspaceClusterer
from lassolab.algorithms.subspace.budget import Budget
from lassolab.algorithms.subspace.defaults import box_half_width
from lassolab.algorithms.subspace.mineclus_search import BoxSearch
from lassolab.algorithms.subspace.pivots import BOX_RULES, in_box, objects_in
from lassolab.algorithms.subspace.projected import disjoint_clusters, unit_cube
from lassolab.compute.jit import kernel, kernel_with
from lassolab.core import UNASSIGNED, Clustering, Floats, Indices, Labels, Mask, Points
from lassolab.core.limits import MAX_BOXES
from lassolab.core.parameters import Rule, whole

_ROUNDING = 1e-12  # variances and distances this close are equal
_MAX_Z = 700.0  # its exponential is finite. Only one of 490,000 objects or more can pass it


class _StandardScores(NamedTuple):
    """The data's standard scores z, and exp(z), from which distances need only a division."""

    z: Points
    exp_z: Points


class _Clusters(NamedTuple):
    labels: Labels
    centroids: Floats  # in standard scores, as all coordinates are after the search
    subspaces: Mask

    def only(self, kept: Mask) -> "_Clusters":
        """Dissolve the other clusters, and number these from 0."""
        numbers = np.append(np.where(kept, np.cumsum(kept) - 1, UNASSIGNED), UNASSIGNED)
        labels = numbers.astype(np.int32)[self.labels]
        return _Clusters(labels, self.centroids[kept], self.subspaces[kept])

    def sizes(self) -> Indices:
        return np.bincount(self.labels + 1, minlength=len(self.subspaces) + 1)[1:]


class Mineclus(SubspaceClusterer):
    """Frequent-pattern projected clustering: disjoint clusters grown from the best boxes.

    It takes boxes one after another, as `Doc` does, but finds each pivot's best dimensions exactly.
    It then dissolves the weak ones, merges down to ``n_clusters``, and assigns nearby objects.

    Parameters
    ----------
    min_fraction : float
        α, the least share of all objects in a box.
    beta : float
        β in (0, 0.5). A further dimension is worth it if the box keeps over this share of objects.
    half_width : float or None
        w, in the data's units. By default, 15% of the columns' median range; see ``half_width_``.
    n_clusters : int
        The number to aim for. There are more if the clusters left share no dimension, and fewer
        if fewer boxes qualify.
    max_pivots : int
        The most pivots drawn for one box, or −1 for no limit.
    random_state : int or None

    References
    ----------
    .. [1] Yiu and Mamoulis (2003), "Frequent-Pattern based Iterative Projected Clustering", ICDM.

    Examples
    --------
    A third of the objects lie close together in the first two of four dimensions.

    >>> import numpy as np
    >>> random = np.random.default_rng(0)
    >>> X = random.uniform(0, 100, (300, 4))
    >>> X[:100, :2] = random.normal(25, 1, (100, 2))
    >>> model = Mineclus(half_width=5, n_clusters=1)
    >>> [cluster.dims for cluster in model.fit(X).clusters_]
    [(0, 1)]
    """

    _rules: ClassVar[dict[str, Rule]] = {
        **BOX_RULES,
        "max_pivots": Rule(
            lambda value: whole(-1).allows(value) and value != 0,
            "a whole number from 1, or -1 for no limit",
        ),
    }

    def __init__(
        self,
        *,
        min_fraction: float = 0.05,
        beta: float = 0.1,
        half_width: float | None = None,
        n_clusters: int = 10,
        max_pivots: int = -1,
        random_state: int | None = 0,
    ) -> None:
        self.min_fraction = min_fraction
        self.beta = beta
        self.half_width = half_width
        self.n_clusters = n_clusters
        self.max_pivots = max_pivots
        self.random_state = random_state

    def _cluster(self, points: Points) -> Clustering:
        self.half_width_ = box_half_width(self.half_width, points)
        points = np.require(points, requirements="W")  # one signature for the kernels
        scores = _standard_scores(points)
        clusters = self._take_boxes(points, scores)
        if len(clusters.subspaces) > self.n_clusters:
            clusters = self._dissolve_weak(clusters)
        if len(clusters.subspaces) > self.n_clusters:
            clusters = _merge(scores, clusters, self.n_clusters)
        labels, centroids, subspaces = clusters
        if len(subspaces) > 1:  # a lone cluster has no radius
            _assign_leftovers(scores.exp_z, labels, np.exp(centroids), subspaces)
        for label, dims in enumerate(subspaces):
            _add_tight_dims(scores.z, np.flatnonzero(labels == label), dims)
        return disjoint_clusters(labels, subspaces)

    def _take_boxes(self, points: Points, scores: _StandardScores) -> _Clusters:
        n, d = points.shape
        rng = np.random.default_rng(self.random_state)
        min_size = max(1, int(objects_in(self.min_fraction, n)))
        most_pivots = n if self.max_pivots < 0 else self.max_pivots
        search = BoxSearch(points, self.half_width_, self.beta, min_size)
        labels = np.full(n, UNASSIGNED, dtype=np.int32)
        remaining = np.arange(n)
        centroids: list[Floats] = []
        subspaces: list[Mask] = []
        while len(remaining) >= min_size:
            pivots = rng.permutation(remaining)[: min(2 * len(remaining) // min_size, most_pivots)]
            best = search.best_box(labels == UNASSIGNED, pivots)
            if not best.found:
                break
            if len(subspaces) == MAX_BOXES:
                budget = Budget("MINECLUS", "Raise min_fraction or half_width.")
                raise budget.refusal(MAX_BOXES, "boxes to merge")
            inside = in_box(points, remaining, best.pivot[0], best.dims, self.half_width_)
            centroid = _add_tight_dims(scores.z, remaining[inside], best.dims)
            _include_nearby(scores.exp_z, remaining, inside, np.exp(centroid), best.dims)
            members, remaining = remaining[inside], remaining[~inside]
            _add_tight_dims(scores.z, members, best.dims)
            labels[members] = len(subspaces)
            centroids.append(centroid)
            subspaces.append(best.dims)
        flags = np.array(subspaces, dtype=np.bool_).reshape(-1, d)
        return _Clusters(labels, np.array(centroids).reshape(-1, d), flags)

    def _dissolve_weak(self, clusters: _Clusters) -> _Clusters:
        """Dissolve the clusters below the largest gap in quality, if enough lie above it."""
        quality = np.log(clusters.sizes()) - clusters.subspaces.sum(axis=1) * math.log(self.beta)
        falling = np.sort(quality)[::-1]
        strong = quality >= falling[np.argmax(falling[:-1] - falling[1:])]
        return clusters.only(strong) if strong.sum() >= self.n_clusters else clusters


def _standard_scores(points: Points) -> _StandardScores:
    """Centre each column and divide it by its standard deviation. Constant ones become 0."""
    cube = unit_cube(points)
    scores = np.zeros_like(points)
    if cube.varying.any():
        spreads = cube.points.std(axis=0, ddof=1)
        scores[:, cube.varying] = (cube.points - cube.points.mean(axis=0)) / spreads
    np.clip(scores, -_MAX_Z, _MAX_Z, out=scores)
    return _StandardScores(scores, np.exp(scores))


def _merge(scores: _StandardScores, clusters: _Clusters, n_clusters: int) -> _Clusters:
    """Merge the tightest pair, in the dimensions that it shares, until few enough are left."""
    labels, centroids, subspaces = clusters
    count, sizes = len(subspaces), clusters.sizes()
    sums = np.zeros((count + 1, subspaces.shape[1]))  # the last row is for the unassigned
    np.add.at(sums, labels, scores.z)
    costs = np.full((count, count), np.inf)
    for cluster in range(count - 1):
        _cost_merges(scores.exp_z, labels, sums, sizes, subspaces, cluster, cluster + 1, costs)
    for _ in range(count - n_clusters):
        kept, gone = divmod(int(costs.argmin()), count)
        if costs[kept, gone] == np.inf:
            break
        labels[labels == gone] = kept
        sums[kept] += sums[gone]
        sizes[kept] += sizes[gone]
        centroids[kept] = sums[kept] / sizes[kept]
        subspaces[kept] &= subspaces[gone]
        subspaces[gone] = False
        costs[gone] = costs[:, gone] = np.inf
        _cost_merges(scores.exp_z, labels, sums, sizes, subspaces, kept, 0, costs)
    return clusters.only(np.count_nonzero(subspaces, axis=1) > 0)


@kernel
def _cost_merges(
    exp_z: Points,
    labels: Labels,
    sums: Floats,
    sizes: Indices,
    subspaces: Mask,
    cluster: int,
    first_other: int,
    costs: Floats,
) -> None:
    """Put the cost of merging ``cluster`` with each other one above the diagonal of ``costs``."""
    count, d = subspaces.shape
    centroids = np.empty((count, d))
    shared = np.empty((count, d), dtype=np.bool_)
    n_shared = np.zeros(count, dtype=np.int64)
    for other in range(first_other, count):
        for dim in range(d):
            total = sums[cluster, dim] + sums[other, dim]
            centroids[other, dim] = math.exp(total / (sizes[cluster] + sizes[other]))
            shared[other, dim] = subspaces[cluster, dim] and subspaces[other, dim]
            n_shared[other] += shared[other, dim] and other != cluster
    totals = np.zeros(count)
    for member in range(len(labels)):
        label = labels[member]
        start, stop = (first_other, count) if label == cluster else (label, label + 1)
        for other in range(max(start, first_other), stop):
            if n_shared[other]:
                totals[other] += _distance(exp_z[member], centroids[other], shared[other])
    for other in range(first_other, count):
        mean = totals[other] / (sizes[cluster] + sizes[other])
        cost = mean / n_shared[other] if n_shared[other] else np.inf
        costs[min(cluster, other), max(cluster, other)] = cost


@kernel_with(fastmath={"reassoc"})
def _distance(first: Floats, second: Floats, dims: Mask) -> float:
    """The mean over ``dims`` of 1 − exp(−|x − y|), given exp(x) and exp(y)."""
    total, n_dims = 0.0, 0.0
    for dim in range(len(dims)):
        x, y, weight = first[dim], second[dim], 1.0 if dims[dim] else 0.0
        total += weight * (abs(x - y) / (x if x > y else y))
        n_dims += weight
    return total / n_dims


@kernel
def _add_tight_dims(scores: Points, members: Indices, dims: Mask) -> Floats:
    """Add each dimension in which the members vary no more than in one of ``dims``.

    Returns their centroid.
    """
    d, first = len(dims), members[0]
    centroid, scatter = np.zeros(d), np.zeros(d)
    for member in members:  # relative to one member, so that equal values have no scatter at all
        for dim in range(d):
            centroid[dim] += scores[member, dim] - scores[first, dim]
    for dim in range(d):
        centroid[dim] = scores[first, dim] + centroid[dim] / len(members)
    for member in members:
        for dim in range(d):
            difference = scores[member, dim] - centroid[dim]
            scatter[dim] += difference * difference
    widest = 0.0
    for dim in range(d):
        if dims[dim]:
            widest = max(widest, scatter[dim])
    for dim in range(d):
        dims[dim] = scatter[dim] <= widest * (1 + _ROUNDING)
    return centroid


@kernel
def _include_nearby(
    exp_z: Points, objects: Indices, inside: Mask, centroid: Floats, dims: Mask
) -> None:
    """Flag also the objects that are no farther from the centroid than a flagged one is."""
    distances, reach = np.empty(len(objects)), 0.0
    for place in range(len(objects)):
        distances[place] = _distance(exp_z[objects[place]], centroid, dims)
        if inside[place] and distances[place] > reach:
            reach = distances[place]
    for place in range(len(objects)):
        inside[place] = distances[place] <= reach + _ROUNDING


@kernel
def _assign_leftovers(exp_z: Points, labels: Labels, centroids: Floats, subspaces: Mask) -> None:
    """Give each unassigned object to the nearest cluster whose radius reaches it."""
    count = len(centroids)
    radii = np.empty(count)
    for cluster in range(count):
        radii[cluster] = np.inf
        for other in range(count):
            half = _distance(centroids[other], centroids[cluster], subspaces[cluster]) / 2
            if other != cluster and half < radii[cluster]:
                radii[cluster] = half
    for member in range(len(labels)):
        if labels[member] == UNASSIGNED:
            nearest = np.inf
            for cluster in range(count):
                apart = _distance(exp_z[member], centroids[cluster], subspaces[cluster])
                if apart <= radii[cluster] and apart < nearest:
                    nearest, labels[member] = apart, cluster
