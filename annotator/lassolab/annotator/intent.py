"""What a stroke means, given the clusters that are already there.

The judgement is made once, as the stroke ends, and the `Action` records its outcome. So a stored
log never depends on the thresholds here.
"""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lassolab.annotator.labeling import Labeling
from lassolab.core import UNASSIGNED, Action, ActionKind, Floats, Mask, Points
from lassolab.core.box import bounding_box

INSIDE_SHARE = 0.8  # of a cluster's dots: a loop that only clips its edge still goes round it
_ALWAYS_MISSED = 3  # so few dots round a cluster are no cluster of their own
_FRINGE_SHARE = 0.25  # a fringe has at most this share of its cluster's dots,
_FRINGE_REACH = 0.2  # sticks out by at most this share of the cluster's length,
_FRINGE_GAP = 2.5  # and comes within this many spacings of the cluster's dots beside it
_STRAY_SHARE, _MOST_STRAYS = 1 / 6, 2  # so few dots in a gap do not close it
_FRINGE_SAMPLE, _BODY_SAMPLE = 100, 1_000  # dots that this is judged on
_END_REACH = 1.5  # brush radii from a stroke's end to a cluster that it may have meant to meet


class JoinOffer(NamedTuple):
    """Clusters that the last stroke left apart, though it may have meant them as one.

    Attributes
    ----------
    clusters
        In the order drawn. The first one keeps its look.
    place
        Where that stroke ended, as one row of the set's coordinates.
    """

    clusters: tuple[int, ...]
    place: Points


def read_loop(labeling: Labeling, vertices: Points, into: int | None = None) -> Action:
    """Tell whether a loop makes a cluster, enlarges or trims one, or joins several.

    ``into`` is the cluster that the person chose to add to, if any.
    """
    loop = Action(ActionKind.LOOP, vertices=vertices)
    enclosed = labeling.selected_by(loop)
    nested, clipped = _nested(labeling, enclosed)
    taken = enclosed & ~labeling.members(nested) if nested else enclosed

    if into is not None:
        others = _without(nested, into)
        kind = ActionKind.JOIN if others and not taken.any() else ActionKind.ADD_LOOP
        return replace(loop, kind=kind, cluster=into, others=others)

    outer = _outermost(labeling, nested)
    if taken.any():
        if outer is not None and _is_fringe(labeling.points, taken, labeling.members([outer])):
            others = _without(nested, outer)
            return replace(loop, kind=ActionKind.ADD_LOOP, cluster=outer, others=others)
        return replace(loop, cluster=labeling.next_cluster, others=nested)

    if outer is not None and outer in clipped:
        own, others = labeling.members([outer]), _without(nested, outer)
        if _is_fringe(labeling.points, own & ~enclosed, own & enclosed):
            return replace(loop, kind=ActionKind.TRIM, cluster=outer, others=others)
        # This is the inner of two nested loops, drawn second.
        return replace(loop, cluster=labeling.next_cluster, others=others)
    if len(nested) > 1:
        return replace(loop, kind=ActionKind.JOIN, cluster=nested[0], others=nested[1:])
    return replace(loop, kind=ActionKind.ADD_LOOP, cluster=nested[0]) if nested else loop


def read_brush(labeling: Labeling, path: Points, radius: float, into: int | None = None) -> Action:
    """Tell whether a brush stroke makes a cluster, or goes on with the one that it starts on."""
    stroke = Action(ActionKind.BRUSH, vertices=path, radius=radius)
    if into is not None:
        return replace(stroke, kind=ActionKind.ADD_BRUSH, cluster=into)
    under = labeling.labels[labeling.selected_by(stroke)]
    first = _label_at(labeling, path[0], radius)
    # A stroke that stays on looped dots picks a new cluster out of them, as an inner loop does.
    if first != UNASSIGNED and (UNASSIGNED in under or _was_brushed(labeling, first)):
        return replace(stroke, kind=ActionKind.ADD_BRUSH, cluster=first)
    return replace(stroke, cluster=labeling.next_cluster if len(under) else None)


def may_change(action: Action, labeling: Labeling) -> bool:
    """Whether a stroke that is still being drawn could yet turn out to mean something else."""
    if action.kind == ActionKind.BRUSH:  # only if it started on a cluster
        return bool((labeling.labels[labeling.selected_by(action)] != UNASSIGNED).any())
    return action.kind in (ActionKind.LOOP, ActionKind.ADD_LOOP, ActionKind.TRIM, ActionKind.JOIN)


def join_offer(labeling: Labeling) -> JoinOffer | None:
    """Offer to join the cluster just made or trimmed with those that its stroke held or met."""
    if labeling.can_redo or not labeling.can_undo:
        return None
    last = labeling.edits[-1]
    is_new = last.kind in (ActionKind.LOOP, ActionKind.BRUSH)
    if not (is_new or last.kind == ActionKind.TRIM) or last.cluster is None:
        return None
    met = set(last.others)
    if is_new and not met:
        met = _met_by(last, labeling.after(Action(ActionKind.UNDO)), labeling)
    if not (partners := met.intersection(labeling.clusters)):
        return None
    return JoinOffer(tuple(sorted({*partners, last.cluster})), last.vertices[-1:])


def _met_by(stroke: Action, before: Labeling, after: Labeling) -> set[int]:
    """The one cluster that a loop overlaps or a brush ends beside, as a piece of it would."""
    if stroke.radius is not None:
        reach, ends = _END_REACH * stroke.radius, stroke.vertices[[0, -1]]
        met = before.sizes_within(
            np.any([_near(before.points, end, reach) for end in ends], axis=0)
        )
    elif after.n_unassigned < before.n_unassigned:
        met = before.sizes - after.sizes
    else:  # it split a cluster, which leaves no doubt
        return set()
    return {int(met.argmax())} if met.max() > 0 else set()


def _nested(labeling: Labeling, enclosed: Mask) -> tuple[tuple[int, ...], list[int]]:
    """The clusters that a loop goes round, and those of them that it clips."""
    sizes, inside = labeling.sizes, labeling.sizes_within(enclosed)
    nested = (inside > 0) & (inside >= INSIDE_SHARE * sizes)
    if not nested.any():
        return (), []
    for cluster in np.flatnonzero(nested & (sizes - inside > _ALWAYS_MISSED)).tolist():
        # A loop that passes through a gap in a cluster cuts it, however small the piece outside.
        own = labeling.members([cluster])
        outside, within = (_sample(labeling.points, own & side) for side in (~enclosed, enclosed))
        nested[cluster] = _touching(outside, within).any()
    clipped = nested & (inside < sizes)
    return tuple(np.flatnonzero(nested).tolist()), np.flatnonzero(clipped).tolist()


def _outermost(labeling: Labeling, clusters: tuple[int, ...]) -> int | None:
    """The one of these clusters that reaches furthest on all four sides, if there is one."""
    if len(clusters) < 2:
        return clusters[0] if clusters else None
    places = np.flatnonzero(labeling.members(clusters))
    x, y = labeling.points.take(places, axis=0).T
    furthest = labeling.labels[places[[x.argmin(), x.argmax(), y.argmin(), y.argmax()]]]
    return int(furthest[0]) if (furthest == furthest[0]).all() else None


def _is_fringe(points: Points, in_fringe: Mask, in_body: Mask) -> bool:
    """Whether some dots are only a cluster's edge: very few, or close round it with no gap.

    It is asked alike of a wider loop and of a narrower one, so their order makes no extra cluster.
    """
    count, size = int(np.count_nonzero(in_fringe)), int(np.count_nonzero(in_body))
    if count <= min(_ALWAYS_MISSED, size):
        return True
    if count > _FRINGE_SHARE * size:
        return False
    fringe, body = _sample(points, in_fringe), _sample(points, in_body)
    (low, high), (fringe_low, fringe_high) = bounding_box(body), bounding_box(fringe)
    if np.max([low - fringe_low, fringe_high - high]) > _FRINGE_REACH * (high - low).max():
        return False
    return bool(_touching(fringe, body).sum() > min(_STRAY_SHARE * count, _MOST_STRAYS))


def _touching(fringe: Points, body: Points) -> Mask:
    """For a sample of some dots, whether each is about as near to a body as the body's own are."""
    low, high = bounding_box(body)
    if not (length := (high - low).max()):
        return np.zeros(1, dtype=bool)
    fringe = (_thinned(fringe, _FRINGE_SAMPLE) - low) / length
    body = (body - low) / length
    gaps = _distances(fringe, body)
    from_rim = _distances(body[gaps.argmin(axis=1)], body)
    spacing = np.median(from_rim.min(axis=1, where=from_rim > 0, initial=1))
    return np.asarray(gaps.min(axis=1) <= _FRINGE_GAP * spacing)


def _sample(points: Points, some: Mask) -> Points:
    return points.take(_thinned(np.flatnonzero(some), _BODY_SAMPLE), axis=0)


def _thinned(dots: NDArray[Any], most: int) -> NDArray[Any]:
    return dots[:: math.ceil(len(dots) / most)]


def _distances(rows: Points, columns: Points) -> Floats:
    across, up = rows[:, :1] - columns[:, 0], rows[:, 1:] - columns[:, 1]
    return np.asarray(np.sqrt(across * across + up * up))


def _near(points: Points, place: Floats, reach: float) -> Mask:
    near = np.abs(points[:, 0] - place[0]) <= reach
    near[near] = np.hypot(*(points.compress(near, axis=0) - place).T) <= reach
    return np.asarray(near)


def _label_at(labeling: Labeling, place: Floats, reach: float) -> int:
    """The label of the nearest dot within reach."""
    near = np.flatnonzero(_near(labeling.points, place, reach))
    if not len(near):
        return UNASSIGNED
    return int(labeling.labels[near[np.hypot(*(labeling.points[near] - place).T).argmin()]])


def _was_brushed(labeling: Labeling, cluster: int) -> bool:
    return any(edit.kind.is_brushed and edit.cluster == cluster for edit in labeling.edits)


def _without(clusters: tuple[int, ...], one: int) -> tuple[int, ...]:
    return tuple(cluster for cluster in clusters if cluster != one)
