"""Give like clusters like looks, across all the pictures of one set."""

import itertools
from collections.abc import Sequence

import numpy as np

from lassolab.core import UNASSIGNED, Labels
from lassolab.core.palette import COLOURS, DISTINCT_IN_GREY
from lassolab.metrics.refinement import common_refinement

_LIKE = 0.5  # of Jaccard's index. Two clusters of one picture cannot both be more like a third


def match_looks(labelings: Sequence[Labels]) -> list[Labels]:
    """Give each point of each labeling a look number. No two clusters of a labeling share one.

    A cluster is of the first earlier kind that it is like, or else founds a kind. A kind has one
    look everywhere, so equal clusters always look alike. Only a labeling's largest clusters take
    part, as there are no looks to tell more apart.
    """
    ranked = [_by_size(labels) for labels in labelings]
    cell_of, sizes, _ = common_refinement([np.minimum(each, DISTINCT_IN_GREY) for each in ranked])
    first_points = np.unique(cell_of, return_index=True)[1]

    founders = np.empty((0, len(sizes)), np.float32)  # whether each holds each cell
    nearest: list[int | None] = []  # for each kind, the earlier one that it overlaps most
    kinds_of: list[list[int]] = []
    for labels in ranked:
        clusters = np.arange(min(labels.max() + 1, DISTINCT_IN_GREY))
        members = (labels[first_points] == clusters[:, None]).astype(np.float32)
        shared = (members * sizes.astype(np.float32)) @ founders.T
        jaccard = shared / ((members @ sizes)[:, None] + founders @ sizes - shared)
        kinds = []
        for likeness in jaccard:
            like = np.flatnonzero(likeness > _LIKE)
            kinds.append(int(like[0]) if len(like) else len(nearest))
            if len(like) == 0:
                nearest.append(int(likeness.argmax()) if likeness.any() else None)
        founders = np.vstack([founders, members[np.array(kinds, int) >= len(founders)]])
        kinds_of.append(kinds)

    looks = _choose_looks(kinds_of, nearest)
    matched = []
    for labels, kinds in zip(ranked, kinds_of, strict=True):
        own = [looks[kind] for kind in kinds]
        others = max(own, default=0) + 1 + np.arange(labels.max() + 1 - len(own))
        matched.append(np.array([*own, *others, UNASSIGNED], np.int32)[labels])
    return matched


def _by_size(labels: Labels) -> Labels:
    """Number the clusters from 0 by falling size."""
    names, numbers, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    order = np.argsort(np.where(names < 0, 0, -sizes), kind="stable")
    ranks = np.where(names < 0, UNASSIGNED, np.argsort(order)).astype(np.int32)
    return ranks[numbers]


def _choose_looks(kinds_of: list[list[int]], nearest: list[int | None]) -> list[int]:
    """Kinds that meet in a picture differ. A part or a union keeps its nearest's look if it can."""
    met: list[set[int]] = [set() for _ in nearest]
    for kinds in kinds_of:
        for kind in kinds:
            met[kind].update(kinds)
    looks: list[int] = []
    for kind, parent in enumerate(nearest):
        taken = {looks[other] for other in met[kind] if other < kind}
        inherited = [] if parent is None else [looks[parent]]
        unused = sorted(set(range(len(COLOURS))) - set(looks))
        wishes = itertools.chain(inherited, unused, itertools.count())
        looks.append(next(look for look in wishes if look not in taken))
    return looks
