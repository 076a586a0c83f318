"""Work from a sample where the time would grow with the square of the number of points."""

import numpy as np

from lassolab.core import Indices, Labels, Points, renumber

SAMPLE_SIZE = 20_000  # in `score`, which must finish on any set


def sample_rows(n: int, size: int | None, random_state: int | None) -> Indices | None:
    """The sorted rows of a seeded sample, or None if all points are to be used."""
    if size is None or n <= size:
        return None
    return np.sort(np.random.default_rng(random_state).permutation(n)[:size])


def nearest_rows(known: Points, others: Points) -> Indices:
    """For each of the others, the row of the nearest known point."""
    from scipy.spatial import KDTree

    rows: Indices = KDTree(known).query(others)[1]
    return rows


def take_points(stack: Labels, rows: Indices) -> Labels:
    """The stack of partitions of these points, with clusters numbered as a stack has them."""
    return np.array([renumber(labels[rows]) for labels in stack])


def sample_note(size: int) -> str:
    """Follows a method's name in the notes of a ranking."""
    return f"worked from a sample of {size:,} points"
