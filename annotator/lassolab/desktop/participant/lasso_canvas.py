"""A canvas to draw on, by mouse, finger or pen."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QEventPoint, QMouseEvent, QPointerEvent, QTabletEvent, QTouchEvent

from lassolab.annotator.contacts import Contact, Contacts
from lassolab.core import Floats, Points
from lassolab.desktop import theme
from lassolab.desktop.canvas import Canvas
from lassolab.desktop.overlay import StrokeLayer
from lassolab.desktop.pointers import contact_size, device_name, is_eraser, is_touch

_TAP_REACH = 24.0  # pixels from a tap to the dot that it means
_INTERRUPTIONS = {
    QEvent.Type.TouchCancel,
    QEvent.Type.WindowDeactivate,
    QEvent.Type.Hide,
    QEvent.Type.Resize,
}
_LEFT = Qt.MouseButton.LeftButton


class Stroke(NamedTuple):
    """A finished loop in the shown points' coordinates, with seconds since it began."""

    vertices: Points
    times: Floats
    device: str
    erases: bool


class LassoCanvas(Canvas):
    """Turns pointer events into strokes. It never changes a label itself.

    A finished stroke stays on screen until the next repaint, so it need not flicker while saved.

    Attributes
    ----------
    colour
        Of the next stroke.
    panning
        Whether a drag moves the picture instead of drawing.
    locked
        Whether drags and taps are ignored.
    """

    began = Signal()
    stroked = Signal(Stroke)
    tapped = Signal(int)  # the number of a point

    def __init__(self, *, zoomable: bool = False, dot_scale: float = 1.0) -> None:
        self._contacts = Contacts()
        self._followed: Contact | None = None
        self._stroke = StrokeLayer()
        super().__init__(zoomable=zoomable, dot_scale=dot_scale)
        self.colour = theme.ACCENT
        self.panning = False
        self.locked = False
        self._panned_to = (0.0, 0.0)
        self.addItem(self._stroke)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_AcceptTouchEvents)
        self.viewport().ungrabGesture(Qt.GestureType.PanGesture)  # two fingers mean nothing here

    @property
    def drawing(self) -> bool:
        return self._followed is not None and not self.panning

    def cancel_stroke(self) -> None:
        """Drop an unfinished stroke. Closing it would make a cluster that nobody meant."""
        self._contacts.cancel()
        self._follow()

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() in _INTERRUPTIONS:
            self.cancel_stroke()
        elif isinstance(event, QTouchEvent):
            if is_touch(event):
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
        others = (event.buttons() | event.button()) & ~_LEFT
        return self.drawing or not others  # the other buttons move the picture

    def _track_button(self, event: QMouseEvent | QTabletEvent, device: str) -> None:
        event.accept()  # or else Qt sends a pen's event again, as the mouse's
        if device == "touch":  # the system's copy of a touch that has been handled
            return
        state = QEventPoint.State.Updated
        if not event.buttons() & _LEFT:  # which also makes up for a release that was lost
            state = QEventPoint.State.Released
        elif event.button() == _LEFT:
            state = QEventPoint.State.Pressed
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
                self._stroke.begin(colour, self.size(), self.devicePixelRatioF())
                self.began.emit()
        if leader is not None and self.panning:
            (x, y), self._panned_to = self._panned_to, leader.pixels[-1]
            self.pan_by(self._panned_to[0] - x, self._panned_to[1] - y)
        elif leader is not None:
            self._stroke.follow(leader.pixels)

    def _report(self, contact: Contact) -> None:
        if contact.is_tap:
            if (point := self.view.nearest(*contact.pixels[0], _TAP_REACH)) is not None:
                self.tapped.emit(point)
        elif not self.panning:
            vertices = self.view.to_points(np.array(contact.pixels))
            times = np.array(contact.times)
            self.stroked.emit(Stroke(vertices, times, contact.device, contact.erases))

    def _may_move(self) -> bool:
        return self.zoomable and not self.drawing
