"""The study that the window has open, which its pages watch."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from lassolab.desktop.researcher.jobs import Jobs
from lassolab.desktop.researcher.models.overview import Overview
from lassolab.desktop.researcher.models.worker import Job
from lassolab.desktop.researcher.server import Server
from lassolab.study import Study

_T = TypeVar("_T")

_LOOK_EVERY_MS = 1500


class OpenStudy(QObject):
    """Keeps an `Overview` up to date, whichever program changes the file."""

    changed = Signal()
    told = Signal(str)
    preview_wanted = Signal()
    participant_wanted = Signal(object)  # a code, or None for a new person

    def __init__(self, study: Study, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self.study, self.jobs = study, jobs
        self.overview = Overview()
        self.server = Server(study.path, self)
        self.server.failed.connect(jobs.failed)
        self._seen: object = None
        self._timer = QTimer(self, interval=_LOOK_EVERY_MS)
        self._timer.timeout.connect(self._look)
        self.watch(True)

    def watch(self, on: bool) -> None:
        if on:
            self._timer.start()
            self.refresh()
        else:
            self._timer.stop()

    def refresh(self) -> None:
        self.jobs.short(partial(self._read, always=True), self._adopt, owner=self)

    def announce(self, text: str) -> None:
        """Say what was done to the study, and show its new state."""
        self.told.emit(text)
        self.refresh()

    def run(self, name: str, job: Job[_T], say: Callable[[_T], str] = str) -> None:
        """Run a long job, and announce its result with any notices that it gave."""
        self.jobs.long(name, job, lambda result: self.announce(say(result)), owner=self)

    def _look(self) -> None:
        if not self.jobs.busy:
            self.jobs.short(self._read, self._adopt, owner=self)

    def _read(self, always: bool = False) -> Overview | None:
        before, self._seen = self._seen, None
        with suppress(OSError):  # reading says what has become of the file, and says it once
            status = self.study.path.stat()
            self._seen = status.st_mtime_ns, status.st_size
        if not always and self._seen == before:
            return None
        overview = Overview.of(self.study)
        return overview if always or overview != self.overview else None  # most strokes change none

    def _adopt(self, overview: Overview | None) -> None:
        if overview is not None:
            self.overview = overview
            self.changed.emit()
