"""ARFF, the format of Weka and of the subspace data sets."""

import re
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd

from lassolab.core import UNASSIGNED, InputError, PointSet, Progress, limits, silent
from lassolab.core.files import PathLike
from lassolab.formats.file_bytes import error_at, read_text, write_bytes
from lassolab.formats.table_layout import Layout
from lassolab.formats.table_writer import format_rows
from lassolab.formats.tables import Table

_QUOTED = r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*\""""
_TYPE = r"\{.*\}|\b(?:real|numeric|integer|string|date)\b"
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*({_TYPE})", re.I)
_VALUE = re.compile(rf"{_QUOTED}|[^,\s](?:[^,]*[^,\s])?")
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_COMMENT = re.compile(rf"({_QUOTED})|%[^\r\n]*")


class Arff(NamedTuple):
    table: Table
    numeric: list[int]  # the places of the attributes that are declared to be numbers
    classes: dict[int, list[str]]  # the declared values of each nominal attribute


def read_arff(path: PathLike) -> Arff:
    """Read an ARFF file's declarations, and its rows as a table."""
    text = read_text(path)
    names: list[str] = []
    numeric, classes = [], {}
    for number, match in enumerate(_LINE.finditer(text), start=1):
        line = _uncomment(match[1]).strip()
        if line.lower() == "@data":
            break
        if not line or line.lower().startswith("@relation"):
            continue
        attribute = _ATTRIBUTE.match(line)
        if attribute is None:
            raise error_at(path, number, f'expected "@attribute NAME TYPE" or "@data": {line[:60]}')
        if attribute[2].startswith("{"):
            classes[len(names)] = [_unquote(v) for v in _VALUE.findall(attribute[2][1:-1])]
        elif attribute[2].lower() not in {"string", "date"}:
            numeric.append(len(names))
        names.append(_unquote(attribute[1]))
    else:
        raise InputError(f'{path} is not an ARFF file: it has no "@data" line.')
    if not names:
        raise error_at(path, number, "no attribute is declared above this line.")
    body = _uncomment(text[match.end() :])
    if body.lstrip().startswith("{"):
        raise InputError(f"{path} is sparse ARFF. Save it with every value written out.")
    first_row = body.lstrip()[:10_000].partition("\n")[0]
    separator = "," if "," in first_row or len(names) == 1 else " "  # the format allows both
    quote = min("\"'", key=lambda mark: body.index(mark) if mark in body else len(body))
    layout = Layout(names, number + 1, separator, quote=quote)
    table = Table(path, ("\n" * number + body).encode(), layout, limits.MAX_POINTS)
    if len(names) - 1 in classes and (short := table.text(len(names) - 1) == "").any():
        raise table.error(
            int(short.argmax()), f'{names[-1]} is missing. Write "?" if it is unknown.'
        )
    return Arff(table, numeric, classes)


def write_arff(point_set: PointSet, path: PathLike, progress: Progress = silent) -> None:
    """Write points, and their labels as the class: clusters from 1, and −1 for unassigned."""
    frame = pd.DataFrame(point_set.points)
    name = re.sub(r"['\\]", r"\\\g<0>", " ".join(point_set.name.splitlines()))
    lines = [f"@relation '{name}'"]
    lines += [f"@attribute {column} real" for column in coordinate_names(frame.shape[1])]
    if (labels := point_set.labels) is not None:
        frame["class"] = np.where(labels == UNASSIGNED, UNASSIGNED, labels + 1)
        declared = sorted(frame["class"].unique().tolist(), key=lambda c: (c == UNASSIGNED, c))
        lines.append(f"@attribute class {{{','.join(map(str, declared))}}}")
    header = "\n".join([*lines, "@data\n"])
    write_bytes(path, chain([header.encode()], format_rows(frame, ",", progress)))


def coordinate_names(n_dims: int) -> list[str]:
    """The names under which coordinates are written: x and y, or dim0, dim1, …"""
    return ["x", "y"] if n_dims == 2 else [f"dim{i}" for i in range(n_dims)]


def _uncomment(text: str) -> str:
    return _COMMENT.sub(r"\1", text) if "%" in text else text


def _unquote(word: str) -> str:
    return word[1:-1].strip() if re.fullmatch(_QUOTED, word) else word
