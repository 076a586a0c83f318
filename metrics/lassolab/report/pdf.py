"""Write a scene as PDF, through matplotlib, with its fonts embedded."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from matplotlib import lines, patches, text
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.image import BboxImage
from matplotlib.transforms import Affine2D, Bbox, Transform, TransformedBbox

from lassolab.report.drawing import house_style, marker_style, save_figure
from lassolab.report.scene import (
    MILLIMETRES_PER_UNIT,
    Bitmap,
    Box,
    Disc,
    Line,
    Mark,
    Placed,
    Scene,
    Text,
)

_INCHES = MILLIMETRES_PER_UNIT / 25.4
_POINTS = 72 * _INCHES
_NARROWER = 0.92  # matplotlib's font is wider than those that the layout expects
_ALIGNMENTS = {"start": "left", "middle": "center", "end": "right"}


@house_style()
def write_pdf(scene: Scene, path: Path) -> None:
    """Draw every mark straight on one figure, without axes."""
    figure = Figure(figsize=(scene.width * _INCHES, scene.height * _INCHES))
    units = Affine2D().scale(1 / scene.width, -1 / scene.height).translate(0, 1)
    onto_page = units + figure.transFigure
    for mark in scene.marks:
        for artist in _artists(mark, onto_page):
            artist.set_zorder(0)
            figure.add_artist(artist)
    save_figure(figure, path)


def _artists(mark: Mark, onto_page: Transform) -> Iterator[Artist]:
    match mark:
        case Text(x, y, words, size, colour, anchor, bold):
            yield text.Text(
                x, y, words, color=colour, size=size * _POINTS * _NARROWER, ha=_ALIGNMENTS[anchor],
                weight="bold" if bold else "normal", transform=onto_page,
            )  # fmt: skip
        case Line(points, colour, width, dashed):
            xs, ys = np.transpose(points)
            yield lines.Line2D(
                xs, ys, color=colour, linewidth=width * _POINTS, linestyle="--" if dashed else "-",
                solid_capstyle="butt", transform=onto_page,
            )  # fmt: skip
        case Box(x, y, width, height, fill, edge):
            yield patches.Rectangle(
                (x, y), width, height, fc=fill, ec=edge, lw=_POINTS, transform=onto_page
            )
        case Disc(x, y, radius, fill, edge):
            yield patches.Circle((x, y), radius, fc=fill, ec=edge, lw=_POINTS, transform=onto_page)
        case Placed():
            yield from _picture(mark, onto_page)


def _picture(placed: Placed, onto_page: Transform) -> Iterator[Artist]:
    x, y, side, picture = placed
    if isinstance(picture, Bitmap):
        frame = TransformedBbox(Bbox.from_bounds(x, y + side, side, -side), onto_page)
        image = BboxImage(frame, interpolation="none")
        image.set_data(picture.palette[picture.pixels])
        yield image
        return
    for pen, points in picture.groups:
        xs, ys = (points * side + (x, y)).T
        style = marker_style(pen.shape, 2 * picture.radius * side * _POINTS)
        style["color"] = pen.colour
        yield lines.Line2D(xs, ys, linestyle="none", transform=onto_page, **style)
