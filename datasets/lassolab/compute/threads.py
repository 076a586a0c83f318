"""Run independent jobs on all cores. Kernels release the GIL, so threads are enough."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from lassolab.core.progress import Progress, silent, track

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_worker = threading.local()


def thread_count() -> int:
    """The cores that this process may use, or ``LASSOLAB_THREADS`` if that is set."""
    asked = os.environ.get("LASSOLAB_THREADS", "")
    if asked.isdecimal() and int(asked) > 0:
        return int(asked)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def thread_map(
    work: Callable[[_Item], _Result],
    items: Sequence[_Item],
    task: str = "",
    progress: Progress = silent,
) -> list[_Result]:
    """Apply ``work`` to the items on all cores, and return the results in order.

    Inside another ``thread_map`` the cores are taken, so it runs on the calling thread.
    """
    threads = min(thread_count(), len(items))
    if threads <= 1 or getattr(_worker, "busy", False):
        return [work(item) for item in track(items, task, progress)]
    pool = ThreadPoolExecutor(threads, initializer=lambda: setattr(_worker, "busy", True))
    try:
        jobs = [pool.submit(work, item) for item in items]
        return [job.result() for job in track(jobs, task, progress)]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
