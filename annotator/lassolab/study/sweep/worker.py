"""The process that clusters and scores, and tells its supervisor what to count."""

import math
import multiprocessing
import os
import pickle
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

import psutil
from numba.core import event

from lassolab.algorithms.estimators import build_estimator, fit_clustering
from lassolab.algorithms.spec import Spec
from lassolab.analysis.comparing import all_measures, why_undefined
from lassolab.core import Clustering, InputError, Labels, Points
from lassolab.study.sweep.jobs import MEGABYTE, Job, Stage, Status, Stop, Usage

# A first call also pays for lazy imports and numba's dispatch, which would show in a short run.
_REPEAT_BELOW_SECONDS = 1.0


class Count(NamedTuple):
    """Asks the supervisor to count a stage's use from ``origin``, or to pause if that is None.

    The origin's ``seconds`` are relative to this message, since the two processes share no clock.
    """

    stage: Stage
    origin: Usage | None


class _Stopped(Exception):
    def __init__(self, stop: Stop) -> None:
        self.stop = stop


def work(supervisor: Connection) -> None:
    """Do one job after another. Each sends `Count`s and values, and ends with a `Stop` or None."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_supervisor, daemon=True).start()
    meter = _Meter(supervisor)
    event.register("numba:compiler_lock", meter)  # held to compile, and to load from the cache
    with suppress(EOFError, OSError):
        while True:
            job, packed = supervisor.recv()
            if packed is not None:
                data = pickle.loads(packed)
            stop = None
            try:
                _run(job, meter, supervisor, *data)
            except Exception as error:  # noqa: BLE001 - any failure is this run's result
                stop = _as_stop(error)
            supervisor.send(stop)


def _run(
    job: Job,
    meter: "_Meter",
    supervisor: Connection,
    points: Points,
    classes: Labels | None,
    hidden: Clustering,
) -> None:
    for _ in range(2):
        estimator = _build(job)
        with meter.counting(Stage.CLUSTERING, job):
            found = fit_clustering(estimator, points)
        if not meter.compiled or meter.used.seconds > _REPEAT_BELOW_SECONDS:
            break
    supervisor.send({"seconds": meter.used.seconds, "cpu_seconds": meter.used.cpu_seconds})

    found = Clustering.from_arrays(found.offsets, found.members, found.subspaces, *points.shape)
    seconds = 0.0
    # Accuracy is by far the slowest measure. If it is stopped, the others are already sent.
    for stage in [Stage.SCORING, Stage.ACCURACY][: 1 + job.with_accuracy]:
        with meter.counting(stage, job):
            measures = all_measures(hidden, found, classes, with_accuracy=stage is Stage.ACCURACY)
        seconds += meter.used.seconds
        defined = {name: value for name, value in measures.items() if not math.isnan(value)}
        supervisor.send(defined | {"scoring_seconds": seconds, "reason": why_undefined(measures)})


def _build(job: Job) -> Any:
    try:
        return build_estimator(Spec(job.algorithm, job.params), job.seed or 0)
    except InputError as error:  # the plan was checked, so this machine is at fault
        raise _Stopped(Stop(Status.CRASH, str(error))) from error


def _as_stop(error: Exception) -> Stop:
    message = " ".join(str(error).split())
    match error:
        case _Stopped():
            return error.stop
        case InputError():
            return Stop(Status.REFUSED, message)
        case MemoryError():
            return Stop(Status.MEMORY, "the machine has too little memory")
        case _:
            return Stop(Status.CRASH, f"{type(error).__name__}: {message}")


class _Meter(event.Listener):
    """Measures a stage, less what numba takes meanwhile."""

    def __init__(self, supervisor: Connection) -> None:
        self._supervisor = supervisor
        self._process = psutil.Process()
        self._stage: Stage | None = None
        self._depth = 0
        self._origin = self.used = Usage(0, 0, 0)
        self.compiled = False

    @contextmanager
    def counting(self, stage: Stage, job: Job) -> Iterator[None]:
        self._stage, self.used, self.compiled = stage, Usage(0, 0, 0), False
        self._resume(stage)
        try:
            yield
        finally:
            self._pause(stage)
            self._stage = None
        if stop := job.stop_at(self.used):  # it ended before the supervisor looked
            raise _Stopped(stop)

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
