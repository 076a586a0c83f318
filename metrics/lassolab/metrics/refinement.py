"""The common refinement of many labelings: the cells of points that all of them treat alike."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lassolab.compute.jit import kernel
from lassolab.core import Indices, Labels, renumber


class Refinement(NamedTuple):
    """Cells are numbered in the order of their first points."""

    cell_of: Labels  # for each point
    sizes: Indices  # for each cell
    labels: Labels  # shape (labelings, cells); clusters count from 0 without gaps, −1 is none


def common_refinement(labelings: Sequence[Labels]) -> Refinement:
    """Group the points that share a label (−1 included) in each of one or more labelings."""
    stacked = np.array(labelings, dtype=np.int32)
    if stacked.max(initial=0) >= stacked.shape[1]:
        stacked = np.array([renumber(labels) for labels in stacked])
    return Refinement(*_refine(stacked))


@kernel
def _refine(stacked: Labels) -> tuple[Labels, Indices, Labels]:
    """Look each point's column of labels up in a hash table of the columns seen so far."""
    rows, n = stacked.shape
    hashes = np.zeros(n, np.uint64)
    for row in range(rows):
        for i in range(n):
            hashes[i] = (hashes[i] + np.uint64(stacked[row, i] + 2)) * np.uint64(0x9E3779B97F4A7C15)
    bits = 1
    while 1 << bits < 2 * n:
        bits += 1
    slots = np.zeros(1 << bits, np.int32)  # one more than a cell's number
    cell_of = np.empty(n, np.int32)
    firsts, sizes, cells = np.empty(n, np.int64), np.zeros(n, np.int64), 0
    for i in range(n):
        slot = np.int64(hashes[i] >> np.uint64(64 - bits))
        while slots[slot]:
            first, row = firsts[slots[slot] - 1], 0
            if hashes[first] == hashes[i]:
                while row < rows and stacked[row, first] == stacked[row, i]:
                    row += 1
            if row == rows:
                break
            slot = (slot + 1) & (len(slots) - 1)
        if slots[slot] == 0:
            firsts[cells] = i
            cells += 1
            slots[slot] = cells
        cell_of[i] = slots[slot] - 1
        sizes[cell_of[i]] += 1

    labels = np.empty((rows, cells), np.int32)
    numbers = np.zeros(n + 1, np.int32)  # one more than each label's new number
    for row in range(rows):
        k = 0
        for cell in range(cells):
            label = stacked[row, firsts[cell]] + 1
            if label > 0 and numbers[label] == 0:
                k += 1
                numbers[label] = k
            labels[row, cell] = numbers[label] - 1
        for cell in range(cells):
            numbers[stacked[row, firsts[cell]] + 1] = 0
    return cell_of, sizes[:cells], labels
