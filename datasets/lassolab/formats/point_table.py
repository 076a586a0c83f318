"""The part that each column of a table of points plays, by the rules in docs/formats.md."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from lassolab.core import Clustering, Floats, Indices, InputError, limits
from lassolab.formats import stray_rows
from lassolab.formats.declarations import DeclaredTable
from lassolab.formats.label_columns import Classes, joined_spellings, order_by_point, read_classes
from lassolab.formats.options import (
    ALL_COLUMNS,
    NO_COLUMN,
    ReadOptions,
    UnclearFileError,
    Zero,
    listed,
)
from lassolab.formats.point_ids import Ids, check_ids
from lassolab.formats.table_files import TableSource, open_table
from lassolab.formats.table_layout import CLASS_NAMES, column_key

_SET_NAMES = ("set", "dataset", "data_set")
_ID_NAME = re.compile(r"ids?|barcodes?|key")
_ROW_NUMBER_NAME = re.compile(r"point|index|idx|row|rowid|no|nr|#|level_0|unnamed: \d+|\.\.\.1")
_LIKELY_ID_NAME = re.compile(r"names?|cell|sample|(?!cluster|class|label).+[ _.-](id|name|barcode)")
_AXIS_MARK = re.compile(r"(?<=\D)\d+$|(?<![a-z])[xyz](?![a-z\d])")  # in UMAP1 or x_centroid
_ORANGE_FLAG = re.compile(r"[cmi][CDST]?#.+")  # a class, a meta column, or one to ignore
_LIST = re.compile(r"\[ *-?\d.*\]")  # of numbers, in one cell
_JUDGED_ROWS = 2000


class PointTable:
    """A table with a row for each point. A column's part is a place from 0, or None."""

    def __init__(self, declared: DeclaredTable, reading: ReadOptions) -> None:
        self.declared, self.reading = declared, reading
        self.table = table = declared.table
        if not len(table):
            where = " below its header" if table.text_rows and table.has_header else ""
            raise InputError(f"{table.path} has no rows{where}.")
        self._keys = [column_key(name) for name in table.names]
        self._asked = _asked_columns(reading)
        self._chosen = [] if self._asked == [ALL_COLUMNS] else table.places_of(self._asked)
        self._given_id = self._given("id_column")
        self.set_place = self._given("set_column", self._first_named(_SET_NAMES))
        self.class_place = self._given("class_column", self._usual_class())
        self.point_place = None  # of the column that numbers the points, and so orders them
        if (place := self._first_named(["point"])) is not None and table.is_numeric(place):
            self.point_place = place
        self._may_have_footer = bool(table.text_rows) and reading.get("footer") is None
        if self._may_have_footer:
            stray_rows.refuse_named_summary(table)
        if reading.get("header") is None:
            stray_rows.refuse_count_line(table)

    @classmethod
    def open(cls, source: TableSource, reading: ReadOptions) -> "PointTable":
        """Read a file of points, a DataFrame or an array."""
        return cls(open_table(source, _asked_columns(reading) or ("x", "y"), reading), reading)

    @cached_property
    def id_place(self) -> int | None:
        """A column named like ids; or else text that never repeats; or else row numbers."""
        if self.reading.get("id_column") is not None:
            return self._given_id
        table, keys = self.table, self._keys
        taken = {*self._chosen, self.class_place, self.set_place, self.point_place}
        free = [p for p in table.places if p not in taken and not self._is_blank(p)]
        texts = [place for place in free if not table.is_numeric(place)]
        numbers = list(filter(table.is_numeric, free))
        named = [
            p for p in free if _LIKELY_ID_NAME.fullmatch(keys[p]) and not table.has_fractions(p)
        ]
        best_first = (
            filter(self.is_index, texts),
            (p for p in numbers if _ID_NAME.fullmatch(keys[p]) and self.is_index(p)),
            # Among names, a few repeats are a fault to report.
            (p for p in texts if (p in named or p == free[0]) and self._distinct_share(p) > 0.75),
            (p for p in named if self._distinct_share(p) == 1),
            (p for p in texts if len(table) > 4 and self._distinct_share(p) == 1),
            (p for p in numbers if self.point_place is None and self.is_index(p)),
        )
        found = (place for candidates in best_first for place in candidates)
        return next(found, None) if len(keys) > 1 else None

    def is_index(self, place: int) -> bool:
        """Whether a column only names or counts the rows."""
        table, keys, key = self.table, self._keys, self._keys[place]
        if place == self.declared.id_place or _ID_NAME.fullmatch(key):
            return True
        if _ROW_NUMBER_NAME.fullmatch(key):
            is_of_image = key == "row" and ("col" in keys or "column" in keys)
            return not (is_of_image or table.has_fractions(place))  # NO is also a gas
        if key == "label":  # as image analysis numbers its objects
            is_judged = len(keys) > 2 and len(table) > (4 if place else 2)
            return is_judged and self._distinct_share(place) == 1
        if keys[:2] == ["", "x"] and place == 1 and "y" not in keys:  # R's, read and saved again
            return len(keys) > 3 and self._counts_rows(place)
        if place > 0 or key or self.declared.certain or not table.text_rows:
            return False
        if table.has_header:
            return not table.has_fractions(place)
        return len(keys) > 2 and self._counts_rows(place)

    def numeric_places(self) -> list[int]:
        """The columns of numbers, less an index, a class and a set."""
        table, declared = self.table, self.declared
        taken = {self.class_place, self.set_place, self.id_place, *declared.nominal}
        if self.reading.get("class_column") != NO_COLUMN:
            taken |= {place for place in table.places if self._keys[place] in CLASS_NAMES}
        places = declared.numeric
        if places is None or not declared.certain:
            places = list(filter(table.is_numeric, table.places if places is None else places))
        return [place for place in places if place not in taken and not self.is_index(place)]

    def coordinates(self, most: int = limits.MAX_COLUMNS) -> list[int]:
        """The columns chosen; or x, y and z; or all that hold numbers, unless one is in doubt.

        A caller that can use at ``most`` so many asks its own question about any more.
        """
        if self._chosen:
            return self._chosen
        if not self._asked and (named := self._x_y_and_z()):
            return named
        path, places = self.table.path, self.numeric_places()
        if not places:
            raise InputError(f"{path} has no column of numbers to use as coordinates.")
        if not self._asked:
            self._mention_unused(places)
            is_judged = 2 < len(places) <= most and not self.declared.certain
            if is_judged and (doubt := self._doubt(places)):
                raise self.ask_for_columns(f"{path}: {doubt}", offer_all=True)
        return places

    def points(self) -> Floats:
        """The `coordinates` of every row."""
        points = self.table.matrix(self.coordinates())
        if self._may_have_footer and not self.declared.certain:
            stray_rows.refuse_totals(self.table, points)
        return points

    def ask_for_columns(self, cause: str, *, offer_all: bool = False) -> UnclearFileError:
        """The question which of the columns of numbers are coordinates."""
        titles = [self.table.title(place) for place in self.numeric_places()]
        advice = f' "{ALL_COLUMNS}" takes every column of numbers.' if offer_all else ""
        return UnclearFileError(self.table.path, cause + advice, "columns", titles)

    def rows_by_set(self) -> dict[str, Indices]:
        """Each set's rows, in the order of its points. A table of one set gives the key ""."""
        table, place = self.table, self.set_place
        spellings = (
            [] if place is None else joined_spellings(table, place, self.reading.get("spelling"))
        )
        if place is None or len(set(spellings)) == 1:
            return {"": self._in_order(np.arange(len(table)), "the set")}
        codes, distinct = pd.factorize(np.array(spellings, object))
        names, cells = distinct.tolist(), table.text(place)
        # Beside barcodes or other columns, as Seurat writes it, "dataset" is more often a batch.
        is_plain = self._keys[place] == "set" or set(self._keys) <= {*_SET_NAMES, "x", "y"}
        if not is_plain and self.reading.get("set_column") is None:
            title, some = table.title(place), listed(names, most=3)
            cause = f"{table.path}: {title} ({some}) may name sets, or batches within one set."
            raise UnclearFileError(table.path, cause, "set_column", [title, NO_COLUMN])
        table.refuse(np.asarray(cells == ""), place, "but each point needs a set")
        if len(names) > limits.MAX_SETS:
            raise InputError(f"{table.path} has too many sets: the limit is {limits.MAX_SETS:,}.")
        groups = Clustering.from_labels(codes[cells.codes])
        return {
            name: self._in_order(group.objects, f'the set "{name}"')
            for name, group in zip(names, groups, strict=True)
        }

    def is_whole(self, rows: Indices) -> bool:
        """Whether one set's rows are all of the table's, in its order."""
        return len(rows) == len(self.table) and self.point_place is None

    def ids(self, rows: Indices) -> Ids | None:
        """The ids of one set's rows, if it has any."""
        if self.id_place is None:
            return None
        cells = self._id_cells if self.is_whole(rows) else self._id_cells.take(rows)
        return check_ids(self.table, self.id_place, rows, cells)

    def classes(self, zero: Zero | None) -> Classes:
        """The class column, in the order of the rows."""
        assert self.class_place is not None
        return read_classes(
            self.table,
            self.class_place,
            zero=zero,
            spelling=self.reading.get("spelling"),
            declared=self.declared.nominal.get(self.class_place, ()),
        )

    @cached_property
    def _id_cells(self) -> pa.ChunkedArray:
        assert self.id_place is not None
        cells = self.table.strings(self.id_place)
        # Taking each set's rows from many chunks would join them every time.
        return cells if self.set_place is None else pa.chunked_array([cells.combine_chunks()])

    def _in_order(self, rows: Indices, whose: str) -> Indices:
        if self.point_place is None:
            return rows
        return order_by_point(self.table, rows, self._point_numbers[rows], len(rows), whose)

    @cached_property
    def _point_numbers(self) -> Indices:
        return self.table.integers("point")

    def _given(self, option: str, usual: int | None = None) -> int | None:
        name = self.reading.get(option)
        if name is None:
            return None if usual in self._chosen else usual
        return None if name == NO_COLUMN else self.table.place(str(name))

    def _first_named(self, names: Sequence[str]) -> int | None:
        places = (self.table.place(name) for name in names if name in self._keys)
        return next((place for place in places if place != self._given_id), None)

    def _usual_class(self) -> int | None:
        if self.declared.class_place is not None or self.reading.get("class_column"):
            return self.declared.class_place
        place = self._first_named(CLASS_NAMES)
        return None if place is None or self.is_index(place) else place

    def _x_y_and_z(self) -> list[int]:
        table, numeric = self.table, self.declared.numeric
        keys = self._keys if numeric is None else [self._keys[place] for place in numeric]
        if "x" not in keys or "y" not in keys:
            return []
        x, y = table.place("x"), table.place("y")
        may_count = table.names[x] == "X" and x < 2 and self._counts_rows(x)
        if may_count and len(self.numeric_places()) > 2:
            raise self.ask_for_columns(f"{table.path}: X may be R's row numbers.")
        if "z" not in keys or not table.is_numeric("z"):
            return [x, y]
        if np.isnan(table.numbers("z", allow_empty=True)).any():
            raise self.ask_for_columns(f"{table.path}: z has gaps, and may be no coordinate.")
        return [x, y, table.place("z")]

    def _doubt(self, places: list[int]) -> str:
        """Why some of three or more columns of numbers may be no coordinates, or ""."""
        table = self.table
        stems = [_AXIS_MARK.sub("*", self._keys[place]) for place in places]
        if set(stems) == {"dim*"}:  # as `write_points` names them
            return ""
        numbers = {place: table.numbers(place, allow_empty=True) for place in places}
        if gaps := [place for place in places if np.isnan(numbers[place]).any()]:
            row = int(np.isnan(numbers[gaps[0]]).argmax())
            return f"{table.title(gaps[0])} is missing in row {row + 1}, and may be no coordinate."
        if odd := _whole_number_suspects(numbers):
            titles = listed([table.title(place) for place in odd])
            return f"the whole numbers in {titles} may be ids, classes or coordinates."
        for place in places:
            if _ROW_NUMBER_NAME.fullmatch(key := self._keys[place]) or _LIKELY_ID_NAME.fullmatch(
                key
            ):
                return f"{table.title(place)} may hold ids."
        if not stems[0] and all(stems[1:]):
            return f"{table.title(places[0])} has no name, and may be an index."
        if any("*" in stem and 1 < n < len(stems) for stem, n in Counter(stems).items()):
            return "some columns are named like the axes of an embedding, and others differ."
        if flagged := list(filter(_ORANGE_FLAG.fullmatch, map(table.title, places))):
            return f"{listed(flagged)} is marked as no feature."
        return ""

    def _mention_unused(self, places: list[int]) -> None:
        table, nominal = self.table, self.declared.nominal
        for place in table.places if self.declared.numeric is None else ():
            if not table.is_numeric(place) and _LIST.match(table.cells(place, slice(1))[0]):
                why = "holds lists, which may be the points. If so, give each axis a column"
                raise self.ask_for_columns(f"{table.path}: {table.title(place)} {why}.")
        taken = {*places, self.class_place, self.set_place, self.id_place}
        unused = [p for p in table.places if p not in taken and not self.is_index(p)]
        categories = listed([table.title(place) for place in unused if nominal.get(place)])
        why = f"a nominal attribute is no coordinate ({categories})"
        if len(places) == 1 and unused:  # more likely a spoilt column than points on a line
            why = why if categories else f"{table.title(unused[0])} is empty or holds text"
            raise self.ask_for_columns(f"{table.path} has only one column of numbers: {why}.")
        if categories:
            logging.getLogger(__name__).warning("%s: %s.", table.path, why)

    def _is_blank(self, place: int) -> bool:
        table = self.table
        is_filled = table.is_numeric(place) or any(table.cells(place, slice(1)))
        return not (is_filled or any(table.text(place).categories))

    def _distinct_share(self, place: int) -> float:
        judged = self.table.cells(place, slice(_JUDGED_ROWS))
        return len(set(judged) - {""}) / len(judged)

    def _counts_rows(self, place: int) -> bool:
        values = self.table.plain_numbers(place)
        if values is None or len(values) < 3:
            return False
        return values[0] in {0, 1} and bool((np.diff(values) == 1).all())


def _asked_columns(reading: ReadOptions) -> list[str]:
    columns = reading.get("columns")
    return [columns] if isinstance(columns, str) else list(columns or ())


def _whole_number_suspects(numbers: dict[int, Floats]) -> list[int]:
    """Whole numbers beside fractions; or else, far fewer values than the rest, or a row count."""
    whole = [place for place, values in numbers.items() if (values == np.floor(values)).all()]
    if len(whole) < len(numbers):
        return whole
    distinct = {place: len(pd.unique(values)) for place, values in numbers.items()}
    usual = np.median(list(distinct.values()))
    return [
        place
        for place, values in numbers.items()
        if 2 * distinct[place] <= usual or (len(values) > 5 and (np.diff(values) == 1).all())
    ]
