"""k-means for many k on one set: greedy k-means++ seeds, then Lloyd's iterations.

The first k seeds of a k-means++ run are a k-means++ seeding for k, so one run a restart serves all
k. Points lie in blocks of sixteen neighbours, and a block is skipped until the centres have moved
far enough to change one of its labels: Hamerly's bound, kept for the block instead of the point.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lassolab.compute.bitsets import lowest_bit
from lassolab.compute.jit import inner_kernel, lean_kernel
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
_SPREAD_BITS = np.array([int(f"{byte:b}", 4) for byte in range(256)], dtype=np.uint16)


class _Data(NamedTuple):
    """The points, as rows and as padded columns."""

    points: Points
    columns: Floats


class _State(NamedTuple):
    """One run of Lloyd's iterations. Row k of ``sums`` is for "no cluster yet"."""

    labels: Floats
    squares: Floats  # of each point's distance to its centre
    sums: Floats  # each cluster's sum of coordinates, and last its size
    safe_until: Floats  # the drift at which each block is looked at again
    before: Floats  # the old labels of one block
    centres: Points  # with room for the largest k
    best_centres: Points  # where the best restart so far ended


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
        width, most = columns.shape[1], max(ks)
        state = _State(
            labels=np.empty(width),
            squares=np.empty(width),
            sums=np.empty((most + 1, d + 1)),
            safe_until=np.empty(width // LANES),
            before=np.empty(LANES),
            centres=np.empty((most, d)),
            best_centres=np.empty((most, d)),
        )
        own = np.arange(job, len(ks), jobs)
        _solve(_Data(rows, columns), state, seeds, counts, own, tolerance, labels)

    thread_map(solve, range(min(jobs, len(ks)))[::-1], _TASK, progress)
    return restack(labels, positions, max(ks))


def _seeds(points: Points, k: int, random_state: int, progress: Progress) -> Floats:
    """Choose k points for each restart. A larger k only adds to them."""
    draws = np.random.default_rng(random_state).random((k, RESTARTS, _TRIALS))
    columns, chosen = as_columns(points), np.empty((RESTARTS, k), dtype=np.int64)

    def choose(span: tuple[int, int]) -> None:
        scratch = np.empty(columns.shape[1]), np.empty(columns.shape[1] // LANES)
        _choose_seeds(_Data(points, columns), draws, *span, chosen, *scratch)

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


@lean_kernel
def _choose_seeds(
    data: _Data,
    draws: Floats,
    first: int,
    last: int,
    chosen: Indices,
    nearest: Floats,
    running: Floats,
) -> None:
    """Draw candidates by squared distance to the seeds so far; keep the one that helps most."""
    points, columns = data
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


@lean_kernel
def _solve(
    data: _Data,
    state: _State,
    seeds: Floats,
    ks: Indices,
    rows: Indices,
    tolerance: float,
    labels: Labels,
) -> None:
    """Fill in these rows of ``labels``, which start as zeros."""
    for at in range(len(rows)):
        k, least = ks[rows[at]], np.inf
        if k == 1:
            continue
        centres, best = state.centres[:k], state.best_centres
        for run in range(len(seeds) + 1):
            final = run == len(seeds)  # the best restart goes on to the very end
            for cluster in range(k):
                for column in range(centres.shape[1]):
                    start = best[cluster, column] if final else seeds[run, cluster, column]
                    centres[cluster, column] = start
            until, tie = (0.0, 1e-12) if final else (tolerance, _TIE)
            inertia = _lloyd(data, state, centres, until, tie)
            if final:
                for i in range(len(data.points)):
                    labels[rows[at], i] = state.labels[i]
            elif inertia < least * (1 - _TIE):
                least = inertia
                for cluster in range(k):
                    for column in range(centres.shape[1]):
                        best[cluster, column] = centres[cluster, column]


@inner_kernel
def _lloyd(data: _Data, state: _State, centres: Points, tolerance: float, tie: float) -> float:
    """Move the centres until they settle, and give the inertia. ``state`` keeps the labels."""
    n, k = len(data.points), len(centres)
    for cluster in range(k + 1):
        for column in range(state.sums.shape[1]):
            state.sums[cluster, column] = 0.0
    for at in range(0, n, LANES):
        store(state.labels, 0, at, k)
    drift, settled = 0.0, False
    for iteration in range(_MOST_ITERATIONS + 1):
        _assign(data, state, centres, tie, drift, settled or iteration == 0)
        if settled:
            break
        moved, most = _move_centres(data.points, state, centres)
        drift += most
        settled = moved <= tolerance or iteration == _MOST_ITERATIONS - 1
    inertia = filled(0.0)
    for at in range(0, n, LANES):
        inertia += where(first_lanes(n - at), load(state.squares, 0, at), 0.0)
    return float(lane_sum(inertia))


@inner_kernel
def _assign(
    data: _Data, state: _State, centres: Points, tie: float, drift: float, every: bool
) -> None:
    """Give points their nearest centre, in every block or in those that the drift has reached."""
    n, d = data.points.shape
    for block in range((n + LANES - 1) // LANES):
        if not every and drift < state.safe_until[block]:
            continue
        at = block * LANES
        nearest = squared_distances(data.columns, at, centres, 0)
        second, labels = filled(np.inf), filled(0.0)
        for cluster in range(1, len(centres)):
            squares = squared_distances(data.columns, at, centres, cluster)
            labels = where(squares < nearest * (1 - tie), cluster, labels)
            second = lesser(second, greater(nearest, squares))
            nearest = lesser(nearest, squares)
        # a − b = (a² − b²) / (a + b), which needs one root for the whole block.
        lead = lane_min(second * (1 - 2 * tie) - nearest)
        state.safe_until[block] = drift + lead / (2 * math.sqrt(lane_max(second)))

        old = load(state.labels, 0, at)
        store(state.before, 0, 0, old)
        store(state.labels, 0, at, labels)
        store(state.squares, 0, at, nearest)
        changed = (labels != old) & first_lanes(n - at)
        while changed:  # all points that make the same move go at once
            lane = lowest_bit(changed)
            source, target = int(state.before[lane]), int(state.labels[at + lane])
            alike = changed & (old == source) & (labels == target)
            changed ^= alike
            for column in range(d + 1):
                values = load(data.columns, column, at) if column < d else filled(1.0)
                total = lane_sum(where(alike, values, 0.0))
                state.sums[source, column] -= total
                state.sums[target, column] += total


@inner_kernel
def _move_centres(points: Points, state: _State, centres: Points) -> tuple[float, float]:
    """Move each centre to its mean. Give the sum of squared moves, and of the two longest."""
    sums, d = state.sums, points.shape[1]
    moved, longest, next_longest = 0.0, 0.0, 0.0
    for cluster in range(len(centres)):
        if sums[cluster, d] == 0 and _refill(points, state, cluster):
            moved = np.inf
    for cluster in range(len(centres)):
        if sums[cluster, d] == 0:
            continue
        square = 0.0
        for column in range(d):
            mean = sums[cluster, column] / sums[cluster, d]
            square += (mean - centres[cluster, column]) * (mean - centres[cluster, column])
            centres[cluster, column] = mean
        moved += square
        shorter = square if square < longest else longest
        longest = square if square > longest else longest
        next_longest = shorter if shorter > next_longest else next_longest
    # After a refill, more than any distance, so that every block is looked at.
    beyond = 4.0 * d if moved == np.inf else 0.0
    return moved, math.sqrt(longest) + math.sqrt(next_longest) + beyond


@inner_kernel
def _refill(points: Points, state: _State, empty: int) -> bool:
    """Give an empty cluster the point that was farthest from its centre, if any can be spared."""
    labels, squares, sums, d = state.labels, state.squares, state.sums, points.shape[1]
    farthest, square = -1, 1e-26  # below this lies the rounding of a mean of copies
    for i in range(len(points)):
        if squares[i] > square and sums[int(labels[i]), d] > 1:
            farthest, square = i, squares[i]
    if farthest >= 0:
        for column in range(d + 1):
            sums[empty, column] = points[farthest, column] if column < d else 1.0
            sums[int(labels[farthest]), column] -= sums[empty, column]
        labels[farthest], squares[farthest] = empty, 0.0
    return farthest >= 0
