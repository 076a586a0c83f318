"""What Qt's pointer events say about the device behind them."""

import math
import sys
import time

from PySide6.QtCore import Qt
from PySide6.QtGui import (
    QEventPoint,
    QInputDevice,
    QMouseEvent,
    QPointerEvent,
    QPointingDevice,
    QTouchEvent,
)

_Type = QInputDevice.DeviceType
_NAMES = {_Type.TouchScreen: "touch", _Type.Stylus: "pen", _Type.Airbrush: "pen"}
_COPY_SECONDS = 2.0  # after a touch, within which the system's copy of it arrives

_last_touch = -math.inf


def device_name(event: QPointerEvent) -> str:
    """The device as a study records it."""
    # Windows calls an external touch screen a pad. Only on macOS does a laptop's pad send touches.
    if isinstance(event, QTouchEvent) and event.deviceType() == _Type.TouchPad:
        return "mouse" if sys.platform == "darwin" else "touch"
    return _NAMES.get(event.deviceType(), "mouse")


def is_touch(event: QPointerEvent) -> bool:
    """Whether it comes from a touch screen."""
    return device_name(event) == "touch"


def note_touch() -> None:
    """Remember that a touch has just been acted on, by any widget."""
    global _last_touch
    _last_touch = time.monotonic()


def is_copy_of_touch(event: QPointerEvent) -> bool:
    """Whether it is the mouse event that Windows makes from a touch that has been acted on."""
    return (
        isinstance(event, QMouseEvent)
        and event.source() == Qt.MouseEventSource.MouseEventSynthesizedBySystem
        and device_name(event) != "pen"
        and (is_touch(event) or time.monotonic() - _last_touch < _COPY_SECONDS)
    )


def is_eraser(event: QPointerEvent) -> bool:
    """Whether it comes from a pen that is turned over."""
    return event.pointerType() == QPointingDevice.PointerType.Eraser


def contact_size(point: QEventPoint) -> float:
    """The length of the patch of skin on the glass, or 0 where the screen does not tell."""
    return max(point.ellipseDiameters().width(), point.ellipseDiameters().height())
