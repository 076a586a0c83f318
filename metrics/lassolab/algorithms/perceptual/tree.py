"""The tree of merges, and the ways to cut it."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from lassolab.algorithms.perceptual.patches import Patches
from lassolab.algorithms.perceptual.records import Records, connect
from lassolab.core import Floats, Indices, Labels, Mask

SIZE_PREFERENCE = 1.5  # logits that a split gains when its lighter side is e times as heavy


class Sides(NamedTuple):
    """For each merge, a total over the dots of each of its two regions."""

    small: Floats
    large: Floats


class MergeTree:
    """Every merge of a scene's patches.

    Attributes
    ----------
    probabilities
        For each merge, that a person joins its regions. It is never above those of the merges that
        made them.
    """

    def __init__(self, patches: Patches, merges: Records) -> None:
        self._patch_of, self._logits = patches.patch_of, merges["logit"]
        self._pairs = list(zip(merges["small"].tolist(), merges["large"].tolist(), strict=True))
        self._contacts = patches.ends[merges["link"]]
        lowest, logits = [np.inf] * (len(merges) + 1), self._logits.tolist()
        for at, (small, large) in enumerate(self._pairs):
            logits[at] = lowest[large] = min(logits[at], lowest[small], lowest[large])
        self.probabilities: Floats = expit(logits)

    def sides(self, of_dots: Floats) -> Sides:
        """Add up a value of the dots."""
        totals, small_totals, large_totals = np.bincount(self._patch_of, of_dots).tolist(), [], []
        for small, large in self._pairs:
            small_totals.append(totals[small])
            large_totals.append(totals[large])
            totals[large] += totals[small]
        return Sides(np.array(small_totals), np.array(large_totals))

    def pair_total(self, mass: Floats, values: Floats, power: int = 1) -> float:
        """Sum, over pairs of points, their values' product times their probability to a power.

        Each dot stands for ``mass`` points of its value. Two points of one patch are surely joined.
        """
        small, large = self.sides(mass * values)
        apart = (small * large) @ (1 - self.probabilities**power)
        return float(((mass @ values) ** 2 - mass @ values**2) / 2 - apart)

    def pair_total_within(self, dots: Indices, labels: Labels, values: Floats) -> float:
        """As `pair_total`, for the pairs that share a label. Each point has its dot and value."""
        shape = len(self._pairs) + 1, int(labels.max(initial=0)) + 1
        table = csr_array((values, (self._patch_of[dots], labels)), shape)
        total = float((table.data**2).sum() - values @ values) / 2
        held = [
            dict(
                zip(table.indices[start:end].tolist(), table.data[start:end].tolist(), strict=True)
            )
            for start, end in pairwise(table.indptr.tolist())
        ]
        for (small, large), probability in zip(self._pairs, self.probabilities, strict=True):
            for label, value in held[small].items():
                other = held[large].get(label, 0.0)
                total += probability * value * other
                held[large][label] = value + other
        return total

    def cut(self, threshold: float) -> Indices:
        """Number each dot's cluster, after the merges whose probability is above the threshold."""
        return self._clusters(self.probabilities > threshold)

    def cut_into(self, count: int, mass: Floats) -> Indices:
        """Undo the least likely merges, but rather those of large regions than of specks."""
        lighter = np.minimum(*self.sides(mass))
        costs = self._logits - SIZE_PREFERENCE * np.log(lighter + 1e-9)
        made = np.ones(len(costs), dtype=np.bool_)
        made[np.argsort(costs, kind="stable")[: count - 1]] = False
        return self._clusters(made)

    def _clusters(self, made: Mask) -> Indices:
        # Each merge joins its regions where they touch, so whichever are made, clusters are whole.
        roots, _ = connect(self._contacts[made], np.ones(len(made) + 1))
        return np.unique(roots, return_inverse=True)[1][self._patch_of]
