"""Silhouettes, gaps and diameters of many partitions, from one pass over the pairs of points.

Distances are summed by cell of the partitions' common refinement, and cells by cluster, so a
further partition costs next to nothing. No distance is stored.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lassolab.core import Floats, Indices, Labels, Points, Progress, silent
from lassolab.core.jit import kernel
from lassolab.core.threads import thread_map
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
from lassolab.metrics.slices import slices


class PairSummary(NamedTuple):
    """What the distances say about one partition."""

    widths: Floats  # for each cluster, the sum of its points' silhouettes
    gap: float  # the least distance between points of different clusters
    diameter: float  # the greatest distance within a cluster


def summarise_pairs(
    points: Points, partitions: Sequence[Labels], progress: Progress = silent
) -> list[PairSummary]:
    """Summarise partitions whose clusters count from 0 in the order of their first points."""
    if not partitions:
        return []
    cell_of, cell_sizes, cell_labels = common_refinement(partitions)
    order = np.argsort(cell_of, kind="stable")
    points, cell_of = points[order], cell_of[order]
    columns, ends = as_columns(points), np.cumsum(cell_sizes)
    counts = cell_labels.max(axis=1).astype(np.int64) + 1
    sizes = np.array(
        [np.bincount(row + 1, cell_sizes, counts.max() + 1)[1:] for row in cell_labels]
    )
    widths, extremes = np.zeros(sizes.shape), np.full((2, len(counts)), [[np.inf], [0.0]])

    def summarise(span: tuple[int, int]) -> tuple[Floats, Floats]:
        own = as_columns(cell_labels[:, cell_of[slice(*span)]].T, fill=-1)
        silhouettes, found = np.empty(own.shape), extremes.copy()
        scratch = np.empty((3, len(ends) * LANES)), np.empty((counts.max(), LANES))
        _pass(points, columns, *span, ends, cell_labels, counts, sizes, own, silhouettes, found,
              *scratch)  # fmt: skip
        # One bin for each partition's unassigned points, and one for each of its clusters.
        bins = own.astype(np.intp) + 1 + (sizes.shape[1] + 1) * np.arange(len(own))[:, None]
        kept = np.s_[:, : span[1] - span[0]]
        sums = np.bincount(bins[kept].ravel(), silhouettes[kept].ravel(), sizes.size + len(own))
        return sums.reshape(len(own), -1)[:, 1:], found

    # Slices are summed a batch at a time, or singletons would take n × slices of memory.
    spans = slices(len(points), points.size + cell_labels.size, LANES)
    batch = max(16, 1_000_000 // max(1, sizes.size))
    for start in range(0, len(spans), batch):

        def report(task: str, done: int, _: int, start: int = start) -> None:
            progress(task, start + done, len(spans))

        for sums, found in thread_map(summarise, spans[start : start + batch], _TASK, report):
            widths += sums
            extremes[0], extremes[1] = (
                np.fmin(extremes[0], found[0]),
                np.fmax(extremes[1], found[1]),
            )
    gaps, diameters = np.sqrt(extremes).tolist()
    return [PairSummary(widths[p, :k], gaps[p], diameters[p]) for p, k in enumerate(counts)]


_TASK = "Measuring distances"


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
    silhouettes: Floats,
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
            store(silhouettes, p, at - start, where(zero, 0.0, (between - within) / widest))
