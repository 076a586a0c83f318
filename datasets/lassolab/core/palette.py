"""How clusters look, in the window and in every figure.

A look is a colour and a marker shape. Colours take three levels of lightness in turn and shapes
repeat every twenty, so two of the first `DISTINCT_IN_GREY` clusters that share a shape differ
plainly in lightness. Unassigned points are the only dark round dots.
"""

import cmath
import math
from typing import NamedTuple, TypeAlias

import numpy as np

from lassolab.core.arrays import UNASSIGNED, Labels

Ring: TypeAlias = tuple[tuple[float, float], ...]

BACKGROUND = "#ffffff"


class Shape(NamedTuple):
    """A marker as closed polygons round the origin, y up, in units of a round dot's radius.

    The first ring is the outline. A second is a hole, and runs the other way round, so that either
    fill rule leaves it open. No vertex is further than `MARKER_REACH` from the origin.
    """

    name: str
    rings: tuple[Ring, ...]


class Look(NamedTuple):
    """A colour as ``#rrggbb``, and a marker to fill with it."""

    colour: str
    shape: Shape


def _star(tips: int, *radii: float) -> list[complex]:
    """Go round from the top, taking the radii in turn for each tip."""
    n = tips * len(radii)
    return [1j * cmath.rect(radii[i % len(radii)], math.tau * i / n) for i in range(n)]


def _spokes(count: int, length: float, half_width: float) -> list[complex]:
    """Outline bars that radiate from the origin. Neighbours meet at their root."""
    root = half_width / math.tan(math.pi / count)
    spoke = [root - half_width * 1j, length - half_width * 1j, length + half_width * 1j]
    return [direction * corner for direction in _star(count, 1) for corner in spoke]


def _shape(name: str, outline: list[complex], *, turn: float = 0, hole: float = 0) -> Shape:
    turned = [corner * cmath.rect(1, math.radians(turn)) for corner in outline]
    rings = [turned, [hole * corner for corner in reversed(turned)]] if hole else [turned]
    return Shape(name, tuple(tuple((z.real, z.imag) for z in ring) for ring in rings))


_TRIANGLE = _star(3, 1.45)
_BAR = [1.35 - 0.48j, 1.35 + 0.48j, -1.35 + 0.48j, -1.35 - 0.48j]
_HOURGLASS = [0.2, 1 + 1.1j, -1 + 1.1j, -0.2, -1 - 1.1j, 1 - 1.1j]

MARKER_REACH = 1.5
_DOT = _shape("dot", _star(32, 1))
_SHAPES = (  # no solid square: when small, it passes for a dot
    _shape("triangle", _TRIANGLE),
    _shape("diamond", _star(2, 1.5, 0.95)),
    _shape("plus", _spokes(4, 1.3, 0.38)),
    _shape("cross", _spokes(4, 1.35, 0.36), turn=45),
    _shape("triangle down", _TRIANGLE, turn=180),
    _shape("star", _star(5, 1.5, 0.65)),
    _shape("ring", _star(32, 1.2), hole=0.58),
    _shape("dash", _BAR),
    _shape("hourglass", _HOURGLASS),
    _shape("open square", _star(4, 1.5), turn=45, hole=0.58),
    _shape("triangle right", _TRIANGLE, turn=-90),
    _shape("pillar", _BAR, turn=90),
    _shape("open triangle", _star(3, 1.5), hole=0.48),
    _shape("bow tie", _HOURGLASS, turn=90),
    _shape("chevron", [-1.2j, 1.2 + 0.85j, 0.4 + 0.85j, 0.15j, -0.4 + 0.85j, -1.2 + 0.85j]),
    _shape("fork", _spokes(3, 1.4, 0.36), turn=180),
    _shape("open diamond", _star(4, 1.5), hole=0.55),
    _shape("slash", _BAR, turn=45),
    _shape("triangle left", _TRIANGLE, turn=90),
    _shape("backslash", _BAR, turn=-45),
)

# Each row is middling, light and dark. They stay apart under all three kinds of dichromacy.
COLOURS = (
    *("#157fe4", "#f9a300", "#91004c"),
    *("#5e8658", "#00cbfd", "#4619cb"),
    *("#d75512", "#c9a2b2", "#584200"),
)
_N_LIGHTNESSES = 3
_N_ROUND = 2  # clusters of round dots: a third would be dark, and in grey would pass for unassigned

DISTINCT_IN_GREY = _N_ROUND + _N_LIGHTNESSES * len(_SHAPES)
UNASSIGNED_LOOK = Look("#303030", _DOT)


def look(cluster: int) -> Look:
    """Give the look of a cluster, counted from 0, or of unassigned points (−1).

    It depends on the number alone, so deleting one cluster leaves the others as they were.
    """
    if cluster == UNASSIGNED:
        return UNASSIGNED_LOOK
    shape = _DOT if cluster < _N_ROUND else _SHAPES[(cluster - _N_ROUND) % len(_SHAPES)]
    return Look(COLOURS[cluster % len(COLOURS)], shape)


def look_numbers(labels: Labels) -> Labels:
    """Replace each label by the lowest with the same look, which keeps tables of looks small."""
    period = math.lcm(len(COLOURS), len(_SHAPES))
    return np.where(labels < _N_ROUND, labels, _N_ROUND + (labels - _N_ROUND) % period)
