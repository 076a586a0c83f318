"""JSON: rows, records, named lists, a label for each id, or a DataFrame as pandas saves it."""

import json
import re
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lassolab.core import InputError
from lassolab.core.files import PathLike
from lassolab.formats.array_files import array_table, arrays_table
from lassolab.formats.declarations import DeclaredTable
from lassolab.formats.file_bytes import error_at, file_format, read_text
from lassolab.formats.frames import frame_table
from lassolab.formats.options import choose_part


def read_json(path: PathLike, part: str | None = None) -> DeclaredTable:
    """Read a .json file, or a .jsonl file with a row on each line."""
    text = read_text(path)
    if file_format(path) == ".jsonl":
        lines = enumerate(re.split(r"\r\n?|\n", text))
        return _table(path, [parse_json(path, line, i) for i, line in lines if line.strip()], part)
    return _table(path, parse_json(path, text), part)


def parse_json(path: PathLike, text: str, lines_above: int = 0) -> Any:
    """Parse JSON, or name the line at which it is faulty."""
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        line = lines_above + error.lineno
        raise error_at(path, line, f"this is not valid JSON: {error.msg}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from error


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON's readers keep only the last value of a name, and so would lose a point."""
    if len(values := dict(pairs)) < len(pairs):
        ((name, _),) = Counter(name for name, _ in pairs).most_common(1)
        raise ValueError(f'one object has the name "{name}" twice')
    return values


def _table(path: PathLike, value: Any, part: str | None) -> DeclaredTable:
    if isinstance(value, list):
        if _are_records(value):
            return frame_table(path, pd.DataFrame(value))
        return array_table(path, _array(path, value))
    if not isinstance(value, dict):
        raise InputError(f"{path} holds a single value. It needs a list of points.")
    if value and not any(isinstance(each, list | dict) for each in value.values()):
        labels = pd.Series(list(value.values()), dtype=object)
        return frame_table(path, pd.DataFrame({"id": list(value), "label": labels}))
    lists = {name: each for name, each in value.items() if isinstance(each, list) and each}
    if {"columns", "data"} <= lists.keys():  # pandas' orient="split"
        try:
            frame = pd.DataFrame(lists["data"], lists.get("index"), lists["columns"])
        except (ValueError, TypeError) as error:
            raise InputError(f"{path}: its columns, index and data do not fit: {error}.") from error
        return frame_table(path, frame)
    if records := [name for name, each in lists.items() if _are_records(each)]:
        return _table(path, lists[choose_part(path, "lists", records, part)], None)
    if _are_records(list(value.values())):
        frame = pd.DataFrame(value)
        found = frame_table(path, frame.T.infer_objects() if "x" in frame.index else frame)
    else:
        found = arrays_table(path, {name: _array(path, each) for name, each in lists.items()}, part)
    table = found.table
    n_names = len(table.names) - (found.id_place is not None)
    if n_names > max(len(table), 2) and "x" not in table and part is None:
        raise InputError(
            f"{path} has {n_names} names with {len(table)} values each, so a name may be "
            'a column or a point. Save a list of records, such as [{"id": "a", "x": 1, "y": 2}].'
        )
    return found


def _are_records(rows: list[Any]) -> bool:
    return bool(rows) and all(isinstance(row, dict) for row in rows)


def _array(path: PathLike, rows: list[Any]) -> NDArray[Any]:
    widths = [len(row) if isinstance(row, list) else 1 for row in rows]
    if len(set(widths)) > 1:
        row = next(i for i, width in enumerate(widths) if width != widths[0])
        cause = f"there are {widths[row]} values, but the first row has {widths[0]}"
        raise InputError(f"{path}, row {row + 1}: {cause}.")
    try:
        array = np.array(rows)
    except ValueError as error:
        raise InputError(f"{path} holds lists within its rows. Each row must be flat.") from error
    return array if array.dtype.kind in "biuf" else np.array(rows, object)
