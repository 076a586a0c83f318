"""Labeling one's own file: the work is kept in a small study beside the table that is written."""

import hashlib
import itertools
import json
import os
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple, Unpack

import numpy as np

from lassolab.annotator import Labeling
from lassolab.core import Action, InputError, Labels, PointSet, Progress, silent
from lassolab.core.files import PathLike, refuse_overwriting, writing_file
from lassolab.core.study_data import Axes
from lassolab.datasets import write_labelled_table
from lassolab.formats.file_bytes import check_suffix
from lassolab.formats.options import ReadOptions
from lassolab.storage import ConflictError, rows
from lassolab.storage.database import Database
from lassolab.storage.packing import (
    pack_action,
    pack_labels,
    pack_set,
    unpack_action,
    unpack_labels,
)
from lassolab.storage.records import (
    ActionRow,
    ParticipantRow,
    ProtocolRow,
    SetRow,
    TrialRow,
    check_name,
    new_participant_id,
    now,
)
from lassolab.storage.recovery import SavedWork
from lassolab.study.new_sets import read_screen_set
from lassolab.study.protocol import Protocol

WORK_SUFFIX = ".lassolab"
MAX_START_CLUSTERS = 10_000

_PARTICIPANT_CODE = "me"


class _Work(NamedTuple):
    """What the study holds. The person's answers note the start, and the tables written."""

    set: SetRow
    person: ParticipantRow
    trial: TrialRow
    actions: list[ActionRow]

    @property
    def is_begun(self) -> bool:
        return bool(self.actions or self.trial.finished or self.trial.started_at)


class OwnLabeling:
    """One file being labeled. It carries on from the work that is kept beside ``out``.

    `act` and `rename` change it at once, and return the save, which any thread may run.

    Parameters
    ----------
    points : path
        A table of points.
    out : path
        Where `write` puts that table with a ``cluster`` column. The work is kept under this name
        with ".lassolab" added.
    start : str, optional
        A SPEC whose result to start from.
    start_column : str, optional
        A column of the table to start from.
    restart : bool
        Whether to begin again. Earlier work is kept under a numbered name.
    axes : {"shared", "each"}, optional
        Whether x and y have one scale.
    random_state : int
        For ``start``.
    progress : callable
        Is told how far ``start`` is.
    **reading
        How to read the table: see `ReadOptions`.

    Attributes
    ----------
    point_set : PointSet
        What is shown, with the points' ids.
    labeling : Labeling
        As it is now.

    Examples
    --------
    >>> _ = Path("cells.csv").write_text("id,x,y\\na,0,0\\nb,1,1\\nc,9,9\\n")
    >>> cells = OwnLabeling("cells.csv", "labelled.csv", start="average:k=2")
    >>> save = cells.rename(0, "T cells")
    >>> save()
    >>> OwnLabeling("cells.csv", "labelled.csv").write()
    >>> print(Path("labelled.csv").read_text(), end="")
    id,x,y,cluster
    a,0,0,T cells
    b,1,1,T cells
    c,9,9,2
    """

    def __init__(
        self,
        points: PathLike,
        out: PathLike,
        *,
        start: str | None = None,
        start_column: str | None = None,
        restart: bool = False,
        axes: Axes | None = None,
        random_state: int = 0,
        progress: Progress = silent,
        **reading: Unpack[ReadOptions],
    ) -> None:
        self.source, self.out = Path(points), Path(out)
        self.work_path = self.out.with_name(self.out.name + WORK_SUFFIX)
        check_suffix(self.out)
        refuse_overwriting(self.source, self.out)
        if start and start_column:
            raise InputError("Start from a SPEC or from a column, not from both.")
        if start_column:
            reading["class_column"] = start_column
        self._read = partial(read_screen_set, self.source, axes, **reading)
        self._write = partial(write_labelled_table, self.source, self.out, **reading)
        self._source_when_read = _size_and_time(self.source)
        self.point_set = self._read()

        shown = pack_set(PointSet("points", self.point_set.points))
        origin = f"the column {start_column}" if start_column else start or ""
        earlier = _load(self.work_path) if self.work_path.exists() else None
        self._written_digest = _notes(earlier).get("written", "") if earlier else ""
        self._refuse_foreign_output()
        if earlier and earlier.is_begun and not restart:
            self._check_same(earlier, shown, origin)
            work = earlier
        else:
            labels, names = self._start(start, start_column, random_state, progress)
            if earlier and earlier.is_begun:
                _set_aside(self.work_path)
            elif earlier:
                self.work_path.unlink()  # it was only looked at
            notes = {"start": origin, "written": self._written_digest}
            work = _create(self.work_path, shown, labels, names, notes)

        self._person = work.person
        self._trial = work.trial
        self._stored = work.trial  # which catches up with `_trial` as the saves are run
        self._saved = SavedWork(Database(self.work_path))
        packed = work.trial.start_labels
        first = None if packed is None else unpack_labels(packed, shown.n_points)
        self.labeling = Labeling.of(self.point_set.points, map(unpack_action, work.actions), first)
        self._names = {int(k): name for k, name in json.loads(work.trial.cluster_names).items()}

    @property
    def elapsed(self) -> float:
        """The seconds of work up to the latest action."""
        return self._trial.seconds or 0.0

    def names(self, labeling: Labeling | None = None) -> dict[int, str]:
        """Name every cluster. Those that the user did not name get numbers that no other has.

        Parameters
        ----------
        labeling : Labeling, optional
            An earlier state. By default, the present one.
        """
        clusters = (labeling or self.labeling).clusters
        given = {cluster: self._names[cluster] for cluster in clusters if cluster in self._names}
        names, used = {}, set(given.values())
        for place, cluster in enumerate(clusters, start=1):
            numbers = (name for name in map(str, itertools.count(place)) if name not in used)
            names[cluster] = given.get(cluster) or next(numbers)
            used.add(names[cluster])
        return names

    def act(self, action: Action) -> Callable[[], None]:
        """Apply a stroke or an edit, and return its save.

        Parameters
        ----------
        action : Action
            As `lassolab.annotator.Tools` makes it.
        """
        row = pack_action(self._trial.key, self._trial.n_actions, action)
        self.labeling = self.labeling.after(action)
        seconds = max(self.elapsed, action.elapsed)
        return self._change(self._trial._replace(n_actions=row.number + 1, seconds=seconds), row)

    def rename(self, cluster: int, name: str) -> Callable[[], None]:
        """Name a cluster, and return the save.

        Parameters
        ----------
        cluster : int
            Its number in `labeling`.
        name : str
            An empty one gives it a number again.
        """
        if name.strip():
            self._names[cluster] = check_name(name, "A cluster's name")
        else:
            self._names.pop(cluster, None)
        names = json.dumps(self._names, ensure_ascii=False)
        return self._change(self._trial._replace(cluster_names=names))

    def writer(self) -> Callable[[], None]:
        """Return the job of writing the table as it is now. Run it after the saves before it."""
        labeling, names = self.labeling, self.names()
        by_number = [names.get(cluster, "") for cluster in range(labeling.next_cluster)]
        return partial(self._write_table, labeling.labels, by_number, self._trial)

    def write(self) -> None:
        """Write the table with its ``cluster`` column."""
        self.writer()()

    def _start(
        self, spec: str | None, column: str | None, random_state: int, progress: Progress
    ) -> tuple[Labels | None, dict[int, str]]:
        labels, names = (
            (self.point_set.labels, self.point_set.class_names) if column else (None, ())
        )
        if spec:
            from lassolab.algorithms import cluster

            points = self.point_set.points
            labels = cluster(points, spec, random_state=random_state, progress=progress).to_labels()
        if labels is None:
            return None, {}
        used = np.flatnonzero(np.bincount(labels + 1)[1:]).tolist()
        if len(used) > MAX_START_CLUSTERS:
            raise InputError(
                f"{spec or column} has {len(used):,} clusters. "
                f"A labeling can start from at most {MAX_START_CLUSTERS:,}."
            )
        # Storing the labels closes any gaps in their numbers.
        return labels, {place: names[old] for place, old in enumerate(used) if old < len(names)}

    def _check_same(self, earlier: _Work, shown: SetRow, origin: str) -> None:
        if earlier.set.digest != shown.digest:
            cause = f"is on other points, columns or axes than those now read from {self.source}"
        elif origin and origin != _notes(earlier).get("start"):
            cause = f"did not start from {origin}"
        else:
            return
        raise InputError(
            f"The work in {self.work_path} {cause}. Choose another name for the output, "
            "or restart, which keeps that work under another name."
        )

    def _refuse_foreign_output(self) -> None:
        if os.path.lexists(self.out) and _digest(self.out) != self._written_digest:
            raise InputError(
                f"{self.out} exists, and is not as lassolab wrote it, so it is not overwritten. "
                "Move it away, or choose another name."
            )

    def _change(self, trial: TrialRow, action: ActionRow | None = None) -> Callable[[], None]:
        started_at = trial.started_at or now()
        self._trial = trial._replace(
            labels=None, stage="drawing", started_at=started_at, finished_at=""
        )
        return partial(self._store, self._trial, action)

    def _store(self, trial: TrialRow, other: ActionRow | ParticipantRow | None = None) -> None:
        with self._saved.writing() as db:
            found = rows.fetch_one(db, TrialRow, **trial.key._asdict())
            if found is None or _version(found) != _version(self._stored):
                raise ConflictError(f"Another window is working on {self.work_path}.")
            rows.put(db, trial)
            if other is not None:
                rows.put(db, other)
        self._stored = trial

    def _write_table(self, labels: Labels, names: list[str], trial: TrialRow) -> None:
        finished = trial._replace(labels=pack_labels(labels), finished_at=now(), stage="finished")
        self._store(finished)
        self._refuse_foreign_output()
        if _size_and_time(self.source) != self._source_when_read and not np.array_equal(
            self._read().points, self.point_set.points
        ):
            raise InputError(
                f"The points in {self.source} have changed since it was opened, so the clusters "
                "would land on the wrong rows. Put the file back as it was, and try again."
            )
        self._write(labels, names)
        self._written_digest = _digest(self.out)
        notes = json.loads(self._person.answers) | {"written": self._written_digest}
        self._person = self._person._replace(answers=json.dumps(notes))
        self._store(finished, self._person)


def _version(trial: TrialRow) -> tuple[int, str]:
    """What any change to the labeling changes."""
    return trial.n_actions, trial.cluster_names


def _notes(work: _Work) -> dict[str, str]:
    return dict(json.loads(work.person.answers))


def _load(path: Path) -> _Work:
    with Database.open(path).reading() as db:
        sets, people = rows.fetch(db, SetRow), rows.fetch(db, ParticipantRow)
        trials, actions = rows.fetch(db, TrialRow), rows.fetch(db, ActionRow)
    if not len(sets) == len(people) == len(trials) == 1:
        raise InputError(f"{path} is a study, but not the labeling of one file.")
    return _Work(sets[0], people[0], trials[0], actions)


def _create(
    path: Path,
    shown: SetRow,
    labels: Labels | None,
    names: Mapping[int, str],
    notes: Mapping[str, str],
) -> _Work:
    protocol = ProtocolRow.of(Protocol().to_json())
    person = ParticipantRow(
        new_participant_id(),
        _PARTICIPANT_CODE,
        protocol=protocol.id,
        enrolled_at=now(),
        answers=json.dumps(notes),
    )
    trial = TrialRow(
        person.id,
        shown.id,
        showing=1,
        position=1,
        start_labels=None if labels is None else pack_labels(labels),
        cluster_names=json.dumps(names, ensure_ascii=False),
    )
    with writing_file(path) as scratch:
        with Database.create(scratch, 0, protocol).writing() as db:
            for row in (shown, person, trial):
                rows.put(db, row)
        # SQLite would roll a deleted study's journal back into this one.
        path.with_name(f"{path.name}-journal").unlink(missing_ok=True)
    return _Work(shown, person, trial, [])


def _set_aside(path: Path) -> None:
    numbered = (path.with_suffix(f".{n}{WORK_SUFFIX}") for n in itertools.count(1))
    path.rename(next(each for each in numbered if not each.exists()))


def _size_and_time(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_size, path.stat().st_mtime_ns) if path.exists() else None


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
