"""A sweep's plots of quality and run time against dimensions, size and noise."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter, PercentFormatter, StrMethodFormatter

from lassolab.core.parameters import check_parameter, one_of
from lassolab.report.artists import marker_style
from lassolab.report.drawing import house_style, new_figure

_SERIES = {
    "dimensions": ("dimensions", "Dimensions"),
    "size": ("points", "Objects"),
    "noise": ("noise", "Noise"),
}
_ROWS = {
    "one_minus_ce": "1 − CE (1 is best)",
    "f1": "F1",
    "share_finished": "Settings\nfinished",
    "cpu_seconds": "CPU seconds",
}
_PARADIGMS = {
    "Cell-based": ("clique", "doc", "mineclus", "schism"),
    "Density-based": ("subclu", "fires", "inscy"),
    "Clustering-oriented": ("proclus", "p3c", "statpc"),
}
_OURS = [name for names in _PARADIGMS.values() for name in names]


@house_style()
def scaling_figure(best: pd.DataFrame, series: str) -> Figure:
    """Plot 1 − CE, F1 and CPU time along a series, with a column of panels for each paradigm.

    Parameters
    ----------
    best
        The setting with the best 1 − CE for each data set and algorithm, from `best_settings`.
        Data sets at one place on the axis are averaged. A line has a gap where no setting finished.
    series : {"dimensions", "size", "noise"}
    """
    check_parameter("series", series, one_of(*_SERIES))
    place, label = _SERIES[series]
    best = best[[series in names.split() for names in best["series"]]]
    others = [name for name in best["algorithm"].unique() if name not in _OURS]
    columns = {
        title: present
        for title, names in (_PARADIGMS | {"Others": tuple(others)}).items()
        if (present := [name for name in names if (best["algorithm"] == name).any()])
    }
    figure = new_figure(max(5.5, 0.5 + 2.9 * len(columns)), 7.4)
    panels = figure.subplots(
        len(_ROWS),
        len(columns),
        sharex=True,
        sharey="row",
        squeeze=False,
        height_ratios=[2, 2, 1, 2],
    )
    for stack, (title, names) in zip(panels.T, columns.items(), strict=True):
        for name in names:
            rows = best[best["algorithm"] == name]
            line = rows.groupby(place)[list(_ROWS)].mean(skipna=False)
            style: dict[str, Any] = marker_style([*_OURS, *others].index(name), 5.5)
            style["label"] = name.upper() if name in _OURS else name
            for axes, measure in zip(stack, _ROWS, strict=True):
                axes.plot(line.index, line[measure], linewidth=1.2, **style)
        stack[0].legend(
            title=title, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=1 + (title != "Others")
        )
        stack[-1].set_xlabel(label)
    _scale(panels[:, 0], best, place)
    for axes in panels.flat:
        axes.grid(axis="y", linewidth=0.5)
    figure.supxlabel(
        "Quality and time are those of the finished setting with the best 1 − CE.", size=8
    )
    return figure


def _scale(first_column: Any, best: pd.DataFrame, place: str) -> None:
    for axes, label in zip(first_column, _ROWS.values(), strict=True):
        axes.set_ylabel(label)
    for axes in first_column[:-1]:
        axes.set_ylim(-0.07, 1.07)
    first_column[-2].yaxis.set_major_formatter(PercentFormatter(1))
    time: Axes = first_column[-1]
    if (seconds := best["cpu_seconds"][best["cpu_seconds"] > 0]).size:
        time.set_yscale("log")
        time.set_ylim(seconds.min() / 3.2, seconds.max() * 3.2)  # so that a power of ten shows
        time.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        time.yaxis.set_minor_formatter(NullFormatter())
    time.update_datalim([(x, 1) for x in best[place]], updatey=False)
    time.autoscale(axis="x")
    time.xaxis.set_major_locator(MaxNLocator(5, integer=place != "noise", steps=[1, 2, 5, 10]))
    if place == "noise":
        time.xaxis.set_major_formatter(PercentFormatter(1))
