"""MINECLUS's search: each pivot's best subspace, found exactly by branch and bound."""

import math
from typing import NamedTuple

import numpy as np

from lassolab.algorithms.subspace.budget import Budget
from lassolab.algorithms.subspace.pivots import BestBox, no_box, record_box
from lassolab.algorithms.subspace.ranges import RangeIndex, find_close, index_ranges
from lassolab.compute.bitsets import NONE, Bits, pack, popcount
from lassolab.compute.jit import kernel
from lassolab.core import Floats, Indices, Mask, Points
from lassolab.core.limits import MAX_PIVOT_STEPS

_STEPS_PER_SET = 16  # the overhead of one intersection, in words
# A ceiling is sought this many dimensions' worth below the best box, so that it lasts a while.
_CEILING_MARGIN = 2
_SMALL_INDEX = 512  # below this many objects, a new index saves less than it costs


class _Objects(NamedTuple):
    """The objects among which boxes are sought."""

    points: Points
    ranges: RangeIndex
    alive: Bits  # those of the indexed objects that are in no box yet
    half_width: float


class _Tree(NamedTuple):
    """The stack of the search round one pivot. All but ``path`` have a row for each depth."""

    path: Indices  # the dimensions taken so far
    path_lengths: Indices
    members: Bits
    branch_dims: Indices  # the dimensions that a node may add
    branch_sizes: Indices  # and the objects that each would keep
    n_branches: Indices
    next_branch: Indices


def _empty_tree(d: int, n_words: int) -> _Tree:
    path, path_lengths, n_branches, next_branch = np.empty((4, d + 2), dtype=np.int64)
    branch_dims, branch_sizes = np.empty((2, d + 2, d), dtype=np.int64)
    members = np.empty((d + 2, n_words), dtype=np.uint64)
    return _Tree(path, path_lengths, members, branch_dims, branch_sizes, n_branches, next_branch)


class BoxSearch:
    """Finds best boxes among fewer and fewer of the points."""

    def __init__(self, points: Points, half_width: float, beta: float, min_size: int) -> None:
        self._points, self._half_width = points, half_width
        self._beta, self._min_size = beta, min_size
        # As objects only leave, no box of a pivot can beat what it could not beat before.
        self._ceilings = np.full(len(points), np.inf)
        self._budget = Budget("MINECLUS", "Lower half_width, or raise beta or min_fraction.")
        self._indexed = np.arange(len(points))
        self._index = index_ranges(points)

    def best_box(self, remaining: Mask, pivots: Indices) -> BestBox:
        """Find the box of highest quality among the flagged objects, the first pivot's on ties."""
        n_remaining = int(np.count_nonzero(remaining))
        if len(self._indexed) > max(2 * n_remaining, _SMALL_INDEX):
            self._indexed = np.flatnonzero(remaining)
            self._index = index_ranges(self._points[self._indexed])
        alive = pack(remaining[self._indexed])
        objects = _Objects(self._points, self._index, alive, self._half_width)
        d = self._points.shape[1]
        tree, best = _empty_tree(d, len(alive)), no_box(self._beta, self._min_size, n_remaining, d)
        steps_per_call, done = self._budget.steps_per_call, 0
        while done < len(pivots):
            searched = _search_pivots(
                objects, pivots[done:], self._ceilings, tree, steps_per_call, MAX_PIVOT_STEPS, best
            )
            if searched < 0:
                raise self._budget.refusal(MAX_PIVOT_STEPS, "steps of search round one pivot")
            done += searched
        return best


@kernel
def _search_pivots(
    objects: _Objects,
    pivots: Indices,
    ceilings: Floats,
    tree: _Tree,
    steps_per_call: int,
    max_steps: int,
    best: BestBox,
) -> int:
    """Search pivots for a short while. Returns how many are done, or −1 if one took too long."""
    points, ranges, alive, half_width = objects
    d, n_words = points.shape[1], len(alive)
    close = np.empty((d, n_words), dtype=np.uint64)
    n_digits = 1
    while d >> n_digits:
        n_digits += 1
    digits = np.empty((n_digits + 1, n_words), dtype=np.uint64)
    steps = 0
    for turn in range(len(pivots)):
        pivot = pivots[turn]
        if ceilings[pivot] <= best.quality[0]:
            continue
        find_close(ranges, points[pivot], half_width, close)
        _count_close_dims(close, digits)
        size, ceiling = _keep_promising(digits, alive, best, tree.members[1])
        if size:
            taken = _descend(close, size, tree, pivot, max_steps, best)
            if taken > max_steps:
                return -1
            steps += taken
        ceilings[pivot] = min(ceiling, best.quality[0])
        steps += d * n_digits * (n_words + _STEPS_PER_SET)
        if steps > steps_per_call:
            return turn + 1
    return len(pivots)


@kernel
def _count_close_dims(close: Bits, digits: Bits) -> None:
    """Put binary digit i of every object's number of close dimensions in row i of ``digits``."""
    d, n_words = close.shape
    carry = digits[-1]
    for digit in range(len(digits)):
        for word in range(n_words):
            digits[digit, word] = NONE
    for dim in range(d):
        for word in range(n_words):
            carry[word] = close[dim, word]
        digit = 0
        while (dim + 1) >> digit:
            for word in range(n_words):
                old = digits[digit, word]
                digits[digit, word] = old ^ carry[word]
                carry[word] &= old
            digit += 1


@kernel
def _keep_promising(digits: Bits, alive: Bits, best: BestBox, kept: Bits) -> tuple[int, float]:
    """Keep the objects that are close in enough dimensions to be in a winning box.

    Returns their number, or 0 if no box can win, and a ceiling on the quality of any box.
    """
    needed, gain, n_words = best.needed, best.gain, len(alive)
    ceiling, log_size = best.quality[0] - _CEILING_MARGIN * gain, math.log(needed[0])
    for n_dims in range(1, len(needed)):
        if log_size + n_dims * gain <= ceiling:
            continue
        for word in range(n_words):
            kept[word] = ~NONE
        for digit in range(len(digits) - 1):  # "at least n_dims", from the lowest digit up
            if n_dims >> digit & 1:
                for word in range(n_words):
                    kept[word] &= digits[digit, word]
            else:
                for word in range(n_words):
                    kept[word] |= digits[digit, word]
        size = 0
        for word in range(n_words):
            kept[word] &= alive[word]
            size += popcount(kept[word])
        if size >= needed[n_dims]:
            return size, math.inf
        log_size = math.log(size) if size else -math.inf
        ceiling = max(ceiling, log_size + n_dims * gain)
    return 0, ceiling


@kernel
def _descend(close: Bits, size: int, tree: _Tree, pivot: int, max_steps: int, best: BestBox) -> int:
    """Search depth first from the ``size`` objects in ``tree.members[1]``, and count the steps.

    A node lists the dimensions it may add, those that keep most objects first. A branch takes one
    of them, and may then add only those listed before it, which bounds its quality.
    """
    d, n_words = close.shape
    needed = best.needed
    path, path_lengths, members, branch_dims, branch_sizes, n_branches, next_branch = tree
    for dim in range(d):
        branch_dims[0, dim] = dim
    depth, n_offered, n_dims, steps = 1, d, 0, 0
    while steps <= max_steps:
        steps += (n_offered + 1) * (n_words + _STEPS_PER_SET)
        most, listed = n_dims + n_offered, 0
        for offer in range(n_offered - 1, -1, -1):
            dim, count = branch_dims[depth - 1, offer], 0
            for word in range(n_words):
                count += popcount(members[depth, word] & close[dim, word])
            if count == size:  # it costs nothing, so every best box below here has it
                path[n_dims] = dim
                n_dims += 1
            elif count >= needed[most]:
                place = listed
                while place and branch_sizes[depth, place - 1] < count:
                    branch_dims[depth, place] = branch_dims[depth, place - 1]
                    branch_sizes[depth, place] = branch_sizes[depth, place - 1]
                    place -= 1
                branch_dims[depth, place], branch_sizes[depth, place] = dim, count
                listed += 1
            else:
                most -= 1
                if size < needed[most]:
                    listed = 0
                    break
        if size >= needed[n_dims]:
            record_box(best, pivot, size, n_dims)
            for dim in range(d):
                best.dims[dim] = False
            for place in range(n_dims):
                best.dims[path[place]] = True
        path_lengths[depth], n_branches[depth], next_branch[depth] = n_dims, listed, 0

        while True:
            n_offered = next_branch[depth]
            if n_offered == n_branches[depth]:
                depth -= 1
                if depth == 0:
                    return int(steps)
                continue
            next_branch[depth] += 1
            size, n_dims = branch_sizes[depth, n_offered], path_lengths[depth] + 1
            if size >= needed[n_dims + n_offered]:
                break
        dim = path[n_dims - 1] = branch_dims[depth, n_offered]
        for word in range(n_words):
            members[depth + 1, word] = members[depth, word] & close[dim, word]
        depth += 1
    return steps
