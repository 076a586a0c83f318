"""Which points a loop encloses."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lassolab.annotator.brush import near_path
from lassolab.core import Floats, Labels, Mask, Points, check_points, read_only

_MANY = 1_000  # points level with one edge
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
            found = _wound(self._x, self._y, vertices)
        else:
            found = near_path(self._x, self._y, vertices, radius)
        selected = read_only(found.take(self._rank))
        self._last = _Tested(vertices.copy(), radius, selected)
        return selected


def _check_pairs(pairs: ArrayLike) -> Points:
    is_empty_list = isinstance(pairs, list | tuple | np.ndarray) and len(pairs) == 0
    return np.empty((0, 2)) if is_empty_list else check_points(pairs, columns=2)


def _wound(x: Floats, y: Floats, lasso: Points) -> Mask:
    """Apply the winding rule to points that are sorted by y."""
    edges = _edges(lasso)
    first = y.searchsorted(edges[1])
    counts = y.searchsorted(edges[3], "right") - first
    winding = np.zeros(len(x), dtype=np.int32)
    on_line = np.zeros(len(x), dtype=bool)

    for edge in (counts >= _MANY).nonzero()[0]:
        level = slice(first[edge], first[edge] + counts[edge])
        turns, touches = _meet(x[level], y[level], edges[:, edge])
        winding[level] += turns
        on_line[level] |= touches

    # Edges that meet few points are taken together, as a step of Python for each would dominate.
    counts[counts >= _MANY] = 0
    ends = counts.cumsum()
    cuts = ends.searchsorted(np.arange(0, ends[-1] + _BATCH, _BATCH), "right").tolist()
    for batch in map(slice, cuts, cuts[1:]):
        each = counts[batch]
        point = (first[batch] - each.cumsum() + each).repeat(each) + np.arange(each.sum())
        turns, touches = _meet(x[point], y[point], edges[:, batch].repeat(each, axis=1))
        np.add.at(winding, point, turns)
        on_line[point[touches]] = True

    inside: Mask = (winding != 0) | on_line
    return inside


def _edges(lasso: Points) -> Floats:
    """A column for each edge: its foot, its head, the direction between them, and its turn."""
    start = lasso.T.copy()
    end = np.concatenate([start[:, 1:], start[:, :1]], axis=1)
    rising = end[1] > start[1]
    # Each edge is taken from its lower end, so both directions of a stroke round alike.
    foot, head = np.where(rising, start, end), np.where(rising, end, start)
    # Scaling by a power of two is exact, and keeps products from overflowing or vanishing.
    step = head - foot
    step = np.ldexp(step, -np.frexp(np.maximum(abs(step[0]), step[1]))[1])
    return np.concatenate([foot, head, step, np.where(rising, 1.0, -1.0)[np.newaxis]])


def _meet(x: Floats, y: Floats, edges: Floats) -> tuple[Labels, Mask]:
    """For points level with their edges: what each adds to its winding, and whether it is on it."""
    foot_x, foot_y, head_x, head_y, step_x, step_y, turn = edges
    along, across = step_x * (y - foot_y), step_y * (x - foot_x)
    touches = along == across
    if touches.any():
        touches &= (x >= np.minimum(foot_x, head_x)) & (x <= np.maximum(foot_x, head_x))
    return ((along > across) & (y < head_y)) * turn.astype(np.int32), touches
