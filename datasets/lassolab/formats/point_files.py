"""Read and write sets of points."""

import os
import re
from collections.abc import Sequence
from typing import Any, Unpack, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lassolab.core import (
    UNASSIGNED,
    Indices,
    InputError,
    PointSet,
    Progress,
    check_labels,
    check_points,
    silent,
)
from lassolab.core.arrays import close_gaps
from lassolab.core.files import PathLike, refuse_overwriting
from lassolab.formats.arff import coordinate_names, write_arff
from lassolab.formats.array_files import write_npy
from lassolab.formats.file_bytes import TABLE_SUFFIXES, check_suffix, file_format
from lassolab.formats.file_names import name_of_file
from lassolab.formats.label_columns import class_cells, written_names
from lassolab.formats.options import NO_COLUMN, ReadOptions, UnclearFileError, choose_part
from lassolab.formats.point_table import PointTable
from lassolab.formats.table_files import TableSource
from lassolab.formats.table_layout import column_key
from lassolab.formats.table_writer import write_table


def read_points(
    path: TableSource,
    columns: Sequence[str] | None = None,
    **reading: Any,
) -> PointSet:
    """Read a set of points, named after its file.

    Parameters
    ----------
    path
        A file in any format of docs/formats.md, a DataFrame or an array.
    columns
        The coordinates, by name. By default they are ``x``, ``y`` and any ``z`` if those are
        named, and else the numeric columns less an index or class column.
    **reading
        The other keywords of `ReadOptions`.

    Returns
    -------
    PointSet
        With the file's ``ids``, and the ``labels`` and ``class_names`` of its class column, if it
        has those. A ``point`` column orders the rows.

    Raises
    ------
    UnclearFileError
        If the file can be read in several ways. It names the option that settles which.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("cells.csv").write_text("barcode,u,v,class\\nAAAC,0.5,2,T\\nCCGA,3,4.5,B\\n")
    >>> cells = read_points("cells.csv")
    >>> cells.points.tolist(), cells.ids.tolist()
    ([[0.5, 2.0], [3.0, 4.5]], ['AAAC', 'CCGA'])
    >>> cells.labels.tolist(), cells.class_names
    ([1, 0], ('B', 'T'))
    """
    table = PointTable.open(path, cast(ReadOptions, {**reading, "columns": columns}))
    return sets_of(path, table, one_set(table))[0]


def read_sets(path: TableSource, **reading: Unpack[ReadOptions]) -> list[PointSet]:
    """Read every set of a table with a column ``set`` or ``dataset``, or else its one set.

    Parameters
    ----------
    path, **reading
        As for `read_points`.

    Examples
    --------
    >>> table = pd.DataFrame({"set": ["a", "b", "a"], "x": [0, 1, 2], "y": [5, 6, 7]})
    >>> [(each.name, each.points.tolist()) for each in read_sets(table)]
    [('a', [[0.0, 5.0], [2.0, 7.0]]), ('b', [[1.0, 6.0]])]
    """
    table = PointTable.open(path, reading)
    return sets_of(path, table, chosen_sets(table))


def numeric_columns(path: TableSource, **reading: Unpack[ReadOptions]) -> list[str]:
    """The names of the columns that could be coordinates.

    Parameters
    ----------
    path, **reading
        As for `read_points`.

    Examples
    --------
    >>> numeric_columns(pd.DataFrame({"id": [7], "length": [1.5], "kind": ["a"]}))
    ['length']
    """
    source = PointTable.open(path, reading)
    return [source.table.title(place) for place in source.numeric_places()]


def chosen_sets(source: PointTable) -> dict[str, Indices]:
    """The rows of every set, or of the one that ``part`` names."""
    sets, part = source.rows_by_set(), source.reading.get("part")
    if part in sets:
        return {part: sets[part]}
    has_other_parts = file_format(source.table.path) in {".xlsx", ".npz", ".mat", ".json", ".h5ad"}
    if part is not None and not has_other_parts:
        choose_part(source.table.path, "sets", [name for name in sets if name], part)
    return sets


def one_set(source: PointTable) -> dict[str, Indices]:
    """As `chosen_sets`, but ask which is meant if there are several."""
    sets = chosen_sets(source)
    if len(sets) > 1:
        assert source.set_place is not None
        cause = (
            f"{source.table.path} has {len(sets):,} sets in {source.table.title(source.set_place)}."
            f" Name one, or read all rows as one set with --set-column {NO_COLUMN}."
        )
        raise UnclearFileError(source.table.path, cause, "part", list(sets))
    return sets


def sets_of(path: TableSource, source: PointTable, sets: dict[str, Indices]) -> list[PointSet]:
    """Make a `PointSet` of each set's rows. The key "" stands for the file's name."""
    points = source.points()
    zero = source.reading.get("zero") or "cluster"
    classes = None if source.class_place is None else source.classes(zero)
    found = []
    for name, rows in sets.items():
        labels, names = (classes.labels[rows], classes.names) if classes else (None, ())
        if labels is not None and name:  # the other sets' classes leave no gaps
            names = tuple(names[label] for label in np.unique(labels[labels != UNASSIGNED]))
            labels = close_gaps(labels)
        found.append(
            PointSet(
                name or own_name(path),
                points if source.is_whole(rows) else points.take(rows, axis=0),
                labels,
                ids=source.ids(rows),
                class_names=names,
            )
        )
    return found


def own_name(path: TableSource) -> str:
    """What a set is called if its table does not say."""
    return name_of_file(path) if isinstance(path, str | os.PathLike) else "points"


def write_points(point_set: PointSet, path: PathLike, *, progress: Progress = silent) -> None:
    """Write a set with its ids and classes.

    Parameters
    ----------
    point_set
        The set.
    path
        A .csv, .tsv, .arff or .npy file. The last holds only the points.
    progress
        Is told of the rows written.

    Examples
    --------
    >>> from pathlib import Path
    >>> write_points(PointSet("a", np.eye(2), np.array([0, -1]), class_names=("T",)), "a.csv")
    >>> print(Path("a.csv").read_text(), end="")
    x,y,cluster
    1.0,0.0,T
    0.0,1.0,
    """
    points = check_points(point_set.points)
    check_suffix(path, (*TABLE_SUFFIXES, ".arff", ".npy"))
    if file_format(path) == ".arff":
        write_arff(point_set, path, progress)
    elif file_format(path) == ".npy":
        write_npy(points, path)
    else:
        write_table(point_frame(point_set), path, progress=progress)


def point_frame(point_set: PointSet) -> pd.DataFrame:
    """A set as it is written: any ``id``, its coordinates and, if it has labels, ``cluster``."""
    frame = pd.DataFrame(point_set.points, dtype=np.float64, copy=True)
    frame.columns = coordinate_names(frame.shape[1])
    if point_set.ids is not None:
        frame.insert(0, "id", pd.array(point_set.ids, dtype="str"))
    labels = point_set.labels
    return frame if labels is None else frame.assign(cluster=class_cells(point_set))


def write_labelled_table(
    source: TableSource,
    out: PathLike,
    labels: ArrayLike,
    class_names: Sequence[str] = (),
    **reading: Unpack[ReadOptions],
) -> None:
    """Write a table of points again, with its own rows and columns, and a column ``cluster``.

    A column that already has that name is kept as ``previous_cluster``.

    Parameters
    ----------
    source, **reading
        As they were given to `read_points`.
    out
        A .csv or .tsv file other than the source.
    labels
        One for each point, in the order of `read_points`. −1 gives an empty cell.
    class_names
        What to call each label. Those without a name are numbered from 1.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("cells.csv").write_text("name,x,y\\n007,0.50,2\\nb,3,4\\n")
    >>> write_labelled_table("cells.csv", "labelled.csv", [1, 0], ["T cells"])
    >>> print(Path("labelled.csv").read_text(), end="")
    name,x,y,cluster
    007,0.50,2,2
    b,3,4,T cells
    """
    check_suffix(out)
    refuse_overwriting(source, out)
    points = PointTable.open(source, reading)
    table, (rows,) = points.table, one_set(points).values()
    try:
        checked = check_labels(labels, n=len(rows))
    except InputError as error:
        raise InputError(f"Cannot label {table.path}: {error}") from error
    names = written_names(PointSet("", np.empty(0), checked, class_names=tuple(class_names)))
    codes = np.full(len(table), UNASSIGNED)
    codes[rows] = checked
    titles = [name or table.title(place) for place, name in enumerate(table.names)]
    if not table.names[0] and points.is_index(0):
        titles[0] = ""
    if "cluster" in map(column_key, titles):
        pattern = r"(previous_)*cluster"
        titles = [f"previous_{t}" if re.fullmatch(pattern, column_key(t)) else t for t in titles]
    frame = table.frame().set_axis(titles, axis="columns")
    frame["cluster"] = pd.array(names, dtype="str").take(codes, allow_fill=True)
    has_semicolons = table.text_rows and table.text_rows.layout.separator == ";"
    write_table(frame, out, separator=";" if has_semicolons else ",")
