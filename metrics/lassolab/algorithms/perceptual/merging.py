"""Merge patches, surest first, into a tree. Each round describes the regions as they are then."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from lassolab.algorithms.perceptual.borders import (
    BORDER,
    JOINT,
    SURROUNDINGS,
    describe_borders,
    join_links,
)
from lassolab.algorithms.perceptual.patches import Patches
from lassolab.algorithms.perceptual.profiles import PROFILE, describe_unions
from lassolab.algorithms.perceptual.records import (
    Records,
    Rows,
    as_rows,
    column_names,
)
from lassolab.algorithms.perceptual.regions import (
    REGION,
    SHAPE,
    Regions,
)
from lassolab.algorithms.perceptual.scene import Scene
from lassolab.compute.jit import kernel
from lassolab.core import Floats, Indices

MERGE_FEATURES = (
    *(name for part in (REGION, SHAPE, SURROUNDINGS) for name in column_names(part, "small_")),
    *(name for part in (REGION, SHAPE, SURROUNDINGS) for name in column_names(part, "large_")),
    *column_names(SHAPE, "union_"), *column_names(BORDER), *column_names(PROFILE),
)  # fmt: skip

_ROUND_WIDTH = 0.1  # a round makes merges whose probability is this near to the highest
_CRUMBS = 0.3  # a region takes in several others in one round while they add this share at most

# `small` and `large` name a region by one of its patches, and `large` goes on naming their union.
# `link` is the link of most weight between them.
MERGE = np.dtype([("small", "i8"), ("large", "i8"), ("link", "i8"), ("logit", "f8")])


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


def merge_all(scene: Scene, patches: Patches, judge: Callable[[Candidates], Rows]) -> Records:
    """List each `MERGE` until one region is left. ``judge`` gives the candidates' logits."""
    count = int(patches.patch_of.max()) + 1
    region_of, names = np.arange(count), np.arange(count)
    inner_gap, inner_contact = np.zeros(count), np.zeros(count)
    merges = np.zeros(count - 1, MERGE)
    while count > 1:
        regions = Regions.of(scene, region_of[patches.patch_of], count)
        sums = regions.summaries
        joints = np.zeros(min(len(patches.ends), count * (count - 1) // 2), JOINT)
        found = join_links(patches.ends, patches.links, patches.adjacent, region_of, sums, joints)
        joints = joints[:found]
        borders, profiles = np.zeros(found, BORDER), np.zeros(found, PROFILE)
        unions, surroundings = np.zeros(found, SHAPE), np.zeros(count, SURROUNDINGS)
        describe_borders(
            joints, sums, inner_gap, inner_contact, regions.features, surroundings, borders
        )
        describe_unions(regions.dots, regions.starts, sums, joints, unions, profiles)

        small, large = joints["small"], joints["large"]
        own = np.concatenate([regions.rows(), as_rows(surroundings)], axis=1)
        sides = own.take(small, axis=0), own.take(large, axis=0)
        rows = np.concatenate([*sides, *map(as_rows, (unions, borders, profiles))], axis=1)
        logits = judge(Candidates(region_of, small, large, rows))
        # Regions with a third between them are joined only if that is likely, as at a crossing.
        is_allowed = (joints["adjacent"] > 0) | (logits > 0)
        ranked = np.lexsort((-logits, ~is_allowed))[: max(is_allowed.sum(), 1)]
        probabilities = expit(logits[ranked])
        ranked = ranked[probabilities >= probabilities[0] - _ROUND_WIDTH]
        made = merges[len(merges) + 1 - count :]
        number, count = _merge(
            joints, ranked, logits, sums, (inner_gap, inner_contact), names, made
        )
        region_of = number[region_of]
    return merges


@kernel
def _merge(
    joints: Records,
    ranked: Indices,
    logits: Rows,
    sums: Records,
    inner: tuple[Floats, Floats],
    names: Indices,
    out: Records,
) -> tuple[Indices, int]:
    """Make one round's merges. Return each region's new number, and how many regions are left."""
    inner_gap, inner_contact = inner
    regions = len(sums)
    seen, gained = np.zeros(regions, np.int64), np.zeros(regions, np.float64)
    taken_by = np.zeros(regions, np.int64)
    for region in range(regions):
        taken_by[region] = region
    made = 0
    for at in ranked:
        joint = joints[at]
        small, large = joint["small"], joint["large"]
        size = sums[small]["count"]
        is_crumb = gained[large] + size <= _CRUMBS * sums[large]["count"]
        is_sure = logits[at] > 3
        is_free = taken_by[small] == small and taken_by[large] == large and gained[small] == 0
        is_first_choice = not seen[small] and (is_crumb or not seen[large])
        if is_free and (is_first_choice or (is_sure and (is_crumb or gained[large] == 0))):
            taken_by[small] = large
            gained[large] += size
            inner_gap[large] = max(inner_gap[large], inner_gap[small], joint["gap"])
            inner_contact[large] = max(inner_contact[large], inner_contact[small], joint["weight"])
            merge = out[made]
            merge["small"], merge["large"] = names[small], names[large]
            merge["link"], merge["logit"] = joint["link"], logits[at]
            made += 1
        seen[small] = seen[large] = True
    number, left = np.zeros(regions, np.int64), 0
    for region in range(regions):
        if taken_by[region] == region:
            number[region], names[left] = left, names[region]
            inner_gap[left], inner_contact[left] = inner_gap[region], inner_contact[region]
            left += 1
    for region in range(regions):
        number[region] = number[taken_by[region]]
    return number, left
