"""Split the rows of a text table into columns: a short one in Python, a long one with pandas."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice, zip_longest
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lassolab.compute.threads import thread_map
from lassolab.core import InputError
from lassolab.core.files import PathLike
from lassolab.formats import cells
from lassolab.formats.file_bytes import check_size, error_at, read_utf8
from lassolab.formats.table_layout import Layout, Row, split_rows

Values: TypeAlias = "NDArray[Any] | pd.Categorical"  # numbers, or the cells as they are spelt

SHORT_BYTES = 2**16  # below this, a call to pandas costs more than it saves
_BLOCK_BYTES = 2**21  # parsed at once, on one core
_BYTES_A_CELL = 4  # once parsed, when short rows are filled up


@dataclass(frozen=True)
class TextRows:
    """The rows in ``data[start:]``, which begin on the layout's first line.

    Without ``content``, the file is read if its text is needed.
    """

    path: PathLike
    content: bytes | None
    start: int
    layout: Layout

    @cached_property
    def data(self) -> bytes:
        """The UTF-8 text."""
        return read_utf8(self.path) if self.content is None else self.content

    def columns(self) -> list[Values]:
        """Every column, with a value for each row, be it empty or not."""
        if len(self.data) - self.start < SHORT_BYTES:
            return self._split_even_rows() or self._split_in_python()
        return self._split_with_pandas(self.likely_types())

    def spelt(self, places: Sequence[int]) -> list[Values]:
        """The cells of columns that `columns` may have given as numbers."""
        types = [object if p in places else kind for p, kind in enumerate(self.likely_types())]
        columns = self._split_with_pandas(types)
        return [columns[place] for place in places]

    def row(self, position: int) -> Row:
        """A row as it is spelt. This reads all the rows above it."""
        return next(islice(self._rows(), position, None))

    def lines(self) -> Iterator[str]:
        """The lines, with their ends."""
        source = io.BytesIO(self.data)
        source.seek(self.start)
        return io.TextIOWrapper(source, "utf-8", newline="")

    def _rows(self) -> Iterator[Row]:
        return split_rows(self.path, self.lines(), self.layout.separator, self.layout.first_line)

    def _split_even_rows(self) -> list[Values] | None:
        """Rows without quotes that all have every cell need only `str.split`. Else None."""
        text, separator = self.data[self.start :].decode(), self.layout.separator
        text = text.replace("\r\n", "\n") if "\r" in text else text
        if (
            '"' in text
            or "\r" in text
            or not text.endswith("\n")
            or (separator == " " and "\t" in text)
        ):
            return None
        *parts, _ = text.replace("\n", f"{separator}\n{separator}").split(separator)
        step, n_rows = len(self.layout.names) + 1, text.count("\n")  # each row ends in a "\n"
        if parts[step - 1 :: step] != ["\n"] * n_rows or (separator == " " and "" in parts):
            return None
        return [np.fromiter(parts[place::step], object, n_rows) for place in range(step - 1)]

    def _split_in_python(self) -> list[Values]:
        text, separator = self.data[self.start :].decode(), self.layout.separator
        if separator == " ":
            text = text.replace("\t", " ")
        # An open quote would swallow the rest of the file, and so it would this last row.
        lines = io.StringIO(text + ("" if text[-1:] in "\r\n" else "\n") + "end", newline="")
        try:
            rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
        except csv.Error as error:
            raise self._misshapen() from error
        if rows.pop() != ["end"]:
            raise self._misshapen()
        width = len(self.layout.names)
        check_size(
            self.path, len(rows) * max(width, max(map(len, rows), default=0)) * _BYTES_A_CELL
        )
        columns = list(zip_longest(*rows, fillvalue=""))
        if any("".join(spare).strip() for spare in columns[width:]):
            raise self._misshapen()
        columns += [("",) * len(rows)] * (width - len(columns))
        return [np.fromiter(column, object, len(rows)) for column in columns[:width]]

    def likely_types(self) -> list[Any]:
        """Few different values parse fastest as categories, and many as floats or plain text."""
        sample = [row.cells for row in self.layout.sample]
        types: list[Any] = []
        for place in range(max([len(self.layout.names), *(r.width for r in self.layout.sample)])):
            seen = {row[place] for row in sample if place < len(row)} - {""}
            varied = len(seen) == len(sample) > 0
            if seen and all(map(cells.is_number, seen)):
                fractions = any(self.layout.decimal in cell for cell in seen)
                types.append(float if varied or fractions else "category")
            else:
                types.append(object if varied else "category")
        return types

    def _split_with_pandas(self, types: list[Any]) -> list[Values]:
        try:
            blocks = thread_map(partial(self._parse, types), list(self._blocks()))
        except pd.errors.ParserError:  # Python's reader takes spare empty cells, or names the fault
            return self._split_in_python()
        by_column = list(zip(*blocks, strict=True))
        # Some cell is no number, which matters only if its column is asked for.
        found = [
            object if kind is float and any(part.dtype != np.float64 for part in parts) else kind
            for kind, parts in zip(types, by_column, strict=True)
        ]
        if found != types:
            return self._split_with_pandas(found)
        columns = [
            pd.api.types.union_categoricals(parts) if kind == "category" else np.concatenate(parts)
            for kind, parts in zip(types, by_column, strict=True)
        ]
        width = len(self.layout.names)
        if not all(are_empty(spare).all() for spare in columns[width:]):
            raise self._misshapen()
        return columns[:width]

    def _blocks(self) -> Iterator[slice]:
        start = self.start
        while start < len(self.data):
            end = end_of_row(self.data, start, start + _BLOCK_BYTES) or len(self.data)
            yield slice(start, end)
            start = end

    def _parse(self, types: list[Any], block: slice) -> list[Values]:
        separator = self.layout.separator
        # A first row of ours fixes the width, and makes whole numbers floats.
        guide = separator.join("0e0" if kind is float else "text" for kind in types)
        rows = b"".join([guide.encode(), b"\n", memoryview(self.data)[block]])
        if len(types) > 8:  # short rows are filled up, and so a small file could fill the memory
            share = (len(self.data) - self.start) / (block.stop - block.start)
            check_size(self.path, int(rows.count(b"\n") * share) * len(types) * _BYTES_A_CELL)
        frame = pd.read_csv(
            io.BytesIO(rows),
            sep=r"\s+" if separator == " " else separator,
            decimal=self.layout.decimal,
            header=None,
            dtype={place: kind for place, kind in enumerate(types) if kind is not float} or None,
            keep_default_na=False,
            na_values={place: [""] for place, kind in enumerate(types) if kind is float},
            skipinitialspace=b" " in rows,  # which costs a sixth of the time
            skip_blank_lines=False,
            low_memory=False,  # in pieces, pandas overlooks a long row at the start of one
        )
        return [
            column.array[1:] if kind == "category" else column.to_numpy()[1:]
            for kind, (_, column) in zip(types, frame.items(), strict=True)
        ]

    def _misshapen(self) -> InputError:
        line, width = self.layout.first_line, len(self.layout.names)
        for line, filled, n_cells in self._rows():
            if len(filled) > width:
                cause = f"there are {n_cells} cells, but the table has {width} columns."
                if self.layout.separator == ",":
                    cause += " If commas are decimal marks, say --decimal comma."
                return error_at(self.path, line, cause)
        return error_at(self.path, line, "a quote is never closed.")


def end_of_row(data: bytes, start: int, earliest: int) -> int:
    """The place after the first line end from ``earliest`` that is outside quotes, or else 0."""
    quotes = 0
    while end := data.find(b"\n", earliest) + 1:
        if data.find(b'"', start, end) >= 0:  # much faster than counting none
            quotes += data.count(b'"', start, end)
        if quotes % 2 == 0:
            return end
        start, earliest = end, data.find(b'"', end) % (len(data) + 1)
    return 0


def are_empty(values: Values) -> NDArray[np.bool_]:
    """Which of a column's cells hold nothing but spaces."""
    if isinstance(values, pd.Categorical):
        return np.asarray(are_empty(values.categories.to_numpy(object)).take(values.codes))
    if values.dtype == object:
        return np.array([not cell.strip() for cell in values.tolist()], bool)
    return np.isnan(values)
