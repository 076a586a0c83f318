"""All measures of one pair of clusterings, sharing one overlap table."""

import math
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from lassolab.compute.jit import kernel, lean_kernel
from lassolab.core import Clustering, Indices, InputError, Labels, Mask
from lassolab.core.parameters import check_parameter, one_of
from lassolab.metrics.matching import heaviest_matching
from lassolab.metrics.overlap import Overlap, overlap
from lassolab.metrics.pairs import joined_pairs, rand_from_pairs

ClusteringLike: TypeAlias = Clustering | ArrayLike
MappingRule: TypeAlias = Literal["balanced", "recall"]

_MAPPINGS = one_of("balanced", "recall")


class _Retrieval(NamedTuple):
    f1: float
    precision: float
    recall: float


def as_clustering(clustering: ClusteringLike) -> Clustering:
    """Accept a `Clustering`, or a label array with −1 for unassigned."""
    return clustering if isinstance(clustering, Clustering) else Clustering.from_labels(clustering)


class Comparison:
    """A found clustering held against a hidden one. Each measure is computed when first read.

    The functions of the same names in `lassolab.metrics` define the measures.

    Parameters
    ----------
    hidden, found : Clustering or array of labels
        The reference, and the result to judge.
    mapping : {"balanced", "recall"}
        As in `f1`.
    random_state : int
        As in `accuracy`.

    Examples
    --------
    >>> from lassolab.metrics import Comparison
    >>> both = Comparison([0, 0, 1, 1], [0, 0, 0, 1])
    >>> both.clustering_error, both.rnia
    (0.25, 0.0)
    """

    def __init__(
        self,
        hidden: ClusteringLike,
        found: ClusteringLike,
        *,
        mapping: MappingRule = "balanced",
        random_state: int = 0,
    ) -> None:
        check_parameter("mapping", mapping, _MAPPINGS)
        self.hidden, self.found = as_clustering(hidden), as_clustering(found)
        if self.hidden.n_objects != self.found.n_objects:
            raise InputError(
                f"The hidden clustering has {self.hidden.n_objects} objects, "
                f"but the found one has {self.found.n_objects}."
            )
        self._power = 2 if mapping == "balanced" else 1
        self._random_state = random_state
        self._table = overlap(self.hidden, self.found)

    @property
    def f1(self) -> float:
        return self._retrieval.f1

    @property
    def precision(self) -> float:
        return self._retrieval.precision

    @property
    def recall(self) -> float:
        return self._retrieval.recall

    @property
    def accuracy(self) -> float:
        from lassolab.metrics.prediction import accuracy  # imports scikit-learn

        return accuracy(self.hidden, self.found, random_state=self._random_state)

    @property
    def entropy(self) -> float:
        if len(self.found.members) == 0:
            return math.nan
        classes = len(self.hidden) + (self.hidden.n_covered < self.hidden.n_objects)
        if classes == 1:
            return 0.0
        table = self._table
        total = _weighted_entropy(table.found, table.shared, table.outside, self.found.sizes)
        return min(1.0, total / len(self.found.members) / math.log(classes))

    @property
    def rnia(self) -> float:
        union, intersection = self._areas
        return (union - intersection) / union if union else 0.0

    @property
    def clustering_error(self) -> float:
        union, _ = self._areas
        table, weights = self._table, self._table.shared
        if self._subspaces is not None:
            weights = weights * _shared_dims(table.hidden, table.found, *self._subspaces)
        shape = len(self.hidden), len(self.found)
        matched = heaviest_matching(table.hidden, table.found, weights, shape)
        return (union - matched) / union if union else 0.0

    @property
    def adjusted_rand(self) -> float:
        if self.hidden.overlaps or self.found.overlaps:
            return math.nan
        return rand_from_pairs(
            joined_pairs(self._table.shared),
            joined_pairs(self.hidden.sizes),
            joined_pairs(self.found.sizes),
            self.hidden.n_objects,
        )

    @cached_property
    def _retrieval(self) -> _Retrieval:
        hidden, found = self.hidden, self.found
        if len(hidden) == 0:
            return _Retrieval(math.nan, math.nan, math.nan)
        targets = np.empty(len(found), np.int64)
        retrieved, hits = np.zeros(len(hidden), np.int64), np.zeros(len(hidden), np.int64)
        _map_found(self._table, hidden.sizes, found.sizes, self._power, targets, retrieved, hits)
        if found.overlaps:  # the sums count an object once for each cluster that holds it
            order = np.argsort(targets)
            retrieved, hits = _unite(
                order, targets, found.offsets, found.members, hidden.offsets, hidden.members,
                hidden.n_objects,
            )  # fmt: skip
        return _Retrieval(*_mean_retrieval(retrieved, hits, hidden.sizes))

    @cached_property
    def _subspaces(self) -> tuple[Mask, Mask] | None:
        """Dimension flags of equal width for both sides, or None if dimensions play no part."""
        sides = self.hidden, self.found
        if self.hidden.subspaces is None and self.found.subspaces is None:
            return None
        stated = {side.n_dims for side in sides if side.n_dims is not None}
        widths = [side.subspaces.shape[1] for side in sides if side.subspaces is not None]
        if not stated and any(side.subspaces is None and len(side) for side in sides):
            raise InputError("Give n_dims to compare subspace clusters with whole-space ones.")
        width = max([*stated, *widths])
        if stated - {width}:
            raise InputError(f"One clustering has {min(stated)} dimensions, the other {width}.")
        return _flags(self.hidden, width), _flags(self.found, width)

    @cached_property
    def _areas(self) -> tuple[int, int]:
        """The union and the intersection, in (object, dimension) cells with multiplicity."""
        if self._subspaces is None:
            covers = self.hidden.depth, self.found.depth
        else:
            hidden_flags, found_flags = self._subspaces
            covers = _cover(self.hidden, hidden_flags), _cover(self.found, found_flags)
        return _union_and_intersection(*covers)


def _flags(clustering: Clustering, width: int) -> Mask:
    if clustering.subspaces is None:
        return np.ones((len(clustering), width), dtype=np.bool_)
    return np.pad(clustering.subspaces, ((0, 0), (0, width - clustering.subspaces.shape[1])))


def _cover(clustering: Clustering, flags: Mask) -> Indices:
    """How many clusters hold each (object, dimension) cell."""
    cover = np.zeros((clustering.n_objects, flags.shape[1]), dtype=np.int64)
    _add_cover(clustering.offsets, clustering.members, flags, cover)
    cover.flags.writeable = False
    return cover.ravel()


@lean_kernel
def _add_cover(offsets: Indices, members: Labels, flags: Mask, cover: Indices) -> None:
    for c in range(len(flags)):
        for o in members[offsets[c] : offsets[c + 1]]:
            for dim in range(flags.shape[1]):
                cover[o, dim] += flags[c, dim]


@lean_kernel
def _union_and_intersection(hidden: Indices, found: Indices) -> tuple[int, int]:
    union = intersection = 0
    for cell in range(len(hidden)):
        fewer = hidden[cell] if hidden[cell] < found[cell] else found[cell]
        union += hidden[cell] + found[cell] - fewer
        intersection += fewer
    return union, intersection


@kernel
def _shared_dims(hidden: Indices, found: Indices, hidden_flags: Mask, found_flags: Mask) -> Indices:
    counts = np.zeros(len(hidden), np.int64)
    for cell in range(len(hidden)):
        for dim in range(hidden_flags.shape[1]):
            counts[cell] += hidden_flags[hidden[cell], dim] & found_flags[found[cell], dim]
    return counts


@lean_kernel
def _weighted_entropy(found: Indices, shared: Indices, outside: Indices, sizes: Indices) -> float:
    total, end = 0.0, 0
    for c in range(len(sizes)):
        start, memberships = end, outside[c]
        while end < len(found) and found[end] == c:
            memberships += shared[end]
            end += 1
        for cell in range(start, end + 1):
            count = shared[cell] if cell < end else outside[c]
            if 0 < count < memberships:
                total += sizes[c] * count / memberships * math.log(memberships / count)
    return total


@lean_kernel
def _map_found(
    table: Overlap,
    hidden_sizes: Indices,
    found_sizes: Indices,
    power: int,
    targets: Indices,
    retrieved: Indices,
    hits: Indices,
) -> None:
    """Fill in each found cluster's hidden one (or −1), and each hidden one's sizes and hits."""
    cell = 0
    for c in range(len(found_sizes)):
        target, best, best_shared = -1, 0.0, 0
        while cell < len(table.found) and table.found[cell] == c:
            h, count = table.hidden[cell], table.shared[cell]
            fit = (count * count if power == 2 else count) / hidden_sizes[h]
            if fit > best or (fit == best and h < target):
                target, best, best_shared = h, fit, count
            cell += 1
        targets[c] = target
        if target >= 0:
            retrieved[target] += found_sizes[c]
            hits[target] += best_shared


@kernel
def _unite(
    order: Indices,
    targets: Indices,
    found_offsets: Indices,
    found_members: Labels,
    hidden_offsets: Indices,
    hidden_members: Labels,
    n_objects: int,
) -> tuple[Indices, Indices]:
    """For each hidden cluster, the size and the hits of the union of those mapped to it."""
    retrieved = np.zeros(len(hidden_offsets) - 1, np.int64)
    hits = np.zeros(len(hidden_offsets) - 1, np.int64)
    last_seen = np.zeros(n_objects, np.int64)  # one more than the hidden cluster's number
    at = 0
    for h in range(len(hits)):
        while at < len(order) and targets[order[at]] <= h:
            c = order[at]
            at += 1
            if targets[c] == h:
                for o in found_members[found_offsets[c] : found_offsets[c + 1]]:
                    retrieved[h] += last_seen[o] != h + 1
                    last_seen[o] = h + 1
        for o in hidden_members[hidden_offsets[h] : hidden_offsets[h + 1]]:
            hits[h] += last_seen[o] == h + 1
    return retrieved, hits


@lean_kernel
def _mean_retrieval(
    retrieved: Indices, hits: Indices, sizes: Indices
) -> tuple[float, float, float]:
    f1 = precision = recall = 0.0
    for h in range(len(sizes)):
        if hits[h]:
            f1 += 2 * hits[h] / (retrieved[h] + sizes[h])
            precision += hits[h] / retrieved[h]
            recall += hits[h] / sizes[h]
    return f1 / len(sizes), precision / len(sizes), recall / len(sizes)
