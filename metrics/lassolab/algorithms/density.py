"""scikit-learn's DBSCAN and HDBSCAN, with defaults that suit the set's size and unit."""

import inspect
import math
from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial import Delaunay, KDTree
from sklearn.cluster import DBSCAN, HDBSCAN
from sklearn.neighbors import NearestNeighbors

from lassolab.algorithms.spec import Spec
from lassolab.core import UNASSIGNED, Indices, Labels, Points
from lassolab.core.parameters import check_parameter, whole
from lassolab.metrics.geometry import standard_frame

_CORE_SHARE = 0.9  # of the points, at DBSCAN's default radius
_LARGEST_FOR_PRIM = 5_000  # scikit-learn's HDBSCAN measures every pair of points
_MOST_NEIGHBOURS = 15  # beyond it, listing the pairs among each point's takes too much memory
_TREE_ONLY_SETTINGS = {
    "min_cluster_size", "min_samples", "cluster_selection_method", "allow_single_cluster",
    "max_cluster_size",
}  # fmt: skip
_ALMOST_ZERO = 1e-150  # in a sparse graph, a length of 0 is no edge
_FAR_CORNERS = [[-8, -8], [-8, 8], [8, -8], [8, 8]]  # round a standard frame


class Dbscan:
    """DBSCAN, with any of scikit-learn's parameters.

    Without ``eps``, the radius is the smallest at which nine in ten points are core points.
    ``min_samples`` is then 2 ln n, at most n / 10 and at least 3, unless it is given.
    """

    def __init__(self, **params: Any) -> None:
        Spec("dbscan", params).refuse_other_than(inspect.signature(DBSCAN).parameters)
        self.params = params

    def fit_predict(self, points: Points) -> Labels:
        """Give each point's cluster, or −1 for noise."""
        params = dict(self.params)
        if "eps" not in params:
            n, points = len(points), standard_frame(points).points
            size = params.setdefault("min_samples", max(3, min(n // 10, round(2 * math.log(n)))))
            metric = {key: params[key] for key in ("metric", "metric_params", "p") if key in params}
            search = NearestNeighbors(n_neighbors=min(size, n), **metric).fit(points)
            cores = search.kneighbors(points)[0][:, -1]
            # The margin keeps rounding from deciding between equal distances, as on a grid.
            params["eps"] = float(np.quantile(cores, _CORE_SHARE)) * (1 + 1e-6) + _ALMOST_ZERO
        return np.asarray(DBSCAN(**params).fit_predict(points), dtype=np.int32)


class Hdbscan:
    """HDBSCAN, with any of scikit-learn's parameters.

    Unless a size is given, ``min_cluster_size`` is scikit-learn's 5, but n / 50 for more than 250
    points, which 5 would shatter, and n / 10 (at least 3) for fewer than 50.
    """

    def __init__(self, **params: Any) -> None:
        Spec("hdbscan", params).refuse_other_than(inspect.signature(HDBSCAN).parameters)
        self.params = params

    def fit_predict(self, points: Points) -> Labels:
        """Give each point's cluster, or −1 for noise."""
        n, params = len(points), self.params
        if not params.keys() & {"min_cluster_size", "min_samples"}:
            size = max(3, min(5, n // 10), n // 50)
            if n < size:
                return np.full(n, UNASSIGNED, dtype=np.int32)
            params = {"min_cluster_size": size, "min_samples": min(5, size)} | params
        model = HDBSCAN(**{"copy": True} | params)
        if n > _LARGEST_FOR_PRIM and points.shape[1] == 2 and params.keys() <= _TREE_ONLY_SETTINGS:
            neighbours = model.min_cluster_size if model.min_samples is None else model.min_samples
            check_parameter("hdbscan's min_samples", neighbours, whole(1))
            if neighbours <= _MOST_NEIGHBOURS:
                return hdbscan_of_tree(reachability_tree(points, neighbours), **params)
        return np.asarray(model.fit_predict(points), dtype=np.int32)


def hdbscan_of_tree(tree: Any, **params: Any) -> Labels:
    """Let scikit-learn's HDBSCAN choose the clusters of a `reachability_tree`."""
    model = HDBSCAN(**params | {"metric": "precomputed", "min_samples": 1, "copy": False})
    return np.asarray(model.fit_predict(sparse.csr_matrix(tree + tree.T)), dtype=np.int32)


def reachability_tree(points: Points, min_samples: int) -> Any:
    """The minimum spanning tree of 2-D points under mutual reachability, as a sparse matrix.

    It is exact without a look at every pair. An edge can only be in the tree if the circle on it
    holds no other point, which makes it a Delaunay edge, or if both ends are among the neighbours
    of a point in that circle. Lengths are in the standard frame's unit.
    """
    points, n = standard_frame(points).points, len(points)
    distances, nearest = KDTree(points).query(points, range(1, min(min_samples, n) + 1))
    near = nearest[:, np.transpose(np.triu_indices(nearest.shape[1], 1))].reshape(-1, 2)
    pairs = np.sort(np.concatenate([near, _delaunay_edges(points)]), axis=1)
    codes = np.sort(pairs[:, 0] * n + pairs[:, 1])
    a, b = np.divmod(codes[np.diff(codes, prepend=-1) > 0], n)
    core = distances[:, -1] + _ALMOST_ZERO
    lengths = np.maximum(np.hypot(*(points[a] - points[b]).T), np.maximum(core[a], core[b]))
    return sparse.csgraph.minimum_spanning_tree(sparse.csr_matrix((lengths, (a, b)), (n, n)))


def _delaunay_edges(points: Points) -> Indices:
    """Far corners give Qhull a triangle even for points on a line. It lists copies apart."""
    mesh = Delaunay(np.concatenate([points, _FAR_CORNERS]))
    sides = mesh.simplices[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
    edges = np.concatenate([sides, mesh.coplanar[:, [0, 2]]], dtype=np.int64)
    within: Indices = edges[(edges < len(points)).all(axis=1)]
    return within
