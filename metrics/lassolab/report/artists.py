"""Turn a scene's marks into matplotlib's artists, for PDF files and for a notebook's axes."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import numpy as np
from matplotlib import lines, patches, text
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import BboxImage
from matplotlib.path import Path as Outline
from matplotlib.transforms import Affine2D, Bbox, Transform, TransformedBbox

from lassolab.core.palette import Shape, look
from lassolab.report.scene import Bitmap, Box, Disc, Line, Mark, Placed, Text

_NARROWER = 0.92  # matplotlib's font is wider than those that the layout expects
_ALIGNMENTS = {"start": "left", "middle": "center", "end": "right"}


def add_marks(
    target: Axes | Figure, marks: Iterable[Mark], transform: Transform, points: float = 0.75
) -> None:
    """Draw marks in order.

    ``transform`` places them, and may stretch one axis: ``ax.transData`` will do. Sizes of text,
    lines and discs are in units of so many typographic ``points``, and are never stretched.
    """
    for mark in marks:
        for artist in _artists(mark, transform, points):
            artist.set_zorder(1)
            target.add_artist(artist)


def marker_style(cluster: int, size: float = 5) -> dict[str, Any]:
    """Give the keywords with which ``Axes.plot`` draws a cluster's look."""
    colour, shape = look(cluster)
    outline = _outline(shape)
    reach = np.abs(outline.vertices).max()  # matplotlib scales every marker to one box
    return {"color": colour, "marker": outline, "markersize": size * reach, "markeredgewidth": 0}


def _artists(mark: Mark, transform: Transform, points: float) -> Iterator[Artist]:
    match mark:
        case Text(x, y, words, size, colour, anchor, bold):
            yield text.Text(
                x, y, words, color=colour, size=size * points * _NARROWER, ha=_ALIGNMENTS[anchor],
                weight="bold" if bold else "normal", transform=transform, parse_math=False,
            )  # fmt: skip
        case Line(vertices, colour, width, dashed):
            xs, ys = np.transpose(vertices)
            yield lines.Line2D(
                xs, ys, color=colour, linewidth=width * points, linestyle="--" if dashed else "-",
                solid_capstyle="butt", transform=transform,
            )  # fmt: skip
        case Box(x, y, width, height, fill, edge):
            yield patches.Rectangle(
                (x, y), width, height, fc=fill, ec=edge, lw=points, transform=transform
            )
        case Disc(x, y, radius, fill, edge):
            yield lines.Line2D(
                [x], [y], marker="o", markersize=2 * radius * points, markerfacecolor=fill,
                markeredgecolor=edge, markeredgewidth=points, clip_on=False, transform=transform,
            )  # fmt: skip
        case Placed():
            yield from _picture(mark, transform, points)


def _picture(placed: Placed, transform: Transform, points: float) -> Iterator[Artist]:
    x, y, side, picture = placed
    if isinstance(picture, Bitmap):
        frame = TransformedBbox(Bbox.from_bounds(x, y, side, side), transform)  # stays upright
        image = BboxImage(frame, interpolation="none")
        image.set_data(picture.palette[picture.pixels])
        yield image
        return
    for pen, places in picture.groups:
        xs, ys = (places * side + (x, y)).T
        style = marker_style(pen.shape, 2 * picture.radius * side * points)
        style["color"] = pen.colour
        yield lines.Line2D(xs, ys, linestyle="none", transform=transform, **style)


@cache
def _outline(shape: Shape) -> Outline:
    rings = (Outline([*ring, ring[0]], closed=True) for ring in shape.rings)
    # Level edges would be snapped to whole pixels, and a small plus would vanish.
    return Outline.make_compound_path(*rings).transformed(Affine2D().rotate_deg(0.1))
