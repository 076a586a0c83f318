"""The log of finished runs: a line of JSON for each, added as it comes."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lassolab.compute.workers.jobs import Record, Status
from lassolab.study.sweep.runs import SweepJob


def read_log(path: Path) -> dict[str, Record]:
    """The latest record for each key. A line that was cut short is no record, so it is rerun."""
    records: dict[str, Record] = {}
    for line in path.read_bytes().splitlines() if path.exists() else []:
        with suppress(ValueError, KeyError, TypeError):
            record = json.loads(line)
            records[record["key"]] = record | {"status": Status(record["status"])}
    return records


@contextmanager
def appending(path: Path) -> Iterator[Callable[[SweepJob, Record], None]]:
    """Yield a function that adds a record. Once it returns, killing the process loses nothing."""
    with path.open("a+b") as file:
        file.seek(max(file.tell() - 1, 0))
        if file.read(1) not in (b"", b"\n"):  # the last line was cut short
            file.write(b"\n")

        def append(job: SweepJob, record: Record) -> None:
            about = {"key": job.key, "with_accuracy": job.with_accuracy}
            file.write(json.dumps(about | record).encode() + b"\n")
            file.flush()

        yield append
        os.fsync(file.fileno())


def answers(record: Record, job: SweepJob, retry: bool) -> bool:
    """Whether a record with the job's key makes it needless to run the job."""
    stops = record.get("stopped_at", {}).items()
    if any(getattr(job.limits, name) > limit for name, limit in stops):
        return False
    if record["status"] != Status.OK:
        return not retry
    return bool(record.get("with_accuracy")) or not job.with_accuracy
