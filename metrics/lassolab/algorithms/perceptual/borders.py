"""What the merging network is told about the border between two regions."""

import math

import numpy as np

from lassolab.algorithms.perceptual.patches import LINK
from lassolab.algorithms.perceptual.records import Records, columns, inner_kernel, sort_by_owner
from lassolab.algorithms.perceptual.scene import NEIGHBOUR_SCALES, SCALES
from lassolab.compute.jit import kernel
from lassolab.core import Floats, Indices, Mask

_CRUMB = 0.1  # of a region's dots
_LEAST_TO_CROSS = 10  # dots in each of two regions that may be joined across a third

# A border's links together: the least gaps, the sums of contacts, and weighted means of the rest.
# The `tightest` values are those of its link of most weight, and `patch` is at that link's ends.
JOINT = np.dtype(
    [
        *LINK.descr,
        *columns("tightest_weight", "tightest_x", "tightest_y", "adjacent").descr,
        ("link", "i4"), ("small", "i4"), ("large", "i4"),
    ]
)  # fmt: skip

# Of a region. The inner gap and contact are the largest among the merges that made it.
SURROUNDINGS = columns("log_inner_gap", "log_inner_contact", "log_nearest_gap", "log_exposure")

# "small" and "large" are the two regions. At each scale of density, `valley` is how far the border
# lies below the fainter region's mean, `saddle` how far below the lower peak, and `step` how much
# denser the large region is. `saddle_sureness` is the saddle in standard errors.
BORDER = columns(
    "adjacent", "log_gap", "log_local_gap", "log_gap_to_small_spacing", "log_gap_to_large_spacing",
    "log_gap_to_inner_gap", "log_gap_to_small_nearest", "log_gap_to_large_nearest",
    "log_gap_to_usual_gap", "log_close_contact", "log_contact", "log_neck",
    "small_contact_share", "large_contact_share", "log_distance", "log_separation",
    "log_small_from_large", "two_bells_gain", "log_dots", "log_regions", "log_usual_count",
    "log_usual_length", "usual_evenness", "usual_clumpiness", "usual_spacing_spread",
    "log_gap_to_outer_gap", "log_gap_to_main_gap", "pairs_still_apart",
    parallel=NEIGHBOUR_SCALES, along=NEIGHBOUR_SCALES,
    valley=SCALES, saddle=SCALES, step=SCALES, saddle_sureness=SCALES - NEIGHBOUR_SCALES,
)  # fmt: skip


@kernel
def join_links(
    ends: Indices, links: Records, adjacent: Mask, region_of: Indices, sums: Records, out: Records
) -> int:
    """Fill in a `JOINT` for each two regions that are linked, and return how many there are."""
    regions = len(sums)
    lower = np.zeros(len(ends), np.int64)
    for at in range(len(ends)):
        one, other = region_of[ends[at, 0]], region_of[ends[at, 1]]
        may_cross = min(sums[one]["count"], sums[other]["count"]) >= _LEAST_TO_CROSS
        lower[at] = min(one, other) if one != other and (adjacent[at] or may_cross) else regions
    order, starts = sort_by_owner(lower, regions + 1)
    joints_through = np.zeros(regions, np.int64)  # the count after each region's latest joint
    count = 0
    for one in range(regions):
        before = count
        for at in order[starts[one] : starts[one + 1]]:
            link, other = links[at], max(region_of[ends[at, 0]], region_of[ends[at, 1]])
            if joints_through[other] <= before:
                joint = out[count]
                count += 1
                joints_through[other] = count
                is_smaller = sums[one]["count"] <= sums[other]["count"]
                joint["small"], joint["large"] = (one, other) if is_smaller else (other, one)
                joint["gap"] = joint["relative_gap"] = np.inf
            joint, weight = out[joints_through[other] - 1], link["weight"]
            if link["gap"] < joint["gap"]:
                joint["gap"], joint["pairs_still_apart"] = link["gap"], link["pairs_still_apart"]
                joint["log_gap_to_main_gap"] = link["log_gap_to_main_gap"]
            joint["relative_gap"] = min(joint["relative_gap"], link["relative_gap"])
            joint["close_contact"] += link["close_contact"]
            joint["contact"] += link["contact"]
            joint["weight"] += weight
            if adjacent[at]:
                joint["adjacent"] = 1
            if weight > joint["tightest_weight"]:
                joint["tightest_weight"], joint["link"] = weight, at
                joint["tightest_x"], joint["tightest_y"] = link["x"], link["y"]
            share = weight / joint["weight"]
            joint["x"] += share * (link["x"] - joint["x"])
            joint["y"] += share * (link["y"] - joint["y"])
            for scale in range(NEIGHBOUR_SCALES):
                joint["parallel"][scale] += share * (
                    link["parallel"][scale] - joint["parallel"][scale]
                )
                joint["along"][scale] += share * (link["along"][scale] - joint["along"][scale])
            for scale in range(SCALES):
                change = link["log_density"][scale] - joint["log_density"][scale]
                joint["log_density"][scale] += share * change
    return count


@kernel
def describe_borders(
    joints: Records,
    sums: Records,
    inner_gap: Floats,
    inner_contact: Floats,
    regions: Records,
    surroundings: Records,
    out: Records,
) -> None:
    """Fill in each `BORDER`, and each region's `SURROUNDINGS`."""
    nearest, contact = np.zeros(len(sums), np.float64), np.zeros(len(sums), np.float64)
    # The two least gaps from each region to others that are not mere crumbs beside it.
    first, second = np.zeros(len(sums), np.float64), np.zeros(len(sums), np.float64)
    for at in range(len(sums)):
        nearest[at], first[at], second[at] = 2, 0.5, 0.5
    for joint in joints:
        for end in (joint["small"], joint["large"]):
            nearest[end] = min(nearest[end], joint["gap"])
            contact[end] += joint["weight"]
            if sums[joint["small"]]["count"] > _CRUMB * sums[end]["count"]:
                second[end] = min(second[end], max(first[end], joint["gap"]))
                first[end] = min(first[end], joint["gap"])
    dots = usual_gap = usual_count = usual_length = 0.0
    usual_evenness = usual_clumpiness = usual_spacing_spread = 0.0
    for at in range(len(sums)):
        own, region, around = sums[at], regions[at], surroundings[at]
        around["log_inner_gap"] = math.log(inner_gap[at] / own["spacing"] + 0.5)
        around["log_inner_contact"] = math.log(inner_contact[at] + 1)
        around["log_nearest_gap"] = math.log(nearest[at] / own["spacing"])
        around["log_exposure"] = math.log(contact[at] / math.sqrt(own["count"]) + 0.05)
        dots += own["count"]
        usual_gap += own["count"] * math.log(nearest[at])
        usual_count += own["count"] * region["log_count"]
        usual_length += own["count"] * math.log(own["xx"] + own["yy"]) / 2
        usual_evenness += own["count"] * region["evenness"]
        usual_clumpiness += own["count"] * region["clumpiness"]
        usual_spacing_spread += own["count"] * region["spacing_spread"]

    for at in range(len(joints)):
        joint, border = joints[at], out[at]
        i, j, gap, weight = joint["small"], joint["large"], joint["gap"], joint["weight"]
        small, large, log_gap = sums[i], sums[j], math.log(gap)
        inner = max(inner_gap[i], inner_gap[j], 0.5 * min(small["spacing"], large["spacing"]))
        border["adjacent"] = joint["adjacent"]
        border["log_gap"] = log_gap
        border["log_local_gap"] = math.log(joint["relative_gap"] + 0.2)
        border["log_gap_to_small_spacing"] = math.log(gap / small["spacing"] + 0.2)
        border["log_gap_to_large_spacing"] = math.log(gap / large["spacing"] + 0.2)
        border["log_gap_to_inner_gap"] = math.log(gap / inner + 0.2)
        border["log_gap_to_small_nearest"] = math.log(gap / nearest[i])
        border["log_gap_to_large_nearest"] = math.log(gap / nearest[j])
        border["log_gap_to_usual_gap"] = log_gap - usual_gap / dots
        border["log_close_contact"] = math.log(joint["close_contact"] + 1)
        border["log_contact"] = math.log(joint["contact"] + 1)
        border["log_neck"] = math.log(weight / math.sqrt(small["count"]) + 0.05)
        border["small_contact_share"] = weight / contact[i]
        border["large_contact_share"] = weight / contact[j]
        border["log_dots"] = math.log(dots)
        border["log_regions"] = math.log(len(sums))
        border["log_usual_count"] = usual_count / dots
        border["log_usual_length"] = usual_length / dots
        border["usual_evenness"] = usual_evenness / dots
        border["usual_clumpiness"] = usual_clumpiness / dots
        border["usual_spacing_spread"] = usual_spacing_spread / dots
        outer = min(
            second[i] if first[i] == gap else first[i], second[j] if first[j] == gap else first[j]
        )
        border["log_gap_to_outer_gap"] = log_gap - math.log(outer)
        border["log_gap_to_main_gap"] = joint["log_gap_to_main_gap"]
        border["pairs_still_apart"] = joint["pairs_still_apart"]

        dx, dy = small["x"] - large["x"], small["y"] - large["y"]
        share = small["count"] / (small["count"] + large["count"])
        xx, xy, yy = small["xx"] + large["xx"], small["xy"] + large["xy"], small["yy"] + large["yy"]
        border["log_distance"] = math.log(dx * dx + dy * dy + gap * gap / 4) / 2
        border["log_separation"] = math.log(1 + mahalanobis(dx, dy, xx / 2, xy / 2, yy / 2))
        from_large = mahalanobis(dx, dy, large["xx"], large["xy"], large["yy"])
        border["log_small_from_large"] = math.log(1 + from_large)
        # How much better two Gaussians fit than one, for each dot of the small region.
        between = share * (1 - share)
        xx = share * small["xx"] + (1 - share) * large["xx"] + between * dx * dx
        xy = share * small["xy"] + (1 - share) * large["xy"] + between * dx * dy
        yy = share * small["yy"] + (1 - share) * large["yy"] + between * dy * dy
        of_small = log_extent(small["xx"], small["xy"], small["yy"]) - math.log(share)
        of_large = log_extent(large["xx"], large["xy"], large["yy"]) - math.log(1 - share)
        gain = log_extent(xx, xy, yy) - share * of_small - (1 - share) * of_large
        border["two_bells_gain"] = math.asinh(2 * gain / share)

        for scale in range(NEIGHBOUR_SCALES):
            border["parallel"][scale] = joint["parallel"][scale]
            border["along"][scale] = joint["along"][scale]
        for scale in range(SCALES):
            level = joint["log_density"][scale]
            of_small, of_large = small["mean_density"][scale], large["mean_density"][scale]
            peak = min(small["peak_density"][scale], large["peak_density"][scale])
            border["valley"][scale] = squeeze(min(of_small, of_large) - level)
            border["saddle"][scale] = squeeze(peak - level)
            border["step"][scale] = squeeze(of_large - of_small)
            if scale >= NEIGHBOUR_SCALES:
                sureness = math.exp(peak / 2) - math.exp(level / 2)
                border["saddle_sureness"][scale - NEIGHBOUR_SCALES] = squeeze(sureness)


@inner_kernel
def squeeze(value: float) -> float:
    """Keep small values, and bring large ones near."""
    return value / (1 + 0.5 * abs(value))


@inner_kernel
def log_extent(xx: float, xy: float, yy: float) -> float:
    """The logarithm of the area of a covariance's ellipse, up to a constant."""
    return math.log(max(xx * yy - xy * xy, 1e-5 * xx * yy)) / 2


@inner_kernel
def mahalanobis(dx: float, dy: float, xx: float, xy: float, yy: float) -> float:
    """The length of a step in standard deviations."""
    determinant = max(xx * yy - xy * xy, 1e-5 * xx * yy)
    return math.sqrt(abs(yy * dx * dx - 2 * xy * dx * dy + xx * dy * dy) / determinant)
