"""What the merging network is told about each region: its size, shape and texture."""

import math
from typing import NamedTuple, Self

import numpy as np

from lassolab.algorithms.perceptual.records import (
    Records,
    Rows,
    as_rows,
    columns,
    sort_by_owner,
)
from lassolab.algorithms.perceptual.scene import LEAST_LENGTH, NEIGHBOUR_SCALES, SCALES, Scene
from lassolab.compute.jit import inner_kernel, lean_kernel
from lassolab.core import Floats, Indices, Points

# What features are worked out from: the mean and covariance, and densities at each scale.
SUMMARY = columns(
    "count", "x", "y", "xx", "xy", "yy", "area", "spacing", mean_density=SCALES, peak_density=SCALES
)

# `log_thickness` is the spread about the best circle or line, `kurtosis` tells a bell from a flat
# patch or a ring, and `log_fill` compares the area that the dots cover with that of their ellipse.
SHAPE = columns("log_length", "log_width", "log_thickness", "kurtosis", "skew", "log_fill")

REGION = columns(
    "log_count", "log_share", "log_spacing", "spacing_spread", "evenness", "lopsidedness",
    "clumpiness", "peakedness", "relative_density", linearity=NEIGHBOUR_SCALES,
)  # fmt: skip


class Regions(NamedTuple):
    """A scene's dots in numbered regions.

    Attributes
    ----------
    dots, starts
        The dots of region i are ``dots[starts[i] : starts[i + 1]]``.
    summaries, features, shapes
        Each region's `SUMMARY`, `REGION` and `SHAPE`.
    """

    dots: Points
    starts: Indices
    summaries: Records
    features: Records
    shapes: Records

    @classmethod
    def of(cls, scene: Scene, region_of: Indices, count: int) -> Self:
        """Describe ``count`` regions, given that of each dot."""
        order, starts = sort_by_owner(region_of, count)
        dots = scene.dots.take(order, axis=0)
        summaries, features = np.zeros(count, SUMMARY), np.zeros(count, REGION)
        shapes = np.zeros(count, SHAPE)
        _summarise(scene.dots, scene.texture, scene.mass, region_of, summaries, features)
        _describe_shapes(dots, np.ones(len(dots)), starts, summaries, shapes)
        return cls(dots, starts, summaries, features, shapes)

    def rows(self) -> Rows:
        """Each region's `REGION` and `SHAPE` as one row."""
        return np.concatenate([as_rows(self.features), as_rows(self.shapes)], axis=1)


@lean_kernel
def _summarise(
    dots: Points, texture: Records, mass: Floats, region_of: Indices, sums: Records, out: Records
) -> None:
    """Fill in each region's `SUMMARY` and `REGION`."""
    total_mass = mean_density = 0.0
    for dot in range(len(dots)):
        summary, region, own = sums[region_of[dot]], out[region_of[dot]], texture[dot]
        for scale in range(SCALES):
            density = own["log_density"][scale]
            summary["mean_density"][scale] += density
            if summary["count"] == 0 or density > summary["peak_density"][scale]:
                summary["peak_density"][scale] = density
        summary["count"] += 1
        summary["x"] += dots[dot, 0]
        summary["y"] += dots[dot, 1]
        summary["area"] += own["spacing"] * own["spacing"]
        region["log_share"] += mass[dot]
        region["evenness"] += own["evenness"]
        region["lopsidedness"] += own["lopsidedness"]
        for scale in range(NEIGHBOUR_SCALES):
            region["linearity"][scale] += own["linearity"][scale]
        total_mass += mass[dot]
        mean_density += own["log_density"][1] / len(dots)
    for at in range(len(sums)):
        summary, region = sums[at], out[at]
        count = summary["count"]
        summary["x"] /= count
        summary["y"] /= count
        for scale in range(SCALES):
            summary["mean_density"][scale] /= count
        for scale in range(NEIGHBOUR_SCALES):
            region["linearity"][scale] /= count
        summary["spacing"] = math.sqrt(6 * math.exp(-summary["mean_density"][0]))
        summary["xx"] = summary["yy"] = (0.2 * summary["spacing"]) ** 2 / count + LEAST_LENGTH**2
        region["log_count"] = math.log(count)
        region["log_share"] = math.log(region["log_share"] / total_mass)
        region["log_spacing"] = math.log(summary["spacing"])
        region["evenness"] /= count
        region["lopsidedness"] /= count
        region["clumpiness"] = summary["mean_density"][0] - summary["mean_density"][1]
        region["peakedness"] = summary["peak_density"][1] - summary["mean_density"][1]
        region["relative_density"] = summary["mean_density"][1] - mean_density
    for dot in range(len(dots)):
        summary = sums[region_of[dot]]
        dx, dy, count = dots[dot, 0] - summary["x"], dots[dot, 1] - summary["y"], summary["count"]
        summary["xx"] += dx * dx / count
        summary["xy"] += dx * dy / count
        summary["yy"] += dy * dy / count
        deviation = texture[dot]["log_density"][0] - summary["mean_density"][0]
        out[region_of[dot]]["spacing_spread"] += abs(deviation) / count


@inner_kernel
def axes_of(xx: float, xy: float, yy: float) -> tuple[float, float]:
    """The variances along the long and the short axis of a covariance."""
    mean, half = (xx + yy) / 2, math.sqrt((xx - yy) * (xx - yy) / 4 + xy * xy)
    return mean + half + LEAST_LENGTH**2, max(mean - half, 1e-4 * mean) + LEAST_LENGTH**2


@inner_kernel
def describe_shape(dots: Points, weights: Floats, area: float, shapes: Records, at: int) -> None:
    """Fill in the `SHAPE` of some dots that cover ``area``."""
    total = x = y = 0.0
    for i in range(len(dots)):
        total, x, y = total + weights[i], x + weights[i] * dots[i, 0], y + weights[i] * dots[i, 1]
    x, y = x / total, y / total
    xx = yy = 0.04 * area / (total * total) + LEAST_LENGTH**2  # a lone dot has some extent
    xy = 0.0
    for i in range(len(dots)):
        dx, dy, share = dots[i, 0] - x, dots[i, 1] - y, weights[i] / total
        xx, xy, yy = xx + share * dx * dx, xy + share * dx * dy, yy + share * dy * dy
    major, minor = axes_of(xx, xy, yy)
    inverse, radius = 1 / (major * minor), math.sqrt(xx + yy)
    xz = yz = zz = kurtosis = skew_x = skew_y = 0.0
    for i in range(len(dots)):
        dx, dy, share = dots[i, 0] - x, dots[i, 1] - y, weights[i] / total
        z = (dx * dx + dy * dy - xx - yy) / (2 * radius)
        xz, yz, zz = xz + share * dx * z, yz + share * dy * z, zz + share * z * z
        far = (yy * dx * dx - 2 * xy * dx * dy + xx * dy * dy) * inverse
        kurtosis += share * far * far
        skew_x, skew_y = skew_x + share * far * dx, skew_y + share * far * dy
    # Taubin's circle fit: the residual is the least eigenvalue of the covariance of (x, y, z).
    trace = xx + yy + zz
    minors = xx * yy + xx * zz + yy * zz - xy * xy - xz * xz - yz * yz
    determinant = zz * (xx * yy - xy * xy) - xx * yz * yz - yy * xz * xz + 2 * xy * xz * yz
    residual = 0.0
    for _ in range(4):
        value = ((residual - trace) * residual + minors) * residual - determinant
        residual -= value / max((3 * residual - 2 * trace) * residual + minors, 1e-30)
    residual = min(max(residual, 0.0), minor) + 0.01 * area / total
    skew = (yy * skew_x * skew_x - 2 * xy * skew_x * skew_y + xx * skew_y * skew_y) * inverse
    shape = shapes[at]
    shape["log_length"] = math.log(major) / 2
    shape["log_width"] = math.log(minor / major) / 2
    shape["log_thickness"] = math.log(residual / major) / 2
    shape["kurtosis"] = math.log(kurtosis + 2)
    shape["skew"] = math.log(1 + math.sqrt(abs(skew)))
    shape["log_fill"] = math.log(area * area * inverse) / 2


@lean_kernel
def _describe_shapes(
    dots: Points, ones: Floats, starts: Indices, sums: Records, out: Records
) -> None:
    """Fill in each region's `SHAPE`. The dots are sorted by region."""
    for at in range(len(sums)):
        describe_shape(dots[starts[at] : starts[at + 1]], ones, float(sums[at]["area"]), out, at)
