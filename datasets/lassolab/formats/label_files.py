"""Read and write files that give each point a cluster."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lassolab.core import UNASSIGNED, Clustering, InputError, Labels, PointSet, check_labels
from lassolab.core.files import PathLike
from lassolab.formats.file_bytes import file_format
from lassolab.formats.label_columns import (
    AmbiguousZeroError,
    Zero,
    cluster_cells,
    cluster_numbers,
    order_by_point,
)
from lassolab.formats.npy_files import read_npy
from lassolab.formats.point_files import PointTable
from lassolab.formats.table_writer import write_table
from lassolab.formats.tables import Table, read_table

CLUSTBENCH_LABELS = re.compile(r"(?P<stem>.+)\.labels(?P<number>\d+)(\.gz)?", re.I)


def read_labels(path: PathLike, *, n: int | None = None, zero: Zero | None = None) -> Labels:
    """Read one label for each point: clusters from 0, and −1 for unassigned.

    Parameters
    ----------
    path
        A ``point,cluster`` table, a bare list, a clustbench label file, a .npy array, or a file of
        points with a class column. An empty cell, NA and −1 mean unassigned.
    n
        The number of points, which the file must match.
    zero : "cluster" or "noise"
        What 0 means. By default it is noise in a clustbench file and a cluster elsewhere, but a
        bare list that holds 0 and no unassigned point is refused.
    """
    if zero not in {None, "cluster", "noise"}:
        raise InputError(f'zero must be "cluster" or "noise", not {zero!r}.')
    if CLUSTBENCH_LABELS.fullmatch(Path(path).name):
        zero = zero or "noise"
    labels = _read_array(path, zero) if file_format(path) == ".npy" else _read_rows(path, n, zero)
    if n is not None and len(labels) != n:
        raise InputError(f"{path} has {len(labels)} labels, but there are {n} points.")
    return labels


def read_set_labels(path: PathLike, sets: Mapping[str, PointSet]) -> dict[str, Labels]:
    """Read a ``set,point,cluster`` table. It may leave sets out, but no point of a set it lists."""
    table = read_table(path, ("set", "point", "cluster"))
    if not len(table):
        raise InputError(f"{path} has no rows below its header.")
    listed = table.text("set")
    spelling = {unicodedata.normalize("NFC", name): name for name in sets}
    names = [
        name if name in sets else spelling.get(unicodedata.normalize("NFC", name))
        for name in listed.categories.tolist()
    ]
    unknown = np.array([name is None for name in names])[listed.codes]
    table.refuse(unknown, "set", "but there is no set of that name")
    points, clusters = table.integers("point"), cluster_numbers(table, "cluster")
    codes, distinct = pd.factorize(np.array(names, dtype=object))
    labels = {}
    for name, group in zip(distinct, Clustering.from_labels(codes[listed.codes]), strict=True):
        rows, n = group.objects, len(sets[name].points)
        labels[name] = clusters[order_by_point(table, rows, points[rows], n, f'the set "{name}"')]
    return labels


def write_labels(labels: ArrayLike, path: PathLike) -> None:
    """Write ``point,cluster``: points from 0, clusters from 1, and empty for unassigned."""
    clusters = cluster_cells(check_labels(labels))
    write_table(pd.DataFrame({"point": np.arange(len(clusters)), "cluster": clusters}), path)


def _read_rows(path: PathLike, n: int | None, zero: Zero | None) -> Labels:
    source = PointTable.read(path, ("point", "cluster"))
    table = source.table
    if len(table.names) == 2 and not table.layout.has_header:
        table.names = ["point", "cluster"]
        table.integers("point")  # or these are coordinates
    places = [place for place in table.places if not source.is_index(place)]
    if source.class_place is None:
        if len(places) != 1:
            raise InputError(f"{path} has no column named cluster, class or label.")
        source = replace(source, class_place=places[0])
    if len(table.names) == 1:
        return _read_list(table, n, zero)
    if len(places) == 1:
        _refuse_unclear_order(source)
    bare = len(places) == 1 and "point" not in table and not source.declared_classes
    return source.labels(zero if bare else zero or "cluster")[source.order(n)]


def _refuse_unclear_order(source: PointTable) -> None:
    """Beside labels alone, an index that is out of order may or may not name their points."""
    table = source.table
    if "point" in table:
        table.integers("point")
        return
    for place in filter(source.is_index, table.places):
        if table.is_numeric(place):
            why = 'which is out of order. If it numbers the points, name it "point"; else remove it'
            table.refuse(np.diff(table.numbers(place), prepend=-np.inf) < 0, place, why)


def _read_list(table: Table, n: int | None, zero: Zero | None) -> Labels:
    """In one column, an empty line may be an unassigned point or mean nothing."""
    if not table.layout.has_header and n != len(table):
        _refuse_unknown_header(table)
    written = table.quoted_empty_positions()
    needed = int(max(table.positions[-1], written.max(initial=0))) + 1
    if n is not None:
        length = n if len(table) < n and needed <= n <= table.n_positions else len(table)
    elif needed == len(table) + len(written):
        length = needed
    else:
        gaps = np.diff(table.positions, prepend=-1) > 1
        raise table.error(
            int(gaps.argmax()),
            "the empty line above may be an unassigned point. Write NA there, or remove it.",
        )
    if length == len(table):
        return cluster_numbers(table, 0, zero=zero)
    labels = np.full(length, UNASSIGNED, dtype=np.int32)
    labels[table.positions] = cluster_numbers(table, 0, zero=zero or "cluster")
    return labels


def _refuse_unknown_header(table: Table) -> None:
    """Above a list of names, a header differs from a label only in that it never comes again."""
    text = table.text(0)
    first, *others = np.bincount(text.codes)
    if first == 1 and min(others, default=0) > 1 and len(text[0]) > 3 and text[0][0].isalpha():
        raise table.error(0, f'"{text[0]}" may be a header or a label. Name the column "cluster".')


def _read_array(path: PathLike, zero: Zero | None) -> Labels:
    array = read_npy(path)
    try:
        labels = check_labels(array[:, 0] if array.shape[1:] == (1,) else array)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    if zero is None and 0 in labels and UNASSIGNED not in labels:
        raise AmbiguousZeroError(str(path))
    return np.maximum(labels - 1, UNASSIGNED) if zero == "noise" else labels
