"""The one table that every reader fills, and the reader of CSV, other separated text and .xlsx."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, TypeAlias, Unpack

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from lassolab.core import Floats, Indices, InputError, Mask, Progress, silent
from lassolab.core.files import PathLike
from lassolab.formats import cells
from lassolab.formats.cells import DecimalMark
from lassolab.formats.columns import (
    empty_rows,
    is_text,
    plain_numbers,
    resembles_numbers,
    trimmed,
)
from lassolab.formats.file_bytes import (
    check_length,
    check_utf8,
    file_format,
    read_head,
    read_utf8,
    whole_rows,
)
from lassolab.formats.options import ReadOptions, UnclearFileError, check_options, listed
from lassolab.formats.table_layout import Layout, column_key, find_layout
from lassolab.formats.text_rows import TextRows

Column: TypeAlias = str | int  # a name, in any letter case, or a place from 0

CHUNK_BYTES = 2**22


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
    expected = required or likely
    if file_format(path) == ".xlsx":
        from lassolab.formats.workbooks import read_sheet

        content: bytes | None = read_sheet(path, reading.get("part")).encode()
        layout = find_layout(path, content or b"", expected, reading, separator="\t")
        comments = False  # a spreadsheet has none among its rows
        if layout.decimal.mark == ".":  # as its numbers were spelt
            layout = layout._replace(decimal=layout.decimal._replace(proven=True))
    else:
        head = read_head(path)
        content = None if head else read_utf8(path)
        layout = find_layout(path, head or content or b"", expected, reading)
    rows = TextRows(path, _named(layout, required), content, comments=comments)
    table = Table.of_text(rows, max_rows)
    table.drop_last(reading.get("footer") or 0)
    return _checked(table, required)


def read_table_chunks(
    path: PathLike, required: Sequence[str], *, progress: Progress = silent
) -> "Iterator[Table]":
    """Read a text table of any length, about 4 MB of rows at a time.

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
    for chunk in whole_rows(path, CHUNK_BYTES, progress):
        text = check_utf8(path, chunk, lines_above)
        if layout is None:
            layout = _named(find_layout(path, text, required, {}), required)
        else:
            layout = layout._replace(first_line=lines_above + 1)
        yield _checked(Table.of_text(TextRows(path, layout, text, lines_above)), required)
        lines_above += text.count(b"\n")
    if layout is None:
        raise InputError(f"{path} is empty.")


def _named(layout: Layout, required: Sequence[str]) -> Layout:
    fits = len(required) - len(layout.names) in {0, 1}  # the last column may start with empty cells
    is_unnamed = required and fits and not layout.has_header
    return layout._replace(names=required) if is_unnamed else layout


def _checked(table: "Table", required: Sequence[str]) -> "Table":
    is_unnamed = required and len(table) and not table.has_header
    if is_unnamed and not any(map(table.is_numeric, table.places)):
        # Among rows of text alone, a misspelt header would pass for a row.
        raise InputError(f"{table.path} needs a header with the columns {', '.join(required)}.")
    for name in required:
        table.place(name)
    return table


class Table:
    """Columns of numbers or of text. Either can be asked for as the other.

    Attributes
    ----------
    names
        The columns' names as written; "" where there is none.
    n_positions
        The number of rows below the header, with the empty ones, which are left out.
    text_rows
        The text that it was read from, if it was.
    """

    def __init__(
        self,
        path: PathLike,
        names: Sequence[str],
        columns: Sequence[pa.ChunkedArray | NDArray[Any]],
        text_rows: TextRows | None = None,
    ) -> None:
        self.path, self.names, self.text_rows = path, list(names), text_rows
        self.has_header = text_rows.layout.has_header if text_rows else any(names)
        self.n_positions = len(columns[0]) if columns else 0
        self._decimal = text_rows.layout.decimal if text_rows else DecimalMark()
        self._columns = [
            c if isinstance(c, pa.ChunkedArray) else pa.chunked_array([c]) for c in columns
        ]
        self._texts: dict[int, pd.Categorical] = {}
        self._numbers: dict[int, Floats | None] = {}
        self._numeric: dict[int, bool] = {}

    @classmethod
    def of_text(cls, rows: TextRows, max_rows: int | None = None) -> "Table":
        """Parse text, less its empty rows and spare columns. Refuse more than ``max_rows``."""
        names, columns = list(rows.layout.names), list(rows.columns(max_rows))
        n_rows = len(columns[0])
        while len(names) > 1 and not names[-1] and len(empty_rows(columns[-1:])) == n_rows:
            del names[-1], columns[-1]
        table = cls(rows.path, names, columns, rows)
        table.drop(empty_rows(columns))
        check_length(rows.path, len(table), max_rows)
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

    def drop(self, dropped: Indices) -> None:
        """Leave out these rows."""
        if not len(dropped):
            return
        rows = np.delete(np.arange(len(self)), dropped)
        self.positions = self.positions[rows]
        self._columns = [values.take(rows) for values in self._columns]
        self._texts, self._numbers, self._numeric = {}, {}, {}

    def drop_last(self, count: int) -> None:
        """Leave out the last rows."""
        if count:
            self.drop(np.arange(len(self))[-count:])
            self.n_positions = int(self.positions.max(initial=-1)) + 1

    def strings(self, column: Column) -> pa.ChunkedArray:
        """A column as it is spelt, less the spaces round each cell. Empty cells are ""."""
        return self._tidied(self._spelt(self.place(column)))

    def cells(self, column: Column, rows: slice = slice(None)) -> list[str]:
        """Some of `strings`, as a list."""
        return list(self._tidied(self._spelt(self.place(column))[rows]).to_numpy())

    def text(self, column: Column) -> pd.Categorical:
        """`strings` as categories, in their order of appearance."""
        place = self.place(column)
        if place not in self._texts:
            coded = pc.dictionary_encode(self._spelt(place).combine_chunks(), "encode")
            # Two spellings may be one name once they are tidied.
            merged = self._tidied(pa.chunked_array([coded.dictionary])).combine_chunks()
            merged = merged.dictionary_encode()
            codes = merged.indices.take(coded.indices).to_numpy()
            names = pd.Index(merged.dictionary.to_numpy(zero_copy_only=False), dtype=object)
            self._texts[place] = pd.Categorical.from_codes(codes, names, validate=False)
        return self._texts[place]

    def frame(self) -> pd.DataFrame:
        """The whole table, to be written again. What was text is spelt as it was."""
        columns = map(self.strings, self.places) if self.text_rows else self._columns
        frame = pd.DataFrame(dict(enumerate(map(pd.arrays.ArrowExtensionArray, columns))))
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

    def matrix(self, places: Sequence[int]) -> Floats:
        """The `numbers` of several columns, side by side."""
        matrix = np.empty((len(self), len(places)))
        for target, place in zip(matrix.T, places, strict=True):
            values = self._columns[place]
            is_ready = not is_text(values) and not values.null_count
            np.concatenate(values.chunks if is_ready else [self.numbers(place)], out=target)
        if not np.isfinite(matrix).all():
            for place in places:
                self.numbers(place)  # which names the cell
        return matrix

    def integers(self, column: Column, *, minimum: int = 0) -> Indices:
        """A column of whole numbers, none missing and none below the minimum."""
        values = self.numbers(column)
        bad = (values != np.floor(values)) | (values < minimum)
        self.refuse(bad, column, f"but must be a whole number from {minimum}")
        self.refuse(values >= 2**53, column, "which is too large")
        return values.astype(np.int64)

    def plain_numbers(self, place: int) -> Floats | None:
        """A column as numbers, if none of its cells needs a closer look. Missing ones are NaN."""
        if place not in self._numbers:
            self._numbers[place] = plain_numbers(self._columns[place], self._decimal)
        return self._numbers[place]

    def is_plain(self, place: int) -> bool:
        """Whether a column holds nothing but numbers and missing values."""
        return not is_text(self._columns[place]) or self.plain_numbers(place) is not None

    def is_numeric(self, column: Column) -> bool:
        """Whether at least half of a column's filled cells are numbers, even spoilt ones."""
        place = self.place(column)
        if place not in self._numeric:
            self._numeric[place] = self.is_plain(place) or resembles_numbers(self._columns[place])
        return self._numeric[place]

    def has_fractions(self, place: int) -> bool:
        """Whether a column plainly holds numbers that are not all whole."""
        values = self.plain_numbers(place)
        return values is not None and bool((np.floor(values) < values).any())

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

    def _spelt(self, place: int) -> pa.ChunkedArray:
        values = self._columns[place]
        if self.text_rows and not is_text(values):
            values = self.text_rows.spelt[place]
            return values if len(values) == len(self) else values.take(self.positions)
        return values

    def _tidied(self, values: pa.ChunkedArray) -> pa.ChunkedArray:
        return trimmed(values, escaped=self.text_rows is not None)

    def _convert(self, place: int) -> Floats:
        """Read each different cell of a column by itself, and name the first that is no number."""
        text, decimal = self.text(place), self._decimal
        spelt = text.categories.tolist()
        if decimal.given:
            spelt = [cells.without_thousands(cell, decimal.mark) for cell in spelt]
        faulty = [cell not in cells.MISSING and not cells.is_number(cell) for cell in spelt]
        doubtful = faulty if any(faulty) else cells.doubtful_marks(spelt, decimal)
        if any(doubtful):
            row = int(np.array(doubtful)[text.codes].argmax())
            if cells.may_group_thousands(spelt[text.codes[row]]) and not decimal.given:
                cause = self.quote(row, place, "which may have a thousands separator")
                raise UnclearFileError(self.path, f"{cause} Name the decimal mark.", "decimal")
            why = "which is not a number" if any(faulty) else "which has the other decimal mark"
            raise InputError(self.quote(row, place, why))
        values = [np.nan if cell in cells.MISSING else cells.to_number(cell) for cell in spelt]
        return np.asarray(np.take(values, text.codes), dtype=np.float64)
