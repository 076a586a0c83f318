"""Which dot is on top at each pixel. With that known, recolouring any set is one lookup."""

import math
from typing import NamedTuple

import numpy as np

from lassolab.core.arrays import Floats, Indices


class OwnerMap(NamedTuple):
    """One entry for each pixel that a dot covers."""

    pixels: Indices  # counted row by row
    owners: Indices  # the number of the top dot
    depths: Indices  # how many dots lie there


def owner_map(x: Floats, y: Floats, radius: float, width: int, height: int) -> OwnerMap:
    """Lay round dots on a grid of pixels, later ones above earlier ones.

    Each is centred on the nearest corner of a pixel, and must be within ``radius`` of the grid.
    """
    pad = math.ceil(radius) + 1
    centres = np.full((height + 2 * pad, width + 2 * pad), -1, dtype=np.int32)
    row, column = (y + (pad + 0.5)).astype(np.intp), (x + (pad + 0.5)).astype(np.intp)
    cells = row * centres.shape[1] + column
    centres.reshape(-1)[cells] = np.arange(len(x), dtype=np.int32)  # the last one stays
    counts = np.bincount(cells, minlength=centres.size).astype(np.int32).reshape(centres.shape)

    top = np.full((height, width), -1, dtype=np.int32)
    depth = np.zeros_like(top)
    # A disc is a stack of rows. From its rim to its middle they widen, so each extends the last.
    row_top = np.full((len(centres), width), -1, dtype=np.int32)
    row_depth = np.zeros_like(row_top)
    reached = 0
    for rise in range(pad, 0, -1):
        while math.hypot(rise - 0.5, reached + 0.5) <= radius:
            for right in (pad - reached, pad + reached + 1):
                np.maximum(row_top, centres[:, right : right + width], out=row_top)
                row_depth += counts[:, right : right + width]
            reached += 1
        if reached:
            for down in (pad + rise, pad + 1 - rise):
                np.maximum(top, row_top[down : down + height], out=top)
                depth += row_depth[down : down + height]
    covered = np.flatnonzero(top >= 0)
    return OwnerMap(covered, *(grid.take(covered).astype(np.int64) for grid in (top, depth)))
