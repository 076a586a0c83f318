"""ARFF, the format of Weka and of the subspace data sets."""

import re
from itertools import chain

import numpy as np
import pandas as pd

from lassolab.core import UNASSIGNED, InputError, PointSet, Progress, limits, silent
from lassolab.core.files import PathLike
from lassolab.formats.cells import escape
from lassolab.formats.declarations import DeclaredTable
from lassolab.formats.file_bytes import error_at, read_text, write_bytes
from lassolab.formats.label_columns import written_names
from lassolab.formats.table_layout import CLASS_NAMES, Layout
from lassolab.formats.table_writer import format_rows
from lassolab.formats.tables import Table
from lassolab.formats.text_rows import TextRows

_QUOTED = r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*\""""
_TYPE = r"\{.*\}|\b(?:real|numeric|integer|string|date)\b"
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*({_TYPE})", re.I)
_VALUE = re.compile(rf"{_QUOTED}|[^,\s](?:[^,]*[^,\s])?")
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_TOKEN = re.compile(rf"(?<![^,\s])({_QUOTED})|%[^\r\n]*|(?<![^,\s])\?(?![^,\s])")
_BARE = re.compile(r"[\w.-]+", re.A)
_ESCAPED = {"t": "\t", "n": " ", "r": " "}  # a cell stays on its line
_COMMENT = re.compile(rf"({_QUOTED})|%[^\r\n]*")


def read_arff(path: PathLike, part: str | None = None) -> DeclaredTable:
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
    body = _as_csv(text[match.end() :], any("?" in values for values in classes.values()))
    if body.lstrip().startswith("{"):
        raise InputError(f"{path} is sparse ARFF. Save it with every value written out.")
    separator = "," if "," in body.lstrip()[:10_000].partition("\n")[0] or len(names) == 1 else " "
    named = next((place for place, name in enumerate(names) if name.lower() in CLASS_NAMES), None)
    layout = Layout(names, number + 1, separator, floats=set(numeric) - {named})
    table = Table.of_text(TextRows(path, layout, body.encode(), number), limits.MAX_POINTS)
    if len(names) - 1 in classes and (short := table.text(len(names) - 1) == "").any():
        raise table.error(
            int(short.argmax()), f'{names[-1]} is missing. Write "?" if it is unknown.'
        )
    class_place = max(classes, default=None) if named is None else named
    return DeclaredTable(table, numeric, True, classes, class_place)


def write_arff(point_set: PointSet, path: PathLike, progress: Progress = silent) -> None:
    """Write points with any ids, and their labels as the class, in which −1 is unassigned."""
    frame = pd.DataFrame(point_set.points)
    lines = [f"@relation {_quote(point_set.name)}"]
    lines += [f"@attribute {column} real" for column in coordinate_names(frame.shape[1])]
    if point_set.ids is not None:
        frame["id"] = [_quote(str(name)) for name in point_set.ids.tolist()]
        lines.append("@attribute id string")
    if (labels := point_set.labels) is not None:
        names = [_quote(n) if not _BARE.fullmatch(n) else n for n in written_names(point_set)]
        values = np.array([*names, str(UNASSIGNED)], object)
        frame["class"] = values[labels]
        used = sorted(np.unique(labels).tolist(), key=lambda label: label == UNASSIGNED)
        lines.append(f"@attribute class {{{','.join(values[used])}}}")
    header = "\n".join([*lines, "@data\n"])
    rows = format_rows(frame, ",", progress, quoted=True)
    write_bytes(path, chain([header.encode()], rows))


def coordinate_names(n_dims: int) -> list[str]:
    """The names under which coordinates are written: x and y, or dim0, dim1, …"""
    return ["x", "y"] if n_dims == 2 else [f"dim{i}" for i in range(n_dims)]


def _uncomment(text: str) -> str:
    return _COMMENT.sub(r"\1", text) if "%" in text else text


def _as_csv(body: str, has_question_mark: bool) -> str:
    """Drop the comments, and quote as CSV does. Only a bare ? is a missing value."""

    def respell(token: re.Match[str]) -> str:
        if token[1]:
            return '"' + escape(_unquote(token[1])).replace('"', '""') + '"'
        return "" if token[0].startswith("%") else "<NA>" if has_question_mark else "?"

    return _TOKEN.sub(respell, body) if any(mark in body for mark in "%'\"?") else body


def _unquote(word: str) -> str:
    if not re.fullmatch(_QUOTED, word):
        return word
    return re.sub(
        r"\\(.)", lambda escaped: _ESCAPED.get(escaped[1], escaped[1]), word[1:-1]
    ).strip()


def _quote(text: str) -> str:
    return "'" + re.sub(r"['\\]", r"\\\g<0>", " ".join(text.splitlines())) + "'"
