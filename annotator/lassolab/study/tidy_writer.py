"""Write a study's finished labelings, and all that is known of them, as a tidy folder."""

import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lassolab.core import Progress, track
from lassolab.datasets.label_columns import cluster_cells
from lassolab.datasets.table_writer import write_table
from lassolab.storage.packing import unpack_action, unpack_labels, unpack_set
from lassolab.storage.records import ActionRow, Contents, ParticipantRow, PauseRow, TrialRow
from lassolab.study import tidy_columns as tidy


def write_tidy(contents: Contents, folder: Path, public: bool, progress: Progress) -> int:
    """Write the files into an empty folder, and return the number of rows in trials.csv."""
    tables = _Tables(contents)
    always: dict[str, Callable[[], pd.DataFrame]] = {
        tidy.POINTS: tables.points,
        tidy.SETS: tables.set_list,
        tidy.PARTICIPANTS: lambda: participant_table(contents.participants),
        tidy.TRIALS: tables.trial_list,
        tidy.LABELINGS: lambda: tables.labelings(excluded=False),
        tidy.STROKES: tables.strokes,
    }
    if_any: dict[str, Callable[[], pd.DataFrame]] = {
        tidy.VERTICES: tables.vertices,
        tidy.EXCLUDED: lambda: tables.labelings(excluded=True),
        tidy.DESIGNED: tables.designed,
        tidy.PAUSES: tables.pauses,
        tidy.PROTOCOLS: tables.protocols,
        tidy.WITHDRAWN: lambda: pd.DataFrame({"id": contents.withdrawn}),
    }
    for name, make in track((always | if_any).items(), "Writing tables", progress):
        frame = make()
        if public:
            frame = frame.drop(columns=[c for c in frame.columns if c in tidy.NOT_PUBLIC])
        if len(frame) or name in always:
            write_table(frame, folder / name)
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
        self._actions = sorted(
            (row for row in contents.actions if row[:3] in rank),
            key=lambda row: (rank[row[:3]], row.number),
        )
        self._pauses = sorted(
            (row for row in contents.pauses if row[:3] in rank),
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
        return _label_table({"set": list(labels)}, list(labels.values()))

    def set_list(self) -> pd.DataFrame:
        rows = list(self._sets.values())
        columns = {"set": [row.name for row in rows]} | _fields(rows, tidy.SET_COLUMNS)
        return pd.DataFrame(columns, dtype=object)

    def trial_list(self) -> pd.DataFrame:
        columns = self._keys(self.trials) | _fields(self.trials, tidy.TRIAL_COLUMNS)
        return pd.DataFrame(columns, dtype=object)

    def labelings(self, *, excluded: bool) -> pd.DataFrame:
        trials = [
            trial
            for trial in self.trials
            if bool(trial.excluded or self._people[trial.participant].excluded) == excluded
        ]
        labels = [unpack_labels(t.labels or b"", self._sets[t.set].n_points) for t in trials]
        return _label_table(self._keys(trials), labels)

    def strokes(self) -> pd.DataFrame:
        columns = self._stroke_keys() | _fields(self._actions, tidy.STROKE_COLUMNS)
        columns["cluster"] = [None if each is None else each + 1 for each in columns["cluster"]]
        return pd.DataFrame(columns, dtype=object)

    def vertices(self) -> pd.DataFrame:
        actions = list(map(unpack_action, self._actions))
        frame = _long(self._stroke_keys(), "vertex", [len(each.vertices) for each in actions])
        x, y = np.concatenate([np.empty((0, 2)), *(each.vertices for each in actions)]).T
        times = [
            a.times if len(a.times) == len(a.vertices) else np.full(len(a.vertices), np.nan)
            for a in actions
        ]
        return frame.assign(x=x, y=y, seconds=np.concatenate([np.empty(0), *times]))

    def pauses(self) -> pd.DataFrame:
        columns = self._keys(self._pauses) | _fields(self._pauses, tidy.PAUSE_COLUMNS)
        return pd.DataFrame(columns, dtype=object)

    def protocols(self) -> pd.DataFrame:
        used = {person.protocol for person in self._people.values()}
        rows = sorted(row for row in self._contents.protocols if row.id in used)
        return pd.DataFrame(rows, columns=["protocol", "definition"])

    def _keys(self, rows: Sequence[TrialRow | ActionRow | PauseRow]) -> dict[str, list[Any]]:
        return {
            "set": [self._sets[row.set].name for row in rows],
            "participant": [self._people[row.participant].code for row in rows],
            "showing": [row.showing for row in rows],
        }

    def _stroke_keys(self) -> dict[str, list[Any]]:
        return self._keys(self._actions) | {"stroke": [row.number + 1 for row in self._actions]}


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


def _label_table(keys: dict[str, list[Any]], labelings: list[Any]) -> pd.DataFrame:
    labels = np.concatenate([np.empty(0, np.int32), *labelings])
    return _long(keys, "point", list(map(len, labelings))).assign(cluster=cluster_cells(labels))
