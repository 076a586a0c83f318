"""Find a text table's separator, header and decimal mark, by the rules in docs/formats.md."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from lassolab.core import InputError
from lassolab.core.files import PathLike
from lassolab.core.limits import MAX_COLUMNS
from lassolab.formats import cells
from lassolab.formats.file_bytes import error_at
from lassolab.formats.options import ReadOptions, UnclearFileError

CLASS_NAMES = ("cluster", "class", "label", "clusters", "classes", "labels")

_FIRST_NAMES = {"id", "barcode", "index", "point", "name", "cell", "sample"}  # mark a header
_HEAD_LINES = 200
_SAMPLED_LINES = 5
_HEAD_BYTES = 2**22
_SNIFFED_CHARACTERS = 2**15
_SEPARATORS = "\t;,| "  # a tie goes to the first
_MARKS = {"point": ".", "comma": ","}
_OPENING_COMMENTS = re.compile(rb"(?:\s*(?:%|#(?=[#\s])|```)[^\r\n]*(?:\r\n?|\n))*")
_LATER_COMMENT = re.compile(rb'("[^"]*")|(?<![^\r\n])(?:#(?=[#\s])|```)[^\r\n]*')


class Row(NamedTuple):
    line: int  # on which it starts, from 1
    cells: list[str]  # trimmed, and without the empty ones at the end
    width: int  # with those


@dataclass(frozen=True)
class Layout:
    """How to parse a table. Its first row is on ``first_line``; an unnamed column is "".

    Attributes
    ----------
    sample
        A few rows, which tell what each column is likely to hold.
    decimal_proven
        Whether the separator or some number leaves no doubt about the decimal mark.
    decimal_given
        Whether the user named the mark, so that the other one separates thousands.
    """

    names: Sequence[str]
    first_line: int
    separator: str
    sample: Sequence[Row] = ()
    has_header: bool = True
    decimal: str = "."
    decimal_proven: bool = True
    decimal_given: bool = False


def column_key(name: str) -> str:
    """A column's name as it is matched: whatever its letter case and the spaces round it."""
    return unicodedata.normalize("NFC", name).strip().casefold()


def split_rows(
    path: PathLike, lines: Iterable[str], separator: str, first_line: int = 1
) -> Iterator[Row]:
    """Split lines into rows, empty ones too. Slow, so it is for a file's head and for messages."""
    if separator == " ":
        lines = (line.replace("\t", " ") for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = first_line
    try:
        for row in reader:
            trimmed = [cell.strip() for cell in row]
            while trimmed and not trimmed[-1]:
                trimmed.pop()
            yield Row(line, trimmed, len(trimmed if separator == " " else row))
            line = first_line + reader.line_num
    except csv.Error as error:
        raise error_at(path, line, "a cell is too long, or its quote is never closed.") from error


def without_comments(body: bytes) -> bytes:
    """Empty the lines that start with "# ", "##" or a code fence. A spreadsheet's #N/A stays."""
    return _LATER_COMMENT.sub(rb"\1", body)


def find_layout(
    path: PathLike,
    data: bytes,
    expected: Sequence[str],
    reading: ReadOptions,
    separator: str | None = None,
) -> Layout:
    """Work out a table's layout from its first lines. The header may hold the expected names."""
    header_line, mark = reading.get("header"), _MARKS.get(reading.get("decimal") or "")
    opening = _OPENING_COMMENTS.match(data)
    comments = opening[0].decode().splitlines() if opening and not header_line else []
    skipped = header_line - 1 if header_line else len(comments)
    start = io.TextIOWrapper(io.BytesIO(data[:_HEAD_BYTES]), "utf-8", "ignore", newline="")
    head = list(islice(start, skipped, skipped + _HEAD_LINES))
    sampled = _sample_lines(head)
    separator = separator or _sniff("".join(sampled), mark)
    sample = [row for row in split_rows(path, sampled, separator) if row.cells]
    if not sample:
        raise InputError(
            f"{path} is empty" + (f" from line {header_line}." if skipped and header_line else ".")
        )
    if max(row.width for row in sample) > MAX_COLUMNS:
        raise InputError(f"{path} is too wide: the limit is {MAX_COLUMNS:,} columns.")
    shape = _Shape.of(sample[len(sample) // 2 :])

    def rows() -> Iterator[Row]:
        return split_rows(path, head, separator, skipped + 1)

    filled = (row for row in rows() if row.cells)
    if header_line is None:
        header = _named_header(rows(), expected, shape.width)
        header, first = (header, None) if header else _find_header(path, filled, shape)
    else:
        header, first = (next(filled), None) if header_line else (None, None)
    if header is None:
        first_line = first.line if first else skipped + 1  # a list's first cell may be empty
        width = max(len(row.cells) for row in (shape.rows if first else sample))
        names = _commented_names(path, comments, separator, width) if header_line is None else []
        has_header, names = bool(names), names or [""] * width
    else:
        below = list(islice((row for row in rows() if row.line > header.line), 3))
        first_line = below[0].line if below else skipped + len(head) + 1
        has_header, names = True, [cells.unescape(name) for name in header.cells]
        names += [""] * (header.width - len(names))
        if shape.width == len(names) + 1 and _are_row_names(below, head, skipped):
            names.insert(0, "")
    decimal, proven = (mark, True) if mark else _decimal_mark(sample, separator)
    return Layout(names, first_line, separator, shape.rows, has_header, decimal, proven, bool(mark))


class _Shape(NamedTuple):
    """What the table's later rows look like."""

    rows: list[Row]
    width: int  # of most of them, less any empty cells at the end
    widest: int
    numeric: set[int]  # the places that hold numbers

    @classmethod
    def of(cls, rows: list[Row]) -> "_Shape":
        widths = sorted(len(row.cells) for row in rows)
        numeric = {i for row in rows for i, cell in enumerate(row.cells) if cells.is_number(cell)}
        return cls(rows, widths[len(widths) // 2], max(row.width for row in rows), numeric)


def _sample_lines(head: list[str]) -> list[str]:
    """The first and last few lines, or all of them if a cell may span lines."""
    spans = '"' in "".join(head) and any(line.count('"') % 2 for line in head)
    if spans or len(head) <= 3 * _SAMPLED_LINES:
        return list(filter(_may_be_row, head))
    later = islice(filter(_may_be_row, reversed(head[2:])), _SAMPLED_LINES)
    return [*filter(_may_be_row, head[:2]), *reversed(list(later))]


def _may_be_row(line: str) -> bool:
    return not line.startswith(("# ", "##", "```")) and not line.isspace()


def _sniff(sample: str, decimal: str | None) -> str:
    """The separator that CleverCSV scores highest, of those that are not the decimal mark."""
    from clevercsv.consistency import ConsistencyDetector  # slow to import
    from clevercsv.dialect import SimpleDialect

    quote = "" if sample.count('"') % 2 else '"'  # a lone one is an inch
    dialects = [SimpleDialect(mark, quote, "") for mark in _SEPARATORS if mark != decimal]
    scores = ConsistencyDetector().compute_consistency_scores(
        sample[:_SNIFFED_CHARACTERS], dialects
    )
    return max(dialects, key=lambda dialect: scores[dialect].Q or 0).delimiter or ""


def _decimal_mark(sample: list[Row], separator: str) -> tuple[str, bool]:
    """The likely mark, and whether it is proven. A column that disagrees is looked at again."""
    for mark in ",.":
        if any(cells.proves_decimal(cell, mark) for row in sample for cell in row.cells):
            return mark, True
    return "," if separator == ";" else ".", separator == ","


def _named_header(rows: Iterable[Row], expected: Sequence[str], width: int) -> Row | None:
    """The row that holds the expected names, if no row of numbers comes before it."""
    wanted, named = set(map(column_key, expected)), []
    for row in rows if wanted else ():
        if row.cells and all(map(cells.is_number, row.cells)):
            break
        if wanted <= set(map(column_key, row.cells)):
            if len(row.cells) == width:
                return row
            named.append(row)  # a title that was split at its spaces may hold the names too
    return min(named, key=lambda row: abs(len(row.cells) - width), default=None)


def _find_header(
    path: PathLike, rows: Iterator[Row], shape: _Shape
) -> tuple[Row | None, Row | None]:
    """The header, which stands just above the first numbers; or else the first row below titles."""
    above: list[Row] = []
    for row in rows:
        keys = list(map(column_key, row.cells))
        is_named = keys[0] in _FIRST_NAMES or keys[-1] in CLASS_NAMES
        is_named |= keys[0] in CLASS_NAMES and not _has_number(row, shape)
        if is_named and shape.width <= len(keys) <= shape.widest:
            return row, None
        if not above and len(keys) > 1 and not keys[0] and _names_an_index(row, shape):
            return row, None
        if _holds_data(row, shape):
            break
        above.append(row)
    else:
        return None, None
    header = above[-1] if above else None
    if header and (
        1 < len(header.cells) <= shape.widest or shape.widest == 1 or header.cells == ["x"]
    ):
        if _has_number(header, shape):
            raise _unclear_header(path, header, "this", 0)
        if len(above) > 1 and above[-2].line == header.line - 1 and _is_words(above[-2], shape):
            raise _unclear_header(path, above[-2], "this line or the next", header.line)
        if len(header.cells) <= shape.widest:
            return header, None
    if _may_be_names(row, shape):
        raise _unclear_header(path, row, "this", 0)
    return None, row if above else None


def _holds_data(row: Row, shape: _Shape) -> bool:
    """Whether its first number is in place. Faulty data must be reported, and not skipped."""
    first = min(shape.numeric, default=len(row.cells))
    filled = [cell for cell in row.cells[first:] if cell]
    return bool(filled) and cells.stands_for_number(filled[0])


def _has_number(row: Row, shape: _Shape) -> bool:
    return any(cells.is_number(cell) for i, cell in enumerate(row.cells) if i in shape.numeric)


def _is_words(row: Row, shape: _Shape) -> bool:
    return len(row.cells) == shape.width > 1 and all(row.cells[1:]) and not _has_number(row, shape)


def _names_an_index(row: Row, shape: _Shape) -> bool:
    """pandas and R leave the name above their index empty. pandas may name the rest 0, 1, …"""
    counted = row.cells[1:] == [str(place) for place in range(len(row.cells) - 1)]
    return all(each.cells[0] for each in shape.rows[-1:]) and (counted or not shape.numeric)


def _may_be_names(row: Row, shape: _Shape) -> bool:
    """Whether a first row may as well be a header: 0,1,2, or rising numbers above fractions."""
    above_numbers = [cell for place, cell in enumerate(row.cells) if place in shape.numeric]
    names = list(filter(cells.stands_for_number, above_numbers))  # pandas writes 0,1,target
    if len(names) < 2 or not all(name.isdecimal() and len(name) < 5 for name in names):
        return False
    numbers = list(map(int, names))
    if numbers == list(range(len(numbers))):
        firsts = [each.cells[0] for each in shape.rows]
        return not (all(map(str.isdecimal, firsts)) and _counts_up(firsts))  # as an index does
    below = [cell for each in shape.rows for i, cell in enumerate(each.cells) if i in shape.numeric]
    rises = _counts_up(names) or (len(shape.rows) > 2 and numbers == sorted(set(numbers)))
    return rises and 4 * sum(map(cells.has_fraction, below)) >= 3 * len(below)


def _counts_up(numbers: list[str]) -> bool:
    return len(numbers) > 1 and numbers == [str(int(numbers[0]) + i) for i in range(len(numbers))]


def _unclear_header(path: PathLike, row: Row, what: str, other: int) -> UnclearFileError:
    cause = f'{path}, line {row.line}: {what} may be a header: "{", ".join(row.cells)[:60]}".'
    if not other:
        cause += " Give the header's line, or 0 if every row is data."
    return UnclearFileError(path, cause, "header", [row.line, other])


def _commented_names(path: PathLike, comments: list[str], separator: str, width: int) -> list[str]:
    """numpy.savetxt and FCPS write the header as the last comment."""
    for line in comments[-1:]:
        if line.startswith("```"):
            break
        spellings = [line.lstrip("#% \t"), *([] if separator == " " else [line])]
        for row in split_rows(path, spellings, separator):
            if len(row.cells) == width and not any(map(cells.is_number, row.cells)):
                return row.cells
    return []


def _are_row_names(rows: list[Row], head: list[str], skipped: int) -> bool:
    """R puts no name above its row names, which are quoted, or text, or count from 1."""
    filled = [row for row in rows if row.cells]
    firsts = [row.cells[0] for row in filled]
    if not firsts or len(set(firsts)) < len(firsts) or any(map(cells.has_fraction, firsts)):
        return False
    quoted = head[filled[0].line - skipped - 1].startswith('"')
    counted = firsts == [str(number + 1) for number in range(len(firsts))]
    return quoted or counted or not any(map(cells.is_number, firsts))
