"""Turn labeled sets into the rows that the networks learn from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from lassolab.algorithms.perceptual.clouds import make_clouds
from lassolab.algorithms.perceptual.features import Features
from lassolab.algorithms.perceptual.network import Examples
from lassolab.algorithms.perceptual.scene import Scene
from lassolab.algorithms.perceptual.shapes import make_shapes
from lassolab.core import Floats, Indices, Labels, Points, renumber

_PAIRS = 500  # drawn from one view of a set
_DOTS = 200
_SMALLEST_SAMPLE, _LARGEST_SAMPLE = 500, 20_000


class Lesson(NamedTuple):
    """Whether pairs of groups were joined, and whether dots were put in any cluster."""

    pairs: Examples
    dots: Examples


def combine(lessons: Sequence[Lesson], weight: float | None = None) -> Lesson:
    """Make one lesson of several. With a weight, their weights are scaled to sum to it."""

    def join(parts: Sequence[Examples]) -> Examples:
        rows, shares, weights = map(np.concatenate, zip(*parts, strict=True))
        return Examples(rows, shares, weights * (weight / weights.sum() if weight else 1))

    return Lesson(*map(join, zip(*lessons, strict=True)))


def people_lesson(points: Points, labelings: Sequence[Labels], views: int) -> Lesson | None:
    """A lesson of weight 1 from a set, and from turned, stretched, shaken and thinned views of it.

    Those who circled under two points say nothing of what belongs together, and are left out.
    If that is everyone, or if the points all coincide, there is no lesson.
    """
    drawn = np.array([renumber(labels) for labels in labelings if (labels >= 0).sum() > 1])
    if len(drawn) == 0 or len((scene := Scene(points)).mass) < 2:
        return None
    rng = np.random.default_rng(scene.n)
    lessons = [_lesson(scene, drawn, rng)]
    order = np.lexsort(points.T)
    places, most = scene.places[scene.place_of], min(scene.n, _LARGEST_SAMPLE)
    for _ in range(views - 1):
        size = round(most * min(1, _SMALLEST_SAMPLE / most) ** rng.random())
        kept = rng.permutation(order)[:size]
        change = np.linalg.qr(rng.normal(size=(2, 2)))[0] * np.exp(rng.normal(0, 0.08, 2))
        view = rng.normal(places[kept], 0.04 / scene.n**0.5) @ change
        lessons.append(_lesson(Scene(view), drawn[:, kept], rng))
    return combine(lessons, 1)


def cloud_lesson(seed: int) -> Lesson:
    """A lesson from one scene of generated clouds."""
    points, labelings = make_clouds(seed)
    return _lesson(Scene(points), labelings, np.random.default_rng(seed))


def shape_lesson(seed: int) -> Lesson:
    """A lesson from one scene of generated shapes."""
    points, labels = make_shapes(seed)
    return _lesson(Scene(points), labels[None], np.random.default_rng(seed))


def _lesson(scene: Scene, labelings: Labels, rng: np.random.Generator) -> Lesson:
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
    shape = (groups, labelings.max(initial=0) + 1)
    for labels in labelings:
        kept = labels >= 0
        circled = csr_array((np.ones(kept.sum()), (group_of[kept], labels[kept])), shape)
        joined += (circled @ circled.T).toarray()
        both += np.outer(circled.sum(axis=1), circled.sum(axis=1))
    return joined, both


def _draw(weights: Floats, size: int, rng: np.random.Generator) -> tuple[Indices, Floats]:
    """At most ``size`` indices, with weights that sum to 1."""
    if len(weights) <= size:
        return np.arange(len(weights)), weights / weights.sum()
    counts = rng.multinomial(size, weights / weights.sum())
    return np.flatnonzero(counts), counts[counts > 0] / size
