"""Cluster one set at every k, and let a validity index choose among the results."""

import math
import secrets
from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lassolab.algorithms.kmeans import kmeans_partitions
from lassolab.algorithms.linkage import Tree, average_linkage
from lassolab.core import InputError, Labels, Progress, check_points, limits, silent
from lassolab.core.parameters import SEED, check_parameter, one_of, whole
from lassolab.core.words import counted
from lassolab.metrics.gap import (
    REFERENCE_COUNT,
    REFERENCES,
    Gap,
    largest_k,
    reference_sets,
    swept_gap,
)
from lassolab.metrics.geometry import Frame, standard_frame
from lassolab.metrics.indices import Partitions, Value

if TYPE_CHECKING:
    from lassolab.algorithms.perceptual import Perceptual

ALGORITHMS = ("kmeans", "average")
PAPER_INDICES = ("davies_bouldin", "dunn", "silhouette", "gap")
INDICES = (*PAPER_INDICES, "perceptual")

_TIE = 1e-6  # values that differ by this share are equal, and the smaller k wins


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
        progress: Progress = silent,
    ) -> None:
        check_parameter("k_max", k_max, whole(2, limits.MAX_K))
        check_parameter("n_references", n_references, REFERENCE_COUNT)
        check_parameter("random_state", random_state, SEED)
        check_parameter("scatter", scatter, one_of("rms", "mean"))
        check_parameter("average", average, one_of("clusters", "points"))
        check_parameter("reference", reference, REFERENCES)
        self.points = check_points(points)
        self.k_max, self.n_references = int(k_max), int(n_references)
        self._seed = secrets.randbits(32) if random_state is None else int(random_state)
        self._scatter, self._average, self._reference = scatter, average, reference
        self._progress = progress
        self._partitions: dict[tuple[str, int], Labels] = {}
        self._judged: dict[str, tuple[Partitions, slice]] = {}
        self._curves: dict[tuple[str, str], Curve] = {}
        # Not cached properties: before Python 3.12, all sets would wait for one lock.
        self._tree: Tree | None = None
        self._perceptual: Perceptual | None = None

    def partition(self, algorithm: str, k: int) -> Labels:
        """Give the labels for any k up to the number of points."""
        check_parameter("algorithm", algorithm, one_of(*ALGORITHMS))
        if len(self.points) == 0:
            raise InputError("There are no points to cluster.")
        check_parameter("k", k, whole(1, len(self.points)))
        labels: Labels = self._partitions_at(algorithm, [k])[0]
        return labels

    def choose(self, algorithm: str, index: str) -> Choice:
        """Give the k that an index prefers among an algorithm's partitions."""
        return self.curve(algorithm, index).choice

    def curve(self, algorithm: str, index: str) -> Curve:
        """Give an index's values up to ``k_max``: from 1 for "gap" and "perceptual", else 2."""
        check_parameter("algorithm", algorithm, one_of(*ALGORITHMS))
        check_parameter("index", index, one_of(*INDICES))
        if (algorithm, index) not in self._curves:
            self._curves[algorithm, index] = self._curve(algorithm, index)
        return self._curves[algorithm, index]

    def share_pass(self, algorithms: Iterable[str]) -> None:
        """Judge these algorithms in one pass over the pairs of points, instead of one each."""
        waiting = [name for name in algorithms if name not in self._judged]
        if waiting and (size := len(self._ks)):
            stack = np.concatenate([self._partitions_at(name, self._ks) for name in waiting])
            shared = Partitions(self._frame, stack, self._progress)
            for at, name in enumerate(waiting):
                self._judged[name] = shared, slice(at * size, (at + 1) * size)

    def judge(
        self, labelings: Sequence[Labels], indices: Iterable[str], progress: Progress = silent
    ) -> dict[str, list[Value]]:
        """Give each index's value for other labelings of the set. The gap statistic has none."""
        partitions = Partitions.of(self.points, labelings, progress)
        return {
            index: self._perceived(labelings)
            if index == "perceptual"
            else self._values(index, partitions)
            for index in indices
        }

    @property
    def judged_by_a_fitted_model(self) -> bool:
        """Whether the perceptual index was used, and its model was fitted to this very set."""
        return self._perceptual is not None and self._perceptual.was_fitted_to(self.points)

    def _curve(self, algorithm: str, index: str) -> Curve:
        errors: dict[int, float] = {}
        k = None
        if not self._ks:
            found = []
        elif index == "gap":
            gap = self._gap(algorithm)
            found = [Value(value, _LOST * math.isnan(value)) for value in gap.values.tolist()]
            errors, k = dict(zip(self._ks, gap.errors.tolist(), strict=True)), gap.k
        elif index == "perceptual":
            found = self._perceived(list(self._partitions_at(algorithm, self._ks)))
        else:
            self.share_pass([algorithm])
            partitions, own = self._judged[algorithm]
            found = self._values(index, partitions)[own]
        found += [Value(math.nan, self._why_not(k)) for k in range(len(found) + 1, self.k_max + 1)]
        least = 1 if index in ("gap", "perceptual") else 2
        values = dict(enumerate(found[least - 1 :], least))
        k = k if index == "gap" else _best_k(values, index)
        reason = "" if k else values[least].reason or "the index is at its worst for every k"
        return Curve(values, Choice(k, reason), errors)

    def _values(self, index: str, partitions: Partitions) -> list[Value]:
        if index == "davies_bouldin":
            return partitions.davies_bouldin(self._scatter)
        return partitions.silhouette(self._average) if index == "silhouette" else partitions.dunn()

    def _gap(self, algorithm: str) -> Gap:
        points = self._frame.points
        return swept_gap(
            points,
            self._partitions_at(algorithm, self._ks),
            partial(self._sweep, algorithm),
            reference_sets(points, self._reference, self._seed),
            self.n_references,
            self._progress,
        )

    def _sweep(self, algorithm: str, frame: Frame, progress: Progress) -> Labels:
        if algorithm == "kmeans":
            return kmeans_partitions(frame, self._ks, self._seed, progress)
        return average_linkage(frame, progress).cuts(self._ks)

    def _perceived(self, labelings: Sequence[Labels]) -> list[Value]:
        if self.points.shape[1] != 2:
            return [Value(math.nan, "the perceptual index is for two columns")] * len(labelings)
        if self._perceptual is None:
            from lassolab.algorithms.perceptual import Perceptual  # imports scikit-learn

            self._perceptual = Perceptual().fit(self.points)
        scores = map(self._perceptual.score_partition, labelings)
        return [Value(float(score), "too few points" * math.isnan(score)) for score in scores]

    def _partitions_at(self, algorithm: str, ks: Sequence[int]) -> Labels:
        if missing := [k for k in ks if (algorithm, k) not in self._partitions]:
            if algorithm == "kmeans":
                found = kmeans_partitions(self._frame, missing, self._seed, self._progress)
            else:
                self._tree = self._tree or average_linkage(self._frame, self._progress)
                found = self._tree.cuts(missing)
            self._partitions.update(zip(((algorithm, k) for k in missing), found, strict=True))
        return np.array([self._partitions[algorithm, k] for k in ks])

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


_LOST = "the reference sets have no spread"


def beats(index: str, value: float, other: float) -> bool:
    """Whether one value is better than another by more than rounding."""
    better = value < other if index == "davies_bouldin" else value > other
    return better and not math.isclose(value, other, rel_tol=_TIE)


def _best_k(values: dict[int, Value], index: str) -> int | None:
    chosen, best = None, math.inf if index == "davies_bouldin" else -math.inf
    for k, (value, _) in values.items():
        if beats(index, value, best):
            chosen, best = k, value
    return chosen
