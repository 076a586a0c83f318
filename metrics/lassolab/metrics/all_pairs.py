"""Agreement between every two of many labelings of the same points."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lassolab.compute.jit import inner_kernel, kernel
from lassolab.compute.threads import thread_map
from lassolab.core import Floats, Indices, Labels, check_labels
from lassolab.metrics.pairs import joined_pairs, rand_from_pairs
from lassolab.metrics.refinement import Refinement, common_refinement

COUNTERPART_OVERLAP = 0.75  # above two thirds, a cluster has at most one counterpart

_STEPS_FOR_A_THREAD = 2_000_000


class AllPairs(NamedTuple):
    """Two symmetric matrices, with a row and a column for each labeling.

    Attributes
    ----------
    adjusted_rand
        As `adjusted_rand` gives it.
    unmatched
        The share of a labeling's assigned points whose cluster has no counterpart in the other,
        for the side where that is larger. Clusters A and B are counterparts if
        ``2|A∩B| / (|A| + |B|)`` is at least 0.75.
    """

    adjusted_rand: Floats
    unmatched: Floats


class _Totals(NamedTuple):
    """What is known of each labeling by itself."""

    cluster_sizes: Indices  # padded with zeros
    joined: Indices  # pairs of points in one cluster
    assigned: Indices  # points


def all_pairs(labelings: Sequence[ArrayLike] | Refinement) -> AllPairs:
    """Compare every two labelings (−1 unassigned). The work grows with cells, not with points.

    Parameters
    ----------
    labelings
        Label arrays of one set's points.

    Examples
    --------
    >>> all_pairs([[0, 0, 1, 1], [1, 1, 0, 0], [0, 0, 0, 0]]).adjusted_rand[0].tolist()
    [1.0, 1.0, 0.0]
    """
    if not isinstance(labelings, Refinement):
        if len(labelings) == 0:
            return AllPairs(np.empty((0, 0)), np.empty((0, 0)))
        n = np.size(labelings[0])
        labelings = common_refinement([check_labels(labels, n=n) for labels in labelings])
    labels, sizes = labelings.labels, labelings.sizes
    count = len(labels)
    result = AllPairs(np.eye(count), np.zeros((count, count)))
    totals = _Totals(*_totals(labels, sizes, int(labels.max(initial=-1)) + 1))
    jobs = min(count, 1 + count * labels.size // _STEPS_FOR_A_THREAD)
    thread_map(lambda job: _compare(labels, sizes, totals, job, jobs, result), range(jobs))
    return result


@kernel
def _totals(labels: Labels, sizes: Indices, most: int) -> tuple[Indices, Indices, Indices]:
    cluster_sizes = np.zeros((len(labels), most), np.int64)
    joined, assigned = np.zeros(len(labels), np.int64), np.zeros(len(labels), np.int64)
    for row in range(len(labels)):
        for cell in range(len(sizes)):
            if labels[row, cell] >= 0:
                cluster_sizes[row, labels[row, cell]] += sizes[cell]
                assigned[row] += sizes[cell]
        joined[row] = joined_pairs(cluster_sizes[row])
    return cluster_sizes, joined, assigned


@kernel
def _compare(
    labels: Labels, sizes: Indices, totals: _Totals, start: int, step: int, result: AllPairs
) -> None:
    """Fill the matrices for the rows ``start, start + step, …`` against all earlier rows."""
    cluster_sizes, joined, assigned = totals
    most, n_points = cluster_sizes.shape[1], 0
    for size in sizes:
        n_points += size
    order = np.empty(len(sizes), np.uint32)  # unsigned indices need no check for wrapping
    tally = np.zeros(most + 1, np.int64)
    for a in range(start, len(labels), step):
        ends = np.zeros(most + 2, np.int64)
        _sort_by_cluster(labels[a], order, ends)
        for b in range(a):
            other = labels[b]
            both = matched_a = matched_b = 0
            for c in range(most):
                size_c = cluster_sizes[a, c]
                if size_c == 0:
                    break
                members = order[ends[c] : ends[c + 1]]
                for member in members:
                    tally[np.uint32(other[member] + 1)] += sizes[member]
                by_cluster = most < len(members)  # visit the shorter list of b's clusters
                for at in range(most if by_cluster else len(members)):
                    d = at if by_cluster else other[members[at]]
                    shared = tally[d + 1]
                    if d >= 0 and shared:
                        both += shared * (shared - 1) // 2
                        if 2 * shared >= COUNTERPART_OVERLAP * (size_c + cluster_sizes[b, d]):
                            matched_a += size_c
                            matched_b += cluster_sizes[b, d]
                    tally[d + 1] = 0
            rand = rand_from_pairs(both, joined[a], joined[b], n_points)
            result.adjusted_rand[a, b] = result.adjusted_rand[b, a] = rand
            result.unmatched[a, b] = result.unmatched[b, a] = max(
                (assigned[a] - matched_a) / max(assigned[a], 1),
                (assigned[b] - matched_b) / max(assigned[b], 1),
            )


@inner_kernel
def _sort_by_cluster(labels: Labels, order: NDArray[np.uint32], ends: Indices) -> None:
    """A counting sort. Cluster ``c`` then has the cells ``order[ends[c] : ends[c + 1]]``."""
    for cell in range(len(labels)):
        ends[labels[cell] + 2] += 1
    for c in range(1, len(ends)):
        ends[c] += ends[c - 1]
    for cell in range(len(labels)):
        order[ends[labels[cell] + 1]] = cell
        ends[labels[cell] + 1] += 1
