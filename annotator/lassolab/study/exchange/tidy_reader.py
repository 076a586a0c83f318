"""Read a tidy folder. Only points.csv and labelings.csv are required.

Rows are keyed by names and codes while they are read. `importing` then gives them their ids.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lassolab.core import Indices, InputError, Mask, PointSet, Progress, limits, track
from lassolab.formats.label_columns import Zero, cluster_numbers, order_by_point
from lassolab.formats.label_files import read_set_labels
from lassolab.formats.tables import Table, read_table
from lassolab.storage.packing import pack_answers, pack_floats, pack_labels, pack_set
from lassolab.storage.records import (
    ActionRow,
    Contents,
    EventRow,
    ParticipantRow,
    ProtocolRow,
    SetRow,
    TrialRow,
    WithdrawnRow,
    check_name,
)
from lassolab.study.exchange import tidy_columns as tidy
from lassolab.study.protocol import Protocol

_NO_STROKE: dict[str, Any] = {
    "cluster": None,
    "elapsed": 0.0,
    "device": "",
    "canvas_width": None,
    "canvas_height": None,
    "app_version": "",
    "vertices": b"",
    "times": b"",
}


def find_file(folder: Path, name: str) -> Path | None:
    """A table's file, gzipped or not, in any letter case."""
    found = [path for path in folder.iterdir() if path.name.lower().removesuffix(".gz") == name]
    if len(found) > 1:
        raise InputError(f"{folder} has both {found[0].name} and {found[1].name}. Keep one.")
    return found[0] if found else None


class TidyReader:
    """Collects a folder's rows. A participant's id is "" unless the folder gives one."""

    def __init__(self, folder: Path, zero: Zero | None = None) -> None:
        self._folder = folder
        self._zero = zero
        self._points: dict[str, PointSet] = {}
        self._sets: dict[str, SetRow] = {}
        self._people: dict[str, ParticipantRow] = {}
        self._protocols: dict[str, ProtocolRow] = {}
        self._questions: list[str] = []  # as the protocols spell them
        self._listed: set[str] = set()  # the codes in participants.csv
        self._trials: dict[tuple[Any, ...], TrialRow] = {}
        self._actions: dict[tuple[Any, ...], ActionRow] = {}
        self._pauses: list[EventRow] = []
        self._withdrawn: list[WithdrawnRow] = []

    def read(self, progress: Progress) -> Contents:
        """Read every file that is there."""
        steps = {
            tidy.POINTS: self._read_points,
            tidy.DESIGNED: self._read_designed,
            tidy.SETS: self._read_sets,
            tidy.PROTOCOLS: self._read_protocols,
            tidy.PARTICIPANTS: self.read_participants,
            tidy.LABELINGS: self._read_labelings,
            tidy.EXCLUDED: self._read_excluded,
            tidy.TRIALS: self._read_trials,
            tidy.STROKES: self._read_strokes,
            tidy.VERTICES: self._read_vertices,
            tidy.PAUSES: self._read_pauses,
            tidy.WITHDRAWN: self._read_withdrawn,
        }
        paths = {name: find_file(self._folder, name) for name in steps}
        for name in (tidy.POINTS, tidy.LABELINGS):
            if paths[name] is None:
                raise InputError(f"{self._folder} has no {name}, which a tidy folder needs.")
        for name, path in track(paths.items(), "Reading tables", progress):
            if path is not None:
                steps[name](path)
        self._refuse_misspelt_codes()
        return Contents(
            str(self._folder),
            list(self._sets.values()),
            list(self._protocols.values()),
            list(self._people.values()),
            list(self._trials.values()),
            list(self._actions.values()),
            self._pauses,
            self._withdrawn,
        )

    def read_participants(self, path: Path) -> dict[str, ParticipantRow]:
        """Read participants.csv, and return its people by code."""
        table = read_table(path, ("participant",), max_rows=limits.MAX_PARTICIPANTS)
        questions = {
            self._question(name[len(tidy.ANSWER) :]): table.text(place).tolist()
            for place, name in enumerate(table.names)
            if re.match(r"answer[_ .-].", name, re.IGNORECASE)
        }
        rows = tidy.read_fields(table, tidy.PARTICIPANT_COLUMNS)
        _refuse_repeats(table, [fields.get("id", row) for row, fields in enumerate(rows)], "id")
        for row, (code,) in enumerate(_unique_keys(table, ["participant"])):
            given = {name: cells[row] for name, cells in questions.items() if cells[row]}
            version = self._protocols.get(rows[row].get("protocol", ""))
            rows[row].update(protocol=version and version.id, answers=pack_answers(given))
            self._people[code] = ParticipantRow("", code)._replace(**rows[row])
        self._listed = set(self._people)
        return self._people

    def _question(self, header: str) -> str:
        alike = {name for name in self._questions if name.lower() == header.lower()}
        return alike.pop() if len(alike) == 1 else header

    def _refuse_misspelt_codes(self) -> None:
        """A code that differs between the files would part a person from their group and id."""
        answered = {trial.participant for trial in self._trials.values()}
        idle, unlisted = self._listed - answered, answered - self._listed
        if idle and unlisted:
            raise InputError(
                f'{self._folder}: "{min(unlisted)}" has labelings but is not in '
                f'{tidy.PARTICIPANTS}, where "{min(idle)}" has none. Spell each code alike in '
                "every file, and list everyone."
            )

    def _read_points(self, path: Path) -> None:
        table = read_table(path, ("set", "point", "x", "y"))
        if not len(table):
            raise InputError(f"{path} has no rows below its header.")
        numbers, x, y = table.integers("point"), table.numbers("x"), table.numbers("y")
        for (name,), rows in _groups(table, ["set"]):
            if len(self._sets) == limits.MAX_SETS:
                raise table.error(rows[0], f"a study can have at most {limits.MAX_SETS:,} sets.")
            rows = _in_order(table, rows, numbers, len(rows), f'the set "{name}"')
            self._points[name] = PointSet(name, np.column_stack([x[rows], y[rows]]))
            self._sets[name] = pack_set(self._points[name], len(self._sets))

    def _read_designed(self, path: Path) -> None:
        for name, labels in read_set_labels(path, self._points).items():
            self._sets[name] = self._sets[name]._replace(labels=pack_labels(labels))

    def _read_sets(self, path: Path) -> None:
        table = read_table(path, ("set",))
        rows = tidy.read_fields(table, tidy.SET_COLUMNS)
        _refuse_repeats(table, [fields.get("id", row) for row, fields in enumerate(rows)], "id")
        for row, (name,) in enumerate(_unique_keys(table, ["set"])):
            self._sets[name] = self._set(table, row, name)._replace(**rows[row])

    def _read_protocols(self, path: Path) -> None:
        table = read_table(path, ("protocol", "definition"))
        for protocol in tidy.parsed(table, "definition", Protocol.from_json)[0]:
            self._questions += [q.name for each in protocol.all_settings() for q in each.questions]
        for name, definition in zip(table.text("protocol"), table.text("definition"), strict=True):
            self._protocols[name] = ProtocolRow.of(definition)

    def _read_labelings(self, path: Path, *, excluded: bool = False) -> None:
        table = read_table(path, (*tidy.TRIAL_KEY, "point", "cluster"))
        numbers = table.integers("point")
        clusters = cluster_numbers(table, "cluster", zero=self._zero)
        for key, rows in _groups(table, tidy.TRIAL_KEY):
            name, code, showing = key
            whose = f'the set "{name}" (participant "{code}", showing {showing})'
            n = self._set(table, rows[0], name).n_points
            if key in self._trials:
                raise table.error(rows[0], f"{whose} is also in {tidy.LABELINGS}.")
            labels = pack_labels(clusters[_in_order(table, rows, numbers, n, whose)])
            person = self._people.setdefault(code, ParticipantRow("", code))
            # The reason is in trials.csv or participants.csv, if those are there.
            reason = "excluded" if excluded and not person.excluded else ""
            self._trials[key] = TrialRow(
                code, name, showing, excluded=reason, labels=labels, stage="finished"
            )

    def _read_excluded(self, path: Path) -> None:
        self._read_labelings(path, excluded=True)

    def _read_trials(self, path: Path) -> None:
        table = read_table(path, tidy.TRIAL_KEY)
        rows = tidy.read_fields(table, tidy.TRIAL_COLUMNS)
        for row, key in enumerate(_unique_keys(table, tidy.TRIAL_KEY)):
            self._trials[key] = self._trial(table, row, key)._replace(**rows[row])

    def _read_strokes(self, path: Path) -> None:
        table = read_table(path, (*tidy.TRIAL_KEY, "stroke", "kind"))
        table.refuse(np.asarray(table.text("kind") == ""), "kind", "but it cannot be empty")
        rows = tidy.read_fields(table, tidy.STROKE_COLUMNS)
        keys = _unique_keys(table, (*tidy.TRIAL_KEY, "stroke"))
        for row in sorted(range(len(keys)), key=keys.__getitem__):
            key, fields = keys[row], _NO_STROKE | rows[row]
            trial = self._trial(table, row, key[:3])
            if key[3] != trial.n_actions + 1:
                raise table.error(row, f"stroke {trial.n_actions + 1} of this trial is missing.")
            if fields["cluster"] is not None:
                fields["cluster"] -= 1
            self._actions[key] = ActionRow(*trial.key, trial.n_actions, **fields)
            self._trials[key[:3]] = trial._replace(n_actions=trial.n_actions + 1)

    def _read_vertices(self, path: Path) -> None:
        stroke = (*tidy.TRIAL_KEY, "stroke")
        table = read_table(path, (*stroke, "vertex", "x", "y", "seconds"))
        numbers, seconds = table.integers("vertex"), table.numbers("seconds", allow_empty=True)
        vertices = np.column_stack([table.numbers("x"), table.numbers("y")])
        for key, rows in _groups(table, stroke):
            if key not in self._actions:
                raise table.error(rows[0], f"this stroke is not in {tidy.STROKES}.")
            if len(rows) > (most := limits.MAX_STROKE_VERTICES):
                raise table.error(rows[0], f"a stroke can have at most {most:,} vertices.")
            rows = _in_order(table, rows, numbers, len(rows), "this stroke")
            times = b"" if np.isnan(seconds[rows]).all() else pack_floats(seconds[rows])
            self._actions[key] = self._actions[key]._replace(
                vertices=pack_floats(vertices[rows]), times=times
            )

    def _read_pauses(self, path: Path) -> None:
        table = read_table(path, (*tidy.TRIAL_KEY, "kind", "at"))
        rows = tidy.read_fields(table, tidy.PAUSE_COLUMNS)
        for row, key in enumerate(_keys(table, tidy.TRIAL_KEY)):
            blank = EventRow(*self._trial(table, row, key).key, "", "", 0.0, None)
            self._pauses.append(blank._replace(**rows[row]))

    def _read_withdrawn(self, path: Path) -> None:
        self._withdrawn = [WithdrawnRow(key) for (key,) in _keys(read_table(path, ("id",)), ["id"])]

    def _set(self, table: Table, row: int, name: str) -> SetRow:
        if name not in self._sets:
            raise table.error(row, f'the set "{name}" is not in {tidy.POINTS}.')
        return self._sets[name]

    def _trial(self, table: Table, row: int, key: tuple[Any, ...]) -> TrialRow:
        if key not in self._trials:
            name, code, showing = key
            cause = f'"{code}" has no labeling of the set "{name}" with showing {showing}.'
            raise table.error(row, cause)
        return self._trials[key]


def _coded(table: Table, column: str) -> tuple[list[Any] | None, Any]:
    """A key column as its different values, and each row's index among them; or as numbers."""
    if column in ("showing", "stroke"):
        return None, table.integers(column, minimum=1)
    spelt, codes = tidy.parsed(table, column, lambda cell: check_name(cell, f"The {column}"))
    same, names = pd.factorize(np.array(spelt, dtype=object))  # two spellings of an accent
    return names.tolist(), codes if len(names) == len(spelt) else same[codes]


def _decode(coded: list[tuple[list[Any] | None, Any]], rows: Indices) -> list[tuple[Any, ...]]:
    columns = [
        codes[rows].tolist() if names is None else [names[code] for code in codes[rows].tolist()]
        for names, codes in coded
    ]
    return list(zip(*columns, strict=True))


def _keys(table: Table, columns: Sequence[str]) -> list[tuple[Any, ...]]:
    return _decode([_coded(table, column) for column in columns], np.arange(len(table)))


def _unique_keys(table: Table, columns: Sequence[str]) -> list[tuple[Any, ...]]:
    keys = _keys(table, columns)
    _refuse_repeats(table, keys, ", ".join(columns))
    return keys


def _refuse_repeats(table: Table, keys: Collection[object], what: str) -> None:
    seen = set()
    for row, key in enumerate(keys):
        if key in seen:
            raise table.error(row, f"an earlier row has the same {what}.")
        seen.add(key)


def _groups(table: Table, columns: Sequence[str]) -> Iterator[tuple[tuple[Any, ...], Indices]]:
    """Each key with its rows. Most files have a key's rows together, and need no sorting."""
    coded = [_coded(table, column) for column in columns]
    rows = np.arange(len(table))
    starts = _run_starts([codes for _, codes in coded])
    firsts = np.stack([codes[starts] for _, codes in coded], axis=1)
    if pd.DataFrame(firsts).duplicated().any():
        rows = np.lexsort([codes for _, codes in reversed(coded)])
        starts = _run_starts([codes[rows] for _, codes in coded])
    bounds = [*starts.tolist(), len(rows)]
    for i, key in enumerate(_decode(coded, rows[starts])):
        yield key, rows[bounds[i] : bounds[i + 1]]


def _run_starts(columns: list[Any]) -> Indices:
    changes: Mask = np.zeros(len(columns[0]), dtype=np.bool_)
    changes[:1] = True
    for codes in columns:
        changes[1:] |= codes[1:] != codes[:-1]
    return np.flatnonzero(changes)


def _in_order(table: Table, rows: Indices, numbers: Indices, n: int, whose: str) -> Indices:
    own = numbers[rows]
    if len(rows) == n and (own == np.arange(n)).all():
        return rows
    return order_by_point(table, rows, own, n, whose)
