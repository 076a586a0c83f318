"""A wordless film of the task: a hand circles two heaps of dots, then presses the green button."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, QVariantAnimation
from PySide6.QtGui import QColor, QHideEvent, QPainter, QPaintEvent, QPen, QPolygonF, QShowEvent
from PySide6.QtWidgets import QWidget

from lassolab.core import UNASSIGNED
from lassolab.core.palette import look
from lassolab.desktop import theme
from lassolab.desktop.dots import paint_marker
from lassolab.desktop.icons import paint_icon

_SIZE = QSize(620, 340)
_HEAPS = (QPointF(135, 135), QPointF(365, 185))
_LOOP_RADIUS = 92
_BUTTON = QRectF(515, 215, 84, 84)
_HAND, _FINGERTIP = 84, QPointF(34, 9)
# The script, in seconds: when each loop begins and ends, when the button is pressed, and the end.
_LOOPS = ((0.8, 3.0), (3.9, 6.1))
_PRESS, _END = 7.3, 8.8


class Demonstration(QWidget):
    """Plays over and over while it is on screen. Its heaps are like no set, so it hints at none."""

    def __init__(self, room: QSize) -> None:
        super().__init__()
        self.setFixedSize(
            _SIZE.scaled(room.boundedTo(_SIZE * 1.5), Qt.AspectRatioMode.KeepAspectRatio)
        )
        self.film = QVariantAnimation(self)
        self.film.setStartValue(0.0)
        self.film.setEndValue(_END)
        self.film.setDuration(round(1000 * _END))
        self.film.setLoopCount(-1)
        self.film.valueChanged.connect(lambda _: self.update())

    def showEvent(self, event: QShowEvent) -> None:
        self.film.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self.film.stop()

    def paintEvent(self, event: QPaintEvent) -> None:
        now = self.film.currentValue()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.SURFACE))
            painter.drawRoundedRect(self.rect(), 16, 16)
            scale = self.width() / _SIZE.width()
            painter.scale(scale, scale)
            for heap in range(len(_HEAPS)):
                _paint_heap(painter, heap, now)
            _paint_button(painter, pressed=_PRESS < now < _PRESS + 0.4)
            corner = _fingertip(now) - _FINGERTIP
            paint_icon(painter, "hand", QRectF(corner.x(), corner.y(), _HAND, _HAND), theme.INK)


def _paint_heap(painter: QPainter, heap: int, now: float) -> None:
    begin, end = _LOOPS[heap]
    for dot in range(13):  # as a sunflower sets its seeds
        turn, reach = 2.4 * dot + heap, 17 * math.sqrt(dot + 0.4)
        centre = _HEAPS[heap] + QPointF(math.cos(turn), math.sin(turn)) * reach
        paint_marker(painter, heap if now > end else UNASSIGNED, centre, 7.5)
    if begin < now <= end:
        shares = np.linspace(0, (now - begin) / (end - begin), 60)
        loop = QPolygonF([_on_loop(heap, share) for share in shares])
        colour = QColor(look(heap).colour)
        painter.setPen(QPen(colour, 4, c=Qt.PenCapStyle.RoundCap))
        painter.drawPolyline(loop)
        colour.setAlpha(42)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawPolygon(loop)


def _paint_button(painter: QPainter, *, pressed: bool) -> None:
    sunk = 5 if pressed else 0
    area = _BUTTON.adjusted(sunk, sunk, -sunk, -sunk)
    painter.setBrush(QColor(theme.GO).darker(125 if pressed else 100))
    painter.drawRoundedRect(area, 17, 17)
    paint_icon(painter, "finish", area.adjusted(17, 17, -17, -17), theme.PAPER)


def _on_loop(heap: int, share: float) -> QPointF:
    turn = math.tau * share - 2
    reach = _LOOP_RADIUS * (1 + 0.04 * math.sin(3 * turn))
    return _HEAPS[heap] + QPointF(1.05 * math.cos(turn), 0.97 * math.sin(turn)) * reach


def _fingertip(now: float) -> QPointF:
    since, place = 0.0, QPointF(250, 250)
    for heap, (begin, end) in enumerate(_LOOPS):
        if now < begin:
            return _glide(place, _on_loop(heap, 0), (now - since) / (begin - since))
        if now <= end:
            return _on_loop(heap, (now - begin) / (end - begin))
        since, place = end, _on_loop(heap, 1)
    return _glide(place, _BUTTON.center(), min(1.0, (now - since) / (_PRESS - since)))


def _glide(start: QPointF, end: QPointF, share: float) -> QPointF:
    return start + (end - start) * (share * share * (3 - 2 * share))
