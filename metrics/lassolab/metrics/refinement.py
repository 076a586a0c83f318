"""The common refinement of many labelings: the cells of points that all of them treat alike."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lassolab.compute.jit import lean_kernel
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
    rows, n = stacked.shape
    bits = max(1, (2 * n - 1).bit_length())
    cell_of, firsts = np.empty(n, np.int32), np.empty(n, np.int64)
    hashes, slots = np.zeros(n, np.uint64), np.zeros(1 << bits, np.int32)
    cells = _find_cells(stacked, hashes, slots, bits, cell_of, firsts)
    labels = np.empty((rows, cells), np.int32)
    _label_cells(stacked, firsts, np.zeros(n + 1, np.int32), labels)
    return Refinement(cell_of, np.bincount(cell_of), labels)


@lean_kernel
def _find_cells(
    stacked: Labels,
    hashes: NDArray[np.uint64],
    slots: Labels,
    bits: int,
    cell_of: Labels,
    firsts: Indices,
) -> int:
    """Look each point's column of labels up in a hash table of the columns seen so far.

    A slot holds one more than a cell's number. Gives the number of cells.
    """
    (rows, n), cells = stacked.shape, 0
    for row in range(rows):
        for i in range(n):
            hashes[i] = (hashes[i] + np.uint64(stacked[row, i] + 2)) * np.uint64(0x9E3779B97F4A7C15)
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
    return cells


@lean_kernel
def _label_cells(stacked: Labels, firsts: Indices, numbers: Labels, labels: Labels) -> None:
    """``numbers`` holds one more than each label's new number, and is left as zeros."""
    for row in range(len(labels)):
        k = 0
        for cell in range(labels.shape[1]):
            label = stacked[row, firsts[cell]] + 1
            if label > 0 and numbers[label] == 0:
                k += 1
                numbers[label] = k
            labels[row, cell] = numbers[label] - 1
        for cell in range(labels.shape[1]):
            numbers[stacked[row, firsts[cell]] + 1] = 0
