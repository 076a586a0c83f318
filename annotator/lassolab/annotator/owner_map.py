"""Which dot is on top at each pixel. With that known, recolouring any set is one lookup."""

import itertools
import math

import numpy as np

from lassolab.core import Floats, Indices


def owner_map(
    x: Floats, y: Floats, radius: float, width: int, height: int
) -> tuple[Indices, Indices]:
    """Lay round dots on a grid of pixels, later ones above earlier ones.

    Each is centred on the nearest corner of a pixel, and must be within ``radius`` of the grid.

    Returns
    -------
    covered, owners
        The pixels that dots cover, counted row by row, and the place in ``x`` of each one's top dot.
    """
    pad = math.ceil(radius) + 1
    centres = np.full((height + 2 * pad, width + 2 * pad), -1, dtype=np.int32)
    row, column = (y + (pad + 0.5)).astype(np.intp), (x + (pad + 0.5)).astype(np.intp)
    places = np.arange(len(x), dtype=np.int32)
    np.maximum.at(centres.reshape(-1), row * centres.shape[1] + column, places)

    top = np.full((height, width), -1, dtype=np.int32)
    for down, right in itertools.product(range(-pad, pad + 1), repeat=2):
        if math.hypot(down - 0.5, right - 0.5) <= radius:
            np.maximum(top, centres[pad + down :, pad + right :][:height, :width], out=top)
    covered = np.flatnonzero(top >= 0)
    return covered, top.reshape(-1)[covered].astype(np.int64)
