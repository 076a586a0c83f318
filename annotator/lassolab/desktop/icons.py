"""The icons as Qt draws them, sharp at any size."""

from functools import cache

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPaintEvent, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

from lassolab.annotator.icons import icon_svg
from lassolab.desktop import theme


def paint_icon(painter: QPainter, name: str, area: QRectF, colour: str) -> None:
    """Draw one of the pictures in a square."""
    _renderer(name, colour).render(painter, area)


def window_icon() -> QIcon:
    """The picture for a title bar or a dock."""
    pixmap = QPixmap(128, 128)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        paint_icon(painter, "lasso", QRectF(pixmap.rect()), theme.ACCENT)
    return QIcon(pixmap)


class Picture(QWidget):
    """One of the pictures, on a round patch of colour."""

    def __init__(
        self, name: str, size: int, colour: str = theme.ACCENT, patch: str = theme.ACCENT_TINT
    ) -> None:
        super().__init__()
        self._name, self._colour, self._patch = name, colour, patch
        self.setFixedSize(QSize(size, size))

    def paintEvent(self, event: QPaintEvent) -> None:
        area, inset = QRectF(self.rect()), self.width() * 0.21
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(self._patch))
            painter.drawEllipse(area)
            area.adjust(inset, inset, -inset, -inset)
            paint_icon(painter, self._name, area, self._colour)


@cache
def _renderer(name: str, colour: str) -> QSvgRenderer:
    return QSvgRenderer(icon_svg(name, colour).encode())
