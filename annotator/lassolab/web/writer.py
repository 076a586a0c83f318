"""The one thread that touches the study. It commits whatever is waiting in one transaction.

Saves are limited by the disk's syncs, so a hundred strokes in a batch cost little more than one.
"""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, TypeVar

from lassolab.web.limits import MAX_WAITING_REQUESTS, OverLimitError

_Result = TypeVar("_Result")

# Each job waits for the end of its batch, so a long queue is committed in parts.
_BATCH_SECONDS = 0.25
# SQLite has no queue for its lock. Without a gap, a merge or a withdrawal might never get a turn.
_GAP_SHARE = 0.08


@dataclass
class _Job:
    work: Callable[[], Any]
    future: asyncio.Future[Any]
    result: Any = None
    error: Exception | None = None


class BatchWriter:
    """Runs jobs in order, and hands back each result only once its batch is on the disk.

    Parameters
    ----------
    batch
        Begins a transaction, as `Station.batch` does.
    undone
        Called on the writer's thread when a batch was not stored, to forget what its jobs did.
    """

    def __init__(
        self, batch: Callable[[], AbstractContextManager[object]], undone: Callable[[], None]
    ) -> None:
        self._batch, self._undone = batch, undone
        self._waiting: deque[_Job] = deque()
        self._thread = ThreadPoolExecutor(1, "writer")
        self._called = False
        self.n_unfinished = 0  # jobs that wait for their turn, or for their batch to end

    async def run(self, work: Callable[[], _Result]) -> _Result:
        """Do some work inside a batch. After a `SaveError`, it is safe to do the work again."""
        if len(self._waiting) >= MAX_WAITING_REQUESTS:
            raise OverLimitError
        future: asyncio.Future[_Result] = asyncio.get_running_loop().create_future()
        self._waiting.append(_Job(work, future))
        if not self._called:
            self._called = True
            self._thread.submit(self._write_batches)
        self.n_unfinished += 1
        try:
            return await future
        finally:
            self.n_unfinished -= 1

    def _write_batches(self) -> None:
        self._called = False  # before looking, so that no job is missed
        while self._waiting:
            began = time.monotonic()
            done = self._commit()
            done[0].future.get_loop().call_soon_threadsafe(_hand_back, done)
            time.sleep(_GAP_SHARE * min(time.monotonic() - began, _BATCH_SECONDS))

    def _commit(self) -> list[_Job]:
        """Run the first of the waiting jobs, and return those that are done or have failed."""
        jobs = []
        try:
            with self._batch():
                deadline = time.monotonic() + _BATCH_SECONDS
                while self._waiting:
                    jobs.append(self._waiting.popleft())
                    _attempt(jobs[-1])
                    if time.monotonic() > deadline:
                        break
        except Exception as error:  # noqa: BLE001  # it is raised again in each job's request
            self._undone()
            jobs += [self._waiting.popleft() for _ in range(len(self._waiting))]
            for job in jobs:
                job.error = error
        return jobs


def _hand_back(jobs: list[_Job]) -> None:
    for job in jobs:
        if job.future.cancelled():
            continue
        if job.error is None:
            job.future.set_result(job.result)
        else:
            job.future.set_exception(job.error)


def _attempt(job: _Job) -> None:
    try:
        job.result = job.work()
    except Exception as error:  # noqa: BLE001  # it is raised again in the job's own request
        job.error = error
