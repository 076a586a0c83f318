"""Scenes of up to 100 compact clusters: bells that may overlap, and flat bodies that may touch."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from lassolab.algorithms.perceptual.generated import figures
from lassolab.algorithms.perceptual.generated.figures import Cloud, between, turn
from lassolab.core import Floats, Indices

_OUTLINE = np.exp(2j * np.pi * np.arange(48) / 48)


class _Bells(NamedTuple):
    """Each one's width, length for that width, direction, and the widths of room it needs."""

    sizes: Floats
    stretch: Floats
    angles: Cloud
    room: Floats

    def reach(self, own: int | slice | Indices, towards: Cloud) -> Floats:
        """How far some of the bells need room in a direction."""
        turned = towards / (np.abs(towards) + 1e-12) / self.angles[own]
        widths = self.sizes[own] / np.hypot(turned.real / self.stretch[own], turned.imag + 1e-12)
        return np.asarray(self.room[own] * widths)


def _on_grid(rng: Generator, bells: _Bells) -> Cloud:
    count = len(bells.sizes)
    side = round(count**0.5)
    rows = int(rng.choice([1, side, side])) if count < 9 else side
    row, column = np.divmod(np.arange(count), -(-count // rows))
    width, height = (2 * bells.reach(slice(None), np.array(way)).max() for way in (1, 1j))
    shear = rng.choice([0, 0, 0.5]) * (row % 2)
    return np.asarray(width * (column + shear) + 1j * height * row * rng.choice([1, 1, 1.3]))


def _packed(rng: Generator, bells: _Bells) -> Cloud:
    """Centres, each beside an earlier one."""
    centres, looseness = np.zeros(len(bells.sizes), np.complex128), between(rng, 1.1, 3)
    for new in range(1, len(centres)):
        placed, fits = slice(new), np.zeros(0)
        while not fits.any():
            near, ways = rng.integers(new, size=12), np.exp(2j * np.pi * rng.random(12))
            apart = bells.reach(new, ways) + bells.reach(near, ways)
            tries = centres[near] + ways * apart * looseness ** rng.random(12) * 1.001
            steps = tries[:, None] - centres[placed]
            needed = bells.reach(new, steps) + bells.reach(placed, steps)
            fits = (np.abs(steps) > needed).all(axis=1)
        centres[new] = tries[fits.argmax()]
    return centres


def _spread_of(rng: Generator, count: int, most: float, share: float) -> Floats:
    """Factors round 1 that differ by up to ``most`` in a share of scenes, and otherwise all 1."""
    ratio, exponents = between(rng, 1, most), rng.uniform(-0.5, 0.5, count)
    return ratio**exponents if rng.random() < share else np.ones(count)


def bells(rng: Generator) -> list[Cloud]:
    """Gaussian or heavy-tailed clouds. A point belongs to the one that is densest where it lies."""
    count = round(between(rng, 1.3, 100 if rng.random() < 0.4 else 12))
    is_huge = rng.random() < 0.01
    usual = 100_000 / max(count, 4) if is_huge else between(rng, 18, min(9000 / count, 1100))
    usual *= rng.uniform(0.6, 1)
    sizes, unevenness = _spread_of(rng, count, 7, 0.65), _spread_of(rng, count, 16, 0.5)
    dots = np.maximum(usual * unevenness * sizes ** rng.choice([0, 0, 1]), 8).astype(int)
    stretch = rng.choice([1, 1, 1, 2, 4, 10]) ** rng.uniform(rng.random(), 1, count)
    angles = np.exp(2j * np.pi * rng.random(count if rng.random() < 0.6 else 1)) * np.ones(count)
    tails = rng.uniform(0.15, 0.6) * (rng.random() < 0.3)
    # Fewer dots need a wider valley before anyone can see it.
    least = 1.3 + (4.5 + 9 * tails + 0.4 * np.log(count)) / np.sqrt(dots)
    room = least * between(rng, 1, 3.5) ** rng.random()
    lay_out = _on_grid if rng.random() < 0.25 else _packed
    centres = lay_out(rng, _Bells(sizes, stretch, angles, room))

    cut = rng.uniform(2, 3) if rng.random() < 0.15 else np.inf
    clouds = []
    for at in range(count):
        cloud = figures.normal(rng, dots[at]) * np.exp(rng.normal(0, tails, dots[at]))
        cloud = cloud[np.abs(cloud) < min(cut, 6)]
        clouds.append(
            centres[at] + (stretch[at] * cloud.real + 1j * cloud.imag) * sizes[at] * angles[at]
        )
    places = np.concatenate(clouds)
    steps = (places[:, None] - centres) / (sizes * angles)
    distances = (steps.real / stretch) ** 2 + steps.imag**2
    freedom = 1 / (tails**2 + 1e-3)
    heights = np.log(dots / (sizes**2 * stretch)) - (freedom / 2 + 1) * np.log1p(
        distances / freedom
    )
    owner = heights.argmax(axis=1)
    return [places[owner == at] for at in range(count)]


def overlaps(rng: Generator) -> list[Cloud]:
    """A few round bells on a shaken grid, so near that only a shallow valley parts them."""
    count, dots = round(between(rng, 2, 14)), round(between(rng, 90, 500))
    row, column = np.divmod(np.arange(count), int(np.ceil(count**0.5)))
    grid = column + rng.choice([0, 0.5]) * (row % 2) + 1j * row
    shaken = grid + rng.uniform(0, 0.08) * figures.normal(rng, count)
    centres = shaken * rng.uniform(2.3 + 10 / dots**0.5, 4.5)
    places = np.repeat(centres, dots) + figures.normal(rng, count * dots)
    owner = np.abs(places[:, None] - centres).argmin(axis=1)
    return [places[owner == at] for at in range(count)]


def constellations(rng: Generator) -> list[Cloud]:
    """Round bells in tight groups that lie far apart. A plain valley parts each from the next."""
    dots, centres = round(between(rng, 35, 400)), np.zeros(0, np.complex128)
    apart, count = rng.uniform(3.4 + 10 / dots**0.5, 7), int(rng.integers(2, 7))
    for _ in range(count):
        group = np.zeros(1, np.complex128)
        for _ in range(round(between(rng, 0.6, 8))):
            new = rng.choice(group) + turn(rng) * apart * rng.uniform(1, 1.2)
            if np.abs(group - new).min() >= apart:
                group = np.append(group, new)
        way, clearance = turn(rng), apart * between(rng, 1.5, 5)
        while np.abs(centres[:, None] - group).min(initial=np.inf) < clearance:
            group += way * apart
        centres = np.append(centres, group)
    return [centre + figures.normal(rng, dots) for centre in centres]


def bodies(rng: Generator) -> list[Cloud]:
    """Evenly filled discs and polygons that meet at a point, are bridged, or stand just apart."""
    count = round(between(rng, 2, 60 if rng.random() < 0.25 else 10))
    usual = between(rng, 25, min(5000 / count, 900))
    spacing, is_even = (2.5 / usual) ** 0.5, rng.random() < 0.35
    variety, contrast = between(rng, 1, 4), between(rng, 1, 2.2) ** (rng.random() < 0.4)
    sides = rng.choice([0, 0, 0, 3, 4, 4, 5], count if rng.random() < 0.4 else 1)
    is_grid, wanted = rng.random() < 0.25, rng.choice(["touch", "touch", "bridge", "apart"])
    first = _Body(rng, sides[0], 1, spacing)
    placed, clouds = [first.outline], [first.fill(rng, is_even)]
    if is_grid:
        columns = round(count**0.5 + 0.5)
        width, height = (
            _approach(first.outline, [first.outline], 0, way, 0.1 * spacing, spacing)
            for way in (1, 1j)
        )
        extra = spacing * rng.uniform(1, 3) * (wanted != "touch")
        shifts = [
            (width + extra) * (at % columns) + (height + 1j * extra) * (at // columns)
            for at in range(count)
        ]
        return [shift + first.fill(rng, is_even) for shift in shifts]
    for side in np.resize(sides, count - 1):
        size = max(variety ** rng.uniform(-0.6, 0.4), 2.5 * spacing)
        body = _Body(rng, side, size, min(spacing * contrast ** rng.uniform(-1, 1), size / 2.3))
        coarser = max(spacing, body.spacing)
        is_apart = wanted != "touch" or rng.random() < 0.35
        gap = coarser * (between(rng, 1.3, 6) if is_apart else rng.uniform(0.05, 0.8))
        near, way = int(rng.integers(len(placed))), turn(rng)
        shift = _approach(body.outline, placed, placed[near].mean(), way, gap, coarser)
        cloud = shift + body.fill(rng, is_even)
        if wanted == "bridge" and rng.random() < 0.7:
            others = np.concatenate(placed)
            steps = np.abs(shift + body.outline[:, None] - others)
            start, end = np.unravel_index(steps.argmin(), steps.shape)
            along = np.linspace(0, 1, int(steps.min() / spacing * between(rng, 0.9, 2.5)) + 2)
            bridge = (shift + body.outline[start]) * (1 - along) + others[end] * along
            bridge += spacing * rng.uniform(0, 0.3) * figures.normal(rng, len(bridge))
            cloud = np.append(cloud, bridge[along < 0.5])
            other = int(end) // len(_OUTLINE)
            clouds[other] = np.append(clouds[other], bridge[along >= 0.5])
        placed.append(shift + body.outline)
        clouds.append(cloud)
    return clouds


class _Body:
    """A squashed and turned regular polygon, or an ellipse if it has no sides."""

    def __init__(self, rng: Generator, sides: int, size: float, spacing: float) -> None:
        self._sides, self._size, self.spacing = sides, size, spacing
        self._flatness = between(rng, 1, 2.5) if rng.random() < 0.4 else 1
        self._turn = turn(rng) if rng.random() < 0.5 else np.exp(0.25j * np.pi * rng.integers(8))
        outline = _OUTLINE * self._radius(_OUTLINE) * size
        flattened = outline.real + 1j * outline.imag / self._flatness
        self.outline: Cloud = np.asarray(flattened * self._turn, np.complex128)

    def fill(self, rng: Generator, is_even: bool) -> Cloud:
        field = figures.field(rng, 1.2 * self._size, self.spacing, is_even)
        upright = np.asarray(field.real + 1j * field.imag * self._flatness, np.complex128)
        return np.asarray(field[np.abs(upright) < self._size * self._radius(upright)] * self._turn)

    def _radius(self, places: Cloud) -> Floats:
        if self._sides == 0:
            return np.ones(len(places))
        half = np.pi / self._sides
        return np.asarray(1.2 * np.cos(half) / np.cos(np.angle(places) % (2 * half) - half))


def _approach(
    outline: Cloud, placed: list[Cloud], target: complex, way: complex, gap: float, spacing: float
) -> complex:
    """Slide an outline in towards a target until it is ``gap`` from the others.

    Where long sides would meet, it stays far enough off for the gap to be seen.
    """
    others = np.concatenate(placed)
    steps = (others - target - outline[:, None]) / way
    pitch = np.abs(np.diff(outline)).max() / 2

    def stop(distance: float) -> float:
        blocking = steps[np.abs(steps.imag) < distance]
        return float((blocking.real + np.sqrt(distance**2 - blocking.imag**2)).max(initial=0))

    distance = stop(max(gap, pitch)) - max(pitch - gap, 0)
    facing = np.abs(steps - distance).min(axis=1) < max(1.3 * spacing, pitch)
    return target + way * (stop(max(1.8 * spacing, pitch)) if facing.mean() > 0.16 else distance)
