"""A canvas to draw on, by mouse, finger or pen."""

import math

import numpy as np
from pyqtgraph.functions import arrayToQPolygonF
from PySide6.QtCore import QEvent, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QCursor,
    QEventPoint,
    QMouseEvent,
    QPainter,
    QPixmap,
    QPointerEvent,
    QPolygonF,
    QTabletEvent,
    QTouchEvent,
)

from lassolab.annotator.contacts import CHOOSING_REACH, Contact, Contacts
from lassolab.annotator.tools import Stroke
from lassolab.core import Mask
from lassolab.desktop import theme
from lassolab.desktop.canvas import Canvas
from lassolab.desktop.overlay import StrokeLayer
from lassolab.desktop.pointers import (
    contact_size,
    device_name,
    is_copy_of_touch,
    is_eraser,
    is_touch,
    note_touch,
)

_PREVIEW_MS = 50  # between two judgements of a growing stroke
_SPARED_MARGIN = 4.0  # pixels left unshaded round a dot that a loop spares
_SPARED_SAMPLE = 30_000
_INTERRUPTIONS = {
    QEvent.Type.TouchCancel,
    QEvent.Type.WindowDeactivate,
    QEvent.Type.Hide,
    QEvent.Type.Resize,
}
_LEFT = Qt.MouseButton.LeftButton


class LassoCanvas(Canvas):
    """Turns pointer events into strokes. It never changes a label itself.

    A finished stroke stays on screen until the next repaint, so it need not flicker while saved.

    Attributes
    ----------
    colour
        Of the next stroke.
    brushes
        Whether the next stroke is a brush's path, and not a loop.
    panning
        Whether a drag moves the picture instead of drawing.
    locked
        Whether drags and taps are ignored.
    """

    began = Signal()
    grew = Signal(Stroke)  # now and then, with the stroke so far; see `spare`
    stroked = Signal(Stroke)  # in the shown points' coordinates
    tapped = Signal(int)  # the number of a point
    hovered = Signal(QPointF)  # a mouse or pen moved without drawing

    def __init__(self) -> None:
        self._contacts = Contacts()
        self._followed: Contact | None = None
        self._stroke = StrokeLayer()
        super().__init__()
        self.colour = theme.ACCENT
        self.brushes = self.panning = self.locked = False
        self._panned_to = (0.0, 0.0)
        self._preview_timer = QTimer(self, singleShot=True, interval=_PREVIEW_MS)
        self._preview_timer.timeout.connect(self._ask_for_preview)
        self.addItem(self._stroke)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_AcceptTouchEvents)
        self.viewport().ungrabGesture(Qt.GestureType.PanGesture)  # two fingers mean nothing here
        self.resized.connect(self._show_cursor)

    @property
    def drawing(self) -> bool:
        return self._followed is not None and not self.panning

    def cancel_stroke(self) -> None:
        """Drop an unfinished stroke. Closing it would make a cluster that nobody meant."""
        self._contacts.cancel()
        self._follow()

    def hold(self, colour: str, *, brushes: bool, panning: bool) -> None:
        """Take a tool in hand for the next stroke."""
        self.colour, self.brushes, self.panning = colour, brushes, panning
        self._show_cursor()

    def spare(self, points: Mask) -> None:
        """Leave these points unshaded by the loop that is being drawn, which will not take them."""
        view, places = self.view, QPolygonF()
        reach = self._appearance.diameter(view.side, len(points), view.zoom) / 2 + _SPARED_MARGIN
        if points.any():
            x, y = view.dots()
            seen = (x > 0) & (x < view.width) & (y > 0) & (y < view.height)
            some = np.flatnonzero(seen & points[view.scatter.order])[-_SPARED_SAMPLE:]
            cells = (x[some] // _SPARED_MARGIN) * view.height + y[some] // _SPARED_MARGIN
            _, first_in_cell = np.unique(cells, return_index=True)
            some = some[first_in_cell]  # in a crowd, one dot a cell will do
            places = arrayToQPolygonF(x[some], y[some])
        self._stroke.spare(self._picture.image, places, reach)

    def recolour_stroke(self, colour: str) -> None:
        """Change the colour of the stroke that is being drawn."""
        self._stroke.recolour(colour)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() in _INTERRUPTIONS:
            self.cancel_stroke()
        elif isinstance(event, QTouchEvent):
            if is_touch(event):
                note_touch()
                for point in event.points():
                    if point.state() != QEventPoint.State.Stationary:
                        self._track(event, point, "touch", point.state())
            event.setAccepted(is_touch(event))
            return True
        elif isinstance(event, QMouseEvent) and self._is_for_drawing(event):
            self._track_button(event, device_name(event))
            return True
        return bool(super().viewportEvent(event))

    def tabletEvent(self, event: QTabletEvent) -> None:
        # The viewport passes these up. It lies at this widget's origin, so positions agree.
        self._track_button(event, "pen")

    def _is_for_drawing(self, event: QMouseEvent) -> bool:
        # Not `& ~_LEFT`: on Windows, PySide's `~` leaves only the right button.
        others = (event.buttons() | event.button()) not in (Qt.MouseButton.NoButton, _LEFT)
        # The other buttons move the picture.
        return self._contacts.holds((device_name(event), 0)) or self.drawing or not others

    def _track_button(self, event: QMouseEvent | QTabletEvent, device: str) -> None:
        event.accept()  # or else Qt sends a pen's event again, as the mouse's
        if device == "touch" or is_copy_of_touch(event):
            return
        is_down = bool(event.buttons() & _LEFT)
        goes_on = device == "pen" and self._contacts.holds((device, 0))
        # While the barrel button is held, Windows reports the right button in place of the tip.
        if goes_on and (is_down or (event.buttons() and event.point(0).pressure() > 0)):
            state = QEventPoint.State.Updated
        elif not is_down:  # which also makes up for a release that was lost
            state = QEventPoint.State.Released
            self.hovered.emit(event.position())
        elif event.button() == _LEFT:
            state = QEventPoint.State.Pressed
        else:
            state = QEventPoint.State.Updated
        self._track(event, event.point(0), device, state)

    def _track(
        self, event: QPointerEvent, point: QEventPoint, device: str, state: QEventPoint.State
    ) -> None:
        if self.locked:
            return
        key = device, point.id() if device == "touch" else 0
        sample = point.position().x(), point.position().y(), event.timestamp() / 1000
        if state == QEventPoint.State.Pressed:
            landed = Contact(device, *sample, erases=is_eraser(event))
            self._contacts.press(key, landed, contact_size(point))
        else:
            self._contacts.move(key, *sample, contact_size(point))
        self._follow()
        if state == QEventPoint.State.Released and (contact := self._contacts.release(key)):
            self._followed = None
            self._stroke.end()
            self._report(contact)

    def _follow(self) -> None:
        """Show the path of whichever contact is drawing now."""
        leader = self._contacts.leader
        if leader is not self._followed:
            self._followed = leader
            self._stroke.end()
            self.viewport().update()
            if leader is not None:
                self._panned_to = leader.pixels[0]
                colour = theme.MUTED if leader.erases else self.colour
                radius = self.view.brush_pixels if self.brushes else 0.0
                self._stroke.begin(colour, self.size(), self.devicePixelRatioF(), radius)
                self.began.emit()
        if leader is not None and self.panning:
            (x, y), self._panned_to = self._panned_to, leader.pixels[-1]
            self.pan_by(self._panned_to[0] - x, self._panned_to[1] - y)
        elif leader is not None:
            self._stroke.follow(leader.pixels)
            if not self._preview_timer.isActive():
                self._preview_timer.start()

    def _ask_for_preview(self) -> None:
        if self._followed is not None and not self.panning:
            self.grew.emit(self._stroke_of(self._followed))

    def _report(self, contact: Contact) -> None:
        if contact.is_tap:
            if (point := self.view.nearest(*contact.pixels[0], CHOOSING_REACH)) is not None:
                self.tapped.emit(point)
        elif not self.panning:
            self.stroked.emit(self._stroke_of(contact))

    def _stroke_of(self, contact: Contact) -> Stroke:
        vertices, times = self.view.to_points(np.array(contact.pixels)), np.array(contact.times)
        return Stroke(vertices, times, contact.device, contact.erases, self.view.brush_radius)

    def _show_cursor(self) -> None:
        cursor = QCursor(Qt.CursorShape.CrossCursor)
        if self.panning:
            cursor = QCursor(Qt.CursorShape.OpenHandCursor)
        elif self.brushes:
            cursor = _ring_cursor(self.view.brush_pixels, self.devicePixelRatioF())
        self.viewport().setCursor(cursor)

    def _may_move(self) -> bool:
        return self.zoomable and not self.drawing


def _ring_cursor(radius: float, pixel_ratio: float) -> QCursor:
    """The brush's outline."""
    middle = math.ceil(radius) + 2
    pixmap = QPixmap(*[math.ceil(2 * middle * pixel_ratio)] * 2)
    pixmap.setDevicePixelRatio(pixel_ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(theme.MUTED))
        painter.drawEllipse(QPointF(middle, middle), radius, radius)
    return QCursor(pixmap, middle, middle)
