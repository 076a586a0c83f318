"""What a method is given, and what it gives back."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from lassolab.algorithms.sampling import SAMPLE_SIZE
from lassolab.algorithms.selection import KSweep, SharedReferences
from lassolab.core import Clustering, InputError, Points, Progress, silent
from lassolab.core.words import counted

if TYPE_CHECKING:
    from lassolab.algorithms.pool import Pool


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
    shared_references: SharedReferences = field(default_factory=dict, repr=False)
    _pools: dict[int, "Pool"] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def sweep(self) -> KSweep:
        """The partitions and index values that all methods on this set share."""
        return self.new_sweep()

    def new_sweep(self, **settings: Any) -> KSweep:
        """A sweep with other settings than the shared one's."""
        usual: dict[str, Any] = {"random_state": self.random_state, "sample_size": SAMPLE_SIZE}
        return KSweep(
            self.points,
            shared_references=self.shared_references,
            progress=self.progress,
            **usual | settings,
        )

    def pool(self, k_max: int) -> "Pool":
        """The broad pool of partitions, which all indices on this set share."""
        from lassolab.algorithms.pool import Pool  # imports scikit-learn

        if k_max not in self._pools:
            self._pools[k_max] = Pool(
                self.points, k_max=k_max, random_state=self.random_state, progress=self.progress
            )
        return self._pools[k_max]

    def known_k(self, k: int | str) -> int:
        """Give the number that "people", "designed" or a number stands for, if the set allows."""
        by_word = {"people": self.people_k, "designed": self.designed_k}
        known = by_word[k] if isinstance(k, str) else k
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
    at_limit: bool = False  # it was stopped for time or memory, and might do better with more
