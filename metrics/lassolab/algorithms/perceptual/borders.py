"""What parts the two sides of each merge in a tree: their shapes, and the border between them."""

import numpy as np

from lassolab.algorithms.perceptual.density import Landscape
from lassolab.algorithms.perceptual.scene import Scene
from lassolab.algorithms.perceptual.trees import Tree
from lassolab.core import Floats, Indices

_LEAST_VARIANCE = 0.006**2  # nothing looks thinner than a dot


class Borders:
    """Describes the merges of any tree over one scene's groups."""

    def __init__(self, scene: Scene, links: Indices, landscapes: list[Landscape]) -> None:
        self._scene, self._links, self._landscapes = scene, links, landscapes
        x, y = scene.dots.T
        self._moments = [
            scene.group_mean(value) * scene.mass for value in (x, y, x * x, x * y, y * y)
        ]
        spacing = np.sqrt(scene.spacing[links].prod(axis=0))
        self._touch = np.exp(-((scene.gaps[*links] / (spacing + 0.01)) ** 2)) + 1e-3
        self._passes = [land.lowest_between(*links) for land in landscapes]

    def describe(self, tree: Tree) -> list[Floats]:
        """Columns with one value for each merge."""
        return [*self._shapes(tree), *self._border(tree)]

    def _shapes(self, tree: Tree) -> list[Floats]:
        """Take each side for a Gaussian: how far apart are they, and how much better are two?"""
        mass = tree.totals(self._scene.mass)
        sums = np.array([tree.totals(moment) for moment in self._moments])
        x, y, xx, xy, yy = _gaussian(sums / mass)
        *_, all_xx, all_xy, all_yy = _gaussian(sums.sum(axis=2) / mass.sum(axis=1))
        dx, dy = x[:, 0] - x[:, 1], y[:, 0] - y[:, 1]
        a, b, c = xx.mean(axis=1), xy.mean(axis=1), yy.mean(axis=1)
        apart = (c * dx**2 - 2 * b * dx * dy + a * dy**2) / (a * c - b**2)
        areas, area = np.log(xx * yy - xy**2) / 2, np.log(all_xx * all_yy - all_xy**2) / 2
        share = mass / mass.sum(axis=1, keepdims=True)
        gain = area - (share * (areas - np.log(share))).sum(axis=1)
        return [
            np.log(apart + 1),
            np.arcsinh(5 * gain),
            areas.min(axis=1),
            np.log(all_xx + all_yy) - area,
        ]

    def _border(self, tree: Tree) -> list[Floats]:
        """How narrow the border is, and how much fainter than the fainter side."""
        scene, merges = self._scene, len(tree.heights)
        across = tree.meeting[*self._links]
        contact = np.bincount(across, self._touch, merges) + 1e-3
        degree = np.bincount(self._links.ravel(), np.tile(self._touch, 2)).astype(np.float64)
        columns = [np.log(contact / np.sqrt(tree.totals(degree).min(axis=1)))]
        mass = tree.totals(scene.mass)
        for land, passes in zip(self._landscapes, self._passes, strict=True):
            border = np.bincount(across, self._touch * np.exp(passes), merges) / contact + 0.02
            sides = tree.totals(scene.mass * np.exp(land.at_groups)) / mass
            fainter = sides.min(axis=1)
            columns += [
                np.arcsinh(2 * np.log(fainter / border)),
                np.arcsinh(np.sqrt(fainter) - np.sqrt(border)),
            ]
        return columns


def _gaussian(moments: Floats) -> tuple[Floats, ...]:
    x, y, xx, xy, yy = moments
    return x, y, xx - x * x + _LEAST_VARIANCE, xy - x * y, yy - y * y + _LEAST_VARIANCE
