"""Works the participant's window with the events that a mouse, a finger or a pen sends."""

import time

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QImage, QInputDevice, QKeySequence, QPointingDevice, QTabletEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from lassolab.desktop.buttons import Button
from lassolab.desktop.participant.trial_page import TrialPage

LEFT, NO_BUTTON = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton
PLAIN = Qt.KeyboardModifier.NoModifier


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while True:
        QApplication.processEvents()
        if result := condition():
            return result
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.002)


def pixels_of(widget):
    """What the widget looks like, as rows × columns × RGB."""
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    rows = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)
    return rows[..., :3].astype(int)


def _let_a_moment_pass():
    """Keep the next press from passing for half a double click: Qt's test clocks are arbitrary."""
    Button._last_move_on = None


def _pen_end(name):
    kinds = QInputDevice.DeviceType.Stylus, QPointingDevice.PointerType[name.title()]
    return QPointingDevice(name, 7, *kinds, QInputDevice.Capability.Position, 1, 1)


class Driver:
    """Mouse and touch events go to the window, so Qt routes them as it would a device's."""

    screen = None
    pen_ends = None

    def __init__(self, window):
        self.window = window
        Driver.screen = Driver.screen or QTest.createTouchDevice()
        Driver.pen_ends = Driver.pen_ends or {end: _pen_end(end) for end in ("pen", "eraser")}
        _let_a_moment_pass()
        window.show()
        self.handle = window.windowHandle()
        self.settle()

    @property
    def page(self):
        return self.window.page

    @property
    def canvas(self):
        return self.page.canvas

    @property
    def labels(self):
        return self.canvas.labels.tolist()

    @property
    def in_trial(self):
        return isinstance(self.page, TrialPage)

    def settle(self):
        wait_until(lambda: not self.window.saver.busy)
        QApplication.processEvents()

    def text(self):
        """All that can be read in the window."""
        labels = [each.text() for each in self.window.findChildren(QLabel) if each.isVisible()]
        return "\n".join([*labels, *(each.caption for each in self.buttons() if not each._picture)])

    def buttons(self):
        return [each for each in self.window.findChildren(Button) if each.isVisible()]

    def button(self, caption):
        """The lowest with this caption, as a rating's numbers lie below the groups'."""
        found = [each for each in self.buttons() if each.caption == caption]
        assert found, f"no button {caption!r} in:\n{self.text()}"
        return max(found, key=lambda each: self.centre(each).y())

    def centre(self, widget):
        return widget.mapTo(self.window, widget.rect().center())

    def click(self, caption, wait=True):
        _let_a_moment_pass()
        QTest.mouseClick(self.handle, LEFT, PLAIN, self.centre(self.button(caption)))
        self._after(wait)

    def tap(self, caption):
        _let_a_moment_pass()
        at = self.centre(self.button(caption))
        self.touch(press={9: at})
        self.touch(release={9: at})
        self.settle()

    def key(self, name, wait=True):
        combination = QKeySequence(name)[0]
        target = self.window.focusWidget() or self.window
        QTest.keyClick(target, combination.key(), combination.keyboardModifiers())
        self._after(wait)

    def path(self, vertices):
        """From the shown points' coordinates to the window's pixels."""
        corner = self.canvas.mapTo(self.window, QPoint(0, 0))
        pixels = self.canvas.view.to_pixels(np.asarray(vertices, dtype=float))
        return [corner + QPoint(round(x), round(y)) for x, y in pixels]

    def drag(self, path, release=True, button=LEFT):
        QTest.mousePress(self.handle, button, PLAIN, path[0])
        for at in path[1:]:
            QTest.mouseMove(self.handle, at)
        if release:
            QTest.mouseRelease(self.handle, button, PLAIN, path[-1])

    def release(self, at):
        QTest.mouseRelease(self.handle, LEFT, PLAIN, at)

    def touch(self, press=None, move=None, release=None, rest=()):
        sequence = QTest.touchEvent(self.handle, self.screen, False)
        for step, points in (("press", press), ("move", move), ("release", release)):
            for finger, at in (points or {}).items():
                getattr(sequence, step)(finger, at, self.handle)
        for finger in rest:
            sequence.stationary(finger)
        sequence.commit()

    def pen(self, kind, at, end="pen", button=None, held=None):
        viewport = self.canvas.viewport()
        button = button or (NO_BUTTON if kind == QEvent.Type.TabletMove else LEFT)
        held = held or (NO_BUTTON if kind == QEvent.Type.TabletRelease else LEFT)
        local, overall = viewport.mapFrom(self.window, at), self.window.mapToGlobal(at)
        place = QPointF(local), QPointF(overall)
        stylus = self.pen_ends[end]
        event = QTabletEvent(kind, stylus, *place, 0.5, 0, 0, 0, 0, 0, PLAIN, button, held)
        event.ignore()  # as Qt does before it delivers one
        QApplication.sendEvent(viewport, event)

    def lasso(self, vertices, device="mouse", wait=True):
        path = self.path(vertices)
        if device == "mouse":
            self.drag(path)
        elif device == "touch":
            self.touch(press={0: path[0]})
            for at in path[1:]:
                self.touch(move={0: at})
            self.touch(release={0: path[-1]})
        else:
            self.pen(QEvent.Type.TabletPress, path[0], device)
            for at in path[1:]:
                self.pen(QEvent.Type.TabletMove, at, device)
            self.pen(QEvent.Type.TabletRelease, path[-1], device)
        self._after(wait)

    def finish(self):
        """Press Enter, and again if the window asks about unassigned points."""
        asks = -1 in self.labels
        self.key("Return")
        if asks:
            self.key("Return")

    def _after(self, wait):
        if wait:
            self.settle()
