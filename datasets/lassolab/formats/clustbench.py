"""Folders in the layout of clustering-benchmarks: NAME.data.gz, and NAME.labels0.gz and so on."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from lassolab.core import (
    UNASSIGNED,
    Answer,
    InputError,
    PointSet,
    Progress,
    StudyData,
    limits,
    silent,
    track,
)
from lassolab.core.files import PathLike, writing_folder
from lassolab.formats.file_bytes import pack
from lassolab.formats.file_names import name_of_file, safe_file_names
from lassolab.formats.label_files import CLUSTBENCH_LABELS, read_labels
from lassolab.formats.options import Zero
from lassolab.formats.point_files import read_points
from lassolab.formats.table_writer import format_rows, write_table
from lassolab.formats.tables import read_table

_DATA = re.compile(r"(?P<stem>[^.].*)\.data(\.gz)?", re.I)
_INDEX = "index.csv"  # says whose each file is, which the format itself cannot


class _IndexRow(NamedTuple):
    file: str
    set: str
    participant: str = ""
    showing: int = 1
    group: str = ""


def is_clustbench(folder: PathLike) -> bool:
    """Whether a folder holds a NAME.data.gz file."""
    return any(_DATA.fullmatch(path.name) for path in Path(folder).glob("*"))


def read_clustbench(
    folder: PathLike, *, zero: Zero | None = None, progress: Progress = silent
) -> StudyData:
    """Read every set and labeling in a folder.

    NAME.labels2.gz becomes the answer of the participant "labels2", unless the folder was written
    by `write_clustbench`, whose index gives back the names and codes.

    Parameters
    ----------
    folder
        It holds NAME.data.gz for each set.
    zero : "cluster" or "noise"
        What the label 0 means. By default noise, as the format has it.
    progress
        Is told of each labeling.

    Examples
    --------
    >>> _ = Path("pair.data").write_text("0 0\\n1.5 1\\n")
    >>> _ = Path("pair.labels0").write_text("1\\n0\\n")
    >>> read_clustbench(".").answers[0].labels.tolist()
    [0, -1]
    """
    folder = Path(folder)
    files = sorted(path for path in folder.glob("*") if not path.name.startswith("."))
    data_files = [(m["stem"], path) for path in files if (m := _DATA.fullmatch(path.name))]
    if not data_files:
        raise InputError(f"{folder} has no NAME.data.gz file.")
    if len(data_files) > limits.MAX_SETS:
        raise InputError(f"{folder} has too many sets: the limit is {limits.MAX_SETS:,}.")
    index = _read_index(folder)
    by_stem: dict[str, PointSet] = {}
    sets: dict[str, PointSet] = {}
    for stem, path in data_files:
        name = index[path.name].set if path.name in index else name_of_file(path)
        if stem in by_stem or name in sets:
            raise InputError(f'{path} is a second file for the set "{name}". Keep one.')
        by_stem[stem] = sets[name] = PointSet(name, read_points(path, "all").points)
    label_files = [m for path in files if (m := CLUSTBENCH_LABELS.fullmatch(path.name))]
    label_files.sort(key=lambda match: (match["stem"], int(match["number"])))
    answers: dict[tuple[str, str, int], Answer] = {}
    for match in track(label_files, "Reading labelings", progress):
        path, point_set = folder / match[0], by_stem.get(match["stem"])
        if point_set is None:
            raise InputError(f"{path} has no {match['stem']}.data.gz beside it.")
        unlisted = _IndexRow(path.name, point_set.name, f"labels{match['number']}")
        row = index.get(path.name, unlisted)
        if (key := (point_set.name, row.participant, row.showing)) in answers:
            whose = f'the answer of "{row.participant}"'
            raise InputError(f"{path} is a second file for {whose}. Keep one.")
        labels = read_labels(path, n=len(point_set.points), zero=zero)
        answers[key] = Answer(*key, labels, row.group)
    return StudyData(folder.resolve().name, sets, tuple(answers.values()))


def write_clustbench(data: StudyData, folder: PathLike, *, progress: Progress = silent) -> None:
    """Write every set and answer, with clusters from 1 and 0 for unassigned, and an index.

    Files that only an earlier export to this folder listed are removed, so that no withdrawn
    answer stays behind.

    Parameters
    ----------
    data
        The sets and answers.
    folder
        It is made if needed.
    progress
        Is told of each set.

    Examples
    --------
    >>> write_clustbench(StudyData("mine", {"pair": PointSet("pair", np.eye(2))}), "out")
    >>> sorted(path.name for path in Path("out").iterdir())
    ['index.csv', 'pair.data.gz']
    """
    earlier = _read_index(Path(folder))
    rows: list[_IndexRow] = []
    with writing_folder(folder) as scratch:
        for name, stem in track(list(safe_file_names(data.sets).items()), "Writing sets", progress):
            rows.append(_IndexRow(f"{stem}.data.gz", name))
            lines = format_rows(pd.DataFrame(data.sets[name].points), " ")
            (scratch / rows[-1].file).write_bytes(b"".join(pack(lines)))
            for number, answer in enumerate(data.answers_by_set.get(name, ())):
                file = f"{stem}.labels{number}.gz"
                rows.append(_IndexRow(file, name, answer.participant, answer.showing, answer.group))
                (scratch / file).write_bytes(b"".join(pack([_label_lines(answer)])))
        write_table(pd.DataFrame(rows, columns=_IndexRow._fields), scratch / _INDEX)
    stale = earlier.keys() - {row.file for row in rows}
    for path in list(Path(folder).iterdir()):
        if path.name in stale and (
            _DATA.fullmatch(path.name) or CLUSTBENCH_LABELS.match(path.name)
        ):
            path.unlink()


def _label_lines(answer: Answer) -> bytes:
    """The format allows no gap in the clusters' numbers."""
    used, numbers = np.unique(np.append(answer.labels, UNASSIGNED), return_inverse=True)
    lines = np.array([f"{number}\n" for number in range(len(used))], dtype=object)
    return "".join(lines[numbers[:-1]].tolist()).encode()


def _read_index(folder: Path) -> dict[str, _IndexRow]:
    if not (folder / _INDEX).is_file():
        return {}
    table = read_table(folder / _INDEX, _IndexRow._fields)
    columns = {name: table.cells(name) for name in _IndexRow._fields}
    showings = table.integers("showing", minimum=1).tolist()
    rows = map(_IndexRow._make, zip(*(columns | {"showing": showings}).values(), strict=True))
    return {row.file: row for row in rows}
