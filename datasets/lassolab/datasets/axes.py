"""Whether a set can be seen with one scale for x and y, and the picture with a scale for each."""

import logging
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lassolab.core import Axes, Mask, Points, PointSet, check_points
from lassolab.core.parameters import check_parameter, one_of
from lassolab.formats.options import CHOICES, UnclearFileError

_FLAT_RATIO = 25  # of length to thickness: on a plot of 800 pixels, a band three dots wide
_SQUEEZED_RATIO = 20  # of the whole set's size to that of all but its far points
_FAR_SHARE = 0.02  # of the points, at each end of an axis; but always one
_FEWEST_JUDGED = 10
_SAMPLED = 20_000


class AxesPreview(NamedTuple):
    """A set as people would see it under each choice of axes.

    Parameters
    ----------
    shared, each : PointSet
        With one scale for x and y, and with each axis stretched to fill the plot.
    flat : str
        Why shared axes would show only a line, or "".
    far : str
        Which far points squeeze the others into a dot, or "".

    Examples
    --------
    >>> preview = preview_axes(PointSet("a", np.array([[0, 0], [1, 2], [2, 1.0]])))
    >>> preview.each.points.tolist(), preview.flat
    ([[0.0, 0.0], [0.5, 1.0], [1.0, 0.5]], '')
    """

    shared: PointSet
    each: PointSet
    flat: str
    far: str


def preview_axes(point_set: PointSet) -> AxesPreview:
    """Give both pictures of a set, and say what would make it unreadable.

    Parameters
    ----------
    point_set
        A set with two coordinates.

    Examples
    --------
    >>> cells = PointSet("cells", np.array([[100, 0.5], [900, 0.75], [600, 1.5]]))
    >>> preview_axes(cells).flat
    'x spans 800 and y spans 1, so with one scale for both the set is a flat line.'
    """
    shared = with_axes(point_set, "shared")
    is_far = _far_points(shared.points)
    flat, far = _why_flat(shared.points.compress(~is_far, axis=0)), _which_are_far(shared, is_far)
    return AxesPreview(shared, with_axes(shared, "each"), flat, far)


def with_axes(point_set: PointSet, axes: Axes) -> PointSet:
    """Make the picture that people see and that methods are scored on.

    Parameters
    ----------
    point_set
        A set with two coordinates.
    axes : "shared" or "each"
        "shared" keeps the coordinates. "each" scales each axis to run from 0 to 1, and keeps the
        coordinates as ``original``.

    Examples
    --------
    >>> scaled = with_axes(PointSet("a", np.array([[10, 0], [30, 0.5]])), "each")
    >>> scaled.points.tolist(), scaled.original.tolist()
    ([[0.0, 0.0], [1.0, 1.0]], [[10.0, 0.0], [30.0, 0.5]])
    """
    check_parameter("axes", axes, one_of(*CHOICES["axes"]))
    given = point_set.points if point_set.original is None else point_set.original
    points = check_points(given, columns=2)
    if axes == "shared":
        return replace(point_set, points=points, original=None)
    scaled = np.empty_like(points)
    for axis, values in enumerate(points.T / 2):  # halved, so that no span overflows
        span = np.ptp(values)
        scaled[:, axis] = (values - values.min()) / span if span else 0.5
    return replace(point_set, points=scaled, original=points)


def settle_axes(point_set: PointSet, axes: Axes | None, source: object) -> PointSet:
    """Apply ``axes``, or ask for them if the set would be a line. Warn of far points."""
    points = check_points(point_set.points, columns=2)
    is_far = _far_points(points)
    if axes is None and (flat := _why_flat(points.compress(~is_far, axis=0))):
        advice = "Keep that picture, or stretch each axis to fill the plot."
        raise UnclearFileError(source, f"{source}: {flat} {advice}", "axes")
    if far := _which_are_far(point_set, is_far):
        logging.getLogger(__name__).warning("%s: %s", source, far)
    return point_set if axes is None else with_axes(point_set, axes)


def _why_flat(points: Points) -> str:
    x_span, y_span = (float(values.max()) - float(values.min()) for values in points.T)
    if len(points) < 3 or not 0 < _FLAT_RATIO * min(x_span, y_span) < max(x_span, y_span):
        return ""
    return (
        f"x spans {_rounded(x_span)} and y spans {_rounded(y_span)}, "
        "so with one scale for both the set is a flat line."
    )


def _which_are_far(point_set: PointSet, is_far: Mask) -> str:
    if not is_far.any():
        return ""
    first, others = int(is_far.argmax()), int(is_far.sum()) - 1
    name = first if point_set.ids is None else f'"{point_set.ids[first]}"'
    x, y = point_set.points[first]
    verdict = "is a far outlier, which squeezes"
    if others:
        verdict = f"and {others:,} more are far outliers, which squeeze"
    return (
        f"point {name} at ({x:g}, {y:g}) {verdict} the other points into a dot or a line on "
        "screen. Check it before anyone sees the set."
    )


def _rounded(span: float) -> str:
    return f"{float(f'{span:.4g}'):,.15g}"


def _far_points(points: Points) -> Mask:
    """The few points that stretch an axis to many times the span of all the others."""
    is_far = np.zeros(len(points), bool)
    if len(points) < _FEWEST_JUDGED:
        return is_far
    points = points / 2  # so that no span overflows
    sample = np.sort(points[:: len(points) // _SAMPLED + 1], axis=0)
    trimmed = max(1, int(_FAR_SHARE * len(sample)))
    lows, highs = sample[trimmed], sample[-trimmed - 1]
    for values, low, high in zip(points.T, lows, highs, strict=True):
        bulk = high - low
        if bulk > 0 and np.ptp(values) / _SQUEEZED_RATIO > bulk:
            is_far |= (values < low - bulk) | (values > high + bulk)
    return is_far
