"""The consensus of people's labelings: average linkage on the share who joined each pair.

It works on cells of points that everyone treated alike. Two points of a cell are at least as close
to each other as to any other point, so merging them first gives the same tree.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lassolab.compute.jit import kernel
from lassolab.core import UNASSIGNED, Floats, Indices, Labels, Mask, renumber
from lassolab.metrics.refinement import common_refinement

MOST_LINKED_CELLS = 4096  # bounds the matrix at 200 MB


class Consensus:
    """The consensus of one or more labelings of a set, one for each person."""

    def __init__(self, labelings: Sequence[Labels]) -> None:
        self.cells = common_refinement(labelings)

    @cached_property
    def labels(self) -> Labels:
        """Groups merge while, on average, at least half of the people join their points.

        A point that most people left unassigned is unassigned.
        """
        return self._agree(None)

    def without(self, person: int) -> Labels:
        """The consensus of everyone else, of whom there must be at least one."""
        return self._agree(person)

    @cached_property
    def contested(self) -> Floats:
        """For each point, how far people's clusters round it differ from the consensus's.

        It is the mean Jaccard distance between the two, an unassigned point being alone.
        Range [0, 1); 0 if everyone agrees.
        """
        cell_of, sizes, votes = self.cells
        agreed = np.empty(len(sizes), dtype=np.int32)
        agreed[cell_of] = self.labels
        agreed_size = _size_of_group(agreed, sizes)
        likeness = np.zeros(len(sizes))
        for vote in votes:
            pair = np.where((vote < 0) | (agreed < 0), -1, vote * np.int64(len(sizes)) + agreed)
            shared = _size_of_group(pair, sizes)
            likeness += shared / (_size_of_group(vote, sizes) + agreed_size - shared)
        return (1 - likeness / len(votes))[cell_of]

    @cached_property
    def _counts(self) -> tuple[Indices, NDArray[np.int32], Indices]:
        """The cells that are linked first, how many people join each two, and circle each cell."""
        _, sizes, votes = self.cells
        cells = _largest_cells(np.arange(len(sizes)), sizes)
        return cells, _count_joins(votes.take(cells, axis=1)), np.count_nonzero(votes >= 0, axis=0)

    def _agree(self, left_out: int | None) -> Labels:
        cell_of, sizes, everyone = self.cells
        linked, joins, circling = self._counts
        agreed = np.full(len(sizes), UNASSIGNED, dtype=np.int32)
        absent, gone = (agreed.copy(), []) if left_out is None else (everyone[left_out], [left_out])
        half = (len(everyone) - len(gone)) / 2
        assigned = circling - (absent >= 0) >= half
        while True:
            roots = _link(joins, absent[linked], sizes[linked] * assigned[linked], half)
            agreed[linked] = np.where(assigned[linked], linked[roots], UNASSIGNED)
            waiting = np.flatnonzero(assigned & (agreed < 0))
            if len(waiting):
                votes = np.delete(everyone, gone, axis=0)
                waiting = _attach(waiting, agreed, votes, sizes)
            if len(waiting) == 0:
                return renumber(agreed)[cell_of]
            linked = _largest_cells(waiting, sizes)
            joins, absent = _count_joins(votes.take(linked, axis=1)), np.full_like(absent, -1)


def _size_of_group(groups: NDArray[np.integer], sizes: Indices) -> Floats:
    """For each cell, the points in its group; 1 where it has none."""
    numbers = np.unique(groups, return_inverse=True)[1]
    return np.where(groups < 0, 1.0, np.bincount(numbers, weights=sizes)[numbers])


def _largest_cells(cells: Indices, sizes: Indices) -> Indices:
    """At most `MOST_LINKED_CELLS` of them. Ties are spread, as files are often sorted by place."""
    shuffled = np.random.default_rng(0).permutation(cells)
    return np.sort(shuffled[np.argsort(-sizes[shuffled], kind="stable")[:MOST_LINKED_CELLS]])


def _attach(waiting: Indices, agreed: Labels, votes: Labels, sizes: Indices) -> Indices:
    """Put each waiting cell in the group that it would merge with, and return those with none."""
    from scipy.sparse import csr_array

    person, cell = np.nonzero(votes >= 0)
    columns = person * (int(votes.max()) + 1) + votes[person, cell]
    member = csr_array((np.ones(len(cell)), (cell, columns)), (len(sizes), columns.max() + 1))
    placed = np.flatnonzero(agreed >= 0)
    if len(placed) == 0:
        return waiting
    names, group = np.unique(agreed[placed], return_inverse=True)
    shares = sizes[placed] / np.bincount(group, weights=sizes[placed])[group]
    profiles = csr_array((shares, (group, placed)), (len(names), len(sizes))) @ member
    joins = member[waiting] @ profiles.T
    fits: Mask = joins.max(axis=1).toarray().ravel() >= len(votes) / 2
    agreed[waiting[fits]] = names[np.ravel(joins.argmax(axis=1))[fits]]
    return waiting[~fits]


@kernel
def _count_joins(votes: Labels) -> NDArray[np.int32]:
    cells = votes.shape[1]
    joins = np.zeros((cells, cells), np.int32)
    for i in range(cells):
        row = joins[i]
        for person in range(len(votes)):
            vote = votes[person]
            label = vote[i]
            if label >= 0:
                for j in range(cells):
                    row[j] += vote[j] == label
    return joins


@kernel
def _link(joins: NDArray[np.int32], absent: Labels, sizes: Indices, least: float) -> Indices:
    """Follow nearest-neighbour chains, less one person's votes. Give each cell its root."""
    cells = len(sizes)
    mean = np.empty((cells, cells))
    for i in range(cells):
        label = absent[i] if absent[i] >= 0 else -2
        for j in range(cells):
            mean[i, j] = joins[i, j] - (absent[j] == label)
    roots, weights = np.empty(cells, np.int64), np.empty(cells)
    alive, chain = np.empty(cells, np.int64), np.empty(cells, np.int64)
    count = length = 0
    for i in range(cells):
        roots[i], weights[i], alive[count] = i, sizes[i], i
        count += sizes[i] > 0

    while count:
        if length == 0:
            chain[0], length = alive[count - 1], 1
        tip = chain[length - 1]
        previous = chain[length - 2] if length > 1 else -1
        nearest, place = previous, 0
        best = mean[tip, previous] if length > 1 else least - 1e-9  # exactly half still merges
        for at in range(count):
            if alive[at] == tip:
                place = at
            elif mean[tip, alive[at]] > best:
                nearest, best = alive[at], mean[tip, alive[at]]
        if nearest != previous:
            chain[length] = nearest
            length += 1
            continue
        for at in range(place, count - 1):  # the tip is merged or finished
            alive[at] = alive[at + 1]
        count -= 1
        length = max(length - 2, 0)
        if previous >= 0:
            roots[tip] = previous
            weights[previous] += weights[tip]
            share = weights[tip] / weights[previous]
            for j in alive[:count]:
                mean[previous, j] += share * (mean[tip, j] - mean[previous, j])
                mean[j, previous] = mean[previous, j]

    for i in range(cells):
        while roots[roots[i]] != roots[i]:
            roots[i] = roots[roots[i]]
    return roots
