"""The index sweep from scikit-learn, scipy, fastcluster and genieclust, as fast as they can do it.

Each stage is tried with every library that offers it, and the fastest is kept. The jobs then run in
a warm pool with one process for each core, or in this process if that is faster.
"""

import warnings
from typing import NamedTuple

import fastcluster
import numpy as np
import pandas as pd
from genieclust import cluster_validity
from scipy.cluster import hierarchy, vq
from scipy.spatial import ConvexHull, KDTree
from scipy.spatial.distance import cdist, pdist
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_samples
from threadpoolctl import threadpool_limits

from benchmarks.harness import best_seconds
from lassolab.algorithms.kmeans import RESTARTS
from lassolab.compute.threads import thread_count
from lassolab.metrics.gap import reference_sets

KS = range(2, 13)
REFERENCES = 20


def sklearn_kmeans(X, k):
    return KMeans(k, n_init=RESTARTS, random_state=0).fit(X).labels_


def scipy_kmeans(X, k):
    return vq.vq(X, vq.kmeans(X, k, RESTARTS, check_finite=False, seed=0)[0], False)[0]


def fastcluster_linkage(X):
    return fastcluster.linkage(X, "average")


def scipy_linkage(X):
    return hierarchy.linkage(X, "average")


def genieclust_silhouette(X, partitions):
    """It leaves out clusters of one point, which count as 0."""
    return [
        cluster_validity.silhouette_w_index(X, labels) * (np.bincount(labels) > 1).mean()
        for labels in partitions
    ]


def sklearn_silhouette(X, partitions):
    distances = cdist(X, X)
    widths = (silhouette_samples(distances, each, metric="precomputed") for each in partitions)
    pairs = zip(partitions, widths, strict=True)
    return [(np.bincount(labels, width) / np.bincount(labels)).mean() for labels, width in pairs]


def genieclust_dunn(X, partitions):
    return [cluster_validity.generalised_dunn_index(X, labels, 1, 1) for labels in partitions]


def scipy_dunn(X, partitions):
    """By k-d trees and convex hulls, which need few of the pairs."""

    def diameter(points):
        if X.shape[1] == 2 and len(points) > 200:
            points = points[ConvexHull(points, qhull_options="QJ").vertices]
        return pdist(points).max(initial=0)

    def dunn(labels):
        gap = np.inf
        for c in range(labels.max()):
            nearest = KDTree(X[labels == c]).query(X[labels > c], distance_upper_bound=gap)[0]
            gap = min(gap, nearest.min())
        return gap / max(diameter(X[labels == c]) for c in range(labels.max() + 1))

    return [dunn(labels) for labels in partitions]


class Mix(NamedTuple):
    kmeans: object
    linkage: object
    silhouette: object
    dunn: object

    def __str__(self):
        return ", ".join(stage.__name__.partition("_")[0] for stage in self)


def one_thread():
    """Set up a worker. Processes fill the cores faster than the libraries' threads do."""
    warnings.simplefilter("ignore")
    return threadpool_limits(1)


def fastest_mix(X):
    def fastest(run, *candidates):
        return min(candidates, key=lambda stage: best_seconds(lambda: run(stage), 0.15))

    with one_thread():
        share = [sklearn_kmeans(X, k) for k in KS]
        return Mix(
            fastest(lambda stage: [stage(X, k) for k in KS], sklearn_kmeans, scipy_kmeans),
            fastest(lambda stage: stage(X), fastcluster_linkage, scipy_linkage),
            fastest(lambda stage: stage(X, share), genieclust_silhouette, sklearn_silhouette),
            fastest(lambda stage: stage(X, share), genieclust_dunn, scipy_dunn),
        )


def moments(X, labels):
    sizes = np.bincount(labels)
    centres = np.column_stack([np.bincount(labels, column) / sizes for column in X.T])
    return sizes, centres, np.bincount(labels, ((X - centres[labels]) ** 2).sum(axis=1))


def davies_bouldin(X, labels):
    """No peer has the paper's root-mean-square scatter."""
    sizes, centres, squares = moments(X, labels)
    scatter, apart = np.sqrt(squares / sizes), cdist(centres, centres)
    np.fill_diagonal(apart, np.inf)
    return ((scatter + scatter[:, None]) / apart).max(axis=1).mean()


def cluster(job):
    """Give one algorithm's partitions of one set if they are wanted, and log W from k = 1."""
    mix, algorithm, X, keep = job
    if algorithm == "kmeans":
        found = [mix.kmeans(X, k) for k in KS]
    else:
        tree = mix.linkage(X)
        found = [hierarchy.fcluster(tree, k, "maxclust") - 1 for k in KS]
    spreads = [moments(X, labels)[2].sum() for labels in [np.zeros(len(X), int), *found]]
    return found if keep else None, np.log(spreads)


def judge(job):
    mix, X, partitions = job
    ratios = [davies_bouldin(X, labels) for labels in partitions]
    return np.column_stack([ratios, mix.dunn(X, partitions), mix.silhouette(X, partitions)])


def sweep(X, mix, gap, run=map):
    """Give the table of `index_sweep`, less its choices."""
    algorithms, draw = ("average", "kmeans"), reference_sets(X)
    sets = [X, *(draw(number) for number in range(REFERENCES * gap))]
    jobs = [(mix, name, points, points is X) for name in algorithms for points in sets]
    found = list(run(cluster, jobs))
    partitions = found[0][0] + found[len(sets)][0]
    shares = np.array_split(partitions, thread_count())
    values = np.vstack(list(run(judge, [(mix, X, share) for share in shares]))).reshape(2, -1, 3)
    logs = np.reshape([log for _, log in found], (2, len(sets), -1))
    rows = []
    for name, judged, log in zip(algorithms, values, logs, strict=True):
        for index, curve in zip(("davies_bouldin", "dunn", "silhouette"), judged.T, strict=True):
            rows += [(name, index, k, value) for k, value in zip(KS, curve, strict=True)]
        if gap:
            rows += [(name, "gap", *pair) for pair in enumerate(log[1:].mean(axis=0) - log[0], 1)]
    return pd.DataFrame(rows, columns=["algorithm", "index", "k", "value"])
