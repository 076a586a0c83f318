"""What all figures share: the house style, pictures of labelings, and saving. No pyplot."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import font_manager, style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D
from numpy.typing import ArrayLike

from lassolab.core import UNASSIGNED, InputError, Points, check_labels, check_points
from lassolab.core.files import PathLike, writing_file
from lassolab.core.palette import BACKGROUND, COLOURS, UNASSIGNED_LOOK
from lassolab.report.artists import add_marks
from lassolab.report.pictures import Painter
from lassolab.report.scene import Picture, Placed

INK = "#303030"
FAINT = "#d9d9d9"

# The first comes with matplotlib. The others, where installed, add the scripts that it lacks.
_FONTS = ("DejaVu Sans", "Noto Sans CJK JP", "Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic")

_STYLE: dict[str, Any] = {
    "axes.edgecolor": "#808080",
    "axes.labelcolor": INK,
    "axes.prop_cycle": f"cycler(color={list(COLOURS)})",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "figure.facecolor": BACKGROUND,
    "font.family": sorted(set(_FONTS) & set(font_manager.get_font_names()), key=_FONTS.index),
    "font.size": 9,
    "grid.color": FAINT,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "svg.hashsalt": "lassolab",
    "text.color": INK,
    "text.parse_math": False,  # a $ in a set's name starts no formula
    "xtick.color": INK,
    "ytick.color": INK,
}
_UNDATED: dict[str, dict[str, None]] = {
    ".png": {"Software": None},
    ".svg": {"Creator": None, "Date": None},
    ".pdf": {"Creator": None, "Producer": None, "CreationDate": None},
}
_MOST_MARKERS = 20_000  # more points than this are drawn as an image
_LARGEST_RADIUS = 0.25  # of a picture's side


@contextmanager
def house_style() -> Iterator[None]:
    """Decorate every function that builds a figure with ``@house_style()``, or use it as a block.

    Text is then drawn as typed, never as mathtext, so a logarithmic axis needs plain tick labels.
    The user's own matplotlib settings return afterwards.
    """
    with style.context(["default", _STYLE]):
        yield


def new_figure(width: float, height: float) -> Figure:
    """Make an empty figure that lays itself out. Sizes are in inches."""
    return Figure(figsize=(width, height), layout="constrained")


def draw_points(
    axes: Axes, points: ArrayLike, labels: ArrayLike | None = None, *, size: float | None = None
) -> None:
    """Draw a 2-D set in its clusters' looks, on a square with one scale and no axes.

    ``size`` is a dot's diameter in typographic points. By default it suits the number of points
    and the size of the panel.
    """
    points = check_points(points, columns=2)
    labels = check_labels(
        np.full(len(points), UNASSIGNED) if labels is None else labels, n=len(points)
    )
    axes.set_axis_off()
    if len(points):
        painter = painter_for(axes, points, size, UNASSIGNED_LOOK.colour)
        draw_picture(axes, painter, painter.clusters(labels))


def painter_for(axes: Axes, points: Points, size: float | None, unassigned: str) -> Painter:
    """A painter whose dots are ``size`` typographic points wide on these axes, or suit them."""
    side = _side_in_points(axes)
    diameter = size or np.clip(0.35 * side / math.sqrt(max(len(points), 300)), 1, 7)
    radius = min(diameter / 2 / side, _LARGEST_RADIUS)
    return Painter(points, radius=radius, most_markers=_MOST_MARKERS, unassigned=unassigned)


def draw_picture(axes: Axes, painter: Painter, picture: Picture) -> None:
    """Draw one of a painter's pictures in its set's own coordinates, with one scale and no axes."""
    (x, y), side = painter.centre, painter.side
    onto_data = Affine2D().translate(-0.5, -0.5).scale(side, -side).translate(x, y)
    add_marks(axes, [Placed(0, 0, 1, picture)], onto_data + axes.transData, _side_in_points(axes))
    axes.set(xlim=(x - side / 2, x + side / 2), ylim=(y - side / 2, y + side / 2), aspect="equal")
    axes.set_axis_off()


def save_figure(figure: Figure, path: PathLike, *, dpi: int = 150) -> None:
    """Write PNG, SVG or PDF, by the suffix. The same figure always gives the same bytes."""
    suffix = Path(path).suffix.lower()
    if suffix not in _UNDATED:
        raise InputError(f"{path}: a figure's name must end in .png, .svg or .pdf.")
    with house_style(), writing_file(path) as scratch:
        figure.savefig(scratch, dpi=dpi, metadata=_UNDATED[suffix])


def _side_in_points(axes: Axes) -> float:
    return float(72 * min(axes.bbox.size) / axes.figure.dpi)
