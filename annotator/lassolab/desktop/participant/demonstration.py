"""Plays the wordless film of the task."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, QVariantAnimation
from PySide6.QtGui import QColor, QHideEvent, QPainter, QPaintEvent, QPolygonF, QShowEvent
from PySide6.QtWidgets import QWidget

from lassolab.annotator.film import Film, FilmStroke, film
from lassolab.annotator.tools import INSTRUMENTS
from lassolab.core import UNASSIGNED
from lassolab.core.palette import look
from lassolab.desktop import theme
from lassolab.desktop.dots import paint_marker
from lassolab.desktop.icons import paint_icon
from lassolab.desktop.overlay import BRUSH_OPACITY, round_pen, shade

_HAND, _FINGERTIP = 84, QPointF(34, 9)
_SPARED_REACH = 1.7  # dot radii


class Demonstration(QWidget):
    """Plays over and over while it is on screen. It has no frame, which would pass for a button."""

    def __init__(self, room: QSize, tools: tuple[str, ...] = INSTRUMENTS) -> None:
        super().__init__()
        self._script = film(tools)
        size = QSize(self._script.width, self._script.height)
        self.setFixedSize(
            size.scaled(room.boundedTo(size * 1.5), Qt.AspectRatioMode.KeepAspectRatio)
        )
        self.film = QVariantAnimation(self)
        self.film.setStartValue(0.0)
        self.film.setEndValue(self._script.seconds)
        self.film.setDuration(round(1000 * self._script.seconds))
        self.film.setLoopCount(-1)
        self.film.valueChanged.connect(lambda _: self.update())

    def showEvent(self, event: QShowEvent) -> None:
        self.film.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self.film.stop()

    def paintEvent(self, event: QPaintEvent) -> None:
        now, script = self.film.currentValue(), self._script
        with QPainter(self) as painter:
            scale = self.width() / script.width
            painter.scale(scale, scale)
            labels = [UNASSIGNED] * len(script.dots)
            for stroke in script.strokes:
                if now > stroke.end:
                    for dot in stroke.dots:
                        labels[dot] = stroke.cluster
                elif now > stroke.begin:
                    _paint_stroke(painter, script, stroke, now)
            for place, label in zip(script.dots, labels, strict=True):
                paint_marker(painter, label, QPointF(*place), script.dot_radius)
            corner = _fingertip(script, now) - _FINGERTIP
            paint_icon(painter, "hand", QRectF(corner.x(), corner.y(), _HAND, _HAND), theme.INK)


def _paint_stroke(painter: QPainter, script: Film, stroke: FilmStroke, now: float) -> None:
    path, colour = _drawn(stroke, now), QColor(look(stroke.cluster).colour)
    if not stroke.brushes:
        shade(painter, path, colour)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(round_pen(QColor(theme.PAPER), 2 * _SPARED_REACH * script.dot_radius))
    painter.drawPoints(QPolygonF([QPointF(*script.dots[dot]) for dot in stroke.spared]))
    painter.setOpacity(BRUSH_OPACITY if stroke.brushes else 1)
    painter.setPen(round_pen(colour, 2 * script.brush_radius if stroke.brushes else 4))
    painter.drawPolyline(path)
    painter.setOpacity(1)


def _drawn(stroke: FilmStroke, now: float) -> QPolygonF:
    share = (now - stroke.begin) / (stroke.end - stroke.begin)
    reached = 1 + round(share * (len(stroke.path) - 1))
    return QPolygonF([QPointF(*place) for place in stroke.path[:reached]])


def _fingertip(script: Film, now: float) -> QPointF:
    rest = QPointF(script.width / 2, 0.75 * script.height)
    since, place = 0.0, rest
    for stroke in script.strokes:
        if now < stroke.begin:
            return _glide(place, QPointF(*stroke.path[0]), (now - since) / (stroke.begin - since))
        if now <= stroke.end:
            return _drawn(stroke, now).last()
        since, place = stroke.end, QPointF(*stroke.path[-1])
    return _glide(place, rest, (now - since) / (script.seconds - since))


def _glide(start: QPointF, end: QPointF, share: float) -> QPointF:
    return start + (end - start) * (share * share * (3 - 2 * share))
