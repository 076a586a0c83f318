"""The process that does the jobs, and tells its supervisor what to count."""

import multiprocessing
import os
import pickle
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import NamedTuple

import psutil
from numba.core import event

from lassolab.compute.workers.failures import describe_error
from lassolab.compute.workers.jobs import MEGABYTE, Job, Record, Stage, Status, Stop, Stopped, Usage
from lassolab.core import InputError


class Count(NamedTuple):
    """Asks the supervisor to count a stage's use from ``origin``, or to pause if that is None.

    The origin's ``seconds`` are relative to this message, since the two processes share no clock.
    """

    stage: Stage
    origin: Usage | None


def work(supervisor: Connection) -> None:
    """Do one job after another. Each sends `Count`s and values, and ends with a `Stop` or None."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_supervisor, daemon=True).start()
    meter = Meter(supervisor)
    event.register("numba:compiler_lock", meter)  # held to compile, and to load from the cache
    with suppress(EOFError, OSError):
        while True:
            job, packed = supervisor.recv()
            if packed is not None:
                data = pickle.loads(packed)
            stop = None
            try:
                meter.job = job
                job.run(data, meter)
            except BaseException as error:  # noqa: BLE001 - any failure is this run's result
                stop = _as_stop(error)
            supervisor.send(stop)


def _as_stop(error: BaseException) -> Stop:
    message = " ".join(str(error).split())
    match error:
        case Stopped():
            return error.stop
        case InputError():
            return Stop(Status.REFUSED, message)
        case MemoryError():
            return Stop(Status.MEMORY, "the machine has too little memory")
        case _:
            return Stop(Status.CRASH, describe_error(error))


class Meter(event.Listener):
    """Measures a stage, less what numba takes meanwhile."""

    job: Job

    def __init__(self, supervisor: Connection) -> None:
        self._supervisor = supervisor
        self._process = psutil.Process()
        self._stage: Stage | None = None
        self._depth = 0
        self._origin = self.used = Usage(0, 0, 0)
        self.compiled = False

    @contextmanager
    def counting(self, stage: Stage) -> Iterator[None]:
        """Hold what runs in this block to the job's limits."""
        self._stage, self.used, self.compiled = stage, Usage(0, 0, 0), False
        self._resume(stage)
        try:
            yield
        finally:
            self._pause(stage)
            self._stage = None
        if stop := self.job.stop_at(stage, self.used):  # it ended before the supervisor looked
            raise Stopped(stop)

    def send(self, values: Record) -> None:
        """Add values to the job's record. They stay even if a later stage is stopped."""
        self._supervisor.send(values)

    def on_start(self, event: event.Event) -> None:
        self._depth += 1
        if self._depth == 1 and self._stage:
            self.compiled = True
            self._pause(self._stage)

    def on_end(self, event: event.Event) -> None:
        self._depth -= 1
        if self._depth == 0 and self._stage:
            self._resume(self._stage)

    def _pause(self, stage: Stage) -> None:
        now = Usage(time.perf_counter(), time.process_time(), self._megabytes())
        self.used = now.less(self._origin)
        self._supervisor.send(Count(stage, None))

    def _resume(self, stage: Stage) -> None:
        held = self._megabytes()
        self._supervisor.send(Count(stage, Usage(0, time.process_time(), held).less(self.used)))
        self._origin = Usage(time.perf_counter(), time.process_time(), held).less(self.used)

    def _megabytes(self) -> float:
        return self._process.memory_info().rss / MEGABYTE


def _end_with_supervisor() -> None:
    if supervisor := multiprocessing.parent_process():
        supervisor.join()
        os._exit(1)
