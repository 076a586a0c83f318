"""Silhouettes, gaps and diameters of many partitions, from one pass over the pairs of points.

Distances are summed by cell of the partitions' common refinement, and cells by cluster, so a
further partition costs next to nothing. No distance is stored.
"""

from typing import NamedTuple

import numpy as np

from lassolab.compute.jit import kernel
from lassolab.compute.slices import slices
from lassolab.compute.threads import thread_map
from lassolab.core import Floats, Indices, Labels, Points, Progress, silent
from lassolab.metrics.lanes import (
    LANES,
    as_columns,
    filled,
    greater,
    lane_max,
    lane_min,
    lesser,
    load,
    root,
    squared_distances,
    store,
    where,
)
from lassolab.metrics.refinement import common_refinement

_TASK = "Measuring distances"


class PairSummary(NamedTuple):
    """What the distances say about each partition."""

    widths: Floats  # for each cluster, the sum of its points' silhouettes
    gaps: Floats  # the least distance between points of different clusters
    diameters: Floats  # the greatest distance within a cluster


def summarise_pairs(
    points: Points, stack: Labels, sizes: Floats, progress: Progress = silent
) -> PairSummary:
    """Summarise a stack of partitions, given the sizes of their clusters."""
    cell_of, cell_sizes, cell_labels = common_refinement(list(stack))
    order = np.argsort(cell_of, kind="stable")
    points, cell_of = points[order], cell_of[order]
    columns, ends, counts = as_columns(points), np.cumsum(cell_sizes), (sizes > 0).sum(axis=1)
    widths, extremes = np.zeros(sizes.shape), np.full((2, len(counts)), [[np.inf], [0.0]])

    def summarise(span: tuple[int, int]) -> tuple[Floats, Floats]:
        own = as_columns(cell_labels[:, cell_of[slice(*span)]].T, fill=-1)
        sums, found = np.zeros(sizes.shape), extremes.copy()
        scratch = np.empty((3, len(ends) * LANES)), np.empty((sizes.shape[1], LANES))
        _pass(points, columns, *span, ends, cell_labels, counts, sizes, own, sums, found, *scratch)
        return sums, found

    # Slices are summed a batch at a time, or singletons would take n × slices of memory.
    spans = slices(len(points), points.size + cell_labels.size, LANES)
    batch = max(16, 1_000_000 // max(1, sizes.size))
    for start in range(0, len(spans), batch):

        def report(task: str, done: int, _: int, start: int = start) -> None:
            progress(task, start + done, len(spans))

        for sums, found in thread_map(summarise, spans[start : start + batch], _TASK, report):
            widths += sums
            np.fmin(extremes[0], found[0], out=extremes[0])
            np.fmax(extremes[1], found[1], out=extremes[1])
    return PairSummary(widths, *np.sqrt(extremes))


@kernel
def _pass(
    points: Points,
    columns: Floats,
    start: int,
    stop: int,
    ends: Indices,
    cell_labels: Labels,
    counts: Indices,
    sizes: Floats,
    own_labels: Floats,
    widths: Floats,
    extremes: Floats,
    by_cell: Floats,
    by_cluster: Floats,
) -> None:
    """Measure from sixteen points at a time to all others. ``extremes`` holds squares."""
    for at in range(start, stop, LANES):
        begin = 0
        for cell in range(len(ends)):
            total, nearest, farthest = filled(0.0), filled(np.inf), filled(0.0)
            for i in range(begin, ends[cell]):
                squares = squared_distances(columns, at, points, i)
                total += root(squares)
                nearest, farthest = lesser(nearest, squares), greater(farthest, squares)
            store(by_cell, 0, cell * LANES, total)
            store(by_cell, 1, cell * LANES, nearest)
            store(by_cell, 2, cell * LANES, farthest)
            begin = ends[cell]

        for p in range(len(counts)):
            own = load(own_labels, p, at - start)
            nearest, farthest = filled(extremes[0, p]), filled(extremes[1, p])
            for cluster in range(counts[p]):
                store(by_cluster, cluster, 0, 0.0)
            for cell in range(len(ends)):
                cluster = cell_labels[p, cell]
                if cluster >= 0:
                    total = load(by_cluster, cluster, 0) + load(by_cell, 0, cell * LANES)
                    store(by_cluster, cluster, 0, total)
                    same = own == cluster
                    nearest = where(same, nearest, lesser(nearest, load(by_cell, 1, cell * LANES)))
                    farthest = greater(farthest, where(same, load(by_cell, 2, cell * LANES), 0.0))
            extremes[0, p] = lane_min(where(own < 0.0, extremes[0, p], nearest))
            extremes[1, p] = lane_max(farthest)

            within, others, between = filled(0.0), filled(0.0), filled(np.inf)
            for cluster in range(counts[p]):
                total, same = load(by_cluster, cluster, 0), own == cluster
                within = where(same, total, within)
                others = where(same, sizes[p, cluster] - 1, others)
                between = where(same, between, lesser(between, total * (1 / sizes[p, cluster])))
            within = within / others
            widest = greater(within, between)
            zero = (others == 0.0) | (widest == 0.0)
            store(by_cluster, 0, 0, where(zero, 0.0, (between - within) / widest))
            for lane in range(LANES):
                if own_labels[p, at - start + lane] >= 0:
                    widths[p, int(own_labels[p, at - start + lane])] += by_cluster[0, lane]
