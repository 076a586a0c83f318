"""Ask about rows of a text table that may be no points: a count above them, or totals below."""

import re
from decimal import Decimal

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
_NEAR = 0.02  # of a column's range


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
    place = next((p for p in table.places if table.plain_numbers(p) is None), None)
    if place is None or len(table.names) == 1:
        return
    last = table.cells(place, slice(-_NAMED_ROWS, None))
    for row, cell in enumerate(last, len(table) - len(last)):
        is_summary = _SUMMARY.fullmatch(column_key(cell).rstrip(":"))
        if is_summary and (table.text(place) == cell).sum() == 1:  # else it is a class
            raise _ask_about_footer(table, row, f'the row "{cell}"')


def refuse_totals(table: Table, points: Floats) -> None:
    """Ask about a last row that is the total, mean, median or SD of those above."""
    first = max(len(points) - _SUMMED_ROWS, 2)
    with np.errstate(over="ignore", invalid="ignore"):
        totals = [float(values.sum()) for values in points[:first].T]
        last = points[first:].tolist()
        for start in range(first, len(points)):  # of the rows that would be no points
            above, (this, *below) = list(points[:start].T), last[start - first :]
            if _sums_up(this, totals, above) or _is_median_or_sd(this, points[:start]):
                raise _ask_about_footer(table, start, "this row")
            if start >= _FEW_ROWS and any(_sums_up(row, totals, above) for row in below):
                raise _ask_about_footer(table, start, "this row and those below")
            totals = [total + value for total, value in zip(totals, this, strict=True)]


def _sums_up(point: list[float], totals: list[float], above: list[Floats]) -> bool:
    """Few rows may add up by chance, as 1, 2, 3 do, or the corners of a square at the origin."""
    n_rows = len(above[0])
    if all(map(_is_rounded, point, [total / n_rows for total in totals], above)):
        is_new = any(value not in values for value, values in zip(point, above, strict=True))
        return is_new or (n_rows >= _FEW_ROWS and all(map(np.ptp, above)))
    if all(map(_is_rounded, point, totals, above)):
        by_chance = (not values.all() or values[1] == 2 * values[0] for values in above)
        return n_rows >= _FEW_ROWS or not any(by_chance)
    return False


def _is_median_or_sd(point: list[float], above: Floats) -> bool:
    n_rows = len(above)
    if not _FEW_ROWS <= n_rows <= _MOST_SORTED:
        return False
    fitting = {"median", "sample SD", "population SD"}
    for value, values in zip(point, above.T, strict=True):
        ordered = np.sort(values)
        squares = float(np.square(ordered - ordered.sum() / n_rows).sum())
        exact = {
            "median": float(ordered[n_rows // 2] + ordered[(n_rows - 1) // 2]) / 2,
            "sample SD": (squares / (n_rows - 1)) ** 0.5,
            "population SD": (squares / n_rows) ** 0.5,
        }
        fitting = {name for name in fitting if _is_rounded(value, exact[name], values)}
        if not fitting:
            return False
    return int((above == point).all(axis=1).sum()) < 2  # among ratings, the median is common


def _is_rounded(value: float, exact: float, above: Floats) -> bool:
    """Whether ``value`` is ``exact``, to the digits that it has."""
    error = abs(value - exact)
    if not error <= 0.5:
        return False
    decimals = -int(Decimal(f"{value:.12g}").as_tuple().exponent)
    if error > 0.51 * 10.0**-decimals or error > _NEAR * float(np.ptp(above)):
        return False
    return error <= 0.051 or bool((above == np.floor(above)).all())  # beside fractions, 3 is 3.0


def _ask_about_footer(table: Table, start: int, what: str) -> UnclearFileError:
    cause = table.error(start, f"{what} may sum up the others.")
    advice = "Say how many rows at the end are no points."
    return UnclearFileError(table.path, f"{cause} {advice}", "footer", [len(table) - start, 0])
