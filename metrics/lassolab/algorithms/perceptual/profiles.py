"""What two regions look like together: as a whole, and through windows on their border."""

import math
from typing import TypeAlias

import numpy as np

from lassolab.algorithms.perceptual.borders import squeeze
from lassolab.algorithms.perceptual.records import Record, Records, columns
from lassolab.algorithms.perceptual.regions import SHAPE, Regions, axes_of, describe_shape
from lassolab.compute.jit import inner_kernel, lean_kernel
from lassolab.core import Floats, Indices, Points

_Workspace: TypeAlias = tuple[Points, Floats, Floats]  # dots, their weights, and a histogram

_BINS = 14
_WINDOWS = 2  # one of a few dozen dots, and one as large as the small region

# A `dip` is the deepest valley in a histogram of the dots across the border, and its `sureness` is
# in standard errors. In a window, `parallel` is high if both sides run the same way, and `along`
# if they run towards each other.
PROFILE = columns(
    "dip", "dip_sureness",
    window_dip=_WINDOWS, window_dip_sureness=_WINDOWS, window_log_count=_WINDOWS,
    window_log_balance=_WINDOWS, window_log_width=_WINDOWS, window_log_widening=_WINDOWS,
    window_parallel=_WINDOWS, window_along=_WINDOWS,
)  # fmt: skip


def describe_unions(regions: Regions, joints: Records) -> tuple[Records, Records]:
    """The `SHAPE` and the `PROFILE` of each two joined regions."""
    shapes, profiles = np.zeros(len(joints), SHAPE), np.zeros(len(joints), PROFILE)
    dots = regions.dots
    workspace = np.empty((len(dots) + 1, 2)), np.empty(len(dots)), np.empty(_BINS)
    _describe_unions(dots, regions.starts, regions.summaries, joints, workspace, shapes, profiles)
    return shapes, profiles


@lean_kernel
def _describe_unions(
    dots: Points,
    starts: Indices,
    sums: Records,
    joints: Records,
    workspace: _Workspace,
    shapes: Records,
    out: Records,
) -> None:
    taken, weights, histogram = workspace
    for at in range(len(joints)):
        joint, profile = joints[at], out[at]
        small, large = sums[joint["small"]], sums[joint["large"]]
        of_small = dots[starts[joint["small"]] : starts[joint["small"] + 1]]
        of_large = dots[starts[joint["large"]] : starts[joint["large"] + 1]]

        count = 0
        for own in (of_small, of_large):
            stride = 1 + len(own) // max(4 * len(of_small), 64)  # a sample of a far larger region
            for i in range(0, len(own), stride):
                taken[count, 0], taken[count, 1], weights[count] = own[i, 0], own[i, 1], stride
                count += 1
        describe_shape(taken[:count], weights, float(small["area"] + large["area"]), shapes, at)
        # Fisher's axis, scaled so that the histogram reaches a little past both means.
        dx, dy = large["x"] - small["x"], large["y"] - small["y"]
        xx, xy, yy = small["xx"] + large["xx"], small["xy"] + large["xy"], small["yy"] + large["yy"]
        axis_x, axis_y = float(yy * dx - xy * dy), float(xx * dy - xy * dx)
        unit = 1 / (0.9 * (axis_x * dx + axis_y * dy) + 1e-30)
        x, y = float(small["x"] + dx / 2), float(small["y"] + dy / 2)
        dip = _dip(taken[:count], weights, (x, y), (axis_x * unit, axis_y * unit), histogram)
        profile["dip"], profile["dip_sureness"] = dip

        for window in range(_WINDOWS):
            if window == 0:
                x, y = float(joint["tightest_x"]), float(joint["tightest_y"])
                radius = 3.0 * max(small["spacing"], large["spacing"])
            else:
                x, y = float(joint["x"]), float(joint["y"])
                radius = 0.8 * math.sqrt(small["area"] + 4 * small["spacing"] ** 2)
            radius += joint["gap"] / 2
            split = _take_window(of_small, (x, y), radius, taken)
            count = split + _take_window(of_large, (x, y), radius, taken[split:])
            _describe_window(workspace, split, count, len(of_small), window, profile)


@inner_kernel
def _describe_window(
    workspace: _Workspace, split: int, count: int, small_dots: int, window: int, profile: Record
) -> None:
    """The workspace holds the ``count`` dots in the window, the small region's up to ``split``."""
    taken, weights, histogram = workspace
    x1, y1, xx1, xy1, yy1 = _moments(taken[:split])
    x2, y2, xx2, xy2, yy2 = _moments(taken[split:count])
    _, _, xx, xy, yy = _moments(taken[:count])
    major, minor = axes_of(xx, xy, yy)
    thinner = min(axes_of(xx1, xy1, yy1)[1], axes_of(xx2, xy2, yy2)[1])
    cos1, sin1 = (xx1 - yy1) / (xx1 + yy1), 2 * xy1 / (xx1 + yy1)
    cos2, sin2 = (xx2 - yy2) / (xx2 + yy2), 2 * xy2 / (xx2 + yy2)
    step_x, step_y = x2 - x1, y2 - y1
    step = math.sqrt(step_x * step_x + step_y * step_y) + 1e-9
    step_x, step_y = step_x / step, step_y / step
    cos, sin = step_x * step_x - step_y * step_y, 2 * step_x * step_y
    for i in range(count):  # undo the window's roundness, so that an even field is flat
        along = taken[i, 0] * step_x + taken[i, 1] * step_y
        weights[i] = 1 / math.sqrt(max(1 - along * along, 0.3))
    dip = _dip(taken[:count], weights, (0.0, 0.0), (step_x, step_y), histogram)
    profile["window_dip"][window], profile["window_dip_sureness"][window] = dip
    profile["window_log_count"][window] = math.log((count + 1) / (small_dots * window + 1))
    profile["window_log_balance"][window] = math.log((split + 1) / (count - split + 1))
    profile["window_log_width"][window] = math.log(minor / major) / 2
    profile["window_log_widening"][window] = math.log(minor / thinner) / 2
    profile["window_parallel"][window] = cos1 * cos2 + sin1 * sin2
    profile["window_along"][window] = min(cos * cos1 + sin * sin1, cos * cos2 + sin * sin2)


@inner_kernel
def _take_window(dots: Points, centre: tuple[float, float], radius: float, taken: Points) -> int:
    """Copy the dots within a circle, which becomes the unit circle, and return their count."""
    (x, y), unit, count = centre, 1 / radius, 0
    for i in range(len(dots)):
        dx, dy = (dots[i, 0] - x) * unit, (dots[i, 1] - y) * unit
        taken[count, 0], taken[count, 1] = dx, dy
        count += dx * dx + dy * dy < 1
    return count


@inner_kernel
def _moments(dots: Points) -> tuple[float, float, float, float, float]:
    """The mean and covariance of dots in a window."""
    x = y = xx = xy = yy = 0.0
    for i in range(len(dots)):
        dx, dy = dots[i, 0], dots[i, 1]
        x, y, xx, xy, yy = x + dx, y + dy, xx + dx * dx, xy + dx * dy, yy + dy * dy
    unit = 1 / max(len(dots), 1)
    x, y, least = x * unit, y * unit, 0.005 * unit
    return x, y, xx * unit - x * x + least, xy * unit - x * y, yy * unit - y * y + least


@inner_kernel
def _dip(
    dots: Points,
    weights: Floats,
    centre: tuple[float, float],
    axis: tuple[float, float],
    histogram: Floats,
) -> tuple[float, float]:
    """The depth and sureness of the surest valley, where the axis runs from −1 to 1."""
    (x, y), (axis_x, axis_y) = centre, axis
    for at in range(_BINS):
        histogram[at] = 0
    for i in range(len(dots)):
        place = ((dots[i, 0] - x) * axis_x + (dots[i, 1] - y) * axis_y + 1) * (_BINS - 1) / 2
        if 0 <= place < _BINS - 1:
            at = int(place)
            histogram[at] += weights[i] * (at + 1 - place)
            histogram[at + 1] += weights[i] * (place - at)
    for at in range(_BINS - 1):
        histogram[at] = math.sqrt(histogram[at] + histogram[at + 1] + 0.5)
    sureness, depth = -np.inf, 1.0
    for at in range(4, _BINS - 5):
        left = right = 0.0
        for other in range(at - 1):
            left = max(left, histogram[other])
        for other in range(at + 2, _BINS - 1):
            right = max(right, histogram[other])
        if min(left, right) - histogram[at] > sureness:
            sureness, depth = min(left, right) - histogram[at], min(left, right) / histogram[at]
    return squeeze(2 * math.log(depth)), squeeze(sureness / 2)
