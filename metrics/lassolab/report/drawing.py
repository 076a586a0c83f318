"""What all figures share: the house style, pictures of labelings, and saving. No pyplot."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import font_manager, style
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from lassolab.core import UNASSIGNED, InputError, Labels, Points, check_labels, check_points
from lassolab.core.box import bounding_box
from lassolab.core.files import PathLike, writing_file
from lassolab.core.palette import BACKGROUND, COLOURS, look, look_numbers
from lassolab.report.artists import marker_style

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
_IMAGE_SIDE = 400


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
    places = _fit_unit_square(check_points(points, columns=2))
    n = len(places)
    looks = look_numbers(check_labels(np.full(n, UNASSIGNED) if labels is None else labels, n=n))
    if n > _MOST_MARKERS:
        axes.imshow(_rasterise(places, looks), extent=(0, 1, 0, 1), origin="lower")
    else:
        diameter = size or _dot_size(axes, n)
        for number in np.unique(looks).tolist():
            x, y = places[looks == number].T
            axes.plot(x, y, linestyle="none", clip_on=False, **marker_style(number, diameter))
    axes.set(xlim=(-0.04, 1.04), ylim=(-0.04, 1.04), aspect="equal")
    axes.set_axis_off()


def save_figure(figure: Figure, path: PathLike, *, dpi: int = 150) -> None:
    """Write PNG, SVG or PDF, by the suffix. The same figure always gives the same bytes."""
    suffix = Path(path).suffix.lower()
    if suffix not in _UNDATED:
        raise InputError(f"{path}: a figure's name must end in .png, .svg or .pdf.")
    with house_style(), writing_file(path) as scratch:
        figure.savefig(scratch, dpi=dpi, metadata=_UNDATED[suffix])


def _fit_unit_square(points: Points) -> Points:
    if len(points) == 0:
        return points
    low, high = bounding_box(points)
    fitted: Points = (points - (low + high) / 2) / ((high - low).max() or 1) + 0.5
    return fitted


def _dot_size(axes: Axes, n: int) -> float:
    side = 72 * min(axes.bbox.size) / axes.figure.dpi
    return float(np.clip(0.35 * side / math.sqrt(max(n, 300)), 1, 7))


def _rasterise(places: Points, looks: Labels) -> Points:
    """Colour each pixel by one of its points, chosen at random so that no cluster hides another."""
    column, row = np.rint(places * (_IMAGE_SIDE - 1)).astype(np.intp).T
    order = np.random.default_rng(0).permutation(len(places))
    on_top = np.zeros(_IMAGE_SIDE**2, dtype=np.intp)
    on_top[(row * _IMAGE_SIDE + column)[order]] = looks[order] + 2
    colours = ["none", *(look(number).colour for number in range(UNASSIGNED, looks.max() + 1))]
    return to_rgba_array(colours)[on_top.reshape(_IMAGE_SIDE, _IMAGE_SIDE)]
