"""Keep every read, write and analysis off the window's thread."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple, TypeAlias, TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from shiboken6 import isValid

from lassolab.desktop.researcher.models.worker import Cancelled, Job, Worker, explain

_T = TypeVar("_T")
_OnError: TypeAlias = Callable[[str], object]


class _Started(NamedTuple):
    future: Future[Any]
    then: Callable[[Any], object]
    refused: _OnError | None
    owner: QObject | None
    is_long: bool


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
        refused: _OnError | None = None,
        owner: QObject | None = None,
    ) -> None:
        self._watch(_Started(self._short.submit(work), then, refused, owner, is_long=False))

    def long(
        self,
        name: str,
        job: Job[_T],
        then: Callable[[_T], object],
        refused: _OnError | None = None,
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
        self._watch(_Started(self._long.submit(run), then, refused, owner, is_long=True))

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

    def _watch(self, job: _Started) -> None:
        self._pending += 1
        job.future.add_done_callback(lambda _: self._ended.emit(job))

    def _conclude(self, job: _Started) -> None:
        self._pending -= 1
        if job.is_long:
            self.working = False
            self.stopped.emit()
        error = job.future.exception()
        is_wanted = job.owner is None or isValid(job.owner)
        refused = job.refused if is_wanted else None
        if isinstance(error, Cancelled):
            self.cancelled.emit()
            if refused:
                refused("")
        elif error is not None:
            (refused or self.failed.emit)(explain(error))
        elif is_wanted:
            job.then(job.future.result())
        if not self._pending:
            self.emptied.emit()
