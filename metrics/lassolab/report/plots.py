"""The report's pictures on a matplotlib ``ax``, for notebooks and for figures of your own."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from lassolab.analysis import Consensus, narrow
from lassolab.analysis.people import first_answers
from lassolab.analysis.ranking_text import ROLE_TITLES
from lassolab.core import InputError, StudyData, check_labels, check_points
from lassolab.core.parameters import check_parameter, one_of
from lassolab.report.artists import add_marks
from lassolab.report.charts import RANKING_AXIS, ranking_marks, ranking_suffix
from lassolab.report.drawing import draw_picture, painter_for
from lassolab.report.pictures import UNASSIGNED_COLOUR


def plot_labeling(
    points: ArrayLike, labels: ArrayLike, ax: Axes | None = None, *, size: float | None = None
) -> Axes:
    """Draw a 2-D set in its clusters' colours and shapes, with one scale for x and y.

    Parameters
    ----------
    points, labels
        Shapes (n, 2) and (n,). Unassigned points, labeled −1, are grey.
    ax
        Where to draw, in the points' own coordinates. By default, a new figure of pyplot's.
    size
        A dot's diameter in typographic points. By default it suits the set and the axes.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from lassolab.datasets import load
    >>> rings = load("rings")
    >>> ax = plot_labeling(rings.points, rings.labels, Figure().subplots())
    >>> ax.figure.savefig("rings.png")
    """
    points = check_points(points, columns=2)
    if len(points) == 0:
        raise InputError("There are no points to draw.")
    labels, ax = check_labels(labels, n=len(points)), ax or _new_axes(4, 4)
    painter = painter_for(ax, points, size, UNASSIGNED_COLOUR)
    draw_picture(ax, painter, painter.clusters(labels))
    return ax


def plot_consensus(
    data: StudyData,
    set: str,
    ax: Axes | None = None,
    *,
    contested: bool = False,
    size: float | None = None,
) -> Axes:
    """Draw the consensus of the people who labeled a set.

    Parameters
    ----------
    data
        A study. Narrow it to draw one group's consensus, or one level's.
    set
        The set's name.
    ax, size
        As for `plot_labeling`.
    contested
        Shade each point by how far people differ on it, from pale where all agree to black.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from lassolab.analysis import example_study, narrow
    >>> children = narrow(example_study(), group="child")
    >>> len(plot_consensus(children, "wide", Figure().subplots()).lines)  # one for each cluster
    4
    """
    check_parameter("The set", set, one_of(*data.sets))
    answers = first_answers(narrow(data).answers_by_set.get(set, []))
    if not answers:
        raise InputError(f"No one has labeled the set {set!r} of {data.name}.")
    found, ax = Consensus([answer.labels for answer in answers]), ax or _new_axes(4, 4)
    painter = painter_for(ax, data.sets[set].points, size, UNASSIGNED_COLOUR)
    picture = (
        painter.contested(found.contested) if contested else painter.matched([found.labels])[0]
    )
    draw_picture(ax, painter, picture)
    return ax


def plot_ranking(ranking: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw each method's mean CE and its 95% interval, between the ceiling's band and the floor.

    Parameters
    ----------
    ranking
        From `Study.ranking` or `lassolab.analysis.rank`, with or without some of the methods' rows.
        ``*`` marks a model that was fitted to these sets, and ``†`` a method that was told k.
    ax
        Where to draw. By default, a new figure of pyplot's.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from lassolab.analysis import example_study, rank, score
    >>> ax = plot_ranking(rank(score(example_study(), ["kmeans:k=4"])), Figure().subplots())
    >>> ax.get_yticklabels()[0].get_text()
    'ceiling: best single answer'
    """
    _check_ranking(ranking, ["method", "role", "ce", "ce_low", "ce_high", "sets"])
    ranking = ranking.dropna(subset="ce")
    ax = ax or _new_axes(7, 1 + 0.25 * len(ranking))
    add_marks(ax, ranking_marks(ranking, float, float), ax.transData)
    names = [
        (f"{ROLE_TITLES[row.role]}: " if row.role in ROLE_TITLES else "")
        + f"{row.method}{ranking_suffix(row, ranking)}"
        for row in ranking.itertuples()
    ]
    ax.set_yticks(range(len(names)), names, parse_math=False)
    values = ranking[["ce", "ce_low", "ce_high"]].stack()
    limits = max(values.min() - 0.03, 0), min(values.max() + 0.03, 1)
    ax.set(xlim=limits, ylim=(len(names) - 0.5, -0.5), xlabel=RANKING_AXIS)
    return ax


def _check_ranking(ranking: pd.DataFrame, needed: Sequence[str]) -> None:
    if missing := [name for name in needed if name not in ranking]:
        raise InputError(f"This is no ranking, as it lacks the column {missing[0]!r}.")
    if ranking["method"].duplicated().any():
        raise InputError("This ranking has several parts. Draw each part's rows on its own axes.")


def _new_axes(width: float, height: float) -> Axes:
    from matplotlib import pyplot  # only a notebook needs its windows

    return pyplot.figure(figsize=(width, height), layout="constrained").subplots()
