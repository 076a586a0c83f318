"""What passes between a caller, its supervisors and their workers."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from lassolab.core import LassolabError

if TYPE_CHECKING:
    from lassolab.compute.workers.worker import Meter

MEGABYTE = 10**6

# A run's ``status``, the values that it sent, and the ``reason`` if it was stopped.
Record: TypeAlias = dict[str, Any]


class Status(StrEnum):
    """How a run ended, or why it has not run."""

    OK = "ok"
    TIMEOUT = "timeout"
    MEMORY = "memory"
    REFUSED = "refused"  # by the algorithm itself, at one of the stated limits
    CRASH = "crash"
    ILLEGAL = "illegal"  # dropped from the plan
    WAITING = "waiting"


class Stage(NamedTuple):
    """A part of a run, which has the limits to itself. A run is OK without an optional one."""

    name: str
    optional: bool = False


class Usage(NamedTuple):
    """An amount of each thing that is limited."""

    seconds: float
    cpu_seconds: float
    megabytes: float

    def less(self, other: "Usage") -> "Usage":
        """The difference in each."""
        return Usage(*(mine - theirs for mine, theirs in zip(self, other, strict=True)))


# Importing a library can take more than a run may, and would then stop every run.
LOADING = Stage("loading")
LEAST_FOR_LOADING = Usage(60, math.inf, 4000)


class Stop(NamedTuple):
    """Why a stage did not finish. ``limit`` is the field of `Usage` that was passed, if any."""

    status: Status
    cause: str
    limit: str = ""


class Stopped(Exception):
    """Ends a run from within its worker."""

    def __init__(self, stop: Stop) -> None:
        self.stop = stop


class WorkersLost(LassolabError):
    """The processes that run the jobs are gone, through no fault of a job."""


@dataclass(frozen=True)
class Job(ABC):
    """One run to do. ``key`` stands for all that decides its result, and ``data`` for its data.

    The supervisor unpickles it too, which imports its class's module once for all workers. So
    users' objects travel in it as bytes.
    """

    key: str
    data: str
    limits: Usage
    least_for_loading: Usage = field(default_factory=lambda: LEAST_FOR_LOADING, kw_only=True)

    @abstractmethod
    def run(self, data: Any, meter: "Meter") -> None:
        """Do the work in a worker, in stages that the meter counts, and send it the results."""

    def preload(self) -> None:  # noqa: B027 - most jobs have nothing to load
        """Load in the supervisor what each worker forked from it would otherwise load anew.

        It is held to no limit, so it must never run users' code.
        """

    def limits_in(self, stage: Stage) -> Usage:
        """The limits of one stage."""
        if stage == LOADING:
            return Usage(*map(max, self.limits, self.least_for_loading))
        return self.limits

    def stop_at(self, stage: Stage, used: Usage) -> Stop | None:
        """The stop that is due after this much use in a stage, if one is."""
        for name, amount, limit in zip(Usage._fields, used, self.limits_in(stage), strict=True):
            if amount > limit:
                status, unit = _LIMITS[name]
                return Stop(status, f"passed the limit of {limit:g} {unit}", name)
        return None


_LIMITS = {
    "seconds": (Status.TIMEOUT, "s"),
    "cpu_seconds": (Status.TIMEOUT, "CPU s"),
    "megabytes": (Status.MEMORY, "MB"),
}
