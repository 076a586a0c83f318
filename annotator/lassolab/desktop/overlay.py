"""The items on a canvas: its picture, and the strokes above it. Their coordinates are pixels.

An exception in ``paint`` or ``boundingRect`` would end the process, so those only draw.
"""

from collections.abc import Sequence
from typing import NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF

from lassolab.desktop import theme

_LINE_WIDTH = 2.5
_SHADE = 42  # of 255
BRUSH_OPACITY = 0.3


class _Layer(pg.GraphicsObject):
    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, 2**15, 2**15)


class ImageLayer(_Layer):
    """A picture that covers the canvas, pixel for pixel."""

    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.drawImage(0, 0, self.image)


class Outline(NamedTuple):
    """A whole stroke."""

    path: QPolygonF
    radius: float  # of the brush, or 0 for a loop


class OutlinesLayer(_Layer):
    """Whole strokes: those that wait to be saved, or one that is being replayed."""

    def __init__(self) -> None:
        super().__init__()
        self.outlines: Sequence[Outline] = ()

    def paint(self, painter: QPainter, *_: object) -> None:
        grey = QColor(theme.MUTED)
        for path, radius in self.outlines:
            if radius:
                painter.setOpacity(BRUSH_OPACITY)
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(round_pen(grey, 2 * radius))
                painter.drawPolyline(path)
                painter.setOpacity(1)
            else:
                shade(painter, path, grey)
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(QPen(grey, 0, Qt.PenStyle.DashLine))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawPolygon(path)


class StrokeLayer(_Layer):
    """The stroke being drawn. A step inks one segment, and repaints only what it changes."""

    def __init__(self) -> None:
        super().__init__()
        self._path = QPolygonF()
        self._colour = QColor()
        self._radius = 0.0
        self._ink = QImage()
        self._unshaded = QImage()

    def begin(self, colour: str, size: QSize, pixel_ratio: float, radius: float = 0.0) -> None:
        """Start a brush's path of this radius, or with none a loop."""
        self.end()
        self._colour, self._radius = QColor(colour), radius
        self._ink = _blank(size * pixel_ratio, pixel_ratio)

    def follow(self, pixels: Sequence[tuple[float, float]]) -> None:
        """Catch up with a path that has grown."""
        fresh = QPolygonF([QPointF(*pixel) for pixel in pixels[max(0, self._path.size() - 1) :]])
        for pixel in pixels[self._path.size() :]:
            self._path.append(QPointF(*pixel))
        width = 2 * self._radius or _LINE_WIDTH
        with QPainter(self._ink) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(round_pen(self._colour, width))
            painter.drawPolyline(fresh)
        if not self._radius:
            fresh.append(self._path.first())
        margin = width / 2 + 2
        self.update(fresh.boundingRect().adjusted(-margin, -margin, margin, margin))

    def recolour(self, colour: str) -> None:
        """Give the whole stroke the colour of the cluster that it has turned out to be for."""
        if QColor(colour) != self._colour:
            self._colour = QColor(colour)
            with QPainter(self._ink) as painter:
                painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
                painter.fillRect(self._ink.rect(), self._colour)
            self.update()

    def spare(self, picture: QImage, places: QPolygonF, reach: float) -> None:
        """Leave the picture unshaded within reach of some places."""
        self._unshaded = QImage()
        if not places.isEmpty():
            self._unshaded = _blank(picture.size(), picture.devicePixelRatio())
            with QPainter(self._unshaded) as painter:
                painter.setPen(round_pen(QColor(theme.PAPER), 2 * reach))
                painter.drawPoints(places)
                painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
                painter.drawImage(0, 0, picture)
        self.update()

    def end(self) -> None:
        """Forget the stroke. The caller chooses when to repaint."""
        self._path, self._unshaded = QPolygonF(), QImage()

    def paint(self, painter: QPainter, *_: object) -> None:
        if self._path.isEmpty():
            return
        if self._radius:
            painter.setOpacity(BRUSH_OPACITY)
            painter.drawImage(0, 0, self._ink)
            return
        shade(painter, self._path, self._colour)
        painter.drawImage(0, 0, self._unshaded)
        painter.drawImage(0, 0, self._ink)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(self._colour, 0))
        painter.drawLine(QLineF(self._path.last(), self._path.first()))


def round_pen(colour: QColor, width: float) -> QPen:
    """A pen that covers all that is within half its width of a path."""
    ends = Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin
    return QPen(colour, width, Qt.PenStyle.SolidLine, *ends)


def _blank(size: QSize, pixel_ratio: float) -> QImage:
    image = QImage(size, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(pixel_ratio)
    image.fill(Qt.GlobalColor.transparent)
    return image


def shade(painter: QPainter, loop: QPolygonF, colour: QColor) -> None:
    """Tint exactly what the loop selects, by the same winding rule."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour.red(), colour.green(), colour.blue(), _SHADE))
    painter.drawPolygon(loop, Qt.FillRule.WindingFill)
