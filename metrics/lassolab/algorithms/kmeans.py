"""k-means for many k on one set: greedy k-means++ seeds, then Lloyd's iterations.

The first k seeds of a k-means++ run are a k-means++ seeding for k, so one run a restart serves all
k. Points lie in blocks of sixteen neighbours, and a block is skipped until the centres have moved
far enough to change one of its labels: Hamerly's bound, kept for the block instead of the point.
"""

import math
from collections.abc import Sequence

import numpy as np

from lassolab.compute.bitsets import lowest_bit
from lassolab.compute.jit import kernel
from lassolab.compute.slices import STEPS_IN_A_SLICE, slices
from lassolab.compute.threads import thread_count, thread_map
from lassolab.core import Floats, Indices, Labels, Points, Progress, silent
from lassolab.core.box import bounding_box
from lassolab.metrics.geometry import Frame, restack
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

RESTARTS = 10

_TRIALS = 4  # candidates for each seed
_MOST_ITERATIONS = 300
_SETTLED = 1e-4  # a restart ends when the centres' squared moves are this share of the variance
# To win, a later centre, seed or restart must be better by this share. Ties on a grid then fall
# the same way however the coordinates were rounded.
_TIE = 2e-6
_WORTH_THREADS = 100_000  # coordinates times centres: about a millisecond
_TASK = "k-means"
# Rows of the notes: the drift at which each block is looked at again, and a block's old labels.
_SAFE_UNTIL, _BEFORE = range(2)
_SPREAD_BITS = np.array([int(f"{byte:b}", 4) for byte in range(256)], dtype=np.uint16)


def kmeans_partitions(
    frame: Frame, ks: Sequence[int], random_state: int = 0, progress: Progress = silent
) -> Labels:
    """Stack the best of ten restarts for each k, run on until no label changes.

    The result for one k does not depend on the others. There are fewer than k clusters only if
    there are fewer distinct points.
    """
    points, counts = frame.points, np.array(ks, dtype=np.int64)
    n, d = points.shape
    seeds = _seeds(points, max(ks), random_state, progress)
    order = _neighbours_together(points)
    rows, positions = points[order], np.empty_like(order)
    positions[order] = np.arange(n)
    columns = as_columns(rows)
    tolerance = _SETTLED * float(columns[:, :n].var(axis=1).sum()) / d
    labels = np.zeros((len(ks), n), dtype=np.int32)
    steps = sum(ks) * points.size
    jobs = max(thread_count() if steps > _WORTH_THREADS else 1, 100 * steps // STEPS_IN_A_SLICE)

    def solve(job: int) -> None:
        scratch = (
            np.empty((2, columns.shape[1])),
            np.empty((2, max(ks), d)),
            np.empty((max(ks) + 1, d + 1)),
            np.empty((2, n // LANES + LANES)),
        )
        _solve(rows, columns, seeds, counts, job, jobs, tolerance, labels, *scratch)

    thread_map(solve, range(min(jobs, len(ks)))[::-1], _TASK, progress)
    return restack(labels, positions, max(ks))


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
def _solve(
    points: Points,
    columns: Floats,
    seeds: Floats,
    ks: Indices,
    first: int,
    stride: int,
    tolerance: float,
    labels: Labels,
    found: Floats,
    centres: Floats,
    sums: Floats,
    notes: Floats,
) -> None:
    """Fill in every so many rows of ``labels``. ``centres`` holds this run's, then the best's."""
    for row in range(first, len(ks), stride):
        k, least = ks[row], np.inf
        for run in range(len(seeds) + 1 if k > 1 else 0):
            final = run == len(seeds)  # the best restart goes on to the very end
            for cluster in range(k):
                for column in range(points.shape[1]):
                    start = centres[1, cluster, column] if final else seeds[run, cluster, column]
                    centres[0, cluster, column] = start
            until, tie = (0.0, 1e-12) if final else (tolerance, _TIE)
            inertia = _lloyd(points, columns, centres[0], k, until, tie, found, sums, notes)
            if final:
                for i in range(len(points)):
                    labels[row, i] = found[0, i]
            elif inertia < least * (1 - _TIE):
                least = inertia
                for cluster in range(k):
                    for column in range(points.shape[1]):
                        centres[1, cluster, column] = centres[0, cluster, column]


@kernel
def _lloyd(
    points: Points,
    columns: Floats,
    centres: Points,
    k: int,
    tolerance: float,
    tie: float,
    found: Floats,
    sums: Floats,
    notes: Floats,
) -> float:
    """Move the first k centres until they settle, and give the inertia.

    ``found`` is left with the labels and squared distances. ``sums`` holds each cluster's sum of
    coordinates and its size; row k is for "no cluster yet".
    """
    n, d = points.shape
    for cluster in range(k + 1):
        for column in range(d + 1):
            sums[cluster, column] = 0.0
    for at in range(0, n, LANES):
        store(found, 0, at, k)
    drift, last, inertia = 0.0, False, filled(0.0)
    for iteration in range(_MOST_ITERATIONS + 1):
        every = last or iteration == 0
        for block in range((n + LANES - 1) // LANES):
            if not every and drift < notes[_SAFE_UNTIL, block]:
                continue
            at = block * LANES
            nearest = squared_distances(columns, at, centres, 0)
            second, labels = filled(np.inf), filled(0.0)
            for cluster in range(1, k):
                squares = squared_distances(columns, at, centres, cluster)
                labels = where(squares < nearest * (1 - tie), cluster, labels)
                second = lesser(second, greater(nearest, squares))
                nearest = lesser(nearest, squares)
            real, old = first_lanes(n - at), load(found, 0, at)
            store(found, 0, at, labels)
            store(found, 1, at, nearest)
            if last:
                inertia += where(real, nearest, 0.0)
                continue
            # a − b = (a² − b²) / (a + b), which needs one root for the whole block.
            lead = lane_min(second * (1 - 2 * tie) - nearest)
            notes[_SAFE_UNTIL, block] = drift + lead / (2 * math.sqrt(lane_max(second)))
            changed = (labels != old) & real
            store(notes, _BEFORE, 0, old)
            while changed:  # all points that make the same move go at once
                lane = lowest_bit(changed)
                source, target = int(notes[_BEFORE, lane]), int(found[0, at + lane])
                alike = changed & (old == source) & (labels == target)
                changed ^= alike
                for column in range(d + 1):
                    values = load(columns, column, at) if column < d else filled(1.0)
                    total = lane_sum(where(alike, values, 0.0))
                    sums[source, column] -= total
                    sums[target, column] += total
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
            shorter = square if square < longest else longest
            longest = square if square > longest else longest
            next_longest = shorter if shorter > next_longest else next_longest
        drift += math.sqrt(longest) + math.sqrt(next_longest)
        if moved == np.inf:
            drift += 4.0 * d  # more than any distance, so that every block is looked at
        last = moved <= tolerance or iteration == _MOST_ITERATIONS - 1
    return float(lane_sum(inertia))


@kernel
def _refill(points: Points, empty: int, found: Floats, sums: Floats) -> bool:
    """Give an empty cluster the point that was farthest from its centre, if any can be spared."""
    farthest, square = -1, 1e-26  # below this lies the rounding of a mean of copies
    for i in range(len(points)):
        if found[1, i] > square and sums[int(found[0, i]), points.shape[1]] > 1:
            farthest, square = i, found[1, i]
    if farthest >= 0:
        source, d = int(found[0, farthest]), points.shape[1]
        for column in range(d + 1):
            sums[empty, column] = points[farthest, column] if column < d else 1.0
            sums[source, column] -= sums[empty, column]
        found[0, farthest], found[1, farthest] = empty, 0.0
    return farthest >= 0
