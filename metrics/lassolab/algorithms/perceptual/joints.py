"""Gather the links between patches into one joint for each two regions."""

import math

import numpy as np

from lassolab.algorithms.perceptual.patches import LINK, Patches
from lassolab.algorithms.perceptual.records import Record, Records, columns, sort_by_owner
from lassolab.algorithms.perceptual.scene import NEIGHBOUR_SCALES, SCALES
from lassolab.compute.jit import inner_kernel, lean_kernel
from lassolab.core import Indices, Mask

_LEAST_TO_CROSS = 10  # dots in each of two regions that may be joined across a third

# A border's links together: the least gaps, the sums of contacts, and weighted means of the rest.
# The `tightest` values are those of its link of most weight, which is `link`.
# The `front` values are sums along the whole border, in which a narrow bridge counts for little.
JOINT = np.dtype(
    [
        *LINK.descr,
        *columns("tightest_weight", "tightest_x", "tightest_y", "adjacent").descr,
        *columns("front", "front_log_gap", "front_emptiness", front_density=SCALES).descr,
        ("link", "i4"), ("small", "i4"), ("large", "i4"),
    ]
)  # fmt: skip


def join_links(patches: Patches, region_of: Indices, sizes: Indices) -> Records:
    """A `JOINT` for each two linked regions, given each patch's region and each region's dots."""
    regions = len(sizes)
    one, other = region_of[patches.ends.T]
    may_cross = np.minimum(sizes[one], sizes[other]) >= _LEAST_TO_CROSS
    is_used = (one != other) & (patches.adjacent | may_cross)
    order, starts = sort_by_owner(np.where(is_used, np.minimum(one, other), regions), regions + 1)
    joints = np.zeros(min(starts[regions], regions * (regions - 1) // 2), JOINT)
    upper, joints_through = np.maximum(one, other), np.zeros(regions, np.int64)
    count = _join(
        patches.links, patches.adjacent, order, starts, upper, sizes, joints_through, joints
    )
    return joints[:count]


@lean_kernel
def _join(
    links: Records,
    adjacent: Mask,
    order: Indices,
    starts: Indices,
    upper: Indices,
    sizes: Indices,
    joints_through: Indices,
    out: Records,
) -> int:
    """Links are sorted by lower region. ``joints_through`` counts up to a region's latest."""
    count = 0
    for one in range(len(sizes)):
        before = count
        for place in range(starts[one], starts[one + 1]):
            at = order[place]
            other = upper[at]
            if joints_through[other] <= before:
                joint = out[count]
                count += 1
                joints_through[other] = count
                is_smaller = sizes[one] <= sizes[other]
                joint["small"], joint["large"] = (one, other) if is_smaller else (other, one)
                joint["gap"] = joint["relative_gap"] = np.inf
            _add_link(out[joints_through[other] - 1], links[at], at, adjacent[at])
    return count


@inner_kernel
def _add_link(joint: Record, link: Record, at: int, is_adjacent: bool) -> None:
    weight = link["weight"]
    if link["gap"] < joint["gap"]:
        joint["gap"], joint["pairs_still_apart"] = link["gap"], link["pairs_still_apart"]
        joint["log_gap_to_main_gap"] = link["log_gap_to_main_gap"]
    joint["relative_gap"] = min(joint["relative_gap"], link["relative_gap"])
    joint["close_contact"] += link["close_contact"]
    joint["contact"] += link["contact"]
    joint["weight"] += weight
    if is_adjacent:
        joint["adjacent"] += 1
        facing = 1 / (1 + link["relative_gap"]) ** 2
        joint["front"] += facing
        joint["front_log_gap"] += facing * math.log(link["relative_gap"] + 0.2)
        joint["front_emptiness"] += min(link["relative_gap"], 3) ** 2
        for scale in range(SCALES):
            joint["front_density"][scale] += facing * link["log_density"][scale]
    if weight > joint["tightest_weight"]:
        joint["tightest_weight"], joint["link"] = weight, at
        joint["tightest_x"], joint["tightest_y"] = link["x"], link["y"]
    share = weight / joint["weight"]
    joint["x"] += share * (link["x"] - joint["x"])
    joint["y"] += share * (link["y"] - joint["y"])
    for scale in range(NEIGHBOUR_SCALES):
        parallel, along = link["parallel"][scale], link["along"][scale]
        joint["parallel"][scale] += share * (parallel - joint["parallel"][scale])
        joint["along"][scale] += share * (along - joint["along"][scale])
    for scale in range(SCALES):
        change = link["log_density"][scale] - joint["log_density"][scale]
        joint["log_density"][scale] += share * change
