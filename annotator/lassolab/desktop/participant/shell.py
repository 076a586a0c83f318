"""The frame round a participant's pages: kiosk mode, news of saving, and closing safely."""

import math

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QStackedLayout, QWidget

from lassolab.desktop import theme
from lassolab.desktop.buttons import Button
from lassolab.desktop.icons import Picture, window_icon
from lassolab.desktop.keys import key_name
from lassolab.desktop.pages import CardPage, Page, step_button
from lassolab.desktop.participant.saver import Saver
from lassolab.desktop.participant.trial_page import ROUND_CANVAS, TrialPage
from lassolab.study.protocol import Settings

STAFF_KEY = "Ctrl+Shift+K"  # no system takes it, even on a Mac, where Qt's Ctrl is Cmd

_CLOSING_KEYS = ("Esc", "Ctrl+Q", "Ctrl+W")
_LEFT_TO_RIGHT, _RIGHT_TO_LEFT = Qt.LayoutDirection.LeftToRight, Qt.LayoutDirection.RightToLeft
_BANNER_WIDTH = 848
_TITLE_BAR = QSize(0, 32)
_SIZE = QSize(1280, 860)
_LEAST_SIZE = QSize(760, 460)  # it fits a laptop at 200% scaling


class Shell(QWidget):
    """A window that shows one page at a time, and closes only when everything is saved.

    Attributes
    ----------
    settings
        Whose wording and kiosk mode apply. Change them through `adopt`.
    is_leaving
        Whether it waits only for its saves, and will then close.
    """

    leaving = Signal()  # the last chance to queue a save
    staying = Signal()  # it did not close after all
    closed = Signal()

    def __init__(
        self, settings: Settings, parent: QWidget | None = None, *, preview: bool = False
    ) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.settings, self._preview = settings, preview
        self.saver = Saver(self)
        self.saver.delayed.connect(self._show_delay)
        self.saver.recovered.connect(self._hide_delay)
        self.saver.failed.connect(self._show_failure)
        self.saver.emptied.connect(self._close_if_leaving)
        self.is_leaving = self._may_close = False
        self._guard: Page | None = None
        self._kept: Page | None = None

        self.setWindowIcon(window_icon())
        theme.apply_theme(self)
        self.setMinimumSize(_LEAST_SIZE)
        self.resize(_SIZE.boundedTo(self.screen().availableSize() * 0.94))
        self._stack = QStackedLayout(self)
        self.page = Page()
        self._stack.addWidget(self.page)
        # It floats above the page: making room for it would move the dots in mid-stroke.
        self.banner = theme.label(centred=True)
        self.banner.setParent(self)
        self.banner.setMargin(8)
        self.banner.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.banner.hide()
        self.adopt(settings)

    def adopt(self, settings: Settings) -> None:
        """Take on a participant's settings."""
        if self._preview:  # the researcher must be able to close it
            settings = settings.model_copy(update={"kiosk": False})
        self.settings = settings
        self.setWindowTitle(
            f"lassolab · {settings.say('preview')}" if self._preview else "lassolab"
        )
        self.setLayoutDirection(_RIGHT_TO_LEFT if settings.right_to_left else _LEFT_TO_RIGHT)
        if settings.kiosk and not self.isFullScreen():
            self.setGeometry(self.screen().geometry())  # a bare X server ignores the next line
        if settings.kiosk:
            self.setWindowState(Qt.WindowState.WindowFullScreen)

    def plot_room(self) -> int:
        """The side of the largest plot that this window could show on its screen."""
        screen = self.screen()
        largest = screen.size() if self.settings.kiosk else screen.availableSize() - _TITLE_BAR
        return max(0, TrialPage.plot_room(largest))

    def make_room(self, plot_size: float) -> None:
        """Grow the window to hold a plot, and keep it from being made too small for that."""
        side = math.ceil(plot_size)
        self.setMinimumSize((ROUND_CANVAS + QSize(side, side)).expandedTo(_LEAST_SIZE))

    def show_page(self, page: Page, *, keep: bool = False) -> None:
        """Replace the page. The old one is deleted, unless it was the last shown with ``keep``."""
        old = {self.page, self._kept}
        self.page, self._kept = page, page if keep else self._kept
        self._stack.addWidget(page)
        self._raise(self._guard or page)
        for gone in old - {self.page, self._kept}:
            self._discard(gone)

    def leave(self) -> None:
        """Close as soon as everything is saved, even in kiosk mode."""
        if not self.is_leaving:
            self.is_leaving = True
            self.leaving.emit()
        if self.banner.isVisible():
            self._show_guard()
        self._close_if_leaving()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not (self._may_close or self.settings.kiosk):
            self.leave()
        event.setAccepted(self._may_close)
        if self._may_close:
            self.saver.stop()
            self.closed.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        name = key_name(event)
        if name == STAFF_KEY:
            self.leave()
        elif name in _CLOSING_KEYS and not event.isAutoRepeat():
            self.close()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.WindowStateChange and not self._may_close:
            self.adopt(self.settings)  # a kiosk that is shrunk or minimised comes back

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_banner()

    def _raise(self, page: Page) -> None:
        self._stack.setCurrentWidget(page)
        page.setFocus()
        self.banner.raise_()

    def _discard(self, page: Page | None) -> None:
        if page is not None:
            self._stack.removeWidget(page)
            page.hide()
            page.deleteLater()

    def _close_if_leaving(self) -> None:
        if self.is_leaving and not self.saver.busy:
            self._close_now()

    def _close_now(self) -> None:
        self._may_close = True
        self.close()

    def _show_delay(self, cause: str) -> None:
        text = (
            f"{self.settings.say('save_failed')}\n{cause}" if cause else self.settings.say("saving")
        )
        self.banner.setText(text)
        theme.set_role(self.banner, "alarm" if cause else "banner")
        self.banner.show()
        self._place_banner()
        if self.is_leaving:
            self._show_guard()

    def _hide_delay(self) -> None:
        self.banner.hide()

    def _place_banner(self) -> None:
        width = min(self.width() - 16, _BANNER_WIDTH)
        height = self.banner.heightForWidth(width)
        self.banner.setGeometry((self.width() - width) // 2, 4, width, height)

    def _show_guard(self) -> None:
        if self._guard is None:
            buttons = [
                step_button(self.settings, "discard", self._close_now, kind="danger", keys=()),
                step_button(self.settings, "keep_open", self._stay),
            ]
            hint = self.settings.say("unsaved_hint")
            self._guard = _warning(self.settings.say("unsaved"), hint, buttons)
            self._stack.addWidget(self._guard)
            self._raise(self._guard)

    def _stay(self) -> None:
        self._drop_guard()
        self.staying.emit()

    def _drop_guard(self) -> None:
        self._discard(self._guard)
        self.is_leaving, self._guard = False, None
        self._raise(self.page)

    def _show_failure(self, cause: str) -> None:
        self._drop_guard()
        close = step_button(self.settings, "close", self._close_now, keys=())
        self.show_page(_warning(self.settings.say("stopped"), cause, [close]))


def _warning(title: str, text: str, buttons: list[Button]) -> Page:
    picture = Picture("warning", 88, theme.DANGER, theme.DANGER_TINT)
    return CardPage(title, [theme.label(text, "body", centred=True)], buttons, picture=picture)
