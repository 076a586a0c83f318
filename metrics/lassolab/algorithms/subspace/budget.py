"""Stop a search whose result would not fit in memory, or that would never end."""

from lassolab.core import InputError
from lassolab.core.limits import (
    MAX_CLUSTERS,
    MAX_FLAGS,
    MAX_MEMBERS,
    MAX_SEARCH_STEPS,
    MAX_SUBSPACES,
)

_STEPS_PER_CALL = 50_000_000


class Budget:
    """What one run has used of the limits. ``advice`` names the parameters to change.

    A kernel hands control back after about ``steps_per_call``, so that Ctrl-C gets through.
    """

    def __init__(self, algorithm: str, advice: str) -> None:
        self._algorithm = algorithm
        self._advice = advice
        self._steps = 0
        self.steps_per_call = _STEPS_PER_CALL

    def spend(self, steps: int) -> None:
        """Count work. A step is about one comparison."""
        self._steps += steps
        if self._steps > MAX_SEARCH_STEPS:
            raise self.refusal(MAX_SEARCH_STEPS, "steps of search")

    def check_result(self, clusters: int, members: int, n_dims: int) -> None:
        """Refuse a result that is known to be at least this large."""
        if clusters > MAX_CLUSTERS:
            raise self.refusal(MAX_CLUSTERS, "clusters")
        if members > MAX_MEMBERS:
            raise self.refusal(MAX_MEMBERS, "members of all clusters together")
        if clusters * n_dims > MAX_FLAGS:
            raise self.refusal(MAX_FLAGS // n_dims, f"clusters in {n_dims:,} dimensions")

    def check_subspaces(self, subspaces: int) -> None:
        """Refuse a search that is known to find clusters in at least this many subspaces."""
        if subspaces > MAX_SUBSPACES:
            raise self.refusal(MAX_SUBSPACES, "subspaces with clusters")

    def refusal(self, limit: int, what: str) -> InputError:
        """The error for passing a limit."""
        return InputError(
            f"With these parameters, {self._algorithm} would pass the limit of {limit:,} {what}. "
            f"{self._advice}"
        )


def batches(n: int, steps_each: int) -> list[tuple[int, int]]:
    """Cut ``range(n)`` into (start, stop) pairs that are each one short call of a kernel."""
    length = max(1, _STEPS_PER_CALL // max(1, steps_each))
    return [(start, min(start + length, n)) for start in range(0, n, length)]
