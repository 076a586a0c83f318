"""A canvas that shows a labeled set, for a participant, a gallery or a replay."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyqtgraph as pg
from pyqtgraph.functions import arrayToQPolygonF
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from lassolab.annotator.appearance import Appearance
from lassolab.annotator.view import ZOOM_STEP, Scatter, View
from lassolab.core import UNASSIGNED, Action, Labels, Points
from lassolab.core.palette import BACKGROUND
from lassolab.desktop.dots import Dots
from lassolab.desktop.overlay import ImageLayer, Outline, OutlinesLayer

_WHEEL_NOTCH = 120


class Canvas(pg.GraphicsView):
    """Dots in their clusters' looks, with no axes, and with one scale for x and y.

    Parameters
    ----------
    zoomable
        Whether the wheel zooms, and a drag moves the picture.
    dot_scale
        Dots grow with the canvas. A thumbnail wants about 2.
    """

    zoomed = Signal()  # or panned
    resized = Signal()

    def __init__(
        self, parent: QWidget | None = None, *, zoomable: bool = False, dot_scale: float = 1.0
    ) -> None:
        super().__init__(parent, background=BACKGROUND)
        self.zoomable = zoomable
        self._appearance = Appearance(dot_scale=dot_scale)
        self._view = View(Scatter(np.zeros((1, 2))), 0, 0)
        self._labels: Labels | None = None
        self._faded = False
        self._strokes: Sequence[Action] = ()
        self._dots: Dots | None = None
        self._placed_for: tuple[View, float, Appearance] | None = None
        self._stale = True
        self._dragged_from: QPointF | None = None
        self._picture, self._outlines = ImageLayer(), OutlinesLayer()
        self.addItem(self._picture)
        self.addItem(self._outlines)
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setInteractive(False)
        self.setLayoutDirection(Qt.LayoutDirection.LeftToRight)  # whatever the page's language

    @property
    def view(self) -> View:
        """The present mapping between the points and this canvas's pixels."""
        plot_size = self._appearance.plot_size
        return replace(self._view, width=self.width(), height=self.height(), plot_size=plot_size)

    @property
    def shown(self) -> Appearance:
        """The sizes that the dots and the plot really have, before any zoom."""
        view = self.view
        dot_size = self._appearance.diameter(view.side, len(view.scatter.order))
        return Appearance(dot_size, self._appearance.opacity, view.side)

    @property
    def labels(self) -> Labels | None:
        """What is shown."""
        return self._labels

    def set_points(self, points: Points | Scatter, labels: Labels | None = None) -> None:
        """Show a set, whole. Without labels, every point is unassigned."""
        scatter = points if isinstance(points, Scatter) else Scatter(points)
        if labels is None:
            labels = np.full(len(scatter.order), UNASSIGNED, dtype=np.int32)
        self._strokes = ()
        self.set_labels(labels)
        self.set_view(View(scatter, 0, 0))

    def set_labels(self, labels: Labels, *, faded: bool = False) -> None:
        """Recolour. ``faded`` pales the clusters, so that unassigned points stand out."""
        if labels is not self._labels or faded != self._faded:
            self._labels, self._faded, self._stale = labels, faded, True
        self.viewport().update()

    def set_appearance(self, appearance: Appearance) -> None:
        self._appearance = appearance
        self.viewport().update()

    def set_strokes(self, strokes: Sequence[Action]) -> None:
        """Shade these strokes in grey. Their vertices are in the shown points' coordinates."""
        self._strokes = strokes
        self.viewport().update()

    def set_view(self, view: View) -> None:
        self._view = view
        self.viewport().update()
        self.zoomed.emit()

    def zoom_by(self, factor: float, about: tuple[float, float] | None = None) -> None:
        """Magnify about a pixel. A factor of 0 shows the whole set again."""
        if self._may_move():
            self.set_view(self.view.zoomed(factor, about))

    def pan_by(self, right: float, down: float) -> None:
        if self._may_move():
            self.set_view(self.view.panned(right, down))

    def paintEvent(self, event: QPaintEvent) -> None:
        # Here, a burst of changes costs one picture, and an exception does not end the process.
        view, ratio = self.view, self.devicePixelRatioF()
        if self._labels is not None:
            if self._dots is None or self._placed_for != (view, ratio, self._appearance):
                self._placed_for = view, ratio, self._appearance
                self._dots, self._stale = Dots(*self._placed_for), True
            if self._stale:
                self._picture.image = self._dots.paint(self._labels, faded=self._faded)
                self._stale = False
        self._outlines.outlines = [
            Outline(
                arrayToQPolygonF(*view.to_pixels(stroke.vertices).T),
                (stroke.radius or 0.0) / view.to_length(1),
            )
            for stroke in self._strokes
            if len(stroke.vertices)
        ]
        super().paintEvent(event)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event is not None:  # pyqtgraph also calls this by itself
            self.resized.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        at = event.position()
        self.zoom_by(ZOOM_STEP ** (event.angleDelta().y() / _WHEEL_NOTCH / 2), (at.x(), at.y()))
        event.setAccepted(self.zoomable)  # or else a gallery scrolls

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._dragged_from = event.position()
        event.setAccepted(self.zoomable)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() and self._dragged_from is not None:
            step, self._dragged_from = event.position() - self._dragged_from, event.position()
            self.pan_by(step.x(), step.y())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._dragged_from = None

    def leaveEvent(self, event: QEvent) -> None:
        """Skip pyqtgraph's handler, which serves hovering."""

    def _may_move(self) -> bool:
        return self.zoomable
