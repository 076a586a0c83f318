"""The items on a canvas: its picture, and the loops above it. Their coordinates are pixels.

An exception in ``paint`` or ``boundingRect`` would end the process, so those only draw.
"""

from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF

from lassolab.desktop import theme

_LINE_WIDTH = 2.5
_SHADE = 42  # of 255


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


class LoopsLayer(_Layer):
    """Whole loops: strokes that wait to be saved, or one that is being replayed."""

    def __init__(self) -> None:
        super().__init__()
        self.loops: Sequence[QPolygonF] = ()

    def paint(self, painter: QPainter, *_: object) -> None:
        for loop in self.loops:
            _shade(painter, loop, QColor(theme.MUTED))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme.MUTED), 0, Qt.PenStyle.DashLine))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawPolygon(loop)


class StrokeLayer(_Layer):
    """The stroke being drawn. A step inks one segment, and repaints only what it changes."""

    def __init__(self) -> None:
        super().__init__()
        self._loop = QPolygonF()
        self._colour = QColor()
        self._ink = QImage()

    def begin(self, colour: str, size: QSize, pixel_ratio: float) -> None:
        self.end()
        self._colour = QColor(colour)
        self._ink = QImage(size * pixel_ratio, QImage.Format.Format_ARGB32_Premultiplied)
        self._ink.setDevicePixelRatio(pixel_ratio)
        self._ink.fill(Qt.GlobalColor.transparent)

    def follow(self, pixels: Sequence[tuple[float, float]]) -> None:
        """Catch up with a path that has grown."""
        fresh = QPolygonF([QPointF(*pixel) for pixel in pixels[max(0, self._loop.size() - 1) :]])
        for pixel in pixels[self._loop.size() :]:
            self._loop.append(QPointF(*pixel))
        with QPainter(self._ink) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            round_ends = Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin
            painter.setPen(QPen(self._colour, _LINE_WIDTH, Qt.PenStyle.SolidLine, *round_ends))
            painter.drawPolyline(fresh)
        fresh.append(self._loop.first())
        self.update(fresh.boundingRect().adjusted(-3, -3, 3, 3))

    def end(self) -> None:
        """Forget the stroke. The caller chooses when to repaint."""
        self._loop = QPolygonF()

    def paint(self, painter: QPainter, *_: object) -> None:
        if not self._loop.isEmpty():
            _shade(painter, self._loop, self._colour)
            painter.drawImage(0, 0, self._ink)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(self._colour, 0))
            painter.drawLine(QLineF(self._loop.last(), self._loop.first()))


def _shade(painter: QPainter, loop: QPolygonF, colour: QColor) -> None:
    """Tint exactly what the loop selects, by the same winding rule."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour.red(), colour.green(), colour.blue(), _SHADE))
    painter.drawPolygon(loop, Qt.FillRule.WindingFill)
