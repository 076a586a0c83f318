"""The tree of merges, and the ways to cut it."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from lassolab.algorithms.perceptual.patches import Patches
from lassolab.algorithms.perceptual.records import Records, connect
from lassolab.core import Floats, Indices, Labels, Mask

_SIZE_PREFERENCE = 0.8  # logits that a split gains when its lighter side is e times as heavy


class Sides(NamedTuple):
    """For each merge, a total over the dots of each of its two regions."""

    small: Floats
    large: Floats


class Relatives(NamedTuple):
    """For each merge: the last main merge in each of its regions, and the next of their union.

    Where there is none, a merge stands for its own relative.
    """

    in_small: Indices
    in_large: Indices
    next: Indices


class MergeTree:
    """Every merge of a scene's patches, in the order in which they were made."""

    def __init__(self, patches: Patches, merges: Records) -> None:
        self.patch_of = patches.patch_of
        self._pairs = list(zip(merges["small"].tolist(), merges["large"].tolist(), strict=True))
        self._contacts = patches.ends[merges["link"]]

    def sides(self, of_dots: Floats) -> Sides:
        """Add up a value of the dots."""
        return self._add_up(np.bincount(self.patch_of, of_dots).tolist())

    def table_sides(self, of_patches: Floats) -> Sides:
        """Add up a table with a row for each patch."""
        return self._add_up(list(of_patches))

    def _add_up(self, totals: list[Any]) -> Sides:
        small_totals, large_totals = [], []
        for small, large in self._pairs:
            small_totals.append(totals[small])
            large_totals.append(totals[large])
            totals[large] = totals[large] + totals[small]
        return Sides(np.array(small_totals), np.array(large_totals))

    def relatives(self, is_main: Mask) -> Relatives:
        """Find the main merges around each merge."""
        in_small, in_large, following = np.zeros((3, len(self._pairs)), np.int64)
        latest: dict[int, int] = {}  # by the patch that names a region
        for at, (small, large) in enumerate(self._pairs):
            in_small[at], in_large[at] = latest.get(small, at), latest.get(large, at)
            if is_main[at]:
                latest[large] = at
        coming: dict[int, int] = {}
        for at, (small, large) in reversed(list(enumerate(self._pairs))):
            following[at] = coming.get(large, at)
            coming[small] = at
            if is_main[at]:
                coming[large] = at
        return Relatives(in_small, in_large, following)

    def meetings(self, pairs: Indices) -> Indices:
        """The merge that joins each pair of dots. Within a patch, it is that patch's first."""
        one, other = self.patch_of[pairs].T
        small, large = self.table_sides(np.eye(len(self._pairs) + 1))
        inside = small + large > 0
        return np.asarray((inside[:, one] & inside[:, other]).argmax(axis=0))

    def pair_total(self, mass: Floats, values: Floats, probabilities: Floats) -> float:
        """Sum, over pairs of points, their values' product times their merge's probability.

        Each dot stands for ``mass`` points of its value. Two points of one patch are surely joined.
        """
        small, large = self.sides(mass * values)
        apart = (small * large) @ (1 - probabilities)
        return float(((mass @ values) ** 2 - mass @ values**2) / 2 - apart)

    def pair_total_within(
        self, dots: Indices, labels: Labels, values: Floats, probabilities: Floats
    ) -> float:
        """As `pair_total`, for the pairs that share a label. Each point has its dot and value."""
        shape = len(self._pairs) + 1, int(labels.max(initial=0)) + 1
        table = csr_array((values, (self.patch_of[dots], labels)), shape)
        total = float((table.data**2).sum() - values @ values) / 2
        names, sums = table.indices.tolist(), table.data.tolist()
        held = [
            dict(zip(names[start:end], sums[start:end], strict=True))
            for start, end in pairwise(table.indptr.tolist())
        ]
        for (small, large), probability in zip(self._pairs, probabilities, strict=True):
            for label, value in held[small].items():
                other = held[large].get(label, 0.0)
                total += probability * value * other
                held[large][label] = value + other
        return total

    def bottlenecks(self, probabilities: Floats) -> Floats:
        """Lower each merge's probability to the least among the merges that it needs."""
        lowest, lowered = [1.0] * (len(self._pairs) + 1), probabilities.tolist()
        for at, (small, large) in enumerate(self._pairs):
            lowered[at] = lowest[large] = min(lowered[at], lowest[small], lowest[large])
        return np.array(lowered)

    def cut(self, probabilities: Floats, threshold: float) -> Indices:
        """Number each dot's cluster, after the merges whose bottleneck is above the threshold."""
        return self._clusters(self.bottlenecks(probabilities) > threshold)

    def cut_into(self, count: int, logits: Floats, mass: Floats) -> Indices:
        """Undo the least likely merges, but rather those of large regions than of specks."""
        lighter = np.minimum(*self.sides(mass))
        costs = logits - _SIZE_PREFERENCE * np.log(lighter + 1e-9)
        made = np.ones(len(costs), dtype=np.bool_)
        made[np.argsort(costs, kind="stable")[: count - 1]] = False
        return self._clusters(made)

    def _clusters(self, made: Mask) -> Indices:
        # Each merge joins its regions where they touch, so whichever are made, clusters are whole.
        roots, _ = connect(self._contacts[made], np.ones(len(made) + 1))
        return np.unique(roots, return_inverse=True)[1][self.patch_of]
