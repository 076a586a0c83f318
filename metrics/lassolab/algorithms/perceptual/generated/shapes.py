"""Drawings of a few figures: rings, spirals, crossings, and steps in density."""

import numpy as np
from numpy.random import Generator

from lassolab.algorithms.perceptual.generated import figures
from lassolab.algorithms.perceptual.generated.figures import (
    ALONG,
    Cloud,
    Pen,
    between,
    distance_to,
    turn,
)


def _figure(rng: Generator, pen: Pen, spacing: float, size: float, kind: int) -> Cloud:
    if kind == 0:
        count = int(np.clip(4 * (size / spacing) ** 2, 12, 600))
        cloud = figures.normal(rng, count)
        return figures.squash(rng, cloud[np.abs(cloud) < 3]) * size / 2.2 * turn(rng)
    if kind == 1:
        filled = figures.patch(rng) if rng.random() < 0.5 else 1.2 * figures.silhouette(rng)
        return pen.fill(filled * size, spacing) * turn(rng)
    size = max(1.4 * size, 4 * spacing)
    width = size * between(rng, 0.01, 0.25)
    return pen.trace(figures.stroke(rng) * size, 0.7 * spacing, width) * turn(rng)


def _step(cloud: Cloud) -> float:
    """The distance within which most dots have two neighbours."""
    some = cloud[:: 1 + len(cloud) // 60]
    return float(np.quantile(np.sort(np.abs(some[:, None] - cloud))[:, :3][:, -1], 0.7))


def add_figures(
    rng: Generator, pen: Pen, spacing: float, clusters: list[Cloud], count: int, room: float = 1
) -> list[Cloud]:
    """Add figures where a clear gap parts them from the others, and often no wider a gap."""
    kinds = rng.choice(3, p=[0.2, 0.35, 0.45], size=count if rng.random() < 0.6 else 1)
    variety, clearance = between(rng, 1, 2.2), rng.uniform(1.9, 3.5)
    steps = list(map(_step, clusters))
    for kind in np.resize(kinds, count).tolist():
        size = between(rng, 0.45, 1.1) / (count + len(steps) / 3) ** 0.5
        new = _figure(rng, pen, spacing * between(rng, 1 / variety, variety), size, kind)
        step = _step(new)
        for shift in figures.box(rng)[:25] * np.linspace(0.6, 1.3, 25) * room:
            if all(
                np.abs(old[::2, None] - new[::2] - shift).min() > clearance * (step * other) ** 0.5
                for old, other in zip(clusters, steps, strict=True)
            ):
                clusters, steps = [*clusters, new + shift], [*steps, step]
                break
    return clusters


def single(rng: Generator, pen: Pen, spacing: float) -> list[Cloud]:
    """One figure alone."""
    return [_figure(rng, pen, spacing * 1.5, 1, int(rng.integers(3)))]


def scattered(rng: Generator, pen: Pen, spacing: float) -> list[Cloud]:
    """Figures of any kind, apart."""
    return add_figures(rng, pen, 0.8 * spacing, [], round(between(rng, 2, 9)))


def nested(rng: Generator, pen: Pen, spacing: float) -> list[Cloud]:
    """Rings or open arcs within each other, round nothing, a core or several."""
    outline = figures.loop(rng) if rng.random() < 0.7 else figures.arc(rng.uniform(0.45, 0.9))
    outline = figures.squash(rng, outline, 1.4)
    rings, cores = int(rng.choice([1, 1, 1, 2, 2, 2, 3, 4, 5])), int(rng.choice([0, 1, 1, 1, 2, 3]))
    pitch = 1 / (rings + 0.5 * min(cores, 2))
    spacing = min(spacing, pitch / 4)
    width = (pitch - 3 * spacing) * between(rng, 0.03, 0.6)
    radii = 1 - pitch * np.arange(rings)
    clusters = [pen.trace(outline * r, spacing * between(rng, 0.7, 1.1), width) for r in radii]
    free = np.abs(clusters[-1]).min() - 2.5 * spacing
    for core in range(cores if free > 0.05 else 0):
        size = free * rng.uniform(0.4, 0.9) / (1 if cores == 1 else 2.6)
        centre = 0 if cores == 1 else 0.65 * free * np.exp(2j * np.pi * core / cores)
        inner = min(spacing * between(rng, 0.6, 1.1), size / 2.5)
        clusters.append(centre + _figure(rng, pen, inner, size, int(rng.integers(2))))
    return clusters


def frames(rng: Generator, pen: Pen, spacing: float) -> list[Cloud]:
    """A closed frame with bars across it, as one figure, and at times a figure in each pane."""
    columns, rows = int(rng.integers(2, 4)), int(rng.integers(1, 4))
    spacing, line = min(spacing, 0.07), 2 * ALONG - 1
    bars = [x + 1j * line for x in np.linspace(-1, 1, columns + 1)]
    bars += [line + 1j * y for y in np.linspace(-1, 1, rows + 1)]
    width = between(rng, 0.005, 0.08)
    clusters = [np.concatenate([pen.trace(bar, 0.7 * spacing, width) for bar in bars])]
    size = (1 / max(columns, rows) - 2 * spacing - width) * rng.uniform(0.6, 1)
    for column, row in np.ndindex(columns, rows):
        if rng.random() < 0.7:
            centre = complex((2 * column + 1) / columns - 1, (2 * row + 1) / rows - 1)
            clusters.append(centre + pen.fill(size * figures.patch(rng), min(spacing, size / 3)))
    return clusters


def spirals(rng: Generator, pen: Pen, spacing: float) -> list[Cloud]:
    """One to four arms."""
    arms = int(rng.choice([1, 2, 2, 2, 3, 3, 4]))
    turns, start = rng.uniform(1.3, 5) / arms**0.9, rng.uniform(0.08, 0.25)
    pitch = (1 - start) / (turns * arms)
    spacing = min(spacing, pitch / 3)
    width = (pitch - 2.5 * spacing) * between(rng, 0.03, 0.5)
    path = (start + (1 - start) * ALONG) * np.exp(2j * np.pi * turns * ALONG)
    paths = [path * np.exp(2j * np.pi * arm / arms) for arm in range(arms)]
    if rng.random() < 0.3:  # equal steps of angle, so that the dots thin out
        dots = int(2 * np.pi * turns / spacing)
        shaken = (path + width / 5 * figures.normal(rng, len(path)) for path in paths)
        return [path[:: max(len(path) // dots, 1)] for path in shaken]
    return [pen.trace(path, spacing, width) for path in paths]


def crossings(rng: Generator, pen: Pen, spacing: float) -> list[Cloud]:
    """Strokes that cross each other, or rings that do."""
    count, width = int(rng.choice([2, 2, 2, 3])), between(rng, 0.01, 0.22)
    spacing = max(spacing, between(rng, 0.035, 0.14))
    angles = np.pi * (np.arange(count) + rng.uniform(-0.22, 0.22, count)) / count
    shifts = figures.disc(rng)[:count] * rng.choice([0, 0.3, 0.5])
    paths = [
        figures.gentle_stroke(rng) * np.exp(1j * angle) * rng.uniform(0.7, 1) + shift
        for angle, shift in zip(angles, shifts, strict=True)
    ]
    if rng.random() < 0.15:
        paths[0] = figures.arc(1) * rng.uniform(0.4, 0.6)
    elif rng.random() < 0.35:
        apart, count = rng.uniform(0.55, 1.05), int(rng.integers(2, 6))
        paths = [0.6 * figures.arc(1) + apart * at + at % 2 * shifts[0] for at in range(count)]
        width /= 2
    elif rng.random() < 0.3:  # long Gaussian clouds
        clouds = (figures.normal(rng, int(6 / spacing)) for _ in angles)
        return [
            (0.45 * cloud.real + 0.3j * width * cloud.imag) * np.exp(1j * angle)
            for cloud, angle in zip(clouds, angles, strict=True)
        ]
    strokes = [pen.trace(path, 0.6 * spacing, width) for path in paths]
    if rng.random() < 0.4:  # the first lies over the others
        strokes[1:] = [own[distance_to(strokes[0], own) > 0.4 * spacing] for own in strokes[1:]]
    return strokes


def densities(rng: Generator, pen: Pen, spacing: float) -> list[Cloud]:
    """Dense patches inside a sparse one, or touching it."""
    sparse = between(rng, 0.08, 0.2)
    field = (figures.patch, figures.disc, figures.silhouette, figures.box)[rng.integers(4)](rng)
    if rng.random() < 0.3:
        square, edge = figures.squash(rng, figures.box(rng), 2), rng.uniform(-0.5, 0.1)
        dense = pen.fill(square[square.real < edge], sparse / rng.uniform(2, 3.5))
        return [dense, pen.fill(square[square.real > edge + sparse / 3], sparse)]
    count = int(rng.choice([1, 1, 2, 3, 5]))
    reach = rng.uniform(0, 1.1) if count == 1 else rng.uniform(0.5, 0.9)
    patches = []
    for centre in reach * turn(rng) * np.exp(2j * np.pi * np.arange(count) / count):
        figure = centre + figures.patch(rng) * rng.uniform(0.25, 0.5) / count**0.4
        patches.append(pen.fill(figure, sparse / between(rng, 2, 6)))
    around = pen.fill(field, sparse)
    return [*patches, around[distance_to(np.concatenate(patches), around) > sparse / 2]]


def alongside(rng: Generator, pen: Pen, spacing: float) -> list[Cloud]:
    """Strokes side by side, or two arcs that hook into each other."""
    if rng.random() < 0.35:
        bow = figures.arc(rng.uniform(0.42, 0.55)) * 0.7
        width = between(rng, 0.02, 0.2)
        paths = [bow - 0.35j, rng.uniform(0.2, 0.45) + 0.35j - bow]
        return [pen.trace(path, 0.7 * spacing * between(rng, 0.6, 1.1), width) for path in paths]
    count, path = int(rng.integers(2, 6)), figures.gentle_stroke(rng)
    pitch = between(rng, 0.6, 2) / (count + 1)
    spacing = min(spacing, pitch / 3.2)
    width = (pitch - 2.8 * spacing) * between(rng, 0.03, 0.6)
    shifts = 1j * pitch * (np.arange(count) - count / 2) + rng.uniform(-0.15, 0.15, count)
    return [pen.trace(path * rng.uniform(0.85, 1) + shift, spacing, width) for shift in shifts]


def petals(rng: Generator, pen: Pen, spacing: float) -> list[Cloud]:
    """Long bodies round a centre, whose tips nearly meet."""
    count, spacing = int(rng.integers(3, 8)), min(spacing, 0.08)
    hollow, flatness = spacing * rng.uniform(0.5, 2), rng.uniform(0.5, 0.9) * count
    clusters = []
    for angle in 2 * np.pi * (np.arange(count) + rng.uniform(-0.1, 0.1, count)) / count:
        half, body = rng.uniform(0.4, 0.6), figures.disc(rng)
        petal = hollow + half * (1 + body.real + 1j * body.imag / flatness)
        clusters.append(pen.fill(petal * np.exp(1j * angle), 0.7 * spacing))
    return clusters


def touching(rng: Generator, pen: Pen, spacing: float) -> list[Cloud]:
    """Round bodies that meet in a narrow neck."""
    radii = rng.uniform(0.25, 0.6, rng.choice([2, 2, 3, 4]))
    bends = np.exp(1j * np.cumsum(rng.uniform(-1, 1, len(radii) - 1)))
    centres = np.append(0, np.cumsum((radii[1:] + radii[:-1]) * rng.uniform(0.95, 1.1) * bends))
    bodies = zip(centres - centres.mean(), radii, strict=True)
    if rng.random() < 0.4:
        count = int(0.6 / spacing**2) // len(radii) + 30
        return [centre + radius / 2.3 * figures.normal(rng, count) for centre, radius in bodies]
    return [pen.fill(centre + radius * figures.disc(rng), spacing) for centre, radius in bodies]
