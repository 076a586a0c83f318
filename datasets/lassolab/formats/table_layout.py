"""Find where a table starts, what its columns are called, and its decimal mark."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from statistics import median_high
from typing import NamedTuple

from lassolab.core import InputError
from lassolab.core.files import PathLike
from lassolab.core.limits import MAX_COLUMNS
from lassolab.formats.cells import (
    MISSING,
    is_number,
    proves_decimal,
    resembles_number,
    to_number,
    unescape,
)
from lassolab.formats.file_bytes import error_at

CLASS_NAMES = ("cluster", "class", "label", "clusters", "classes", "labels")

_HEAD_LINES = 200
_HEAD_BYTES = 2**22
_SNIFFED_CHARACTERS = 2**15
_SEPARATORS = "\t;,| "  # a tie goes to the first
_QUOTED = re.compile(r'"[^"]*"')
_WORDS_AND_DECIMAL = r"(?:[^\s,]+ +)*[-+]?\d+,\d+(?:[eE][-+]?\d+)?"
_SPACED_DECIMALS = re.compile(rf"^ *{_WORDS_AND_DECIMAL} +{_WORDS_AND_DECIMAL}(?!\S)", re.M)


class Row(NamedTuple):
    line: int  # on which it starts, from 1
    cells: list[str]  # trimmed, and without the empty ones at the end
    width: int  # with those


@dataclass(frozen=True)
class Layout:
    """How to parse a table. Its first row is on ``first_line``; an unnamed column is ""."""

    names: Sequence[str]
    first_line: int
    separator: str
    decimal: str = "."
    quote: str = '"'
    has_header: bool = True
    padding: int = 0  # empty cells that may follow the last column


def column_key(name: str) -> str:
    """A column's name as it is matched: whatever its letter case and the spaces round it."""
    return unicodedata.normalize("NFC", name).strip().casefold()


def split_rows(
    path: PathLike, lines: Iterable[str], separator: str, quote: str = '"', first_line: int = 1
) -> Iterator[Row]:
    """Split lines into rows, empty ones too. Slow, so it is for a file's head and for messages."""
    if separator == " ":
        lines = (line.replace("\t", " ") for line in lines)
    reader = csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True)
    line = first_line
    try:
        for cells in reader:
            width = len(cells)
            while cells and not cells[-1].strip():
                cells.pop()
            yield Row(
                line, [cell.strip() for cell in cells], len(cells) if separator == " " else width
            )
            line = first_line + reader.line_num
    except csv.Error as error:
        raise error_at(path, line, "a cell is too long, or its quote is never closed.") from error


def find_layout(
    path: PathLike, data: bytes, expected: Sequence[str], separator: str | None = None
) -> Layout:
    """Work out a table's layout from its first rows. The header may hold the expected names."""
    start = io.TextIOWrapper(io.BytesIO(data[:_HEAD_BYTES]), "utf-8", "ignore", newline="")
    head = list(islice(start, _HEAD_LINES))
    sample = "".join(head)[:_SNIFFED_CHARACTERS]
    separator = separator or _sniff(sample, _plain_decimal_mark(sample))
    rows = [row for row in split_rows(path, head, separator) if row.cells]
    if not rows:
        raise InputError(f"{path} is empty.")
    widest = max(row.width for row in rows)
    if widest > MAX_COLUMNS:
        raise InputError(f"{path} is too wide: the limit is {MAX_COLUMNS:,} columns.")
    header = _named_header(rows, expected)
    if header is None:
        header, body = _skip_headings(path, rows)
    else:
        body = rows[rows.index(header) + 1 :]
    if header is None:
        names = [""] * max(len(row.cells) for row in body)
        first_line = 1 if body[0] is rows[0] else body[0].line  # a list's first cell may be empty
    else:
        names = _column_names(header, body, head)
        later = (row.line for row in split_rows(path, head, separator) if row.line > header.line)
        first_line = next(later, len(head) + 1)
    return Layout(
        names,
        first_line,
        separator,
        _decimal_mark(body, separator),
        has_header=header is not None,
        padding=max(widest - len(names), 0),
    )


def _plain_decimal_mark(head: str) -> str | None:
    """The mark, if it is plain before the rows are split: in `a 1,5 2,5` it is the comma."""
    return "," if _SPACED_DECIMALS.search(_QUOTED.sub("a", head)) else None


def _decimal_mark(body: list[Row], separator: str) -> str:
    """The likely mark. A column that disagrees with it is looked at again, cell by cell."""
    cells = [cell for row in body for cell in row.cells]
    if any(proves_decimal(cell, ",") for cell in cells):
        return ","
    return "," if separator == ";" and not any("." in c and is_number(c) for c in cells) else "."


def _sniff(head: str, decimal: str | None) -> str:
    """The separator that CleverCSV scores highest, of those that are not the decimal mark."""
    from clevercsv.consistency import ConsistencyDetector  # slow to import
    from clevercsv.dialect import SimpleDialect

    dialects = [SimpleDialect(mark, '"', "") for mark in _SEPARATORS if mark != decimal]
    scores = ConsistencyDetector().compute_consistency_scores(head, dialects)
    return max(dialects, key=lambda dialect: scores[dialect].Q or 0).delimiter or ""


def _named_header(rows: list[Row], expected: Sequence[str]) -> Row | None:
    """The row that holds the expected names, if no row of numbers comes before it."""
    wanted = {column_key(name) for name in expected}
    width = _usual_width(rows)
    named = [
        row
        for row in takewhile(lambda row: not all(map(is_number, row.cells)), rows)
        if (keys := [column_key(cell) for cell in _uncomment(row.cells)])
        and ((wanted and wanted <= set(keys)) or (width == len(keys) and keys[-1] in CLASS_NAMES))
    ]
    # A title split at its spaces may hold the names too, among other words.
    return min(named, key=lambda row: abs(len(row.cells) - width), default=None)


def _skip_headings(path: PathLike, rows: list[Row]) -> tuple[Row | None, list[Row]]:
    """Take the rows above the first numbers for titles, and the last of them for the header."""
    width, later = _usual_width(rows), rows[len(rows) // 2 :]
    numeric = {i for row in later for i, cell in enumerate(row.cells) if is_number(cell)}
    if not numeric:
        return None, rows
    start = _first_data_row(rows, numeric, width)
    first, rest = rows[start], rows[start + 1 :]
    places = [str(place) for place in range(width)]
    fractions = rest and all(_has_fraction(row.cells) for row in rest)
    if width > 1 and first.cells == ["", *places[:-1]]:  # pandas names columns 0, 1, …
        return first, rest
    if (
        not start
        and width > 1
        and fractions
        and len(first.cells) == width
        and _counts_up(first.cells)
    ):
        cause = "this may be a header or a row of numbers. Give the file a header such as x,y."
        raise error_at(path, first.line, cause)
    above = _uncomment(rows[start - 1].cells) if start else []
    if start and _is_comment(rows[start - 1]):
        is_header = len(above) == width
    elif len(above) == 1:
        is_header = width == 1 or column_key(above[0]) in {"x", *CLASS_NAMES}
    else:
        is_header = 1 < len(above) <= max(row.width for row in rows[start:])
    return rows[start - 1] if is_header else None, rows[start:]


def _first_data_row(rows: list[Row], numeric: set[int], width: int) -> int:
    is_data = [_is_data(row, numeric, width) for row in rows]
    start = is_data.index(True) if any(is_data) else 0
    for i in range(start, len(rows) - 1):  # a title such as `Run,3` may stand above the header
        if not is_data[i] and is_data[i + 1] and len(rows[i].cells) == width:
            start = i + 1
        if 0 not in numeric or (is_data[i] and not rows[i].cells[0][:1].isalpha()):
            break
    while start and _is_spoilt(rows[start - 1], numeric):
        start -= 1
    return start


def _is_spoilt(row: Row, numeric: set[int]) -> bool:
    """Whether a row holds only failed numbers, and so is neither a title nor a header."""
    cells = [cell for place, cell in enumerate(row.cells) if place in numeric]
    failed = all(cell == "-" or resembles_number(cell) for cell in cells)
    return bool(cells) and failed and not _is_comment(row)


def _is_data(row: Row, numeric: set[int], width: int) -> bool:
    """Whether a row is data, even faulty data, which must be reported and not skipped."""
    values = [is_number(cell) or cell in MISSING for cell in row.cells]
    if not values[0] and (_is_comment(row) or len(values) != width):
        return len(values) > 1 and 0 not in numeric and all(values[1:])
    return any(values[i] and row.cells[i] for i in numeric if i < len(values))


def _column_names(header: Row, body: list[Row], head: list[str]) -> list[str]:
    names = [unescape(name) for name in _uncomment(header.cells)]
    names += [""] * (header.width - len(header.cells))
    if body and _usual_width(body) == len(names) + 1:  # R puts no name above its row names
        firsts = [row.cells[0] for row in body]
        quoted = head[body[0].line - 1].startswith(f'"{firsts[0]}"')
        distinct = len(set(firsts)) == len(firsts) and not _has_fraction(firsts)
        if (quoted and distinct) or firsts == [str(i + 1) for i in range(len(body))]:
            return ["", *names]
    return names


def _usual_width(rows: list[Row]) -> int:
    return median_high(len(row.cells) for row in rows[len(rows) // 2 :])


def _counts_up(cells: list[str]) -> bool:
    """Whether these are successive whole numbers, as the names 1, 2 or 2019, 2020 are."""
    first = int(cells[0]) if cells[0].isdecimal() and len(cells[0]) < 5 else 0
    return cells == [str(first + place) for place in range(len(cells))]


def _has_fraction(cells: list[str]) -> bool:
    return any(is_number(cell) and to_number(cell) % 1 for cell in cells)


def _is_comment(row: Row) -> bool:
    """Unlike "# x y", a spreadsheet's "#DIV/0!" is faulty data."""
    return row.cells[0].split(" ")[0] == "#"


def _uncomment(cells: list[str]) -> list[str]:
    """numpy.savetxt starts its header with "# "."""
    return [cells[0].removeprefix("# "), *cells[1:]] if cells[0] != "#" else cells[1:]
