"""SUBCLU: DBSCAN's clusters, in every subspace."""

from typing import ClassVar

from lassolab.algorithms.subspace.base import SubspaceClusterer
from lassolab.algorithms.subspace.budget import Budget
from lassolab.algorithms.subspace.collector import Collector
from lassolab.algorithms.subspace.defaults import neighbourhood_radius
from lassolab.algorithms.subspace.neighbourhoods import Cores, Neighbourhoods
from lassolab.algorithms.subspace.search import Search, Subspace
from lassolab.core import Clustering, Points
from lassolab.core.parameters import Rule, number, optional, whole


class Subclu(SubspaceClusterer):
    """Find the connected sets of core objects in every subspace.

    All clusters are reported, those with the most dimensions first, and they overlap across
    subspaces. As in OpenSubspace, and unlike in the paper, border objects are left out. The
    result therefore does not depend on the order of the rows, and a cluster may be one object.

    Parameters
    ----------
    eps : float or None
        ε, the Euclidean radius of a neighbourhood, in the data's units. By default it is taken
        from the data's range and shape; see ``eps_``.
    min_points : int
        The neighbours that make an object core, itself included.

    References
    ----------
    .. [1] Kailing, Kriegel and Kröger (2004), "Density-Connected Subspace Clustering for
       High-Dimensional Data", SDM.

    Examples
    --------
    A third of the objects lie close together in the first two of four dimensions.

    >>> import numpy as np
    >>> random = np.random.default_rng(0)
    >>> X = random.uniform(0, 100, (300, 4))
    >>> X[:100, :2] = random.normal(25, 1, (100, 2))
    >>> model = Subclu(eps=2, min_points=30)
    >>> [cluster.dims for cluster in model.fit(X).clusters_]
    [(0, 1), (1,), (0,)]
    """

    _rules: ClassVar[dict[str, Rule]] = {"eps": optional(number(above=0)), "min_points": whole(1)}

    def __init__(self, *, eps: float | None = None, min_points: int = 4) -> None:
        self.eps = eps
        self.min_points = min_points

    def _cluster(self, points: Points) -> Clustering:
        n, d = points.shape
        self.eps_ = neighbourhood_radius(self.eps, points, self.min_points)
        budget = Budget("SUBCLU", "Lower eps or raise min_points.")
        found = Collector(n, d, budget)
        near = Neighbourhoods(points, budget, self.eps_, self.min_points)

        def visit(subspace: Subspace, cores: Cores) -> None:
            found.add(subspace, cores.objects, cores.labels)

        Search(near.extend, visit, budget, reports_all=True).run(near.root, range(d))
        return found.result()
