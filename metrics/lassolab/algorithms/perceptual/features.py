"""What the networks are told about each pair of groups, and about each dot."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import minimum_spanning_tree

from lassolab.algorithms.perceptual.borders import Borders
from lassolab.algorithms.perceptual.density import Landscape
from lassolab.algorithms.perceptual.direction import Flow
from lassolab.algorithms.perceptual.scene import LEAST_LENGTH, Scene
from lassolab.algorithms.perceptual.trees import Tree
from lassolab.core import Floats, Indices, Points

Rows = NDArray[np.float32]

PAIR_CUES, DOT_CUES = 153, 39  # the columns of the rows

_BLURS = ((0.012, False), (0.022, False), (0.04, False), (0.07, False), (0.12, False), (0.02, True))
_BAR_LENGTHS = (0.06, 0.15)
_LINKS = 7  # from each group to its nearest


class Features:
    """The cues of proximity, connectedness, density, direction and shape among several dots."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        gaps, distances = scene.gaps + LEAST_LENGTH, scene.distances + LEAST_LENGTH
        links = _links(gaps)
        self._landscapes = [Landscape(scene, links, width, ink) for width, ink in _BLURS]
        self._flows = [Flow(scene, length) for length in _BAR_LENGTHS]

        spacing = np.log(scene.spacing)
        relative = gaps / np.sqrt(np.outer(scene.spacing, scene.spacing))
        texture = np.hypot(relative, 4 * (spacing[:, None] - spacing))
        self._trees = [
            Tree(gaps),
            Tree(relative),
            Tree(texture),
            Tree(distances, "average"),
            Tree(distances, "ward"),
            *(Tree(flow.costs) for flow in self._flows),
        ]
        usual = np.exp(np.average(spacing, weights=scene.mass))
        ties = [
            np.exp(-2 * gaps / usual) * np.sqrt(np.outer(scene.mass, scene.mass)),
            np.exp(-2 * relative**2),
            np.exp(-(texture**2)),
            *(np.exp(-2 * flow.costs**2) for flow in self._flows),
        ]
        self._walks = [walk for tie in ties for walk in _walks(tie)]
        self._borders = Borders(scene, links, self._landscapes[1:3])
        self._hill_walks = [walk for land in self._landscapes[1:3] for walk in _walks(land.ties)]
        self._bordered_trees = [self._trees[4]] + [
            Tree(0.01 * distances - np.log(np.clip(walk, 1e-9, 1)), "average")
            for walk in (self._walks[0], *self._hill_walks[::3])
        ]

        self._of_scene = [
            np.log(scene.n),
            np.log(usual),
            *(np.average(flow.strength, weights=scene.mass) for flow in self._flows),
        ]
        around = self._walks[7] * scene.mass  # the groups nearby that have the same texture
        around /= around.sum(axis=1, keepdims=True)
        self._of_groups = [
            spacing - np.log(usual),
            *(flow.strength for flow in self._flows),
            *(land.at_groups - land.at_groups[land.summit] for land in self._landscapes[2:4]),
            *(np.log(walk @ scene.mass / scene.n) for walk in self._walks[2::3]),
            *(around @ flow.strength for flow in self._flows),
            around @ spacing - np.log(usual),
        ]

    def of_pairs(self, i: Indices, j: Indices) -> Rows:
        """One row for each pair of different groups, the same for (i, j) as for (j, i)."""
        return self._rows(self._pair_columns(i, j), len(i), PAIR_CUES)

    def of_dots(self) -> Rows:
        """One row for each dot."""
        return self._rows(self._dot_columns(), len(self._scene.dots), DOT_CUES)

    def _pair_columns(self, i: Indices, j: Indices) -> Iterator[Floats]:
        scene = self._scene
        pairs = i * len(scene.mass) + j  # places in a flattened matrix
        yield scene.distances.take(pairs)
        yield np.log(scene.gaps.take(pairs) + LEAST_LENGTH)
        yield from (np.log(flow.costs.take(pairs)) for flow in self._flows)
        yield from (walk.take(pairs) for walk in self._walks)
        for tree in self._trees:
            merge = tree.meeting.take(pairs)
            yield from (values[merge] for values in tree.describe(scene.mass))
        for land in self._landscapes:
            yield from land.describe(i, j)
        for land in self._landscapes[1:4]:
            lower = np.minimum(land.at_groups[i], land.at_groups[j])
            yield np.sqrt(np.abs(lower - land.lowest_between(i, j)))
        for values in self._of_groups:
            first, second = values[i], values[j]
            yield from (np.minimum(first, second), np.maximum(first, second))
        yield from (walk.take(pairs) for walk in self._hill_walks)
        for tree in self._bordered_trees:
            merge = tree.meeting.take(pairs)
            yield from (values[merge] for values in self._borders.describe(tree))

    def _dot_columns(self) -> Iterator[Floats]:
        scene = self._scene
        group = scene.group_of
        yield from (values[group] for values in self._of_groups)
        yield from (np.log(scene.reaches[:, rank]) for rank in (0, 2, 5, 11))
        for land in self._landscapes:
            hill = np.bincount(land.summit, scene.mass)[land.summit]
            yield land.at_dots - np.average(land.at_dots, weights=scene.dot_mass)
            yield land.at_dots - land.at_groups[land.summit][group]
            yield np.log(hill / scene.n)[group]

    def _rows(self, columns: Iterator[Floats], count: int, cues: int) -> Rows:
        """Store each column as it comes, since holding all in double precision is slow."""
        rows = np.empty((count, cues), dtype=np.float32, order="F")
        for column, values in zip(rows.T, chain(columns, self._of_scene), strict=True):
            column[:] = values
        return rows


class Cues(NamedTuple):
    """A scene with the rows of its dots, and of its pairs of groups in `triu_indices` order."""

    scene: Scene
    pairs: Rows
    dots: Rows

    @classmethod
    def of(cls, points: Points) -> Self:
        """Describe a set. Of a single dot there is nothing to say."""
        scene = Scene(points)
        if len(scene.mass) == 1:
            return cls(scene, *np.empty((2, 0, 0), dtype=np.float32))
        features = Features(scene)
        return cls(
            scene, features.of_pairs(*np.triu_indices(len(scene.mass), 1)), features.of_dots()
        )


def _links(gaps: Floats) -> Indices:
    """Pairs of neighbouring groups, as two rows. They connect all groups."""
    linked = minimum_spanning_tree(gaps).toarray() > 0
    np.put_along_axis(linked, np.argsort(gaps, kind="stable")[:, : _LINKS + 1], True, axis=1)
    return np.array(np.nonzero(np.triu(linked | linked.T, 1)))


def _walks(ties: Floats) -> list[Floats]:
    """How alike the ends of random walks from each two groups are, after 4, 32 and 256 steps."""
    ties = ties + 1e-12
    np.fill_diagonal(ties, 0)
    np.fill_diagonal(ties, ties.max(axis=1) + 1e-4)
    root = np.sqrt(ties.sum(axis=1))
    spread = ties / np.outer(root, root)
    walks = []
    for _ in range(3):
        for _ in range(3):
            spread = spread @ spread
        norms = np.sqrt(spread.diagonal())
        walks.append(spread / np.outer(norms, norms))
    return walks
