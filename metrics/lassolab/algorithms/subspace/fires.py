"""FIRES: one-dimensional clusters that share many objects, merged and then cleaned."""

import math
from typing import ClassVar, NamedTuple

import numpy as np

from lassolab.algorithms.subspace.base import SubspaceClusterer
from lassolab.algorithms.subspace.budget import Budget
from lassolab.algorithms.subspace.collector import Collector
from lassolab.algorithms.subspace.dbscan import dbscan
from lassolab.algorithms.subspace.defaults import typical_range
from lassolab.core import Clustering, Indices, Labels, Mask, Points
from lassolab.core.limits import MAX_BASE_CLUSTERS
from lassolab.core.parameters import Rule, number, optional, whole


class _BaseCluster(NamedTuple):
    dim: int
    objects: Labels


class Fires(SubspaceClusterer):
    """Merge one-dimensional base clusters that share many objects into subspace clusters.

    Clusters may overlap; those with the most dimensions come first. In both DBSCAN stages an
    object is not its own neighbour, and a border object follows its lowest-numbered core
    neighbour. Base clusters are ordered by dimension and then by first object, which settles ties.
    A parameter that is None is taken from the data, and kept under its name with ``_`` added.

    Parameters
    ----------
    base_eps, base_min_points : float or None, int
        DBSCAN's radius and neighbour count for the base clusters of each dimension. By default,
        uniform data would have twice that count within the radius.
    min_size_percent : float
        Base clusters below this percentage of their mean size are dropped.
    split_factor : float
        A base cluster is split into what it shares with its most similar peer and the rest,
        if both parts reach this fraction of the mean size.
    n_neighbors : int or None
        k, the length of each base cluster's list of most similar peers. By default half the
        number of columns, kept from 1 to 10.
    min_shared : int or None
        μ, the entries that two lists must share to link their base clusters. By default, k.
    min_links : int
        The links that make a base cluster the core of a group.
    post_eps, post_min_points : float or None, int
        DBSCAN's parameters for cleaning a group. In s dimensions, with n objects in the data,
        the radius is ``post_eps * n ** (1 - 1 / s)``. By default, ``post_eps`` is 0.5% of the
        columns' median range, and more in proportion below 100 objects.

    References
    ----------
    .. [1] Kriegel, Kröger, Renz and Wurst (2005), "A Generic Framework for Efficient Subspace
       Clustering of High-Dimensional Data", ICDM.

    Examples
    --------
    A third of the objects lie close together in the first two of four dimensions.

    >>> import numpy as np
    >>> random = np.random.default_rng(0)
    >>> X = random.uniform(0, 100, (300, 4))
    >>> X[:100, :2] = random.normal(25, 1, (100, 2))
    >>> model = Fires(base_eps=0.3, base_min_points=10, n_neighbors=1, post_eps=0.2)
    >>> [cluster.dims for cluster in model.fit(X).clusters_]
    [(0, 1)]
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "base_eps": optional(number(above=0)),
        "base_min_points": whole(1),
        "min_size_percent": number(at_least=0),
        "split_factor": number(above=0),
        "n_neighbors": optional(whole(1)),
        "min_shared": optional(whole(1)),
        "min_links": whole(1),
        "post_eps": optional(number(above=0)),
        "post_min_points": whole(1),
    }

    def __init__(
        self,
        *,
        base_eps: float | None = None,
        base_min_points: int = 5,
        min_size_percent: float = 25.0,
        split_factor: float = 0.66,
        n_neighbors: int | None = None,
        min_shared: int | None = None,
        min_links: int = 1,
        post_eps: float | None = None,
        post_min_points: int = 5,
    ) -> None:
        self.base_eps = base_eps
        self.base_min_points = base_min_points
        self.min_size_percent = min_size_percent
        self.split_factor = split_factor
        self.n_neighbors = n_neighbors
        self.min_shared = min_shared
        self.min_links = min_links
        self.post_eps = post_eps
        self.post_min_points = post_min_points

    def _cluster(self, points: Points) -> Clustering:
        n, d = points.shape
        self._choose_defaults(points)
        budget = Budget(
            "FIRES",
            "Raise base_min_points, split_factor or min_size_percent, or lower n_neighbors.",
        )
        found = Collector(n, d, budget)
        bases = self._base_clusters(points, budget)
        for group in self._groups(bases, _owners(bases, n, d), budget):
            merged = _prune([bases[i] for i in group], n)
            dims = sorted({base.dim for base in merged})
            union = np.unique(np.concatenate([base.objects for base in merged]))
            eps = self.post_eps_ * n ** (1 - 1 / len(dims))
            labels = dbscan(points[union[:, None], dims], eps, self.post_min_points, budget)
            sizes = np.bincount(labels + 1)[1:]
            if len(sizes):
                largest = labels == sizes.argmax()
                found.add(tuple(dims), union[largest], labels[largest])
        return found.result()

    def _choose_defaults(self, points: Points) -> None:
        n, d = points.shape
        span = typical_range(points)
        self.base_eps_ = self.base_eps or span * self.base_min_points / n
        self.post_eps_ = self.post_eps or span * max(0.005, 0.5 / n)
        self.n_neighbors_ = self.n_neighbors or min(max(d // 2, 1), 10)
        self.min_shared_ = self.min_shared or self.n_neighbors_

    def _base_clusters(self, points: Points, budget: Budget) -> list[_BaseCluster]:
        n, d = points.shape
        by_dim = [
            Clustering.from_labels(
                dbscan(points[:, dim : dim + 1], self.base_eps_, self.base_min_points, budget)
            )
            for dim in range(d)
        ]
        mean_size = sum(len(c.members) for c in by_dim) / max(1, sum(map(len, by_dim)))
        bases = [
            _BaseCluster(dim, clusters.members[clusters.offsets[i] : clusters.offsets[i + 1]])
            for dim, clusters in enumerate(by_dim)
            for i in np.flatnonzero(clusters.sizes >= mean_size * self.min_size_percent / 100)
        ]
        while len(bases) <= MAX_BASE_CLUSTERS:
            parts = _split(bases, _owners(bases, n, d), mean_size * self.split_factor, budget)
            if len(parts) == len(bases):
                return bases
            bases = parts
        raise budget.refusal(MAX_BASE_CLUSTERS, "base clusters")

    def _groups(self, bases: list[_BaseCluster], owners: Labels, budget: Budget) -> list[Indices]:
        m = len(bases)
        if m < 2:
            return []
        k = min(self.n_neighbors_, m - 1)
        budget.spend(m * m * k)
        peers = np.empty((m, k), dtype=np.int32)
        listed_by = np.zeros((m, m), dtype=np.bool_)
        for i in range(m):
            peers[i] = _most_similar(bases, owners, i, k)
            listed_by[peers[i], i] = True
        links = np.empty((m, m), dtype=np.bool_)
        for i in range(m):
            shared = listed_by[peers[i]].sum(axis=0, dtype=np.int32)
            shared[peers[i]] += listed_by[i, peers[i]]
            links[i] = shared >= self.min_shared_
        np.fill_diagonal(links, False)
        core = np.count_nonzero(links, axis=1) >= self.min_links
        groups = []
        for cores in _components(links, core):
            followers = peers[cores, : self.min_shared_].ravel()
            groups.append(np.union1d(cores, followers[~core[followers]]))
        return groups


def _owners(bases: list[_BaseCluster], n: int, d: int) -> Labels:
    """The base cluster of each object in each dimension, or ``len(bases)`` if it has none."""
    owners = np.full((n, d), len(bases), dtype=np.int32)
    for i, base in enumerate(bases):
        owners[base.objects, base.dim] = i
    return owners


def _most_similar(bases: list[_BaseCluster], owners: Labels, i: int, k: int) -> Indices:
    """The ``k`` peers that share the most objects with base cluster ``i``, later ones first."""
    m = len(bases)
    shared = np.bincount(owners[bases[i].objects].ravel(), minlength=m)[:m]
    shared[i] = -1
    ranks = shared * m + np.arange(m)
    ranks.sort()
    return ranks[: -k - 1 : -1] % m


def _split(
    bases: list[_BaseCluster], owners: Labels, least: float, budget: Budget
) -> list[_BaseCluster]:
    """Do one simultaneous round of splits."""
    parts = []
    for i, base in enumerate(bases):
        if len(base.objects) >= 2 * least and len(bases) > 1:
            budget.spend(4 * len(base.objects) * owners.shape[1] + 4 * len(bases))
            peer = _most_similar(bases, owners, i, 1)[0]
            inside = owners[base.objects, bases[peer].dim] == peer
            shared, rest = base.objects[inside], base.objects[~inside]
            if min(len(shared), len(rest)) >= least:
                parts += [_BaseCluster(base.dim, shared), _BaseCluster(base.dim, rest)]
                continue
        parts.append(base)
    return parts


def _components(links: Mask, core: Mask) -> list[Indices]:
    unseen = core.copy()
    components = []
    for seed in np.flatnonzero(core):
        if unseen[seed]:
            unseen[seed] = False
            component = [seed]
            for member in component:  # grows as it is read
                reached = np.flatnonzero(links[member] & unseen)
                unseen[reached] = False
                component.extend(reached)
            components.append(np.array(component))
    return components


def _prune(group: list[_BaseCluster], n: int) -> list[_BaseCluster]:
    """Remove the member whose removal leaves the best quality, until that would lower it."""
    left = list(range(len(group)))
    depth = np.zeros(n, dtype=np.int64)  # how many of the members left hold each object
    missing = np.full(n, sum(left))  # the sum of the numbers of those that do not
    for i, base in enumerate(group):
        depth[base.objects] += 1
        missing[base.objects] -= i
    while (c := len(left)) > 1:
        common = np.count_nonzero(depth == c)
        gains = np.bincount(missing[depth == c - 1], minlength=len(group))[left]
        qualities = np.round((c - 1) ** 2 * np.sqrt(common + gains))
        if qualities.max() < round(c**2 * math.sqrt(common)):
            break
        worst = left.pop(qualities.argmax())
        depth[group[worst].objects] -= 1
        missing -= worst
        missing[group[worst].objects] += worst
    return [group[i] for i in left]
