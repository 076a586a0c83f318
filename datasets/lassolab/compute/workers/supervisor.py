"""The process that keeps one worker within its limits, and ends it when the caller is gone.

It runs no algorithm itself, so nothing that a run does can keep it from acting. It reads pickled
jobs from standard input, and answers each with a record. Meanwhile it writes a pulse, which says
whether the worker is compiling, and which fails as soon as nobody listens.
"""

import multiprocessing
import os
import pickle
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing.connection import wait
from typing import Any, BinaryIO

import psutil

from lassolab.compute.workers.jobs import MEGABYTE, Job, Record, Stage, Status, Stop, Usage

_LOOK_SECONDS = 0.02
_PULSE_SECONDS = 0.2
_COMPILING_SECONDS = 2  # a shorter pause only loads the cache
_MOST_IDLE_MEGABYTES = 1000  # a worker that holds more between runs is replaced
# A fork has the libraries loaded, so a stopped worker is replaced at once. Only Linux's is safe.
_START_METHOD = "fork" if sys.platform == "linux" else "spawn"


def main() -> None:
    """Supervise until standard input ends or standard output breaks."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the caller's to act on
    jobs, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    with open(os.devnull, "r+b") as nowhere:  # noqa: PTH123 - an algorithm may print or read
        os.dup2(nowhere.fileno(), 0)
        os.dup2(nowhere.fileno(), 1)
    worker, data = None, b""
    try:
        with suppress(EOFError, pickle.UnpicklingError, OSError):
            while True:
                job, new_data = pickle.load(jobs)
                data = new_data or data
                if worker is None or not worker.is_fit():
                    if _START_METHOD == "fork":
                        job.preload()
                    worker = _Worker()
                _reply(replies, worker.run(job, data, partial(_reply, replies)))
    finally:
        if worker is not None:
            worker.end()


def _reply(replies: BinaryIO, message: Record | bool) -> None:
    unsent = memoryview(pickle.dumps(message))
    while unsent:
        unsent = unsent[replies.write(unsent) :]


class _Worker:
    def __init__(self) -> None:
        from lassolab.compute.workers.worker import work

        context: Any = multiprocessing.get_context(_START_METHOD)
        self._pipe, far_end = context.Pipe()
        self._child = context.Process(target=work, args=(far_end,))
        self._child.start()
        far_end.close()
        self._process = psutil.Process(self._child.pid)
        self._descendants: list[psutil.Process] = []
        self._data: str | None = None

    def is_fit(self) -> bool:
        """Whether it can take another job. If not, it has been ended."""
        if self._child.is_alive() and self._megabytes() < _MOST_IDLE_MEGABYTES:
            return True
        self.end()
        return False

    def run(self, job: Job, data: bytes, pulse: Callable[[bool], None]) -> Record:
        """Do a job, or stop it at a limit."""
        self._pipe.send((job, None if job.data == self._data else data))
        self._data = job.data
        record: Record = {"status": Status.OK}
        stage, origin = Stage("starting"), None
        heard = pulsed = time.monotonic()
        while True:
            if self._has_spoken(_LOOK_SECONDS) or not self._child.is_alive():
                message, heard = self._receive(), time.monotonic()
                if message is None:
                    return record
                if isinstance(message, Stop):
                    return record | _stopped(job, stage, message)
                if isinstance(message, dict):
                    record |= message
                else:
                    stage, origin = message
            elif origin is not None:
                stop = job.stop_at(stage, self._usage(time.monotonic() - heard).less(origin))
                if stop and not self._has_spoken():  # or the stage ended while it was measured
                    self.end()
                    return record | _stopped(job, stage, stop)
            if (now := time.monotonic()) - pulsed > _PULSE_SECONDS:
                pulsed = now
                self._find_descendants()
                pulse(origin is None and now - heard > _COMPILING_SECONDS)

    def end(self) -> None:
        """Kill the worker, and whatever it started."""
        self._find_descendants()
        self._child.kill()
        for process in self._descendants:
            with suppress(psutil.Error):
                process.kill()
        self._child.join()

    def _has_spoken(self, within: float = 0) -> bool:
        """Unlike ``poll`` on Windows, this does not raise once the worker has died."""
        return bool(wait([self._pipe], within))

    def _receive(self) -> Record | Stop | tuple[Stage, Usage | None] | None:
        with suppress(EOFError, OSError):
            if self._has_spoken():
                return self._pipe.recv()  # type: ignore[no-any-return]
        self._child.join(1)
        self.end()
        code = self._child.exitcode or 0
        how = f"signal {-code} ({signal.strsignal(-code)})" if code < 0 else f"exit status {code}"
        return Stop(Status.CRASH, f"the worker ended with {how}")

    def _usage(self, seconds: float) -> Usage:
        cpu_seconds = 0.0
        with suppress(psutil.Error):
            cpu_seconds = sum(self._process.cpu_times()[:2])
        return Usage(seconds, cpu_seconds, self._megabytes())

    def _megabytes(self) -> float:
        held = 0
        for process in (self._process, *self._descendants):
            with suppress(psutil.Error):
                held += process.memory_info().rss
        return held / MEGABYTE

    def _find_descendants(self) -> None:
        """This reads the machine's whole list of processes, so it is done seldom."""
        with suppress(psutil.Error):
            self._descendants = self._process.children(recursive=True)


def _stopped(job: Job, stage: Stage, stop: Stop) -> Record:
    record: Record = {"reason": f"{stage.name}: {stop.cause}", "stage": stage.name}
    if stop.limit:
        record["stopped_at"] = {stop.limit: getattr(job.limits_in(stage), stop.limit)}
    return record if stage.optional else record | {"status": stop.status}


if __name__ == "__main__":
    main()
