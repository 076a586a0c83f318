"""STATPC's candidate subspaces: those in which an anchor seems to lie inside a cluster."""

import math
from itertools import groupby, islice, product

import numpy as np

from lassolab.algorithms.subspace.projected import UnitCube
from lassolab.algorithms.subspace.ranges import RangeIndex, find_close, index_ranges
from lassolab.algorithms.subspace.statpc_statistics import (
    VOTE_THRESHOLDS,
    top_pair_counts,
    uniformity_gap,
)
from lassolab.compute.bitsets import NONE, Bits, list_members, popcount
from lassolab.compute.jit import kernel
from lassolab.core import Floats, Indices, Labels, Mask, Points

_HALF_WIDTHS = (0.05, 0.1, 0.15)  # δ, as shares of each column's range
_ROUNDING = 1e-12  # keeps the objects on a box's edge inside it
_MOST_RECOMMENDED = 64  # by one subspace; the combinations of runs can be exponentially many


class SubspaceFinder:
    """Proposes subspaces for anchors, or better anchors."""

    def __init__(self, cube: UnitCube, gaps: Floats, alpha_attribute: float) -> None:
        n, d = cube.points.shape
        self._points, self._spans, self._gaps = cube.points, cube.spans, gaps
        self._columns = cube.points.T.copy()
        self._index = index_ranges(cube.points)
        self._top_pairs = top_pair_counts(alpha_attribute, d)
        self._close = np.empty((d + 1, self._index.before.shape[2]), dtype=np.uint64)
        self._members = np.empty(n, dtype=np.int32)
        self._buckets = np.empty((n + 1, 3))

    def propose(self, anchor: int) -> tuple[list[Mask], list[int]]:
        """Give the distinct subspaces accepted for the anchor, and the objects recommended."""
        accepted: dict[bytes, Mask] = {}
        recommended: list[int] = []
        for half_width in _HALF_WIDTHS:
            dims = np.empty(len(self._columns), dtype=np.bool_)
            _vote(self._index, self._points[anchor], half_width, self._top_pairs, self._close, dims)
            size = _add_uneven_dims(
                self._columns, self._close, self._gaps, self._buckets, dims, self._members
            )
            if size:
                members = self._members[:size]
                dense, central = _dense_bins(self._columns, members, anchor, dims)
                if central:
                    accepted[dims.tobytes()] = dims
                else:
                    recommended += self._recommend(members, dims, dense)
        return list(accepted.values()), recommended

    def _recommend(self, members: Labels, dims: Mask, dense: Mask) -> list[int]:
        """Give the members nearest to the centres of the combinations of runs of dense bins."""
        combinations = product(*map(_run_centres, dense[dims].tolist()))
        centres = np.array(list(islice(combinations, _MOST_RECOMMENDED)))
        inside, spans = self._points[members][:, dims], self._spans[dims]
        return [int(members[(np.abs(inside - centre) @ spans).argmin()]) for centre in centres]


def _run_centres(dense: list[bool]) -> list[float]:
    centres, start = [], 0
    for is_dense, run in groupby(dense):
        length = len(list(run))
        if is_dense:
            centres.append((start + length / 2) / len(dense))
        start += length
    return centres


@kernel
def _vote(
    index: RangeIndex, anchor: Points, half_width: float, top: Indices, close: Bits, dims: Mask
) -> None:
    """Find the objects close to the anchor, and flag the dimensions that its fullest pairs name."""
    d = len(dims)
    centre = np.empty(d)
    for dim in range(d):
        centre[dim] = min(max(anchor[dim], half_width), 1 - half_width)
    find_close(index, centre, half_width + _ROUNDING, close)

    most, listed = top[-1], 0
    counts = np.empty(most + 1, dtype=np.int64)  # of the fullest pairs, falling
    firsts, seconds = np.empty_like(counts), np.empty_like(counts)
    for first in range(d):
        for second in range(first + 1, d):
            count = 0
            for word in range(close.shape[1]):
                count += popcount(close[first, word] & close[second, word])
            place = listed
            while place and counts[place - 1] < count:
                counts[place] = counts[place - 1]
                firsts[place], seconds[place] = firsts[place - 1], seconds[place - 1]
                place -= 1
            counts[place], firsts[place], seconds[place] = count, first, second
            listed = min(listed + 1, most)

    most_votes, counted = 0, 0
    occurrences, votes = np.zeros(d, dtype=np.int64), np.zeros(d, dtype=np.int64)
    for ballot in range(len(top)):
        for place in range(counted, top[ballot]):
            occurrences[firsts[place]] += 1
            occurrences[seconds[place]] += 1
        counted = top[ballot]
        for dim in range(d):
            votes[dim] += occurrences[dim] >= VOTE_THRESHOLDS[ballot]
            most_votes = max(most_votes, votes[dim])
    for dim in range(d):
        dims[dim] = votes[dim] == most_votes


@kernel
def _add_uneven_dims(
    columns: Floats, close: Bits, gaps: Floats, buckets: Floats, dims: Mask, members: Labels
) -> int:
    """Add the dimensions in which the box's objects are not uniform, until there are no more.

    Lists those objects and returns their number, or 0 on giving up.
    """
    box, grown, size = close[-1], True, 0
    while grown:
        for word in range(len(box)):
            box[word] = ~NONE
        for dim in range(len(dims)):
            if dims[dim]:
                for word in range(len(box)):
                    box[word] &= close[dim, word]
        size = list_members(box, members)
        if size < 2:
            return 0
        grown = False
        for dim in range(len(dims)):
            uneven = uniformity_gap(columns[dim], members[:size], buckets) >= gaps[size]
            if dims[dim] and not uneven:
                return 0
            grown |= uneven and not dims[dim]
            dims[dim] = uneven
    return size


@kernel
def _dense_bins(columns: Floats, members: Labels, anchor: int, dims: Mask) -> tuple[Mask, bool]:
    """Flag the bins that reach the mean count in ``dims``, and say if the anchor's all do."""
    n_bins = int(1 + math.log2(len(members)))
    counts = np.zeros((len(dims), n_bins), dtype=np.int64)
    dense = np.empty((len(dims), n_bins), dtype=np.bool_)
    central = True
    for dim in range(len(dims)):
        if dims[dim]:
            for member in members:
                counts[dim, min(int(columns[dim, member] * n_bins), n_bins - 1)] += 1
            for place in range(n_bins):
                dense[dim, place] = counts[dim, place] * n_bins >= len(members)
            central &= dense[dim, min(int(columns[dim, anchor] * n_bins), n_bins - 1)]
    return dense, central
