"""What the merging network is told about the border between two regions."""

import math

import numpy as np

from lassolab.algorithms.perceptual.records import Record, Records, columns
from lassolab.algorithms.perceptual.regions import Regions
from lassolab.algorithms.perceptual.scene import NEIGHBOUR_SCALES, SCALES
from lassolab.compute.jit import inner_kernel, lean_kernel

_CRUMB = 0.1  # of a region's dots

# Of a region: the largest gap and contact among the merges that made it.
INNER = columns("gap", "contact")

# Of a region: its least gap and total contact, and its two least gaps to more than crumbs.
_OUTER = columns("gap", "contact", "first_gap", "second_gap")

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
    "log_front", "front_log_gap", "log_front_emptiness", front_valley=SCALES,
    parallel=NEIGHBOUR_SCALES, along=NEIGHBOUR_SCALES,
    valley=SCALES, saddle=SCALES, step=SCALES, saddle_sureness=SCALES - NEIGHBOUR_SCALES,
)  # fmt: skip


def describe_borders(regions: Regions, joints: Records, inner: Records) -> tuple[Records, Records]:
    """Each joint's `BORDER`, and each region's `SURROUNDINGS`, given its `INNER`."""
    sums, features = regions.summaries, regions.features
    outer = np.zeros(len(sums), _OUTER)
    outer["gap"], outer["first_gap"], outer["second_gap"] = 2, 0.5, 0.5
    _find_outer(joints, sums, outer)
    surroundings = np.zeros(len(sums), SURROUNDINGS)
    surroundings["log_inner_gap"] = np.log(inner["gap"] / sums["spacing"] + 0.5)
    surroundings["log_inner_contact"] = np.log1p(inner["contact"])
    surroundings["log_nearest_gap"] = np.log(outer["gap"] / sums["spacing"])
    surroundings["log_exposure"] = np.log(outer["contact"] / np.sqrt(sums["count"]) + 0.05)

    borders = np.zeros(len(joints), BORDER)
    _compare_sides(joints, sums, inner, outer, borders)
    # What is usual in the scene is a mean over its dots.
    shares = sums["count"] / len(regions.dots)
    borders["log_dots"], borders["log_regions"] = math.log(len(regions.dots)), math.log(len(sums))
    borders["log_gap_to_usual_gap"] = borders["log_gap"] - shares @ np.log(outer["gap"])
    borders["log_usual_count"] = shares @ features["log_count"]
    borders["log_usual_length"] = shares @ np.log(sums["xx"] + sums["yy"]) / 2
    for name in ("evenness", "clumpiness", "spacing_spread"):
        borders[f"usual_{name}"] = shares @ features[name]
    for name in ("log_gap_to_main_gap", "pairs_still_apart", "parallel", "along"):
        borders[name] = joints[name]
    return borders, surroundings


@lean_kernel
def _find_outer(joints: Records, sums: Records, out: Records) -> None:
    for at in range(len(joints)):
        joint = joints[at]
        for end in (joint["small"], joint["large"]):
            outer, gap = out[end], joint["gap"]
            outer["gap"] = min(outer["gap"], gap)
            outer["contact"] += joint["weight"]
            if sums[joint["small"]]["count"] > _CRUMB * sums[end]["count"]:
                outer["second_gap"] = min(outer["second_gap"], max(outer["first_gap"], gap))
                outer["first_gap"] = min(outer["first_gap"], gap)


@lean_kernel
def _compare_sides(
    joints: Records, sums: Records, inner: Records, outer: Records, out: Records
) -> None:
    for at in range(len(joints)):
        joint, border = joints[at], out[at]
        i, j, gap, weight = joint["small"], joint["large"], joint["gap"], joint["weight"]
        small, large, log_gap = sums[i], sums[j], math.log(gap)
        least_spacing = min(small["spacing"], large["spacing"])
        inner_gap = max(max(inner[i]["gap"], inner[j]["gap"]), 0.5 * least_spacing)
        border["adjacent"] = min(joint["adjacent"], 1)
        front = joint["front"] + 1e-9
        border["log_front"] = math.log(joint["adjacent"] + 1)
        border["front_log_gap"] = joint["front_log_gap"] / front
        border["log_front_emptiness"] = math.log(joint["front_emptiness"] + 0.3)
        border["log_gap"] = log_gap
        border["log_local_gap"] = math.log(joint["relative_gap"] + 0.2)
        border["log_gap_to_small_spacing"] = math.log(gap / small["spacing"] + 0.2)
        border["log_gap_to_large_spacing"] = math.log(gap / large["spacing"] + 0.2)
        border["log_gap_to_inner_gap"] = math.log(gap / inner_gap + 0.2)
        border["log_gap_to_small_nearest"] = math.log(gap / outer[i]["gap"])
        border["log_gap_to_large_nearest"] = math.log(gap / outer[j]["gap"])
        border["log_close_contact"] = math.log(joint["close_contact"] + 1)
        border["log_contact"] = math.log(joint["contact"] + 1)
        border["log_neck"] = math.log(weight / math.sqrt(small["count"]) + 0.05)
        border["small_contact_share"] = weight / outer[i]["contact"]
        border["large_contact_share"] = weight / outer[j]["contact"]
        other_gap = np.inf
        for end in (i, j):
            first, second = outer[end]["first_gap"], outer[end]["second_gap"]
            other_gap = min(other_gap, second if first == gap else first)
        border["log_gap_to_outer_gap"] = log_gap - math.log(other_gap)
        _compare_as_bells(small, large, gap, border)
        _compare_densities(small, large, joint, border)


@inner_kernel
def _compare_as_bells(small: Record, large: Record, gap: float, border: Record) -> None:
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


@inner_kernel
def _compare_densities(small: Record, large: Record, joint: Record, border: Record) -> None:
    front = joint["front"] + 1e-9
    for scale in range(SCALES):
        level = joint["log_density"][scale]
        of_small, of_large = small["mean_density"][scale], large["mean_density"][scale]
        peak = min(small["peak_density"][scale], large["peak_density"][scale])
        border["valley"][scale] = squeeze(min(of_small, of_large) - level)
        along_front = (joint["front_density"][scale] + 1e-9 * level) / front
        border["front_valley"][scale] = squeeze((of_small + of_large) / 2 - along_front)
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
