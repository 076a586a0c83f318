"""Cluster one set at every k, and let a validity index choose among the results."""

import math
import secrets
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from lassolab.algorithms.index_table import GAP, named_index
from lassolab.algorithms.kmeans import kmeans_partitions
from lassolab.algorithms.linkage import Tree, average_linkage
from lassolab.algorithms.sampling import nearest_rows, sample_rows, take_points
from lassolab.compute.slices import map_long_jobs
from lassolab.core import (
    Floats,
    Indices,
    InputError,
    Labels,
    Progress,
    check_points,
    limits,
    silent,
)
from lassolab.core.parameters import SEED, check_parameter, one_of, optional, whole
from lassolab.core.words import counted
from lassolab.metrics.gap import (
    REFERENCE_COUNT,
    REFERENCE_TASK,
    REFERENCES,
    Gap,
    ReferenceBox,
    gap_between,
    largest_k,
    log_dispersions,
)
from lassolab.metrics.geometry import Frame, standard_frame
from lassolab.metrics.index import Index, Value
from lassolab.metrics.indices import Partitions

ALGORITHMS = ("kmeans", "average")

# For an algorithm, a largest k and a box: the log dispersions of each reference set, by its number.
SharedReferences: TypeAlias = dict[tuple[str, int, ReferenceBox], dict[int, Floats]]

_NO_SPREAD = "the reference sets have no spread"


class Choice(NamedTuple):
    """The k that an index chooses, or None with the reason."""

    k: int | None
    reason: str = ""


class Curve(NamedTuple):
    """An index's value at each k, and its choice."""

    values: dict[int, Value]
    choice: Choice
    errors: dict[int, float]  # the gap statistic's s(k)


class KSweep:
    """The partitions of one set and their index values, each computed once, when first needed.

    Parameters
    ----------
    k_max : int
        The most clusters that an index may choose.
    n_references, reference
        As in `lassolab.metrics.gap_statistic`.
    scatter, average
        As in `lassolab.metrics.davies_bouldin` and `lassolab.metrics.silhouette_width`.
    sample_size : int, optional
        In a larger set, average linkage joins a sample, and each other point goes with the nearest
        of those. Indices that are not linear judge that sample.
    shared_references : dict, optional
        One dict for all of a study's sweeps. Sets of one size and shape of box have the same
        reference sets, which are then clustered only once.
    """

    def __init__(
        self,
        points: ArrayLike,
        *,
        k_max: int = 12,
        n_references: int = 20,
        random_state: int | None = 0,
        scatter: str = "rms",
        average: str = "clusters",
        reference: str = "box",
        sample_size: int | None = None,
        shared_references: SharedReferences | None = None,
        progress: Progress = silent,
    ) -> None:
        check_parameter("k_max", k_max, whole(2, limits.MAX_K))
        check_parameter("n_references", n_references, REFERENCE_COUNT)
        check_parameter("random_state", random_state, SEED)
        check_parameter("scatter", scatter, one_of("rms", "mean"))
        check_parameter("average", average, one_of("clusters", "points"))
        check_parameter("reference", reference, REFERENCES)
        check_parameter("sample_size", sample_size, optional(whole(k_max + 1)))
        self.points = check_points(points)
        self.k_max, self.n_references, self.sample_size = int(k_max), int(n_references), sample_size
        self.variants = {"scatter": scatter, "average": average}
        self._seed = secrets.randbits(32) if random_state is None else int(random_state)
        self._reference, self._progress = reference, progress
        self._shared_references = {} if shared_references is None else shared_references
        self._sample = sample_rows(len(self.points), sample_size, self._seed)
        self._partitions: dict[tuple[str, int], Labels] = {}
        self._stacks: dict[tuple[str, bool], tuple[Partitions, slice]] = {}
        self._curves: dict[tuple[str, Index], Curve] = {}
        # Not cached properties: before Python 3.12, all sets would wait for one lock.
        self._tree: Tree | None = None
        self._nearest_sampled: Indices | None = None

    def partition(self, algorithm: str, k: int) -> Labels:
        """Give the labels for any k up to the number of points."""
        check_parameter("algorithm", algorithm, one_of(*ALGORITHMS))
        if len(self.points) == 0:
            raise InputError("There are no points to cluster.")
        most = self.sample_size if self.uses_sample(algorithm) else None
        check_parameter("k", k, whole(1, most or len(self.points)))
        labels: Labels = self.partitions(algorithm, [k])[0]
        return labels

    def partitions(self, algorithm: str, ks: Sequence[int]) -> Labels:
        """Stack the labels for several k, which is quicker than one k at a time."""
        if missing := [k for k in ks if (algorithm, k) not in self._partitions]:
            if algorithm == "kmeans":
                found = kmeans_partitions(self._frame, missing, self._seed, self._progress)
            else:
                found = self._cuts(missing)
            self._partitions.update(zip(((algorithm, k) for k in missing), found, strict=True))
        return np.array([self._partitions[algorithm, k] for k in ks])

    def choose(self, algorithm: str, index: str | Index) -> Choice:
        """Give the k that an index prefers among an algorithm's partitions."""
        return self.curve(algorithm, index).choice

    def curve(self, algorithm: str, index: str | Index) -> Curve:
        """Give an index's values from its ``least_k`` up to ``k_max``."""
        check_parameter("algorithm", algorithm, one_of(*ALGORITHMS))
        key = algorithm, named_index(index)
        if key not in self._curves:
            self._curves[key] = self._curve(*key)
        return self._curves[key]

    def share_work(self, algorithms: Sequence[str], indices: Iterable[Index]) -> None:
        """Judge these algorithms together, as in one pass over the pairs instead of one each."""
        for sampled in {self._judges_sample(index) for index in indices if index is not GAP}:
            waiting = [name for name in algorithms if (name, sampled) not in self._stacks]
            if waiting and (size := len(self._ks)):
                stack = np.concatenate([self.partitions(name, self._ks) for name in waiting])
                shared = self._stacked(stack, sampled, self._progress)
                for at, name in enumerate(waiting):
                    self._stacks[name, sampled] = shared, slice(at * size, (at + 1) * size)

    def judge(
        self, labelings: Sequence[Labels], indices: Sequence[Index], progress: Progress = silent
    ) -> dict[str, list[Value]]:
        """Give each index's value for other labelings of the set. The gap statistic has none."""
        stack = Partitions.of(self.points, labelings).stack
        stacked = {
            sampled: self._stacked(stack, sampled, progress)
            for sampled in set(map(self._judges_sample, indices))
        }
        return {
            index.name: stacked[self._judges_sample(index)].values(index, **self.variants)
            for index in indices
        }

    def uses_sample(self, algorithm: str, index: Index | None = None) -> bool:
        """Whether an algorithm's partitions, or an index's choice among them, rest on a sample."""
        if algorithm == "average" and self._sample is not None:
            return True
        return index is not None and self._judges_sample(index)

    def _judges_sample(self, index: Index) -> bool:
        return self._sample is not None and not index.is_linear

    def _stacked(self, stack: Labels, sampled: bool, progress: Progress) -> Partitions:
        if sampled and self._sample is not None:
            return Partitions(self.points[self._sample], take_points(stack, self._sample), progress)
        return Partitions(self.points, stack, progress)

    def _curve(self, algorithm: str, index: Index) -> Curve:
        if not self._ks:
            values, k, errors = self._by_k([], index), None, {}
        elif index is GAP:
            gap = self._gap(algorithm)
            found = [Value(v, _NO_SPREAD if math.isnan(v) else "") for v in gap.values.tolist()]
            values, k = self._by_k(found, index), gap.k
            errors = dict(zip(self._ks, gap.errors.tolist(), strict=True))
        else:
            self.share_work([algorithm], [index])
            partitions, own = self._stacks[algorithm, self._judges_sample(index)]
            values = self._by_k(partitions.values(index, **self.variants)[own], index)
            best = index.best_of(list(values.values()))
            k, errors = None if best is None else index.least_k + best, {}
        reason = (
            "" if k else values[index.least_k].reason or "the index is at its worst for every k"
        )
        return Curve(values, Choice(k, reason), errors)

    def _by_k(self, found: list[Value], index: Index) -> dict[int, Value]:
        """Take the values from k = 1 on. Each k that has none gets the reason."""
        return {
            k: found[k - 1] if k <= len(found) else Value(math.nan, self._why_not(k))
            for k in range(index.least_k, self.k_max + 1)
        }

    def _gap(self, algorithm: str) -> Gap:
        points, stack = self._frame.points, self.partitions(algorithm, self._ks)
        if self._sample is not None:
            points, stack = points[self._sample], take_points(stack, self._sample)
        box, unit = ReferenceBox.of(points, self._reference, self._seed)
        known = self._shared_references.setdefault((algorithm, len(self._ks), box), {})

        def measure(number: int, progress: Progress) -> None:
            if number not in known:
                frame = Frame(box.draw(number), exponent=0, resolution=0.0)
                known[number] = log_dispersions(
                    frame.points, self._sweep(algorithm, frame, progress)
                )

        # In an order of its own, so that sets which are swept side by side split the work.
        numbers = np.random.default_rng().permutation(self.n_references).tolist()
        map_long_jobs(measure, numbers, REFERENCE_TASK, self._progress)
        expected = [known[number] + 2 * math.log(unit) for number in range(self.n_references)]
        return gap_between(log_dispersions(points, stack), expected)

    def _sweep(self, algorithm: str, frame: Frame, progress: Progress) -> Labels:
        if algorithm == "kmeans":
            return kmeans_partitions(frame, self._ks, self._seed, progress)
        return average_linkage(frame, progress).cuts(self._ks)

    def _cuts(self, ks: Sequence[int]) -> Labels:
        frame = self._frame
        if self._sample is not None:
            frame = frame._replace(points=frame.points[self._sample])
        if self._tree is None:
            self._tree = average_linkage(frame, self._progress)
            if self._sample is not None:
                self._nearest_sampled = nearest_rows(frame.points, self._frame.points)
        cuts = self._tree.cuts(ks)
        return cuts if self._nearest_sampled is None else take_points(cuts, self._nearest_sampled)

    def _why_not(self, k: int) -> str:
        n = len(self.points)
        if k >= n:
            return f"k = {k} needs more than the set's {counted(n, 'point')}"
        return f"only {len(self._ks)} points are distinct" if self._ks else "all points coincide"

    @cached_property
    def _ks(self) -> range:
        if (most := limits.MAX_SWEPT_LABELS // max(1, len(self.points))) < self.k_max:
            raise InputError(f"With {len(self.points):,} points, k_max can be at most {most}.")
        return range(1, largest_k(self.points, self.k_max) + 1)

    @cached_property
    def _frame(self) -> Frame:
        return standard_frame(self.points)
