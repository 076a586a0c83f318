"""Place points as a hand would: evenly, but never quite in rows.

The points must be the same everywhere, since a set's identity is its name and its points. So the
random numbers come from `random.Random.random`, whose sequence Python guarantees, and coordinates
are rounded far above the last bit, in which platforms' sines differ.
"""

import random

import numpy as np

from lassolab.core import Floats, Labels, Mask, Points
from lassolab.datasets.builtin.curves import Curve, closed, distances_along, normals, polar

_CLEARANCE = 0.62  # the least distance to another point, in spacings
_GOLDEN_ANGLE = 137.50776


class Sketch:
    """A drawing in progress, on a sheet about 100 units square.

    Each method adds points to a cluster, about ``spacing`` apart. They keep clear of the points
    that are there already, so a sparse shape drawn over a dense one goes round it.
    """

    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed).random
        self._places: Curve = np.empty(0, dtype=np.complex128)
        self._clusters: list[int] = []

    def fill(self, cluster: int, outline: Curve, spacing: float, *holes: Curve) -> None:
        """Cover a shape, less its holes. Points along the edges keep the silhouette crisp."""
        edges = [closed(edge) for edge in (outline, *holes)]
        for edge in edges:
            self.line(cluster, edge, spacing)
        grid = self._shake(_honeycomb(outline, spacing), 0.27 * spacing)
        inside = np.logical_xor.reduce([_encloses(edge, grid) for edge in edges])
        self._add(cluster, grid[inside], spacing)

    def line(self, cluster: int, curve: Curve, spacing: float, rows: int = 1) -> None:
        """Follow a curve with one row of points, or several side by side."""
        for row in range(rows):
            offset = (row - (rows - 1) / 2) * 0.9 * spacing
            track = curve + offset * normals(curve) if offset else curve
            along = distances_along(track)
            stops = np.linspace(0, along[-1], _count(along[-1] / spacing) + 1)
            places = self._shake(np.asarray(np.interp(stops, along, track)), 0.14 * spacing)
            crowded = np.tril(_near(places, places, spacing), -1).any(axis=1)
            self._add(cluster, places[~crowded], spacing)

    def heap(self, cluster: int, centre: complex, radius: float, n: int) -> None:
        """Make a round pile of about n points that thins out towards its rim."""
        rank = np.arange(n)
        seeds = polar(radius * ((rank + 0.5) / n) ** 0.62, rank * _GOLDEN_ANGLE)
        spacing = 1.5 * radius / n**0.5
        self._add(cluster, self._shake(centre + seeds, 0.22 * spacing), spacing)

    def finish(self) -> tuple[Points, Labels]:
        """Return the points and their clusters, shuffled so that the order gives nothing away."""
        order = np.argsort(self._uniform(len(self._places)), kind="stable")
        points = np.column_stack([self._places.real, self._places.imag])
        hundredths = np.rint(100 * points[order]).astype(np.int64)  # an integer has no −0
        return hundredths / 100, np.array(self._clusters, dtype=np.int32)[order]

    def _add(self, cluster: int, places: Curve, spacing: float) -> None:
        free = places[~_near(places, self._places, spacing).any(axis=1)]
        self._places = np.append(self._places, free)
        self._clusters += [cluster] * len(free)

    def _uniform(self, n: int) -> Floats:
        return np.fromiter(iter(self._random, None), np.float64, n)

    def _shake(self, places: Curve, reach: float) -> Curve:
        distance, angle = self._uniform(2 * len(places)).reshape(2, -1)
        return places + polar(reach * np.sqrt(distance), 360 * angle)


def _count(steps: float) -> int:
    """Round, with the threshold away from the halves that round-numbered designs land on."""
    return int(steps + 0.5137)


def _near(places: Curve, others: Curve, spacing: float) -> Mask:
    return np.asarray(np.abs(places[:, None] - others) < _CLEARANCE * spacing)


def _honeycomb(outline: Curve, spacing: float) -> Curve:
    """Cover an outline's box with a hexagonal grid, tilted so that no rows run level."""
    tilt = polar(spacing, 17)
    level = outline / tilt
    column = np.arange(_count(np.ptp(level.real)) + 1)
    row = np.arange(_count(np.ptp(level.imag) / 0.866) + 1)[:, None]
    corner = complex(level.real.min(), level.imag.min())
    return np.ravel(tilt * (corner + column + row % 2 / 2 + 0.866j * row))


def _encloses(edge: Curve, places: Curve) -> Mask:
    """Count the sides that a ray to the right of each place crosses."""
    above = edge.imag > places.imag[:, None]
    place, side = np.nonzero(above[:, :-1] != above[:, 1:])
    start, step = edge[side] - places[place], np.diff(edge)[side]
    to_the_right = start.real > start.imag * step.real / step.imag
    return np.asarray(np.bincount(place[to_the_right], minlength=len(places)) % 2 == 1)
