"""Find a text table's separator, header and decimal mark, by the rules in docs/formats.md."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice, takewhile
from typing import NamedTuple

from lassolab.core import InputError
from lassolab.core.files import PathLike
from lassolab.formats import cells
from lassolab.formats.cells import DecimalMark
from lassolab.formats.file_bytes import check_width, error_at
from lassolab.formats.options import ReadOptions, UnclearFileError

CLASS_NAMES = ("cluster", "class", "label", "clusters", "classes", "labels")
ROW_NAMES = "column 1"  # as the id column, says that the header has no name for the first cells

_FIRST_NAMES = {"id", "barcode", "index", "point", "name", "cell", "sample"}
_HEAD_LINES = 200
_TITLE_ROWS = 30
_SAMPLED_LINES = 5
_SNIFFED_CHARACTERS = 2**15
_SEPARATORS = "\t;,| "  # a tie goes to the first
_MARKS = {"point": ".", "comma": ","}
_OPENING_COMMENTS = re.compile(rb"(?:\s*(?:%|#(?=[#\s])|```)[^\r\n]*(?:\r\n?|\n))*")
_NAME_LIKE_COMMENT = re.compile(r"%[^%\s]|[%#]$")
_LAST_LINE = "\0"  # which no text holds

csv.field_size_limit(2**31 - 1)  # an exported protocol is one cell, with its pictures


class Row(NamedTuple):
    """A row of cells that are as they were typed, less the empty ones at the end."""

    line: int  # on which it starts, from 1
    next_line: int
    cells: list[str]
    width: int  # with those empty cells
    is_title: bool = False  # it stands above the data, but names no columns


class Layout(NamedTuple):
    """How to parse a table whose first row is on ``first_line``. An unnamed column is ""."""

    names: Sequence[str]
    first_line: int
    separator: str
    has_header: bool = True
    decimal: DecimalMark = DecimalMark()
    floats: Collection[int] = ()  # the places that are likely to hold fractions
    may_have_row_names: bool = False  # the header is one name short
    starts_with_text: bool = False  # so that a row may start as a comment does


class _Body(NamedTuple):
    """What a few of the table's later rows look like."""

    rows: list[Row]
    width: int  # of most of them, less any empty cells at the end
    widest: int
    numeric: set[int]  # the places that hold numbers

    @classmethod
    def of(cls, rows: list[Row]) -> "_Body":
        widths = sorted(len(row.cells) for row in rows)
        numeric = _places_with(cells.is_number, rows)
        return cls(rows, widths[len(widths) // 2], max(row.width for row in rows), numeric)

    def numeric_cells(self, row: Row) -> list[str]:
        return [cell for place, cell in enumerate(row.cells) if place in self.numeric]

    def has_number(self, row: Row) -> bool:
        return any(map(cells.is_number, self.numeric_cells(row)))


def column_key(name: str) -> str:
    """A column's name as it is matched: whatever its letter case and the spaces round it."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def split_rows(
    path: PathLike, lines: Iterable[str], separator: str, first_line: int = 1, *, whole: bool = True
) -> Iterator[Row]:
    """Split lines into rows, empty ones too. Unless they are ``whole``, the last may be cut."""
    if separator == " ":
        lines = (line.replace("\t", " ") for line in lines)
    reader = csv.reader(chain(lines, [_LAST_LINE]), delimiter=separator, skipinitialspace=True)
    line = first_line
    for row in reader:
        if row and row[-1].endswith(_LAST_LINE):  # an open quote swallows it
            if whole and row != [_LAST_LINE]:
                raise error_at(path, line, "a quote is never closed.")
            return
        width, next_line = len(row), first_line + reader.line_num
        if next_line > line + 1 and any(_lies_between_dittos(c, separator, width) for c in row):
            raise error_at(path, line, 'a lone " may be a ditto mark. Write the value out.')
        while row and not row[-1].strip():
            row.pop()
        yield Row(line, next_line, row, len(row) if separator == " " else width)
        line = next_line


def _lies_between_dittos(cell: str, separator: str, width: int) -> bool:
    """Two cells that are only a quote make one cell of all that is between them: whole rows."""
    ends = (separator, "\r", "\n")
    n_breaks = cell.count("\n") or cell.count("\r")
    holds_rows = n_breaks > 0 and cell.count(separator) == n_breaks * (width - 1)
    return holds_rows and cell.startswith(ends) and cell.endswith(ends)


def comment_or_row(path: PathLike, line: int) -> InputError:
    """The refusal of a line that starts as a comment does, but would fit the table."""
    advice = "Remove it, or put quotes round its first cell."
    return error_at(path, line, f"this may be a comment or a row. {advice}")


def find_layout(
    path: PathLike,
    text: bytes,
    expected: Sequence[str],
    reading: ReadOptions,
    separator: str | None = None,
) -> Layout:
    """Work out a table's layout from its first lines. The header may hold the expected names."""
    header_line, mark = reading.get("header"), _MARKS.get(reading.get("decimal") or "")
    opening = None if header_line else _OPENING_COMMENTS.match(text)
    comments = [line.decode() for line in opening[0].splitlines()] if opening else []
    skipped = header_line - 1 if header_line else len(comments)
    lines = io.TextIOWrapper(io.BytesIO(text), "utf-8", newline="")
    head = list(islice(lines, skipped, skipped + _HEAD_LINES))
    sampled = _sample_lines(head)
    separator = separator or _sniff("".join(sampled), mark)

    def rows() -> Iterator[Row]:
        return _filled_rows(path, head, separator, skipped + 1)

    sample = list(_filled_rows(path, sampled, separator))
    if not sample:
        list(split_rows(path, head, separator, skipped + 1))  # names an open quote
        raise InputError(f"{path} is empty{f' from line {header_line}' if header_line else ''}.")
    check_width(path, max(row.width for row in sample))
    body = _Body.of(sample[len(sample) // 2 :])
    if 0 not in body.numeric:
        _refuse_rows_among(path, comments, separator, body)
    decimal = DecimalMark(mark, given=True) if mark else _decimal_mark(sample, separator)
    layout = partial(
        Layout,
        separator=separator,
        decimal=decimal,
        floats=_places_with(cells.has_fraction, body.rows) if decimal.proven else (),
        starts_with_text=0 not in body.numeric,
    )
    if header_line is None:
        top = _named_header(rows(), expected, body, separator) or _row_above_data(
            path, rows(), body
        )
    else:
        top = _stated_header(next(rows()), body) if header_line else None
    if top is None or top.is_title:
        first_line = top.next_line if top else skipped + 1
        width = max(len(row.cells) for row in (body.rows if top else sample))
        names = _commented_names(path, comments, separator, width) if header_line is None else []
        return layout(names or [""] * width, first_line, has_header=bool(names))
    names = [*map(cells.unescape, top.cells), *[""] * (top.width - len(top.cells))]
    is_short = body.width == len(names) + 1
    if is_short:
        below = list(islice((row for row in rows() if row.line > top.line), 3))
        if reading.get("id_column") == ROW_NAMES or _have_row_names(below, sampled[-1]):
            names, is_short = ["", *names], False
    return layout(names, top.next_line, may_have_row_names=is_short)


def _places_with(is_wanted: Callable[[str], bool], rows: list[Row]) -> set[int]:
    return {place for row in rows for place, cell in enumerate(row.cells) if is_wanted(cell)}


def _filled_rows(
    path: PathLike, lines: Iterable[str], separator: str, first_line: int = 1
) -> Iterator[Row]:
    for row in split_rows(path, lines, separator, first_line, whole=False):
        if row.cells:
            yield Row(row.line, row.next_line, [cell.strip() for cell in row.cells], row.width)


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
    """The separator that CleverCSV scores highest, of those that occur and are no decimal mark."""
    marks = [mark for mark in _SEPARATORS if mark in sample and mark != decimal] or ["\t"]
    if len(marks) == 1:
        return marks[0]
    from clevercsv.consistency import ConsistencyDetector  # slow to import
    from clevercsv.dialect import SimpleDialect

    quote = "" if sample.count('"') % 2 else '"'  # a lone one is an inch
    dialects = {mark: SimpleDialect(mark, quote, "") for mark in marks}
    scores = ConsistencyDetector().compute_consistency_scores(
        sample[:_SNIFFED_CHARACTERS], list(dialects.values())
    )
    return max(marks, key=lambda mark: scores[dialects[mark]].Q or 0)


def _decimal_mark(sample: list[Row], separator: str) -> DecimalMark:
    """The likely mark. A column that disagrees is looked at again."""
    for mark in ",.":
        if any(cells.proves_decimal(cell, mark) for row in sample for cell in row.cells):
            return DecimalMark(mark)
    return DecimalMark("," if separator == ";" else ".", proven=separator == ",")


def _named_header(
    rows: Iterator[Row], expected: Sequence[str], body: _Body, separator: str
) -> Row | None:
    """The row that holds the expected names, if no row of numbers comes before it."""
    wanted = set(map(column_key, expected))
    top = takewhile(lambda row: not all(map(cells.is_number, row.cells)), rows)
    for row in islice(top, _TITLE_ROWS if wanted else 0):
        is_sentence = separator == " " and len(row.cells) > body.widest
        if not is_sentence and wanted <= set(map(column_key, row.cells)):
            return row
    return None


def _stated_header(row: Row, body: _Body) -> Row:
    is_count = len(row.cells) < body.width and all(map(str.isdecimal, row.cells))
    return row._replace(is_title=is_count)


def _row_above_data(path: PathLike, rows: Iterator[Row], body: _Body) -> Row | None:
    """The header or title just above the first numbers. Ask if it, or they, may be either."""
    above: list[Row] = []
    for row in rows:
        if _has_usual_names(row, body, is_first=not above):
            numbers = body.numeric_cells(row)
            are_names = _count_up(numbers, 0) or _count_up(numbers, 1)
            if all(map(cells.is_number, numbers)) and not are_names:  # a point may be called "cell"
                raise ask_about_header(path, row)
            return row
        if _holds_data(row, body):
            break
        above.append(row)
    else:
        return None
    if not above or _is_title(above[-1], body):
        if _may_be_names(row, body):
            raise ask_about_header(path, row)
        return above[-1]._replace(next_line=row.line, is_title=True) if above else None
    *titles, header = above
    if body.has_number(header):
        raise ask_about_header(path, header)
    if titles and titles[-1].next_line == header.line and _is_words(titles[-1], body):
        cause = error_at(path, titles[-1].line, "this line or the next may be a header.")
        raise UnclearFileError(path, str(cause), "header", [titles[-1].line, header.line])
    return header


def ask_about_header(path: PathLike, row: Row, may: str = "be a header") -> UnclearFileError:
    """The question whether a first row is data."""
    cause = error_at(path, row.line, f'this may {may}: "{", ".join(row.cells)[:60]}".')
    advice = "Give the header's line, or 0 if every row is data."
    return UnclearFileError(path, f"{cause} {advice}", "header", [row.line, 0])


def _has_usual_names(row: Row, body: _Body, *, is_first: bool) -> bool:
    """It starts with an id's name or ends with a class's, or lacks a name for pandas' index."""
    first, last = column_key(row.cells[0]), column_key(row.cells[-1])
    if not first and is_first and body.rows[-1].cells[0]:
        return not body.numeric or last in CLASS_NAMES or _count_up(row.cells[1:], 0)
    is_named = first in _FIRST_NAMES or last in CLASS_NAMES
    is_named |= first in CLASS_NAMES and not body.has_number(row)
    return is_named and body.width <= len(row.cells) <= body.widest


def _holds_data(row: Row, body: _Body) -> bool:
    """Whether its first number is in place. Faulty data must be reported, and not skipped."""
    filled = [cell for cell in row.cells[min(body.numeric, default=len(row.cells)) :] if cell]
    return bool(filled) and cells.stands_for_number(filled[0])


def _is_title(row: Row, body: _Body) -> bool:
    """One phrase, or a sentence that was split at its spaces. But x is R's name for a list."""
    return len(row.cells) > body.widest or (
        len(row.cells) == 1 < body.widest and row.cells != ["x"]
    )


def _is_words(row: Row, body: _Body) -> bool:
    return len(row.cells) == body.width > 1 and all(row.cells[1:]) and not body.has_number(row)


def _may_be_names(row: Row, body: _Body) -> bool:
    """Whether a first row may as well be a header: 0,1,2, or rising numbers above fractions."""
    names = list(filter(cells.stands_for_number, body.numeric_cells(row)))  # as in 0,1,target
    if len(names) < 2 or not all(name.isdecimal() and len(name) < 5 for name in names):
        return False
    if _count_up(names, 0):
        firsts = [each.cells[0] for each in body.rows]
        return not (len(firsts) > 1 and firsts[0].isdecimal() and _count_up(firsts, int(firsts[0])))
    numbers = list(map(int, names))
    rises = _count_up(names, numbers[0]) or (len(body.rows) > 2 and numbers == sorted(set(numbers)))
    below = [cell for each in body.rows for cell in body.numeric_cells(each)]
    return rises and 4 * sum(map(cells.has_fraction, below)) >= 3 * len(below)


def _count_up(numbers: list[str], start: int) -> bool:
    return numbers == [str(start + place) for place in range(len(numbers))]


def _refuse_rows_among(path: PathLike, comments: list[str], separator: str, body: _Body) -> None:
    """Where rows start with text, an opening %mito or a bare # may be a name."""
    for line, comment in enumerate(comments, 1):
        if _NAME_LIKE_COMMENT.match(comment):
            for row in _filled_rows(path, [comment], separator):
                if len(row.cells) == body.width and (body.has_number(row) or not body.numeric):
                    raise comment_or_row(path, line)


def _commented_names(path: PathLike, comments: list[str], separator: str, width: int) -> list[str]:
    """numpy.savetxt and FCPS write the header as the last comment."""
    if not comments or comments[-1].startswith("```"):
        return []
    spellings = [comments[-1].lstrip("#% \t"), *([] if separator == " " else comments[-1:])]
    for row in _filled_rows(path, spellings, separator):
        if len(row.cells) == width and not any(map(cells.is_number, row.cells)):
            return row.cells
    return []


def _have_row_names(rows: list[Row], a_line: str) -> bool:
    """R puts no name above its row names, which are quoted, or text, or count from 1."""
    firsts = [row.cells[0] for row in rows]
    if len(set(firsts)) < len(firsts) or any(map(cells.has_fraction, firsts)):
        return False
    return a_line.startswith('"') or _count_up(firsts, 1) or not any(map(cells.is_number, firsts))
