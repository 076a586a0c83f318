"""The picture as it looks when blurred: its hills, and the passes between them."""

from functools import cache

import numpy as np
from scipy.ndimage import map_coordinates

from lassolab.algorithms.perceptual.scene import Scene
from lassolab.algorithms.perceptual.trees import Tree
from lassolab.core import Floats, Indices, Points

_PIXELS = 144
_FAINTEST = 0.02  # in points under the blur; keeps the logarithm of empty space finite


class Landscape:
    """The logarithm of the number of points under a Gaussian blur of one width.

    With ``ink``, a pixel counts once however many points it holds, as on a crowded screen.

    Attributes
    ----------
    at_dots, at_groups
        The height at each dot and at each group's centre.
    summit
        For each group, the group that is reached by walking uphill along the links.
    ties
        For each two linked groups, a weight that falls steeply with the height between them.
    """

    def __init__(self, scene: Scene, links: Indices, width: float, ink: bool) -> None:
        x, y = np.rint(scene.places * (_PIXELS - 1)).astype(np.int64).T
        image = np.bincount(x * _PIXELS + y, scene.counts, _PIXELS**2).reshape(_PIXELS, _PIXELS)
        blur = _blur(width)
        self._image = np.log(blur @ (np.minimum(image, 1) if ink else image) @ blur + _FAINTEST)
        self._scene = scene
        self.at_dots = self.at(scene.dots)
        self.at_groups = self.at(scene.centres)
        passes = np.full(scene.gaps.shape, np.log(_FAINTEST) - 1)
        passes[*links] = passes[*links[::-1]] = self.lowest_between(*links)
        self.summit = _climb(self.at_groups, passes, scene.distances)
        self.ties = np.exp(2.5 * (passes - passes.max())) * (passes > np.log(_FAINTEST) - 0.5)
        self._top = self.at_groups.max() + 1
        self._tree = Tree(self._top - passes)

    def at(self, places: Points) -> Floats:
        """The height at places of the shape (..., 2)."""
        pixels = np.moveaxis(places, -1, 0) * (_PIXELS - 1)
        heights: Floats = map_coordinates(self._image, pixels, order=1, mode="nearest")
        return heights

    def lowest_between(self, i: Indices, j: Indices) -> Floats:
        """The lowest height on the straight line between groups."""
        start, end = self._scene.centres[i], self._scene.centres[j]
        steps = np.linspace(0, 1, 9)[:, None, None]
        lowest: Floats = self.at(start + steps * (end - start)).min(axis=0)
        return lowest

    def describe(self, i: Indices, j: Indices) -> list[Floats]:
        """How deep and how sure the valley is between the hills on which two groups lie."""
        first, second = self.summit[i], self.summit[j]
        apart = first != second
        merge = self._tree.meeting[first, second]
        saddle = self._top - self._tree.heights[merge]
        own_peak = np.minimum(self.at_groups[first], self.at_groups[second])
        peak = self._tree.peaks(self.at_groups).min(axis=1)[merge]
        lighter = self._tree.totals(self._scene.mass).min(axis=1)[merge] / self._scene.n
        return [
            apart * np.sqrt(np.abs(own_peak - saddle)),
            apart * np.sqrt(np.abs(peak - saddle)),
            apart * np.log1p(np.abs(np.exp(peak / 2) - np.exp(saddle / 2))),
            apart * np.sqrt(lighter),
        ]


@cache
def _blur(width: float) -> Floats:
    places = np.linspace(0, 1, _PIXELS)
    blur: Floats = np.exp(-0.5 * np.minimum(((places[:, None] - places) / width) ** 2, 100))
    return blur


def _climb(heights: Floats, passes: Floats, distances: Floats) -> Indices:
    """Step to the steepest neighbour that no dip cuts off, until there is none."""
    rise = np.where(passes > heights[:, None] - 0.05, heights - heights[:, None], 0)
    slope = rise / (distances + 1e-9)
    summit = np.where(slope.max(axis=1) > 0, slope.argmax(axis=1), np.arange(len(heights)))
    for _ in range(len(heights).bit_length()):
        summit = summit[summit]
    return summit
