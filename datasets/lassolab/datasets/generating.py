"""The whole job of ``lassolab generate``, as one call."""

from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from lassolab.core import InputError, PointSet, Progress, silent
from lassolab.core.files import PathLike, refuse_overwriting, writing_file
from lassolab.datasets.enlarge import add_outliers, enlarge
from lassolab.datasets.finding import Source, find_set
from lassolab.datasets.synthetic import make_subspace_data
from lassolab.formats.file_names import name_of_file
from lassolab.formats.options import ReadOptions
from lassolab.formats.point_files import point_frame, write_points
from lassolab.formats.true_files import write_true

SUBSPACE = "subspace"


def generate(
    source: Source,
    out: PathLike | None = None,
    *,
    points: int | None = None,
    spread: float | None = None,
    outliers: int | None = None,
    dimensions: int | None = None,
    overlap: float | None = None,
    noise: float | None = None,
    random_state: int | None = 0,
    progress: Progress = silent,
    **reading: Unpack[ReadOptions],
) -> pd.DataFrame:
    """Make a data set, and write it to ``out`` if that is given.

    Parameters
    ----------
    source : built-in name, path, PointSet, array or "subspace"
        A set goes through `enlarge` (``points``, ``spread``) and `add_outliers` (``outliers``).
        "subspace" calls `make_subspace_data` (``points``, ``dimensions``, ``overlap``, ``noise``)
        and writes its hidden clusters beside ``out``, as a .true file.
    out
        A .csv, .arff or .npy file.
    points, spread, outliers, dimensions, overlap, noise
        As in those functions.
    random_state
        One seed gives one result.
    progress
        Is told how far the work is.
    **reading
        How to read a file: see `ReadOptions`.

    Returns
    -------
    DataFrame
        The coordinates and, if there are labels, ``cluster``: from 1, and empty for an outlier.

    Examples
    --------
    >>> generate("rings", points=1000, outliers=10).shape
    (1010, 3)
    """
    if is_subspace(source):
        _refuse("is for files", **reading)
        _refuse("is for 2-D sets; subspace data has noise", outliers=outliers, spread=spread)
        given = _given(n_objects=points, n_dims=dimensions, overlap=overlap, noise=noise)
        data = make_subspace_data(**given, random_state=random_state)
        made = PointSet(SUBSPACE, data.points, data.labels)
        if out is not None:
            with writing_file(true_path(out)) as beside:  # so that the two files stay a pair
                write_true(data.hidden, beside)
                write_points(made, out, progress=progress)
    else:
        _refuse("is for subspace data only", dimensions=dimensions, overlap=overlap, noise=noise)
        made = find_set(source, **reading)
        if points is None:
            _refuse("needs a number of points to enlarge the set to", spread=spread)
        else:
            given = _given(spread=spread)
            made = enlarge(made, points, **given, random_state=random_state, progress=progress)
        if outliers is not None:
            made = add_outliers(made, outliers, random_state=random_state, progress=progress)
        if out is not None:
            refuse_overwriting(source, out)
            write_points(made, out, progress=progress)
    return point_frame(made)


def is_subspace(source: Source) -> bool:
    """Whether the source asks for synthetic subspace data."""
    return isinstance(source, str) and source.lower() == SUBSPACE


def true_path(out: PathLike) -> Path:
    """Name the file of hidden clusters that goes with a file of subspace data."""
    if Path(out).suffix.lower() == ".true" or Path(out).is_dir():
        raise InputError(f"{out}: name a file for the points, such as data.arff.")
    return Path(out).with_name(f"{name_of_file(out)}.true")


def _given(**options: object) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _refuse(why: str, **options: object) -> None:
    if given := list(_given(**options)):
        raise InputError(f"The option {given[0]} {why}.")
