"""Turn labeled sets into the rows that the networks learn from.

The rows are the choices that a model meets when it clusters the set, so that it learns in the
situations that its own merges lead to.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.sparse import csr_array
from scipy.special import expit

from lassolab.algorithms.perceptual.generated.families import LabeledSet
from lassolab.algorithms.perceptual.hierarchy import CUT_FEATURES, Hierarchy
from lassolab.algorithms.perceptual.members import Memberships
from lassolab.algorithms.perceptual.merging import MERGE_FEATURES, Candidates, merge_all
from lassolab.algorithms.perceptual.network import Examples, Network
from lassolab.algorithms.perceptual.patches import Patches
from lassolab.algorithms.perceptual.records import Rows
from lassolab.algorithms.perceptual.scene import Scene
from lassolab.core import Floats, Indices, Labels, Points, renumber

_MERGES, _CUTS, _DOTS = 400, 120, 100  # rows drawn from one view of a set
_SMALLEST_SAMPLE, _LARGEST_SAMPLE = 500, 5000
_NEARNESS_SHARE = 0.1  # the most that nearness alone counts for


class TrainingData(NamedTuple):
    """Examples for the networks of a `Model` that judge a finished tree."""

    cut: Examples
    assign: Examples
    keep: Examples


def combine(parts: Sequence[TrainingData], weight: float | None = None) -> TrainingData:
    """Put several together. With a weight, each network's weights are scaled to sum to it."""
    return TrainingData(*(Examples.joined(each, weight) for each in zip(*parts, strict=True)))


def from_people(
    points: Points, labelings: Sequence[Labels], merge: Network, views: int
) -> TrainingData | None:
    """Data of weight 1 from some views of a set, or none if `views_of` gives none."""
    rng = np.random.default_rng(len(points))
    each = [from_set(view, merge, rng) for view in views_of(points, labelings, views, rng)]
    return combine(each, 1) if each else None


def views_of(
    points: Points, labelings: Sequence[Labels], count: int, rng: Generator
) -> Iterator[LabeledSet]:
    """A set with people's answers, and then turned, stretched, shaken and thinned views of it.

    Those who circled under two points say nothing of what belongs together, and are left out.
    If that is everyone, or if the points all coincide, there are no views.
    """
    drawn = np.array([renumber(labels) for labels in labelings if (labels >= 0).sum() > 1])
    if len(drawn) == 0 or (points == points[0]).all():
        return
    order = np.lexsort(points.T)
    whole = LabeledSet(points[order], drawn[:, order])
    yield whole
    halves = whole.points / 2 - whole.points[0] / 2  # halves cannot overflow
    places, most = halves / np.abs(halves).max(), min(len(halves), _LARGEST_SAMPLE)
    for _ in range(count - 1):
        size = round(most * min(1, _SMALLEST_SAMPLE / most) ** rng.random())
        kept = rng.permutation(len(places))[:size]
        change = np.linalg.qr(rng.normal(size=(2, 2)))[0] * np.exp(rng.normal(0, 0.08, 2))
        view = rng.normal(places[kept], 0.04 / len(places) ** 0.5) @ change
        yield LabeledSet(view, whole.labelings[:, kept])


def from_set(labeled: LabeledSet, merge: Network, rng: Generator) -> TrainingData:
    """Build one set's tree, and note what its viewers did at the merges and with the dots."""
    scene, tree, rows = Hierarchy.of(labeled.points, merge)
    votes = _Votes(labeled, scene)
    logits = np.sinh(rows[:, CUT_FEATURES.index("verdict")])
    small, large = tree.sides(np.ones(len(scene.dots)))
    chosen, weights = _draw(small * (large / small) ** 0.3 * (0.15 + expit(3 - logits)), _CUTS, rng)
    one, other = tree.table_sides(votes.of(tree.patch_of))
    clusters = tree.cut(expit(logits), rng.uniform(0.3, 0.6))
    return TrainingData(
        votes.examples(rows[chosen], one[chosen], other[chosen], weights),
        _assign_examples(scene, clusters, votes, rng),
        _keep_examples(scene, clusters, labeled, rng),
    )


def merge_examples(labeled: LabeledSet, merge: Network | None, rng: Generator) -> Examples:
    """Merge one set's patches with a network, or at random, and note the choices on the way."""
    scene = Scene(labeled.points)
    patches = Patches.of(scene)
    votes = _Votes(labeled, scene)
    of_patches = votes.of(patches.patch_of)
    circled = of_patches.sum(axis=1)
    rounds: list[Candidates] = []
    stakes = []

    def judge(candidates: Candidates) -> Rows:
        rows = candidates.rows
        logits = merge.logits(rows) if merge else rng.random(len(rows), "f")
        # Merges of large regions decide the result. Those long past the last likely one do not.
        sizes = np.bincount(candidates.region_of, circled) + 1e-6
        relevance = (0.25 + expit(logits + 2)) * (0.3 + expit(logits.max() + 2))
        stakes.append(sizes[candidates.small] ** 0.8 * sizes[candidates.large] ** 0.2 * relevance)
        rounds.append(candidates)
        return logits

    merge_all(scene, patches, judge)
    chosen, weights = _draw(np.concatenate(stakes), _MERGES, rng)
    rows, small, large, start = [], [], [], 0
    for candidates in rounds:
        own = chosen[(start <= chosen) & (chosen < start + len(candidates.rows))] - start
        start += len(candidates.rows)
        rows.append(candidates.rows[own])
        small.append(candidates.small[own, None] == candidates.region_of)
        large.append(candidates.large[own, None] == candidates.region_of)
    one, other = (np.concatenate(side) @ of_patches for side in (small, large))
    examples = votes.examples(np.concatenate(rows), one, other, weights)
    return examples._replace(shares=np.maximum(examples.shares, _nearness(examples.rows)))


def _nearness(rows: Rows) -> Rows:
    """A small share, so that separate clusters merge nearest first, as people who see fewer do."""
    gap, distance = (np.exp(rows[:, MERGE_FEATURES.index(n)]) for n in ("log_gap", "log_distance"))
    return np.asarray(_NEARNESS_SHARE * np.exp(-5 * gap - 2.5 * distance))


class _Votes:
    """Who put which dots where: a row for each dot, and a column for each viewer's each cluster."""

    def __init__(self, labeled: LabeledSet, scene: Scene) -> None:
        labelings = labeled.labelings + 1 if labeled.has_background else labeled.labelings
        counts = labelings.max(axis=1) + 1
        viewer, point = np.nonzero(labelings >= 0)
        self._row = scene.dot_of[point]
        self._column = (np.cumsum(counts) - counts)[viewer] + labelings[viewer, point]
        self._viewers = np.repeat(np.eye(len(counts)), counts, axis=0)

    def of(self, region_of: Indices) -> Floats:
        """The same table with a row for each region, given that of each dot."""
        regions, width = region_of.max() + 1, len(self._viewers)
        cells = region_of[self._row] * width + self._column
        return np.bincount(cells, minlength=regions * width).reshape(regions, width).astype(float)

    def of_dots(self, dots: Indices) -> Floats:
        """The rows of some dots."""
        shape = max(self._row.max(initial=0), dots.max(initial=0)) + 1, len(self._viewers)
        table = csr_array((np.ones(len(self._row)), (self._row, self._column)), shape)
        return np.asarray(table[dots].toarray())

    def examples(self, rows: Rows, one: Floats, other: Floats, weights: Floats) -> Examples:
        """The rows of whose two sides anyone circled something, with their `shares`."""
        shares = self.shares(one, other)
        seen = ~np.isnan(shares)
        return Examples(rows[seen], shares[seen], weights[seen])

    def shares(self, one: Floats, other: Floats) -> Floats:
        """The share of viewers who put two sides together, weighted by how much they circled.

        A viewer counts by the cosine of the sides' counts in their clusters, so that a region with
        a few foreign dots still belongs wholly with its like.
        """
        viewers = self._viewers
        lengths = np.sqrt((one**2 @ viewers) * (other**2 @ viewers))
        cosines = (one * other) @ viewers / np.maximum(lengths, 1)
        circled = (one @ viewers) * (other @ viewers)
        totals = circled.sum(axis=1)
        return np.asarray((cosines * circled).sum(axis=1) / np.where(totals > 0, totals, np.nan))


def _assign_examples(scene: Scene, clusters: Indices, votes: _Votes, rng: Generator) -> Examples:
    contested = Memberships.contested(scene, clusters)
    chosen, weights = _draw(np.ones(len(contested.dots)), _DOTS, rng)
    dots, joined = contested.dots[chosen], contested.clusters[chosen]
    own = votes.of_dots(dots)
    others = votes.of(clusters)[joined] - own * (clusters[dots] == joined)[:, None]
    contested_share = min(len(contested.dots) / len(clusters), 0.5)
    return votes.examples(contested.rows[chosen], own, others, weights * contested_share)


def _keep_examples(
    scene: Scene, clusters: Indices, labeled: LabeledSet, rng: Generator
) -> Examples:
    kept = np.bincount(scene.dot_of, (labeled.labelings >= 0).mean(axis=0)) / scene.mass
    chosen, weights = _draw(scene.texture["spacing"].astype(float), _DOTS, rng)
    return Examples(Memberships.present(scene, clusters).rows[chosen], kept[chosen], weights)


def _draw(weights: Floats, size: int, rng: Generator) -> tuple[Indices, Floats]:
    """At most ``size`` indices, with weights that sum to 1."""
    if len(weights) <= size:
        return np.arange(len(weights)), weights / (weights.sum() or 1)
    counts = rng.multinomial(size, weights / weights.sum())
    return np.flatnonzero(counts), counts[counts > 0] / size
