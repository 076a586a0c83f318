"""A broad pool of partitions of one set, from which a validity index picks one.

k-means and average linkage never offer a ring or a chain, so among their results no index could
pick one. The pool adds algorithms that do.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.cluster import hierarchy
from scipy.sparse import csgraph, linalg
from sklearn.cluster import HDBSCAN
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import NearestNeighbors

from lassolab.algorithms.density import Hdbscan
from lassolab.algorithms.kmeans import kmeans_partitions
from lassolab.algorithms.sampling import nearest_rows, sample_rows
from lassolab.algorithms.selection import ALGORITHMS, KSweep
from lassolab.core import Floats, Labels, Points, Progress, renumber, silent
from lassolab.metrics.gap import largest_k
from lassolab.metrics.geometry import standard_frame
from lassolab.metrics.index import Index
from lassolab.metrics.indices import Partitions

POOL_SAMPLE_SIZE = 5_000  # Ward's linkage holds every distance

_TASK = "Filling the pool"
_CLUSTER_SHARES = (0.01, 0.03, 0.1)  # HDBSCAN's smallest cluster, as a share of the points
_CORE_SHARES = (0.3, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98, 1.0)  # at DBSCAN's radius
_NEIGHBOURS = 10


class Pick(NamedTuple):
    """The partition that an index prefers and where it came from, or the reason for none."""

    labels: Labels | None
    source: str = ""
    reason: str = ""


class Pool:
    """Distinct partitions into at most ``k_max`` clusters, those of fewer clusters first.

    Each assigns every point, for an index would favour one that left awkward points out: noise
    joins the nearest cluster. A large set is pooled and judged on a sample.
    """

    def __init__(
        self,
        points: Points,
        *,
        k_max: int = 12,
        random_state: int | None = 0,
        progress: Progress = silent,
    ) -> None:
        rows = sample_rows(len(points), POOL_SAMPLE_SIZE, random_state)
        sample = points if rows is None else points[rows]
        self.is_sampled = rows is not None
        self._nearest = nearest_rows(sample, points) if self.is_sampled else slice(None)
        whole = np.zeros(len(sample), dtype=np.int32)
        found = {whole.tobytes(): ("one", whole)}
        if (most := largest_k(sample, k_max)) > 1:
            standard = standard_frame(sample).points
            for source, labels in _candidates(standard, most, random_state, progress):
                progress(_TASK, 0, 1)
                labels = _without_noise(standard, labels)
                if labels.max() < most:
                    found.setdefault(labels.tobytes(), (source, labels))
        listed = sorted(found.values(), key=lambda each: each[1].max())
        self.sources = [source for source, _ in listed]
        self._partitions = Partitions(sample, np.array([labels for _, labels in listed]), progress)

    def labels(self, position: int) -> Labels:
        """One of the partitions, of all the set's points."""
        labels: Labels = self._partitions.stack[position][self._nearest]
        return labels

    def pick(self, index: Index, **settings: Any) -> Pick:
        """Give the partition with the best value; of equals, one with the fewest clusters."""
        values = self._partitions.values(index, **settings)
        if (best := index.best_of(values)) is None:
            return Pick(None, reason=values[-1].reason or "the index is at its worst for all")
        return Pick(self.labels(best), self.sources[best])


def _candidates(
    points: Points, k_max: int, random_state: int | None, progress: Progress
) -> Iterator[tuple[str, Labels]]:
    ks, n = range(2, k_max + 1), len(points)
    sweep = KSweep(points, k_max=k_max, random_state=random_state, progress=progress)
    for algorithm in ALGORITHMS:
        yield from ((algorithm, labels) for labels in sweep.partitions(algorithm, ks))
    for method in ("ward", "single"):
        tree = hierarchy.linkage(points, method)
        yield from ((method, hierarchy.fcluster(tree, k, "maxclust")) for k in ks)
    scaled = points / points.std()  # the mixture adds a fixed amount to each variance
    for k in ks:
        yield "gmm", GaussianMixture(k, random_state=random_state).fit_predict(scaled)

    neighbours = min(_NEIGHBOURS, max(2, n // 10))
    search = NearestNeighbors(n_neighbors=neighbours + 1).fit(points)
    embedding = _spectral_embedding(search.kneighbors_graph(points), k_max, random_state)
    for k in ks:
        lengths = np.linalg.norm(embedding[:, :k], axis=1, keepdims=True)
        rows = embedding[:, :k] / lengths.clip(1e-12)
        yield "spectral", kmeans_partitions(standard_frame(rows), [k], random_state or 0)[0]

    for share in _CLUSTER_SHARES:
        size = max(2, round(share * n))
        model = Hdbscan(min_cluster_size=size, min_samples=min(5, size))
        yield "hdbscan", model.fit_predict(points)
    density_tree = HDBSCAN(2, neighbours, copy=True).fit(points)
    core_distances = search.kneighbors(points, neighbours)[0][:, -1]
    for radius in np.quantile(core_distances, _CORE_SHARES) * (1 + 1e-6):
        yield "dbscan", density_tree.dbscan_clustering(radius, max(2, n // 100))


def _spectral_embedding(graph: Any, size: int, random_state: int | None) -> Floats:
    """The smoothest eigenvectors of the neighbours' graph, the first k of which serve each k."""
    laplacian = csgraph.laplacian((graph + graph.T) / 2, normed=True).tocsc()
    if laplacian.shape[0] <= 20 * size:
        values, vectors = np.linalg.eigh(laplacian.toarray())
    else:
        start = np.random.default_rng(random_state).random(laplacian.shape[0])
        values, vectors = linalg.eigsh(laplacian, size, sigma=-1e-4, v0=start, tol=1e-8)
    smoothest: Floats = vectors[:, np.argsort(values)[:size]]
    return smoothest


def _without_noise(points: Points, labels: Labels) -> Labels:
    labels, noise = labels.astype(np.int32), labels < 0
    if noise.all():
        return np.zeros_like(labels)
    if noise.any():
        labels[noise] = labels[~noise][nearest_rows(points[~noise], points[noise])]
    return renumber(labels)
