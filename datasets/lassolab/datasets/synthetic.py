"""Data with clusters hidden in subspaces, after Müller, Günnemann, Assent and Seidl (2009)."""

from typing import NamedTuple

import numpy as np

from lassolab.core import UNASSIGNED, Cluster, Clustering, Indices, InputError, Labels, Points
from lassolab.core.limits import MAX_FILE_BYTES, MAX_POINTS
from lassolab.core.parameters import SEED, check_parameter, number, whole

# For each cluster: the percentage of the dimensions that it uses, and its relative size.
_PERCENTAGES = (50, 80, 50, 80, 60, 60, 80, 80, 60, 60)
_SIZES = (2, 1, 2, 1, 1, 1, 1, 1, 1, 1)
_NESTED_PAIRS = ((0, 1), (2, 3))
_PARTIAL_PAIR = (4, 5)

_RANGE = 1000
_CENTRES = np.arange(50, _RANGE, 100)
_DEVIATION = 12
_FEWEST_CLUSTERED = 50


class SubspaceData(NamedTuple):
    """Points, a class for each combination of clusters (−1 for noise), and the hidden clusters."""

    points: Points
    labels: Labels
    hidden: Clustering


def make_subspace_data(
    n_objects: int = 1600,
    n_dims: int = 20,
    *,
    overlap: float = 1 / 3,
    noise: float = 0.1,
    random_state: int | None = 0,
) -> SubspaceData:
    """Hide ten clusters in 50, 60 and 80% of the dimensions, rounded up.

    In its own dimensions a cluster is Gaussian, with standard deviation 12, round one of 50, 150,
    …, 950. All other values are uniform on [0, 1000]. Rows are grouped by class, with noise last.

    Parameters
    ----------
    n_objects : int
        The number of rows, noise included.
    n_dims : int
        At least 5.
    overlap : float
        The share of their objects that two of the 60% clusters have in common. Unless it is 0,
        which makes all ten clusters disjoint, half of each 50% cluster is also an 80% cluster in
        a superset of its dimensions.
    noise : float
        The share of the rows that are in no cluster.
    random_state : int or None
        One seed gives one result.

    Examples
    --------
    >>> points, labels, hidden = make_subspace_data(1600, 20)
    >>> points.shape, sorted({len(cluster.dims) for cluster in hidden})
    ((1600, 20), [10, 12, 16])
    """
    check_parameter("The number of objects", n_objects, whole(_FEWEST_CLUSTERED, MAX_POINTS))
    most_dims = MAX_FILE_BYTES // (8 * n_objects)
    check_parameter(f"The dimensions of {n_objects:,} objects", n_dims, whole(5, most_dims))
    check_parameter("overlap", overlap, number(at_least=0, below=1))
    check_parameter("noise", noise, number(at_least=0, below=1))
    check_parameter("random_state", random_state, SEED)
    n_clustered = n_objects - round(noise * n_objects)
    if n_clustered < _FEWEST_CLUSTERED:
        raise InputError(
            f"Noise of {noise:g} leaves {n_clustered} of {n_objects:,} objects for the clusters, "
            f"which need {_FEWEST_CLUSTERED}. Ask for more objects or less noise."
        )

    rng = np.random.default_rng(random_state)
    classes = _classes(overlap)
    ends = np.rint(np.cumsum([0, *classes.values()]) / sum(classes.values()) * n_clustered)
    subspaces, centres = _place_clusters(n_dims, overlap > 0, rng)
    points = rng.uniform(0, _RANGE, (n_objects, n_dims))
    labels = np.full(n_objects, UNASSIGNED, dtype=np.int32)
    members: list[list[Indices]] = [[] for _ in _SIZES]
    for label, clusters in enumerate(classes):
        start, end = int(ends[label]), int(ends[label + 1])
        labels[start:end] = label
        for cluster in clusters:
            dims = subspaces[cluster]
            shape = (end - start, len(dims))
            points[start:end, dims] = rng.normal(centres[cluster, dims], _DEVIATION, shape)
            members[cluster].append(np.arange(start, end))
    hidden = map(Cluster, map(np.concatenate, members), subspaces)
    return SubspaceData(points, labels, Clustering(hidden, n_objects, n_dims))


def _classes(overlap: float) -> dict[tuple[int, ...], float]:
    """Give the relative size of each combination of clusters that has objects."""
    sizes: dict[tuple[int, ...], float] = {(i,): size for i, size in enumerate(_SIZES)}
    if overlap > 0:
        for pair, shared in [*((pair, 1) for pair in _NESTED_PAIRS), (_PARTIAL_PAIR, overlap)]:
            sizes[pair] = shared
            for cluster in pair:
                sizes[cluster,] -= shared
    return {clusters: size for clusters, size in sorted(sizes.items()) if size > 0}


def _place_clusters(
    n_dims: int, paired: bool, rng: np.random.Generator
) -> tuple[list[Indices], Indices]:
    """Choose subspaces and centres. Only the two clusters of a pair ever share a centre."""
    widths = [-(-percentage * n_dims // 100) for percentage in _PERCENTAGES]
    orders = [rng.permutation(n_dims) for _ in widths]
    centres = rng.permuted(np.repeat(_CENTRES[:, None], n_dims, axis=1), axis=0)
    if paired:
        for first, second in (*_NESTED_PAIRS, _PARTIAL_PAIR):
            orders[second], centres[second] = orders[first], centres[first]
        # Shifted, so that each of the partial pair has dimensions that the other lacks.
        orders[_PARTIAL_PAIR[1]] = np.roll(orders[_PARTIAL_PAIR[0]], n_dims // 4)
    return [order[:width] for order, width in zip(orders, widths, strict=True)], centres
