"""The wordless offer to join clusters."""

import cmath
import math
from collections.abc import Callable, Sequence

from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QPainter

from lassolab.annotator.tools import KEYS
from lassolab.desktop import theme
from lassolab.desktop.buttons import Button
from lassolab.desktop.dots import paint_marker
from lassolab.desktop.icons import paint_icon

_SIZE = QSize(176, 64)
_HEAP_RADIUS, _DOT_RADIUS, _ARROW = 15, 5.5, 26
_DOTS = 6


class JoinButton(Button):
    """Shows a heap of dots in the clusters' looks, an arrow, and the same heap in one look."""

    def __init__(self, caption: str, action: Callable[[], object]) -> None:
        super().__init__(caption, action, keys=KEYS["join"], picture=_SIZE.height())
        self._clusters: Sequence[int] = (0,)
        self.setFixedSize(_SIZE)
        policy = self.sizePolicy()
        policy.setRetainSizeWhenHidden(True)  # or else the dots would move as it comes and goes
        self.setSizePolicy(policy)

    def show_clusters(self, clusters: Sequence[int]) -> None:
        """The first is the one whose look they would all have."""
        self._clusters = clusters
        self.update()

    def _paint_face(self, painter: QPainter, area: QRectF, ink: str) -> None:
        arrow = QRectF(0, 0, _ARROW, _ARROW)
        arrow.moveCenter(area.center())
        paint_icon(painter, "next", arrow, theme.MUTED)
        aside = QPointF(0.28 * area.width(), 0)
        for dot in range(_DOTS):
            place = cmath.rect(_HEAP_RADIUS, math.tau * (dot + 2) / _DOTS)
            centre = area.center() + QPointF(place.real, place.imag)
            before = self._clusters[dot * len(self._clusters) // _DOTS]
            paint_marker(painter, before, centre - aside, _DOT_RADIUS)
            paint_marker(painter, self._clusters[0], centre + aside, _DOT_RADIUS)
