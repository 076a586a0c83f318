"""The picture of a set's dots, at the screen's own resolution."""

import itertools
import math
from functools import cache, lru_cache
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import (
    QColor,
    QImage,
    QPainter,
    QPainterPath,
    QPen,
    QPixmap,
    QPolygonF,
    QTransform,
)
from shiboken6 import Shiboken

from lassolab.annotator.appearance import (
    BADGE_SAMPLE,
    BADGE_SHARE,
    FADED_OPACITY,
    LEAST_RADIUS,
    LONE_DOT_INK,
    MAX_MARKERS,
    Appearance,
)
from lassolab.annotator.view import View
from lassolab.core import UNASSIGNED, Floats, Indices, Labels
from lassolab.core.owner_map import owner_map
from lassolab.core.palette import BACKGROUND, MARKER_REACH, Shape, look, look_numbers

_PHASES = 4  # a marker is placed to this fraction of a pixel
_HALO = 0.45  # the white rim of a large marker, in its radii
_SHADES = 256  # of a crowd's ink, from none to solid
_FEW_LOOKS = 200  # beyond these clusters, the table of shades lists each look once
# QPainter.PixmapFragment, so that numpy can fill an array of them.
_FRAGMENT = np.dtype(
    [
        (name, np.float64)
        for name in (
            *("x", "y", "source_left", "source_top", "width", "height"),
            *("scale_x", "scale_y", "rotation", "opacity"),
        )
    ]
)


class _Crowd(NamedTuple):
    pixels: Indices
    points: Indices  # the one on top at each of those pixels
    shades: Labels


class Dots:
    """The dots of one view, placed once and then coloured for any labels.

    A few thousand dots are drawn as smooth markers. A crowd is coloured through an `owner_map`.
    Unless the size or opacity of its dots is set, it is darker where they pile up, so that its
    density stays visible. One large marker on each of its clusters keeps the shape as a second cue.
    """

    def __init__(self, view: View, pixel_ratio: float, appearance: Appearance) -> None:
        self._ratio, self._opacity = pixel_ratio, appearance.opacity
        width, height = (max(1, math.ceil(n * pixel_ratio)) for n in (view.width, view.height))
        self._image = QImage(width, height, QImage.Format.Format_RGB32)
        diameter = appearance.diameter(view.side, len(view.scatter.order), view.zoom)
        radius = diameter / 2 * pixel_ratio

        x, y = view.dots()
        x *= pixel_ratio
        y *= pixel_ratio
        shown = (x > -radius) & (x < width + radius) & (y > -radius) & (y < height + radius)
        points = view.scatter.order
        if not shown.all():
            x, y, points = x[shown], y[shown], points[shown]

        self._crowd: _Crowd | None = None
        if len(points) > MAX_MARKERS:
            covered, owners, depths = owner_map(x, y, max(radius, LEAST_RADIUS), width, height)
            self._crowd = _Crowd(covered, points[owners], _shades(depths, appearance))
            x, y, points = x[-BADGE_SAMPLE:], y[-BADGE_SAMPLE:], points[-BADGE_SAMPLE:]
            radius = view.side * BADGE_SHARE * appearance.dot_scale * pixel_ratio
        self._x, self._y, self._points, self._radius = x, y, points, round(radius, 2)

    def paint(self, labels: Labels, *, faded: bool = False) -> QImage:
        """Colour the dots. ``faded`` pales the clusters, so that unassigned points stand out."""
        self._image.setDevicePixelRatio(1)
        self._image.fill(QColor(BACKGROUND))
        x, y, shown = self._x, self._y, labels[self._points]
        if self._crowd:
            covered, owners, shades = self._crowd
            pixels = np.frombuffer(self._image.bits(), dtype=np.uint32)
            on_top = labels.take(owners)
            if on_top.max(initial=0) > _FEW_LOOKS:
                on_top = look_numbers(on_top)
            colours = _colours(int(on_top.max(initial=0)), faded)
            pixels[covered] = colours.take(on_top * _SHADES + shades)
            badged = _middles(x, y, shown)
            x, y, shown = x[badged], y[badged], shown[badged]
        if len(shown):
            self._stamp(x, y, look_numbers(shown), faded)
        self._image.setDevicePixelRatio(self._ratio)
        return self._image

    def _stamp(self, x: Floats, y: Floats, looks: Labels, faded: bool) -> None:
        """Copy a ready-made marker to each place, all in one call."""
        used, row = np.unique(looks, return_inverse=True)
        strips = [_strip(int(number), self._radius, bool(self._crowd)) for number in used]
        cell = strips[0].height()
        atlas = QPixmap(strips[0].width(), cell * len(strips))
        atlas.fill(Qt.GlobalColor.transparent)
        with QPainter(atlas) as painter:
            for place, strip in enumerate(strips):
                painter.drawImage(0, place * cell, strip)

        (x, phase_x), (y, phase_y) = (np.divmod(np.rint(v * _PHASES), _PHASES) for v in (x, y))
        fragments = np.zeros(len(x), _FRAGMENT)
        fragments["x"], fragments["y"] = x, y
        fragments["source_left"] = (phase_x * _PHASES + phase_y) * cell
        fragments["source_top"] = row * cell
        fragments["width"] = fragments["height"] = cell
        fragments["scale_x"] = fragments["scale_y"] = 1
        fragments["opacity"] = 1 if self._crowd else self._opacity
        if faded:
            fragments["opacity"][looks != UNASSIGNED] *= FADED_OPACITY
        first = Shiboken.wrapInstance(fragments.ctypes.data, QPainter.PixmapFragment)
        with QPainter(self._image) as painter:
            painter.drawPixmapFragments(cast(QPainter.PixmapFragment, first), len(x), atlas)


def paint_marker(
    painter: QPainter, cluster: int, centre: QPointF, radius: float, *, halo: bool = False
) -> None:
    """Draw a cluster's marker, or an unassigned dot."""
    colour, shape = look(cluster)
    placing = QTransform(radius, 0, 0, -radius, centre.x(), centre.y())
    path = placing.map(_outline(shape))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if halo:
        pen = QPen(QColor(BACKGROUND), 2 * _HALO * radius, j=Qt.PenJoinStyle.RoundJoin)
        painter.strokePath(path, pen)
    painter.fillPath(path, QColor(colour))


@cache
def _outline(shape: Shape) -> QPainterPath:
    path = QPainterPath()
    for ring in shape.rings:
        path.addPolygon(QPolygonF([QPointF(x, y) for x, y in ring]))
        path.closeSubpath()
    return path


def _middles(x: Floats, y: Floats, labels: Labels) -> Indices:
    """The place of the dot that is nearest to the mean of each cluster."""
    clusters, own, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    from_mean = np.hypot(*(v - (np.bincount(own, v) / sizes)[own] for v in (x, y)))
    nearest: Indices = np.lexsort((from_mean, own))[sizes.cumsum() - sizes]
    return nearest.compress(clusters != UNASSIGNED)


@lru_cache(maxsize=512)
def _strip(cluster: int, radius: float, halo: bool) -> QImage:
    """A row of one marker, at each of its offsets within a pixel."""
    reach = MARKER_REACH + _HALO if halo else MARKER_REACH
    cell = 2 * math.ceil(radius * reach + 1)
    strip = QImage(cell * _PHASES**2, cell, QImage.Format.Format_ARGB32_Premultiplied)
    strip.fill(Qt.GlobalColor.transparent)
    with QPainter(strip) as painter:
        for place, (x, y) in enumerate(itertools.product(range(_PHASES), repeat=2)):
            centre = QPointF((place + 0.5) * cell + x / _PHASES, cell / 2 + y / _PHASES)
            paint_marker(painter, cluster, centre, radius, halo=halo)
    return strip


def _shades(depths: Indices, appearance: Appearance) -> Labels:
    """How much ink each pile of dots has, from 0 to the last of the shades."""
    piles = np.bincount(depths, minlength=2)
    if appearance.dot_size is None and appearance.opacity == 1:
        deepest = max(2, int(piles.cumsum().searchsorted(0.99 * len(depths))))  # less outliers
        ink = LONE_DOT_INK + (1 - LONE_DOT_INK) * np.linspace(0, 1, deepest) ** 0.7
    else:
        ink = 1 - (1 - appearance.opacity) ** np.arange(1, len(piles))
    return np.rint(ink * (_SHADES - 1)).astype(np.int32).take(depths - 1, mode="clip")


def _colours(highest: int, faded: bool) -> NDArray[np.uint32]:
    """Each cluster's shades up to the highest, and last, where −1 finds them, unassigned's."""
    looks = look_numbers(np.arange(highest + 1, dtype=np.int32)).tolist()
    rows = [_pixels(number, FADED_OPACITY if faded else 1.0) for number in looks]
    return np.concatenate([*rows, _pixels(UNASSIGNED, 1.0)])


@cache
def _pixels(cluster: int, opacity: float) -> NDArray[np.uint32]:
    ink, paper = (
        np.array(QColor(name).getRgb())[:3] for name in (look(cluster).colour, BACKGROUND)
    )
    mixes = np.rint(paper + np.outer(np.linspace(0, opacity, _SHADES), ink - paper))
    red, green, blue = mixes.astype(np.uint32).T
    return np.asarray(0xFF000000 | red << 16 | green << 8 | blue, dtype=np.uint32)
