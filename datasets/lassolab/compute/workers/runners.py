"""Run jobs under their limits, through supervisors that are used again."""

import logging
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Generator, Mapping, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

import psutil

from lassolab.compute.threads import thread_count
from lassolab.compute.workers.jobs import MEGABYTE, Job, Record, WorkersLost

# One thread a run makes the times comparable, and the runs fill the cores.
_THREAD_VARIABLES = (
    "LASSOLAB_THREADS",
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)

_Job = TypeVar("_Job", bound=Job)


def run_jobs(
    jobs: Sequence[_Job],
    data: Mapping[str, bytes],
    workers: int | None = None,
    scheduler: str | None = None,
) -> Generator[tuple[_Job, Record]]:
    """Yield each job's record as it comes. Closing the generator stops the runs under way.

    Without a Dask scheduler's address, so many ``workers`` run here: by default one a core, if
    that many memory limits fit the machine.
    """
    if scheduler is not None:
        from lassolab.compute.workers.on_dask import run_on_cluster

        return run_on_cluster(jobs, data, scheduler)
    fitting = int(psutil.virtual_memory().total / MEGABYTE / jobs[0].limits.megabytes)
    return _run_locally(jobs, data, workers or max(1, min(thread_count(), fitting)))


def _run_locally(
    jobs: Sequence[_Job], data: Mapping[str, bytes], workers: int
) -> Generator[tuple[_Job, Record]]:
    runners, cancelled = Runners(), threading.Event()
    pool = ThreadPoolExecutor(workers)
    try:
        futures = {
            pool.submit(runners.run, job, data[job.data], cancelled.is_set): job for job in jobs
        }
        for future in as_completed(futures):
            yield futures[future], future.result()
    finally:
        cancelled.set()
        pool.shutdown(cancel_futures=True)
        runners.close()


class Runners:
    """As many supervisors as there are threads calling `run` at once."""

    def __init__(self) -> None:
        self._idle: list[_Supervisor] = []

    def run(self, job: Job, data: bytes, is_cancelled: Callable[[], bool]) -> Record:
        """Do one job. ``is_cancelled`` is asked several times a second."""
        for _ in range(2):  # a lost supervisor says nothing about the job, so that is tried again
            supervisor = self._take_idle() or _Supervisor()
            try:
                record = supervisor.run(job, data, is_cancelled)
            except (EOFError, OSError, pickle.UnpicklingError):
                supervisor.close()
            except BaseException:
                supervisor.close()
                raise
            else:
                self._idle.append(supervisor)
                return record
        raise WorkersLost("The process that supervises the runs ended twice without an answer.")

    def close(self) -> None:
        """End the supervisors that have no job."""
        while supervisor := self._take_idle():
            supervisor.close()

    def _take_idle(self) -> "_Supervisor | None":
        with suppress(IndexError):
            return self._idle.pop()
        return None


class _Supervisor:
    """A plain subprocess: `multiprocessing` would run the caller's script again, and may not be
    used inside a Dask worker.
    """

    def __init__(self) -> None:
        environment = dict.fromkeys(_THREAD_VARIABLES, "1")
        environment["PYTHONHASHSEED"] = "0"  # or the order of a set of texts would differ each time
        environment["PYTHONPATH"] = os.pathsep.join(str(Path(at).absolute()) for at in sys.path)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.supervisor"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | environment,
            process_group=0,  # or a signal to the caller's group could pass for a run's crash
        )
        assert self._process.stdin
        assert self._process.stdout
        self._jobs, self._replies = self._process.stdin, self._process.stdout
        self._data: str | None = None

    def run(self, job: Job, data: bytes, is_cancelled: Callable[[], bool]) -> Record:
        pickle.dump((job, None if job.data == self._data else data), self._jobs)
        self._jobs.flush()
        self._data = job.data
        while isinstance(reply := pickle.load(self._replies), bool):
            if is_cancelled():
                raise CancelledError
            if reply:
                _announce_compiling()
        return dict(reply)

    def close(self) -> None:
        for pipe in (self._jobs, self._replies):
            with suppress(OSError):
                pipe.close()
        self._process.wait()


@cache
def _announce_compiling() -> None:
    logging.getLogger("lassolab").info(
        "Compiling fast routines. This happens only on first use, and counts in no run's time."
    )
