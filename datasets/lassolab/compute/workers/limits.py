"""The limits that users' code runs under, outside a sweep, whose plan has its own."""

import math
from dataclasses import dataclass

from lassolab.compute.workers.jobs import Record, Status, Usage
from lassolab.core.parameters import check_parameter, number, optional

TIME_LIMIT = 60.0  # seconds for one set
MEMORY_LIMIT = 4000.0  # megabytes
LARGE_SET = 5000  # points

_MOST_GROWTH = 30  # so that a hang ends after half an hour, as in a sweep
_ADVICE = {"seconds": "the time limit", "megabytes": "the memory limit"}


@dataclass(frozen=True)
class Limits:
    """A user's limits for one set, in seconds and megabytes. None stands for the default."""

    time_limit: float | None = None
    memory_limit: float | None = None

    def __post_init__(self) -> None:
        check_parameter("time_limit", self.time_limit, optional(number(above=0)))
        check_parameter("memory_limit", self.memory_limit, optional(number(above=0)))

    def on(self, n_points: int) -> Usage:
        """On a large set the defaults grow with the pairs of points, as many algorithms do."""
        growth = min(max(1, math.ceil((n_points / LARGE_SET) ** 2)), _MOST_GROWTH)
        return Usage(
            self.time_limit or growth * TIME_LIMIT,
            math.inf,
            self.memory_limit or growth * MEMORY_LIMIT,
        )


def why_stopped(record: Record) -> str:
    """Say why a job did not finish, and which limit to raise."""
    cause = str(record["reason"]).removeprefix(f"{record.get('stage')}: ")
    if "stopped_at" not in record:
        return cause
    [limit] = record["stopped_at"]
    return f"it {cause}; raise {_ADVICE[limit]} if it needs more"


def why_not_loaded(name: str, record: Record) -> str:
    """Say why a method could not be loaded. A refusal names it already."""
    reason = why_stopped(record)
    return reason if record["status"] == Status.REFUSED else f"Cannot load {name}: {reason}"
