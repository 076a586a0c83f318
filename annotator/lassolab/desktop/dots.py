"""The picture of a set's dots, at the screen's own resolution."""

import itertools
import math
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QPixmap, QPolygonF

from lassolab.annotator.owner_map import owner_map
from lassolab.annotator.view import View
from lassolab.core import UNASSIGNED, Floats, Indices, Labels
from lassolab.core.palette import BACKGROUND, MARKER_REACH, look, look_numbers

_MOST_MARKERS = 12_000  # in view. More are too small to show a shape, and go by the owner map.
_RADIUS = 0.0062  # of the canvas's side, for sets of up to _ROOMY points
_ROOMY = 1_200
_PHASES = 4  # a marker is placed to this fraction of a pixel
_BADGE_SAMPLE = 4_000  # dots among which the large markers are placed
_BADGE_RADIUS = 0.01
_FADED = 0.22
_SHADES = np.linspace(0.42, 1.0, 16)  # of a crowd's ink, from a lone dot to the deepest pile


class Dots:
    """The dots of one view, placed once and then coloured for any labels.

    A few thousand dots are drawn as smooth markers. A crowd is coloured through an `owner_map`,
    darker where dots pile up, so that its density stays visible. One large marker on each of its
    clusters keeps the shape as a second cue.
    """

    def __init__(self, view: View, pixel_ratio: float, dot_scale: float = 1.0) -> None:
        self._ratio = pixel_ratio
        width, height = (max(1, math.ceil(n * pixel_ratio)) for n in (view.width, view.height))
        self._image = QImage(width, height, QImage.Format.Format_RGB32)
        thinning = min(1.0, view.zoom * math.sqrt(_ROOMY / len(view.scatter.order)))
        radius = max(1.0, view.side * _RADIUS * thinning * dot_scale) * pixel_ratio

        x, y = view.dots()
        x *= pixel_ratio
        y *= pixel_ratio
        shown = (x > -radius) & (x < width + radius) & (y > -radius) & (y < height + radius)
        points = view.scatter.order
        if not shown.all():
            x, y, points = x[shown], y[shown], points[shown]

        self._crowd: tuple[Indices, Indices, Labels] | None = None  # pixels, points and shades
        if len(points) > _MOST_MARKERS:
            covered, owners, depths = owner_map(x, y, radius, width, height)
            self._crowd = covered, points[owners], _shades(depths)
            x, y, points = x[-_BADGE_SAMPLE:], y[-_BADGE_SAMPLE:], points[-_BADGE_SAMPLE:]
            radius = view.side * _BADGE_RADIUS * dot_scale * pixel_ratio
        self._x, self._y, self._points, self._radius = x, y, points, round(radius, 1)

    def paint(self, labels: Labels, *, faded: bool = False) -> QImage:
        """Colour the dots. ``faded`` pales the clusters, so that unassigned points stand out."""
        self._image.setDevicePixelRatio(1)
        self._image.fill(QColor(BACKGROUND))
        x, y, shown = self._x, self._y, labels[self._points]
        if self._crowd:
            covered, owners, shades = self._crowd
            pixels = np.frombuffer(self._image.bits(), dtype=np.uint32)
            pixels[covered] = _colours(int(labels.max()), faded).take(
                labels.take(owners) * len(_SHADES) + shades
            )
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
        fragments = PrimitiveArray(QPainter.PixmapFragment, 10)
        fragments.resize(len(x))
        table = fragments.ndarray()
        table[:, :4] = np.column_stack([x, y, (phase_x * _PHASES + phase_y) * cell, row * cell])
        table[:, 4:] = cell, cell, 1, 1, 0, 1  # size, scale, rotation and opacity
        if faded:
            table[looks != UNASSIGNED, 9] = _FADED
        with QPainter(self._image) as painter:
            first, count = fragments.drawargs()
            painter.drawPixmapFragments(first, count, atlas)


def paint_marker(
    painter: QPainter, cluster: int, centre: QPointF, radius: float, *, halo: bool = False
) -> None:
    """Draw a cluster's marker, or an unassigned dot."""
    colour, shape = look(cluster)
    path = QPainterPath()
    for ring in shape.rings:
        path.addPolygon(QPolygonF([centre + QPointF(x, -y) * radius for x, y in ring]))
        path.closeSubpath()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    if halo:
        pen = QPen(QColor(BACKGROUND), 0.9 * radius, j=Qt.PenJoinStyle.RoundJoin)
        painter.strokePath(path, pen)
    painter.fillPath(path, QColor(colour))


def _middles(x: Floats, y: Floats, labels: Labels) -> Indices:
    """The place of the dot that is nearest to the mean of each cluster."""
    clusters, own, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    astray = np.hypot(*(v - (np.bincount(own, v) / sizes)[own] for v in (x, y)))
    nearest: Indices = np.lexsort((astray, own))[sizes.cumsum() - sizes]
    return nearest.compress(clusters != UNASSIGNED)


@lru_cache(maxsize=512)
def _strip(cluster: int, radius: float, halo: bool) -> QImage:
    """A row of one marker, at each of its offsets within a pixel."""
    cell = 2 * math.ceil(radius * (MARKER_REACH + 0.45 * halo) + 1)
    strip = QImage(cell * _PHASES**2, cell, QImage.Format.Format_ARGB32_Premultiplied)
    strip.fill(Qt.GlobalColor.transparent)
    with QPainter(strip) as painter:
        for place, (x, y) in enumerate(itertools.product(range(_PHASES), repeat=2)):
            centre = QPointF((place + 0.5) * cell + x / _PHASES, cell / 2 + y / _PHASES)
            paint_marker(painter, cluster, centre, radius, halo=halo)
    return strip


def _shades(depths: Indices) -> Labels:
    """A place in `_SHADES` for each pile. The scale ignores the deepest hundredth."""
    deepest = max(
        2, int(np.bincount(depths, minlength=1).cumsum().searchsorted(0.99 * len(depths)))
    )
    scale = np.rint(np.linspace(0, 1, deepest) ** 0.7 * (len(_SHADES) - 1)).astype(np.int32)
    return scale.take(depths - 1, mode="clip")


def _colours(highest: int, faded: bool) -> NDArray[np.uint32]:
    """Each cluster's shades up to the highest, and last, where −1 finds them, unassigned's."""
    looks = look_numbers(np.arange(highest + 1, dtype=np.int32)).tolist()
    rows = [_pixels(number, _FADED if faded else 1.0) for number in looks]
    return np.concatenate([*rows, _pixels(UNASSIGNED, 1.0)])


@cache
def _pixels(cluster: int, opacity: float) -> NDArray[np.uint32]:
    ink, paper = (
        np.array(QColor(name).getRgb())[:3] for name in (look(cluster).colour, BACKGROUND)
    )
    mixes = np.rint(paper + np.outer(opacity * _SHADES, ink - paper)).astype(int).tolist()
    return np.array([QColor(*mix).rgb() for mix in mixes], dtype=np.uint32)
