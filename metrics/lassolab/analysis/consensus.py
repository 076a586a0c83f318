"""The consensus of people's labelings: the one answer with the lowest mean CE against them all."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lassolab.analysis.panel import Panel
from lassolab.compute.jit import lean_kernel
from lassolab.core import UNASSIGNED, Floats, Indices, Labels, renumber
from lassolab.core.arrays import close_gaps
from lassolab.metrics.refinement import common_refinement

CLIMBS = 6  # the starts from which a full search climbs

_FEWEST_LINKED_CELLS, _MOST_LINKED_CELLS = 192, 2048
_LINKED_CELLS_PER_CLUSTER = 12
_CUTS = (0.5, 0.3, 0.7)
_FEWEST_ANSWERS_TRIED, _MOST_ANSWERS_TRIED = 6, 24
_VOTES_TRIED = 6_000_000  # so that a large panel tries fewer answers


class Consensus:
    """The consensus of one or more labelings of a set.

    Parameters
    ----------
    labelings
        One for each person, with −1 for unassigned.

    Examples
    --------
    >>> Consensus([[0, 0, 1, 1], [0, 0, 1, 1], [0, 0, 0, -1]]).labels.tolist()
    [0, 0, 1, 1]
    """

    def __init__(self, labelings: Sequence[Labels]) -> None:
        self.cells = common_refinement(labelings)

    @cached_property
    def labels(self) -> Labels:
        """The answer with the lowest mean CE that a search finds, less any slivers."""
        cell_of, sizes, votes = self.cells
        panel = Panel(votes[content_order(votes)], sizes, np.ones(len(votes)))
        best = panel.search(panel.by_matching, starting_answers(panel), CLIMBS)
        return renumber(panel.without_slivers(best)[cell_of])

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
        likeness, k = np.zeros(len(sizes)), np.int64(agreed.max() + 1)
        for vote in votes:
            pair = np.where((vote < 0) | (agreed < 0), -1, vote * k + agreed)
            shared = _size_of_group(pair, sizes)
            likeness += shared / (_size_of_group(vote, sizes) + agreed_size - shared)
        return (1 - likeness / len(votes))[cell_of]


def content_order(votes: Labels) -> list[int]:
    """Sort answers by what they hold, so that no result depends on people's codes."""
    return sorted(range(len(votes)), key=lambda answer: votes[answer].tobytes())


def starting_answers(panel: Panel) -> list[Labels]:
    """Where a full search starts: the panel's linkage at several cuts, and people's own answers."""
    tried = np.clip(_VOTES_TRIED // panel.votes.size, _FEWEST_ANSWERS_TRIED, _MOST_ANSWERS_TRIED)
    own = panel.votes[:: math.ceil(len(panel.votes) / tried)]
    return [*linked_answers(panel, _CUTS), *own, np.zeros(len(panel.sizes), np.int32)]


def linked_answers(panel: Panel, cuts: Sequence[float] = (0.5,)) -> list[Labels]:
    """Average linkage on the share of answers that join each pair of points, cut at these shares.

    Only the largest cells are linked. The first vote of a search places the others.
    """
    wanted = _LINKED_CELLS_PER_CLUSTER * (int(panel.votes.max()) + 1)
    cells = _largest_cells(panel.sizes, min(max(wanted, _FEWEST_LINKED_CELLS), _MOST_LINKED_CELLS))
    joins = np.zeros((len(cells), len(cells)), np.int32)
    _count_joins(panel.votes.take(cells, axis=1), joins)
    shares = joins / len(panel.votes)
    answers = []
    for cut in cuts:
        circled = shares.diagonal() >= cut
        roots, weights = np.arange(len(cells)), panel.sizes[cells].astype(np.float64)
        _link(shares.copy(), weights, np.flatnonzero(circled), cut, np.empty_like(roots), roots)
        answer = np.full(len(panel.sizes), UNASSIGNED, np.int32)
        answer[cells[circled]] = roots[circled]
        answers.append(answer)
    return answers


def _size_of_group(groups: NDArray[np.integer], sizes: Indices) -> Floats:
    """For each cell, the points in its group; 1 where it has none."""
    numbers = close_gaps(groups) + 1
    return np.where(groups < 0, 1.0, np.bincount(numbers, weights=sizes)[numbers])


def _largest_cells(sizes: Indices, count: int) -> Indices:
    """At most so many. Ties are spread, as files are often sorted by place."""
    if len(sizes) <= count:
        return np.arange(len(sizes))
    shuffled = np.random.default_rng(0).permutation(len(sizes))
    return np.sort(shuffled[np.argsort(-sizes[shuffled], kind="stable")[:count]])


@lean_kernel
def _count_joins(votes: Labels, joins: NDArray[np.int32]) -> None:
    """Count, for every two cells, the answers that put them in one cluster."""
    for i in range(len(joins)):
        for answer in range(len(votes)):
            label = votes[answer, i]
            if label >= 0:
                for j in range(len(joins)):
                    joins[i, j] += votes[answer, j] == label


@lean_kernel
def _link(
    mean: Floats, weights: Floats, alive: Indices, least: float, chain: Indices, roots: Indices
) -> None:
    """Merge the ``alive`` cells along nearest-neighbour chains, and point each at its root.

    ``mean`` starts as the share of answers that join two cells. All arrays are overwritten.
    """
    count, length = len(alive), 0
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
        length = length - 2 if length > 2 else 0
        if previous >= 0:
            roots[tip] = previous
            weights[previous] += weights[tip]
            share = weights[tip] / weights[previous]
            for at in range(count):
                j = alive[at]
                mean[previous, j] += share * (mean[tip, j] - mean[previous, j])
                mean[j, previous] = mean[previous, j]

    for i in range(len(roots)):
        while roots[roots[i]] != roots[i]:
            roots[i] = roots[roots[i]]
