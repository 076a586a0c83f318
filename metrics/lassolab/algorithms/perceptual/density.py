"""The picture as it looks when blurred."""

from functools import cache

import numpy as np

from lassolab.algorithms.perceptual.records import Rows
from lassolab.core import Floats, Indices, Points

BLUR_WIDTHS = (0.011, 0.022, 0.045, 0.09)  # as shares of the picture's longer side
_PIXELS = 112
_FAINTEST = 0.05  # in points under the blur; keeps the logarithm of empty space finite


class BlurredPicture:
    """The number of points under a Gaussian blur of each width."""

    def __init__(self, dots: Points, mass: Floats) -> None:
        image = np.bincount(_pixel(dots), mass, _PIXELS**2).astype(np.float32)
        blurred = _blurs() @ image.reshape(_PIXELS, _PIXELS) @ _blurs()
        self._images = blurred.reshape(len(BLUR_WIDTHS), -1)

    def log_density(self, places: Points) -> Rows:
        """A row for each place, and a column for each width."""
        return np.log(self._images.take(_pixel(places), axis=1).T + np.float32(_FAINTEST))


def _pixel(places: Points) -> Indices:
    x, y = np.rint(places * (_PIXELS - 1)).astype(np.int64).T
    return np.asarray(x * _PIXELS + y)


@cache
def _blurs() -> Rows:
    places = np.linspace(0, 1, _PIXELS)
    steps = (places[:, None] - places) / np.array(BLUR_WIDTHS)[:, None, None]
    return np.asarray(np.exp(-0.5 * steps**2) * (np.abs(steps) < 5), np.float32)
