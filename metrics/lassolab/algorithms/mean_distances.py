"""The mean distance between every two clusters, from one pass over the pairs of points."""

from typing import NamedTuple

import numpy as np

from lassolab.compute.jit import lean_kernel
from lassolab.compute.slices import slices
from lassolab.compute.threads import thread_map
from lassolab.core import Floats, Indices, Points, Progress
from lassolab.metrics.lanes import (
    LANES,
    as_columns,
    filled,
    first_lanes,
    lane_sum,
    load,
    root,
    squared_distances,
    store,
    where,
)


class _Clusters(NamedTuple):
    """Points that stand by cluster, as rows and as padded columns."""

    points: Points
    columns: Floats
    cluster_of: Indices  # each point
    ends: Indices  # of each cluster's points


def mean_distances(points: Points, sizes: Indices, task: str, progress: Progress) -> Floats:
    """Tabulate the mean distance between clusters, whose points stand together."""
    cluster_of = np.repeat(np.arange(len(sizes)), sizes)
    clusters = _Clusters(points, as_columns(points), cluster_of, np.cumsum(sizes))
    table = np.zeros((len(sizes), len(sizes)))

    def add_up(span: tuple[int, int]) -> Floats:
        start, stop = span
        sums = np.zeros((cluster_of[stop - 1] - cluster_of[start] + 1, len(sizes)))
        _sum_distances(clusters, start, stop, sums, np.empty(clusters.columns.shape[1]))
        return sums

    spans = slices(len(points), points.size // 2)
    for (start, _), sums in zip(spans, thread_map(add_up, spans, task, progress), strict=True):
        table[cluster_of[start] : cluster_of[start] + len(sums)] += sums
    table /= sizes
    table /= sizes[:, None]
    return table + table.T


@lean_kernel
def _sum_distances(
    clusters: _Clusters, start: int, stop: int, sums: Floats, totals: Floats
) -> None:
    """Sum the distances to each later cluster, in a row for each cluster that the slice touches."""
    points, columns, cluster_of, ends = clusters
    first = cluster_of[start]
    for cluster in range(first, first + len(sums)):
        end = ends[cluster] if ends[cluster] < stop else stop
        for at in range(ends[cluster], len(points), LANES):
            total = filled(0.0)
            for i in range(start, end):
                total += root(squared_distances(columns, at, points, i))
            store(totals, 0, at, total)
        for other in range(cluster + 1, len(ends)):
            total = filled(0.0)
            for at in range(ends[other - 1], ends[other], LANES):
                total += where(first_lanes(ends[other] - at), load(totals, 0, at), 0.0)
            sums[cluster - first, other] = lane_sum(total)
        start = end
