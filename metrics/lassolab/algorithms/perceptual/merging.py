"""Merge patches, surest first, into a tree. Each round describes the regions as they are then."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from lassolab.algorithms.perceptual.borders import BORDER, INNER, SURROUNDINGS, describe_borders
from lassolab.algorithms.perceptual.joints import join_links
from lassolab.algorithms.perceptual.patches import Patches
from lassolab.algorithms.perceptual.profiles import PROFILE, describe_unions
from lassolab.algorithms.perceptual.records import Records, Rows, as_rows, column_names
from lassolab.algorithms.perceptual.regions import REGION, SHAPE, Regions
from lassolab.algorithms.perceptual.scene import Scene
from lassolab.compute.jit import lean_kernel
from lassolab.core import Indices

MERGE_FEATURES = (
    *(name for part in (REGION, SHAPE, SURROUNDINGS) for name in column_names(part, "small_")),
    *(name for part in (REGION, SHAPE, SURROUNDINGS) for name in column_names(part, "large_")),
    *column_names(SHAPE, "union_"), *column_names(BORDER), *column_names(PROFILE),
)  # fmt: skip

_ROUND_WIDTH = 0.1  # a round makes merges whose probability is this near to the highest
_SURE_LOGIT = 3  # such a merge need not be the first choice of its regions
_CRUMBS = 0.3  # a region takes in several others in one round while they add this share at most

# `small` and `large` name a region by one of its patches, and `large` goes on naming their union.
# `link` is the link of most weight between them, and `candidate` their place in their round.
MERGE = np.dtype(
    [("small", "i8"), ("large", "i8"), ("link", "i8"), ("candidate", "i8"), ("logit", "f8")]
)

# What has happened to a region so far in one round. `gained` counts the dots that it took in.
_ROUND = np.dtype([("was_offered", "?"), ("gained", "f8"), ("taken_by", "i8")], align=True)


class Candidates(NamedTuple):
    """The merges that one round can choose from.

    Attributes
    ----------
    region_of
        For each patch.
    small, large, rows
        For each candidate: its two regions, and its `MERGE_FEATURES`.
    """

    region_of: Indices
    small: Indices
    large: Indices
    rows: Rows


def merge_all(
    scene: Scene, patches: Patches, judge: Callable[[Candidates], Rows]
) -> tuple[Records, Rows]:
    """List each `MERGE` until one region is left, and its `MERGE_FEATURES`.

    ``judge`` gives the candidates' logits.
    """
    count = int(patches.patch_of.max()) + 1
    region_of, names, inner = np.arange(count), np.arange(count), np.zeros(count, INNER)
    merges, merged_rows = [np.zeros(0, MERGE)], [np.zeros((0, len(MERGE_FEATURES)), np.float32)]
    while len(names) > 1:
        regions = Regions.of(scene, region_of[patches.patch_of], len(names))
        sizes = regions.starts[1:] - regions.starts[:-1]
        joints = join_links(patches, region_of, sizes)
        rows = _describe(regions, joints, inner)
        logits = judge(Candidates(region_of, joints["small"], joints["large"], rows))

        state, made = np.zeros(len(names), _ROUND), np.zeros(len(names), MERGE)
        state["taken_by"] = numbers = np.arange(len(names))
        count = _merge(joints, _rank(joints, logits), logits, sizes, names, inner, state, made)
        merges.append(made[:count])
        merged_rows.append(rows[made["candidate"][:count]])
        is_left = state["taken_by"] == numbers
        region_of = (is_left.cumsum() - 1)[state["taken_by"]][region_of]
        names, inner = names[is_left], inner[is_left]
    return np.concatenate(merges, dtype=MERGE), np.concatenate(merged_rows)


def _describe(regions: Regions, joints: Records, inner: Records) -> Rows:
    borders, surroundings = describe_borders(regions, joints, inner)
    unions, profiles = describe_unions(regions, joints)
    own = np.concatenate([regions.rows(), as_rows(surroundings)], axis=1)
    sides = own.take(joints["small"], axis=0), own.take(joints["large"], axis=0)
    return np.concatenate([*sides, *map(as_rows, (unions, borders, profiles))], axis=1)


def _rank(joints: Records, logits: Rows) -> Indices:
    """The candidates that are nearly as likely as the best, likeliest first."""
    # Regions with a third between them are joined only if that is likely, as at a crossing.
    is_allowed = (joints["adjacent"] > 0) | (logits > 0)
    probabilities = np.where(is_allowed, expit(logits), -1)
    likely = np.flatnonzero(probabilities >= probabilities.max() - _ROUND_WIDTH)
    return likely[np.argsort(-logits[likely], kind="stable")]


@lean_kernel
def _merge(
    joints: Records,
    ranked: Indices,
    logits: Rows,
    sizes: Indices,
    names: Indices,
    inner: Records,
    state: Records,
    out: Records,
) -> int:
    """Make one round's merges, and return how many there are."""
    count = 0
    for at in ranked:
        joint = joints[at]
        i, j = joint["small"], joint["large"]
        small, large = state[i], state[j]
        is_crumb = large["gained"] + sizes[i] <= _CRUMBS * sizes[j]
        is_free = small["taken_by"] == i and large["taken_by"] == j and small["gained"] == 0
        is_first_choice = not small["was_offered"] and (is_crumb or not large["was_offered"])
        is_sure = logits[at] > _SURE_LOGIT and (is_crumb or large["gained"] == 0)
        if is_free and (is_first_choice or is_sure):
            small["taken_by"] = j
            large["gained"] += sizes[i]
            union, part = inner[j], inner[i]
            union["gap"] = max(max(union["gap"], part["gap"]), joint["gap"])
            union["contact"] = max(max(union["contact"], part["contact"]), joint["weight"])
            merge = out[count]
            merge["small"], merge["large"] = names[i], names[j]
            merge["link"], merge["candidate"], merge["logit"] = joint["link"], at, logits[at]
            count += 1
        small["was_offered"] = large["was_offered"] = True
    return count
