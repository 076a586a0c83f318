"""Buttons that work alike by mouse, finger, pen and key."""

import html
from collections.abc import Callable, Sequence
from typing import ClassVar, Literal, NamedTuple, TypeAlias

from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPointerEvent,
    QTouchEvent,
)
from PySide6.QtWidgets import QAbstractButton, QApplication, QSizePolicy

from lassolab.annotator.contacts import PALM_SIZE
from lassolab.desktop import theme
from lassolab.desktop.icons import paint_icon
from lassolab.desktop.pointers import (
    contact_size,
    device_name,
    is_copy_of_touch,
    is_touch,
    note_touch,
)

Kind: TypeAlias = Literal["primary", "go", "plain", "danger", "flat"]

_ICON, _GAP, _PADDING = 22, 10, 14
_WIDEST_TEXT = 440
_SAME_PLACE = 40  # pixels between the two halves of a double click or tap


class _Colours(NamedTuple):
    fill: str
    border: str
    ink: str


class _Press(NamedTuple):
    milliseconds: int
    place: QPointF


_KINDS: dict[Kind, _Colours] = {
    "primary": _Colours(theme.ACCENT, theme.ACCENT, theme.PAPER),
    "go": _Colours(theme.GO, theme.GO, theme.PAPER),
    "plain": _Colours(theme.PAPER, theme.LINE, theme.INK),
    "danger": _Colours(theme.PAPER, theme.DANGER, theme.DANGER),
    "flat": _Colours(theme.SURFACE, theme.SURFACE, theme.INK),
}
_CHOSEN = _Colours(theme.ACCENT_TINT, theme.ACCENT, theme.ACCENT)


class Button(QAbstractButton):
    """A button with an icon, a caption, or both. The caption is shown exactly as it is given.

    Parameters
    ----------
    keys
        Such as "Ctrl+Z". The page that holds the button answers to them.
    picture
        The side of a square button that shows only its icon.
    moves_on
        Whether it leads elsewhere. The second half of a double click on such a button works no
        other one that has come to lie under it.

    Attributes
    ----------
    device
        What pressed it last.
    """

    _last_move_on: ClassVar[_Press | None] = None

    def __init__(
        self,
        caption: str,
        action: Callable[[], object] | None = None,
        *,
        icon: str = "",
        kind: Kind = "plain",
        keys: Sequence[str] = (),
        picture: int = 0,
        moves_on: bool = False,
    ) -> None:
        super().__init__()
        self.caption, self.keys, self.device = caption, tuple(keys), "key"
        self._icon, self._kind, self._picture, self._moves_on = icon, kind, picture, moves_on
        self.setAccessibleName(caption)
        if keys or picture:
            tip = f"{caption} ({_key_caption(keys[0])})" if keys else caption
            self.setToolTip(f"<nobr>{html.escape(tip)}</nobr>")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        # Qt turns only the first contact into a click, and that may be a resting palm.
        self.setAttribute(Qt.WidgetAttribute.WA_AcceptTouchEvents)
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        policy.setHeightForWidth(not picture)
        self.setSizePolicy(policy)
        if action is not None:
            self.clicked.connect(lambda: action())

    def press_by_key(self) -> None:
        self.device = "key"
        self.click()

    def sizeHint(self) -> QSize:
        if self._picture:
            return QSize(self._picture, self._picture)
        width = (
            min(self._text_size(_WIDEST_TEXT).width() + 2, _WIDEST_TEXT) + self._width_beside_text()
        )
        width += 0 if self._kind == "flat" else _PADDING
        return QSize(width, self.heightForWidth(width))

    def minimumSizeHint(self) -> QSize:
        return QSize(min(self.sizeHint().width(), 44), 36)

    def heightForWidth(self, width: int) -> int:
        least = 44 if self._kind == "flat" else 48
        return max(least, self._text_size(width - self._width_beside_text()).height() + 12)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QTouchEvent) and self.isEnabled() and is_touch(event):
            note_touch()
            self._touch(event)
            event.accept()
            return True
        if isinstance(event, QMouseEvent) and is_copy_of_touch(event):
            event.accept()
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._accepts_press(event):
            super().mousePressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        kind = self._kind if self.isEnabled() or self._kind == "flat" else "plain"
        colours = _CHOSEN if self.isChecked() else _KINDS[kind]
        shade = 112 if self.isDown() else 105 if self.underMouse() and self.isEnabled() else 100
        area = QRectF(self.rect()).adjusted(1, 1, -1, -1)
        radius = max(10.0, self._picture / 5)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setOpacity(1.0 if self.isEnabled() else 0.38)
            border = QColor(theme.INK if self.hasFocus() else colours.border)
            painter.setPen(QPen(border, 2 if self.hasFocus() or self._picture > 60 else 1.2))
            painter.setBrush(QColor(colours.fill).darker(shade))
            painter.drawRoundedRect(area, radius, radius)
            self._paint_face(painter, area, colours.ink)

    def _paint_face(self, painter: QPainter, area: QRectF, ink: str) -> None:
        if self._picture:
            side = 0.6 * min(area.width(), area.height())
            square = QRectF(0, 0, side, side)
            square.moveCenter(area.center())
            paint_icon(painter, self._icon, square, ink)
            return
        room = self.width() - self._width_beside_text()
        text_width = min(room, self._text_size(room).width() + 2)
        left = _PADDING + (0 if self._kind == "flat" else (room - text_width) / 2)
        if self._icon:
            top = area.center().y() - _ICON / 2
            paint_icon(painter, self._icon, self._mirrored(QRectF(left, top, _ICON, _ICON)), ink)
            left += _ICON + _GAP
        painter.setPen(QColor(ink))
        painter.setFont(self._font())
        flags = Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignVCenter
        place = self._mirrored(QRectF(left, 0, text_width, self.height()))
        painter.drawText(place, flags, self.caption)

    def _mirrored(self, area: QRectF) -> QRectF:
        shift = self.width() - area.right() - area.left() if self.isRightToLeft() else 0
        return area.translated(shift, 0)

    def _font(self) -> QFont:
        font = self.font()
        if self._kind in ("primary", "go"):
            font.setWeight(QFont.Weight.DemiBold)
        return font

    def _width_beside_text(self) -> int:
        return 2 * _PADDING + (_ICON + _GAP if self._icon else 0)

    def _text_size(self, width: int) -> QSize:
        room = QRect(0, 0, width, 0)
        metrics = QFontMetrics(self._font())
        return metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, self.caption).size()

    def _touch(self, event: QTouchEvent) -> None:
        on_target = event.type() != QEvent.Type.TouchCancel and all(
            contact_size(point) < PALM_SIZE and self.rect().contains(point.position().toPoint())
            for point in event.points()
        )
        if event.type() == QEvent.Type.TouchBegin:
            self.setDown(on_target and self._accepts_press(event))
            if self.isDown():
                self.pressed.emit()
        elif self.isDown() and (not on_target or event.type() == QEvent.Type.TouchEnd):
            self.setDown(False)
            if on_target:
                self.click()

    def _accepts_press(self, event: QPointerEvent) -> bool:
        self.device = device_name(event)
        if not self._moves_on:
            return True
        press = _Press(event.timestamp(), event.point(0).globalPosition())
        last, Button._last_move_on = Button._last_move_on, press
        return (
            last is None
            or abs(press.milliseconds - last.milliseconds) >= QApplication.doubleClickInterval()
            or (press.place - last.place).manhattanLength() > _SAME_PLACE
        )


class HoldButton(Button):
    """A button that must be held down for a while, which nobody does by accident."""

    SECONDS = 3.0

    def __init__(self, caption: str, action: Callable[[], object], icon: str, picture: int) -> None:
        super().__init__(caption, icon=icon, kind="flat", picture=picture)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._timer = QTimer(self, singleShot=True, interval=round(1000 * self.SECONDS))
        self._timer.timeout.connect(lambda: self.isDown() and action())
        self.pressed.connect(self._timer.start)


def _key_caption(key: str) -> str:
    """A key's name as this system's keyboards have it."""
    native = QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText)
    return native.replace("Return", "Enter")
