"""The whole job of ``lassolab indices`` for one file of points, as one call."""

from typing import Any

from lassolab import analysis
from lassolab.core import StudyData
from lassolab.datasets.finding import Source, find_set
from lassolab.formats.options import take_reading


def index_file(points: Source, **options: Any) -> "analysis.IndexExperiment":
    """Let validity indices choose k for one set. Its class column, if any, is the k to hit.

    Parameters
    ----------
    points
        A file, the name of a built-in set, or an array.
    **options
        The keywords of `lassolab.analysis.IndexExperiment`, of `lassolab.analysis.narrow` and of
        `lassolab.datasets.read_points`.

    Examples
    --------
    >>> from lassolab.study import index_file
    >>> index_file("anvils", indices="dunn").table1["average_dunn"].tolist()
    [2]
    """
    reading, options = take_reading(options)
    found = find_set(points, **reading)
    data = StudyData(found.name, {found.name: found})
    return analysis.IndexExperiment.of_narrowed(data, **options)
