"""SCHISM: maximal grid cells that are fuller than chance would make them."""

import math
from typing import ClassVar, NamedTuple

import numpy as np

from lassolab.algorithms.subspace.base import SubspaceClusterer
from lassolab.algorithms.subspace.budget import Budget, batches
from lassolab.algorithms.subspace.grid import Intervals, cut_columns
from lassolab.compute.bitsets import Bits, bit, list_members, popcount, word_count
from lassolab.compute.jit import kernel, kernel_with
from lassolab.core import Clustering, Indices, Labels, Points
from lassolab.core.limits import MAX_BINS
from lassolab.core.parameters import Rule, number, optional, whole


class Schism(SubspaceClusterer):
    """Find the maximal grid cells whose counts pass a threshold that falls with dimensionality.

    Clusters may overlap; those with the most dimensions come first. Constant columns are
    ignored. Neighbouring cells are not joined, and similar results are not merged. The grid, the
    thresholds and the order of search follow OpenSubspace.

    Parameters
    ----------
    n_bins : int or None
        ξ, the number of equal intervals into which each column's range is cut. By default 10, or
        one for each ten objects if that is fewer; see ``n_bins_``.
    significance : float
        τ, the Chernoff-Hoeffding bound on the probability that chance fills a cell so well.
    max_threshold : float
        u, a cap on the fraction of the objects that a cell of few dimensions must hold.

    References
    ----------
    .. [1] Sequeira and Zaki (2004), "SCHISM: A New Approach for Interesting Subspace Mining", ICDM.

    Examples
    --------
    A third of the objects lie close together in the first two of four dimensions.

    >>> import numpy as np
    >>> random = np.random.default_rng(0)
    >>> X = random.uniform(0, 100, (300, 4))
    >>> X[:100, :2] = random.normal(25, 1, (100, 2))
    >>> model = Schism(max_threshold=0.2)
    >>> [cluster.dims for cluster in model.fit(X).clusters_]
    [(0, 1)]
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "n_bins": optional(whole(2, MAX_BINS)),
        "significance": number(above=0, below=1),
        "max_threshold": number(above=0),
    }

    def __init__(
        self,
        *,
        n_bins: int | None = None,
        significance: float = 0.0045,
        max_threshold: float = 0.05,
    ) -> None:
        self.n_bins = n_bins
        self.significance = significance
        self.max_threshold = max_threshold

    def _cluster(self, points: Points) -> Clustering:
        n, d = points.shape
        self.n_bins_ = self.n_bins or min(10, max(2, n // 10))
        # The root's children need the count of one item. Others need that of their parent.
        least = np.array([self._threshold(max(p, 1), n, d) for p in range(d + 1)], dtype=np.int64)
        items = _frequent_items(points, self.n_bins_, least[0])
        budget = Budget("SCHISM", "Raise max_threshold or n_bins, or lower significance.")
        cells, sizes = _maximal_cells(items, least, budget)

        order = np.argsort(-np.count_nonzero(cells >= 0, axis=1), kind="stable")
        cells, offsets = cells[order], np.append(0, np.cumsum(sizes[order]))
        members = np.empty(offsets[-1], dtype=np.int32)
        inside = np.empty(word_count(n), dtype=np.uint64)
        for start, stop in batches(len(cells), d * len(inside)):
            _list_cells(cells[start:stop], items.objects, inside, members[offsets[start] :])
        return Clustering.from_arrays(offsets, members, cells >= 0, n)

    def _threshold(self, p: int, n: int, d: int) -> int:
        """The least count of a cell of ``p`` dimensions."""
        surprise = -math.log(self.significance)
        if p >= math.ceil(math.log(n) / math.log(self.n_bins_)):
            return math.ceil(n * math.sqrt(surprise / (2 * n)))
        scale = 2 * n * p // d
        bound = float(self.n_bins_) ** -p + math.sqrt(surprise / scale) if scale else math.inf
        return math.ceil(n * min(self.max_threshold, bound, 2))


class _Items(NamedTuple):
    """The frequent intervals, sorted by dimension and then by position."""

    dims: Indices
    objects: Bits


class _Path(NamedTuple):
    """The search's stack, with one row for each depth. The root is at depth 0."""

    objects: Bits  # in the node's cell
    children: Labels  # the items that extend it
    n_children: Indices
    position: Indices  # of the child being visited
    first_superset: Indices  # the results from this place in their order on contain the node
    counts: Indices  # of the newest node's children; not by depth


class _Results(NamedTuple):
    """Room for the maximal cells."""

    cells: Labels  # each one's item in every dimension, or −1
    sizes: Indices
    order: Indices  # those that contain the current node come last


def _frequent_items(points: Points, n_bins: int, least: int) -> _Items:
    intervals, dims = cut_columns(points, n_bins)
    frequent = np.zeros((len(intervals), n_bins + 1), dtype=np.bool_)
    for dim in dims:
        frequent[dim] = np.bincount(intervals[dim], minlength=n_bins + 1) >= least
    numbers = np.where(frequent, np.cumsum(frequent).reshape(frequent.shape) - 1, -1)
    objects = np.zeros((frequent.sum(), word_count(len(points))), dtype=np.uint64)
    _fill_items(intervals, numbers, objects)
    return _Items(np.nonzero(frequent)[0].copy(), objects)


def _maximal_cells(items: _Items, least: Indices, budget: Budget) -> tuple[Labels, Indices]:
    """Give each result's item in every dimension (or −1), and its number of objects."""
    n_items, words = items.objects.shape
    d = len(least) - 1
    path = _Path(
        np.empty((d + 1, words), dtype=np.uint64),
        np.empty((d + 1, n_items), dtype=np.int32),
        np.zeros(d + 1, dtype=np.int64),
        np.zeros(d + 1, dtype=np.int64),
        np.zeros(d + 1, dtype=np.int64),
        np.empty(n_items, dtype=np.int64),
    )
    path.objects[0] = ~np.uint64(0)
    path.children[0] = np.arange(n_items)
    path.n_children[0], path.position[0] = n_items, -1
    cells = np.empty((0, d), dtype=np.int32)
    sizes, order = np.empty((2, 0), dtype=np.int64)
    depth = count = 0
    while depth >= 0:
        if count == len(cells):
            room = count + count // 2 + 256
            cells.resize((room, d), refcheck=False)
            sizes, order = np.resize(sizes, room), np.resize(order, room)
        results = _Results(cells, sizes, order)
        depth, count, steps = _explore(
            items, least, path, results, depth, count, budget.steps_per_call
        )
        budget.spend(steps)
        budget.check_result(count, sizes[:count].sum(), d)
    return cells[:count], sizes[:count]


@kernel
def _fill_items(intervals: Intervals, numbers: Indices, objects: Bits) -> None:
    for dim in range(len(intervals)):
        for member in range(intervals.shape[1]):
            item = numbers[dim, intervals[dim, member]]
            if item >= 0:
                objects[item, member >> 6] |= bit(member)


@kernel
def _explore(
    items: _Items,
    least: Indices,
    path: _Path,
    results: _Results,
    depth: int,
    count: int,
    steps_per_call: int,
) -> tuple[int, int, int]:
    """Go on with the search until it ends (depth −1), the results are full, or a pause is due.

    Returns the depth, the number of results and the steps taken.
    """
    item_dims, item_objects = items
    objects, children, n_children, position, first_superset, _ = path
    cells, sizes, order = results
    settled = len(least) - 1  # the depth from which the threshold stays the same
    while settled and least[settled - 1] == least[-1]:
        settled -= 1
    words = objects.shape[1]
    steps = 0
    while depth >= 0 and count < len(cells) and steps < steps_per_call:
        position[depth] += 1
        if position[depth] == n_children[depth]:
            depth -= 1
            continue
        item, below = children[depth, position[depth]], depth + 1
        size = 0
        for word in range(words):
            objects[below, word] = objects[depth, word] & item_objects[item, word]
            size += popcount(objects[below, word])
        n_kept, moves = _list_children(item_objects, path, depth, least[below], below >= settled)
        steps += moves + (n_children[depth] - position[depth]) * (4 + words // 4)

        # Keeping the results that contain the node last makes the test for maximality local.
        first = count
        for place in range(count - 1, first_superset[depth] - 1, -1):
            result = order[place]
            if cells[result, item_dims[item]] == item:
                first -= 1
                order[place], order[first] = order[first], result
        known, tests = _is_known(item_dims, children[below, :n_kept], cells, order[first:count])
        steps += 4 * (count - first_superset[depth]) + 2 * tests + 20
        if known:
            continue
        if n_kept:
            depth = below
            n_children[depth], position[depth], first_superset[depth] = n_kept, -1, first
            continue
        for dim in range(cells.shape[1]):
            cells[count, dim] = -1
        for level in range(below):
            chosen = children[level, position[level]]
            cells[count, item_dims[chosen]] = chosen
        sizes[count], order[count] = size, count
        count += 1
    return depth, count, steps


@kernel_with(inline="always")
def _list_children(
    item_objects: Bits, path: _Path, depth: int, least: int, rarest_first: bool
) -> tuple[int, int]:
    """List the later siblings that extend the new node. Returns their number, and the moves made.

    Once the threshold has settled, any order of children gives the same maximal cells. Taking the
    rarest first then spares a walk through the subsets of a large cell.
    """
    objects, children, counts, below = path.objects, path.children, path.counts, depth + 1
    n_kept = moves = 0
    for place in range(path.position[depth] + 1, path.n_children[depth]):
        sibling = children[depth, place]
        common = 0
        for word in range(objects.shape[1]):
            common += popcount(objects[below, word] & item_objects[sibling, word])
        if common < least:
            continue
        slot = n_kept
        while rarest_first and slot and counts[slot - 1] > common:
            children[below, slot], counts[slot] = children[below, slot - 1], counts[slot - 1]
            slot -= 1
        children[below, slot], counts[slot] = sibling, common
        moves += n_kept - slot
        n_kept += 1
    return n_kept, moves


@kernel_with(inline="always")
def _is_known(
    item_dims: Indices, children: Labels, cells: Labels, supersets: Indices
) -> tuple[bool, int]:
    """Whether one result holds the node and all its children, so that nothing new lies below."""
    tests = 0
    for result in supersets:
        held = 0
        while held < len(children) and cells[result, item_dims[children[held]]] == children[held]:
            held += 1
        tests += held + 1
        if held == len(children):
            return True, tests
    return False, tests


@kernel
def _list_cells(cells: Labels, item_objects: Bits, inside: Bits, members: Labels) -> None:
    filled = 0
    for cell in range(len(cells)):
        for word in range(len(inside)):
            inside[word] = ~np.uint64(0)
        for dim in range(cells.shape[1]):
            item = cells[cell, dim]
            if item >= 0:
                for word in range(len(inside)):
                    inside[word] &= item_objects[item, word]
        filled += list_members(inside, members[filled:])
