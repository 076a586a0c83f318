"""Reduce any number of points to a bounded picture of dots, and describe their texture."""

import math

import numpy as np
from scipy.spatial import KDTree

from lassolab.algorithms.perceptual.density import BLUR_WIDTHS, BlurredPicture
from lassolab.algorithms.perceptual.records import Records, columns
from lassolab.compute.jit import lean_kernel
from lassolab.compute.threads import thread_count
from lassolab.core import Floats, Indices, Points
from lassolab.core.box import bounding_box

MOST_DOTS = 20_000
STEPS = 2**16  # places along the longer side of the picture
LEAST_LENGTH = 3e-4  # nothing shorter than this share of the picture can be seen
NEIGHBOURS, CLOSE_NEIGHBOURS = 20, 6
# Density is measured among the close neighbours, among all neighbours, and under each blur.
NEIGHBOUR_SCALES = 2
SCALES = NEIGHBOUR_SCALES + len(BLUR_WIDTHS)
_FAR = 25  # times the size of the rest, a picture's strays would shrink it to a speck
_LEAST_FOR_STRAYS = 10  # points; among fewer, the outermost are a large part of the picture

# Of a dot. `linearity` is 1 on a thin line, and the line's direction is a vector of that length at
# twice its angle, so that opposite directions are equal. `lopsidedness` is high at an edge.
TEXTURE = columns(
    "spacing", "evenness", "lopsidedness",
    linearity=NEIGHBOUR_SCALES, direction_cos=NEIGHBOUR_SCALES, direction_sin=NEIGHBOUR_SCALES,
    log_density=SCALES,
)  # fmt: skip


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
    dots, dot_of, mass
        The distinct points, or a sample of `MOST_DOTS` of them; each point's nearest dot; and the
        number of points that each dot stands for.
    neighbours, distances
        Each dot's nearest other dots, nearest first.
    texture
        A `TEXTURE` for each dot.
    """

    def __init__(self, points: Points, most_dots: int = MOST_DOTS) -> None:
        lattice, self.dot_of, counts = snap(_without_far_strays(points))
        self.dots = places = lattice / STEPS
        if len(places) > most_dots:
            sample = np.sort(np.random.default_rng(0).choice(len(places), most_dots, replace=False))
            self.dots, counts = places[sample], counts[sample]
        tree = KDTree(self.dots)
        if len(places) > most_dots:
            self.dot_of = tree.query(places, workers=thread_count())[1][self.dot_of]
        self.mass: Floats = np.bincount(self.dot_of).astype(np.float64)
        self.picture = BlurredPicture(self.dots, counts.astype(np.float64))
        self.texture = np.zeros(len(self.dots), TEXTURE)
        if len(self.dots) > 1:
            ranks = np.arange(2, min(NEIGHBOURS + 1, len(self.dots)) + 1)
            distances, self.neighbours = tree.query(self.dots, ranks)
            self.distances: Floats = distances + LEAST_LENGTH
            _describe_texture(self.dots, self.neighbours, self.distances, self.texture)
            self.texture["log_density"][:, NEIGHBOUR_SCALES:] = self.picture.log_density(self.dots)


def _without_far_strays(points: Points) -> Points:
    """Bring the outermost 1% near if they are very far, as someone would zoom in on the rest."""
    n, halves = len(points), points / 2
    strays = max((n + 50) // 100, 1) if n >= _LEAST_FOR_STRAYS else 0
    low, high = np.partition(halves.T, [strays, n - 1 - strays])[:, [strays, n - 1 - strays]].T
    size, (least, most) = (high - low).max(), bounding_box(halves)
    if not 0 < size < (most - least).max() / _FAR:
        return points
    return np.clip(halves, low - size / 2, high + size / 2)


@lean_kernel
def _describe_texture(dots: Points, neighbours: Indices, distances: Floats, out: Records) -> None:
    for dot in range(len(dots)):
        texture = out[dot]
        for scale in range(NEIGHBOUR_SCALES):
            count = min(NEIGHBOURS if scale else CLOSE_NEIGHBOURS, neighbours.shape[1])
            x = y = xx = xy = yy = reach = 0.0
            for rank in range(count):
                dx = dots[neighbours[dot, rank], 0] - dots[dot, 0]
                dy = dots[neighbours[dot, rank], 1] - dots[dot, 1]
                x, y, xx, xy, yy = x + dx, y + dy, xx + dx * dx, xy + dx * dy, yy + dy * dy
                reach += distances[dot, rank] / count
            texture["lopsidedness"] = math.sqrt(x * x + y * y) / (count * reach)
            xx -= x * x / (count + 1)
            xy -= x * y / (count + 1)
            yy -= y * y / (count + 1)
            cos, sin = (xx - yy) / (xx + yy), 2 * xy / (xx + yy)
            texture["direction_cos"][scale], texture["direction_sin"][scale] = cos, sin
            texture["linearity"][scale] = math.sqrt(cos * cos + sin * sin)
            texture["log_density"][scale] = math.log(count / (reach * reach))
            if scale == 0:
                texture["spacing"] = reach
                texture["evenness"] = distances[dot, 0] / reach
