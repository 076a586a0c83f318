"""Read and write files that give each point a cluster."""

import os
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Unpack

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from lassolab.core import UNASSIGNED, Clustering, InputError, Labels, PointSet, check_labels
from lassolab.core.files import PathLike
from lassolab.formats.declarations import DeclaredTable
from lassolab.formats.file_bytes import file_format
from lassolab.formats.frames import OBS_ONLY
from lassolab.formats.label_columns import cluster_cells, order_by_point
from lassolab.formats.options import NO_COLUMN, ReadOptions, UnclearFileError, Zero
from lassolab.formats.point_files import one_set
from lassolab.formats.point_ids import Ids, join_ids
from lassolab.formats.point_table import PointTable
from lassolab.formats.table_files import TableSource, open_table
from lassolab.formats.table_layout import Row, ask_about_header, column_key
from lassolab.formats.table_writer import write_table
from lassolab.formats.tables import Table

CLUSTBENCH_LABELS = re.compile(r"(?P<stem>.+)\.labels(?P<number>\d+)(\.gz)?", re.I)


class LabelFile(NamedTuple):
    """A file's labels in its own order, and its ids.

    ``unclear_order`` is the message to give if the labels cannot be joined by those ids.
    """

    source: object
    labels: Labels
    ids: Ids | None = None
    unclear_order: str = ""

    def joined_to(self, ids: Ids | None, other: object) -> Labels:
        """The labels in the order of another file's ids, or as they stand if either has none."""
        if ids is not None and self.ids is not None:
            return self.labels[join_ids(self.ids, ids, self.source, other)]
        if self.unclear_order:
            raise UnclearFileError(self.source, self.unclear_order, "id_column", ["none"])
        return self.labels


def read_labels(
    path: TableSource,
    *,
    n: int | None = None,
    ids: ArrayLike | None = None,
    **reading: Unpack[ReadOptions],
) -> Labels:
    """Read one label for each point: clusters from 0, and −1 for unassigned.

    Parameters
    ----------
    path
        A ``point,cluster`` or ``id,cluster`` table, a bare list, a clustbench or .pa file, or
        points with a class column. An empty cell, NA and −1 mean unassigned.
    n
        The number of points, which the file must match.
    ids
        The points' ids. If the file has ids too, its rows are joined to these.
    **reading
        The keywords of `ReadOptions`. By default 0 is noise in a clustbench file and a cluster
        elsewhere, but a bare list that holds 0 and no unassigned point needs ``zero``.

    Examples
    --------
    >>> _ = Path("types.csv").write_text("barcode,type\\nCCGA,T\\nAAAC,B\\nAAAG,NA\\n")
    >>> read_labels("types.csv", ids=["AAAC", "AAAG", "CCGA"]).tolist()
    [0, -1, 1]
    """
    wanted = None if ids is None else pd.array(ids, dtype="str")
    if wanted is not None and (wanted.isna().any() or len(wanted.unique()) < len(wanted)):
        raise InputError("The points' ids must all be there, and differ.")
    n = n if wanted is None else len(wanted)
    found = read_label_file(path, n, reading)
    labels = found.joined_to(wanted, "the set")
    if n is not None and len(labels) != n:
        raise InputError(f"{found.source} has {len(labels)} labels, but there are {n} points.")
    return labels


def read_label_file(path: TableSource, n: int | None, reading: ReadOptions) -> LabelFile:
    """Read labels with their ids. ``n``, the number of points, explains gaps if it is known."""
    zero = reading.get("zero")
    if isinstance(path, str | os.PathLike) and CLUSTBENCH_LABELS.fullmatch(Path(path).name):
        zero = zero or "noise"
    source = _open_labels(path, reading)
    table = source.table
    assert source.class_place is not None
    if not table.has_header and reading.get("header") is None and n != len(table):
        _refuse_odd_first_label(table, source.class_place)
    if len(table.names) == 1 and table.text_rows:
        name = table.names[0]
        if table.has_header and reading.get("header") is None and name in table.text(0).categories:
            line = table.text_rows.layout.first_line - 1
            raise ask_about_header(table.path, Row(line, line + 1, [name], 1))
        return LabelFile(table.path, _read_list(source, n, zero))
    if source.point_place is not None and source.set_place is None and n:
        rows = order_by_point(table, np.arange(len(table)), table.integers("point"), n, "the set")
    else:
        (rows,) = one_set(source).values()
    others = [place for place in table.places if place != source.class_place]
    only_counted = source.point_place is None and all(map(source.is_index, others))
    has_names = source.id_place is not None and not table.is_numeric(source.id_place)
    is_bare = (
        only_counted
        and not (has_names and "cluster" in table)
        and not source.declared.nominal.get(source.class_place)
    )
    labels = source.classes(zero if is_bare else zero or "cluster").labels[rows]
    unclear = _unclear_order(source) if only_counted else ""
    return LabelFile(table.path, labels, source.ids(rows), unclear)


def read_set_labels(
    path: PathLike, sets: Mapping[str, PointSet], **reading: Unpack[ReadOptions]
) -> dict[str, Labels]:
    """Read the labels of many sets from one table. It may leave sets out, but no point of a set.

    Parameters
    ----------
    path
        A table of ``set,point,cluster``. Where it and a set both have ids, those join them, and
        ``point`` is not needed.
    sets
        The sets by name. If there is only one, the table needs no ``set``.
    **reading
        The keywords of `ReadOptions`. By default 0 is a cluster.

    Examples
    --------
    >>> _ = Path("mine.csv").write_text("set,point,cluster\\na,1,0\\na,0,5\\n")
    >>> read_set_labels("mine.csv", {"a": PointSet("a", np.eye(2))}, zero="noise")["a"].tolist()
    [0, -1]
    """
    source = _open_labels(path, reading, of_sets=True)
    table = source.table
    if source.set_place is None and len(sets) == 1:
        ((name, only),) = sets.items()
        return {name: read_labels(path, n=len(only.points), ids=only.ids, **reading)}
    place = table.place("set") if source.set_place is None else source.set_place
    listed = table.text(place)
    composed = {unicodedata.normalize("NFC", name): name for name in sets}
    names = [composed.get(unicodedata.normalize("NFC", name)) for name in listed.categories]
    why = f"but there is no set of that name. If it names no sets, say --set-column {NO_COLUMN}"
    table.refuse(np.array([name is None for name in names])[listed.codes], place, why)
    clusters = source.classes(reading.get("zero") or "cluster").labels
    points = None if source.point_place is None else table.integers("point")
    codes, distinct = pd.factorize(np.array(names, dtype=object))
    labels = {}
    for name, group in zip(distinct, Clustering.from_labels(codes[listed.codes]), strict=True):
        rows, wanted, whose = group.objects, sets[name].ids, f'the set "{name}"'
        n = len(sets[name].points)
        if wanted is not None and (own := source.ids(rows)) is not None:
            rows = rows[join_ids(own, wanted, path, whose)]
        elif points is not None:
            rows = order_by_point(table, rows, points[rows], n, whose)
        elif reading.get("id_column") != NO_COLUMN or len(rows) != n:
            raise InputError(f"{path} needs a column point: it shares no ids with {whose}.")
        labels[name] = clusters[rows]
    return labels


def write_labels(labels: ArrayLike, path: PathLike, ids: ArrayLike | None = None) -> None:
    """Write ``point,cluster``: points from 0, clusters from 1, and empty for unassigned.

    Parameters
    ----------
    labels
        One for each point, with −1 for unassigned.
    path
        A .csv or .tsv file.
    ids
        The points' own ids, for a third column ``id``.

    Examples
    --------
    >>> write_labels([0, -1], "found.csv", ids=["AAAC", "CCGA"])
    >>> print(Path("found.csv").read_text(), end="")
    point,cluster,id
    0,1,AAAC
    1,,CCGA
    """
    own = None if ids is None else pd.array(ids, dtype="str")
    clusters = cluster_cells(check_labels(labels, n=None if own is None else len(own)))
    frame = pd.DataFrame({"point": np.arange(len(clusters)), "cluster": clusters})
    write_table(frame if own is None else frame.assign(id=own), path)


def open_label_table(
    path: TableSource, likely: Sequence[str], reading: ReadOptions
) -> DeclaredTable:
    """As `open_table`, but an .h5ad file's labels need no embedding."""
    is_h5ad = isinstance(path, str | os.PathLike) and file_format(path) == ".h5ad"
    return open_table(path, likely, reading | {"part": OBS_ONLY} if is_h5ad else reading)


def _open_labels(path: TableSource, reading: ReadOptions, *, of_sets: bool = False) -> PointTable:
    """Read a table, and find its column of labels."""
    reading = reading | {"columns": None}
    declared = open_label_table(path, ("point", "cluster"), reading)
    table = declared.table
    _refuse_split_names(table)
    if not table.has_header and len(table.names) == 2:
        table.names = ["point" if table.is_numeric(0) else "id", "cluster"]
    elif not table.has_header and len(table.names) == 3 and of_sets:
        table.names = ["set", "point", "cluster"]
    source = PointTable(declared, reading)
    if source.class_place is None:
        source.class_place = _only_column(source)
    elif len(table.names) == 2 and not table.has_fractions(other := 1 - source.class_place):
        source.declared = replace(declared, id_place=other)  # whatever its name
    return source


def _refuse_split_names(table: Table) -> None:
    """In a list such as "T cell", the spaces pass for separators, and the first words for ids."""
    is_spaced = table.text_rows is not None and table.text_rows.layout.separator == " "
    has_coordinates = table.has_header and sum(map(table.is_numeric, table.places)) > 1
    if is_spaced and len(table.names) > 1 and not has_coordinates and not table.is_numeric(0):
        again = pd.Index(table.cells(0)).duplicated()
        why = "as in a row above. If the labels are names with spaces, put quotes round them"
        table.refuse(again, 0, why)


def _only_column(source: PointTable) -> int:
    """The one column that neither names nor counts the rows."""
    table = source.table
    taken = {source.id_place, source.set_place}
    places = [place for place in table.places if place not in taken and not source.is_index(place)]
    if len(places) == 1:
        return places[0]
    if len(table.names) == 1:
        return 0
    cause = f"{table.path} has no column named cluster, class or label."
    if not places:
        raise InputError(cause)
    raise UnclearFileError(table.path, cause, "class_column", list(map(table.title, places)))


def _unclear_order(source: PointTable) -> str:
    """Beside labels alone, an index that is out of order may or may not number their points."""
    table, place = source.table, source.id_place
    if place is not None and column_key(table.names[place]) == "point":
        return table.quote(0, place, "which is no number, and there are no ids to join it to")
    if place is None or (numbers := table.plain_numbers(place)) is None:
        return ""
    if not (falls := np.diff(numbers) < 0).any():
        return ""
    why = 'which is out of order. If it numbers the points, name it "point"'
    return table.quote(int(falls.argmax()) + 1, place, why)


def _read_list(source: PointTable, n: int | None, zero: Zero | None) -> Labels:
    """In one column, an empty line may be an unassigned point or mean nothing."""
    table = source.table
    assert table.text_rows is not None
    lines = table.text_rows.lines() if len(table) < table.n_positions else ()
    written = np.flatnonzero([line.strip() == '""' for line in lines])  # CSV's lone empty cell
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
        return source.classes(zero).labels
    labels = np.full(length, UNASSIGNED, dtype=np.int32)
    labels[table.positions] = source.classes(zero or "cluster").labels
    return labels


def _refuse_odd_first_label(table: Table, place: int) -> None:
    """A header or a count above a list differs from a label only in that it never comes again."""
    if table.text_rows is None:
        return
    text = table.text(place)
    first, *others = np.bincount(text.codes)
    is_word = re.match(r"[^\W\d].{3}", text[0]) and others and np.median(others) > 1
    is_count = text[0] == str(len(table) - 1) and len(table) - 1 > len(others) + 1
    if first == 1 and (is_word or is_count):
        raise ask_about_header(table.path, table.text_rows.row(int(table.positions[0])))
