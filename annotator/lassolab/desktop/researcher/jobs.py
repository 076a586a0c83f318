"""Keep every read, write and analysis off the window's thread."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any, TypeAlias, TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from shiboken6 import isValid

from lassolab.desktop.researcher.models.worker import Cancelled, Job, Worker, explain

_T = TypeVar("_T")
Refusal: TypeAlias = Callable[[str], object]


class Jobs(QObject):
    """Short jobs run in order on a thread, and one long job at a time in the `Worker`.

    A job's ``then`` gets its result on the window's thread, or ``refused`` its error in words,
    which are none if it was cancelled. Neither is called once the job's ``owner`` is deleted.
    """

    started = Signal(str)  # a long job, with its name
    advanced = Signal(str, float)  # its task, and the share done, or −1 if that is unknown
    noticed = Signal(str, int)  # with the level at which it was logged
    stopped = Signal()
    cancelled = Signal()
    failed = Signal(str)
    emptied = Signal()
    _ended = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._short = ThreadPoolExecutor(1, thread_name_prefix="lassolab-short")
        self._long = ThreadPoolExecutor(1, thread_name_prefix="lassolab-long")
        self._worker, self._cancel = Worker(), threading.Event()
        self._pending = 0
        self.working = False  # on a long job
        self._ended.connect(self._conclude, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._pending > 0

    def short(
        self,
        work: Callable[[], _T],
        then: Callable[[_T], object],
        refused: Refusal | None = None,
        owner: QObject | None = None,
    ) -> None:
        self._watch(self._short.submit(work), False, then, refused, owner)

    def long(
        self,
        name: str,
        job: Job[_T],
        then: Callable[[_T], object],
        refused: Refusal | None = None,
        owner: QObject | None = None,
        *,
        writes: bool = True,
    ) -> None:
        if self.working:
            (refused or self.failed.emit)("Another job is running. Wait for it, or cancel it.")
            return
        self.working = True
        self._cancel.clear()
        self.started.emit(name)
        run = partial(self._worker.run, job, self._advance, self.noticed.emit, self._cancel, writes)
        self._watch(self._long.submit(run), True, then, refused, owner)

    def cancel(self) -> None:
        """Stop the long job at its next report of progress."""
        self._cancel.set()

    def close(self) -> None:
        """Wait for what is running, and free the threads and the process."""
        self.cancel()
        self._short.shutdown()
        self._long.shutdown()
        self._worker.stop()

    def _advance(self, task: str, done: int, total: int) -> None:
        if not self._cancel.is_set():
            self.advanced.emit(task, done / total if total else -1.0)

    def _watch(self, future: Future[Any], *handling: object) -> None:
        self._pending += 1
        future.add_done_callback(lambda _: self._ended.emit((future, *handling)))

    def _conclude(self, ended: tuple[Any, ...]) -> None:
        future, was_long, then, refused, owner = ended
        self._pending -= 1
        if was_long:
            self.working = False
            self.stopped.emit()
        error = future.exception()
        wanted = owner is None or isValid(owner)
        if isinstance(error, Cancelled):
            self.cancelled.emit()
            if refused and wanted:
                refused("")
        elif not wanted:
            if error is not None:
                self.failed.emit(explain(error))
        elif error is not None:
            (refused or self.failed.emit)(explain(error))
        else:
            then(future.result())
        if not self._pending:
            self.emptied.emit()
