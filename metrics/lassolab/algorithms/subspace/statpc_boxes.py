"""STATPC's local boxes: grown from an anchor, and judged by how well they predict each other."""

import math
from typing import NamedTuple

import numpy as np

from lassolab.algorithms.subspace.budget import batches
from lassolab.algorithms.subspace.projected import UnitCube
from lassolab.algorithms.subspace.statpc_statistics import critical_log_volumes, uniformity_gap
from lassolab.compute.jit import kernel, kernel_with
from lassolab.core import Floats, Indices, Labels, Mask

_LEAST_WIDTH = 1e-9  # of a side, as a share of the column's range, so that no volume is 0
_INFINITY_BITS = 0x7FF << 52
_DRIFT = 1e-12  # more than a running squared distance can be off by, for each dimension


class Box(NamedTuple):
    """A box in the unit cube. Outside its dimensions it spans [0, 1]."""

    members: Labels
    dims: Mask
    low: Floats
    high: Floats


class _Growth(NamedTuple):
    """A box as it grows from an anchor, in the dimensions of its subspace."""

    low: Floats
    high: Floats
    distances: Floats  # squared, from each object to the box; infinite for members
    order: Labels  # in which the objects joined
    log_volumes: Floats  # of each stage, under its size


class BoxGrower:
    """Finds the box that best describes an anchor's surroundings."""

    def __init__(self, cube: UnitCube, gaps: Floats, alpha_support: float) -> None:
        self._columns = cube.points.T.copy()
        self._weights = (cube.spans / cube.spans.max()) ** 2  # distances are in the data's units
        self._gaps = gaps
        self._largest = critical_log_volumes(alpha_support, len(cube.points))

    def best_box(self, anchor: int, subspaces: list[Mask]) -> Box | None:
        """Take the best significant stage in each subspace, and then the best of those."""
        winners = [box for dims in subspaces if (box := self._best_stage(anchor, dims))]
        if len(winners) < 2:
            return winners[0] if winners else None
        n = self._columns.shape[1]
        sizes = np.array([len(box.members) for box in winners], dtype=np.float64)
        shares, volumes = overlap_shares(winners)
        excess = np.array([_excess(*box, n) for box in zip(sizes, volumes, strict=True)])
        ratios = (excess * shares + (n - excess) * volumes[:, None]) / sizes[:, None]
        fits = np.where(ratios > 1, 1 / np.maximum(ratios, 1), ratios).sum(axis=0)
        return winners[int(fits.argmax())]

    def _best_stage(self, anchor: int, dims: Mask) -> Box | None:
        columns, weights = self._columns[dims], self._weights[dims]
        n = columns.shape[1]
        low, high = columns[:, anchor].copy(), columns[:, anchor].copy()
        distances = weights @ (columns - low[:, None]) ** 2
        distances[anchor] = np.inf
        order, log_volumes = np.empty(n, dtype=np.int32), np.full(n + 1, np.inf)
        order[0], size = anchor, 1
        growth = _Growth(low, high, distances, order, log_volumes)
        for start, stop in batches(n, 4 * n):
            size, done = _grow(columns, weights, growth, size, stop - start)
            if done:
                break
        sizes = np.flatnonzero(log_volumes <= self._largest)
        sizes = sizes[_uneven_stages(columns, order, sizes, self._gaps)]
        if not len(sizes):
            return None
        fits = np.empty(len(sizes))
        stages = sizes.astype(np.float64), log_volumes[sizes]
        for start, stop in batches(len(sizes), len(sizes)):
            _fit_nested(*stages, n, start, fits[start:stop])
        members = order[: sizes[fits.argmax()]].copy()
        box = Box(members, dims, np.zeros(len(dims)), np.ones(len(dims)))
        inside = columns[:, members]
        box.low[dims], box.high[dims] = inside.min(axis=1), inside.max(axis=1)
        return box


def overlap_shares(boxes: list[Box]) -> tuple[Floats, Floats]:
    """Give vol(i ∩ j) / vol(j) for each pair of boxes, and their volumes."""
    lows, highs = np.array([box.low for box in boxes]), np.array([box.high for box in boxes])
    sides = np.maximum(highs - lows, _LEAST_WIDTH)
    shares = np.empty((len(boxes), len(boxes)))
    for row, box in zip(shares, boxes, strict=True):
        common = np.minimum(highs, box.high) - np.maximum(lows, box.low)
        row[:] = ((common >= 0) * np.maximum(common, _LEAST_WIDTH) / sides).prod(axis=1)
    return shares, sides.prod(axis=1)


@kernel
def _excess(size: float, volume: float, n: int) -> float:
    """How many of a box's objects are its own, if all others are uniform in the whole space."""
    return (size - n * volume) / (1 - volume) if volume < 1 else 0.0


@kernel
def _grow(
    columns: Floats, weights: Floats, growth: _Growth, size: int, turns: int
) -> tuple[int, bool]:
    """Add the nearest object, up to ``turns`` times. Returns the size, and whether it is final.

    A stage's volume is noted unless the box holds objects yet to be added: equal objects are
    never split.
    """
    low, high, distances, order, log_volumes = growth
    d, n = columns.shape
    for _ in range(turns):
        # The running distances shortlist, and exact ones decide.
        shortlist = _least(distances) + _DRIFT * d
        nearest, least = -1, np.inf
        for member in range(n if size < n else 0):
            if distances[member] <= shortlist:
                exact = 0.0
                for dim in range(d):
                    gap = _outside(columns[dim, member], low[dim], high[dim])
                    exact += weights[dim] * gap * gap
                if exact < least:
                    nearest, least = member, exact
                    if exact == 0:
                        break
        if least > 0:
            log_volumes[size] = 0.0
            for dim in range(d):
                log_volumes[size] += math.log(max(high[dim] - low[dim], _LEAST_WIDTH))
            if size > n // 3:
                return size, True
        order[size], distances[nearest] = nearest, np.inf
        size += 1
        for dim in range(d):
            value, weight = columns[dim, nearest], weights[dim]
            old_low, old_high = low[dim], high[dim]
            if not old_low <= value <= old_high:
                new_low = low[dim] = min(old_low, value)
                new_high = high[dim] = max(old_high, value)
                for member in range(n):
                    old = _outside(columns[dim, member], old_low, old_high)
                    new = _outside(columns[dim, member], new_low, new_high)
                    distances[member] -= weight * (old * old - new * new)
    return size, False


@kernel
def _outside(value: float, low: float, high: float) -> float:
    raised = value if value > low else low
    return value - (raised if raised < high else high)


@kernel
def _least(distances: Floats) -> float:
    """The least distance, or 0 for one that has drifted below. As integers, this vectorises."""
    bits = distances.view(np.int64)
    least = _INFINITY_BITS
    for member in range(len(bits)):
        least = min(least, bits[member])
    return np.int64(max(least, 0)).view(np.float64)


@kernel
def _uneven_stages(columns: Floats, order: Labels, sizes: Indices, gaps: Floats) -> Mask:
    """Flag the sizes at which the first objects of ``order`` are not uniform in any column."""
    uneven = np.empty(len(sizes), dtype=np.bool_)
    for stage in range(len(sizes)):
        uneven[stage] = True
    buckets = np.empty((len(order) + 1, 3))
    for dim in range(len(columns)):
        gap, measured_at = 0.0, 0
        for stage in range(len(sizes)):
            size = sizes[stage]
            if uneven[stage]:
                # Each new object moves the gap by at most 1, so few stages need measuring.
                if abs(gap - gaps[size]) <= size - measured_at:
                    gap, measured_at = uniformity_gap(columns[dim], order[:size], buckets), size
                uneven[stage] = gap >= gaps[size]
    return uneven


@kernel_with(fastmath={"reassoc"})
def _fit_nested(sizes: Floats, log_volumes: Floats, n: int, start: int, fits: Floats) -> None:
    """For the nested boxes from ``start`` on, sum how well each predicts the sizes of them all."""
    volumes, shares = np.empty(len(sizes)), np.empty(len(sizes))
    for other in range(len(sizes)):
        volumes[other] = math.exp(log_volumes[other])
        shares[other] = math.exp(min(log_volumes[other] - log_volumes[start], 0.0))
    for box in range(start, start + len(fits)):
        if box > start:  # shares of this box's volume, as the volumes themselves may underflow
            shrink = math.exp(log_volumes[box - 1] - log_volumes[box])
            for other in range(box):
                shares[other] *= shrink
        excess, fit = _excess(sizes[box], volumes[box], n), 0.0
        for other in range(len(sizes)):
            expected, size = excess * shares[other] + (n - excess) * volumes[other], sizes[other]
            fit += (expected if expected < size else size) / (size if expected < size else expected)
        fits[box - start] = fit
