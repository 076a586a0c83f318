"""Which points a loop encloses."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lassolab.annotator.brush import near_path
from lassolab.core import Floats, Indices, Mask, Points, check_points, read_only

_MANY_POINTS = 1_500  # level with one edge, which then gets a step of Python to itself
_BATCH = 8_192  # pairs of an edge and a point: few enough to stay in the processor's cache


def points_in_lasso(points: ArrayLike, lasso: ArrayLike) -> Mask:
    """Find the points that a stroke encloses, once its end is joined to its start.

    The rule is non-zero winding, so both lobes of a figure of eight count, and so does what is
    circled twice. A point on the line is inside. Fewer than three vertices enclose nothing.

    Parameters
    ----------
    points : array-like of shape (n, 2)
    lasso : array-like of shape (m, 2)
        The stroke's vertices, in either direction.

    Returns
    -------
    ndarray of bool, of shape (n,)

    Examples
    --------
    >>> points_in_lasso([(1, 1), (5, 5)], lasso=[(0, 0), (3, 0), (0, 3)]).tolist()
    [True, False]
    """
    points, lasso = _check_pairs(points), _check_pairs(lasso)
    inside = np.zeros(len(points), dtype=bool)
    if len(lasso):
        (left, low), (right, high) = lasso.min(axis=0), lasso.max(axis=0)
        x, y = points.T
        near = np.flatnonzero((x >= left) & (x <= right) & (y >= low) & (y <= high))
        inside[near] = SortedPoints(points.take(near, axis=0)).enclosed(lasso)
    return inside


class _Tested(NamedTuple):
    vertices: Points
    radius: float | None
    selected: Mask


class SortedPoints:
    """Points sorted by y once, so that each edge of a lasso meets only those level with it."""

    def __init__(self, points: Points) -> None:
        self.points = points
        order = np.argsort(points[:, 1])
        self._x, self._y = points.take(order, axis=0).T.copy()
        self._rank = np.empty_like(order)
        self._rank[order] = np.arange(len(order))
        self._last: _Tested | None = None

    def enclosed(self, lasso: Points) -> Mask:
        """As `points_in_lasso`, for a lasso that has been checked."""
        if len(lasso) < 3:
            return np.zeros(len(self._rank), dtype=bool)
        return self._select(lasso, None)

    def brushed(self, path: Points, radius: float) -> Mask:
        """Find the points within a radius of a path."""
        return self._select(path, radius)

    def _select(self, vertices: Points, radius: float | None) -> Mask:
        # A stroke is asked about twice in a row: to tell what it means, and then to apply it.
        last = self._last
        if last and last.radius == radius and np.array_equal(last.vertices, vertices):
            return last.selected
        if radius is None:
            found = _inside_by_winding(self._x, self._y, vertices)
        else:
            found = near_path(self._x, self._y, vertices, radius)
        selected = read_only(found.take(self._rank))
        self._last = _Tested(vertices.copy(), radius, selected)
        return selected


def _check_pairs(pairs: ArrayLike) -> Points:
    is_empty_list = isinstance(pairs, list | tuple | np.ndarray) and len(pairs) == 0
    return np.empty((0, 2)) if is_empty_list else check_points(pairs, columns=2)


class _Edges(NamedTuple):
    """Edges of a lasso, each from its lower end, so that both directions round alike."""

    foot_x: Floats
    foot_y: Floats
    head_x: Floats
    head_y: Floats
    step_x: Floats  # from foot to head, at any scale
    step_y: Floats
    turn: Floats  # 1 if it was drawn upwards, and else -1


def _inside_by_winding(x: Floats, y: Floats, lasso: Points) -> Mask:
    """Apply the winding rule to points that are sorted by y."""
    table = _edge_table(lasso)
    edges = _Edges(*table)
    first = y.searchsorted(edges.foot_y)
    counts = y.searchsorted(edges.head_y, "right") - first
    crowded = (counts >= _MANY_POINTS).nonzero()[0].tolist()
    # A loop cannot wind more often than it turns from down to up, so a byte nearly always does.
    reversals = np.count_nonzero(edges.turn[1:] != edges.turn[:-1])
    winding = np.zeros(len(x), dtype=np.int8 if reversals < 250 else np.int32)
    on_line = np.zeros(len(x), dtype=bool)

    def test(points: Indices, their_edges: Floats) -> None:
        turns, touches = _crossings(x[points], y[points], _Edges(*their_edges))
        np.add.at(winding, points, turns.astype(winding.dtype, copy=False))
        on_line[points[touches]] = True

    # Most of a crowd lies wholly to one side of an edge, where a comparison settles it.
    unsettled: dict[int, Indices] = {}
    n_unsettled = 0
    for edge in crowded:
        start = first[edge]
        left, right = sorted((edges.foot_x[edge], edges.head_x[edge]))
        level = x[start : start + counts[edge]]
        is_left = level < left
        below_head = winding[start : y.searchsorted(edges.head_y[edge])]
        add_turn = np.add if edges.turn[edge] > 0 else np.subtract
        add_turn(below_head, is_left[: len(below_head)].view(np.int8), out=below_head)
        unsettled[edge] = start + ((level <= right) & ~is_left).nonzero()[0]
        n_unsettled += len(unsettled[edge])
        if n_unsettled >= _BATCH or edge == crowded[-1]:
            sizes = list(map(len, unsettled.values()))
            their_edges = table[:, list(unsettled)].repeat(sizes, axis=1)
            test(np.concatenate(list(unsettled.values())), their_edges)
            unsettled, n_unsettled = {}, 0

    # The other edges are taken together, as a step of Python for each would dominate.
    counts[crowded] = 0
    ends = counts.cumsum()
    cuts = ends.searchsorted(np.arange(0, ends[-1] + _BATCH, _BATCH), "right").tolist()
    for batch in map(slice, cuts, cuts[1:]):
        each = counts[batch]
        points = (first[batch] - each.cumsum() + each).repeat(each) + np.arange(each.sum())
        test(points, table[:, batch].repeat(each, axis=1))

    inside: Mask = (winding != 0) | on_line
    return inside


def _edge_table(lasso: Points) -> Floats:
    """A column for each edge, and a row for each field of `_Edges`."""
    start = lasso.T.copy()
    end = np.concatenate([start[:, 1:], start[:, :1]], axis=1)
    rising = end[1] > start[1]
    foot, head = np.where(rising, start, end), np.where(rising, end, start)
    # Scaling by a power of two is exact, and keeps products from overflowing or vanishing.
    step = head - foot
    _, exponent = np.frexp(np.maximum(abs(step[0]), step[1]))
    turn = np.where(rising, 1.0, -1.0)
    return np.concatenate([foot, head, np.ldexp(step, -exponent), turn[np.newaxis]])


def _crossings(x: Floats, y: Floats, edges: _Edges) -> tuple[NDArray[np.int8], Mask]:
    """For points level with their edges: what each adds to its winding, and whether it is on it."""
    along, across = edges.step_x * (y - edges.foot_y), edges.step_y * (x - edges.foot_x)
    touches = along == across
    if touches.any():
        left, right = np.minimum(edges.foot_x, edges.head_x), np.maximum(edges.foot_x, edges.head_x)
        touches &= (x >= left) & (x <= right)
    crosses = (along > across) & (y < edges.head_y)
    return np.multiply(crosses, edges.turn.astype(np.int8)), touches
