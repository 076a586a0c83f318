"""Linkage trees over the groups, and what a tree says of the place where two groups meet."""

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from lassolab.core import Floats, Indices


class Tree:
    """A linkage tree. Nodes are numbered as in scipy: the groups, then the merges in order.

    Attributes
    ----------
    children, heights
        Of each merge.
    meeting
        For each two groups, the merge that joins them. A group meets itself in its first merge.
    """

    def __init__(self, costs: Floats, method: str = "single") -> None:
        merges = linkage(squareform(costs, checks=False), method)
        self.children: Indices = merges[:, :2].astype(np.int64)
        self.heights: Floats = merges[:, 2]
        groups = len(costs)
        sizes = [1] * groups + merges[:, 3].astype(int).tolist()
        starts = [0] * len(sizes)
        meeting = np.zeros((groups, groups), dtype=np.int64)
        for merge, (left, right) in reversed(list(enumerate(self.children.tolist()))):
            start = starts[groups + merge]
            starts[left], starts[right] = start, start + sizes[left]
            end = start + sizes[groups + merge]
            meeting[start:end, start:end] = merge
        self._starts, self._sizes = np.array(starts), np.array(sizes)
        self._order = np.argsort(starts[:groups])
        self.meeting: Indices = meeting[np.ix_(starts[:groups], starts[:groups])]

    def totals(self, of_groups: Floats) -> Floats:
        """Sum a value over the groups of each merge's two sides."""
        running = np.append(0, np.cumsum(of_groups[self._order]))
        starts = self._starts[self.children]
        totals: Floats = running[starts + self._sizes[self.children]] - running[starts]
        return totals

    def peaks(self, of_groups: Floats) -> Floats:
        """The largest value among the groups of each merge's two sides."""
        peaks = of_groups.tolist()
        for left, right in self.children.tolist():
            peaks.append(max(peaks[left], peaks[right]))
        return np.array(peaks)[self.children]

    def describe(self, mass: Floats) -> list[Floats]:
        """For each merge: its height, how that stands out on each side, and the sides' masses."""
        first = self.heights[self.meeting.diagonal()]
        sides = self.totals(mass)
        inner = np.append(first, self.heights)[self.children]
        usual = self.totals(mass * first) / sides
        shares = sides / mass.sum()
        ratios = [
            self.heights,
            self.heights / usual.max(axis=1),
            self.heights / inner.max(axis=1),
            shares.min(axis=1),
            shares.sum(axis=1),
        ]
        return [np.log(ratio) for ratio in ratios]
