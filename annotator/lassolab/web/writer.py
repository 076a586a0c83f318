"""The one thread that touches the study. It commits whatever is waiting in one transaction.

Saves are limited by the disk's syncs, so a hundred strokes in a batch cost little more than one.
"""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

from lassolab.storage import Database, SaveError
from lassolab.web.limits import MAX_WAITING_REQUESTS, OverLimitError

_Result = TypeVar("_Result")

# Each job waits for the end of its batch, so a long queue is committed in parts.
_BATCH_SECONDS = 0.25
# SQLite has no queue for its lock. Without a gap, a merge or a withdrawal might never get a turn.
_GAP_SHARE = 0.1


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
    undone
        Called on the writer's thread when a batch was not stored, to forget what its jobs did.
    """

    def __init__(self, database: Database, undone: Callable[[], None]) -> None:
        self._database, self._undone = database, undone
        self._waiting: list[_Job] = []
        self._thread = ThreadPoolExecutor(1, "writer")
        self._draining: asyncio.Task[None] | None = None

    async def run(self, work: Callable[[], _Result]) -> _Result:
        """Do some work inside a batch. `SaveError` means that nothing of it was stored."""
        if len(self._waiting) >= MAX_WAITING_REQUESTS:
            raise OverLimitError
        future: asyncio.Future[_Result] = asyncio.get_running_loop().create_future()
        self._waiting.append(_Job(work, future))
        if self._draining is None or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        return await future

    async def _drain(self) -> None:
        loop = asyncio.get_running_loop()
        while self._waiting:
            began = time.monotonic()
            done = await loop.run_in_executor(self._thread, self._commit, self._waiting.copy())
            del self._waiting[: len(done)]
            for job in done:
                if job.future.cancelled():
                    continue
                if job.error is None:
                    job.future.set_result(job.result)
                else:
                    job.future.set_exception(job.error)
            await asyncio.sleep(_GAP_SHARE * min(time.monotonic() - began, _BATCH_SECONDS))

    def _commit(self, jobs: list[_Job]) -> list[_Job]:
        """Run the first of the jobs, and return those that now have their outcome."""
        done = []
        try:
            with self._database.batch():
                deadline = time.monotonic() + _BATCH_SECONDS
                for job in jobs:
                    _attempt(job)
                    done.append(job)
                    if time.monotonic() > deadline:
                        break
        except SaveError as error:
            self._undone()
            for job in jobs:
                job.error = SaveError(str(error))
            return jobs
        return done


def _attempt(job: _Job) -> None:
    try:
        job.result = job.work()
    except Exception as error:  # noqa: BLE001  # it is raised again in the job's own request
        job.error = error
