"""Work that is done off the window's thread, and of which only the newest matters."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from PySide6.QtCore import QObject, Qt, Signal

_THREAD = ThreadPoolExecutor(1, thread_name_prefix="lassolab-preview")


class LatestJob(QObject):
    """Runs one job at a time. A job that has to wait replaces any other that was waiting."""

    finished = Signal(object)  # with the job's result
    _ended = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._running: Future[object] | None = None
        self._waiting: Callable[[], object] | None = None
        self._ended.connect(self._conclude, Qt.ConnectionType.QueuedConnection)

    def submit(self, job: Callable[[], object]) -> None:
        if self._running is None:
            self._running = _THREAD.submit(job)
            self._running.add_done_callback(self._announce)
        else:
            self._waiting = job

    def cancel(self) -> None:
        """Report nothing of what was submitted so far."""
        self._running = self._waiting = None

    def _announce(self, future: Future[object]) -> None:
        with suppress(RuntimeError):  # the page has been deleted
            self._ended.emit(future)

    def _conclude(self, future: Future[object]) -> None:
        if future is self._running:
            waiting = self._waiting
            self.cancel()
            if waiting is not None:
                self.submit(waiting)
            self.finished.emit(future.result())
