"""The families of generated scenes, and the noise and distortion that they share."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.spatial import KDTree

from lassolab.algorithms.perceptual.generated import blobs, clouds, figures, pieces, shapes
from lassolab.algorithms.perceptual.generated.figures import Cloud, Pen, as_points, between, turn
from lassolab.core import UNASSIGNED, Labels, Points

_FEWEST_POINTS = 45  # for sparser scenes, people's answers are the only guide


class LabeledSet(NamedTuple):
    """Points, and a row of labels for each viewer.

    With ``has_background``, the unassigned points are noise that belongs with no cluster. Without,
    they are a fringe, of which nothing is known.
    """

    points: Points
    labelings: Labels
    has_background: bool = False


class Family(NamedTuple):
    """A kind of scene, and how often it is drawn compared with the others."""

    make: Callable[[Generator], LabeledSet]
    weight: int


def _designed(
    draw: Callable[[Generator], list[Cloud]], noisy: float
) -> Callable[[Generator], LabeledSet]:
    """Label the clusters that ``draw`` gives, and add noise to the share ``noisy`` of scenes."""

    def make(rng: Generator) -> LabeledSet:
        clusters: list[Cloud] = []
        while sum(map(len, clusters)) < _FEWEST_POINTS:
            clusters = [cluster for cluster in draw(rng) if len(cluster) >= 4]
        angle = turn(rng) if rng.random() < 0.5 else 1j ** rng.integers(4)
        places = np.concatenate(clusters) * angle
        labels = np.repeat(np.arange(len(clusters), dtype=np.int32), list(map(len, clusters)))
        points = as_points(figures.squash(rng, places, 1.8) if rng.random() < 0.2 else places)
        if len(points) > 150 and rng.random() < 0.12:  # denser on one side
            centred, size = points - points.mean(axis=0), np.ptp(points, axis=0).max()
            points = np.exp(rng.uniform(0.3, 0.9) * centred / size)
        if len(points) > 150 and rng.random() < 0.12:
            points = _clumped(rng, points, labels)
        if len(points) > 150 and rng.random() < noisy:
            points, labels = _with_noise(rng, points, labels)
        if len(points) > 300 and rng.random() < 0.04:  # coordinates that were rounded
            points = np.round(
                points / np.ptp(points, axis=0).max() * len(points) ** 0.5 * between(rng, 2.5, 6)
            )
        return LabeledSet(points, labels[None], has_background=True)

    return make


def _drawing(
    kind: Callable[[Generator, Pen, float], list[Cloud]], company: float = 0.25
) -> Callable[[Generator], list[Cloud]]:
    """Draw with any pen, and in the share ``company`` of the scenes add other figures."""

    def draw(rng: Generator) -> list[Cloud]:
        pen, spacing = Pen(rng), between(rng, 0.022, 0.14)
        clusters = [cluster for cluster in kind(rng, pen, spacing) if len(cluster) >= 4]
        if clusters and rng.random() < company:
            return shapes.add_figures(
                rng, pen, spacing, clusters, int(rng.integers(1, 5)), room=1.7
            )
        return clusters

    return draw


def _collage(rng: Generator) -> list[Cloud]:
    """A drawing, and beside it a scene of blobs or bodies on another scale."""
    kind = (shapes.spirals, shapes.nested, shapes.scattered, shapes.alongside)[rng.integers(4)]
    drawing = _drawing(kind, 0)(rng)
    others = (blobs.overlaps, blobs.bells, blobs.bells, blobs.bodies)[rng.integers(4)](rng)
    places = np.concatenate(others)
    if not drawing or len(places) > 4000:
        return drawing
    size, way = between(rng, 0.4, 1.3), turn(rng)
    unit = size / np.abs(places - places.mean()).max()
    shift = way * ((np.concatenate(drawing) / way).real.max() + size + rng.uniform(0.15, 0.6))
    return [*drawing, *(shift + unit * (cloud - places.mean()) for cloud in others)]


def _clumped(rng: Generator, points: Points, labels: Labels) -> Points:
    """Draw each cluster's points towards a few of them, as in data with near copies."""
    clumped, size = points.copy(), between(rng, 2, 7)
    pull = rng.uniform(0.3, 1) / size**0.5
    for cluster in range(labels.max() + 1):
        own = points[labels == cluster]
        centres = rng.permutation(own)[: max(round(len(own) / size), 12)]
        clumped[labels == cluster] += pull * (centres[KDTree(centres).query(own)[1]] - own)
    return clumped


def _with_noise(rng: Generator, points: Points, labels: Labels) -> tuple[Points, Labels]:
    """Add a background that is far fainter than any cluster, at times with a streak through it."""
    tree = KDTree(points)
    spacing = tree.query(points, [5])[0][:, 0] / 1.1
    usual = np.array([np.median(spacing[labels == at]) for at in range(labels.max() + 1)])
    low, high = points.min(axis=0), points.max(axis=0)
    margin = (high - low).max() * between(rng, 0.02, 0.3)
    low, high = low - margin, high + margin
    most = min((high - low).prod() / usual.max() ** 2 / 7, 0.7 * len(points))
    noise = rng.uniform(low, high, (int(most * between(rng, 0.1, 1.2)) + 2, 2))
    if len(points) > 2000 and rng.random() < 0.5:
        along = rng.random(int((high - low)[0] / np.median(usual) * between(rng, 0.4, 1.5)))
        height = rng.uniform(0.3, 0.7) + rng.uniform(0, 0.3) * np.sin(along * rng.uniform(0, 20))
        noise = np.vstack([noise, low + (high - low) * np.column_stack([along, height])])
    distances, nearest = tree.query(noise)
    inside = distances < usual[labels[nearest]]
    added = np.where(inside, labels[nearest], UNASSIGNED).astype(np.int32)
    return np.vstack([points, noise]), np.append(labels, added)


FAMILIES = {
    "bells": Family(_designed(blobs.bells, 0.15), 10),
    "overlaps": Family(_designed(blobs.overlaps, 0), 4),
    "constellations": Family(_designed(blobs.constellations, 0.1), 2),
    "bodies": Family(_designed(blobs.bodies, 0.15), 5),
    "ribbons": Family(_designed(pieces.ribbons, 0.5), 6),
    "slabs": Family(_designed(pieces.slabs, 0.05), 3),
    "cells": Family(_designed(pieces.cells, 0.05), 4),
    "collage": Family(_designed(_collage, 0.05), 3),
    "maze": Family(_designed(pieces.maze, 0.2), 3),
    "single": Family(_designed(_drawing(shapes.single, 0), 0.1), 2),
    "scattered": Family(_designed(_drawing(shapes.scattered, 0), 0.1), 5),
    "nested": Family(_designed(_drawing(shapes.nested), 0.2), 2),
    "frames": Family(_designed(_drawing(shapes.frames), 0.1), 1),
    "spirals": Family(_designed(_drawing(shapes.spirals), 0.15), 3),
    "crossings": Family(_designed(_drawing(shapes.crossings), 0.1), 4),
    "densities": Family(_designed(_drawing(shapes.densities), 0), 2),
    "alongside": Family(_designed(_drawing(shapes.alongside), 0.2), 1),
    "petals": Family(_designed(_drawing(shapes.petals), 0.1), 1),
    "touching": Family(_designed(_drawing(shapes.touching), 0.1), 1),
    "clouds": Family(lambda rng: LabeledSet(*clouds.clouds(rng)), 3),
    "archipelago": Family(lambda rng: LabeledSet(*clouds.archipelago(rng)), 5),
    "scatter": Family(lambda rng: LabeledSet(*clouds.scatter(rng)), 5),
}


def generate(
    count: int, seed: int, families: tuple[str, ...] = tuple(FAMILIES)
) -> list[tuple[str, LabeledSet]]:
    """Scenes of these families in turn, each with its family's name."""
    turns = [name for name in families for _ in range(FAMILIES[name].weight)]
    names = (turns[at % len(turns)] for at in range(count))
    return [
        (name, FAMILIES[name].make(np.random.default_rng([seed, at])))
        for at, name in enumerate(names)
    ]
