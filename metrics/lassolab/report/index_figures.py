"""Index curves on matplotlib's axes, and the first paper's Figure 4, which is made of them."""

from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from lassolab.algorithms.index_table import how_it_chooses
from lassolab.analysis.indices import ALGORITHM_TITLES, INDEX_TITLES
from lassolab.analysis.indices_experiment import IndexExperiment
from lassolab.core import InputError, Progress, silent, track
from lassolab.core.files import PathLike, writing_folder
from lassolab.core.parameters import check_parameter, one_of
from lassolab.formats.file_names import safe_file_names
from lassolab.report.artists import add_marks
from lassolab.report.curves import COLOURS, Chart, describe_target
from lassolab.report.drawing import draw_points, house_style, save_figure
from lassolab.report.scene import RULE

FORMATS = ("png", "svg", "pdf")

# Inches. The layout is fixed, because matplotlib's own takes longer than all the drawing.
_CHART, _ROW, _GUTTER, _TOP, _BOTTOM = 2.9, 1.45, 0.65, 0.8, 0.8


def plot_index_curves(
    curves: pd.DataFrame, index: str | None = None, *, k: int | None = None, ax: Axes | None = None
) -> Axes:
    """Draw one validity index against k, for each algorithm, and mark the k that it chooses.

    Parameters
    ----------
    curves : DataFrame
        One set's rows of `lassolab.analysis.index_sweep`, or of ``Study.indices()``.
    index : str, optional
        Which index, if the rows have several.
    k : int, optional
        A k to shade, such as the people's.
    ax : Axes, optional
        By default, pyplot's current axes.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from lassolab.analysis import index_sweep
    >>> from lassolab.datasets import load
    >>> curves = index_sweep(load("anvils").points, indices="dunn")
    >>> plot_index_curves(curves, k=2, ax=Figure().subplots()).get_ylabel()
    'Dunn'
    """
    if "set" in curves and curves["set"].nunique() > 1:
        raise InputError("These curves are of several sets. Choose the rows of one.")
    names = curves["index"].unique().tolist()
    index = names[0] if index is None and len(names) == 1 else index
    check_parameter("index", index, one_of(*names))
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.gca()
    rows = curves[curves["index"] == index]
    _draw_chart(ax, Chart.of(rows), k)
    ax.set(xlabel="k", ylabel=INDEX_TITLES.get(str(index), index))
    keys = [
        Line2D([], [], color=COLOURS[name], ls="--" if name == "average" else "-", label=title)
        for name, title in ALGORITHM_TITLES.items()
        if (rows["algorithm"] == name).any()
    ]
    ax.legend(handles=keys, frameon=False)
    return ax


def write_index_figures(
    found: IndexExperiment, folder: PathLike, *, format: str = "png", progress: Progress = silent
) -> list[Path]:
    """Write each set's figure into a folder, named after the set, and give the files.

    Parameters
    ----------
    found : IndexExperiment
    folder : path
    format : {"png", "svg", "pdf"}
    progress : callable
        Is told how far the work is.

    Examples
    --------
    >>> from lassolab.study import index_file
    >>> [file.name for file in write_index_figures(index_file("anvils", k_max=3), "curves")]
    ['anvils.png']
    """
    check_parameter("format", format, one_of(*FORMATS))
    files = {name: f"{stem}.{format}" for name, stem in safe_file_names(found.data.sets).items()}
    with writing_folder(folder) as scratch:
        for name, file in track(files.items(), "Drawing figures", progress):
            save_figure(index_figure(found, name), scratch / file)
    return [Path(folder, file) for file in files.values()]


@house_style()
def index_figure(found: IndexExperiment, name: str) -> Figure:
    """Draw one set: a row for each index, and a column for each algorithm.

    Parameters
    ----------
    found : IndexExperiment
    name : str
        The set.

    Examples
    --------
    >>> from lassolab.study import index_file
    >>> len(index_figure(index_file("anvils", indices="dunn"), "anvils").axes)
    4
    """
    check_parameter("The set", name, one_of(*found.data.sets))
    sweep, target = found.sweeps[name], found.target(name)[1]
    curves = found.curves[found.curves["set"] == name]
    flat = sweep.points.shape[1] == 2
    column, row = _GUTTER + _CHART + (_ROW + 0.05 if flat else 0), _ROW + 0.2
    width = 0.4 + column * len(found.algorithms)
    height = _TOP + row * len(found.indices) - 0.2 + _BOTTOM
    figure = Figure(figsize=(width, height))

    def panel(x: float, y: float, wide: float) -> Axes:
        return figure.add_axes((x / width, y / height, wide / width, _ROW / height))

    for across, algorithm in enumerate(found.algorithms):
        for down, index in enumerate(found.indices.values()):
            x, y = 0.3 + _GUTTER + across * column, height - _TOP - _ROW - down * row
            rows = curves[(curves["algorithm"] == algorithm) & (curves["index"] == index.name)]
            _draw_chart(axes := panel(x, y, _CHART), Chart.of(rows), target)
            if down == 0:
                axes.set_title(ALGORITHM_TITLES[algorithm], y=1.04)
            if across == 0:
                label = f"{index.title}\n({how_it_chooses(index)})"
                middle = (y + _ROW / 2) / height
                figure.text(0.27 / width, middle, label, rotation=90, ha="center", va="center")
            if down == len(found.indices) - 1:
                axes.set_xlabel("k")
            else:
                axes.tick_params(labelbottom=False)
            if flat and (chosen := sweep.choose(algorithm, index).k):
                labels = sweep.partition(algorithm, chosen)
                draw_points(panel(x + _CHART + 0.08, y, _ROW), sweep.points, labels)

    figure.text(0.5, 1 - 0.3 / height, name, size=12, weight="bold", ha="center")
    if target is not None:
        key = Patch(color=RULE, label=describe_target(found, name))
        figure.legend(handles=[key], loc="lower center")
    return figure


def _draw_chart(axes: Axes, chart: Chart, target: int | None) -> None:
    low, high = chart.span
    margin = 0.2 * (high - low) or 1
    room = low - margin, high + margin
    add_marks(axes, chart.marks(lambda k, value: (k, value), target, room), axes.transData, 1)
    chosen = chart.rows[chart.rows["chosen"]]
    for row in chosen.itertuples():
        offset = 10 if row.algorithm == "average" else -10, 5
        axes.annotate(
            str(row.k), (row.k, row.value), offset, textcoords="offset points", ha="center",
            color=COLOURS[row.algorithm], weight="bold",
        )  # fmt: skip
    if chosen.empty:
        axes.text(0.5, 0.5, "no choice", transform=axes.transAxes, ha="center")
    axes.set(xlim=(0.5, chart.last_k + 0.5), ylim=room)
    axes.xaxis.set_major_locator(MaxNLocator(12, integer=True))
    axes.yaxis.set_major_locator(MaxNLocator(4))
    if chart.infinity is not None:
        ticks = [tick for tick in axes.get_yticks() if low <= tick <= chart.high]
        axes.set_yticks([*ticks, chart.infinity], [*(f"{tick:g}" for tick in ticks), "∞"])
