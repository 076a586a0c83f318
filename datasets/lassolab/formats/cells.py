"""What one cell's text means: a number, a missing value, or text that is safe in a spreadsheet."""

import math
import re
from typing import NamedTuple

import numpy as np

MISSING = frozenset(
    {"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "None", "?"}
)

_NUMBER = re.compile(r"[-+−]?((\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?|inf|infinity)", re.I | re.A)
_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}([.,'’ \xa0\u202f]\d{3})+([.,]\d+)?", re.A)
_GROUPING = re.compile(r"[.,'’ \xa0\u202f]")
_ERROR = re.compile(r"#[A-Z/0]+[!?]|Err:\d+")
_SPOILT = re.compile(
    r"""[^\w\#]* \d+ ([.,]\d*)? \W*                 # 5%, <0.1, [2
    | [-+−]? \d+ ([.,]\d+\s? | \s) [^\W\d]{1,3}    # 1.5x, 3 cm
    | [-+−]? \d[\d.,]* ([\s;|]+ [-+−]? \d[\d.,]*)+  # several numbers
    """,
    re.X,
)
_ESCAPE = "'"
_UNSAFE_START = re.compile(rf"{_ESCAPE}*[-+=@\s]")


class DecimalMark(NamedTuple):
    """What is known of a table's decimal mark."""

    mark: str = "."
    proven: bool = True  # by the separator, or by a number such as 0,5
    given: bool = False  # by the user, so that the other mark separates thousands


def is_number(cell: str) -> bool:
    """Whether this is a number, with either decimal mark."""
    return _NUMBER.fullmatch(cell) is not None


def is_quantity(cell: str) -> bool:
    """Whether this is a number, and no code such as 007 that a float would spoil."""
    return is_number(cell) and not re.match(r"0\d|\d{16}", cell)


def to_number(cell: str) -> float:
    """The value of a cell that `is_number`."""
    return float(cell.replace(",", ".").replace("−", "-"))


def may_group_thousands(cell: str) -> bool:
    """Whether this can be read as a number with thousands separators, as 1,234 can."""
    return _THOUSANDS.fullmatch(cell) is not None


def is_error(cell: str) -> bool:
    """Whether this is what a spreadsheet leaves for a failed formula, such as #DIV/0!"""
    return _ERROR.fullmatch(cell) is not None


def resembles_number(cell: str) -> bool:
    """Whether this is a number or a spoilt one, which must be reported and not taken for text."""
    return any(form.fullmatch(cell) for form in (_NUMBER, _THOUSANDS, _ERROR, _SPOILT))


def stands_for_number(cell: str) -> bool:
    """Whether this is a number, a spoilt one, or a sign that one is missing."""
    return cell in MISSING or cell == "-" or resembles_number(cell)


def has_fraction(cell: str) -> bool:
    """Whether this is a number that is not whole."""
    return is_number(cell) and to_number(cell) % 1 > 0


def without_thousands(cell: str, decimal: str) -> str:
    """Remove the thousands separators of a number whose decimal mark is known."""
    whole, mark, fraction = cell.partition(decimal)
    if not may_group_thousands(whole) or _GROUPING.search(fraction):
        return cell
    groups = _GROUPING.split(whole)
    return "".join(groups) + mark + fraction if len(groups[-1]) == 3 else cell


def proves_decimal(cell: str, mark: str) -> bool:
    """Whether the mark can only be a decimal mark here: in 1,5 or 0,125, but not in 1,125."""
    return mark in cell and is_number(cell) and not may_group_thousands(cell)


def doubtful_marks(numbers: list[str], decimal: DecimalMark) -> list[bool]:
    """Which of a column's numbers have a point or comma that may be no decimal mark."""
    marks = {mark for mark in ".," if any(mark in cell for cell in numbers)}
    # Beside 950, 1.234 is as likely a thousand as a fraction.
    has_whole = any(cell.lstrip("-").isdecimal() for cell in numbers)
    if len(marks) == 2 or decimal.given or decimal.proven or not has_whole:
        doubtful = marks - {decimal.mark}
    else:
        doubtful = marks
    if len(marks) == 1 and not decimal.given:
        doubtful = {m for m in doubtful if not any(proves_decimal(cell, m) for cell in numbers)}
    return [any(mark in cell for mark in doubtful) for cell in numbers]


def escape(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run, or that a reader would trim."""
    return _ESCAPE + text if _needs_escape(text) else text


def unescape(cell: str) -> str:
    """Undo `escape`. Any other cell only loses the spaces round it."""
    return cell[1:] if cell.startswith(_ESCAPE) and _needs_escape(cell[1:]) else cell.strip()


def spell(value: object) -> str:
    """A value from a workbook or a typed table as a cell: 7.0 is 7, and a missing one is empty."""
    if isinstance(value, float):
        return "" if math.isnan(value) else repr(value).removesuffix(".0")
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, np.ndarray):  # whose own text leaves digits and values out
        return str(value.tolist())
    return "" if value is None else str(value)


def _needs_escape(text: str) -> bool:
    runs = _UNSAFE_START.match(text) and not (is_number(text) and text[-1].isdigit())
    return bool(runs) or text[-1:].isspace()
