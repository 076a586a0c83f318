"""Measures of one clustering that need no reference."""

import math

import numpy as np

from lassolab.core import Indices, InputError
from lassolab.metrics.comparison import ClusteringLike, as_clustering


def coverage(found: ClusteringLike) -> float:
    """The share of the objects that are in some cluster. Range [0, 1].

    Parameters
    ----------
    found : Clustering or array of labels

    Examples
    --------
    >>> coverage([0, 0, 1, -1])
    0.75
    """
    clustering = as_clustering(found)
    return clustering.n_covered / max(clustering.n_objects, 1)


def cluster_distribution(found: ClusteringLike) -> Indices:
    """Count the clusters by dimensionality: item ``i`` is for those with ``i + 1`` dimensions.

    Parameters
    ----------
    found : Clustering or array of labels

    Examples
    --------
    >>> from lassolab.core import Cluster, Clustering
    >>> found = Clustering([Cluster([0, 1], dims=[0]), Cluster([2], dims=[0, 2])], 4, n_dims=3)
    >>> cluster_distribution(found).tolist()
    [1, 1, 0]
    """
    clustering = as_clustering(found)
    if clustering.subspaces is not None:
        width = clustering.subspaces.shape[1]
        return np.bincount(clustering.subspaces.sum(axis=1), minlength=width + 1)[1:]
    if clustering.n_dims is None:
        raise InputError(
            "Clusters in the whole space have no dimensionality until n_dims is given."
        )
    return np.append(np.zeros(clustering.n_dims - 1, dtype=np.int64), len(clustering))


def mean_dimensionality(found: ClusteringLike) -> float:
    """The mean number of dimensions of a cluster. NaN if there is none, or if it is not known.

    Parameters
    ----------
    found : Clustering or array of labels

    Examples
    --------
    >>> from lassolab.core import Cluster, Clustering
    >>> found = Clustering([Cluster([0, 1], dims=[0]), Cluster([2], dims=[0, 2])], 4, n_dims=3)
    >>> mean_dimensionality(found)
    1.5
    """
    clustering = as_clustering(found)
    if len(clustering) == 0:
        return math.nan
    if clustering.subspaces is None:
        return float(clustering.n_dims or math.nan)
    return float(clustering.subspaces.sum()) / len(clustering)
