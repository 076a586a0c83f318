"""The adjusted Rand index, from counts of the pairs of points that share a cluster."""

from lassolab.compute.jit import lean_kernel
from lassolab.core import Indices


@lean_kernel
def joined_pairs(sizes: Indices) -> int:
    """How many pairs of points lie in one group, given the groups' sizes."""
    pairs = 0
    for size in sizes:
        pairs += size * (size - 1) // 2
    return pairs


@lean_kernel
def rand_from_pairs(both: int, first: int, second: int, n_points: int) -> float:
    """The adjusted Rand index, given the pairs joined by both, the first and the second side."""
    only_first, only_second = float(first - both), float(second - both)
    if only_first == 0 and only_second == 0:
        return 1.0
    neither = n_points * (n_points - 1) // 2 - both - only_first - only_second
    spread = first * (only_first + neither) + second * (only_second + neither)
    return 2 * (both * neither - only_first * only_second) / spread
