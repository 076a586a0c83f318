"""Read the files of a tidy folder that are about sets and trials."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from lassolab.core import InputError, Labels, PointSet, Progress, limits, track
from lassolab.formats.label_columns import read_classes
from lassolab.formats.options import ReadOptions, Zero
from lassolab.formats.tables import Table, read_table, read_table_chunks
from lassolab.storage import decisions
from lassolab.storage.packing import (
    pack_answers,
    pack_labels,
    pack_set,
    unpack_points,
)
from lassolab.storage.records import (
    Contents,
    EventRow,
    Excludable,
    ParticipantRow,
    SetRow,
    TrialRow,
    digest,
)
from lassolab.study.exchange import tidy_columns as tidy
from lassolab.study.exchange.long_tables import (
    Key,
    PointValues,
    no_labeling,
    refuse_repeats,
    row_keys,
    unique_keys,
    whose,
)
from lassolab.study.exchange.stroke_reader import StrokeReader

_ORIGINAL = "original_x", "original_y"
_POINT = np.dtype([("xy", "f8", 2), ("original", "f8", 2), ("row", "i8")])


def find_file(folder: Path, name: str) -> Path | None:
    """A table's file, gzipped or not, in any letter case."""
    found = [path for path in folder.iterdir() if path.name.lower().removesuffix(".gz") == name]
    if len(found) > 1:
        raise InputError(f"{folder} has both {found[0].name} and {found[1].name}. Keep one.")
    return found[0] if found else None


def with_exclusion_history(row: Excludable, is_stated: bool) -> Excludable:
    """A reason that was typed into a file, or cleared there, is a decision of its own."""
    history = row.exclusion_history
    if row.decided_at and not history:  # format 1 has no histories
        history = decisions.decided("", row.excluded, row.decided_at)
    elif is_stated and row.excluded != (decisions.standing(history) or [""])[-1]:
        name = "h" + digest(history.encode(), row.excluded.encode())[:8]  # the same each time
        history = decisions.decided(history, row.excluded, name)
    return row if history == row.exclusion_history else row._replace(exclusion_history=history)


class TrialReader:
    """Collects sets by name, and trials by the key of the files: set, code and showing.

    Parameters
    ----------
    prefix
        Begins each file's name.
    people
        By code. Whoever has a labeling is added.
    """

    def __init__(
        self,
        folder: Path,
        prefix: str,
        people: dict[str, ParticipantRow],
        reading: ReadOptions,
        cleanup: ExitStack,
        progress: Progress,
    ) -> None:
        self._folder, self._prefix, self._people = folder, prefix, people
        self._reading, self._progress = reading, progress
        self.sets: dict[str, SetRow] = {}
        self.trials: dict[Key, TrialRow] = {}
        self.events: list[EventRow] = []
        self.strokes = cleanup.enter_context(closing(StrokeReader(self.trials, progress)))

    def read(self) -> None:
        """Read every file that is there."""
        self._read_files(
            {
                tidy.POINTS: self._read_points,
                tidy.DESIGNED: self._read_designed,
                tidy.SETS: self._read_sets,
                tidy.LABELINGS: self._read_labelings,
                tidy.EXCLUDED: partial(self._read_labelings, excluded=True),
                tidy.TRIALS: self._read_trials,
                tidy.STROKES: self.strokes.read_strokes,
                tidy.VERTICES: self.strokes.read_vertices,
                tidy.PAUSES: partial(self._read_events, kind=""),
                tidy.VIEWS: partial(self._read_events, kind="view"),
            }
        )

    def complete(self, named: Contents) -> None:
        """Take the sets and trials of another format, and read what is beside its files."""
        self.sets = {row.name: row for row in named.sets}
        self.trials |= {(row.set, row.participant, row.showing): row for row in named.trials}
        self._read_files({tidy.POINT_DETAILS: self._read_details, tidy.TRIALS: self._read_trials})

    def _read_files(self, steps: dict[str, Callable[[Path], None]]) -> None:
        for name, read in steps.items():
            if (path := find_file(self._folder, self._prefix + name)) is not None:
                read(path)

    def _chunks(self, path: Path, required: Sequence[str]) -> Iterator[Table]:
        return read_table_chunks(path, required, progress=self._progress)

    def _read_points(self, path: Path) -> None:
        for point_set in self._point_sets(path, ("x", "y")):
            self.sets[point_set.name] = pack_set(point_set, len(self.sets))
        if not self.sets:
            raise InputError(f"{path} has no rows below its header.")

    def _read_details(self, path: Path) -> None:
        for details in self._point_sets(path, ()):
            if (row := self.sets.get(details.name)) is not None:
                packed = pack_set(replace(details, points=unpack_points(row.points)))
                self.sets[row.name] = row._replace(ids=packed.ids, original=packed.original)

    def _point_sets(self, path: Path, coordinates: Sequence[str]) -> Iterator[PointSet]:
        """Each set with any ids and original coordinates. Without ``coordinates``, it lies at 0."""
        ids: list[str] = []
        with closing(PointValues(["set"], _POINT)) as points:
            for table in self._chunks(path, ("set", "point", *coordinates)):
                values = np.zeros(len(table), _POINT)
                for axis, name in enumerate(coordinates):
                    values["xy"][:, axis] = table.numbers(name)
                for axis, name in enumerate(_ORIGINAL):
                    column = table.numbers(name, allow_empty=True) if name in table else np.nan
                    values["original"][:, axis] = column
                values["row"] = len(ids) + np.arange(len(table))
                points.add(table, values)
                ids += table.cells("id") if "id" in table else []
                _check_count(path, len(points.keys), limits.MAX_SETS, "sets")
            every_id = np.array(ids, dtype=object)
            for (name,) in points.keys:
                values = points.values((name,))
                own_ids, original = every_id[values["row"]] if ids else every_id, values["original"]
                yield PointSet(
                    name,
                    values["xy"],
                    ids=own_ids if any(own_ids) else None,
                    original=None if np.isnan(original).all() else original,
                )

    def _read_designed(self, path: Path) -> None:
        for (name,), labels in self._labels(path, ["set"], "cluster"):
            self.sets[name] = self.sets[name]._replace(labels=pack_labels(labels))

    def _read_sets(self, path: Path) -> None:
        table = read_table(path, ("set",))
        rows = tidy.read_fields(table, tidy.SET_COLUMNS)
        attributes = tidy.read_named(table, tidy.ATTRIBUTE)
        refuse_repeats(table, [fields.get("id", row) for row, fields in enumerate(rows)], "id")
        for row, (name,) in enumerate(unique_keys(table, ["set"])):
            fields = rows[row]
            fields["attributes"] = pack_answers(attributes[row])
            if "renamed_at" in fields:  # format 1 has no histories
                fields.setdefault("name_history", decisions.decided("", name, fields["renamed_at"]))
            self.sets[name] = self._set(table, row, name)._replace(**fields)

    def _read_labelings(self, path: Path, *, excluded: bool = False) -> None:
        for key, labels in self._labels(path, tidy.TRIAL_KEY, self._reading.get("zero")):
            name, code, showing = key
            if key in self.trials:
                raise InputError(f"{path}: {whose(key)} is also in {tidy.LABELINGS}.")
            person = self._people.setdefault(code, ParticipantRow("", code))
            # The reason is in trials.csv or participants.csv, if those are there.
            reason = "excluded" if excluded and not person.excluded else ""
            trial = TrialRow(code, name, showing, excluded=reason, stage="finished")
            self.trials[key] = trial._replace(labels=pack_labels(labels))

    def _labels(
        self, path: Path, key_columns: Sequence[str], zero: Zero | None
    ) -> Iterator[tuple[Key, Labels]]:
        """What a cell means rests on the whole column, so cells get their numbers last."""
        spellings: dict[str, int] = {}
        codes: set[str] = set()
        spelling = self._reading.get("spelling")
        with closing(PointValues(key_columns, np.int32)) as rows:
            for table in self._chunks(path, (*key_columns, "point", "cluster")):
                # This names the line of a cell that is no cluster.
                read_classes(table, "cluster", spelling=spelling)
                cells = table.text("cluster")
                known = [spellings.setdefault(each, len(spellings)) for each in cells.categories]
                if "participant" in key_columns:
                    codes.update(table.text("participant").categories.tolist())
                    _check_count(path, len(codes), limits.MAX_PARTICIPANTS, "participants")
                groups = rows.add(table, np.array(known, np.int32).take(cells.codes))
                for (name, *_), own in groups.items():
                    self._set(table, own[0], name)
            if not rows.keys:
                return
            distinct = Table(path, ["cluster"], [np.array(list(spellings), dtype=object)])
            numbers = read_classes(distinct, "cluster", zero=zero, spelling=spelling).labels
            for key in track(rows.keys, f"Checking {path.name}", self._progress):
                name, *_ = key
                yield key, numbers.take(rows.values(key, self.sets[name].n_points))

    def _read_trials(self, path: Path) -> None:
        for table in self._chunks(path, tidy.TRIAL_KEY):
            rows = tidy.read_fields(table, tidy.TRIAL_COLUMNS)
            levels = tidy.read_named(table, tidy.FACTOR)
            has_reasons = "excluded" in table
            for row, key in enumerate(unique_keys(table, tidy.TRIAL_KEY)):
                if levels[row]:
                    rows[row]["levels"] = pack_answers(levels[row])
                trial = self._trial(table, row, key)._replace(**rows[row])
                self.trials[key] = with_exclusion_history(trial, has_reasons)

    def _read_events(self, path: Path, kind: str) -> None:
        """Where a kind is given, the file holds only that, and has no column for it."""
        columns = tidy.VIEW_COLUMNS if kind else tidy.PAUSE_COLUMNS
        required = ["at"] if kind else ["kind", "at"]
        for table in self._chunks(path, (*tidy.TRIAL_KEY, *required)):
            rows = tidy.read_fields(table, columns)
            for row, key in enumerate(row_keys(table, tidy.TRIAL_KEY)):
                blank = EventRow(*self._trial(table, row, key).key, at="", kind=kind, elapsed=None)
                self.events.append(blank._replace(**rows[row]))

    def _set(self, table: Table, row: int, name: str) -> SetRow:
        if name not in self.sets:
            raise table.error(row, f'the set "{name}" is not in {tidy.POINTS}.')
        return self.sets[name]

    def _trial(self, table: Table, row: int, key: Key) -> TrialRow:
        if key not in self.trials:
            raise table.error(row, no_labeling(key))
        return self.trials[key]


def _check_count(path: Path, count: int, most: int, what: str) -> None:
    if count > most:
        raise InputError(f"{path}: a study can have at most {most:,} {what}.")
