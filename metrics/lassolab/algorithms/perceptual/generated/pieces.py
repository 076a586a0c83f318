"""Scenes of thick pieces that interlock, with thin gaps between them."""

from itertools import pairwise

import numpy as np
from numpy.random import Generator
from scipy.spatial import KDTree

from lassolab.algorithms.perceptual.generated import figures
from lassolab.algorithms.perceptual.generated.figures import Cloud, as_points, between, turn
from lassolab.core import Floats

_ALONG = np.linspace(0, 1, 120)


def ribbons(rng: Generator) -> list[Cloud]:
    """Winding bands, rings, branches and lumps, packed among each other."""
    spacing, wanted = 2 / between(rng, 900, 16_000) ** 0.5, round(between(rng, 2, 16))
    clearance = max(between(rng, 0.1, 0.45), 5.5 * spacing)
    spines: list[Cloud] = []
    for attempt in range(18 * wanted):
        size = between(rng, 0.5, 1.1) / (1 + attempt / 20)
        spine = _spine(rng) * size * turn(rng) + 0.9 * complex(*rng.uniform(-1, 1, 2))
        if np.abs(as_points(spine)).max() < 1 and all(
            np.abs(spine[::4, None] - other[::4]).min() > clearance for other in spines
        ):
            spines.append(spine)
        if len(spines) == wanted:
            break
    widths = (
        clearance * between(rng, 0.15, 0.8) * between(rng, 1, 2) ** rng.uniform(-1, 1, len(spines))
    )
    is_lump = np.array([np.abs(spine - spine[0]).max() < 0.1 for spine in spines], dtype=bool)
    widths = np.maximum(widths, spacing * np.where(is_lump, 3, 1.2)) * np.where(is_lump, 1.4, 1)
    return _flesh_out(rng, spines, widths, spacing, norm=2)


def maze(rng: Generator) -> list[Cloud]:
    """Pieces with square corners that have grown round each other on a grid."""
    side, count = int(rng.integers(3, 8)), round(between(rng, 2, 9))
    free = {complex(x, y) for x in range(side) for y in range(side)}
    cells = [[complex(*divmod(int(at), side))] for at in rng.permutation(side**2)[:count]]
    free -= {own[0] for own in cells}
    spines = [[np.array(own)] for own in cells]
    for piece in rng.choice(
        count, round(side**2 * between(rng, 0.8, 3)), p=rng.dirichlet([2] * count)
    ):
        start = cells[piece][-1 if rng.random() < 0.7 else rng.integers(len(cells[piece]))]
        if steps := [way for way in (1, 1j, -1, -1j) if start + way in free]:
            way = steps[rng.integers(len(steps))]
            free.remove(start + way)
            cells[piece].append(start + way)
            spines[piece].append(start + way * np.linspace(0, 1, 12))
    pitch = 2 / side
    spacing = pitch / between(rng, 7, max(110 / side, 8))
    widths = np.full(count, max(pitch * rng.uniform(0.15, 0.5), 1.5 * spacing))
    centred = [(np.concatenate(own) - (side - 1) / 2 * (1 + 1j)) * pitch for own in spines]
    return _flesh_out(rng, centred, widths, spacing, norm=np.inf)


def slabs(rng: Generator) -> list[Cloud]:
    """Bands, rings or tiles with long thin gaps between them. A piece may fade towards one side."""
    field = figures.field(rng, 1, spacing := 2 / between(rng, 500, 6000) ** 0.5, rng.random() < 0.1)
    height = between(rng, 0.4, 1)
    bend = rng.uniform(0, 0.3) * (rng.random() < 0.4) * np.sin(between(rng, 1, 4) * field.imag)
    is_round, fading = rng.random() < 0.35, between(rng, 1, 7) ** (rng.random() < 0.6)
    across = 2 * np.abs(field) - 1 if is_round else field.real + bend
    inside = (np.abs(across) < 1) & (is_round | (np.abs(field.imag) < height))
    most = np.clip(0.2 / spacing / fading**0.25 / (1 + is_round), 2, 6)
    widths = rng.uniform(0.6, 1.4, round(between(rng, 2, most)))
    edges = np.append(0, np.cumsum(widths)) * 2 / widths.sum() - 1
    gap = spacing * fading**0.3 * between(rng, 1.3, 4) * (1 + is_round)
    pieces = []
    for low, high in pairwise(edges):
        piece = field[inside & (low < across) & (across < high - gap)]
        if len(piece) > 10:
            slope = (piece * turn(rng)).real
            pieces.append(
                piece[rng.random(len(piece)) < fading ** ((slope.min() - slope) / np.ptp(slope))]
            )
    return pieces


def cells(rng: Generator) -> list[Cloud]:
    """Rounded bodies that nestle against each other, with only a faint seam between them."""
    count, is_even = round(between(rng, 2, 9)), rng.random() < 0.45
    spacing = 2 / (count * between(rng, 120, 600)) ** 0.5
    field = figures.field(rng, 1.3, spacing, is_even)
    size, centres = 0.9 / count**0.5, np.zeros(1, np.complex128)
    while len(centres) < count:
        new = rng.choice(centres) + size * rng.uniform(1.3, 1.9) * turn(rng)
        if np.abs(centres - new).min() > 1.3 * size:
            centres = np.append(centres, new)
    steps = (field[:, None] - centres + centres.mean()) * np.exp(2j * np.pi * rng.random(count))
    bent = steps.imag + rng.normal(0, 0.3, count) * steps.real**2 / size
    flatness = between(rng, 1, 2) ** rng.random(count)
    radii = np.hypot(steps.real / flatness, bent * flatness**0.5) / rng.uniform(0.75, 1.2, count)
    nearest, second = np.sort(radii, axis=1)[:, :2].T
    seam = spacing * (rng.uniform(0.6, 2) if is_even else rng.uniform(2, 5))
    is_kept = (second - nearest > seam) | (rng.random(len(field)) < rng.uniform(0, 0.35))
    is_kept &= nearest < size * rng.uniform(0.85, 1.1)
    return [field[is_kept & (radii.argmin(axis=1) == at)] for at in range(count)]


def _spine(rng: Generator) -> Cloud:
    line = np.asarray(2 * _ALONG - 1, np.complex128)
    match rng.choice(
        ["line", "winding", "winding", "zigzag", "branch", "ring", "bow", "bow", "lump", "lump"]
    ):
        case "line":
            return line
        case "winding":
            bends = sum(
                rng.normal(0, 1.1 / wave) * np.cos(np.pi * wave * _ALONG + rng.uniform(0, 6))
                for wave in (1, 2, 3)
            )
            winding = np.cumsum(np.exp(1j * bends)) * rng.uniform(2, 4) / len(_ALONG)
            return np.asarray(winding - winding.mean())
        case "zigzag":
            turns = rng.uniform(0.6, 1.3) * (-1) ** np.arange(rng.integers(3, 7))
            corners = np.cumsum(np.exp(1j * turns)) * 3 / len(turns)
            steps = np.linspace(0, 1, len(turns))
            return np.asarray(np.interp(_ALONG, steps, corners - corners.mean()))
        case "branch":
            twig = rng.uniform(-1, 1) + np.exp(1j * rng.uniform(1, 2.1)) * _ALONG[::2]
            return np.append(line[::2], twig)
        case "ring":
            return figures.squash(rng, np.exp(2j * np.pi * _ALONG), 2.5)
        case "bow":
            return np.asarray(np.exp(2j * np.pi * rng.uniform(0.3, 0.8) * (_ALONG - 0.5)))
        case _:
            return np.asarray(rng.choice([0.001, 0.03]) * line)


def _flesh_out(
    rng: Generator, spines: list[Cloud], widths: Floats, spacing: float, norm: float
) -> list[Cloud]:
    """Put dots within each spine's width, but for a gap where two pieces would meet."""
    is_even, is_soft = rng.random() < 0.25, norm == 2 and rng.random() < 0.25
    field = figures.field(rng, 1.2, spacing, is_even)
    if not spines:
        return []
    distances = np.array(
        [
            KDTree(as_points(spine)).query(as_points(field), p=norm, distance_upper_bound=0.7)[0]
            for spine in spines
        ]
    )
    owner = distances.argmin(axis=0)
    nearest, second = np.sort(
        np.vstack([np.minimum(distances, 9), np.full(len(field), 9)]), axis=0
    )[:2]
    share = (
        np.ones(len(spines))
        if is_even
        else between(rng, 1, 5) ** (-rng.random(len(spines)) * (rng.random() < 0.4))
    )
    share = np.maximum(share / share.max(), np.minimum((1.3 * spacing / widths) ** 2, 1))
    gap = spacing * between(rng, 1.7, 4) / np.sqrt(share[owner])
    swell = 1 + rng.uniform(0, 0.45) * (norm == 2) * np.sin(
        (field * turn(rng)).real * between(rng, 3, 9)
    )
    inside = (nearest < widths[owner] * swell) & (second - nearest > gap)
    if is_soft and not is_even:
        bell = np.exp(-((nearest / np.maximum(widths[owner], 2 * spacing)) ** 2))
        inside = (rng.random(len(field)) < bell) & (second - nearest > gap * bell)
    inside &= rng.random(len(field)) < share[owner]
    return [field[inside & (owner == at)] for at in range(len(spines))]
