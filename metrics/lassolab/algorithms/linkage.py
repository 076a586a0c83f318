"""Exact average linkage in memory that is linear in the number of points.

A nearest-neighbour chain merges the clusters. While they are many and small, bounds find the
neighbour: the mean distance between two clusters is at least that of their centroids, and at most
the root mean square. Once √n for each column are left (the bounds slacken as columns are added),
one pass over the pairs of points gives the mean distances, and the chain goes on from that table.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lassolab.algorithms.mean_distances import mean_distances
from lassolab.compute.bitsets import lowest_bit
from lassolab.compute.jit import inner_kernel, lean_kernel
from lassolab.compute.slices import STEPS_IN_A_SLICE
from lassolab.core import Floats, Indices, Labels, Points, Progress, silent
from lassolab.metrics.geometry import Frame, restack
from lassolab.metrics.lanes import (
    LANES,
    as_columns,
    filled,
    first_lanes,
    lane_sum,
    root,
    squared_distances,
    store,
    where,
)

_TASK = "Average linkage"
_LARGEST_TABLE = 3000
_TIE = 1e-12  # distances that differ by this share, or by the frame's resolution, are equal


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


# A node is a point (below n) or a merge, in the order made. Its members are a linked list. A node
# that is not yet merged has a slot, and slots are kept packed.
_NODE = np.dtype(
    [
        ("slot", np.int64),  # −1 once merged
        ("size", np.int64),
        ("first", np.int64),
        ("last", np.int64),
        ("next", np.int64),  # for a point, the one after it in its list
        ("seam", np.int64),  # the first point of a merge's right half
        ("row", np.int64),  # in the table of mean distances
        ("chained", np.int64),
        ("variance", np.float64),
        ("height", np.float64),
    ]
)
_LINK = np.dtype([("node", np.int64), ("distance", np.float64)])
_COUNTS = np.dtype([("live", np.int64), ("depth", np.int64), ("oldest", np.int64)])


class _Forest(NamedTuple):
    """The clusters so far. Centroids are held both as rows and as columns."""

    points: Points
    nodes: NDArray[Any]
    node_in: Indices  # each slot
    centres: Points  # by slot
    columns: Floats
    table: Floats  # of mean distances; empty while bounds find the neighbours
    resolution: float


class _Chain(NamedTuple):
    """Each node of ``links`` is the nearest to the one before. The rest is room to search in."""

    links: NDArray[Any]
    counts: NDArray[Any]  # one record: slots in use, links, and the oldest node that may be live
    candidates: NDArray[Any]
    members: Floats
    squares: Floats


def average_linkage(frame: Frame, progress: Progress = silent) -> Tree:
    """Build the tree of one or more points."""
    points, exponent, resolution = frame
    n = len(points)
    nodes = np.zeros(2 * n, _NODE)
    for field in "slot", "first", "last":
        nodes[field][:n] = np.arange(n)
    nodes["size"], nodes["next"] = 1, -1
    columns, no_table = as_columns(points, fill=np.inf), np.empty((0, 0))
    forest = _Forest(points, nodes, np.arange(n), points.copy(), columns, no_table, resolution)
    counts = np.array([(n, 0, 0)], _COUNTS)
    chain = _Chain(np.zeros(n, _LINK), counts, np.zeros(n, _LINK), columns.copy(), np.empty(LANES))

    few = min(n, _LARGEST_TABLE, int(points.shape[1] * math.sqrt(n)))
    while (left := int(counts["live"][0])) > few:
        progress(_TASK, n - left, n - few)
        _grow(forest, chain, few)
    live = forest.node_in[:few]
    nodes["row"][live] = np.arange(few)
    table = mean_distances(points[_leaves(nodes, live, n)], nodes["size"][live], _TASK, progress)
    while counts["live"][0] > 1:
        _grow(forest._replace(table=table), chain, 1)

    positions = np.empty(n, dtype=np.int64)
    positions[_leaves(nodes, forest.node_in[:1], n)] = np.arange(n)
    heights = nodes["height"][n : 2 * n - 1]
    order = np.argsort(heights)
    heights = heights[order]
    ties = np.cumsum(np.diff(heights, prepend=0) > resolution + _TIE * heights)
    order = np.sort(ties * n + order) % n  # equal heights stay in the order made
    return Tree(np.ldexp(heights, exponent), positions[nodes["seam"][n + order]], positions)


def _leaves(nodes: NDArray[Any], live: Indices, n: int) -> Indices:
    order = np.empty(n, np.int64)
    _list_leaves(nodes, live, order)
    return order


@lean_kernel
def _list_leaves(nodes: NDArray[Any], live: Indices, order: Indices) -> None:
    count = 0
    for slot in range(len(live)):
        point = nodes[live[slot]]["first"]
        while point >= 0:
            order[count] = point
            point, count = nodes[point]["next"], count + 1


@lean_kernel
def _grow(forest: _Forest, chain: _Chain, until: int) -> None:
    """Follow the chain until so many clusters are left, or a slice's work is done."""
    nodes, links, counts, steps = forest.nodes, chain.links, chain.counts[0], 0
    while counts["live"] > until and steps < 8 * STEPS_IN_A_SLICE:
        if counts["depth"] == 0:  # starting from the oldest node keeps the clusters' sizes even
            while nodes[counts["oldest"]]["slot"] < 0:
                counts["oldest"] += 1
            links[0]["node"], links[0]["distance"], counts["depth"] = counts["oldest"], np.inf, 1
        depth = counts["depth"]
        a, link = links[depth - 1]["node"], links[depth - 1]["distance"]
        nodes[a]["chained"] = 1
        if len(forest.table):
            count = _candidates_in_table(forest, chain, a, link)
        else:
            count, work = _candidates_by_bounds(forest, chain, a, link)
            steps += work
        steps += (counts["live"] + LANES * count) * forest.points.shape[1]

        # Of equally near clusters, the one before in the chain wins, and then the oldest.
        shortest = link
        for c in range(count):
            if chain.candidates[c]["distance"] < shortest:
                shortest = chain.candidates[c]["distance"]
        shortest = shortest * (1 + _TIE) + forest.resolution
        if link > shortest:
            links[depth]["node"] = len(nodes)
            for c in range(count):
                b, distance = chain.candidates[c]["node"], chain.candidates[c]["distance"]
                if distance <= shortest and b < links[depth]["node"]:
                    links[depth]["node"], links[depth]["distance"] = b, distance
            counts["depth"] += 1
        else:
            _merge(forest, a, links[depth - 2]["node"], link, counts["live"])
            counts["live"] -= 1
            counts["depth"] -= 2


@inner_kernel
def _candidates_in_table(forest: _Forest, chain: _Chain, a: int, shortest: float) -> int:
    """List the clusters outside the chain that may be as near to ``a`` as any, and count them."""
    nodes, count = forest.nodes, 0
    for slot in range(chain.counts[0]["live"]):
        b = forest.node_in[slot]
        distance = forest.table[nodes[a]["row"], nodes[b]["row"]]
        if distance <= shortest * (1 + _TIE) + forest.resolution and not nodes[b]["chained"]:
            chain.candidates[count]["node"], chain.candidates[count]["distance"] = b, distance
            count += 1
            shortest = distance if distance < shortest else shortest
    return count


@inner_kernel
def _candidates_by_bounds(
    forest: _Forest, chain: _Chain, a: int, shortest: float
) -> tuple[int, int]:
    """The same without a table. Also gives the steps that measuring the candidates took."""
    nodes, candidates, live = forest.nodes, chain.candidates, chain.counts[0]["live"]
    limit, count = _square_of_tie(shortest, forest.resolution), 0
    for at in range(0, live, LANES):
        squares = squared_distances(forest.columns, at, forest.centres, nodes[a]["slot"])
        near = squares < limit
        if near:
            store(chain.squares, 0, 0, squares)
        while near:
            lane = lowest_bit(near)
            near &= near - 1
            b, square = forest.node_in[at + lane], chain.squares[lane]
            if square < limit and not nodes[b]["chained"]:
                candidates[count]["node"], candidates[count]["distance"] = b, square
                count += 1
                most = math.sqrt(square + nodes[a]["variance"] + nodes[b]["variance"])
                most = _square_of_tie(most, forest.resolution)
                limit = most if most < limit else limit

    steps = 0
    for c in range(count - 1, -1, -1):  # the later ones tend to be nearer
        b, square = candidates[c]["node"], candidates[c]["distance"]
        distance = math.sqrt(square) if square < limit else np.inf
        if square < limit and nodes[a]["variance"] + nodes[b]["variance"] > 0:
            distance = _mean_distance(forest, chain, a, b, steps == 0)
            steps += nodes[a]["size"] * nodes[b]["size"] * forest.points.shape[1]
        candidates[c]["distance"] = distance
        if distance < shortest:
            shortest, limit = distance, _square_of_tie(distance, forest.resolution)
    return count, steps


@inner_kernel
def _mean_distance(forest: _Forest, chain: _Chain, a: int, b: int, gather: bool) -> float:
    """The points of ``a`` are gathered side by side once, for all its candidates."""
    nodes, size = forest.nodes, forest.nodes[a]["size"]
    if gather:
        point = nodes[a]["first"]
        for i in range(size):
            for column in range(forest.points.shape[1]):
                chain.members[column, i] = forest.points[point, column]
            point = nodes[point]["next"]
    total, point = filled(0.0), nodes[b]["first"]
    while point >= 0:
        for at in range(0, size, LANES):
            lengths = root(squared_distances(chain.members, at, forest.points, point))
            total += where(first_lanes(size - at), lengths, 0.0)
        point = nodes[point]["next"]
    return float(lane_sum(total) / (size * nodes[b]["size"]))


@inner_kernel
def _square_of_tie(distance: float, resolution: float) -> float:
    """A square above that of every distance that ties with this one."""
    longest = distance * (1 + 1e-9) + resolution + 1e-15
    return longest * longest


@inner_kernel
def _merge(forest: _Forest, left: int, right: int, height: float, live: int) -> None:
    """Make a new node in the left one's slot, and move the last slot into the right one's."""
    nodes, node_in, centres, table = forest.nodes, forest.node_in, forest.centres, forest.table
    number = len(nodes) - live
    new, a, b = nodes[number], nodes[left], nodes[right]
    kept, freed = a["slot"], b["slot"]
    new["size"] = a["size"] + b["size"]
    share, square = b["size"] / new["size"], 0.0
    for column in range(centres.shape[1]):
        step = centres[freed, column] - centres[kept, column]
        square += step * step
        forest.columns[column, kept] = centres[kept, column] = centres[kept, column] + share * step
        forest.columns[column, freed] = centres[freed, column] = centres[live - 1, column]
        forest.columns[column, live - 1] = np.inf
    new["variance"] = (1 - share) * (a["variance"] + share * square) + share * b["variance"]
    below = a["height"] if a["height"] > b["height"] else b["height"]
    new["height"] = height if height > below else below

    new["first"], new["last"] = a["first"], b["last"]
    nodes[a["last"]]["next"] = new["seam"] = b["first"]
    node_in[kept], new["slot"] = number, kept
    node_in[freed] = node_in[live - 1]
    nodes[node_in[freed]]["slot"] = freed
    a["slot"] = b["slot"] = -1

    row, gone = a["row"], b["row"]
    new["row"] = row
    if len(table):
        for slot in range(live - 1):
            other = nodes[node_in[slot]]["row"]
            mean = table[row, other] + share * (table[gone, other] - table[row, other])
            table[row, other] = table[other, row] = mean
