"""Split the rows of a text table into columns."""

import io
import os
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise, zip_longest

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from lassolab.compute.threads import thread_count, thread_map
from lassolab.core import InputError, limits
from lassolab.core.files import PathLike
from lassolab.formats.columns import arrow_copy, may_hold
from lassolab.formats.file_bytes import check_length, check_size, error_at, read_utf8
from lassolab.formats.options import UnclearFileError
from lassolab.formats.table_layout import ROW_NAMES, Layout, Row, comment_or_row, split_rows

_BLOCK_BYTES = 2**21  # that Arrow parses at a time
_LINE_END = re.compile(rb"\n")
_ROWS_AT_ONCE = 2**12
_BYTES_A_CELL = 4  # at least, once parsed
_COMMENT_OR_QUOTED = re.compile(rb'("[^"]*")|(?<![^\r\n])(?:#(?=[#\s])|```)[^\r\n]*')


@dataclass(frozen=True)
class TextRows:
    """The rows of a text table.

    Arrow splits a regular table. One with uneven rows, odd quotes or a fault goes to
    `split_rows`, which is slower but knows the line of each row.

    Attributes
    ----------
    content
        The file's text, below ``lines_above``. Without it, the file is read where it lies.
    comments
        Whether a line that starts with "# ", "##" or a code fence is no row.
    """

    path: PathLike
    layout: Layout
    content: bytes | None = None
    lines_above: int = 0
    comments: bool = False

    def columns(self, max_rows: int | None = None) -> list[pa.ChunkedArray]:
        """Every column, with a cell for each row. Those with fractions may be floats already."""
        size = os.path.getsize(self.path) if self.content is None else len(self.content)  # noqa: PTH202
        bytes_a_row = len(self.layout.names) * _BYTES_A_CELL
        if size * bytes_a_row > limits.MAX_FILE_BYTES:  # short rows could fill the memory
            n_lines = max(self._text.count(b"\n"), self._text.count(b"\r"))
            check_size(self.path, n_lines * bytes_a_row)
            check_length(self.path, n_lines // 3, max_rows)  # some lines may be empty
        if self.content is not None or self.layout.separator == " ":
            return self._split_regular(arrow_copy(self._text), self.layout.floats) or self.spelt
        # Not mapped: Arrow lets go of a map late, and until then Windows cannot rewrite the file.
        with pa.OSFile(os.fspath(self.path)) as file:
            columns = self._split_regular(file.read_buffer(), self.layout.floats)
        return columns if columns and not _may_start_comments(columns[0]) else self.spelt

    @cached_property
    def spelt(self) -> list[pa.ChunkedArray]:
        """Every column as text."""
        return self._split_regular(arrow_copy(self._text), ()) or self._split_irregular()

    def lines(self) -> Iterator[str]:
        """The lines below the header, with their ends."""
        lines = io.TextIOWrapper(io.BytesIO(self._text), "utf-8", newline="")
        return islice(lines, self._header_lines, None)

    def row(self, position: int) -> Row:
        """A row as it is spelt. This reads all the rows above it."""
        return next(islice(self._rows(), position, None))

    @cached_property
    def _text(self) -> bytes:
        text = read_utf8(self.path) if self.content is None else self.content
        if self.comments and (b"#" in text or b"`" in text):
            text = _COMMENT_OR_QUOTED.sub(self._without_comment, text)
        return _unaligned(text) if self.layout.separator == " " and b'"' not in text else text

    def _without_comment(self, match: re.Match[bytes]) -> bytes:
        if quoted := match[1]:
            return quoted
        layout, comment = self.layout, match[0].decode()
        fits = comment[0] == "#" and comment.count(layout.separator) == len(layout.names) - 1
        if fits and layout.starts_with_text:
            line = len(match.string[: match.end()].splitlines())
            if line >= layout.first_line:
                raise comment_or_row(self.path, line)
        return b""

    @property
    def _header_lines(self) -> int:
        return self.layout.first_line - 1 - self.lines_above

    def _rows(self) -> Iterator[Row]:
        return split_rows(self.path, self.lines(), self.layout.separator, self.layout.first_line)

    def _split_regular(self, text: pa.Buffer, floats: Collection[int]) -> list[pa.ChunkedArray]:
        """The columns, or none at all if the table is not regular."""
        layout = self.layout
        types = {
            str(place): pa.float64() if place in floats else pa.string()
            for place in range(len(layout.names))
        }
        quote = '"' if pa.string() in types.values() else False  # numbers parse faster without

        def parse(part: slice) -> pa.Table:
            return arrow_csv.open_csv(
                text[part],
                arrow_csv.ReadOptions(
                    use_threads=False,
                    block_size=_BLOCK_BYTES,
                    skip_rows=0 if part.start else self._header_lines,
                    column_names=list(types),
                ),
                arrow_csv.ParseOptions(
                    delimiter=layout.separator, quote_char=quote, ignore_empty_lines=False
                ),
                arrow_csv.ConvertOptions(
                    column_types=types, null_values=[""], decimal_point=layout.decimal.mark
                ),
            ).read_all()

        try:
            table = pa.concat_tables(thread_map(parse, _parts(text)))
        except pa.ArrowInvalid:
            return []
        # Such a cell may have swallowed rows, by an open quote or a zeroed stretch of the disk.
        suspects = b'\0\r\n"\t' if layout.separator == " " else b'\0\r\n"'
        columns: list[pa.ChunkedArray] = table.columns
        return [] if any(may_hold(column, suspects) for column in columns) else columns

    def _split_irregular(self) -> list[pa.ChunkedArray]:
        """A short row ends in empty cells."""
        width, rows = len(self.layout.names), self._rows()
        chunks: list[list[pa.Array]] = [[] for _ in range(width)]
        while some := list(islice(rows, _ROWS_AT_ONCE)):
            columns = list(zip_longest(*(row.cells for row in some), fillvalue=""))
            if len(columns) > width:
                raise self._too_wide(next(row for row in some if len(row.cells) > width))
            columns += [("",) * len(some)] * (width - len(columns))
            for chunk, cells in zip(chunks, columns, strict=True):
                chunk.append(pa.array(cells, pa.string()))
        return [pa.chunked_array(chunk, pa.string()) for chunk in chunks]

    def _too_wide(self, row: Row) -> InputError:
        layout, width = self.layout, len(self.layout.names)
        cause = f"there are {row.width} cells, but the table has {width} columns."
        if layout.separator == ",":
            cause += " If commas are decimal marks, say --decimal comma."
        error = error_at(self.path, row.line, cause)
        if not layout.may_have_row_names:
            return error
        cause = f"{error} The first cells may be R's row names, which have no header."
        return UnclearFileError(self.path, cause, "id_column", [ROW_NAMES])


def _parts(text: pa.Buffer) -> list[slice]:
    """Whole lines, a share for each core. Arrow's own threads would leave one idle for a while."""
    n_parts = min(thread_count(), len(text) // _BLOCK_BYTES + 1)
    cuts = (_LINE_END.search(text, len(text) * part // n_parts) for part in range(1, n_parts))
    ends = sorted({len(text), *(cut.end() for cut in cuts if cut)})
    return [slice(start, end) for start, end in pairwise([0, *ends])]


def _unaligned(text: bytes) -> bytes:
    """Leave one space between cells and none round a row, which makes aligned columns regular."""
    text = text.replace(b"\t", b" ")
    while b"  " in text:
        text = text.replace(b"  ", b" ")
    return text.replace(b"\n ", b"\n").replace(b" \r\n", b"\n").replace(b" \n", b"\n").strip(b" ")


def _may_start_comments(column: pa.ChunkedArray) -> bool:
    return may_hold(column, b"#") and pc.any(pc.starts_with(column, "#")).as_py()
