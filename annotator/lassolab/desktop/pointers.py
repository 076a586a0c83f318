"""What Qt's pointer events say about the device behind them."""

from PySide6.QtGui import QEventPoint, QInputDevice, QPointerEvent, QPointingDevice

_Type = QInputDevice.DeviceType
_NAMES = {_Type.TouchScreen: "touch", _Type.Stylus: "pen", _Type.Airbrush: "pen"}


def device_name(event: QPointerEvent) -> str:
    """The device as a study records it."""
    return _NAMES.get(event.deviceType(), "mouse")


def is_touch(event: QPointerEvent) -> bool:
    """Whether it comes from a touch screen. A laptop's pad sends touches too, but is a mouse."""
    return device_name(event) == "touch"


def is_eraser(event: QPointerEvent) -> bool:
    """Whether it comes from a pen that is turned over."""
    return event.pointerType() == QPointingDevice.PointerType.Eraser


def contact_size(point: QEventPoint) -> float:
    """The length of the patch of skin on the glass, or 0 where the screen does not tell."""
    return max(point.ellipseDiameters().width(), point.ellipseDiameters().height())
