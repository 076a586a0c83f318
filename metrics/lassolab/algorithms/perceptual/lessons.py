"""Turn labeled sets into the rows that the networks learn from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lassolab.algorithms.perceptual.features import Features, Rows
from lassolab.algorithms.perceptual.scene import Scene
from lassolab.algorithms.perceptual.shapes import make_shapes
from lassolab.core import Floats, Indices, Labels, Points, renumber

_PAIRS = 500  # drawn from one view of a set
_DOTS = 200
_SMALLEST_SAMPLE = 500


class Examples(NamedTuple):
    """Rows of features, the share of people who said yes to each, and weights."""

    rows: Rows
    shares: Floats
    weights: Floats


class Lesson(NamedTuple):
    """Whether pairs of groups were joined, and whether dots were put in any cluster."""

    pairs: Examples
    dots: Examples


def people_lessons(points: Points, labelings: Sequence[Labels], views: int) -> list[Lesson]:
    """One lesson from the set as it is, and more from turned, shaken and thinned views of it.

    Those who circled nothing say nothing of where clusters lie, and are left out.
    """
    drawn = np.array([renumber(labels) for labels in labelings if (labels >= 0).any()])
    if len(drawn) == 0 or len(Scene(points).mass) < 2:
        return []
    order = np.lexsort(points.T)
    points, drawn = points[order] - points[order[0]], drawn[:, order]
    rng = np.random.default_rng(len(points))
    lessons = [_lesson(points, drawn, rng)]
    for _ in range(views - 1):
        size = len(points) * min(1, _SMALLEST_SAMPLE / len(points)) ** rng.random()
        kept = rng.permutation(len(points))[: round(size)]
        shake = 0.04 * np.ptp(points, axis=0).max() / len(points) ** 0.5
        turn = np.linalg.qr(rng.normal(size=(2, 2)))[0]
        view = rng.normal(points[kept], shake) @ turn
        lessons.append(_lesson(view, drawn[:, kept], rng))
    return lessons


def shape_lesson(seed: int) -> Lesson:
    """A lesson from one generated scene."""
    points, labels = make_shapes(seed)
    return _lesson(points, labels[None], np.random.default_rng(seed))


def _lesson(points: Points, labelings: Labels, rng: np.random.Generator) -> Lesson:
    scene = Scene(points)
    features = Features(scene)
    joined, both = _count_pairs(scene.group_of[scene.dot_of], len(scene.mass), labelings)
    i, j = np.triu_indices(len(scene.mass), 1)
    # Near pairs decide where clusters end, so they are drawn more often.
    chosen, weights = _draw(
        (both[i, j] + 1e-9) ** 0.7 / (scene.distances[i, j] + 0.15), _PAIRS, rng
    )
    i, j = i[chosen], j[chosen]
    pairs = Examples(features.of_pairs(i, j), joined[i, j] / np.maximum(both[i, j], 1), weights)

    kept = np.bincount(scene.dot_of, (labelings >= 0).mean(axis=0)) / scene.dot_mass
    chosen, weights = _draw(scene.dot_mass**0.5 * scene.reaches[:, 5] ** 0.5, _DOTS, rng)
    return Lesson(pairs, Examples(features.of_dots()[chosen], kept[chosen], weights))


def _count_pairs(group_of: Indices, groups: int, labelings: Labels) -> tuple[Floats, Floats]:
    """For each two groups, the pairs of points that people joined, and that they circled at all."""
    joined, both = np.zeros((2, groups, groups))
    for labels in labelings:
        table = np.zeros((groups, labels.max() + 2))
        np.add.at(table, (group_of, labels + 1), 1)
        circled = table[:, 1:]
        joined += circled @ circled.T
        both += np.outer(circled.sum(axis=1), circled.sum(axis=1))
    return joined, both


def _draw(weights: Floats, size: int, rng: np.random.Generator) -> tuple[Indices, Floats]:
    """At most ``size`` indices, with weights that sum to 1."""
    if len(weights) <= size:
        return np.arange(len(weights)), weights / weights.sum()
    counts = rng.multinomial(size, weights / weights.sum())
    return np.flatnonzero(counts), counts[counts > 0] / size
