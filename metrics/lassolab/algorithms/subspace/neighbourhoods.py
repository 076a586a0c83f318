"""ε-neighbourhoods and their connected cores, narrowed one dimension at a time."""

import math
import sys
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from lassolab.algorithms.subspace.budget import Budget
from lassolab.algorithms.subspace.components import find_root, join
from lassolab.compute.jit import kernel
from lassolab.core import Floats, Indices, Labels, Points
from lassolab.core.limits import MAX_NEIGHBOURS

_Neighbours: TypeAlias = NDArray[np.uint32]  # unsigned, which spares kernels a test of each index

_NOT_CORE = 2**31 - 1
_UNSEEN = -1


class Cores(NamedTuple):
    """The core objects of a subspace, in rising order, with a row for each in every array."""

    objects: Labels
    labels: Labels  # of their connected components
    densities: Floats
    spans: Indices  # where each one's neighbours start and stop on the stack
    top: int  # where the stack's free part starts; 0 for the empty subspace
    only_dim: int = -1  # set if the subspace has one dimension


class _CoreRule(NamedTuple):
    """Who is a neighbour, and who is core."""

    eps: float
    squared_eps: float
    min_points: float
    power: int


class _Stack(NamedTuple):
    """The neighbour lists along the search's path, with the squared distance to each neighbour."""

    neighbours: _Neighbours
    squares: Floats


class _Found(NamedTuple):
    """Room for the cores of the subspace in hand, laid out as in `Cores`."""

    objects: Labels
    densities: Floats
    spans: Indices


class _Components(NamedTuple):
    """Working space for connecting cores. The first two are by object, and the others by core."""

    seed_of: Labels  # the core from which it was reached, or _UNSEEN or _NOT_CORE
    row_of: Labels
    queue: Labels
    parents: Labels
    sizes: Labels


class _Cursor(NamedTuple):
    """How far the narrowing of a subspace's cores has come."""

    row: int  # of the next core to narrow
    n_found: int
    top: int  # where the stack's free part starts


def squared_radius(eps: float) -> float:
    """The largest number whose square root is at most ``eps``: the same test, without the root."""
    limit = min(eps * eps, sys.float_info.max)
    while math.sqrt(limit) > eps:
        limit = math.nextafter(limit, 0)
    while math.sqrt(wider := math.nextafter(limit, math.inf)) <= eps < math.inf:
        limit = wider
    return limit


class Neighbourhoods:
    """Finds the cores of each subspace of a depth-first search from those of its parent.

    Objects are neighbours if they are within ``eps`` in each dimension and in Euclidean distance.
    An object's density is the sum of (1 − (distance / eps)²) ** ``power`` over its neighbours,
    itself included, and it is core if that reaches ``min_points``. Components of fewer than
    ``min_size`` cores are dropped. In one dimension, every neighbour weighs 1.

    The neighbour lists along the search's path lie on one stack. In one dimension they are
    windows on the sorted column, and so take no room.
    """

    def __init__(
        self,
        points: Points,
        budget: Budget,
        eps: float,
        min_points: float,
        min_size: int = 1,
        power: int = 0,
    ) -> None:
        n = len(points)
        self._columns = np.array(points.T, order="C")
        self._budget = budget
        self._eps = float(eps)
        self._min_points = float(min_points)
        self._min_size = int(min_size)
        self._rule = _CoreRule(self._eps, squared_radius(self._eps), self._min_points, int(power))
        self._stack = _Stack(np.empty(4 * n, dtype=np.uint32), np.empty(4 * n))
        self._found = _Found(np.empty(n, np.int32), np.empty(n), np.empty((n, 2), np.int64))
        self._components = _Components(*np.full((5, n), _NOT_CORE, dtype=np.int32))
        objects, densities, spans = self._found
        self.root = Cores(objects, objects, densities, spans, top=0)

    def extend(self, cores: Cores, dim: int, sibling: Cores) -> Cores | None:
        """Add a dimension. Only objects that are also among ``sibling`` can stay core."""
        if cores.top == 0:
            return self._along(dim)
        columns = self._columns[dim], self._columns[cores.only_dim]
        found, most_steps = self._found, self._budget.steps_per_call
        cursor = _Cursor(row=0, n_found=0, top=cores.top)
        while cursor.row < len(cores.objects):
            self._reserve(cursor.top + len(found.objects))
            cursor, steps = _narrow(
                cores, sibling.objects, columns, self._rule, self._stack, found, cursor, most_steps
            )
            self._budget.spend(steps)
        count, top = cursor.n_found, cursor.top
        if count < self._min_size:
            return None
        self._budget.spend(top - cores.top)
        labels = np.empty(count, dtype=np.int32)
        count = _connect(found, self._stack.neighbours, self._min_size, self._components, labels)
        if count == 0:
            return None
        objects, densities = found.objects[:count].copy(), found.densities[:count].copy()
        return Cores(objects, labels[:count], densities, found.spans[:count].copy(), top)

    def _along(self, dim: int) -> Cores | None:
        order = np.argsort(self._columns[dim])
        values = self._columns[dim][order]
        with np.errstate(over="ignore"):
            starts = np.searchsorted(values, values - self._eps, side="left")
            stops = np.searchsorted(values, values + self._eps, side="right")
        places = np.flatnonzero(stops - starts >= self._min_points)
        before, after = places[:-1], places[1:]
        labels = np.zeros(len(places), dtype=np.int32)
        labels[1:] = np.cumsum((stops[before] <= after) & (starts[after] > before))
        large = np.flatnonzero(np.bincount(labels)[labels] >= self._min_size)
        if len(large) == 0:
            return None
        rising = large[np.argsort(order[places[large]])]
        places = places[rising]
        self._stack.neighbours[: len(order)] = order
        spans = np.column_stack([starts[places], stops[places]])
        densities = (spans[:, 1] - spans[:, 0]).astype(np.float64)
        objects = order[places].astype(np.int32)
        return Cores(objects, labels[rising], densities, spans, len(order), only_dim=dim)

    def _reserve(self, size: int) -> None:
        if size <= len(self._stack.neighbours):
            return
        if size > MAX_NEIGHBOURS:
            raise self._budget.refusal(MAX_NEIGHBOURS, "pairs of neighbours held at once")
        room = min(size + size // 2, MAX_NEIGHBOURS)
        for array in self._stack:
            array.resize(room, refcheck=False)  # no views of the stack are kept


@kernel
def _narrow(
    cores: Cores,
    allowed: Labels,
    columns: tuple[Floats, Floats],
    rule: _CoreRule,
    stack: _Stack,
    found: _Found,
    cursor: _Cursor,
    steps_per_call: int,
) -> tuple[_Cursor, int]:
    """Filter the cores' neighbour lists onto the stack, and write down those still core.

    ``columns`` are the one that is added, and the cores' own if they have only one. It pauses when
    the stack may be too short for another list. Returns the new cursor and the steps taken.
    """
    parents, parent_spans, only_dim = cores.objects, cores.spans, cores.only_dim
    column, sorted_column = columns
    eps, limit, min_points, power = rule
    neighbours, squares = stack
    objects, densities, spans = found
    row, count, top = cursor
    place = steps = 0
    while row < len(parents) and top + len(column) <= len(neighbours) and steps < steps_per_call:
        core = parents[row]
        start, stop = np.uint64(parent_spans[row, 0]), np.uint64(parent_spans[row, 1])
        row += 1
        while place < len(allowed) - 1 and allowed[place] < core:
            place += 1
        if allowed[place] != core:
            continue
        centre, sorted_centre = column[core], sorted_column[core]
        low, high = centre - eps, centre + eps
        end = np.uint64(top)
        for i in range(start, stop):
            other = neighbours[i]
            value = column[other]
            before = squares[i] if only_dim < 0 else (sorted_column[other] - sorted_centre) ** 2
            square = before + (value - centre) * (value - centre)
            neighbours[end], squares[end] = other, square
            end += np.uint64((square <= limit) & (value >= low) & (value <= high))
        steps += parent_spans[row - 1, 1] - parent_spans[row - 1, 0] + 10
        n_near = int(np.int64(end)) - top
        density = float(n_near)
        if power > 0 and density >= min_points:
            density = 0.0
            for i in range(np.uint64(top), end):
                weight = 1 - squares[i] / eps / eps
                density += weight if power == 1 else weight * weight
        if density >= min_points:
            objects[count], densities[count] = core, density
            spans[count, 0], spans[count, 1] = top, end
            count += 1
            top += n_near
    return _Cursor(row, count, top), steps


@kernel
def _connect(
    found: _Found, neighbours: _Neighbours, min_size: int, components: _Components, labels: Labels
) -> int:
    """Label the cores by component, move those of large ones to the front, and count them."""
    objects, densities, spans = found
    seed_of, row_of, queue, parents, sizes = components
    for row in range(len(labels)):
        seed_of[objects[row]], row_of[objects[row]] = _UNSEEN, row
        parents[row], sizes[row] = row, 0
    for seed in range(len(labels)):
        if seed_of[objects[seed]] != _UNSEEN:
            continue
        seed_of[objects[seed]], queue[0], waiting = seed, seed, 1
        reached = 1
        while waiting and reached < len(labels):
            waiting -= 1
            row = queue[waiting]
            for i in range(np.uint64(spans[row, 0]), np.uint64(spans[row, 1])):
                other = neighbours[i]
                if seed_of[other] >= seed:
                    continue
                if seed_of[other] == _UNSEEN:
                    seed_of[other], queue[waiting] = seed, row_of[other]
                    waiting, reached = waiting + 1, reached + 1
                else:  # rounding made this pair neighbours in one direction only
                    join(parents, seed, seed_of[other])
    for row in range(len(labels)):
        labels[row] = find_root(parents, seed_of[objects[row]])
        sizes[labels[row]] += 1
        seed_of[objects[row]] = _NOT_CORE
    count = 0
    for row in range(len(labels)):
        if sizes[labels[row]] >= min_size:
            objects[count], labels[count] = objects[row], labels[row]
            densities[count] = densities[row]
            spans[count, 0], spans[count, 1] = spans[row, 0], spans[row, 1]
            count += 1
    return count
