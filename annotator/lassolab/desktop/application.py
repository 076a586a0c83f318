"""The Qt application that every window runs in."""

import signal
from typing import Protocol

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication


class Window(Protocol):
    """What `run` needs of a window."""

    def show(self) -> None: ...

    def leave(self) -> None:
        """Close once nothing would be lost."""


def application() -> QApplication:
    """The running application, or a new one."""
    if isinstance(running := QApplication.instance(), QApplication):
        return running
    QApplication.setStyle("Fusion")
    app = QApplication(["lassolab"])
    app.styleHints().setColorScheme(Qt.ColorScheme.Light)
    # Qt would merge quick moves, and so cut the corners off a stroke.
    app.setAttribute(Qt.ApplicationAttribute.AA_CompressHighFrequencyEvents, False)
    return app


def run(window: Window) -> None:
    """Show a window until the last one closes. Ctrl-C in the terminal saves, and then closes it."""
    signals = signal.SIGINT, signal.SIGTERM
    before = [signal.signal(n, lambda *_: QTimer.singleShot(0, window.leave)) for n in signals]
    heartbeat = QTimer(interval=200)  # Python handles signals only when Qt hands it the thread
    heartbeat.timeout.connect(lambda: None)
    heartbeat.start()
    window.show()
    try:
        application().exec()
    finally:
        for number, handler in zip(signals, before, strict=True):
            signal.signal(number, handler)
