"""Reduce any number of points to a bounded picture: dots, and small groups of dots."""

from functools import cached_property

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from lassolab.core import Floats, Indices, Points
from lassolab.core.box import bounding_box

MOST_DOTS = 1500
MOST_GROUPS = 160
STEPS = 2**16  # places along the longer side of the picture
LEAST_LENGTH = 1e-3  # nothing shorter than this share of the picture can be seen
_FAR = 25  # times the size of the rest, a picture's strays would shrink it to a speck


def snap(points: Points) -> tuple[Indices, Indices, Indices]:
    """Round to a fine lattice over the bounding box, which forgets origin, unit and order.

    Returns the sorted distinct places, the place of each point, and the points at each place.
    """
    low, high = (corner / 2 for corner in bounding_box(points))  # halves cannot overflow
    unit = (points / 2 - low) / ((high - low).max() or 1.0)
    # An irrational offset keeps round coordinates off the edges between lattice places.
    x, y = (unit * (STEPS - 1) + 2**-1.5).astype(np.int64).T
    keys, place_of, counts = np.unique(x * STEPS + y, return_inverse=True, return_counts=True)
    return np.column_stack(np.divmod(keys, STEPS)), place_of, counts


class Scene:
    """A set as the model sees it, scaled so that its longer side is 1.

    Attributes
    ----------
    places, counts, place_of
        The distinct places of the points, the number of points at each, and each point's place.
    dots, dot_mass, dot_of
        At most `MOST_DOTS` places that stand for the points, their numbers of points, and the dot
        of each point. A small set's dots are its distinct points.
    centres, mass, group_of
        The same for at most `MOST_GROUPS` compact groups, with the group of each dot.
    """

    def __init__(self, points: Points) -> None:
        lattice, self.place_of, self.counts = snap(_without_far_strays(points))
        self.n = len(points)
        self.places = lattice / STEPS
        cell_of = _cells(lattice)
        self.dot_of = cell_of[self.place_of]
        self.dots, self.dot_mass = _pool(self.places, self.counts, cell_of)
        self.group_of = _groups(self.dots)
        self.centres, self.mass = _pool(self.dots, self.dot_mass, self.group_of)

    def group_mean(self, of_dots: Floats) -> Floats:
        """Average a value of the dots over each group's points."""
        return np.bincount(self.group_of, of_dots * self.dot_mass) / self.mass

    @cached_property
    def distances(self) -> Floats:
        """Between the centres of each two groups."""
        distances: Floats = cdist(self.centres, self.centres)
        return distances

    @cached_property
    def gaps(self) -> Floats:
        """Between the nearest dots of each two groups."""
        order = np.argsort(self.group_of, kind="stable")
        starts = np.searchsorted(self.group_of[order], np.arange(len(self.mass)))
        dots = self.dots[order]
        to_dots = [cdist(own, dots, "sqeuclidean").min(0) for own in np.split(dots, starts[1:])]
        gaps: Floats = np.sqrt(np.minimum.reduceat(to_dots, starts, axis=1))
        return gaps

    @cached_property
    def reaches(self) -> Floats:
        """From each dot to its 1st to 12th nearest dots, or to the farthest if there are fewer."""
        ranks = np.minimum(np.arange(2, 14), len(self.dots))
        reaches: Floats = KDTree(self.dots).query(self.dots, ranks)[0] + LEAST_LENGTH
        return reaches

    @cached_property
    def spacing(self) -> Floats:
        """The usual distance between neighbouring dots in each group."""
        return np.exp(self.group_mean(np.log(self.reaches[:, 1:4].mean(axis=1))))


def _without_far_strays(points: Points) -> Points:
    """Bring the outermost 1% near if they are very far, as someone would zoom in on the rest."""
    n, halves = len(points), points / 2
    strays = (n + 50) // 100
    low, high = np.partition(halves.T, [strays, n - 1 - strays])[:, [strays, n - 1 - strays]].T
    size, (least, most) = (high - low).max(), bounding_box(halves)
    if not 0 < size < (most - least).max() / _FAR:
        return points
    return np.clip(halves, low - size / 2, high + size / 2)


def _cells(lattice: Indices) -> Indices:
    """Number the occupied cells of the finest square grid that has at most `MOST_DOTS` of them."""
    if len(lattice) <= MOST_DOTS:
        return np.arange(len(lattice))
    x, y = lattice.T.copy()

    def grid(side: int) -> tuple[Indices, Indices]:
        cells = x * side // STEPS * side + y * side // STEPS
        return cells, np.flatnonzero(np.bincount(cells))

    coarse, fine = int(MOST_DOTS**0.5), 512
    while fine - coarse > 1 + coarse // 20:
        side = round((coarse * fine) ** 0.5)
        coarse, fine = (side, fine) if len(grid(side)[1]) <= MOST_DOTS else (coarse, side)
    cells, occupied = grid(coarse)
    return np.searchsorted(occupied, cells)


def _groups(dots: Points) -> Indices:
    if len(dots) <= MOST_GROUPS:
        return np.arange(len(dots))
    tree = linkage(dots, "ward")
    tree[:, 2] = np.arange(len(tree))  # tied heights must not cost groups
    groups: Indices = fcluster(tree, MOST_GROUPS, "maxclust").astype(np.int64) - 1
    return groups


def _pool(places: Points, mass: Floats | Indices, owner: Indices) -> tuple[Points, Floats]:
    total = np.bincount(owner, mass).astype(np.float64)
    return np.column_stack([np.bincount(owner, mass * axis) / total for axis in places.T]), total
