"""Text formats that describe themselves in their first lines: Orange's, and Fränti's .pa."""

import re

import numpy as np

from lassolab.core import InputError, limits
from lassolab.core.files import PathLike
from lassolab.formats.cells import is_number
from lassolab.formats.declarations import DeclaredTable
from lassolab.formats.file_bytes import opened, read_utf8
from lassolab.formats.options import ReadOptions
from lassolab.formats.table_layout import Layout
from lassolab.formats.tables import Table, read_table
from lassolab.formats.text_rows import TextRows

_ORANGE_NUMBERS = {"c", "continuous", "t", "time"}
_ORANGE_ROLE = re.compile(rb"class|meta|ignore|weight|[cmiw]|.+=.*")
_PARTITION_HEAD = re.compile(rb"^\d+\s+-{3,}\s*\n(?=\s*\d+\s*$)", re.M)  # a count, a rule, a label
_LONGEST_HEADER = 2**20


def read_if_preamble(path: PathLike, reading: ReadOptions) -> DeclaredTable | None:
    """Read a file that starts as one of these formats does, whatever its name."""
    with opened(path) as file:
        names, kinds, roles, *rest = (file.readline(_LONGEST_HEADER) for _ in range(5))
    if _starts_like_orange(kinds, roles):
        return _read_orange(path, reading)
    is_partition = _PARTITION_HEAD.search(b"".join([names, kinds, roles, *rest]))
    return read_partition(path) if is_partition else None


def _starts_like_orange(kinds: bytes, roles: bytes) -> bool:
    words = re.split(r"[\t,]", kinds.decode("latin-1").strip())
    has_kinds = len(words) > 1 and _ORANGE_NUMBERS & set(words) and not any(map(is_number, words))
    has_roles = roles and all(map(_ORANGE_ROLE.fullmatch, re.findall(rb"[^\s,]+", roles)))
    return bool(has_kinds and has_roles)


def _read_orange(path: PathLike, reading: ReadOptions) -> DeclaredTable:
    """Below its names, Orange gives each column a type, and then a role such as class or meta."""
    table = read_table(path, max_rows=limits.MAX_POINTS, **reading | {"header": 1})
    assert table.text_rows is not None
    if table.n_positions < 2:
        raise InputError(f"{path} has no rows below Orange's three header rows.")
    kinds, marks = ([cell.strip() for cell in table.text_rows.row(n).cells] for n in (0, 1))
    roles = dict(enumerate(marks))
    table.drop(np.flatnonzero(table.positions < 2))
    measured = [place for place, kind in enumerate(kinds) if kind in _ORANGE_NUMBERS]
    numeric = [p for p in measured if all("=" in word for word in roles.get(p, "").split())]
    classes = [p for p, role in roles.items() if role in {"class", "c"} and p not in measured]
    return DeclaredTable(table, numeric, certain=True, class_place=min(classes, default=None))


def read_partition(path: PathLike, part: str | None = None) -> DeclaredTable:
    """Fränti's .pa files: a few lines about the partition, a rule, and a label on each line."""
    data = read_utf8(path)
    rule = re.search(rb"^-{3,}[^\S\n]*\n", data, re.M)
    start = rule.end() if rule else 0
    layout = Layout([""], data.count(b"\n", 0, start) + 1, " ", has_header=False)
    table = Table.of_text(TextRows(path, layout, data), limits.MAX_POINTS)
    stated = re.findall(rb"^\s*(\d+)\s*$", data[:start], re.M)
    if len(stated) > 1 and str(len(table)).encode() not in stated:
        raise InputError(
            f"{path} has {len(table)} labels, but its first lines give another number."
        )
    return DeclaredTable(table)
