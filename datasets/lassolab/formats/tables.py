"""The one table that every reader fills, and the reader of CSV, other separated text and .xlsx."""

import math
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias, Unpack

import numpy as np
import pandas as pd

from lassolab.core import Floats, Indices, InputError, Mask, Progress, silent
from lassolab.core.files import PathLike
from lassolab.formats import cells, number_files
from lassolab.formats.file_bytes import (
    check_size,
    check_utf8,
    file_format,
    opened,
    read_head,
    read_utf8,
)
from lassolab.formats.number_columns import doubtful_marks, holds_numbers, plain_numbers
from lassolab.formats.options import ReadOptions, UnclearFileError, check_options, listed
from lassolab.formats.table_layout import Layout, column_key, find_layout, without_comments
from lassolab.formats.text_rows import TextRows, Values, are_empty, end_of_row

Column: TypeAlias = str | int  # a name, in any letter case, or a place from 0

CHUNK_BYTES = 2**25
_LINE_END = re.compile(rb"\r\n?|\n|\Z")
_JUDGED_CELLS = 2000  # spread over a column, to tell numbers from text


def read_table(
    path: PathLike,
    required: Sequence[str] = (),
    *,
    likely: Sequence[str] = (),
    max_rows: int | None = None,
    comments: bool = False,
    **reading: Unpack[ReadOptions],
) -> "Table":
    """Read separated text or an .xlsx workbook, as people save them.

    Parameters
    ----------
    path
        The file, gzipped or not.
    required
        The columns that it must have. A file without a header has just these, in this order.
    likely
        Names that mark the header if none are required.
    max_rows
        A longer table is refused.
    comments
        Whether a line among the rows that starts with "# " or "##" is a comment.
    **reading
        ``header``, ``footer``, ``decimal`` and ``part`` of `ReadOptions`.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("ages.csv").write_text("Spring term\\n\\nCode;Age\\n007;6,5\\n7;8\\n")
    >>> table = read_table("ages.csv", ["code", "age"])
    >>> list(table.text("code")), table.numbers("age").tolist()
    (['007', '7'], [6.5, 8.0])
    """
    check_options(reading)
    is_workbook = file_format(path) == ".xlsx"
    head = None if is_workbook else read_head(path, number_files.LONG_BYTES)
    if is_workbook:
        from lassolab.formats.workbooks import read_sheet

        data = read_sheet(path, reading.get("part")).encode()
    else:
        data = head or read_utf8(path)
    layout = find_layout(path, data, required or likely, reading, "\t" if is_workbook else None)
    if is_workbook and layout.decimal == ".":  # as its numbers were spelt
        layout = replace(layout, decimal_proven=True)
    start = start_of_line(data, layout.first_line)
    rows = TextRows(path, None if head else data, start, _named(layout, required))
    numbers = number_files.read_numbers(rows) if head else None
    if numbers is None and comments and (b"#" in rows.data or b"`" in rows.data):
        rows = replace(rows, content=without_comments(rows.data[start:]), start=0)
    table = Table.of_text(rows, max_rows, numbers)
    table.drop_last(reading.get("footer") or 0)
    return _checked(table, required)


def read_table_chunks(
    path: PathLike, required: Sequence[str], *, progress: Progress = silent
) -> "Iterator[Table]":
    """Read a text table of any length, about 32 MB of rows at a time.

    Parameters
    ----------
    path, required
        As for `read_table`. Messages give the lines of the whole file.
    progress
        Is told of the bytes read.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("long.csv").write_text("stroke,x\\n1,0.5\\n1,1.5\\n")
    >>> [chunk.numbers("x").tolist() for chunk in read_table_chunks("long.csv", ["x"])]
    [[0.5, 1.5]]
    """
    layout, lines_above = None, 0
    for chunk in _whole_rows(path, progress):
        data, start = check_utf8(path, chunk, lines_above), 0
        if layout is None:
            layout = _named(find_layout(path, data, required, {}), required)
            start = start_of_line(data, layout.first_line)
        else:
            layout = replace(layout, first_line=lines_above + 1)
        yield _checked(Table.of_text(TextRows(path, data, start, layout)), required)
        lines_above += data.count(b"\n")


def start_of_line(data: bytes, line: int) -> int:
    """The place in UTF-8 text at which a line, counted from 1, starts."""
    ends = islice(_LINE_END.finditer(data), line - 1)
    return max((end.end() for end in ends), default=0)


def _whole_rows(path: PathLike, progress: Progress) -> Iterator[bytes]:
    with opened(path) as file:
        task, size = f"Reading {Path(path).name}", Path(path).stat().st_size
        progress(task, 0, size)
        data = file.read(CHUNK_BYTES)
        while more := file.read(CHUNK_BYTES // 32 + 1):
            data += more
            check_size(path, len(data))  # one row that never ends
            if end := end_of_row(data, 0, len(data) - len(more)):
                yield data[:end]
                progress(task, os.lseek(file.fileno(), 0, os.SEEK_CUR), size)  # also if gzipped
                data = data[end:] + file.read(CHUNK_BYTES)
        yield data


def _named(layout: Layout, required: Sequence[str]) -> Layout:
    fits = len(required) - len(layout.names) in {0, 1}  # the last column may start with empty cells
    return (
        replace(layout, names=required) if required and fits and not layout.has_header else layout
    )


def _checked(table: "Table", required: Sequence[str]) -> "Table":
    if (
        required
        and not table.has_header
        and len(table)
        and not any(map(table.is_numeric, table.places))
    ):
        # Among rows of text alone, a misspelt header would pass for a row.
        raise InputError(f"{table.path} needs a header with the columns {', '.join(required)}.")
    for name in required:
        table.place(name)
    return table


class Table:
    """A table whose cells get a type only when a column is asked for. Empty rows are left out.

    Attributes
    ----------
    names
        The columns' names as written; "" where there is none.
    n_positions
        The number of rows below the header, with the empty ones.
    text_rows
        The text that it was read from, if it was.
    """

    def __init__(
        self,
        path: PathLike,
        names: Sequence[str],
        columns: Sequence[Values],
        text_rows: TextRows | None = None,
    ) -> None:
        self.path, self.names, self.text_rows = path, list(names), text_rows
        self.has_header = text_rows.layout.has_header if text_rows else any(names)
        self.n_positions = len(columns[0]) if columns else 0
        self._layout = text_rows.layout if text_rows else Layout(names, 1, ",")
        self._columns = list(columns)
        self._texts: dict[int, pd.Categorical] = {}
        self._numbers: dict[int, Floats | None] = {}

    @classmethod
    def of_text(
        cls, rows: TextRows, max_rows: int | None = None, columns: list[Values] | None = None
    ) -> "Table":
        """Parse text, unless its ``columns`` are given. More than ``max_rows`` are refused."""
        too_long = InputError(f"{rows.path} is too long: the limit is {max_rows or 0:,} rows.")
        is_long = columns is None and max_rows and len(rows.data) > 16 * max_rows
        if max_rows and is_long and rows.data.count(b"\n") > 3 * max_rows:
            raise too_long  # at once, though some lines may be empty
        table = cls(rows.path, rows.layout.names, columns or rows.columns(), rows)
        while len(table.names) > 1 and not table.names[-1] and are_empty(table._columns[-1]).all():
            del table.names[-1], table._columns[-1]
        table._drop_empty_rows()
        if max_rows and len(table) > max_rows:
            raise too_long
        return table

    def __len__(self) -> int:
        return len(self._columns[0]) if self._columns else 0

    def __contains__(self, name: str) -> bool:
        return column_key(name) in map(column_key, self.names)

    @cached_property
    def positions(self) -> Indices:
        """Each row's position below the header, if the empty rows are counted too."""
        return np.arange(self.n_positions)

    @property
    def places(self) -> range:
        """The columns' places, from 0."""
        return range(len(self.names))

    def place(self, column: Column) -> int:
        """A column's place, from 0, by its name or its `title`. It must be there exactly once."""
        if isinstance(column, int):
            return column
        key = column_key(column)
        places = [i for i, name in enumerate(self.names) if column_key(name) == key]
        if len(places) > 1:
            places = [i for i in places if self.names[i] == column] or places
        places = places or [i for i in self.places if key == f"column {i + 1}"]
        if len(places) == 1:
            return places[0]
        if places:
            raise InputError(f"{self.path} has {len(places)} columns named {column}. Keep one.")
        named = listed([name for name in self.names if name], most=20)
        found = f"Its columns are: {named}." if named else "No header was found."
        raise InputError(f"{self.path} has no column named {column}. {found}")

    def places_of(self, names: Sequence[str]) -> list[int]:
        """The places of columns that a user names, one by one or as FIRST..LAST."""
        places: list[int] = []
        for name in map(str, names):
            first, dots, last = name.partition("..")
            if dots and name not in self:
                places += range(self.place(first), self.place(last) + 1)
            else:
                places.append(self.place(name))
        if len(set(places)) < max(len(places), len(names)):
            raise InputError(
                f"{self.path}: name each column once, and a range from left to right, "
                f"unlike {listed(names, ' ')}."
            )
        return places

    def title(self, column: Column) -> str:
        """What messages call a column."""
        place = self.place(column)
        name = self.names[place]
        return name if name and not name.isdigit() else f"column {place + 1}"

    def keep(self, kept: Mask) -> None:
        """Leave out all other rows."""
        rows = np.flatnonzero(kept)
        self.positions = self.positions[rows]
        self._columns = [values[rows] for values in self._columns]
        self._texts, self._numbers = {}, {}

    def drop_last(self, count: int) -> None:
        """Leave out the last rows."""
        if count:
            self.keep(np.arange(len(self)) < len(self) - count)
            self.n_positions = int(self.positions.max(initial=-1)) + 1

    def text(self, column: Column) -> pd.Categorical:
        """A column as it is spelt, with categories in order of appearance. Empty cells are ""."""
        place = self.place(column)
        if place not in self._texts:
            codes, distinct = pd.factorize(self._spelt(place), use_na_sentinel=False)
            raw = distinct.tolist()
            spelt = self._tidied(raw)
            if spelt != raw:
                recode, merged = pd.factorize(np.array(spelt, object))
                codes, spelt = recode.take(codes), merged
            names = pd.Index(spelt, dtype=object)
            self._texts[place] = pd.Categorical.from_codes(codes, names, validate=False)
        return self._texts[place]

    def cells(self, column: Column, rows: slice = slice(None)) -> list[str]:
        """A column's cells as they are spelt. Faster than `text` where nearly all differ."""
        return self._tidied(self._spelt(self.place(column))[rows].tolist())

    def frame(self) -> pd.DataFrame:
        """The whole table, to be written again. What was text is spelt as it was."""
        columns = self._columns
        if self.text_rows:
            spelt = self.text_rows.spelt(self.places) if any(map(holds_numbers, columns)) else None
            columns = [values[self.positions] for values in spelt] if spelt else columns
            columns = [np.array(self._tidied(values.tolist()), object) for values in columns]
        frame = pd.DataFrame(
            {p: pd.Series(columns[p], dtype=columns[p].dtype) for p in self.places}
        )
        return frame.set_axis(self.names, axis="columns")

    def numbers(self, column: Column, *, allow_empty: bool = False) -> Floats:
        """A column of finite numbers. Empty and NA cells are refused, or are NaN if allowed."""
        place = self.place(column)
        values = self.plain_numbers(place)
        if values is None:
            values = self._numbers[place] = self._convert(place)
        if not np.isfinite(values).all():
            self.refuse(np.isinf(values), column, "which is infinite")
            if not allow_empty:
                row = int(np.isnan(values).argmax())
                raise self.error(row, f"{self.title(column)} is missing.")
        return values

    def integers(self, column: Column, *, minimum: int = 0) -> Indices:
        """A column of whole numbers, none missing and none below the minimum."""
        values = self.numbers(column)
        bad = (values != np.floor(values)) | (values < minimum)
        self.refuse(bad, column, f"but must be a whole number from {minimum}")
        self.refuse(values >= 2**53, column, "which is too large")
        return values.astype(np.int64)

    def plain_numbers(self, place: int) -> Floats | None:
        """A column as numbers, if none of its cells needs a closer look. Empty ones are NaN."""
        if place not in self._numbers:
            self._numbers[place] = plain_numbers(self._columns[place], self._layout)
        return self._numbers[place]

    def is_plain(self, place: int) -> bool:
        """Whether a column is known to hold no text."""
        return holds_numbers(self._columns[place]) or self.plain_numbers(place) is not None

    def is_numeric(self, column: Column) -> bool:
        """Whether at least half of a column's filled cells are numbers, even spoilt ones."""
        place = self.place(column)
        if self.is_plain(place):
            return True
        spread = self.cells(place, slice(None, None, len(self) // _JUDGED_CELLS + 1))
        sample = [cell for cell in spread if cell not in cells.MISSING]
        sample = sample or [c for c in self.text(place).categories if c not in cells.MISSING]
        return bool(sample) and 2 * sum(map(cells.resembles_number, sample)) >= len(sample)

    def refuse(self, bad: Mask, column: Column, why: str) -> None:
        """Raise an error for the first bad row, if there is one, quoting its cell."""
        if bad.any():
            raise InputError(self.quote(int(bad.argmax()), column, why))

    def quote(self, row: int, column: Column, why: str) -> str:
        """A sentence that names a cell's place, quotes it, and says what is wrong with it."""
        (cell,) = self.cells(column, slice(row, row + 1))
        return str(self.error(row, f'{self.title(column)} is "{cell[:60]}", {why}.'))

    def error(self, row: int, cause: str) -> InputError:
        """An error that names the file and the line on which a row, counted from 0, stands."""
        position = int(self.positions[row])
        if self.text_rows is None:
            return InputError(f"{self.path}, row {position + 1}: {cause}")
        return InputError(f"{self.path}, line {self.text_rows.row(position).line}: {cause}")

    def _drop_empty_rows(self) -> None:
        """A column of numbers rules out nearly every row, and so those are looked at first."""
        rows: Indices | slice = slice(None)
        for place in sorted(self.places, key=lambda place: self._columns[place].dtype == object):
            values = self._columns[place]
            if values.dtype == object and self.plain_numbers(place) is not None:
                return
            found = np.flatnonzero(are_empty(values[rows]))
            rows = found if isinstance(rows, slice) else rows[found]
            if not len(rows):
                return
        kept = np.ones(len(self), bool)
        kept[rows] = False
        self.keep(kept)

    def _spelt(self, place: int) -> Values:
        if self.text_rows and holds_numbers(self._columns[place]):
            self._columns[place] = self.text_rows.spelt([place])[0][self.positions]
        return self._columns[place]

    def _tidied(self, raw: list[Any]) -> list[str]:
        if self.text_rows:
            return cells.unescape_all(raw)
        return raw if raw and isinstance(raw[0], str) else list(map(cells.spell, raw))

    def _convert(self, place: int) -> Floats:
        text = self.text(place)
        spelt = text.categories.tolist()
        layout = self._layout
        if layout.decimal_given:
            spelt = [cells.without_thousands(cell, layout.decimal) for cell in spelt]

        def first_row(bad: list[bool]) -> int:
            return int(np.array(bad)[text.codes].argmax())

        faulty = [cell not in cells.MISSING and not cells.is_number(cell) for cell in spelt]
        doubtful = faulty if any(faulty) else doubtful_marks(spelt, layout)
        if any(doubtful):
            row = first_row(doubtful)
            if cells.may_group_thousands(spelt[text.codes[row]]) and not layout.decimal_given:
                cause = self.quote(row, place, "which may have a thousands separator")
                raise UnclearFileError(self.path, f"{cause} Name the decimal mark.", "decimal")
            why = "which is not a number" if any(faulty) else "which has the other decimal mark"
            raise InputError(self.quote(row, place, why))
        values = [math.nan if cell in cells.MISSING else cells.to_number(cell) for cell in spelt]
        return np.asarray(np.take(values, text.codes), dtype=np.float64)
