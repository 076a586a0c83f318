"""Generated training scenes like projections of real tables: uneven clouds that may overlap.

Their labels come from simulated viewers, who see the density that the points were drawn from.
"""

import numpy as np
from numpy.random import Generator
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.ndimage import distance_transform_edt, gaussian_filter, label, map_coordinates
from scipy.sparse.csgraph import connected_components

from lassolab.algorithms.perceptual.generated import figures
from lassolab.algorithms.perceptual.generated.figures import DENSE, Cloud, between, turn
from lassolab.core import UNASSIGNED, Indices, Labels, Points

_PIXELS = 100
# Each viewer joins two clouds if the density between them stays above a share of the fainter one's,
_SHALLOWEST = np.linspace(0.35, 0.9, 6)
# and leaves out the points where it falls below a share of their cloud's.
_FAINTEST = np.geomspace(0.01, 0.1, 6)


def clouds(rng: Generator) -> tuple[Points, Labels]:
    """One scene, and a row of labels for each simulated viewer."""
    count, flatness = round(between(rng, 0.8, 14)), rng.random()
    parts = [
        centre + size * _cloud(rng, flatness)[: int(DENSE * size / 1.3 * between(rng, 0.4, 1))]
        for centre, size in _lay_out(rng, count)
    ]
    points = figures.as_points(np.concatenate(parts))
    owner = np.repeat(np.arange(count), list(map(len, parts)))
    labelings = _view(rng, points, owner)
    shown = rng.permutation(len(points))[: round(between(rng, 250, 2500) * count**0.2)]
    return points[shown], labelings[:, shown]


def archipelago(rng: Generator) -> tuple[Points, Labels]:
    """Clumps and strands within clumps. Each viewer closes the gaps up to some width."""
    count = round(between(rng, 2, 14))
    places = np.array([centre for centre, _ in _lay_out(rng, count)]) * rng.uniform(0.9, 1.6)
    sizes, total = np.exp(rng.normal(0, 0.3, count)), between(rng, 300, 3000)
    levels, stringiness = int(rng.integers(2, 4)), between(rng, 1.5, 8)
    for level in range(levels):
        shares = sizes * rng.uniform(0.3, 1.7, len(sizes))
        wanted = total if level == levels - 1 else len(places) * between(rng, 2.5, 9)
        parent = rng.choice(len(places), round(wanted), p=shares / shares.sum())
        steps = figures.normal(rng, len(parent))
        steps *= np.minimum(1, 2 / np.abs(steps))
        flatness, bend = stringiness ** rng.random(len(places)), rng.normal(0, 0.15, len(places))
        steps = steps.real + 1j * (steps.imag / flatness[parent] + bend[parent] * steps.real**2)
        angles = np.exp(2j * np.pi * rng.random(len(places)))
        places = places[parent] + steps * (sizes * angles)[parent]
        sizes = sizes[parent] * rng.uniform(0.2, 0.5) * np.exp(rng.normal(0, 0.3, len(parent)))
    points = figures.as_points(places)
    x, y = np.rint((points - points.min(axis=0)) / np.ptp(points, axis=0).max() * 159).astype(int).T
    is_empty = np.ones((160, 160), dtype=np.bool_)
    is_empty[x, y] = False
    to_ink = distance_transform_edt(is_empty)
    radii = np.geomspace(1.4, 4, 6) * (1000 / total) ** 0.2
    islands = np.array([label(to_ink <= radius)[0][x, y] for radius in radii])
    is_seen = np.array([np.bincount(own)[own] > 0.006 * total for own in islands])
    return points, np.where(is_seen, islands, UNASSIGNED).astype(np.int32)


def scatter(rng: Generator) -> tuple[Points, Labels]:
    """A few dozen dots at random. Each viewer groups them by nearness, into a few groups."""
    count = round(between(rng, 8, 45))
    points = rng.random((count, 2)) * (between(rng, 1, 2), 1)
    centres = points[rng.integers(round(count**0.5), size=count)]
    points += rng.uniform(0, 0.7) * (rng.random() < 0.5) * (centres - points)
    labelings = []
    for method in ("single", "average", "average", "ward") * 2:
        tree = linkage(rng.normal(points, 0.015), method)
        heights = tree[::-1, 2]
        usual = np.log(np.arange(2, count) / count**0.48) ** 2
        clearness = (
            np.log(heights[:-1] / heights[1:]) - 0.5 * usual + rng.normal(0, 0.12, count - 2)
        )
        labelings.append(fcluster(tree, clearness.argmax() + 2, "maxclust"))
    return points, np.array(labelings, dtype=np.int32)


def _lay_out(rng: Generator, count: int) -> list[tuple[complex, float]]:
    """Centres and sizes, each cloud near an earlier one."""
    placed, reach = [(0j, 1.0)], rng.uniform(1.05, 2.2)
    while len(placed) < count:
        size, (near, near_size) = between(rng, 0.55, 1.3), placed[rng.integers(len(placed))]
        centre = near + turn(rng) * (size + near_size) * reach * between(rng, 0.85, 1.8)
        if all(abs(centre - at) > 0.85 * reach * (size + other) for at, other in placed):
            placed.append((centre, size))
    return placed


def _cloud(rng: Generator, flatness: float) -> Cloud:
    """An evenly filled patch with a soft edge, or a bent bell with heavy tails."""
    if rng.random() < 2 * flatness - 0.7:
        cloud = 2 * figures.patch(rng) + between(rng, 0.05, 0.3) * figures.normal(rng, DENSE)
    else:
        tails = np.exp(rng.normal(0, rng.uniform(0, 0.4), DENSE))
        cloud = figures.squash(rng, 1.15 * figures.normal(rng, DENSE) * tails)
        cloud += rng.uniform(0, 0.12) * cloud.real**2 * (np.abs(cloud) < 4) * turn(rng)
    return cloud * turn(rng)


def _view(rng: Generator, points: Points, owner: Indices) -> Labels:
    unit = (_PIXELS - 1) / np.ptp(points, axis=0).max()
    pixels = ((points - points.min(axis=0)) * unit).T
    counts = np.histogram2d(pixels[0], pixels[1], _PIXELS, [(-0.5, _PIXELS - 0.5)] * 2)[0]
    density = gaussian_filter(counts, max(0.25 * unit, 1))
    heights = map_coordinates(density, pixels, order=1)

    members = [owner == cloud for cloud in range(owner.max() + 1)]
    peaks = np.array([np.quantile(heights[own], 0.75) for own in members])
    middles = np.array([np.median(pixels[:, own], axis=1) for own in members]).T
    along = np.linspace(0, 1, 25)[:, None, None]
    lines = middles[:, None, :, None] * along + middles[:, None, None, :] * (1 - along)
    valleys = map_coordinates(density, lines, order=1).min(axis=0) / np.minimum.outer(peaks, peaks)

    labelings = [
        np.where(
            heights > faintest * peaks[owner],
            connected_components(valleys > shallowest)[1][owner],
            UNASSIGNED,
        )
        for shallowest, faintest in zip(_SHALLOWEST, rng.permutation(_FAINTEST), strict=True)
    ]
    return np.array(labelings, dtype=np.int32)
