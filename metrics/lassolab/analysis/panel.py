"""A panel of answers to one set, and the search for the single answer that suits them best.

Everything works on cells of points that all the answers treat alike, so the time grows with cells
and people, and not with points.
"""

import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from lassolab.compute.jit import lean_kernel
from lassolab.compute.threads import thread_map
from lassolab.core import UNASSIGNED, Floats, Indices, Labels

_MOST_ROUNDS = 30
_LARGEST_TABLE = 16_000_000  # overlaps between the panel's clusters and a candidate's
_SMALLEST_GAIN = 1e-12
_SETTLED_GAIN = 2e-5  # a climb ends after a step this small, far below any printed digit
_VOTES_CLIMBED = 600_000  # a large panel climbs from fewer starts, as they end alike
# A sliver holds a small share of the points, and few people drew a cluster like it.
_SLIVER_POINTS = 0.1
_SLIVER_PEOPLE = 0.25
_ALIKE_DICE = 0.5


class Assessment(NamedTuple):
    """A candidate's score with each answer, higher being better, and a way to improve on it."""

    scores: Floats
    improve: Callable[[], Labels]


class _Climber(NamedTuple):
    candidate: Labels
    found: Assessment


class _Moving(NamedTuple):
    """A candidate whose cells are being moved, with the counts that are kept up to date."""

    labels: Labels
    overlaps: Floats
    cluster_sizes: Floats
    tally: Floats  # room for one cell's gain in each cluster


class Panel:
    """Answers to one set, against which candidates are scored. A candidate labels each cell.

    Parameters
    ----------
    votes
        Each answer's cluster for each cell, of shape (answers, cells).
    sizes
        The points in each cell.
    weights
        Each answer's weight in a mean.
    """

    def __init__(self, votes: Labels, sizes: Indices, weights: Floats) -> None:
        self.votes, self.sizes, self.weights = votes, sizes, weights / weights.sum()
        # A table of overlaps has a row for each cluster of each answer, and at least one each.
        counts = np.maximum(votes.max(axis=1) + 1, 1)
        self._ends = np.cumsum(counts)
        self._starts = self._ends - counts
        self._answer_of_row = np.repeat(np.arange(len(votes)), counts)
        rows = np.where(votes >= 0, votes + self._starts[:, None].astype(np.int32), UNASSIGNED)
        self._rows = np.ascontiguousarray(rows.T, dtype=np.int32)
        self._cluster_sizes = self._overlaps(np.zeros(len(sizes), np.int32))[:, 0]
        self._assigned = self._by_answer(self._cluster_sizes)
        self._joined = self._by_answer(_pairs(self._cluster_sizes))

    def of(self, answers: Indices) -> "Panel":
        """The panel of some of the answers."""
        return Panel(self.votes[answers], self.sizes, self.weights[answers])

    def search(
        self, assess: Callable[[Labels], Assessment], starts: Iterable[Labels], climbs: int = 1
    ) -> Labels:
        """Improve on each of the ``climbs`` best starts while that helps, and give the best end.

        The answer with no cluster is always tried, as no small step leads to it.
        """
        distinct = {start.tobytes(): start for start in map(self.compact, starts)}
        # Only in a large panel do the kernels, which release the GIL, take most of the time.
        each: Callable[..., Any] = thread_map if self.votes.size > _VOTES_CLIMBED else map
        tried = list(each(lambda start: _Climber(start, assess(start)), [*distinct.values()]))
        tried.sort(key=lambda start: -self.mean(start.found))
        climbs = min(climbs, max(2, _VOTES_CLIMBED // self.votes.size))
        ends: list[_Climber] = list(each(partial(self._climb, assess), tried[:climbs]))
        nothing = np.full(len(self.sizes), UNASSIGNED, np.int32)
        ends.append(_Climber(nothing, assess(nothing)))
        return max(ends, key=lambda end: self.mean(end.found)).candidate

    def mean(self, found: Assessment) -> float:
        """A candidate's mean score, cut short so that rounding breaks no tie."""
        return round(float(self.weights @ found.scores), 12)

    def compact(self, candidate: Labels) -> Labels:
        """Number the clusters from 0 by falling size. Too many for a table become unassigned."""
        sizes = np.bincount(candidate + 1, self.sizes)[1:]
        most = min(np.count_nonzero(sizes), max(1, _LARGEST_TABLE // self._ends[-1]))
        numbers = np.full(len(sizes) + 1, UNASSIGNED, np.int32)  # the last is for −1
        numbers[np.argsort(-sizes, kind="stable")[:most]] = np.arange(most)
        return numbers[candidate]

    def by_matching(self, candidate: Labels, *, may_grow: bool = True) -> Assessment:
        """Score by 1 − CE. To improve, match the clusters and let each cell go by the vote."""
        table = self._overlaps(candidate)
        partner = self._partners(table)
        shared = table[np.arange(len(table)), partner] * (partner >= 0)
        covered = self.sizes[candidate >= 0].sum()
        union = self._assigned + covered - self._by_answer(table.sum(axis=1))
        scores = np.where(union > 0, self._by_answer(shared) / np.maximum(union, 1), 1.0)

        def improve() -> Labels:
            spare = table.shape[1]
            targets = np.where(shared > 0, partner, UNASSIGNED)
            if may_grow:  # each answer's largest cluster without a partner votes for a new one
                unmatched = np.where(shared > 0, 0, self._cluster_sizes)
                largest = np.lexsort((unmatched, self._answer_of_row))[self._ends - 1]
                targets[largest[unmatched[largest] > 0]] = spare
            gains = self.weights / np.maximum(union, 1)
            voted = np.empty(len(self.sizes), np.int32)
            _vote(self._rows, targets, gains, gains * scores, np.empty(spare + 1), voted)
            return voted

        return Assessment(scores, improve)

    def by_pairs(self, candidate: Labels) -> Assessment:
        """Score by ARI. To improve, move each cell to where the mean ARI rises fastest."""
        table = self._overlaps(candidate, spare=1)
        sizes = np.bincount(candidate + 1, self.sizes, table.shape[1] + 1)[1:].astype(float)
        joined, both = _pairs(sizes).sum(), self._by_answer(_pairs(table).sum(axis=1))
        chance = self._joined / max(math.comb(self.sizes.sum(), 2), 1)
        span = (self._joined + joined) / 2 - chance * joined
        identical = (both == joined) & (both == self._joined)
        span[identical & (span <= 0)] = np.inf
        scores = np.where(identical, 1.0, (both - chance * joined) / span)

        def improve() -> Labels:
            gains = self.weights / span
            cost = float(gains @ (chance + scores * (0.5 - chance)))
            moving = _Moving(candidate.copy(), table, sizes, np.empty(len(sizes)))
            _move(self._rows, self.sizes, moving, gains, cost)
            return moving.labels

        return Assessment(scores, improve)

    def without_slivers(self, candidate: Labels) -> Labels:
        """Share out the small clusters that hardly anyone drew, which a near tie can leave."""
        table = self._overlaps(candidate)
        sizes = np.bincount(candidate + 1, self.sizes, table.shape[1] + 1)[1:]
        alike = 2 * table > _ALIKE_DICE * (self._cluster_sizes[:, None] + sizes)
        drawn_by = self.weights @ np.logical_or.reduceat(alike, self._starts)
        is_sliver = (drawn_by < _SLIVER_PEOPLE) & (sizes < _SLIVER_POINTS * self.sizes.sum())
        in_sliver = np.append(is_sliver, False)[candidate]
        rest = np.where(in_sliver, np.int32(UNASSIGNED), candidate)
        return np.where(in_sliver, self.by_matching(rest, may_grow=False).improve(), rest)

    def _climb(self, assess: Callable[[Labels], Assessment], start: _Climber) -> _Climber:
        candidate, found = start
        for _ in range(_MOST_ROUNDS):
            proposal = self.compact(found.improve())
            if np.array_equal(proposal, candidate):
                break
            proposed = assess(proposal)
            gain = self.mean(proposed) - self.mean(found)
            simpler = gain > -_SMALLEST_GAIN and proposal.max() < candidate.max()
            if gain < _SMALLEST_GAIN and not simpler:
                break
            candidate, found = proposal, proposed
            if gain < _SETTLED_GAIN and not simpler:
                break
        return _Climber(candidate, found)

    def _overlaps(self, candidate: Labels, spare: int = 0) -> Floats:
        """A row for each cluster of each answer, and a column for each of the candidate's."""
        # Counted transposed, so that the counts of one cell lie close together in memory.
        columns = np.zeros((max(candidate.max() + 1 + spare, 1), self._ends[-1]))
        _count_overlaps(self._rows, self.sizes, candidate, columns)
        return np.ascontiguousarray(columns.T)

    def _partners(self, table: Floats) -> Indices:
        """Each row's column in its answer's best one-to-one matching, or −1."""
        partner: Indices = table.argmax(axis=1)
        largest = table[np.arange(len(table)), partner]
        # No matching beats each row's own largest overlap, unless that is tied or wanted twice.
        wish = self._answer_of_row * table.shape[1] + partner
        is_wanted_twice = np.bincount(wish, largest > 0)[wish] > 1
        is_tied = np.count_nonzero(table == largest[:, None], axis=1) > 1
        in_doubt = self._answer_of_row[(is_wanted_twice | is_tied) & (largest > 0)]
        for answer in set(in_doubt.tolist()):
            own = slice(self._starts[answer], self._ends[answer])
            rows, columns = linear_sum_assignment(table[own], maximize=True)
            partner[own] = UNASSIGNED
            partner[own][rows] = columns
        return partner

    def _by_answer(self, of_rows: Floats) -> Floats:
        return np.add.reduceat(of_rows, self._starts)


def _pairs(sizes: Floats) -> Floats:
    return sizes * (sizes - 1) / 2


@lean_kernel
def _count_overlaps(rows: Labels, sizes: Indices, candidate: Labels, columns: Floats) -> None:
    for cell in range(len(sizes)):
        cluster, size = candidate[cell], sizes[cell]
        if cluster >= 0:
            for answer in range(rows.shape[1]):
                row = rows[cell, answer]
                if row >= 0:
                    columns[cluster, row] += size


@lean_kernel
def _vote(
    rows: Labels, targets: Indices, gains: Floats, losses: Floats, tally: Floats, voted: Labels
) -> None:
    """Give each cell the cluster with most votes, unless those who left it out lose more."""
    for cell in range(len(rows)):
        for cluster in range(len(tally)):
            tally[cluster] = 0.0
        to_beat = 0.0
        for answer in range(rows.shape[1]):
            row = rows[cell, answer]
            if row < 0:
                to_beat += losses[answer]
            elif targets[row] >= 0:
                tally[targets[row]] += gains[answer]
        voted[cell] = UNASSIGNED
        for cluster in range(len(tally)):
            if tally[cluster] > to_beat:
                voted[cell], to_beat = cluster, tally[cluster]


@lean_kernel
def _move(rows: Labels, sizes: Indices, moving: _Moving, gains: Floats, cost: float) -> None:
    """Move the cells in turn. A joined pair has a ``cost``, and gains from each who joined it."""
    labels, overlaps, cluster_sizes, tally = moving
    for cell in range(len(rows)):
        size, old = sizes[cell], labels[cell]
        if old >= 0:
            cluster_sizes[old] -= size
        for cluster in range(len(tally)):
            tally[cluster] = 0.0
        within = -cost
        for answer in range(rows.shape[1]):
            row = rows[cell, answer]
            if row >= 0:
                if old >= 0:
                    overlaps[row, old] -= size
                gain = gains[answer]
                within += gain
                for cluster in range(len(tally)):
                    tally[cluster] += gain * overlaps[row, cluster]
        new, to_beat = UNASSIGNED, -within * (size - 1) / 2  # unassigned points form no pairs
        for cluster in range(len(tally)):
            gain = tally[cluster] - cost * cluster_sizes[cluster]
            if gain > to_beat:
                new, to_beat = cluster, gain
        labels[cell] = new
        if new >= 0:
            cluster_sizes[new] += size
            for answer in range(rows.shape[1]):
                row = rows[cell, answer]
                if row >= 0:
                    overlaps[row, new] += size
