"""Which points a brush touches."""

import numpy as np

from lassolab.core import Floats, Indices, Mask, Points

_BATCH = 16_384  # pairs of a segment and a point: few enough to stay in the processor's cache


def near_path(x: Floats, y: Floats, path: Points, radius: float) -> Mask:
    """Find the points within a radius of an open path. They must be sorted by y."""
    touched = np.zeros(len(x), dtype=bool)
    if len(path):
        (left, low), (right, high) = path.min(axis=0) - radius, path.max(axis=0) + radius
        first, end = y.searchsorted(low), y.searchsorted(high, "right")
        near = first + np.flatnonzero((x[first:end] >= left) & (x[first:end] <= right))
        # In radii from the path's start, the squares of distances neither overflow nor vanish.
        across, up = (x[near] - path[0, 0]) / radius, (y[near] - path[0, 1]) / radius
        corners = (np.vstack([path, path[-1]]) - path[0]) / radius
        found = np.zeros(len(near), dtype=bool)
        _mark(found, np.arange(len(near)), across, up, corners)
        touched[near] = found
    return touched


def _mark(found: Mask, places: Indices, x: Floats, y: Floats, path: Points) -> None:
    """Mark the points within 1 of a path. Each half of it looks only at those in its own box."""
    (left, low), (right, high) = path.min(axis=0) - 1, path.max(axis=0) + 1
    is_near = (x >= left) & (x <= right) & (y >= low) & (y <= high) & ~found[places]
    if len(path) == 2:  # most of the box of a long, slanting segment is far from it
        step_x, step_y = path[1] - path[0]
        aside = (x - path[0, 0]) * step_y - (y - path[0, 1]) * step_x
        is_near &= np.abs(aside) <= 2 * np.hypot(step_x, step_y)  # with room for rounding
    elif (spread := np.hypot(right - left - 2, high - low - 2)) < 1:  # as are a dab's corners
        is_near &= (x - path[0, 0]) ** 2 + (y - path[0, 1]) ** 2 <= (1.001 + spread) ** 2
    near = np.flatnonzero(is_near)
    places, x, y = places[near], x[near], y[near]
    if len(path) == 2 or len(path) * len(places) <= _BATCH:
        found[places] = _within_one(x, y, path)
    else:
        middle = len(path) // 2
        _mark(found, places, x, y, path[: middle + 1])
        _mark(found, places, x, y, path[middle:])


def _within_one(x: Floats, y: Floats, path: Points) -> Mask:
    step_x, step_y = np.diff(path, axis=0).T[:, :, None]
    from_x, from_y = x - path[:-1, :1], y - path[:-1, 1:]
    squared_length = np.maximum(step_x**2 + step_y**2, np.finfo(float).tiny)
    along = np.clip(from_x * step_x + from_y * step_y, 0, squared_length) / squared_length
    squared_distance = (from_x - along * step_x) ** 2 + (from_y - along * step_y) ** 2
    return np.asarray((squared_distance <= 1).any(axis=0))
