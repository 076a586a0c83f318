"""The part that each column of a table of points plays, by the rules in docs/formats.md."""

import logging
import math
import os
import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lassolab.core import Clustering, Floats, Indices, InputError, limits
from lassolab.formats.file_bytes import file_format
from lassolab.formats.frames import OBS_ONLY
from lassolab.formats.label_columns import (
    Classes,
    class_column,
    first_spellings,
    order_by_point,
    read_classes,
)
from lassolab.formats.options import (
    ALL_COLUMNS,
    NO_COLUMN,
    ReadOptions,
    UnclearFileError,
    Zero,
    listed,
)
from lassolab.formats.point_ids import check_ids
from lassolab.formats.table_files import TableSource, open_table
from lassolab.formats.table_layout import CLASS_NAMES, column_key

_SET_NAMES = ("set", "dataset", "data_set")
_INDEX_NAME = re.compile(
    r"ids?|barcodes?|key|point|index|idx|row|rowid|no|nr|#|level_0|unnamed: \d+|\.\.\.1"
)
_LIKELY_ID_NAME = re.compile(r"names?|cell|sample|(?!cluster|class|label).+[ _.-](id|name|barcode)")
_AXIS_MARK = re.compile(r"(?<=\D)\d+$|(?<![a-z])[xyz](?![a-z\d])")  # in UMAP1 or x_centroid
_ORANGE_FLAG = re.compile(r"[cmi][CDST]?#.+")  # a class, a meta column, or one to ignore
_SUMMARY = re.compile(
    r"(grand )?totals?|sum|mean|average|median|sd|std|st\.?dev|sem?|variance|min|max|count"
)
_FOOTER_ROWS = 8
_FEW_ROWS = 20  # among so few, a point may equal the table's shape by chance
_JUDGED_ROWS = 2000


class PointTable:
    """A table with a row for each point. A column's part is a place from 0, or None.

    ``unnamed`` are the columns of a file that has as many, and no header.
    """

    def __init__(
        self,
        source: TableSource,
        reading: ReadOptions,
        *,
        of_labels: bool = False,
        unnamed: Sequence[str] = (),
    ) -> None:
        likely = ("point", "cluster") if of_labels else ("x", "y")
        columns = reading.get("columns")
        self._columns = [columns] if isinstance(columns, str) else list(columns or ())
        if of_labels and isinstance(source, str | os.PathLike) and file_format(source) == ".h5ad":
            reading = reading | {"part": OBS_ONLY}
        self.reading, self._of_labels = reading, of_labels
        self.declared = open_table(source, self._columns or likely, reading)
        self.table = table = self.declared.table
        if not len(table):
            where = " below its header" if table.text_rows and table.has_header else ""
            raise InputError(f"{table.path} has no rows{where}.")
        if of_labels and len(table.names) == 2 and not table.has_header:
            table.names = ["point" if table.is_numeric(0) else "id", "cluster"]
        if len(table.names) == len(unnamed) and not table.has_header:
            table.names = list(unnamed)
        self._keys = [column_key(name) for name in table.names]
        self._chosen = [] if self._columns == [ALL_COLUMNS] else table.places_of(self._columns)
        self.set_place = self._given("set_column", self._first_named(_SET_NAMES))
        self.class_place = self._given("class_column", self._default_class())
        if table.text_rows:
            self._refuse_summaries()

    @cached_property
    def id_place(self) -> int | None:
        """The column of the points' own ids."""
        if self.reading.get("id_column") is not None:
            return self._given("id_column", None)
        table = self.table
        taken = {*self._chosen, self.class_place, self.set_place, self.point_place}
        free = [p for p in table.places if p not in taken and not self._is_blank(p)]
        if self._of_labels and len(table.names) == 2 and self.class_place is not None:
            return next((place for place in free if not self.has_fractions(place)), None)
        indexes = list(filter(self.is_index, free))
        words = (p for p in indexes if not table.is_numeric(p))
        named = (p for p in indexes if self._keys[p] in {"id", "barcode"})
        likely = (p for p in free if self._is_likely_id(p, is_first=p == free[0]))
        # Names that never repeat say more than the row numbers that R and pandas put before them.
        is_judged = len(table) > 4 and (self.class_place is not None or not self._of_labels)
        unique = (p for p in free if is_judged and not table.is_numeric(p) and self._all_differ(p))
        numbers = [] if self._of_labels and self.point_place is not None else indexes
        with_gaps = (p for p in numbers if not self._counts(p))
        return next(chain(words, named, likely, with_gaps, unique, numbers), None)

    @cached_property
    def point_place(self) -> int | None:
        """The column that numbers the points, and so orders them."""
        if "point" not in self._keys or column_key(self.reading.get("id_column") or "") == "point":
            return None
        return self.table.place("point") if self.table.is_numeric("point") else None

    def is_index(self, place: int) -> bool:
        """Whether a column only names or counts the rows."""
        table, key = self.table, self._keys[place]
        if place == self.declared.id_place:
            return True
        if key == "row" and {"col", "column"} & set(self._keys):
            return False
        if _INDEX_NAME.fullmatch(key):
            return not self.has_fractions(place)  # NO is also a gas
        if key == "label":  # as image analysis numbers its objects
            is_judged = len(table) > 2 if place == 0 else len(table) > 4 and not self._of_labels
            return is_judged and len(table.names) > 2 and self._all_differ(place)
        if place == 1 and key == "x" and "y" not in self._keys and not self._keys[0]:
            return len(table.names) > 3 and self._counts(1)  # R's row names, read and saved again
        if place > 0 or key or self.declared.certain or not table.text_rows:
            return False
        if table.has_header:
            return not self.has_fractions(0)
        return len(table.names) > 2 and len(table) > 2 and self._counts(0)

    def numeric_places(self) -> list[int]:
        """The columns of numbers, less an index, a class and a set."""
        table, declared = self.table, self.declared
        taken = {self.class_place, self.set_place, self.id_place, *declared.nominal}
        classes_are_known = self.reading.get("class_column") != NO_COLUMN
        return [
            place
            for place in (table.places if declared.numeric is None else declared.numeric)
            if place not in taken
            and not (classes_are_known and self._keys[place] in CLASS_NAMES)
            and not self.is_index(place)
            and ((declared.certain and declared.numeric is not None) or table.is_numeric(place))
        ]

    def coordinates(self, most: int = limits.MAX_COLUMNS) -> list[int]:
        """The columns chosen; or x, y and z; or all that hold numbers, unless one is in doubt.

        A caller that can use at ``most`` so many asks its own question about any more.
        """
        if self._chosen:
            return self._chosen
        table = self.table
        if (
            not self._columns
            and {"x", "y"} <= set(self._keys)
            and self.declared.id_place != self._keys.index("x")
        ):
            x = table.place("x")
            is_counted = table.names[x] == "X" and x < 2 and len(table) > 2 and self._counts(x)
            if is_counted and len(self.numeric_places()) > 2:
                raise self.ask_for_columns(f"{table.path}: X may be R's row numbers.")
            has_z = "z" in self._keys and table.is_numeric("z")
            if has_z and np.isnan(table.numbers("z", allow_empty=True)).any():
                raise self.ask_for_columns(f"{table.path}: z has gaps, and may be no coordinate.")
            return [table.place(name) for name in ("xyz" if has_z else "xy")]
        places = self.numeric_places()
        if not places:
            raise InputError(f"{table.path} has no column of numbers to use as coordinates.")
        if not self._columns:
            self._mention_unused(places)
            if (
                2 < len(places) <= most
                and not self.declared.certain
                and (doubt := self._doubt(places))
            ):
                raise self.ask_for_columns(f"{table.path}: {doubt}", offer_all=True)
        return places

    def points(self) -> Floats:
        """The `coordinates` of every row. A last row of totals, in any language, is asked about."""
        table = self.table
        columns = [table.numbers(place) for place in self.coordinates()]
        may_have_totals = table.text_rows and self.reading.get("footer") is None
        if may_have_totals and len(table) > 4 and all(map(_ends_in_its_sum, columns)):
            raise self._ask_about_footer(len(table) - 1, "this row")
        return np.column_stack(columns)

    def ask_for_columns(self, cause: str, *, offer_all: bool = False) -> UnclearFileError:
        """The question which of the columns of numbers are coordinates."""
        titles = [self.table.title(place) for place in self.numeric_places()]
        advice = f' "{ALL_COLUMNS}" takes every column of numbers.' if offer_all else ""
        return UnclearFileError(self.table.path, cause + advice, "columns", titles)

    def rows_by_set(self) -> dict[str, Indices]:
        """Each set's rows, in the order of its points. A table of one set gives the key ""."""
        table = self.table
        if self.set_place is None:
            return {"": self._in_order(np.arange(len(table)), "the set")}
        cells = table.text(self.set_place)
        spelt = {cell: unicodedata.normalize("NFC", cell) for cell in cells.categories.tolist()}
        spelt |= first_spellings(table, self.set_place, spelt, self.reading.get("letter_case"))
        codes, names = pd.factorize(np.array(list(spelt.values()), object))
        if len(names) == 1:
            return {"": self._in_order(np.arange(len(table)), "the set")}
        table.refuse(np.asarray(cells == ""), self.set_place, "but each point needs a set")
        if len(names) > limits.MAX_SETS:
            raise InputError(f"{table.path} has too many sets: the limit is {limits.MAX_SETS:,}.")
        groups = Clustering.from_labels(codes[cells.codes])
        return {
            name: self._in_order(group.objects, f'the set "{name}"')
            for name, group in zip(names.tolist(), groups, strict=True)
        }

    def is_whole(self, rows: Indices) -> bool:
        """Whether one set's rows are all of the table's, in its order."""
        return len(rows) == len(self.table) and self.point_place is None

    def ids(self, rows: Indices) -> NDArray[Any] | None:
        """The ids of one set's rows, if it has any."""
        if self.id_place is None:
            return None
        cells = self._id_cells if self.is_whole(rows) else self._id_cells[rows]
        return check_ids(self.table, self.id_place, rows, cells)

    def classes(self, zero: Zero | None) -> Classes:
        """The class column, in the order of the rows."""
        assert self.class_place is not None
        return read_classes(
            self.table,
            self.class_place,
            zero=zero,
            letter_case=self.reading.get("letter_case"),
            declared=self.declared.nominal.get(self.class_place, ()),
        )

    @cached_property
    def _id_cells(self) -> NDArray[Any]:
        assert self.id_place is not None
        return np.fromiter(self.table.cells(self.id_place), object, len(self.table))

    def _in_order(self, rows: Indices, whose: str) -> Indices:
        if self.point_place is None:
            return rows
        return order_by_point(self.table, rows, self._point_numbers[rows], len(rows), whose)

    @cached_property
    def _point_numbers(self) -> Indices:
        return self.table.integers("point")

    def _given(self, option: str, default: int | None) -> int | None:
        name = self.reading.get(option)
        if name is None:
            return None if default in self._chosen else default
        return None if name == NO_COLUMN else self.table.place(str(name))

    def _first_named(self, names: Sequence[str]) -> int | None:
        return next((self.table.place(name) for name in names if name in self._keys), None)

    def _default_class(self) -> int | None:
        if self.declared.class_place is not None or self.reading.get("class_column"):
            return self.declared.class_place
        place = class_column(self.table)
        is_id = place is not None and (
            self.is_index(place)
            or self._keys[place] == column_key(self.reading.get("id_column") or "")
        )
        return None if is_id else place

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
        if not self._keys[places[0]] and all(self._keys[place] for place in places[1:]):
            return f"{table.title(places[0])} has no name, and may be an index."
        if len(set(stems)) > 1 and any(
            "*" in stem and stems.count(stem) > 1 for stem in set(stems)
        ):
            return "some columns are named like the axes of an embedding, and others differ."
        if flagged := list(filter(_ORANGE_FLAG.fullmatch, map(table.title, places))):
            return f"{listed(flagged)} is marked as no feature."
        return ""

    def _mention_unused(self, places: list[int]) -> None:
        table, nominal = self.table, self.declared.nominal
        taken = {*places, self.class_place, self.set_place, self.id_place}
        unused = [p for p in table.places if p not in taken and not self.is_index(p)]
        categories = listed([table.title(place) for place in unused if nominal.get(place)])
        why = f"a nominal attribute is no coordinate ({categories})"
        if len(places) == 1 and unused:  # more likely a spoilt column than points on a line
            why = why if categories else f"{table.title(unused[0])} is empty or holds text"
            raise self.ask_for_columns(f"{table.path} has only one column of numbers: {why}.")
        if categories:
            logging.getLogger(__name__).warning("%s: %s.", table.path, why)

    def _ask_about_footer(self, row: int, what: str) -> UnclearFileError:
        cause = self.table.error(row, f"{what} may sum up the others.")
        advice = "Say how many rows at the end are no points."
        choices = [len(self.table) - row, 0]
        return UnclearFileError(self.table.path, f"{cause} {advice}", "footer", choices)

    def _refuse_summaries(self) -> None:
        """Ask about rows of totals below the points, and a row of counts above them."""
        table, path = self.table, self.table.path
        place = next((p for p in table.places if table.plain_numbers(p) is None), None)
        if self.reading.get("footer") is None and len(table.names) > 1 and place is not None:
            last = table.cells(place, slice(-_FOOTER_ROWS, None))
            for row, cell in enumerate(last, len(table) - len(last)):
                is_summary = _SUMMARY.fullmatch(column_key(cell).rstrip(":"))
                if is_summary and (table.text(place) == cell).sum() == 1:  # else it is a class
                    raise self._ask_about_footer(row, f'the row "{cell}"')
        if self.reading.get("header") is None and not table.has_header and len(table) > _FEW_ROWS:
            assert table.text_rows is not None
            first = table.text_rows.row(int(table.positions[0]))
            if first.cells == [str(len(table) - 1), str(len(table.names))]:
                cause = table.error(0, "this may count the rows and columns, as a header.")
                raise UnclearFileError(path, str(cause), "header", [first.line, 0])

    def _is_likely_id(self, place: int, *, is_first: bool) -> bool:
        """Ids under a name that proves nothing. Among names, a few repeats are a fault to name."""
        table, is_named = self.table, _LIKELY_ID_NAME.fullmatch(self._keys[place])
        if not (is_first or is_named):
            return False
        if table.is_numeric(place):
            return bool(is_named) and not self.has_fractions(place) and self._all_differ(place)
        judged = table.cells(place, slice(_JUDGED_ROWS))
        return 4 * len(set(judged) - {""}) > 3 * len(judged) and len(table.names) > 1

    def _is_blank(self, place: int) -> bool:
        table = self.table
        is_filled = table.plain_numbers(place) is not None or any(
            table.cells(place, slice(_JUDGED_ROWS))
        )
        return not (is_filled or any(table.cells(place)))  # the first set may have no ids

    def _all_differ(self, place: int) -> bool:
        judged = self.table.cells(place, slice(_JUDGED_ROWS))
        return "" not in judged and len(set(judged)) == len(judged)

    def has_fractions(self, place: int) -> bool:
        """Whether a column plainly holds numbers that are not all whole."""
        values = self.table.plain_numbers(place)
        return values is not None and bool((values % 1 > 0).any())

    def _counts(self, place: int) -> bool:
        values = self.table.plain_numbers(place)
        return values is not None and values[0] in {0, 1} and bool((np.diff(values) == 1).all())


def _ends_in_its_sum(values: Floats) -> bool:
    with np.errstate(over="ignore", invalid="ignore"):
        total = float(values[:-1].sum())
    return total != 0 and math.isclose(values[-1], total, rel_tol=1e-6)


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
