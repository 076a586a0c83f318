"""Random single figures, and ways of putting dots on them. Training scenes are made of these.

A figure is a dense cloud of about unit radius. Places are complex numbers, so that a product turns
and scales them.
"""

from typing import TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.spatial import KDTree

from lassolab.core import Points

Cloud: TypeAlias = NDArray[np.complex128]

DENSE = 2500  # places in a figure
ALONG = np.linspace(0, 1, DENSE)


def as_points(cloud: Cloud) -> Points:
    """The same places as two columns."""
    return np.column_stack([cloud.real, cloud.imag])


def distance_to(cloud: Cloud, places: Cloud) -> Points:
    """From each place to the nearest of the cloud."""
    distances: Points = KDTree(as_points(cloud)).query(as_points(places))[0]
    return distances


def between(rng: Generator, low: float, high: float) -> float:
    """A number that is uniform on a logarithmic scale."""
    return float(low * (high / low) ** rng.random())


def turn(rng: Generator) -> complex:
    """A factor that turns by any angle."""
    return complex(np.exp(2j * np.pi * rng.random()))


def normal(rng: Generator, size: int) -> Cloud:
    """A round Gaussian cloud."""
    return rng.normal(size=size) + 1j * rng.normal(size=size)


def disc(rng: Generator) -> Cloud:
    """The filled unit circle."""
    cloud: Cloud = np.sqrt(rng.random(DENSE)) * np.exp(2j * np.pi * rng.random(DENSE))
    return cloud


def box(rng: Generator) -> Cloud:
    """The filled square from −1 to 1."""
    return rng.uniform(-1, 1, DENSE) + 1j * rng.uniform(-1, 1, DENSE)


def field(rng: Generator, half: float, spacing: float, is_even: bool) -> Cloud:
    """Dots ``spacing`` apart, at random or on a shaken lattice, from −``half`` to ``half``."""
    steps = np.arange(-half, half, spacing) + spacing * rng.random()
    count = len(steps) ** 2
    if not is_even:
        return np.asarray(half * (rng.uniform(-1, 1, count) + 1j * rng.uniform(-1, 1, count)))
    shear = spacing * rng.choice([0, 0.5]) * (np.arange(len(steps)) % 2)
    lattice = (steps[:, None] + shear + 1j * steps).ravel()
    return np.asarray(lattice + spacing * rng.uniform(0, 0.25) * normal(rng, count))


def squash(rng: Generator, cloud: Cloud, most: float = 3) -> Cloud:
    """Flatten by a factor of up to ``most``."""
    return np.asarray(cloud.real + 1j * cloud.imag / between(rng, 1, most), np.complex128)


def patch(rng: Generator) -> Cloud:
    """A filled ellipse, rectangle, triangle or uneven lump."""
    round_, square = disc(rng), box(rng)
    triangle = np.where(square.real + square.imag > 0, -square, square) + (1 + 1j) / 3
    lump = round_ * (1 + 0.15 * np.cos(rng.integers(2, 6) * np.angle(round_)))
    return squash(rng, [round_, round_, 0.8 * square, 0.8 * triangle, lump][rng.integers(5)], 2.5)


def arc(share: float) -> Cloud:
    """That share of the unit circle, centred on +1."""
    cloud: Cloud = np.exp(2j * np.pi * share * (ALONG - 0.5))
    return cloud


def loop(rng: Generator) -> Cloud:
    """A closed outline: a circle, a rounded square or a wavy ring."""
    circle = arc(1)
    square = circle / (circle.real**8 + circle.imag**8) ** (1 / 8)
    wavy = circle * (1 + 0.08 * np.cos(rng.integers(3, 7) * np.angle(circle)))
    return [circle, circle, circle, square, wavy][rng.integers(5)]


def polygon(rng: Generator) -> Cloud:
    """The outline of a polygon of three to five sides."""
    sides = rng.integers(3, 6)
    corners = np.exp(2j * np.pi * np.arange(sides + 1) / sides)
    return np.asarray(np.interp(ALONG * sides, np.arange(sides + 1), corners))


def silhouette(rng: Generator) -> Cloud:
    """Patches that overlap so widely that they make one filled figure."""
    parts = [0.7 * patch(rng) * turn(rng)]
    for _ in range(rng.integers(1, 4)):
        parts.append(rng.choice(parts[-1]) + rng.uniform(0.4, 0.7) * patch(rng) * turn(rng))
    places = rng.permutation(np.concatenate(parts))
    evenly = places[np.sort(np.unique(np.round(places / 0.025), return_index=True)[1])]
    return np.asarray(evenly - evenly.mean())


def gentle_stroke(rng: Generator) -> Cloud:
    """A line from −1 to 1 that is straight, bowed or slightly waved."""
    x = 2 * ALONG - 1
    wave = np.sin(rng.uniform(1, 3) * x + rng.uniform(0, 6))
    return x + 1j * wave * rng.uniform(0, 0.3) * (rng.random() < 0.5)


def stroke(rng: Generator) -> Cloud:
    """A line, an arc, a wave, a corner, a zigzag, a row of loops or a closed outline."""
    x = 2 * ALONG - 1
    wave = x + 1j * rng.uniform(0.15, 0.5) * np.sin(rng.uniform(3, 7) * x)
    corner = 0.8 * x + 1j * rng.uniform(0.4, 1.2) * (np.abs(x) - 0.5)
    bow, ring = arc(rng.uniform(0.3, 0.8)), squash(rng, loop(rng), 1.6)
    bends = rng.uniform(1.5, 3.5)
    zigzag = x + 1j * rng.uniform(0.4, 1.4) / bends * np.abs(x * bends % 2 - 1)
    loops = x + rng.uniform(0.7, 2) / (np.pi * bends) * np.exp(1j * np.pi * bends * x)
    kinds = [x + 0j, gentle_stroke(rng), bow, wave, corner, ring, polygon(rng), zigzag, loops]
    return np.asarray(kinds[rng.integers(len(kinds))])


class Pen:
    """One manner of putting dots on figures: at random, evenly as by hand, or on a lattice."""

    def __init__(self, rng: Generator) -> None:
        self._rng = rng
        self._manner = rng.choice(["random", "even", "lattice"], p=[0.45, 0.45, 0.1])
        self._tremor = rng.uniform(0, 0.25)
        self._crowding = between(rng, 1, 4) if rng.random() < 0.3 else 1

    def fill(self, figure: Cloud, spacing: float) -> Cloud:
        """Dots about ``spacing`` apart all over a filled figure."""
        places = np.unique(np.round(figure / spacing)) * spacing
        if self._manner == "random":
            return self._rng.choice(figure, min(max(len(places), 8), len(figure)), replace=False)
        if self._manner == "even":
            places = _spread(figure, 0.75 * spacing)
        return places + self._tremor * spacing / 2 * normal(self._rng, len(places))

    def trace(self, path: Cloud, spacing: float, width: float) -> Cloud:
        """Dots about ``spacing`` apart in a band of that width along a path."""
        rng = self._rng
        walked = np.append(0, np.cumsum(np.abs(np.diff(path))))
        rows = 1 + width / spacing
        count = int(np.clip(rows * walked[-1] / spacing, 10, 1200))
        if self._manner == "random" and rng.random() < rows - 0.5:
            count = min(round(count * self._crowding * between(rng, 1.6, 3)), DENSE)
            places: Cloud = np.interp(rng.random(count) * walked[-1], walked, path)
            return places + width / 3.5 * normal(rng, len(places))
        if rows > 2.5:
            band = np.interp(rng.random(DENSE) * walked[-1], walked, path) + width / 2 * disc(rng)
            return _spread(band, 0.7 * spacing)
        count = round(count * self._crowding)
        steps = np.arange(count) + 2 * self._tremor * rng.uniform(-1, 1, count)
        places = np.interp(steps / count * walked[-1], walked, path)
        return np.asarray(places + width / 4 * normal(rng, count))


def _spread(cloud: Cloud, least: float) -> Cloud:
    """Keep each place that is at least ``least`` from all that were kept before it."""
    kept = []
    while len(cloud):
        kept.append(cloud[0])
        cloud = cloud[np.abs(cloud - cloud[0]) >= least]
    return np.array(kept)
