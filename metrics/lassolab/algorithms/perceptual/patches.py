"""Gather dots into small patches, and link each patch to those around it."""

import math
from typing import NamedTuple, Self

import numpy as np
from scipy.spatial import Delaunay, KDTree

from lassolab.algorithms.perceptual.records import (
    Records,
    columns,
    connect,
    find_root,
    sort_by_owner,
)
from lassolab.algorithms.perceptual.scene import (
    CLOSE_NEIGHBOURS,
    LEAST_LENGTH,
    NEIGHBOUR_SCALES,
    NEIGHBOURS,
    SCALES,
    Scene,
)
from lassolab.compute.jit import lean_kernel
from lassolab.core import Floats, Indices, Mask, Points

_LARGEST_LEAST_SIZE = 12
_LONGEST_STEP = 1.3  # within a patch, in spacings of the denser dot
_REACH = 16  # patches; enough to step over a stroke that crosses another
_FLAT_ANGLE = 0.8 * np.pi  # a triangle's corner that is wider lies between the other two
# Far corners spare the triangulation the special case of patches in a line.
_CORNERS = np.array([(-9.0, -8.0), (11.0, -9.0), (0.0, 12.0)])

# Of two patches. `gap`, `x` and `y` are the length and middle of the shortest step between them.
# The contacts count the dots' neighbours on the other side. `parallel` is high if the dots run the
# same way at both ends of the step, and `along` if they run the way of the step. Were all gaps
# up to this one closed, a share of the pairs of dots would be still apart; the main gap is the
# one that typically parts a pair.
LINK = columns(
    "gap", "relative_gap", "x", "y", "close_contact", "contact", "weight",
    "pairs_still_apart", "log_gap_to_main_gap",
    parallel=NEIGHBOUR_SCALES, along=NEIGHBOUR_SCALES, log_density=SCALES,
)  # fmt: skip


class Patches(NamedTuple):
    """The smallest regions, which are merged into clusters.

    Attributes
    ----------
    patch_of
        For each dot.
    ends, links
        The two patches of each link, and its `LINK`. The links connect all patches.
    adjacent
        For each link, whether no other patch lies between its ends.
    """

    patch_of: Indices
    ends: Indices
    links: Records
    adjacent: Mask

    @classmethod
    def of(cls, scene: Scene, at_least: int = 2) -> Self:
        """Make ``at_least`` so many patches of a scene with that many dots."""
        if len(scene.dots) == 1:
            no_ends = np.zeros((0, 2), np.int64)
            return cls(np.zeros(1, np.int64), no_ends, np.zeros(0, LINK), np.zeros(0, np.bool_))
        size = min(round(math.sqrt(len(scene.dots)) / 7), _LARGEST_LEAST_SIZE)
        size = min(size, len(scene.dots) // (8 * at_least))
        steps = np.argsort(scene.distances[:, :CLOSE_NEIGHBOURS], axis=None, kind="stable")
        roots, sizes = np.arange(len(scene.dots)), np.ones(len(scene.dots), np.int64)
        _gather(
            steps,
            scene.neighbours,
            scene.distances,
            scene.texture,
            size,
            roots,
            sizes,
            sizes < size,
        )
        patch_of = np.unique(roots, return_inverse=True)[1]
        counts = np.bincount(patch_of)
        centres = np.column_stack([np.bincount(patch_of, axis) / counts for axis in scene.dots.T])
        ends, adjacent = _find_links(centres)
        links = np.zeros(len(ends), LINK)
        order, starts = sort_by_owner(patch_of, len(counts))
        _describe_links(
            scene.dots, scene.neighbours, scene.texture, patch_of, order, starts, ends, links
        )
        middles = np.column_stack([links["x"], links["y"]])
        links["log_density"][:, NEIGHBOUR_SCALES:] = scene.picture.log_density(middles)
        by_gap = np.argsort(links["gap"], kind="stable")
        _, joined = connect(ends[by_gap], counts.astype(np.float64))
        joined /= joined.sum()
        log_gaps = np.log(links["gap"])
        links["pairs_still_apart"][by_gap] = 1 - np.cumsum(joined)
        links["log_gap_to_main_gap"] = log_gaps - joined @ log_gaps[by_gap]
        return cls(patch_of, ends, links, adjacent)


def _find_links(centres: Points) -> tuple[Indices, Mask]:
    count = len(centres)

    def keys(one: Indices, other: Indices) -> Indices:
        low, high = np.minimum(one, other), np.maximum(one, other)
        return np.asarray((low * count + high)[(low < high) & (high < count)])

    places = np.vstack([centres, _CORNERS])
    corners = Delaunay(places).simplices.astype(np.int64)
    starts, ends = corners[:, [1, 2, 0]], corners[:, [2, 0, 1]]  # of the side opposite each corner
    as_complex = places[:, 0] + 1j * places[:, 1]
    to_starts, to_ends = (as_complex[tips] - as_complex[corners] for tips in (starts, ends))
    turns = to_starts * to_ends.conj()
    is_flat = np.abs(np.angle(turns)) > _FLAT_ANGLE
    sides = np.setdiff1d(keys(starts, ends), keys(starts[is_flat], ends[is_flat]))
    nearest = KDTree(centres).query(centres, min(_REACH + 1, count))[1]
    own = np.arange(count)[:, None]
    # The triangulation leaves out a centre that coincides with another.
    adjacent = np.append(sides, keys(own, nearest[:, :2]))
    linked, first = np.unique(np.append(adjacent, keys(own, nearest)), return_index=True)
    return np.column_stack(np.divmod(linked, count)), first < len(adjacent)


@lean_kernel
def _gather(
    steps: Indices,
    neighbours: Indices,
    distances: Floats,
    texture: Records,
    size: int,
    parent: Indices,
    counts: Indices,
    seeking: Mask,
) -> None:
    """Single linkage, in which a patch stops seeking others once it has ``size`` dots."""
    ranks = min(CLOSE_NEIGHBOURS, neighbours.shape[1])
    for step in steps:
        dot, rank = step // ranks, step % ranks
        one, other = dot, neighbours[dot, rank]
        longest = _LONGEST_STEP * min(texture[one]["spacing"], texture[other]["spacing"])
        one, other = find_root(parent, one), find_root(parent, other)
        if one == other or not seeking[one]:
            continue
        if distances[dot, rank] > longest or counts[one] + counts[other] > 3 * size:
            seeking[one] = False  # its next choice might lie across a gap
            continue
        parent[one] = other
        counts[other] += counts[one]
        seeking[other] = seeking[other] and counts[other] < size
    for dot in range(len(parent)):
        parent[dot] = find_root(parent, dot)


@lean_kernel
def _describe_links(
    dots: Points,
    neighbours: Indices,
    texture: Records,
    patch_of: Indices,
    order: Indices,
    starts: Indices,
    ends: Indices,
    out: Records,
) -> None:
    for at in range(len(ends)):
        link, one, other = out[at], ends[at, 0], ends[at, 1]
        shortest, start, end = np.inf, 0, 0
        for i in range(starts[one], starts[one + 1]):
            for j in range(starts[other], starts[other + 1]):
                dx = dots[order[i], 0] - dots[order[j], 0]
                dy = dots[order[i], 1] - dots[order[j], 1]
                if dx * dx + dy * dy < shortest:
                    shortest, start, end = dx * dx + dy * dy, order[i], order[j]
        close_contact = contact = 0
        for side in range(2):
            own, across = ends[at, side], ends[at, 1 - side]
            for i in range(starts[own], starts[own + 1]):
                for rank in range(neighbours.shape[1]):
                    crosses = patch_of[neighbours[order[i], rank]] == across
                    contact += crosses
                    close_contact += crosses and rank < CLOSE_NEIGHBOURS
        first, second = texture[start], texture[end]
        gap = math.sqrt(shortest) + LEAST_LENGTH
        relative_gap = gap / math.sqrt(first["spacing"] * second["spacing"])
        link["gap"], link["relative_gap"] = gap, relative_gap
        link["x"] = (dots[start, 0] + dots[end, 0]) / 2
        link["y"] = (dots[start, 1] + dots[end, 1]) / 2
        link["close_contact"], link["contact"] = close_contact, contact
        link["weight"] = close_contact + 0.1 * contact + 1 / (1 + relative_gap) ** 4
        dx, dy = dots[start, 0] - dots[end, 0], dots[start, 1] - dots[end, 1]
        cos, sin = (dx * dx - dy * dy) / shortest, 2 * dx * dy / shortest
        for scale in range(NEIGHBOUR_SCALES):
            cos1, sin1 = first["direction_cos"][scale], first["direction_sin"][scale]
            cos2, sin2 = second["direction_cos"][scale], second["direction_sin"][scale]
            link["parallel"][scale] = cos1 * cos2 + sin1 * sin2
            link["along"][scale] = min(cos * cos1 + sin * sin1, cos * cos2 + sin * sin2)
            # In the middle of a gap, the neighbours are half of the gap farther away.
            area = math.exp(-(first["log_density"][scale] + second["log_density"][scale]) / 2)
            count = NEIGHBOURS if scale else CLOSE_NEIGHBOURS
            link["log_density"][scale] = -math.log(area + shortest / (4 * count))
