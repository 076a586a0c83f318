"""The mean distance between every two clusters, from one pass over the pairs of points."""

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


def mean_distances(points: Points, sizes: Indices, task: str, progress: Progress) -> Floats:
    """Tabulate the mean distance between clusters, whose points stand together."""
    columns, table = as_columns(points), np.zeros((len(sizes), len(sizes)))
    cluster_of, ends = np.repeat(np.arange(len(sizes)), sizes), np.cumsum(sizes)

    def add_up(span: tuple[int, int]) -> Floats:
        first, last = cluster_of[span[0]], cluster_of[span[1] - 1]
        sums = np.zeros((last - first + 1, len(sizes)))
        _sum_distances(points, columns, cluster_of, ends, *span, sums, np.empty(columns.shape[1]))
        return sums

    spans = slices(len(points), points.size // 2)
    for (start, _), sums in zip(spans, thread_map(add_up, spans, task, progress), strict=True):
        table[cluster_of[start] : cluster_of[start] + len(sums)] += sums
    table /= sizes
    table /= sizes[:, None]
    return table + table.T


@lean_kernel
def _sum_distances(
    points: Points,
    columns: Floats,
    cluster_of: Indices,
    ends: Indices,
    start: int,
    stop: int,
    sums: Floats,
    totals: Floats,
) -> None:
    """Sum the distances from the points of a slice to each later cluster."""
    for cluster in range(cluster_of[start], cluster_of[stop - 1] + 1):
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
            sums[len(sums) - 1 - (cluster_of[stop - 1] - cluster), other] = lane_sum(total)
        start = end
