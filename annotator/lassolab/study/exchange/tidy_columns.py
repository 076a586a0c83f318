"""The files of a tidy folder, and the columns of those that have a row for each record."""

from collections.abc import Callable
from datetime import datetime
from typing import Any, TypeAlias

import numpy as np

from lassolab.core import ActionKind, InputError
from lassolab.formats.tables import Table
from lassolab.storage.records import check_name, stamp

POINTS = "points.csv"
LABELINGS = "labelings.csv"
EXCLUDED = "excluded_labelings.csv"  # apart, so that no script analyses them by mistake
SETS = "sets.csv"
DESIGNED = "designed.csv"
PARTICIPANTS = "participants.csv"
TRIALS = "trials.csv"
STROKES = "strokes.csv"
VERTICES = "vertices.csv"
PAUSES = "pauses.csv"
PROTOCOLS = "protocols.csv"
WITHDRAWN = "withdrawn.csv"
FILES = (
    *(POINTS, LABELINGS, EXCLUDED, SETS, DESIGNED, PARTICIPANTS),
    *(TRIALS, STROKES, VERTICES, PAUSES, PROTOCOLS, WITHDRAWN),
)

TRIAL_KEY = ("set", "participant", "showing")
ANSWER = "answer_"  # and then a question's name
NOT_PUBLIC = frozenset(
    {"id", "protocol", "excluded"}
    | {"enrolled_at", "started_at", "finished_at", "decided_at", "renamed_at"}
)

# Reads a column as Python values, with None for an empty cell.
Reader: TypeAlias = Callable[[Table, str], list[Any]]


def parsed(table: Table, column: str, parse: Callable[[str], Any]) -> tuple[list[Any], Any]:
    """Parse each different cell of a column once. Returns the values, and each row's index."""
    cells = table.text(column)
    values = []
    for code, cell in enumerate(cells.categories.tolist()):
        try:
            values.append(parse(cell))
        except (ValueError, OverflowError) as error:
            cause = str(error) if isinstance(error, InputError) else f"{column}: {error}."
            raise table.error(int((cells.codes == code).argmax()), cause) from error
    return values, cells.codes


def _each(parse: Callable[[str], Any], empty: tuple[str, ...] = ("", "NA")) -> Reader:
    """R writes an empty column back as NA, which must not pass for a reason to exclude."""

    def read(table: Table, column: str) -> list[Any]:
        values, codes = parsed(table, column, lambda cell: None if cell in empty else parse(cell))
        return [values[code] for code in codes.tolist()]

    return read


def _number(table: Table, column: str) -> list[Any]:
    values = table.numbers(column, allow_empty=True)
    return [None if value != value else value for value in values.tolist()]


def _whole(least: int, most: int = 2**31 - 1, step: int = 1) -> Reader:
    def read(table: Table, column: str) -> list[Any]:
        values = table.numbers(column, allow_empty=True)
        good = np.isnan(values) | ((values % step == 0) & (least <= values) & (values <= most))
        kind = "whole number" if step == 1 else f"multiple of {step}"
        table.refuse(~good, column, f"but must be a {kind} from {least} to {most:,}")
        return [None if value != value else int(value) for value in values.tolist()]

    return read


def _flag(cell: str) -> bool:
    meanings = {"true": True, "1": True, "false": False, "0": False}
    if cell.lower() not in meanings:
        raise ValueError(f'"{cell}" is neither True nor False')
    return meanings[cell.lower()]


def _clock(cell: str) -> str:
    moment = datetime.fromisoformat(cell)
    if moment.tzinfo is None:
        raise ValueError(f'"{cell}" has no time zone, such as +00:00')
    return stamp(moment)


_TEXT, _FLAG, _CLOCK, _COUNT = _each(str), _each(_flag), _each(_clock), _whole(0)
_ID = _each(lambda cell: check_name(cell, "An id"))
_CANVAS = {"canvas_width": _COUNT, "canvas_height": _COUNT, "app_version": _TEXT}
_EXCLUSION = {"excluded": _TEXT, "decided_at": _CLOCK}

# Each column has the name of its record's field, and may be absent.
SET_COLUMNS = {"separable": _FLAG, "tags": _TEXT, "id": _ID, "renamed_at": _CLOCK}
PARTICIPANT_COLUMNS = {
    "id": _ID,
    "group": _each(lambda cell: check_name(cell, "A group's name"), empty=("",)),
    "protocol": _TEXT,
    "slot": _COUNT,
    "enrolled_at": _CLOCK,
    "consented": _FLAG,
    "assented": _FLAG,
    **_EXCLUSION,
    "renamed_at": _CLOCK,
}
TRIAL_COLUMNS = {
    "position": _COUNT,
    "mirrored": _FLAG,
    "rotation": _whole(0, 270, 90),
    "break_before": _FLAG,
    "started_at": _CLOCK,
    "finished_at": _CLOCK,
    "seconds": _number,
    "confidence": _COUNT,
    "timed_out": _FLAG,
    **_CANVAS,
    **_EXCLUSION,
}
STROKE_COLUMNS = {
    "kind": _each(lambda cell: ActionKind(cell.lower()).value),
    "cluster": _whole(1),
    "elapsed": _number,
    "device": _TEXT,
    **_CANVAS,
}
PAUSE_COLUMNS = {"kind": _TEXT, "at": _CLOCK, "elapsed": _number, "seconds": _number}


def read_fields(table: Table, columns: dict[str, Reader]) -> list[dict[str, Any]]:
    """For each row, the values of those of these columns that are there and filled."""
    rows: list[dict[str, Any]] = [{} for _ in range(len(table))]
    headers = {_letters(name): name for name in table.names}
    for column, read in columns.items():
        if header := headers.get(_letters(column)):
            for row, value in zip(rows, read(table, header), strict=True):
                if value is not None:
                    row[column] = value
    return rows


def _letters(header: str) -> str:
    """started_at, Started At and startedAt are one column."""
    return "".join(filter(str.isalnum, header.lower()))
