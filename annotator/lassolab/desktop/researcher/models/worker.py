"""A process for long jobs. On a thread, their Python code and imports would stall the window."""

import logging
import multiprocessing
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, NamedTuple, Protocol, TypeVar

from lassolab.core import LassolabError, Progress
from lassolab.core.errors import FORESEEN, message_of

_Result = TypeVar("_Result", covariant=True)
_log = logging.getLogger(__name__)

_REPORT_EVERY = 0.05  # seconds
_CANCEL_TIMEOUT = 0.5  # seconds


class Job(Protocol[_Result]):
    """Work that can be pickled, such as a `functools.partial` of a study's method."""

    def __call__(self, *, progress: Progress) -> _Result: ...


class Cancelled(BaseException):
    """Raised from ``progress``. Like KeyboardInterrupt, it passes every ``except Exception``."""


def explain(error: BaseException) -> str:
    """Word an error for the user. One that nobody foresaw is logged too, with its traceback."""
    if isinstance(error, FORESEEN):
        return message_of(error)
    _log.error("Unexpected error", exc_info=error)
    return f"Unexpected error: {error!r}"


class _Running(NamedTuple):
    process: BaseProcess
    pipe: Connection


class Worker:
    """Runs one job at a time. It starts with the first, and keeps its libraries for the next."""

    def __init__(self) -> None:
        self._running: _Running | None = None

    def run(
        self,
        job: Job[_Result],
        progress: Progress,
        notice: Callable[[str, int], object],
        cancel: threading.Event,
        writes: bool,
    ) -> _Result:
        """Wait for a job's result. Once ``cancel`` is set, its next report raises `Cancelled`.

        A job that ``writes`` nothing is ended by force if that report is long in coming.
        ``notice`` gets what the library logs, with its level.
        """
        pipe = self._pipe()
        try:
            pipe.send(job)
            while True:
                while not pipe.poll(_CANCEL_TIMEOUT):
                    if cancel.is_set() and not writes:
                        self.stop()
                        raise Cancelled
                kind, value = pipe.recv()
                if kind == "progress":
                    progress(*value)
                    pipe.send(cancel.is_set())
                elif kind == "notice":
                    notice(*value)
                else:
                    break
        except (EOFError, OSError) as error:
            self.stop()
            raise LassolabError("The job was stopped, perhaps for lack of memory.") from error
        if kind == "error":
            raise value
        result: _Result = value
        return result

    def stop(self) -> None:
        """End the process at once."""
        if running := self._running:
            self._running = None
            running.process.kill()
            running.process.join()
            running.pipe.close()

    def _pipe(self) -> Connection:
        if self._running is None or not self._running.process.is_alive():
            context = multiprocessing.get_context("spawn")  # a fork would copy Qt's threads' locks
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(theirs,), daemon=True)
            process.start()
            theirs.close()
            self._running = _Running(process, ours)
        return self._running.pipe


class _Reporter(logging.Handler):
    """Sends progress and the library's notices to the window."""

    def __init__(self, pipe: Connection) -> None:
        super().__init__()
        self._pipe, self._task, self._due = pipe, "", 0.0
        self._sending = threading.Lock()

    def send(self, kind: str, value: object) -> None:
        with self._sending:
            self._pipe.send((kind, value))

    def emit(self, record: logging.LogRecord) -> None:
        self.send("notice", (record.getMessage(), record.levelno))

    def progress(self, task: str, done: int, total: int) -> None:
        if task != self._task or total < 10 or time.monotonic() >= self._due:
            self.send("progress", (task, done, total))
            if self._pipe.recv():
                raise Cancelled
            self._task, self._due = task, time.monotonic() + _REPORT_EVERY


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the window decides what Ctrl-C does
    reporter = _Reporter(pipe)
    library = logging.getLogger("lassolab")
    library.setLevel(logging.INFO)
    library.addHandler(reporter)
    _log.propagate = False  # a traceback belongs in the terminal
    with suppress(EOFError, OSError):  # the window has gone
        while True:
            pipe.poll(None)
            reporter.send(*_attempt(pipe, reporter.progress))


def _attempt(pipe: Connection, progress: Progress) -> tuple[str, Any]:
    try:
        return "result", pipe.recv()(progress=progress)  # even unpickling opens a study
    except Cancelled as cancelled:
        return "error", cancelled
    except EOFError:
        raise
    except Exception as error:  # noqa: BLE001  # the window shows it
        return "error", LassolabError(explain(error))
