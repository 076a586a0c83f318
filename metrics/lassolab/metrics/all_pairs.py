"""Agreement between every two of many labelings of the same points."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lassolab.compute.jit import kernel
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
    totals = _cluster_sizes(labels, sizes)
    jobs = min(count, 1 + count * labels.size // _STEPS_FOR_A_THREAD)
    thread_map(lambda job: _compare(labels, sizes, *totals, job, jobs, *result), range(jobs))
    return result


@kernel
def _cluster_sizes(labels: Labels, sizes: Indices) -> tuple[Indices, Indices, Indices]:
    """For each labeling: its clusters' sizes, its joined pairs and its assigned points."""
    most = 0
    for label in labels.flat:
        most = max(most, int(label) + 1)
    clusters = np.zeros((len(labels), most), np.int64)
    joined, assigned = np.zeros(len(labels), np.int64), np.zeros(len(labels), np.int64)
    for row in range(len(labels)):
        for cell in range(len(sizes)):
            if labels[row, cell] >= 0:
                clusters[row, labels[row, cell]] += sizes[cell]
                assigned[row] += sizes[cell]
        joined[row] = joined_pairs(clusters[row])
    return clusters, joined, assigned


@kernel
def _compare(
    labels: Labels,
    sizes: Indices,
    clusters: Indices,
    joined: Indices,
    assigned: Indices,
    start: int,
    step: int,
    rand: Floats,
    unmatched: Floats,
) -> None:
    """Fill the matrices for the rows ``start, start + step, …`` against all earlier rows."""
    most, n_points = clusters.shape[1], 0
    for size in sizes:
        n_points += size
    order = np.empty(len(sizes), np.uint32)  # unsigned indices need no check for wrapping
    tally = np.zeros(most + 1, np.int64)
    for a in range(start, len(labels), step):
        ends = np.zeros(most + 2, np.int64)  # a counting sort of the cells by a's clusters
        for cell in range(len(sizes)):
            ends[labels[a, cell] + 2] += 1
        for c in range(1, most + 2):
            ends[c] += ends[c - 1]
        for cell in range(len(sizes)):
            order[ends[labels[a, cell] + 1]] = cell
            ends[labels[a, cell] + 1] += 1

        for b in range(a):
            other = labels[b]
            both = matched_a = matched_b = 0
            for c in range(most):
                if clusters[a, c] == 0:
                    break
                for member in order[ends[c] : ends[c + 1]]:
                    tally[np.uint32(other[member] + 1)] += sizes[member]
                few = most < ends[c + 1] - ends[c]  # visit the shorter list of b's clusters
                for at in range(most if few else ends[c + 1] - ends[c]):
                    d = at if few else other[order[ends[c] + at]]
                    shared = tally[d + 1]
                    if d >= 0 and shared:
                        both += shared * (shared - 1) // 2
                        if 2 * shared >= COUNTERPART_OVERLAP * (clusters[a, c] + clusters[b, d]):
                            matched_a += clusters[a, c]
                            matched_b += clusters[b, d]
                    tally[d + 1] = 0
            rand[a, b] = rand[b, a] = rand_from_pairs(both, joined[a], joined[b], n_points)
            unmatched[a, b] = unmatched[b, a] = max(
                (assigned[a] - matched_a) / max(assigned[a], 1),
                (assigned[b] - matched_b) / max(assigned[b], 1),
            )
