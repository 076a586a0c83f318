"""Silhouettes, separations and diameters of many partitions, from one pass over pairs of points.

Distances are summed by cell of the partitions' common refinement, and cells by cluster, so a
further partition costs next to nothing. No distance is stored.
"""

from typing import NamedTuple

import numpy as np

from lassolab.compute.jit import inner_kernel, lean_kernel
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
    separations: Floats  # the least distance between points of different clusters
    diameters: Floats  # the greatest distance within a cluster


class _Cells(NamedTuple):
    """The points, ordered by cell, and what each partition makes of the cells."""

    points: Points
    columns: Floats
    ends: Indices  # of each cell's points
    labels: Labels  # for each partition and cell
    counts: Indices  # of each partition's clusters
    sizes: Floats  # of those clusters


class _ToCells(NamedTuple):
    """Distances from sixteen points, in a row for each cell or cluster. Extremes are squares."""

    total: Floats
    nearest: Floats
    farthest: Floats
    by_cluster: Floats


def summarise_pairs(
    points: Points, stack: Labels, sizes: Floats, progress: Progress = silent
) -> PairSummary:
    """Summarise a stack of partitions, given the sizes of their clusters."""
    cell_of, cell_sizes, cell_labels = common_refinement(list(stack))
    order = np.argsort(cell_of, kind="stable")
    points, cell_of, counts = points[order], cell_of[order], (sizes > 0).sum(axis=1)
    cells = _Cells(points, as_columns(points), np.cumsum(cell_sizes), cell_labels, counts, sizes)

    def nothing_yet() -> PairSummary:
        return PairSummary(np.zeros(sizes.shape), np.full(len(sizes), np.inf), np.zeros(len(sizes)))

    def summarise(span: tuple[int, int]) -> PairSummary:
        own, found = as_columns(cell_labels[:, cell_of[slice(*span)]].T, fill=-1), nothing_yet()
        total, nearest, farthest = np.empty((3, len(cell_sizes), LANES))
        to_cells = _ToCells(total, nearest, farthest, np.empty((sizes.shape[1], LANES)))
        _pass(cells, *span, own, to_cells, found)
        return found

    # Slices are summed a batch at a time, or singletons would take n × slices of memory.
    spans = slices(len(points), points.size + cell_labels.size, LANES)
    batch = max(16, 1_000_000 // max(1, sizes.size))
    widths, separations, diameters = nothing_yet()
    for start in range(0, len(spans), batch):

        def report(task: str, done: int, _: int, start: int = start) -> None:
            progress(task, start + done, len(spans))

        for found in thread_map(summarise, spans[start : start + batch], _TASK, report):
            widths += found.widths
            np.fmin(separations, found.separations, out=separations)
            np.fmax(diameters, found.diameters, out=diameters)
    return PairSummary(widths, np.sqrt(separations), np.sqrt(diameters))


@lean_kernel
def _pass(
    cells: _Cells, start: int, stop: int, own_labels: Floats, to_cells: _ToCells, found: PairSummary
) -> None:
    """Measure from sixteen points at a time to all others. ``found`` gets squared extremes."""
    for at in range(start, stop, LANES):
        begin = 0
        for cell in range(len(cells.ends)):
            total, nearest, farthest = filled(0.0), filled(np.inf), filled(0.0)
            for i in range(begin, cells.ends[cell]):
                squares = squared_distances(cells.columns, at, cells.points, i)
                total += root(squares)
                nearest, farthest = lesser(nearest, squares), greater(farthest, squares)
            store(to_cells.total, cell, 0, total)
            store(to_cells.nearest, cell, 0, nearest)
            store(to_cells.farthest, cell, 0, farthest)
            begin = cells.ends[cell]
        for p in range(len(cells.counts)):
            _add_partition(cells, p, own_labels[p][at - start :], to_cells, found)


@inner_kernel
def _add_partition(
    cells: _Cells, p: int, own_labels: Floats, to_cells: _ToCells, found: PairSummary
) -> None:
    """Sum the cells by their cluster in partition ``p``, for the sixteen points."""
    own, by_cluster, sizes = load(own_labels, 0, 0), to_cells.by_cluster, cells.sizes
    nearest, farthest = filled(found.separations[p]), filled(found.diameters[p])
    for cluster in range(cells.counts[p]):
        store(by_cluster, cluster, 0, 0.0)
    for cell in range(len(cells.ends)):
        cluster = cells.labels[p, cell]
        if cluster >= 0:
            store(
                by_cluster, cluster, 0, load(by_cluster, cluster, 0) + load(to_cells.total, cell, 0)
            )
            same = own == cluster
            nearest = where(same, nearest, lesser(nearest, load(to_cells.nearest, cell, 0)))
            farthest = greater(farthest, where(same, load(to_cells.farthest, cell, 0), 0.0))
    found.separations[p] = lane_min(where(own < 0.0, found.separations[p], nearest))
    found.diameters[p] = lane_max(farthest)

    within, others, between = filled(0.0), filled(0.0), filled(np.inf)
    for cluster in range(cells.counts[p]):
        total, same = load(by_cluster, cluster, 0), own == cluster
        within = where(same, total, within)
        others = where(same, sizes[p, cluster] - 1, others)
        between = where(same, between, lesser(between, total * (1 / sizes[p, cluster])))
    within = within / others
    widest = greater(within, between)
    zero = (others == 0.0) | (widest == 0.0)
    store(by_cluster, 0, 0, where(zero, 0.0, (between - within) / widest))
    for lane in range(LANES):
        if own_labels[lane] >= 0:
            found.widths[p, int(own_labels[lane])] += by_cluster[0, lane]
