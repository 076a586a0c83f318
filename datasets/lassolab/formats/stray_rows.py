"""Ask about rows of a text table that may be no points: a count above them, or totals below."""

import math
import re
from collections.abc import Iterator
from decimal import Decimal
from statistics import median
from typing import NamedTuple

import numpy as np

from lassolab.core import Floats
from lassolab.formats.options import UnclearFileError
from lassolab.formats.table_layout import ask_about_header, column_key
from lassolab.formats.tables import Table

_SUMMARY = re.compile(
    r"(grand )?totals?|sum|mean|average|median|sd|std|st\.?dev|sem?|variance|min|max|count"
)
_NAMED_ROWS = 8  # at the end, that are searched for such a word
_SUMMED_ROWS = 4  # and for a total or a mean
_FEW_ROWS = 5
_MOST_SORTED = 10_000  # rows, in search of a median or an SD
_HALF_A_TENTH = 0.051
_NEAR = 0.02  # of a column's range


class _Fit(NamedTuple):
    start: int  # of the rows that would be no points
    row: int  # among them, which holds the statistic of those above
    statistic: str


def refuse_count_line(table: Table) -> None:
    """Ask about a first row such as ``150 4``, which gives the numbers of rows and columns."""
    if table.text_rows is None or table.has_header or len(table) < 3:
        return
    first = table.text_rows.row(int(table.positions[0]))
    stated = [cell.strip() for cell in first.cells]
    n_rows, n_columns = len(table) - 1, len(table.names)
    if n_columns == 1 or len(stated) > 3 or not all(map(str.isdecimal, stated)):
        return
    shape = [str(n_rows), str(n_columns)]
    is_short = len(stated) < n_columns
    if shape in (stated[:2], stated[1::-1]) or (is_short and str(n_rows) in stated):
        raise ask_about_header(table.path, first, "count the rows and columns")


def refuse_named_summary(table: Table) -> None:
    """Ask about a last row that is called Mean, Total or the like."""
    place = next((p for p in table.places if not table.is_plain(p)), None)
    if place is None or len(table.names) == 1:
        return
    last = table.cells(place, slice(-_NAMED_ROWS, None))
    for row, cell in enumerate(last, len(table) - len(last)):
        is_summary = _SUMMARY.fullmatch(column_key(cell).rstrip(":"))
        if is_summary and (table.text(place) == cell).sum() == 1:  # else it is a class
            raise _ask_about_footer(table, row, f'the row "{cell}"')


def refuse_totals(table: Table, points: Floats) -> None:
    """Ask about a last row that is the total, mean, median or SD of those above."""
    with np.errstate(over="ignore", invalid="ignore"):
        fits = set(_fits(points[:, 0]))
        for values in points.T[1:]:
            if not fits:
                return
            fits &= set(_fits(values))
        for start, row, statistic in sorted(fits):
            if not _may_be_chance(statistic, points[row], points[:start]):
                what = "this row" if row == start else "this row and those below"
                raise _ask_about_footer(table, start, what)


def _fits(values: Floats) -> Iterator[_Fit]:
    """Each way in which one of a column's last values sums up those above."""
    first = max(len(values) - _SUMMED_ROWS, 2)
    last = values[first:].tolist()
    for start, summaries in enumerate(_summaries(values[:first], last), first):
        stated, above = last[start - first :], values[:start]
        for statistic, exact in summaries.items():
            may_follow = statistic in {"total", "mean"} and start >= _FEW_ROWS  # Min and Max, say
            for row, value in enumerate(stated if may_follow else stated[:1], start):
                if _is_rounded(value, exact, above):
                    yield _Fit(start, row, statistic)


def _summaries(head: Floats, last: list[float]) -> Iterator[dict[str, float]]:
    """The statistics of all the values above each of the last ones."""
    total, is_short = float(head.sum()), len(head) <= _MOST_SORTED
    if is_short:
        squares = float(np.square(head - total / len(head)).sum())
        outer = max(len(head) // 2 - _SUMMED_ROWS, 0)  # at each end, which cannot be the median
        middle = np.sort(head)[outer : len(head) - outer].tolist()
    for n, value in enumerate(last, len(head)):
        summaries = {"total": total, "mean": total / n}
        if is_short:
            summaries["median"] = median(middle)
            summaries["sample SD"] = math.sqrt(squares / (n - 1))
            summaries["population SD"] = math.sqrt(squares / n)
            squares += (value - total / n) * (value - total / n) * n / (n + 1)  # as Welford did
            middle.append(value)
        yield summaries
        total += value


def _may_be_chance(statistic: str, point: Floats, above: Floats) -> bool:
    """Few rows may add up by chance, as 1, 2, 3 do, or the corners of a square at the origin."""
    is_few = len(above) < _FEW_ROWS
    if statistic == "total":
        return is_few and bool(not above.all() or (above[1] == 2 * above[0]).any())
    if statistic == "mean":
        is_new = not (above == point).any(axis=0).all()
        return not is_new and (is_few or not np.ptp(above, axis=0).all())
    return is_few or int((above == point).all(axis=1).sum()) > 1  # as a common rating is


def _is_rounded(value: float, exact: float, above: Floats) -> bool:
    """Whether ``value`` is ``exact``, to the digits that it has."""
    error = abs(value - exact)
    if not error <= (0.5 if value.is_integer() else _HALF_A_TENTH):
        return False
    decimals = -int(Decimal(f"{value:.12g}").as_tuple().exponent)
    if error > 0.51 * 10.0**-decimals or error > _NEAR * float(np.ptp(above)):
        return False
    return error <= _HALF_A_TENTH or not (above % 1).any()  # beside fractions, 3 is 3.0


def _ask_about_footer(table: Table, start: int, what: str) -> UnclearFileError:
    cause = table.error(start, f"{what} may sum up the others.")
    advice = "Say how many rows at the end are no points."
    return UnclearFileError(table.path, f"{cause} {advice}", "footer", [len(table) - start, 0])
