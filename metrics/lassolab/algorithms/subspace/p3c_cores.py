"""P3C's cluster cores: dense intervals, and their largest unexpectedly full combinations."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from lassolab.algorithms.subspace.budget import Budget
from lassolab.compute.bitsets import Bits, pack, popcount, sizes
from lassolab.compute.jit import kernel
from lassolab.core import Floats, Indices, Labels, Mask, Points
from lassolab.core.limits import MAX_SIGNATURES

_ROWS_PER_CALL = 65_536
_ADVICE = "A cluster in m dimensions has up to 2^m. Raise poisson_exponent, or use fewer columns."


class Intervals(NamedTuple):
    """Runs of marked bins, in order of dimension."""

    dims: Indices
    widths: Floats  # as shares of the column's range
    members: Bits


class _Level(NamedTuple):
    """The valid signatures of one length, in lexical order."""

    intervals: Labels  # (signatures, length)
    subsets: Labels  # (signatures, length): the row, one level down, without each interval
    counts: Labels


def bin_count(n_objects: int) -> int:
    """Sturges's rule."""
    return round(1 + math.log2(n_objects))


def to_bins(points: Points, n_bins: int) -> Indices:
    """Bin values from [0, 1]. Bins are closed on the right, and the first includes 0."""
    return np.maximum(np.ceil(points * n_bins).astype(np.int64) - 1, 0)


def histograms(bins: Indices, n_bins: int) -> Indices:
    """Count each column's objects by bin, giving the shape (d, n_bins)."""
    d = bins.shape[1]
    counts = np.bincount((bins + n_bins * np.arange(d)).ravel(), minlength=d * n_bins)
    return counts.reshape(d, n_bins)


def mark_bins(counts: Indices, alpha: float) -> Mask:
    """In each histogram, keep marking the fullest bin while the others are not uniform."""
    order = np.argsort(-counts, axis=1, kind="stable")
    rising = np.take_along_axis(counts, order, axis=1)[:, ::-1].astype(np.float64)
    n_left = np.arange(1, counts.shape[1] + 1)
    totals, squares = rising.cumsum(axis=1), (rising**2).cumsum(axis=1)
    statistics = np.maximum(n_left * squares / np.maximum(totals, 1) - totals, 0)
    rejected = chdtrc(np.maximum(n_left - 1, 1), statistics) < alpha
    marked = np.empty(counts.shape, dtype=np.bool_)
    np.put_along_axis(marked, order, np.logical_and.accumulate(rejected[:, ::-1], axis=1), axis=1)
    return marked


def join_bins(bins: Indices, marked: Mask) -> Intervals:
    """Join adjacent marked bins."""
    edges = np.diff(marked.astype(np.int8), axis=1, prepend=0, append=0)
    (dims, starts), stops = np.nonzero(edges > 0), np.nonzero(edges < 0)[1]
    columns = bins.astype(np.int8).T[dims]
    inside = (columns >= starts[:, None]) & (columns < stops[:, None])
    return Intervals(dims.copy(), (stops - starts) / marked.shape[1], pack(inside))


def find_cores(intervals: Intervals, poisson_exponent: float) -> list[Labels]:
    """List the maximal valid signatures of two or more intervals, one array for each length."""
    singles = np.arange(len(intervals.dims), dtype=np.int32)[:, None].copy()
    level = _Level(singles, np.zeros_like(singles), sizes(intervals.members).astype(np.int32))
    first_child = np.array([0, len(singles)])
    cores, room = [], MAX_SIGNATURES
    while len(level.counts):
        longer = _next_level(intervals, level, first_child, -poisson_exponent * math.log(10), room)
        room -= len(longer.counts)
        if level.intervals.shape[1] > 1:
            maximal = np.ones(len(level.counts), dtype=np.bool_)
            maximal[longer.subsets] = False
            cores.append(level.intervals[maximal])
        n_children = np.bincount(longer.subsets[:, -1], minlength=len(level.counts))
        level, first_child = longer, np.concatenate([[0], np.cumsum(n_children)])
    return cores


def _next_level(
    intervals: Intervals, level: _Level, first_child: Indices, log_threshold: float, room: int
) -> _Level:
    count, length = level.intervals.shape
    rows = min(_ROWS_PER_CALL, count * len(intervals.dims)) + len(intervals.dims)
    budget = Budget("P3C", _ADVICE)
    parts, done = [], 0
    while done < count:
        shape = (rows, length + 1)
        out = _Level(np.empty(shape, np.int32), np.empty(shape, np.int32), np.empty(rows, np.int32))
        done, filled = _extend(
            intervals, level, first_child, log_threshold, done, budget.steps_per_call, out
        )
        parts.append([array[:filled] for array in out])
        room -= filled
        if room < 0:
            raise budget.refusal(MAX_SIGNATURES, "significant combinations of intervals")
    return _Level(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))


@kernel
def _extend(
    intervals: Intervals,
    level: _Level,
    first_child: Indices,
    log_threshold: float,
    start: int,
    steps_per_call: int,
    out: _Level,
) -> tuple[int, int]:
    """Join signatures from ``start`` on with those that differ only in a later last interval.

    ``first_child`` gives, for each signature one level down, the first row that starts with it.
    Returns the row at which to go on, and the number of valid signatures written to ``out``.
    """
    dims, widths, members = intervals
    signatures, subsets, counts = level
    longer, longer_subsets, longer_counts = out
    last, n_words = signatures.shape[1] - 1, members.shape[1]
    prefixes = np.empty((last + 1, n_words), dtype=np.uint64)  # the objects in each prefix
    cursors = np.empty(last + 1, dtype=np.int64)
    filled, steps, previous = 0, 0, -1
    for row in range(start, len(counts)):
        if filled + len(dims) > len(longer) or steps > steps_per_call:
            return row, filled
        siblings_end = first_child[subsets[row, last] + 1]
        if row + 1 == siblings_end:
            continue
        steps += (siblings_end - row) * (n_words + 8 * last + 16)
        same = 0
        while previous >= 0 and signatures[previous, same] == signatures[row, same]:
            same += 1
        previous = row
        for place in range(same, last + 1):
            interval = signatures[row, place]
            if place:
                for word in range(n_words):
                    prefixes[place, word] = prefixes[place - 1, word] & members[interval, word]
            else:
                for word in range(n_words):
                    prefixes[0, word] = members[interval, word]
        for place in range(last):
            cursors[place] = first_child[subsets[row, place]]

        for sibling in range(row + 1, siblings_end):
            added = signatures[sibling, last]
            if dims[added] == dims[signatures[row, last]]:
                continue
            # Above its mean, a count's probability rises with the mean: the largest decides.
            expected = max(
                counts[row] * widths[added], counts[sibling] * widths[signatures[row, last]]
            )
            place = 0
            while place < last:
                subset, end = cursors[place], first_child[subsets[row, place] + 1]
                while subset < end and signatures[subset, last] < added:
                    subset += 1
                cursors[place] = subset
                if subset == end or signatures[subset, last] != added:
                    break
                expected = max(expected, counts[subset] * widths[signatures[row, place]])
                place += 1
            if place < last:
                continue
            count = 0
            for word in range(n_words):
                count += popcount(prefixes[last, word] & members[added, word])
            if count <= expected:
                continue
            if count * math.log(expected) - expected - math.lgamma(count + 1.0) < log_threshold:
                cursors[last] = sibling
                for place in range(last + 1):
                    longer[filled, place] = signatures[row, place]
                    longer_subsets[filled, place] = cursors[place]
                longer[filled, last + 1], longer_subsets[filled, last + 1] = added, row
                longer_counts[filled] = count
                filled += 1
    return len(counts), filled
