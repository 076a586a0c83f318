"""What passes between a sweep, its supervisors and their workers."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple, TypeAlias

MEGABYTE = 10**6

# A run's status, measures and times, by their columns in the table of runs.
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


class Stage(StrEnum):
    """The parts of a run. Each has the limits to itself."""

    CLUSTERING = "clustering"
    SCORING = "scoring"
    ACCURACY = "measuring accuracy"


class Usage(NamedTuple):
    """An amount of each thing that is limited."""

    seconds: float
    cpu_seconds: float
    megabytes: float

    def less(self, other: "Usage") -> "Usage":
        """The difference in each."""
        return Usage(*(mine - theirs for mine, theirs in zip(self, other, strict=True)))


class Stop(NamedTuple):
    """Why a stage did not finish. ``limit`` is the field of `Usage` that was passed, if any."""

    status: Status
    cause: str
    limit: str = ""


@dataclass(frozen=True)
class Job:
    """One run to do. ``key`` stands for all that decides its result, and ``data`` for its data."""

    key: str
    data: str
    algorithm: str
    params: dict[str, Any]
    seed: int | None
    with_accuracy: bool
    limits: Usage

    def stop_at(self, used: Usage) -> Stop | None:
        """The stop that is due after this much use, if one is."""
        for name, amount, limit in zip(Usage._fields, used, self.limits, strict=True):
            if amount > limit:
                status, unit = _LIMITS[name]
                return Stop(status, f"passed the limit of {limit:g} {unit}", name)
        return None


_LIMITS = {
    "seconds": (Status.TIMEOUT, "s"),
    "cpu_seconds": (Status.TIMEOUT, "CPU s"),
    "megabytes": (Status.MEMORY, "MB"),
}
