"""What a method is given, and what it gives back."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from lassolab.algorithms.selection import KSweep
from lassolab.core import Clustering, InputError, Points, Progress, silent
from lassolab.core.words import counted


@dataclass(frozen=True, eq=False)
class Task:
    """One set to cluster, with what a method may be told about it.

    ``against`` says whose k a function gets if it has a ``k`` without a default.
    """

    points: Points
    people_k: int | None = None
    designed_k: int | None = None
    random_state: int = 0
    against: str = "people"
    progress: Progress = field(default=silent, repr=False)

    @cached_property
    def sweep(self) -> KSweep:
        """The partitions and index values that all methods on this set share."""
        return KSweep(self.points, random_state=self.random_state, progress=self.progress)

    def known_k(self, k: int | str) -> int:
        """Give the number that "people", "designed" or a number stands for, if the set allows."""
        known = (
            {"people": self.people_k, "designed": self.designed_k}[k] if isinstance(k, str) else k
        )
        if known is None:
            cause = "no person drew a cluster" if k == "people" else "there are no designed labels"
            raise InputError(f"{cause} to take k from; give k, such as k=3")
        if known > len(self.points):
            raise InputError(f"k = {known} is more than the {counted(len(self.points), 'point')}")
        return known


class Outcome(NamedTuple):
    """A method's clusters, or the reason why it has none."""

    clustering: Clustering | None
    reason: str = ""
    fitted: bool = False  # the method's model was fitted to this very set
    failed: bool = False  # it raised an error, which may be the SPEC's fault
    told_k: str = ""  # "people" or "designed", if it had that help
    note: str = ""  # what a reader should know, in words that follow the method's name
