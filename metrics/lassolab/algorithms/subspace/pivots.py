"""Boxes round a pivot object, and their quality μ: what DOC and MINECLUS share."""

import math
from typing import NamedTuple

import numpy as np

from lassolab.compute.jit import kernel
from lassolab.core import Floats, Indices, Mask, Points
from lassolab.core.parameters import SEED, number, optional, whole

BOX_RULES = {
    "min_fraction": number(at_least=1e-6, at_most=1),
    "beta": number(above=0, below=0.5),
    "half_width": optional(number(at_least=0)),
    "n_clusters": whole(1),
    "random_state": SEED,
}

_TIE = 1e-12  # qualities this close differ only by rounding


class BestBox(NamedTuple):
    """The best box so far, which kernels improve in place.

    Its quality is μ = ln(objects) + dimensions · gain, with gain = ln(1/β).
    """

    gain: float
    quality: Floats  # one value; −inf until a box qualifies
    pivot: Indices  # one value
    dims: Mask
    needed: Indices  # for each number of dimensions, the fewest objects that beat it; never rises

    @property
    def found(self) -> bool:
        """Whether any box has qualified."""
        return bool(self.quality[0] > -math.inf)


def no_box(beta: float, min_size: int, n_objects: int, n_dims: int) -> BestBox:
    """Start a search that any box of ``min_size`` objects and one dimension or more can win."""
    needed = np.full(n_dims + 1, min_size, dtype=np.int64)
    needed[0] = n_objects + 1
    pivot, dims = np.zeros(1, dtype=np.int64), np.zeros(n_dims, dtype=np.bool_)
    return BestBox(-math.log(beta), np.array([-math.inf]), pivot, dims, needed)


@kernel
def record_box(best: BestBox, pivot: int, size: int, n_dims: int) -> None:
    """Note a box that beats the best. The caller flags its dimensions in ``best.dims``."""
    best.pivot[0] = pivot
    best.quality[0] = math.log(size) + n_dims * best.gain
    for other in range(1, len(best.needed)):
        equal = size * math.exp((n_dims - other) * best.gain) * (1 + _TIE)
        best.needed[other] = max(best.needed[other], int(min(equal + 1, best.needed[0])))


@kernel
def in_box(points: Points, objects: Indices, pivot: int, dims: Mask, half_width: float) -> Mask:
    """Flag those of the objects that lie within ``half_width`` of the pivot in all of ``dims``."""
    inside = np.empty(len(objects), dtype=np.bool_)
    for place in range(len(objects)):
        close = True
        for dim in range(len(dims)):
            if dims[dim] and abs(points[objects[place], dim] - points[pivot, dim]) > half_width:
                close = False
                break
        inside[place] = close
    return inside


def objects_in(fraction: float, n_objects: int) -> float:
    """A fraction of the objects, rounded so that 0.07 of 100 is exactly 7."""
    return round(fraction * n_objects, 9)
