"""Runs a window's reads and saves off its thread, one at a time and in order."""

import logging
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from lassolab.core import LassolabError
from lassolab.storage import SaveError

_T = TypeVar("_T")
_log = logging.getLogger(__name__)

_LATE_MS = 700
_RETRY_MS = 500


class _Job(NamedTuple):
    work: Callable[[], Any]
    then: Callable[[Any], object] | None
    refused: Callable[[str], object] | None
    saves: bool


class Saver(QObject):
    """A queue of jobs. One that raises `SaveError` is repeated until it succeeds.

    After any other error, the jobs behind it are dropped, as they rest on it.
    """

    delayed = Signal(str)  # with the cause, or with none while a job is merely slow
    recovered = Signal()
    failed = Signal(str)
    emptied = Signal()
    _ended = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs: deque[_Job] = deque()
        self._stopped = False
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="lassolab-saver")
        self._late = QTimer(self, singleShot=True, interval=_LATE_MS)
        self._late.timeout.connect(lambda: self.delayed.emit(""))
        self._retry = QTimer(self, singleShot=True, interval=_RETRY_MS)
        self._retry.timeout.connect(self._attempt)
        self._ended.connect(self._conclude, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return bool(self._jobs)

    def run(
        self,
        work: Callable[[], _T],
        then: Callable[[_T], object] | None = None,
        refused: Callable[[str], object] | None = None,
        *,
        saves: bool = True,
    ) -> None:
        """Queue work. On the window's thread, ``then`` gets its result or ``refused`` its error.

        A job that only reads has ``saves=False``, so that its slowness is no news of unsaved work.
        """
        if self._stopped:  # a closed window still hears that it lost the focus
            return
        self._jobs.append(_Job(work, then, refused, saves))
        if len(self._jobs) == 1:
            self._start()

    def stop(self) -> None:
        """Give up whatever is left."""
        self._stopped = True
        self._jobs.clear()
        self._late.stop()
        self._retry.stop()
        self._thread.shutdown(wait=False)

    def _start(self) -> None:
        if self._jobs[0].saves:
            self._late.start()
        self._attempt()

    def _attempt(self) -> None:
        self._thread.submit(self._jobs[0].work).add_done_callback(self._announce)

    def _announce(self, outcome: Future[Any]) -> None:
        if self._jobs:  # after `stop`, this object may be gone from Qt
            self._ended.emit(outcome)

    def _conclude(self, outcome: Future[Any]) -> None:
        if not self._jobs:
            return
        self._late.stop()
        error = outcome.exception()
        if isinstance(error, SaveError):
            self.delayed.emit(str(error))
            self._retry.start()
            return
        job = self._jobs.popleft()
        self.recovered.emit()
        if error is not None:
            self._jobs.clear()
            if not isinstance(error, LassolabError):
                _log.error("Unexpected error: %r", error, exc_info=error)
            (job.refused or self.failed.emit)(str(error) or repr(error))
            return
        if self._jobs:
            self._start()
        if job.then:
            job.then(outcome.result())
        if not self._jobs:
            self.emptied.emit()
