"""Curves to draw the sets with. A place is a complex number, x + yj, and angles are in degrees."""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Curve: TypeAlias = NDArray[np.complex128]


def path(corners: str) -> Curve:
    """Read corners written as ``"x,y x,y …"``."""
    return np.array([complex(*map(float, corner.split(","))) for corner in corners.split()])


def bend(corners: str) -> Curve:
    """Round off an open path, keeping its ends."""
    curve = path(corners)
    for _ in range(3):
        curve = np.concatenate([curve[:1], _cut_corners(curve), curve[-1:]])
    return curve


def blob(corners: str) -> Curve:
    """Round off a closed path. A corner that is written twice stays sharp."""
    curve = path(corners)
    for _ in range(2):
        curve = _cut_corners(closed(curve))
    return curve


def closed(curve: Curve) -> Curve:
    """Return to the start."""
    return np.append(curve, curve[0])


def polar(radius: ArrayLike, angle: ArrayLike) -> Curve:
    """Give the places at these distances and angles from the origin."""
    return np.asarray(np.asarray(radius) * np.exp(1j * np.radians(angle)))


def arc(centre: complex, radius: float, start: float = 0, end: float = 360) -> Curve:
    """Follow a circle from one angle to another; by default all the way round."""
    return centre + polar(radius, np.linspace(start, end, 41))


def placed(curve: Curve, at: complex, *, scale: float = 1, turn: float = 0) -> Curve:
    """Scale and turn a curve about the origin, then move the origin."""
    return at + curve * polar(scale, turn)


def mirrored(curve: Curve, x: float = 0) -> Curve:
    """Reflect a curve in an upright line."""
    return 2 * x - curve.conj()


def symmetric(half: Curve, x: float = 0) -> Curve:
    """Complete an outline from one side of it."""
    return np.concatenate([half, mirrored(half, x)[::-1]])


def normals(curve: Curve) -> Curve:
    """Give the unit step to the left at each place on a curve."""
    heading = np.gradient(curve)
    return np.asarray(1j * heading / np.abs(heading))


def ribbon(spine: Curve, *widths: float) -> Curve:
    """Outline a band along a curve. The widths are spread evenly from its start to its end."""
    along = distances_along(spine)
    side = normals(spine) * np.interp(along, np.linspace(0, along[-1], len(widths)), widths) / 2
    return np.concatenate([spine + side, (spine - side)[::-1]])


def distances_along(curve: Curve) -> NDArray[np.float64]:
    """Measure the way from the start to each corner."""
    return np.append(0, np.cumsum(np.abs(np.diff(curve))))


def _cut_corners(curve: Curve) -> Curve:
    start, end = curve[:-1], curve[1:]
    return np.column_stack([0.75 * start + 0.25 * end, 0.25 * start + 0.75 * end]).ravel()
