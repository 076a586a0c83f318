"""The limits that users' code runs under, outside a sweep, whose plan has its own."""

import math

from lassolab.compute.workers.jobs import Record, Usage
from lassolab.core.parameters import check_parameter, number

TIME_LIMIT = 60.0  # seconds for one set
MEMORY_LIMIT = 4000.0  # megabytes

_ADVICE = {"seconds": "the time limit", "megabytes": "the memory limit"}


def limits_of(time_limit: float, memory_limit: float) -> Usage:
    """Check a user's limits."""
    check_parameter("time_limit", time_limit, number(above=0))
    check_parameter("memory_limit", memory_limit, number(above=0))
    return Usage(time_limit, math.inf, memory_limit)


def why_stopped(record: Record) -> str:
    """Say why a job did not finish, and which limit to raise."""
    cause = str(record["reason"]).removeprefix(f"{record.get('stage')}: ")
    for limit in record.get("stopped_at", {}):
        return f"it {cause}; raise {_ADVICE[limit]} if it needs more"
    return cause
