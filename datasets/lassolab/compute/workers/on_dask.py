"""Run jobs on a Dask cluster. Its workers need lassolab, but none of the data's files."""

import logging
import threading
import uuid
from collections.abc import Generator, Mapping, Sequence
from functools import cache
from importlib.metadata import version
from itertools import groupby
from typing import Any, TypeVar

from lassolab.compute.workers.jobs import Job, Record, Status, WorkersLost
from lassolab.compute.workers.runners import Runners
from lassolab.core.errors import InputError, LassolabError

try:
    import dask
    import distributed
    from distributed.comm.addressing import get_address_host_port
    from distributed.utils import silence_logging_cmgr
except ImportError as error:
    raise InputError(
        'A scheduler needs Dask, which is not installed. Run: pip install "lassolab[dask]"'
    ) from error

_IDLE_SECONDS = 5  # after which a Dask worker lets its supervisors go

_Job = TypeVar("_Job", bound=Job)


def run_on_cluster(
    jobs: Sequence[_Job], data: Mapping[str, bytes], address: str
) -> Generator[tuple[_Job, Record]]:
    """Yield each job's record as it comes. The runs of a lost Dask worker go to the others."""
    # Dask logs tracebacks for a lost scheduler, which `_record` reports in one sentence.
    with silence_logging_cmgr(logging.CRITICAL), _connect(address) as client:
        if not client.nthreads():
            logging.getLogger("lassolab").info("Waiting for a worker to join %s.", address)
        futures = _submit(client, jobs, data)
        for future in distributed.as_completed(futures, loop=client.loop):
            record = _record(future, address)
            future.release()  # or Dask would run it again, should its worker die
            yield futures.pop(future), record


def _connect(address: str) -> Any:
    try:
        get_address_host_port(address)  # a client that fails on the form hangs Python's exit
        return distributed.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}.") from error


def _submit(client: Any, jobs: Sequence[_Job], data: Mapping[str, bytes]) -> dict[Any, _Job]:
    futures: dict[Any, _Job] = {}
    for fingerprint, group in groupby(jobs, lambda job: job.data):
        # Scattered data would be lost with its worker. A task's stays with the scheduler.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 PB"}):
            packed = client.submit(bytes, data[fingerprint], pure=False)
        # Dask queues a group of tasks with one input, and deals them out as threads come free.
        name, batch = f"lassolab-{uuid.uuid4().hex}", list(group)
        keys = [(name, number) for number in range(len(batch))]
        sent = client.map(_run, batch, key=keys, data=packed, release=_release())
        futures.update(zip(sent, batch, strict=True))
    return futures


def _record(future: Any, address: str) -> Record:
    try:
        return dict(future.result())
    except distributed.KilledWorker:
        return {"status": Status.CRASH, "reason": "each Dask worker that took this run died"}
    except LassolabError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split())
        raise WorkersLost(f"The cluster at {address} failed: {cause}") from error


_runners = Runners()
_retirement = threading.local()


def _run(job: Job, data: bytes, release: str) -> Record:
    """Do one job, on a thread of a Dask worker."""
    worker = distributed.get_worker()
    if release != _release():
        raise InputError(
            f"The Dask worker at {worker.address} has lassolab {_release()}, and this is "
            f"{release}. Install the same release on both."
        )
    task = worker.state.tasks[worker.get_current_task()]

    def is_cancelled() -> bool:
        return task.state == "cancelled" or worker.status.name in ("closing", "closed")

    if timer := getattr(_retirement, "timer", None):
        timer.cancel()
    try:
        return _runners.run(job, data, is_cancelled)
    finally:
        _retirement.timer = threading.Timer(_IDLE_SECONDS, _runners.close)
        _retirement.timer.daemon = True
        _retirement.timer.start()


@cache
def _release() -> str:
    return version("lassolab")
