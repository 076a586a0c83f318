"""The one reader of tables: CSV and other separated text, gzipped or not, and .xlsx."""

import io
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import islice
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from lassolab.core import Floats, Indices, InputError, Mask
from lassolab.core.files import PathLike
from lassolab.formats import cells
from lassolab.formats.file_bytes import check_size, error_at, file_format, read_utf8
from lassolab.formats.table_layout import Layout, Row, column_key, find_layout, split_rows
from lassolab.formats.workbooks import read_sheet

Column: TypeAlias = str | int  # a name, in any letter case, or a place from 0

_SAMPLE_ROWS = 50
_JUDGED_CELLS = 2000  # spread over a column, to tell numbers from text
_BYTES_A_CELL = 4  # once parsed, when short rows are filled up


def read_table(
    path: PathLike,
    required: Sequence[str] = (),
    *,
    likely: Sequence[str] = (),
    max_rows: int | None = None,
) -> "Table":
    """Read a table as people save it: see docs/formats.md.

    Parameters
    ----------
    required
        The columns that it must have. A file without a header has just these, in this order.
    likely
        Names that mark the header if none are required.
    max_rows
        A longer table is refused.
    """
    workbook = file_format(path) == ".xlsx"
    data = read_sheet(path).encode() if workbook else read_utf8(path)
    layout = find_layout(path, data, required or likely, "\t" if workbook else None)
    if not layout.has_header and len(required) - len(layout.names) in {0, 1} and required:
        layout = replace(layout, names=required)  # the last column may start with empty cells
    table = Table(path, data, layout, max_rows)
    if required and not layout.has_header and not any(map(table.is_numeric, table.places)):
        # Among rows of text alone, a misspelt header would pass for a row.
        raise InputError(f"{path} needs a header with the columns {', '.join(required)}.")
    for name in required:
        table.place(name)
    return table


class Table:
    """A table whose cells get a type only when a column is asked for. Empty rows are left out.

    Attributes
    ----------
    names
        The columns' names as written; "" where there is none.
    positions
        Each row's position below the header, if the empty rows are counted too.
    n_positions
        The number of rows below the header, with the empty ones.
    """

    def __init__(self, path: PathLike, data: bytes, layout: Layout, max_rows: int | None) -> None:
        self.path, self.layout, self.names = path, layout, list(layout.names)
        self._bytes = data
        self._start = sum(len(line.encode()) for line in self._lines(0, layout.first_line - 1))
        too_long = InputError(f"{path} is too long: the limit is {max_rows or 0:,} rows.")
        n_lines = _count(data, "\n") or _count(data, "\r")
        if max_rows and n_lines > 2 * max_rows + layout.first_line:  # some may be empty
            raise too_long
        self._width = len(self.names) + layout.padding + 1  # one more, to catch rows too long
        check_size(path, n_lines * self._width * _BYTES_A_CELL)
        self._types = self._likely_types()
        frame = self._parse()
        empty = [_empty_cells(frame[place]) for place in frame]
        if not all(spare.all() for spare in empty[len(self.names) :]):
            raise self._misshapen()
        while len(self.names) > 1 and not self.names[-1] and empty[len(self.names) - 1].all():
            self.names.pop()
        self.n_positions = len(frame)
        self.positions = np.flatnonzero(~reduce(np.logical_and, empty))
        self._frame = frame if len(self) == len(frame) else frame.take(self.positions)
        if max_rows and len(self) > max_rows:
            raise too_long

    def __len__(self) -> int:
        return len(self.positions)

    def __contains__(self, name: str) -> bool:
        return column_key(name) in map(column_key, self.names)

    @property
    def places(self) -> range:
        """The columns' places, from 0."""
        return range(len(self.names))

    def place(self, column: Column) -> int:
        """A column's place, from 0. A name must be there exactly once."""
        if isinstance(column, int):
            return column
        places = [i for i, name in enumerate(self.names) if column_key(name) == column_key(column)]
        if len(places) > 1:
            places = [i for i in places if self.names[i] == column] or places
        if len(places) == 1:
            return places[0]
        if places:
            raise InputError(f"{self.path} has {len(places)} columns named {column}. Keep one.")
        named = ", ".join(name for name in self.names[:20] if name)
        found = f"Its columns are: {named}." if named else "No header was found."
        raise InputError(f"{self.path} has no column named {column}. {found}")

    def text(self, column: Column) -> pd.Categorical:
        """A column as it is spelt, with categories in order of appearance. Empty cells are ""."""
        place = self.place(column)
        if self._is_float(place):
            self._types[place] = object
            self._frame[place] = self._parse()[place]
        codes, distinct = pd.factorize(self._frame[place])
        spelt = np.array([cells.unescape(cell) for cell in distinct.tolist()], object)
        recode, names = pd.factorize(spelt)
        return pd.Categorical.from_codes(recode.take(codes), names, validate=False)

    def last_text(self, column: Column) -> str:
        """A column's last cell, or "" if it holds numbers only."""
        place = self.place(column)
        return "" if self._is_float(place) else cells.unescape(self._frame[place].iloc[-1])

    def numbers(self, column: Column, *, allow_empty: bool = False) -> Floats:
        """A column of finite numbers. Empty and NA cells are refused, or are NaN if allowed."""
        place = self.place(column)
        values: Floats = (
            self._frame[place].to_numpy() if self._is_float(place) else self._convert(place)
        )
        self.refuse(np.isinf(values), column, "which is infinite")
        if not allow_empty and np.isnan(values).any():
            raise self.error(int(np.isnan(values).argmax()), f"{self.title(column)} is missing.")
        return values

    def integers(self, column: Column, *, minimum: int = 0) -> Indices:
        """A column of whole numbers, none missing and none below the minimum."""
        values = self.numbers(column)
        bad = (values != np.floor(values)) | (values < minimum)
        self.refuse(bad, column, f"but must be a whole number from {minimum}")
        self.refuse(values >= 2**53, column, "which is too large")
        return values.astype(np.int64)

    def is_numeric(self, column: Column) -> bool:
        """Whether at least half of a column's filled cells are numbers, even spoilt ones."""
        place = self.place(column)
        if self._is_float(place):
            return True
        filled = self._frame[place][~self._frame[place].isin(cells.MISSING)]
        spread = filled.iloc[:: len(filled) // _JUDGED_CELLS + 1].tolist()
        sample = [cell for cell in map(cells.unescape, spread) if cell not in cells.MISSING]
        return bool(sample) and 2 * sum(map(cells.resembles_number, sample)) >= len(sample)

    def quoted_empty_positions(self) -> Indices:
        """The positions of the rows "", which is how CSV writes a lone empty cell."""
        lines = self._lines(self._start) if len(self) < self.n_positions else ()
        return np.flatnonzero([line.strip() == '""' for line in lines])

    def title(self, column: Column) -> str:
        """What messages call a column."""
        place = self.place(column)
        name = self.names[place]
        return name if name and not name.isdigit() else f"column {place + 1}"

    def refuse(self, bad: Mask, column: Column, why: str) -> None:
        """Raise an error for the first bad row, if there is one, quoting its cell."""
        if bad.any():
            row, place = self.row(int(bad.argmax())), self.place(column)
            cell = "".join(row.cells[place : place + 1])[:60]
            raise error_at(self.path, row.line, f'{self.title(column)} is "{cell}", {why}.')

    def error(self, row: int, cause: str) -> InputError:
        """An error that names the file and the line on which a row, counted from 0, stands."""
        return error_at(self.path, self.row(row).line, cause)

    def row(self, row: int) -> Row:
        """A row as it is spelt. This reads all the rows above it."""
        return next(islice(self._rows(), self.positions[row], None))

    def _is_float(self, place: int) -> bool:
        return self._types[place] is float

    def _convert(self, place: int) -> Floats:
        text = self.text(place)
        spelt = text.categories.tolist()

        def refuse(bad: list[bool], why: str) -> None:
            if any(bad):
                self.refuse(np.array(bad)[text.codes], place, why)

        faulty = [c not in cells.MISSING and not cells.is_number(c) for c in spelt]
        grouped = "which may have a thousands separator. Save the numbers without any"
        if any(faulty):
            first = spelt[faulty.index(True)]
            refuse(faulty, grouped if cells.may_group_thousands(first) else "which is not a number")
        marks = [mark for mark in ".," if any(mark in cell for cell in spelt)]
        other = "," if self.layout.decimal == "." else "."
        if len(marks) == 2:
            refuse([other in c for c in spelt], "but other numbers have the other decimal mark")
        if other in marks and not any(cells.proves_decimal(cell, other) for cell in spelt):
            refuse([other in c for c in spelt], f"{grouped}, and with a decimal point")
        values = [math.nan if c in cells.MISSING else cells.to_number(c) for c in spelt]
        return np.asarray(np.take(values, text.codes), dtype=np.float64)

    def _likely_types(self) -> dict[int, Any]:
        """Few different values parse fastest as categories, and many as floats or plain text."""
        sample = [row.cells for row in islice(self._rows(), _SAMPLE_ROWS) if row.cells]
        types: dict[int, Any] = dict.fromkeys(range(self._width), "category")
        for place in self.places:
            seen = {row[place] for row in sample if place < len(row)} - {""}
            varied = 2 * len(seen) > len(sample)
            if varied or any("." in cell for cell in seen):
                text = object if varied else "category"
                types[place] = float if all(map(cells.is_number, seen)) else text
        return types

    def _parse(self) -> pd.DataFrame:
        try:
            return self._read_csv(self._types)
        except InputError:
            raise
        except ValueError:  # some cell is no number, which matters only if its column is asked for
            known = {place: kind for place, kind in self._types.items() if kind is not float}
            frame = self._read_csv(known, low_memory=False)
        for place in self._types.keys() - known.keys():
            if frame[place].dtype != np.float64:
                self._types[place], frame[place] = object, frame[place].fillna("")
        return frame

    def _read_csv(self, types: dict[int, Any], *, low_memory: bool = True) -> pd.DataFrame:
        separator = self.layout.separator
        # A first row of ours fixes the width, and stops pandas from turning 007 into a number.
        guide = separator.join("0e0" if kind is float else "text" for kind in self._types.values())
        try:
            frame = pd.read_csv(
                _Joined(f"{guide}\n".encode(), self._open(self._start)),
                sep=r"\s+" if separator == " " else separator,
                quotechar=self.layout.quote,
                decimal=self.layout.decimal,
                header=None,
                dtype=types,
                keep_default_na=False,
                na_values={place: [""] for place, kind in self._types.items() if kind is float},
                skipinitialspace=True,
                skip_blank_lines=False,
                low_memory=low_memory,
            )
        except pd.errors.ParserError as error:
            raise self._misshapen() from error
        return frame.iloc[1:]

    def _misshapen(self) -> InputError:
        line, width = self.layout.first_line, len(self.names)
        for line, filled, n_cells in self._rows():
            if len(filled) > width or n_cells > self._width:
                cause = f"there are {n_cells} cells, but the table has {width} columns."
                return error_at(self.path, line, cause)
        return error_at(self.path, line, "a quote is never closed.")

    def _lines(self, start: int, count: int | None = None) -> Iterator[str]:
        return islice(io.TextIOWrapper(self._open(start), "utf-8", newline=""), count)

    def _open(self, start: int) -> io.BytesIO:
        source = io.BytesIO(self._bytes)
        source.seek(start)
        return source

    def _rows(self) -> Iterator[Row]:
        layout = self.layout
        lines = self._lines(self._start)
        return split_rows(self.path, lines, layout.separator, layout.quote, layout.first_line)


class _Joined(io.BufferedIOBase):
    """A line and then a stream, without a copy of the stream."""

    def __init__(self, line: bytes, rest: io.BytesIO) -> None:
        self._line, self._rest = io.BytesIO(line), rest

    def readable(self) -> bool:
        return True

    def read(self, size: int | None = -1) -> bytes:
        return self._line.read(size) or self._rest.read(size)

    def read1(self, size: int = -1) -> bytes:
        return self.read(size)


def _count(data: bytes, character: str) -> int:
    """Several times as fast as ``bytes.count``."""
    octets = np.frombuffer(data, np.uint8)
    parts = (octets[start : start + 2**18] for start in range(0, len(data), 2**18))
    return sum(int(np.count_nonzero(part == ord(character))) for part in parts)


def _empty_cells(column: pd.Series) -> Mask:
    if column.dtype == np.float64:
        return np.asarray(column.isna())
    if column.dtype != "category":
        return np.array([not cell.strip() for cell in column.tolist()], bool)
    blank = np.array([not cell.strip() for cell in column.array.categories.tolist()], bool)
    if blank.any():
        return np.asarray(blank.take(column.array.codes))
    return np.zeros(len(column), bool)
