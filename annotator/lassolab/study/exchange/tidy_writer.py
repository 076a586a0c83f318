"""Write a study's finished labelings, and all that is known of them, as a tidy folder."""

import json
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from lassolab.core import Labels, Progress, track
from lassolab.formats.file_bytes import write_bytes
from lassolab.formats.label_columns import cluster_cells
from lassolab.formats.table_writer import format_rows, write_table
from lassolab.storage.packing import unpack_action, unpack_labels, unpack_set
from lassolab.storage.records import ActionRow, Contents, EventRow, ParticipantRow, TrialRow
from lassolab.study.exchange import tidy_columns as tidy

_VERTICES = TypeAdapter(list[tuple[int, float, float, float]])
_MOST_ENDINGS = 500_000  # of lines, kept ready for one set


def write_tidy(contents: Contents, folder: Path, public: bool, progress: Progress) -> int:
    """Write the files into an empty folder, and return the number of rows in trials.csv."""
    tables = _Tables(contents)
    always: dict[str, Callable[[], pd.DataFrame]] = {
        tidy.POINTS: tables.points,
        tidy.SETS: tables.set_list,
        tidy.PARTICIPANTS: lambda: participant_table(contents.participants),
        tidy.TRIALS: tables.trial_list,
        tidy.STROKES: tables.strokes,
    }
    if_any: dict[str, Callable[[], pd.DataFrame]] = {
        tidy.DESIGNED: tables.designed,
        tidy.PAUSES: tables.pauses,
        tidy.PROTOCOLS: tables.protocols,
        tidy.WITHDRAWN: lambda: pd.DataFrame({"id": [row.id for row in contents.withdrawn]}),
    }
    for name, make in track((always | if_any).items(), "Writing tables", progress):
        frame = make()
        if public:
            frame = frame.drop(columns=[c for c in frame.columns if c in tidy.NOT_PUBLIC])
        if len(frame) or name in always:
            write_table(frame, folder / name)

    # These have millions of rows, so they are written a trial or a stroke at a time.
    write_bytes(folder / tidy.LABELINGS, tables.labelings(progress, excluded=False))
    if any(map(tables.is_excluded, tables.trials)):
        write_bytes(folder / tidy.EXCLUDED, tables.labelings(progress, excluded=True))
    if any(row.vertices for row in tables.actions):
        write_bytes(folder / tidy.VERTICES, tables.vertices(progress))
    return len(tables.trials)


def participant_table(participants: Iterable[ParticipantRow]) -> pd.DataFrame:
    """One row for each person, by code, with a column for each question."""
    people = sorted(participants, key=lambda person: person.code)
    answers = [json.loads(person.answers) for person in people]
    columns = {"participant": [person.code for person in people]}
    columns |= _fields(people, tidy.PARTICIPANT_COLUMNS)
    for question in sorted({name for given in answers for name in given}):
        columns[tidy.ANSWER + question] = [given.get(question, "") for given in answers]
    return pd.DataFrame(columns, dtype=object)


class _Tables:
    """Rows come in the order of the sets, and then by code and showing."""

    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._sets = {row.id: row for row in contents.sets if not row.practice}
        self._people = {row.id: row for row in contents.participants}
        place = {each: i for i, each in enumerate(self._sets)}
        self.trials = sorted(
            (trial for trial in contents.trials if trial.answered),
            key=lambda t: (place[t.set], self._people[t.participant].code, t.showing),
        )
        rank = {trial[:3]: i for i, trial in enumerate(self.trials)}
        self.actions = sorted(
            (row for row in contents.actions if row[:3] in rank),
            key=lambda row: (rank[row[:3]], row.number),
        )
        self._pauses = sorted(
            (row for row in contents.events if row[:3] in rank),
            key=lambda row: (rank[row[:3]], row.at, row.kind),
        )

    def points(self) -> pd.DataFrame:
        sets = [unpack_set(row) for row in self._sets.values()]
        frame = _long({"set": [s.name for s in sets]}, "point", [len(s.points) for s in sets])
        x, y = np.concatenate([np.empty((0, 2)), *(s.points for s in sets)]).T
        return frame.assign(x=x, y=y)

    def designed(self) -> pd.DataFrame:
        sets = map(unpack_set, self._sets.values())
        labels = {s.name: s.labels for s in sets if s.labels is not None}
        frame = _long({"set": list(labels)}, "point", list(map(len, labels.values())))
        clusters = np.concatenate([np.empty(0, np.int32), *labels.values()])
        return frame.assign(cluster=cluster_cells(clusters))

    def set_list(self) -> pd.DataFrame:
        rows = list(self._sets.values())
        columns = {"set": [row.name for row in rows]} | _fields(rows, tidy.SET_COLUMNS)
        return pd.DataFrame(columns, dtype=object)

    def trial_list(self) -> pd.DataFrame:
        columns = self._keys(self.trials) | _fields(self.trials, tidy.TRIAL_COLUMNS)
        return pd.DataFrame(columns, dtype=object)

    def is_excluded(self, trial: TrialRow) -> bool:
        return bool(trial.excluded or self._people[trial.participant].excluded)

    def labelings(self, progress: Progress, *, excluded: bool) -> Iterator[bytes]:
        yield _header(*tidy.TRIAL_KEY, "point", "cluster")
        trials = [trial for trial in self.trials if self.is_excluded(trial) == excluded]
        endings = _Endings()
        starts = _line_starts(self._keys(trials))
        for trial, start in zip(track(trials, "Writing labelings", progress), starts, strict=True):
            labels = unpack_labels(trial.labels or b"", self._sets[trial.set].n_points)
            yield start + start.join(endings.of(labels))

    def strokes(self) -> pd.DataFrame:
        columns = self._stroke_keys() | _fields(self.actions, tidy.STROKE_COLUMNS)
        columns["cluster"] = [None if each is None else each + 1 for each in columns["cluster"]]
        return pd.DataFrame(columns, dtype=object)

    def vertices(self, progress: Progress) -> Iterator[bytes]:
        yield _header(*tidy.TRIAL_KEY, "stroke", "vertex", "x", "y", "seconds")
        rows = track(self.actions, "Writing strokes", progress)
        for row, start in zip(rows, _line_starts(self._stroke_keys()), strict=True):
            action = unpack_action(row)
            if n := len(action.vertices):
                x, y = action.vertices.T.tolist()
                times = action.times.tolist() if len(action.times) == n else [math.nan] * n
                # JSON's numbers keep every digit too, and are spelt several times faster.
                spelt = _VERTICES.dump_json(list(zip(range(n), x, y, times, strict=True)))
                if b"n" in spelt:  # a time that is unknown
                    spelt = spelt.replace(b"null", b"")
                yield b"%b%b\n" % (start, spelt[2:-2].replace(b"],[", b"\n" + start))

    def pauses(self) -> pd.DataFrame:
        columns = self._keys(self._pauses) | _fields(self._pauses, tidy.PAUSE_COLUMNS)
        return pd.DataFrame(columns, dtype=object)

    def protocols(self) -> pd.DataFrame:
        used = {person.protocol for person in self._people.values()}
        rows = sorted(row for row in self._contents.protocols if row.id in used)
        return pd.DataFrame(rows, columns=["protocol", "definition"])

    def _keys(self, rows: Sequence[TrialRow | ActionRow | EventRow]) -> dict[str, list[Any]]:
        return {
            "set": [self._sets[row.set].name for row in rows],
            "participant": [self._people[row.participant].code for row in rows],
            "showing": [row.showing for row in rows],
        }

    def _stroke_keys(self) -> dict[str, list[Any]]:
        return self._keys(self.actions) | {"stroke": [row.number + 1 for row in self.actions]}


def _fields(rows: Sequence[Any], names: Iterable[str]) -> dict[str, list[Any]]:
    return {name: [getattr(row, name) for row in rows] for name in names}


def _long(keys: dict[str, list[Any]], counter: str, lengths: list[int]) -> pd.DataFrame:
    """Repeat each row of keys as often as its length says, beside a count from 0."""
    sizes = np.array(lengths, dtype=np.int64)
    columns = {}
    for name, values in keys.items():
        short = pd.Categorical(values)
        columns[name] = pd.Categorical.from_codes(short.codes.repeat(sizes), dtype=short.dtype)
    columns[counter] = np.arange(sizes.sum()) - (sizes.cumsum() - sizes).repeat(sizes)
    return pd.DataFrame(columns, copy=False)


def _header(*columns: str) -> bytes:
    return f"{','.join(columns)}\n".encode()


def _line_starts(keys: dict[str, list[Any]]) -> list[bytes]:
    """Each row of keys as the first cells of a line. No name holds a line break."""
    return [
        line + b"," for part in format_rows(pd.DataFrame(keys), ",") for line in part.splitlines()
    ]


class _Endings:
    """The cells ``point,cluster`` of a labeling's lines, picked from those spelt before."""

    def __init__(self) -> None:
        self._spelt = np.empty((0, 0), dtype=object)  # by cluster, from unassigned, and by point

    def of(self, labels: Labels) -> list[bytes]:
        n, rows = len(labels), int(labels.max()) + 2
        if rows * n > _MOST_ENDINGS:
            return list(map(_ending, range(n), (labels + 1).tolist()))
        known = self._spelt if self._spelt.shape[1] == n else np.empty((0, n), dtype=object)
        if more := [[_ending(point, k) for point in range(n)] for k in range(len(known), rows)]:
            self._spelt = np.vstack([known, np.array(more, dtype=object)])
        picked: list[bytes] = self._spelt[labels + 1, np.arange(n)].tolist()
        return picked


def _ending(point: int, cluster: int) -> bytes:
    return b"%d,%d\n" % (point, cluster) if cluster else b"%d,\n" % point
