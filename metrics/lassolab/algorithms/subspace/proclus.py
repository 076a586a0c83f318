"""PROCLUS: k medoids, each with its own dimensions, improved by hill climbing."""

import math
from typing import ClassVar

import numpy as np

from lassolab.algorithms.subspace.base import SubspaceClusterer
from lassolab.algorithms.subspace.budget import Budget, batches
from lassolab.algorithms.subspace.projected import disjoint_clusters
from lassolab.compute.jit import kernel, kernel_with
from lassolab.core import UNASSIGNED, Clustering, Floats, Indices, InputError, Labels, Mask, Points
from lassolab.core.limits import MAX_DISTANCES
from lassolab.core.parameters import SEED, Rule, whole

_SAMPLED_PER_CLUSTER = 23
_CANDIDATES_PER_CLUSTER = 11
_MAX_FAILURES = 20  # tries in a row without improvement
_SMALL_CLUSTER = 0.1  # of the mean size
_DEFAULT_DIMS = 3


class Proclus(SubspaceClusterer):
    """Projected k-medoids: k disjoint clusters, and noise.

    Distance is the mean absolute difference over a medoid's dimensions, which are those in which
    the objects round it vary least.

    Parameters
    ----------
    n_clusters : int
        k, at most the number of objects.
    avg_dims : int
        l, the mean number of dimensions of a cluster: from 2 to the number of columns. On 2-D data
        the default means both.
    random_state : int or None

    References
    ----------
    .. [1] Aggarwal, Procopiuc, Wolf, Yu and Park (1999), "Fast Algorithms for Projected
       Clustering", SIGMOD.

    Examples
    --------
    A third of the objects lie close together in the first two of four dimensions.

    >>> import numpy as np
    >>> random = np.random.default_rng(0)
    >>> X = random.uniform(0, 100, (300, 4))
    >>> X[:100, :2] = random.normal(25, 1, (100, 2))
    >>> model = Proclus(n_clusters=2, avg_dims=2)
    >>> [cluster.dims for cluster in model.fit(X).clusters_]
    [(1, 3), (0, 1)]
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "n_clusters": whole(1),
        "avg_dims": whole(2),
        "random_state": SEED,
    }

    def __init__(
        self, *, n_clusters: int = 4, avg_dims: int = _DEFAULT_DIMS, random_state: int | None = 0
    ) -> None:
        self.n_clusters = n_clusters
        self.avg_dims = avg_dims
        self.random_state = random_state

    def _cluster(self, points: Points) -> Clustering:
        n, d = points.shape
        self.check_shape(n, d)
        k = int(self.n_clusters)
        rng = np.random.default_rng(self.random_state)
        sample = rng.choice(n, min(_SAMPLED_PER_CLUSTER * k, n), replace=False)
        candidates = sample[_farthest_first(points[sample], min(_CANDIDATES_PER_CLUSTER * k, n))]
        solver = _Solver(points, k, min(int(self.avg_dims), d))
        small = math.ceil(round(_SMALL_CLUSTER * (n // k), 9))

        # The first k candidates are the medoids, and the others are spare.
        best = rng.permutation(candidates)
        least, labels = solver.solve(best[:k])
        failures = 0
        while failures < _MAX_FAILURES:
            trial = _replace_bad(best, labels, small, rng.random(k))
            cost, trial_labels = solver.solve(trial[:k])
            failures += 1
            if cost < least:
                best, least, labels, failures = trial, cost, trial_labels, 0
        return disjoint_clusters(*solver.refine(best[:k], labels))

    def check_shape(self, n: int, d: int) -> None:
        """Refuse parameters that are illegal for ``n`` objects in ``d`` dimensions."""
        if d < 2:
            raise InputError(
                "Proclus needs at least 2 columns, but there is only 1 (n_features=1)."
            )
        if self.avg_dims > max(d, _DEFAULT_DIMS):
            raise InputError(
                f"Proclus's avg_dims must be at most the number of columns, {d}, "
                f"not {self.avg_dims}."
            )
        if self.n_clusters > n:
            raise InputError(
                f"Proclus's n_clusters must be at most the number of objects, {n}, "
                f"not {self.n_clusters}."
            )
        if self.n_clusters > MAX_DISTANCES // n:
            budget = Budget("PROCLUS", "Lower n_clusters.")
            raise budget.refusal(MAX_DISTANCES // n, f"clusters for {n:,} objects")


class _Solver:
    """Clusters round given medoids. One try differs little from the last, so it keeps its work."""

    def __init__(self, points: Points, k: int, avg_dims: int) -> None:
        n, d = points.shape
        self._points = np.require(points, requirements="W")  # one signature for the kernels
        self._columns = points.T.copy()
        self._avg_dims = avg_dims
        self._medoids = np.full(k, -1)
        self._full, self._projected = np.empty((k, n)), np.empty((k, n))  # distances to medoids
        self._radii = np.empty(k)
        self._deviations = np.empty((k, d))
        self._subspaces = np.zeros((k, d), dtype=np.bool_)

    def solve(self, medoids: Indices) -> tuple[float, Labels]:
        """Choose dimensions from the medoids' localities, assign the objects, and give the cost."""
        labels = self._assign(medoids, self._move_to(medoids))
        return _cost(self._points, labels, self._subspaces), labels

    def refine(self, medoids: Indices, labels: Labels) -> tuple[Labels, Mask]:
        """Choose dimensions from the clusters themselves, assign again, and set outliers apart."""
        moved = self._move_to(medoids)
        for cluster, medoid in enumerate(medoids):
            members = np.flatnonzero(labels == cluster)
            _mean_deviations(self._points, medoid, members, self._deviations[cluster])
        labels = self._assign(medoids, moved)
        between = self._projected[:, medoids]
        np.fill_diagonal(between, np.inf)
        labels[(self._projected > between.min(axis=1, keepdims=True)).all(axis=0)] = UNASSIGNED
        return labels, self._subspaces

    def _move_to(self, medoids: Indices) -> Mask:
        moved: Mask = medoids != self._medoids
        self._medoids = medoids
        _measure_localities(
            self._points, self._columns, medoids, moved, self._full, self._radii, self._deviations
        )
        return moved

    def _assign(self, medoids: Indices, moved: Mask) -> Labels:
        ranking = _z_scores(self._deviations).argsort(axis=None, kind="stable")
        changed = _choose_dims(ranking, self._avg_dims, self._subspaces) | moved
        return _nearest(
            self._columns, medoids, self._subspaces, changed, self._full, self._projected
        )


@kernel
def _segmental_distances(columns: Floats, medoid: int, dims: Mask, distances: Floats) -> None:
    """Give every object's mean absolute difference from the medoid in ``dims``."""
    n, n_dims = len(distances), 0
    for member in range(n):
        distances[member] = 0.0
    for dim in range(len(columns)):
        if dims[dim]:
            n_dims += 1
            centre = columns[dim, medoid]
            for member in range(n):
                distances[member] += abs(columns[dim, member] - centre)
    for member in range(n):
        distances[member] /= n_dims


@kernel
def _all_dims(d: int) -> Mask:
    flags = np.empty(d, dtype=np.bool_)
    for dim in range(d):
        flags[dim] = True
    return flags


def _farthest_first(points: Points, count: int) -> Indices:
    """From object 0, keep choosing the object farthest from all that are chosen."""
    columns, nearest = points.T.copy(), np.full(len(points), np.inf)
    chosen = np.zeros(count, dtype=np.int64)
    for start, stop in batches(count - 1, points.size):
        _choose_farthest(columns, nearest, chosen[start : stop + 1])
    return chosen


@kernel
def _choose_farthest(columns: Floats, nearest: Floats, chosen: Indices) -> None:
    distances, dims = np.empty(len(nearest)), _all_dims(len(columns))
    for turn in range(1, len(chosen)):
        _segmental_distances(columns, chosen[turn - 1], dims, distances)
        distances[chosen[turn - 1]] = -1.0
        farthest = -1.0
        for member in range(len(nearest)):
            if distances[member] < nearest[member]:
                nearest[member] = distances[member]
            if nearest[member] > farthest:
                farthest, chosen[turn] = nearest[member], member


@kernel
def _measure_localities(
    points: Points,
    columns: Floats,
    medoids: Indices,
    moved: Mask,
    full: Floats,
    radii: Floats,
    deviations: Floats,
) -> None:
    """Update the deviations from each medoid of the objects as near it as the next medoid is."""
    n, d = points.shape
    locality, dims = np.empty(n, dtype=np.int64), _all_dims(d)
    for cluster in range(len(medoids)):
        if moved[cluster]:
            _segmental_distances(columns, medoids[cluster], dims, full[cluster])
        radius = np.inf
        for other in range(len(medoids)):
            if other != cluster:
                radius = min(radius, full[cluster, medoids[other]])
        if moved[cluster] or radius != radii[cluster]:
            radii[cluster], size = radius, 0
            for member in range(n):
                locality[size] = member
                size += full[cluster, member] <= radius
            _mean_deviations(points, medoids[cluster], locality[:size], deviations[cluster])


@kernel
def _mean_deviations(points: Points, medoid: int, members: Indices, deviations: Floats) -> None:
    d = len(deviations)
    for dim in range(d):
        deviations[dim] = 0.0
    for member in members:
        for dim in range(d):
            deviations[dim] += abs(points[member, dim] - points[medoid, dim])
    for dim in range(d):
        deviations[dim] /= len(members)


@kernel
def _z_scores(deviations: Floats) -> Floats:
    k, d = deviations.shape
    scores = np.empty((k, d))
    for cluster in range(k):
        mean, scatter = 0.0, 0.0
        for dim in range(d):  # relative to the first, so that equal values give exactly 0
            scores[cluster, dim] = deviations[cluster, dim] - deviations[cluster, 0]
            mean += scores[cluster, dim] / d
        for dim in range(d):
            scores[cluster, dim] -= mean
            scatter += scores[cluster, dim] * scores[cluster, dim]
        if scatter > 0:
            for dim in range(d):
                scores[cluster, dim] /= math.sqrt(scatter / (d - 1))
    return scores


@kernel
def _choose_dims(ranking: Indices, avg_dims: int, subspaces: Mask) -> Mask:
    """Flag each medoid's two best dimensions and the best others. Returns whose have changed."""
    k, d = subspaces.shape
    taken, changed = np.empty(k, dtype=np.int64), np.empty(k, dtype=np.bool_)
    for cluster in range(k):
        taken[cluster], changed[cluster] = 0, False
    spare = k * (avg_dims - 2)
    for place in ranking:
        cluster, dim = place // d, place % d
        wanted = taken[cluster] < 2 or spare > 0
        spare -= taken[cluster] >= 2
        taken[cluster] += 1
        changed[cluster] |= wanted != subspaces[cluster, dim]
        subspaces[cluster, dim] = wanted
    return changed


@kernel
def _nearest(
    columns: Floats,
    medoids: Indices,
    subspaces: Mask,
    changed: Mask,
    full: Floats,
    projected: Floats,
) -> Labels:
    """Label each object with the nearest medoid in its own dimensions, on ties in all of them."""
    k, n = full.shape
    labels = np.empty(n, dtype=np.int32)
    least, least_full = np.empty(n), np.empty(n)
    for member in range(n):
        labels[member], least[member], least_full[member] = 0, np.inf, np.inf
    for cluster in range(k):
        if changed[cluster]:
            _segmental_distances(columns, medoids[cluster], subspaces[cluster], projected[cluster])
        for member in range(n):
            apart, overall = projected[cluster, member], full[cluster, member]
            tied = (apart == least[member]) & (overall < least_full[member])
            if (apart < least[member]) | tied:
                labels[member], least[member], least_full[member] = cluster, apart, overall
    for cluster in range(k):
        labels[medoids[cluster]] = cluster
    return labels


@kernel_with(fastmath={"reassoc"})
def _cost(points: Points, labels: Labels, subspaces: Mask) -> float:
    """The objects' mean distance to their cluster's centroid, in its dimensions."""
    k, d = subspaces.shape
    centroids, weights, sizes = np.zeros((k, d)), np.zeros((k, d)), np.zeros(k)
    for member in range(len(points)):
        own = np.uint32(labels[member])
        sizes[own] += 1
        for dim in range(d):
            centroids[own, dim] += points[member, dim]
    for cluster in range(k):
        n_dims = 0
        for dim in range(d):
            n_dims += subspaces[cluster, dim]
        for dim in range(d):
            centroids[cluster, dim] /= sizes[cluster]
            weights[cluster, dim] = subspaces[cluster, dim] / n_dims
    total = 0.0
    for member in range(len(points)):
        own = np.uint32(labels[member])
        for dim in range(d):
            total += weights[own, dim] * abs(points[member, dim] - centroids[own, dim])
    return total / len(points)


@kernel
def _replace_bad(candidates: Indices, labels: Labels, small: int, draws: Floats) -> Indices:
    """Swap the medoids of the smallest cluster, and of any under ``small``, for random spares."""
    k = len(draws)
    sizes = np.zeros(k)
    for label in labels:
        sizes[label] += 1
    smallest = 0
    for cluster in range(k):
        if sizes[cluster] < sizes[smallest]:
            smallest = cluster
    trial, end = candidates.copy(), len(candidates)
    for cluster in range(k):
        if (cluster == smallest or sizes[cluster] < small) and end > k:
            spare = k + int(draws[cluster] * (end - k))
            end -= 1
            medoid = trial[spare]
            trial[spare] = trial[end]
            trial[end], trial[cluster] = trial[cluster], medoid
    return trial
