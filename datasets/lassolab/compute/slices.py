"""Cut long work into pieces, so that progress and Ctrl-C get through."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from typing import TypeVar

from lassolab.compute.threads import thread_map
from lassolab.core import Progress

STEPS_IN_A_SLICE = 8_000_000  # differences of coordinates: a few milliseconds

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def slices(count: int, steps_each: int, multiple: int = 1) -> list[tuple[int, int]]:
    """Split ``range(count)`` into starts and stops. The number of threads plays no part."""
    size = max(1, STEPS_IN_A_SLICE // max(1, steps_each * multiple)) * multiple
    return [(start, min(start + size, count)) for start in range(0, count, size)]


def map_long_jobs(
    work: Callable[[_Item, Progress], _Result],
    items: Sequence[_Item],
    task: str,
    progress: Progress,
) -> list[_Result]:
    """Like `thread_map`, but a job that has begun stops at its next report once the caller has."""
    caller, cancelled, finished = threading.get_ident(), threading.Event(), list[None]()

    def report(*_: object) -> None:
        if cancelled.is_set():
            raise CancelledError
        if threading.get_ident() == caller:
            progress(task, len(finished), len(items))

    def run(item: _Item) -> _Result:
        result = work(item, report)
        finished.append(None)
        return result

    try:
        return thread_map(run, items, task, progress)
    except BaseException:
        cancelled.set()
        raise
