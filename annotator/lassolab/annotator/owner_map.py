"""Which dot is on top at each pixel. With that known, recolouring any set is one lookup."""

import itertools
import math

import numpy as np

from lassolab.core import Floats, Indices


class OwnerMap:
    """Round dots on a grid of pixels, later dots above earlier ones.

    Every dot's centre must be within ``radius`` of the grid.

    Attributes
    ----------
    top
        For each row and column, the place of its top dot in ``x`` and ``y``, or −1.
    """

    def __init__(self, x: Floats, y: Floats, radius: float, width: int, height: int) -> None:
        pad = math.ceil(radius) + 1
        centres = np.full((height + 2 * pad, width + 2 * pad), -1, dtype=np.int32)
        pixel = (y + pad).astype(np.intp) * centres.shape[1] + (x + pad).astype(np.intp)
        np.maximum.at(centres.reshape(-1), pixel, np.arange(len(x), dtype=np.int32))

        self.top = np.full((height, width), -1, dtype=np.int32)
        for down, right in itertools.product(range(-pad, pad + 1), repeat=2):
            if math.hypot(down, right) <= radius:
                shifted = centres[pad + down :, pad + right :][:height, :width]
                np.maximum(self.top, shifted, out=self.top)

    def sample(self, spacing: int) -> Indices:
        """One visible dot from each square of this side that has any."""
        height, width = self.top.shape
        rows = np.maximum.reduceat(self.top, np.arange(0, width, spacing), axis=1)
        squares = np.maximum.reduceat(rows, np.arange(0, height, spacing), axis=0)
        return np.unique(squares[squares >= 0]).astype(np.int64)
