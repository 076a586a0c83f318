"""Write a study's finished labelings, and all that is known of them, as a tidy folder."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, groupby
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lassolab.core import Labels, PointSet, Progress, track
from lassolab.formats.file_bytes import write_bytes
from lassolab.formats.label_columns import cluster_cells
from lassolab.formats.table_writer import format_rows, write_table
from lassolab.storage.packing import unpack_labels, unpack_points, unpack_set
from lassolab.storage.records import (
    PRACTICE,
    ActionRow,
    Contents,
    EventRow,
    ParticipantRow,
    SetRow,
    TrialKey,
    TrialRow,
)
from lassolab.study.exchange import tidy_columns as tidy

_MOST_LINE_ENDS = 500_000  # kept ready for one set
_VERTICES_AT_ONCE = 100_000


def write_tidy(contents: Contents, folder: Path, public: bool, progress: Progress) -> int:
    """Write the files into an empty folder, and return the number of rows in trials.csv."""
    write_table(participant_table(contents.participants, public), folder / tidy.PARTICIPANTS)
    if contents.withdrawn:
        write_table(pd.DataFrame(sorted(contents.withdrawn)), folder / tidy.WITHDRAWN)
    if contents.study is not None:
        study = {"identity": [contents.study.identity], "seed": [contents.study.seed]}
        write_table(pd.DataFrame(study), folder / tidy.STUDY)
    if (checks := _checks_as_answers(contents)).trials:
        TrialTables(checks, folder, public, tidy.CHECK).write(progress)
    tables = TrialTables(contents, folder, public)
    tables.write(progress)
    return len(tables.trials)


def participant_table(participants: Iterable[ParticipantRow], public: bool) -> pd.DataFrame:
    """One row for each person, by code, with a column for each question and factor."""
    people = sorted(participants, key=lambda person: person.code)
    columns = {"participant": [person.code for person in people]}
    columns |= _fields(people, tidy.PARTICIPANT_COLUMNS, public)
    columns |= _named_columns(tidy.FACTOR, [person.levels for person in people])
    columns |= _named_columns(tidy.ANSWER, [person.answers for person in people])
    return pd.DataFrame(columns, dtype=object)


class TrialTables:
    """The files about sets and trials, with rows by set, code and showing.

    Parameters
    ----------
    prefix
        Begins each file's name.
    """

    def __init__(self, contents: Contents, folder: Path, public: bool, prefix: str = "") -> None:
        self._contents, self._folder, self._public, self._prefix = contents, folder, public, prefix
        self._sets = {row.id: row for row in contents.sets if not row.practice}
        self._people = {row.id: row for row in contents.participants}
        self._has_ids = any(row.ids is not None for row in self._sets.values())
        self._has_originals = any(row.original is not None for row in self._sets.values())
        self._has_classes = any(row.class_names != "[]" for row in self._sets.values())
        place = {each: i for i, each in enumerate(self._sets)}
        self.trials = sorted(
            (trial for trial in contents.trials if trial.answered),
            key=lambda t: (place[t.set], self._people[t.participant].code, t.showing),
        )

    def write(self, progress: Progress) -> None:
        """Write every file that has anything to hold."""
        tables: list[Callable[[], None]] = [
            self._write_points,
            self._write_sets,
            self._write_designed,
            self._write_trials,
            partial(self._write_events, tidy.PAUSES, tidy.PAUSE_COLUMNS),
            partial(self._write_events, tidy.VIEWS, tidy.VIEW_COLUMNS),
        ]
        for write in track(tables, "Writing tables", progress):
            write()
        included = [trial for trial in self.trials if not self._is_excluded(trial)]
        write_bytes(self._path(tidy.LABELINGS), self._labelings(included, progress))
        if excluded := list(filter(self._is_excluded, self.trials)):
            write_bytes(self._path(tidy.EXCLUDED), self._labelings(excluded, progress))
        self._write_strokes(progress)

    def write_details(self) -> None:
        """Beside another format, write what it has no place for: ids, classes and levels."""
        if self._has_ids or self._has_originals or self._has_classes:
            frames = (
                self._points(each).drop(columns=["x", "y"]).assign(**self._classes(each))
                for each in map(unpack_set, self._sets.values())
            )
            self._write_frames(tidy.POINT_DETAILS, frames)
        trials = [trial for trial in self.trials if not self._is_excluded(trial)]
        if levels := _named_columns(tidy.FACTOR, [trial.levels for trial in trials]):
            self._write(tidy.TRIALS, self._keys(trials) | levels)

    def _write_points(self) -> None:
        frames = map(self._points, map(unpack_set, self._sets.values()))
        self._write_frames(tidy.POINTS, frames, ["set", "point", "x", "y"])

    def _points(self, point_set: PointSet) -> pd.DataFrame:
        x, y = point_set.points.T
        frame = _point_keys(point_set).assign(x=x, y=y, **self._ids(point_set))
        if self._has_originals:
            x, y = (np.nan, np.nan) if point_set.original is None else point_set.original.T
            frame = frame.assign(original_x=x, original_y=y)
        return frame

    def _ids(self, point_set: PointSet) -> dict[str, Any]:
        if not self._has_ids:
            return {}
        return {"id": "" if point_set.ids is None else pd.Series(point_set.ids, dtype=object)}

    def _classes(self, point_set: PointSet) -> dict[str, Any]:
        if not self._has_classes:
            return {}
        if point_set.labels is None or not point_set.class_names:
            return {"class": ""}
        return {"class": np.array([*point_set.class_names, ""], dtype=object)[point_set.labels]}

    def _write_designed(self) -> None:
        if rows := [row for row in self._sets.values() if row.labels is not None]:
            frames = (
                _point_keys(each).assign(
                    cluster=cluster_cells(each.labels), **self._ids(each), **self._classes(each)
                )
                for each in map(unpack_set, rows)
                if each.labels is not None
            )
            self._write_frames(tidy.DESIGNED, frames)

    def _write_sets(self) -> None:
        rows = list(self._sets.values())
        columns = {"set": [row.name for row in rows]} | _fields(
            rows, tidy.SET_COLUMNS, self._public
        )
        self._write(
            tidy.SETS, columns | _named_columns(tidy.ATTRIBUTE, [row.attributes for row in rows])
        )

    def _write_trials(self) -> None:
        columns = self._keys(self.trials) | _fields(self.trials, tidy.TRIAL_COLUMNS, self._public)
        self._write(
            tidy.TRIALS, columns | _named_columns(tidy.FACTOR, [row.levels for row in self.trials])
        )

    def _write_events(self, name: str, columns: Mapping[str, tidy.Column]) -> None:
        rank = {trial.key: i for i, trial in enumerate(self.trials)}
        events = [
            row
            for row in self._contents.events
            if (row.kind == "view") == (name == tidy.VIEWS) and row.trial in rank
        ]
        events.sort(key=lambda row: (rank[row.trial], row.at, row.kind))
        if events:
            self._write(name, self._keys(events) | _fields(events, columns, self._public))

    def _is_excluded(self, trial: TrialRow) -> bool:
        return bool(trial.excluded or self._people[trial.participant].excluded)

    def _labelings(self, trials: list[TrialRow], progress: Progress) -> Iterator[bytes]:
        """Millions of rows, so they are put together from pieces that are spelt once."""
        yield _header([*tidy.TRIAL_KEY, "point", "cluster", *(["id"] if self._has_ids else [])])
        starts = iter(_lines(self._keys(trials)))
        for each, some in groupby(track(trials, "Writing labelings", progress), attrgetter("set")):
            row = self._sets[each]
            line_ends = _LineEnds(self._id_cells(row))
            for trial in some:
                start = next(starts) + b","
                yield start + start.join(
                    line_ends.of(unpack_labels(trial.labels or b"", row.n_points))
                )

    def _id_cells(self, row: SetRow) -> list[bytes]:
        if row.ids is None:
            return [b"," if self._has_ids else b""] * row.n_points
        return _lines({"before": [""] * row.n_points, "id": unpack_set(row).ids})

    def _write_strokes(self, progress: Progress) -> None:
        """Strokes are most of a study, so only a few are read at a time."""
        names = _fields([], tidy.STROKE_COLUMNS, self._public)
        with self._path(tidy.STROKES).open("wb") as strokes:
            strokes.write(_header([*tidy.STROKE_KEY, *names]))

            def vertices() -> Iterator[bytes]:
                for actions in self._stroke_batches(progress):
                    keys = self._keys(actions) | {"stroke": [row.number + 1 for row in actions]}
                    frame = pd.DataFrame(keys | self._stroke_fields(actions), dtype=object)
                    strokes.writelines(format_rows(frame, ","))
                    yield from format_rows(_vertices(_lines(keys), actions), ",", quoted=True)

            lines = vertices()
            if first := next(lines, None):
                header = _header([*tidy.STROKE_KEY, "vertex", "x", "y", "seconds"])
                write_bytes(self._path(tidy.VERTICES), chain([header, first], lines))

    def _stroke_batches(self, progress: Progress) -> Iterator[list[ActionRow]]:
        actions: list[ActionRow] = []
        size = 0
        for trial in track(self.trials, "Writing strokes", progress):
            for row in self._contents.log_of(trial.key) if trial.n_actions else ():
                actions.append(row)
                size += 1 + len(unpack_points(row.vertices))
            if size >= _VERTICES_AT_ONCE:
                yield actions
                actions, size = [], 0
        if actions:
            yield actions

    def _stroke_fields(self, actions: list[ActionRow]) -> dict[str, list[Any]]:
        """Files count clusters from 1."""
        return _fields(actions, tidy.STROKE_COLUMNS, self._public) | {
            "cluster": [None if row.cluster is None else row.cluster + 1 for row in actions],
            "others": [" ".join(str(int(k) + 1) for k in row.others.split()) for row in actions],
        }

    def _keys(self, rows: Sequence[TrialRow | ActionRow | EventRow]) -> dict[str, Any]:
        return {
            "set": [self._sets[row.set].name for row in rows],
            "participant": [self._people[row.participant].code for row in rows],
            "showing": [row.showing or 1 for row in rows],
        }

    def _path(self, name: str) -> Path:
        return self._folder / (self._prefix + name)

    def _write(self, name: str, columns: Mapping[str, Any]) -> None:
        write_table(pd.DataFrame(columns, dtype=object), self._path(name))

    def _write_frames(
        self, name: str, frames: Iterator[pd.DataFrame], columns: Sequence[str] = ()
    ) -> None:
        """Write tables with the same columns as one, or else just the header ``columns``."""
        first = next(frames, pd.DataFrame(columns=columns))
        rows = chain.from_iterable(format_rows(frame, ",") for frame in chain([first], frames))
        write_bytes(self._path(name), chain([_header(first.columns)], rows))


def _checks_as_answers(contents: Contents) -> Contents:
    trials = [row._replace(showing=1) for row in contents.trials if row.check and row.finished]
    keys = {trial.key._replace(showing=PRACTICE) for trial in trials}
    shown = {trial.set for trial in trials}

    def log_of(key: TrialKey) -> list[ActionRow]:
        return contents.log_of(key._replace(showing=PRACTICE))

    return replace(
        contents,
        sets=[row._replace(practice=False) for row in contents.sets if row.id in shown],
        trials=trials,
        log_of=log_of,
        events=[row._replace(showing=1) for row in contents.events if row.trial in keys],
    )


def _fields(
    rows: Sequence[Any], columns: Mapping[str, tidy.Column], public: bool
) -> dict[str, list[Any]]:
    names = [name for name, column in columns.items() if column.public or not public]
    fields = {name: list(map(attrgetter(name), rows)) for name in names}
    for name in fields.keys() & {"class_names", "earlier_codes"}:
        fields[name] = ["" if cell == "[]" else cell for cell in fields[name]]
    return fields


def _named_columns(prefix: str, packed: list[str]) -> dict[str, list[Any]]:
    """A column for each name in some JSON tables."""
    tables = {each: json.loads(each) for each in set(packed)}
    names = sorted({name for table in tables.values() for name in table})
    return {prefix + name: [tables[each].get(name, "") for each in packed] for name in names}


def _point_keys(point_set: PointSet) -> pd.DataFrame:
    n = len(point_set.points)
    name = pd.Categorical.from_codes(np.zeros(n, np.int8), [point_set.name])
    return pd.DataFrame({"set": name, "point": np.arange(n)})


def _vertices(keys: list[bytes], actions: list[ActionRow]) -> pd.DataFrame:
    """The rows of vertices.csv, with the cells of each stroke's key already spelt as one."""
    strokes = [unpack_points(row.vertices) for row in actions]
    sizes = np.array(list(map(len, strokes)))
    times = [
        np.frombuffer(row.times, "<f8") if len(row.times) == 8 * n else np.full(n, np.nan)
        for row, n in zip(actions, sizes.tolist(), strict=True)
    ]
    x, y = np.concatenate(strokes).T
    spelt = np.array([key.decode() for key in keys], dtype=object).repeat(sizes)
    return pd.DataFrame(
        {
            "key": pd.Series(spelt, dtype=object),
            "vertex": np.arange(sizes.sum()) - (sizes.cumsum() - sizes).repeat(sizes),
            "x": x,
            "y": y,
            "seconds": np.concatenate(times),
        }
    )


def _header(columns: Iterable[str]) -> bytes:
    return f"{','.join(columns)}\n".encode()


def _lines(columns: Mapping[str, Any]) -> list[bytes]:
    """Each row as a line without its end. No name or id holds a line break."""
    parts = format_rows(pd.DataFrame(columns, dtype=object), ",")
    return [line for part in parts for line in part.splitlines()]


class _LineEnds:
    """The cells ``point,cluster,id`` of one set's lines, picked from those spelt before."""

    def __init__(self, ids: list[bytes]) -> None:
        self._ids = ids
        self._spelt = np.empty((0, len(ids)), dtype=object)  # by cluster, from unassigned

    def of(self, labels: Labels) -> list[bytes]:
        n, rows = len(labels), int(labels.max()) + 2
        if rows * n > _MOST_LINE_ENDS:
            return list(map(_line_end, range(n), (labels + 1).tolist(), self._ids))
        for cluster in range(len(self._spelt), rows):
            more = list(map(_line_end, range(n), [cluster] * n, self._ids))
            self._spelt = np.vstack([self._spelt, np.array([more], dtype=object)])
        picked: list[bytes] = self._spelt[labels + 1, np.arange(n)].tolist()
        return picked


def _line_end(point: int, cluster: int, id_cell: bytes) -> bytes:
    return b"%d,%d%b\n" % (point, cluster, id_cell) if cluster else b"%d,%b\n" % (point, id_cell)
