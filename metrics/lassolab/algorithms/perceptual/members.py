"""What the networks are told about a dot and a cluster that it might belong to."""

import math
from typing import NamedTuple, Self

import numpy as np

from lassolab.algorithms.perceptual.borders import log_extent, mahalanobis, squeeze
from lassolab.algorithms.perceptual.records import (
    Records,
    Rows,
    as_rows,
    column_names,
    columns,
)
from lassolab.algorithms.perceptual.regions import REGION, SHAPE, Regions
from lassolab.algorithms.perceptual.scene import CLOSE_NEIGHBOURS, NEIGHBOUR_SCALES, SCALES, Scene
from lassolab.compute.jit import inner_kernel, lean_kernel
from lassolab.core import Floats, Indices, Points

# The votes are the shares of the dot's neighbours in the cluster. `along` is high if the dot lies
# where those neighbours point, and `bell_advantage` if the cluster's Gaussian is the likeliest.
MEMBERSHIP = columns(
    "close_votes", "votes", "log_gap_to_own_spacing", "log_gap_to_cluster_spacing",
    "voters_density", "along", "log_distance_from_centre", "log_deviations", "bell_advantage",
    "lopsidedness", "evenness", "log_spacing", "log_dots", "log_largest_share",
    linearity=NEIGHBOUR_SCALES, above_mean=SCALES, above_peak=SCALES,
)  # fmt: skip

MEMBER_FEATURES = (
    *column_names(MEMBERSHIP), *column_names(REGION, "cluster_"), *column_names(SHAPE, "cluster_"),
)  # fmt: skip


class Memberships(NamedTuple):
    """Pairs of a dot and a cluster, with their `MEMBER_FEATURES`."""

    dots: Indices
    clusters: Indices
    rows: Rows

    @classmethod
    def present(cls, scene: Scene, labels: Indices) -> Self:
        """Each dot with its own cluster. The clusters are numbered from 0, with none skipped."""
        return cls._describe(scene, labels, np.arange(len(labels)), labels)

    @classmethod
    def contested(cls, scene: Scene, labels: Indices) -> Self:
        """Each dot that has neighbours in other clusters, with each cluster around it, in order."""
        around = labels[scene.neighbours]
        dots = np.flatnonzero((around != labels[:, None]).any(axis=1))
        count = labels.max() + 1
        keys = np.column_stack([labels[dots], around[dots]]) + count * dots[:, None]
        return cls._describe(scene, labels, *np.divmod(np.unique(keys), count))

    @classmethod
    def _describe(cls, scene: Scene, labels: Indices, dots: Indices, clusters: Indices) -> Self:
        regions = Regions.of(scene, labels, int(labels.max()) + 1)
        own = np.zeros(len(dots), MEMBERSHIP)
        surroundings = scene.dots, scene.neighbours, scene.distances, scene.texture
        _describe_memberships(surroundings, labels, regions.summaries, dots, clusters, own)
        own["log_dots"] = np.log(len(labels))
        own["log_largest_share"] = regions.features["log_share"].max()
        rows = np.concatenate([as_rows(own), regions.rows().take(clusters, axis=0)], axis=1)
        return cls(dots, clusters, rows)


@lean_kernel
def _describe_memberships(
    surroundings: tuple[Points, Indices, Floats, Records],
    labels: Indices,
    summaries: Records,
    dots: Indices,
    clusters: Indices,
    out: Records,
) -> None:
    places, neighbours, distances, texture = surroundings
    ranks = neighbours.shape[1]
    for at in range(len(dots)):
        dot, cluster, row = dots[at], clusters[at], out[at]
        own, summary, x, y = texture[dot], summaries[cluster], places[dot, 0], places[dot, 1]
        gap, rival, latest = 1.5 * distances[dot, ranks - 1], -50.0, cluster
        close_votes = votes = weights = density = along = 0.0
        for rank in range(ranks):
            other = neighbours[dot, rank]
            if labels[other] == cluster:
                voter, weight = texture[other], 1 / (rank + 2)
                dx, dy = places[other, 0] - x, places[other, 1] - y
                cos, sin = voter["direction_cos"][0], voter["direction_sin"][0]
                aligned = (dx * dx - dy * dy) * cos + 2 * dx * dy * sin
                gap = min(gap, distances[dot, rank])
                votes += 1 / ranks
                close_votes += (rank < CLOSE_NEIGHBOURS) / CLOSE_NEIGHBOURS
                weights += weight
                density += weight * (voter["log_density"][0] - own["log_density"][0])
                along += weight * aligned / (dx * dx + dy * dy)
            elif labels[other] != latest:
                latest = labels[other]
                rival = max(rival, _bell_height(summaries, latest, x, y))
        dx, dy = x - summary["x"], y - summary["y"]
        deviations = mahalanobis(dx, dy, summary["xx"], summary["xy"], summary["yy"])
        row["close_votes"], row["votes"] = close_votes, votes
        row["log_gap_to_own_spacing"] = math.log(gap / own["spacing"] + 0.2)
        row["log_gap_to_cluster_spacing"] = math.log(gap / summary["spacing"] + 0.2)
        row["voters_density"] = squeeze(density / (weights + 0.01))
        row["along"] = along / (weights + 0.01)
        row["log_distance_from_centre"] = math.log(dx * dx + dy * dy + 1e-4) / 2
        row["log_deviations"] = math.log(1 + deviations)
        row["bell_advantage"] = squeeze((_bell_height(summaries, cluster, x, y) - rival) / 2)
        row["lopsidedness"], row["evenness"] = own["lopsidedness"], own["evenness"]
        row["log_spacing"] = math.log(own["spacing"])
        for scale in range(NEIGHBOUR_SCALES):
            row["linearity"][scale] = own["linearity"][scale]
        for scale in range(SCALES):
            row["above_mean"][scale] = own["log_density"][scale] - summary["mean_density"][scale]
            row["above_peak"][scale] = own["log_density"][scale] - summary["peak_density"][scale]


@inner_kernel
def _bell_height(summaries: Records, cluster: int, x: float, y: float) -> float:
    """The logarithm of the density at a place, if the cluster were Gaussian."""
    own = summaries[cluster]
    deviations = mahalanobis(x - own["x"], y - own["y"], own["xx"], own["xy"], own["yy"])
    return (
        math.log(own["count"])
        - log_extent(own["xx"], own["xy"], own["yy"])
        - deviations * deviations / 2
    )
