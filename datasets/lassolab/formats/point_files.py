"""Read and write files of points: tables, ARFF, .npy and clustbench."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lassolab.core import (
    Indices,
    InputError,
    Labels,
    Points,
    PointSet,
    Progress,
    check_points,
    limits,
    silent,
)
from lassolab.core.files import PathLike
from lassolab.formats.arff import coordinate_names, read_arff, write_arff
from lassolab.formats.file_bytes import TABLE_SUFFIXES, check_suffix, file_format
from lassolab.formats.file_names import name_of_file
from lassolab.formats.label_columns import (
    Zero,
    class_column,
    cluster_cells,
    cluster_numbers,
    order_by_point,
)
from lassolab.formats.npy_files import read_npy, write_npy
from lassolab.formats.table_layout import CLASS_NAMES, column_key
from lassolab.formats.table_writer import write_table
from lassolab.formats.tables import Table, read_table

_INDEX_NAMES = {"point", "index", "level_0", "idx", "id", "row", "rowid", "no", "nr", "#", "...1"}
_SUMMARIES = {"total", "grand total", "sum", "mean", "average"}
_FEW_ROWS = 20  # among so few, a point may equal the table's shape by chance


def read_points(path: PathLike, columns: Sequence[str] | None = None) -> PointSet:
    """Read a set of points, named after its file.

    Parameters
    ----------
    path
        CSV or other separated text, .xlsx, .arff, .npy or clustbench's .data; gzipped or not.
    columns
        The coordinates, by name. By default they are ``x`` and ``y`` if those are named, and else
        the numeric columns less an index or class column.

    Returns
    -------
    PointSet
        Its ``labels`` come from a column named cluster, class or label, if there is one.
        A ``point`` column orders the rows.
    """
    if file_format(path) == ".npy":
        return PointSet(name_of_file(path), _read_array(path, columns))
    source = PointTable.read(path, columns)
    table = source.table
    places = source.coordinates() if columns is None else [source.place(c) for c in columns]
    if not places:
        raise InputError(f"{path} has no column of numbers to use as coordinates.")
    _refuse_summaries(source)
    order = source.order()
    points = np.column_stack([table.numbers(place) for place in places]).take(order, axis=0)
    labels = None if source.class_place is None else source.labels("cluster")[order]
    return PointSet(name_of_file(path), points, labels)


def numeric_columns(path: PathLike) -> list[str]:
    """The names that `read_points` accepts as ``columns``. Unnamed ones are "column 1", …"""
    if file_format(path) == ".npy":
        return _array_columns(_read_array(path, None))
    source = PointTable.read(path)
    return [source.table.title(place) for place in source.numeric_places()]


def write_points(point_set: PointSet, path: PathLike, *, progress: Progress = silent) -> None:
    """Write a set with its labels, as CSV or .arff by the suffix. A .npy file holds no labels."""
    points = check_points(point_set.points)
    check_suffix(path, (*TABLE_SUFFIXES, ".arff", ".npy"))
    if file_format(path) == ".arff":
        write_arff(point_set, path, progress)
    elif file_format(path) == ".npy":
        write_npy(points, path)
    else:
        write_table(point_frame(point_set), path, progress=progress)


def point_frame(point_set: PointSet) -> pd.DataFrame:
    """A set as it is written: its coordinates and, if it has labels, ``cluster``."""
    frame = pd.DataFrame(point_set.points, dtype=np.float64, copy=True)
    frame.columns = coordinate_names(frame.shape[1])
    labels = point_set.labels
    return frame if labels is None else frame.assign(cluster=cluster_cells(labels))


@dataclass(frozen=True)
class PointTable:
    """A table with a row for each point, and the parts that its columns play."""

    table: Table
    class_place: int | None
    declared_classes: Sequence[str] = ()
    declared_numeric: Sequence[int] | None = None

    @classmethod
    def read(cls, path: PathLike, likely: Sequence[str] | None = None) -> "PointTable":
        """Read a table or an ARFF file that holds one set."""
        if file_format(path) == ".arff":
            table, numeric, classes = read_arff(path)
            place = class_column(table)
            place = max(classes, default=None) if place is None else place
            source = cls(table, place, () if place is None else classes.get(place, ()), numeric)
        else:
            table = read_table(path, likely=likely or ("x", "y"), max_rows=limits.MAX_POINTS)
            source = cls(table, class_column(table))
        if not len(table):
            raise InputError(f"{path} has no rows below its header.")
        if "set" in table and "point" in table:
            why = "but the rows above are of another set. Give each set a file of its own"
            table.refuse(table.text("set").codes > 0, "set", why)
        return source

    def place(self, name: str) -> int:
        """The place of a column, given by its name or as messages call it."""
        titles = [self.table.title(place) for place in self.table.places]
        by_title = name not in self.table and name in titles
        return titles.index(name) if by_title else self.table.place(name)

    def coordinates(self) -> list[int]:
        """The places of x and y, or else of all the numeric columns."""
        if "x" in self.table and "y" in self.table:
            return [self.table.place("x"), self.table.place("y")]
        places = self.numeric_places()
        taken = {*places, self.class_place}
        others = [
            self.table.title(place)
            for place in self.table.places
            if place not in taken and not self.is_index(place)
        ]
        if len(places) == 1 and others:  # more likely a spoilt column than points on a line
            raise InputError(
                f"{self.table.path} has only one column of numbers: {others[0]} is empty or holds "
                "text. Mend or remove that column."
            )
        return places

    def numeric_places(self) -> list[int]:
        """The places of the columns of numbers, less an index and a class."""
        table, declared = self.table, self.declared_numeric
        return [
            place
            for place, name in enumerate(table.names)
            if column_key(name) not in CLASS_NAMES
            and not self.is_index(place)
            and (table.is_numeric(place) if declared is None else place in declared)
        ]

    def is_index(self, place: int) -> bool:
        """Whether a column only names or counts the rows."""
        table = self.table
        name = column_key(table.names[place])
        if name in _INDEX_NAMES or name.startswith("unnamed: "):
            return True
        if place == 1 and name == "x" and "y" not in table and not table.names[0]:
            return len(table.names) > 3 and self._counts(1)  # R's row names, read and saved again
        if place > 0 or file_format(table.path) in {".data", ".arff"}:
            return False
        if table.layout.has_header and not name:
            return True
        return not name and len(table.names) > 2 and len(table) > 2 and self._counts(0)

    def order(self, n: int | None = None) -> Indices:
        """The rows in the order of the ``point`` column, or as they stand."""
        table, rows = self.table, np.arange(len(self.table))
        if "point" not in table or not table.is_numeric("point"):
            return rows
        return order_by_point(table, rows, table.integers("point"), n or len(rows), "the set")

    def labels(self, zero: Zero | None) -> Labels:
        """The class column, in the order of the rows."""
        assert self.class_place is not None
        return cluster_numbers(
            self.table, self.class_place, zero=zero, declared=self.declared_classes
        )

    def _counts(self, place: int) -> bool:
        if not self.table.is_numeric(place):
            return False
        values = self.table.numbers(place)
        return values[0] in {0, 1} and bool((np.diff(values) == 1).all())


def _refuse_summaries(source: PointTable) -> None:
    """Refuse a row of totals below the points, or a row of counts above them."""
    table = source.table
    if source.class_place != 0 and column_key(table.last_text(0)) in _SUMMARIES:
        raise table.error(
            len(table) - 1, "this row sums up the others, and is no point. Remove it."
        )
    shape = [str(len(table) - 1), str(len(table.names))]
    if not table.layout.has_header and len(table) > _FEW_ROWS and table.row(0).cells == shape:
        cause = "this may count the rows and columns. Remove it, or add a header such as x,y."
        raise table.error(0, cause)


def _read_array(path: PathLike, columns: Sequence[str] | None) -> Points:
    array = read_npy(path)
    if columns is not None and array.ndim == 2:
        names = _array_columns(array)
        if unknown := [name for name in columns if name not in names]:
            raise InputError(f"{path} has column 1 to column {len(names)}, not {unknown[0]}.")
        array = array[:, [names.index(name) for name in columns]]
    if not len(array):
        raise InputError(f"{path} is empty.")
    try:
        return check_points(array)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _array_columns(array: Points) -> list[str]:
    return [f"column {place + 1}" for place in range(array.shape[1])]
