"""Exact average linkage in memory that is linear in the number of points.

A nearest-neighbour chain merges the clusters. While they are many and small, bounds find the
neighbour: the mean distance between two clusters is at least that of their centroids, and at most
the root mean square. Once √n for each column are left (the bounds slacken as columns are added),
one pass over the pairs of points gives the mean distances, and the chain goes on from that table.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lassolab.compute.bitsets import lowest_bit
from lassolab.compute.jit import kernel
from lassolab.compute.slices import STEPS_IN_A_SLICE, slices
from lassolab.compute.threads import thread_map
from lassolab.core import Floats, Indices, Labels, Points, Progress, silent
from lassolab.metrics.geometry import Frame, restack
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

_TASK = "Average linkage"
_LARGEST_TABLE = 3000
_TIE = 1e-12  # distances that differ by this share, or by the frame's resolution, are equal

# A node is a point (below n) or a merge, in the order made. Its members are a linked list. A node
# that is not yet merged has a slot, and slots are kept packed. Rows of the integers about nodes:
_SLOT, _SIZE, _FIRST, _LAST, _NEXT, _SEAM, _ROW, _CHAINED = range(8)
# Rows of the integers by position: the node in each slot, the chain, and a search's candidates.
_NODE, _CHAIN, _CANDIDATE = range(3)
# Rows of the floats: a node's variance and height, each link's length, and each candidate's.
_VARIANCE, _HEIGHT, _LINK, _DISTANCE = range(4)
# The counters: slots in use, the chain's length, and the oldest node that may be unmerged.
_LIVE, _DEPTH, _OLDEST = range(3)


class Tree(NamedTuple):
    """A dendrogram, as its leaves in a row and the merges that close the seams between them."""

    heights: Floats  # of the n − 1 merges, rising
    seams: Indices  # for each merge, the position of the first leaf of its right half
    positions: Indices  # of each point in the row

    def cuts(self, ks: Sequence[int]) -> Labels:
        """Undo the last merges, for each k. That gives exactly k clusters, even at tied heights."""
        n = len(self.positions)
        opens_at = np.full(n, n + 1)
        opens_at[self.seams] = np.arange(n, 1, -1)
        found = np.cumsum(opens_at <= np.array(ks)[:, None], axis=1, dtype=np.int32)
        return restack(found, self.positions, max(ks))


def average_linkage(frame: Frame, progress: Progress = silent) -> Tree:
    """Build the tree of one or more points."""
    points, exponent, resolution = frame
    n = len(points)
    nodes, places = np.zeros((8, 2 * n), dtype=np.int64), np.zeros((3, n), dtype=np.int64)
    nodes[[_SLOT, _FIRST, _LAST], :n] = places[_NODE] = np.arange(n)
    nodes[_SIZE], nodes[_NEXT] = 1, -1
    values, counters = np.zeros((4, 2 * n + LANES)), np.array([n, 0, 0])
    centres, members = as_columns(points, fill=np.inf), as_columns(points)
    state = points, centres, points.copy(), members, nodes, places, values, counters, resolution

    few = min(n, _LARGEST_TABLE, int(points.shape[1] * math.sqrt(n)))
    while counters[_LIVE] > few:
        progress(_TASK, n - int(counters[_LIVE]), n - few)
        _grow(*state, np.empty((0, 0)), few)
    live = places[_NODE, :few]
    nodes[_ROW, live] = np.arange(few)
    table = _mean_distances(points[_leaves(nodes, live, n)], nodes[_SIZE, live], progress)
    while counters[_LIVE] > 1:
        _grow(*state, table, 1)

    positions = np.empty(n, dtype=np.int64)
    positions[_leaves(nodes, places[_NODE, :1], n)] = np.arange(n)
    heights = values[_HEIGHT, n : 2 * n - 1]
    order = np.argsort(heights)
    heights = heights[order]
    ties = np.cumsum(np.diff(heights, prepend=0) > resolution + _TIE * heights)
    order = np.sort(ties * n + order) % n  # equal heights stay in the order made
    return Tree(np.ldexp(heights, exponent), positions[nodes[_SEAM, n + order]], positions)


def _mean_distances(points: Points, sizes: Indices, progress: Progress) -> Floats:
    """Tabulate the mean distance between clusters, whose points stand together."""
    columns, table = as_columns(points), np.zeros((len(sizes), len(sizes)))
    cluster_of, ends = np.repeat(np.arange(len(sizes)), sizes), np.cumsum(sizes)

    def add_up(span: tuple[int, int]) -> Floats:
        first, last = cluster_of[span[0]], cluster_of[span[1] - 1]
        sums = np.zeros((last - first + 1, len(sizes)))
        _sum_distances(points, columns, cluster_of, ends, *span, sums, np.empty(columns.shape[1]))
        return sums

    spans = slices(len(points), points.size // 2)
    for (start, _), sums in zip(spans, thread_map(add_up, spans, _TASK, progress), strict=True):
        table[cluster_of[start] : cluster_of[start] + len(sums)] += sums
    table /= sizes
    table /= sizes[:, None]
    return table + table.T


@kernel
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


@kernel
def _leaves(nodes: Indices, live: Indices, n: int) -> Indices:
    order, count = np.empty(n, np.int64), 0
    for slot in range(len(live)):
        point = nodes[_FIRST, live[slot]]
        while point >= 0:
            order[count] = point
            point, count = nodes[_NEXT, point], count + 1
    return order


@kernel
def _grow(
    points: Points,
    columns: Floats,
    centres: Points,
    members: Floats,
    nodes: Indices,
    places: Indices,
    values: Floats,
    counters: Indices,
    resolution: float,
    table: Floats,
    until: int,
) -> None:
    """Follow the chain until so many clusters are left, or a slice's work is done.

    ``centres`` and ``columns`` both hold each slot's centroid. ``table`` is empty at first.
    """
    n, d = points.shape
    live, depth, steps = counters[_LIVE], counters[_DEPTH], 0
    while live > until and steps < 8 * STEPS_IN_A_SLICE:
        if depth == 0:  # starting from the oldest node keeps the clusters' sizes even
            while nodes[_SLOT, counters[_OLDEST]] < 0:
                counters[_OLDEST] += 1
            places[_CHAIN, 0], values[_LINK, 0], depth = counters[_OLDEST], np.inf, 1
        a, link = places[_CHAIN, depth - 1], values[_LINK, depth - 1]
        nodes[_CHAINED, a] = 1

        # The candidates: clusters outside the chain that may be as near as any.
        count, least = 0, link
        if len(table):
            for slot in range(live):
                b = places[_NODE, slot]
                distance = table[nodes[_ROW, a], nodes[_ROW, b]]
                if distance <= least * (1 + _TIE) + resolution and not nodes[_CHAINED, b]:
                    places[_CANDIDATE, count], values[_DISTANCE, count] = b, distance
                    count += 1
                    least = distance if distance < least else least
        else:
            limit, own = _square_of_tie(link, resolution), nodes[_SLOT, a]
            for at in range(0, live, LANES):
                squares = squared_distances(columns, at, centres, own)
                near = squares < limit
                if near:
                    store(values, _DISTANCE, n, squares)
                while near:
                    lane = lowest_bit(near)
                    near &= near - 1
                    b, square = places[_NODE, at + lane], values[_DISTANCE, n + lane]
                    if square < limit and not nodes[_CHAINED, b]:
                        places[_CANDIDATE, count], values[_DISTANCE, count] = b, square
                        count += 1
                        most = math.sqrt(square + values[_VARIANCE, a] + values[_VARIANCE, b])
                        most = _square_of_tie(most, resolution)
                        limit = most if most < limit else limit
            gathered = False
            for c in range(count - 1, -1, -1):  # the later ones tend to be nearer
                b, square = places[_CANDIDATE, c], values[_DISTANCE, c]
                distance = math.sqrt(square) if square < limit else np.inf
                if square < limit and values[_VARIANCE, a] + values[_VARIANCE, b] > 0:
                    if not gathered:
                        point, gathered = nodes[_FIRST, a], True
                        for i in range(nodes[_SIZE, a]):
                            for column in range(d):
                                members[column, i] = points[point, column]
                            point = nodes[_NEXT, point]
                    total, point = filled(0.0), nodes[_FIRST, b]
                    while point >= 0:
                        for at in range(0, nodes[_SIZE, a], LANES):
                            lengths = root(squared_distances(members, at, points, point))
                            total += where(first_lanes(nodes[_SIZE, a] - at), lengths, 0.0)
                        point = nodes[_NEXT, point]
                    distance = lane_sum(total) / (nodes[_SIZE, a] * nodes[_SIZE, b])
                    steps += nodes[_SIZE, a] * nodes[_SIZE, b] * d
                values[_DISTANCE, c] = distance
                if distance < least:
                    least, limit = distance, _square_of_tie(distance, resolution)
        steps += (live + LANES * count) * d

        # Of equally near clusters, the one before in the chain wins, and then the oldest.
        least = least * (1 + _TIE) + resolution
        if link > least:
            places[_CHAIN, depth] = 2 * n
            for c in range(count):
                if values[_DISTANCE, c] <= least and places[_CANDIDATE, c] < places[_CHAIN, depth]:
                    places[_CHAIN, depth] = places[_CANDIDATE, c]
                    values[_LINK, depth] = values[_DISTANCE, c]
            depth += 1
        else:
            b = places[_CHAIN, depth - 2]
            _merge(a, b, link, live, columns, centres, nodes, places, values, table)
            live, depth = live - 1, depth - 2
    counters[_LIVE], counters[_DEPTH] = live, depth


@kernel
def _square_of_tie(distance: float, resolution: float) -> float:
    """A square above that of every distance that ties with this one."""
    reach = distance * (1 + 1e-9) + resolution + 1e-15
    return reach * reach


@kernel
def _merge(
    a: int,
    b: int,
    height: float,
    live: int,
    columns: Floats,
    centres: Points,
    nodes: Indices,
    places: Indices,
    values: Floats,
    table: Floats,
) -> None:
    """Make a new node in a's slot, and move the last slot into b's."""
    new = 2 * len(centres) - live
    kept, freed = nodes[_SLOT, a], nodes[_SLOT, b]
    nodes[_SIZE, new] = nodes[_SIZE, a] + nodes[_SIZE, b]
    share, square = nodes[_SIZE, b] / nodes[_SIZE, new], 0.0
    for column in range(centres.shape[1]):
        step = centres[freed, column] - centres[kept, column]
        square += step * step
        columns[column, kept] = centres[kept, column] = centres[kept, column] + share * step
        columns[column, freed] = centres[freed, column] = centres[live - 1, column]
        columns[column, live - 1] = np.inf
    values[_VARIANCE, new] = (1 - share) * (values[_VARIANCE, a] + share * square)
    values[_VARIANCE, new] += share * values[_VARIANCE, b]
    below = values[_HEIGHT, a] if values[_HEIGHT, a] > values[_HEIGHT, b] else values[_HEIGHT, b]
    values[_HEIGHT, new] = height if height > below else below

    nodes[_FIRST, new], nodes[_LAST, new] = nodes[_FIRST, a], nodes[_LAST, b]
    nodes[_NEXT, nodes[_LAST, a]] = nodes[_SEAM, new] = nodes[_FIRST, b]
    places[_NODE, kept], nodes[_SLOT, new] = new, kept
    places[_NODE, freed] = places[_NODE, live - 1]
    nodes[_SLOT, places[_NODE, freed]] = freed
    nodes[_SLOT, a] = nodes[_SLOT, b] = -1

    row, gone = nodes[_ROW, a], nodes[_ROW, b]
    nodes[_ROW, new] = row
    for slot in range(live - 1 if len(table) else 0):
        other = nodes[_ROW, places[_NODE, slot]]
        mean = table[row, other] + share * (table[gone, other] - table[row, other])
        table[row, other] = table[other, row] = mean
