"""The files of a tidy folder and their columns: what each means, and whether it may be public."""

import json
import math
import re
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from lassolab.core import ActionKind, InputError
from lassolab.formats.tables import Table
from lassolab.storage.packing import pack_texts
from lassolab.storage.records import PARTICIPANT_STAGES, check_name, stamp

POINTS = "points.csv"
LABELINGS = "labelings.csv"
EXCLUDED = "excluded_labelings.csv"  # apart, so that no script analyses them by mistake
SETS = "sets.csv"
DESIGNED = "designed.csv"
TRIALS = "trials.csv"
STROKES = "strokes.csv"
VERTICES = "vertices.csv"
PAUSES = "pauses.csv"
VIEWS = "views.csv"
# Check sets have these files too, under names that begin with CHECK.
OF_TRIALS = POINTS, LABELINGS, EXCLUDED, SETS, DESIGNED, TRIALS, STROKES, VERTICES, PAUSES, VIEWS
CHECK = "check_"

PARTICIPANTS = "participants.csv"
PROTOCOLS = "protocols.csv"
WITHDRAWN = "withdrawn.csv"
CREDITS = "credits.csv"
STUDY = "study.csv"
POINT_DETAILS = "point_details.csv"  # what the other formats have no place for
FILES = (
    *OF_TRIALS,
    *(CHECK + name for name in OF_TRIALS),
    *(PARTICIPANTS, PROTOCOLS, WITHDRAWN, CREDITS, STUDY, POINT_DETAILS),
)

TRIAL_KEY = ("set", "participant", "showing")
STROKE_KEY = (*TRIAL_KEY, "stroke")
# Each begins the header of a column, and the name of a question, factor or attribute follows.
ANSWER, FACTOR, ATTRIBUTE = "answer_", "factor_", "attribute_"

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
    return [None if math.isnan(value) else value for value in values.tolist()]


def _whole(least: int, most: int = 2**31 - 1, step: int = 1) -> Reader:
    def read(table: Table, column: str) -> list[Any]:
        values = table.numbers(column, allow_empty=True)
        good = np.isnan(values) | ((values % step == 0) & (least <= values) & (values <= most))
        kind = "whole number" if step == 1 else f"multiple of {step}"
        table.refuse(~good, column, f"but must be a {kind} from {least} to {most:,}")
        return [None if math.isnan(value) else int(value) for value in values.tolist()]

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


def _one_of(choices: Sequence[str]) -> Callable[[str], str]:
    def parse(cell: str) -> str:
        if cell.lower() not in choices:
            raise ValueError(f'"{cell}" is not one of {", ".join(filter(None, choices))}')
        return cell.lower()

    return parse


def _texts(cell: str) -> str:
    texts = json.loads(cell)
    if not (isinstance(texts, list) and all(isinstance(each, str) for each in texts)):
        raise ValueError(f'{cell} is not a list such as ["a", "b"]')
    return pack_texts(texts)


def _clusters(cell: str) -> str:
    numbers = [int(word.removesuffix(".0")) - 1 for word in cell.split()]
    if min(numbers) < 0:
        raise ValueError("clusters count from 1")
    return " ".join(map(str, numbers))


class Column(NamedTuple):
    """A column with the name of its record's field. It may be absent from a folder.

    It stays out of a public export unless it is marked here.
    """

    read: Reader
    meaning: str
    public: bool = False


def _public(read: Reader, meaning: str) -> Column:
    return Column(read, meaning, public=True)


_TEXT, _FLAG, _CLOCK, _COUNT = _each(str), _each(_flag), _each(_clock), _whole(0)
_ID = Column(_each(lambda cell: check_name(cell, "An id")), "The same in every copy of the study")
_GROUP = _each(lambda cell: check_name(cell, "A group's name"), empty=("",))
_HISTORY = Column(_TEXT, "Past decisions, by which a merge tells the later one")
_RENAMED = Column(_CLOCK, "When it was last renamed, in UTC")
_ELAPSED = _public(_number, "Seconds that the set had been on screen")
_AT = Column(_CLOCK, "When, in UTC")
_CANVAS = {
    "canvas_width": _public(_COUNT, "Of the drawing area, in device-independent pixels"),
    "canvas_height": _public(_COUNT, "Of the drawing area, in device-independent pixels"),
    "app_version": _public(_TEXT, "The version of lassolab"),
}
_EXCLUSION = {
    "excluded": Column(_TEXT, "The reason for leaving this out of the analysis, if any"),
    "decided_at": Column(_CLOCK, "When it was last excluded or included, in UTC"),
}

SET_COLUMNS = {
    "separable": _public(_FLAG, "Whether a built-in set's clusters are separable"),
    "tags": _public(_TEXT, "What a built-in set shows, joined by semicolons"),
    "id": _ID,
    "renamed_at": _RENAMED,
    "class_names": _public(_each(_texts), "The names of the clusters in designed.csv, as JSON"),
    "name_history": _HISTORY,
    "attribute_history": _HISTORY,
}
PARTICIPANT_COLUMNS = {
    "id": _ID,
    "group": _public(_GROUP, "The person's group"),
    "protocol": _public(_TEXT, "Their version of the protocol, in protocols.csv"),
    "slot": _public(_COUNT, "Their row of the Latin square, from 0"),
    "enrolled_at": Column(_CLOCK, "When they enrolled, in UTC"),
    "consented": _public(_FLAG, "Whether they gave consent. False where it was not asked"),
    "assented": _public(_FLAG, "Whether they gave assent. False where it was not asked"),
    **_EXCLUSION,
    "renamed_at": _RENAMED,
    "level_slot": _public(_COUNT, "Their order of the levels that vary within people, from 0"),
    "stage": Column(_each(_one_of(PARTICIPANT_STAGES)), "How far they got after the sets"),
    "station": Column(_TEXT, "The copy of the study in which they enrolled"),
    "platform_id": Column(_each(str, empty=("",)), "Their id on a recruiting platform"),
    "active_at": Column(_CLOCK, "When they last did anything, in UTC"),
    "seed": Column(_whole(0, 2**32 - 1), "That their order was drawn with"),
    "first_group": Column(_GROUP, "Their group before it was corrected"),
    "earlier_codes": Column(_each(_texts), "Every other code that they have had, as JSON"),
    "code_history": _HISTORY,
    "group_history": _HISTORY,
    "exclusion_history": _HISTORY,
}
TRIAL_COLUMNS = {
    "position": _public(_COUNT, "The trial's place in the person's order, from 1"),
    "mirrored": _public(_FLAG, "Whether left and right were swapped on screen"),
    "rotation": _public(_whole(0, 270, 90), "Degrees anticlockwise, after any mirroring"),
    "break_before": _public(_FLAG, "Whether a rest was offered first"),
    "started_at": Column(_CLOCK, "When it started, in UTC"),
    "finished_at": Column(_CLOCK, "When it was finished, in UTC"),
    "seconds": _public(_number, "How long the set was on screen"),
    "confidence": _public(_COUNT, "The person's rating, from 1"),
    "timed_out": _public(_FLAG, "Whether the time limit ended it"),
    **_CANVAS,
    **_EXCLUSION,
    "device": _public(_TEXT, "What most strokes were drawn with: mouse, touch or pen"),
    "dot_size": _public(_number, "The dots' diameter as shown, in device-independent pixels"),
    "opacity": _public(_number, "The dots' opacity as shown, from 0 to 1"),
    "plot_size": _public(_number, "The plot's side as shown, in device-independent pixels"),
    "screen_width": Column(_COUNT, "In device-independent pixels"),
    "screen_height": Column(_COUNT, "In device-independent pixels"),
    "screen_scaling": Column(_number, "Device pixels for each device-independent one"),
    "station": Column(_TEXT, "The copy of the study in which it was drawn"),
    "exclusion_history": _HISTORY,
}
STROKE_COLUMNS = {
    "kind": _public(
        _each(_one_of([kind.value for kind in ActionKind])), f"One of {', '.join(ActionKind)}"
    ),
    "cluster": _public(_whole(1), "The cluster acted on, by the number it had when it was drawn"),
    "elapsed": _ELAPSED,
    "device": _public(_TEXT, "mouse, touch, pen or key"),
    **_CANVAS,
    "radius": _public(_number, "Of a brush, in the set's units"),
    "others": _public(_each(_clusters), "The clusters that a loop spared or a join took in"),
}
PAUSE_COLUMNS = {
    "kind": Column(
        _TEXT, "stop, resume or break; blur or focus, as the window lost or regained it"
    ),
    "at": _AT,
    "elapsed": _ELAPSED,
    "seconds": Column(_number, "The length of a break"),
}
VIEW_COLUMNS = {
    "at": _AT,
    "elapsed": _ELAPSED,
    "zoom": Column(_number, "The magnification. 1 shows the whole set"),
    "focus_x": Column(_number, "The middle of the view, in the set's coordinates"),
    "focus_y": Column(_number, "The middle of the view, in the set's coordinates"),
}


def read_named(table: Table, prefix: str) -> list[dict[str, str]]:
    """For each row, the filled cells of the columns with a prefix, by the rest of the header."""
    rows: list[dict[str, str]] = [{} for _ in range(len(table))]
    for place, header in enumerate(table.names):
        if re.match(f"{prefix[:-1]}[_ .-].", header, re.IGNORECASE):
            for row, cell in zip(rows, table.text(place).tolist(), strict=True):
                if cell:
                    row[header[len(prefix) :]] = cell
    return rows


def read_fields(table: Table, columns: dict[str, Column]) -> list[dict[str, Any]]:
    """For each row, the values of those of these columns that are there and filled."""
    rows: list[dict[str, Any]] = [{} for _ in range(len(table))]
    headers = {_letters(name): name for name in table.names}
    for name, column in columns.items():
        if header := headers.get(_letters(name)):
            for row, value in zip(rows, column.read(table, header), strict=True):
                if value is not None:
                    row[name] = value
    return rows


def _letters(header: str) -> str:
    """started_at, Started At and startedAt are one column."""
    return "".join(filter(str.isalnum, header.lower()))
