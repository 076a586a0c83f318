"""The first paper's Figure 4: each index against k, with its choice and the partition it picks."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from lassolab.algorithms.selection import Curve
from lassolab.analysis.indices import ALGORITHM_TITLES, INDEX_TITLES
from lassolab.analysis.indices_experiment import IndexExperiment
from lassolab.core import Progress, silent, track
from lassolab.core.files import PathLike, writing_folder
from lassolab.core.parameters import check_parameter, one_of
from lassolab.formats.file_names import safe_file_names
from lassolab.report.drawing import FAINT, INK, draw_points, house_style, save_figure

FORMATS = ("png", "svg", "pdf")

_RULES = {"davies_bouldin": "lowest wins", "gap": "first to level off"}
_CHOSEN: dict[str, Any] = {
    "marker": "o",
    "markersize": 9,
    "markerfacecolor": "none",
    "markeredgewidth": 1.6,
}
_RED = "#c8372d"
# Inches. The layout is fixed, because matplotlib's own takes longer than all the drawing.
_CHART, _ROW, _GUTTER, _TOP, _BOTTOM = 2.9, 1.45, 0.65, 0.8, 0.8


def write_index_figures(
    found: IndexExperiment, folder: PathLike, *, format: str = "png", progress: Progress = silent
) -> list[Path]:
    """Write each set's figure into a folder, named after the set, and give the files."""
    check_parameter("format", format, one_of(*FORMATS))
    files = {name: f"{stem}.{format}" for name, stem in safe_file_names(found.data.sets).items()}
    with writing_folder(folder) as scratch:
        for name, file in track(files.items(), "Drawing figures", progress):
            save_figure(index_figure(found, name), scratch / file)
    return [Path(folder, file) for file in files.values()]


@house_style()
def index_figure(found: IndexExperiment, name: str) -> Figure:
    """Draw one set: a row for each index, and a column for each algorithm."""
    check_parameter("The set", name, one_of(*found.data.sets))
    sweep, (whose, target) = found.sweeps[name], found.target(name)
    flat = sweep.points.shape[1] == 2
    column, row = _GUTTER + _CHART + (_ROW + 0.05) * flat, _ROW + 0.2
    width = 0.4 + column * len(found.algorithms)
    height = _TOP + row * len(found.indices) - 0.2 + _BOTTOM
    figure = Figure(figsize=(width, height))

    def panel(x: float, y: float, wide: float) -> Axes:
        return figure.add_axes((x / width, y / height, wide / width, _ROW / height))

    for across, algorithm in enumerate(found.algorithms):
        for down, index in enumerate(found.indices):
            x, y = 0.3 + _GUTTER + across * column, height - _TOP - _ROW - down * row
            curve, axes = sweep.curve(algorithm, index), panel(x, y, _CHART)
            _draw_curve(axes, curve, sweep.k_max, target)
            if down == 0:
                axes.set_title(ALGORITHM_TITLES[algorithm], y=1.04)
            if across == 0:
                label = f"{INDEX_TITLES[index]}\n({_RULES.get(index, 'highest wins')})"
                figure.text(
                    0.27 / width,
                    (y + _ROW / 2) / height,
                    label,
                    rotation=90,
                    ha="center",
                    va="center",
                )
            if index == found.indices[-1]:
                axes.set_xlabel("k")
            else:
                axes.tick_params(labelbottom=False)
            if flat and curve.choice.k:
                labels = sweep.partition(algorithm, curve.choice.k)
                draw_points(panel(x + _CHART + 0.08, y, _ROW), sweep.points, labels)

    figure.text(0.5, 1 - 0.3 / height, name, size=12, weight="bold", ha="center")
    keys: list[Line2D | Patch] = [
        Line2D([], [], color=_RED, ls="none", label="chosen k", **_CHOSEN)
    ]
    if target is not None:
        words = "people's most common k" if whose == "people" else "designed k"
        keys.append(Patch(color=FAINT, label=f"{words}: {target}"))
    figure.legend(handles=keys, loc="lower center", ncols=2)
    return figure


def _draw_curve(axes: Axes, curve: Curve, k_max: int, target: int | None) -> None:
    ks = np.array(list(curve.values))
    values = np.array([value for value, _ in curve.values.values()])
    finite = np.where(np.isfinite(values), values, np.nan)
    if target is not None:
        axes.axvspan(target - 0.3, target + 0.3, color=FAINT, linewidth=0)
    axes.plot(ks, finite, color=INK, marker="o", markersize=3, linewidth=1)
    if curve.errors:
        errors = np.array([curve.errors.get(k, np.nan) for k in ks])
        axes.vlines(ks, finite - errors, finite + errors, color=INK, linewidth=0.8)
    along_top = axes.get_xaxis_transform()
    for k in ks[np.isposinf(values)]:
        axes.text(k, 0.95, "∞", transform=along_top, ha="center", va="center")
    if (chosen := curve.choice.k) is None:
        axes.text(0.5, 0.5, "no choice", transform=axes.transAxes, ha="center")
    else:
        value = curve.values[chosen].value
        y, frame = (value, axes.transData) if math.isfinite(value) else (0.95, along_top)
        axes.plot(chosen, y, color=_RED, transform=frame, **_CHOSEN)
        axes.annotate(
            str(chosen),
            (chosen, y),
            (-9 if chosen > 1 else 9, 7),
            frame,
            "offset points",
            color=_RED,
            weight="bold",
            ha="center",
        )
    axes.margins(y=0.18)
    axes.set_xlim(0.5, k_max + 0.5)
    axes.xaxis.set_major_locator(MaxNLocator(12, integer=True))
    axes.yaxis.set_major_locator(MaxNLocator(4))
