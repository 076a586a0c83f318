"""INSCY: density-connected clusters that are denser than chance and not redundant."""

import math
from typing import ClassVar, NamedTuple

import numpy as np

from lassolab.algorithms.subspace.base import SubspaceClusterer
from lassolab.algorithms.subspace.budget import Budget
from lassolab.algorithms.subspace.collector import Collector
from lassolab.algorithms.subspace.defaults import neighbourhood_radius
from lassolab.algorithms.subspace.neighbourhoods import Cores, Neighbourhoods
from lassolab.algorithms.subspace.search import Search, Subspace
from lassolab.compute.bitsets import Bits, pack
from lassolab.compute.jit import kernel
from lassolab.core import Clustering, Indices, Labels, Mask, Points
from lassolab.core.parameters import Rule, number, optional, whole


class Inscy(SubspaceClusterer):
    """Find density-connected clusters in two or more dimensions, without their projections.

    Clusters may overlap; those with the most dimensions come first. Redundancy is judged once
    the search is complete, so the result does not depend on the order of search.

    Parameters
    ----------
    eps : float or None
        ε, the Euclidean radius of a neighbourhood, in the data's units. By default it is taken
        from the data's range and shape; see ``eps_``.
    min_points : float
        The density that connects an object: the summed weights of its neighbours and itself.
    min_size : int
        The fewest members of a cluster.
    density_factor : float or None
        F. A member must be this many times as dense as uniform data would be, in a cube that
        spans the smallest to the largest value of all columns. By default 10, or 1 on 2-D data,
        where clusters fill much of the space; see ``density_factor_``.
    redundancy : float
        R, from 0 to 1. A cluster is dropped if a cluster in a larger subspace consists of at
        least this fraction of its members, and of no others. 0 drops the most.
    kernel : {1, 2, 3}
        A neighbour at z = distance / ε weighs 1 (rectangular), 1 − z² (Epanechnikov) or
        (1 − z²)² (bisquare).

    References
    ----------
    .. [1] Assent, Krieger, Müller and Seidl (2008), "INSCY: Indexing Subspace Clusters with
       In-Process-Removal of Redundancy", ICDM.

    Examples
    --------
    A third of the objects lie close together in the first two of four dimensions.

    >>> import numpy as np
    >>> random = np.random.default_rng(0)
    >>> X = random.uniform(0, 100, (300, 4))
    >>> X[:100, :2] = random.normal(25, 1, (100, 2))
    >>> model = Inscy(eps=3, min_points=20)
    >>> [cluster.dims for cluster in model.fit(X).clusters_]
    [(0, 1)]
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "eps": optional(number(above=0)),
        "min_points": number(above=0),
        "min_size": whole(1),
        "density_factor": optional(number(at_least=0)),
        "redundancy": number(at_least=0, at_most=1),
        "kernel": whole(1, 3),
    }

    def __init__(
        self,
        *,
        eps: float | None = None,
        min_points: float = 8,
        min_size: int = 5,
        density_factor: float | None = None,
        redundancy: float = 0.0,
        kernel: int = 1,
    ) -> None:
        self.eps = eps
        self.min_points = min_points
        self.min_size = min_size
        self.density_factor = density_factor
        self.redundancy = redundancy
        self.kernel = kernel

    def _cluster(self, points: Points) -> Clustering:
        n, d = points.shape
        self.eps_ = neighbourhood_radius(self.eps, points, self.min_points)
        usual = 10.0 if d > 2 else 1.0
        self.density_factor_ = usual if self.density_factor is None else self.density_factor
        budget = Budget("INSCY", "Lower eps, or raise min_points or min_size.")
        found = Collector(n, d, budget, self.min_size)
        near = Neighbourhoods(
            points, budget, self.eps_, self.min_points, self.min_size, power=self.kernel - 1
        )
        least = self._least_densities(points)

        def visit(subspace: Subspace, cores: Cores) -> None:
            if len(subspace) >= 2:
                dense = cores.densities >= least[len(subspace)]
                found.add(subspace, cores.objects[dense], cores.labels[dense])

        Search(near.extend, visit, budget, reports_all=False).run(near.root, range(d))
        return _drop_redundant(found.result(), float(self.redundancy), budget)

    def _least_densities(self, points: Points) -> list[float]:
        """For each dimensionality, F times the density expected of uniform data."""
        n, d = points.shape
        if self.density_factor_ == 0:
            return [0.0] * (d + 1)
        s = np.arange(d + 1)
        log_unit_ball = s / 2 * math.log(math.pi) - [math.lgamma(k / 2 + 1) for k in s]
        mean_weight = (1, 2 / (s + 2), 8 / ((s + 2) * (s + 4)))[self.kernel - 1]
        with np.errstate(all="ignore"):  # if all values are equal, nothing is denser than chance
            share = np.exp(log_unit_ball + s * np.log(self.eps_ / np.ptp(points)))
            return list(share * mean_weight * n * self.density_factor_)


class _Clusters(NamedTuple):
    """The arrays of a `Clustering`, with each subspace as a bitset."""

    offsets: Indices
    members: Labels
    subspaces: Bits


class _Chains(NamedTuple):
    """The kept clusters, chained under their first members."""

    latest: Indices  # by object: the last kept cluster that starts with it, or −1
    earlier: Indices  # by cluster: the one before it in its chain, or −1
    holder: Indices  # by object: the last cluster judged that holds it


def _drop_redundant(clusters: Clustering, redundancy: float, budget: Budget) -> Clustering:
    """Filter clusters that are ordered from the most dimensions to the fewest."""
    assert clusters.subspaces is not None
    kept = np.zeros(len(clusters), dtype=np.bool_)
    arrays = _Clusters(clusters.offsets, clusters.members, pack(clusters.subspaces))
    latest, holder = np.full((2, clusters.n_objects), -1, dtype=np.int64)
    chains = _Chains(latest, np.empty(len(clusters), dtype=np.int64), holder)
    done = 0
    while done < len(clusters):
        done, steps = _judge(arrays, redundancy, chains, kept, done, budget.steps_per_call)
        budget.spend(steps)
    return Clustering.from_arrays(
        np.append(0, np.cumsum(clusters.sizes[kept])),
        clusters.members[np.repeat(kept, clusters.sizes)],
        clusters.subspaces[kept],
        clusters.n_objects,
    )


@kernel
def _judge(
    clusters: _Clusters,
    redundancy: float,
    chains: _Chains,
    kept: Mask,
    cluster: int,
    steps_per_call: int,
) -> tuple[int, int]:
    """Decide on clusters from ``cluster`` on until a pause is due; give the next and the steps.

    Only the kept clusters that start inside a cluster are compared with it. Clusters of one
    subspace are disjoint, so one that lies inside another has a different subspace.
    """
    offsets, members, subspaces = clusters
    latest, earlier, holder = chains
    steps = 0
    while cluster < len(kept) and steps < steps_per_call:
        start, stop = offsets[cluster], offsets[cluster + 1]
        for i in range(start, stop):
            holder[members[i]] = cluster
        steps += stop - start
        redundant = False
        for i in range(start, stop):
            other = latest[members[i]]
            while other >= 0 and not redundant:
                steps += 4
                redundant = True
                for word in range(subspaces.shape[1]):
                    if subspaces[cluster, word] & ~subspaces[other, word]:
                        redundant = False
                if redundant and offsets[other + 1] - offsets[other] < redundancy * (stop - start):
                    redundant = False
                place = offsets[other]
                while redundant and place < offsets[other + 1]:
                    redundant = holder[members[place]] == cluster
                    place += 1
                    steps += 1
                other = earlier[other]
            if redundant:
                break
        if not redundant:
            kept[cluster] = True
            earlier[cluster], latest[members[start]] = latest[members[start]], cluster
        cluster += 1
    return cluster, steps
