"""Reports what a trial's page really shows, and whether its window has the focus."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QTimer, Signal

from lassolab.desktop.canvas import Canvas
from lassolab.study.participation.events import Display, Note, Show, Zoom
from lassolab.study.participation.trial import TrialState

_SETTLE_MS = 250  # a drag or a spin of the wheel is reported once, where it ends


class Observer(QObject):
    """Watches a canvas for one trial, between `start` and `stop`.

    Parameters
    ----------
    state
        The trial, as it was when it came on screen.
    clock
        Gives the seconds that it has been there.
    """

    observed = Signal(object)  # a Show or a Note

    def __init__(
        self, parent: QObject, canvas: Canvas, state: TrialState, clock: Callable[[], float]
    ) -> None:
        super().__init__(parent)
        self._canvas, self._trial, self._clock = canvas, state.trial, clock
        self._display: Display | None = None
        self._view, self._view_changed_at = state.view, state.elapsed
        self._watching = self._blurred = False
        self._settled = QTimer(self, singleShot=True)
        self._settled.timeout.connect(self.report)
        canvas.resized.connect(self._wait_to_report)
        canvas.zoomed.connect(self._zoomed)
        canvas.installEventFilter(self)

    def start(self) -> None:
        self._watching = True
        self._settled.start(0)  # once the page is laid out

    def stop(self) -> None:
        self.report()
        self._watching = False

    def report(self) -> None:
        """Report what has changed, without waiting for it to settle."""
        self._settled.stop()
        if self._watching and self._canvas.view.side > 0:
            self._report_display()
            self._report_view()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        change = QEvent.Type.WindowActivate if self._blurred else QEvent.Type.WindowDeactivate
        if self._watching and event.type() == change:
            self._blurred = not self._blurred
            note = Note(self._trial.index, "blur" if self._blurred else "focus", self._clock())
            self.observed.emit(note)
        elif event.type() == QEvent.Type.DevicePixelRatioChange:
            self._wait_to_report()
        return False

    def _zoomed(self) -> None:
        self._view_changed_at = self._clock()
        self._wait_to_report()

    def _wait_to_report(self) -> None:
        if not (self._settled.isActive() and self._display is None):
            self._settled.start(_SETTLE_MS)

    def _report_display(self) -> None:
        canvas, shown, screen = self._canvas, self._canvas.shown, self._canvas.screen().size()
        assert shown.dot_size is not None
        assert shown.plot_size is not None
        display = Display(
            shown.dot_size,
            shown.opacity,
            shown.plot_size,
            canvas=(canvas.width(), canvas.height()),
            screen=(screen.width(), screen.height()),
            scaling=canvas.devicePixelRatioF(),
        )
        if display != self._display:
            self._display = display
            self.observed.emit(Show(self._trial.index, display))

    def _report_view(self) -> None:
        x, y = self._trial.to_set(self._canvas.view.centre).ravel().tolist()
        view = Zoom(float(self._canvas.view.zoom), x, y)
        was_whole = self._view is None or self._view.factor == 1
        if view != self._view and not (was_whole and view.factor == 1):
            self._view = view
            self.observed.emit(Note(self._trial.index, "view", self._view_changed_at, self._view))
