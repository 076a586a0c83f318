"""k-means for many k on one set: greedy k-means++ seeds, then Lloyd's iterations.

The first k seeds of a k-means++ run are a k-means++ seeding for k, so one run a restart serves all
k. Points lie in blocks of sixteen neighbours, and a block is skipped until the centres have moved
far enough to change one of its labels: Hamerly's bound, kept for the block instead of the point.
"""

import math
from collections.abc import Sequence

import numpy as np

from lassolab.algorithms.subspace.bitsets import lowest_bit
from lassolab.core import Floats, Indices, Labels, Points, Progress, renumber, silent
from lassolab.core.box import bounding_box
from lassolab.core.jit import kernel
from lassolab.core.threads import thread_map
from lassolab.metrics.geometry import standard_frame
from lassolab.metrics.lanes import (
    LANES,
    as_columns,
    filled,
    first_lanes,
    greater,
    lane_max,
    lane_min,
    lane_sum,
    lesser,
    load,
    squared_distances,
    store,
    where,
)
from lassolab.metrics.slices import slices

RESTARTS = 10

_TRIALS = 4  # candidates for each seed
_MOST_ITERATIONS = 300
_SETTLED = 1e-4  # a restart ends when the centres' squared moves are this share of the variance
# To win, a later centre, seed or restart must be better by this share. Ties on a grid then fall
# the same way however the coordinates were rounded.
_TIE = 2e-6
_TASK = "k-means"
_SPREAD_BITS = np.array([int(f"{byte:b}", 4) for byte in range(256)], dtype=np.uint16)


def kmeans_partitions(
    points: Points, ks: Sequence[int], random_state: int = 0, progress: Progress = silent
) -> list[Labels]:
    """Give the best of ten restarts for each k, run on until no label changes.

    The result for one k does not depend on the others. There are fewer than k clusters only if
    there are fewer distinct points.
    """
    points = standard_frame(points).points
    n, d = points.shape
    seeds = _seeds(points, max(ks), random_state, progress)
    order = _neighbours_together(points)
    rows = points[order]
    columns = as_columns(rows)
    tolerance = _SETTLED * float(columns[:, :n].var(axis=1).mean())

    def solve(k: int) -> Labels:
        labels = np.zeros(n, dtype=np.int32)
        if k > 1:
            found, best, inertia = np.empty((2, columns.shape[1])), np.empty((1, k, d)), math.inf
            starts = seeds[:, :k].copy()
            for first, last in slices(RESTARTS, 4 * k * points.size):
                inertia = _restart(
                    rows, columns, starts[first:last], tolerance, _TIE, found, best[0], inertia
                )
            _restart(rows, columns, best, 0.0, 1e-12, found, best[0], inertia)
            labels[order] = found[0, :n]
        return labels

    groups = [ks[first:last] for first, last in slices(len(ks), 100 * max(ks) * points.size)]
    solved = thread_map(lambda group: [solve(k) for k in group], groups, _TASK, progress)
    return [renumber(labels) for group in solved for labels in group]


def _seeds(points: Points, k: int, random_state: int, progress: Progress) -> Floats:
    """Choose k points for each restart. A larger k only adds to them."""
    draws = np.random.default_rng(random_state).random((k, RESTARTS, _TRIALS))
    columns, chosen = as_columns(points), np.empty((RESTARTS, k), dtype=np.int64)

    def choose(span: tuple[int, int]) -> None:
        scratch = np.empty(columns.shape[1]), np.empty(columns.shape[1] // LANES)
        _choose_seeds(points, columns, draws, *span, chosen, *scratch)

    thread_map(choose, slices(RESTARTS, (_TRIALS + 1) * k * points.size), _TASK, progress)
    return points[chosen]


def _neighbours_together(points: Points) -> Indices:
    """Order the points along a Z-curve through the two widest columns. Only speed depends on it."""
    low, high = bounding_box(points)
    codes = np.zeros(len(points), dtype=np.uint16)
    for shift, column in enumerate(np.argsort(low - high)[:2].tolist()):
        cells = (points[:, column] - low[column]) * (255 / ((high - low).max() or 1))
        codes |= _SPREAD_BITS[cells.astype(np.uint8)] << shift
    return np.argsort(codes, kind="stable")


@kernel
def _choose_seeds(
    points: Points,
    columns: Floats,
    draws: Floats,
    first: int,
    last: int,
    chosen: Indices,
    nearest: Floats,
    running: Floats,
) -> None:
    """Draw candidates by squared distance to the seeds so far; keep the one that helps most."""
    n = len(points)
    blocks = (n + LANES - 1) // LANES
    for restart in range(first, last):
        for at in range(0, n, LANES):
            store(nearest, 0, at, where(first_lanes(n - at), np.inf, 0.0))
        seed = int(draws[0, restart, 0] * n)
        chosen[restart, 0] = seed
        for step in range(1, len(draws)):
            total = 0.0
            for block in range(blocks):
                at = block * LANES
                squares = lesser(load(nearest, 0, at), squared_distances(columns, at, points, seed))
                store(nearest, 0, at, squares)
                total += lane_sum(squares)
                running[block] = total
            least = np.inf
            for trial in range(draws.shape[2]):
                target, block = draws[step, restart, trial] * total, 0
                while block < blocks - 1 and running[block] <= target:
                    block += 1
                candidate = block * LANES
                reached = (running[block - 1] if block else 0.0) + nearest[candidate]
                while candidate < n - 1 and reached <= target:
                    candidate += 1
                    reached += nearest[candidate]
                left = filled(0.0)
                for at in range(0, n, LANES):
                    squares = squared_distances(columns, at, points, candidate)
                    left += lesser(load(nearest, 0, at), squares)
                if lane_sum(left) < least * (1 - _TIE):
                    least, seed = lane_sum(left), candidate
            chosen[restart, step] = seed


@kernel
def _restart(
    points: Points,
    columns: Floats,
    starts: Floats,
    tolerance: float,
    tie: float,
    found: Floats,
    best: Points,
    least: float,
) -> float:
    """Run Lloyd's iterations from each start. Centres that beat ``least`` replace ``best``.

    ``found`` is left with the last run's labels and squared distances. Returns the least inertia.
    """
    (n, d), k = points.shape, starts.shape[1]
    sums = np.empty((k + 1, d + 1))  # of coordinates, then the size; row k is for "no cluster yet"
    safe_until = np.empty((1, n // LANES + 1))  # the drift at which each block is looked at again
    before = np.empty((1, LANES))
    for run in range(len(starts)):
        centres = starts[run]
        for cluster in range(k + 1):
            for column in range(d + 1):
                sums[cluster, column] = 0.0
        for at in range(0, n, LANES):
            store(found, 0, at, k)
        drift, last, inertia = 0.0, False, filled(0.0)
        for iteration in range(_MOST_ITERATIONS + 1):
            every = last or iteration == 0
            for block in range((n + LANES - 1) // LANES):
                if not every and drift < safe_until[0, block]:
                    continue
                at = block * LANES
                nearest = squared_distances(columns, at, centres, 0)
                second, labels = filled(np.inf), filled(0.0)
                for cluster in range(1, k):
                    squares = squared_distances(columns, at, centres, cluster)
                    labels = where(squares < nearest * (1 - tie), cluster, labels)
                    second = lesser(second, greater(nearest, squares))
                    nearest = lesser(nearest, squares)
                # a − b = (a² − b²) / (a + b), which needs one root for the whole block.
                lead = lane_min(second * (1 - 2 * tie) - nearest)
                safe_until[0, block] = drift + lead / (2 * math.sqrt(lane_max(second)))
                real, old = first_lanes(n - at), load(found, 0, at)
                store(found, 0, at, labels)
                store(found, 1, at, nearest)
                if last:
                    inertia += where(real, nearest, 0.0)
                    continue
                changed = (labels != old) & real
                store(before, 0, 0, old)
                while changed:
                    lane = lowest_bit(changed)
                    changed &= changed - 1
                    _move(points, at + lane, int(before[0, lane]), int(found[0, at + lane]), sums)
            if last:
                break

            moved, longest, next_longest = 0.0, 0.0, 0.0
            for cluster in range(k):
                if sums[cluster, d] == 0 and _refill(points, cluster, found, sums):
                    moved = np.inf
            for cluster in range(k):
                square = 0.0
                for column in range(d if sums[cluster, d] else 0):
                    mean = sums[cluster, column] / sums[cluster, d]
                    square += (mean - centres[cluster, column]) * (mean - centres[cluster, column])
                    centres[cluster, column] = mean
                moved += square
                if square > longest:
                    longest, next_longest = square, longest
                elif square > next_longest:
                    next_longest = square
            drift += math.sqrt(longest) + math.sqrt(next_longest)
            if moved == np.inf:
                drift += 4.0 * d  # more than any distance, so that every block is looked at
            last = moved <= tolerance or iteration == _MOST_ITERATIONS - 1

        if lane_sum(inertia) < least * (1 - _TIE):
            least = lane_sum(inertia)
            for cluster in range(k):
                for column in range(d):
                    best[cluster, column] = centres[cluster, column]
    return least


@kernel
def _move(points: Points, point: int, source: int, target: int, sums: Floats) -> None:
    d = points.shape[1]
    for column in range(d):
        sums[source, column] -= points[point, column]
        sums[target, column] += points[point, column]
    sums[source, d] -= 1
    sums[target, d] += 1


@kernel
def _refill(points: Points, empty: int, found: Floats, sums: Floats) -> bool:
    """Give an empty cluster the point that was farthest from its centre, if any can be spared."""
    farthest, square = -1, 1e-26  # below this lies the rounding of a mean of copies
    for i in range(len(points)):
        if found[1, i] > square and sums[int(found[0, i]), points.shape[1]] > 1:
            farthest, square = i, found[1, i]
    if farthest >= 0:
        _move(points, farthest, int(found[0, farthest]), empty, sums)
        found[0, farthest], found[1, farthest] = empty, 0.0
    return farthest >= 0
